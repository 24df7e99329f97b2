"""The types and C functions of ttpoe. This file is generated."""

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


class TableFull(Error):
    """The link table is full; try again after the output Writable."""

    code = -100


class LinkClosing(Error):
    """The link is closing; try again after its output Closed."""

    code = -101


class EmptyPayload(Error, ValueError):
    """The payload is empty, and the link takes no empty ones."""

    code = -102


class PayloadTooLong(Error, ValueError):
    """The payload is too long."""

    code = -103


class NoAddress(Error, ValueError):
    """The peer has no address in this IPv4 network."""

    code = -104


class WrongEncapsulation(Error, ValueError):
    """The event does not suit the endpoint's encapsulation."""

    code = -105


class NotTtp(Error):
    """The frame is not TTPoE."""

    code = -110


class Truncated(Error):
    """The frame is cut short."""

    code = -111


class BadLength(Error):
    """The frame's length is impossible."""

    code = -112


class BadChecksum(Error):
    """The frame's IPv4 or UDP checksum is wrong."""

    code = -113


class UnknownOpcode(Error):
    """The frame's opcode is not defined."""

    code = -114


class UnknownVc(Error):
    """The frame's virtual channel is not defined."""

    code = -115


ENDPOINT_ARENA_LEN = 47104
"""The length of an arena that holds an endpoint with the default settings."""


MAX_NODE = 16777215
"""The highest node ID."""


MAX_PAYLOAD_LEN = 1024
"""The longest payload that can arrive, in bytes."""


MAX_FRAME_LEN = 1084
"""A buffer of this length holds any frame that an endpoint transmits."""


MAX_TUNNEL_FRAME_LEN = 1104
"""A buffer of this length holds any frame at all. The longest go between gateways over IPv6."""


MIN_FRAME_LEN = 64
"""Frames are padded to this length."""


MAX_HEADER_LEN = 320
"""A buffer of this length holds any one header of a vectored transmit."""


MAX_VECTORED_FRAMES = 16
"""The most frames in one vectored transmit."""


HEADER_LEN = 18
"""The length of the transport header, without a piggybacked ACK."""


PIGGYBACK_LEN = 12
"""The bytes that a piggybacked ACK adds to a frame."""


MAX_SACK_BLOCKS = 64
"""The most blocks that are written in one SACK."""


MAX_SACK_LEN = 260
"""The length of a SACK with SCALEUP_TTP_MAX_SACK_BLOCKS blocks."""


ETHERTYPE = 39622
"""The EtherType of raw TTPoE."""


UDP_PORT = 420
"""The source and destination port of the UDP form."""


IP_PROTOCOL = 146
"""The IP protocol number that is used between gateways."""


class Encapsulation(enum.Enum):
    """What an endpoint takes from the wire and gives to it.

    Members:
        ETHERNET: Raw Ethernet frames. A node's address is 98:ed:5c and then its ID. A link that
            a peer opens through a gateway is answered through it.
        GATEWAY: The same, but links that this endpoint opens go through the gateway.
        DATAGRAM: The contents of UDP datagrams, for an ordinary socket. They carry no node IDs,
            so you map addresses to node IDs.
        IPV4: Ethernet frames with IPv4 and UDP headers, for firmware with no IP stack. There is
            no ARP. Set `mac`, `next_hop`, `network` and `prefix_len`.
    """

    ETHERNET = 0
    GATEWAY = 1
    DATAGRAM = 2
    IPV4 = 3


