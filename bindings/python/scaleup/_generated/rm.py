"""The types and C functions of rm. This file is generated."""

import enum
from collections.abc import Callable
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from typing import TypedDict
from .. import _native
from .._inputs import name_members
from .._values import Buffer
from .._values import Error
from .._values import Seconds


class Joining(Error):
    """The node is not yet in sync; try again after the output Writable."""

    code = -200


class CatchingUp(Error):
    """The memory is catching up; try again once the node is in sync."""

    code = -201


class OutOfRange(Error, ValueError):
    """The bytes reach past the end of the memory."""

    code = -202


class NotOwner(Error, ValueError):
    """The region belongs to another node."""

    code = -203


class CrossesRegions(Error, ValueError):
    """The write crosses the edge of a region."""

    code = -204


class TooLong(Error, ValueError):
    """It is too long for the transmit queue or the wire format."""

    code = -205


class ToSelf(Error, ValueError):
    """An event cannot be sent to its sender."""

    code = -206


class NoSuchPort(Error, ValueError):
    """The port does not exist."""

    code = -207


class BadLength(Error):
    """The frame's length is wrong."""

    code = -220


class BadCrc(Error):
    """The frame's CRC is wrong."""

    code = -221


class UnknownKind(Error):
    """The frame is of an unknown kind."""

    code = -222


class Malformed(Error):
    """A frame's body or one of its items is malformed."""

    code = -223


class OtherFormat(Error):
    """The frame is a beacon of another version of the wire format."""

    code = -224


NODE_ARENA_LEN = 7191552
"""The length of an arena that holds a node with the default settings, no regions, and up to 64
KiB of memory. Most of it is for log_frames and early_frames, so a small device lowers those."""


HUB_ARENA_LEN = 5004288
"""The length of an arena that holds a hub with the default settings. Most of it is for
queue_frames."""


MAX_FRAME_LEN = 1200
"""The longest frame, in bytes. A buffer for poll_transmit must hold this many."""


MAX_WHOLE_WRITE = 1024
"""The longest write that is sure to fit one frame, in bytes."""


MAX_ATOMIC_WRITE = 65536
"""The longest write that every reader sees whole, in bytes. A transaction can be longer."""


EVENT_QUEUE_LEN = 127
"""How many network events of each kind can wait at a node."""


WORD_LEN = 8
"""The size of the memory and the edges of its regions are multiples of this many bytes."""


SHARED_BLOCK_LEN = 256
"""The most bytes in a block of shared memory."""


OWNED_BLOCK_LEN = 1024
"""The most bytes in a block of a region."""


class Topology(enum.Enum):
    """How a node is cabled.

    Members:
        STAR: To a hub, or straight to one other node.
        DUAL: To two hubs, on ports 0 and 1. Each frame goes to both, and the second copy is
            dropped.
        RING: From the node before and to the node after, both on port 0. It passes on others'
            frames.
    """

    STAR = 0
    DUAL = 1
    RING = 2


class NodeConfig(TypedDict, total=False):
    """A node's settings. The timers should be the same at every node.

    Settings:
        id: This node's ID. Each node on a network needs its own.
        memory_size: The bytes of memory: a multiple of 8, from 4 KiB to 256 MiB.
        topology: How it is cabled. Default: a star.
        nodes: Every node's ID is under this. Up to 256, the default.
        log_frames: How many of its own frames the node keeps, to send and to retransmit. Like
            the next two, it is a power of two up to 65,536, and each frame takes about 1,220 bytes.
            Default: 4,096.
        early_frames: The reorder buffer: how many frames the node holds that came after a lost
            frame, or whose transaction is not yet complete. Default: 1,024.
        relay_frames: How many frames wait to be passed on in a ring, or for the slower of two
            hubs. Default: 256.
        window_frames: How many frames all writers together may have unacknowledged, from 2 to
            65,536. It should be the same at every node, and at most a quarter of a hub's
            queue_frames. Default: 512.
        keep_for: The stalled-reader timeout: how long a writer keeps frames for a reader that
            makes no progress, even if that blocks writes. A value under four repair intervals
            counts as four. Default: 25 ms.
        repair_interval: How long to wait for a retransmission. It should be over the longest
            round trip of an idle network. Default: 0.5 ms.
        beacon_interval: The heartbeat interval: how often the node sends a beacon. At least
            repair_interval. Default: 10 ms.
        silent_after: The peer timeout. A node or a port that is not heard for this long is
            silent. A node listens for twice as long before it is first in sync. At least four
            beacon intervals. Default: 100 ms.
    """

    id: "int"
    memory_size: "int"
    topology: "Topology | str"
    nodes: "int"
    log_frames: "int"
    early_frames: "int"
    relay_frames: "int"
    window_frames: "int"
    keep_for: "Seconds"
    repair_interval: "Seconds"
    beacon_interval: "Seconds"
    silent_after: "Seconds"


