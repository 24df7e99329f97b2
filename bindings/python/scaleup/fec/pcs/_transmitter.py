"""From frames to lanes."""

from collections.abc import Iterable, Iterator
from typing import Unpack

from ..._generated import pcs as _c
from ..._generated.pcs import Config, RateInfo
from ..._values import Machine, Octets, Seconds, drain
from ._buffers import split
from ._items import Block, Blocks, Word, Words
from ._probe import Probe
from ._rates import complete, rate_info


class Transmitter(Machine):
    """Turns frames, MII words or 66-bit blocks into the bits of the lanes.

    What is sent waits in a queue. No idles are deleted to make room for markers, which only delay
    what follows. It has no timers, and ignores the time. The default `rate` is "400g".
    """

    def __init__(self, **settings: Unpack[Config]) -> None:
        config = complete(settings)
        self._handle = _c.transmitter_init(_c.transmitter_arena_len(config), config)
        self._info = rate_info(config["rate"])

    @property
    def rate_info(self) -> RateInfo:
        """The sizes that follow from its rate."""
        return self._info

    @property
    def queued_blocks(self) -> int:
        """How many blocks wait to be transmitted."""
        return _c.transmitter_queued_blocks(self._handle)

    def send(self, frame: Octets) -> None:
        """Queues a frame, which has no preamble or FCS. It is padded to 60 bytes.

        Raises `WouldBlock` if the queue is full, and `BadArgument` if it is over `max_frame_len`.
        """
        _c.transmitter_send(self._handle, frame)

    def send_word(self, word: Word) -> None:
        """Queues one MII word. Raises `WouldBlock` if the queue is full."""
        _c.transmitter_send_word(self._handle, word.control, word.data)

    def send_words(self, words: Iterable[Word]) -> int:
        """Queues as many of the words as there is room for, and returns how many."""
        run = Words(words)
        return _c.transmitter_send_words(self._handle, run.headers, run.bits)

    def send_block(self, block: Block) -> None:
        """Queues one unscrambled block, valid or not. Raises `WouldBlock` if the queue is full."""
        _c.transmitter_send_block(self._handle, block.sync, block.payload)

    def send_blocks(self, blocks: Iterable[Block]) -> int:
        """Queues as many of the blocks as there is room for, and returns how many."""
        run = Blocks(blocks)
        return _c.transmitter_send_blocks(self._handle, run.headers, run.bits)

    def poll_transmit(
        self, now: Seconds = 0.0, *, stripes: int | None = None, probe: Probe | None = None
    ) -> list[bytes] | None:
        """Each lane's next bytes: as many stripes as the queue fills, or `None` if that is none.

        `stripes` is the upper limit: by default a batch, or fewer if `probe` holds fewer.
        """
        buf = self._room(stripes, probe)
        if probe is None:
            sent = _c.transmitter_poll_transmit(self._handle, now, buf)
        else:
            sent = _c.transmitter_poll_transmit_probed(self._handle, probe._handle, buf)
        return None if sent is None else split(memoryview(buf)[: sent.len], self._info.lanes)

    def transmits(self, now: Seconds = 0.0) -> Iterator[list[bytes]]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now))

    def transmit_or_idle(
        self, now: Seconds = 0.0, *, stripes: int | None = None, probe: Probe | None = None
    ) -> list[bytes]:
        """As `poll_transmit`, but it fills all the stripes, with idles after what is queued."""
        buf = self._room(stripes, probe)
        if probe is None:
            _c.transmitter_transmit_or_idle(self._handle, now, buf)
        else:
            _c.transmitter_transmit_or_idle_probed(self._handle, probe._handle, buf)
        return split(memoryview(buf), self._info.lanes)

    def set_pad(self, first_bits: int) -> None:
        """From 200G up, sets the first nine bits of the next marker group's pad, a PRBS9."""
        _c.transmitter_set_pad(self._handle, first_bits)

    def set_status(self, status: int) -> None:
        """From 200G up, sets the three status bits that end each marker group."""
        _c.transmitter_set_status(self._handle, status)

    def _room(self, stripes: int | None, probe: Probe | None) -> bytearray:
        stripe_len = self._info.lanes * self._info.stripe_len
        if stripes is None:
            stripes = self._info.batch_len // stripe_len
            stripes = stripes if probe is None else min(stripes, probe.stripes)
        if stripes < 1:
            raise ValueError("stripes must be at least 1")
        if probe is not None and stripes > probe.stripes:
            raise ValueError(f"the probe holds only {probe.stripes} stripes")
        return bytearray(stripes * stripe_len)
