//! The application's verbs.

use core::ops::Range;

use super::link::Phase;
use super::map::Span;
use super::{Barrier, NetworkEvent, Node, ReadError, WriteError};
use crate::wire::{EventKind, MAX_WHOLE_WRITE, Record};
use crate::{NodeId, Storage};

impl<S: Storage> Node<S> {
    /// Writes to this node's memory, and queues the write for all others.
    ///
    /// A write of up to [`MAX_WHOLE_WRITE`] bytes is seen whole or not at all. A longer one is seen
    /// in pieces, which end at addresses that are multiples of 1,024. In shared memory, it stands
    /// for every word that it touches: of two writes at once to different bytes of a word, one is
    /// undone.
    ///
    /// # Errors
    /// If it is not allowed, or must wait: see [`WriteError`]. Nothing is written then.
    #[inline]
    pub fn write(&mut self, address: usize, bytes: &[u8]) -> Result<(), WriteError> {
        self.end_of(address, bytes.len()).ok_or(WriteError::OutOfRange)?;
        if bytes.is_empty() {
            return Ok(());
        }
        let span = self.mirror.map.find(address, bytes.len()).ok_or(WriteError::CrossesRegions)?;
        if let Some(owner) = span.owner.filter(|&owner| owner != self.config.id) {
            return Err(WriteError::NotOwner(owner));
        }
        if bytes.len() <= MAX_WHOLE_WRITE {
            self.admit(bytes.len() + Record::MAX_OVERHEAD, 1)?;
            self.log.append(self.mirror.write(self.config.id, &span, bytes));
        } else {
            self.write_in_pieces(&span, bytes)?;
        }
        self.note_queued();
        Ok(())
    }

    /// Bytes of this node's memory. They show each write whole, and each node's writes in order.
    ///
    /// # Errors
    /// If they are out of range, or are catching up and could break that promise.
    #[inline]
    pub fn read(&self, address: usize, len: usize) -> Result<&[u8], ReadError> {
        let end = self.end_of(address, len).ok_or(ReadError::OutOfRange)?;
        let is_all_whole = self.peers.is_whole() && !self.catch_up.tears_shared();
        let is_readable = || {
            let mut spans =
                self.mirror.map.spans_from(address).take_while(|span| span.bytes.start < end);
            spans.all(|span| span.owner.is_some_and(|owner| !self.peers.torn().contains(owner)))
        };
        let is_ready = self.has_joined() && (is_all_whole || is_readable());
        is_ready.then(|| &self.mirror.memory[address..end]).ok_or(ReadError::CatchingUp)
    }

    /// All of this node's memory as it is, even while it is catching up.
    pub fn memory(&self) -> &[u8] {
        &self.mirror.memory
    }

    /// Sends an event to one node, or with `None` to all others. It follows this node's earlier
    /// writes.
    ///
    /// # Errors
    /// If it is for this node, or must wait.
    pub fn send_event(
        &mut self,
        kind: EventKind,
        to: Option<NodeId>,
        data: u32,
    ) -> Result<(), WriteError> {
        if to == Some(self.config.id) {
            return Err(WriteError::ToSelf);
        }
        let record = Record::Event { kind, to, data };
        self.admit(record.wire_len(), 1)?;
        self.log.append(record);
        self.note_queued();
        Ok(())
    }

    /// The oldest event of a kind, once all that its sender wrote before it is in the memory.
    pub fn recv_event(&mut self, kind: EventKind) -> Option<NetworkEvent> {
        self.inbox.pop(kind, self.is_deliverable())
    }

    /// Whether the node is connected, has caught up, and knows of no way in which its memory
    /// differs from the others', apart from frames that are on their way or being replayed.
    pub fn is_synced(&self) -> bool {
        let is_stalled = !(self.peers.sets.stalled & self.peers.sets.gaps).is_empty();
        self.link.phase == Phase::Settled && self.is_at_rest() && !is_stalled
    }

    /// Whether a port hears a hub or a node. In a ring, whether this node's frames come back.
    pub fn is_connected(&self) -> bool {
        self.link.phase >= Phase::Listening
    }

