//! `failover`.

use std::time::Duration;

use failover::phy::{Capabilities, Order, Profile, Report};
use failover::port::{self, Port};
use failover::premigration::{self, Planner, State};
use failover::retry::{self, Retry};
use failover::shift::{self, Request, Shifter};
use failover::switchover::{self, Command, Switchover};
use failover::training::{self, Agreement, Trainer};
use failover::{BootId, Line, Path};

use super::{Driven, Input, Io, MS, US, check};

const BUF_LEN: usize = retry::Config::DEFAULT.wire_len();

fn pair<T: Driven + 'static>(end: impl Fn(BootId) -> T) -> Vec<Box<dyn Driven>> {
    vec![Box::new(end(BootId(1))), Box::new(end(BootId(2)))]
}

impl Driven for Retry {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        match input {
            Input::Frame(_, bytes) => {
                self.handle_event(io.now, retry::Event::Frame(&bytes)).unwrap()
            }
            Input::Alarm(_) => {
                while self.send(b"frame").is_ok() {}
                io.alarm(3 * MS, 0);
            }
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, retry::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; BUF_LEN];
        let sent = self.poll_transmit(io.now, &mut buf).unwrap();
        sent.map(|sent| io.send_to_peer(0, &buf[..sent.len])).is_some()
    }

    fn receive(&mut self, io: &mut Io<'_>) -> bool {
        self.recv().map(|_| io.note("frame", true)).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        self.poll_output()
            .map(|output| io.note("Writable", output == retry::Output::Writable))
            .is_some()
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

#[test]
fn retry() {
    check(40 * MS, &["frame", "Writable"], || {
        pair(|boot| Retry::new(boot, Default::default()).unwrap())
    });
}

impl Driven for Switchover {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        match input {
            Input::Frame(path, bytes) => {
                let event = switchover::Event::Frame(Path::BOTH[usize::from(path)], &bytes);
                self.handle_event(io.now, event).unwrap();
            }
            Input::Alarm(number) => {
                (0..self.room().min(20)).for_each(|_| _ = self.send(b"frame").unwrap());
                let command = [Command::Exercise, Command::Clear][number as usize / 3 % 2];
                let is_taken = self.command(io.now, command).is_ok();
                io.note("command", is_taken);
                io.alarm(7 * MS, number + 1);
            }
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, switchover::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; BUF_LEN];
        Path::BOTH.into_iter().any(|path| {
            let sent = self.poll_transmit(io.now, path, &mut buf).unwrap();
            sent.map(|sent| io.send_to_peer(path as u8, &buf[..sent.len])).is_some()
        })
    }

    fn receive(&mut self, io: &mut Io<'_>) -> bool {
        self.recv().map(|_| io.note("frame", true)).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        let Some(output) = self.poll_output() else { return false };
        io.note("Switched", matches!(output, switchover::Output::Switched(_)));
        io.note("Exercised", matches!(output, switchover::Output::Exercised { .. }));
        true
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

#[test]
fn switchover() {
    for config in [switchover::Config::default(), switchover::Config::for_hosted()] {
        check(400 * MS, &["frame", "command", "Switched", "Exercised"], || {
            pair(|boot| Switchover::new(boot, config).unwrap())
        });
    }
}

/// It carries out an order by the next block, and has too many errors at 400 Gb/s until the outage.
#[derive(Clone, Copy)]
struct Phy {
    order: Order,
    is_done: bool,
}

impl Phy {
    const BLOCK: Duration = Duration::from_micros(100);
    const IDLE: Self = Self::obeying(Order::Handshake);

    const fn obeying(order: Order) -> Self {
        Self { order, is_done: false }
    }

    fn report(&mut self, io: &Io<'_>) -> Option<Report<'static>> {
        let is_bad = io.now < io.world.outage.start;
        match (self.order, std::mem::replace(&mut self.is_done, true)) {
            (Order::Handshake, _) | (Order::Probe(_), true) => None,
            (Order::Probe(_), false) => Some(Report::Probed(1.0)),
            (_, false) => Some(Report::Locked(&[])),
            (Order::Train(400, _), true) if is_bad => Some(Report::Measured(&[0.1; 4])),
            (_, true) => Some(Report::Measured(&[1e-6; 4])),
        }
    }
}

impl Driven for (Trainer, Phy) {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        let event = match &input {
            Input::Frame(_, bytes) => Some(training::Event::Frame(bytes)),
            Input::Alarm(number) => {
                if number % 1100 == 0 && io.index == 0 {
                    self.0.retrain();
                }
                io.alarm(Phy::BLOCK, number + 1);
                self.1.report(io).map(training::Event::Phy)
            }
        };
        event.into_iter().for_each(|event| self.0.handle_event(io.now, event).unwrap());
    }

    fn timeout(&mut self, now: Duration) {
        self.0.handle_event(now, training::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; 100];
        let sent = self.0.poll_transmit(io.now, &mut buf).unwrap();
        sent.map(|sent| io.send_to_peer(0, &buf[..sent.len])).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        let Some(output) = self.0.poll_output() else { return false };
        if let training::Output::Phy(order) = output {
            self.1 = Phy::obeying(order);
        }
        io.note("Failed", matches!(output, training::Output::Failed(_)));
        io.note(
            "fast training",
            matches!(output, training::Output::Trained { was_fast: true, .. }),
        );
        true
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.0.poll_timeout()
    }
}

#[test]
fn trainer() {
    check(400 * MS, &["Failed", "fast training"], || {
        pair(|boot| (Trainer::new(boot, Default::default()).unwrap(), Phy::IDLE))
    });
}

impl Driven for Shifter {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        const LOCKED: u32 = u32::MAX;
        match input {
            Input::Frame(_, bytes) => {
                self.handle_event(io.now, shift::Event::Frame(&bytes)).unwrap()
            }
            Input::Alarm(LOCKED) => self.handle_event(io.now, shift::Event::Locked).unwrap(),
            Input::Alarm(number) => {
                if number % 10 == 0 {
                    let profile = Profile { gbps: 400, fec: 0 };
                    self.start(io.now, Agreement::new(profile, Capabilities::DEFAULT, number));
                }
                let request = io.world.rng.choice([Request::Down, Request::Up]).unwrap();
                let is_taken = self.request(io.now, request).is_ok();
                io.note("request", is_taken);
                io.alarm(MS, number + 1);
            }
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, shift::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; 100];
        let sent = self.poll_transmit(io.now, &mut buf).unwrap();
        sent.map(|sent| io.send_to_peer(0, &buf[..sent.len])).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        let Some(output) = self.poll_output() else { return false };
        if let shift::Output::Phy(_) = output {
            io.alarm(100 * US, u32::MAX);
        }
        io.note("Changed", matches!(output, shift::Output::Changed(Profile { gbps: 300, .. })));
        io.note("Retrain", output == shift::Output::Retrain);
        true
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

#[test]
fn shifter() {
    check(100 * MS, &["request", "Changed", "Retrain"], || {
        pair(|_| Shifter::new(Default::default()).unwrap())
    });
}

impl Driven for Planner<3> {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        match input {
            Input::Frame(line, bytes) => {
                self.handle_event(io.now, premigration::Event::Frame(Line(line), &bytes)).unwrap();
            }
            Input::Alarm(number) => {
                for (line, health) in (0..).map(Line).zip([95.0, 95.0, 60.0]) {
                    self.handle_event(io.now, premigration::Event::Health(line, health)).unwrap();
                }
                match (io.index, number % 400) {
                    (0, 0) => self.prepare(io.now, Line(2)).unwrap(),
                    (0, 300) => self.release(),
                    _ => {}
                }
                io.alarm(130 * MS, number + 1);
            }
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, premigration::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; 100];
        (0..3).any(|line| {
            let sent = self.poll_transmit(io.now, Line(line), b"sample", &mut buf).unwrap();
            sent.map(|sent| io.send_to_peer(line, &buf[..sent.len])).is_some()
        })
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        let Some(premigration::Output::State(_, state)) = self.poll_output() else { return false };
        io.note("Ready", state == State::Ready);
        io.note("the end of a lease", io.index == 1 && state == State::Released);
        true
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

#[test]
fn planner() {
    check(80_000 * MS, &["Ready", "the end of a lease"], || {
        pair(|boot| Planner::<3>::new(boot, Default::default()).unwrap())
    });
}

impl Driven for (Port, [Phy; 2]) {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        let (port, phys) = self;
        let number = match input {
            Input::Frame(line, bytes) => {
                return port.handle_event(io.now, port::Event::Frame(Line(line), &bytes)).unwrap();
            }
            Input::Alarm(number) => number,
        };
        for (line, phy) in (0..).map(Line).zip(phys) {
            let events = phy.report(io).map(|report| port::Event::Phy(line, report));
            for event in events.into_iter().chain([port::Event::Health(line, 95.0)]) {
                port.handle_event(io.now, event).unwrap();
            }
        }
        match number % 700 {
            0 => port.prepare(io.now),
            350 => io.note("request", port.request(io.now, Line(1), Request::Fec(0)).is_ok()),
            _ if number % 20 == 1 => {
                (0..port.room().min(9)).for_each(|_| _ = port.send(&[7; 900]).unwrap())
            }
            _ => {}
        }
        io.alarm(Phy::BLOCK, number + 1);
    }

    fn timeout(&mut self, now: Duration) {
        self.0.handle_event(now, port::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; BUF_LEN];
        (0..2).any(|line| {
            let sent = self.0.poll_transmit(io.now, Line(line), &mut buf).unwrap();
            sent.map(|sent| io.send_to_peer(line, &buf[..sent.len])).is_some()
        })
    }

    fn receive(&mut self, io: &mut Io<'_>) -> bool {
        self.0.recv().map(|_| io.note("frame", true)).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        let Some(output) = self.0.poll_output() else { return false };
        if let port::Output::Phy(line, order) = output {
            self.1[usize::from(line.0)] = Phy::obeying(order);
        }
        io.note(
            "a step up",
            matches!(output, port::Output::Profile(Line(1), Profile { gbps: 400, .. })),
        );
        true
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.0.poll_timeout()
    }
}

#[test]
fn port() {
    for mut config in [port::Config::default(), port::Config::for_hosted()] {
        config.step_up_after = 100 * MS;
        check(1000 * MS, &["frame", "request", "a step up"], || {
            pair(|boot| (Port::new(boot, config).unwrap(), [Phy::IDLE; 2]))
        });
    }
}
