//! Streams whose writer is gone.
//!
//! Each node lists in its beacons how much of them it holds, and copies from whoever holds the
//! most.

use super::Peers;
use crate::node::Settings;
use crate::node::mirror::mix;
use crate::time::{Nanos, after};
use crate::wire::{Holding, Position};
use crate::{BootId, NodeId, Storage};

impl<S: Storage> Peers<S> {
    /// Takes note that a node has fallen silent.
    pub(super) fn bereave(&mut self, now: Nanos, node: NodeId, config: &Settings) {
        self.withdraw_offers(now, node, config);
        self.sets.to_ask.remove(node);
        if self.sets.writers.set(node, false) {
            let stream = self[node].stream;
            if self.sets.behind.contains(node) {
                self.jump(node, stream.position);
                self[node].stream.known = stream.known.max(stream.whole_at);
            }
            self.sets.gaps.remove(node);
            self.sets.legacies.insert(node);
        }
        // It may have begun to write unheard.
        self.unsettle(now, node, config);
    }

    fn unsettle(&mut self, now: Nanos, node: NodeId, config: &Settings) {
        self[node].overdue_at = after(now, config.silent_after);
        self.sets.unsettled.insert(node);
    }

    pub(super) fn set_offer(&mut self, node: NodeId, offer: Option<(NodeId, Position)>) {
        self[node].offer = offer;
        self.sets.offered.set(node, offer.is_some());
    }

    /// Forgets what a holder has offered, and gives others time to offer theirs.
    pub fn withdraw_offers(&mut self, now: Nanos, holder: NodeId, config: &Settings) {
        for node in self.sets.offered.iter() {
            if self[node].offer.is_some_and(|(offerer, _)| offerer == holder) {
                self.set_offer(node, None);
                self.unsettle(now, node, config);
            }
        }
    }

    /// Takes a holding of an ID for which there is room.
    pub fn hear_offer(&mut self, holder: NodeId, holding: Holding) {
        let (node, theirs) = (holding.node(), holding.position());
        let is_shunned = self.shunned_until.is_some() && self.shunned.contains(holder);
        if self.sets.writers.contains(node) || is_shunned {
            return;
        }
        let is_of_use = holding.is_whole()
            && (theirs > self[node].stream.position || self.torn().contains(node));
        match self[node].offer {
            Some((offerer, best)) if offerer != holder && (!is_of_use || best >= theirs) => {}
            _ => self.set_offer(node, is_of_use.then_some((holder, theirs))),
        }
    }

    /// The offer, if it is worth taking now. Less than there is here will do only once no more
    /// comes.
    pub fn ripe_offer(&self, node: NodeId) -> Option<(NodeId, Position)> {
        let is_overdue = !self.sets.unsettled.contains(node);
        self[node].offer.filter(|&(_, theirs)| theirs >= self[node].stream.position || is_overdue)
    }

    /// Moves to the position of an offer, whose memory is then to be copied.
    pub fn accept(&mut self, node: NodeId, theirs: Position) {
        let super::Stream { position: ours, known, .. } = self[node].stream;
        if theirs == ours {
            return;
        }
        if self.has_joined || ours != Position::START {
            self.news.missed.insert(node);
        }
        if ours != Position::START && (theirs < ours || !theirs.shares_stream(ours)) {
            self.note_strays();
        }
        // Nothing says that another boot's stream carried on from all of this one.
        let may_undo =
            ours.generation > 0 && !theirs.shares_stream(ours) && self.sets.owners.contains(node);
        self.jump(node, theirs);
        self.sets.legacies.insert(node);
        if may_undo || theirs < ours || theirs.generation == 0 {
            self.note_loss(node);
        } else if theirs.shares_stream(ours) {
            self[node].stream.known = known.max(theirs.next);
        }
    }

    /// Drops the offers that have been taken up in full.
    pub fn close_offers(&mut self) {
        for node in (self.sets.offered - self.torn()).iter() {
            let ours = self[node].stream.position;
            self.set_offer(node, self[node].offer.filter(|&(_, theirs)| theirs > ours));
        }
    }

    /// Gives up on what nobody has offered in time.
    pub fn settle(&mut self, now: Nanos, boot: BootId) {
        for node in self.sets.unsettled.iter() {
            self.sets.unsettled.set(node, self[node].overdue_at > now);
        }
        for node in (self.sets.legacies - self.sets.unsettled - self.sets.offered).iter() {
            let position = self[node].stream.position;
            if self.torn().contains(node) {
                // The remains get a name of their own, below that of any whole copy.
                self.restart(
                    node,
                    Position { generation: 0, boot: BootId(mix(boot.0 ^ mix(now))), next: 1 },
                );
                self.note_strays();
                self.note_loss(node);
            } else if self[node].stream.known > position.next {
                self.restart(node, position);
                self.news.lost.insert(node);
            }
        }
    }
}
