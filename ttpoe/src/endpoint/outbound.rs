//! Frames going out.

use core::time::Duration;

use super::{BY_PRIORITY, Endpoint};
use crate::link::Link;
use crate::table::List;
use crate::{BufferTooSmall, Storage, Transmit};

impl<S: Storage> Endpoint<S> {
    /// Writes the next frame into `buf`. [`MAX_FRAME_LEN`](crate::MAX_FRAME_LEN) bytes always do.
    ///
    /// Control frames go first, then payloads on VC 1, 0 and 2 in strict priority. Links on the same
    /// channel take turns, a frame each. A caller whose device is full simply stops calling.
    pub fn poll_transmit(
        &mut self,
        now: Duration,
        buf: &mut [u8],
    ) -> Result<Option<Transmit>, BufferTooSmall> {
        self.cx.advance_clock(now);
        let transmit = if self.framing.owes_advert_answer {
            let (len, peer) = self.framing.emit_advert_answer(buf)?;
            Transmit { len, peer }
        } else if let Some(transmit) = self.transmit_reply(buf)? {
            transmit
        } else if let Some(transmit) = self.transmit_control(buf)? {
            transmit
        } else if let Some(transmit) = self.transmit_payload(buf)? {
            transmit
        } else {
            return Ok(None);
        };
        self.cx.stats.frames_sent += 1;
        Ok(Some(transmit))
    }

    #[inline]
    fn transmit_reply(&mut self, buf: &mut [u8]) -> Result<Option<Transmit>, BufferTooSmall> {
        let Some(&(route, ref control)) = self.cx.replies.front() else { return Ok(None) };
        let len = self.framing.emit(route, control.packet(), buf)?;
        self.cx.replies.pop_front();
        Ok(Some(Transmit { len, peer: route.peer }))
    }

    #[inline]
    fn transmit_control(&mut self, buf: &mut [u8]) -> Result<Option<Transmit>, BufferTooSmall> {
        let Some(index) = self.table.first(List::CONTROL, Link::owes_control) else {
            return Ok(None);
        };
        let link = self.table.link_mut(index);
        let Some(control) = link.next_control(&self.cx) else { return Ok(None) };
        let route = link.route();
        let len = self.framing.emit(route, control.packet(), buf)?;
        link.control_sent(&self.cx);
        let more = link.owes_control();
        self.table.end_turn(List::CONTROL, more);
        self.table.schedule_deadlines(index, &self.cx);
        Ok(Some(Transmit { len, peer: route.peer }))
    }

    #[inline]
    fn transmit_payload(&mut self, buf: &mut [u8]) -> Result<Option<Transmit>, BufferTooSmall> {
        let Some((list, index)) = BY_PRIORITY.into_iter().find_map(|vc| {
            let ready = |link: &Link| link.id().vc == vc && link.has_payload(&self.cx);
            Some((List::sending(vc), self.table.first(List::sending(vc), ready)?))
        }) else {
            return Ok(None);
        };
        let link = self.table.link_mut(index);
        let route = link.route();
        let len = self.framing.emit(route, link.next_payload(&self.cx), buf)?;
        link.payload_sent(&mut self.cx);
        let more = link.has_payload(&self.cx);
        self.table.end_turn(list, more);
        self.table.schedule_deadlines(index, &self.cx);
        Ok(Some(Transmit { len, peer: route.peer }))
    }
}
