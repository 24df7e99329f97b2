"""Distributing codewords to lanes, and multiplexing lanes bit by bit."""

from array import array
from collections.abc import Iterable

from ..._generated import pcs as _c
from ..._generated.pcs import Rate, RateInfo
from ..._inputs import octets, ordered, sequence
from ..._values import Octets
from ._buffers import split, zero_symbols
from ._rates import as_rate, rate_info

__all__ = ["collect", "demultiplex", "distribute", "multiplex"]


def distribute(rate: Rate | str, codewords: Iterable[Iterable[int]]) -> list[bytes]:
    """Distributes the codewords of whole stripes to the rate's lanes.

    Within a stripe, codeword A comes before B, and flow 0 before flow 1.
    """
    info, places = _layout(rate)
    words = [array("H", iter(sequence(codeword))) for codeword in sequence(codewords)]
    if len(words) % len(places) or any(len(word) != info.codeword_len for word in words):
        raise ValueError(f"a stripe has {len(places)} codewords of {info.codeword_len} symbols")
    symbols = zero_symbols(len(places) * info.codeword_len)
    stripe, stripes = bytearray(info.lanes * info.stripe_len), []
    for start in range(0, len(words), len(places)):
        for index, place in enumerate(places):
            symbols[place] = words[start + index]
        _c.lanes_distribute(as_rate(rate), symbols, stripe)
        stripes.append(split(stripe, info.lanes))
    return [b"".join(stripe[lane] for stripe in stripes) for lane in range(info.lanes)]


def collect(rate: Rate | str, lanes: Iterable[Octets]) -> "list[array[int]]":
    """The reverse of `distribute`. The lanes must be in order, and hold whole stripes."""
    info, places = _layout(rate)
    rows, size = _even(lanes), info.stripe_len
    if len(rows) != info.lanes or len(rows[0]) % size:
        raise ValueError(f"a stripe has {info.lanes} lanes of {size} bytes")
    symbols = zero_symbols(len(places) * info.codeword_len)
    codewords: list[array[int]] = []
    for start in range(0, len(rows[0]), size):
        stripe = b"".join(row[start : start + size] for row in rows)
        _c.lanes_collect(as_rate(rate), stripe, symbols)
        codewords += (symbols[place] for place in places)
    return codewords


def multiplex(lanes: Iterable[Octets]) -> bytes:
    """One physical lane that takes a bit from each lane in turn, as a PMA does."""
    rows = _even(lanes)
    physical = bytearray(len(rows) * len(rows[0]))
    _c.lanes_multiplex(b"".join(rows), len(rows), physical)
    return bytes(physical)


def demultiplex(physical: Octets, count: int) -> list[bytes]:
    """The reverse of `multiplex`. If it starts at another bit, the lanes come in another order."""
    data = octets(physical)
    lanes = bytearray(len(data))
    _c.lanes_demultiplex(data, count, lanes)
    return split(lanes, count)


def _layout(rate: Rate | str) -> tuple[RateInfo, list[slice]]:
    """Where each codeword's symbols lie in a stripe: those of a flow alternate."""
    info = rate_info(rate)
    if info.codeword_len == 0:
        raise ValueError(f"{info.name} has no codewords")
    ways = info.interleaving // info.flows
    size = ways * info.codeword_len
    starts = range(0, info.flows * size, size)
    return info, [slice(start + way, start + size, ways) for start in starts for way in range(ways)]


def _even(lanes: Iterable[Octets]) -> list[bytearray]:
    rows = [octets(lane) for lane in ordered(lanes)]
    if len({len(row) for row in rows}) != 1:
        raise ValueError("there must be lanes, all of the same length")
    return rows
