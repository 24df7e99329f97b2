//! Retry alone, on one path.

use std::time::Duration;

use failover::retry::{Config, Event, Output, Retry};
use failover::wire::{Body, Frame};
use failover::{BootId, SendError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scaleup_sim::{Faults, Wire, WireConfig};

const US: Duration = Duration::from_micros(1);
const MS: Duration = Duration::from_millis(1);

fn config(max_frame_len: usize, window: usize) -> Config {
    let mut config = Config::default();
    (config.max_frame_len, config.window) = (max_frame_len, window);
    config
}

fn payload(number: u64, len: usize) -> Vec<u8> {
    let mut payload = number.to_le_bytes().repeat(len.div_ceil(8));
    payload.truncate(len);
    payload
}

/// It may change a frame, and says whether that goes on.
type Meddler = Box<dyn FnMut(&mut [u8]) -> bool>;

/// A sender and a receiver, which checks all that it reads.
struct Link {
    now: Duration,
    ends: [Retry; 2],
    wires: [Wire; 2],
    frame_len: usize,
    to_send: u64,
    sent: u64,
    read: u64,
    is_reading: bool,
    meddler: Meddler,
    surveys: Vec<Duration>,
    buf: Vec<u8>,
}

impl Link {
    /// Up, at 100 Gb/s.
    fn new(config: Config, delay: Duration, seed: u64) -> Self {
        let wire =
            WireConfig { bits_per_second: Some(100_000_000_000), delay, ..Default::default() };
        let mut link = Self {
            now: Duration::ZERO,
            ends: [1, 2].map(|boot| Retry::new(BootId(boot), config).unwrap()),
            wires: [Wire::new(wire, seed), Wire::new(wire, !seed)],
            frame_len: config.max_frame_len,
            to_send: 0,
            sent: 0,
            read: 0,
            is_reading: true,
            meddler: Box::new(|_| true),
            surveys: Vec::new(),
            buf: vec![0; config.wire_len()],
        };
        link.run(10 * MS);
        assert_eq!(
            link.ends.each_mut().map(Retry::poll_output),
            [Some(Output::Up), Some(Output::Up)]
        );
        link
    }

    fn usual() -> Self {
        Self::new(config(1024, 256), US, 1)
    }

    /// Applies `harm` to the first frames that `picks`, as many as `count`.
    fn harm(&mut self, mut count: usize, picks: fn(Body<'_>) -> bool, harm: fn(&mut [u8]) -> bool) {
        let mut earlier = std::mem::replace(&mut self.meddler, Box::new(|_| true));
        self.meddler = Box::new(move |frame| {
            let is_picked = count > 0 && picks(Frame::parse(frame).unwrap().body);
            count -= usize::from(is_picked);
            if is_picked { harm(frame) } else { earlier(frame) }
        });
    }

    /// Runs until nothing more happens, or for `limit`.
    fn run(&mut self, limit: Duration) {
        let end = self.now + limit;
        while self.now < end {
            (0..2).for_each(|end| self.step(end));
            let freed = self.wires.iter().map(Wire::free_at).filter(|&time| time > self.now);
            let arrivals = self.wires.iter().filter_map(Wire::next_arrival);
            let timeouts = self.ends.iter().filter_map(Retry::poll_timeout);
            let Some(next) = freed.chain(arrivals).chain(timeouts).min() else { return };
            self.now = next.clamp(self.now, end);
        }
    }

    fn step(&mut self, index: usize) {
        let (now, end) = (self.now, &mut self.ends[index]);
        while let Some(frame) = self.wires[1 - index].recv(now) {
            end.handle_event(now, Event::Frame(&frame)).unwrap();
        }
        if end.poll_timeout().is_some_and(|time| time <= now) {
            end.handle_event(now, Event::Timeout).unwrap();
        }
        while index == 0
            && self.sent < self.to_send
            && end.send(&payload(self.sent, self.frame_len)).is_ok()
        {
            self.sent += 1;
        }
        while self.is_reading
            && let Some(frame) = end.recv()
        {
            assert_eq!(frame, payload(self.read, self.frame_len));
            self.read += 1;
        }
        while self.wires[index].free_at() <= now
            && let Some(transmit) = end.poll_transmit(now, &mut self.buf).unwrap()
        {
            let frame = &mut self.buf[..transmit.len];
            if matches!(Frame::parse(frame).unwrap().body, Body::Poll(poll) if poll.is_survey) {
                self.surveys.push(now);
            }
            if (self.meddler)(frame) {
                self.wires[index].send(now, frame);
            }
        }
    }

    /// Returns how long it took.
    #[track_caller]
    fn transfer(&mut self, frames: u64) -> Duration {
        let start = self.now;
        self.to_send += frames;
        self.run(1000 * MS);
        assert_eq!((self.read, self.ends[0].unacknowledged()), (self.to_send, 0));
        self.now - start
    }

    /// NACKs, replays and timeouts.
    fn costs(&self) -> (u64, u64, u64) {
        let [sender, receiver] = self.ends.each_ref().map(Retry::stats);
        (receiver.nacks_sent, sender.replays, sender.timeouts)
    }
}

fn lose(_: &mut [u8]) -> bool {
    false
}

fn corrupt(frame: &mut [u8]) -> bool {
    frame[frame.len() / 2] ^= 1;
    true
}

fn is_data<const FROM: u32>(body: Body<'_>) -> bool {
    matches!(body, Body::Data(data) if data.number >= FROM)
}

fn is_status(body: Body<'_>) -> bool {
    matches!(body, Body::Status(_))
}

#[test]
fn while_all_is_well_one_frame_in_sixteen_is_acknowledged_and_an_idle_link_is_silent() {
    let mut link = Link::usual();
    let before = link.wires[1].stats().sent;
    link.transfer(1600);
    assert_eq!((link.wires[1].stats().sent - before, link.costs()), (100, (0, 0, 0)));
    assert_eq!(link.ends.each_ref().map(Retry::poll_timeout), [None; 2]);
}

#[test]
fn frames_that_outlast_the_round_trip_are_acknowledged_as_sparsely() {
    let mut link = Link::new(config(65_536, 64), US / 2, 1);
    let before = link.wires[1].stats().sent;
    link.transfer(320);
    // The timer asks about the last frame only.
    assert_eq!((link.wires[1].stats().sent - before, link.costs()), (21, (0, 0, 1)));
}

#[test]
fn one_error_in_a_large_message_replays_one_frame() {
    let mut link = Link::new(config(65_536, 16), US, 1);
    link.harm(1, is_data::<20>, corrupt);
    link.transfer(64);
    assert_eq!((link.costs().0, link.costs().1), (1, 1));
    assert!(matches!(link.ends[0].send(&[0; 65_537]), Err(SendError::TooLong { max: 65_536, .. })));
}

#[test]
fn a_gap_is_nacked_once_and_only_it_is_replayed() {
    let mut link = Link::usual();
    link.harm(5, is_data::<20>, lose);
    link.transfer(160);
    assert_eq!(link.costs(), (1, 5, 0));
}

#[test]
fn a_burst_of_damage_makes_no_nack_storm() {
    let mut link = Link::usual();
    link.harm(15, is_data::<16>, corrupt);
    link.transfer(160);
    // One when the burst starts, and one when its length is known.
    assert_eq!((link.costs(), link.ends[1].stats().damaged), ((2, 15, 0), 15));
}

#[test]
fn damage_that_fec_reports_is_nacked_at_once_and_once() {
    let mut link = Link::usual();
    link.harm(1, is_data::<0>, lose);
    link.to_send = 1;
    link.run(US / 20);
    (0..9).for_each(|_| link.ends[1].handle_event(link.now, Event::Damaged).unwrap());
    link.transfer(0);
    assert_eq!(link.costs(), (1, 1, 0));
}

#[test]
fn the_timer_covers_a_lost_last_frame() {
    let mut link = Link::usual();
    link.harm(1, is_data::<15>, lose);
    assert!(link.transfer(16) < 10 * US);
    assert_eq!(link.costs(), (1, 1, 1));
}

#[test]
fn the_timer_covers_a_lost_nack() {
    let mut link = Link::usual();
    link.harm(1, is_data::<3>, lose);
    link.harm(1, is_status, lose);
    assert!(link.transfer(16) < 10 * US);
    assert_eq!(link.costs(), (2, 1, 1));
}

#[test]
fn a_lost_acknowledgement_replays_nothing() {
    let mut link = Link::usual();
    link.harm(1, is_status, lose);
    link.transfer(16);
    assert_eq!(link.costs(), (0, 0, 1));
}

/// The waits between the questions of a sender that hears nothing.
fn waits(delay: Duration) -> Vec<Duration> {
    let mut link = Link::new(config(64, 16), delay, 1);
    link.harm(13, is_status, lose);
    link.transfer(1);
    link.surveys.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn backoff_grows_in_even_steps_to_its_cap() {
    assert_eq!(
        waits(US / 10),
        [2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 10].map(|count| count * US)
    );
}

#[test]
fn backoff_is_never_under_the_round_trip() {
    let waits = waits(50 * US);
    assert!(waits.len() == 13 && waits.iter().all(|wait| (100 * US..200 * US).contains(wait)));
}

#[test]
fn a_full_receiver_pauses_the_sender_even_if_the_news_of_room_is_lost() {
    let mut link = Link::usual();
    (link.is_reading, link.to_send) = (false, 1000);
    link.run(50 * MS);
    assert_eq!((link.sent, link.costs()), (512, (0, 0, 0)));
    assert_eq!(link.ends[0].send(b""), Err(SendError::BufferFull));
    assert_eq!(link.ends[0].poll_output(), None);

    link.is_reading = true;
    link.harm(2, is_status, lose);
    link.transfer(0);
    assert_eq!(link.costs().1, 0);
}

#[test]
fn a_refused_sender_hears_once_of_room() {
    let mut link = Link::new(config(8, 4), US, 1);
    (0..4).for_each(|number| assert_eq!(link.ends[0].send(&payload(number, 8)), Ok(number)));
    assert!(link.ends[0].send(b"").unwrap_err().is_transient());
    link.run(MS);
    assert_eq!([(); 2].map(|()| link.ends[0].poll_output()), [Some(Output::Writable), None]);
}

#[test]
fn a_restart_puts_in_doubt_what_the_peer_had_not_read() {
    let mut link = Link::usual();
    link.transfer(32);
    link.is_reading = false;
    link.to_send += 16;
    link.run(MS);
    link.ends[1] = Retry::new(BootId(3), config(1024, 256)).unwrap();
    link.run(MS);
    let Some(Output::PeerRestarted(restart)) = link.ends[0].poll_output() else { panic!() };
    assert_eq!((restart.in_doubt, link.ends[0].poll_output()), (32..48, Some(Output::Up)));

    (link.read, link.is_reading) = (48, true);
    link.transfer(16);
}

#[test]
fn a_short_buffer_consumes_nothing() {
    let mut link = Link::usual();
    link.ends[0].send(&payload(0, 1024)).unwrap();
    assert_eq!(link.ends[0].poll_transmit(link.now, &mut [0; 1039]).unwrap_err().needed, 1040);
    link.sent = 1;
    link.transfer(1);
    assert_eq!(link.costs().1, 0);
}

#[test]
fn borrowed_storage_may_hold_anything_but_must_be_long_enough() {
    let config = config(64, 4);
    // Every slot claims to hold frame 1.
    let mut storage: Vec<u8> =
        2u64.to_ne_bytes().into_iter().cycle().take(config.storage_len()).collect();
    let error = Retry::with_storage(BootId(2), config, &mut storage[1..]).unwrap_err();
    assert_eq!(error.to_string(), "storage must have at least Config::storage_len() bytes");

    let mut receiver = Retry::with_storage(BootId(2), config, &mut storage[..]).unwrap();
    let (mut sender, mut buf) = (Retry::new(BootId(1), config).unwrap(), [0; 128]);
    [b"zero", b"lost", b"last"].iter().for_each(|frame| _ = sender.send(*frame).unwrap());
    for now in (0..9).map(|count| count * US) {
        while let Some(transmit) = sender.poll_transmit(now, &mut buf).unwrap() {
            if !buf[..transmit.len - 4].ends_with(b"lost") {
                receiver.handle_event(now, Event::Frame(&buf)).unwrap();
            }
        }
        if let Some(transmit) = receiver.poll_transmit(now, &mut buf).unwrap() {
            sender.handle_event(now, Event::Frame(&buf[..transmit.len])).unwrap();
        }
    }
    assert_eq!(receiver.recv(), Some(&b"zero"[..]));
    assert_eq!(receiver.recv(), None);
}

/// Run with `--nocapture` for the figures.
#[test]
fn loss_costs_little_goodput_at_100_gbps_over_100_m() {
    const FRAMES: u64 = 100_000;
    let goodput = |loss| {
        let mut link = Link::new(config(1024, 256), US / 2, 1);
        link.wires.iter_mut().for_each(|wire| wire.config.faults.loss = loss);
        (FRAMES * 1024 * 8) as f64 / link.transfer(FRAMES).as_nanos() as f64
    };
    let [lossless, light, heavy] = [0.0, 1e-3, 1e-2].map(goodput);
    println!("Simulated Gb/s: {lossless:.2} lossless, {light:.2} at 1e-3, {heavy:.2} at 1e-2");
    // Each frame takes 16 bytes of ours and 24 of Ethernet's.
    assert!((lossless - 100.0 * 1024.0 / 1064.0).abs() < 0.1);
    assert!(light >= 0.95 * lossless);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(100) })]

    #[test]
    fn every_frame_arrives_once_and_in_order(
        seed: u64,
        [loss, burst, reorder, duplicate] in [0.0..0.4, 0.0..0.02, 0.0..0.4, 0.0..0.4],
        (window_bits, frame_len, hold) in (0..9u8, 0..40usize, 0..100u32),
    ) {
        let mut link = Link::new(config(frame_len, 1usize << window_bits), US, seed);
        let faults = Faults { loss, burst, burst_len: 20, reorder, duplicate, max_hold: hold * US };
        link.wires.iter_mut().for_each(|wire| wire.config.faults = faults);
        link.transfer(500);
    }
}