@dataclass(frozen=True)
class Region:
    """A region: bytes that only one node may write. Their write timestamps (stamps) take 17% of
    their size. All other memory is shared: any node may write it, and its stamps take twice
    its size.

    Attributes:
        start: The first address, a multiple of 8.
        len: How many bytes, a multiple of 8.
        owner: The ID of the node that writes there.
    """

    start: "int"
    len: "int"
    owner: "int"


class NodeEvent:
    """An input to a node."""

    @dataclass(frozen=True)
    class Frame:
        """A frame has come in. It may be damaged or padded.

        Attributes:
            port: The port: 0, or with two hubs 0 or 1.
        """

        port: "int"

    @dataclass(frozen=True)
    class Timeout:
        """The time that poll_timeout gave has come."""


AnyNodeEvent = (
    NodeEvent.Frame
    | NodeEvent.Timeout
)


@dataclass(frozen=True)
class Transmit:
    """What poll_transmit wrote: one frame.

    Attributes:
        len: How many bytes of the buffer to send.
    """

    len: "int"


class BarrierFailure:
    """Why a barrier has not passed."""

    @dataclass(frozen=True)
    class Disconnected:
        """This node hears nothing."""

    @dataclass(frozen=True)
    class Unheard:
        """This node hears other nodes, but none of them hears this node."""

    @dataclass(frozen=True)
    class Conflict:
        """This node ignores a writer that has a duplicate ID, or other settings."""

    @dataclass(frozen=True)
    class CatchingUp:
        """This node is still copying from other mirrors."""

    @dataclass(frozen=True)
    class Unanswered:
        """This node and another do not yet have each other's writes.

        Attributes:
            node: The other node's ID.
        """

        node: "int"


AnyBarrierFailure = (
    BarrierFailure.Disconnected
    | BarrierFailure.Unheard
    | BarrierFailure.Conflict
    | BarrierFailure.CatchingUp
    | BarrierFailure.Unanswered
)


class NodeOutput:
    """An output of a node. Each output is kept until it is polled, and repeats are merged until
    then."""

    @dataclass(frozen=True)
    class Synced:
        """The node has come into sync."""

    @dataclass(frozen=True)
    class Unsynced:
        """The node is no longer in sync."""

    @dataclass(frozen=True)
    class Up:
        """A port hears a hub or a node. In a ring, this node's frames come back.

        Attributes:
            port: The port.
        """

        port: "int"

    @dataclass(frozen=True)
    class Down:
        """A port no longer hears a hub or a node. In a ring, this node's frames no longer come
        back.

        Attributes:
            port: The port.
        """

        port: "int"

    @dataclass(frozen=True)
    class Joined:
        """A node is heard for the first time, or again.

        Attributes:
            node: The ID of the node that it is about.
        """

        node: "int"

    @dataclass(frozen=True)
    class Silent:
        """Peer timeout: a node is no longer heard. A node that restarts is reported as Silent,
        and then as Joined.

        Attributes:
            node: The ID of the node that it is about.
        """

        node: "int"

    @dataclass(frozen=True)
    class Deaf:
        """One-way link: this node hears the peer, but the peer does not hear this node. Writes
        and barriers do not wait for the peer.

        Attributes:
            node: The ID of the node that it is about.
        """

        node: "int"

    @dataclass(frozen=True)
    class DuplicateId:
        """Two nodes have this ID, which may be this node's own. The first to be heard is
        followed.

        Attributes:
            node: The ID of the node that it is about.
        """

        node: "int"

    @dataclass(frozen=True)
    class Mismatch:
        """Configuration mismatch. If the peer has another size of memory, the two nodes mirror
        the part that both have. They ignore each other if their regions or wire formats
        differ, or if the ID of one is not under the other's setting `nodes`.

        Attributes:
            node: The ID of the node that it is about.
        """

        node: "int"

    @dataclass(frozen=True)
    class Refused:
        """A node's write was out of range, or in a region that is not its own. It was not
        applied.

        Attributes:
            node: The ID of the node that it is about.
        """

        node: "int"

    @dataclass(frozen=True)
    class Missed:
        """Stream gap: some of a node's frames could not be retransmitted. Their writes are being
        copied from another mirror, but any events in them are lost.

        Attributes:
            node: The ID of the node that it is about.
        """

        node: "int"

    @dataclass(frozen=True)
    class Lost:
        """Data loss: a node has died, restarted or stopped hearing, and no reachable mirror has
        all its last writes. The mirrors will agree, but those writes may be absent or show in
        part.

        Attributes:
            node: The ID of the node that it is about.
        """

        node: "int"

    @dataclass(frozen=True)
    class Undone:
        """Lost update: bytes that this node wrote were overwritten when a partition healed,
        perhaps by older values. This happens only where 256 bytes of shared memory hold over
        66 separately written fields.

        Attributes:
            start: The first address.
            len: How many bytes.
        """

        start: "int"
        len: "int"

    @dataclass(frozen=True)
    class Changed:
        """take_changed has had nothing to give, and now has more."""

    @dataclass(frozen=True)
    class Events:
        """recv_event has more of this kind.

        Attributes:
            event_kind: The kind of network event, from 1 to 4.
        """

        event_kind: "int"

    @dataclass(frozen=True)
    class EventsDropped:
        """Events were dropped, because their queue was full and was not being emptied.

        Attributes:
            event_kind: The kind of network event, from 1 to 4.
        """

        event_kind: "int"

    @dataclass(frozen=True)
    class Writable:
        """A write or an event had to wait, and can now succeed."""

    @dataclass(frozen=True)
    class BarrierPassed:
        """The barrier has passed."""

    @dataclass(frozen=True)
    class BarrierFailed:
        """The barrier has not passed in time. It can still pass if the cause goes away.

        Attributes:
            failure: Why the barrier has not passed.
        """

        failure: "AnyBarrierFailure"

    @dataclass(frozen=True)
    class RingChecked:
        """The answer to check_ring.

        Attributes:
            is_intact: Whether the ring is intact.
        """

        is_intact: "bool"


