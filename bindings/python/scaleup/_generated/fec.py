"""The types and C functions of fec. This file is generated."""

import enum
from collections.abc import Callable
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict
from .. import _native
from .._values import Buffer
from .._values import Error
from .._values import Seconds


class Uncorrectable(Error):
    """The word has too many errors to correct, and is unchanged."""

    code = -300


class WrongLength(Error, ValueError):
    """An array has the wrong length for the code."""

    code = -301


class SymbolOutOfRange(Error, ValueError):
    """A symbol does not fit the code's symbol size."""

    code = -302


class ErasureOutOfRange(Error, ValueError):
    """An erasure is past the end of the word."""

    code = -303


class RepeatedErasure(Error, ValueError):
    """An erasure is listed twice."""

    code = -304


class UnevenLanes(Error, ValueError):
    """The block cannot be dealt evenly to so many lanes."""

    code = -305


class NotReedSolomon(Error, ValueError):
    """The call needs a Reed-Solomon code."""

    code = -306


class EmptyHistogram(Error, ValueError):
    """The histogram counts no codewords."""

    code = -307


class BinOutOfRange(Error, ValueError):
    """A bin counts more errors than the code corrects."""

    code = -308


class StreamDataTooLong(Error, ValueError):
    """So many bytes may never fit the stream's buffer."""

    code = -320


class CodeChangeTooSoon(Error, ValueError):
    """The code cannot change at so early a codeword."""

    code = -321


class CodeChangePending(Error):
    """Another change of code is pending."""

    code = -322


class StreamMessageTruncated(Error):
    """The bytes are fewer than the code's message."""

    code = -323


class StreamMarkerWrong(Error):
    """The message does not start with the code's marker."""

    code = -324


class StreamMessageMalformed(Error):
    """The message's segments are not followed by zeros."""

    code = -325


RS_MAX_WAYS = 16
"""The most Reed-Solomon codewords in an interleaved block."""


RS_MAX_PARITY = 64
"""The most symbols of parity in a Reed-Solomon codeword."""


RS_CODEC_ARENA_LEN = 1024
"""The length of an arena that holds a Reed-Solomon codec for any named code."""


FIRE_WORD_LEN = 264
"""Bytes in a codeword of the Fire code."""


FIRE_MESSAGE_LEN = 260
"""Bytes in a message of the Fire code."""


FIRE_MAX_BURST = 11
"""The longest burst that the Fire code corrects, in bits."""


STAIRCASE_BLOCK_LEN = 6272
"""Bytes in a block of the staircase code."""


STAIRCASE_MESSAGE_LEN = 5460
"""Bytes of message in a block of the staircase code."""


STAIRCASE_DELAY = 6
"""How many staircase blocks must follow one before it is decoded."""


STAIRCASE_ENCODER_ARENA_LEN = 1024
"""The length of an arena that holds a staircase encoder."""


STAIRCASE_DECODER_ARENA_LEN = 96256
"""The length of an arena that holds a staircase decoder."""


COUNTERS_ARENA_LEN = 1024
"""The length of an arena that holds a set of FEC counters."""


ENCODER_ARENA_LEN = 133120
"""The length of an arena that holds a stream encoder of any code, with the default settings."""


DECODER_ARENA_LEN = 252928
"""The length of an arena that holds a stream decoder of any code, with the default settings."""


class Code(enum.Enum):
    """A code.

    Members:
        KP4: RS(544,514) of IEEE 802.3, for PAM4 lanes. It corrects 15 symbols of 10 bits.
        KR4: RS(528,514) of IEEE 802.3, for NRZ lanes. It corrects 7 symbols of 10 bits.
        RS272_258: The 25G Ethernet Consortium's low-latency code. It corrects 7 symbols of 10
            bits.
        RS544_492: A stronger code on KP4's field, from no known standard. It corrects 26
            symbols of 10 bits.
        RS255_239: The code of ITU-T G.709. It corrects 8 bytes.
        FIRE: The Fire code (2112,2080) of IEEE 802.3 Clause 74. It corrects a burst of 11 bits.
        STAIRCASE: A staircase code from no standard. It corrects about 1% of the bits.
    """

    KP4 = 0
    KR4 = 1
    RS272_258 = 2
    RS544_492 = 3
    RS255_239 = 4
    FIRE = 5
    STAIRCASE = 6