class Config(TypedDict, total=False):
    """An endpoint's settings. The defaults suit this library, peers that follow Tesla's
    specification and Tesla's reference module alike.

    Settings:
        max_links: How many links can exist at once; at least 1. Default: 4 in C, and 1024 in
            Python.
        replay_buffer_len: The bytes for payloads that are not yet acknowledged, which bound the
            congestion window. A payload of any length takes 1024. It is raised to one payload for
            each link, and each link after the first adds one more. Default: 16 KiB in C, and 1 MiB
            in Python.
        receive_buffer_len: The bytes for payloads that are not yet read, counted as for
            `replay_buffer_len`. Default: 16 KiB in C, and 1 MiB in Python.
        encapsulation: The form of frames. Default: raw Ethernet.
        mac: With IPv4 encapsulation, this node's Ethernet address. It must be set.
        next_hop: With IPv4 encapsulation, the Ethernet address that every frame goes to. It
            must be set.
        network: With IPv4 encapsulation, the network of all nodes. A node's ID is the host part
            of its address. Default: 10.0.0.0.
        prefix_len: The length of that network's prefix, from 8 to 32. Default: 8.
        extensions: Whether to offer connection tags, close reasons and piggybacked ACKs.
            Default: true.
        sack: Whether to offer, with the extensions, selective retransmission. Other links use
            go-back-N. Default: true.
        empty_payloads: Whether to offer, with the extensions, payloads of no bytes. An empty
            payload can mark the end of a stream in one direction. Default: false.
        congestion_control: Whether each link's window follows queueing delay, ECN marks and
            loss. Otherwise it is the whole replay buffer. Default: true.
        initial_window: The congestion window at the start and after a long pause, in payloads;
            at least 2. Default: 2.
        target_delay: The queueing delay that the congestion control always allows. Keep it well
            under the time in which a switch's port empties its buffer. Default: 300 ns.
        max_scheduling_jitter: The most that is added to `target_delay` because this host
            handles its timers late, or has a slow wire. Default: 250 us.
        delay_exempt_window: A floor for the congestion window, in payloads. It applies while
            the queueing delay is over `max_scheduling_jitter` and the link meets no loss and no ECN
            mark. Where the receiver is a process, set it to the size of a batch. Default: 0.
        max_payload_len: The longest payload that may be sent, from 1 to 1024 bytes. Payloads of
            up to 1024 bytes are always accepted. Default: 1008, the reference module's limit.
        reserve_divisor: Sets the share of each buffer that no single link can take; at least 2.
            With 16, one link leaves a sixteenth of the shared slots free. Default: 16.
        link_replay_limit: The most payloads that one link may have in the replay buffer; at
            least 1. Default: not set, which leaves it to `reserve_divisor`.
        link_receive_limit: The most payloads that one link may have in the receive buffer. With
            SACK, ACKs then state a receive window. Default: not set.
        start_id: A fixed ID for every OPEN, for test benches; not 0xFFFFFFFF. Default: not set,
            which gives each link a fresh one.
        initial_rto: The retransmission timeout (RTO) until a round trip has been measured.
            Default: 100 ms.
        min_rto: The least RTO; more than 0. Keep it above the time that a lower layer takes to
            repair a fault. Default: 100 us.
        max_rto: The greatest RTO; at least `min_rto`. Backoff also stops at a quarter of
            `give_up_timeout`. Default: 500 ms.
        reorder_window: How long to wait for a payload that another has overtaken, up to 2 s.
            Default: not set, which follows the round trip and the reordering that has been seen.
        give_up_timeout: How long a link may wait for its peer without progress before it fails;
            more than `min_rto`. A peer that reports a full buffer is waited for without limit.
            Default: 10 s.
        close_timeout: The equivalent of `give_up_timeout` for a closing link with nothing left
            to send; more than 0. Default: 3 s.
        idle_timeout: How long a link may carry no data before it closes; more than 0. If it is
            not set, idle links stay open. Default: 30 s.
        keepalive_interval: The silence after which a link checks that its peer is still there;
            more than 0. It needs the extensions. If it is not set, there is no check. Default: 1 s.
        quiet_time: The equivalent of TCP's TIME-WAIT: how long to delay a new link to a peer
            without the extensions, while frames of the previous link may still be in the network.
            Default: 600 ms.
        reference_window: The most packets in flight to the reference module; at least 1.
            Default: 16.
        nudge_interval: The interval between the NACKs that follow data to the reference module;
            more than 0. Arriving data stops the module's retransmission timer, and these NACKs
            restart it. Default: 100 ms.
        nudge_count: How many such NACKs follow the last data. Default: 8.
    """

    max_links: "int"
    replay_buffer_len: "int"
    receive_buffer_len: "int"
    encapsulation: "Encapsulation | str"
    mac: "Iterable[int]"
    next_hop: "Iterable[int]"
    network: "Iterable[int]"
    prefix_len: "int"
    extensions: "bool"
    sack: "bool"
    empty_payloads: "bool"
    congestion_control: "bool"
    initial_window: "int"
    target_delay: "Seconds"
    max_scheduling_jitter: "Seconds"
    delay_exempt_window: "int"
    max_payload_len: "int"
    reserve_divisor: "int"
    link_replay_limit: "int | None"
    link_receive_limit: "int | None"
    start_id: "int | None"
    initial_rto: "Seconds"
    min_rto: "Seconds"
    max_rto: "Seconds"
    reorder_window: "Seconds | None"
    give_up_timeout: "Seconds"
    close_timeout: "Seconds"
    idle_timeout: "Seconds | None"
    keepalive_interval: "Seconds | None"
    quiet_time: "Seconds"
    reference_window: "int"
    nudge_interval: "Seconds"
    nudge_count: "int"


