//! What goes in and comes out.

use crate::wire::EventKind;
use crate::{NodeId, Port};

/// An input to a [`Node`](super::Node).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event<'a> {
    /// A frame from a port. It may be damaged or padded.
    Frame(Port, &'a [u8]),
    /// The time that `poll_timeout` gave has come.
    Timeout,
}

/// What another node gave to `send_event`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct NetworkEvent {
    /// The sender.
    pub from: NodeId,
    /// The application's.
    pub data: u32,
}

/// News from a [`Node`](super::Node). Each piece waits until it is polled, and repeats of it
/// meanwhile are merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Output {
    /// `is_synced` has become true.
    Synced,
    /// `is_synced` has become false.
    Unsynced,
    /// A port hears a hub or a node. In a ring, this node's frames come back.
    Up(Port),
    /// It no longer does.
    Down(Port),
    /// A node is heard for the first time, or again.
    Joined(NodeId),
    /// A node is no longer heard. One that restarts falls silent, and then joins.
    Silent(NodeId),
    /// Two nodes have this ID, which may be this node's own. The one that was heard first is
    /// followed.
    DuplicateId(NodeId),
    /// A node has another size of memory. Or it is ignored, because it has other regions or its ID
    /// is not under `Config::nodes`.
    Mismatch(NodeId),
    /// A node's write was out of range, or in a region that is not its own. Those bytes were not
    /// written.
    Refused(NodeId),
    /// Some of a node's frames could not be replayed. Their writes are being copied from another
    /// mirror, but any events in them are lost.
    Missed(NodeId),
    /// A node has died or restarted, and its last writes are in no mirror that can be reached
    /// whole. The mirrors will agree, but some of those writes may be absent or undone. Its events
    /// that were waiting are dropped.
    Lost(NodeId),
    /// `recv_event` has more of this kind.
    Events(EventKind),
    /// Events of this kind came while its queue was full, and were dropped.
    EventsDropped(EventKind),
    /// `write` or `send_event` was refused, and can now succeed.
    Writable,
    /// The answer to `barrier`.
    BarrierPassed,
    /// The answer to `check_ring`: whether the ring is intact.
    RingChecked(bool),
}

/// Counts since construction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Stats {
    /// Frames of this node's that were sent again.
    pub replays: u64,
    /// Frames sent that asked for replays.
    pub nacks_sent: u64,
    /// Frames that had been received before, or were overtaken and out of date.
    pub duplicates: u64,
    /// Frames that came round a ring twice or ran out of hops, and were removed.
    pub rogues: u64,
    /// Frames with a bad CRC or length.
    pub damaged: u64,
    /// Sound frames of an unknown kind or a wrong layout.
    pub malformed: u64,
    /// Frames from a node that is ignored, or from a boot that is not the one followed.
    pub foreign: u64,
    /// Frames that were not passed on, or not sent to one of two hubs, for lack of room.
    pub overflowed: u64,
    /// Peers' writes that were refused.
    pub refused_writes: u64,
    /// Events that found their queue full.
    pub events_dropped: u64,
    /// Blocks of up to 1 KiB that were copied from another mirror.
    pub blocks_copied: u64,
    /// Times that `now` went back. Time stood still instead.
    pub time_steps_back: u64,
}
