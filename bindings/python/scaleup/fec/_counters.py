"""The counters that a switch keeps for a port."""

from .._generated import fec as _c
from .._generated.fec import Code, Stats
from .._values import Machine
from ._codes import resolve
from ._results import BatchCounts


class Counters(Machine):
    """Counts the codewords of a named code that you decode yourself."""

    def __init__(self, code: Code | str) -> None:
        self._code = resolve(code)[0]
        _c.code_get_info(self._code, 1)
        self._handle = _c.counters_init(_c.counters_arena_len())

    def record(self, symbols: int, bits: int) -> None:
        """Counts a codeword in which these numbers of symbols and bits were corrected.

        For the Fire and staircase codes, symbols are bits. -1 symbols counts a failure.
        """
        _c.counters_record(self._handle, self._code, symbols, bits)

    def record_failure(self) -> None:
        """Counts an uncorrectable codeword."""
        self.record(-1, 0)

    def record_batch(self, batch: BatchCounts) -> None:
        """Counts each codeword of a decoded batch."""
        symbols, bits = batch.corrected_symbols, batch.corrected_bits
        _c.counters_record_batch(self._handle, self._code, symbols, bits)

    @property
    def stats(self) -> Stats:
        """The counts so far."""
        return _c.counters_stats(self._handle)


def stats_since(later: Stats, earlier: Stats) -> Stats:
    """What was counted between two readings of the same counters."""
    return _c.stats_since(later, earlier)
