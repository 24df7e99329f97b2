//! `--verbose`, which shows the crates' traces on standard error.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::Write;

use clap::{Arg, ArgAction, ArgMatches};
use log::LevelFilter;

use crate::text::printable;

const ID: &str = "verbose";
/// Other libraries log too, and an HTTP client's lines could show a password.
const CRATES: [&str; 6] = ["cmis", "failover", "fec", "link_health", "rm_proto", "ttpoe"];

thread_local! {
    /// What this thread's traces start with.
    static SUBJECT: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Names `subject` in each trace of `work`, because a crate does not know what its link is called.
pub fn traced_as<T>(subject: impl Display, work: impl FnOnce() -> T) -> T {
    if log::max_level() == LevelFilter::Off {
        return work();
    }
    let outer = SUBJECT.replace(format!("{subject}: "));
    let result = work();
    SUBJECT.set(outer);
    result
}

/// Shows no trace of any thread during `work`, which repeats what has been traced already.
pub fn untraced<T>(work: impl FnOnce() -> T) -> T {
    let level = log::max_level();
    log::set_max_level(LevelFilter::Off);
    let result = work();
    log::set_max_level(level);
    result
}

pub(super) fn flag() -> Arg {
    Arg::new(ID)
        .long(ID)
        .short('v')
        .global(true)
        .action(ArgAction::SetTrue)
        .display_order(900)
        .help("Print each change of state on standard error")
}

/// Without the flag there is no logger, so a trace costs one check of the level.
pub(super) fn obey(matches: &ArgMatches) {
    if !matches.get_flag(ID) {
        return;
    }
    let mut logger = env_logger::Builder::new();
    for name in CRATES {
        logger.filter_module(name, LevelFilter::Debug);
    }
    logger.format(|line, record| {
        let text = SUBJECT.with_borrow(|subject| format!("{subject}{}", record.args()));
        writeln!(line, "[{}] {}", record.target(), printable(&text))
    });
    logger.init();
}
