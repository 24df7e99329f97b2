//! Driving a node.

use rm_proto::node::{self, BarrierFailure, EventKind, Output, Stats};
use rm_proto::{Borrowed, NodeId, Port, Transmit};

use crate::abi::prelude::*;

pub(super) type Node = node::Node<Borrowed<'static>>;

machine! {
    /// One mirror of the memory.
    "rm_node" for Node;
}

enum Event {
    Frame(Port),
    Timeout,
}

tagged_input! {
    /// An input to a node.
    "rm_node_event" for Event {
        /// The port: 0, or with two hubs 0 or 1.
        port: Port,
    } match {
        /// A frame has come in. It may be damaged or padded.
        Frame = 0 (port) <= Event::Frame(port) => Event::Frame(port),
        /// The time that poll_timeout gave has come.
        Timeout = 1 () <= Event::Timeout => Event::Timeout,
    }
}

tagged! {
    /// Why a barrier has not passed.
    "rm_barrier_failure" for BarrierFailure {
        /// The other node's ID.
        node: NodeId,
    } match {
        /// This node hears nothing.
        Disconnected = 0 () <= BarrierFailure::Disconnected,
        /// This node hears other nodes, but none of them hears this node.
        Unheard = 1 () <= BarrierFailure::Unheard,
        /// This node ignores a writer that has a duplicate ID, or other settings.
        Conflict = 2 () <= BarrierFailure::Conflict,
        /// This node is still copying from other mirrors.
        CatchingUp = 3 () <= BarrierFailure::CatchingUp,
        /// This node and another do not yet have each other's writes.
        Unanswered = 4 (node) <= BarrierFailure::Unanswered(node),
    }
}

tagged! {
    /// An output of a node. Each output is kept until it is polled, and repeats are merged until
    /// then.
    "rm_node_output" for Output {
        /// The port.
        port: Port,
        /// The ID of the node that it is about.
        node: NodeId,
        /// The first address.
        start: usize,
        /// How many bytes.
        len: usize,
        /// The kind of network event, from 1 to 4.
        event_kind: EventKind,
        /// Why the barrier has not passed.
        failure: BarrierFailure,
        /// Whether the ring is intact.
        is_intact: bool,
    } match {
        /// The node has come into sync.
        Synced = 0 () <= Output::Synced,
        /// The node is no longer in sync.
        Unsynced = 1 () <= Output::Unsynced,
        /// A port hears a hub or a node. In a ring, this node's frames come back.
        Up = 2 (port) <= Output::Up(port),
        /// A port no longer hears a hub or a node. In a ring, this node's frames no longer come
        /// back.
        Down = 3 (port) <= Output::Down(port),
        /// A node is heard for the first time, or again.
        Joined = 4 (node) <= Output::Joined(node),
        /// Peer timeout: a node is no longer heard. A node that restarts is reported as Silent, and
        /// then as Joined.
        Silent = 5 (node) <= Output::Silent(node),
        /// One-way link: this node hears the peer, but the peer does not hear this node. Writes and
        /// barriers do not wait for the peer.
        Deaf = 6 (node) <= Output::Deaf(node),
        /// Two nodes have this ID, which may be this node's own. The first to be heard is followed.
        DuplicateId = 7 (node) <= Output::DuplicateId(node),
        /// Configuration mismatch. If the peer has another size of memory, the two nodes mirror the
        /// part that both have. They ignore each other if their regions or wire formats differ, or
        /// if the ID of one is not under the other's setting `nodes`.
        Mismatch = 8 (node) <= Output::Mismatch(node),
        /// A node's write was out of range, or in a region that is not its own. It was not applied.
        Refused = 9 (node) <= Output::Refused(node),
        /// Stream gap: some of a node's frames could not be retransmitted. Their writes are being
        /// copied from another mirror, but any events in them are lost.
        Missed = 10 (node) <= Output::Missed(node),
        /// Data loss: a node has died, restarted or stopped hearing, and no reachable mirror has
        /// all its last writes. The mirrors will agree, but those writes may be absent or show in
        /// part.
        Lost = 11 (node) <= Output::Lost(node),
        /// Lost update: bytes that this node wrote were overwritten when a partition healed,
        /// perhaps by older values. This happens only where 256 bytes of shared memory hold over 66
        /// separately written fields.
        Undone = 12 (start, len) <= Output::Undone { start, len },
        /// take_changed has had nothing to give, and now has more.
        Changed = 13 () <= Output::Changed,
        /// recv_event has more of this kind.
        Events = 14 (event_kind) <= Output::Events(event_kind),
        /// Events were dropped, because their queue was full and was not being emptied.
        EventsDropped = 15 (event_kind) <= Output::EventsDropped(event_kind),
        /// A write or an event had to wait, and can now succeed.
        Writable = 16 () <= Output::Writable,
        /// The barrier has passed.
        BarrierPassed = 17 () <= Output::BarrierPassed,
        /// The barrier has not passed in time. It can still pass if the cause goes away.
        BarrierFailed = 18 (failure) <= Output::BarrierFailed(failure),
        /// The answer to check_ring.
        RingChecked = 19 (is_intact) <= Output::RingChecked(is_intact),
    }
}

