//! `ttpoe` beside smoltcp and kcp in memory, and `scaleup-io` beside the kernel's TCP and quinn.

mod memory;
mod sockets;
mod tasks;

use memory::{Batched, Datagrams, Plain};
use scaleup_bench::{Contender, Cost, best, print_ratios, race, race_with_threads, smol};

const PAYLOAD: usize = 1008;

/// Payloads sent before the other end gets its turn. Each contender is reported at its best.
const BURSTS: [usize; 5] = [4, 8, 16, 32, 64];

/// The same, in writes of 128 KiB, over sockets.
const WRITES: [usize; 3] = [1, 2, 4];

fn main() {
    let mut ratios = Vec::new();
    // A word on the command line picks one half.
    let only = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    if only.as_deref().is_none_or(|word| word == "memory") {
        ratios.extend(in_memory());
    }
    if only.as_deref().is_none_or(|word| word == "loopback") {
        ratios.extend(over_loopback());
    }
    print_ratios(&ratios);
}

fn in_memory() -> [(&'static str, f64); 2] {
    let in_order: Vec<u16> = (2..10_002).collect();
    let mut shuffled = in_order.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);

    let rows: [(&str, &dyn Fn(usize) -> Contender<'static>); 8] = [
        ("ttpoe, batched and in place", &|burst| memory::ttpoe::<Batched>(vec![2], burst)),
        ("ttpoe, frame by frame, buffered", &|burst| memory::ttpoe::<Plain>(vec![2], burst)),
        ("ttpoe datagrams, 1 link", &|burst| memory::ttpoe::<Datagrams>(vec![2], burst)),
        ("  10,000 links in turn", &|burst| memory::ttpoe::<Datagrams>(in_order.clone(), burst)),
        ("  10,000 links shuffled", &|burst| memory::ttpoe::<Datagrams>(shuffled.clone(), burst)),
        ("smoltcp", &smol::tcp::<PAYLOAD, false>),
        ("kcp", &memory::kcp),
        ("two bare copies", &memory::two_copies),
    ];
    let times = race(&mut rows.iter().flat_map(|(_, make)| BURSTS.map(make)).collect::<Vec<_>>());
    println!(
        "In memory, ns for each {PAYLOAD}-byte payload: the best, then in bursts of {BURSTS:?}"
    );
    let [ttpoe, _, one_link, many_links, _, smoltcp, _, _] = std::array::from_fn(|row| {
        let times = &times[row * BURSTS.len()..][..BURSTS.len()];
        let best = best(times);
        println!("  {:<34}{best:>7.1}   {times:.1?}", rows[row].0);
        best
    });

    [("ttpoe_vs_smoltcp", smoltcp / ttpoe), ("links_10000_vs_1", one_link / many_links)]
}

fn over_loopback() -> [(&'static str, f64); 3] {
    use sockets::{BATCHES_WRITE, WRITE, bulk, ping, tcp, threaded_bulk, threaded_ping, ttp};
    let in_turns = |make: &dyn Fn(usize) -> Contender<'static>| WRITES.map(make).into();
    let rows: [(&str, Vec<Contender<'_>>); 9] = [
        ("one thread: scaleup-io", in_turns(&|writes| bulk(ttp(false), BATCHES_WRITE, writes))),
        ("  with writes of 128 KiB", in_turns(&|writes| bulk(ttp(false), WRITE, writes))),
        ("  kernel TCP", in_turns(&|writes| bulk(tcp(false), WRITE, writes))),
        ("  bare UDP", vec![sockets::bare_udp_bulk()]),
        ("two threads: scaleup-io", vec![threaded_bulk(ttp(true), BATCHES_WRITE)]),
        ("  kernel TCP", vec![threaded_bulk(tcp(true), WRITE)]),
        ("tokio: scaleup-io", vec![tasks::bulk(tasks::ttp)]),
        ("  kernel TCP", vec![tasks::bulk(tasks::tcp)]),
        ("  quinn, which encrypts", vec![tasks::bulk(tasks::quinn)]),
    ];
    println!("Over loopback, GB for a CPU second of both ends, and GB a second:");
    let [udp, _, tcp_bulk, _, _, _, stream, _, quinn] = race_rows(rows, |time| 1.0 / time);

    let rows = [
        ("one thread: scaleup-io", vec![ping(ttp(false))]),
        ("  kernel TCP", vec![ping(tcp(false))]),
        ("two threads: scaleup-io", vec![threaded_ping(ttp(true))]),
        ("  kernel TCP", vec![threaded_ping(tcp(true))]),
        ("tokio: scaleup-io", vec![tasks::ping(tasks::ttp)]),
        ("  kernel TCP", vec![tasks::ping(tasks::tcp)]),
        ("  quinn, which encrypts", vec![tasks::ping(tasks::quinn)]),
    ];
    println!("A 64-byte round trip, in µs of CPU at both ends, and µs on the clock:");
    let [round_trip, tcp_round_trip, ..] = race_rows(rows, |time| time / 1000.0);
    [
        ("udp_vs_kernel_tcp", tcp_bulk / udp),
        ("round_trip_vs_kernel_tcp", tcp_round_trip / round_trip),
        ("stream_vs_quinn", quinn / stream),
    ]
}

/// Prints each row at its best setting, and returns its CPU time.
fn race_rows<const N: usize>(
    rows: [(&str, Vec<Contender<'_>>); N],
    show: fn(f64) -> f64,
) -> [f64; N] {
    let mut contenders = Vec::new();
    let rows = rows.map(|(name, settings)| {
        let start = contenders.len();
        contenders.extend(settings);
        (name, start..contenders.len())
    });
    let costs = race_with_threads(&mut contenders);
    rows.map(|(name, settings)| {
        let best = costs[settings].iter().min_by(|one, other| one.cpu.total_cmp(&other.cpu));
        let Cost { cpu, clock } = *best.expect("each row has a setting");
        println!("  {name:<28}{:>7.2}{:>7.2}", show(cpu), show(clock));
        cpu
    })
}
