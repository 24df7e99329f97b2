//! The wire does what its configuration says.

use std::time::Duration;

use scaleup_sim::{Faults, Wire, WireConfig};

const FRAMES: u32 = 100_000;

/// The numbers of the frames that arrive, in their order, with one sent each microsecond.
fn arrivals(faults: Faults, seed: u64) -> Vec<u32> {
    let mut wire = Wire::new(WireConfig { faults, ..WireConfig::default() }, seed);
    for number in 0..FRAMES {
        wire.send(Duration::from_micros(number.into()), &number.to_be_bytes());
    }
    let frames = std::iter::from_fn(|| wire.recv(Duration::MAX));
    frames.map(|frame| u32::from_be_bytes(frame.try_into().unwrap())).collect()
}

#[test]
fn frames_take_their_time_on_the_wire() {
    let delay = Duration::from_micros(5);
    let config =
        WireConfig { bits_per_second: Some(10_000_000_000), delay, ..WireConfig::default() };
    let mut wire = Wire::new(config, 0);
    // 10 Gb/s Ethernet carries 14,880,952 of its shortest frames a second, one in 67.2 ns.
    (0..1000).for_each(|_| wire.send(Duration::ZERO, &[0; 60]));
    assert_eq!(wire.free_at(), Duration::from_nanos(67_200));
    assert_eq!(wire.recv(Duration::from_nanos(5066)), None);
    assert!(wire.recv(Duration::from_nanos(5067)).is_some());
}

#[test]
fn loss_and_duplication_happen_at_their_rates() {
    let lossy = arrivals(Faults { loss: 0.1, ..Faults::default() }, 1);
    let doubling = arrivals(Faults { duplicate: 0.1, ..Faults::default() }, 1);
    // The standard deviation is 95 frames.
    assert!(lossy.len().abs_diff(90_000) < 400 && lossy.is_sorted());
    assert!(doubling.len().abs_diff(110_000) < 400 && doubling.is_sorted());
}

#[test]
fn bursts_take_whole_runs() {
    let arrived = arrivals(Faults { burst: 0.001, burst_len: 7, ..Faults::default() }, 1);
    let gaps: Vec<_> =
        arrived.windows(2).map(|pair| pair[1] - pair[0] - 1).filter(|&gap| gap > 0).collect();
    assert!(gaps.len().abs_diff(100) < 40 && gaps.iter().all(|gap| gap % 7 == 0));
}

#[test]
fn reordering_is_bounded_and_follows_the_seed() {
    let faults = Faults { reorder: 0.1, max_hold: Duration::from_micros(10), ..Faults::default() };
    let arrived = arrivals(faults, 1);
    assert!(arrived.len() == FRAMES as usize && !arrived.is_sorted());
    assert!((0..).zip(&arrived).all(|(place, number)| number.abs_diff(place) <= 10));
    assert!(arrived == arrivals(faults, 1) && arrived != arrivals(faults, 2));
}
