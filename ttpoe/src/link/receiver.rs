//! Accepting payloads in order, holding those that come early, and answering the rest.

use super::Link;
use super::control::Owed;
use super::held::{Held, Holding};
use crate::context::Context;
use crate::pool::{Packets, Queue};
use crate::wire::{Ecn, Header, Opcode, Packet, PacketId};
use crate::{CloseReason, Dialect, State, Tally};

/// One repeated ACK makes the reference module send every later payload twice, for as long as each
/// copy is answered. Leaving out an answer after this many doubled payloads ends that.
const DOUBLED_RUN: u8 = 3;

#[derive(Debug, Clone)]
pub(super) struct Receiver {
    pub first: PacketId,
    /// What the application has yet to read.
    pub queue: Queue,
    pub held: Held,
    /// Payloads that came marked as congested, on a link with selective replay.
    pub marks: u16,
    pub received: Tally,
    pub discarded: u64,
    /// The newest serial number seen, to be echoed. Zero on links without the extensions.
    pub serial: PacketId,
    /// On those links, how many payloads have had their ACK.
    pub acknowledged: u64,
    /// How many payloads the peer is known to have sent.
    pub sighted: u64,
    /// The peer resumed, in the middle, a stream that began on a link which we no longer have.
    pub headless: bool,
    pub trouble: Trouble,
    /// How many payloads in a row came twice, and how many had been received at the last duplicate.
    doubled: u8,
    doubled_at: u8,
}

/// Why the expected payload has not been accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Trouble {
    None,
    /// It is missing, and those after it are held.
    Holding,
    /// It is missing, and those after it are refused.
    Gap,
    Full,
}

impl Receiver {
    pub const fn new() -> Self {
        Self {
            first: PacketId(0),
            queue: Queue::EMPTY,
            held: Held::NOTHING,
            marks: 0,
            received: Tally::ZERO,
            discarded: 0,
            serial: PacketId(0),
            acknowledged: 0,
            sighted: 0,
            headless: false,
            trouble: Trouble::None,
            doubled: 0,
            doubled_at: 0,
        }
    }

    pub fn begin_at(&mut self, first: PacketId) {
        *self = Self { first, ..Self::new() };
    }

    #[inline]
    pub fn expected(&self) -> PacketId {
        self.first.plus(self.received.packets)
    }

    /// Whether `id` is the expected one, or has been.
    pub fn has_reached(&self, id: PacketId) -> bool {
        u64::try_from(self.expected().since(id)).is_ok_and(|age| age <= self.received.packets)
    }

    pub fn next_to_acknowledge(&self) -> PacketId {
        self.first.plus(self.acknowledged)
    }

    /// Notes an ACK of `next_to_acknowledge`, and returns whether more are owed.
    pub fn acknowledge_one(&mut self) -> bool {
        self.acknowledged += 1;
        self.acknowledged < self.received.packets
    }

    /// Notes that the peer has sent everything before `end`.
    pub fn sight(&mut self, end: PacketId) {
        let lead = u64::try_from(end.since(self.expected())).unwrap_or(0);
        self.sighted = self.sighted.max(self.received.packets + lead);
    }

    pub fn misses_data(&self) -> bool {
        self.sighted > self.received.packets
    }

    /// Notes a duplicate, and returns whether it completes a run of them.
    fn completes_doubled_run(&mut self) -> bool {
        let at = self.received.packets as u8;
        let continues = at.wrapping_sub(core::mem::replace(&mut self.doubled_at, at)) <= 1;
        self.doubled = if continues { (self.doubled + 1) % (DOUBLED_RUN + 1) } else { 1 };
        self.doubled == 0
    }
}

impl Link {
    pub(super) fn on_payload(
        &mut self,
        header: &Header,
        data: &[u8],
        ecn: Ecn,
        cx: &mut Context<impl Packets>,
    ) {
        let is_marked = ecn == Ecn::Congested && self.handshake.selective;
        self.receiver.marks = self.receiver.marks.wrapping_add(is_marked.into());
        // A frame that was overtaken says nothing about what the sender is doing now.
        let mut newest = true;
        if self.is_extended() {
            newest = header.rx_id.since(self.receiver.serial) >= 0;
            if newest {
                self.receiver.serial = header.rx_id;
            }
        } else if !self.vet_plain_payload(header, cx) {
            return;
        }
        let lead = header.tx_id.since(self.receiver.expected());
        if lead > 0 && self.receiver.trouble == Trouble::Gap && !self.is_extended() {
            // The reference module drops a payload that is refused for long enough, and goes on.
            if cx.now >= self.timers.last_active.saturating_add(cx.timeouts.give_up) {
                return self.abort(CloseReason::TimedOut, cx);
            }
        } else {
            self.timers.last_active = cx.now;
        }
        if lead < 0 {
            return self.on_duplicate(header, cx);
        }
        if self.awaits_data_to_close() {
            self.timers.waiting_since = cx.now;
        }
        if lead > 0 && self.handshake.selective && self.hold(header.tx_id, data, cx) {
            self.owed |= Owed::ACK;
        } else if lead > 0 || self.holds_data_for_close() {
            cx.stats.dropped.out_of_order += 1;
            self.refuse(header, Trouble::Gap, newest);
        } else if self.store(data, cx) {
            let trouble = self.receiver.trouble;
            self.accept(data.len());
            if !self.receiver.held.is_empty() {
                self.release_held(trouble, cx);
            }
            if newest {
                self.owed.remove(Owed::NACK | Owed::NACK_FULL);
            }
        } else {
            cx.stats.dropped.buffer_full += 1;
            self.refuse(header, Trouble::Full, newest);
        }
    }

