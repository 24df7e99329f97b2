//! Two ports under any calls, faults, reports from their PHYs and forged frames. Timers always move
//! on. Unless a frame was forged, every line comes up the same at both ends once the faults stop.

#![no_main]

use std::collections::VecDeque;
use std::time::Duration;

use arbitrary::Arbitrary;
use crc::{CRC_32_ISO_HDLC, Crc};
use failover::phy::{Order, Profile, Report};
use failover::port::{Config, Event, Output, Port};
use failover::shift::Request;
use failover::switchover::Signal;
use failover::training::Snapshot;
use failover::{BootId, Line};
use libfuzzer_sys::fuzz_target;

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
const LINES: usize = 3;
const TICK: Duration = Duration::from_micros(50);

#[derive(Debug, Arbitrary)]
enum Operation {
    Send,
    Request(u8),
    Light(bool),
    Health(u8),
    Prepare,
    Migrate,
    Restart,
    Module(u8),
    Limit(u16, u8),
    Stored(Vec<u8>),
    Measured([f32; 2]),
    Transmit,
    Receive,
    Lose,
    Forge(Vec<(u8, u8)>),
    Run(u8),
    Wait(u8),
}

/// A frame, after what its sender was running if it is not on the low-speed channel.
type Flight = (Option<Option<Profile>>, Vec<u8>);

struct End {
    port: Port<LINES>,
    running: [Option<Profile>; LINES],
    /// Frames on their way here.
    fibres: [VecDeque<Flight>; LINES],
}

impl End {
    fn new(boot: u64) -> Self {
        let mut config = Config::default();
        (config.switchover.retry.max_frame_len, config.switchover.retry.window) = (8, 4);
        (config.training.lanes, config.training.max_gain, config.training.window) = (2, 1, 1);
        (config.training.capabilities.fecs, config.shift.preferred_fec) = (0b11, boot as u8 % 2);
        (config.premigration.readings, config.premigration.trial_frames) = (1, 1);
        config.ramp.step_interval = Duration::ZERO;
        config.training.phy_timeout = 20 * TICK;
        Self {
            port: Port::new(BootId(boot), config).unwrap(),
            running: [None; _],
            fibres: Default::default(),
        }
    }

    fn give(&mut self, now: Duration, event: Event<'_>) {
        self.port.handle_event(now, event).unwrap();
    }

    fn play_phy(&mut self, now: Duration) {
        while let Some(output) = self.port.poll_output() {
            if let Output::Phy(line, order) = output {
                self.running[usize::from(line.0)] =
                    if let Order::Run(profile) = order { Some(profile) } else { None };
                let report = if let Order::Probe(_) = order {
                    Report::Probed(1.0)
                } else {
                    Report::Locked(&[])
                };
                self.give(now, Event::Phy(line, report));
            }
        }
    }

    fn transmit(&mut self, now: Duration, line: usize, to: &mut Self) -> bool {
        self.play_phy(now);
        let mut buf = [0; 128];
        let sent = self.port.poll_transmit(now, Line(line as u8), &mut buf).unwrap();
        to.fibres[line].extend(sent.map(|sent| {
            ((!sent.is_low_speed).then_some(self.running[line]), buf[..sent.len].into())
        }));
        sent.is_some()
    }

    fn receive(&mut self, now: Duration, line: usize) -> bool {
        let Some((needs, frame)) = self.fibres[line].pop_front() else { return false };
        if needs.is_none_or(|profile| profile.is_some() && profile == self.running[line]) {
            self.give(now, Event::Frame(Line(line as u8), &frame));
        }
        true
    }

    fn time_out(&mut self, now: Duration) {
        self.give(now, Event::Timeout);
        assert!(self.port.poll_timeout().is_none_or(|time| time > now));
    }
}

