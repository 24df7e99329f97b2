"""Pre-migration."""

from collections.abc import Iterator
from typing import Unpack

from .._generated import failover as _c
from .._inputs import octets
from .._values import Buffer, Reporter, Seconds, drain
from ._transmit import written


class Planner(Reporter[_c.AnyPlannerOutput]):
    """Picks and tests spare lines before they are needed. Both ends need one, of 2 to 256 lines.

    `boot_id` must differ at each start and between the ends, as `secrets.randbits(64)` does. The
    default timers suit a NIC or a virtual clock. On a real clock, pass `timers="hosted"`.
    """

    def __init__(
        self,
        boot_id: int,
        *,
        lines: int,
        timers: _c.Timers | str = _c.Timers.HARDWARE,
        **settings: Unpack[_c.PlannerConfig],
    ) -> None:
        config = _c.planner_config_default(timers) | settings
        self._handle = _c.planner_init(_c.planner_arena_len(config, lines), config, lines, boot_id)

    def prepare(self, now: Seconds, in_use: int) -> None:
        """Keeps the best lines other than `in_use` ready, until `in_use` recovers or `release`."""
        _c.planner_prepare(self._handle, now, in_use)

    def release(self) -> None:
        """Stops preparing."""
        _c.planner_release(self._handle)

    @property
    def best_ready(self) -> int | None:
        """The healthiest line that is ready."""
        return _c.planner_best_ready(self._handle)

    def health(self, line: int) -> _c.Health | None:
        """A line's recent health, once there has been a reading."""
        return _c.planner_health(self._handle, line)

    def handle_event(self, now: Seconds, event: _c.AnyPlannerEvent, data: Buffer = b"") -> None:
        """Takes an event. Only a frame has `data`. A bad frame is only counted."""
        _c.planner_handle_event(self._handle, now, event, data)

    def poll_transmit(self, now: Seconds, line: int, sample: Buffer = b"") -> bytes | None:
        """The next frame for a line that is up, or `None`. A test carries a `sample` of traffic."""
        sample = octets(sample)
        buf = bytearray(_c.MAX_CONTROL_LEN + len(sample))
        return written(buf, _c.planner_poll_transmit(self._handle, now, line, sample, buf))

    def transmits(self, now: Seconds, line: int, sample: Buffer = b"") -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now, line, sample))

    def poll_output(self) -> _c.AnyPlannerOutput | None:
        """The next output, or `None`."""
        return _c.planner_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to send the timeout event, or `None`. Call this after transmitting."""
        return _c.planner_poll_timeout(self._handle)

    @property
    def stats(self) -> _c.Stats:
        """The counters."""
        return _c.planner_stats(self._handle)
