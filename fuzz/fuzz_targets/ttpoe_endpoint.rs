//! Two endpoints under any order of calls, with frames lost, reordered, repeated and forged.

#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use arbitrary::Arbitrary;
use ttpoe::wire::{Ecn, Opcode, Packet, PacketId, Report};
use ttpoe::{
    BootId, Capacity, Config, Encapsulation, Endpoint, Event, LinkId, MAX_FRAME_LEN, Message,
    Output, Vc,
};

const SLOTS: usize = 8;

#[derive(Debug, Arbitrary)]
struct Input {
    extensions: [bool; 2],
    selective_replay: [bool; 2],
    congestion_response: [bool; 2],
    link_limit: [Option<u8>; 2],
    keepalive: bool,
    start_id: Option<u8>,
    /// Each is done by the first endpoint or the second.
    operations: Vec<(bool, Operation)>,
}

#[derive(Debug, Arbitrary)]
enum Operation {
    Send {
        vc: Vc,
        padding: u8,
    },
    Open(Vc),
    Close(Vc),
    Abort(Vc),
    Recv,
    RecvFrom(Vc),
    PollOutput,
    PollReadiness,
    Transmit {
        room: Option<u8>,
        max_frames: u8,
        lends: bool,
    },
    Deliver {
        position: u8,
        keep: bool,
        in_place: bool,
        ecn: Ecn,
    },
    /// Delivers an altered copy, which is how a peer of another dialect looks.
    Forge {
        position: u8,
        opcode: Option<Opcode>,
        tx: Id,
        rx: Id,
        bare: bool,
        /// In place of the payload: the marks, and the runs.
        report: Option<(u16, Vec<(u8, u8)>)>,
    },
    Wait {
        log_nanos: u8,
    },
    Restart,
    /// Runs both ends without faults for a while.
    Exchange,
}

#[derive(Debug, Arbitrary)]
enum Id {
    Near(i8),
    Exactly(u8),
    OfOtherField,
}

impl Id {
    fn apply(&self, id: PacketId, other: PacketId) -> PacketId {
        match *self {
            Self::Near(offset) => PacketId(id.0.wrapping_add_signed(offset.into())),
            Self::Exactly(id) => PacketId(id.into()),
            Self::OfOtherField => other,
        }
    }
}

struct End {
    endpoint: Endpoint,
    now: Duration,
    /// Frames on their way here.
    inbox: Vec<Vec<u8>>,
    /// The numbers of the payloads sent on each present link, and of all that were acknowledged or
    /// read.
    sent: BTreeMap<Vc, Vec<u32>>,
    acknowledged: BTreeSet<u32>,
    read: BTreeMap<Vc, Vec<u32>>,
}

fn link(vc: Vc) -> LinkId {
    LinkId::new(9.into(), vc)
}

fn boot(config: Config, boot: u32) -> Endpoint {
    let capacity = Capacity { links: 2, replay_bytes: SLOTS << 10, receive_bytes: 6 << 10 };
    Endpoint::with_capacity(1.into(), BootId(boot.into()), config, capacity).unwrap()
}

fn record(read: &mut BTreeMap<Vc, Vec<u32>>, vc: Vc, payload: &[u8]) {
    read.entry(vc)
        .or_default()
        .extend(payload.first_chunk().map(|&bytes| u32::from_be_bytes(bytes)));
}

impl End {
    fn recv(&mut self) -> bool {
        let Some(Message { link, payload, .. }) = self.endpoint.recv() else { return false };
        record(&mut self.read, link.vc, payload);
        true
    }

    fn poll_output(&mut self) -> bool {
        let output = self.endpoint.poll_output();
        if let Some(Output::Closed(closed)) = output {
            let sent = self.sent.remove(&closed.link.vc).unwrap_or_default();
            let accounted =
                closed.acknowledged.packets + closed.in_doubt.packets + closed.unsent.packets;
            assert_eq!(accounted, sent.len() as u64);
            self.acknowledged.extend(&sent[..closed.acknowledged.packets as usize]);
        }
        output.is_some()
    }

