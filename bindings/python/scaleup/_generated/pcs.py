"""The types and C functions of pcs. This file is generated."""

import enum
from collections.abc import Callable
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict
from .. import _native
from .._values import Buffer
from .._values import Seconds
from .fec import Stats  # noqa: F401


TRANSMITTER_ARENA_LEN = 61440
"""The length of an arena that holds a PCS transmitter of any rate, with the default settings."""


RECEIVER_ARENA_LEN = 92160
"""The length of an arena that holds a PCS receiver of any rate, with the default settings."""


PROBE_ARENA_LEN = 22528
"""The length of an arena that holds a probe of any rate, for one stripe."""


DEFRAMER_ARENA_LEN = 17408
"""The length of an arena that holds a deframer for frames of up to 16 KiB."""


STAGE_ARENA_LEN = 128
"""The length of an arena that holds a framer, an encoder, a decoder, a marker generator or a
PRBS generator."""


MAX_LANES = 32
"""The most lanes that a rate has."""


BIP_LANES = 20
"""The PCS lanes at 100G, each of which has a bit-interleaved parity (BIP)."""


MAX_GROUP_LEN = 257
"""The bytes that hold the longest marker group."""


FRAME_EXTRA_WORDS = 13
"""A frame takes at most this many MII words more than an eighth of its length."""


SSPRQ_LEN = 65535
"""The PAM4 levels in one period of SSPRQ."""


INNER_CLEAN = 64
"""The verdict on a word of the inner code that is a codeword."""


INNER_UNCORRECTABLE = 65
"""The verdict on a word of the inner code that has more than one wrong bit."""


SYNC_DATA = 2
"""The sync header of a data block: 0 is sent, and then 1."""


SYNC_CONTROL = 1
"""The sync header of a control block: 1 is sent, and then 0."""


MII_IDLE = 7
"""The idle character, /I/."""


MII_LOW_POWER_IDLE = 6
"""The low-power idle character, /LI/."""


MII_START = 251
"""The start character, /S/."""


MII_TERMINATE = 253
"""The terminate character, /T/."""


MII_ERROR = 254
"""The error character, /E/."""


MII_SEQUENCE = 156
"""The character that opens a sequence ordered set, /Q/."""


MII_SIGNAL = 92
"""The character that opens a signal ordered set, /Fsig/."""


class Rate(enum.Enum):
    """An Ethernet rate with its FEC, which together fix the PCS.

    Members:
        G10: 10GBASE-R, Clause 49: one lane, with no FEC and no markers.
        G25: 25GBASE-R with KR4, Clause 108: one lane.
        G40: 40GBASE-R, Clause 82: four lanes, with no FEC.
        G100: 100GBASE-R with KR4, Clause 91: four FEC lanes.
        G100_KP4: 100GBASE-R with KP4, Clause 91: four FEC lanes.
        G100_NO_FEC: 100GBASE-R, Clause 82: twenty lanes, with no FEC.
        G200: 200GBASE-R, Clause 119: two KP4 codewords on eight lanes.
        G400: 400GBASE-R, Clause 119: two KP4 codewords on sixteen lanes.
        G800: 800GBASE-R, Clause 172: two flows of 400G, on 32 lanes. No outside vector checks
            it.
    """

    G10 = 0
    G25 = 1
    G40 = 2
    G100 = 3
    G100_KP4 = 4
    G100_NO_FEC = 5
    G200 = 6
    G400 = 7
    G800 = 8


class BlockTypes(enum.Enum):
    """The control blocks that a PCS knows.

    Members:
        CLAUSE49: 10G and 25G: all fifteen. A frame or an ordered set may start in lane 0 or
            lane 4.
        CLAUSE82: 40G and up: eleven. Everything starts in lane 0.
    """

    CLAUSE49 = 0
    CLAUSE82 = 1


@dataclass(frozen=True)
class RateInfo:
    """What follows from a rate.

    Attributes:
        name: Its short name, such as 400g or 100g-kp4.
        lanes: The number of PCS lanes or, at 100G with FEC, of FEC lanes.
        lane_bit_rate: Bits per second on each lane.
        codeword_len: The symbols in a codeword: 544 for KP4, 528 for KR4, and 0 with no FEC.
        interleaving: The codewords in a stripe: 2 at 200G and 400G, 4 at 800G, and otherwise 1.
        flows: The flows, which take blocks by turns: 2 at 800G, and otherwise 1.
        block_types: The control blocks that it uses.
        stripe_len: Bytes on each lane in a stripe, the least that a transmitter writes. A
            stripe holds the interleaved codewords or, with no FEC, four blocks on each lane.
        stripe_blocks: The most 66-bit blocks that a stripe takes. Markers displace some.
        batch_len: Bytes, on all lanes together, that make a batch. Whole batches give the best
            speed.
    """

    name: "str"
    lanes: "int"
    lane_bit_rate: "int"
    codeword_len: "int"
    interleaving: "int"
    flows: "int"
    block_types: "BlockTypes"
    stripe_len: "int"
    stripe_blocks: "int"
    batch_len: "int"


