//! A node that follows the specification strictly, in the module's frame layout.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use super::Double;
use super::audit::Audit;
use super::frame::{self, Frame, MAX_PAYLOAD, Opcode, VCS};
use super::spec_link::{Link, Policy};

/// Far enough that no ID of one link can be taken for an ID of the next.
const START_ID_STRIDE: u32 = 1 << 20;

pub struct Spec {
    /// The start ID of the next link; each link advances it. Default 100.
    pub start_id: u32,
    /// Packets in flight per link. Default 8.
    pub window: usize,
    /// How long it waits before repeating anything. Default 100 ms.
    pub timeout: Duration,
    /// Unread payloads it can hold, all links together. Unlimited by default.
    pub receive_slots: usize,
    /// Whether an ACK also releases the packets before the one it names. Default true.
    pub cumulative_acks: bool,
    /// Whether, having refused a packet, it ignores later ones until the missing one arrives.
    pub silent_after_nack: bool,
    /// Whether CLOSE follows the last PAYLOAD at once, instead of the last ACK.
    pub closes_early: bool,
    /// Set when NACK_NOLINK ends a link. Survives a restart.
    pub failed: bool,
    /// What the peer did that is forbidden and that no loss or delay explains. Survives a restart.
    pub violations: Vec<String>,
    node: u32,
    peer: u32,
    channels: [Channel; VCS],
    audits: [Audit; VCS],
    unread: Vec<Vec<u8>>,
    outbox: VecDeque<Frame>,
}

/// What the application has asked of one VC, which may outlast a link.
#[derive(Default)]
struct Channel {
    link: Option<Link>,
    unsent: VecDeque<Vec<u8>>,
    wants_close: bool,
    reopen_at: Option<Duration>,
}

impl Spec {
    pub fn new(node: u32, peer: u32) -> Self {
        Self {
            start_id: 100,
            window: 8,
            timeout: Duration::from_millis(100),
            receive_slots: usize::MAX,
            cumulative_acks: true,
            silent_after_nack: false,
            closes_early: false,
            failed: false,
            violations: Vec::new(),
            node,
            peer,
            channels: Default::default(),
            audits: Default::default(),
            unread: Vec::new(),
            outbox: VecDeque::new(),
        }
    }

    fn channel(&mut self, vc: u8) -> &mut Channel {
        &mut self.channels[usize::from(vc)]
    }

    fn new_link(&mut self, vc: u8) -> &mut Link {
        let policy = Policy {
            window: self.window,
            timeout: self.timeout,
            cumulative_acks: self.cumulative_acks,
            silent_after_nack: self.silent_after_nack,
            closes_early: self.closes_early,
        };
        let link = Link::new(vc, self.start_id, policy);
        self.start_id = self.start_id.wrapping_add(START_ID_STRIDE);
        let channel = self.channel(vc);
        channel.reopen_at = None;
        channel.link.insert(link)
    }

    fn handle_without_link(&mut self, frame: &Frame) {
        let answer = match frame.opcode {
            Opcode::Open => return self.new_link(frame.vc).accept(frame.tx_id),
            Opcode::Close => Opcode::CloseAck,
            Opcode::Payload => Opcode::NackNoLink,
            _ => return,
        };
        self.outbox.push_back(Frame::control(answer, frame.vc, 0, frame.tx_id));
    }

    /// Lets the link send what it now can, and clears it away if it has ended.
    fn drive(&mut self, now: Duration, vc: u8) {
        let channel = &mut self.channels[usize::from(vc)];
        let Some(link) = &mut channel.link else { return };
        link.send_from(&mut channel.unsent);
        if channel.wants_close && channel.unsent.is_empty() && link.try_close() {
            channel.wants_close = false;
        }
        link.keep_timer(now);
        for frame in link.outbox.drain(..) {
            self.audits[usize::from(vc)].note_sent(&frame);
            self.outbox.push_back(frame);
        }

        self.failed |= link.has_failed();
        if link.has_failed() || link.is_closed() && channel.unsent.is_empty() {
            *channel = Channel::default();
        } else if link.is_closed() {
            // Data that came too late for this link gets the next, once a repeated CLOSE has had
            // time to arrive and find none.
            channel.link = None;
            channel.reopen_at = Some(now + 2 * self.timeout);
        }
    }
}

impl Double for Spec {
    fn handle_frame(&mut self, now: Duration, bytes: &[u8]) {
        if !frame::travels(bytes, self.peer, self.node) || frame::is_truncated(bytes) {
            return;
        }
        let Some(frame) = Frame::decode(bytes) else { return };
        let vc = frame.vc;
        let channel = &mut self.channels[usize::from(vc)];

        let established = channel.link.as_ref().is_some_and(Link::is_established);
        if let Err(fault) = self.audits[usize::from(vc)].check_received(&frame, established) {
            let Frame { opcode, tx_id, rx_id, .. } = frame;
            self.violations.push(format!("VC {vc} {opcode:?} TxID {tx_id} RxID {rx_id}: {fault}"));
        }

        let has_room = self.unread.len() < self.receive_slots;
        match &mut channel.link {
            Some(link) => self.unread.extend(link.handle(frame, has_room, channel.unsent.len())),
            None => self.handle_without_link(&frame),
        }
        self.drive(now, vc);
    }

    fn handle_timeout(&mut self, now: Duration) {
        for vc in [0, 1, 2] {
            let channel = self.channel(vc);
            if let Some(link) = &mut channel.link {
                link.handle_timeout(now);
                self.drive(now, vc);
            } else if channel.reopen_at.is_some_and(|due| due <= now) {
                self.open(now, vc);
            }
        }
    }

    fn poll_transmit(&mut self, _now: Duration) -> Option<Vec<u8>> {
        Some(self.outbox.pop_front()?.encode(self.node, self.peer))
    }

    fn poll_timeout(&self) -> Option<Duration> {
        let timer =
            |channel: &Channel| channel.link.as_ref().map_or(channel.reopen_at, Link::timer);
        self.channels.iter().filter_map(timer).min()
    }

    fn open(&mut self, now: Duration, vc: u8) {
        if self.is_closed(vc) {
            self.new_link(vc).send_open();
        }
        self.drive(now, vc);
    }

    fn send(&mut self, now: Duration, vc: u8, payload: &[u8]) {
        self.channel(vc).unsent.extend(payload.chunks(MAX_PAYLOAD).map(<[u8]>::to_vec));
        self.open(now, vc);
    }

    /// A link may not be closed before it has carried data, so until then the request just waits.
    fn close(&mut self, now: Duration, vc: u8) {
        let channel = self.channel(vc);
        channel.wants_close = channel.link.is_some() || channel.reopen_at.is_some();
        self.drive(now, vc);
    }

    fn read(&mut self) -> Vec<Vec<u8>> {
        mem::take(&mut self.unread)
    }

    fn unacknowledged(&self, vc: u8) -> usize {
        let channel = &self.channels[usize::from(vc)];
        channel.unsent.len() + channel.link.as_ref().map_or(0, Link::packets_in_flight)
    }

    fn is_closed(&self, vc: u8) -> bool {
        self.channels[usize::from(vc)].link.is_none()
    }

    /// The audits are kept, or late answers to the previous life would count as violations.
    fn restart(&mut self) {
        self.channels = Default::default();
        self.unread.clear();
        self.outbox.clear();
    }
}