/// Stops early once `is_done`.
fn run(
    now: &mut Duration,
    [one, other]: &mut [End; 2],
    ticks: usize,
    is_done: impl Fn([&End; 2]) -> bool,
) -> bool {
    (0..ticks).any(|_| {
        *now += TICK;
        for _ in 0..2 {
            one.time_out(*now);
            for line in 0..LINES {
                while one.receive(*now, line) {}
                one.play_phy(*now);
                one.give(*now, Event::Phy(Line(line as u8), Report::Measured(&[0.0; 2])));
                assert!((0..100).any(|_| !one.transmit(*now, line, other)));
            }
            while one.port.recv().is_some() {}
            std::mem::swap(one, other);
        }
        is_done([one, other])
    })
}

fn is_settled([one, other]: [&End; 2]) -> bool {
    let is_up = |end: &End, line: usize| {
        end.port
            .profile(Line(line as u8))
            .is_some_and(|profile| Some(profile) == other.running[line])
    };
    (0..LINES).all(|line| is_up(one, line) && is_up(other, line) && one.running == other.running)
        && one.port.active() == other.port.active()
        && [one, other]
            .iter()
            .all(|end| end.port.link().is_up() && end.port.link().unacknowledged() == 0)
}

fuzz_target!(|operations: Vec<(bool, u8, Operation)>| {
    let (mut now, mut ends, mut has_forged) = (Duration::ZERO, [End::new(0), End::new(1)], false);
    assert!(run(&mut now, &mut ends, 100, is_settled));
    for (boot, (is_second, index, operation)) in (2..100).zip(operations) {
        let [one, other] = &mut ends;
        let (end, far) = if is_second { (other, one) } else { (one, other) };
        let (index, line) = (usize::from(index) % LINES, Line(index % LINES as u8));
        match operation {
            Operation::Send => _ = end.port.send(&[1]),
            Operation::Request(choice) => {
                let requests =
                    [Request::Down, Request::Up, Request::Retrain, Request::Fec(choice / 4)];
                _ = end.port.request(now, line, requests[usize::from(choice % 4)]);
            }
            Operation::Light(is_lit) => end.give(
                now,
                Event::Signal(line, if is_lit { Signal::Healthy } else { Signal::Lost }),
            ),
            Operation::Health(health) => end.give(now, Event::Health(line, health.into())),
            Operation::Prepare => end.port.prepare(now),
            Operation::Migrate => _ = end.port.migrate(now),
            Operation::Restart => *end = End::new(boot),
            Operation::Module(serial) => end.give(now, Event::Module(line, &[serial])),
            Operation::Limit(gbps, fec) => end.give(now, Event::Limit(line, Profile { gbps, fec })),
            Operation::Stored(mut bytes) => {
                bytes.splice(..0, *b"LFTS\x01");
                bytes.resize(Snapshot::LEN - 4, 0);
                bytes.extend(CRC.checksum(&bytes).to_le_bytes());
                end.give(now, Event::WallClock(Duration::ZERO));
                end.give(now, Event::Stored(line, &bytes));
            }
            Operation::Measured(ratios) => {
                end.give(now, Event::Phy(line, Report::Measured(&ratios)))
            }
            Operation::Transmit => _ = end.transmit(now, index, far),
            Operation::Receive => _ = end.receive(now, index),
            Operation::Lose => _ = end.fibres[index].pop_front(),
            Operation::Forge(patches) => {
                if let Some((_, frame)) = end.fibres[index].front_mut() {
                    let (covered, check) = frame.split_last_chunk_mut().unwrap();
                    patches
                        .iter()
                        .for_each(|&(at, value)| covered[usize::from(at) % covered.len()] = value);
                    (*check, has_forged) = (CRC.checksum(covered).to_le_bytes(), true);
                }
            }
            Operation::Run(ticks) => {
                _ = run(&mut now, &mut ends, usize::from(ticks % 32), |_| false)
            }
            Operation::Wait(ticks) => {
                now += TICK * ticks.into();
                end.time_out(now);
            }
        }
    }
    for end in &mut ends {
        (0..LINES as u8).for_each(|line| end.give(now, Event::Signal(Line(line), Signal::Healthy)));
    }
    assert!(run(&mut now, &mut ends, if has_forged { 50 } else { 3000 }, is_settled) || has_forged);
});
