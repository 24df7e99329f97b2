"""Maintenance, over hours to weeks."""

from collections.abc import Iterable
from functools import partial
from itertools import count
from typing import Any, NamedTuple, Unpack

from .._generated import link_health as _c
from .._generated.errors import BadArgument
from .._generated.link_health import (
    AnyEvent,
    AnyMonitorOutput,
    Band,
    BiasBaseline,
    Diagnosis,
    Finding,
    Forecast,
    LinkStatus,
    MonitorConfig,
    Outage,
    Quantity,
    Stats,
    Summary,
    Trend,
)
from .._inputs import span_ns
from .._values import Buffer, Seconds, drain
from ._columns import Column, Columns, since_epoch, table
from ._events import LinkWatcher, Time

# A float holds a Unix time to within this.
_ROUNDING_S = 1e-6


class TimedOutput(NamedTuple):
    """An output of `handle_columns`, with its time.

    Attributes:
        time: The time of the row, or of the timeout, that caused the output.
        output: The output.
    """

    time: float
    output: AnyMonitorOutput


class Monitor(LinkWatcher[AnyMonitorOutput]):
    """Watches one end of a link: a score, alerts, a likely cause and the time left.

    It has from 1 to 32 lanes. Its times are wall time, as from `time.time()`, so that its history
    can span restarts. Readings may come at any pace, from many a second to one a day.
    """

    def __init__(self, lanes: int = 1, **settings: Unpack[MonitorConfig]) -> None:
        self._handle = _c.monitor_init(_c.monitor_arena_len(lanes), settings, lanes)
        self._lanes = lanes
        self._latest = 0.0

    def _handle_event(self, now: Seconds, event: AnyEvent, serial: bytes = b"") -> None:
        _c.monitor_handle_event(self._handle, now, event, serial)
        self._note(now)

    def _note(self, now: Any) -> None:
        """Keeps the latest time, which the library does not give out."""
        span = span_ns(now)
        self._latest = max(self._latest, float(now) if span is None else span / 10**9)

    def handle_columns(
        self, time: Column, *, lane: int | Column | None = None, **columns: Unpack[Columns]
    ) -> list[TimedOutput]:
        """Takes many readings in order of time, and returns all the outputs that they cause.

        Each keyword is a field of a `Reading`, as a list, a NumPy array, a pandas series or the
        like. NaN or `None` is a missing value. `time` has seconds, datetimes or `datetime64`
        values. One with no zone is UTC.

        For several lanes, give `lane` as one more column. Or give columns two dimensions, with a
        value for each lane in each row. Then a column of one dimension, such as the temperature,
        goes to every lane, except that `uncorrectable` goes to lane 0.

        The outputs are those that polling after each row would give, and an alert for any gap in
        which the link went stale. Outputs that were already waiting come first, with the first
        row's time. If a column is refused, no row is taken.

        The rows may come in any order. One that is older than a time which the monitor has already
        been given cannot be judged, and raises `BadArgument`.
        """
        rows = table(time, lane, columns)
        if not rows.times:
            return []
        first = rows.times[0] / 10**9
        if first < self._latest - _ROUNDING_S:
            raise BadArgument(
                f"time: a row at {first} is older than {self._latest}, which the monitor has "
                "already seen; leave out such rows, or give all of them to a new monitor"
            )
        feed = partial(
            _c.monitor_handle_columns,
            self._handle,
            rows.times,
            rows.lanes,
            rows.fields,
            rows.values,
        )
        news, now, progress = [], first, feed(0)
        self._note(rows.times[-1] / 10**9)
        while progress.output is not None:
            now = now if progress.time is None else progress.time
            news.append(TimedOutput(now, progress.output))
            progress = feed(progress.next_row)
        return news

    def handle_fec_histogram(self, now: Time, counts: Iterable[int]) -> None:
        """Takes the port's running counts of codewords, by the symbols corrected in each.

        There is one for each number from 0 up to what the code can correct: 16 for KP4.
        """
        _c.monitor_handle_fec_histogram(self._handle, since_epoch(now), counts)
        self._note(since_epoch(now))

    def poll_output(self) -> AnyMonitorOutput | None:
        """The next output, or `None`. Outputs are kept until they are polled."""
        return _c.monitor_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to call `handle_timeout`. That matters only if readings stop."""
        return _c.monitor_poll_timeout(self._handle)

    def save(self) -> bytes:
        """All that has been learned, and the outputs that have not been polled.

        The settings and the module's limits are not saved.
        """
        history = bytearray(_c.monitor_history_len(self._handle))
        _c.monitor_save(self._handle, history)
        return bytes(history)

    def restore(self, history: Buffer) -> None:
        """Carries on from what `save` gave, in place of what has been learned so far.

        It changes nothing if it raises `NotHistory`, `UnknownVersion`, `DamagedHistory`,
        `TooManyLanes` or `OtherModule`.
        """
        _c.monitor_restore(self._handle, history)
        self._latest = self.last_reading or 0.0

    def configure(self, **settings: Unpack[MonitorConfig]) -> None:
        """Changes these settings from the next reading on, and keeps the others."""
        _c.monitor_set_config(self._handle, self.config | settings)

    def lane_score(self, lane: int) -> float | None:
        """A lane's score by its own findings and the port's, or `None` if it is not in use."""
        return _c.monitor_lane_score(self._handle, lane)

    def trend(self, quantity: Quantity | str, lane: int = 0) -> Trend:
        """A quantity's averages and slopes."""
        return _c.monitor_trend(self._handle, lane, quantity)

    def bias_baseline(self, lane: int = 0) -> BiasBaseline | None:
        """A laser's learned bias baseline, for `Index.set_bias_baseline`.

        Learning takes 3 hours.
        """
        return _c.monitor_bias_baseline(self._handle, lane)

    @property
    def lanes(self) -> int:
        """How many lanes it has."""
        return self._lanes

    @property
    def config(self) -> MonitorConfig:
        """A copy of the settings in force."""
        return _c.monitor_get_config(self._handle)

    @property
    def findings(self) -> list[Finding]:
        """The findings that lower the link's score, in the order of `Kind`."""
        index = count()
        return list(drain(lambda: _c.monitor_finding(self._handle, next(index))))

    @property
    def diagnosis(self) -> Diagnosis | None:
        """The likely cause and its remedy, or `None` if the band is normal."""
        return _c.monitor_diagnosis(self._handle)

    @property
    def forecast(self) -> Forecast | None:
        """The first limit that will be reached, if one is within a year."""
        return _c.monitor_forecast(self._handle)

    @property
    def stats(self) -> Stats:
        """Counts of input that could not be used."""
        return _c.monitor_stats(self._handle)

    @property
    def summary(self) -> Summary:
        """The status, the score and the outages in one value."""
        return _c.monitor_summary(self._handle)

    @property
    def status(self) -> LinkStatus:
        """Whether the link is in use."""
        return self.summary.status

    @property
    def is_ranked(self) -> bool:
        """Whether the link is up, down or stale. Otherwise its score means nothing."""
        return self.summary.is_ranked

    @property
    def score(self) -> float:
        """From 0 to 100. It is 100 with nothing known, so show it only if `is_ranked`."""
        return self.summary.score

    @property
    def band(self) -> Band:
        """The score's band."""
        return self.summary.band

    @property
    def needs_maintenance(self) -> bool:
        """Whether a maintenance request is active."""
        return self.summary.needs_maintenance

    @property
    def may_have_been_swapped(self) -> bool:
        """Whether a bias rose in one step, with no serial number to rule out a swap."""
        return self.summary.may_have_been_swapped

    @property
    def outages(self) -> int:
        """How many outages began within the last 14 days."""
        return self.summary.outages

    @property
    def last_outage(self) -> Outage | None:
        """The last outage since the link was serviced."""
        return self.summary.last_outage

    @property
    def last_reading(self) -> float | None:
        """The time of the last usable reading."""
        return self.summary.last_reading

    @property
    def stale_at(self) -> float | None:
        """When the link becomes stale, unless a reading comes first."""
        return self.summary.stale_at

    @property
    def silent_lane(self) -> int | None:
        """A lane with no receive power for over a day, while other readings go on."""
        return self.summary.silent_lane

    @property
    def fec_limit(self) -> float:
        """The pre-FEC BER that the link is judged against."""
        return self.summary.fec_limit
