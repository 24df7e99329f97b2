//! One link: the state machine for one peer and virtual channel.
//!
//! Each submodule adds one concern to [`Link`]. None of them writes a frame: they note what is
//! owed, and `control` builds it from the latest state when the wire has room. So no queue of
//! frames exists to overflow, and acknowledgements merge under load.

mod answers;
mod closing;
mod congestion;
mod control;
#[cfg(all(test, feature = "alloc"))]
mod fingerprint;
mod handshake;
mod held;
mod holes;
mod receiver;
mod recognition;
mod round_trip;
mod selective;
mod sender;
mod timers;

use core::time::Duration;

use closing::Closing;
use congestion::Congestion;
pub(crate) use control::Control;
use control::Owed;
use handshake::Handshake;
pub(crate) use held::Run;
use holes::Holes;
pub(crate) use holes::Journey;
use receiver::Receiver;
use round_trip::RoundTrip;
use sender::Sender;
pub(crate) use timers::Started;
use timers::Timers;

use crate::context::Context;
use crate::pool::Packets;
use crate::wire::{CloseNotice, Ecn, Header, NodeId, Offer, Opcode, Packet, PacketId, Tag};
use crate::{Dialect, LinkId, LinkStats, Output, State, Vc};

/// No window is this large, so an ID this far ahead belongs to another connection.
const PLAUSIBLE_LEAD: i32 = 1 << 16;

/// How frames reach a peer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub peer: NodeId,
    pub via_gateway: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Link {
    peer: NodeId,
    via_gateway: bool,
    vc: Vc,
    state: State,
    dialect: Dialect,
    owed: Owed,
    handshake: Handshake,
    sender: Sender,
    receiver: Receiver,
    closing: Closing,
    /// The peer has put off our CLOSE. In `closing`, this would cost a cache line.
    close_is_deferred: bool,
    timers: Timers,
    round_trip: RoundTrip,
    holes: Holes,
    congestion: Congestion,
}

impl Link {
    pub const VACANT: Self = Self {
        peer: NodeId::from_low_bits(0),
        via_gateway: false,
        vc: Vc::LowPriority,
        state: State::Closed,
        dialect: Dialect::Unknown,
        owed: Owed::empty(),
        handshake: Handshake::new(Tag::new(0)),
        sender: Sender::new(PacketId(0)),
        receiver: Receiver::new(),
        closing: Closing::NOT_BEGUN,
        close_is_deferred: false,
        timers: Timers::new(0),
        round_trip: RoundTrip::UNMEASURED,
        holes: Holes::NONE,
        congestion: Congestion::new(0),
    };

    /// A link that is about to send an OPEN or to handle one, as `state` says.
    pub fn new(route: Route, vc: Vc, state: State, cx: &mut Context<impl Packets>) -> Self {
        let start = cx.config.start_id.unwrap_or_else(|| cx.entropy.start_id());
        Self {
            peer: route.peer,
            via_gateway: route.via_gateway,
            vc,
            state,
            handshake: Handshake::new(cx.entropy.nonce()),
            sender: Sender::new(start.next()),
            timers: Timers::new(cx.now),
            congestion: Congestion::new(cx.config.initial_window),
            ..Self::VACANT
        }
    }

    #[inline]
    pub fn id(&self) -> LinkId {
        LinkId::new(self.peer, self.vc)
    }

    #[inline]
    pub fn route(&self) -> Route {
        Route { peer: self.peer, via_gateway: self.via_gateway }
    }

    #[inline]
    pub fn is_live(&self) -> bool {
        self.state != State::Closed
    }

    /// Whether the link has ended and the application knows, so that its slot may be taken.
    #[inline]
    pub fn is_spent(&self) -> bool {
        !self.is_live() && self.closing.outcome.is_none()
    }

    #[inline]
    fn is_extended(&self) -> bool {
        self.dialect == Dialect::Extended
    }

    #[inline]
    fn tag(&self) -> Option<Tag> {
        self.is_extended().then_some(self.handshake.tag)
    }

    /// Whether `header` is for this link, which is extended and open, with no question pending.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_steady_for(&self, header: &Header) -> bool {
        self.is_extended()
            && header.tag == Some(self.handshake.tag)
            && self.state == State::Open
            && self.handshake.confirmed
            && !self.handshake.asking
    }

    /// What `handle` does with an ACK, given `is_steady_for`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn handle_steady_ack(
        &mut self,
        serial: PacketId,
        id: PacketId,
        payload: &[u8],
        cx: &mut Context<impl Packets>,
    ) {
        self.timers.last_heard = cx.now;
        self.on_ack(&self.header(Opcode::Ack, serial, id), payload, cx);
        self.settle(cx);
    }

    /// Handles any frame but an OPEN.
    #[inline]
    pub fn handle(&mut self, packet: &Packet<'_>, ecn: Ecn, cx: &mut Context<impl Packets>) {
        let Packet { header, payload } = packet;
        match header.opcode {
            Opcode::OpenAck => self.on_open_ack(header, Offer::parse(payload), cx),
            Opcode::OpenNack => self.on_open_nack(header, cx),
            _ if !self.recognises(header, cx) => self.on_unrecognised(header, cx),
            Opcode::Payload => self.on_payload(header, payload, ecn, cx),
            Opcode::Ack => self.on_ack(header, payload, cx),
            Opcode::Nack => self.on_nack(header, payload, cx),
            Opcode::NackFull => self.on_nack_full(header, cx),
            Opcode::NackNoLink => self.on_no_link(header, cx),
            Opcode::Close => self.on_close(header, CloseNotice::parse(payload), cx),
            Opcode::CloseAck => self.on_close_ack(header, CloseNotice::parse(payload), cx),
            Opcode::CloseNack => self.on_close_nack(header, cx),
            Opcode::Open => debug_assert!(false, "an OPEN goes to on_open"),
        }
        self.settle(cx);
    }

    /// Draws the consequences of whatever has just changed.
    #[inline]
    fn settle(&mut self, cx: &mut Context<impl Packets>) {
        if !self.awaits_peer() {
            self.timers.stop_waiting();
        }
        if self.is_closing() {
            self.advance_close(cx);
        }
    }

    #[inline]
    pub fn has_output(&self) -> bool {
        self.handshake.news || (self.closing.outcome.is_some() && !self.has_unread())
    }

    pub fn take_output(&mut self) -> Option<Output> {
        if core::mem::take(&mut self.handshake.news) {
            return Some(Output::Opened(self.id()));
        }
        self.take_closed().map(Output::Closed)
    }

    pub fn stats(&self, cx: &Context<impl Packets>) -> LinkStats {
        LinkStats {
            state: self.state,
            dialect: self.dialect,
            selective_replay: self.handshake.selective,
            window: cx.config.congestion_response.then_some(self.congestion.window),
            round_trip: self.round_trip.smoothed().map(Duration::from_nanos),
            replay_timeout: Duration::from_nanos(self.round_trip.timeout(&cx.timeouts)),
            acknowledged: self.sender.acknowledged,
            in_flight: self.sender.sent.minus(self.sender.acknowledged),
            unsent: self.sender.queued.minus(self.sender.sent),
            received: self.receiver.received,
            unread: self.receiver.queue.len() as usize,
            replays: self.sender.transmissions - self.sender.sent.packets,
            timeouts: self.timers.expiries.into(),
            discarded: self.receiver.discarded,
        }
    }
}
