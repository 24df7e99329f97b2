//! Frames and timeouts coming in.

use core::time::Duration;

use super::Endpoint;
use super::admission::Opening;
use super::framing::Arrival;
use crate::link::Route;
use crate::table::List;
use crate::wire::{Ecn, Frame, Header, Offer, Opcode, Packet, PacketId};
use crate::{Encapsulation, Error, Event, LinkId, Message, Storage};

impl<S: Storage> Endpoint<S> {
    /// Takes in a frame or a timeout. A bad frame is counted in [`stats`](Self::stats), and is
    /// `Ok`.
    pub fn handle_event(&mut self, now: Duration, event: Event<'_>) -> Result<(), Error> {
        self.take_in(now, event, None::<fn(Message<'_>)>)
    }

    /// As [`handle_event`](Self::handle_event), but a payload that is next in its link's order may
    /// go to `deliver` at once, lent from the frame and never copied.
    ///
    /// Others still go to the receive buffer, so [`recv`](Self::recv) is needed too. A caller that
    /// has no room for a payload calls `handle_event` instead.
    #[inline]
    pub fn handle_event_in_place<'a>(
        &mut self,
        now: Duration,
        event: Event<'a>,
        deliver: impl FnOnce(Message<'a>),
    ) -> Result<(), Error> {
        self.take_in(now, event, Some(deliver))
    }

    /// Nearly every frame is the next payload or an ACK on a link in steady flow, so those are
    /// tried first.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn take_in<'a>(
        &mut self,
        now: Duration,
        event: Event<'a>,
        deliver: Option<impl FnOnce(Message<'a>)>,
    ) -> Result<(), Error> {
        self.cx.advance_clock(now);
        let Some((route, packet)) = self.framing.direct_packet(event) else {
            return self.on_event(event);
        };
        self.cx.stats.frames_received += 1;
        let id = LinkId::new(route.peer, packet.header.vc);
        let found = self.table.find_again(id);
        if let Some(index) = found
            && let link = self.table.link_mut(index)
            && link.is_steady_for(&packet.header)
        {
            if link.is_next_payload(&packet) {
                let deliver = deliver.filter(|_| !link.has_unread());
                if deliver.is_some() || link.store(packet.payload, &mut self.cx) {
                    link.accept_in_flow(&packet, &self.cx);
                    self.table.enlist(List::CONTROL, index);
                    match deliver {
                        Some(deliver) => deliver(Message { link: id, payload: packet.payload }),
                        None => self.table.enlist(List::readable(id.vc), index),
                    }
                    return Ok(());
                }
            } else if packet.header.opcode == Opcode::Ack {
                self.on_steady_ack(index, packet.header.tx_id, packet.header.rx_id, packet.payload);
                return Ok(());
            }
        }
        self.on_packet(route, packet, Ecn::NotCapable, found);
        Ok(())
    }

    #[inline(never)]
    fn on_steady_ack(&mut self, index: u32, serial: PacketId, id: PacketId, payload: &[u8]) {
        let link = self.table.link_mut(index);
        link.handle_steady_ack(serial, id, payload, &mut self.cx);
        if link.owes_control() || link.has_payload(&self.cx) {
            self.table.schedule_work(index, &self.cx);
        }
        self.table.schedule_deadlines(index, &self.cx);
    }

    #[inline(never)]
    fn on_event(&mut self, event: Event<'_>) -> Result<(), Error> {
        let arrival = match (event, self.framing.encapsulation == Encapsulation::Datagram) {
            (Event::Frame { bytes }, false) => {
                Frame::parse(bytes).map(|frame| self.framing.accept(frame))
            }
            (Event::Datagram { peer, bytes, ecn }, true) => Packet::parse(bytes)
                .map(|packet| Arrival::Packet(self.framing.route_to(peer), packet, ecn)),
            (Event::Timeout, _) => {
                self.on_timeout();
                return Ok(());
            }
            _ => return Err(Error::WrongEncapsulation),
        };
        self.cx.stats.frames_received += 1;
        match arrival {
            Ok(Arrival::Packet(route, packet, ecn)) => {
                let found = self.table.find(LinkId::new(route.peer, packet.header.vc));
                self.on_packet(route, packet, ecn, found);
            }
            Ok(Arrival::Advert) => {}
            Ok(Arrival::Misaddressed) => self.cx.stats.dropped.misaddressed += 1,
            Err(error) => self.cx.stats.dropped.count(error),
        }
        Ok(())
    }

    /// `found` is the slot of the packet's link.
    #[inline(never)]
    fn on_packet(&mut self, route: Route, packet: Packet<'_>, ecn: Ecn, found: Option<u32>) {
        let header = &packet.header;
        match (header.opcode, found) {
            (Opcode::Open, _) => {
                let offer = Offer::parse(packet.payload).filter(|_| self.cx.config.extensions);
                let header = Header { tag: offer.and(header.tag), ..*header };
                self.on_open(Opening { route, header, offer });
            }
            (Opcode::Payload, _) if packet.payload.is_empty() => {
                self.cx.stats.dropped.bad_length += 1
            }
            (_, Some(index)) if self.table.link(index).is_live() => {
                self.table.link_mut(index).handle(&packet, ecn, &mut self.cx);
                self.table.schedule(index, &self.cx);
            }
            _ => self.cx.answer_stranger(route, header),
        }
    }

    fn on_timeout(&mut self) {
        if self.cx.now >= self.next_eviction {
            self.allow_eviction();
        }
        while let Some(index) = self.table.pop_due(self.cx.now) {
            self.table.link_mut(index).on_timeout(&mut self.cx);
            self.table.schedule(index, &self.cx);
        }
    }
}
