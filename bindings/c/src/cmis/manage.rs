//! A poller's requests: bring-up, firmware, commands, the laser and tests.

use cmis::Page;
use cmis::paged::{Loopbacks, Pattern, Selector, Side, SignalIntegrity};
use cmis::poller::{
    Engine, FirmwareImage, FirmwareProgress, FirmwareRequest, FirmwareStage, Grid, Lanes, Ports,
    Tuning,
};

use super::poller::{Poller, with};
use crate::abi::prelude::*;

settings! {
    /// The ports to bring up: a number of ports of one speed, on adjacent lanes.
    "cmis_ports" for Ports, from Ports::new(1, 0), {
        /// The number of ports, such as 2 for a breakout into two ports of 400G.
        count: u8,
        /// The speed of each, in Gb/s.
        speed_gbps: u16,
        /// The first host lane. All the ports must be in this lane's bank. Default: 0.
        first_lane: u8,
        /// Host lanes for each port, which distinguishes 400G on eight lanes from 400G on four.
        /// Default: any.
        host_lanes: Option<u8>,
        /// The number of the application to use, whatever its speed. Default: the first that fits.
        application: Option<u8>,
        /// The most that the cage can supply, in watts. Default: no limit.
        max_power_w: Option<f32>,
    }
}

choice! {
    /// The diagnostics selector: what page 14h shows.
    "cmis_selector" for Selector {
        /// The pattern checkers' BER.
        PatternBer = 1,
        /// The checkers' counts for the first four host lanes.
        HostCountsLower = 2 => Selector::Counts { side: Side::Host, upper_lanes: false },
        /// The checkers' counts for the last four host lanes.
        HostCountsUpper = 3 => Selector::Counts { side: Side::Host, upper_lanes: true },
        /// The checkers' counts for the first four media lanes.
        MediaCountsLower = 4 => Selector::Counts { side: Side::Media, upper_lanes: false },
        /// The checkers' counts for the last four media lanes.
        MediaCountsUpper = 5 => Selector::Counts { side: Side::Media, upper_lanes: true },
        /// The signal-to-noise ratio.
        Snr = 6,
    }

    /// A generator or a checker of a test pattern.
    "cmis_engine" for Engine {
        /// Sends the pattern to the host.
        HostGenerator = 0 => Engine::Generator(Side::Host),
        /// Sends the pattern to the fibre.
        MediaGenerator = 1 => Engine::Generator(Side::Media),
        /// Counts the errors in the signal from the host.
        HostChecker = 2 => Engine::Checker(Side::Host),
        /// Counts the errors in the signal from the fibre.
        MediaChecker = 3 => Engine::Checker(Side::Media),
    }

    /// A test pattern.
    "cmis_pattern" for Pattern {
        /// PRBS31Q, for PAM4.
        Prbs31q = 0 => Pattern::Prbs31Q,
        /// PRBS31.
        Prbs31 = 1,
        /// PRBS23Q, for PAM4.
        Prbs23q = 2 => Pattern::Prbs23Q,
        /// PRBS23.
        Prbs23 = 3,
        /// PRBS15Q, for PAM4.
        Prbs15q = 4 => Pattern::Prbs15Q,
        /// PRBS15.
        Prbs15 = 5,
        /// PRBS13Q, for PAM4.
        Prbs13q = 6 => Pattern::Prbs13Q,
        /// PRBS13.
        Prbs13 = 7,
        /// PRBS9Q, for PAM4.
        Prbs9q = 8 => Pattern::Prbs9Q,
        /// PRBS9.
        Prbs9 = 9,
        /// PRBS7Q, for PAM4.
        Prbs7q = 10 => Pattern::Prbs7Q,
        /// PRBS7.
        Prbs7 = 11,
        /// SSPRQ, for PAM4.
        Ssprq = 12,
        /// The vendor's own.
        Custom = 14 => Pattern::Other(14),
        /// The module's programmable pattern.
        User = 15 => Pattern::Other(15),
    }

    /// The spacing of a laser's channels.
    "cmis_grid" for Grid {
        /// 3.125 GHz.
        Ghz3_125 = 0,
        /// 6.25 GHz.
        Ghz6_25 = 1,
        /// 12.5 GHz.
        Ghz12_5 = 2,
        /// 25 GHz.
        Ghz25 = 3,
        /// 50 GHz.
        Ghz50 = 4,
        /// 100 GHz.
        Ghz100 = 5,
        /// 33 GHz.
        Ghz33 = 6,
        /// 75 GHz.
        Ghz75 = 7,
        /// 150 GHz.
        Ghz150 = 8,
        /// 300 GHz.
        Ghz300 = 9,
    }

    /// A stage of a firmware request.
    "cmis_firmware_stage" for FirmwareStage {
        /// The poller asks the module for its images and its capabilities.
        Querying = 0,
        /// The module erases a bank, which can take seconds.
        Erasing = 1,
        /// The image is written, which can take minutes.
        Writing = 2,
        /// The module checks the image.
        Checking = 3,
        /// The module restarts with the new image.
        Restarting = 4,
        /// The image is being committed.
        Committing = 5,
        /// The unfinished download is being aborted.
        Aborting = 6,
    }
}

