//! What goes into a port, and what comes out.

use failover::phy::{Order, Profile};
use failover::port::{self, Output};
use failover::premigration::State;
use failover::switchover::{self, Signal};
use failover::{Line, Path, training};

use super::phy::Report;
use crate::abi::prelude::*;

/// An event without its bytes.
pub(super) enum Event {
    Frame(Line),
    Damaged(Line),
    Signal(Line, Signal),
    Phy(Line, Report),
    Health(Line, f32),
    Limit(Line, Profile),
    Module(Line),
    Stored(Line),
    WallClock(Duration),
    Timeout,
}

impl Event {
    /// The line that it concerns, and the whole event.
    pub(super) fn with<'a>(&'a self, bytes: &'a [u8]) -> (Option<Line>, port::Event<'a>) {
        match *self {
            Self::Frame(line) => (Some(line), port::Event::Frame(line, bytes)),
            Self::Damaged(line) => (Some(line), port::Event::Damaged(line)),
            Self::Signal(line, signal) => (Some(line), port::Event::Signal(line, signal)),
            Self::Phy(line, ref report) => (Some(line), port::Event::Phy(line, report.lend())),
            Self::Health(line, health) => (Some(line), port::Event::Health(line, health)),
            Self::Limit(line, limit) => (Some(line), port::Event::Limit(line, limit)),
            Self::Module(line) => (Some(line), port::Event::Module(line, bytes)),
            Self::Stored(line) => (Some(line), port::Event::Stored(line, bytes)),
            Self::WallClock(time) => (None, port::Event::WallClock(time)),
            Self::Timeout => (None, port::Event::Timeout),
        }
    }
}

/// The line that an output concerns.
pub(super) fn line_of(output: &Output) -> Option<Line> {
    match *output {
        Output::Phy(line, _)
        | Output::Training(line, _)
        | Output::Profile(line, _)
        | Output::Admitted(line, _)
        | Output::Candidate(line, _)
        | Output::Bound(_, line) => Some(line),
        _ => None,
    }
}

tagged_input! {
    /// An input to a port.
    "failover_port_event" for Event {
        /// The line that it concerns, from 0.
        line: Line,
        /// The line's signal. It is lost when there is no light.
        signal: Signal,
        /// What the line's PHY has found.
        report: Report,
        /// The reading, from 0 to 100.
        health: f32,
        /// The highest rate and the weakest FEC. 65,535 Gb/s with FEC 0 lifts the limit.
        limit: Profile,
        /// The time by a clock that survives reboots, from any fixed origin.
        time: Duration,
    } match {
        /// The bytes are a frame from a line, at either speed. It may be damaged or padded.
        Frame = 0 (line) <= Event::Frame(line) => Event::Frame(line),
        /// The layer below has lost something, as when FEC cannot correct a codeword.
        Damaged = 1 (line) <= Event::Damaged(line) => Event::Damaged(line),
        /// A line's signal.
        Signal = 2 (line, signal) <= Event::Signal(line, signal) => Event::Signal(line, signal),
        /// A report from a line's PHY. It is ignored while a command waits to be polled.
        Phy = 3 (line, report) <= Event::Phy(line, report) => Event::Phy(line, report),
        /// A reading of a line's health, for pre-migration.
        Health = 4 (line, health) <= Event::Health(line, health) => Event::Health(line, health),
        /// A standing limit for a line. The port changes to the nearest profile within the limit,
        /// does so again after each training, and changes back when the limit is relaxed. If the
        /// peer's limit is stricter, the line settles at that limit.
        Limit = 5 (line, limit) <= Event::Limit(line, limit) => Event::Limit(line, limit),
        /// The bytes are the serial number of a line's module, of which the first 16 are used. A
        /// different serial number starts training again.
        Module = 6 (line) <= Event::Module(line) => Event::Module(line),
        /// The bytes are a line's snapshot from storage. Give it before the first transmission.
        Stored = 7 (line) <= Event::Stored(line) => Event::Stored(line),
        /// A reading of the wall clock, which dates snapshots. Once is enough.
        WallClock = 8 (time) <= Event::WallClock(time) => Event::WallClock(time),
        /// The time of the next timeout has come.
        Timeout = 9 () <= Event::Timeout => Event::Timeout,
    }
}

tagged! {
    /// An output of a port.
    "failover_port_output" for Output {
        /// The line that it concerns.
        line: Line,
        /// What the line's PHY is to do.
        command: Order,
        /// The output of the line's trainer. It is never a command for the PHY.
        training: training::Output,
        /// The rate and FEC that both ends of the line run.
        profile: Profile,
        /// The share of the line that traffic may have, from 0 to 100.
        percent: u8,
        /// The line's state in pre-migration.
        state: State,
        /// The path that takes the line.
        path: Path,
        /// The output of the link's switchover.
        link: switchover::Output,
    } match {
        /// Give this command to a line's PHY.
        Phy = 0 (line, command) <= Output::Phy(line, command),
        /// Any other output of a line's trainer.
        Training = 1 (line, training) <= Output::Training(line, training),
        /// A line has come up, or has changed its rate or FEC.
        ProfileChanged = 2 (line, profile) <= Output::Profile(line, profile),
        /// Traffic's share of a line has changed.
        Admitted = 3 (line, percent) <= Output::Admitted(line, percent),
        /// A line's state in pre-migration has changed. Turn on the transmitter of a line that is
        /// on standby. Either end may have picked it.
        Candidate = 4 (line, state) <= Output::Candidate(line, state),
        /// A path now takes another line.
        Bound = 5 (path, line) <= Output::Bound(path, line),
        /// An output for the link as a whole.
        Link = 6 (link) <= Output::Link(link),
    }
}