@dataclass(frozen=True)
class CodeInfo:
    """The sizes of a code.

    Attributes:
        name: Such as rs544_514, rs544_514x2 if interleaved, fire2112_2080 or staircase.
        codeword_bits: Bits in one codeword, whatever the interleaving. The staircase code's
            codeword is a block.
        message_bits: Bits of message in one codeword.
        overhead: Parity bits for each message bit.
        wire_len: Bytes that a stream sends for each codeword, or block of interleaved ones.
        payload_len: How many of the `wire_len` bytes carry a byte stream's data. Each further
            frame takes two of them.
    """

    name: "str"
    codeword_bits: "int"
    message_bits: "int"
    overhead: "float"
    wire_len: "int"
    payload_len: "int"


@dataclass(frozen=True)
class Correction:
    """One symbol that a decoder changed. The Fire code's symbols are single bits.

    Attributes:
        position: The symbol's index, where 0 is the first sent.
        flipped: The received symbol XOR the right one.
    """

    position: "int"
    flipped: "int"


class RsConfig(TypedDict, total=False):
    """The definition of a Reed-Solomon code. With a = 2, the generator's roots are a^(root_step
    * (first_root + i)) for i below n - k. The defaults are those of a named code.

    Settings:
        n: Symbols in a codeword: fewer than the field has elements.
        k: Symbols in a message: from 1 to 64 fewer than `n`.
        polynomial: The field's primitive polynomial, of degree 2 to 10, with its leading term.
        first_root: Default: 0, as in IEEE 802.3 and G.709.
        root_step: It must share no factor with the number of non-zero field elements. Default:
            1.
        ways: Codewords in a block, from 1 to 16. Symbol i of a block belongs to codeword i mod
            `ways`. Default: 1.
        portable: Whether to use no vector instructions. The results are the same. Default:
            false.
    """

    n: "int"
    k: "int"
    polynomial: "int"
    first_root: "int"
    root_step: "int"
    ways: "int"
    portable: "bool"


class RsBackend(enum.Enum):
    """The instructions that a Reed-Solomon code runs on.

    Members:
        PORTABLE: No vector instructions.
        AVX2: x86-64 with AVX2.
        NEON: AArch64.
    """

    PORTABLE = 0
    AVX2 = 1
    NEON = 2


@dataclass(frozen=True)
class RsInfo:
    """The parameters of a Reed-Solomon codec.

    Attributes:
        n: Symbols in a codeword.
        k: Symbols of message in a codeword.
        t: How many symbol errors it corrects in a codeword.
        symbol_bits: Bits in a symbol.
        ways: Codewords in a block.
        block_len: Symbols in a block.
        message_len: Symbols of message, which come first in a block.
        packed_len: Bytes in a packed block.
        backend: The instructions that the codec uses on this processor.
    """

    n: "int"
    k: "int"
    t: "int"
    symbol_bits: "int"
    ways: "int"
    block_len: "int"
    message_len: "int"
    packed_len: "int"
    backend: "RsBackend"


@dataclass(frozen=True)
class RsSteps:
    """The results of a decoder's first stages. Each lists its coefficients from x^0 up. With b =
    a^root_step, the symbol at position p has the locator X = b^(n - 1 - p).

    Attributes:
        syndromes: S(x), whose coefficient i is the word's value at b^(first_root + i).
        locator: The product of 1 + Xx over the errors and erasures, as Berlekamp-Massey finds
            it.
        evaluator: The syndromes times the locator, modulo x^(n - k).
    """

    syndromes: "tuple[int, ...]"
    locator: "tuple[int, ...]"
    evaluator: "tuple[int, ...]"


