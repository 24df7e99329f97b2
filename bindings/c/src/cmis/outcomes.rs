//! A poller's outputs, and why requests fail.

use cmis::Page;
use cmis::paged::ConfigStatus;
use cmis::poller::{
    BringUpError as Up, CdbStatus, FirmwareImage, FirmwareSlot, ManageError as Manage, Output, Step,
};

use super::states::config_status;
use crate::abi::prelude::*;

/// The two kinds of error overlap, so C has one type for both.
pub enum Failure {
    Up(Up),
    Manage(Manage),
}

impl From<Manage> for Failure {
    fn from(error: Manage) -> Self {
        if let Manage::Paths(error) = error { Self::Up(error) } else { Self::Manage(error) }
    }
}

pub struct FirmwareVersion((u8, u8, u16));

choice! {
    /// A step of bring-up that waits for the module.
    "cmis_step" for Step {
        /// Waiting for the module to be ready.
        PowerUp = 0,
        /// Waiting for the lanes to be deactivated.
        Deactivate = 1,
        /// Waiting for the module to accept the application.
        Configure = 2,
        /// Waiting for the data paths to be initialised. Many modules need the host's signal for
        /// this.
        Init = 3,
        /// Waiting for the transmitters to be on.
        TxOn = 4,
    }

    /// Where a module keeps an image of its firmware.
    "cmis_firmware_slot" for FirmwareSlot {
        /// The first bank.
        A = 0,
        /// The second bank.
        B = 1,
        /// The image that runs if neither bank's does.
        Factory = 2,
        /// The module reports only the version that runs.
        Unknown = 3,
    }
}

record! {
    /// The version of an image.
    "cmis_firmware_version" for FirmwareVersion {
        /// The major number.
        major: u8 = |it| it.0.0,
        /// The minor number.
        minor: u8 = |it| it.0.1,
        /// The build.
        build: u16 = |it| it.0.2,
    }

    /// One image of a module's firmware.
    "cmis_firmware_image" for FirmwareImage {
        /// Where the image is stored.
        slot: FirmwareSlot,
        /// Whether it runs now.
        is_running: bool,
        /// Whether it is the one that runs after a reset.
        is_committed: bool,
        /// Whether the image is complete and valid.
        is_valid: bool,
        /// The image's version, if the module reports it.
        version: Option<FirmwareVersion> = |it| it.version.map(FirmwareVersion),
    }
}

