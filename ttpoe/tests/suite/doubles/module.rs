//! Tesla's Linux reference module as it behaves on the wire. D numbers label the places where it
//! departs from the specification.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use super::Double;
use super::frame::{self, Frame, MAX_PAYLOAD, MIN_FRAME, Opcode, VCS};

const OPEN_REPEAT: Duration = Duration::from_millis(250);
const PAYLOAD_REPEAT: Duration = Duration::from_millis(375);
const CLOSE_REPEAT: Duration = Duration::from_millis(500);
const MAX_TRANSMISSIONS: u32 = 1001;
/// The longest payload the module is known to read correctly with default NIC settings.
const MAX_READABLE_PAYLOAD: usize = 1024;

pub struct Module {
    /// Every link starts from this same ID. Default 1.
    pub start_id: u32,
    /// Whether, as responder, it sends an OPEN of its own before its data (D1). Default true.
    pub announces: bool,
    /// Whether unset bits, and the IDs of CLOSE (D10), hold leftovers instead of zeros.
    pub junk: bool,
    /// Bytes of unread data it can hold, all links together. Default 4000.
    pub receive_buffer: usize,
    node: u32,
    peer: u32,
    links: [Link; VCS],
    unread: Vec<Vec<u8>>,
    leftovers: Leftovers,
}

impl Module {
    pub fn new(node: u32, peer: u32) -> Self {
        Self {
            start_id: 1,
            announces: true,
            junk: false,
            receive_buffer: 4000,
            node,
            peer,
            links: [0, 1, 2].map(Link::closed),
            unread: Vec::new(),
            leftovers: Leftovers(node),
        }
    }

    fn link(&mut self, vc: u8) -> &mut Link {
        &mut self.links[usize::from(vc)]
    }
}

impl Double for Module {
    fn handle_frame(&mut self, now: Duration, bytes: &[u8]) {
        if bytes.len() < MIN_FRAME || !frame::travels(bytes, self.peer, self.node) {
            return;
        }
        // D19: the length field is believed even when the frame is shorter.
        let Some(mut frame) = Frame::decode(bytes) else { return };
        if frame.payload.len() > MAX_READABLE_PAYLOAD {
            // The module misreads such a frame as an OPEN with TxID 0.
            frame = Frame::control(Opcode::Open, 0, 0, 0);
        }

        let room = self.receive_buffer.saturating_sub(self.unread.iter().map(Vec::len).sum());
        let link = &mut self.links[usize::from(frame.vc)];
        match frame.opcode {
            Opcode::Open => link.on_open(now, frame.tx_id, self.start_id),
            Opcode::OpenAck => link.on_open_ack(now, frame.rx_id),
            Opcode::OpenNack => link.on_open_nack(),
            Opcode::Close => link.on_close(frame.rx_id),
            Opcode::CloseAck => link.on_close_ack(now, self.start_id),
            Opcode::Payload => self.unread.extend(link.on_payload(frame, room)),
            Opcode::Ack => link.on_ack(now, frame.rx_id),
            Opcode::Nack => link.on_nack(now),
            Opcode::NackNoLink => link.on_nack_no_link(now),
            // D11, D7: the timers go on as if nothing had come.
            Opcode::CloseNack | Opcode::NackFull => {}
        }
    }

    fn handle_timeout(&mut self, now: Duration) {
        for link in &mut self.links {
            if link.repeat_at.take_if(|due| *due <= now).is_some() {
                link.repeat(now);
            }
        }
    }

    fn poll_transmit(&mut self, _now: Duration) -> Option<Vec<u8>> {
        let mut frame = self.links.iter_mut().find_map(|link| link.outbox.pop_front())?;
        if self.junk && frame.opcode == Opcode::Close {
            frame.tx_id = self.leftovers.byte().into();
            frame.rx_id = self.leftovers.byte().into();
        }
        let mut bytes = frame.encode(self.node, self.peer);
        if self.junk {
            frame::fill_unset(&mut bytes, || self.leftovers.byte());
        }
        Some(bytes)
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.links.iter().filter_map(|link| link.repeat_at).min()
    }

    fn open(&mut self, now: Duration, vc: u8) {
        let link = &mut self.links[usize::from(vc)];
        match link.state {
            State::Closed => link.open(now, self.start_id),
            State::Open if self.announces && !link.has_introduced_itself => link.announce(now),
            _ => {}
        }
    }

