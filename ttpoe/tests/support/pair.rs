//! Two endpoints, with a link from the first to the second, whose frames the test carries by hand.

use std::time::Duration;

use ttpoe::wire::{Ecn, Packet};
use ttpoe::{BootId, Capacity, Config, Encapsulation, Endpoint, Event, LinkStats, MAX_FRAME_LEN};

use super::{micros, to};

pub type Frames = Vec<Vec<u8>>;

pub struct Pair {
    pub ends: [Endpoint; 2],
    pub now: Duration,
    /// The OPEN and the OPEN_ACK.
    pub handshake: Frames,
    sent: u16,
}

/// The number that `Pair::send` put in each.
pub fn numbers(frames: &[Vec<u8>]) -> Vec<u16> {
    let number =
        |frame| u16::from_be_bytes(Packet::parse(frame).unwrap().payload.try_into().unwrap());
    frames.iter().map(|frame| number(frame)).collect()
}

impl Pair {
    /// The handshake measures a round trip of 40 µs.
    pub fn new(configs: [Config; 2], receive_slots: usize) -> Self {
        Self::with_features(configs, receive_slots, 0xFF)
    }

    /// The first OPEN offers only those of its features that are in `mask`.
    pub fn with_features(configs: [Config; 2], receive_slots: usize, mask: u8) -> Self {
        let mut nodes = 1..;
        let ends = configs.map(|mut config| {
            config.encapsulation = Encapsulation::Datagram;
            let capacity =
                Capacity { links: 1, receive_bytes: receive_slots << 10, ..Capacity::default() };
            Endpoint::with_capacity(nodes.next().unwrap().into(), BootId(1), config, capacity)
                .unwrap()
        });
        let mut pair = Self { ends, now: Duration::ZERO, handshake: Vec::new(), sent: 0 };
        pair.ends[0].open(to(2)).unwrap();
        let mut open = pair.transmit(0);
        open[0][18 + 11] &= mask;
        let answer = pair.deliver(&open, Ecn::NotCapable);
        pair.now = micros(40);
        pair.answer(&answer);
        pair.handshake = [open, answer].concat();
        pair
    }

    pub fn transmit(&mut self, end: usize) -> Frames {
        let mut buf = [0; MAX_FRAME_LEN];
        std::iter::from_fn(|| {
            let transmit = self.ends[end].poll_transmit(self.now, &mut buf).unwrap()?;
            Some(buf[..transmit.len].to_vec())
        })
        .collect()
    }

    /// Queues payloads that hold their numbers, and returns what is transmitted.
    pub fn send(&mut self, count: u16) -> Frames {
        for _ in 0..count {
            self.ends[0].send(to(2), &self.sent.to_be_bytes()).unwrap();
            self.sent = self.sent.wrapping_add(1);
        }
        self.transmit(0)
    }

    /// Gives frames to the receiver, and returns its answers.
    pub fn deliver<'a>(
        &mut self,
        frames: impl IntoIterator<Item = &'a Vec<u8>>,
        ecn: Ecn,
    ) -> Frames {
        for frame in frames {
            let event = Event::datagram(1.into(), frame).with_ecn(ecn);
            self.ends[1].handle_event(self.now, event).unwrap();
        }
        self.transmit(1)
    }

    /// Gives frames to the sender, and returns what it transmits.
    pub fn answer(&mut self, frames: &[Vec<u8>]) -> Frames {
        for frame in frames {
            self.ends[0].handle_event(self.now, Event::datagram(2.into(), frame)).unwrap();
        }
        self.transmit(0)
    }

    /// Delivers the frames at these places, and then the answers.
    pub fn carry(&mut self, frames: &[Vec<u8>], places: impl IntoIterator<Item = usize>) -> Frames {
        let answers = self.deliver(places.into_iter().map(|place| &frames[place]), Ecn::NotCapable);
        self.answer(&answers)
    }

    /// Lets time pass, and returns what the sender then transmits.
    pub fn wait(&mut self, duration: Duration) -> Frames {
        self.now += duration;
        if self.ends[0].poll_timeout().is_some_and(|deadline| deadline <= self.now) {
            self.ends[0].handle_event(self.now, Event::Timeout).unwrap();
        }
        self.transmit(0)
    }

    pub fn read(&mut self) -> Vec<u16> {
        let number = |payload: &[u8]| u16::from_be_bytes(payload.try_into().unwrap());
        std::iter::from_fn(|| self.ends[1].recv().map(|message| number(message.payload))).collect()
    }

    pub fn stats(&self) -> LinkStats {
        self.ends[0].link_stats(to(2)).unwrap()
    }
}
