//! The states of a module and of its data paths (6.3; Table 8-4, and Tables 8-82 to 8-97).

use super::Cmis;
use crate::map::{LANES_IN_BANK, STATUS};
use crate::module::supported;
use crate::{Page, Reading};

/// An enum of register codes, which keeps any other code as a number.
macro_rules! codes {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $code:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
            /// A code that is reserved, or a vendor's. A later release may name it, so compare
            /// such codes through `u8::from`.
            Other(u8),
        }

        impl From<u8> for $name {
            fn from(code: u8) -> Self {
                match code {
                    $($code => Self::$variant,)*
                    _ => Self::Other(code),
                }
            }
        }

        impl From<$name> for u8 {
            fn from(value: $name) -> u8 {
                match value {
                    $($name::$variant => $code,)*
                    $name::Other(code) => code,
                }
            }
        }
    };
}

pub(super) use codes;

codes! {
    /// A module's power state.
    ModuleState {
        /// Only the management interface works.
        LowPower = 1,
        /// On its way to `Ready`.
        PoweringUp = 2,
        /// At full power.
        Ready = 3,
        /// On its way to `LowPower`.
        PoweringDown = 4,
        /// Stopped, until it is reset.
        Fault = 5,
    }
}

codes! {
    /// The state of a data path.
    DataPathState {
        /// Off.
        Deactivated = 1,
        /// On its way to `Initialized`.
        Init = 2,
        /// On its way to `Deactivated`.
        Deinit = 3,
        /// Carrying traffic.
        Activated = 4,
        /// On its way to `Activated`.
        TxTurnOn = 5,
        /// On its way back to `Initialized`.
        TxTurnOff = 6,
        /// Ready, with its transmitters off.
        Initialized = 7,
    }
}

codes! {
    /// What became of the last configuration that was applied to a lane.
    ConfigStatus {
        /// None has been.
        Undefined = 0,
        /// It was accepted.
        Success = 1,
        /// It was rejected, for no stated reason.
        Rejected = 2,
        /// The module has no such application.
        InvalidApplication = 3,
        /// The application cannot use those lanes.
        InvalidDataPath = 4,
        /// The signal-integrity settings are wrong.
        InvalidSignalIntegrity = 5,
        /// The lanes were not deactivated.
        LanesInUse = 6,
        /// It covered only a part of a data path.
        PartialDataPath = 7,
        /// The module is still at work on it.
        InProgress = 12,
    }
}

/// A host lane's part in a data path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct DataPath {
    /// The path's state.
    pub state: DataPathState,
    /// What became of the last configuration.
    pub config_status: ConfigStatus,
    /// The [`number`](super::Application::number) of its application, or `None` if it is unused.
    pub application: Option<u8>,
    /// The path's first host lane.
    pub first_lane: usize,
    /// Whether its application is accepted, and waits for the path to be initialised (DPInitPending).
    pub is_init_pending: bool,
}

impl Cmis<'_> {
    /// The module's power state. A flat module has none, whatever its register says.
    pub fn state(self) -> Reading<ModuleState> {
        supported(!self.is_flat())?;
        self.0.byte((Page::Lower, 3)).map(|byte| (byte >> 1 & 7).into())
    }

    /// Why it is in [`ModuleState::Fault`]: 1 cooler runaway, 2 data memory, 3 program memory, 4
    /// transmitter, 5 receiver, 6 temperature. 0 is no stated cause, and 32 to 63 are the vendor's.
    pub fn fault_cause(self) -> Reading<u8> {
        self.state().and(self.0.byte((Page::Lower, 41)))
    }

    /// The data path of a host lane.
    pub fn data_path(self, lane: usize) -> Reading<DataPath> {
        let (page, index) = (self.lane_page(STATUS, lane)?, (lane % LANES_IN_BANK) as u8);
        let nibble =
            |start: u8| Ok(self.0.byte((page, start + index / 2))? >> (index % 2 * 4) & 0xf);
        let config = self.0.byte((page, 206 + index))?;
        Ok(DataPath {
            state: nibble(128)?.into(),
            config_status: nibble(202)?.into(),
            application: Some(config >> 4).filter(|&number| number != 0),
            first_lane: lane - usize::from(index) + usize::from(config >> 1 & 7),
            is_init_pending: self.is_version_5() && self.0.bit((page, 235), index) == Ok(true),
        })
    }
}
