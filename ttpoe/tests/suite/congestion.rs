//! The congestion control of one link: what it takes for congestion, and what it does not.

use std::time::Duration;

use scaleup_sim::{Faults, Network, Node, WireConfig};
use ttpoe::wire::{Body, Ecn, Frame, MacAddress};
use ttpoe::{BootId, Config, Encapsulation, Endpoint, Event, MAX_FRAME_LEN};

use crate::support::*;

/// Answers each frame by itself after 40 µs, and returns what the sender transmits meanwhile.
fn round(pair: &mut Pair, frames: &Frames, ecn: Ecn) -> Frames {
    let mut next = pair.wait(micros(40));
    let answers: Frames = frames.iter().flat_map(|frame| pair.deliver([frame], ecn)).collect();
    pair.read();
    next.extend(answers.chunks(1).flat_map(|answer| pair.answer(answer)));
    next
}

/// The window after so many rounds with payloads always waiting.
fn window_after(pair: &mut Pair, frames: &mut Frames, rounds: usize, ecn: Ecn) -> u16 {
    for _ in 0..rounds {
        frames.extend(
            pair.send(900 - (pair.stats().unsent.packets + pair.stats().in_flight.packets) as u16),
        );
        *frames = round(pair, frames, ecn);
    }
    pair.stats().window.unwrap()
}

#[test]
fn marks_shrink_the_window_where_there_is_no_delay_and_lose_nothing() {
    let (mut pair, mut frames) = (Pair::new(Default::default(), 1024), Vec::new());
    assert!(window_after(&mut pair, &mut frames, 20, Ecn::Capable0) > 100);
    assert!(window_after(&mut pair, &mut frames, 120, Ecn::Congested) < 50);
    assert!(window_after(&mut pair, &mut frames, 60, Ecn::Capable0) > 100);
    assert_eq!(pair.stats().replays, 0);
}

#[test]
fn a_long_pause_starts_the_window_afresh() {
    let (mut pair, mut frames) = (Pair::new(Default::default(), 1024), Vec::new());
    assert!(window_after(&mut pair, &mut frames, 20, Ecn::Capable0) > 100);
    while pair.stats().in_flight.packets > 0 {
        frames = round(&mut pair, &frames, Ecn::Capable0);
    }
    pair.wait(millis(10));
    assert_eq!(pair.send(100).len(), 2);
}

/// The share of the port that is used in 200 round trips, after as many to start.
fn goodput(shape: Shape) -> f64 {
    let mut star = Star::new(shape);
    star.stations[1..].iter_mut().for_each(|station| station.to_send = u64::MAX);
    let time = (shape.round_trip * 200).max(shape.time_for(5000));
    star.run_for(time);
    star.run_for(time).iter().sum::<u64>() as f64 / shape.payloads_in(time) as f64
}

#[test]
fn delay_alone_does_not_take_away_an_exempt_window() {
    let mean_window = |delay_exempt_window| {
        // The buffer holds all the windows.
        let mut star = Star::new(Shape { delay_exempt_window, ..Shape::new(32, 1, 4096) });
        star.stations[1..].iter_mut().for_each(|station| station.to_send = u64::MAX);
        star.run_for(millis(200));
        let windows = star.stations[1..].iter().map(|it| it.endpoint.link_stats(to(1)).unwrap());
        windows.map(|stats| stats.window.unwrap()).sum::<u16>() / 32
    };
    assert!(mean_window(0) < 4);
    assert!((32..40).contains(&mean_window(32)));
}

#[test]
fn corruption_is_not_taken_for_congestion() {
    for (senders, gbps) in [(1, 10), (1, 100), (1, 400), (4, 100), (32, 100)] {
        let shape = Shape::new(senders, gbps, 1024);
        let kept = goodput(Shape { corruption: 0.01, ..shape }) / goodput(shape);
        println!("{senders} at {gbps} Gb/s keep {kept:.3}");
        assert!(kept >= 0.9, "{shape:?}: {kept}");
    }
}

#[test]
fn the_time_of_a_full_frame_on_a_slow_wire_is_not_taken_for_a_queue() {
    for (senders, gbps, round_trip) in [(1, 1, 10), (2, 1, 10), (1, 10, 1), (1, 10, 3)] {
        let shape = Shape { round_trip: micros(round_trip), ..Shape::new(senders, gbps, 256) };
        assert!(goodput(shape) > 0.85, "{shape:?}: {}", goodput(shape));
    }
}

fn wire(gbps: u64, round_trip: Duration) -> WireConfig {
    let bits_per_second = Some(gbps * 1_000_000_000);
    WireConfig { bits_per_second, delay: round_trip / 2, faults: Faults::default() }
}

#[test]
fn a_longer_route_is_not_taken_for_a_queue() {
    for (longer, lost) in [(6, 0.0), (10, 0.0), (40, 0.0), (10, 0.01), (40, 0.01)] {
        let config = WireConfig { faults: loss(lost), ..wire(10, micros(10)) };
        let (mut network, longer) = (Network::new(2, config, 1), micros(longer));
        let mut hosts = [Host::new(1), Host::new(2)];
        hosts[0].queue(to(2), &vec![vec![0; 1008]; 20_000]);
        network.run_for(&mut hosts, millis(1));
        network.wire(0, 1).config.delay = longer;
        network.run_for(&mut hosts, millis(9));
        let before = hosts[1].received(to(1)).len();
        network.run_for(&mut hosts, millis(1));
        // A millisecond carries 1,145 frames.
        assert!(hosts[1].received(to(1)).len() - before > 1080, "{longer:?}, {lost}");
    }
}

