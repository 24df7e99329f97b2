"""Training one line."""

from collections.abc import Iterator
from typing import Unpack

from .._generated import failover as _c
from .._values import Buffer, Reporter, Seconds, drain
from ._transmit import written


def probe_sequence(band: _c.Band | str) -> tuple[int, ...]:
    """A band's symbols, each 1 or -1, to be sent at the outer levels and repeated."""
    return _c.probe_sequence(band)


class Trainer(Reporter[_c.AnyTrainerOutput]):
    """One end of a line's training. It starts at once, and again whenever the line needs it.

    `boot_id` must differ at each start and between the ends, as `secrets.randbits(64)` does. The
    default timers suit a NIC or a virtual clock. On a real clock, pass `timers="hosted"`.
    """

    def __init__(
        self,
        boot_id: int,
        *,
        timers: _c.Timers | str = _c.Timers.HARDWARE,
        **settings: Unpack[_c.TrainerConfig],
    ) -> None:
        config = _c.trainer_config_default(timers) | settings
        self._handle = _c.trainer_init(_c.trainer_arena_len(config), config, boot_id)

    def retrain(self) -> None:
        """Trains again, and makes the peer do so."""
        _c.trainer_retrain(self._handle)

    def discard_snapshot(self) -> None:
        """Forgets the snapshot, as when its settings lock but are no longer good enough."""
        _c.trainer_discard_snapshot(self._handle)

    def allow_fast(self, is_allowed: bool) -> None:
        """Sets whether training may start from the snapshot. This is allowed at first."""
        _c.trainer_allow_fast(self._handle, is_allowed)

    def handle_event(self, now: Seconds, event: _c.AnyTrainerEvent, data: Buffer = b"") -> None:
        """Takes an event. `data` is its bytes, if it has any. A bad frame is only counted."""
        _c.trainer_handle_event(self._handle, now, event, data)

    def poll_transmit(self, now: Seconds) -> bytes | None:
        """The next frame for the low-speed channel, or `None`."""
        buf = bytearray(_c.MAX_CONTROL_LEN)
        return written(buf, _c.trainer_poll_transmit(self._handle, now, buf))

    def transmits(self, now: Seconds) -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now))

    def poll_output(self) -> _c.AnyTrainerOutput | None:
        """The next output, or `None`."""
        return _c.trainer_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to send the timeout event, or `None`. Call this after transmitting."""
        return _c.trainer_poll_timeout(self._handle)

    @property
    def stats(self) -> _c.Stats:
        """The counters."""
        return _c.trainer_stats(self._handle)

    @property
    def agreement(self) -> _c.Agreement | None:
        """The negotiated link parameters, while the line is trained."""
        return _c.trainer_agreement(self._handle)
