//! Anti-entropy: copies from other mirrors the writes that no stream will deliver.
//!
//! A node examines each peer whose digest of the version vector differs from its own, by asking for
//! the vector. If the vector names writes that the node lacks, the node compares the two memories
//! block by block and merges the blocks that differ. The streams continue meanwhile. Afterwards the
//! node holds every version that the vector named.
//!
//! When every peer has been examined, writes that are still missing are in no reachable mirror, and
//! are reported as lost.

mod copy;
mod donor;
mod offer;

pub(super) use copy::Session;
pub(super) use donor::Askers;

use super::Node;
use super::hash::mix;
use super::link::Phase;
use super::peers::{Adjacency, Comparison, ReplicaState, StreamState};
use super::set::NodeSet;
use crate::time::after;
use crate::trace::trace;
use crate::wire::Digests;
use crate::{NodeId, Storage};

/// Digests differ for a beacon interval whenever a node begins to write or falls silent. They are
/// given this many to agree again, or every node would examine every other.
const SETTLING_TICKS: u32 = 2;
/// While they keep changing, one peer is examined in this many.
const UNSETTLED_TICKS: u32 = 32;

#[derive(Debug)]
pub(super) struct AntiEntropy {
    pub session: Option<Session>,
    /// Donors take turns, so that one that never answers blocks no other.
    last_donor: NodeId,
    last_token: u16,
    /// The writers for whose sake a donor's offer has been passed over.
    awaited_writers: NodeSet,
    /// For how many ticks in a row some peer has been unexamined.
    unexamined_ticks: u32,
    /// This node's digest of the vector, and for how many ticks it has been that.
    last_digest: u64,
    steady_ticks: u32,
    /// This node's digests at a recent moment. Each beacon interval renews them twice: for its own
    /// beacon, and for the first from a peer, which is how busy nodes find a common moment.
    digests: Option<Digests>,
    may_renew_digests: bool,
    pub askers: Askers,
}

impl AntiEntropy {
    pub const EMPTY: Self = Self {
        session: None,
        last_donor: NodeId(0),
        last_token: 0,
        awaited_writers: NodeSet::EMPTY,
        unexamined_ticks: 0,
        last_digest: 0,
        steady_ticks: 0,
        digests: None,
        may_renew_digests: false,
        askers: Askers::EMPTY,
    };

    /// Nodes start with different donors.
    pub fn new(id: NodeId, first_token: u16) -> Self {
        Self { last_donor: id, last_token: first_token, ..Self::EMPTY }
    }
}

impl<S: Storage> Node<S> {
    /// What `Examined` would hold if the peer were examined now.
    fn comparison_key(&self, peer: NodeId) -> u64 {
        let theirs = self.peers[peer].advertised.map_or(0, |advertised| advertised.vector);
        mix(theirs) ^ self.peers.vector_digest()
    }

    /// Whether a writer can itself be asked for its writes.
    fn can_ask_writer(&self, node: NodeId) -> bool {
        self.peers[node].stream.is_live() && self.peers.index.two_way.contains(node)
    }

    /// Examines the peers again when a writer has gone whose writes this node had decided to copy
    /// from the writer itself.
    fn review_awaited_writers(&mut self) {
        let awaited = self.anti_entropy.awaited_writers;
        let remaining: NodeSet = awaited.iter().filter(|&node| self.can_ask_writer(node)).collect();
        if remaining != awaited && self.anti_entropy.session.is_none() {
            self.anti_entropy.awaited_writers = remaining;
            for peer in self.peers.met.iter() {
                if let Comparison::Examined(_) = self.peers[peer].comparison {
                    self.peers[peer].comparison = Comparison::Unexamined;
                }
            }
        }
    }

    /// Whether a peer that hears this node, or may soon, could have something that it lacks.
    fn is_unexamined(&self, peer: NodeId) -> bool {
        let slot = &self.peers[peer];
        let agrees =
            slot.advertised.is_some_and(|theirs| theirs.vector == self.peers.vector_digest());
        matches!(slot.presence.adjacency, Adjacency::TwoWay | Adjacency::Init { .. })
            && match slot.comparison {
                Comparison::Differs => true,
                Comparison::Examined(key) if key == self.comparison_key(peer) => false,
                _ => !agrees,
            }
    }

    pub(super) fn has_examined_all(&self) -> bool {
        self.anti_entropy.session.is_none()
            && !self.peers.index.heard.iter().any(|peer| self.is_unexamined(peer))
    }

    /// Whether the memory is just what the version vector says, and is not being added to by a copy.
    pub(super) fn is_quiescent(&self) -> bool {
        self.peers.index.needs_repair.is_empty()
            && !self.anti_entropy.session.as_ref().is_some_and(Session::is_copying)
    }

    pub(super) fn tick_anti_entropy(&mut self) {
        self.anti_entropy.askers.tick();
        self.flow.yields_to_copy = self.anti_entropy.askers.count() > 0;
        self.anti_entropy.may_renew_digests = true;
        self.check_session();
        self.review_awaited_writers();
        let has_examined_all = self.has_examined_all();
        let digest = self.peers.vector_digest();
        let state = &mut self.anti_entropy;
        let is_steady = core::mem::replace(&mut state.last_digest, digest) == digest;
        state.steady_ticks = if is_steady { state.steady_ticks.saturating_add(1) } else { 0 };
        state.unexamined_ticks =
            if has_examined_all { 0 } else { state.unexamined_ticks.wrapping_add(1) };
        self.settle();
        if has_examined_all && matches!(self.link.phase, Phase::Alone | Phase::Settled) {
            self.give_up_on_missing_writes();
        }
        let is_overdue =
            self.anti_entropy.unexamined_ticks % UNSETTLED_TICKS == UNSETTLED_TICKS - 1;
        if is_overdue || self.is_time_to_examine() {
            self.examine_next();
        }
    }

