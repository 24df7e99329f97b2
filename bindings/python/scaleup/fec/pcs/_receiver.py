"""From lanes to frames."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar, Unpack

from ... import _native
from ..._generated import pcs as _c
from ..._generated.pcs import (
    AnyEvent,
    AnyLock,
    AnyOutput,
    Config,
    Event,
    LaneStats,
    RateInfo,
    RxStats,
    Stage,
)
from ..._inputs import octets, ordered
from ..._values import Buffer, Octets, Reporter, Seconds, drain
from ._items import Block, Blocks, Word, Words
from ._rates import complete, rate_info

R = TypeVar("R", Words, Blocks)

_CHUNK = 4096


class Receiver(Reporter[AnyOutput]):
    """Turns the bits of the lanes back into frames, MII words or 66-bit blocks.

    It has an input for each lane. Any lane may arrive on any input, at any bit offset. The first
    bits of all inputs are taken to arrive at the same time. The default `rate` is "400g".

    `feed` does the whole job. Below it, `handle_event` only stores bytes and `recv` does the work,
    so that is when the counters move and outputs are produced. The receiver has no timers, and
    ignores the time.
    """

    def __init__(self, **settings: Unpack[Config]) -> None:
        config = complete(settings)
        self._handle = _c.receiver_init(_c.receiver_arena_len(config), config)
        self._info = rate_info(config["rate"])
        self._taken = [0] * self._info.lanes

    def feed(self, lanes: Iterable[Octets], *, end: bool = False) -> list[bytes]:
        """Takes any number of bytes for each input, and gives the good frames in them.

        The inputs must then have had as many bytes as each other, unless this is the `end` of a
        capture. The receiver then delivers what it still holds, and searches for alignment again.
        """
        frames: list[bytes] = []
        self._feed(lanes, end, lambda: frames.extend(self.frames()))
        return frames

    def feed_words(self, lanes: Iterable[Octets], *, end: bool = False) -> Words:
        """As `feed`, but it gives MII words."""
        words = Words()
        self._feed(lanes, end, lambda: words.extend(self.recv_words()))
        return words

    def feed_blocks(self, lanes: Iterable[Octets], *, end: bool = False) -> Blocks:
        """As `feed`, but it gives descrambled blocks."""
        blocks = Blocks()
        self._feed(lanes, end, lambda: blocks.extend(self.recv_blocks()))
        return blocks

    def handle_event(self, now: Seconds, event: AnyEvent, data: Octets = b"") -> None:
        """Takes `Event.Bytes(input)` with that input's `data`, or `Event.End()`.

        With more bytes than `room`, it takes none and raises `WouldBlock`.
        """
        data = octets(data)
        _c.receiver_handle_event(self._handle, now, event, data)
        if isinstance(event, Event.Bytes):
            self._taken[event.input] += len(data)
        else:
            self._taken = [0] * self._info.lanes

    def room(self, input: int) -> int:
        """How many bytes an input can take now.

        To make room, receive, and feed the inputs that lag.
        """
        return _c.receiver_room(self._handle, input)

    def recv(self) -> bytes | None:
        """The next frame whose FCS is right, without preamble or FCS. Others are only counted."""
        return _c.receiver_recv(self._handle)

    def frames(self) -> Iterator[bytes]:
        """Yields each result of `recv` until there is none."""
        return drain(self.recv)

    def recv_word(self) -> Word | None:
        """The next MII word, in place of frames, which are then not checked or counted.

        There are no words while it is not aligned. Local fault marks each loss of alignment.
        """
        parts = _c.receiver_recv_word(self._handle)
        return None if parts is None else Word(*parts)

    def recv_words(self) -> Words:
        """All the words that are ready, as `recv_word` would give them one by one."""
        return self._recv_all(Words(), _c.receiver_recv_words)

    def recv_block(self) -> Block | None:
        """The next descrambled block. Those of an uncorrectable codeword have the header 11."""
        parts = _c.receiver_recv_block(self._handle)
        return None if parts is None else Block(*parts)

    def recv_blocks(self) -> Blocks:
        """All the blocks that are ready, as `recv_block` would give them one by one."""
        return self._recv_all(Blocks(), _c.receiver_recv_blocks)

    def poll_output(self) -> AnyOutput | None:
        """The next output, which reports a change of alignment or of the high-BER state."""
        return _c.receiver_poll_output(self._handle)

    @property
    def rate_info(self) -> RateInfo:
        """The sizes that follow from its rate."""
        return self._info

    @property
    def stage(self) -> Stage:
        """The receiver's stage of alignment."""
        return _c.receiver_stage(self._handle)

    @property
    def locks(self) -> tuple[AnyLock, ...]:
        """The lock of each input."""
        return _c.receiver_locks(self._handle)

    @property
    def remote_status(self) -> int | None:
        """From 200G up, the three status bits of the last marker group that could be decoded."""
        return _c.receiver_remote_status(self._handle)

    @property
    def stats(self) -> RxStats:
        """The counters."""
        return _c.receiver_stats(self._handle)

    @property
    def lane_stats(self) -> tuple[LaneStats, ...]:
        """The counters of each lane, by the lane's own number and not its input's."""
        return _c.receiver_lane_stats(self._handle)

    def _feed(self, lanes: Iterable[Octets], end: bool, receive: Callable[[], None]) -> None:
        rests = [memoryview(octets(lane)) for lane in ordered(lanes)]
        if len(rests) != self._info.lanes:
            raise ValueError(f"{self._info.name} has {self._info.lanes} lanes, not {len(rests)}")
        # An input that ran ahead could fill up, and its bytes would have nowhere to go.
        totals = {taken + len(rest) for taken, rest in zip(self._taken, rests, strict=True)}
        if len(totals) > 1 and not end:
            raise ValueError("the inputs must get as many bytes as each other, except at the end")
        while True:
            receive()
            counts = [min(len(rest), self.room(input)) for input, rest in enumerate(rests)]
            if not any(counts):
                break
            for input, count in enumerate(counts):
                self.handle_event(0.0, Event.Bytes(input), rests[input][:count])
                rests[input] = rests[input][count:]
        if end:
            self.handle_event(0.0, Event.End())
            receive()

    def _recv_all(self, run: R, recv: Callable[[_native.Handle, Buffer, Buffer], int]) -> R:
        chunk, count = run._zeros(_CHUNK), _CHUNK
        while count == _CHUNK:
            count = recv(self._handle, chunk.headers, chunk.bits)
            run.extend(chunk[:count])
        return run
