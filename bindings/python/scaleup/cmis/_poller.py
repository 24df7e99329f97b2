"""Watching one cage, and managing its module."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Protocol, Unpack

from .._generated import cmis as _c
from .._generated.cmis import (
    AnyFirmwareRequest,
    AnyOutput,
    BusNack,
    Config,
    Engine,
    Event,
    FirmwareImage,
    FirmwareProgress,
    Grid,
    Loopbacks,
    Pattern,
    Selector,
    SignalIntegrity,
    Stats,
    Tuning,
)
from .._values import Buffer, Reporter, Seconds
from ._image import Image
from ._report import Report, each


class Bus(Protocol):
    """The bus that leads to a module: an `Emulator`, or your own driver."""

    def transact(self, now: Seconds, address: int, write: bytes, read_len: int, /) -> bytes:
        """Writes, and reads after a repeated start. A failure raises `BusNack` or `OSError`."""
        ...


@dataclass(frozen=True)
class Transaction:
    """One I2C transaction: a write and, unless `read_len` is 0, a read after a repeated start.

    Attributes:
        address: The 7-bit address: 50h or 51h.
        write: The register's offset, and any data.
        read_len: The bytes to read.
    """

    address: int
    write: bytes
    read_len: int


class Poller(Reporter[AnyOutput]):
    """Watches one cage and manages its module, through I2C transactions that you make.

    The poller must be the module's only user. Requests run one at a time while monitoring goes on,
    and raise `WouldBlock` until the outcome of the previous request has been polled. Unless a
    request says otherwise, its outcome is `Output.Done`. `lanes` are numbers from 0, all in one
    bank of eight.
    """

    def __init__(
        self, *, max_write_len: int = _c.MAX_WRITE_LEN, **settings: Unpack[Config]
    ) -> None:
        """`max_write_len` is the bus's limit, at least 9. The default for `pages` is 255."""
        if max_write_len < 9:
            raise ValueError("max_write_len must be at least 9")
        config = Config(pages=255) | settings
        self._handle = _c.poller_init(_c.poller_arena_len(config), config)
        self._max_write_len = min(max_write_len, _c.MAX_WRITE_LEN)

    def handle_event(self, now: Seconds, event: Event | str, data: Buffer = b"") -> None:
        """Takes a transaction's result, a change of a pin, or a timeout. `DONE` has the bytes."""
        _c.poller_handle_event(self._handle, now, event, data)

    def poll_transmit(self, now: Seconds) -> Transaction | None:
        """The next transaction, if one is due. Give its result before you ask for another."""
        buf = bytearray(self._max_write_len)
        sent = _c.poller_poll_transmit(self._handle, now, buf)
        if sent is None:
            return None
        return Transaction(sent.address, bytes(buf[: sent.len]), sent.read_len)

    def transact(self, now: Seconds, bus: Bus) -> bool:
        """Makes the next transaction on `bus` and takes its result, or says that none is due.

        The module's hold-off times count from `now`, which suits a bus that takes no time. On a
        slow one, use `poll_transmit`, and give `handle_event` the time at which it ended.
        """
        if (sent := self.poll_transmit(now)) is None:
            return False
        event, data = Event.NACK, b""
        try:
            event, data = Event.DONE, bus.transact(now, sent.address, sent.write, sent.read_len)
        except (BusNack, OSError):
            pass
        finally:
            self.handle_event(now, event, data)
        return True

    def poll_output(self) -> AnyOutput | None:
        """The next output, or `None`."""
        return _c.poller_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to send `Event.TIMEOUT`. It may be `None` while a result or data is awaited."""
        return _c.poller_poll_timeout(self._handle)

    def snapshot(self) -> Image:
        """A copy of the module's memory as it was last read. Raises `NoModule`."""
        return Image._loaded(partial(_c.poller_snapshot, self._handle))[0]

    def report(self) -> Report:
        """The snapshot, decoded. Its flags are all that were raised since `clear_flags`."""
        return self.snapshot().decode()

    def clear_flags(self) -> None:
        """Forgets the flags that have been collected. Look at them first."""
        _c.poller_clear_flags(self._handle)

    @property
    def updated_at(self) -> float | None:
        """When the last whole round of monitors ended."""
        return _c.poller_updated_at(self._handle)

    @property
    def stats(self) -> Stats:
        """The counters."""
        return _c.poller_stats(self._handle)

    def bring_up(
        self,
        count: int,
        speed_gbps: int,
        *,
        first_lane: int = 0,
        host_lanes: int | None = None,
        application: int | None = None,
        max_power_w: float | None = None,
    ) -> None:
        """Starts to bring up `count` ports side by side. `Output.BringUp` gives the outcome.

        `host_lanes` tells 400G on eight lanes from 400G on four. `application` picks one by its
        number, whatever its speed. `max_power_w` is the most that the cage can supply.
        """
        ports = _c.Ports(
            count=count,
            speed_gbps=speed_gbps,
            first_lane=first_lane,
            host_lanes=host_lanes,
            application=application,
            max_power_w=max_power_w,
        )
        _c.poller_bring_up(self._handle, ports)

    def read_diagnostics(self, selector: Selector | str, bank: int = 0) -> None:
        """Selects and reads the diagnostics on page 14h. `Output.Diagnostics` reports the end."""
        _c.poller_read_diagnostics(self._handle, bank, selector)

    def firmware(self, request: AnyFirmwareRequest) -> None:
        """Asks about the firmware, or changes it. `Output.Firmware` gives the outcome."""
        _c.poller_firmware(self._handle, request)

    @property
    def firmware_progress(self) -> FirmwareProgress | None:
        """The progress of the firmware request that is running, or `None`."""
        return _c.poller_firmware_progress(self._handle)

    @property
    def firmware_images(self) -> tuple[tuple[FirmwareImage, str], ...]:
        """The images that the last request found, if it was for the firmware, with their text."""
        return each(partial(_c.poller_firmware_image, self._handle))

    def feed(self, data: Buffer) -> int:
        """Gives the next bytes after `Output.NeedsData`. Returns how many, up to 128, it took."""
        return _c.poller_feed(self._handle, data)

    def cancel(self) -> None:
        """Cancels a download, or a command that waits for data. The outcome is still reported."""
        _c.poller_cancel(self._handle)

    def command(self, command: int, lpl: Buffer = b"", epl_len: int = 0) -> None:
        """Sends any CDB command. `feed` any extended payload. The answer is then in `reply`."""
        _c.poller_command(self._handle, command, lpl, epl_len)

    def read_page(self, page: int) -> None:
        """Reads a whole page into `reply`. A monitor in it may be torn."""
        _c.poller_read_page(self._handle, page)

    @property
    def reply(self) -> bytes | None:
        """The reply to `command` or `read_page`, if that succeeded, until the next request."""
        return _c.poller_reply(self._handle)

    def enter_password(self, password: int) -> None:
        """Enters a password, which from now on is also tried whenever a command needs one."""
        _c.poller_enter_password(self._handle, password)

    def tune(
        self,
        lane: int = 0,
        *,
        frequency_mhz: int | None = None,
        grid: Grid | str | None = None,
        power_dbm: float | None = None,
    ) -> None:
        """Sets a media lane's laser. A new channel interrupts traffic.

        If the module refuses the channel, the lane's data paths stay down until the next bring-up.
        """
        _c.poller_tune(self._handle, lane, Tuning(frequency_mhz, grid, power_dbm))

    def set_signal_integrity(self, lanes: Iterable[int], settings: SignalIntegrity) -> None:
        """Changes the settings of host lanes, after bring-up. It may interrupt traffic."""
        _c.poller_set_signal_integrity(self._handle, *_bank_and_mask(lanes), settings)

    def set_loopback(self, kinds: Loopbacks, lanes: Iterable[int], is_on: bool = True) -> None:
        """Turns loopbacks on or off. It takes the lanes out of service."""
        _c.poller_set_loopback(self._handle, kinds, *_bank_and_mask(lanes), is_on)

    def set_pattern(
        self, engine: Engine | str, lanes: Iterable[int], pattern: Pattern | str | None
    ) -> None:
        """Starts a generator or a checker, or with `None` stops it.

        It takes the lanes out of service. Starting a checker clears all counts of the bank.
        """
        if pattern is None:
            _c.poller_stop_pattern(self._handle, engine, *_bank_and_mask(lanes))
        else:
            _c.poller_start_pattern(self._handle, engine, *_bank_and_mask(lanes), pattern)

    def freeze_pattern_counts(self, bank: int = 0) -> None:
        """Stops the checkers' counts until the next start. Some modules show them only then."""
        _c.poller_freeze_pattern_counts(self._handle, bank)


def _bank_and_mask(lanes: Iterable[int]) -> tuple[int, int]:
    chosen = set(lanes)
    banks = {lane // 8 for lane in chosen}
    if len(banks) != 1 or min(chosen) < 0:
        raise ValueError("lanes must be one or more of one bank: 0 to 7, 8 to 15, and so on")
    return banks.pop(), sum(1 << lane % 8 for lane in chosen)
