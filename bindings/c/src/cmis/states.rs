//! The states of a CMIS module and of its data paths.

use cmis::paged::{ConfigStatus, DataPath, DataPathState, ModuleState};

use crate::abi::prelude::*;

/// Makes every code without a name the one that is declared as `Other`.
macro_rules! named {
    ($($function:ident: $codes:ident;)*) => {$(
        pub(super) fn $function(code: $codes) -> $codes {
            if matches!(code, $codes::Other(_)) { $codes::Other(u8::MAX) } else { code }
        }
    )*};
}

named! {
    module_state: ModuleState;
    path_state: DataPathState;
    config_status: ConfigStatus;
}

choice! {
    /// A module's power state.
    "cmis_module_state" for ModuleState {
        /// Only the management interface works.
        LowPower = 1,
        /// The module is changing to full power.
        PoweringUp = 2,
        /// At full power.
        Ready = 3,
        /// The module is changing to low power.
        PoweringDown = 4,
        /// Stopped, until it is reset.
        Fault = 5,
        /// A reserved code.
        Other = 255 => ModuleState::Other(u8::MAX),
    }

    /// The state of a data path.
    "cmis_data_path_state" for DataPathState {
        /// Off.
        Deactivated = 1,
        /// The data path is being initialised.
        Init = 2,
        /// The data path is being deactivated.
        Deinit = 3,
        /// Carrying traffic.
        Activated = 4,
        /// Its transmitters are being turned on.
        TxTurnOn = 5,
        /// Its transmitters are being turned off.
        TxTurnOff = 6,
        /// Ready, with its transmitters off.
        Initialized = 7,
        /// A reserved code.
        Other = 255 => DataPathState::Other(u8::MAX),
    }

    /// The configuration status: the result of the last configuration that was applied to a lane.
    "cmis_config_status" for ConfigStatus {
        /// None has been applied.
        Undefined = 0,
        /// The configuration was accepted.
        Success = 1,
        /// The configuration was rejected, for no stated reason.
        Rejected = 2,
        /// The module has no such application.
        InvalidApplication = 3,
        /// The application cannot use those lanes.
        InvalidDataPath = 4,
        /// The signal-integrity settings are wrong.
        InvalidSignalIntegrity = 5,
        /// The lanes were not deactivated.
        LanesInUse = 6,
        /// The configuration covered only a part of a data path.
        PartialDataPath = 7,
        /// The module is still applying the configuration.
        InProgress = 12,
        /// A reserved code, or a vendor's.
        Other = 255 => ConfigStatus::Other(u8::MAX),
    }
}

record! {
    /// A host lane's part in a data path.
    "cmis_data_path" for DataPath {
        /// The path's state.
        state: DataPathState = |it| path_state(it.state),
        /// The raw register value of `state`.
        state_code: u8 = |it| it.state.into(),
        /// The result of the last configuration.
        config_status: ConfigStatus = |it| config_status(it.config_status),
        /// The raw register value of `config_status`.
        config_status_code: u8 = |it| it.config_status.into(),
        /// The path's first host lane.
        first_lane: usize,
        /// Whether its application is accepted, and waits for the path to be initialised.
        is_init_pending: bool,
        /// The number of its application, unless the lane is unused.
        application: Option<u8>,
    }
}
