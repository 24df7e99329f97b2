"""A poller and a module on a virtual clock."""

from collections.abc import Iterator
from typing import TypeVar, Unpack, cast

from .._generated import cmis as _c
from .._generated.cmis import AnyFailure, AnyOutput, Config, Event, Output
from .._inputs import octets, span_ns
from .._values import Buffer, Error, Machine, Seconds
from ._poller import Bus, Poller

T = TypeVar("T", bound=AnyOutput)


def failure_message(failure: AnyFailure) -> str:
    """A failure in words."""
    return _c.failure_message(failure)


class RequestFailed(Error):
    """A request of a cage's poller did not succeed."""

    code = 0
    """The C API has no status for it, since it is an output there."""

    def __init__(self, failure: AnyFailure) -> None:
        super().__init__(failure)
        self.failure = failure
        """Why it failed."""

    def __str__(self) -> str:
        return failure_message(self.failure)


class Cage(Machine):
    """Drives a poller over an emulated bus on a virtual clock, so that tests never sleep."""

    def __init__(self, bus: Bus, **settings: Unpack[Config]) -> None:
        self.bus = bus
        """The bus that leads to the module."""
        self.poller = Poller(**settings)
        """The poller. Make a request of it, and then `wait` for the outcome."""
        self.now = 0.0
        """The virtual time, in seconds."""

    def run_for(self, duration: Seconds) -> list[AnyOutput]:
        """Advances the virtual time, and returns the outputs of that period."""
        return list(self._news(duration))

    def wait(self, kind: type[T], *, data: Buffer = b"", timeout: Seconds = 3600) -> T:
        """Runs until an output of this kind comes, drops all others, and feeds `data` as needed.

        Raises `RequestFailed` if that output has a failure, `TimeoutError` if none comes, and
        `ValueError` if the request needs more data.
        """
        rest = memoryview(octets(data))
        for output in self._news(timeout):
            if isinstance(output, kind):
                if (failure := getattr(output, "failure", None)) is not None:
                    raise RequestFailed(failure)
                return output
            if isinstance(output, Output.NeedsData):
                if not rest:
                    raise ValueError("the request needs more data; feed or cancel it")
                rest = rest[self.poller.feed(rest[:128]) :]
        raise TimeoutError(f"there was no {kind.__qualname__} in time")

    def _news(self, duration: Seconds) -> Iterator[AnyOutput]:
        span = span_ns(duration)
        seconds = cast(float, duration) if span is None else span / 10**9
        if not seconds >= 0:
            raise ValueError("the time must not be negative")
        end = self.now + seconds
        while True:
            yield from self.poller.outputs()
            if self.poller.transact(self.now, self.bus):
                continue
            # A request can end without a transaction.
            if (output := self.poller.poll_output()) is not None:
                yield output
            elif (due := self.poller.poll_timeout()) is not None and due <= end:
                self.now = max(self.now, due)
                self.poller.handle_event(self.now, Event.TIMEOUT)
            else:
                self.now = end
                return