@dataclass(frozen=True)
class FireBlock:
    """A block of the 64B/66B code. A Fire message holds 32 of them.

    Attributes:
        control: Whether the sync header is 10, for a control block, and not 01.
        payload: The 64 bits that follow. The least significant is sent first.
    """

    control: "bool"
    payload: "int"


@dataclass(frozen=True)
class StaircaseDecoded:
    """A block that has left the decoder's window.

    Attributes:
        block: The whole block: corrected, or else exactly as it was received.
        corrected_bits: How many bits were corrected. It is not set if the block is
            uncorrectable.
    """

    block: "bytes"
    corrected_bits: "int | None" = None


@dataclass(frozen=True)
class Stats:
    """The FEC decoding counters. They never decrease.

    Attributes:
        codewords: All codewords: clean, corrected and uncorrectable.
        bits: Their bits, parity included.
        corrected_codewords: Codewords that had errors, and were corrected.
        corrected_symbols: Symbols corrected. For the Fire and staircase codes, bits.
        corrected_bits: Bits corrected.
        uncorrectable_codewords: Codewords that could not be corrected.
        uncorrected_bits: An estimate of the wrong bits in the uncorrectable codewords, since no
            decoder can know the true number. Each codeword adds the fewest errors that defeat the
            code. A staircase block adds as many as it has at the BER limit.
        bins: The error-bin histogram: entry i is the Reed-Solomon codewords in which i symbols
            were corrected. The last entry takes all higher counts too.
        pre_fec_ber: The share of bits that arrived wrong. It reads low once many codewords
            fail. The three ratios are not set before the first codeword.
        post_fec_ber: The share of bits that stayed wrong.
        uncorrectable_ratio: The share of codewords that failed.
    """

    codewords: "int"
    bits: "int"
    corrected_codewords: "int"
    corrected_symbols: "int"
    corrected_bits: "int"
    uncorrectable_codewords: "int"
    uncorrected_bits: "int"
    bins: "tuple[int, ...]"
    pre_fec_ber: "float | None" = None
    post_fec_ber: "float | None" = None
    uncorrectable_ratio: "float | None" = None


@dataclass(frozen=True)
class ErrorRatios:
    """The residual error ratios after decoding.

    Attributes:
        codeword_error_ratio: The share of codewords that have more errors than the code
            corrects.
        post_fec_ber: The share of bits that are wrong, if those codewords are passed on as they
            came.
    """

    codeword_error_ratio: "float"
    post_fec_ber: "float"


class Metric(enum.Enum):
    """A measure of the residual errors after decoding.

    Members:
        CODEWORD_ERROR_RATIO: The share of codewords that fail.
        POST_FEC_BER: The share of bits that are wrong.
    """

    CODEWORD_ERROR_RATIO = 0
    POST_FEC_BER = 1


@dataclass(frozen=True)
class Prediction:
    """A prediction from an error-bin histogram.

    Attributes:
        codeword_error_ratio: The share of codewords that are expected to fail.
        codeword_error_ratio_low: The lower bound of the likely codeword error ratio.
        codeword_error_ratio_high: The upper bound of the likely codeword error ratio. It does
            not cover bursts that are too rare to appear in the histogram.
        frame_loss_ratio: The share of frames that touch a block in which a codeword fails.
        frame_loss_ratio_low: The lower bound of the likely frame loss ratio.
        frame_loss_ratio_high: The upper bound of the likely frame loss ratio.
        pre_fec_ber: The pre-FEC BER that the histogram shows, at one wrong bit for each wrong
            symbol.
        bursty: Whether errors are correlated, in bursts or in periods of higher BER. The link
            then loses more than its BER alone suggests.
        plausible: False if the bins fall faster than independent errors would make them. That
            points to bad counts, and the other figures mean little.
    """

    codeword_error_ratio: "float"
    codeword_error_ratio_low: "float"
    codeword_error_ratio_high: "float"
    frame_loss_ratio: "float"
    frame_loss_ratio_low: "float"
    frame_loss_ratio_high: "float"
    pre_fec_ber: "float"
    bursty: "bool"
    plausible: "bool"


