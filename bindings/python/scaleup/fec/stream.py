"""Bytes or frames in, codewords out, and back again over a line that flips, drops and adds bits.

>>> from scaleup.fec import stream
>>> encoder = stream.Encoder(boot_id=1, code="kp4", max_frame_len=1500)
>>> decoder = stream.Decoder(code="kp4", max_frame_len=1500)
>>> encoder.send(b"hello")
>>> encoder.flush()
>>> for transmit in encoder.transmits(now=0):
...     decoder.handle_bytes(0, transmit.data)
>>> list(decoder.received())
[Received.Data(data=b'hello')]

Each codeword has a marker, a length and a check that also numbers it. The format is this library's
own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Unpack

from .._generated import fec as _c
from .._generated.fec import (
    AnyReceived,
    AnyStreamOutput,
    Code,
    CodeChangePending,
    CodeChangeTooSoon,
    Losses,
    Received,
    Stats,
    StreamConfig,
    StreamDataTooLong,
    StreamEvent,
    StreamMarkerWrong,
    StreamMessageMalformed,
    StreamMessageTruncated,
    StreamOutput,
    StreamSegment,
)
from .._values import Buffer, Reporter, Seconds, drain
from ._codes import resolve

__all__ = [
    "AnyReceived",
    "AnyStreamOutput",
    "CodeChangePending",
    "CodeChangeTooSoon",
    "Decoder",
    "Encoder",
    "Losses",
    "Message",
    "Received",
    "StreamConfig",
    "StreamDataTooLong",
    "StreamMarkerWrong",
    "StreamMessageMalformed",
    "StreamMessageTruncated",
    "StreamOutput",
    "StreamSegment",
    "Transmit",
    "parse",
]

# It holds many words of any code, and the longest has 10,880 bytes.
_BATCH_LEN = 64 << 10


@dataclass(frozen=True)
class Transmit:
    """One codeword for the line, or for a batch, several.

    Attributes:
        data: The bytes to send.
        number: The number of the first codeword.
    """

    data: bytes
    number: int


@dataclass(frozen=True)
class Message:
    """What a stream puts in one codeword.

    Attributes:
        number: The codeword's number. In a damaged message, the number is effectively random.
        is_opening: Whether this is the start-of-stream codeword, which carries no data.
        segments: Its data, in order.
    """

    number: int
    is_opening: bool
    segments: tuple[StreamSegment, ...]


def parse(code: Code | str, message: Buffer, *, ways: int | None = None) -> Message:
    """Reads the message at the start of a corrected codeword, or a staircase block's message."""
    code, ways = resolve(code, ways)
    header = _c.stream_parse(code, ways, message)
    found = (_c.stream_parse_segment(code, ways, message, i) for i in range(header.segment_count))
    return Message(header.number, header.is_opening, tuple(filter(None, found)))


def _config(settings: StreamConfig) -> StreamConfig:
    code, ways = resolve(settings.get("code", Code.KP4), settings.get("ways"))
    return settings | {"code": code, "ways": ways}