input! {
    /// The settings for a tunable laser. A field that is not set leaves that setting unchanged.
    "cmis_tuning" for Tuning, from Tuning::default(), {
        /// The frequency, in MHz. A frequency between two channels needs a module with fine tuning.
        frequency_mhz: Option<u32>,
        /// The channel grid. Default: the current grid if it is suitable, and otherwise a grid that
        /// has the frequency.
        grid: Option<Grid>,
        /// The output power, in dBm.
        power_dbm: Option<f32>,
    }
}

tagged_input! {
    /// What to do with a module's firmware. Running an image interrupts traffic, and undoes bring-up.
    "cmis_firmware_request" for FirmwareRequest {
        /// The length of the vendor's whole file, which you supply through the poller's feed
        /// function.
        len: u32,
        /// Whether to ask the module to keep traffic flowing. The module may still interrupt
        /// traffic.
        hitless: bool,
    } match {
        /// Only find out which images there are. This works without CDB too.
        Query = 0 () <= FirmwareRequest::Query => FirmwareRequest::Query,
        /// Write an image to the inactive bank.
        Download = 1 (len) <= FirmwareRequest::Download { len } => FirmwareRequest::Download { len },
        /// Run the image in the inactive bank, and verify that it runs. A reset returns to the old
        /// image.
        Run = 2 (hitless) <= FirmwareRequest::Run { hitless } => FirmwareRequest::Run { hitless },
        /// Make the running image the one that runs after a reset.
        Commit = 3 () <= FirmwareRequest::Commit => FirmwareRequest::Commit,
        /// Download, run and commit in turn.
        Update = 4 (len, hitless) <= FirmwareRequest::Update { len, hitless }
            => FirmwareRequest::Update { len, hitless },
        /// End a download that someone has left unfinished.
        Abort = 5 () <= FirmwareRequest::Abort => FirmwareRequest::Abort,
    }
}

record! {
    /// The progress of a firmware request.
    "cmis_firmware_progress" for FirmwareProgress {
        /// The current stage.
        stage: FirmwareStage,
        /// How many bytes of the image the module has accepted.
        written: u32,
    }
}

