"""64B/66B, the scrambler and 256B/257B."""

from array import array
from collections.abc import Iterable

from ..._generated import pcs as _c
from ..._generated.pcs import BlockTypes
from ..._values import Machine
from ._items import Block, Blocks, Transcoded, TranscodedBlocks, Word, Words

ONES = (1 << 58) - 1


def encode_words(words: Iterable[Word], types: BlockTypes | str) -> Blocks:
    """Each word's block, or `Block.ERROR` if no type fits it. It does not check their order."""
    run = Words(words)
    _c.encode_words(types, run.headers, run.bits)
    return Blocks.from_arrays(run.headers, run.bits)


def decode_blocks(blocks: Iterable[Block], types: BlockTypes | str) -> Words:
    """Each block's word, or `Word.ERROR` if it is invalid. It does not check their order."""
    run = Blocks(blocks)
    _c.decode_blocks(types, run.headers, run.bits)
    return Words.from_arrays(run.headers, run.bits)


def local_fault(types: BlockTypes | str) -> Word:
    """The ordered set that a receiver gives when it loses alignment."""
    return Word(*_c.local_fault(types))


class BlockEncoder(Machine):
    """The transmit state machine of 64B/66B. It starts between frames."""

    def __init__(self, types: BlockTypes | str) -> None:
        self._handle = _c.encoder_init(_c.encoder_arena_len(), types)

    def encode(self, words: Iterable[Word]) -> Blocks:
        """The next blocks. A word that is out of order becomes `Block.ERROR`."""
        run = Words(words)
        _c.encoder_encode(self._handle, run.headers, run.bits)
        return Blocks.from_arrays(run.headers, run.bits)


class BlockDecoder(Machine):
    """The receive state machine of 64B/66B. It starts between frames."""

    def __init__(self, types: BlockTypes | str) -> None:
        self._handle = _c.decoder_init(_c.decoder_arena_len(), types)

    def decode(self, blocks: Iterable[Block], following: Block) -> Words:
        """The next words. A block that is out of order becomes `Word.ERROR`.

        A terminate counts only if a control block or a start comes next, so the block `following`
        the last is needed too. It is only looked at, and comes first in the next call.
        """
        run = Blocks(blocks)
        _c.decoder_decode(self._handle, run.headers, run.bits, following.sync, following.payload)
        return Words.from_arrays(run.headers, run.bits)


class Scrambler:
    """The scrambler of every rate, 1 + x^39 + x^58.

    Attributes:
        seed: Its state: the last 58 bits sent, of which bit 57 is the newest.
    """

    seed: int

    def __init__(self, seed: int = ONES) -> None:
        self.seed = seed

    def word(self, bits: int) -> int:
        """Scrambles 64 bits."""
        return self.blocks([Block(Block.DATA, bits)])[0].payload

    def blocks(self, blocks: Iterable[Block]) -> Blocks:
        """Scrambles payloads, as up to 100G."""
        run = Blocks(blocks)
        self.seed = _c.scramble(self.seed, run.bits)
        return run

    def transcoded(self, blocks: Iterable[Transcoded]) -> TranscodedBlocks:
        """Scrambles all 257 bits of each block, as from 200G up."""
        run = TranscodedBlocks(blocks)
        self.seed = _c.scramble_transcoded(self.seed, run.headers, run.bits)
        return run


class Descrambler:
    """The reverse of the `Scrambler`. A wrong seed corrupts only the first 58 bits.

    Attributes:
        seed: Its state: the last 58 bits received, of which bit 57 is the newest.
    """

    seed: int

    def __init__(self, seed: int = ONES) -> None:
        self.seed = seed

    def word(self, bits: int) -> int:
        """Descrambles 64 bits."""
        return self.blocks([Block(Block.DATA, bits)])[0].payload

    def blocks(self, blocks: Iterable[Block]) -> Blocks:
        """Descrambles payloads, as up to 100G."""
        run = Blocks(blocks)
        self.seed = _c.descramble(self.seed, run.bits)
        return run

    def transcoded(self, blocks: Iterable[Transcoded]) -> TranscodedBlocks:
        """Descrambles all 257 bits of each block, as from 200G up."""
        run = TranscodedBlocks(blocks)
        self.seed = _c.descramble_transcoded(self.seed, run.headers, run.bits)
        return run


def transcode(blocks: Iterable[Block]) -> TranscodedBlocks:
    """Each four blocks, scrambled or not, as a 257-bit block."""
    run = Blocks(blocks)
    firsts = array("B", [0]) * (len(run) // 4)
    _c.transcode(run.headers, run.bits, firsts)
    return TranscodedBlocks.from_arrays(firsts, run.bits)


def untranscode(blocks: Iterable[Transcoded], *, seed: int | None = None) -> Blocks:
    """The four blocks in each. If its flags or type are invalid, they have the sync header 11.

    If they were scrambled, as at 25G and 100G, give the descrambler's `seed` before them, which is
    needed to find their types. They stay scrambled.
    """
    run = TranscodedBlocks(blocks)
    syncs = array("B", [0]) * (4 * len(run))
    if seed is None:
        _c.untranscode(run.headers, run.bits, syncs)
    else:
        _c.untranscode_scrambled(seed, run.headers, run.bits, syncs)
    return Blocks.from_arrays(syncs, run.bits)


def scramble_headers(blocks: Iterable[Transcoded]) -> TranscodedBlocks:
    """XORs bits 8 to 12 into bits 0 to 4, as Clauses 91 and 108 do. Doing it again undoes it."""
    run = TranscodedBlocks(blocks)
    _c.scramble_headers(run.headers, run.bits)
    return run
