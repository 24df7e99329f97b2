"""The Ethernet PCS from 10G to 800G, from frames to lanes and back.

Use it as a golden model for RTL, or to decode a capture. Here frames cross a 400G link whose lanes
are reversed, and one of them is noisy:

>>> from scaleup.fec import pcs
>>> frames = [bytes([index]) * 1500 for index in range(10)]
>>> lanes = [bytearray(lane) for lane in pcs.encode(frames, rate="400g", period=64)]
>>> lanes[5][-100] ^= 1
>>> receiver = pcs.Receiver(rate="400g", period=64)
>>> receiver.feed(lanes[::-1], end=True) == frames
True
>>> receiver.lane_stats[5].source.input, receiver.lane_stats[5].corrected_bits
(10, 1)

Bit 0 is always sent first: of a byte, a symbol, a sync header and a payload. A lane is `bytes`.

A `Probe` shows each stage of a running `Transmitter`, and injects errors into its codewords. Each
stage can also be used alone: `Framer` and `Deframer`, `BlockEncoder` and `BlockDecoder`,
`Scrambler` and `Descrambler`, `transcode` and `untranscode`, and the modules `markers`, `lanes`,
`pam4`, `prbs` and `inner`. A stage takes any iterable, and gives `Words`, `Blocks` or
`TranscodedBlocks`, which pass to the next stage with no Python object for each item.
"""

from ..._generated.pcs import (
    AnyEvent,
    AnyLock,
    AnyOutput,
    BlockTypes,
    Config,
    Event,
    FrameError,
    LaneStats,
    Lock,
    Loss,
    Output,
    Rate,
    RateInfo,
    RxStats,
    Source,
    Stage,
)
from . import inner, lanes, markers, pam4, prbs
from ._blocks import (
    BlockDecoder,
    BlockEncoder,
    Descrambler,
    Scrambler,
    decode_blocks,
    encode_words,
    local_fault,
    scramble_headers,
    transcode,
    untranscode,
)
from ._frames import Deframer, Framer
from ._items import Block, Blocks, Transcoded, TranscodedBlocks, Word, Words
from ._link import decode, encode
from ._probe import Probe
from ._rates import period_bits, rate_info
from ._receiver import Receiver
from ._transmitter import Transmitter

__all__ = [
    "AnyEvent",
    "AnyLock",
    "AnyOutput",
    "Block",
    "BlockDecoder",
    "BlockEncoder",
    "BlockTypes",
    "Blocks",
    "Config",
    "Deframer",
    "Descrambler",
    "Event",
    "FrameError",
    "Framer",
    "LaneStats",
    "Lock",
    "Loss",
    "Output",
    "Probe",
    "Rate",
    "RateInfo",
    "Receiver",
    "RxStats",
    "Scrambler",
    "Source",
    "Stage",
    "Transcoded",
    "TranscodedBlocks",
    "Transmitter",
    "Word",
    "Words",
    "decode",
    "decode_blocks",
    "encode",
    "encode_words",
    "inner",
    "lanes",
    "local_fault",
    "markers",
    "pam4",
    "period_bits",
    "prbs",
    "rate_info",
    "scramble_headers",
    "transcode",
    "untranscode",
]