class Config(TypedDict, total=False):
    """The settings of a PCS transmitter or receiver.

    Settings:
        rate: The rate. The other defaults depend on it, so start from the defaults for that
            rate.
        period: The distance between alignment markers, which must be the same at both ends.
            With FEC it counts codewords, and is a multiple of the interleaving. With no FEC it
            counts one lane's blocks, the marker included, and is at least 2. 10G ignores it.
            Default: the standard's.
        start_offset: How far into a period the transmitter starts, in the same unit. Default:
            0, markers first.
        scrambler_seed: The scrambler's first state, in the low 58 bits. Bit 57 is the newest.
            Default: 58 ones.
        max_frame_len: The longest frame, in bytes without preamble or FCS: up to 16 MiB.
            Default: 16 KiB.
        max_skew: The most bits by which a lane may lag behind another: up to 2^24. Whatever is
            set, the skew must be under half a period. Default: the standard's 180 ns, or 152 ns at
            800G.
        markers_to_lock: Markers in a row that lock a lane: at least 1, which suits a short
            capture. Default: 2.
        bad_markers_to_unlock: Bad markers in a row that unlock a lane: at least 1. Default: 5,
            or 4 with no FEC.
        failures_to_unlock: Uncorrectable codewords in a row that restart the search for
            markers: at least 1. Interleaved codewords are counted separately. Default: 3.
        headers_to_lock: With no FEC, valid sync headers in a row that give block lock: at least
            1. Default: 64.
    """

    rate: "Rate | str"
    period: "int"
    start_offset: "int"
    scrambler_seed: "int"
    max_frame_len: "int"
    max_skew: "int"
    markers_to_lock: "int"
    bad_markers_to_unlock: "int"
    failures_to_unlock: "int"
    headers_to_lock: "int"


@dataclass(frozen=True)
class Transmit:
    """What a transmitter wrote: its lanes one after another, from lane 0.

    Attributes:
        len: The bytes written, on all lanes together.
        lane_len: The bytes on each lane.
    """

    len: "int"
    lane_len: "int"


class Event:
    """What has happened on a receiver's inputs."""

    @dataclass(frozen=True)
    class Bytes:
        """Any number of bytes came on one input.

        Attributes:
            input: The input's number, from 0.
        """

        input: "int"

    @dataclass(frozen=True)
    class End:
        """The signal is lost, or a capture has ended. The receiver delivers what it still holds,
        and takes no bytes until you have received all of that. The search for alignment then
        starts again."""


AnyEvent = (
    Event.Bytes
    | Event.End
)


class Loss(enum.Enum):
    """Why alignment was lost.

    Members:
        SYNC_HEADERS: A lane had too many invalid sync headers.
        MARKERS: A lane had too many bad markers in a row.
        CODEWORDS: Too many codewords in a row were uncorrectable.
        END: The caller ended the inputs.
    """

    SYNC_HEADERS = 0
    MARKERS = 1
    CODEWORDS = 2
    END = 3


class Output:
    """An output of a receiver. Changes that are not polled in time are merged, but a loss of
    alignment is always reported."""

    @dataclass(frozen=True)
    class Aligned:
        """All lanes are locked, deskewed and in order."""

    @dataclass(frozen=True)
    class AlignmentLost:
        """The receiver has started its search again.

        Attributes:
            loss: Why alignment was lost.
        """

        loss: "Loss"

    @dataclass(frozen=True)
    class HighBer:
        """With no FEC, invalid sync headers have passed the standard's limit, or are back under
        it. A PHY stops passing frames meanwhile. This receiver goes on giving those that are
        intact.

        Attributes:
            is_high: Whether the BER is now high.
        """

        is_high: "bool"


AnyOutput = (
    Output.Aligned
    | Output.AlignmentLost
    | Output.HighBer
)


