"""The events that both a monitor and an index take."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from numbers import Real
from typing import Any, TypeAlias, TypedDict, Unpack

from .._generated.link_health import AnyEvent, Event, Reading
from .._values import Reporter, Seconds, T
from ._columns import is_missing, since_epoch
from ._module import Module, serial_bytes

Time: TypeAlias = Seconds | datetime
"""Seconds, or a `datetime` or `datetime64`. One with no zone is UTC."""

_FLAGS = ("locked", "loss_of_signal", "tx_fault", "disabled")


class Values(TypedDict, total=False):
    """The fields of a `Reading`, as keywords."""

    temperature_c: float | None
    voltage_v: float | None
    tx_bias_ma: float | None
    tx_power_dbm: float | None
    far_tx_power_dbm: float | None
    rx_power_dbm: float | None
    pre_fec_ber: float | None
    post_fec_ber: float | None
    uncorrectable: float | None
    locked: bool | float | None
    loss_of_signal: bool | float | None
    tx_fault: bool | float | None
    disabled: bool | float | None
    osnr_db: float | None
    tdecq_db: float | None
    dgd_ps: float | None
    cd_ps_nm: float | None
    tdec_db: float | None
    eye_opening: float | None
    probes_db: Sequence[float] | None


class LinkWatcher(Reporter[T]):
    """The base of `Monitor` and `Index`."""

    @abstractmethod
    def _handle_event(self, now: Seconds, event: AnyEvent, serial: bytes = b"") -> None:
        """Gives an event to the machine."""

    def handle_reading(
        self,
        now: Time,
        reading: Reading | None = None,
        *,
        lane: int = 0,
        **values: Unpack[Values],
    ) -> None:
        """Takes new values for a lane: a `Reading`, or its fields as keywords.

        Each value applies until you give another, and `None` is no value. As in a column, a flag
        may be a number and the count a whole float, and for those NaN is no value. Raises
        `NoSuchLane`.
        """
        given = (vars(reading) if isinstance(reading, Reading) else {}) | values
        fields = {name: _field(name, value) for name, value in given.items()}
        self._handle_event(
            since_epoch(now), Event.Reading(lane, replace(reading or Reading(), **fields))
        )

    def handle_module(self, now: Time, module: Module) -> None:
        """Takes the module that is plugged in. For a new module, everything is learned again."""
        if not isinstance(module, Module):
            raise TypeError(f"module: expected Module, not {type(module).__name__}")
        self._handle_event(since_epoch(now), Event.Module(module), serial_bytes(module))

    def handle_replaced(self, now: Time) -> None:
        """Says that the module was swapped, although no serial number shows it."""
        self._handle_event(since_epoch(now), Event.Replaced())

    def handle_serviced(self, now: Time) -> None:
        """Says that the link was repaired, or that its state is accepted as normal.

        Everything is learned again except the baseline of the laser's bias.
        """
        self._handle_event(since_epoch(now), Event.Serviced())

    def handle_timeout(self, now: Time) -> None:
        """Says that the time from `poll_timeout` has come."""
        self._handle_event(since_epoch(now), Event.Timeout())


def _field(name: str, value: Any) -> Any:
    """A value as a `Reading` holds it. A table often has only floats."""
    if is_missing(value):
        return None
    if (name in _FLAGS or name == "uncorrectable") and isinstance(value, Real):
        if math.isnan(value):
            return None
        if name in _FLAGS:
            return bool(value)
        if not float(value).is_integer():
            raise ValueError(f"{name}: expected a whole number, not {value}")
        return math.floor(value)
    return value
