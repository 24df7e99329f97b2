//! Following other nodes' streams: applying their frames in order, a transaction at a time.

use super::clock::Clock;
use super::hash::boot_hash;
use super::inbox::{EventCounts, Inbox};
use super::mirror::{Mirror, Source};
use super::peers::{Adjacency, Peers, ReplicaState, Stream, StreamState};
use super::pending::Topic;
use super::reorder::Held;
use super::{Node, Stats};
use crate::trace::trace;
use crate::wire::{Data, History, Partial, Progress, Record, Stamp, Version};
use crate::{BootId, NodeId, Storage};

/// The parts of a node that a frame changes. They leave out the pool, where the frame may lie.
struct Applier<'a, S: Storage> {
    mirror: &'a mut Mirror<S>,
    peers: &'a mut Peers<S>,
    inbox: &'a mut Inbox,
    stats: &'a mut Stats,
    clock: &'a mut Clock,
    id: NodeId,
}

macro_rules! applier {
    ($node:ident) => {
        Applier {
            mirror: &mut $node.mirror,
            peers: &mut $node.peers,
            inbox: &mut $node.inbox,
            stats: &mut $node.stats,
            clock: &mut $node.clock,
            id: $node.config.id,
        }
    };
}

impl<S: Storage> Applier<'_, S> {
    /// Applies the next frame of a stream.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn apply(mut self, from: NodeId, frame: Held<'_>) {
        let slot = &self.peers[from];
        // A copy may have brought its writes already, but never its events.
        let is_copied =
            slot.replica.head_of(slot.stream.boot).is_some_and(|head| frame.number < head.next);
        let mut newest = 0;
        for record in frame.records.iter() {
            match record {
                Record::Write { .. } if is_copied => {}
                Record::Write { address, clock, bytes } => {
                    newest = clock & Stamp::MAX_CLOCK;
                    self.write(from, address as usize, newest, bytes);
                }
                Record::Event { kind, to, data } if to.is_none_or(|to| to == self.id) => {
                    self.stats.events_dropped += u64::from(!self.inbox.push(kind, from, data));
                }
                Record::Event { .. } => {}
            }
        }
        self.clock.observe(newest);
        let slot = &mut self.peers[from];
        let (stream, replica) = (&mut slot.stream, &mut slot.replica);
        stream.next = frame.number.saturating_add(1);
        if frame.continues {
            replica.shown = replica.shown.max(newest);
        } else {
            stream.committed = stream.next;
            replica.clock = replica.clock.max(newest);
            if let (Some(head), None, false) =
                (&mut replica.whole.head, &replica.skipped, is_copied)
            {
                head.next = stream.next;
            }
        }
    }

    /// Of a write that a larger memory had room for, the part that fits is still made.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn write(&mut self, from: NodeId, address: usize, clock: u64, bytes: &[u8]) {
        let size = self.mirror.memory.len();
        let Some(span) = self.mirror.map.span_at(address) else { return self.refuse(from) };
        let (room, owner) = (span.end - address, span.owner);
        if owner.is_some_and(|owner| owner != from) {
            return self.refuse(from);
        }
        let mut fitting = bytes;
        if bytes.len() > room {
            self.refuse(from);
            fitting = &bytes[..if address + room == size { room } else { 0 }];
        }
        if fitting.is_empty() {
            return;
        }
        let range = address..address + fitting.len();
        self.mirror.changes.note(&range);
        if owner.is_some() {
            let slot = &self.peers[from];
            let skips = slot.replica.skipped.as_ref().map(|_| slot.replica.skips);
            let source = Source { boot_hash: slot.boot_hash, skips };
            self.mirror.write_owned(address, fitting, clock, source);
        } else {
            let (stamp, skips) = (Stamp::new(clock, from), self.peers.open_skips());
            self.mirror.write_shared(address, fitting, stamp, false, skips);
        }
    }

    #[cold]
    fn refuse(&mut self, from: NodeId) {
        self.stats.refused_writes += 1;
        self.peers.pending.push(Topic::Refused, from);
    }
}