AnyNodeOutput = (
    NodeOutput.Synced
    | NodeOutput.Unsynced
    | NodeOutput.Up
    | NodeOutput.Down
    | NodeOutput.Joined
    | NodeOutput.Silent
    | NodeOutput.Deaf
    | NodeOutput.DuplicateId
    | NodeOutput.Mismatch
    | NodeOutput.Refused
    | NodeOutput.Missed
    | NodeOutput.Lost
    | NodeOutput.Undone
    | NodeOutput.Changed
    | NodeOutput.Events
    | NodeOutput.EventsDropped
    | NodeOutput.Writable
    | NodeOutput.BarrierPassed
    | NodeOutput.BarrierFailed
    | NodeOutput.RingChecked
)


@dataclass(frozen=True)
class NodeStats:
    """A node's counts since it was built.

    Attributes:
        retransmissions: Frames of this node's that were sent again.
        nacks_sent: Frames sent that asked for retransmissions.
        readers_released: Reader timeouts: times that this node stopped waiting for a reader
            that had blocked its writes for keep_for.
        duplicates: Frames that had been received before, or were overtaken and out of date.
        looped: Frames that came round a ring twice or ran out of hops, and were removed.
        crc_errors: Frames with a bad CRC or length.
        malformed: Valid frames of an unknown kind or a wrong layout.
        wrong_session: Frames from a node that is ignored, or from a boot that is not the one
            followed.
        overflowed: Frames that were not passed on, or not sent to one of two hubs, for lack of
            room.
        refused_writes: Other nodes' writes that were refused.
        events_dropped: Events that found their queue full.
        blocks_copied: Blocks of up to 1 KiB that were copied from another mirror.
        time_steps_back: Times that `now` went back. Those calls used the latest time instead.
    """

    retransmissions: "int"
    nacks_sent: "int"
    readers_released: "int"
    duplicates: "int"
    looped: "int"
    crc_errors: "int"
    malformed: "int"
    wrong_session: "int"
    overflowed: "int"
    refused_writes: "int"
    events_dropped: "int"
    blocks_copied: "int"
    time_steps_back: "int"


@dataclass(frozen=True)
class Range:
    """Addresses of the memory.

    Attributes:
        start: The first address.
        len: How many bytes.
    """

    start: "int"
    len: "int"


@dataclass(frozen=True)
class NetworkEvent:
    """An event that another node has sent.

    Attributes:
        sender: The sender's ID.
        data: The application's data.
    """

    sender: "int"
    data: "int"


