"""All the machines, driven as one."""

from collections.abc import Iterator
from typing import NamedTuple, Unpack

from .._generated import failover as _c
from .._values import Buffer, Reporter, Seconds, drain


class LineFrame(NamedTuple):
    """A frame for a line.

    Attributes:
        data: The bytes to send.
        is_low_speed: Whether it goes on the low-speed channel, as only the frames of training do.
    """

    data: bytes
    is_low_speed: bool


class Port(Reporter[_c.AnyPortOutput]):
    """One end of a link with two or more lines. It finds the best rate and FEC for each.

    It joins a `Switchover` to a `Planner`, and has a `Trainer`, a `Renegotiator` and a `Ramp` for
    each line. Their settings are dicts, as in `Port(1, lines=4, trainer={"lanes": 8})`. The working
    path starts on line 0, and the standby on line 1.

    `boot_id` must differ at each start and between the ends, as `secrets.randbits(64)` does. The
    default timers suit a NIC or a virtual clock. On a real clock, pass `timers="hosted"`.
    """

    def __init__(
        self,
        boot_id: int,
        *,
        timers: _c.Timers | str = _c.Timers.HARDWARE,
        switchover: _c.SwitchoverConfig | None = None,
        trainer: _c.TrainerConfig | None = None,
        renegotiator: _c.RenegotiatorConfig | None = None,
        ramp: _c.RampConfig | None = None,
        planner: _c.PlannerConfig | None = None,
        **settings: Unpack[_c.PortConfig],
    ) -> None:
        config = _c.port_config_default(timers) | settings
        link = _c.switchover_config_default(timers) | (switchover or {})
        self._handle = _c.port_init(
            _c.port_arena_len(config, link),
            config,
            link,
            _c.trainer_config_default(timers) | (trainer or {}),
            _c.renegotiator_config_default(timers) | (renegotiator or {}),
            _c.ramp_config_default() | (ramp or {}),
            _c.planner_config_default(timers) | (planner or {}),
            boot_id,
        )
        self._wire_len = _c.wire_len(link["max_frame_len"])
        self._lines = range(config["lines"])

    @property
    def lines(self) -> range:
        """The numbers of the lines. Any other raises `NoSuchLine`."""
        return self._lines

    def send(self, frame: Buffer) -> int:
        """Queues a frame, and returns its number. Raises `WouldBlock` while the window is full."""
        return _c.port_send(self._handle, frame)

    @property
    def room(self) -> int:
        """How many frames `send` would take now."""
        return _c.port_room(self._handle)

    def recv(self) -> bytes | None:
        """The next frame, in order, or `None`. While frames are left unread, the peer is paused."""
        return _c.port_recv(self._handle)

    def frames(self) -> Iterator[bytes]:
        """Yields each result of `recv` until there is none."""
        return drain(self.recv)

    def command(self, now: Seconds, command: _c.Command | str) -> None:
        """Gives an operator's command, which replaces this end's previous command.

        Raises `Frozen`, or `Outranked` if a request of higher priority is in force.
        That may be this end's own command: clear it first.
        """
        _c.port_command(self._handle, now, command)

    def freeze(self, now: Seconds, is_frozen: bool = True) -> None:
        """Makes this end keep its path, even if the path fails. `False` clears the freeze."""
        _c.port_freeze(self._handle, now, is_frozen)

    def request(self, now: Seconds, line: int, request: _c.AnyRequest) -> None:
        """Changes a line's rate or FEC once, or retrains it.

        For a lasting change, give a `PortEvent.Limit`.

        Raises `LineDown`, `Busy` or `Unsupported`.
        """
        _c.port_request(self._handle, now, line, request)

    def prepare(self, now: Seconds) -> None:
        """Gets the healthiest other lines ready, until traffic moves or its line recovers."""
        _c.port_prepare(self._handle, now)

    def release(self) -> None:
        """Stops preparing."""
        _c.port_release(self._handle)

    def migrate(self, now: Seconds) -> int:
        """Moves traffic to the healthiest line that is ready, and returns that line.

        This is a manual switch, which stays in force until `Command.CLEAR`. Raises `NoneReady`, or
        `Outranked` if an operator has fixed the path.
        """
        return _c.port_migrate(self._handle, now)

    def handle_event(self, now: Seconds, event: _c.AnyPortEvent, data: Buffer = b"") -> None:
        """Takes an event. `data` is its bytes, if it has any. A bad frame is only counted."""
        _c.port_handle_event(self._handle, now, event, data)

    def poll_transmit(self, now: Seconds, line: int) -> LineFrame | None:
        """The next frame for a line, or `None`. This call may produce outputs."""
        buf = bytearray(self._wire_len)
        sent = _c.port_poll_transmit(self._handle, now, line, buf)
        return None if sent is None else LineFrame(bytes(buf[: sent.len]), sent.is_low_speed)

    def transmits(self, now: Seconds, line: int) -> Iterator[LineFrame]:
        """Yields each result of `poll_transmit` until there is none."""
        return drain(lambda: self.poll_transmit(now, line))

    def poll_output(self) -> _c.AnyPortOutput | None:
        """The next output, or `None`."""
        return _c.port_poll_output(self._handle)

    def poll_timeout(self) -> float | None:
        """When to send the timeout event, or `None`. Call this after transmitting."""
        return _c.port_poll_timeout(self._handle)

    @property
    def stats(self) -> _c.Stats:
        """The counters."""
        return _c.port_stats(self._handle)

    @property
    def state(self) -> _c.SwitchoverState:
        """Whether the link is up, the active path, the conditions and the alarms."""
        return _c.port_get_state(self._handle)

    @property
    def active(self) -> int:
        """The line that traffic takes."""
        return _c.port_active(self._handle)

    def profile(self, line: int) -> _c.Profile | None:
        """A line's rate and FEC, while the line is up."""
        return _c.port_profile(self._handle, line)
