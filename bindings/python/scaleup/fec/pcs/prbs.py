"""Test patterns: pseudo-random bit sequences (PRBS), their PAM4 forms, and SSPRQ."""

import sys
from typing import Self

from ..._generated import pcs as _c
from ..._generated.pcs import Pattern
from ..._inputs import room
from ..._values import Machine, Octets

__all__ = ["Pattern", "Prbs", "cells", "count_errors", "ssprq"]


class Prbs(Machine):
    """A generator of a pattern such as "prbs31". As an iterator it gives bits without end.

    Bit i of `seed` is cell i of the shift register, and cell 0 is the newest. Higher bits are
    ignored. The default is all ones, and zero gives a constant.
    """

    def __init__(self, pattern: Pattern | str, seed: int = 0xFFFF_FFFF) -> None:
        self._handle = _c.prbs_init(_c.prbs_arena_len(), pattern, seed)

    @classmethod
    def starting_with(cls, pattern: Pattern | str, first_bits: int) -> Self:
        """The generator that starts with the low bits of `first_bits`, one for each cell."""
        prbs = cls(pattern)
        prbs._handle = _c.prbs_init_starting_with(_c.prbs_arena_len(), pattern, first_bits)
        return prbs

    def read(self, count: int) -> bytes:
        """The next bits, packed eight to a byte, as on a lane."""
        lane = room(count, "count")
        _c.prbs_read(self._handle, lane)
        return bytes(lane)

    def bits(self, count: int) -> bytes:
        """The next bits, one in each byte."""
        bits = room(count, "count")
        _c.prbs_bits(self._handle, bits)
        return bytes(bits)

    def levels(self, count: int) -> bytes:
        """The next levels of the PAM4 form, such as PRBS13Q. Each level takes two bits."""
        levels = room(count, "count")
        _c.prbs_levels(self._handle, levels)
        return bytes(levels)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> int:
        return self.bits(1)[0]


def cells(pattern: Pattern | str) -> int:
    """The cells of a pattern's shift register. It repeats after 2**cells - 1 bits."""
    return _c.pattern_cells(pattern)


def count_errors(
    pattern: Pattern | str, lane: Octets, start: int = 0, end: int = sys.maxsize
) -> int | None:
    """The wrong bits of a lane, from bit `start` to before bit `end`.

    The checker locks to the first bits, one for each cell, and these must be right. The result is
    `None` if there are too few bits, or if they come from a stuck line.
    """
    return _c.pattern_count_errors(pattern, lane, start, end)


def ssprq() -> bytes:
    """One period of the short stress pattern random quaternary (SSPRQ): 65,535 PAM4 levels."""
    levels = bytearray(_c.SSPRQ_LEN)
    _c.ssprq(levels)
    return bytes(levels)