class Stage(enum.Enum):
    """The stage of alignment: what a receiver waits for, in order.

    Members:
        BLOCK_LOCK: With no FEC, an input has no block lock.
        MARKER_LOCK: An input has no alignment marker lock.
        LANE_MAP: Every input is locked, but two carry the same lane.
        DESKEW: Every lane is there, but the skew is too large.
        ALIGNED: The receiver is aligned.
    """

    BLOCK_LOCK = 0
    MARKER_LOCK = 1
    LANE_MAP = 2
    DESKEW = 3
    ALIGNED = 4


class Lock:
    """The state of one input."""

    @dataclass(frozen=True)
    class SeekingBlocks:
        """With no FEC, the input searches for sync headers."""

    @dataclass(frozen=True)
    class SeekingMarker:
        """The input searches for a marker."""

    @dataclass(frozen=True)
    class Confirming:
        """The input has seen a lane's marker, and waits for the next.

        Attributes:
            lane: The lane that its markers name.
            markers: How many markers it has seen.
        """

        lane: "int"
        markers: "int"

    @dataclass(frozen=True)
    class Locked:
        """The input is locked.

        Attributes:
            lane: The lane that its markers name.
            bad_markers: The bad markers since the last good one.
        """

        lane: "int"
        bad_markers: "int"


AnyLock = (
    Lock.SeekingBlocks
    | Lock.SeekingMarker
    | Lock.Confirming
    | Lock.Locked
)


@dataclass(frozen=True)
class RxStats:
    """A receiver's counters. They never decrease.

    Attributes:
        frames: Frames given out.
        fcs_errors: Frames dropped because their frame check sequence was wrong.
        broken_frames: Frames dropped because they lacked a start or an end, or held an error. A
            run of errors counts as at most one, however many frames it hides.
        oversized_frames: Frames dropped because they were longer than `max_frame_len`.
        errored_blocks: Blocks that became error words: invalid, out of order, or in an
            uncorrectable codeword.
        skipped_blocks: Blocks that were dropped just after alignment: up to 16 while the
            descrambler settles, and the rest of a frame that had begun.
        bad_preambles: Frames whose preamble or start frame delimiter was not the usual one.
            That drops no frame.
        local_faults: Words that signal a local fault. Each loss of alignment adds two.
        remote_faults: Words that signal a remote fault.
        first_aligned_at: The bit at which the earliest lane was first aligned, counted from the
            start of its input.
        alignments: Times that alignment was gained.
        alignment_losses: Times that alignment was lost, other than by the caller's ending the
            inputs.
        fec: The codewords, and their error bins.
        bip_errors: Markers whose bit-interleaved parity was wrong, for each PCS lane: 4 at 40G,
            20 at 100G with or without FEC, and none at other rates.
    """

    frames: "int"
    fcs_errors: "int"
    broken_frames: "int"
    oversized_frames: "int"
    errored_blocks: "int"
    skipped_blocks: "int"
    bad_preambles: "int"
    local_faults: "int"
    remote_faults: "int"
    first_aligned_at: "int | None"
    alignments: "int"
    alignment_losses: "int"
    fec: "Stats"
    bip_errors: "tuple[int, ...]"


@dataclass(frozen=True)
class Source:
    """Where a lane arrives.

    Attributes:
        input: The input that carries it.
        skew: The bits by which it lags behind the earliest lane.
    """

    input: "int"
    skew: "int"


@dataclass(frozen=True)
class LaneStats:
    """The counters of one lane, while the receiver was aligned.

    Attributes:
        source: Where the lane was at the last alignment, if there has been one.
        corrected_symbols: Symbols that the FEC corrected.
        corrected_bits: Bits that the FEC corrected.
        invalid_headers: With no FEC, sync headers that were 00 or 11.
        bad_markers: Markers that were missing, or named another lane.
    """

    source: "Source | None"
    corrected_symbols: "int"
    corrected_bits: "int"
    invalid_headers: "int"
    bad_markers: "int"


class FrameError(enum.Enum):
    """Why a deframer dropped a frame.

    Members:
        BAD_FCS: The frame arrived whole, but its frame check sequence is wrong.
        BROKEN: The frame lacks its start or its end, or holds an error character.
        TOO_LONG: The frame is longer than `max_frame_len`.
    """

    BAD_FCS = 0
    BROKEN = 1
    TOO_LONG = 2