record! {
    /// A node's counts since it was built.
    "rm_node_stats" for Stats {
        /// Frames of this node's that were sent again.
        retransmissions: u64 = |stats| stats.replays,
        /// Frames sent that asked for retransmissions.
        nacks_sent: u64,
        /// Reader timeouts: times that this node stopped waiting for a reader that had blocked its
        /// writes for keep_for.
        readers_released: u64,
        /// Frames that had been received before, or were overtaken and out of date.
        duplicates: u64,
        /// Frames that came round a ring twice or ran out of hops, and were removed.
        looped: u64 = |stats| stats.rogues,
        /// Frames with a bad CRC or length.
        crc_errors: u64 = |stats| stats.damaged,
        /// Valid frames of an unknown kind or a wrong layout.
        malformed: u64,
        /// Frames from a node that is ignored, or from a boot that is not the one followed.
        wrong_session: u64 = |stats| stats.foreign,
        /// Frames that were not passed on, or not sent to one of two hubs, for lack of room.
        overflowed: u64,
        /// Other nodes' writes that were refused.
        refused_writes: u64,
        /// Events that found their queue full.
        events_dropped: u64,
        /// Blocks of up to 1 KiB that were copied from another mirror.
        blocks_copied: u64,
        /// Times that `now` went back. Those calls used the latest time instead.
        time_steps_back: u64,
    }
}

functions! {
    //! Driving a node of reflective memory.

    /// Takes a frame, or a timeout. `bytes` is the frame, and is empty for a timeout. If a timeout
    /// is due, first give any frames that are waiting. A bad frame is counted, and is not an error.
    fn scaleup_rm_node_handle_event(node: Mut<Node>, now: In<Duration>, event: Ref<Event>, bytes[len]: Slice<u8>) {
        let event = match event {
            Event::Frame(port) => node::Event::Frame(port, bytes),
            Event::Timeout => node::Event::Timeout,
        };
        node.handle_event(now, event)?;
    }

    /// Writes the next frame for a port into `buf`, which must hold SCALEUP_RM_MAX_FRAME_LEN bytes.
    /// Call it for each port that is free, after any other call. A port that does not exist has none.
    fn scaleup_rm_node_poll_transmit(
        node: Mut<Node>,
        now: In<Duration>,
        port: In<Port>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&node.poll_transmit(now, port, buf)?.ok_or(NONE)?);
    }

    /// As poll_transmit, but lends the frame from where it lies, for a caller that sends it at once.
    fn scaleup_rm_node_poll_transmit_in_place(
        node: Mut<Node>,
        now: In<Duration>,
        port: In<Port>,
        frame: Out<Bytes>,
    ) or NONE {
        frame.set(&Bytes::of(node.poll_transmit_in_place(now, port).ok_or(NONE)?));
    }

    /// Gives the next output.
    fn scaleup_rm_node_poll_output(node: Mut<Node>, output: Out<Output>) or NONE {
        output.set(&node.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which to send a timeout. Call this after poll_transmit.
    fn scaleup_rm_node_poll_timeout(node: Const<Node>, deadline: Out<Duration>) or NONE {
        deadline.set(&node.poll_timeout().ok_or(NONE)?);
    }

    /// Asks for the output RingChecked: whether a frame sent from now on comes back within
    /// silent_after. In a star, the output says whether anything is heard.
    fn scaleup_rm_node_check_ring(node: Mut<Node>, now: In<Duration>) {
        node.check_ring(now);
    }

    /// Says whether the node is connected, has caught up, and knows of no way in which its memory
    /// differs from the others', apart from frames that are on their way.
    fn scaleup_rm_node_is_synced(node: Const<Node>, is_synced: Out<bool>) {
        is_synced.set(&node.is_synced());
    }

    /// Says whether some reads may be refused. take_changed gives nothing for as long as this is so.
    fn scaleup_rm_node_is_catching_up(node: Const<Node>, is_catching_up: Out<bool>) {
        is_catching_up.set(&node.is_catching_up());
    }

    /// Says whether a port hears a hub or a node. In a ring, whether this node's frames come back.
    fn scaleup_rm_node_is_connected(node: Const<Node>, is_connected: Out<bool>) {
        is_connected.set(&node.is_connected());
    }

    /// Gives the IDs of the other nodes that are heard and that hear this one, in order.
    fn scaleup_rm_node_peers(node: Const<Node>, peers: Out<List<NodeId, 256>>) {
        let peers = peers.blank();
        node.peers().for_each(|peer| peers.push(&peer));
    }

    /// Gives the counters.
    fn scaleup_rm_node_get_stats(node: Const<Node>, stats: Out<Stats>) {
        stats.set(&node.stats());
    }
}