    fn is_time_to_examine(&self) -> bool {
        let AntiEntropy { unexamined_ticks, steady_ticks, .. } = self.anti_entropy;
        unexamined_ticks.min(steady_ticks) > SETTLING_TICKS
            || !self.peers.index.needs_repair.is_empty()
    }

    /// Notes that a donor has nothing more to give, nor has any peer with the same vector.
    fn note_examined(&mut self, donor: NodeId, key: u64) {
        // While something is missing, it matters how far each has got in the streams that it follows.
        let covers_equal_peers = self.peers.index.needs_repair.is_empty()
            && !self.peers[donor].has_less_memory_than(self.config.size);
        for peer in self.peers.index.two_way.iter() {
            let is_alike = peer == donor || covers_equal_peers && self.comparison_key(peer) == key;
            if is_alike && self.peers[peer].comparison != Comparison::Differs {
                self.peers[peer].comparison = Comparison::Examined(key);
            }
        }
    }

    /// Ends the joining, once nothing is known to be missing.
    fn settle(&mut self) {
        if self.link.phase == Phase::Examining && self.has_examined_all() {
            self.link.enter(Phase::Settled);
        }
    }

    #[inline(never)]
    fn examine_next(&mut self) {
        if self.anti_entropy.session.is_none() && self.link.phase >= Phase::Known {
            let peers = self.peers.index.two_way.iter_after(self.anti_entropy.last_donor);
            let donors = peers.filter(|&peer| self.is_unexamined(peer));
            // A smaller memory may have only a part of what its vector names, so it comes last.
            if let Some(donor) =
                donors.min_by_key(|&peer| self.peers[peer].has_less_memory_than(self.config.size))
            {
                self.anti_entropy.last_donor = donor;
                self.open_session(donor);
            }
        }
    }

    /// This node's digests, if they can be compared. Each call hashes only a little of the memory.
    #[inline(never)]
    pub(super) fn renew_digests(&mut self) -> Option<Digests> {
        let content = self.mirror.digest().filter(|_| self.is_quiescent());
        self.anti_entropy.digests =
            content.map(|content| Digests { versions: self.peers.versions_digest(), content });
        self.anti_entropy.digests
    }

    /// Finds a difference that the vectors do not show. Only folded stamps and lost writes leave one.
    pub(super) fn compare_content(&mut self, peer: NodeId, theirs: Digests) {
        if core::mem::take(&mut self.anti_entropy.may_renew_digests) {
            self.renew_digests();
        }
        let ours = self.anti_entropy.digests.filter(|ours| ours.versions == theirs.versions);
        let Some(ours) = ours else { return };
        let comparison = &mut self.peers[peer].comparison;
        if ours.content != theirs.content {
            trace!("node {} has the same versions, but other bytes", peer.0);
            *comparison = Comparison::Differs;
        } else if *comparison == Comparison::Differs {
            *comparison = Comparison::Unexamined;
        }
    }

    fn give_up_on_missing_writes(&mut self) {
        for node in self.peers.index.needs_repair.iter() {
            let slot = &self.peers[node];
            let (ReplicaState::Behind { since } | ReplicaState::Torn { since }) =
                slot.replica.state
            else {
                continue;
            };
            // A writer that hears can always give its own boot's writes.
            let can_ask_writer = self.can_ask_writer(node);
            let lacks_other_boot = (slot.replica.partials.iter().flatten())
                .any(|partial| !partial.is_lost && partial.version.boot != slot.stream.boot);
            let needs_other_mirror = lacks_other_boot || slot.replica.is_reconciling;
            if after(since, self.config.silent_after) <= self.now
                && (!can_ask_writer || needs_other_mirror)
            {
                self.give_up_on(node);
            }
        }
    }

    /// Gives up on copied writes that are known only by their clock, when a later boot takes over
    /// the ID. The later boot's clock cannot show whether the earlier boot's writes are complete.
    pub(super) fn give_up_on_shown(&mut self, node: NodeId) {
        let replica = &self.peers[node].replica;
        if replica.shown > replica.clock {
            self.give_up_on(node);
        }
    }

    fn give_up_on(&mut self, node: NodeId) {
        trace!("writes of node {} are lost", node.0);
        self.report_lost(node);
        // Mirrors that are torn in different ways can have the same vector.
        if self.peers.index.torn.contains(node) {
            self.peers
                .met
                .iter()
                .for_each(|peer| self.peers[peer].comparison = Comparison::Differs);
            self.peers.revision = self.peers.revision.wrapping_add(1);
        }
        let slot = &mut self.peers[node];
        let applied = slot.replica.head_of(slot.stream.boot).map_or(0, |_| slot.stream.next);
        slot.replica.give_up(applied);
        if slot.stream.state == StreamState::Ended {
            slot.stream.known = 0;
        }
        self.peers.transition(self.now, node);
    }
}
