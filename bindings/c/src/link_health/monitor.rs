//! The monitor: how it is built, driven and saved.

use link_health::monitor::{Config, Finding, Lane, Output, Severity};
use link_health::{Error, Stats};

use super::check_lanes;
use super::event::Event;
use crate::abi::prelude::*;

pub(super) type Monitor = link_health::monitor::Borrowed<'static>;

machine! {
    /// Watches one end of a link.
    "health_monitor" for Monitor;
}

choice! {
    /// The severity of an alert.
    "health_severity" for Severity {
        /// The finding entered the watch band.
        Info = 0,
        /// The finding entered the warning band, or the link has become stale.
        Warning = 1,
        /// The finding entered the repair band.
        Critical = 2,
    }
}

tagged! {
    /// An output of a monitor.
    "health_monitor_output" for Output {
        /// When the finding entered the band.
        time: Duration,
        /// Which band.
        severity: Severity,
        /// What was found then.
        finding: Finding,
    } match {
        /// A finding has entered a worse band. Only one alert of each check waits to be polled: the
        /// first one of the highest severity.
        Alert = 0 (time = alert.time, severity = alert.severity, finding = alert.finding)
            <= Output::Alert(alert),
        /// The score has fallen under 70. Open a ticket, and keep high-priority traffic off the link.
        MaintenanceRequested = 1 () <= Output::MaintenanceRequested,
        /// The maintenance request has ended. Either its reason has been gone for the quiet time,
        /// or the link was serviced, or the module was swapped.
        MaintenanceCleared = 2 () <= Output::MaintenanceCleared,
    }
}

pub(super) fn arena_len(lanes: usize) -> usize {
    Arena::len_for::<Monitor>(&[Arena::len_of::<Lane>(lanes)])
}

pub(super) fn check_lane(monitor: &Monitor, lane: u8) -> Result<u8, Error> {
    (usize::from(lane) < monitor.lanes()).then_some(lane).ok_or(Error::NoSuchLane(lane))
}

functions! {
    //! The monitor, over hours to weeks: a score, alerts, a likely cause and the time left. Its times are
    //! wall time, as since the Unix epoch, so that its history can span restarts. Readings may come at any
    //! pace, from many a second to one a day.

    /// Gives the length of the arena that a monitor of 1 to 32 lanes needs. No setting changes it.
    fn scaleup_health_monitor_arena_len(lanes: In<usize>, len: Out<usize>) {
        len.set(&arena_len(check_lanes(lanes)?));
    }

    /// Builds a monitor of 1 to 32 lanes in `arena`.
    fn scaleup_health_monitor_init(
        arena[len]: Memory,
        config: Ref<Config>,
        lanes: In<usize>,
        monitor: New<Monitor>,
    ) {
        monitor.build(arena, arena_len(check_lanes(lanes)?), |arena| {
            Ok(Monitor::init(arena.place()?, config, arena.slice(lanes, || Lane::NEW)?)?)
        })?;
    }

    /// Gives the settings in force. Pass `sizeof *config` as `size`.
    fn scaleup_health_monitor_get_config(monitor: Const<Monitor>, config[size]: Defaults<Config>) {
        config.set(monitor.config());
    }

    /// Changes the settings, as when the FEC changes. They apply from the next reading.
    fn scaleup_health_monitor_set_config(monitor: Mut<Monitor>, config: Ref<Config>) {
        monitor.set_config(config)?;
    }

    /// Takes an event. `serial` is the serial number of a module, and is empty for other events.
    fn scaleup_health_monitor_handle_event(
        monitor: Mut<Monitor>,
        now: In<Duration>,
        event: Ref<Event>,
        serial[len]: Slice<u8>,
    ) {
        monitor.handle_event(now, event.with_serial(serial))?;
    }

    /// Takes the port's running counts of codewords, by how many symbols were corrected in each. There is
    /// a bin for each number from 0 up to what the code can correct: 16 for KP4, and 8 for KR4. A fall is
    /// taken for a reset to zero.
    fn scaleup_health_monitor_handle_fec_histogram(
        monitor: Mut<Monitor>,
        now: In<Duration>,
        counts[bins]: Slice<u64>,
    ) {
        monitor.handle_event(now, link_health::Event::FecHistogram(counts))?;
    }

    /// Gives the next output. Outputs are kept until they are polled.
    fn scaleup_health_monitor_poll_output(monitor: Mut<Monitor>, output: Out<Output>) or NONE {
        output.set(&monitor.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which to send a timeout. Any later event does the same work, so with
    /// regular readings a timer is needed only to detect that they have stopped.
    fn scaleup_health_monitor_poll_timeout(monitor: Const<Monitor>, time: Out<Duration>) or NONE {
        time.set(&monitor.poll_timeout().ok_or(NONE)?);
    }

    /// Gives the counts of input that could not be used.
    fn scaleup_health_monitor_stats(monitor: Const<Monitor>, stats: Out<Stats>) {
        stats.set(&monitor.stats());
    }

    /// Gives the length of this monitor's saved history.
    fn scaleup_health_monitor_history_len(monitor: Const<Monitor>, len: Out<usize>) {
        len.set(&monitor.history_len());
    }

    /// Writes all that has been learned, and the outputs that have not been polled, with a version
    /// and a checksum. The settings and the module's limits are not saved.
    fn scaleup_health_monitor_save(
        monitor: Const<Monitor>,
        buf[capacity]: SliceMut<u8>,
        len: Out<usize>,
    ) {
        len.set(&monitor.save(buf)?);
    }

    /// Carries on from a saved history, in place of what has been learned so far. Bytes after its
    /// end are ignored, so the input can be a whole page of flash. An error changes nothing.
    fn scaleup_health_monitor_restore(monitor: Mut<Monitor>, history[len]: Slice<u8>) {
        monitor.restore(history)?;
    }
}