class Ecn(enum.Enum):
    """The ECN field of an IP header (RFC 3168). Each number is that of the field's two bits.

    Members:
        NOT_ECT: The sender does not support ECN.
        ECT1: ECT(1): the sender supports ECN.
        ECT0: ECT(0): the sender supports ECN. An endpoint sends only this code point.
        CE: A switch on the way was congested.
    """

    NOT_ECT = 0
    ECT1 = 1
    ECT0 = 2
    CE = 3


class Event:
    """An input to an endpoint."""

    @dataclass(frozen=True)
    class Frame:
        """An Ethernet frame has arrived. Its bytes start at the destination address, and have no
        FCS."""

    @dataclass(frozen=True)
    class Datagram:
        """A UDP datagram has arrived. Only the encapsulation of that name takes these.

        Attributes:
            peer: The node ID to which you map the sender's address.
            ecn: The ECN field of the datagram's IP header, if the socket tells it.
        """

        peer: "int"
        ecn: "Ecn"

        if TYPE_CHECKING:
            def __init__(self, peer: "int", ecn: "Ecn | str") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, ecn=Ecn)

    @dataclass(frozen=True)
    class Timeout:
        """The time from poll_timeout has come. It is harmless at any other time."""


AnyEvent = (
    Event.Frame
    | Event.Datagram
    | Event.Timeout
)


class Vc(enum.Enum):
    """A virtual channel. Each has its own link to a peer, and its own order.

    Members:
        LOW_PRIORITY: VC 0, for low-priority requests. It is served second.
        HIGH_PRIORITY: VC 1, for high-priority requests. It is served first.
        DATA: VC 2, for bulk data. It is served last.
    """

    LOW_PRIORITY = 0
    HIGH_PRIORITY = 1
    DATA = 2


@dataclass(frozen=True)
class LinkId:
    """Names a link. There is at most one for each peer and virtual channel.

    Attributes:
        peer: The ID of the node at the other end, of 24 bits.
        vc: The virtual channel.
    """

    peer: "int"
    vc: "Vc"

    if TYPE_CHECKING:
        def __init__(self, peer: "int", vc: "Vc | str") -> None: ...

    def __post_init__(self) -> None:
        name_members(self, vc=Vc)


@dataclass(frozen=True)
class Message:
    """One payload, exactly as the peer sent it.

    Attributes:
        link: The link that it came by.
        payload: Up to 1024 bytes. It can be empty only with the setting `empty_payloads`.
    """

    link: "LinkId"
    payload: "bytes"


@dataclass(frozen=True)
class Transmit:
    """What a poll wrote: one frame, unless a batch was asked for.

    Attributes:
        len: How many bytes to send.
        stride: The length of each frame in a batch, but the last may be shorter. For one frame
            it is `len`.
        peer: The node that it is for.
        ecn: The ECN field for a socket to put in the datagram's IP header. A frame already has
            it.
        may_batch: Whether it may share a segmentation-offload batch with other frames. Tesla's
            module misreads such batches.
    """

    len: "int"
    stride: "int"
    peer: "int"
    ecn: "Ecn"
    may_batch: "bool"


@dataclass(frozen=True)
class FrameParts:
    """A frame in two parts, which go on the wire end to end.

    Attributes:
        header: The headers, which lie in your buffer.
        data: The data, which lies in the replay buffer. It may be empty.
    """

    header: "bytes"
    data: "bytes"


class CloseReason(enum.Enum):
    """Why a link ended.

    Members:
        FINISHED: An application closed the link.
        IDLE: The link carried nothing for `idle_timeout`.
        EVICTED: The link's place in a full table was needed.
        ABORTED: An application aborted the link, or the peer gave up.
        UNSTATED: A peer without the extensions closed the link, and so gave no reason.
        REFUSED: The link never opened, because the peer's table stayed full.
        UNREACHABLE: The link never opened, because the peer did not answer or had never asked
            for it.
        TIMED_OUT: The peer stopped answering, or made no progress.
        RESET: The peer has restarted, or has forgotten the link.
    """

    FINISHED = 0
    IDLE = 1
    EVICTED = 2
    ABORTED = 3
    UNSTATED = 4
    REFUSED = 5
    UNREACHABLE = 6
    TIMED_OUT = 7
    RESET = 8


