"""A hub."""

from collections.abc import Iterator
from typing import Unpack

from .._generated import rm as _c
from .._generated.rm import AnyHubOutput, HubConfig, HubStats, PortStats, PortStatus, Signal
from .._values import Buffer, Reporter, Seconds, drain


class Hub(Reporter[AnyHubOutput]):
    """Joins nodes and other hubs in a star. Each valid frame goes out on every other port.

    `HubConfig` has the settings. A port that does not exist raises `NoSuchPort`, and has nothing to
    transmit.
    """

    def __init__(self, **settings: Unpack[HubConfig]) -> None:
        config = _c.hub_config_default() | settings
        self._handle = _c.hub_init(_c.hub_arena_len(config), config)
        self._ports = range(config["ports"])

    def __repr__(self) -> str:
        return f"<Hub with {len(self._ports)} ports>"

    def handle_frame(self, now: Seconds, frame: Buffer, port: int) -> None:
        """Takes a frame from a port. A bad one is counted."""
        _c.hub_handle_event(self._handle, now, _c.HubEvent.Frame(port), frame)

    def handle_damaged(self, now: Seconds, port: int) -> None:
        """Reports that the layer below has lost a frame on a port."""
        _c.hub_handle_event(self._handle, now, _c.HubEvent.Damaged(port), b"")

    def handle_signal(self, now: Seconds, signal: Signal | str, port: int) -> None:
        """Takes the PHY's signal for a port's receiver. It applies until you give another."""
        _c.hub_handle_event(self._handle, now, _c.HubEvent.Signal(port, signal), b"")

    def handle_timeout(self, now: Seconds) -> None:
        """Runs the timers that are due."""
        _c.hub_handle_event(self._handle, now, _c.HubEvent.Timeout(), b"")

    def poll_transmit(self, now: Seconds, port: int) -> bytes | None:
        """The next frame for a port, or `None`."""
        return _c.hub_poll_transmit_in_place(self._handle, now, port)

    def transmits(self, now: Seconds, port: int) -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now, port))

    def poll_output(self) -> AnyHubOutput | None:
        """The next output, or `None`."""
        return _c.hub_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to call `handle_timeout`. Call this after `poll_transmit`."""
        return _c.hub_poll_timeout(self._handle)

    def set_enabled(self, port: int, is_enabled: bool) -> None:
        """Turns a port on or off. All start on."""
        _c.hub_set_enabled(self._handle, port, is_enabled)

    def port_status(self, port: int) -> PortStatus:
        """A port's status. The hub forwards frames only to and from active ports."""
        return _c.hub_port_status(self._handle, port)

    def port_stats(self, port: int) -> PortStats:
        """A port's counters."""
        return _c.hub_port_stats(self._handle, port)

    @property
    def ports(self) -> range:
        """The numbers of the ports."""
        return self._ports

    @property
    def stats(self) -> HubStats:
        """The counters that do not belong to one port."""
        return _c.hub_get_stats(self._handle)
