//! The settings and injected faults of an emulated module.

use cmis::emulator::Behaviour;
use cmis::paged::{ConfigStatus, DataPathState};

use crate::abi::prelude::*;

settings! {
    /// The settings and injected faults of an emulated module. The fields that start with cdb apply
    /// only if its dump advertises CDB. The module accepts any bytes as a firmware image.
    "cmis_behaviour" for Behaviour, from Behaviour::default(), {
        /// The module does not acknowledge this many of the next transactions. Default: 0.
        nacks: u32,
        /// The module carries out this many of the next transactions, but they are reported as
        /// failed. Default: 0.
        lost_acks: u32,
        /// The host's LPMode pin is high. Default: true.
        low_power_pin: bool,
        /// How long the module does not answer after a reset or insertion. Default: 500 ms.
        boot_time: Duration,
        /// How long after `boot_time` the module's upper pages read as all zeros. Default: 0.
        blank_time: Duration,
        /// How long each change of state takes, in percent of the advertised time. Default: 50.
        pace_percent: u32,
        /// How long the module takes to apply a configuration. Default: 20 ms.
        configure_time: Duration,
        /// If set, the module answers every configuration with this status. Default: none.
        rejection: Option<ConfigStatus>,
        /// If set, the module's data paths never leave this state. Default: none.
        stuck_in: Option<DataPathState>,
        /// The module never confirms a VDM freeze. Default: false.
        ignores_freeze: bool,
        /// How long the laser takes to lock. Default: 2 s.
        tuning_time: Duration,
        /// The module ignores writes to the controls of loopbacks, patterns and the laser. Default:
        /// false.
        refuses_controls: bool,
        /// The errors that the pattern checkers count in each gigabit. If this is not set, they
        /// find no pattern. Default: 10.
        errors_per_gigabit: Option<u32>,
        /// How long a command takes. Default: 2 ms.
        cdb_command_time(cdb.command_time): Duration,
        /// How long the start and the completion of a download take. Default: 300 ms.
        cdb_erase_time(cdb.erase_time): Duration,
        /// The module does not answer during `cdb_erase_time`, even if it has background mode.
        /// Default: false.
        cdb_is_silent_while_erasing(cdb.is_silent_while_erasing): bool,
        /// How long the module still shows the status of the previous command. Default: 0.
        cdb_status_lag(cdb.status_lag): Duration,
        /// The time limit that the module advertises for each part of a download. Default: 1 s.
        cdb_advertised_limit(cdb.advertised_limit): Duration,
        /// The bytes of an image that go with the start command. Default: 32.
        cdb_header_len(cdb.header_len): u8,
        /// The module accepts firmware blocks in the extended payload (EPL), if its dump has pages
        /// for that. Default: true.
        cdb_takes_epl(cdb.takes_epl): bool,
        /// The module supports the command to abort a download. Default: true.
        cdb_has_abort(cdb.has_abort): bool,
        /// The module has only one firmware bank, and rewrites that bank during the restart.
        /// Default: false.
        cdb_has_one_bank(cdb.has_one_bank): bool,
        /// The password that every command from 0100h needs. Default: none.
        cdb_password(cdb.password): Option<u32>,
        /// The module accepts the password at byte 122, and not only by command. Default: true.
        cdb_has_password_register(cdb.has_password_register): bool,
        /// If set, the module fails the completion of each download with this status. Default:
        /// none.
        cdb_image_refusal(cdb.image_refusal): Option<u8>,
        /// Whether a new image starts. If not, the module falls back to the committed image.
        /// Default: true.
        cdb_new_image_boots(cdb.new_image_boots): bool,
        /// How long after booting the module still fails every command. Default: 0.
        cdb_warm_up_time(cdb.warm_up_time): Duration,
        /// The module's replies have a wrong check code. Default: false.
        cdb_corrupts_replies(cdb.corrupts_replies): bool,
        /// The module truncates its replies to this length. Default: 120.
        cdb_max_reply_len(cdb.max_reply_len): u8,
    }
}

functions! {
    //! The emulator's behaviour, for hosted systems only.

    /// Fills `behaviour` with the defaults. Pass `sizeof *behaviour` as `size`.
    fn scaleup_cmis_emulator_behaviour_default(behaviour[size]: Defaults<Behaviour>) {
        behaviour.set(&Behaviour::default());
    }
}
