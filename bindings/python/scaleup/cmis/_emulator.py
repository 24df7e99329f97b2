"""The module emulator."""

import contextlib
import weakref
from collections.abc import Iterable
from functools import partial
from typing import Unpack

from .._generated import cmis as _c
from .._generated.cmis import Behaviour, LaneFlags, Violation
from .._generated.errors import BadHandle
from .._inputs import octets, room
from .._native import Handle
from .._values import Buffer, Machine, Seconds
from ._image import Dump, Image
from ._report import Report, each


class Emulator(Machine):
    """A module of any of the three standards, made from a dump, to test a host's code against.

    It answers transactions, clears flags when they are read, runs CMIS's state machines, takes
    commands and firmware, and records each violation of the bus's rules in `violations`. It is a
    model of the standards, and of no real module.

    The module stays in the dump's states until it is reset or its controls are written. It has only
    the pages that are in the dump. A method that sets a monitor takes the nearest value that the
    register can hold, and does nothing if the module lacks it.
    """

    def __init__(self, dump: Image | Dump, **behaviour: Unpack[Behaviour]) -> None:
        image = dump if isinstance(dump, Image) else Image(dump)
        self._handle = _c.emulator_init(_c.EMULATOR_ARENA_LEN, image._handle, behaviour)
        # A program's own exit handlers may still use it.
        weakref.finalize(self, _release, self._handle).atexit = False

    def transact(
        self, now: Seconds, address: int, write: Buffer | Iterable[int], read_len: int = 0
    ) -> bytes:
        """One I2C transaction: `write` is an offset and any data, and the read starts there.

        Raises `BusNack` if the module is absent, booting, busy, set to NACK or not at that address,
        and if there is no offset.
        """
        read = room(read_len, "read_len")
        _c.emulator_transact(self._handle, now, address, write, read)
        return bytes(read)

    def read(self, now: Seconds, offset: int, length: int = 1, *, address: int = 0x50) -> bytes:
        """Reads registers, in one transaction."""
        return self.transact(now, address, _offset(offset), length)

    def write(
        self, now: Seconds, offset: int, data: Buffer | Iterable[int], *, address: int = 0x50
    ) -> None:
        """Writes registers, in one transaction."""
        self.transact(now, address, _offset(offset) + octets(data))

    def interrupt(self, now: Seconds) -> bool:
        """Runs the emulator up to `now`, and says whether any flag is set.

        Masks are not modelled.
        """
        return _c.emulator_interrupt(self._handle, now)

    def reset(self, now: Seconds) -> None:
        """Resets the module, or plugs it in. The module does not answer during its boot time."""
        _c.emulator_reset(self._handle, now)

    def remove(self) -> None:
        """Removes the module from its cage."""
        _c.emulator_remove(self._handle)

    def fail(self, cause: int = 0) -> None:
        """Puts a CMIS module in its fault state, until it is reset."""
        _c.emulator_fail(self._handle, cause)

    @property
    def behaviour(self) -> Behaviour:
        """A copy of the emulator's current behaviour. `configure` changes the behaviour."""
        return _c.emulator_behaviour(self._handle)

    def configure(self, **behaviour: Unpack[Behaviour]) -> None:
        """Changes these parts of its behaviour, and keeps the others."""
        _c.emulator_set_behaviour(self._handle, self.behaviour | behaviour)

    def snapshot(self) -> Image:
        """A copy of the module's memory. The copy bypasses the bus, so no flag is cleared."""
        return Image._loaded(partial(_c.emulator_snapshot, self._handle))[0]

    def report(self) -> Report:
        """The decoded snapshot."""
        return self.snapshot().decode()

    def set_bytes(self, page: int, offset: int, data: Buffer | Iterable[int]) -> None:
        """Writes directly to the module's memory, bypassing the bus."""
        _c.emulator_set_bytes(self._handle, page, offset, data)

    def set_limits_for(
        self, application: int | None, page: int, offset: int, data: Buffer | Iterable[int]
    ) -> None:
        """Makes the module show these bytes once an application is initialised.

        With `None`, the module shows them after a reset.
        """
        _c.emulator_set_limits_for(self._handle, application or 0, page, offset, data)

    def set_temperature(self, celsius: float) -> None:
        """Sets the module's temperature."""
        _c.emulator_set_temperature(self._handle, celsius)

    def set_voltage(self, volts: float) -> None:
        """Sets the module's supply voltage."""
        _c.emulator_set_voltage(self._handle, volts)

    def set_tx_bias(self, lane: int, ma: float) -> None:
        """Sets a lane's bias current."""
        _c.emulator_set_tx_bias(self._handle, lane, ma)

    def set_tx_power(self, lane: int, *, mw: float | None = None, dbm: float | None = None) -> None:
        """Sets a lane's transmitted power, in one of the two units."""
        _c.emulator_set_tx_power(self._handle, lane, _milliwatts(mw, dbm))

    def set_rx_power(self, lane: int, *, mw: float | None = None, dbm: float | None = None) -> None:
        """Sets a lane's received power. For a cut fibre, set the fault `RX_LOS` too."""
        _c.emulator_set_rx_power(self._handle, lane, _milliwatts(mw, dbm))

    def set_lane_faults(self, lane: int, faults: LaneFlags) -> None:
        """Sets the faults that a lane has from now on. `LaneFlags(0)` ends them."""
        _c.emulator_set_lane_faults(self._handle, lane, faults)

    def set_vdm(self, kind: int, lane: int | None, value: float) -> None:
        """Sets the VDM monitors of a type on a lane, or with `None` those of the whole module."""
        _c.emulator_set_vdm(self._handle, kind, lane, value)

    @property
    def violations(self) -> tuple[Violation, ...]:
        """The first thousand violations of the rules."""
        return each(partial(_c.emulator_violation, self._handle))

    @property
    def commands(self) -> tuple[int, ...]:
        """The first 100,000 CDB commands that the module received."""
        return each(partial(_c.emulator_command, self._handle))

    @property
    def running_firmware(self) -> bytes | None:
        """The running image. The initial image, which the dump describes, has no bytes."""
        return _c.emulator_running_firmware(self._handle)

    @property
    def committed_firmware(self) -> bytes | None:
        """The image that would run after a reset, or `None` if that has been erased."""
        return _c.emulator_committed_firmware(self._handle)


def _offset(offset: int) -> bytes:
    try:
        return bytes([offset])
    except (TypeError, ValueError) as error:
        raise type(error)(f"offset: expected 0 to 255, not {offset!r}") from None


def _release(handle: Handle) -> None:
    # After a panic it refuses every call.
    with contextlib.suppress(BadHandle):
        _c.emulator_release(handle)


def _milliwatts(mw: float | None, dbm: float | None) -> float:
    if mw is None and dbm is not None:
        return _c.dbm_to_mw(dbm)
    if mw is not None and dbm is None:
        return mw
    raise TypeError("give either mw or dbm")