    fn send(&mut self, now: Duration, vc: u8, payload: &[u8]) {
        self.open(now, vc);
        // D18: a write of two bytes never reaches the wire.
        if payload.len() != 2 {
            self.link(vc).enqueue(now, payload);
        }
    }

    fn close(&mut self, now: Duration, vc: u8) {
        self.link(vc).close(now);
    }

    fn read(&mut self) -> Vec<Vec<u8>> {
        mem::take(&mut self.unread)
    }

    fn unacknowledged(&self, vc: u8) -> usize {
        self.links[usize::from(vc)].queue.len()
    }

    fn is_closed(&self, vc: u8) -> bool {
        self.links[usize::from(vc)].state == State::Closed
    }

    fn restart(&mut self) {
        self.links = [0, 1, 2].map(Link::closed);
        self.unread.clear();
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Closed,
    OpenSent,
    /// Open, but holding data back until its own OPEN is answered (D1).
    Announcing,
    Open,
    CloseSent,
}

#[derive(Default)]
struct Link {
    vc: u8,
    state: State,
    has_introduced_itself: bool,
    /// The window is one packet: only the front of the queue is ever in flight.
    queue: VecDeque<Vec<u8>>,
    front_id: u32,
    front_transmissions: u32,
    last_acknowledged: u32,
    last_in_order: u32,
    /// One timer serves OPEN, PAYLOAD and CLOSE, which is how D8 comes to stop all three.
    repeat_at: Option<Duration>,
    outbox: VecDeque<Frame>,
}

impl Link {
    fn closed(vc: u8) -> Self {
        Self { vc, ..Self::default() }
    }

    fn start(&mut self, state: State, start_id: u32) {
        self.state = state;
        self.has_introduced_itself = false;
        self.front_id = start_id.wrapping_add(1);
        self.last_acknowledged = start_id;
        // D2: until an OPEN says otherwise, the peer is taken to start where we do.
        self.last_in_order = start_id;
    }

    fn end(&mut self) {
        self.state = State::Closed;
        self.repeat_at = None;
    }

    fn discard_queue(&mut self) {
        self.queue.clear();
        self.front_transmissions = 0;
    }

    fn open(&mut self, now: Duration, start_id: u32) {
        self.start(State::OpenSent, start_id);
        self.send_open(now);
    }

    fn announce(&mut self, now: Duration) {
        self.state = State::Announcing;
        self.send_open(now);
    }

    fn enqueue(&mut self, now: Duration, payload: &[u8]) {
        let was_idle = self.queue.is_empty();
        self.queue.extend(payload.chunks(MAX_PAYLOAD).map(<[u8]>::to_vec));
        if was_idle && self.state == State::Open {
            self.send_front(now);
        }
    }

    /// D10: it does not wait for its data, nor care whether there ever was any.
    fn close(&mut self, now: Duration) {
        self.discard_queue();
        if !matches!(self.state, State::Closed | State::CloseSent) {
            self.state = State::CloseSent;
            self.send_close(now);
        }
    }

    fn repeat(&mut self, now: Duration) {
        match self.state {
            State::Closed => {}
            State::OpenSent | State::Announcing => self.send_open(now),
            State::Open => self.send_front(now),
            State::CloseSent => self.send_close(now),
        }
    }

    fn on_open(&mut self, now: Duration, tx_id: u32, start_id: u32) {
        self.reply(Opcode::OpenAck, tx_id);
        match self.state {
            State::Closed => self.start(State::Open, start_id),
            // D5: a crossing OPEN is as good as an answer.
            State::OpenSent => self.resume(now),
            _ => {}
        }
        // D4: even on a live link, and even backwards.
        self.last_in_order = tx_id;
    }

    fn on_open_ack(&mut self, now: Duration, rx_id: u32) {
        if matches!(self.state, State::OpenSent | State::Announcing) {
            // D3: the echo is believed, not checked.
            self.last_acknowledged = rx_id;
            self.resume(now);
        }
    }

    /// D12: there is no second attempt.
    fn on_open_nack(&mut self) {
        if self.state == State::OpenSent {
            self.discard_queue();
            self.end();
        }
    }

