//! When a beacon goes, and what it says.

use heapless::Vec;

use super::sending::Made;
use super::set::NodeSet;
use super::{Node, Settings};
use crate::time::{Nanos, after};
use crate::wire::{Beacon, Body, Holding};
use crate::{NodeId, Storage};

#[derive(Debug, Default)]
pub(super) struct Beacons {
    pub is_due: bool,
    /// Only the regular beacons list legacies, a frameful at a time.
    lists_legacies: bool,
    last_listed: NodeId,
    /// A beacon follows the last frame of a burst, or its loss would go unseen until the next.
    pub tail_at: Option<Nanos>,
    prompted_at: Option<Nanos>,
    sent_at: Nanos,
    owed: NodeSet,
}

impl Beacons {
    pub fn tick(&mut self) {
        (self.is_due, self.lists_legacies) = (true, true);
    }

    /// Asks for one soon. However many nodes ask, there is one in a repair interval.
    pub fn prompt(&mut self, now: Nanos, config: &Settings) {
        self.prompted_at = Some(after(self.sent_at, config.repair_interval));
        self.time_out(now);
    }

    pub fn owe_holding(&mut self, now: Nanos, node: NodeId, config: &Settings) {
        self.owed.insert(node);
        self.prompt(now, config);
    }

    pub fn timeouts(&self) -> [Option<Nanos>; 2] {
        [self.tail_at, self.prompted_at]
    }

    pub fn time_out(&mut self, now: Nanos) {
        for timer in [&mut self.tail_at, &mut self.prompted_at] {
            self.is_due |= timer.take_if(|time| *time <= now).is_some();
        }
    }
}

impl<S: Storage> Node<S> {
    pub(super) fn beacon(&mut self) -> Made {
        let (beacons, peers) = (&mut self.beacons, &mut self.peers);
        let listed = if beacons.lists_legacies { peers.sets.legacies } else { NodeSet::default() };
        let mut holdings = Vec::<_, { Holding::MAX }>::new();
        holdings.extend(
            (beacons.owed | listed).iter_after(beacons.last_listed).take(Holding::MAX).map(
                |node| {
                    beacons.owed.remove(node);
                    beacons.last_listed = node;
                    peers.holding(node)
                },
            ),
        );
        *beacons = Beacons {
            sent_at: self.now,
            last_listed: beacons.last_listed,
            owed: beacons.owed,
            ..Beacons::default()
        };
        if !beacons.owed.is_empty() {
            beacons.prompt(self.now, &self.config);
        }
        let beacon = Beacon {
            size: self.config.size as u32,
            regions: self.mirror.map.hash,
            base: self.base,
            oldest: self.log.oldest(),
            sent: self.log.sent,
            queued: self.log.queued,
            positions: peers.digest(),
            content: self.mirror.digest,
            strays: peers.strays,
            is_whole: peers.is_whole() && !self.catch_up.tears_shared(),
            wants_holdings: self.barrier.is_open(),
            holdings: &holdings,
        };
        self.voice.say(Body::Beacon(beacon))
    }
}