@dataclass(frozen=True)
class Tally:
    """A number of payloads, and the bytes in them.

    Attributes:
        packets: The payloads.
        bytes: Their bytes.
    """

    packets: "int"
    bytes: "int"


class Inbound(enum.Enum):
    """What is known of the peer's data when a link ends.

    Members:
        COMPLETE: The peer has confirmed that nothing is missing.
        CUT_SHORT: The stream is truncated. The peer sent payloads that never arrived, or
            resumed a stream that began on an earlier link.
        UNKNOWN: Nothing is known to be missing, but the peer did not confirm it.
    """

    COMPLETE = 0
    CUT_SHORT = 1
    UNKNOWN = 2


@dataclass(frozen=True)
class Outcome:
    """The outcome of a link that has ended. The payloads that were sent on it fall, in order,
    into `acknowledged`, `in_doubt` and `unsent`.

    Attributes:
        reason: Why the link ended.
        by_peer: Whether the reason is the peer's.
        is_clean: Whether both ends agreed to close, with nothing known to be lost in either
            direction.
        is_housekeeping: Whether this is a clean idle close or eviction. Such a close does not
            end the application's stream: the next send at either end opens a new link.
        all_acknowledged: Whether every payload reached the peer. The link may still have
            failed.
        acknowledged: Payloads that reached the peer's receive buffer.
        in_doubt: Payloads that were transmitted, and may or may not have arrived.
        unsent: Payloads that were never transmitted.
        received: Payloads that came from the peer.
        inbound: Whether any of the peer's payloads are missing.
    """

    reason: "CloseReason"
    by_peer: "bool"
    is_clean: "bool"
    is_housekeeping: "bool"
    all_acknowledged: "bool"
    acknowledged: "Tally"
    in_doubt: "Tally"
    unsent: "Tally"
    received: "Tally"
    inbound: "Inbound"


class Output:
    """An output of an endpoint."""

    @dataclass(frozen=True)
    class Opened:
        """A link has opened, at the request of either end.

        Attributes:
            link: The link.
        """

        link: "LinkId"

    @dataclass(frozen=True)
    class Closed:
        """A link has ended, and all that it received has been read.

        Attributes:
            link: The link.
            outcome: How it ended.
        """

        link: "LinkId"
        outcome: "Outcome"

    @dataclass(frozen=True)
    class Writable:
        """A call that met back-pressure is worth trying again."""


AnyOutput = (
    Output.Opened
    | Output.Closed
    | Output.Writable
)


@dataclass(frozen=True)
class Dropped:
    """Received frames that were of no use, by cause.

    Attributes:
        not_ttp: Not TTPoE.
        truncated: Shorter than its headers or its stated length.
        bad_length: An impossible length, or a PAYLOAD with no data on a link that takes none.
        bad_checksum: A wrong IPv4 or UDP checksum.
        unknown_opcode: An undefined opcode.
        unknown_vc: An undefined virtual channel.
        misaddressed: For another node, or in another form than the endpoint's.
        stale: For a link that does not exist, or with a tag or IDs that do not fit the one that
            does.
        duplicate: A payload that had been accepted before.
        out_of_order: A payload that came after a gap, and was not kept.
        buffer_full: A payload for which the receive buffer had no room.
        table_full: An OPEN for which the table had no room.
    """

    not_ttp: "int"
    truncated: "int"
    bad_length: "int"
    bad_checksum: "int"
    unknown_opcode: "int"
    unknown_vc: "int"
    misaddressed: "int"
    stale: "int"
    duplicate: "int"
    out_of_order: "int"
    buffer_full: "int"
    table_full: "int"


