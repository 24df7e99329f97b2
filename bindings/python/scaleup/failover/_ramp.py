"""Letting traffic onto a line in steps."""

from typing import Unpack

from .._generated import failover as _c
from .._values import Machine, Seconds


class Ramp(Machine):
    """The share of a line that traffic may have, after training. It starts at 0.

    Each interval whose mean BER is within the FEC's limit adds a step, and each interval over the
    limit removes a step. Once the full rate has lasted an interval, the ramp is over.
    """

    def __init__(self, **settings: Unpack[_c.RampConfig]) -> None:
        config = _c.ramp_config_default() | settings
        self._handle = _c.ramp_init(_c.ramp_arena_len(config), config)

    def restart(self) -> None:
        """Goes back to the start, as after each training."""
        _c.ramp_restart(self._handle)

    def measure(self, now: Seconds, ber: float, fec: int = 0) -> None:
        """Takes the pre-FEC BER of the latest block, and the ID of the FEC in use."""
        _c.ramp_measure(self._handle, now, ber, fec)

    @property
    def percent(self) -> int:
        """The share, from 0 to 100."""
        return _c.ramp_percent(self._handle)

    @property
    def is_failing(self) -> bool:
        """Whether errors, and not missing measurements, keep the share at 0."""
        return _c.ramp_is_failing(self._handle)
