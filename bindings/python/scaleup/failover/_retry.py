"""Retry alone, on one path."""

from collections.abc import Iterator
from typing import Unpack

from .._generated import failover as _c
from .._values import Buffer, Reporter, Seconds, drain
from ._transmit import written


class Retry(Reporter[_c.AnyRetryOutput]):
    """One end of a link with one path. Every frame arrives once and in order.

    `boot_id` must differ at each start and between the ends, as `secrets.randbits(64)` does. The
    default timers suit a NIC or a virtual clock. On a real clock, pass `timers="hosted"`.
    """

    def __init__(
        self,
        boot_id: int,
        *,
        timers: _c.Timers | str = _c.Timers.HARDWARE,
        **settings: Unpack[_c.RetryConfig],
    ) -> None:
        config = _c.retry_config_default(timers) | settings
        self._handle = _c.retry_init(_c.retry_arena_len(config), config, boot_id)
        self._wire_len = _c.wire_len(config["max_frame_len"])

    def send(self, frame: Buffer) -> int:
        """Queues a frame, and returns its number. Raises `WouldBlock` while the window is full."""
        return _c.retry_send(self._handle, frame)

    @property
    def room(self) -> int:
        """How many frames `send` would take now."""
        return _c.retry_room(self._handle)

    def recv(self) -> bytes | None:
        """The next frame, in order, or `None`. While frames are left unread, the peer is paused."""
        return _c.retry_recv(self._handle)

    def frames(self) -> Iterator[bytes]:
        """Yields each result of `recv` until there is none."""
        return drain(self.recv)

    def handle_event(self, now: Seconds, event: _c.RetryEvent | str, data: Buffer = b"") -> None:
        """Takes an event. Only a frame has `data`. A bad frame is only counted."""
        _c.retry_handle_event(self._handle, now, event, data)

    def poll_transmit(self, now: Seconds) -> bytes | None:
        """The next frame for the wire, or `None`."""
        buf = bytearray(self._wire_len)
        return written(buf, _c.retry_poll_transmit(self._handle, now, buf))

    def transmits(self, now: Seconds) -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now))

    def poll_output(self) -> _c.AnyRetryOutput | None:
        """The next output, or `None`."""
        return _c.retry_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to send the timeout event, or `None`. Call this after transmitting."""
        return _c.retry_poll_timeout(self._handle)

    @property
    def stats(self) -> _c.Stats:
        """The counters."""
        return _c.retry_stats(self._handle)

    @property
    def state(self) -> _c.RetryState:
        """The round trip, the alarms, and how many frames are still held."""
        return _c.retry_get_state(self._handle)