class StreamConfig(TypedDict, total=False):
    """The settings of a stream's encoder or decoder.

    Settings:
        code: The code to start with.
        ways: How many of its codewords are interleaved: 1 to 16 for Reed-Solomon. Default: 1.
        max_frame_len: Set this to carry frames of up to this many bytes, at most 16 MiB, each
            delivered whole or not at all. It must be set at both ends or at neither. Default: a
            stream of bytes.
        buffer_len: Bytes that can wait to be encoded, besides one longest frame, or to be
            decoded. From three codewords to 64 MiB. Default: 128 KiB.
        flush_after: The encoder flushes when data waits and no codeword has gone for this long.
            If it is not set, flushing is left to you. Default: 1 ms.
        misses_to_lose_alignment: The decoder loses alignment at this many failed codewords in a
            row that also lack their marker. At least 1. Default: 3, as in Clause 91.
        allows_staircase: Whether to keep room for a change to the staircase code: 93 KiB in a
            decoder, and 1 KiB in an encoder. Default: true.
    """

    code: "Code | str"
    ways: "int"
    max_frame_len: "int | None"
    buffer_len: "int"
    flush_after: "Seconds | None"
    misses_to_lose_alignment: "int"
    allows_staircase: "bool"


@dataclass(frozen=True)
class StreamHeader:
    """The message of one of a stream's codewords.

    Attributes:
        number: The codeword's number. In a damaged message, the number is effectively random.
        is_opening: Whether this is the start-of-stream codeword, which an encoder sends first
            and which has no data.
        segment_count: How many segments it has.
    """

    number: "int"
    is_opening: "bool"
    segment_count: "int"


@dataclass(frozen=True)
class StreamSegment:
    """A run of data within one codeword.

    Attributes:
        starts_frame: Whether its first byte is the first of a frame.
        ends_frame: Whether its last byte is the last of a frame.
        data: The data, which lies within the message.
    """

    starts_frame: "bool"
    ends_frame: "bool"
    data: "bytes"


class StreamEvent(enum.Enum):
    """An input to a stream's encoder or decoder.

    Members:
        BYTES: Bytes came from the line, in pieces of any size. This event is for a decoder.
        END: The signal is lost, or the input has ended. The decoder delivers what it still
            holds, reports any incomplete codeword or frame as a gap, and then searches for
            alignment again.
        TIMEOUT: The time from the encoder's poll_timeout has come. It is harmless at any other
            time.
    """

    BYTES = 0
    END = 1
    TIMEOUT = 2


@dataclass(frozen=True)
class StreamTransmit:
    """What an encoder wrote: one codeword, or for a batch, several.

    Attributes:
        len: How many bytes of the buffer to send.
        number: The number of the first codeword.
    """

    len: "int"
    number: "int"


class StreamOutput:
    """An output of a stream's encoder or decoder. Repeats of one kind are merged, so polling is
    optional."""

    @dataclass(frozen=True)
    class Aligned:
        """The decoder has found where codewords start."""

    @dataclass(frozen=True)
    class AlignmentLost:
        """The decoder no longer knows where codewords start, and is searching."""

    @dataclass(frozen=True)
    class CodeChanged:
        """This code is now in use.

        Attributes:
            code: The code.
            ways: How many of its codewords are interleaved.
        """

        code: "Code"
        ways: "int"

    @dataclass(frozen=True)
    class Writable:
        """A send that met back-pressure would now succeed."""


AnyStreamOutput = (
    StreamOutput.Aligned
    | StreamOutput.AlignmentLost
    | StreamOutput.CodeChanged
    | StreamOutput.Writable
)


