"""What all modules share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    NoReturn,
    Protocol,
    SupportsIndex,
    TypeAlias,
    TypeVar,
)


class ArrayLike(Protocol):
    """A NumPy array, or anything that gives one, as a pandas series does."""

    def __array__(self) -> Any: ...


if TYPE_CHECKING:
    import typing_extensions

    # NumPy's stubs show that an array is a buffer only from Python 3.12 on.
    Buffer: TypeAlias = typing_extensions.Buffer | ArrayLike
else:
    Buffer = bytes | bytearray | memoryview

Octets: TypeAlias = Buffer | Iterable[int]
"""`bytes`, a NumPy array, or any other sequence of numbers from 0 to 255."""

Seconds: TypeAlias = float | timedelta
"""A time or a duration. A time counts from any fixed origin, as `time.monotonic()` does."""

T = TypeVar("T")


class Error(Exception):
    """The base of every exception that the library raises.

    Attributes:
        code: The status that the C API gives for it.
    """

    code: int


class Machine:
    """An object whose state lies in the library. It cannot be copied or pickled."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> NoReturn:
        raise TypeError(f"cannot copy or pickle {type(self).__name__}: its state is in the library")


class Reporter(Machine, ABC, Generic[T]):
    """A machine that has outputs for the application."""

    @abstractmethod
    def poll_output(self) -> T | None:
        """The next output, or `None`."""

    def outputs(self) -> Iterator[T]:
        """Yields each output that is ready, until `poll_output` gives `None`."""
        return drain(self.poll_output)


def drain(poll: Callable[[], T | None]) -> Iterator[T]:
    """Yields what `poll` gives, until that is `None`."""
    while (item := poll()) is not None:
        yield item
