//! Reflective memory beside the least that any could do. Both nodes share one thread.

use std::hint::black_box;
use std::time::Duration;

use crc32fast::Hasher;
use rm_proto::hub::{self, Hub};
use rm_proto::node::{Config, Event, PeerSlot, Region};
use rm_proto::wire::{Body, Data, Frame, Header, Item, MAX_FRAME_LEN, Record, Records};
use rm_proto::{BootId, NodeId, Port};
use scaleup_bench::work::REPEATS;
use scaleup_bench::{Contender, print_ratios, race};

/// Written between one node's turn and the other's.
const BURST: usize = 8 << 10;
/// The virtual clock runs as if the line were a 5565 card's, so that timers do their usual work.
const BURST_TIME: Duration = Duration::from_micros(47);
const SIZE: usize = 64 << 10;

type Node = rm_proto::node::Node<rm_proto::Borrowed<'static>>;

#[repr(align(64))]
struct Aligned<const LEN: usize>([u8; LEN]);

fn main() {
    let times = race(&mut [
        floor::<1024>(),
        nodes::<1024, true>(true),
        nodes::<1024, false>(true),
        nodes::<1024, true>(false),
        floor::<64>(),
        nodes::<64, true>(true),
        nodes::<64, false>(true),
        nodes::<64, true>(false),
        hub::<true>(1024),
        hub::<false>(1024),
        hub::<true>(64),
        hub::<false>(64),
    ]);
    println!("From a write to the peer's memory:");
    let names = ["three copies, two CRCs", "owned", "owned, frames copied out", "shared"];
    for (len, times) in [1024, 64].into_iter().zip(times.chunks(names.len())) {
        for (name, time) in names.iter().zip(times) {
            println!(
                "  {len:>4} bytes, {name:<26}{time:>7.1} ns {:>7.0} MB/s",
                1e3 * f64::from(len) / time
            );
        }
    }
    println!("A frame into a hub and out on 7 ports:");
    for (len, times) in [1024, 64].into_iter().zip(times[8..].chunks(2)) {
        println!("  {len:>4} bytes {:>7.1} ns, or {:.1} if copied out", times[0], times[1]);
    }
    print_ratios(&[
        ("rm_1k_vs_floor", times[0] / times[1]),
        ("rm_1k_shared_vs_floor", times[0] / times[3]),
        ("rm_64b_vs_floor", times[4] / times[5]),
        ("rm_1k_copied_out_vs_floor", times[0] / times[2]),
    ]);
}

/// Has `transfer` move a burst many times, and return the last byte that arrived.
fn repeat<const LEN: usize>(
    source: &mut [u8; BURST],
    mut transfer: impl FnMut(&[[u8; LEN]]) -> u8,
) -> u64 {
    for _ in 0..REPEATS {
        source[BURST - 1] = source[BURST - 1].wrapping_add(1);
        assert_eq!(transfer(source.as_chunks().0), source[BURST - 1]);
    }
    REPEATS * (BURST / LEN) as u64
}

fn source() -> Box<Aligned<BURST>> {
    Box::new(Aligned(std::array::from_fn(|index| (index % 251) as u8)))
}

/// Into the local memory, a frame and the peer's memory, with the frame's CRC made and checked.
fn floor<const LEN: usize>() -> Contender<'static> {
    let ([mut source, mut local, mut wire, mut remote], hasher) =
        ([(); 4].map(|()| source()), Hasher::new());
    let crc = move |bytes: &[u8]| {
        let mut hasher = hasher.clone();
        hasher.update(black_box(bytes));
        hasher.finalize()
    };
    Box::new(move || {
        let writes = repeat::<LEN>(&mut source.0, |writes| {
            for (index, bytes) in writes.iter().enumerate() {
                let [local, frame, remote] = [&mut local, &mut wire, &mut remote]
                    .map(|all| &mut all.0.as_chunks_mut().0[index]);
                *local = *bytes;
                *frame = *black_box(local);
                assert_eq!(crc(frame), crc(frame));
                *remote = *frame;
            }
            remote.0[BURST - 1]
        });
        assert!(remote.0 == source.0);
        writes
    })
}