@dataclass(frozen=True)
class Deframed:
    """The result of giving words to a deframer. If there is neither a frame nor an error, the
    deframer took all the words.

    Attributes:
        taken: How many words the deframer took.
        frame: The frame that the last word ended, without preamble or FCS. It is lent until the
            next call that changes the deframer.
        error: Why a frame was dropped at the last word.
    """

    taken: "int"
    frame: "bytes | None" = None
    error: "FrameError | None" = None


@dataclass(frozen=True)
class Sighting:
    """A marker on a lane.

    Attributes:
        position: Its first bit.
        lane: The lane that it names.
    """

    position: "int"
    lane: "int"


class Pattern(enum.Enum):
    """A pseudo-random bit sequence of IEEE 802.3.

    Members:
        PRBS9: 1 + x^5 + x^9.
        PRBS13: 1 + x + x^2 + x^12 + x^13.
        PRBS31: 1 + x^28 + x^31, inverted.
    """

    PRBS9 = 0
    PRBS13 = 1
    PRBS31 = 2


describe_rate: Callable[[Rate | str], RateInfo] = (
    _native.function("scaleup_pcs_describe_rate")
)

config_default: Callable[[Rate | str], Config] = (
    _native.function("scaleup_pcs_config_default")
)

config_period_bits: Callable[[Config], int | None] = (
    _native.function("scaleup_pcs_config_period_bits")
)

transmitter_arena_len: Callable[[Config], int] = (
    _native.function("scaleup_pcs_transmitter_arena_len")
)

transmitter_init: Callable[[int, Config], _native.Handle] = (
    _native.function("scaleup_pcs_transmitter_init")
)

transmitter_send: Callable[[_native.Handle, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_pcs_transmitter_send")
)

transmitter_send_word: Callable[[_native.Handle, int, int], None] = (
    _native.function("scaleup_pcs_transmitter_send_word")
)

transmitter_send_words: Callable[[_native.Handle, Buffer | Iterable[int], Buffer | Iterable[int]], int] = (
    _native.function("scaleup_pcs_transmitter_send_words")
)

transmitter_send_block: Callable[[_native.Handle, int, int], None] = (
    _native.function("scaleup_pcs_transmitter_send_block")
)

transmitter_send_blocks: Callable[[_native.Handle, Buffer | Iterable[int], Buffer | Iterable[int]], int] = (
    _native.function("scaleup_pcs_transmitter_send_blocks")
)

transmitter_queued_blocks: Callable[[_native.Handle], int] = (
    _native.function("scaleup_pcs_transmitter_queued_blocks")
)

transmitter_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], Transmit | None] = (
    _native.function("scaleup_pcs_transmitter_poll_transmit")
)

transmitter_transmit_or_idle: Callable[[_native.Handle, Seconds, Buffer], Transmit] = (
    _native.function("scaleup_pcs_transmitter_transmit_or_idle")
)

transmitter_set_pad: Callable[[_native.Handle, int], None] = (
    _native.function("scaleup_pcs_transmitter_set_pad")
)

transmitter_set_status: Callable[[_native.Handle, int], None] = (
    _native.function("scaleup_pcs_transmitter_set_status")
)

probe_arena_len: Callable[[Rate | str, int], int] = (
    _native.function("scaleup_pcs_probe_arena_len")
)

probe_init: Callable[[int, Rate | str, int], _native.Handle] = (
    _native.function("scaleup_pcs_probe_init")
)

transmitter_poll_transmit_probed: Callable[[_native.Handle, _native.Handle, Buffer], Transmit | None] = (
    _native.function("scaleup_pcs_transmitter_poll_transmit_probed")
)

transmitter_transmit_or_idle_probed: Callable[[_native.Handle, _native.Handle, Buffer], Transmit] = (
    _native.function("scaleup_pcs_transmitter_transmit_or_idle_probed")
)

probe_inject: Callable[[_native.Handle, int, Buffer | Iterable[int], Buffer | Iterable[int]], None] = (
    _native.function("scaleup_pcs_probe_inject")
)

probe_blocks: Callable[[_native.Handle, bool, Buffer, Buffer], int] = (
    _native.function("scaleup_pcs_probe_blocks")
)

probe_transcoded: Callable[[_native.Handle, bool, int, Buffer, Buffer], int] = (
    _native.function("scaleup_pcs_probe_transcoded")
)

probe_codewords: Callable[[_native.Handle, Buffer], int] = (
    _native.function("scaleup_pcs_probe_codewords")
)

receiver_arena_len: Callable[[Config], int] = (
    _native.function("scaleup_pcs_receiver_arena_len")
)

receiver_init: Callable[[int, Config], _native.Handle] = (
    _native.function("scaleup_pcs_receiver_init")
)