class HubConfig(TypedDict, total=False):
    """A hub's settings.

    Settings:
        ports: How many ports it has, from 1 to 65,535. Default: 8.
        nodes: Frames from nodes with this ID or a higher one are dropped. From 1 to 256, the
            default.
        queue_frames: How many frames a port may fall behind before it loses the oldest: a power
            of two, up to 65,536. Each takes about 1,220 bytes. Default: 4,096.
        errors_to_bypass: A port is bypassed after this many damaged frames in a row. At least
            1. Default: 8.
        valid_to_return: A bypassed port becomes active again after this many valid frames in a
            row. At least 1. Default: 3.
        idle_interval: A port that has sent nothing for this long sends an idle frame, so that a
            lone node knows that it is connected. Default: 10 ms.
        forget_after: How long a sender is remembered. A loop is contained if a lap takes less.
            Default: 100 ms.
    """

    ports: "int"
    nodes: "int"
    queue_frames: "int"
    errors_to_bypass: "int"
    valid_to_return: "int"
    idle_interval: "Seconds"
    forget_after: "Seconds"


class Signal(enum.Enum):
    """What the PHY says of a port's receiver.

    Members:
        HEALTHY: The receiver has light and sync, as is assumed at the start.
        LOST: The receiver has lost light or sync.
    """

    HEALTHY = 0
    LOST = 1


class HubEvent:
    """An input to a hub."""

    @dataclass(frozen=True)
    class Frame:
        """A frame has come in. It may be damaged or padded.

        Attributes:
            port: The port, from 0.
        """

        port: "int"

    @dataclass(frozen=True)
    class Timeout:
        """The time that poll_timeout gave has come."""

    @dataclass(frozen=True)
    class Damaged:
        """The layer below has lost a frame on a port.

        Attributes:
            port: The port, from 0.
        """

        port: "int"

    @dataclass(frozen=True)
    class Signal:
        """A port's signal, which applies until you give another.

        Attributes:
            port: The port, from 0.
            signal: The port's signal.
        """

        port: "int"
        signal: "Signal"

        if TYPE_CHECKING:
            def __init__(self, port: "int", signal: "Signal | str") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, signal=Signal)


AnyHubEvent = (
    HubEvent.Frame
    | HubEvent.Timeout
    | HubEvent.Damaged
    | HubEvent.Signal
)


class PortStatus(enum.Enum):
    """The status of a hub's port. The hub forwards frames only to and from active ports.

    Members:
        ACTIVE: The port forwards frames.
        OUT_OF_SYNC: The port receives damaged frames. It becomes active again when its frames
            are valid.
        NO_SIGNAL: The port's signal is lost.
        DISABLED: The operator has turned the port off.
    """

    ACTIVE = 0
    OUT_OF_SYNC = 1
    NO_SIGNAL = 2
    DISABLED = 3


class HubOutput:
    """An output of a hub. For each port, only the newest of each kind is kept."""

    @dataclass(frozen=True)
    class Status:
        """A port's status has changed.

        Attributes:
            port: The port.
            status: Its status now.
        """

        port: "int"
        status: "PortStatus"

    @dataclass(frozen=True)
    class Loop:
        """A port is part of a cabling loop. The hub drops the duplicate frames, so traffic is
        unharmed. The loop is reported again only after forget_after with no duplicates.

        Attributes:
            port: The port.
        """

        port: "int"


AnyHubOutput = (
    HubOutput.Status
    | HubOutput.Loop
)


@dataclass(frozen=True)
class PortStats:
    """One port's counts of frames since the hub was built.

    Attributes:
        received: Frames that arrived, and were forwarded.
        sent: Frames that were forwarded through this port.
        crc_errors: Frames that arrived with a bad CRC or length, or were reported as damaged.
        ignored: Frames that arrived while the port was bypassed.
        looped: Frames that arrived after a copy had arrived on another port.
        untracked: Frames that arrived from an ID that is not under the setting `nodes`, or from
            a fifth boot of one ID.
        overflowed: Frames that were not sent, because the port had fallen too far behind.
    """

    received: "int"
    sent: "int"
    crc_errors: "int"
    ignored: "int"
    looped: "int"
    untracked: "int"
    overflowed: "int"


@dataclass(frozen=True)
class HubStats:
    """A hub's counters that do not belong to one port.

    Attributes:
        time_steps_back: Times that `now` went back. Those calls used the latest time instead.
    """

    time_steps_back: "int"


@dataclass(frozen=True)
class Header:
    """Who sent a frame. There is no destination.

    Attributes:
        source: The ID of the node that made it.
        boot_id: That node's boot ID.
        serial: The serial number goes up with each frame that the node sends, retransmissions
            included, and wraps.
        hops: How many nodes of a ring have passed it on.
    """

    source: "int"
    boot_id: "int"
    serial: "int"
    hops: "int"