functions! {
    //! A poller's requests. They run one at a time, while monitoring goes on. Each gives
    //! SCALEUP_WOULD_BLOCK until the outcome of the previous request has been polled. Unless a
    //! function says otherwise, its outcome is SCALEUP_CMIS_OUTPUT_DONE. Changing a module needs
    //! CMIS 4.0 or later. `lanes` has a bit for each of the eight lanes of `bank`, the lowest
    //! first.

    /// Fills `ports` for `count` ports of one speed. Pass `sizeof *ports` as `size`.
    fn scaleup_cmis_ports_default(ports[size]: Defaults<Ports>, count: In<u8>, speed_gbps: In<u16>) {
        ports.set(&Ports::new(count, speed_gbps));
    }

    /// Starts to bring up ports. Ports that are already up, and other data paths, are not
    /// disturbed. Its outcome is SCALEUP_CMIS_OUTPUT_BRING_UP.
    fn scaleup_cmis_poller_bring_up(poller: Mut<Poller>, ports: Ref<Ports>) {
        with!(poller => poller.bring_up(ports))?;
    }

    /// Selects the diagnostics on a bank's page 14h, and reads them. This request may run at the
    /// same time as another. Its outcome is SCALEUP_CMIS_OUTPUT_DIAGNOSTICS.
    fn scaleup_cmis_poller_read_diagnostics(poller: Mut<Poller>, bank: In<u8>, selector: In<Selector>) {
        with!(poller => poller.read_diagnostics_of(bank, selector))?;
    }

    /// Asks about the firmware, or changes it. Its outcome is SCALEUP_CMIS_OUTPUT_FIRMWARE.
    fn scaleup_cmis_poller_firmware(poller: Mut<Poller>, request: Ref<FirmwareRequest>) {
        with!(poller => poller.firmware(request))?;
    }

    /// Gives the progress of the firmware request that is running, if there is one.
    fn scaleup_cmis_poller_firmware_progress(poller: Const<Poller>, progress: Out<FirmwareProgress>) or NONE {
        progress.set(&with!(poller => poller.firmware_progress()).ok_or(NONE)?);
    }

    /// Gives an image that the last request for the firmware found, with the vendor's text for it.
    /// Count `index` up from 0 until the call gives SCALEUP_NONE. The images are kept until the
    /// next request of any kind.
    fn scaleup_cmis_poller_firmware_image(
        poller: Const<Poller>,
        index: In<usize>,
        image: Out<FirmwareImage>,
        text: Out<Text<129>>,
    ) or NONE {
        let found = with!(poller => poller.firmware_images().nth(index)).ok_or(NONE)?;
        image.set(&found.0);
        text.set(&Text::of(found.1));
    }

    /// Gives the next bytes of an image or of an extended payload, after
    /// SCALEUP_CMIS_OUTPUT_NEEDS_DATA. The poller takes up to 128 bytes, and repeats that output
    /// when it needs more.
    fn scaleup_cmis_poller_feed(poller: Mut<Poller>, bytes[len]: Slice<u8>, taken: Out<usize>) {
        taken.set(&with!(poller => poller.feed(bytes)));
    }

    /// Cancels a download, or a command that waits for data. The request still reports its outcome.
    /// The call has no effect once the new firmware has been told to run.
    fn scaleup_cmis_poller_cancel(poller: Mut<Poller>) {
        with!(poller => poller.cancel());
    }

    /// Sends any CDB command, which may take up to 65 s. If `epl_len` is not zero, feed the
    /// extended payload. Afterwards, scaleup_cmis_poller_reply gives the module's answer.
    fn scaleup_cmis_poller_command(
        poller: Mut<Poller>,
        command: In<u16>,
        lpl[lpl_len]: Slice<u8>,
        epl_len: In<usize>,
    ) {
        with!(poller => poller.command(command, lpl, epl_len))?;
    }

    /// Reads a whole page into the reply, for a module of any standard. A monitor in the page may
    /// be torn: its bytes may come from different samples. The pages from A0h have a command's
    /// extended reply.
    fn scaleup_cmis_poller_read_page(poller: Mut<Poller>, page: In<Page>) {
        with!(poller => poller.read_page(page))?;
    }

    /// Lends the reply to a command, or the page that was read, if that succeeded. The reply is
    /// kept until the next request.
    fn scaleup_cmis_poller_reply(poller: Const<Poller>, reply: Out<Bytes>) or NONE {
        reply.set(&Bytes::of(with!(poller => poller.reply()).ok_or(NONE)?));
    }

    /// Enters a password. From now on the poller also tries this password whenever a command needs
    /// one, in place of the factory's host password.
    fn scaleup_cmis_poller_enter_password(poller: Mut<Poller>, password: In<u32>) {
        with!(poller => poller.enter_password(password))?;
    }

    /// Sets the frequency or the power of a media lane's laser. A new channel interrupts traffic.
    /// If the module refuses the channel, the lane's data paths stay down until the next bring-up.
    fn scaleup_cmis_poller_tune(poller: Mut<Poller>, lane: In<usize>, tuning: Ref<Tuning>) {
        with!(poller => poller.tune(lane, tuning))?;
    }

    /// Changes the signal-integrity settings of host lanes, after bring-up. It may interrupt traffic.
    fn scaleup_cmis_poller_set_signal_integrity(
        poller: Mut<Poller>,
        bank: In<u8>,
        lanes: In<u8>,
        settings: Ref<SignalIntegrity>,
    ) {
        with!(poller => poller.set_signal_integrity(Lanes { bank, mask: lanes }, settings))?;
    }

    /// Turns loopbacks on or off. This takes the lanes out of service.
    fn scaleup_cmis_poller_set_loopback(
        poller: Mut<Poller>,
        kinds: In<Loopbacks>,
        bank: In<u8>,
        lanes: In<u8>,
        is_on: In<bool>,
    ) {
        with!(poller => poller.set_loopback(kinds, Lanes { bank, mask: lanes }, is_on))?;
    }

    /// Starts a generator or a checker of a test pattern. This takes the lanes out of service.
    /// Starting a checker clears all counts of the bank.
    fn scaleup_cmis_poller_start_pattern(
        poller: Mut<Poller>,
        engine: In<Engine>,
        bank: In<u8>,
        lanes: In<u8>,
        pattern: In<Pattern>,
    ) {
        with!(poller => poller.set_pattern(engine, Lanes { bank, mask: lanes }, Some(pattern)))?;
    }

    /// Stops a generator or a checker.
    fn scaleup_cmis_poller_stop_pattern(poller: Mut<Poller>, engine: In<Engine>, bank: In<u8>, lanes: In<u8>) {
        with!(poller => poller.set_pattern(engine, Lanes { bank, mask: lanes }, None))?;
    }

    /// Stops the checkers' counts in a bank, until a checker is next started. Some modules show the
    /// counts only while they are stopped.
    fn scaleup_cmis_poller_freeze_pattern_counts(poller: Mut<Poller>, bank: In<u8>) {
        with!(poller => poller.freeze_pattern_counts(bank))?;
    }
}
