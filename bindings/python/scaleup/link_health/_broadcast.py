"""Many links' indices in a few bytes."""

import math
from collections.abc import Iterator
from typing import Unpack

from .._generated import link_health as _c
from .._generated.link_health import BroadcastConfig, BroadcastEvent, BroadcastStats, ReceiverOutput
from .._values import Buffer, Machine, Reporter, Seconds, drain
from .wire import max_len


class Sender(Machine):
    """Broadcasts the indices of 1 to 65,535 links: the changes, and now and then all of them.

    `boot_id` must differ each time that a sender starts, as a random 64-bit number does.
    """

    def __init__(self, links: int, *, boot_id: int, **settings: Unpack[BroadcastConfig]) -> None:
        self._handle = _c.sender_init(_c.sender_arena_len(links), settings, links, boot_id)
        self._links = links

    def set(self, link: int, lhi: float | None) -> None:
        """Sets what the next message says of a link. `None` makes it unknown."""
        _c.sender_set(self._handle, link, math.nan if lhi is None else lhi)

    def handle_message(self, now: Seconds, message: Buffer) -> None:
        """Takes a receiver's request, which makes the next message full."""
        _c.sender_handle_event(self._handle, now, BroadcastEvent.MESSAGE, message)

    def handle_timeout(self, now: Seconds) -> None:
        """Says that the time from `poll_timeout` has come."""
        _c.sender_handle_event(self._handle, now, BroadcastEvent.TIMEOUT, b"")

    def poll_transmit(self, now: Seconds) -> bytes | None:
        """The message that is due, or `None`."""
        buf = bytearray(max_len(self._links))
        sent = _c.sender_poll_transmit(self._handle, now, buf)
        return None if sent is None else bytes(buf[: sent.len])

    def transmits(self, now: Seconds) -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now))

    def poll_timeout(self) -> float | None:
        """When the next message is due, or `None` while one is ready."""
        return _c.sender_poll_timeout(self._handle)

    @property
    def links(self) -> int:
        """How many links it has."""
        return self._links

    @property
    def stats(self) -> BroadcastStats:
        """Counts of input that could not be used."""
        return _c.sender_stats(self._handle)


class Receiver(Reporter[ReceiverOutput]):
    """Follows one `Sender` of as many links.

    The receiver detects a missed message, and then gives no index until the next full message.
    """

    def __init__(self, links: int, **settings: Unpack[BroadcastConfig]) -> None:
        self._handle = _c.receiver_init(_c.receiver_arena_len(links), settings, links)
        self._links = links

    def handle_message(self, now: Seconds, message: Buffer) -> None:
        """Takes one whole message. A bad one is counted in `stats`."""
        _c.receiver_handle_event(self._handle, now, BroadcastEvent.MESSAGE, message)

    def handle_timeout(self, now: Seconds) -> None:
        """Says that the time from `poll_timeout` has come."""
        _c.receiver_handle_event(self._handle, now, BroadcastEvent.TIMEOUT, b"")

    def poll_transmit(self, now: Seconds) -> bytes | None:
        """A request for a full message, if one would help. It need not be sent."""
        buf = bytearray(max_len(0))
        sent = _c.receiver_poll_transmit(self._handle, now, buf)
        return None if sent is None else bytes(buf[: sent.len])

    def transmits(self, now: Seconds) -> Iterator[bytes]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now))

    def poll_output(self) -> ReceiverOutput | None:
        """The newest output, or `None`."""
        return _c.receiver_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When the table goes stale, unless a message comes."""
        return _c.receiver_poll_timeout(self._handle)

    def lhi(self, link: int) -> float | None:
        """A link's index within 0.2, or `None` if it is unknown or the table is stale."""
        return _c.receiver_lhi(self._handle, link)

    @property
    def links(self) -> int:
        """How many links it has."""
        return self._links

    @property
    def stats(self) -> BroadcastStats:
        """Counts of input that could not be used."""
        return _c.receiver_stats(self._handle)