/// Two nodes with the default settings, over memory that is aligned as the floor's is.
fn nodes<const LEN: usize, const IN_PLACE: bool>(is_owned: bool) -> Contender<'static> {
    let regions = [Region { start: 0, len: BURST, owner: NodeId(0) }];
    let [mut writer, mut reader] = [0, 1].map(|id| {
        let mut config = Config::new(NodeId(id), SIZE);
        config.regions = if is_owned { &regions } else { &[] };
        let memory = &mut Box::leak(Box::new(Aligned([0; SIZE]))).0;
        let (storage, peers) =
            (vec![0; config.storage_len()].leak(), vec![PeerSlot::EMPTY; config.nodes].leak());
        Node::with_storage(BootId(id.into()), config, memory, storage, peers).unwrap()
    });
    let (mut now, mut source, mut buf) =
        (Duration::ZERO, source(), Box::new(Aligned([0; MAX_FRAME_LEN])));
    let mut exchange = move |writer: &mut Node, reader: &mut Node| {
        now += BURST_TIME;
        carry::<IN_PLACE>(writer, &mut buf.0, reader, now);
        carry::<IN_PLACE>(reader, &mut buf.0, writer, now);
    };
    while !(writer.is_synced() && reader.is_synced()) {
        exchange(&mut writer, &mut reader);
    }
    Box::new(move || {
        let writes = repeat::<LEN>(&mut source.0, |writes| {
            for (index, bytes) in writes.iter().enumerate() {
                writer.write(index * LEN, bytes).unwrap();
            }
            exchange(&mut writer, &mut reader);
            reader.read(BURST - 1, 1).unwrap()[0]
        });
        assert!(reader.read(0, BURST) == Ok(&source.0) && reader.stats().blocks_copied == 0);
        writes
    })
}

fn carry<const IN_PLACE: bool>(from: &mut Node, buf: &mut [u8], to: &mut Node, now: Duration) {
    while let Some(frame) = match IN_PLACE {
        true => from.poll_transmit_in_place(now, Port(0)),
        false => from.poll_transmit(now, Port(0), buf).unwrap().map(|sent| &buf[..sent.len]),
    } {
        to.handle_event(now, Event::Frame(Port(0), frame)).unwrap();
    }
    if to.poll_timeout().is_some_and(|deadline| deadline <= now) {
        to.handle_event(now, Event::Timeout).unwrap();
    }
    while to.poll_output().is_some() {}
}

/// Each port in turn brings a frame with one write, which all the others then send.
fn hub<const IN_PLACE: bool>(len: usize) -> Contender<'static> {
    let (mut hub, mut buf) = (Hub::new(hub::Config::default()).unwrap(), [0; MAX_FRAME_LEN]);
    let record_len =
        Record::Write { address: 0, clock: 1, bytes: &source().0[..len] }.emit(&mut buf).unwrap();
    let records = Records::parse(&buf[..record_len]).unwrap();
    let body = Body::Data(Data { number: 0, continues: false, ack_every: 1, records });
    let frames = [0, 1, 2, 3, 4, 5, 6, 7].map(|id| {
        let mut frame = vec![0; MAX_FRAME_LEN];
        let len = Frame::emit(
            Header { source: NodeId(id), boot: BootId(0), serial: 0, hops: 0 },
            body,
            &mut frame,
        )
        .unwrap();
        frame[..len].to_vec()
    });
    let mut buf = Box::new(Aligned([0; MAX_FRAME_LEN]));
    Box::new(move || {
        for (from, frame) in (0..8).map(Port).zip(&frames).cycle().take(8 * REPEATS as usize) {
            hub.handle_event(Duration::ZERO, hub::Event::Frame(from, frame)).unwrap();
            for port in (0..8).map(Port) {
                let sent = match IN_PLACE {
                    true => hub.poll_transmit_in_place(Duration::ZERO, port),
                    false => hub
                        .poll_transmit(Duration::ZERO, port, &mut buf.0)
                        .unwrap()
                        .map(|sent| &buf.0[..sent.len]),
                };
                assert_eq!(
                    black_box(sent).and_then(<[u8]>::last),
                    frame.last().filter(|_| port != from)
                );
            }
        }
        8 * REPEATS
    })
}