@dataclass(frozen=True)
class Version:
    """A prefix of the stream of one boot of a node.

    Attributes:
        boot_id: The boot that made the stream.
        epoch: How often that boot has changed its writes outside the stream.
        next: The number of the first frame that is not in the prefix.
    """

    boot_id: "int"
    epoch: "int"
    next: "int"


@dataclass(frozen=True)
class Progress:
    """How far a node's own stream has got.

    Attributes:
        epoch: The stream's epoch, as in a version.
        oldest: The oldest frame that the node can retransmit.
        sent: Every frame before this has been sent.
        queued: Every write that the node has made is in a frame before this.
        base: A version of an earlier boot that the stream includes.
    """

    epoch: "int"
    oldest: "int"
    sent: "int"
    queued: "int"
    base: "Version | None" = None


@dataclass(frozen=True)
class Digests:
    """Mirrors with the same `versions` must have the same `content`.

    Attributes:
        versions: A digest of the whole version vector.
        content: A digest of the memory.
    """

    versions: "int"
    content: "int"


class Body:
    """The fixed fields of a frame's body. Each kind says what its lists `items` and `extra`
    hold. A list that it does not name is empty."""

    @dataclass(frozen=True)
    class Data:
        """Writes and events. Its items are records.

        Attributes:
            number: The frame's number in its stream, from 0 at each boot.
            continues: Whether the next frame is part of the same transaction.
            ack_every: A reader acknowledges once it has this many frames more.
        """

        number: "int"
        continues: "bool"
        ack_every: "int"

    @dataclass(frozen=True)
    class Beacon:
        """A heartbeat, which also shows how far the node's stream has got. Its items are
        receipts. Its extra bytes have a bit for each node that it hears, lowest first.

        Attributes:
            beacon_number: This number goes up once in a beacon interval, and wraps.
            memory_size: The sender's bytes of memory.
            regions_hash: A hash of the regions, and of the wire format's version.
            last_id: The highest ID that the sender has room for.
            timeline: Identifies the timeline, which is the origin from which `clock` counts.
            clock: The sender's logical clock, in units of 64 ns. All its later writes have a
                greater one.
            vector_digest: A digest of the sender's version vector that stays the same while it
                follows live streams.
            wants_acks: Asks each reader to acknowledge now.
            barrier: Asks each node for a receipt with this token, unless it is 0.
            stream: The sender's stream, if it has written.
            digests: Digests of everything that the sender holds, unless it lacks writes or is
                copying.
        """

        beacon_number: "int"
        memory_size: "int"
        regions_hash: "int"
        last_id: "int"
        timeline: "int"
        clock: "int"
        vector_digest: "int"
        wants_acks: "bool"
        barrier: "int"
        stream: "Progress | None" = None
        digests: "Digests | None" = None

    @dataclass(frozen=True)
    class Status:
        """A reader's acknowledgements of the streams. Its items are acks, and its extra list has
        gaps."""

    @dataclass(frozen=True)
    class VectorQuery:
        """Asks a donor for its version vector.

        Attributes:
            to: The ID of the node that it is for.
            token: A query's token, which its answers echo.
            heard: The newest serial that the asker has heard from the donor.
            first_id: The first ID of interest.
        """

        to: "int"
        token: "int"
        heard: "int"
        first_id: "int"

    @dataclass(frozen=True)
    class BlocksQuery:
        """Asks a donor for those of up to 128 blocks that differ. Its items are hashes of 8
        bytes, one for each block that is wanted.

        Attributes:
            to: The ID of the node that it is for.
            token: A query's token, which its answers echo.
            heard: The newest serial that the asker has heard from the donor.
            revision: The revision of the donor's version vector.
            first_block: The number of the first block.
            wanted: A bit for each block that is asked about, lowest first.
        """

        to: "int"
        token: "int"
        heard: "int"
        revision: "int"
        first_block: "int"
        wanted: "bytes"

    @dataclass(frozen=True)
    class Vector:
        """A part of a donor's version vector. Its items are entries, in order of ID.

        Attributes:
            to: The ID of the node that it is for.
            token: A query's token, which its answers echo.
            revision: The revision of the donor's version vector.
            more: The ID at which to go on, if there are more entries.
        """

        to: "int"
        token: "int"
        revision: "int"
        more: "int | None" = None

    @dataclass(frozen=True)
    class Blocks:
        """The blocks of a donor's memory that differ. Its items are blocks.

        Attributes:
            to: The ID of the node that it is for.
            token: A query's token, which its answers echo.
        """

        to: "int"
        token: "int"

    @dataclass(frozen=True)
    class Summary:
        """Ends the answer to a query for blocks.

        Attributes:
            to: The ID of the node that it is for.
            token: A query's token, which its answers echo.
            revision: The revision of the donor's version vector.
            same: A bit for each block that is the same at both nodes, lowest first.
        """

        to: "int"
        token: "int"
        revision: "int"
        same: "bytes"

    @dataclass(frozen=True)
    class Idle:
        """A keepalive from a hub that has nothing to forward."""


