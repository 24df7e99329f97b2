//! A request for the firmware, its progress and its outcome.

use super::{FirmwareImage, ManageError};

/// What to do with a module's firmware. `len` is that of the vendor's whole file, which the caller
/// [feeds](crate::poller::Poller::feed).
///
/// Running an image **interrupts traffic**, and undoes bring-up. With `hitless` the module is asked
/// to avoid that, and may not manage to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained above")]
pub enum FirmwareRequest {
    /// Only find out which images there are. This works without CDB too.
    Query,
    /// Write an image to the bank that does not run.
    Download { len: u32 },
    /// Run the image in that bank, and see it running. A reset goes back to the old.
    Run { hitless: bool },
    /// Have the image that runs also run after a reset.
    Commit,
    /// All three in turn.
    Update { len: u32, hitless: bool },
    /// End a download that someone has left unfinished.
    Abort,
}

/// How a request for the firmware has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct FirmwareOutcome {
    /// Whether all of it was done.
    pub result: Result<(), ManageError>,
    /// What the module said was running at the very end, or `None` if it had gone or would not say.
    pub running: Option<FirmwareImage>,
}

/// How far a request for the firmware has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct FirmwareProgress {
    /// What is going on.
    pub stage: FirmwareStage,
    /// How many bytes of the image the module has accepted.
    pub written: u32,
}

/// A part of a request for the firmware.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FirmwareStage {
    /// The module is asked what it has and can do.
    Querying,
    /// It erases a bank, which can take seconds.
    Erasing,
    /// The image is written, which can take minutes.
    Writing,
    /// The module checks it.
    Checking,
    /// The module restarts with it.
    Restarting,
    /// It is committed.
    Committing,
    /// The download is ended unfinished.
    Aborting,
}
