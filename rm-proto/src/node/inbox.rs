//! Network events that wait to be read.

use heapless::Deque;

use super::{EVENT_QUEUE_LEN, NetworkEvent, Output};
use crate::NodeId;
use crate::wire::EventKind;

#[derive(Default)]
struct Queue {
    /// The data is bytes, so that an entry takes five.
    events: Deque<(NodeId, [u8; 4]), EVENT_QUEUE_LEN>,
    has_untold: bool,
    has_untold_drop: bool,
}

#[derive(Default)]
pub(super) struct Inbox([Queue; 4]);

impl Inbox {
    /// Returns whether there was room.
    pub fn push(&mut self, kind: EventKind, from: NodeId, data: u32) -> bool {
        let queue = &mut self.0[kind as usize - 1];
        let has_room = queue.events.push_back((from, data.to_ne_bytes())).is_ok();
        queue.has_untold = true;
        queue.has_untold_drop |= !has_room;
        has_room
    }

    /// `is_whole` says whether a sender's writes are all there.
    pub fn pop(
        &mut self,
        kind: EventKind,
        is_whole: impl Fn(NodeId) -> bool,
    ) -> Option<NetworkEvent> {
        let queue = &mut self.0[kind as usize - 1];
        if !is_whole(queue.events.front()?.0) {
            queue.has_untold = true;
            return None;
        }
        queue
            .events
            .pop_front()
            .map(|(from, data)| NetworkEvent { from, data: u32::from_ne_bytes(data) })
    }

    pub fn drop_from(&mut self, sender: NodeId) {
        self.0.iter_mut().for_each(|queue| queue.events.retain(|&(from, _)| from != sender));
    }

    #[inline]
    pub fn may_have_news(&self) -> bool {
        self.0.iter().any(|queue| queue.has_untold || queue.has_untold_drop)
    }

    pub fn poll_news(&mut self, is_whole: impl Fn(NodeId) -> bool) -> Option<Output> {
        self.0.iter_mut().zip(EventKind::ALL).find_map(|(queue, kind)| {
            if core::mem::take(&mut queue.has_untold_drop) {
                return Some(Output::EventsDropped(kind));
            }
            let is_ready = is_whole(queue.events.front()?.0);
            (is_ready && core::mem::take(&mut queue.has_untold)).then_some(Output::Events(kind))
        })
    }
}