AnyBody = (
    Body.Data
    | Body.Beacon
    | Body.Status
    | Body.VectorQuery
    | Body.BlocksQuery
    | Body.Vector
    | Body.Blocks
    | Body.Summary
    | Body.Idle
)


class Record:
    """A write or an event in a frame of data."""

    @dataclass(frozen=True)
    class Write:
        """A write. Its payload is what is written.

        Attributes:
            address: The address of the first byte.
            clock: The writer's logical clock. For each byte, the write with the greatest clock
                and ID wins.
        """

        address: "int"
        clock: "int"

    @dataclass(frozen=True)
    class Event:
        """A network event. It has no payload.

        Attributes:
            event_kind: The kind of network event, from 1 to 4.
            data: The application's data.
            to: The ID of one node, or none for all but the sender.
        """

        event_kind: "int"
        data: "int"
        to: "int | None" = None


AnyRecord = (
    Record.Write
    | Record.Event
)


@dataclass(frozen=True)
class Ack:
    """A cumulative acknowledgement of one node's stream.

    Attributes:
        node: The writer's ID.
        next: The first frame that is not acknowledged. Only the low 31 bits are sent.
        is_trailing: Whether the reader needs a copy. If so, the ack says only that the frame
            before `next` has arrived.
    """

    node: "int"
    next: "int"
    is_trailing: "bool"


@dataclass(frozen=True)
class Gap:
    """A negative acknowledgement: frames of one node that a reader lacks.

    Attributes:
        node: The writer's ID.
        heard: The newest serial that has come from the writer.
        first: The first frame. Only the low 32 bits are sent.
        count: How many frames. 0 asks for a beacon.
    """

    node: "int"
    heard: "int"
    first: "int"
    count: "int"


@dataclass(frozen=True)
class Receipt:
    """The answer to a barrier.

    Attributes:
        node: The ID of the node that asked.
        token: Its barrier's token.
        next: The first of its frames that the sender does not hold.
    """

    node: "int"
    token: "int"
    next: "int"


@dataclass(frozen=True)
class History:
    """The lower bound in a version vector's entry: the writes of one node ID that a mirror holds
    completely.

    Attributes:
        head: The version of the boot that is alive, or that came last.
        base: A version of an earlier boot that `head` is known to include.
        fork: A version of another boot that `head` is not known to include.
    """

    head: "Version | None" = None
    base: "Version | None" = None
    fork: "Version | None" = None


@dataclass(frozen=True)
class Partial:
    """The upper bound in a version vector's entry: a version of which a mirror holds only some
    writes.

    Attributes:
        version: The mirror has nothing of this boot that is later.
        is_lost: Whether the mirror has given up finding the rest.
    """

    version: "Version"
    is_lost: "bool"


@dataclass(frozen=True)
class Entry:
    """One node ID's entry in a version vector.

    Attributes:
        node: The ID whose writes it is about.
        clock: No write in `whole` has a greater clock.
        memory_size: The size of the largest memory that any boot of that ID has written to.
        whole: The writes that the mirror holds completely.
        partials: Three places for versions of which copies have brought only parts.
        skipped: A stream in which the mirror has skipped frames, and applied later ones.
    """

    node: "int"
    clock: "int"
    memory_size: "int"
    whole: "History"
    partials: "tuple[Partial | None, ...]"
    skipped: "Partial | None" = None


class Block:
    """The fixed fields of one block of a donor's memory."""

    @dataclass(frozen=True)
    class Shared:
        """Up to 256 bytes of shared memory. Its stamps are runs in order of address, the first
        at 0.

        Attributes:
            index: Which of the query's blocks it is, from 0 to 127.
        """

        index: "int"

    @dataclass(frozen=True)
    class Owned:
        """Up to 1,024 bytes of a region. Its stamps have a bit for each byte that the newest
        boot wrote, lowest first, and are empty if it wrote them all.

        Attributes:
            index: Which of the query's blocks it is, from 0 to 127.
            older: The clock of the last write by any earlier boot, of up to 56 bits.
            newer: The clock of the last write by the newest boot, of up to 56 bits.
            boot_hash: A hash of that boot's ID.
            root_hash: A hash of the boot that first wrote in the block.
        """

        index: "int"
        older: "int"
        newer: "int"
        boot_hash: "int"
        root_hash: "int"


