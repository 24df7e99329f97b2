//! The specification's state machine for one link.

use std::collections::VecDeque;
use std::time::Duration;

use super::frame::{Frame, Opcode};

/// The choices that the specification leaves open; see the fields of [`Spec`](super::Spec).
pub struct Policy {
    pub window: usize,
    pub timeout: Duration,
    pub cumulative_acks: bool,
    pub silent_after_nack: bool,
    pub closes_early: bool,
}

/// OPEN_RECD is missing because an OPEN is answered in the same step that receives it.
#[derive(Clone, Copy, PartialEq)]
enum State {
    OpenSent,
    Open,
    CloseSent,
    CloseReceived,
    Closed,
    Failed,
}

pub struct Link {
    pub outbox: Vec<Frame>,
    vc: u8,
    policy: Policy,
    state: State,
    carried_data: bool,
    timer: Option<Duration>,

    start_id: u32,
    next_id: u32,
    /// One past our last PAYLOAD, and so the ID of our CLOSE. Fixed once either side closes.
    end_id: Option<u32>,
    in_flight: VecDeque<Frame>,
    replayed_from: Option<u32>,

    expected: u32,
    nack_is_open: bool,
    /// The newest CLOSE from the peer.
    peer_close: Option<Frame>,
    /// From the CLOSE_NACK that refused our CLOSE.
    peer_final_id: Option<u32>,
}

impl Link {
    pub fn new(vc: u8, start_id: u32, policy: Policy) -> Self {
        Self {
            outbox: Vec::new(),
            vc,
            policy,
            state: State::OpenSent,
            carried_data: false,
            timer: None,
            start_id,
            next_id: start_id.wrapping_add(1),
            end_id: None,
            in_flight: VecDeque::new(),
            replayed_from: None,
            expected: 0,
            nack_is_open: false,
            peer_close: None,
            peer_final_id: None,
        }
    }

    pub fn is_established(&self) -> bool {
        matches!(self.state, State::Open | State::CloseSent | State::CloseReceived)
    }

    pub fn is_closed(&self) -> bool {
        self.state == State::Closed
    }

    pub fn has_failed(&self) -> bool {
        self.state == State::Failed
    }

    pub fn packets_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    pub fn timer(&self) -> Option<Duration> {
        self.timer
    }

    pub fn send_open(&mut self) {
        self.emit(Opcode::Open, self.start_id, 0);
    }

    pub fn accept(&mut self, peer_start_id: u32) {
        self.state = State::Open;
        self.expected = peer_start_id.wrapping_add(1);
        self.answer_open(peer_start_id);
    }

    pub fn send_from(&mut self, unsent: &mut VecDeque<Vec<u8>>) {
        while self.is_established()
            && self.in_flight.len() < self.policy.window
            && self.end_id != Some(self.next_id)
            && let Some(payload) = unsent.pop_front()
        {
            let packet = Frame::data(self.vc, self.next_id, &payload);
            self.next_id = self.next_id.wrapping_add(1);
            self.carried_data = true;
            self.outbox.push(packet.clone());
            self.in_flight.push_back(packet);
        }
    }

    /// Sends CLOSE if the link is ready for it, and tells whether it was.
    pub fn try_close(&mut self) -> bool {
        let ready = self.state == State::Open
            && self.carried_data
            && (self.policy.closes_early || self.in_flight.is_empty());
        if ready {
            self.state = State::CloseSent;
            self.end_id = Some(self.next_id);
            self.timer = None;
            self.send_close();
        }
        ready
    }

    /// Keeps the timer running for as long as anything waits for an answer.
    pub fn keep_timer(&mut self, now: Duration) {
        let waiting =
            matches!(self.state, State::OpenSent | State::CloseSent) || !self.in_flight.is_empty();
        self.timer = waiting.then(|| self.timer.unwrap_or(now + self.policy.timeout));
    }

    pub fn handle_timeout(&mut self, now: Duration) {
        if self.timer.take_if(|due| *due <= now).is_none() {
            return;
        }
        self.outbox.extend(self.in_flight.iter().cloned());
        match self.state {
            State::OpenSent => self.send_open(),
            State::CloseSent if !self.close_is_paused() => self.send_close(),
            _ => {}
        }
    }

    /// Returns a payload to deliver. `unsent` counts the packets still waiting for an ID.
    pub fn handle(&mut self, frame: Frame, has_room: bool, unsent: usize) -> Option<Vec<u8>> {
        let Frame { tx_id, rx_id, .. } = frame;
        let answers_our_open = self.state == State::OpenSent && rx_id == self.start_id;
        let answers_our_close = self.state == State::CloseSent && Some(rx_id) == self.end_id;
        match frame.opcode {
            // The IDs stay as they are: crossing OPENs open nothing, and late ones rewind nothing.
            Opcode::Open => self.answer_open(tx_id),
            Opcode::OpenAck if answers_our_open => {
                self.state = State::Open;
                self.expected = tx_id;
                self.timer = None;
            }
            Opcode::OpenNack if answers_our_open => self.state = State::Closed,
            Opcode::Close => self.on_close(frame, unsent),
            Opcode::CloseAck if answers_our_close => self.state = State::Closed,
            Opcode::CloseNack if answers_our_close => self.peer_final_id = Some(tx_id),
            Opcode::Payload => return self.on_payload(frame, has_room),
            Opcode::Ack => self.on_ack(rx_id),
            Opcode::Nack => self.replay_from(self.position(rx_id)?),
            // NACK_FULL names no ID, so the oldest packet is the one that failed.
            Opcode::NackFull if !self.in_flight.is_empty() => self.replay_from(0),
            // While closing, it says only that the peer has stopped taking data.
            Opcode::NackNoLink if self.state == State::Open && self.position(rx_id).is_some() => {
                self.state = State::Failed;
            }
            _ => {}
        }
        None
    }