@dataclass(frozen=True)
class Stats:
    """An endpoint's counters, over all links past and present.

    Attributes:
        frames_sent: Frames transmitted, of every kind.
        retransmissions: Of those, the retransmissions.
        frames_received: Frames handed in, good or bad.
        dropped: Of those, the ones that were of no use.
        timeouts: Times that an RTO expired.
        links_opened: Links that opened.
        links_closed: Links that ended, whether or not they had opened.
        links_evicted: Links that were asked to close to make room.
        replies_skipped: Replies that were dropped because the queue of replies was full. The
            peer gets a reply when it repeats its frame.
        time_steps_back: Calls whose time was earlier than a previous one's.
    """

    frames_sent: "int"
    retransmissions: "int"
    frames_received: "int"
    dropped: "Dropped"
    timeouts: "int"
    links_opened: "int"
    links_closed: "int"
    links_evicted: "int"
    replies_skipped: "int"
    time_steps_back: "int"


class State(enum.Enum):
    """The specification's six states of a link.

    Members:
        CLOSED: The link has ended.
        OPEN_SENT: Our OPEN awaits its answer.
        OPEN_RECEIVED: The peer's OPEN awaits our answer.
        OPEN: Data flows.
        CLOSE_SENT: Our CLOSE awaits its answer.
        CLOSE_RECEIVED: The peer's CLOSE awaits data that is still on its way.
    """

    CLOSED = 0
    OPEN_SENT = 1
    OPEN_RECEIVED = 2
    OPEN = 3
    CLOSE_SENT = 4
    CLOSE_RECEIVED = 5


class Dialect(enum.Enum):
    """Which variant of the protocol a peer speaks, as told from its frames.

    Members:
        UNKNOWN: Its frames do not tell yet.
        SPECIFICATION: Tesla's specification.
        REFERENCE: Tesla's reference module for Linux.
        EXTENDED: The specification with this library's extensions.
    """

    UNKNOWN = 0
    SPECIFICATION = 1
    REFERENCE = 2
    EXTENDED = 3


@dataclass(frozen=True)
class LinkStats:
    """One link's state and counters.

    Attributes:
        state: Where the link is in its life.
        dialect: What the peer speaks.
        sack: Whether both ends have offered selective retransmission.
        empty_payloads: Whether both ends have offered empty payloads.
        cwnd: The congestion window in payloads, rounded up. It is not set if the window is
            fixed.
        srtt: The smoothed round-trip time, once it has been measured.
        rto: The present retransmission timeout, with backoff.
        acknowledged: Payloads that reached the peer's receive buffer.
        in_flight: Payloads that were transmitted, and are not yet acknowledged.
        unsent: Payloads that wait for their first transmission.
        received: Payloads that were accepted from the peer.
        unread: Of those, how many wait to be read.
        retransmissions: Transmissions of a payload after its first.
        timeouts: Times that the RTO expired.
        discarded: Arriving payloads that were repeated, out of order, or refused for lack of
            room.
    """

    state: "State"
    dialect: "Dialect"
    sack: "bool"
    empty_payloads: "bool"
    cwnd: "int | None"
    srtt: "float | None"
    rto: "float"
    acknowledged: "Tally"
    in_flight: "Tally"
    unsent: "Tally"
    received: "Tally"
    unread: "int"
    retransmissions: "int"
    timeouts: "int"
    discarded: "int"


class Opcode(enum.Enum):
    """What a packet is for. Each number is that on the wire.

    Members:
        OPEN: Asks for a link. The sender's data begins after TxID.
        OPEN_ACK: Grants the OPEN in RxID. The sender's data begins at TxID.
        OPEN_NACK: Refuses the OPEN in RxID, because the table is full.
        CLOSE: Ends a link. TxID follows the sender's last payload, and RxID is the last one it
            accepted.
        CLOSE_ACK: Grants the CLOSE in RxID.
        CLOSE_NACK: Defers the CLOSE in RxID until the sender's data up to TxID has arrived.
        PAYLOAD: Carries data, numbered by TxID.
        ACK: Confirms the payload in RxID.
        NACK: Asks for a retransmission from RxID.
        NACK_FULL: Refuses a payload for lack of room.
        NACK_NO_LINK: Refuses the payload in RxID for lack of a link.
    """

    OPEN = 0
    OPEN_ACK = 1
    OPEN_NACK = 2
    CLOSE = 3
    CLOSE_ACK = 4
    CLOSE_NACK = 5
    PAYLOAD = 6
    ACK = 7
    NACK = 8
    NACK_FULL = 9
    NACK_NO_LINK = 10


