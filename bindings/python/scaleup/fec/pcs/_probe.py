"""Seeing into a transmitter."""

from array import array
from collections.abc import Mapping

from ..._generated import pcs as _c
from ..._generated.pcs import Rate
from ..._values import Machine
from ._buffers import zero_symbols
from ._items import Blocks, TranscodedBlocks
from ._rates import as_rate, rate_info


class Probe(Machine):
    """Shows each stage of a running `Transmitter`, and injects errors into its codewords.

    Pass it to `poll_transmit` or `transmit_or_idle`. It then holds the stages of what that call
    wrote, up to `stripes` stripes, until the next such call. Codewords are in the order of their
    stripes. Within a stripe, codeword A comes before B, and flow 0 before flow 1.

    >>> from scaleup.fec import pcs
    >>> transmitter, probe = pcs.Transmitter(rate="400g"), pcs.Probe("400g")
    >>> probe.inject(1, {0: 0x001})
    >>> lanes = transmitter.transmit_or_idle(stripes=1, probe=probe)
    >>> len(probe.blocks()), [hex(codeword[0]) for codeword in probe.codewords()]
    (128, ['0x29a', '0x29b'])
    """

    def __init__(self, rate: Rate | str, *, stripes: int = 64) -> None:
        rate = as_rate(rate)
        self._handle = _c.probe_init(_c.probe_arena_len(rate, stripes), rate, stripes)
        self._info, self._stripes = rate_info(rate), stripes

    @property
    def stripes(self) -> int:
        """The most stripes that it holds."""
        return self._stripes

    def inject(self, codeword: int, errors: Mapping[int, int]) -> None:
        """XORs masks into a coming codeword, once it has its parity.

        `codeword` is 0 for the next that passes the probe, and must be within its `stripes`.
        `errors` maps the positions of symbols to masks under 1,024.
        """
        _c.probe_inject(self._handle, codeword, list(errors), errors.values())

    def blocks(self, *, scrambled: bool = False) -> Blocks:
        """The blocks from the 64B/66B encoder or, only up to 100G, from the scrambler."""
        run = Blocks._zeros(self._stripes * self._info.stripe_blocks)
        return run[: _c.probe_blocks(self._handle, scrambled, run.headers, run.bits)]

    def transcoded(self, *, scrambled: bool = False, flow: int = 0) -> TranscodedBlocks:
        """One flow's blocks from the transcoder or, only from 200G up, from the scrambler.

        At 25G and 100G their headers are scrambled already. Only 800G has a `flow` 1.
        """
        run = TranscodedBlocks._zeros(self._stripes * self._info.stripe_blocks // 4)
        return run[: _c.probe_transcoded(self._handle, scrambled, flow, run.headers, run.bits)]

    def codewords(self) -> "list[array[int]]":
        """The codewords as they went to the lanes, injected errors included."""
        size = self._info.codeword_len
        symbols = zero_symbols(self._stripes * self._info.interleaving * size)
        count = _c.probe_codewords(self._handle, symbols)
        return [symbols[index * size : (index + 1) * size] for index in range(count)]