    fn answer_open(&mut self, tx_id: u32) {
        self.emit(Opcode::OpenAck, self.start_id.wrapping_add(1), tx_id);
    }

    fn position(&self, id: u32) -> Option<usize> {
        self.in_flight.iter().position(|packet| packet.tx_id == id)
    }

    fn on_ack(&mut self, id: u32) {
        let Some(named) = self.position(id) else { return };
        let first = if self.policy.cumulative_acks { 0 } else { named };
        self.in_flight.drain(first..=named);
        // The timer belongs to the oldest packet.
        if first == 0 {
            self.timer = None;
        }
    }

    /// Replays once per failed ID and leaves the rest to the timer. Otherwise each replayed packet
    /// could draw a NACK, and each NACK a whole window.
    fn replay_from(&mut self, position: usize) {
        let id = self.in_flight[position].tx_id;
        if self.replayed_from.replace(id) != Some(id) {
            self.outbox.extend(self.in_flight.range(position..).cloned());
        }
    }

    fn on_payload(&mut self, frame: Frame, has_room: bool) -> Option<Vec<u8>> {
        let id = frame.tx_id;
        let close_is_unanswered = self.state == State::CloseSent && self.peer_final_id.is_none();
        if self.state == State::OpenSent || self.is_past_closing_id(id) {
            self.emit(Opcode::NackNoLink, 0, id);
        } else if is_before(id, self.expected) {
            self.emit(Opcode::Ack, 0, id);
        } else if id != self.expected && self.nack_is_open && self.policy.silent_after_nack {
            // The peer has been told once already.
        } else if id != self.expected || close_is_unanswered || frame.payload.is_empty() {
            self.nack();
        } else if !has_room {
            self.nack_is_open = true;
            self.emit(Opcode::NackFull, 0, 0);
        } else {
            self.take_next_packet();
            return Some(frame.payload);
        }
        None
    }

    fn is_past_closing_id(&self, id: u32) -> bool {
        self.peer_close.as_ref().is_some_and(|close| !is_before(id, close.tx_id))
            || self.peer_final_id.is_some_and(|final_id| is_before(final_id, id))
    }

    fn nack(&mut self) {
        self.nack_is_open = true;
        self.emit(Opcode::Nack, 0, self.expected);
    }

    fn take_next_packet(&mut self) {
        let was_paused = self.close_is_paused();
        self.emit(Opcode::Ack, 0, self.expected);
        self.expected = self.expected.wrapping_add(1);
        self.nack_is_open = false;
        self.carried_data = true;

        if self.has_all_peer_data() && !self.peer_is_behind() {
            self.grant_close();
        } else if was_paused && !self.close_is_paused() {
            self.send_close();
        }
    }

    fn on_close(&mut self, close: Frame, unsent: usize) {
        let id = close.tx_id;
        if self.state == State::OpenSent {
            self.state = State::Closed;
            return self.emit(Opcode::CloseAck, 0, id);
        }
        if !is_shortly_after(id, self.expected) {
            // It belongs to some other link, and is answered as if there were none.
            return self.emit(Opcode::CloseAck, 0, id);
        }

        if self.state == State::Open {
            self.state = State::CloseReceived;
            // Queued packets count as sent: the peer cannot tell them from lost ones.
            self.end_id = Some(self.next_id.wrapping_add(unsent as u32));
        }
        self.peer_close = Some(close);
        if self.peer_is_behind() {
            self.emit(Opcode::CloseNack, self.final_id(), id);
        } else if self.has_all_peer_data() {
            self.grant_close();
        } else {
            // The answer may wait while a NACK is open.
            self.nack();
        }
    }

    /// The specification can be read as refusing a closer that is ahead or one that is behind.
    /// Only the second protects data.
    fn peer_is_behind(&self) -> bool {
        self.peer_close.as_ref().is_some_and(|close| is_before(close.rx_id, self.last_payload_id()))
    }

    fn has_all_peer_data(&self) -> bool {
        self.peer_close.as_ref().is_some_and(|close| close.tx_id == self.expected)
    }

    fn last_payload_id(&self) -> u32 {
        self.end_id.unwrap_or(self.next_id).wrapping_sub(1)
    }

    /// When CLOSEs cross, our own counts too.
    fn final_id(&self) -> u32 {
        self.last_payload_id().wrapping_add((self.state == State::CloseSent).into())
    }

    /// A refused CLOSE is not repeated until everything the peer has sent is here.
    fn close_is_paused(&self) -> bool {
        !self.has_all_peer_data()
            && self.peer_final_id.is_some_and(|final_id| !is_before(final_id, self.expected))
    }

    fn grant_close(&mut self) {
        self.state = State::Closed;
        self.emit(Opcode::CloseAck, 0, self.expected);
    }

    fn send_close(&mut self) {
        self.emit(Opcode::Close, self.next_id, self.expected.wrapping_sub(1));
    }

    fn emit(&mut self, opcode: Opcode, tx_id: u32, rx_id: u32) {
        self.outbox.push(Frame::control(opcode, self.vc, tx_id, rx_id));
    }
}

/// IDs wrap, and are ordered by age.
fn is_before(id: u32, other: u32) -> bool {
    id.wrapping_sub(other).cast_signed() < 0
}

/// Whether `id` is `base`, or no further past it than lost packets could account for.
pub fn is_shortly_after(id: u32, base: u32) -> bool {
    id.wrapping_sub(base) < 1 << 16
}