@dataclass(frozen=True)
class Piggyback:
    """An ACK that is piggybacked on a PAYLOAD. It says that the receiver holds nothing after a
    gap.

    Attributes:
        id: The last ID accepted, as in an ACK's RxID.
        serial: The newest serial number seen, as in an ACK's TxID.
        marks: How many payloads have come with the ECN mark CE, in a count that wraps.
        window: The receive window in payloads, if one is stated. The wire rounds it down by up
            to an eighth, and keeps it from 1 to 61,440.
    """

    id: "int"
    serial: "int"
    marks: "int"
    window: "int | None" = None


@dataclass(frozen=True)
class Header:
    """The transport header.

    Attributes:
        opcode: What the packet is for, which also gives the IDs their meaning.
        vc: The virtual channel.
        tx_id: An ID of the sender's. IDs wrap.
        rx_id: An ID of the receiver's.
        tag: The connection's tag, of 48 bits: the XOR of both ends' nonces. Trust it only after
            an offer, since the reference module leaves old memory in these bytes.
        ack: A piggybacked ACK. It is written only in a PAYLOAD that has a tag.
    """

    opcode: "Opcode"
    vc: "Vc"
    tx_id: "int"
    rx_id: "int"
    tag: "int | None" = None
    ack: "Piggyback | None" = None

    if TYPE_CHECKING:
        def __init__(self, opcode: "Opcode | str", vc: "Vc | str", tx_id: "int", rx_id: "int", tag: "int | None" = None, ack: "Piggyback | None" = None) -> None: ...

    def __post_init__(self) -> None:
        name_members(self, opcode=Opcode, vc=Vc)


class Tunnel:
    """The addresses of two gateways."""

    @dataclass(frozen=True)
    class V4:
        """Over IPv4.

        Attributes:
            source_v4: The sending gateway.
            destination_v4: The receiving gateway.
        """

        source_v4: "bytes"
        destination_v4: "bytes"

    @dataclass(frozen=True)
    class V6:
        """Over IPv6. No capture of this form was available to check against.

        Attributes:
            source_v6: The sending gateway.
            destination_v6: The receiving gateway.
        """

        source_v6: "bytes"
        destination_v6: "bytes"


AnyTunnel = (
    Tunnel.V4
    | Tunnel.V6
)


class GatewayNotice(enum.Enum):
    """What gateways tell each other. Each number is that on the wire.

    Members:
        NODE_PRESENT: The subject is a node on the sender's segment.
        NODE_GONE: The subject has left the sender's segment.
        GATEWAY: The subject is the sender itself.
    """

    NODE_PRESENT = 4
    NODE_GONE = 5
    GATEWAY = 6


class Body:
    """What a frame carries."""

    @dataclass(frozen=True)
    class Raw:
        """Link traffic directly over Ethernet.

        Attributes:
            source: The sending node. In a raw frame with no gateway, receivers go by the
                Ethernet address instead.
            destination: The receiving node.
            via_gateway: Whether the frame goes to a gateway or comes from one.
            header: The transport header.
        """

        source: "int"
        destination: "int"
        via_gateway: "bool"
        header: "Header"

    @dataclass(frozen=True)
    class Udp:
        """Link traffic over UDP and IPv4. The host part of an address is the node ID.

        Attributes:
            source_ip: The sending node's address.
            destination_ip: The receiving node's address.
            ecn: The ECN field of the IP header.
            header: The transport header.
        """

        source_ip: "bytes"
        destination_ip: "bytes"
        ecn: "Ecn"
        header: "Header"

        if TYPE_CHECKING:
            def __init__(self, source_ip: "bytes", destination_ip: "bytes", ecn: "Ecn | str", header: "Header") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, ecn=Ecn)

    @dataclass(frozen=True)
    class Tunnelled:
        """Link traffic between two gateways.

        Attributes:
            tunnel: The gateways' addresses.
            source: The sending node. In a raw frame with no gateway, receivers go by the
                Ethernet address instead.
            destination: The receiving node.
            header: The transport header.
        """

        tunnel: "AnyTunnel"
        source: "int"
        destination: "int"
        header: "Header"

    @dataclass(frozen=True)
    class Advert:
        """A gateway announces itself to the nodes of its segment, at the group
        9b:ed:5c:ff:ff:ff.

        Attributes:
            subject: The Ethernet address of the node or gateway that the frame tells of.
            zone: The sending gateway's zone.
        """

        subject: "bytes"
        zone: "int"

    @dataclass(frozen=True)
    class AdvertAnswer:
        """A node answers an advert. Without that, the gateway does not forward for it.

        Attributes:
            source: The sending node. In a raw frame with no gateway, receivers go by the
                Ethernet address instead.
        """

        source: "int"

    @dataclass(frozen=True)
    class GatewayControl:
        """One gateway informs another.

        Attributes:
            tunnel: The gateways' addresses.
            notice: What is said.
            subject: The Ethernet address of the node or gateway that the frame tells of.
            zone: The sending gateway's zone.
        """

        tunnel: "AnyTunnel"
        notice: "GatewayNotice"
        subject: "bytes"
        zone: "int"

        if TYPE_CHECKING:
            def __init__(self, tunnel: "AnyTunnel", notice: "GatewayNotice | str", subject: "bytes", zone: "int") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, notice=GatewayNotice)