    /// Asks for `BarrierPassed` once every node that is heard has this node's writes so far, and
    /// this node has theirs. They may not yet be in sync themselves. Like a write, it claims the
    /// node's regions. A second call takes the place of the first.
    pub fn barrier(&mut self) {
        self.barrier = Barrier::Wanted;
    }

    /// Asks for `RingChecked`: whether a frame sent from now on comes back within `silent_after`.
    /// In a star, it is whether anything is heard.
    pub fn check_ring(&mut self, now: core::time::Duration) {
        self.advance(now);
        self.link.start_check(self.now, self.voice.header.serial, &self.config);
        self.beacons.is_due = true;
    }

    /// The other nodes that are heard, in order.
    pub fn peers(&self) -> impl Iterator<Item = NodeId> + use<S> {
        self.peers.sets.live.iter()
    }

    #[inline(never)]
    fn write_in_pieces(&mut self, span: &Span, bytes: &[u8]) -> Result<(), WriteError> {
        let Range { start: address, end } = span.bytes;
        let pieces = address / MAX_WHOLE_WRITE..end.div_ceil(MAX_WHOLE_WRITE);
        if pieces.len() > self.config.log_frames {
            let in_pieces = self.config.log_frames * MAX_WHOLE_WRITE - address % MAX_WHOLE_WRITE;
            return Err(WriteError::TooLong { max: in_pieces.max(MAX_WHOLE_WRITE) });
        }
        self.admit(bytes.len(), pieces.len())?;
        for start in pieces.map(|piece| piece * MAX_WHOLE_WRITE) {
            let piece = start.max(address)..end.min(start + MAX_WHOLE_WRITE);
            let bytes = &bytes[piece.start - address..piece.end - address];
            self.log.append(self.mirror.write(self.config.id, &span.part(piece), bytes));
        }
        Ok(())
    }

    #[inline]
    fn end_of(&self, address: usize, len: usize) -> Option<usize> {
        address.checked_add(len).filter(|&end| end <= self.config.size)
    }

    #[inline]
    fn has_joined(&self) -> bool {
        self.peers.has_joined || self.may_begin()
    }

    /// Whether a sender's events may be seen.
    pub(super) fn is_deliverable(&self) -> impl Fn(NodeId) -> bool + use<S> {
        let (has_joined, torn) = (self.has_joined(), self.peers.torn());
        move |sender| has_joined && !torn.contains(sender)
    }

    fn is_at_rest(&self) -> bool {
        self.peers.is_whole()
            && self.peers.sets.differing.is_empty()
            && self.catch_up.is_idle()
            && self.doubtful_until.is_none()
    }

    /// A first write on stale memory would undo newer bytes, and claim the node's regions as they
    /// are.
    pub(super) fn may_begin(&self) -> bool {
        matches!(self.link.phase, Phase::Alone | Phase::Settled) && self.is_at_rest()
    }

    /// For records of `len` bytes in all, which take at most `frames` new frames.
    #[inline]
    pub(super) fn has_room(&self, len: usize, frames: usize) -> bool {
        self.log.newest_has_room(len) && frames == 1
            || self.log.room_at(frames).is_some_and(|time| time <= self.now)
    }

    #[inline(always)]
    fn admit(&mut self, len: usize, frames: usize) -> Result<(), WriteError> {
        let error = if self.base.is_none() && !self.may_begin() {
            WriteError::Joining
        } else if !self.has_room(len, frames) {
            WriteError::BufferFull
        } else {
            self.begin();
            return Ok(());
        };
        self.refused_frames = Some(frames);
        Err(error)
    }

    #[inline]
    pub(super) fn begin(&mut self) {
        if self.base.is_none() {
            self.base = Some(self.peers.begin(self.config.id, self.voice.header.boot));
            (self.peers.has_joined, self.beacons.is_due, self.turn) = (true, true, 0);
        }
    }

    #[inline]
    pub(super) fn note_queued(&mut self) {
        self.peers.set_next(self.config.id, self.log.queued);
    }
}