    fn on_close(&mut self, rx_id: u32) {
        if !self.is_open() {
            // D11, D12, D20: it answers, and carries on with whatever it was doing.
            return self.reply(Opcode::CloseAck, rx_id);
        }
        // D9: it refuses a closer that is ahead, not one that is behind, and closes regardless.
        let next_unused_id = self.front_id.wrapping_add((self.front_transmissions > 0).into());
        let verdict = if rx_id > next_unused_id { Opcode::CloseNack } else { Opcode::CloseAck };
        self.reply(verdict, rx_id);
        self.reply(Opcode::CloseAck, self.last_in_order);
        self.discard_queue();
        self.end();
    }

    /// D11: any IDs will do.
    fn on_close_ack(&mut self, now: Duration, start_id: u32) {
        if self.state == State::CloseSent {
            self.end();
            if !self.queue.is_empty() {
                self.open(now, start_id);
            }
        }
    }

    /// Returns the payload if it is to be delivered.
    fn on_payload(&mut self, frame: Frame, room: usize) -> Option<Vec<u8>> {
        // D8: whatever was waiting for an answer is no longer repeated.
        self.repeat_at = None;
        if self.state == State::Closed {
            // D14: the echo is of the wrong field.
            self.reply(Opcode::NackNoLink, frame.rx_id);
            return None;
        }

        let expected = self.last_in_order.wrapping_add(1);
        let verdict = match frame.tx_id {
            _ if self.state == State::OpenSent => Opcode::NackNoLink,
            _ if frame.payload.is_empty() => Opcode::Nack, // D18
            id if id == expected && frame.payload.len() > room => Opcode::NackFull,
            id if id == expected => Opcode::Ack,
            id if id != 0 && id < expected => Opcode::Ack, // D16: blind to the wrap
            _ => Opcode::Nack,
        };
        let accepted = verdict == Opcode::Ack && frame.tx_id == expected;
        if accepted {
            self.last_in_order = expected;
        }
        // D6: every verdict names the last good ID.
        self.reply(verdict, self.last_in_order);
        accepted.then_some(frame.payload)
    }

    /// D7: an ACK for anything but the packet in flight is taken for a NACK.
    fn on_ack(&mut self, now: Duration, rx_id: u32) {
        if self.is_open() && self.front_transmissions > 0 && rx_id == self.front_id {
            self.last_acknowledged = rx_id;
            self.retire_front();
        }
        self.on_nack(now);
    }

    fn on_nack(&mut self, now: Duration) {
        self.repeat_at = None; // D8
        if self.is_open() {
            self.resume(now);
        }
    }

    /// D13: it opens again and replays, and the application never knows.
    fn on_nack_no_link(&mut self, now: Duration) {
        if self.is_open() {
            self.state = State::OpenSent;
            self.send_open(now);
        }
    }

    fn is_open(&self) -> bool {
        matches!(self.state, State::Open | State::Announcing)
    }

    fn resume(&mut self, now: Duration) {
        self.state = State::Open;
        self.repeat_at = None;
        self.send_front(now);
    }

    fn retire_front(&mut self) {
        self.queue.pop_front();
        self.front_id = self.front_id.wrapping_add(1);
        self.front_transmissions = 0;
    }

    fn send_front(&mut self, now: Duration) {
        if self.front_transmissions == MAX_TRANSMISSIONS {
            // Giving up skips the ID, which leaves the peer with a gap nothing will fill.
            self.retire_front();
        }
        if let Some(payload) = self.queue.front() {
            self.outbox.push_back(Frame::data(self.vc, self.front_id, payload));
            self.front_transmissions += 1;
            self.repeat_at = Some(now + PAYLOAD_REPEAT);
        }
    }

    fn send_open(&mut self, now: Duration) {
        let open =
            Frame::control(Opcode::Open, self.vc, self.last_acknowledged, self.last_in_order);
        self.outbox.push_back(open);
        self.has_introduced_itself = true;
        self.repeat_at = Some(now + OPEN_REPEAT);
    }

    fn send_close(&mut self, now: Duration) {
        self.outbox.push_back(Frame::control(Opcode::Close, self.vc, 0, 0)); // D10
        self.repeat_at = Some(now + CLOSE_REPEAT);
    }

    /// No reply has a TxID, not even OPEN_ACK (D1).
    fn reply(&mut self, opcode: Opcode, rx_id: u32) {
        self.outbox.push_back(Frame::control(opcode, self.vc, 0, rx_id));
    }
}

/// Stands in for uncleared kernel memory: always changing, yet the same on every run.
struct Leftovers(u32);

impl Leftovers {
    fn byte(&mut self) -> u8 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.0.to_be_bytes()[0]
    }
}
