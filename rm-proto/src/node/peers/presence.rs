//! Who has each ID.
//!
//! A boot keeps its ID until it falls silent. Another that is heard meanwhile is its next self or a
//! duplicate, and is a duplicate if both go on being heard.

use super::Peers;
use crate::node::Settings;
use crate::time::{Nanos, after};
use crate::wire::{Header, is_newer};
use crate::{BootId, NodeId, Storage};

#[derive(Debug, Clone, Copy)]
pub(in crate::node) struct Presence {
    boot: BootId,
    serial: u32,
    heard_at: Nanos,
    /// From the boot's last beacon, if it has sent one.
    pub strays: Option<u8>,
    /// The boot fell silent before what it may have alone was copied.
    pub left_differing: bool,
    rival: Option<Rival>,
}

#[derive(Debug, Clone, Copy)]
struct Rival {
    since: Nanos,
    heard_at: Nanos,
    is_told: bool,
}

impl Presence {
    pub const NONE: Self = Self {
        boot: BootId(0),
        serial: 0,
        heard_at: 0,
        strays: None,
        left_differing: false,
        rival: None,
    };
}

/// Whom a frame is from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::node) enum Caller {
    Myself,
    Peer,
    /// A peer, but a later frame or a copy has been heard.
    LatePeer,
    /// A boot whose ID is taken, or an ID for which there is no room.
    Stranger,
}

impl<S: Storage> Peers<S> {
    #[inline]
    pub fn identify(
        &mut self,
        now: Nanos,
        header: Header,
        boot: BootId,
        config: &Settings,
    ) -> Caller {
        let node = header.source;
        if !self.has_room_for(node) {
            self.news.mismatch(node);
            return Caller::Stranger;
        }
        let is_live = self.sets.live.contains(node);
        let presence = &mut self[node].presence;
        if node == config.id {
            if header.boot == boot {
                return Caller::Myself;
            }
            presence.heard_at = now;
        } else if !is_live {
            let known = if presence.boot == header.boot { *presence } else { Presence::NONE };
            *presence = Presence {
                boot: header.boot,
                serial: header.serial,
                heard_at: now,
                rival: None,
                ..known
            };
            self.sets.live.insert(node);
            self.news.joined.insert(node);
            return Caller::Peer;
        } else if header.boot == presence.boot {
            if !is_newer(header.serial, presence.serial) {
                return Caller::LatePeer;
            }
            (presence.serial, presence.heard_at) = (header.serial, now);
            return Caller::Peer;
        }
        self.hear_rival(now, node, config);
        Caller::Stranger
    }

    #[cold]
    fn hear_rival(&mut self, now: Nanos, node: NodeId, config: &Settings) {
        let presence = &mut self[node].presence;
        presence.rival.take_if(|rival| after(rival.heard_at, config.silent_after) <= now);
        let rival =
            presence.rival.get_or_insert(Rival { since: now, heard_at: now, is_told: false });
        rival.heard_at = now;
        // The last frames of a boot can arrive after the first of the next, but not by this much.
        let overlap = presence.heard_at.saturating_sub(rival.since);
        if overlap > config.silent_after / 2 && !core::mem::replace(&mut rival.is_told, true) {
            self.news.duplicate.insert(node);
        }
    }

    /// Has its shared memory copied, now or when it is heard again.
    pub fn note_differing(&mut self, node: NodeId) {
        match self.sets.live.contains(node) {
            true => self.sets.differing.insert(node),
            false => self[node].presence.left_differing = true,
        }
    }

    pub fn find_silent(&mut self, now: Nanos, config: &Settings) {
        for node in self.sets.live.iter() {
            if after(self[node].presence.heard_at, config.silent_after) <= now {
                self[node].presence.left_differing |= self.sets.differing.contains(node);
                let sets = &mut self.sets;
                for set in [
                    &mut sets.live,
                    &mut sets.ignored,
                    &mut sets.differing,
                    &mut self.news.joined,
                    &mut self.news.told_mismatch,
                ] {
                    set.remove(node);
                }
                self.news.silent.insert(node);
                self.bereave(now, node, config);
            }
        }
    }
}
