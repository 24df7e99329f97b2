//! `failover` beside smoltcp's TCP, both checking every byte. Both ends of each share one thread.

use std::time::Duration;

use failover::switchover::{Config, Event, Mode, Switchover};
use failover::{BootId, Path};
use scaleup_bench::work::{NO_PEER, Ring, Slices, TIME_PER_PAYLOAD};
use scaleup_bench::{Contender, best, print_ratios, race, smol};

const PAYLOAD: usize = 1024;

/// Frames sent before the other end gets its turn. Each contender is reported at its best.
const BURSTS: [usize; 5] = [4, 8, 16, 32, 64];

fn main() {
    let rows: [(&str, &dyn Fn(usize) -> Contender<'static>); 3] = [
        ("failover, 1:1", &|burst| switchover(Mode::OneForOne, burst)),
        ("failover, 1+1", &|burst| switchover(Mode::OnePlusOne, burst)),
        ("smoltcp, checksums on", &smol::tcp::<PAYLOAD, true>),
    ];
    let times = race(&mut rows.iter().flat_map(|(_, make)| BURSTS.map(make)).collect::<Vec<_>>());
    println!("ns for each {PAYLOAD}-byte frame: the best, then in bursts of {BURSTS:?}");
    let [ours, _, smoltcp] = std::array::from_fn(|row| {
        let times = &times[row * BURSTS.len()..][..BURSTS.len()];
        println!("  {:<24}{:>7.1}   {times:.1?}", rows[row].0, best(times));
        best(times)
    });
    print_ratios(&[("failover_vs_smoltcp", smoltcp / ours)]);
}

/// The default timers, with keepalives on both paths. As smoltcp's, the window is twice the burst.
fn switchover(mode: Mode, burst: usize) -> Contender<'static> {
    let mut config = Config::default();
    (config.mode, config.retry.max_frame_len, config.retry.window) = (mode, PAYLOAD, 2 * burst);
    let [mut sender, mut receiver] =
        [1, 2].map(|boot| Switchover::new(BootId(boot), config).unwrap());
    let (mut now, mut ring) = (Duration::ZERO, Ring::default());
    for _ in 0..8 {
        carry(&mut sender, &mut ring, &mut receiver, now, &mut []);
        carry(&mut receiver, &mut ring, &mut sender, now, &mut []);
    }

    let mut slices = Slices::new(burst * PAYLOAD);
    Box::new(move || {
        let bursts = slices.repeat(|source, sink| {
            now += TIME_PER_PAYLOAD * burst as u32;
            source.chunks(PAYLOAD).for_each(|frame| _ = sender.send(frame).unwrap());
            carry(&mut sender, &mut ring, &mut receiver, now, sink);
            carry(&mut receiver, &mut ring, &mut sender, now, &mut []);
        });
        assert_eq!((sender.stats().replays, sender.stats().switches), (0, 0));
        bursts * burst as u64
    })
}

/// Moves all that one end has to transmit to the other, and the frames on to `sink`.
fn carry(
    from: &mut Switchover,
    ring: &mut Ring,
    to: &mut Switchover,
    now: Duration,
    sink: &mut [u8],
) {
    for path in Path::BOTH {
        while let Some(transmit) = from.poll_transmit(now, path, ring.room()).unwrap() {
            ring.commit(transmit.len, NO_PEER);
        }
        while let Some((frame, _)) = ring.pop() {
            to.handle_event(now, Event::Frame(path, frame)).unwrap();
        }
    }
    for room in sink.chunks_mut(PAYLOAD) {
        room.copy_from_slice(to.recv().unwrap());
    }
    if to.poll_timeout().is_some_and(|deadline| deadline <= now) {
        to.handle_event(now, Event::Timeout).unwrap();
    }
    while to.poll_output().is_some() {}
}
