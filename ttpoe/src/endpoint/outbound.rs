//! Frames going out.

use core::time::Duration;

use super::Endpoint;
use crate::link::{Link, Route, Started};
use crate::table::List;
use crate::wire::{Ecn, Packet, Report};
use crate::{BufferTooSmall, NodeId, Storage, Transmit};

/// Small payloads can arrive as fast as their ACKs leave, which would keep our own off the wire.
const MAX_CONTROLS_IN_A_ROW: u8 = 8;

impl<S: Storage> Endpoint<S> {
    /// Writes the next frame into `buf`. [`MAX_FRAME_LEN`](crate::MAX_FRAME_LEN) bytes always do.
    ///
    /// Control frames go first, up to eight at a time, then payloads on VC 1, 0 and 2 in strict
    /// priority. Links on one channel take turns. A caller whose device is full simply stops
    /// calling.
    #[inline]
    pub fn poll_transmit(
        &mut self,
        now: Duration,
        buf: &mut [u8],
    ) -> Result<Option<Transmit>, BufferTooSmall> {
        self.transmit(now, buf, 1)
    }

    /// As [`poll_transmit`](Self::poll_transmit), but a link's turn lasts for up to `max_frames`
    /// payloads, laid end to end in the way that UDP segmentation offload takes them. See
    /// [`Transmit::stride`].
    pub fn poll_transmit_batch(
        &mut self,
        now: Duration,
        buf: &mut [u8],
        max_frames: usize,
    ) -> Result<Option<Transmit>, BufferTooSmall> {
        self.transmit(now, buf, max_frames)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn transmit(
        &mut self,
        now: Duration,
        buf: &mut [u8],
        max_frames: usize,
    ) -> Result<Option<Transmit>, BufferTooSmall> {
        self.cx.advance_clock(now);
        let answers = self.framing.owes_advert_answer || !self.cx.replies.is_empty();
        let controls = answers || self.table.next_control().is_some();
        if (!controls || self.controls_in_a_row >= MAX_CONTROLS_IN_A_ROW)
            && let Some((list, index)) = self.table.next_sender(&self.cx)
        {
            let transmit = match self.table.link(index).has_repair() {
                true => self.transmit_repair(list, index, buf)?,
                false => self.transmit_payloads(list, index, buf, max_frames)?,
            };
            self.controls_in_a_row = 0;
            Ok(Some(transmit))
        } else if answers {
            self.transmit_answer(buf).map(Some)
        } else {
            self.table.next_control().map(|index| self.transmit_control(index, buf)).transpose()
        }
    }

    /// Sends an answer that belongs to no link, of which there must be one.
    #[cold]
    fn transmit_answer(&mut self, buf: &mut [u8]) -> Result<Transmit, BufferTooSmall> {
        let Some(&(route, control)) = self.cx.replies.front() else {
            let (len, peer) = self.framing.emit_advert_answer(buf)?;
            return Ok(self.count_one(len, peer));
        };
        let transmit = self.emit_control(route, control.packet(), buf)?;
        self.cx.replies.pop_front();
        Ok(transmit)
    }

    #[inline(never)]
    fn transmit_control(&mut self, index: u32, buf: &mut [u8]) -> Result<Transmit, BufferTooSmall> {
        let link = self.table.link(index);
        let route = link.route();
        let transmit = match link.next_ack() {
            _ if link.owes_report() => self.emit_report(index, buf)?,
            Some(header) => {
                let packet = Packet { header, payload: &[] };
                let len = self.framing.emit(route, packet, Ecn::NotCapable, buf)?;
                self.count_one(len, route.peer)
            }
            None => self.emit_control(route, link.next_control(&self.cx).packet(), buf)?,
        };
        if self.table.link_mut(index).control_sent(&self.cx) {
            self.table.schedule_retry(index, &self.cx);
        }
        self.table.end_turn(List::CONTROL, Link::owes_control);
        Ok(transmit)
    }

    #[inline(never)]
    fn emit_report(&mut self, index: u32, buf: &mut [u8]) -> Result<Transmit, BufferTooSmall> {
        let (link, mut report) = (self.table.link(index), [0; Report::MAX_LEN]);
        let header = link.next_control(&self.cx).packet().header;
        let payload = link.report(&mut report, &self.cx);
        self.emit_control(link.route(), Packet { header, payload }, buf)
    }

    fn emit_control(
        &mut self,
        route: Route,
        packet: Packet<'_>,
        buf: &mut [u8],
    ) -> Result<Transmit, BufferTooSmall> {
        let len = self.framing.emit(route, packet, Ecn::NotCapable, buf)?;
        Ok(self.count_one(len, route.peer))
    }

    fn count_one(&mut self, len: usize, peer: NodeId) -> Transmit {
        self.cx.stats.frames_sent += 1;
        self.controls_in_a_row = self.controls_in_a_row.saturating_add(1);
        Transmit { len, stride: len, peer, ecn: Ecn::NotCapable }
    }

    #[cold]
    fn transmit_repair(
        &mut self,
        list: List,
        index: u32,
        buf: &mut [u8],
    ) -> Result<Transmit, BufferTooSmall> {
        let Self { table, cx, framing, .. } = self;
        let link = table.link_mut(index);
        let (route, ecn) = (link.route(), link.ecn(cx));
        let len = framing.emit(route, link.next_repair(cx), ecn, buf)?;
        link.repair_sent(cx);
        link.await_acknowledgement(cx);
        cx.stats.frames_sent += 1;
        table.schedule_retry(index, cx);
        table.end_turn(list, |link| link.has_payload(cx));
        Ok(Transmit { len, stride: len, peer: route.peer, ecn })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn transmit_payloads(
        &mut self,
        list: List,
        index: u32,
        buf: &mut [u8],
        max_frames: usize,
    ) -> Result<Transmit, BufferTooSmall> {
        let Self { table, cx, framing, .. } = self;
        let link = table.link_mut(index);
        let (route, ecn) = (link.route(), link.ecn(cx));
        let stride = framing.emit(route, link.next_payload(cx), ecn, buf)?;
        link.payload_sent(cx);
        let (mut len, mut frames) = (stride, 1);
        // A longer frame than the first does not fit its room, and a shorter one must be the last.
        while frames < max_frames
            && len == frames * stride
            && link.has_next_payload(cx)
            && let Some(room) = buf.get_mut(len..len + stride)
            && let Ok(frame_len) = framing.emit(route, link.next_payload(cx), ecn, room)
        {
            link.payload_sent(cx);
            (len, frames) = (len + frame_len, frames + 1);
        }
        cx.stats.frames_sent += frames as u64;
        match link.await_acknowledgement(cx) {
            Started::Neither => {}
            Started::Retry => table.schedule_retry(index, cx),
            Started::Both => table.schedule_deadlines(index, cx),
        }
        table.end_turn(list, |link| link.has_payload(cx));
        Ok(Transmit { len, stride, peer: route.peer, ecn })
    }
}