AnyBlock = (
    Block.Shared
    | Block.Owned
)


class Precision(enum.Enum):
    """How well a run's Lamport timestamp (stamp) describes its bytes.

    Members:
        EXACT: The bytes were all written with this stamp.
        FOLDED: The bytes were written by the stamp's writer, at different times.
        MIXED: The bytes were written by different nodes, or some not at all.
    """

    EXACT = 0
    FOLDED = 1
    MIXED = 2


@dataclass(frozen=True)
class Run:
    """Bytes of a shared block that have one Lamport timestamp. They end where the next run
    starts.

    Attributes:
        start: Where in its block it starts.
        clock: The writer's clock, of up to 56 bits. It is 0 for bytes that nobody has written.
        writer: The writer's ID.
        precision: How precisely `clock` and `writer` describe the bytes.
    """

    start: "int"
    clock: "int"
    writer: "int"
    precision: "Precision"

    if TYPE_CHECKING:
        def __init__(self, start: "int", clock: "int", writer: "int", precision: "Precision | str") -> None: ...

    def __post_init__(self) -> None:
        name_members(self, precision=Precision)


node_config_default: Callable[[int, int], NodeConfig] = (
    _native.function("scaleup_rm_node_config_default")
)

node_config_hosted: Callable[[int, int], NodeConfig] = (
    _native.function("scaleup_rm_node_config_hosted")
)

node_arena_len: Callable[[NodeConfig, Buffer | Iterable[Region]], int] = (
    _native.function("scaleup_rm_node_arena_len")
)

node_init: Callable[[int, NodeConfig, Buffer | Iterable[Region], int], _native.Handle] = (
    _native.function("scaleup_rm_node_init")
)

node_handle_event: Callable[[_native.Handle, Seconds, AnyNodeEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_rm_node_handle_event")
)

node_poll_transmit: Callable[[_native.Handle, Seconds, int, Buffer], Transmit | None] = (
    _native.function("scaleup_rm_node_poll_transmit")
)

node_poll_transmit_in_place: Callable[[_native.Handle, Seconds, int], bytes | None] = (
    _native.function("scaleup_rm_node_poll_transmit_in_place")
)

node_poll_output: Callable[[_native.Handle], AnyNodeOutput | None] = (
    _native.function("scaleup_rm_node_poll_output")
)

node_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_rm_node_poll_timeout")
)

node_check_ring: Callable[[_native.Handle, Seconds], None] = (
    _native.function("scaleup_rm_node_check_ring")
)

node_is_synced: Callable[[_native.Handle], bool] = (
    _native.function("scaleup_rm_node_is_synced")
)

node_is_catching_up: Callable[[_native.Handle], bool] = (
    _native.function("scaleup_rm_node_is_catching_up")
)

node_is_connected: Callable[[_native.Handle], bool] = (
    _native.function("scaleup_rm_node_is_connected")
)

node_peers: Callable[[_native.Handle], bytes] = (
    _native.function("scaleup_rm_node_peers")
)

node_get_stats: Callable[[_native.Handle], NodeStats] = (
    _native.function("scaleup_rm_node_get_stats")
)