class Received:
    """The next part of a stream."""

    @dataclass(frozen=True)
    class Data:
        """Bytes as they were sent, or one whole frame.

        Attributes:
            data: The bytes.
        """

        data: "bytes"

    @dataclass(frozen=True)
    class Damaged:
        """The uncorrected payload of a codeword that failed. Its length is the code's
        `payload_len`. A stream of frames gives a gap instead.

        Attributes:
            data: The bytes.
        """

        data: "bytes"

    @dataclass(frozen=True)
    class Gap:
        """Something may be missing here, or the encoder has started again."""


AnyReceived = (
    Received.Data
    | Received.Damaged
    | Received.Gap
)


@dataclass(frozen=True)
class Losses:
    """What a stream's decoder has lost, beyond the failed codewords in its statistics.

    Attributes:
        codewords: Codewords that were sent and never delivered intact, as shown by the numbers
            of later ones.
        duplicates: Codewords that came again or too late, and were dropped.
        alignments: Times that alignment was lost.
        slips: Times that a codeword was found away from where the last one ended.
        failed_checks: Miscorrections: codewords that the code accepted, but whose CRC or
            sequence number was wrong. They also count as uncorrectable. The first codeword after a
            long outage is counted here too.
        oversized_frames: Frames that were dropped for being longer than `max_frame_len`.
        stray_bytes: Orphaned fragments: bytes that arrived intact, but whose frame had no
            start. If all bytes are counted here, the encoder sends a byte stream and not frames.
    """

    codewords: "int"
    duplicates: "int"
    alignments: "int"
    slips: "int"
    failed_checks: "int"
    oversized_frames: "int"
    stray_bytes: "int"


code_get_info: Callable[[Code | str, int], CodeInfo] = (
    _native.function("scaleup_fec_code_get_info")
)

code_ladder: Callable[[], tuple[Code, ...]] = (
    _native.function("scaleup_fec_code_ladder")
)

rs_encode: Callable[[Code | str, Buffer], None] = (
    _native.function("scaleup_rs_encode")
)

rs_encode_packed: Callable[[Code | str, Buffer], None] = (
    _native.function("scaleup_rs_encode_packed")
)

rs_decode: Callable[[Code | str, Buffer, Buffer | Iterable[int]], tuple[Correction, ...]] = (
    _native.function("scaleup_rs_decode")
)

rs_decode_packed: Callable[[Code | str, Buffer, Buffer | Iterable[int]], tuple[Correction, ...]] = (
    _native.function("scaleup_rs_decode_packed")
)

rs_config_default: Callable[[Code | str], RsConfig] = (
    _native.function("scaleup_rs_config_default")
)

rs_codec_arena_len: Callable[[RsConfig], int] = (
    _native.function("scaleup_rs_codec_arena_len")
)

rs_codec_init: Callable[[int, RsConfig], _native.Handle] = (
    _native.function("scaleup_rs_codec_init")
)

rs_codec_info: Callable[[_native.Handle], RsInfo] = (
    _native.function("scaleup_rs_codec_info")
)

rs_codec_generator: Callable[[_native.Handle], tuple[int, ...]] = (
    _native.function("scaleup_rs_codec_generator")
)

rs_codec_steps: Callable[[_native.Handle, Buffer | Iterable[int], Buffer | Iterable[int]], RsSteps] = (
    _native.function("scaleup_rs_codec_steps")
)