AnyBody = (
    Body.Raw
    | Body.Udp
    | Body.Tunnelled
    | Body.Advert
    | Body.AdvertAnswer
    | Body.GatewayControl
)


@dataclass(frozen=True)
class Frame:
    """All of an Ethernet frame of TTPoE but its payload and its FCS.

    Attributes:
        source: The Ethernet address of the station that sent it: a node, a gateway or a router.
        destination: The Ethernet address of the station that is to receive it.
        body: What it carries.
    """

    source: "bytes"
    destination: "bytes"
    body: "AnyBody"


@dataclass(frozen=True)
class Offer:
    """The payload of an OPEN or OPEN_ACK that offers the extensions.

    Attributes:
        nonce: The sender's half of the connection's tag, of 48 bits. It is fresh for each
            connection.
        sack: Whether it offers selective retransmission.
        piggyback: Whether it takes piggybacked ACKs.
        handover: Whether an idle close or an eviction hands the payloads in flight over to the
            next connection.
        empty_payloads: Whether it takes a PAYLOAD with no data.
    """

    nonce: "int"
    sack: "bool"
    piggyback: "bool"
    handover: "bool"
    empty_payloads: "bool"


class CloseNotice(enum.Enum):
    """Why a link closes. It is the payload of a tagged CLOSE or CLOSE_ACK.

    Members:
        FINISHED: The application has sent all that it had.
        IDLE: The link carried nothing for too long.
        EVICTED: The link's place in the table is needed.
        ABORTED: The link is already gone, whatever was undelivered.
    """

    FINISHED = 1
    IDLE = 2
    EVICTED = 3
    ABORTED = 4


@dataclass(frozen=True)
class Sack:
    """A selective acknowledgement, without its blocks. It is the payload of an ACK, NACK or
    NACK_FULL once both ends have offered that.

    Attributes:
        marks: How many payloads have come with the ECN mark CE, in a count that wraps.
        is_complete: Whether the receiver holds nothing after the last block.
        window: The receive window in payloads, if one is stated.
    """

    marks: "int"
    is_complete: "bool"
    window: "int | None" = None


@dataclass(frozen=True)
class SackBlock:
    """A run of payloads that the receiver holds. They are counted from the first one that it
    lacks.

    Attributes:
        start: The first payload of the run.
        end: The one after its last.
    """

    start: "int"
    end: "int"


config_default: Callable[[], Config] = (
    _native.function("scaleup_ttp_config_default")
)

endpoint_arena_len: Callable[[Config], int] = (
    _native.function("scaleup_ttp_endpoint_arena_len")
)

endpoint_init: Callable[[int, Config, int, int], _native.Handle] = (
    _native.function("scaleup_ttp_endpoint_init")
)

endpoint_node: Callable[[_native.Handle], int] = (
    _native.function("scaleup_ttp_endpoint_node")
)

endpoint_handle_event: Callable[[_native.Handle, Seconds, AnyEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_ttp_endpoint_handle_event")
)

endpoint_handle_event_in_place: Callable[[_native.Handle, Seconds, AnyEvent, Buffer | Iterable[int]], Message | None] = (
    _native.function("scaleup_ttp_endpoint_handle_event_in_place")
)

endpoint_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], Transmit | None] = (
    _native.function("scaleup_ttp_endpoint_poll_transmit")
)

endpoint_poll_transmit_batch: Callable[[_native.Handle, Seconds, Buffer, int], Transmit | None] = (
    _native.function("scaleup_ttp_endpoint_poll_transmit_batch")
)

