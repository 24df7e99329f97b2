//! Frames and timeouts coming in.

use core::time::Duration;

use super::Endpoint;
use super::admission::Opening;
use super::framing::Arrival;
use crate::link::Route;
use crate::wire::{Frame, Header, Offer, Opcode, Packet};
use crate::{Encapsulation, Error, Event, LinkId, Storage};

impl<S: Storage> Endpoint<S> {
    /// Takes in a frame or a timeout. A bad frame is counted in [`stats`](Self::stats), and is `Ok`.
    pub fn handle_event(&mut self, now: Duration, event: Event<'_>) -> Result<(), Error> {
        self.cx.advance_clock(now);
        let arrival = match (event, self.framing.encapsulation == Encapsulation::Datagram) {
            (Event::Frame { bytes }, false) => {
                Frame::parse(bytes).map(|frame| self.framing.accept(frame))
            }
            (Event::Datagram { peer, bytes }, true) => Packet::parse(bytes)
                .map(|packet| Arrival::Packet(self.framing.route_to(peer), packet)),
            (Event::Timeout, _) => {
                self.on_timeout();
                return Ok(());
            }
            _ => return Err(Error::WrongEncapsulation),
        };
        self.cx.stats.frames_received += 1;
        match arrival {
            Ok(Arrival::Packet(route, packet)) => self.on_packet(route, &packet),
            Ok(Arrival::Advert) => {}
            Ok(Arrival::Misaddressed) => self.cx.stats.dropped.misaddressed += 1,
            Err(error) => self.cx.stats.dropped.count(error),
        }
        Ok(())
    }

    #[inline]
    fn on_packet(&mut self, route: Route, packet: &Packet<'_>) {
        let header = &packet.header;
        match header.opcode {
            Opcode::Open => {
                let offer = Offer::parse(packet.payload).filter(|_| self.cx.config.extensions);
                let header = Header { tag: offer.and(header.tag), ..*header };
                self.on_open(Opening { route, header, offer });
            }
            Opcode::Payload if packet.payload.is_empty() => self.cx.stats.dropped.bad_length += 1,
            _ => match self.table.find(LinkId::new(route.peer, header.vc)) {
                Some(index) if self.table.link(index).is_live() => {
                    self.table.link_mut(index).handle(packet, &mut self.cx);
                    self.table.schedule(index, &self.cx);
                }
                _ => self.cx.answer_stranger(route, header),
            },
        }
    }

    fn on_timeout(&mut self) {
        while let Some(index) = self.table.pop_due(self.cx.now) {
            self.table.link_mut(index).on_timeout(&mut self.cx);
            self.table.schedule(index, &self.cx);
        }
    }
}