receiver_handle_event: Callable[[_native.Handle, Seconds, AnyEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_pcs_receiver_handle_event")
)

receiver_room: Callable[[_native.Handle, int], int] = (
    _native.function("scaleup_pcs_receiver_room")
)

receiver_recv: Callable[[_native.Handle], bytes | None] = (
    _native.function("scaleup_pcs_receiver_recv")
)

receiver_recv_word: Callable[[_native.Handle], tuple[int, int] | None] = (
    _native.function("scaleup_pcs_receiver_recv_word")
)

receiver_recv_words: Callable[[_native.Handle, Buffer, Buffer], int] = (
    _native.function("scaleup_pcs_receiver_recv_words")
)

receiver_recv_block: Callable[[_native.Handle], tuple[int, int] | None] = (
    _native.function("scaleup_pcs_receiver_recv_block")
)

receiver_recv_blocks: Callable[[_native.Handle, Buffer, Buffer], int] = (
    _native.function("scaleup_pcs_receiver_recv_blocks")
)

receiver_poll_output: Callable[[_native.Handle], AnyOutput | None] = (
    _native.function("scaleup_pcs_receiver_poll_output")
)

receiver_stage: Callable[[_native.Handle], Stage] = (
    _native.function("scaleup_pcs_receiver_stage")
)

receiver_locks: Callable[[_native.Handle], tuple[AnyLock, ...]] = (
    _native.function("scaleup_pcs_receiver_locks")
)

receiver_remote_status: Callable[[_native.Handle], int | None] = (
    _native.function("scaleup_pcs_receiver_remote_status")
)

receiver_stats: Callable[[_native.Handle], RxStats] = (
    _native.function("scaleup_pcs_receiver_stats")
)

receiver_lane_stats: Callable[[_native.Handle], tuple[LaneStats, ...]] = (
    _native.function("scaleup_pcs_receiver_lane_stats")
)

framer_arena_len: Callable[[], int] = (
    _native.function("scaleup_pcs_framer_arena_len")
)

framer_init: Callable[[int, BlockTypes | str], _native.Handle] = (
    _native.function("scaleup_pcs_framer_init")
)

framer_words: Callable[[_native.Handle, Buffer | Iterable[int], Buffer, Buffer], int] = (
    _native.function("scaleup_pcs_framer_words")
)

deframer_arena_len: Callable[[int], int] = (
    _native.function("scaleup_pcs_deframer_arena_len")
)

deframer_init: Callable[[int, int], _native.Handle] = (
    _native.function("scaleup_pcs_deframer_init")
)

deframer_push: Callable[[_native.Handle, Buffer | Iterable[int], Buffer | Iterable[int]], Deframed] = (
    _native.function("scaleup_pcs_deframer_push")
)

deframer_bad_preambles: Callable[[_native.Handle], int] = (
    _native.function("scaleup_pcs_deframer_bad_preambles")
)

encode_words: Callable[[BlockTypes | str, Buffer, Buffer], None] = (
    _native.function("scaleup_pcs_encode_words")
)

decode_blocks: Callable[[BlockTypes | str, Buffer, Buffer], None] = (
    _native.function("scaleup_pcs_decode_blocks")
)

local_fault: Callable[[BlockTypes | str], tuple[int, int]] = (
    _native.function("scaleup_pcs_local_fault")
)

encoder_arena_len: Callable[[], int] = (
    _native.function("scaleup_pcs_encoder_arena_len")
)

encoder_init: Callable[[int, BlockTypes | str], _native.Handle] = (
    _native.function("scaleup_pcs_encoder_init")
)

encoder_encode: Callable[[_native.Handle, Buffer, Buffer], None] = (
    _native.function("scaleup_pcs_encoder_encode")
)

decoder_arena_len: Callable[[], int] = (
    _native.function("scaleup_pcs_decoder_arena_len")
)

decoder_init: Callable[[int, BlockTypes | str], _native.Handle] = (
    _native.function("scaleup_pcs_decoder_init")
)

decoder_decode: Callable[[_native.Handle, Buffer, Buffer, int, int], None] = (
    _native.function("scaleup_pcs_decoder_decode")
)

scramble: Callable[[int, Buffer], int] = (
    _native.function("scaleup_pcs_scramble")
)

descramble: Callable[[int, Buffer], int] = (
    _native.function("scaleup_pcs_descramble")
)

scramble_transcoded: Callable[[int, Buffer, Buffer], int] = (
    _native.function("scaleup_pcs_scramble_transcoded")
)

descramble_transcoded: Callable[[int, Buffer, Buffer], int] = (
    _native.function("scaleup_pcs_descramble_transcoded")
)

transcode: Callable[[Buffer | Iterable[int], Buffer, Buffer], None] = (
    _native.function("scaleup_pcs_transcode")
)

untranscode: Callable[[Buffer | Iterable[int], Buffer, Buffer], None] = (
    _native.function("scaleup_pcs_untranscode")
)

untranscode_scrambled: Callable[[int, Buffer | Iterable[int], Buffer, Buffer], None] = (
    _native.function("scaleup_pcs_untranscode_scrambled")
)

scramble_headers: Callable[[Buffer, Buffer], None] = (
    _native.function("scaleup_pcs_scramble_headers")
)

marker_block: Callable[[Rate | str, int, int], tuple[int, int]] = (
    _native.function("scaleup_pcs_marker_block")
)

marker_bip: Callable[[Buffer | Iterable[int], Buffer | Iterable[int]], int] = (
    _native.function("scaleup_pcs_marker_bip")
)

marker_find: Callable[[Rate | str, Buffer | Iterable[int], int, int], Sighting | None] = (
    _native.function("scaleup_pcs_marker_find")
)

marker_identify: Callable[[Rate | str, Buffer | Iterable[int], int], int | None] = (
    _native.function("scaleup_pcs_marker_identify")
)

marker_groups_arena_len: Callable[[], int] = (
    _native.function("scaleup_pcs_marker_groups_arena_len")
)

marker_groups_init: Callable[[int, Rate | str, int], _native.Handle] = (
    _native.function("scaleup_pcs_marker_groups_init")
)

marker_groups_set_pad: Callable[[_native.Handle, int], None] = (
    _native.function("scaleup_pcs_marker_groups_set_pad")
)

marker_groups_set_status: Callable[[_native.Handle, int], None] = (
    _native.function("scaleup_pcs_marker_groups_set_status")
)

marker_groups_next: Callable[[_native.Handle, Iterable[int], Buffer], int] = (
    _native.function("scaleup_pcs_marker_groups_next")
)

lanes_distribute: Callable[[Rate | str, Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_pcs_lanes_distribute")
)

lanes_collect: Callable[[Rate | str, Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_pcs_lanes_collect")
)

lanes_multiplex: Callable[[Buffer | Iterable[int], int, Buffer], None] = (
    _native.function("scaleup_pcs_lanes_multiplex")
)

lanes_demultiplex: Callable[[Buffer | Iterable[int], int, Buffer], None] = (
    _native.function("scaleup_pcs_lanes_demultiplex")
)

pam4_encode: Callable[[Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_pcs_pam4_encode")
)

pam4_decode: Callable[[Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_pcs_pam4_decode")
)

pam4_precode: Callable[[int, Buffer], int] = (
    _native.function("scaleup_pcs_pam4_precode")
)

pam4_postcode: Callable[[int, Buffer], int] = (
    _native.function("scaleup_pcs_pam4_postcode")
)

inner_encode: Callable[[Buffer], None] = (
    _native.function("scaleup_pcs_inner_encode")
)

inner_check: Callable[[Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_pcs_inner_check")
)

pattern_cells: Callable[[Pattern | str], int] = (
    _native.function("scaleup_pcs_pattern_cells")
)

pattern_count_errors: Callable[[Pattern | str, Buffer | Iterable[int], int, int], int | None] = (
    _native.function("scaleup_pcs_pattern_count_errors")
)

prbs_arena_len: Callable[[], int] = (
    _native.function("scaleup_pcs_prbs_arena_len")
)

prbs_init: Callable[[int, Pattern | str, int], _native.Handle] = (
    _native.function("scaleup_pcs_prbs_init")
)

prbs_init_starting_with: Callable[[int, Pattern | str, int], _native.Handle] = (
    _native.function("scaleup_pcs_prbs_init_starting_with")
)

prbs_read: Callable[[_native.Handle, Buffer], None] = (
    _native.function("scaleup_pcs_prbs_read")
)

prbs_bits: Callable[[_native.Handle, Buffer], None] = (
    _native.function("scaleup_pcs_prbs_bits")
)

prbs_levels: Callable[[_native.Handle, Buffer], None] = (
    _native.function("scaleup_pcs_prbs_levels")
)

ssprq: Callable[[Buffer], None] = (
    _native.function("scaleup_pcs_ssprq")
)