endpoint_poll_transmit_vectored: Callable[[_native.Handle, Seconds, Buffer, int], tuple[Transmit, tuple[FrameParts, ...]] | None] = (
    _native.function("scaleup_ttp_endpoint_poll_transmit_vectored")
)

endpoint_poll_output: Callable[[_native.Handle], AnyOutput | None] = (
    _native.function("scaleup_ttp_endpoint_poll_output")
)

endpoint_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_ttp_endpoint_poll_timeout")
)

endpoint_send: Callable[[_native.Handle, LinkId, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_ttp_endpoint_send")
)

endpoint_send_vectored: Callable[[_native.Handle, LinkId, Buffer | Iterable[int], Buffer | Iterable[int]], None] = (
    _native.function("scaleup_ttp_endpoint_send_vectored")
)

endpoint_send_reserve: Callable[[_native.Handle, LinkId], bytes] = (
    _native.function("scaleup_ttp_endpoint_send_reserve")
)

endpoint_send_commit: Callable[[_native.Handle, LinkId, bytes], None] = (
    _native.function("scaleup_ttp_endpoint_send_commit")
)

endpoint_recv: Callable[[_native.Handle], Message | None] = (
    _native.function("scaleup_ttp_endpoint_recv")
)

endpoint_recv_from: Callable[[_native.Handle, LinkId], bytes | None] = (
    _native.function("scaleup_ttp_endpoint_recv_from")
)

endpoint_open: Callable[[_native.Handle, LinkId], None] = (
    _native.function("scaleup_ttp_endpoint_open")
)

endpoint_close: Callable[[_native.Handle, LinkId], bool] = (
    _native.function("scaleup_ttp_endpoint_close")
)

endpoint_abort: Callable[[_native.Handle, LinkId], bool] = (
    _native.function("scaleup_ttp_endpoint_abort")
)

endpoint_poll_readable: Callable[[_native.Handle], LinkId | None] = (
    _native.function("scaleup_ttp_endpoint_poll_readable")
)

endpoint_poll_writable: Callable[[_native.Handle], LinkId | None] = (
    _native.function("scaleup_ttp_endpoint_poll_writable")
)

endpoint_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_ttp_endpoint_stats")
)

endpoint_link_stats: Callable[[_native.Handle, LinkId], LinkStats | None] = (
    _native.function("scaleup_ttp_endpoint_link_stats")
)

endpoint_links: Callable[[_native.Handle, int], tuple[LinkId, ...] | None] = (
    _native.function("scaleup_ttp_endpoint_links")
)

packet_parse: Callable[[Buffer | Iterable[int]], tuple[Header, bytes]] = (
    _native.function("scaleup_ttp_packet_parse")
)

packet_emit: Callable[[Header, Buffer | Iterable[int], Buffer], int] = (
    _native.function("scaleup_ttp_packet_emit")
)

frame_parse: Callable[[Buffer | Iterable[int]], tuple[Frame, bytes]] = (
    _native.function("scaleup_ttp_frame_parse")
)

frame_emit: Callable[[Frame, Buffer | Iterable[int], Buffer], int] = (
    _native.function("scaleup_ttp_frame_emit")
)

mac_of_node: Callable[[int], bytes] = (
    _native.function("scaleup_ttp_mac_of_node")
)

node_of_mac: Callable[[Iterable[int]], int] = (
    _native.function("scaleup_ttp_node_of_mac")
)

offer_parse: Callable[[Buffer | Iterable[int]], Offer | None] = (
    _native.function("scaleup_ttp_offer_parse")
)

offer_emit: Callable[[Offer], bytes] = (
    _native.function("scaleup_ttp_offer_emit")
)

close_notice_parse: Callable[[Buffer | Iterable[int]], CloseNotice | None] = (
    _native.function("scaleup_ttp_close_notice_parse")
)

close_notice_emit: Callable[[CloseNotice | str], bytes] = (
    _native.function("scaleup_ttp_close_notice_emit")
)

sack_parse: Callable[[Buffer | Iterable[int]], tuple[Sack, tuple[SackBlock, ...]]] = (
    _native.function("scaleup_ttp_sack_parse")
)

sack_emit: Callable[[int, int, Buffer | Iterable[SackBlock]], bytes] = (
    _native.function("scaleup_ttp_sack_emit")
)
