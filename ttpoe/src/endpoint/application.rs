//! The application's verbs.

use super::Endpoint;
use crate::context::Writer;
use crate::link::Link;
use crate::table::List;
use crate::wire::CloseNotice;
use crate::{CloseReason, LinkId, Message, Output, SendError, Storage};

impl<S: Storage> Endpoint<S> {
    /// Copies one payload into the replay buffer, opening the link if need be.
    ///
    /// The peer receives it once, whole and in order, or else [`Output::Closed`] accounts for it.
    #[inline]
    pub fn send(&mut self, link: LinkId, payload: &[u8]) -> Result<(), SendError> {
        self.send_with(link, payload.len(), |slot| slot.copy_from_slice(payload))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn send_with(
        &mut self,
        link: LinkId,
        len: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), SendError> {
        let max = self.cx.config.max_payload_len;
        if !(1..=max).contains(&len) {
            return Err(if len == 0 { SendError::Empty } else { SendError::TooLong { max } });
        }
        let index = self.writable(link)?;
        let sender = self.table.link_mut(index);
        if !sender.enqueue(len, fill, &mut self.cx) {
            return Err(self.refuse(SendError::BufferFull));
        }
        if sender.owes_control() {
            self.table.enlist(List::CONTROL, index);
        }
        self.table.enlist(List::sending(link.vc), index);
        Ok(())
    }

    /// Opens a link ahead of its first payload. Does nothing if it is open or opening.
    pub fn open(&mut self, link: LinkId) -> Result<(), SendError> {
        self.writable(link).map(drop)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn writable(&mut self, link: LinkId) -> Result<u32, SendError> {
        match self.table.find_again(link) {
            Some(index) if self.table.link(index).takes_data() => Ok(index),
            previous => self.initiate(link, previous).map_err(|error| self.refuse(error)),
        }
    }

    fn refuse(&mut self, error: SendError) -> SendError {
        if error.is_transient() && self.cx.writer == Writer::Free {
            self.cx.writer = Writer::Blocked;
        }
        error
    }

    /// Closes a link once the data that either end has queued is acknowledged. There is no
    /// half-close: the peer can queue no more either. If the peer was already closing the link, the
    /// outcome has its reason, and it may not have heard ours.
    ///
    /// Returns whether there is such a link, and so an [`Output::Closed`] to wait for.
    pub fn close(&mut self, link: LinkId) -> bool {
        let Some(index) = self.unspent(link) else { return false };
        self.table.link_mut(index).close(CloseNotice::Finished, &mut self.cx);
        self.table.schedule(index, &self.cx);
        true
    }

    /// Ends a link now, dropping what it had yet to deliver. What it has received can still be
    /// read.
    ///
    /// Returns whether there is such a link, and so an [`Output::Closed`] to wait for.
    pub fn abort(&mut self, link: LinkId) -> bool {
        let Some(index) = self.unspent(link) else { return false };
        self.table.link_mut(index).abort(CloseReason::Aborted, &mut self.cx);
        self.table.schedule(index, &self.cx);
        true
    }

    pub(super) fn unspent(&self, link: LinkId) -> Option<u32> {
        self.table.find(link).filter(|&index| !self.table.link(index).is_spent())
    }

    /// Takes the next payload from any link: VC 1 first, then 0, then 2, with links taking turns.
    ///
    /// The payload borrows the endpoint, so copy it before answering. A server that holds one
    /// answer back, and reads no more until that is taken, passes back-pressure on to its clients:
    ///
    /// ```
    /// # use ttpoe::{Endpoint, LinkId, SendError};
    /// fn echo(endpoint: &mut Endpoint, held: &mut Option<(LinkId, Vec<u8>)>) -> Result<(), SendError> {
    ///     let next = |endpoint: &mut Endpoint| endpoint.recv().map(|m| (m.link, m.payload.to_vec()));
    ///     while let Some((link, answer)) = held.take().or_else(|| next(endpoint)) {
    ///         match endpoint.send(link, &answer) {
    ///             Err(SendError::Closing) => {} // The client has not waited for its answer.
    ///             Err(error) if error.is_transient() => {
    ///                 *held = Some((link, answer)); // Call again after `Output::Writable`.
    ///                 break;
    ///             }
    ///             result => result?,
    ///         }
    ///     }
    ///     Ok(())
    /// }
    /// ```
    #[inline]
    pub fn recv(&mut self) -> Option<Message<'_>> {
        let (list, index) = self.table.next_to_read()?;
        let slot = self.read(index);
        let id = self.table.link(index).id();
        self.table.end_turn(list, Link::has_unread);
        Some(Message { link: id, payload: self.cx.receive.slot(slot).payload() })
    }

    /// Takes the next payload from one link. A link that is left unread holds back only its own
    /// peer.
    pub fn recv_from(&mut self, link: LinkId) -> Option<&[u8]> {
        let index = self.table.find(link).filter(|&index| self.table.link(index).has_unread())?;
        let slot = self.read(index);
        Some(self.cx.receive.slot(slot).payload())
    }

    #[inline]
    fn read(&mut self, index: u32) -> u32 {
        let link = self.table.link_mut(index);
        let slot = link.read(&mut self.cx);
        if link.owes_control() || !link.is_live() {
            self.table.schedule_work(index, &self.cx);
        }
        slot
    }

    /// Takes the next piece of news. It waits here for as long as need be.
    pub fn poll_output(&mut self) -> Option<Output> {
        let Some(index) = self.table.first(List::OUTPUT, Link::has_output) else {
            let released = self.cx.writer == Writer::Released;
            return released.then(|| {
                self.cx.writer = Writer::Free;
                Output::Writable
            });
        };
        let output = self.table.link_mut(index).take_output()?;
        if let Output::Closed(closed) = output {
            self.table.schedule_work(index, &self.cx);
            self.on_slot_freed(closed.link);
        }
        Some(output)
    }
}