tagged_input! {
    /// Why a request did not succeed. After a failed bring-up, its lanes may be left held down.
    "cmis_failure" for Failure {
        /// The number of the application.
        application: u8,
        /// The page.
        page: Page,
        /// The module's fault cause.
        cause: u8,
        /// The first host lane that reports the rejection.
        lane: usize,
        /// The module's reason.
        config_status: ConfigStatus,
        /// The raw register value of `config_status`.
        config_status_code: u8,
        /// The first step that took too long.
        step: Step,
        /// The time limit of that step.
        limit: Duration,
        /// The laser's flags: 4 for the channel, 8 for no stated reason, 16 for the offset, 32 for the
        /// power.
        laser_flags: u8,
        /// The CDB command.
        command: u16,
        /// The command's status, such as 41h for an unknown command, 46h for a wrong or missing
        /// password, or 47h for the wrong state.
        cdb_status: u8,
    } match {
        /// There is no module, or it was removed.
        NoModule = 0 () <= Failure::Up(Up::NoModule) | Failure::Manage(Manage::NoModule)
            => Manage::NoModule.into(),
        /// The module was reset or swapped meanwhile.
        Interrupted = 1 () <= Failure::Up(Up::Interrupted) | Failure::Manage(Manage::Interrupted)
            => Manage::Interrupted.into(),
        /// The poller may not write.
        ReadOnly = 2 () <= Failure::Up(Up::ReadOnly) | Failure::Manage(Manage::ReadOnly)
            => Manage::ReadOnly.into(),
        /// The module does not advertise the feature, or is older than CMIS 4.0. Nothing was
        /// changed.
        NotSupported = 3 () <= Failure::Up(Up::NotSupported) | Failure::Manage(Manage::NotSupported)
            => Manage::NotSupported.into(),
        /// No application has that speed on those lanes.
        NoApplication = 4 () <= Failure::Up(Up::NoApplication) => Failure::Up(Up::NoApplication),
        /// The only application that fits needs a network path, which is not supported.
        NetworkPath = 5 (application) <= Failure::Up(Up::NetworkPath(application))
            => Failure::Up(Up::NetworkPath(application)),
        /// The module draws more power than the cage supplies.
        TooMuchPower = 6 () <= Failure::Up(Up::TooMuchPower) => Failure::Up(Up::TooMuchPower),
        /// The module did not give access to a page that it must have.
        MissingPage = 7 (page) <= Failure::Up(Up::MissingPage(page)) => Failure::Up(Up::MissingPage(page)),
        /// The module is in its fault state.
        Fault = 8 (cause) <= Failure::Up(Up::Fault(cause)) => Failure::Up(Up::Fault(cause)),
        /// The module refused the configuration.
        Rejected = 9 (lane, config_status = config_status(*status), config_status_code = u8::from(*status))
            <= Failure::Up(Up::Rejected { lane, status })
            => Failure::Up(Up::Rejected {
                lane,
                status: match config_status {
                    ConfigStatus::Other(_) => config_status_code.into(),
                    named => named,
                },
            }),
        /// A step exceeded its time limit at every attempt.
        StepTimeout = 10 (step, limit) <= Failure::Up(Up::Timeout { step, limit })
            => Failure::Up(Up::Timeout { step, limit }),
        /// The module does not accept a lane, a length or a value in the request. Nothing was
        /// changed.
        OutOfRange = 11 () <= Failure::Manage(Manage::OutOfRange) => Manage::OutOfRange.into(),
        /// The module can do this only on all of its lanes at once. Nothing was changed.
        AllLanesOnly = 12 () <= Failure::Manage(Manage::AllLanesOnly) => Manage::AllLanesOnly.into(),
        /// The module has not kept what was written.
        NotTaken = 13 () <= Failure::Manage(Manage::NotTaken) => Manage::NotTaken.into(),
        /// The laser has refused the setting.
        TuningRefused = 14 (laser_flags) <= Failure::Manage(Manage::TuningRefused(laser_flags))
            => Manage::TuningRefused(laser_flags).into(),
        /// The laser has not settled at the frequency in time.
        NotLocked = 15 () <= Failure::Manage(Manage::NotLocked) => Manage::NotLocked.into(),
        /// A command has failed.
        CommandFailed = 16 (command, cdb_status)
            <= Failure::Manage(Manage::Failed { id: command, status: CdbStatus(cdb_status) })
            => Manage::Failed { id: command, status: CdbStatus(cdb_status) }.into(),
        /// A command has failed in low-power mode, and the module advertises that commands may fail
        /// in that mode.
        LowPower = 17 (command) <= Failure::Manage(Manage::LowPower(command))
            => Manage::LowPower(command).into(),
        /// A command has exceeded its time limit, or the previous command has not ended.
        CommandTimeout = 18 (command) <= Failure::Manage(Manage::Timeout(command))
            => Manage::Timeout(command).into(),
        /// A reply is too short, has a wrong check code, or makes no sense.
        BadReply = 19 (command) <= Failure::Manage(Manage::BadReply(command))
            => Manage::BadReply(command).into(),
        /// The image is no longer than the header that the module expects.
        ImageTooShort = 20 () <= Failure::Manage(Manage::ImageTooShort) => Manage::ImageTooShort.into(),
        /// A download would erase the image that the module boots. Commit the running image, or
        /// reset the module.
        Uncommitted = 21 () <= Failure::Manage(Manage::Uncommitted) => Manage::Uncommitted.into(),
        /// The module has no valid image to run or to commit.
        NoImage = 22 () <= Failure::Manage(Manage::NoImage) => Manage::NoImage.into(),
        /// The new image was not seen running, and so was not committed.
        NotRunning = 23 () <= Failure::Manage(Manage::NotRunning) => Manage::NotRunning.into(),
        /// The request was cancelled.
        Cancelled = 24 () <= Failure::Manage(Manage::Cancelled) => Manage::Cancelled.into(),
    }
}

tagged! {
    /// An output of a poller. Repeats of one kind are merged until they are polled.
    "cmis_output" for Output {
        /// Why the request failed. It is not set after a success.
        failure: Option<Failure>,
        /// The number of the application that is up. A flat module needs none.
        application: Option<u8>,
        /// The image that the module reported as running at the end. It is not set if the module
        /// was removed or did not report one.
        running: Option<FirmwareImage>,
    } match {
        /// A module is present, and has been read once. Its monitors are not read while a data path
        /// is in DPInit.
        Inserted = 0 () <= Output::Inserted,
        /// The module has been removed.
        Removed = 1 () <= Output::Removed,
        /// A different module has replaced the previous one, and has been read once.
        Swapped = 2 () <= Output::Swapped,
        /// The same module has restarted, so any bring-up is undone.
        Reset = 3 () <= Output::Reset,
        /// The monitors have been read again.
        Readings = 4 () <= Output::Readings,
        /// A flag has been raised that was not set since the flags were cleared.
        Flags = 5 () <= Output::Flags,
        /// The diagnostics that were asked for have been read, as far as the module has them.
        Diagnostics = 6 () <= Output::Diagnostics,
        /// Bring-up has ended.
        BringUp = 7 (failure = result.err().map(Failure::Up), application = result.ok().flatten())
            <= Output::BringUp(result),
        /// A command or a download waits for more data from the feed function.
        NeedsData = 8 () <= Output::NeedsData,
        /// A request for the firmware has ended.
        Firmware = 9 (failure = outcome.result.err().map(Failure::from), running = outcome.running)
            <= Output::Firmware(outcome),
        /// Any other request has ended.
        Done = 10 (failure = result.err().map(Failure::from)) <= Output::Done(result),
    }
}

functions! {
    //! The outcomes of requests.

    /// Gives a text that describes a failure.
    fn scaleup_cmis_failure_message(failure: Ref<Failure>, message: Out<Text<128>>) {
        message.set(&match failure {
            Failure::Up(error) => Text::of(error),
            Failure::Manage(error) => Text::of(error),
        });
    }
}
