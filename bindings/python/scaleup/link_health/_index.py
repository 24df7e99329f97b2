"""The Link Health Index, over milliseconds."""

from typing import Unpack

from .._generated import link_health as _c
from .._generated.link_health import (
    Advice,
    AnyEvent,
    AnyIndexOutput,
    BiasBaseline,
    IndexConfig,
    Preset,
    Stats,
    Terms,
    Weights,
)
from .._values import Seconds
from ._events import LinkWatcher


def preset_weights(preset: Preset | str) -> Weights:
    """A ready set of weights, as in `Index(weights=preset_weights("in_rack"))`."""
    return _c.preset_weights(preset)


class Index(LinkWatcher[AnyIndexOutput]):
    """Keeps the Link Health Index (LHI) of one end of a link, and gives advice.

    It has from 1 to 32 lanes. Its times are from a clock that is never set back, as
    `time.monotonic()` is.
    """

    def __init__(self, lanes: int = 1, **settings: Unpack[IndexConfig]) -> None:
        self._handle = _c.index_init(_c.index_arena_len(lanes), settings, lanes)
        self._lanes = lanes

    def _handle_event(self, now: Seconds, event: AnyEvent, serial: bytes = b"") -> None:
        _c.index_handle_event(self._handle, now, event, serial)

    def poll_output(self) -> AnyIndexOutput | None:
        """The advice, if it has changed."""
        return _c.index_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When the advice will change, if the readings do not."""
        return _c.index_poll_timeout(self._handle)

    def configure(self, **settings: Unpack[IndexConfig]) -> None:
        """Changes these settings, and keeps the others. The advice follows at the next event."""
        _c.index_set_config(self._handle, self.config | settings)

    def set_bias_baseline(self, baseline: BiasBaseline, lane: int = 0) -> None:
        """Gives a laser its baseline. Otherwise an old laser looks new after each restart."""
        _c.index_set_bias_baseline(self._handle, lane, baseline)

    def terms(self, lane: int = 0) -> Terms:
        """What makes up a lane's index."""
        return _c.index_terms(self._handle, lane)

    @property
    def lanes(self) -> int:
        """How many lanes it has."""
        return self._lanes

    @property
    def config(self) -> IndexConfig:
        """A copy of the settings in force."""
        return _c.index_get_config(self._handle)

    @property
    def lhi(self) -> float | None:
        """The index of the worst lane, from 0 to 100, or `None` with no usable reading."""
        return _c.index_lhi(self._handle)

    @property
    def advice(self) -> Advice | None:
        """The advice in force, or `None` until there has been an index."""
        return _c.index_advice(self._handle)

    @property
    def stats(self) -> Stats:
        """Counts of input that could not be used."""
        return _c.index_stats(self._handle)
