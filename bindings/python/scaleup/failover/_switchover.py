"""Retry over a working and a standby path."""

from collections.abc import Iterator
from typing import Unpack

from .._generated import failover as _c
from .._values import Buffer, Reporter, Seconds, drain
from ._transmit import written


class Switchover(Reporter[_c.AnySwitchoverOutput]):
    """One end of a link with two paths. A cut loses no frame.

    `boot_id` must differ at each start and between the ends, as `secrets.randbits(64)` does. The
    default timers suit a NIC or a virtual clock. On a real clock, pass `timers="hosted"`.
    """

    def __init__(
        self,
        boot_id: int,
        *,
        timers: _c.Timers | str = _c.Timers.HARDWARE,
        **settings: Unpack[_c.SwitchoverConfig],
    ) -> None:
        config = _c.switchover_config_default(timers) | settings
        self._handle = _c.switchover_init(_c.switchover_arena_len(config), config, boot_id)
        self._wire_len = _c.wire_len(config["max_frame_len"])

    def send(self, frame: Buffer) -> int:
        """Queues a frame, and returns its number. Raises `WouldBlock` while the window is full."""
        return _c.switchover_send(self._handle, frame)

    @property
    def room(self) -> int:
        """How many frames `send` would take now."""
        return _c.switchover_room(self._handle)

    def recv(self) -> bytes | None:
        """The next frame, in order, or `None`. While frames are left unread, the peer is paused."""
        return _c.switchover_recv(self._handle)

    def frames(self) -> Iterator[bytes]:
        """Yields each result of `recv` until there is none."""
        return drain(self.recv)

    def command(self, now: Seconds, command: _c.Command | str) -> None:
        """Gives an operator's command, which replaces this end's previous command.

        Raises `Frozen`, or `Outranked` if a request of higher priority is in force.
        That may be this end's own command: clear it first.
        """
        _c.switchover_command(self._handle, now, command)

    def freeze(self, now: Seconds, is_frozen: bool = True) -> None:
        """Makes this end keep its path, even if the path fails. `False` clears the freeze."""
        _c.switchover_freeze(self._handle, now, is_frozen)

    def handle_event(self, now: Seconds, event: _c.AnySwitchoverEvent, data: Buffer = b"") -> None:
        """Takes an event. Only a frame has `data`. A bad frame is only counted."""
        _c.switchover_handle_event(self._handle, now, event, data)

    def poll_transmit(self, now: Seconds, path: _c.Path | str) -> bytes | None:
        """The next frame for a path, or `None`."""
        buf = bytearray(self._wire_len)
        return written(buf, _c.switchover_poll_transmit(self._handle, now, path, buf))

    def transmits(self, now: Seconds, path: _c.Path | str) -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now, path))

    def poll_output(self) -> _c.AnySwitchoverOutput | None:
        """The next output, or `None`."""
        return _c.switchover_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to send the timeout event, or `None`. Call this after transmitting."""
        return _c.switchover_poll_timeout(self._handle)

    @property
    def stats(self) -> _c.Stats:
        """The counters."""
        return _c.switchover_stats(self._handle)

    @property
    def state(self) -> _c.SwitchoverState:
        """Whether the link is up, the active path, the conditions and the alarms."""
        return _c.switchover_get_state(self._handle)