rs_codec_pack: Callable[[_native.Handle, Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_rs_codec_pack")
)

rs_codec_unpack: Callable[[_native.Handle, Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_rs_codec_unpack")
)

rs_codec_to_lanes: Callable[[_native.Handle, Buffer | Iterable[int], int, Buffer], None] = (
    _native.function("scaleup_rs_codec_to_lanes")
)

rs_codec_from_lanes: Callable[[_native.Handle, Buffer | Iterable[int], int, Buffer], None] = (
    _native.function("scaleup_rs_codec_from_lanes")
)

rs_codec_encode: Callable[[_native.Handle, Buffer], None] = (
    _native.function("scaleup_rs_codec_encode")
)

rs_codec_encode_packed: Callable[[_native.Handle, Buffer], None] = (
    _native.function("scaleup_rs_codec_encode_packed")
)

rs_codec_encode_messages: Callable[[_native.Handle, Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_rs_codec_encode_messages")
)

rs_codec_decode: Callable[[_native.Handle, Buffer, Buffer, Buffer], int] = (
    _native.function("scaleup_rs_codec_decode")
)

rs_codec_decode_packed: Callable[[_native.Handle, Buffer, Buffer, Buffer], int] = (
    _native.function("scaleup_rs_codec_decode_packed")
)

rs_codec_correct: Callable[[_native.Handle, Buffer, Buffer | Iterable[int]], tuple[tuple[Correction, ...], int]] = (
    _native.function("scaleup_rs_codec_correct")
)

rs_codec_correct_packed: Callable[[_native.Handle, Buffer, Buffer | Iterable[int]], tuple[tuple[Correction, ...], int]] = (
    _native.function("scaleup_rs_codec_correct_packed")
)

fire_encode: Callable[[Buffer], None] = (
    _native.function("scaleup_fire_encode")
)

fire_decode: Callable[[Buffer], tuple[Correction, ...]] = (
    _native.function("scaleup_fire_decode")
)

fire_scramble: Callable[[Buffer], None] = (
    _native.function("scaleup_fire_scramble")
)

fire_pack_blocks: Callable[[Buffer | Iterable[FireBlock], Buffer], None] = (
    _native.function("scaleup_fire_pack_blocks")
)

fire_unpack_blocks: Callable[[Buffer | Iterable[int]], tuple[FireBlock, ...]] = (
    _native.function("scaleup_fire_unpack_blocks")
)

staircase_encoder_arena_len: Callable[[], int] = (
    _native.function("scaleup_staircase_encoder_arena_len")
)

staircase_encoder_init: Callable[[int], _native.Handle] = (
    _native.function("scaleup_staircase_encoder_init")
)

staircase_encoder_encode: Callable[[_native.Handle, Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_staircase_encoder_encode")
)

staircase_decoder_arena_len: Callable[[], int] = (
    _native.function("scaleup_staircase_decoder_arena_len")
)

staircase_decoder_init: Callable[[int], _native.Handle] = (
    _native.function("scaleup_staircase_decoder_init")
)

staircase_decoder_push: Callable[[_native.Handle, Buffer | Iterable[int], Buffer, Buffer], StaircaseDecoded | None] = (
    _native.function("scaleup_staircase_decoder_push")
)

staircase_decoder_drain: Callable[[_native.Handle, Buffer, Buffer], StaircaseDecoded | None] = (
    _native.function("scaleup_staircase_decoder_drain")
)

staircase_decoder_restart: Callable[[_native.Handle], None] = (
    _native.function("scaleup_staircase_decoder_restart")
)

counters_arena_len: Callable[[], int] = (
    _native.function("scaleup_fec_counters_arena_len")
)

counters_init: Callable[[int], _native.Handle] = (
    _native.function("scaleup_fec_counters_init")
)

counters_record: Callable[[_native.Handle, Code | str, int, int], None] = (
    _native.function("scaleup_fec_counters_record")
)

counters_record_batch: Callable[[_native.Handle, Code | str, Buffer | Iterable[int], Buffer | Iterable[int]], None] = (
    _native.function("scaleup_fec_counters_record_batch")
)

counters_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_fec_counters_stats")
)

stats_since: Callable[[Stats, Stats], Stats] = (
    _native.function("scaleup_fec_stats_since")
)

error_ratios_at: Callable[[Code | str, float], ErrorRatios] = (
    _native.function("scaleup_fec_error_ratios_at")
)

threshold: Callable[[Code | str, Metric | str, float], float] = (
    _native.function("scaleup_fec_threshold")
)

ber_limit: Callable[[Code | str], float] = (
    _native.function("scaleup_fec_ber_limit")
)

predict: Callable[[Code | str, int, Buffer | Iterable[int], int | None, int], Prediction] = (
    _native.function("scaleup_fec_predict")
)

stream_config_default: Callable[[Code | str], StreamConfig] = (
    _native.function("scaleup_fec_stream_config_default")
)

stream_parse: Callable[[Code | str, int, Buffer | Iterable[int]], StreamHeader] = (
    _native.function("scaleup_fec_stream_parse")
)

stream_parse_segment: Callable[[Code | str, int, Buffer | Iterable[int], int], StreamSegment | None] = (
    _native.function("scaleup_fec_stream_parse_segment")
)

encoder_arena_len: Callable[[StreamConfig], int] = (
    _native.function("scaleup_fec_encoder_arena_len")
)

encoder_init: Callable[[int, StreamConfig, int], _native.Handle] = (
    _native.function("scaleup_fec_encoder_init")
)

encoder_send: Callable[[_native.Handle, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_fec_encoder_send")
)

encoder_flush: Callable[[_native.Handle], None] = (
    _native.function("scaleup_fec_encoder_flush")
)

encoder_handle_event: Callable[[_native.Handle, Seconds, StreamEvent | str, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_fec_encoder_handle_event")
)

encoder_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], StreamTransmit | None] = (
    _native.function("scaleup_fec_encoder_poll_transmit")
)

encoder_poll_transmit_batch: Callable[[_native.Handle, Seconds, Buffer], StreamTransmit | None] = (
    _native.function("scaleup_fec_encoder_poll_transmit_batch")
)

encoder_transmit_or_idle: Callable[[_native.Handle, Seconds, Buffer], StreamTransmit] = (
    _native.function("scaleup_fec_encoder_transmit_or_idle")
)

encoder_poll_output: Callable[[_native.Handle], AnyStreamOutput | None] = (
    _native.function("scaleup_fec_encoder_poll_output")
)

encoder_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_fec_encoder_poll_timeout")
)

encoder_code: Callable[[_native.Handle], tuple[Code, int]] = (
    _native.function("scaleup_fec_encoder_code")
)

encoder_earliest_change: Callable[[_native.Handle], int] = (
    _native.function("scaleup_fec_encoder_earliest_change")
)

encoder_change_code: Callable[[_native.Handle, Code | str, int, int], None] = (
    _native.function("scaleup_fec_encoder_change_code")
)

encoder_cancel_change: Callable[[_native.Handle], bool] = (
    _native.function("scaleup_fec_encoder_cancel_change")
)

decoder_arena_len: Callable[[StreamConfig], int] = (
    _native.function("scaleup_fec_decoder_arena_len")
)

decoder_init: Callable[[int, StreamConfig], _native.Handle] = (
    _native.function("scaleup_fec_decoder_init")
)

decoder_handle_event: Callable[[_native.Handle, Seconds, StreamEvent | str, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_fec_decoder_handle_event")
)

decoder_room: Callable[[_native.Handle], int] = (
    _native.function("scaleup_fec_decoder_room")
)

decoder_recv: Callable[[_native.Handle], AnyReceived | None] = (
    _native.function("scaleup_fec_decoder_recv")
)

decoder_poll_output: Callable[[_native.Handle], AnyStreamOutput | None] = (
    _native.function("scaleup_fec_decoder_poll_output")
)

decoder_code: Callable[[_native.Handle], tuple[Code, int]] = (
    _native.function("scaleup_fec_decoder_code")
)

decoder_is_aligned: Callable[[_native.Handle], bool] = (
    _native.function("scaleup_fec_decoder_is_aligned")
)

decoder_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_fec_decoder_stats")
)

decoder_losses: Callable[[_native.Handle], Losses] = (
    _native.function("scaleup_fec_decoder_losses")
)

decoder_change_code: Callable[[_native.Handle, Code | str, int, int], None] = (
    _native.function("scaleup_fec_decoder_change_code")
)

decoder_cancel_change: Callable[[_native.Handle], bool] = (
    _native.function("scaleup_fec_decoder_cancel_change")
)
