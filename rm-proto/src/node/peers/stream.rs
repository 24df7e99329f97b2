//! Following a node's stream of frames.
//!
//! Frames are applied in order, and lost ones are asked for. Where they cannot be had, the stream
//! jumps past them and leaves debts, which are paid by copying memory from another mirror.

use super::Peers;
use crate::node::mirror::mix;
use crate::node::set::NodeSet;
use crate::time::{Nanos, after};
use crate::wire::{Beacon, Gap, Holding, HoldingState, Position};
use crate::{BootId, NodeId, Storage};

/// How far past a lost frame others are held and asked for.
const WINDOW: u64 = 64;

#[derive(Debug, Clone, Copy)]
pub(in crate::node) struct Stream {
    pub position: Position,
    /// The frames before this are known to exist.
    pub(super) known: u64,
    /// Those that are missing before this have been asked for.
    asked: u64,
    /// A bit for each frame that is held, with the next as the lowest.
    held: u64,
    /// The memory may show parts of the frames before this.
    pub(super) whole_at: u64,
    /// Debts are for the frames before this.
    pub jumped_to: u64,
    /// The frame that a gap was last seen to start at, and since when.
    waiting: Option<(u64, Nanos)>,
}

impl Stream {
    pub const fn at(position: Position) -> Self {
        Self {
            position,
            known: position.next,
            asked: 0,
            held: 0,
            whole_at: position.next,
            jumped_to: position.next,
            waiting: None,
        }
    }

    #[inline]
    pub fn holds(&self, number: u64) -> bool {
        let offset = number.wrapping_sub(self.position.next);
        offset < WINDOW && self.held >> offset & 1 != 0
    }

    /// Whether a frame is the next, and there is nothing to mend.
    #[inline]
    pub fn is_in_step(&self, number: u64) -> bool {
        number == self.position.next && self.known.max(self.whole_at) <= number && self.held == 0
    }

    pub fn hold(&mut self, number: u64) {
        self.held |= 1 << (number - self.position.next);
    }
}

/// Where a frame falls in its stream.
pub(in crate::node) enum Arrival {
    Next,
    Early,
    TooEarly,
    Duplicate,
}

fn position_digest(node: NodeId, Position { generation, boot, next }: Position) -> u64 {
    // Boot IDs may be small numbers, which must not cancel against node IDs.
    let stream = mix(boot.0) ^ (u64::from(generation) << 8 | u64::from(node.0));
    mix(mix(stream) ^ next)
}

impl<S: Storage> Peers<S> {
    #[inline]
    pub fn set_next(&mut self, node: NodeId, next: u64) {
        self[node].stream.position.next = next;
        self.undigested.insert(node);
    }

    /// Of all positions.
    pub fn digest(&mut self) -> u64 {
        while let Some(node) = self.undigested.pop() {
            let position = self[node].stream.position;
            let share =
                if position == Position::START { 0 } else { position_digest(node, position) };
            self.digest ^= core::mem::replace(&mut self[node].digest, share) ^ share;
        }
        self.digest
    }

    pub fn holding(&self, node: NodeId) -> Holding {
        let Stream { position, whole_at, .. } = self[node].stream;
        let position = Position { next: position.next.max(whole_at), ..position };
        let state = match (self.torn().contains(node), self.sets.hazy.contains(node)) {
            (true, _) => HoldingState::Partial,
            (_, true) => HoldingState::AtLeast,
            _ => HoldingState::Exact,
        };
        Holding::new(node, position, state)
    }

    #[inline]
    pub fn arrive(&mut self, node: NodeId, number: u64) -> Arrival {
        let stream = &mut self[node].stream;
        stream.known = stream.known.max(number.saturating_add(1));
        match number.checked_sub(stream.position.next) {
            Some(0) => Arrival::Next,
            Some(WINDOW..) => Arrival::TooEarly,
            Some(_) if !stream.holds(number) => Arrival::Early,
            _ => Arrival::Duplicate,
        }
    }

    /// Moves past the next frame. Returns the number of the one after, if that is held.
    #[inline]
    pub fn step(&mut self, node: NodeId) -> Option<u64> {
        let next = self[node].stream.position.next.saturating_add(1);
        self.set_next(node, next);
        self[node].stream.held >>= 1;
        self[node].stream.holds(next).then_some(next)
    }

    /// Brings the sets into line with a writer's stream.
    #[inline]
    pub fn review(&mut self, node: NodeId) {
        let Stream { position: Position { next, .. }, known, asked, whole_at, .. } =
            self[node].stream;
        self.sets.behind.set(node, next < whole_at);
        self.sets.gaps.set(node, next < known);
        if next.max(asked) < known && asked.saturating_sub(next) <= WINDOW / 2 {
            self.sets.to_ask.insert(node);
        }
    }

