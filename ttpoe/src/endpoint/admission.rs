//! Finding a place in the table for a new link.

use super::Endpoint;
use crate::link::{Link, Route};
use crate::time::NEVER;
use crate::wire::{CloseNotice, Header, Offer, Opcode};
use crate::{LinkId, SendError, State, Storage, Vc};

/// An OPEN from a peer.
#[derive(Debug, Clone, Copy, Hash)]
pub(super) struct Opening {
    pub route: Route,
    pub header: Header,
    pub offer: Option<Offer>,
}

impl Opening {
    pub fn link(&self) -> LinkId {
        LinkId::new(self.route.peer, self.header.vc)
    }
}

impl<S: Storage> Endpoint<S> {
    /// Opens a link at the application's wish. `previous` is the slot of the last with this ID.
    #[cold]
    pub(super) fn initiate(&mut self, id: LinkId, previous: Option<u32>) -> Result<u32, SendError> {
        if previous.is_some_and(|index| !self.table.link(index).is_spent()) {
            return Err(SendError::Closing);
        }
        if !self.framing.encapsulation.can_address(id.peer) {
            return Err(SendError::NoAddress);
        }
        let Some(index) = previous.or_else(|| self.table.free_slot()) else {
            if self.next_eviction == NEVER {
                self.evict();
                self.next_eviction = self.cx.after(self.cx.timeouts.max_replay);
            }
            return Err(SendError::TableFull);
        };
        let (route, quiet_until) = match previous.map(|index| self.table.link(index)) {
            Some(previous) => (previous.route(), previous.quiet_until(&self.cx)),
            None => (self.framing.route_to(id.peer), 0),
        };
        self.install(index, route, id.vc, State::OpenSent);
        self.table.link_mut(index).open(quiet_until, &self.cx);
        self.table.schedule(index, &self.cx);
        Ok(index)
    }

    #[cold]
    pub(super) fn on_open(&mut self, opening: Opening) {
        let Opening { route, ref header, offer } = opening;
        let previous = self.table.find(opening.link());
        if let Some(index) = previous.filter(|&index| self.table.link(index).is_live()) {
            self.table.link_mut(index).on_open(header, offer, &mut self.cx);
            self.table.schedule(index, &self.cx);
            if self.table.link(index).is_live() {
                return;
            }
        }
        if offer.is_some() && header.tag.is_some() {
            // A probe of an existing link, which must not make a new one.
            return self.cx.answer_stranger(route, header);
        }
        if let Some(previous) = previous.map(|index| self.table.link(index)) {
            if !previous.is_spent() {
                if previous.has_unread() {
                    self.cx.echo(route, header, Opcode::NackFull);
                }
                self.deferred = Some(opening);
                return;
            }
            if offer.is_none() && previous.may_have_sent(header, &self.cx) {
                self.cx.stats.dropped.stale += 1;
                return;
            }
        }
        let Some(index) = previous.or_else(|| self.table.free_slot()) else {
            self.cx.stats.dropped.table_full += 1;
            self.cx.echo(route, header, Opcode::OpenNack);
            self.evict();
            return;
        };
        self.install(index, route, header.vc, State::OpenReceived);
        let link = self.table.link_mut(index);
        link.on_open(header, offer, &mut self.cx);
        link.announce(&mut self.cx);
        self.table.schedule(index, &self.cx);
    }

    /// Follows up on the application's learning that `link` has closed.
    pub(super) fn on_slot_freed(&mut self, link: LinkId) {
        self.allow_eviction();
        if let Some(opening) = self.deferred.take_if(|opening| opening.link() == link) {
            self.on_open(opening);
        }
    }

    /// Lets an application that found the table full try again.
    pub(super) fn allow_eviction(&mut self) {
        self.next_eviction = NEVER;
        self.cx.release_writer();
    }

    fn install(&mut self, index: u32, route: Route, vc: Vc, state: State) {
        let mut previous = self.table.replace(index, Link::new(route, vc, state, &mut self.cx));
        // Its last words, such as a CLOSE_ACK, may not have left yet.
        while previous.owes_control() {
            self.cx.reply(previous.route(), previous.next_control(&self.cx));
            previous.control_sent(&self.cx);
        }
    }

    fn evict(&mut self) {
        let Some(index) = self.table.choose_victim() else { return };
        self.table.link_mut(index).close(CloseNotice::Evicted, &mut self.cx);
        self.table.schedule(index, &self.cx);
        self.cx.stats.links_evicted += 1;
    }
}