impl<S: Storage> Node<S> {
    #[inline]
    pub(super) fn on_data(&mut self, from: NodeId, boot: BootId, data: Data<'_>) {
        let slot = &mut self.peers[from];
        let stream = &mut slot.stream;
        if stream.boot != boot || !stream.is_live() {
            // Only a beacon says what the stream starts from.
            return self.feedback.ask_for_beacon(from);
        }
        stream.ack_every = data.ack_every;
        self.feedback.count_frame();
        let is_in_step = data.number == stream.next
            && data.number >= stream.known
            && !data.continues
            && stream.state == StreamState::Following
            && matches!(slot.replica.state, ReplicaState::Current)
            && self.inbox.has_room_for_any_frame();
        if !is_in_step {
            return self.on_data_out_of_step(from, data);
        }
        stream.known = data.number.saturating_add(1);
        // Between the first frame and the one that the writer wants acknowledged, nothing is to do.
        let unacked = data.number.wrapping_sub(stream.acked);
        let is_routine = (1..u64::from(data.ack_every).saturating_sub(1)).contains(&unacked);
        self.apply_now(from, data);
        self.flow.count_frame(self.now, from, &mut self.peers, &self.config);
        if !is_routine || self.feedback.is_awaited() {
            self.note_progress(from);
        }
    }