    /// Notes that what was copied from another mirror may show a writer's frames up to `next`.
    pub fn expect(&mut self, node: NodeId, next: u64) {
        let stream = &mut self[node].stream;
        stream.whole_at = stream.whole_at.max(next);
        self.review(node);
    }

    pub fn next_gap(&mut self) -> Option<Gap> {
        loop {
            let node = self.sets.to_ask.pop()?;
            if !self.sets.writers.contains(node) {
                return Some(Gap::new(node, 0, 0));
            }
            let stream = &mut self[node].stream;
            let next = stream.position.next;
            let before = |end: u64| ((1_u128 << end.saturating_sub(next).min(WINDOW)) - 1) as u64;
            let missing = before(stream.known) & !before(stream.asked) & !stream.held;
            stream.asked = stream.known.min(next.saturating_add(WINDOW));
            if missing != 0 {
                return Some(Gap::new(node, next, missing));
            }
        }
    }

    /// A writer that is heard may not hear. Its frames are then asked for only now and then.
    pub fn find_stalled(&mut self, now: Nanos, limit: Nanos) {
        self.sets.stalled = NodeSet::default();
        for node in self.sets.gaps.iter() {
            let stream = &mut self[node].stream;
            stream.waiting.take_if(|(frame, _)| *frame != stream.position.next);
            let (_, since) = *stream.waiting.get_or_insert((stream.position.next, now));
            self.sets.stalled.set(node, after(since, limit) <= now);
        }
        self.ask_again(self.sets.stalled);
    }

    pub fn ask_again(&mut self, nodes: NodeSet) {
        for node in nodes.iter() {
            self[node].stream.asked = 0;
            self.sets.to_ask.insert(node);
        }
    }

    /// Starts a stream at a position, as if all before it were in the memory.
    pub(super) fn restart(&mut self, node: NodeId, position: Position) {
        self.undigested.insert(node);
        self[node].stream = Stream::at(position);
        let sets = &mut self.sets;
        for set in [
            &mut sets.shared_debts,
            &mut sets.owned_debts,
            &mut sets.covered,
            &mut sets.behind,
            &mut sets.gaps,
        ] {
            set.remove(node);
        }
    }

    pub(super) fn jump(&mut self, node: NodeId, position: Position) {
        self.restart(node, position);
        self.sets.shared_debts.insert(node);
        self.sets.owned_debts.set(node, self.sets.owners.contains(node));
    }

    /// Starts this node's own stream. Returns its base.
    pub fn begin(&mut self, node: NodeId, boot: BootId) -> Position {
        let base = self[node].stream.position;
        self.restart(node, first_position(base, boot));
        self.enlist(node);
        base
    }

    /// Takes the beacon of a node that is writing. `is_first` says that none was heard from this
    /// boot.
    pub fn follow(
        &mut self,
        node: NodeId,
        boot: BootId,
        base: Position,
        beacon: &Beacon<'_>,
        is_first: bool,
    ) {
        let (ours, first) = (self[node].stream.position, first_position(base, boot));
        let is_torn = self.torn().contains(node);
        let mut is_seamless = true;
        if !ours.shares_stream(first) {
            if ours > base || (ours != Position::START && !ours.shares_stream(base)) {
                self.note_strays();
            }
            if ours > base && (is_torn || self.sets.owners.contains(node)) {
                self.note_loss(node);
            }
            let known = self[node].stream.known;
            if known > ours.next && (Position { next: known, ..ours }) > base {
                self.news.lost.insert(node);
            }
            // Events from before this node was listening are not for it.
            is_seamless = ours == base && !is_torn && !(is_first && beacon.sent > 0);
            self.restart(node, first);
        }
        if !is_seamless || self[node].stream.position.next < beacon.oldest {
            if self.has_joined || !is_first || ours != Position::START {
                self.news.missed.insert(node);
            }
            self.jump(node, Position { next: beacon.sent, ..first });
        }
        self.enlist(node);
        self[node].stream.known = beacon.sent;
        self.review(node);
    }

    fn enlist(&mut self, node: NodeId) {
        self.sets.writers.insert(node);
        self.sets.legacies.remove(node);
        self.sets.unsettled.remove(node);
        self.set_offer(node, None);
    }
}

fn first_position(base: Position, boot: BootId) -> Position {
    Position { generation: base.generation.saturating_add(1), boot, next: 0 }
}
