"""The endpoint."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias, Unpack

from .._generated import ttpoe as _c
from .._generated.errors import WouldBlock
from .._generated.ttpoe import (
    AnyEvent,
    AnyOutput,
    Config,
    Ecn,
    Event,
    LinkId,
    LinkStats,
    Message,
    Stats,
    Vc,
)
from .._values import Buffer, Reporter, Seconds, drain

Link: TypeAlias = LinkId | int
"""A link. A bare node ID stands for the link to that node on `Vc.DATA`."""

BACK_PRESSURE = (WouldBlock, _c.TableFull, _c.LinkClosing)
"""The exceptions after which a send is worth trying again, once `Output.Writable` has come."""

# The sizes in C suit firmware. These are the ones that Rust has on a host.
_HOSTED: Config = {"max_links": 1024, "replay_buffer_len": 1 << 20, "receive_buffer_len": 1 << 20}
# Linux takes no more segments in one send.
_MAX_BATCH = 64
_FRAME = Event.Frame()
_TIMEOUT = Event.Timeout()


@dataclass(frozen=True)
class Transmit:
    """Bytes for the wire: one frame, unless a batch was asked for.

    Attributes:
        data: The frames, end to end. With datagram encapsulation they are the contents of
            datagrams.
        stride: The length of each frame, but the last may be shorter.
        peer: The node that it is for.
        ecn: The ECN field for a socket to put in the IP header. An Ethernet frame already has it.
        may_batch: Whether it may share a segmentation-offload batch with other frames.
    """

    data: bytes
    stride: int
    peer: int
    ecn: Ecn
    may_batch: bool

    @property
    def frames(self) -> list[bytes]:
        """The frames of `data`, one by one."""
        return [self.data[at : at + self.stride] for at in range(0, len(self.data), self.stride)]


def _link_id(link: Link) -> LinkId:
    return link if isinstance(link, LinkId) else LinkId(link, Vc.DATA)


class Endpoint(Reporter[AnyOutput]):
    """One node's side of all its links.

    Any order of calls is safe. This order leaves no work undone:

    1. Hand in what has arrived, and then call `handle_timeout`.
    2. Empty `messages` and `outputs`, and `send` what you have.
    3. Empty `transmits`. If it gave anything, go back to step 2.
    4. Sleep until a frame arrives, or until `poll_timeout`.
    """

    def __init__(self, node: int, *, boot_id: int, **settings: Unpack[Config]) -> None:
        """Makes the endpoint of `node`, an ID of 24 bits. `Config` lists the settings.

        `boot_id` must differ at each start of the node, as `time.time_ns()` does. If it repeats,
        a frame from before the restart can pass for a new one.
        """
        config = _c.config_default() | _HOSTED | settings
        self._handle = _c.endpoint_init(_c.endpoint_arena_len(config), config, node, boot_id)
        self._config = config

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of node {self.node}>"

    @property
    def node(self) -> int:
        """This node's ID."""
        return _c.endpoint_node(self._handle)

    @property
    def config(self) -> Config:
        """A copy of the settings that the endpoint was made with, and the defaults of the rest."""
        return self._config.copy()

    @property
    def stats(self) -> Stats:
        """The counters, over all links past and present."""
        return _c.endpoint_stats(self._handle)

    @property
    def links(self) -> list[LinkId]:
        """The links in the table, in no particular order."""
        links: list[LinkId] = []
        while page := _c.endpoint_links(self._handle, len(links)):
            links += page
        return links

    def link_stats(self, link: Link) -> LinkStats | None:
        """A link's state and counters, until its `Output.Closed` is polled."""
        return _c.endpoint_link_stats(self._handle, _link_id(link))

    def handle_event(self, now: Seconds, event: AnyEvent, data: Buffer = b"") -> None:
        """Takes in an event with its bytes. A peer's bad frame is only counted, in `stats`."""
        _c.endpoint_handle_event(self._handle, now, event, data)

    def handle_event_in_place(
        self, now: Seconds, event: AnyEvent, data: Buffer = b""
    ) -> Message | None:
        """As `handle_event`, but may return a payload that is next in its link's order.

        That payload takes no room in the receive buffer. Other payloads still do, so `recv` is
        needed too.
        """
        return _c.endpoint_handle_event_in_place(self._handle, now, event, data)

    def handle_frame(self, now: Seconds, frame: Buffer) -> None:
        """Takes in an Ethernet frame, from its destination address on, with no FCS."""
        self.handle_event(now, _FRAME, frame)

    def handle_datagram(
        self, now: Seconds, peer: int, datagram: Buffer, ecn: Ecn | str = Ecn.NOT_ECT
    ) -> None:
        """Takes in a UDP datagram from the address that you know as the node `peer`."""
        self.handle_event(now, Event.Datagram(peer, ecn), datagram)

    def handle_timeout(self, now: Seconds) -> None:
        """Runs the timers that are due. It is harmless if none is."""
        self.handle_event(now, _TIMEOUT)

    def poll_transmit(self, now: Seconds, max_frames: int = 1) -> Transmit | None:
        """The next frame, or `None`.

        With `max_frames` it may be a batch for one peer, of up to that many frames and at most 64.
        """
        if max_frames < 1:
            raise ValueError(f"max_frames must be at least 1, not {max_frames}")
        max_frames = min(max_frames, _MAX_BATCH)
        # Each call has its own buffer, since another thread may call while this one copies.
        buf = bytearray(max_frames * _c.MAX_FRAME_LEN)
        sent = _c.endpoint_poll_transmit_batch(self._handle, now, buf, max_frames)
        if sent is None:
            return None
        data = bytes(memoryview(buf)[: sent.len])
        return Transmit(data, sent.stride, sent.peer, sent.ecn, sent.may_batch)

    def transmits(self, now: Seconds, max_frames: int = 1) -> Iterator[Transmit]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now, max_frames))

    def poll_output(self) -> AnyOutput | None:
        """The next output. A link that has ended keeps its place until this call reports it."""
        return _c.endpoint_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """The time at which to call `handle_timeout`, or `None` if no timer runs."""
        return _c.endpoint_poll_timeout(self._handle)

    def send(self, link: Link, payload: Buffer) -> None:
        """Queues one payload of up to `max_payload_len` bytes, and opens the link if need be.

        The peer receives it once, whole and in order, or else the link's `Outcome` counts it as in
        doubt or unsent. If there is no room now, it raises one of `BACK_PRESSURE`.
        """
        _c.endpoint_send(self._handle, _link_id(link), payload)

    def try_send(self, link: Link, payload: Buffer) -> bool:
        """As `send`, but returns `False` if there is no room now."""
        try:
            self.send(link, payload)
        except BACK_PRESSURE:
            return False
        return True

    def recv(self) -> Message | None:
        """The next payload from any link: VC 1 first, then 0, then 2, with links taking turns."""
        return _c.endpoint_recv(self._handle)

    def messages(self) -> Iterator[Message]:
        """Yields each result of `recv` until there is none."""
        return drain(self.recv)

    def recv_from(self, link: Link) -> bytes | None:
        """The next payload from one link. A link that is left unread holds back only its peer."""
        return _c.endpoint_recv_from(self._handle, _link_id(link))

    def open(self, link: Link) -> None:
        """Opens a link ahead of its first payload. It may raise one of `BACK_PRESSURE`."""
        _c.endpoint_open(self._handle, _link_id(link))

    def close(self, link: Link) -> bool:
        """Closes both directions, once all that either end has queued is acknowledged.

        Returns whether there is such a link, and so an `Output.Closed` to wait for.
        """
        return _c.endpoint_close(self._handle, _link_id(link))

    def abort(self, link: Link) -> bool:
        """Ends a link now, and drops its undelivered payloads. The result is as for `close`."""
        return _c.endpoint_abort(self._handle, _link_id(link))

    def poll_readable(self) -> LinkId | None:
        """A link that has payloads to read. It is named again only when more has arrived."""
        return _c.endpoint_poll_readable(self._handle)

    def poll_writable(self) -> LinkId | None:
        """A link that was refused with `WouldBlock`, and now has room.

        A link that ends may not be named, so wake its writer on `Output.Closed` too.
        """
        return _c.endpoint_poll_writable(self._handle)