    /// Keeps a payload that came early, and says whether it has it. After one is refused all are,
    /// until the sender has gone back for it.
    fn hold(&mut self, id: PacketId, data: &[u8], cx: &mut Context<impl Packets>) -> bool {
        let receiver = &mut self.receiver;
        if matches!(receiver.trouble, Trouble::Gap | Trouble::Full)
            || id.since(receiver.expected()) >= u16::MAX.into()
        {
            return false;
        }
        match receiver.held.insert(id, data, &receiver.queue, &mut cx.receive) {
            Holding::Held => receiver.sight(id.next()),
            Holding::Duplicate => {
                cx.stats.dropped.duplicate += 1;
                receiver.discarded += 1;
            }
            Holding::NoRoom => return false,
        }
        receiver.trouble = Trouble::Holding;
        true
    }

    /// `trouble` is what there was before a gap was filled.
    fn release_held(&mut self, trouble: Trouble, cx: &mut Context<impl Packets>) {
        let receiver = &mut self.receiver;
        let run = receiver.held.release(receiver.expected(), &mut receiver.queue, &mut cx.receive);
        receiver.received.packets += run.packets;
        receiver.received.bytes += run.bytes;
        receiver.trouble = match trouble {
            Trouble::Gap | Trouble::Full => Trouble::Gap,
            _ if receiver.held.is_empty() => Trouble::None,
            _ => Trouble::Holding,
        };
    }

    /// Whether `packet`, for which `is_steady_for` holds, is simply the next payload. Then
    /// `accept_in_flow` does all that `handle` would, and no deadline comes nearer.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_next_payload(&self, packet: &Packet<'_>) -> bool {
        let header = &packet.header;
        header.opcode == Opcode::Payload
            && !packet.payload.is_empty()
            && header.tx_id == self.receiver.expected()
            && header.rx_id.since(self.receiver.serial) >= 0
            && self.receiver.trouble == Trouble::None
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn accept_in_flow(&mut self, packet: &Packet<'_>, cx: &Context<impl Packets>) {
        self.receiver.serial = packet.header.rx_id;
        (self.timers.last_active, self.timers.last_heard) = (cx.now, cx.now);
        self.accept(packet.payload.len());
    }

    /// Copies a payload to the receive buffer, if the link may have the room.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn store(&mut self, data: &[u8], cx: &mut Context<impl Packets>) -> bool {
        let admitted = cx.receive.admits(&self.receiver.queue);
        if admitted {
            cx.receive
                .push(&mut self.receiver.queue, data.len(), |slot| slot.copy_from_slice(data));
        }
        admitted
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn accept(&mut self, len: usize) {
        self.receiver.received.count(len);
        self.receiver.trouble = Trouble::None;
        self.owed |= Owed::ACK;
    }

    /// The specification NACKs new data until our CLOSE is answered. Other peers need no such
    /// pause.
    #[inline]
    fn holds_data_for_close(&self) -> bool {
        self.dialect == Dialect::Specification && self.awaits_only_close_ack()
    }

    fn refuse(&mut self, header: &Header, cause: Trouble, newest: bool) {
        let extended = self.is_extended();
        let receiver = &mut self.receiver;
        receiver.discarded += 1;
        receiver.sight(header.tx_id.next());
        let is_news =
            matches!(receiver.trouble, Trouble::None | Trouble::Holding) || cause == Trouble::Full;
        if is_news {
            receiver.trouble = cause;
        }
        // An extended sender replays once however many NACKs arrive, so repeating them is free
        // cover for a lost one. Other senders replay for each.
        let answer = if extended { newest } else { is_news };
        if answer {
            self.owed.remove(Owed::NACK | Owed::NACK_FULL);
            self.owed |=
                if receiver.trouble == Trouble::Full { Owed::NACK_FULL } else { Owed::NACK };
        }
    }

    fn on_duplicate(&mut self, header: &Header, cx: &mut Context<impl Packets>) {
        cx.stats.dropped.duplicate += 1;
        self.receiver.discarded += 1;
        let answer = match self.dialect {
            Dialect::Extended => return self.owed |= Owed::ACK,
            // The module repeats only its latest ID. An older one is a stray, or comes from a
            // restart that our OPEN hid, and then an ACK would lose new data.
            Dialect::Reference
                if self.handshake.confirmed && header.tx_id.next() != self.receiver.expected() =>
            {
                false
            }
            Dialect::Reference => !self.receiver.completes_doubled_run(),
            Dialect::Specification | Dialect::Unknown => true,
        };
        let has_had_ack = header.tx_id.since(self.receiver.next_to_acknowledge()) < 0;
        if answer && has_had_ack {
            cx.echo(self.route(), &Header { tag: None, ..*header }, Opcode::Ack);
        }
    }

    #[inline]
    pub fn has_unread(&self) -> bool {
        !self.receiver.queue.is_empty()
    }

    /// Takes the oldest unread payload, given `has_unread`, and returns its slot.
    #[inline]
    pub fn read(&mut self, cx: &mut Context<impl Packets>) -> u32 {
        let receiver = &mut self.receiver;
        let slot = cx.receive.pop(&mut receiver.queue);
        // Calling the sender back any sooner would have most of its window refused again.
        if receiver.trouble == Trouble::Full
            && receiver.queue.len() < cx.receive.free()
            && self.state != State::Closed
        {
            receiver.trouble = Trouble::Gap;
            self.timers.last_active = cx.now;
            self.owed.remove(Owed::NACK_FULL);
            self.owed |= Owed::NACK;
        }
        slot
    }
}