/// The share of a wire's rate that the first host delivers in the time of 4,000 full frames.
fn share_of_wire(gbps: u64, lost: f64, config: Config, streams: [&[Vec<u8>]; 2]) -> f64 {
    let mut network =
        Network::new(2, WireConfig { faults: loss(lost), ..wire(gbps, micros(10)) }, 1);
    let mut hosts = [1, 2].map(|node| Host::with_config(node, config));
    hosts[0].queue(to(2), streams[0]);
    hosts[1].queue(to(1), streams[1]);
    network.run_for(&mut hosts, Duration::from_nanos(4000 * 1092 * 8 / gbps));
    let bytes: usize = hosts[1].received(to(1)).iter().map(|payload| payload.len() + 84).sum();
    bytes as f64 / (4000.0 * 1092.0)
}

#[test]
fn data_in_both_directions_or_of_mixed_sizes_fills_a_slow_wire() {
    let (full, mixed) = (vec![vec![0; 1008]; 4000], payloads(1, 8000));
    for (gbps, lost) in [(1, 0.0), (1, 0.01), (10, 0.0), (10, 0.01)] {
        for streams in [[&full[..], &full], [&mixed, &[]]] {
            let share = share_of_wire(gbps, lost, Config::default(), streams);
            assert!(share > 0.88, "{gbps} Gb/s, loss {lost}: {share}");
        }
    }
}

#[test]
fn go_back_n_counts_a_loss_once() {
    let streams = [&vec![vec![0; 1008]; 4000][..], &[]];
    let adaptive = config(|config| config.selective_replay = false);
    let kept =
        share_of_wire(10, 0.01, adaptive, streams) / share_of_wire(10, 0.01, go_back_n(), streams);
    assert!(kept > 0.85, "{kept}");
}

/// A host that is kept off its core now and then. Its frames and its timers wait.
struct Process {
    host: Host,
    waiting: Vec<Vec<u8>>,
    asleep: std::ops::Range<Duration>,
    longest_sleep: Duration,
    rng: fastrand::Rng,
}

impl Node for Process {
    fn handle_frame(&mut self, _: Duration, frame: &[u8]) {
        self.waiting.push(frame.to_vec());
    }

    fn handle_timeout(&mut self, _: Duration) {}

    fn run_application(&mut self, now: Duration) {
        if now >= self.asleep.end {
            let start = now + self.longest_sleep.mul_f64(4.0 * self.rng.f64());
            self.asleep = start..start + self.longest_sleep.mul_f64(self.rng.f64());
        }
        if !self.asleep.contains(&now) {
            self.waiting.drain(..).for_each(|frame| self.host.handle_frame(now, &frame));
            self.host.handle_timeout(now);
            self.host.run_application(now);
        }
    }

    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)> {
        if self.asleep.contains(&now) { None } else { self.host.poll_transmit(now, buf) }
    }

    fn poll_timeout(&self) -> Option<Duration> {
        let is_stalled = |time: &Duration| *time < self.asleep.start;
        Some(self.host.poll_timeout().filter(is_stalled).unwrap_or(self.asleep.end))
    }
}

#[test]
fn scheduling_jitter_is_not_taken_for_a_queue() {
    let delivered = |config, sleeps: [u64; 2]| {
        let mut nodes = 1..;
        let mut processes = sleeps.map(|sleep| {
            let node = nodes.next().unwrap();
            Process {
                host: Host::with_config(node, config),
                waiting: Vec::new(),
                asleep: secs(if sleep == 0 { 9 } else { 0 })..secs(if sleep == 0 { 9 } else { 0 }),
                longest_sleep: micros(sleep),
                rng: fastrand::Rng::with_seed(node.into()),
            }
        });
        processes[0].host.queue(to(2), &vec![vec![0; 1008]; 60_000]);
        Network::new(2, wire(10, micros(20)), 1).run_for(&mut processes, millis(50));
        processes[1].host.received(to(1)).len() as f64
    };
    for sleeps in [[20, 20], [200, 200], [3000, 3000], [0, 20], [0, 200], [0, 3000], [200, 0]] {
        let kept = delivered(Config::default(), sleeps) / delivered(fixed_window(), sleeps);
        println!("sleeps of up to {sleeps:?} µs keep {kept:.2} of a fixed window's goodput");
        assert!(kept > 0.75, "{sleeps:?}: {kept}");
    }
}

#[test]
fn only_payloads_whose_marks_would_be_answered_are_markable() {
    for (responds, is_selective, expected) in [
        (true, true, Ecn::Capable0),
        (true, false, Ecn::NotCapable),
        (false, true, Ecn::NotCapable),
    ] {
        let mut ends = [1, 2].map(|node: u16| {
            let (mac, network) = (MacAddress([2; 6]), [10, 0, 0, 0].into());
            let config = config(|config| {
                config.encapsulation =
                    Encapsulation::Ipv4 { mac, next_hop: mac, network, prefix_len: 24 };
                (config.congestion_response, config.selective_replay) = (responds, is_selective);
            });
            Endpoint::new(node.into(), BootId(1), config).unwrap()
        });
        ends[0].send(to(2), b"data").unwrap();
        let (mut buf, none) = ([0; MAX_FRAME_LEN], Ecn::NotCapable);
        for (from, expected) in [(0, none), (1, none), (0, expected), (1, none)] {
            let transmit = ends[from].poll_transmit(micros(0), &mut buf).unwrap().unwrap();
            let frame = &buf[..transmit.len];
            assert!(
                matches!(Frame::parse(frame).unwrap().body, Body::Udp { ecn, .. } if ecn == expected)
            );
            assert_eq!((transmit.ecn, frame[15]), (expected, expected as u8));
            ends[1 - from].handle_event(micros(0), Event::frame(frame)).unwrap();
        }
    }
}
