"""A node."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Unpack

from .._generated import rm as _c
from .._generated.rm import AnyNodeOutput, NetworkEvent, NodeConfig, NodeStats, Range, Region
from .._inputs import octets
from .._values import Buffer, Reporter, Seconds, drain


class Node(Reporter[AnyNodeOutput]):
    """One mirror of the memory, which starts as zeros.

    Each node needs its own `id`, and all have the same `memory_size` and `regions`. Memory outside
    the regions is shared. `boot_id` must differ at each start and between nodes: use
    `secrets.randbits(64)`. The default timers suit a card or a simulation. Pass `hosted=True` for a
    process on a real clock, which may be descheduled. `NodeConfig` has the other settings.
    """

    def __init__(
        self,
        id: int,
        memory_size: int,
        /,
        *,
        boot_id: int,
        regions: Iterable[Region] = (),
        hosted: bool = False,
        **settings: Unpack[NodeConfig],
    ) -> None:
        if "id" in settings or "memory_size" in settings:
            raise TypeError("id and memory_size are given only by position")
        defaults = _c.node_config_hosted if hosted else _c.node_config_default
        config, regions = defaults(id, memory_size) | settings, tuple(regions)
        self._handle = _c.node_init(_c.node_arena_len(config, regions), config, regions, boot_id)
        self._id, self._memory_size = id, memory_size

    def __repr__(self) -> str:
        return f"<Node {self._id}, {'in' if self.is_synced else 'out of'} sync>"

    def handle_frame(self, now: Seconds, frame: Buffer, port: int = 0) -> None:
        """Takes a frame. A bad one is counted. Only a node with two hubs has a port 1."""
        _c.node_handle_event(self._handle, now, _c.NodeEvent.Frame(port), frame)

    def handle_timeout(self, now: Seconds) -> None:
        """Runs the timers that are due. First give any frames that are waiting."""
        _c.node_handle_event(self._handle, now, _c.NodeEvent.Timeout(), b"")

    def poll_transmit(self, now: Seconds, port: int = 0) -> bytes | None:
        """The next frame for a port, or `None`. Ask after any other call."""
        return _c.node_poll_transmit_in_place(self._handle, now, port)

    def transmits(self, now: Seconds, port: int = 0) -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now, port))

    def poll_output(self) -> AnyNodeOutput | None:
        """The next output, or `None`."""
        return _c.node_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to call `handle_timeout`. Call this after `poll_transmit`."""
        return _c.node_poll_timeout(self._handle)

    def write(self, address: int, data: Buffer) -> None:
        """Writes to this node's memory, and queues the write for all others.

        Up to `MAX_ATOMIC_WRITE` bytes are seen whole or not at all. After `Joining` or
        `scaleup.WouldBlock`, `NodeOutput.Writable` says when to try again. It may also raise
        `OutOfRange`, `NotOwner`, `CrossesRegions` or `TooLong`. An error writes nothing.

        Each item of `data` is one byte. For the memory of wider numbers, pass `data.tobytes()`.
        """
        _c.node_write(self._handle, address, data)

    def write_transaction(
        self, writes: Mapping[int, Buffer] | Iterable[tuple[int, Buffer]]
    ) -> None:
        """Makes several writes, each an address and bytes, so that a reader sees all or none.

        Where they overlap, the later write wins. The errors are those of `write`.
        """
        pairs = writes.items() if isinstance(writes, Mapping) else writes
        parts = [(address, octets(data)) for address, data in pairs]
        ranges = [Range(address, len(data)) for address, data in parts]
        _c.node_write_transaction(self._handle, ranges, b"".join(data for _, data in parts))

    def read(self, address: int, length: int) -> bytes:
        """Bytes of the memory. They show each write and transaction whole.

        While the node cannot guarantee that, the call raises `CatchingUp`. It may also raise
        `OutOfRange`.
        """
        return _c.node_read(self._handle, address, length)

    def snapshot(self) -> bytes:
        """A copy of all the memory as it is, even while it is catching up."""
        return _c.node_memory(self._handle)

    def take_changed(self) -> Range | None:
        """A range that other nodes have written since it was last taken, in words of 8 bytes.

        The ranges up to the next `None` cover whole transactions. After that,
        `NodeOutput.Changed` says when there is more.
        """
        return _c.node_take_changed(self._handle)

    def changes(self) -> Iterator[Range]:
        """Yields each result of `take_changed` until there is none."""
        return drain(self.take_changed)

    def send_event(self, kind: int, data: int, *, to: int | None = None) -> None:
        """Sends 32 bits as an event of a kind from 1 to 4, to one node or to all others.

        It follows this node's earlier writes, and may have to wait as they do. An event for this
        node raises `ToSelf`.
        """
        if to is None:
            _c.node_broadcast_event(self._handle, kind, data)
        else:
            _c.node_send_event(self._handle, kind, to, data)

    def recv_event(self, kind: int, *, early: bool = False) -> NetworkEvent | None:
        """The oldest event of a kind, once all that its sender wrote before it is in the memory.

        With `early`, the event comes even while the node is catching up. Keep the event until the
        node has caught up, and drop it if its sender is reported as `NodeOutput.Lost` before then.
        """
        return (_c.node_recv_event_early if early else _c.node_recv_event)(self._handle, kind)

    def events(self, kind: int) -> Iterator[NetworkEvent]:
        """Yields each result of `recv_event` until there is none."""
        return drain(lambda: self.recv_event(kind))

    def barrier(self) -> None:
        """Asks for `NodeOutput.BarrierPassed`, once node and peers have each other's writes.

        If that takes five times `silent_after`, `NodeOutput.BarrierFailed` says why.
        """
        _c.node_barrier(self._handle)

    def check_ring(self, now: Seconds) -> None:
        """Asks for `NodeOutput.RingChecked`: whether a frame sent from now on comes back."""
        _c.node_check_ring(self._handle, now)

    @property
    def id(self) -> int:
        """This node's ID."""
        return self._id

    @property
    def memory_size(self) -> int:
        """The bytes of memory."""
        return self._memory_size

    @property
    def is_synced(self) -> bool:
        """Whether the node is connected, has caught up, and knows of no memory difference."""
        return _c.node_is_synced(self._handle)

    @property
    def is_catching_up(self) -> bool:
        """Whether some reads may be refused."""
        return _c.node_is_catching_up(self._handle)

    @property
    def is_connected(self) -> bool:
        """Whether a port hears a hub or a node. In a ring, whether its own frames come back."""
        return _c.node_is_connected(self._handle)

    @property
    def peers(self) -> tuple[int, ...]:
        """The IDs of the other nodes that are heard and that hear this one, in order."""
        return tuple(_c.node_peers(self._handle))

    @property
    def stats(self) -> NodeStats:
        """The counters."""
        return _c.node_get_stats(self._handle)
