//! Contenders that pass frames through memory. The unit is one payload.

use std::cell::RefCell;
use std::hint::black_box;
use std::io::{self, Write};
use std::rc::Rc;
use std::slice::ChunksMut;
use std::time::Duration;

use kcp::Kcp;
use scaleup_bench::Contender;
use scaleup_bench::work::{Ring, Slices, TIME_PER_PAYLOAD};
use ttpoe::{
    BootId, Capacity, Config, Encapsulation, Endpoint, Event, LinkId, MAX_FRAME_LEN, Message, Vc,
};

use crate::PAYLOAD;

/// How a `ttpoe` contender is driven. Constants, as they would be in a real program.
pub trait Mode {
    /// Bare datagrams in place of Ethernet frames. They let one endpoint stand for many nodes.
    const DATAGRAMS: bool = false;
    /// `handle_event_in_place`, which spares the copy into the receive buffer.
    const IN_PLACE: bool = true;
    /// `poll_transmit_batch`, which fills a buffer with frames.
    const BATCHED: bool = false;
}

pub struct Batched;
pub struct Plain;
pub struct Datagrams;

impl Mode for Batched {
    const BATCHED: bool = true;
}

impl Mode for Plain {
    const IN_PLACE: bool = false;
}

impl Mode for Datagrams {
    const DATAGRAMS: bool = true;
}

/// Two endpoints with an open link for each of `peers`, which take turns to carry one payload.
pub fn ttpoe<M: Mode>(peers: Vec<u16>, burst: usize) -> Contender<'static> {
    let [mut sender, mut receiver] = [1_u16, 2].map(|node| {
        let mut config = Config::default();
        if M::DATAGRAMS {
            config.encapsulation = Encapsulation::Datagram;
        }
        let capacity = Capacity { links: peers.len(), ..Capacity::default() };
        Endpoint::with_capacity(node.into(), BootId(1), config, capacity).unwrap()
    });
    let link = |peer: u16| LinkId::new(peer.into(), Vc::Data);
    let mut wire = Wire { ring: Ring::default(), batch: vec![0; burst * MAX_FRAME_LEN] };
    let mut now = Duration::ZERO;
    for peer in (2..).take(peers.len()) {
        sender.send(link(peer), b"1").unwrap();
        exchange::<M>(&mut sender, &mut wire, &mut receiver, now, &mut [0]);
    }

    let (mut turn, mut slices) = (0, Slices::new(burst * PAYLOAD));
    Box::new(move || {
        let bursts = slices.repeat(|source, sink| {
            now += TIME_PER_PAYLOAD * burst as u32;
            for payload in source.chunks(PAYLOAD) {
                turn = if turn + 1 < peers.len() { turn + 1 } else { 0 };
                sender.send(link(peers[turn]), payload).unwrap();
            }
            exchange::<M>(&mut sender, &mut wire, &mut receiver, now, sink);
        });
        let stats = sender.stats();
        assert_eq!(
            (stats.links_opened, stats.links_closed, stats.replays),
            (peers.len() as u64, 0, 0)
        );
        bursts * burst as u64
    })
}

struct Wire {
    ring: Ring,
    batch: Vec<u8>,
}

/// Carries frames both ways until `sink` is full. Once the window has grown, one round does.
fn exchange<M: Mode>(
    sender: &mut Endpoint,
    wire: &mut Wire,
    receiver: &mut Endpoint,
    now: Duration,
    sink: &mut [u8],
) {
    let mut sink = sink.chunks_mut(PAYLOAD);
    let is_done = (0..100).any(|_| {
        carry::<M>(sender, wire, receiver, now, &mut sink);
        carry::<M>(receiver, wire, sender, now, &mut [].chunks_mut(1));
        sink.len() == 0
    });
    assert!(is_done);
}

/// Moves all that one endpoint has to transmit to the other, and the payloads on to `sink`.
fn carry<M: Mode>(
    from: &mut Endpoint,
    wire: &mut Wire,
    to: &mut Endpoint,
    now: Duration,
    sink: &mut ChunksMut<'_, u8>,
) {
    let mut deliver = |frame: &[u8], peer| {
        let event = if M::DATAGRAMS { Event::datagram(peer, frame) } else { Event::frame(frame) };
        if !M::IN_PLACE {
            to.handle_event(now, event).unwrap();
        } else {
            let take = |message: Message<'_>| sink.next().unwrap().copy_from_slice(message.payload);
            to.handle_event_in_place(now, event, take).unwrap();
        }
    };
    if M::BATCHED {
        while let Some(transmit) =
            from.poll_transmit_batch(now, &mut wire.batch, usize::MAX).unwrap()
        {
            for frame in wire.batch[..transmit.len].chunks(transmit.stride) {
                deliver(frame, transmit.peer);
            }
        }
    } else {
        while let Some(transmit) = from.poll_transmit(now, wire.ring.room()).unwrap() {
            wire.ring.commit(transmit.len, transmit.peer);
        }
        while let Some((frame, peer)) = wire.ring.pop() {
            deliver(frame, peer);
        }
    }
    while let Some(message) = to.recv() {
        sink.next().unwrap().copy_from_slice(message.payload);
    }
    if to.poll_timeout().is_some_and(|deadline| deadline <= now) {
        to.handle_event(now, Event::Timeout).unwrap();
    }
    while to.poll_output().is_some() {}
}

struct KcpOutput(Rc<RefCell<Ring>>);

impl Write for KcpOutput {
    fn write(&mut self, frame: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().push(frame);
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// In its fastest mode: no delay, no congestion control, and a large window.
pub fn kcp(burst: usize) -> Contender<'static> {
    let ring = Rc::new(RefCell::new(Ring::default()));
    let [mut sender, mut receiver] = [(); 2].map(|()| {
        let mut kcp = Kcp::new(1, KcpOutput(ring.clone()));
        kcp.set_nodelay(true, 10, 2, true);
        kcp.set_wndsize(1024, 1024);
        kcp.set_mtu(PAYLOAD + kcp::KCP_OVERHEAD).unwrap();
        kcp.update(0).unwrap();
        kcp
    });
    let carry = move |from: &mut Kcp<_>, to: &mut Kcp<_>| {
        from.flush().unwrap();
        while let Some((frame, _)) = ring.borrow_mut().pop() {
            to.input(frame).unwrap();
        }
    };
    let mut slices = Slices::new(burst * PAYLOAD);
    Box::new(move || {
        let bursts = slices.repeat(|source, sink| {
            source
                .chunks(PAYLOAD)
                .for_each(|payload| assert_eq!(sender.send(payload).unwrap(), PAYLOAD));
            carry(&mut sender, &mut receiver);
            sink.chunks_mut(PAYLOAD)
                .for_each(|payload| assert_eq!(receiver.recv(payload).unwrap(), PAYLOAD));
            carry(&mut receiver, &mut sender);
        });
        bursts * burst as u64
    })
}

/// Into a frame and out again, with no protocol at all.
pub fn two_copies(burst: usize) -> Contender<'static> {
    let (mut ring, mut slices) = (Ring::default(), Slices::new(burst * PAYLOAD));
    Box::new(move || {
        let bursts = slices.repeat(|source, sink| {
            for payload in source.chunks(black_box(PAYLOAD)) {
                ring.push(payload);
            }
            let mut payloads = sink.chunks_mut(PAYLOAD);
            while let Some((frame, _)) = black_box(&mut ring).pop() {
                payloads.next().unwrap().copy_from_slice(frame);
            }
        });
        bursts * burst as u64
    })
}