node_write: Callable[[_native.Handle, int, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_rm_node_write")
)

node_write_transaction: Callable[[_native.Handle, Buffer | Iterable[Range], Buffer | Iterable[int]], None] = (
    _native.function("scaleup_rm_node_write_transaction")
)

node_read: Callable[[_native.Handle, int, int], bytes] = (
    _native.function("scaleup_rm_node_read")
)

node_memory: Callable[[_native.Handle], bytes] = (
    _native.function("scaleup_rm_node_memory")
)

node_take_changed: Callable[[_native.Handle], Range | None] = (
    _native.function("scaleup_rm_node_take_changed")
)

node_send_event: Callable[[_native.Handle, int, int, int], None] = (
    _native.function("scaleup_rm_node_send_event")
)

node_broadcast_event: Callable[[_native.Handle, int, int], None] = (
    _native.function("scaleup_rm_node_broadcast_event")
)

node_recv_event: Callable[[_native.Handle, int], NetworkEvent | None] = (
    _native.function("scaleup_rm_node_recv_event")
)

node_recv_event_early: Callable[[_native.Handle, int], NetworkEvent | None] = (
    _native.function("scaleup_rm_node_recv_event_early")
)

node_barrier: Callable[[_native.Handle], None] = (
    _native.function("scaleup_rm_node_barrier")
)

hub_config_default: Callable[[], HubConfig] = (
    _native.function("scaleup_rm_hub_config_default")
)

hub_arena_len: Callable[[HubConfig], int] = (
    _native.function("scaleup_rm_hub_arena_len")
)

hub_init: Callable[[int, HubConfig], _native.Handle] = (
    _native.function("scaleup_rm_hub_init")
)

hub_handle_event: Callable[[_native.Handle, Seconds, AnyHubEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_rm_hub_handle_event")
)

hub_poll_transmit: Callable[[_native.Handle, Seconds, int, Buffer], Transmit | None] = (
    _native.function("scaleup_rm_hub_poll_transmit")
)

hub_poll_transmit_in_place: Callable[[_native.Handle, Seconds, int], bytes | None] = (
    _native.function("scaleup_rm_hub_poll_transmit_in_place")
)

hub_poll_output: Callable[[_native.Handle], AnyHubOutput | None] = (
    _native.function("scaleup_rm_hub_poll_output")
)

hub_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_rm_hub_poll_timeout")
)

hub_set_enabled: Callable[[_native.Handle, int, bool], None] = (
    _native.function("scaleup_rm_hub_set_enabled")
)

hub_port_status: Callable[[_native.Handle, int], PortStatus] = (
    _native.function("scaleup_rm_hub_port_status")
)

hub_port_stats: Callable[[_native.Handle, int], PortStats] = (
    _native.function("scaleup_rm_hub_port_stats")
)

hub_get_stats: Callable[[_native.Handle], HubStats] = (
    _native.function("scaleup_rm_hub_get_stats")
)

frame_parse: Callable[[Buffer | Iterable[int]], tuple[Header, int]] = (
    _native.function("scaleup_rm_frame_parse")
)

frame_parse_body: Callable[[Buffer | Iterable[int]], tuple[AnyBody, bytes, bytes]] = (
    _native.function("scaleup_rm_frame_parse_body")
)

frame_emit: Callable[[Header, AnyBody, Buffer | Iterable[int], Buffer | Iterable[int], Buffer], int] = (
    _native.function("scaleup_rm_frame_emit")
)

record_parse: Callable[[Buffer | Iterable[int]], tuple[AnyRecord, bytes, int] | None] = (
    _native.function("scaleup_rm_record_parse")
)

record_emit: Callable[[AnyRecord, Buffer | Iterable[int], Buffer], int] = (
    _native.function("scaleup_rm_record_emit")
)

ack_parse: Callable[[Buffer | Iterable[int]], tuple[Ack, int] | None] = (
    _native.function("scaleup_rm_ack_parse")
)

ack_emit: Callable[[Ack, Buffer], int] = (
    _native.function("scaleup_rm_ack_emit")
)

ack_widen: Callable[[Ack, int], int] = (
    _native.function("scaleup_rm_ack_widen")
)

gap_parse: Callable[[Buffer | Iterable[int]], tuple[Gap, int] | None] = (
    _native.function("scaleup_rm_gap_parse")
)

gap_emit: Callable[[Gap, Buffer], int] = (
    _native.function("scaleup_rm_gap_emit")
)

gap_widen: Callable[[Gap, int], int] = (
    _native.function("scaleup_rm_gap_widen")
)

receipt_parse: Callable[[Buffer | Iterable[int]], tuple[Receipt, int] | None] = (
    _native.function("scaleup_rm_receipt_parse")
)

receipt_emit: Callable[[Receipt, Buffer], int] = (
    _native.function("scaleup_rm_receipt_emit")
)

version_covers: Callable[[Version, Version], bool] = (
    _native.function("scaleup_rm_version_covers")
)

history_covers: Callable[[History, Version], bool] = (
    _native.function("scaleup_rm_history_covers")
)

entry_parse: Callable[[Buffer | Iterable[int]], tuple[Entry, int] | None] = (
    _native.function("scaleup_rm_entry_parse")
)

entry_emit: Callable[[Entry, Buffer], int] = (
    _native.function("scaleup_rm_entry_emit")
)

block_parse: Callable[[Buffer | Iterable[int]], tuple[AnyBlock, bytes, bytes, int] | None] = (
    _native.function("scaleup_rm_block_parse")
)

block_emit: Callable[[AnyBlock, Buffer | Iterable[int], Buffer | Iterable[int], Buffer], int] = (
    _native.function("scaleup_rm_block_emit")
)

run_parse: Callable[[Buffer | Iterable[int]], tuple[Run, int] | None] = (
    _native.function("scaleup_rm_run_parse")
)

run_emit: Callable[[Run, Buffer], int] = (
    _native.function("scaleup_rm_run_emit")
)