    fn transmit(&mut self, to: &mut Self, room: usize, max_frames: usize, lends: bool) -> bool {
        let buf = &mut [0; 2 * MAX_FRAME_LEN][..room];
        let frames: Result<Option<Vec<_>>, _> = if lends {
            let sent = self.endpoint.poll_transmit_vectored(self.now, buf, max_frames);
            sent.map(|sent| sent.map(|(_, frames)| frames.map(|parts| parts.concat()).collect()))
        } else {
            let sent = self.endpoint.poll_transmit_batch(self.now, buf, max_frames);
            sent.map(|sent| {
                sent.map(|sent| buf[..sent.len].chunks(sent.stride).map(Vec::from).collect())
            })
        };
        match frames {
            Ok(Some(frames)) => to.inbox.extend(frames),
            Ok(None) => return false,
            Err(error) => assert!(error.needed > room && error.needed <= MAX_FRAME_LEN),
        }
        true
    }

    fn deliver(&mut self, frame: &[u8], in_place: bool, ecn: Ecn) {
        let event = Event::datagram(9.into(), frame).with_ecn(ecn);
        if !in_place {
            self.endpoint.handle_event(self.now, event).unwrap();
        } else {
            let take =
                |message: Message<'_>| record(&mut self.read, message.link.vc, message.payload);
            self.endpoint.handle_event_in_place(self.now, event, take).unwrap();
        }
    }

    fn wait(&mut self, duration: Duration) {
        self.now += duration;
        self.endpoint.handle_event(self.now, Event::Timeout).unwrap();
        assert!(self.endpoint.poll_timeout().is_none_or(|deadline| deadline > self.now));
    }

    fn run(&mut self, peer: &mut Self) {
        std::mem::take(&mut self.inbox)
            .iter()
            .for_each(|frame| self.deliver(frame, false, Ecn::NotCapable));
        while self.recv() || self.poll_output() {}
        let frames = (0..1000).take_while(|_| self.transmit(peer, MAX_FRAME_LEN, 1, false)).count();
        assert!(frames < 1000, "it never stops transmitting");
    }

    fn has_undelivered_data(&self) -> bool {
        let mut stats = self.endpoint.links().filter_map(|link| self.endpoint.link_stats(link));
        stats.any(|stats| stats.in_flight.packets + stats.unsent.packets > 0)
    }

    /// Alone and by its timers only, the endpoint must account for everything and free its buffer.
    fn wind_down(&mut self, peer: &mut Self) {
        self.inbox.clear();
        self.run(peer);
        while self.has_undelivered_data() {
            let deadline = self.endpoint.poll_timeout().expect("data waits with no timer");
            self.wait(deadline.saturating_sub(self.now));
            self.run(peer);
        }
        // Each slot may keep one OPEN of the peer's, which becomes a link when the slot is freed.
        for _ in 0..2 {
            for link in self.endpoint.links().collect::<Vec<_>>() {
                self.endpoint.abort(link);
            }
            self.run(peer);
        }
        assert_eq!(self.endpoint.links().next(), None);
        assert_eq!(self.endpoint.poll_timeout(), None);
        let room = (0..).take_while(|_| self.endpoint.send(link(Vc::Data), b"x").is_ok()).count();
        let limit = self.endpoint.config().link_replay_limit.map_or(SLOTS, |limit| limit as usize);
        assert_eq!(room, limit.min(SLOTS), "a slot has leaked");
    }
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let mut ends = [0, 1].map(|index| {
        let mut config = Config::default();
        config.encapsulation = Encapsulation::Datagram;
        config.extensions = input.extensions[index];
        config.selective_replay = input.selective_replay[index];
        config.congestion_response = input.congestion_response[index];
        config.link_replay_limit = input.link_limit[index].map(|n| 1 + u32::from(n % 4));
        config.link_receive_limit = input.link_limit[index].map(|n| 1 + u32::from(n / 4 % 4));
        config.keepalive_interval = input.keepalive.then_some(Duration::from_secs(1));
        config.start_id = input.start_id.map(|id| PacketId(u32::MAX - 1 - u32::from(id)));
        let endpoint = boot(config, u32::MAX - index as u32);
        let (sent, acknowledged, read) = Default::default();
        End { endpoint, now: Duration::ZERO, inbox: Vec::new(), sent, acknowledged, read }
    });
    let mut guaranteed = input.extensions == [true; 2];

