//! What the node does with a frame that comes in.

use super::inbox::Inbox;
use super::link::Phase;
use super::mirror::Mirror;
use super::peers::{Arrival, Caller};
use super::{Node, Stats, Topology};
use crate::time::after;
use crate::wire::{Beacon, Body, Data, Frame, Gap, Header, Record, Records};
use crate::{NodeId, Port, Storage};

impl<S: Storage> Node<S> {
    #[inline]
    pub(super) fn hear(&mut self, port: Port, bytes: &[u8]) {
        let Ok(frame) = Frame::parse(bytes) else { return self.stats.damaged += 1 };
        let Some(caller) = self.route(port, &frame) else { return };
        let from = frame.header.source;
        let is_heeded = caller != Caller::Stranger && !self.peers.sets.ignored.contains(from);
        match frame.data() {
            Some(data) if is_heeded => self.hear_data(from, data),
            _ => self.hear_other(frame, caller, is_heeded),
        }
    }

    #[inline(never)]
    fn hear_other(&mut self, frame: Frame<'_>, caller: Caller, is_heeded: bool) {
        let Ok(body) = frame.body() else { return self.stats.malformed += 1 };
        let (from, me) = (frame.header.source, self.config.id);
        match (caller, body) {
            (Caller::Stranger, Body::Beacon(beacon)) => self.disregard(from, &beacon),
            (Caller::Peer, Body::Beacon(beacon)) => self.hear_beacon(frame.header, &beacon),
            _ if !is_heeded => self.stats.foreign += 1,
            (Caller::LatePeer, _) => self.stats.duplicates += 1,
            (_, Body::Nack(gaps)) => self.hear_nack(gaps),
            (_, Body::Query(query)) if query.to == me => self.hear_query(from, query),
            (_, Body::Holdings(answer)) if answer.to == me => self.hear_holdings(from, answer),
            (_, Body::Block(block)) if block.to == me => self.hear_block(from, block),
            _ => {}
        }
        self.drop_discredited_events();
    }

    /// Does what the topology asks. Returns whom the frame is from, unless it ends here.
    #[inline]
    fn route(&mut self, port: Port, frame: &Frame<'_>) -> Option<Caller> {
        let (now, header, config) = (self.now, frame.header, &self.config);
        let caller = (!frame.is_idle())
            .then(|| self.peers.identify(now, header, self.voice.header.boot, config));
        match (config.topology, caller) {
            (Topology::Ring, Some(Caller::Myself)) => {
                self.link.hear(now, port, Some(header.serial), config)
            }
            (Topology::Ring, None) => {}
            (Topology::Ring, _) if caller == Some(Caller::LatePeer) || header.hops == u8::MAX => {
                self.stats.rogues += 1;
                return None;
            }
            (Topology::Ring, _) => self.link.relay(frame.bytes(), &mut self.stats),
            (_, Some(Caller::Myself)) => self.stats.duplicates += 1,
            _ => self.link.hear(now, port, None, config),
        }
        caller.filter(|&caller| caller != Caller::Myself)
    }

    #[inline]
    fn hear_data(&mut self, from: NodeId, data: Data<'_>) {
        if !self.peers.sets.writers.contains(from)
            || !self.peers[from].stream.is_in_step(data.number)
        {
            return self.mend_with(from, data);
        }
        self.peers.set_next(from, data.number.saturating_add(1));
        if !apply(
            from,
            data.records,
            self.config.id,
            &mut self.mirror,
            &mut self.inbox,
            &mut self.stats,
        ) {
            self.peers.news.refused.insert(from);
        }
    }

    #[inline(never)]
    fn mend_with(&mut self, from: NodeId, data: Data<'_>) {
        if !self.peers.sets.writers.contains(from) {
            // Only a beacon says what its stream carries on from.
            return self.peers.sets.to_ask.insert(from);
        }
        match self.peers.arrive(from, data.number) {
            Arrival::Next => {
                let mut records = Some(data.records);
                while let Some(next) = records {
                    let (mirror, inbox) = (&mut self.mirror, &mut self.inbox);
                    if !apply(from, next, self.config.id, mirror, inbox, &mut self.stats) {
                        self.peers.news.refused.insert(from);
                    }
                    records = self.peers.step(from).map(|number| self.early.get(from, number));
                }
            }
            Arrival::Early if self.early.hold(from, data, &self.peers) => {
                self.peers[from].stream.hold(data.number)
            }
            Arrival::Early | Arrival::TooEarly => {}
            Arrival::Duplicate => self.stats.duplicates += 1,
        }
        self.peers.review(from);
    }

