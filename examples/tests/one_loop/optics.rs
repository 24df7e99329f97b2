//! `cmis` and `link-health`.

use std::time::Duration;

use cmis::emulator::Emulator;
use cmis::poller::{self, Poller, Ports};
use cmis::{Image, Page};
use link_health::broadcast::{self, Receiver, Sender};
use link_health::index::Index;
use link_health::monitor::Monitor;
use link_health::{Event, Reading};

use super::{Driven, Input, Io, MS, US, check};

const HOUR: Duration = Duration::from_hours(1);

/// Its bus answers a while after each transaction, as one with interrupts does.
struct Cage {
    poller: Poller,
    module: Emulator,
}

impl Driven for Cage {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        let event = match &input {
            Input::Frame(0, bytes) => poller::Event::Done(bytes),
            Input::Frame(..) => poller::Event::Nack,
            Input::Alarm(number) => {
                match number % 5 {
                    0 | 2 => self.module.reset(io.now),
                    4 => self.module.remove(),
                    _ => {}
                }
                io.alarm(6100 * MS, number + 1);
                poller::Event::Interrupt
            }
        };
        self.poller.handle_event(io.now, event).unwrap();
    }

    fn timeout(&mut self, now: Duration) {
        self.poller.handle_event(now, poller::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut write = [0; poller::MAX_WRITE_LEN];
        let Some(sent) = self.poller.poll_transmit(io.now, &mut write).unwrap() else {
            return false;
        };
        let mut read = vec![0; sent.read_len];
        let result = self.module.transact(io.now, sent.address, &write[..sent.len], &mut read);
        io.post(io.index, 200 * US, Input::Frame(result.is_err().into(), read));
        true
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        use poller::Output::{BringUp, Inserted, Readings, Removed, Reset};
        let Some(output) = self.poller.poll_output() else { return false };
        if let Inserted | Reset = output {
            self.poller.bring_up(Ports::new(1, 400)).unwrap();
        }
        io.note("BringUp", output == BringUp(Ok(Some(1))));
        io.note("Readings", output == Readings);
        io.note("Removed", output == Removed);
        io.note("Reset", output == Reset);
        true
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poller.poll_timeout()
    }
}

#[test]
fn poller() {
    let mut image = Image::new();
    image.set(Page::Lower, 0, &[0x18, 0x52]).set(Page::Lower, 85, &[2, 0x11, 0x1c, 0x84, 1]);
    image.set(Page::upper(0), 129, b"ACME").set(Page::upper(1), 159, &[3, 7]);
    image.set(Page::upper(0x11), 186, &[0x27, 0x10]);
    check(40_000 * MS, &["BringUp", "Readings", "Removed", "Reset"], || {
        let poller = Poller::new(poller::Config::default()).unwrap();
        vec![Box::new(Cage { poller, module: Emulator::new(&image).unwrap() })]
    });
}

/// A monitor and an index take the same events. Readings come at odd times, and turn bad for a while.
macro_rules! reads_a_lane {
    ($machine:ty, $news:literal) => {
        impl Driven for $machine {
            fn input(&mut self, io: &mut Io<'_>, _: Input) {
                let is_bad = io.world.outage.contains(&io.now);
                let mut reading = Reading::default();
                reading.rx_power_dbm = Some(if is_bad { -15.0 } else { -3.0 });
                reading.pre_fec_ber = Some(if is_bad { 1e-3 } else { 1e-9 });
                self.handle_event(io.now, Event::Reading(0, &reading)).unwrap();
                let pause = io.world.rng.choice([MS, 1000 * MS, HOUR / 7, 3 * HOUR]).unwrap();
                io.alarm(pause, 0);
            }

            fn timeout(&mut self, now: Duration) {
                self.handle_event(now, Event::Timeout).unwrap();
            }

            fn outputs(&mut self, io: &mut Io<'_>) -> bool {
                self.poll_output().map(|_| io.note($news, io.now > HOUR)).is_some()
            }

            fn poll_timeout(&self) -> Option<Duration> {
                self.poll_timeout()
            }
        }
    };
}

reads_a_lane!(Monitor<1>, "alert");
reads_a_lane!(Index<1>, "advice");

#[test]
fn monitor_and_index() {
    check(400 * HOUR, &["alert", "advice"], || {
        vec![
            Box::new(Monitor::<1>::new(Default::default()).unwrap()),
            Box::new(Index::<1>::new(Default::default()).unwrap()),
        ]
    });
}

const LINKS: usize = 8;

impl Driven for Sender<LINKS> {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        match input {
            Input::Frame(_, bytes) => {
                self.handle_event(io.now, broadcast::Event::Message(&bytes)).unwrap()
            }
            Input::Alarm(number) => {
                self.set(3, Some((number % 100) as f32)).unwrap();
                io.alarm(33 * MS, number + 1);
            }
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, broadcast::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; broadcast::wire::max_len(LINKS)];
        let sent = self.poll_transmit(io.now, &mut buf).unwrap();
        sent.map(|sent| io.send_to_peer(0, &buf[..sent.len])).is_some()
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

impl Driven for Receiver<LINKS> {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        if let Input::Frame(_, bytes) = input {
            self.handle_event(io.now, broadcast::Event::Message(&bytes)).unwrap();
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, broadcast::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; 8];
        let sent = self.poll_transmit(io.now, &mut buf).unwrap();
        sent.map(|sent| io.send_to_peer(0, &buf[..sent.len])).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        self.poll_output()
            .map(|output| io.note("Stale", output == broadcast::Output::Stale))
            .is_some()
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

#[test]
fn sender_and_receiver() {
    let config = broadcast::Config::default();
    check(16 * config.stale_after, &["Stale"], || {
        vec![
            Box::new(Sender::<LINKS>::new(broadcast::BootId(1), config).unwrap()),
            Box::new(Receiver::<LINKS>::new(config).unwrap()),
        ]
    });
}
