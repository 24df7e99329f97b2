"""Rate and FEC renegotiation."""

from collections.abc import Iterator
from typing import Unpack

from .._generated import failover as _c
from .._values import Buffer, Reporter, Seconds, drain
from ._transmit import written


class Renegotiator(Reporter[_c.AnyRenegotiatorOutput]):
    """One end's part in changing a live line's rate or FEC at a frame boundary."""

    def __init__(
        self,
        *,
        timers: _c.Timers | str = _c.Timers.HARDWARE,
        **settings: Unpack[_c.RenegotiatorConfig],
    ) -> None:
        config = _c.renegotiator_config_default(timers) | settings
        self._handle = _c.renegotiator_init(_c.renegotiator_arena_len(config), config)

    def start(self, now: Seconds, agreement: _c.Agreement) -> None:
        """Takes a line that has just been trained, and negotiates its FEC."""
        _c.renegotiator_start(self._handle, now, agreement)

    def stop(self) -> None:
        """Forgets the line, as when it goes down."""
        _c.renegotiator_stop(self._handle)

    def request(self, now: Seconds, request: _c.AnyRequest) -> None:
        """Begins a change. Raises `LineDown`, `Busy` or `Unsupported`."""
        _c.renegotiator_request(self._handle, now, request)

    def handle_event(
        self, now: Seconds, event: _c.AnyRenegotiatorEvent, data: Buffer = b""
    ) -> None:
        """Takes an event. Only a frame has `data`. A bad frame is only counted."""
        _c.renegotiator_handle_event(self._handle, now, event, data)

    def poll_transmit(self, now: Seconds) -> bytes | None:
        """The next renegotiation frame, or `None`. This call may produce outputs."""
        buf = bytearray(_c.MAX_CONTROL_LEN)
        return written(buf, _c.renegotiator_poll_transmit(self._handle, now, buf))

    def transmits(self, now: Seconds) -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now))

    def poll_output(self) -> _c.AnyRenegotiatorOutput | None:
        """The next output, or `None`."""
        return _c.renegotiator_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to send the timeout event, or `None`. Call this after transmitting."""
        return _c.renegotiator_poll_timeout(self._handle)

    @property
    def stats(self) -> _c.Stats:
        """The counters."""
        return _c.renegotiator_stats(self._handle)

    @property
    def state(self) -> _c.RenegotiatorState:
        """The profile, and whether an ordinary frame may go. Call this after transmitting."""
        return _c.renegotiator_get_state(self._handle)
