//! `ttpoe` beside smoltcp, kcp and the kernel's TCP. Both ends of each share one thread.

mod memory;
mod sockets;

use memory::{Batched, Datagrams, Plain};
use scaleup_bench::{Contender, best, print_ratios, race, smol};

const PAYLOAD: usize = 1008;

/// Payloads sent before the other end gets its turn. Each contender is reported at its best.
const BURSTS: [usize; 5] = [4, 8, 16, 32, 64];

/// The same, in writes of 128 KiB, over sockets.
const WRITES: [usize; 3] = [1, 2, 4];

fn main() {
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

    let mut contenders = vec![sockets::ttpoe_ping(), sockets::tcp_ping(), sockets::bare_udp_bulk()];
    contenders.extend(WRITES.map(sockets::ttpoe_bulk));
    contenders.extend(WRITES.map(sockets::tcp_bulk));
    let times = race(&mut contenders);
    let (udp, tcp) = times[3..].split_at(WRITES.len());
    let (udp, tcp) = (best(udp), best(tcp));
    println!("Over loopback, the best of {WRITES:?} writes for each turn of the receiver:");
    for (name, bulk, ping) in [("ttpoe over UDP", udp, times[0]), ("kernel TCP", tcp, times[1])] {
        let (rate, micros) = (1.0 / bulk, ping / 1000.0);
        println!(
            "  {name:<16}{rate:>6.2} GB a CPU second, {micros:.1} µs for a 64-byte round trip"
        );
    }

    println!("  {:<16}{:>6.2} GB a CPU second, with no protocol", "bare UDP", 1.0 / times[2]);

    print_ratios(&[
        ("ttpoe_vs_smoltcp", smoltcp / ttpoe),
        ("links_10000_vs_1", one_link / many_links),
        ("udp_vs_kernel_tcp", tcp / udp),
    ]);
}