    fn hear_nack(&mut self, gaps: &[Gap]) {
        for &gap in gaps.iter().filter(|gap| gap.node() == self.config.id) {
            if !self.log.want(self.now, gap) {
                self.beacons.prompt(self.now, &self.config);
            }
        }
    }

    /// A node is not in sync while it must ignore one that writes, or is itself the duplicate.
    fn disregard(&mut self, from: NodeId, beacon: &Beacon<'_>) {
        self.stats.foreign += 1;
        if beacon.base.is_some() || (from == self.config.id && self.base.is_none()) {
            self.doubtful_until = Some(after(self.now, self.config.silent_after));
        }
    }

    fn hear_beacon(&mut self, header: Header, beacon: &Beacon<'_>) {
        let (from, peers) = (header.source, &mut self.peers);
        let size_order = (beacon.size as usize).cmp(&self.config.size);
        if size_order.is_ne() {
            peers.news.mismatch(from);
        }
        if beacon.regions != self.mirror.map.hash {
            peers.news.mismatch(from);
            peers.sets.ignored.insert(from);
            return self.disregard(from, beacon);
        }
        peers.sets.smaller.set(from, size_order.is_lt());
        let strays = peers[from].presence.strays.replace(beacon.strays);
        if let Some(base) = beacon.base {
            peers.follow(from, header.boot, base, beacon, strays.is_none());
        }
        for &holding in beacon.holdings {
            if peers.has_room_for(holding.node()) {
                peers.hear_offer(from, holding);
            }
            // The peer has yet to sort out what this node's last boot wrote.
            let is_own = holding.node() == self.config.id && self.base.is_none();
            if is_own
                && !holding.is_whole()
                && peers[self.config.id].stream.position < holding.position()
            {
                self.doubtful_until = Some(after(self.now, self.config.silent_after));
            }
        }

        // A joiner is about to copy from a node that has taken in the strays of the past. One that
        // began to write alone may have nobody to copy from.
        let is_joiner = self.link.phase != Phase::Settled && self.base.is_none();
        let has_strays = core::mem::take(&mut peers[from].presence.left_differing)
            || strays.or((!is_joiner).then_some(0)).is_some_and(|count| count != beacon.strays);
        let should_match = beacon.positions == peers.digest()
            && beacon.is_whole
            && peers.is_whole()
            && !self.catch_up.tears_shared()
            && !self.catch_up.is_copying_from(from);
        if beacon.content == self.mirror.digest {
            peers.sets.differing.remove(from);
        } else if has_strays || (should_match && size_order.is_eq()) {
            peers.sets.differing.insert(from);
        }

        if beacon.wants_holdings {
            self.beacons.owe_holding(self.now, from, &self.config);
        }
        if beacon.base.is_some() {
            self.clear_haze(from, beacon.queued);
        }
        self.hear_confirmation(from, beacon);
        self.plan_copy();
    }
}

/// Returns whether every write was allowed.
#[inline(always)]
fn apply<S: Storage>(
    from: NodeId,
    records: Records<'_>,
    me: NodeId,
    mirror: &mut Mirror<S>,
    inbox: &mut Inbox,
    stats: &mut Stats,
) -> bool {
    let refused_before = stats.refused_writes;
    for record in records.iter() {
        match record {
            Record::Owned { address, bytes } => {
                stats.refused_writes += u64::from(!mirror.apply_owned(from, address, bytes));
            }
            Record::Shared { address, stamp, words } => {
                stats.refused_writes += u64::from(!mirror.apply_shared(address, stamp, words));
            }
            Record::Event { kind, to, data } if to.is_none_or(|to| to == me) => {
                stats.events_dropped += u64::from(!inbox.push(kind, from, data));
            }
            Record::Event { .. } => {}
        }
    }
    stats.refused_writes == refused_before
}