class Encoder(Reporter[AnyStreamOutput]):
    """Turns bytes or frames into codewords. The default code is KP4.

    `boot_id` must differ each time that an encoder starts: `time.time_ns()` will do.
    """

    def __init__(self, *, boot_id: int, **settings: Unpack[StreamConfig]) -> None:
        config = _config(settings)
        self._handle = _c.encoder_init(_c.encoder_arena_len(config), config, boot_id)

    def send(self, data: Buffer) -> None:
        """Queues one frame, or up to half of `buffer_len` of a byte stream: all of it or none.

        If it raises `WouldBlock`, try again after `StreamOutput.Writable`.
        """
        _c.encoder_send(self._handle, data)

    def flush(self) -> None:
        """Makes `poll_transmit` send all that is queued, without waiting for full codewords."""
        _c.encoder_flush(self._handle)

    def handle_timeout(self, now: Seconds) -> None:
        """Flushes, if the time from `poll_timeout` has come."""
        _c.encoder_handle_event(self._handle, now, StreamEvent.TIMEOUT, b"")

    def poll_transmit(self, now: Seconds, *, batch: bool = False) -> Transmit | None:
        """The next codeword, if one is full or flushed. `batch` gives many, which is quicker."""
        poll: Callable[..., _c.StreamTransmit | None]
        poll = _c.encoder_poll_transmit_batch if batch else _c.encoder_poll_transmit
        buf = memoryview(bytearray(_BATCH_LEN))
        sent = poll(self._handle, now, buf)
        return None if sent is None else Transmit(bytes(buf[: sent.len]), sent.number)

    def transmits(self, now: Seconds, *, batch: bool = False) -> Iterator[Transmit]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now, batch=batch))

    def transmit_or_idle(self, now: Seconds) -> Transmit:
        """The next codeword whatever is queued, with idle fill: for a line that never pauses."""
        buf = memoryview(bytearray(_BATCH_LEN))
        sent = _c.encoder_transmit_or_idle(self._handle, now, buf)
        return Transmit(bytes(buf[: sent.len]), sent.number)

    def poll_output(self) -> AnyStreamOutput | None:
        """The next output: `CodeChanged` or `Writable`."""
        return _c.encoder_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to call `handle_timeout`."""
        return _c.encoder_poll_timeout(self._handle)

    @property
    def code(self) -> Code:
        """The code of the last codeword that was written, or else the initial code."""
        return _c.encoder_code(self._handle)[0]

    @property
    def ways(self) -> int:
        """How many codewords of that code are interleaved."""
        return _c.encoder_code(self._handle)[1]

    @property
    def earliest_change(self) -> int:
        """The number of the first codeword that can be in another code."""
        return _c.encoder_earliest_change(self._handle)

    def change_code(self, code: Code | str, at: int, *, ways: int | None = None) -> None:
        """Uses `code` from codeword `at` on, which wraps at 2**32. Tell the decoder the same."""
        _c.encoder_change_code(self._handle, *resolve(code, ways), at % 2**32)

    def cancel_change(self) -> bool:
        """Forgets a change that has not happened yet, and says whether there was one."""
        return _c.encoder_cancel_change(self._handle)


class Decoder(Reporter[AnyStreamOutput]):
    """Turns the bytes of a line back into the bytes or frames that were sent.

    `recv` does the decoding, so that is when the counters move and outputs are produced.
    """

    def __init__(self, **settings: Unpack[StreamConfig]) -> None:
        config = _config(settings)
        self._handle = _c.decoder_init(_c.decoder_arena_len(config), config)

    def handle_bytes(self, now: Seconds, data: Buffer) -> None:
        """Takes bytes from the line, in any piece that fits `room`: all of them or none."""
        _c.decoder_handle_event(self._handle, now, StreamEvent.BYTES, data)

    def handle_end(self, now: Seconds) -> None:
        """Reports a loss of signal or the end of the input. `recv` then delivers what is held."""
        _c.decoder_handle_event(self._handle, now, StreamEvent.END, b"")

    def recv(self) -> AnyReceived | None:
        """The next part of the stream: `Data`, `Damaged` or `Gap`."""
        return _c.decoder_recv(self._handle)

    def received(self) -> Iterator[AnyReceived]:
        """Yields each result of `recv` until there is none."""
        return drain(self.recv)

    def poll_output(self) -> AnyStreamOutput | None:
        """The next output: `Aligned`, `AlignmentLost` or `CodeChanged`."""
        return _c.decoder_poll_output(self._handle)

    @property
    def room(self) -> int:
        """How many bytes fit now: at least half of `buffer_len` once `recv` has nothing."""
        return _c.decoder_room(self._handle)

    @property
    def code(self) -> Code:
        """The code in use."""
        return _c.decoder_code(self._handle)[0]

    @property
    def ways(self) -> int:
        """How many codewords of that code are interleaved."""
        return _c.decoder_code(self._handle)[1]

    @property
    def is_aligned(self) -> bool:
        """Whether the decoder has found the codeword boundaries.

        Until then it counts no failures.
        """
        return _c.decoder_is_aligned(self._handle)

    @property
    def stats(self) -> Stats:
        """The counters, over all the codes that it has used."""
        return _c.decoder_stats(self._handle)

    @property
    def losses(self) -> Losses:
        """The decoder's counts of losses."""
        return _c.decoder_losses(self._handle)

    def change_code(self, code: Code | str, at: int, *, ways: int | None = None) -> None:
        """Expects `code` from codeword `at` on. A decoder that is told late catches up."""
        _c.decoder_change_code(self._handle, *resolve(code, ways), at % 2**32)

    def cancel_change(self) -> bool:
        """Forgets a change that has not happened yet, and says whether there was one."""
        return _c.decoder_cancel_change(self._handle)