    fn note_progress(&mut self, from: NodeId) {
        self.feedback.note_progress(self.now, from, &self.peers[from].stream, &self.flow);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn apply_now(&mut self, from: NodeId, data: Data<'_>) {
        let frame = Held { number: data.number, continues: data.continues, records: data.records };
        applier!(self).apply(from, frame);
    }

    #[inline(never)]
    fn on_data_out_of_step(&mut self, from: NodeId, data: Data<'_>) {
        self.inbox.review();
        let reach = self.pool.reach(self.peers.index.gaps.len());
        let stream = &mut self.peers[from].stream;
        let is_joined = stream.state != StreamState::Unjoined;
        if data.number < stream.received() {
            self.stats.duplicates += 1;
            return;
        }
        if data.number > stream.known && stream.state == StreamState::Following {
            self.feedback.is_due = true;
        }
        let is_new = data.number >= stream.known;
        if !is_new {
            self.feedback.retries = 0;
        }
        stream.known = stream.known.max(data.number.saturating_add(1));
        stream.arrived = stream.arrived.max(data.number.saturating_add(1));
        if is_joined && data.number == stream.received() {
            stream.enter(StreamState::Following, from);
            let may_go_at_once =
                stream.ready.len == 0 && !data.continues && self.inbox.has_room_for_any_frame();
            if !may_go_at_once && !self.pool.is_full() {
                stream.hold(data, &mut self.pool, reach);
            } else if may_go_at_once || !self.is_kept_out_by_events(from, data) {
                // With no room to hold a transaction, it is applied as it comes, and reads wait.
                while self.apply_front(from) {}
                self.apply_now(from, data);
            }
        } else if !stream.hold(data, &mut self.pool, reach) {
            self.stats.duplicates += 1;
        }
        if is_new {
            self.flow.count_frame(self.now, from, &mut self.peers, &self.config);
        }
        self.deliver(from);
    }

    /// Whether a frame that cannot be held must wait for the application to take events, and so be
    /// sent again.
    fn is_kept_out_by_events(&mut self, from: NodeId, data: Data<'_>) -> bool {
        let stream = &self.peers[from].stream;
        let would_tear =
            stream.committed == stream.next && (data.continues || stream.ready.len > 0);
        let event_counts = EventCounts::of(data.records, self.config.id);
        let is_deliverable = self.is_deliverable();
        stream.complete > 0
            || would_tear && !self.inbox.waiting.is_empty()
            || !self.inbox.admit(self.now, from, event_counts, is_deliverable, &self.config)
    }

    /// Applies the transactions that have arrived whole, as far as there is room for their events.
    pub(super) fn deliver(&mut self, from: NodeId) {
        self.inbox.dequeue(from);
        let stream = &mut self.peers[from].stream;
        if stream.state == StreamState::Following {
            stream.promote(&mut self.pool);
            while self.peers[from].stream.complete > 0 {
                if !self.admit_events(from) {
                    break;
                }
                self.apply_front(from);
                while self.peers[from].stream.committed != self.peers[from].stream.next
                    && self.apply_front(from)
                {}
            }
        }
        self.note_progress(from);
        self.peers.transition(self.now, from);
    }

    /// Whether the next transaction's events may be queued. If not, the stream waits for its turn.
    fn admit_events(&mut self, from: NodeId) -> bool {
        if self.inbox.has_room_for_any_frame() {
            return true;
        }
        let last = self.pool.frames(&self.peers[from].stream.ready).find(|held| !held.continues);
        let event_counts =
            last.map(|last| EventCounts::of(last.records, self.config.id)).unwrap_or_default();
        let is_admitted =
            self.inbox.admit(self.now, from, event_counts, self.is_deliverable(), &self.config);
        if !is_admitted {
            self.inbox.enqueue(from, event_counts);
        }
        is_admitted
    }

    /// Applies the first frame that is ready. Returns whether there was one.
    fn apply_front(&mut self, from: NodeId) -> bool {
        let Some(frame) = self.pool.front(&self.peers[from].stream.ready) else { return false };
        applier!(self).apply(from, frame);
        let stream = &mut self.peers[from].stream;
        self.pool.free_front(&mut stream.ready);
        stream.complete = stream.complete.saturating_sub(1);
        true
    }

    /// Takes a writer's beacon. `is_first` says that it is the first since the node was found.
    pub(super) fn on_progress(
        &mut self,
        from: NodeId,
        boot: BootId,
        progress: Progress,
        time: u64,
        is_first: bool,
    ) {
        let slot = &self.peers[from];
        if slot.stream.boot != boot || slot.boot_hash == 0 {
            // Events from before this node was listening are not for it.
            let was_listening = !is_first || progress.sent == 0;
            self.end_stream(from);
            self.open_stream(from, boot, progress, was_listening);
        }
        let slot = &mut self.peers[from];
        let (stream, replica) = (&mut slot.stream, &mut slot.replica);
        if stream.state == StreamState::Ended {
            let is_joined = replica.skipped.is_some_and(|skipped| skipped.version.boot == boot)
                && stream.next > 0;
            let state = if is_joined { StreamState::Following } else { StreamState::Unjoined };
            stream.enter(state, from);
        }
        replica.whole = replica.whole.headed_by(boot);
        stream.epoch = progress.epoch;
        stream.oldest = progress.oldest;
        if progress.sent > stream.known {
            stream.known = progress.sent;
            self.feedback.is_due |= stream.state == StreamState::Following;
        }
        let is_up_to_date =
            |head: Version| head.epoch >= progress.epoch && head.next >= progress.queued;
        if replica.head_of(boot).is_some_and(is_up_to_date) {
            replica.clock = replica.clock.max(time);
        }
        self.align_stream(from);
    }

    /// The stream before it must have been ended.
    #[inline(never)]
    fn open_stream(&mut self, from: NodeId, boot: BootId, progress: Progress, was_listening: bool) {
        trace!("node {} writes as boot {}", from.0, boot.0);
        if self.peers[from].boot_hash != 0
            || self.peers[from].replica.whole.head.is_some_and(|head| head.boot != boot)
        {
            self.give_up_on_shown(from);
        }
        let slot = &mut self.peers[from];
        let old = slot.stream.advertised();
        let is_kept =
            slot.replica.whole.covers(old) || progress.base.is_some_and(|base| base.covers(old));
        let mut is_lost = old.next > 0 && !is_kept;
        if let Some(applied) = slot.skipped_so_far() {
            is_lost |= slot.replica.add_partial(applied) && !applied.is_lost;
        }
        slot.stream = Stream::new(boot, StreamState::Unjoined);
        slot.boot_hash = boot_hash(boot);

        let whole = slot.replica.whole;
        let has_base = match (whole.head, progress.base) {
            (Some(head), Some(base)) => head.covers(base),
            (head, base) => head == base,
        };
        let is_at_start = progress.epoch == 0 && progress.oldest == 0 && was_listening;
        if is_at_start && has_base && whole.fork.is_none() && slot.replica.skipped.is_none() {
            slot.replica.is_fork_lost = false;
            slot.replica.whole = History {
                head: Some(Version { boot, epoch: 0, next: 0 }),
                base: progress.base,
                fork: whole.head.filter(|_| whole.head != progress.base),
            };
        }
        if is_lost {
            self.report_lost(from);
        }
    }

    /// Moves a stream that cannot go on by itself to the point up to which the memory is whole, and
    /// notes whether it can go on from there.
    pub(super) fn align_stream(&mut self, node: NodeId) {
        let slot = &mut self.peers[node];
        let stream = &mut slot.stream;
        let is_past_replay = |stream: &Stream| stream.received() < stream.oldest;
        if stream.state == StreamState::Following && is_past_replay(stream) {
            stream.enter(StreamState::Stalled, node);
        }
        match (slot.replica.head_of(stream.boot), stream.state) {
            (_, StreamState::Following) | (None, _) => {}
            (Some(head), StreamState::Unjoined) => self.skip_stream(node, head.next),
            (Some(head), _) if head.next > stream.next => self.skip_stream(node, head.next),
            _ => {}
        }
        self.deliver(node);
    }

    /// Takes up a stream at a later frame, whose earlier writes the memory holds or will be given.
    pub(super) fn skip_stream(&mut self, node: NodeId, next: u64) {
        let stream = &mut self.peers[node].stream;
        let has_missed = next > stream.next && (self.has_joined || stream.next > 0);
        if next > stream.next {
            trace!("the stream of node {} skips from frame {} to {}", node.0, stream.next, next);
            stream.skip_to(next, &mut self.pool);
        }
        if stream.is_live() {
            let can_follow = stream.received() >= stream.oldest;
            let state = if can_follow { StreamState::Following } else { StreamState::Stalled };
            stream.enter(state, node);
            self.feedback.acknowledge_soon(self.now, node);
        }
        if has_missed {
            self.peers.pending.push(Topic::Missed, node);
        }
    }

    /// Notes that a stream goes on from a version that a copy is about to bring.
    pub(super) fn skip_ahead_of_copy(&mut self, node: NodeId, version: Version) {
        self.peers.skips = self.peers.skips.wrapping_add(1).max(1);
        self.peers.revision = self.peers.revision.wrapping_add(1);
        let replica = &mut self.peers[node].replica;
        replica.skips = replica.skips.wrapping_add(1).max(1);
        replica.skipped = Some(Partial { version, is_lost: false });
        self.skip_stream(node, version.next);
        self.deliver(node);
    }

    /// The writer is no longer heard. What has arrived whole is applied, and the rest is dropped.
    pub(super) fn end_stream(&mut self, node: NodeId) {
        while self.peers[node].stream.complete > 0 {
            self.apply_front(node);
        }
        self.inbox.dequeue(node);
        let stream = &mut self.peers[node].stream;
        stream.release_frames(&mut self.pool);
        stream.enter(StreamState::Ended, node);
    }

    /// Finds the streams whose missing frames are late, or will not come.
    pub(super) fn find_stalled_streams(&mut self) {
        for node in self.peers.index.gaps.iter() {
            let slot = &mut self.peers[node];
            let timeout = slot.presence.timeout(&self.config);
            let is_late = slot.stream.is_late(self.now, timeout);
            if slot.stream.is_overdue(self.now, timeout, self.inbox.waiting.is_empty())
                || slot.presence.adjacency == Adjacency::OneWay
            {
                slot.stream.enter(StreamState::Stalled, node);
                self.align_stream(node);
            }
            let is_following = self.peers[node].stream.state == StreamState::Following;
            self.peers.index.late.set(node, is_late && is_following);
        }
    }

    /// Events that wait may follow the writes that are lost, so they go too.
    pub(super) fn report_lost(&mut self, node: NodeId) {
        self.peers.pending.push(Topic::Lost, node);
        if self.peers.index.torn.contains(node) {
            self.inbox.drop_from(node);
        }
    }
}
