//! Simulated ports of four lanes, each in a situation that operators have reported.

use std::time::Duration;

use fastrand::Rng;
use link_health::monitor::{Band, Cause, Config, Status};
use link_health::{Event, Module, Reading};
use scaleup_sim::optics::Optics;

use crate::support::{HOUR, Watched, from_sample};

const FIRST_SEED: u64 = 3_000_000;
const PORTS: u64 = 100;
const HOURS: u32 = 14 * 24;
const DARK: Option<f32> = Some(-40.0);

/// One reading, and what is known of its port.
struct Moment<'a> {
    reading: &'a mut Reading,
    serial: &'a mut &'static str,
    hour: u32,
    /// The hour at which something happens, if it does. It is in the first ten days.
    onset: u32,
    /// Whether this is the lane that it happens to.
    is_chosen: bool,
}

impl Moment<'_> {
    fn dim(&mut self, db: f32) {
        self.reading.rx_power_dbm = self.reading.rx_power_dbm.map(|dbm| dbm - db);
    }

    fn make_coherent(&mut self, osnr_db: f32, ber: f32) {
        self.reading.osnr_db = Some(osnr_db);
        self.reading.pre_fec_ber = Some(ber);
        self.reading.tx_power_dbm = Some(-11.0);
        self.dim(8.0);
    }
}

type Verdict = (Status, Option<Cause>);

/// The port's status, and its cause if it needs maintenance.
fn verdict(seed: u64, situation: fn(&mut Moment<'_>)) -> Verdict {
    let rng = &mut Rng::with_seed(!seed);
    let mut optics = Optics::healthy(seed);
    let offsets = [(); 4].map(|()| 2.0 * rng.f32() - 0.5);
    let onset = rng.u32(48..240);
    let chosen = rng.u8(..4);
    let mut port = Watched::<4>::with(Config::default());
    for hour in 0..HOURS {
        for lane in 0..4 {
            let mut reading = from_sample(optics.read(hour * HOUR));
            reading.rx_power_dbm = reading.rx_power_dbm.map(|dbm| dbm + offsets[usize::from(lane)]);
            reading.far_tx_power_dbm =
                reading.far_tx_power_dbm.map(|dbm| dbm + offsets[usize::from(lane)]);
            let mut serial = "A";
            situation(&mut Moment {
                reading: &mut reading,
                serial: &mut serial,
                hour,
                onset,
                is_chosen: lane == chosen,
            });
            port.send(Event::Module(&Module::new(serial.as_bytes())));
            port.send(Event::Reading(lane, &reading));
            port.now += Duration::from_millis(50);
        }
        port.now += HOUR;
    }
    (port.monitor.status(), port.cause().filter(|_| port.monitor.band() >= Band::Warning))
}

#[test]
fn each_situation_gets_its_verdict() {
    const HEALTHY: Verdict = (Status::Up, None);
    const DIRTY: Verdict = (Status::Up, Some(Cause::Fibre));
    type Situation = fn(&mut Moment<'_>);
    let situations: [(&str, Verdict, Situation); 14] = [
        ("Healthy", HEALTHY, |_| {}),
        ("One lane 8.5 dB down from the start", DIRTY, |it| {
            it.dim(if it.is_chosen { 8.5 } else { 0.0 })
        }),
        ("All lanes 9 dB down from the start", DIRTY, |it| it.dim(9.0)),
        ("One laser 7 dB down from the start", (Status::Up, Some(Cause::Laser)), |it| {
            it.reading.tx_power_dbm =
                it.reading.tx_power_dbm.map(|dbm| dbm - if it.is_chosen { 7.0 } else { 0.0 });
        }),
        ("A loss of 3 dB, and a swap that does not help", DIRTY, |it| {
            it.dim(if it.hour >= it.onset { 3.0 } else { 0.0 });
            *it.serial = if it.hour >= it.onset + 48 { "B" } else { "A" };
        }),
        ("A loss of 3 dB, and a swap that helps", HEALTHY, |it| {
            it.dim(if (it.onset..it.onset + 48).contains(&it.hour) { 3.0 } else { 0.0 });
            *it.serial = if it.hour >= it.onset + 48 { "B" } else { "A" };
        }),
        ("Shut", (Status::Disabled, None), |it| it.reading.disabled = Some(it.hour >= it.onset)),
        ("No cable", (Status::NeverLit, None), |it| {
            it.reading.rx_power_dbm = DARK;
            it.reading.far_tx_power_dbm = None;
        }),
        ("The far end restarts", HEALTHY, |it| {
            it.reading.uncorrectable = Some(if it.hour > HOURS - 3 { 50_000 } else { 0 });
            if it.hour == HOURS - 3 {
                it.reading.rx_power_dbm = DARK;
            }
        }),
        ("A loss of lock every two days", (Status::Up, Some(Cause::Signal)), |it| {
            it.reading.locked = Some(it.hour % 48 != 10);
        }),
        ("Its readings stop", (Status::Stale, None), |it| {
            if it.hour >= it.onset {
                *it.reading = Reading::default();
            }
        }),
        ("Bad samples", HEALTHY, |it| {
            if it.hour % 37 == 2 {
                it.reading.pre_fec_ber = Some(0.5);
                it.reading.temperature_c = Some(-128.0);
                it.reading.voltage_v = Some(0.0);
                *it.serial = "Unknown";
            }
        }),
        ("Coherent, at a BER of 4e-3", HEALTHY, |it| it.make_coherent(27.0, 4e-3)),
        ("Coherent, and OSNR falls by 5 dB", (Status::Up, Some(Cause::Line)), |it| {
            match it.hour >= it.onset {
                true => it.make_coherent(22.0, 1.5e-2),
                false => it.make_coherent(27.0, 4e-3),
            }
        }),
    ];
    let mut counts = Vec::new();
    for (name, expected, situation) in situations {
        let right = (FIRST_SEED..FIRST_SEED + PORTS)
            .filter(|&seed| verdict(seed, situation) == expected)
            .count();
        println!("| {name} | {expected:?} | {right} of {PORTS} |");
        counts.push(right);
    }
    assert_eq!(counts, [100, 100, 99, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100]);
}