    for (number, (first, operation)) in (0_u32..).zip(input.operations) {
        let [a, b] = &mut ends;
        let (end, peer) = if first { (a, b) } else { (b, a) };
        match operation {
            Operation::Send { vc, padding } => {
                let payload = [&number.to_be_bytes()[..], &vec![0; padding.into()]].concat();
                match end.endpoint.send(link(vc), &payload) {
                    Ok(()) => end.sent.entry(vc).or_default().push(number),
                    Err(error) => assert!(error.is_transient()),
                }
            }
            Operation::Open(vc) => _ = end.endpoint.open(link(vc)),
            Operation::Close(vc) => _ = end.endpoint.close(link(vc)),
            Operation::Abort(vc) => _ = end.endpoint.abort(link(vc)),
            Operation::Recv => _ = end.recv(),
            Operation::RecvFrom(vc) => {
                end.endpoint
                    .recv_from(link(vc))
                    .inspect(|payload| record(&mut end.read, vc, payload));
            }
            Operation::PollOutput => _ = end.poll_output(),
            Operation::PollReadiness => {
                while let Some(link) = end.endpoint.poll_readable() {
                    assert!(end.endpoint.link_stats(link).unwrap().unread > 0);
                }
                assert!((0..3).any(|_| end.endpoint.poll_writable().is_none()));
            }
            Operation::Transmit { room, max_frames, lends } => {
                end.transmit(
                    peer,
                    room.map_or(2 * MAX_FRAME_LEN, usize::from),
                    max_frames.into(),
                    lends,
                );
            }
            Operation::Deliver { .. } | Operation::Forge { .. } if end.inbox.is_empty() => {}
            Operation::Deliver { position, keep, in_place, ecn } => {
                let position = usize::from(position) % end.inbox.len();
                let frame =
                    if keep { end.inbox[position].clone() } else { end.inbox.remove(position) };
                end.deliver(&frame, in_place, ecn);
            }
            Operation::Forge { position, opcode, tx, rx, bare, report } => {
                guaranteed = false;
                let original = end.inbox[usize::from(position) % end.inbox.len()].clone();
                let Packet { mut header, payload } = Packet::parse(&original).unwrap();
                header.opcode = opcode.unwrap_or(header.opcode);
                (header.tx_id, header.rx_id) =
                    (tx.apply(header.tx_id, header.rx_id), rx.apply(header.rx_id, header.tx_id));
                header.tag = header.tag.filter(|_| !bare);
                if let Some(ack) = &mut header.ack {
                    ack.id = rx.apply(ack.id, ack.serial);
                }
                let (mut buf, mut room) = ([0; MAX_FRAME_LEN], [0; Report::MAX_LEN]);
                let payload = report.map_or(payload, |(marks, runs)| {
                    let runs = runs.iter().map(|&(start, end)| start.into()..end.into());
                    Report::emit(marks, runs, &mut room)
                });
                let len = Packet { header, payload: if bare { b"bare" } else { payload } }
                    .emit(&mut buf)
                    .unwrap();
                end.deliver(&buf[..len], false, Ecn::NotCapable);
            }
            Operation::Wait { log_nanos } => end.wait(Duration::from_nanos(1 << (log_nanos % 37))),
            Operation::Restart => {
                while end.recv() {}
                end.sent.clear();
                end.endpoint = boot(*end.endpoint.config(), number);
            }
            Operation::Exchange => {
                for _ in 0..2 {
                    end.run(peer);
                    peer.run(end);
                }
            }
        }
    }

    let [a, b] = &mut ends;
    a.wind_down(b);
    b.wind_down(a);
    if guaranteed {
        for (sender, receiver) in [(&*a, &*b), (b, a)] {
            assert!(
                receiver.read.values().all(|read| read.is_sorted_by(|a, b| a < b)),
                "repeated or reordered"
            );
            let read: BTreeSet<u32> = receiver.read.values().flatten().copied().collect();
            assert!(sender.acknowledged.is_subset(&read), "acknowledged but not delivered");
        }
    }
});
