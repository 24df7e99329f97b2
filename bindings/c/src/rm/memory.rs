//! What the application does with a node: reads, writes, network events and barriers.

use rm_proto::NodeId;
use rm_proto::node::{EventKind, NetworkEvent};

use super::node::Node;
use super::values;
use crate::abi::prelude::*;

struct Range {
    start: usize,
    len: usize,
}

input! {
    /// Addresses of the memory.
    "rm_range" for Range, from Range { start: 0, len: 0 }, {
        /// The first address.
        start: usize,
        /// How many bytes.
        len: usize,
    }
}

record! {
    /// An event that another node has sent.
    "rm_network_event" for NetworkEvent {
        /// The sender's ID.
        sender: NodeId = |event| event.from,
        /// The application's data.
        data: u32,
    }
}

functions! {
    //! A node's memory, network events and barriers.

    /// Writes to this node's memory, and queues the write for all others. Up to
    /// SCALEUP_RM_MAX_ATOMIC_WRITE bytes are seen whole or not at all. An error writes nothing. After
    /// SCALEUP_WOULD_BLOCK or SCALEUP_RM_JOINING, the output Writable says when to try again. A write
    /// is never too long if it has at most `log_frames * 1024 - address % 1024` bytes.
    fn scaleup_rm_node_write(node: Mut<Node>, address: In<usize>, bytes[len]: Slice<u8>) {
        node.write(address, bytes)?;
    }

    /// Writes several ranges as one transaction, so that every reader sees all of them or none.
    /// `bytes` has their contents end to end. Where they overlap, the later range wins. The call
    /// fails as a write does.
    fn scaleup_rm_node_write_transaction(node: Mut<Node>, ranges[range_count]: Slice<Range>, bytes[len]: Slice<u8>) {
        let total = values::<Range>(ranges).try_fold(0, |total, range| range.len.checked_add(total));
        if total != Some(bytes.len()) {
            return Err(BAD_ARGUMENT.because("the ranges must add up to the length of the bytes"));
        }
        node.write_transaction_from(values::<Range>(ranges).scan(bytes, |rest, range| {
            Some((range.start, rest.split_off(..range.len)?))
        }))?;
    }

    /// Lends bytes of this node's memory. They show each write and transaction whole, and each
    /// node's writes in order. While the node cannot guarantee that, the call gives
    /// SCALEUP_RM_CATCHING_UP.
    fn scaleup_rm_node_read(node: Const<Node>, address: In<usize>, len: In<usize>, bytes: Out<Bytes>) {
        bytes.set(&Bytes::of(node.read(address, len)?));
    }

    /// Lends all of this node's memory as it is, even while it is catching up. It is aligned as a
    /// uint64_t is.
    fn scaleup_rm_node_memory(node: Const<Node>, memory: Out<Bytes>) {
        memory.set(&Bytes::of(node.memory()));
    }

    /// Takes a range that other nodes have written since it was last taken, in whole words of 8
    /// bytes. The ranges up to the next SCALEUP_NONE cover whole transactions. After that, the output
    /// Changed says when there is more.
    fn scaleup_rm_node_take_changed(node: Mut<Node>, range: Out<Range>) or NONE {
        let changed = node.take_changed().ok_or(NONE)?;
        range.set(&Range { start: changed.start, len: changed.len() });
    }

    /// Sends a network event of a kind from 1 to 4 to one other node. It follows this node's earlier
    /// writes, and may have to wait as they do.
    fn scaleup_rm_node_send_event(node: Mut<Node>, event_kind: In<EventKind>, to: In<NodeId>, data: In<u32>) {
        node.send_event(event_kind, Some(to), data)?;
    }

    /// As send_event, but to all other nodes.
    fn scaleup_rm_node_broadcast_event(node: Mut<Node>, event_kind: In<EventKind>, data: In<u32>) {
        node.send_event(event_kind, None, data)?;
    }

    /// Takes the oldest event of a kind from 1 to 4, once all that its sender wrote before it is in
    /// the memory.
    fn scaleup_rm_node_recv_event(node: Mut<Node>, event_kind: In<EventKind>, event: Out<NetworkEvent>) or NONE {
        event.set(&node.recv_event(event_kind).ok_or(NONE)?);
    }

    /// As recv_event, but also while the node is catching up, for a caller with a longer queue than
    /// the node's. Keep the event until the node has caught up, and drop it if its sender is
    /// reported as Lost before then.
    fn scaleup_rm_node_recv_event_early(
        node: Mut<Node>,
        event_kind: In<EventKind>,
        event: Out<NetworkEvent>,
    ) or NONE {
        event.set(&node.recv_event_early(event_kind).ok_or(NONE)?);
    }

    /// Asks for the output BarrierPassed, once every peer has this node's writes so far and this node
    /// has theirs. If that takes five times silent_after, BarrierFailed says why. A second call takes
    /// the place of the first.
    fn scaleup_rm_node_barrier(node: Mut<Node>) {
        node.barrier();
    }
}
