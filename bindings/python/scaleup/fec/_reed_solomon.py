"""Reed-Solomon codes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence, Set
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack, overload

from .._generated import fec as _c
from .._generated.fec import (
    Code,
    Correction,
    RsBackend,
    RsConfig,
    RsSteps,
    Uncorrectable,
    WrongLength,
)
from .._inputs import octets
from .._native import Handle
from .._values import Buffer
from ._codes import resolve
from ._results import BatchCounts, Decoded, DecodedBatch
from ._symbols import Symbols, numpy_of, zeros

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    Integers: TypeAlias = NDArray[numpy.integer[Any]]
    Array: TypeAlias = NDArray[numpy.uint16]


class ReedSolomon:
    """A Reed-Solomon code: a named one, or one that the settings define.

    `ReedSolomon(n=204, k=188, polynomial=0x11D)` defines DVB's. With `ways=2`, a word is a block of
    two interleaved codewords, as in 400G Ethernet.

    Symbols are lists, which give lists, or NumPy arrays of any integer type, which give arrays of
    `uint16`. That type is also the quickest to pass. A pandas table counts as an array. Only the
    methods that say "in place" change their input. Coding releases the GIL, except for a word of
    under 512 bytes, and threads that share one object run in parallel.

    Attributes:
        n: Symbols in a codeword.
        k: Symbols of message in a codeword.
        t: How many symbol errors it corrects in a codeword.
        symbol_bits: Bits in a symbol.
        ways: Codewords in a word.
        packed_len: Bytes in a packed word.
        backend: The instructions that it runs on.
    """

    n: int
    k: int
    t: int
    symbol_bits: int
    ways: int
    packed_len: int
    backend: RsBackend

    def __init__(self, code: Code | str = Code.KP4, **settings: Unpack[RsConfig]) -> None:
        code, settings["ways"] = resolve(code, settings.get("ways"))
        self._config = _c.rs_config_default(code) | settings
        self._local = threading.local()
        info = _c.rs_codec_info(self._handle)
        self.n, self.k, self.t, self.symbol_bits = info.n, info.k, info.t, info.symbol_bits
        self.ways, self.packed_len, self.backend = info.ways, info.packed_len, info.backend
        self._word_len, self._message_len = info.block_len, info.message_len

    @property
    def _handle(self) -> Handle:
        """Each thread has its own, since a handle serves one call at a time."""
        handle: Handle | None = getattr(self._local, "handle", None)
        if handle is None:
            handle = _c.rs_codec_init(_c.rs_codec_arena_len(self._config), self._config)
            self._local.handle = handle
        return handle

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_local"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _local=threading.local())
        # It may have come from another processor.
        self.backend = _c.rs_codec_info(self._handle).backend

    def __repr__(self) -> str:
        return f"ReedSolomon({', '.join(f'{key}={value}' for key, value in self._config.items())})"

    @property
    def config(self) -> RsConfig:
        """All its settings."""
        return self._config.copy()

    @property
    def generator(self) -> tuple[int, ...]:
        """The generator polynomial's coefficients, from x^0 up."""
        return _c.rs_codec_generator(self._handle)

    @overload
    def encode(self, symbols: Integers) -> Array: ...
    @overload
    def encode(self, symbols: Sequence[int]) -> list[int]: ...
    @overload
    def encode(self, symbols: Sequence[Sequence[int]]) -> list[list[int]]: ...
    def encode(self, symbols: Iterable[Any]) -> Any:
        """The codeword of a message, or of each row of a batch of messages."""
        messages = Symbols(symbols, self._message_len)
        words = messages.blank(self._word_len)
        _c.rs_codec_encode_messages(self._handle, messages.data, words)
        return messages.give(words, self._word_len)

    @overload
    def decode(
        self, word: Integers, erasures: Iterable[int] = (), *, partial: bool = False
    ) -> Decoded[Array]: ...
    @overload
    def decode(
        self, word: Sequence[int], erasures: Iterable[int] = (), *, partial: bool = False
    ) -> Decoded[list[int]]: ...
    def decode(
        self, word: Iterable[Any], erasures: Iterable[int] = (), *, partial: bool = False
    ) -> Decoded[Any]:
        """Corrects one word. For many, use `decode_batch`.

        `erasures` are the positions that are known to be bad, and each costs half as much as an
        error. It raises `Uncorrectable` if a codeword fails, unless `partial` is set.
        """
        received = Symbols(word, self._word_len).one_word()
        data = received.copy()
        found = self._check(*_c.rs_codec_correct(self._handle, data, _listed(erasures)), partial)
        message = received.give(data, self._word_len, self._message_len)
        return Decoded(received.give(data, self._word_len), message, *found)

    @overload
    def decode_batch(self, words: Integers) -> DecodedBatch[Array]: ...
    @overload
    def decode_batch(self, words: Sequence[Sequence[int]]) -> DecodedBatch[list[list[int]]]: ...
    def decode_batch(self, words: Iterable[Any]) -> DecodedBatch[Any]:
        """Corrects each row of a batch. Failures are counted, and not raised."""
        received = Symbols(words, self._word_len)
        data = received.copy()
        counts = self.decode_in_place(data)
        return DecodedBatch(
            counts.failures,
            counts.corrected_symbols,
            counts.corrected_bits,
            received.give(data, self._word_len),
            received.give(data, self._word_len, self._message_len),
        )

    def encode_in_place(self, words: Buffer | Array) -> None:
        """Overwrites the parity of any number of whole words, in a contiguous `uint16` buffer."""
        _c.rs_codec_encode(self._handle, _rows_of(words, self._word_len))

    def decode_in_place(self, words: Buffer | Array) -> BatchCounts:
        """Corrects any number of words, in a contiguous `uint16` buffer."""
        return self._decode(_c.rs_codec_decode, words, self._word_len)

    def pack(self, symbols: Integers | Sequence[int]) -> bytes:
        """Symbols as the bytes of the wire. Each symbol and byte fills from its lowest bit."""
        run = Symbols(symbols, None).one_word()
        packed = bytearray(-(-run.shape[0] * self.symbol_bits // 8))
        _c.rs_codec_pack(self._handle, run.data, packed)
        return bytes(packed)

    def unpack(self, packed: Buffer, count: int | None = None) -> list[int]:
        """The reverse of `pack`. By default it gives as many symbols as the bytes hold."""
        data = octets(packed)
        most = 8 * len(data) // self.symbol_bits
        symbols = zeros("H", most if count is None else count)
        _c.rs_codec_unpack(self._handle, data, symbols)
        return symbols.tolist()

    def encode_packed(self, message: Buffer) -> bytes:
        """The packed codeword of a packed message. Spare bits in its last byte must be zero."""
        word, bits = octets(message), self._message_len * self.symbol_bits
        if len(word) != -(-bits // 8) or bits % 8 and word[-1] >> bits % 8:
            raise WrongLength(f"expected a message of {bits} bits in {-(-bits // 8)} bytes")
        word += bytes(self.packed_len - len(word))
        self.encode_packed_in_place(word)
        return bytes(word)

    def decode_packed(
        self, word: Buffer, erasures: Iterable[int] = (), *, partial: bool = False
    ) -> Decoded[bytes]:
        """`decode` for a packed word. Positions still count symbols."""
        data, bits = octets(word), self._message_len * self.symbol_bits
        found = self._check(
            *_c.rs_codec_correct_packed(self._handle, data, _listed(erasures)), partial
        )
        message = data[: -(-bits // 8)]
        message[-1] &= 0xFF >> -bits % 8
        return Decoded(bytes(data), bytes(message), *found)

    def encode_packed_in_place(self, words: Buffer) -> None:
        """Overwrites the parity of any number of whole packed words."""
        _c.rs_codec_encode_packed(self._handle, _rows_of(words, self.packed_len))

    def decode_packed_in_place(self, words: Buffer) -> BatchCounts:
        """Corrects any number of packed words."""
        return self._decode(_c.rs_codec_decode_packed, words, self.packed_len)

    def steps(self, word: Integers | Sequence[int], erasures: Iterable[int] = ()) -> RsSteps:
        """The syndromes, error locator and error evaluator of one codeword, even if it fails."""
        data = Symbols(word, self.n).one_word().data
        return _c.rs_codec_steps(self._handle, data, _listed(erasures))

    @overload
    def to_lanes(self, word: Integers, count: int) -> Array: ...
    @overload
    def to_lanes(self, word: Sequence[int], count: int) -> list[list[int]]: ...
    def to_lanes(self, word: Iterable[Any], count: int) -> Any:
        """Distributes a word to `count` lanes, one in each row.

        With two ways, the order is that of Clause 119.
        """
        block = Symbols(word, self._word_len).one_word()
        lanes = block.blank(self._word_len)
        _c.rs_codec_to_lanes(self._handle, block.data, count, lanes)
        if numpy_of(lanes):
            return lanes.reshape(count, -1)
        width = len(lanes) // count
        return [lanes[start : start + width].tolist() for start in range(0, len(lanes), width)]

    @overload
    def from_lanes(self, lanes: Integers) -> Array: ...
    @overload
    def from_lanes(self, lanes: Sequence[Sequence[int]]) -> list[int]: ...
    def from_lanes(self, lanes: Iterable[Any]) -> Any:
        """The reverse of `to_lanes`."""
        rows = Symbols(lanes, None)
        if len(rows.shape) != 2:
            raise ValueError("expected a row for each lane")
        block = rows.blank(rows.shape[1])
        _c.rs_codec_from_lanes(self._handle, rows.data, rows.shape[0], block)
        return block.reshape(-1) if numpy_of(block) else block.tolist()

    def _check(
        self, corrections: tuple[Correction, ...], failed: int, partial: bool
    ) -> tuple[tuple[Correction, ...], tuple[int, ...]]:
        ways = tuple(way for way in range(self.ways) if failed >> way & 1)
        if ways and not partial:
            where = f", in ways {ways}" if self.ways > 1 else ""
            raise Uncorrectable(f"the word has too many errors to correct{where}")
        return tuple(sorted(corrections, key=lambda correction: correction.position)), ways

    def _decode(self, decode: Callable[..., int], words: Any, width: int) -> BatchCounts:
        view = memoryview(_rows_of(words, width))
        count = view.nbytes // view.itemsize // width * self.ways
        if numpy := numpy_of(words):
            symbols, bits = numpy.empty(count, "int8"), numpy.empty(count, "uint16")
        else:
            symbols, bits = zeros("b", count), zeros("H", count)
        return BatchCounts(decode(self._handle, words, symbols, bits), symbols, bits)


def _listed(erasures: Iterable[int]) -> Iterable[int]:
    """Their order means nothing, so a set will do."""
    return sorted(erasures) if isinstance(erasures, Set) else erasures


def _rows_of(words: Any, width: int) -> Any:
    """Refuses rows of another length, which might happen to add up to whole words."""
    shape = memoryview(words).shape or ()
    if len(shape) > 1 and shape[-1] != width:
        raise WrongLength(f"expected rows of {width}, not of {shape[-1]}")
    return words
