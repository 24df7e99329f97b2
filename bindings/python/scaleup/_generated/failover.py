"""The types and C functions of failover. This file is generated."""

import enum
from collections.abc import Callable
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from typing import TypedDict
from .. import _native
from .._inputs import name_members
from .._values import Buffer
from .._values import Error
from .._values import Seconds


class NoSuchLine(Error, ValueError):
    """The line is past the last."""

    code = -600


class Outranked(Error):
    """A fault or a command of higher priority is in force."""

    code = -601


class Frozen(Error):
    """The switch is frozen."""

    code = -602


class LineDown(Error):
    """The line is not trained."""

    code = -603


class Busy(Error):
    """A change of rate or FEC is under way."""

    code = -604


class Unsupported(Error):
    """The ends have no such rate or FEC in common."""

    code = -605


class NoneReady(Error):
    """No healthy line has passed its trial."""

    code = -606


class Truncated(Error):
    """The frame is cut short."""

    code = -607


class BadCrc(Error):
    """The frame's CRC is wrong."""

    code = -608


class UnknownKind(Error):
    """The frame is of no known kind."""

    code = -609


class Malformed(Error):
    """The frame's body does not suit its kind."""

    code = -610


class SnapshotDamaged(Error):
    """The snapshot is cut short, or its checksum is wrong."""

    code = -611


class SnapshotVersion(Error):
    """A later release wrote the snapshot."""

    code = -612


MAX_PAYLOAD_LEN = 65536
"""The most that `max_frame_len` can be, and the longest payload on the wire."""


OVERHEAD = 16
"""The bytes that the wire format adds to a payload."""


MAX_CONTROL_LEN = 86
"""The longest frame that carries no payload."""


MAX_TEST_LEN = 65534
"""The longest payload of a test frame."""


MAX_GAPS = 16
"""The most gaps in a status frame."""


MAX_LANES = 8
"""The most lanes in a line."""


MAX_LINES = 256
"""The most lines of a port or a planner on a hosted system."""


MAX_FIRMWARE_LINES = 8
"""The most lines of a port or a planner in a build for firmware."""


PROBE_LEN = 120
"""The symbols in a probe sequence."""


SNAPSHOT_LEN = 156
"""The bytes of a stored snapshot."""


RETRY_ARENA_LEN = 4727808
"""The length of an arena that holds a retry with the default settings. Nearly all of it is for
its windows, so a small device lowers window and max_frame_len."""


SWITCHOVER_ARENA_LEN = 4728832
"""The length of an arena that holds a switchover with the default settings. Nearly all of it is
for its windows, so a small device lowers window and max_frame_len."""


PORT_ARENA_LEN = 4736000
"""The length of an arena that holds a port with the default settings. Nearly all of it is for
its windows, so a small device lowers window and max_frame_len."""


TRAINER_ARENA_LEN = 2048
"""The length of an arena that holds any trainer."""


RENEGOTIATOR_ARENA_LEN = 1024
"""The length of an arena that holds any renegotiator."""


RAMP_ARENA_LEN = 1024
"""The length of an arena that holds any ramp."""


PLANNER_ARENA_LEN = 1024
"""The length of an arena that holds any planner of up to eight lines."""


SLOT_OVERHEAD = 31
"""The overhead of each frame in a window, for sizing a static arena. A retry, a switchover or a
port needs at most its base length plus `2 * window * (max_frame_len + this)` bytes."""


RETRY_BASE_LEN = 1024
"""The arena length of a retry, without its windows."""


SWITCHOVER_BASE_LEN = 2048
"""The arena length of a switchover, without its windows."""


PORT_BASE_LEN = 9216
"""The arena length of a port of two lines, without its windows."""


WIDE_PORT_BASE_LEN = 24576
"""The arena length of a port of three to eight lines, without its windows."""


class RetryConfig(TypedDict, total=False):
    """The sizes and timers of retry.

    Settings:
        max_frame_len: The longest frame to send, in bytes, up to 65,536. It must be the same at
            both ends. Default: 9,216.
        window: How many frames are held in each direction: a power of two, up to 32,768. It
            should cover three round trips. Default: 256.
        ack_every: One frame in this many asks for an acknowledgement. At least 1. Default: 16.
        min_backoff: The first retransmission timeout (RTO), and the amount that each expiry
            adds to it. Over 0. The RTO is never less than the measured round trip. Default: 1 us.
        max_backoff: The upper limit of that backoff. Default: 10 us.
        pause_interval: How often a paused sender asks for room. Over 0. Default: 1 ms.
        hello_interval: How often an end sends a hello to a peer that has not yet answered. Over
            0. Default: 1 ms.
        link_id: An end with another ID is refused. Give each link its own, so that a miscabled
            end is not taken for a restarted peer. Default: 0.
    """

    max_frame_len: "int"
    window: "int"
    ack_every: "int"
    min_backoff: "Seconds"
    max_backoff: "Seconds"
    pause_interval: "Seconds"
    hello_interval: "Seconds"
    link_id: "int"


class Timers(enum.Enum):
    """A set of default timers.

    Members:
        HARDWARE: For a NIC, or a simulation of one. These are the defaults that each field
            states.
        HOSTED: For a process under an operating system. No timer mistakes a scheduling pause of
            20 ms for a fault.
    """

    HARDWARE = 0
    HOSTED = 1


class RetryEvent(enum.Enum):
    """An input to a retry.

    Members:
        FRAME: The bytes are a frame from the wire. It may be damaged or padded.
        DAMAGED: The layer below has lost something, as when FEC cannot correct a codeword.
        TIMEOUT: The time of the next timeout has come.
    """

    FRAME = 0
    DAMAGED = 1
    TIMEOUT = 2


@dataclass(frozen=True)
class Transmit:
    """What was written for the wire: one frame.

    Attributes:
        len: How many bytes of the buffer to send.
        is_low_speed: Whether it goes on the low-speed channel, as only the frames of training
            do.
    """

    len: "int"
    is_low_speed: "bool"


@dataclass(frozen=True)
class Restart:
    """The peer has restarted or been replaced. Its application has read all frames before those
    in doubt. It may or may not have read the frames in doubt, and they are not sent again.

    Attributes:
        in_doubt_start: The first frame in doubt, by the number that sending gave it.
        in_doubt_end: One past the last frame in doubt.
        unread: How many of the next frames to be read are from before the restart.
    """

    in_doubt_start: "int"
    in_doubt_end: "int"
    unread: "int"


class Alarms(enum.IntFlag):
    """What is wrong with the cabling or the settings. Each alarm stays raised until the peer's
    frames show that the fault has gone.

    Members:
        CROSSED: A path's frames arrive on the other path. Traffic flows, but nothing is
            switched.
        LOOPED: A path returns this end's own frames, or the peer has the same boot ID.
        MISCONNECTION: A path leads to another end than the peer.
        LINK_ID_MISMATCH: The other end has another `link_id`, and is refused.
        FRAME_LEN_MISMATCH: The other end has another `max_frame_len`, and is refused.
        MODE_MISMATCH: The other end has another mode. 1:1 and 1+1 work together, but refuse
            retry alone.
        REVERTIVE_MISMATCH: Only one end is revertive, so traffic does not revert.
    """

    CROSSED = 1
    LOOPED = 2
    MISCONNECTION = 4
    LINK_ID_MISMATCH = 8
    FRAME_LEN_MISMATCH = 16
    MODE_MISMATCH = 32
    REVERTIVE_MISMATCH = 64


class RetryOutput:
    """An output of a retry."""

    @dataclass(frozen=True)
    class Up:
        """A peer has answered, at the start or after its restart."""

    @dataclass(frozen=True)
    class PeerRestarted:
        """The peer has restarted. This output is kept until it is polled.

        Attributes:
            restart: What the restart has left in doubt.
        """

        restart: "Restart"

    @dataclass(frozen=True)
    class AlarmsChanged:
        """The alarms have changed.

        Attributes:
            alarms: The alarms that are raised now.
        """

        alarms: "Alarms"

    @dataclass(frozen=True)
    class Writable:
        """A frame was refused, and now there is room."""


AnyRetryOutput = (
    RetryOutput.Up
    | RetryOutput.PeerRestarted
    | RetryOutput.AlarmsChanged
    | RetryOutput.Writable
)


@dataclass(frozen=True)
class Stats:
    """Counts since the machine was built.

    Attributes:
        retransmissions: Frames that were sent again on a path, after a NACK or a switch.
        timeouts: Times that the retransmission timer asked the peer what it lacks.
        nacks_sent: Status frames sent that listed missing frames.
        acks_sent: Status frames sent that neither listed missing frames nor answered a poll.
        duplicates: Frames that had been received before. In 1+1, that is about half.
        damaged: Frames with a bad CRC or cut short, and reports of damage.
        malformed: Undamaged frames of an unknown kind or a wrong layout.
        wrong_session: Frames of another session, as from before a restart.
        out_of_window: Frames past the window, and acknowledgements of frames never sent.
        switches: Moves from one path to the other.
        time_steps_back: Calls whose `now` was earlier than one before. Those calls used the
            latest time instead.
    """

    retransmissions: "int"
    timeouts: "int"
    nacks_sent: "int"
    acks_sent: "int"
    duplicates: "int"
    damaged: "int"
    malformed: "int"
    wrong_session: "int"
    out_of_window: "int"
    switches: "int"
    time_steps_back: "int"


@dataclass(frozen=True)
class RetryState:
    """The state of a retry.

    Attributes:
        unacknowledged: How many queued frames are still held, sent or not.
        round_trip: The smoothed round trip, once there is a peer.
        alarms: The alarms that are raised now.
    """

    unacknowledged: "int"
    round_trip: "float | None"
    alarms: "Alarms"


class Mode(enum.Enum):
    """How the standby path is used.

    Members:
        ONE_FOR_ONE: 1:1. Frames take one path, and are retransmitted on the other after a
            switch.
        ONE_PLUS_ONE: 1+1. Frames take both, and the second copy is dropped.
    """

    ONE_FOR_ONE = 0
    ONE_PLUS_ONE = 1


class SwitchoverConfig(TypedDict, total=False):
    """The settings of retry and switching. The timers need not be the same at both ends.

    Settings:
        max_frame_len: The longest frame to send, in bytes, up to 65,536. It must be the same at
            both ends. Default: 9,216.
        window: How many frames are held in each direction: a power of two, up to 32,768. It
            should cover three round trips. Default: 256.
        ack_every: One frame in this many asks for an acknowledgement. At least 1. Default: 16.
        min_backoff: The first retransmission timeout (RTO), and the amount that each expiry
            adds to it. Over 0. The RTO is never less than the measured round trip. Default: 1 us.
        max_backoff: The upper limit of that backoff. Default: 10 us.
        pause_interval: How often a paused sender asks for room. Over 0. Default: 1 ms.
        hello_interval: How often an end sends a hello to a peer that has not yet answered. Over
            0. Default: 1 ms.
        link_id: An end with another ID is refused. Give each link its own, so that a miscabled
            end is not taken for a restarted peer. Default: 0.
        mode: How the standby path is used. Default: 1:1.
        keepalive_interval: How often each path is polled. Over 0. Default: 500 us.
        silent_after: A path whose polls bring no answer for this long is silent. At least three
            keepalive intervals. Default: 11.25 ms.
        hold_off: A failure is acted on only if it is still there this much later. Default: 0.
        evaluation_period: A path is degraded after two bad periods in a row. Over 0. Default:
            10 ms.
        errors_per_period: How many errors make a period bad. At least 2. Default: 3.
        revertive: Whether traffic goes back to a working path that has recovered. Default:
            true.
        wait_to_restore: The wait to restore: how long the working path must stay healthy before
            traffic returns. Default: 5 minutes.
        damping_half_life: Each time that a path turns bad adds 1,000 to its penalty, which
            halves in this time. Zero turns damping off. Default: 5 s.
        suppress_penalty: A path is flapping once its penalty is over this. Default: 2,500.
        reuse_penalty: A path stops flapping once its penalty is under this. It must be over 0
            and under `suppress_penalty`. Default: 750.
        max_suppression: The longest time that a path counts as flapping after it last turned
            bad. Default: 20 s.
    """

    max_frame_len: "int"
    window: "int"
    ack_every: "int"
    min_backoff: "Seconds"
    max_backoff: "Seconds"
    pause_interval: "Seconds"
    hello_interval: "Seconds"
    link_id: "int"
    mode: "Mode | str"
    keepalive_interval: "Seconds"
    silent_after: "Seconds"
    hold_off: "Seconds"
    evaluation_period: "Seconds"
    errors_per_period: "int"
    revertive: "bool"
    wait_to_restore: "Seconds"
    damping_half_life: "Seconds"
    suppress_penalty: "int"
    reuse_penalty: "int"
    max_suppression: "Seconds"


class Command(enum.Enum):
    """An operator's request, in RFC 7271's rising order of priority.

    Members:
        CLEAR: Ends this end's command, and its wait to restore.
        EXERCISE: Test the signalling over the path that is not in use. It ends by itself.
        MANUAL_TO_STANDBY: Use the standby path, as long as both are healthy.
        MANUAL_TO_WORKING: Use the working path, as long as both are healthy.
        FORCED: Use the standby path, unless it fails.
        LOCKOUT: Never use the standby path.
    """

    CLEAR = 0
    EXERCISE = 1
    MANUAL_TO_STANDBY = 2
    MANUAL_TO_WORKING = 3
    FORCED = 4
    LOCKOUT = 5


class Path(enum.Enum):
    """One of the two paths between the ends.

    Members:
        WORKING: The path that traffic takes by default.
        STANDBY: The protection path.
    """

    WORKING = 0
    STANDBY = 1


class Signal(enum.Enum):
    """A receiver's signal, as the PHY or a health monitor reports it. The value applies until
    you give another.

    Members:
        HEALTHY: No fault is known, as at the start. Keepalives must still confirm that the path
            works.
        DEGRADED: The receiver works, but traffic should move to a better path.
        LOST: The receiver does not work.
    """

    HEALTHY = 0
    DEGRADED = 1
    LOST = 2


class SwitchoverEvent:
    """An input to a switchover."""

    @dataclass(frozen=True)
    class Frame:
        """The bytes are a frame from a path. It may be damaged or padded.

        Attributes:
            path: The path that it concerns.
        """

        path: "Path"

        if TYPE_CHECKING:
            def __init__(self, path: "Path | str") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, path=Path)

    @dataclass(frozen=True)
    class Damaged:
        """The layer below has lost something, as when FEC cannot correct a codeword.

        Attributes:
            path: The path that it concerns.
        """

        path: "Path"

        if TYPE_CHECKING:
            def __init__(self, path: "Path | str") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, path=Path)

    @dataclass(frozen=True)
    class Signal:
        """A path's signal.

        Attributes:
            path: The path that it concerns.
            signal: The path's signal.
        """

        path: "Path"
        signal: "Signal"

        if TYPE_CHECKING:
            def __init__(self, path: "Path | str", signal: "Signal | str") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, path=Path, signal=Signal)

    @dataclass(frozen=True)
    class Timeout:
        """The time of the next timeout has come."""


AnySwitchoverEvent = (
    SwitchoverEvent.Frame
    | SwitchoverEvent.Damaged
    | SwitchoverEvent.Signal
    | SwitchoverEvent.Timeout
)


class Condition(enum.Enum):
    """The state of a path, from the best to the worst. In the last two the path carries nothing.

    Members:
        HEALTHY: Keepalives come back, and no fault is known.
        DEGRADED: The path has been signalled as degraded, or had errors, for two evaluation
            periods.
        FLAPPING: The path works, but flap damping suppresses it, because it has turned bad too
            often.
        SILENT: Keepalives do not come back, or no data has got through for three evaluation
            periods.
        SIGNAL_LOST: The path's signal is lost.
    """

    HEALTHY = 0
    DEGRADED = 1
    FLAPPING = 2
    SILENT = 3
    SIGNAL_LOST = 4


class Cause(enum.Enum):
    """Why traffic left a path.

    Members:
        RESTORED: Reversion: there was no longer a reason to use the standby path.
        DEGRADED: The path was degraded.
        FLAPPING: The path was flapping.
        SILENCE: The path was silent.
        SIGNAL_LOST: The path's signal was lost.
        MANUAL: A manual switch.
        FORCED: A forced switch.
        LOCKOUT: A lockout.
    """

    RESTORED = 0
    DEGRADED = 1
    FLAPPING = 2
    SILENCE = 3
    SIGNAL_LOST = 4
    MANUAL = 5
    FORCED = 6
    LOCKOUT = 7


class SwitchoverOutput:
    """An output of a switchover. A restart is kept until it is polled. Of each other kind, only
    the newest is kept."""

    @dataclass(frozen=True)
    class Up:
        """Frames can flow."""

    @dataclass(frozen=True)
    class Down:
        """No path can carry frames. Queued frames wait, and new frames are refused once the
        window is full."""

    @dataclass(frozen=True)
    class ConditionChanged:
        """A path's condition has changed.

        Attributes:
            path: The path whose condition has changed, or that traffic has moved to.
            condition: The path's condition, by the worse of what the two ends see.
        """

        path: "Path"
        condition: "Condition"

    @dataclass(frozen=True)
    class Switched:
        """Traffic has moved.

        Attributes:
            path: The path whose condition has changed, or that traffic has moved to.
            cause: Why traffic left the other path.
            by_peer: Whether the peer decided first.
        """

        path: "Path"
        cause: "Cause"
        by_peer: "bool"

    @dataclass(frozen=True)
    class Cancelled:
        """A request of higher priority has ended this end's command, which is not restored
        afterwards.

        Attributes:
            command: The command that has ended.
        """

        command: "Command"

    @dataclass(frozen=True)
    class Exercised:
        """This end's exercise is over.

        Attributes:
            is_answered: Whether the peer answered within `silent_after`.
        """

        is_answered: "bool"

    @dataclass(frozen=True)
    class PeerRestarted:
        """The peer has restarted.

        Attributes:
            restart: What the restart has left in doubt.
        """

        restart: "Restart"

    @dataclass(frozen=True)
    class AlarmsChanged:
        """The alarms have changed.

        Attributes:
            alarms: The alarms that are raised now.
        """

        alarms: "Alarms"

    @dataclass(frozen=True)
    class Writable:
        """A frame was refused, and now there is room."""


AnySwitchoverOutput = (
    SwitchoverOutput.Up
    | SwitchoverOutput.Down
    | SwitchoverOutput.ConditionChanged
    | SwitchoverOutput.Switched
    | SwitchoverOutput.Cancelled
    | SwitchoverOutput.Exercised
    | SwitchoverOutput.PeerRestarted
    | SwitchoverOutput.AlarmsChanged
    | SwitchoverOutput.Writable
)


@dataclass(frozen=True)
class SwitchoverState:
    """The state of a link with two paths. Each pair has the working path first.

    Attributes:
        is_up: Whether frames can flow.
        is_frozen: Whether a freeze is in force.
        active: The path that traffic takes. In 1+1, the one that is preferred.
        conditions: Each path's condition, by the worse of what the two ends see.
        alarms: The alarms that are raised now.
        unacknowledged: How many queued frames are still held, sent or not.
        round_trips: Each path's smoothed round trip, once it has answered.
        peer_boot_id: The peer's boot ID, once it has answered.
    """

    is_up: "bool"
    is_frozen: "bool"
    active: "Path"
    conditions: "tuple[Condition, ...]"
    alarms: "Alarms"
    unacknowledged: "int"
    round_trips: "tuple[float | None, ...]"
    peer_boot_id: "int | None" = None


class Band(enum.Enum):
    """A probe band: one third of the spectrum up to half the symbol rate.

    Members:
        LOW: The low band shows dispersion.
        MIDDLE: The middle band shows polarisation effects.
        HIGH: The high band shows a loss of bandwidth.
    """

    LOW = 0
    MIDDLE = 1
    HIGH = 2


@dataclass(frozen=True)
class Lane:
    """One lane's settings, in the PHY's own units. Training chooses the gain, and the PHY the
    rest.

    Attributes:
        gain: The equaliser's gain step.
        taps: The equaliser's eight taps.
        amplitude: The signal's amplitude.
        clock: The state of clock recovery.
    """

    gain: "int"
    taps: "tuple[int, ...]"
    amplitude: "int"
    clock: "int"


@dataclass(frozen=True)
class Snapshot:
    """The settings of a line that worked.

    Attributes:
        taken_at: When it was taken, by the wall clock. Only whole seconds are stored.
        serial: The module's serial number, padded with zeros to 16 bytes.
        gbps: The rate, in Gb/s.
        lanes: Each lane's settings.
    """

    taken_at: "float"
    serial: "bytes"
    gbps: "int"
    lanes: "tuple[Lane, ...]"


@dataclass(frozen=True)
class Capabilities:
    """The profiles that an end can run.

    Attributes:
        rates: Up to eight rates, in Gb/s and in any order. A zero is no rate.
        fecs: A bit for each FEC ID.
    """

    rates: "tuple[int, ...]"
    fecs: "int"


class Direction(enum.Enum):
    """Which way the gain is stepped.

    Members:
        DOWNWARDS: From the highest.
        UPWARDS: From 0.
    """

    DOWNWARDS = 0
    UPWARDS = 1


class TrainerConfig(TypedDict, total=False):
    """The settings of training. They need not be the same at both ends.

    Settings:
        capabilities: What this end can run. Default: 100, 200, 300 and 400 Gb/s, with FEC 0.
        lanes: The lanes in a line, from 1 to 8. Default: 4.
        conservative: Every lane's settings for pre-convergence, at the lowest rate. If they
            fail, the gain is searched. Default: gain 8, and zeros.
        max_gain: The highest gain step. Default: 15.
        direction: Which way the gain is stepped. Default: downwards.
        window: How many blocks each setting is judged on, from 1 to 32. Default: 16.
        block_limit: A block has errors if a lane's bit error ratio is over this, which is from
            0 to under 0.5. Default: 1e-3.
        phy_timeout: How long the PHY may take to lock and measure a window, or to probe. Over
            0. Default: 20 ms.
        repeat_interval: How often an end sends its state while it trains. Over 0. Default: 200
            us.
        silent_after: Training starts again if the peer is not heard for this long. At least
            three repeat intervals. Default: 20 ms.
        min_backoff: The pause after a round in which no rate worked. It grows by a quarter with
            each such round. Default: 10 ms.
        max_backoff: The most that this pause grows to. Default: 1 s.
        max_snapshot_age: An older snapshot is not used. Default: 24 h.
        refresh_interval: How often the snapshot is renewed while blocks are free of errors.
            Default: 1 h.
    """

    capabilities: "Capabilities"
    lanes: "int"
    conservative: "Lane"
    max_gain: "int"
    direction: "Direction | str"
    window: "int"
    block_limit: "float"
    phy_timeout: "Seconds"
    repeat_interval: "Seconds"
    silent_after: "Seconds"
    min_backoff: "Seconds"
    max_backoff: "Seconds"
    max_snapshot_age: "Seconds"
    refresh_interval: "Seconds"


class PhyReport:
    """A PHY's report of what it has found since its last command."""

    @dataclass(frozen=True)
    class Locked:
        """The PHY has carried out the command. Report this again when the settings drift.

        Attributes:
            lanes: The settings that each lane has settled on.
        """

        lanes: "tuple[Lane, ...]"

    @dataclass(frozen=True)
    class Measured:
        """The PHY has measured one block. A whole window of blocks must fit within
        `phy_timeout`.

        Attributes:
            bers: Each lane's pre-FEC bit error ratio. A lane that has no lock gives 0.5.
        """

        bers: "tuple[float, ...]"

    @dataclass(frozen=True)
    class Probed:
        """The PHY has received the peer's probe.

        Attributes:
            strength: The strength with which the probe came through, in any linear unit.
        """

        strength: "float"


AnyPhyReport = (
    PhyReport.Locked
    | PhyReport.Measured
    | PhyReport.Probed
)


@dataclass(frozen=True)
class Profile:
    """A line's rate and its error correction.

    Attributes:
        gbps: The rate, in Gb/s.
        fec: An ID under 32, which you map to a code. Give stronger codes higher IDs.
    """

    gbps: "int"
    fec: "int"


class TrainerEvent:
    """An input to a trainer."""

    @dataclass(frozen=True)
    class Frame:
        """The bytes are a frame from the low-speed channel."""

    @dataclass(frozen=True)
    class Phy:
        """A report from the PHY. It is ignored while a command waits to be polled. Give no
        measurement during a change of rate. After a change, report the new profile before any
        measurement at the new rate.

        Attributes:
            report: What the PHY has found.
        """

        report: "AnyPhyReport"

    @dataclass(frozen=True)
    class Changed:
        """The trained line has changed its profile, so the snapshot is renewed for its rate.

        Attributes:
            profile: What the line runs now.
        """

        profile: "Profile"

    @dataclass(frozen=True)
    class Light:
        """Light has come or gone. At the start, the trainer assumes that there is light.

        Attributes:
            has_light: Whether there is light.
        """

        has_light: "bool"

    @dataclass(frozen=True)
    class Module:
        """The bytes are the module's serial number, of which the first 16 are used. A different
        serial number starts training again."""

    @dataclass(frozen=True)
    class WallClock:
        """A reading of the wall clock, which dates snapshots. Once is enough.

        Attributes:
            time: The time by a clock that survives reboots, from any fixed origin.
        """

        time: "float"

    @dataclass(frozen=True)
    class Stored:
        """The bytes are a snapshot from storage. Give it before the first transmission."""

    @dataclass(frozen=True)
    class Timeout:
        """The time of the next timeout has come."""


AnyTrainerEvent = (
    TrainerEvent.Frame
    | TrainerEvent.Phy
    | TrainerEvent.Changed
    | TrainerEvent.Light
    | TrainerEvent.Module
    | TrainerEvent.WallClock
    | TrainerEvent.Stored
    | TrainerEvent.Timeout
)


class PhyCommand:
    """A PHY command, which replaces any earlier command. The PHY first sends the frames that it
    already has."""

    @dataclass(frozen=True)
    class Handshake:
        """Carry only the low-speed channel, which works in every other state too."""

    @dataclass(frozen=True)
    class Train:
        """Send a training pattern. Report the lock, and then the measurement of each block.

        Attributes:
            gbps: The rate of the training pattern, in Gb/s.
            lanes: The settings to receive with.
        """

        gbps: "int"
        lanes: "tuple[Lane, ...]"

    @dataclass(frozen=True)
    class Probe:
        """Send the band's probe sequence, and report the strength of the peer's.

        Attributes:
            band: The band to probe.
        """

        band: "Band"

    @dataclass(frozen=True)
    class Run:
        """Carry frames. Report the lock, and go on reporting measurements.

        Attributes:
            profile: The rate and FEC to run.
        """

        profile: "Profile"


AnyPhyCommand = (
    PhyCommand.Handshake
    | PhyCommand.Train
    | PhyCommand.Probe
    | PhyCommand.Run
)


@dataclass(frozen=True)
class Agreement:
    """The negotiated link parameters of a trained line.

    Attributes:
        profile: The trained rate, with the weakest FEC that both have and can receive with.
        common: The rates and FECs that both ends support.
        session: The session tag. It is the same at both ends, and different after each
            training.
    """

    profile: "Profile"
    common: "Capabilities"
    session: "int"


class SnapshotFault:
    """Why a snapshot is not used."""

    @dataclass(frozen=True)
    class Damaged:
        """The snapshot is truncated, or its checksum is wrong."""

    @dataclass(frozen=True)
    class UnknownVersion:
        """A later release wrote the snapshot.

        Attributes:
            version: The version of its format.
        """

        version: "int"

    @dataclass(frozen=True)
    class OutOfDate:
        """The snapshot is too old, is dated in the future, or was loaded and no wall clock has
        been given."""

    @dataclass(frozen=True)
    class OtherModule:
        """The snapshot's serial number or lane count differs from the current one."""

    @dataclass(frozen=True)
    class NoLock:
        """The snapshot was tried, and the line did not come up or had too many errors."""


AnySnapshotFault = (
    SnapshotFault.Damaged
    | SnapshotFault.UnknownVersion
    | SnapshotFault.OutOfDate
    | SnapshotFault.OtherModule
    | SnapshotFault.NoLock
)


class TrainerOutput:
    """An output of a trainer. Of each kind, only the newest is kept."""

    @dataclass(frozen=True)
    class Phy:
        """Give this command to the PHY.

        Attributes:
            command: What the PHY is to do.
        """

        command: "AnyPhyCommand"

    @dataclass(frozen=True)
    class Down:
        """The line was trained, and is no longer."""

    @dataclass(frozen=True)
    class Trained:
        """The line is trained.

        Attributes:
            agreement: The negotiated link parameters.
            was_fast: Whether training started from the snapshot.
        """

        agreement: "Agreement"
        was_fast: "bool"

    @dataclass(frozen=True)
    class Probed:
        """The probes are done. Their results are inputs for judging health.

        Attributes:
            strengths: The PHY's responses in the low, middle and high bands.
        """

        strengths: "tuple[float, ...]"

    @dataclass(frozen=True)
    class Snapshot:
        """Store this snapshot in place of the last snapshot.

        Attributes:
            stored: The snapshot, in its stored form.
        """

        stored: "bytes"

    @dataclass(frozen=True)
    class SnapshotUnused:
        """The snapshot is not used, so there is no fast retraining.

        Attributes:
            fault: What is wrong with the snapshot.
        """

        fault: "AnySnapshotFault"

    @dataclass(frozen=True)
    class Failed:
        """A rate had too many errors, or the PHY did not answer. Training starts again.

        Attributes:
            gbps: The rate that failed, in Gb/s.
        """

        gbps: "int"

    @dataclass(frozen=True)
    class Incompatible:
        """The peer has no rate or no FEC in common with this end."""


AnyTrainerOutput = (
    TrainerOutput.Phy
    | TrainerOutput.Down
    | TrainerOutput.Trained
    | TrainerOutput.Probed
    | TrainerOutput.Snapshot
    | TrainerOutput.SnapshotUnused
    | TrainerOutput.Failed
    | TrainerOutput.Incompatible
)


class RenegotiatorConfig(TypedDict, total=False):
    """The settings of rate and FEC renegotiation.

    Settings:
        preferred_fec: The FEC that this end asks for after training, under 32. The higher ID
            wins. Default: 0.
        max_drain: How many waiting frames an end may still send before it stops for a change.
            Default: 16.
        window: The ends must agree within this, or the line is retrained. It must be over two
            round trips. Default: 2 ms.
        change_timeout: How long the PHYs may then take to change. Over 0. Default: 5 ms.
        repeat_interval: How often a message is repeated. Over 0, and at most an eighth of
            `window`. Default: 50 us.
    """

    preferred_fec: "int"
    max_drain: "int"
    window: "Seconds"
    change_timeout: "Seconds"
    repeat_interval: "Seconds"


class Request:
    """A change that either end may ask for."""

    @dataclass(frozen=True)
    class Down:
        """To the next lower rate."""

    @dataclass(frozen=True)
    class Up:
        """To the next higher rate, up to the one that was trained."""

    @dataclass(frozen=True)
    class Fec:
        """To another FEC.

        Attributes:
            fec: The ID of the FEC.
        """

        fec: "int"

    @dataclass(frozen=True)
    class Retrain:
        """Stop at a frame boundary, and train again."""


AnyRequest = (
    Request.Down
    | Request.Up
    | Request.Fec
    | Request.Retrain
)


class Step(enum.Enum):
    """The in-band rate command, which every frame carries in three bits.

    Members:
        HOLD: No change.
        DOWN: To the next lower rate.
        UP: To the next higher rate.
        RETRAIN: Train the line again.
    """

    HOLD = 0
    DOWN = 1
    UP = 2
    RETRAIN = 3


class RenegotiatorEvent:
    """An input to a renegotiator."""

    @dataclass(frozen=True)
    class Frame:
        """The bytes are a frame from the other renegotiator."""

    @dataclass(frozen=True)
    class Received:
        """An ordinary frame has come.

        Attributes:
            step: The command that the frame carried.
        """

        step: "Step"

        if TYPE_CHECKING:
            def __init__(self, step: "Step | str") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, step=Step)

    @dataclass(frozen=True)
    class Backlog:
        """The number of ordinary frames that wait to be sent. During a change, give this event
        before you poll for a transmission.

        Attributes:
            frames: How many ordinary frames wait to be sent.
        """

        frames: "int"

    @dataclass(frozen=True)
    class Sent:
        """An ordinary frame has been sent."""

    @dataclass(frozen=True)
    class Locked:
        """The PHY has carried out its command."""

    @dataclass(frozen=True)
    class Timeout:
        """The time of the next timeout has come."""


AnyRenegotiatorEvent = (
    RenegotiatorEvent.Frame
    | RenegotiatorEvent.Received
    | RenegotiatorEvent.Backlog
    | RenegotiatorEvent.Sent
    | RenegotiatorEvent.Locked
    | RenegotiatorEvent.Timeout
)


class RenegotiatorOutput:
    """An output of a renegotiator. Of each kind, only the newest is kept."""

    @dataclass(frozen=True)
    class Phy:
        """Give this command to the PHY.

        Attributes:
            command: What the PHY is to do.
        """

        command: "AnyPhyCommand"

    @dataclass(frozen=True)
    class Changed:
        """The change is over, and ordinary frames can flow.

        Attributes:
            profile: The rate and FEC that both ends run.
        """

        profile: "Profile"

    @dataclass(frozen=True)
    class Retrain:
        """The line must be trained again: an end asked for that, or a change took too long."""


AnyRenegotiatorOutput = (
    RenegotiatorOutput.Phy
    | RenegotiatorOutput.Changed
    | RenegotiatorOutput.Retrain
)


@dataclass(frozen=True)
class RenegotiatorState:
    """The state of a renegotiator.

    Attributes:
        is_steady: Whether the line is trained, and no change is under way.
        profile: The profile of a trained line. During a change, this is the previous profile.
        step: The command for the next ordinary frame to carry. If this is not set, that frame
            must wait. Poll for a transmission first.
    """

    is_steady: "bool"
    profile: "Profile | None" = None
    step: "Step | None" = None


class RampConfig(TypedDict, total=False):
    """The settings of a ramp.

    Settings:
        fec_limits: The highest pre-FEC BER that each of four FECs corrects, by ID. Each is over
            0, and higher IDs use the last entry. Default: none is set, which stands for KP4's
            2.4e-4.
        steps: How many equal steps there are to the full rate, from 1 to 100. Default: 4.
        step_interval: How long each step is judged for. Default: 500 us.
    """

    fec_limits: "Iterable[float | None]"
    steps: "int"
    step_interval: "Seconds"


class PlannerConfig(TypedDict, total=False):
    """The settings of pre-migration. Health is from 0 to 100.

    Settings:
        readings: The mean and the deviation follow about this many readings. A line needs this
            many readings before it can be picked. At least 1. Default: 16.
        min_mean: A candidate's mean must be over this. Default: 85.
        max_deviation: A candidate's standard deviation must be under this. Default: 5.
        count: How many candidates are prepared. Default: 3.
        recovered: The candidates are released once the mean of the line in use has fallen under
            this and risen over it again. Default: 90.
        mirror_every: One frame in this many is mirrored. At least 1. Default: 100.
        test_interval: With little traffic, a test frame is sent at least this often. Over 0.
            Default: 1 ms.
        trial_frames: How many tests make a trial. Over `max_errors`. Default: 32.
        max_errors: How many tests of a trial may be lost or damaged. Default: 0.
        max_round_trip: The longest round trip that passes, up to 4 s. Default: 1 ms.
        trial_timeout: A line fails if its trial is not over this long after it was picked. Over
            0. Default: 1 s.
        verdict_lasts: A pass or a failure is valid for this long. Over 0. Default: 10 s.
    """

    readings: "int"
    min_mean: "float"
    max_deviation: "float"
    count: "int"
    recovered: "float"
    mirror_every: "int"
    test_interval: "Seconds"
    trial_frames: "int"
    max_errors: "int"
    max_round_trip: "Seconds"
    trial_timeout: "Seconds"
    verdict_lasts: "Seconds"


@dataclass(frozen=True)
class Health:
    """A line's recent health.

    Attributes:
        mean: The mean, from 0 to 100.
        deviation: The standard deviation.
    """

    mean: "float"
    deviation: "float"


class PlannerEvent:
    """An input to a planner."""

    @dataclass(frozen=True)
    class Frame:
        """The bytes are a frame from the other planner. It may be damaged or padded.

        Attributes:
            line: The line that it concerns, from 0.
        """

        line: "int"

    @dataclass(frozen=True)
    class Health:
        """A reading of a line's health.

        Attributes:
            line: The line that it concerns, from 0.
            health: The reading, from 0 to 100. NaN counts as 0.
        """

        line: "int"
        health: "float"

    @dataclass(frozen=True)
    class Damaged:
        """The layer below has lost something on a line.

        Attributes:
            line: The line that it concerns, from 0.
        """

        line: "int"

    @dataclass(frozen=True)
    class Down:
        """A line has gone down, so it is no longer ready.

        Attributes:
            line: The line that it concerns, from 0.
        """

        line: "int"

    @dataclass(frozen=True)
    class Sent:
        """A frame of traffic has been sent on the line in use."""

    @dataclass(frozen=True)
    class Timeout:
        """The time of the next timeout has come."""


AnyPlannerEvent = (
    PlannerEvent.Frame
    | PlannerEvent.Health
    | PlannerEvent.Damaged
    | PlannerEvent.Down
    | PlannerEvent.Sent
    | PlannerEvent.Timeout
)


class CandidateState(enum.Enum):
    """A line's state in pre-migration.

    Members:
        RELEASED: The line is not needed.
        STANDBY: This end or the peer has picked the line. Turn on its transmitter, so that it
            can be tested.
        READY: The line has passed its trial. When that result expires, the line is tested
            again.
        IN_USE: The line is no longer a candidate, but one of a port's paths uses it, so keep
            its transmitter on.
        FAILED: The line has failed its trial, and may be released unless a path uses it.
    """

    RELEASED = 0
    STANDBY = 1
    READY = 2
    IN_USE = 3
    FAILED = 4


class PlannerOutput:
    """An output of a planner. For each line, only the newest is kept."""

    @dataclass(frozen=True)
    class Candidate:
        """A line's state has changed.

        Attributes:
            line: The line that it concerns.
            state: The line's new state.
        """

        line: "int"
        state: "CandidateState"


AnyPlannerOutput = (
    PlannerOutput.Candidate
)


class PortConfig(TypedDict, total=False):
    """A port's own settings. Each of its parts has a config too.

    Settings:
        lines: How many lines there are: from 2 to 256, or in firmware up to 8. Default: 2.
        admit_within: A trained line that admits no traffic for this long falls back to a
            stronger FEC, or else a lower rate. It must be over the ramp's `step_interval`. Default:
            5 ms.
        step_down_after: A line also falls back once it has been over its FEC's limit for this
            long. Over 0. Default: 50 ms.
        step_up_after: If errors keep a line under its best profile, the port tries a higher
            profile after this long. Each try doubles the wait. Over 0. Default: 1 s.
        max_step_up_after: The most that this wait grows to. Default: 5 minutes.
        retrain_after: A trained line is trained again if its path is silent for this long,
            while the peer answers on the low-speed channel. Over 0. Default: 30 ms.
    """

    lines: "int"
    admit_within: "Seconds"
    step_down_after: "Seconds"
    step_up_after: "Seconds"
    max_step_up_after: "Seconds"
    retrain_after: "Seconds"


class PortEvent:
    """An input to a port."""

    @dataclass(frozen=True)
    class Frame:
        """The bytes are a frame from a line, at either speed. It may be damaged or padded.

        Attributes:
            line: The line that it concerns, from 0.
        """

        line: "int"

    @dataclass(frozen=True)
    class Damaged:
        """The layer below has lost something, as when FEC cannot correct a codeword.

        Attributes:
            line: The line that it concerns, from 0.
        """

        line: "int"

    @dataclass(frozen=True)
    class Signal:
        """A line's signal.

        Attributes:
            line: The line that it concerns, from 0.
            signal: The line's signal. It is lost when there is no light.
        """

        line: "int"
        signal: "Signal"

        if TYPE_CHECKING:
            def __init__(self, line: "int", signal: "Signal | str") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, signal=Signal)

    @dataclass(frozen=True)
    class Phy:
        """A report from a line's PHY. It is ignored while a command waits to be polled.

        Attributes:
            line: The line that it concerns, from 0.
            report: What the line's PHY has found.
        """

        line: "int"
        report: "AnyPhyReport"

    @dataclass(frozen=True)
    class Health:
        """A reading of a line's health, for pre-migration.

        Attributes:
            line: The line that it concerns, from 0.
            health: The reading, from 0 to 100.
        """

        line: "int"
        health: "float"

    @dataclass(frozen=True)
    class Limit:
        """A standing limit for a line. The port changes to the nearest profile within the limit,
        does so again after each training, and changes back when the limit is relaxed. If the
        peer's limit is stricter, the line settles at that limit.

        Attributes:
            line: The line that it concerns, from 0.
            limit: The highest rate and the weakest FEC. 65,535 Gb/s with FEC 0 lifts the limit.
        """

        line: "int"
        limit: "Profile"

    @dataclass(frozen=True)
    class Module:
        """The bytes are the serial number of a line's module, of which the first 16 are used. A
        different serial number starts training again.

        Attributes:
            line: The line that it concerns, from 0.
        """

        line: "int"

    @dataclass(frozen=True)
    class Stored:
        """The bytes are a line's snapshot from storage. Give it before the first transmission.

        Attributes:
            line: The line that it concerns, from 0.
        """

        line: "int"

    @dataclass(frozen=True)
    class WallClock:
        """A reading of the wall clock, which dates snapshots. Once is enough.

        Attributes:
            time: The time by a clock that survives reboots, from any fixed origin.
        """

        time: "float"

    @dataclass(frozen=True)
    class Timeout:
        """The time of the next timeout has come."""


AnyPortEvent = (
    PortEvent.Frame
    | PortEvent.Damaged
    | PortEvent.Signal
    | PortEvent.Phy
    | PortEvent.Health
    | PortEvent.Limit
    | PortEvent.Module
    | PortEvent.Stored
    | PortEvent.WallClock
    | PortEvent.Timeout
)


class PortOutput:
    """An output of a port."""

    @dataclass(frozen=True)
    class Phy:
        """Give this command to a line's PHY.

        Attributes:
            line: The line that it concerns.
            command: What the line's PHY is to do.
        """

        line: "int"
        command: "AnyPhyCommand"

    @dataclass(frozen=True)
    class Training:
        """Any other output of a line's trainer.

        Attributes:
            line: The line that it concerns.
            training: The output of the line's trainer. It is never a command for the PHY.
        """

        line: "int"
        training: "AnyTrainerOutput"

    @dataclass(frozen=True)
    class ProfileChanged:
        """A line has come up, or has changed its rate or FEC.

        Attributes:
            line: The line that it concerns.
            profile: The rate and FEC that both ends of the line run.
        """

        line: "int"
        profile: "Profile"

    @dataclass(frozen=True)
    class Admitted:
        """Traffic's share of a line has changed.

        Attributes:
            line: The line that it concerns.
            percent: The share of the line that traffic may have, from 0 to 100.
        """

        line: "int"
        percent: "int"

    @dataclass(frozen=True)
    class Candidate:
        """A line's state in pre-migration has changed. Turn on the transmitter of a line that is
        on standby. Either end may have picked it.

        Attributes:
            line: The line that it concerns.
            state: The line's state in pre-migration.
        """

        line: "int"
        state: "CandidateState"

    @dataclass(frozen=True)
    class Bound:
        """A path now takes another line.

        Attributes:
            path: The path that takes the line.
            line: The line that it concerns.
        """

        path: "Path"
        line: "int"

    @dataclass(frozen=True)
    class Link:
        """An output for the link as a whole.

        Attributes:
            link: The output of the link's switchover.
        """

        link: "AnySwitchoverOutput"


AnyPortOutput = (
    PortOutput.Phy
    | PortOutput.Training
    | PortOutput.ProfileChanged
    | PortOutput.Admitted
    | PortOutput.Candidate
    | PortOutput.Bound
    | PortOutput.Link
)


@dataclass(frozen=True)
class Gap:
    """A run of missing frames, as offsets from a status's `next`.

    Attributes:
        start: The first that is missing.
        end: One past the last.
    """

    start: "int"
    end: "int"


@dataclass(frozen=True)
class ApsState:
    """The APS state: an end's view of the paths, and its request. Each pair has the working path
    first.

    Attributes:
        switch_number: This number goes up with each switch that either end decides, and wraps.
            The later number wins.
        active: The path of that switch.
        cause: The reason for it.
        command: The command in force at this end.
        conditions: The paths as this end sees them.
        suspects: Which paths have begun to degrade, though perhaps not yet for long enough.
        holds: Whether this end blocks reversion to the working path.
    """

    switch_number: "int"
    active: "Path"
    cause: "Cause"
    command: "Command"
    conditions: "tuple[Condition, ...]"
    suspects: "tuple[bool, ...]"
    holds: "bool"

    if TYPE_CHECKING:
        def __init__(self, switch_number: "int", active: "Path | str", cause: "Cause | str", command: "Command | str", conditions: "tuple[Condition, ...]", suspects: "tuple[bool, ...]", holds: "bool") -> None: ...

    def __post_init__(self) -> None:
        name_members(self, active=Path, cause=Cause, command=Command)


@dataclass(frozen=True)
class Challenge:
    """A nonce: a value that an end has never used before.

    Attributes:
        boot_id: The end's boot ID.
        count: The count starts at 1, and goes up for each peer that the end has accepted. 0
            means no challenge.
    """

    boot_id: "int"
    count: "int"


@dataclass(frozen=True)
class HelloSettings:
    """What an end tells the other of its configuration.

    Attributes:
        link_id: The link ID, which must be the same at both ends.
        max_frame_len: The maximum frame length, which must be the same at both ends.
        window: How many frames the end can hold.
        is_revertive: Whether the end would go back to the working path.
        mode: Its mode, or none for retry alone.
    """

    link_id: "int"
    max_frame_len: "int"
    window: "int"
    is_revertive: "bool"
    mode: "Mode | None" = None

    if TYPE_CHECKING:
        def __init__(self, link_id: "int", max_frame_len: "int", window: "int", is_revertive: "bool", mode: "Mode | str | None" = None) -> None: ...

    def __post_init__(self) -> None:
        name_members(self, mode=Mode)


class ChangeStage(enum.Enum):
    """How far an end has got with a change of rate or FEC.

    Members:
        STOPPED: The sender has stopped: no ordinary frame follows under the old profile.
        AGREED: The sender has stopped, and has seen the peer stop with the same target.
        CHANGED: The sender runs the new profile, and has not yet received from the peer under
            it.
        RESUMED: The sender has received from the peer under the new profile.
    """

    STOPPED = 0
    AGREED = 1
    CHANGED = 2
    RESUMED = 3


class Body:
    """What a frame says."""

    @dataclass(frozen=True)
    class Data:
        """A frame of the layer above, which is its payload.

        Attributes:
            number: For data, the sequence number, which counts from 0 in each session and
                wraps. For a binding, a number that goes up with each change.
            wants_answer: Whether it asks for an answer.
        """

        number: "int"
        wants_answer: "bool"

    @dataclass(frozen=True)
    class Status:
        """An acknowledgement, with the receiver's room and any NACKs.

        Attributes:
            next: Every frame before this has arrived.
            unread: How many of the arrived frames the application has not yet read. They still
                occupy the window.
            is_full_status: Whether this is a request for a full status, or the answer to one. A
                full status lists all missing frames, even those listed before.
            gaps: Up to 16 runs of missing frames.
            poll_stamp: The stamp of the poll that it answers, if it answers one.
        """

        next: "int"
        unread: "int"
        is_full_status: "bool"
        gaps: "tuple[Gap, ...]"
        poll_stamp: "int | None" = None

    @dataclass(frozen=True)
    class Poll:
        """A request for a status. It is sent as the keepalive, and when the retransmission timer
        expires.

        Attributes:
            stamp: The clock of the sender of the poll or the test, which the answer echoes.
            sent: Every frame before this has been sent.
            is_full_status: Whether this is a request for a full status, or the answer to one. A
                full status lists all missing frames, even those listed before.
        """

        stamp: "int"
        sent: "int"
        is_full_status: "bool"

    @dataclass(frozen=True)
    class Aps:
        """An APS message.

        Attributes:
            serial: The serial number goes up with each change of what the message says, and
                wraps.
            confirms: The last serial heard from the other end.
            wants_answer: Whether it asks for an answer.
            state: The sender's APS state.
        """

        serial: "int"
        confirms: "int"
        wants_answer: "bool"
        state: "ApsState"

    @dataclass(frozen=True)
    class Hello:
        """A hello, which opens a session. An end accepts a peer that echoes its challenge.

        Attributes:
            challenge: The sender's challenge.
            echo: The last challenge that the sender heard.
            accepted: The challenge with which the sender's peer opened the present session, if
                it has one.
            wants_answer: Whether it asks for an answer.
            settings: The sender's settings.
        """

        challenge: "Challenge"
        echo: "Challenge"
        accepted: "Challenge"
        wants_answer: "bool"
        settings: "HelloSettings"

    @dataclass(frozen=True)
    class Training:
        """An end's whole state in training. It goes on the low-speed channel.

        Attributes:
            boot_id: The sender's boot ID.
            round: The round number goes up each time that either end starts training again, and
                wraps.
            progress: Twice the number of the sender's phase, and one more once it has finished
                that.
            capabilities: What the sender can run.
            ceiling: The highest rate that the sender will try in this round, in Gb/s.
            snapshot_gbps: The rate of a snapshot that the sender is willing to start from, or
                0.
            partner: The boot ID of the end that the sender has heard in this round.
        """

        boot_id: "int"
        round: "int"
        progress: "int"
        capabilities: "Capabilities"
        ceiling: "int"
        snapshot_gbps: "int"
        partner: "int | None" = None

    @dataclass(frozen=True)
    class Renegotiation:
        """One end's part in a change of rate or FEC.

        Attributes:
            change_number: This number counts the changes since training from 1, and wraps.
            stage: How far the sender has got with the change.
            target: What the sender would change to, or none to retrain.
        """

        change_number: "int"
        stage: "ChangeStage"
        target: "Profile | None" = None

        if TYPE_CHECKING:
            def __init__(self, change_number: "int", stage: "ChangeStage | str", target: "Profile | None" = None) -> None: ...

        def __post_init__(self) -> None:
            name_members(self, stage=ChangeStage)

    @dataclass(frozen=True)
    class Test:
        """A test of a line. Its payload is a copy of traffic, and is never delivered.

        Attributes:
            test_number: The test's number, which counts from 0 in each trial.
            stamp: The clock of the sender of the poll or the test, which the answer echoes.
        """

        test_number: "int"
        stamp: "int"

    @dataclass(frozen=True)
    class Verdict:
        """The far end's answer to a test.

        Attributes:
            stamp: The clock of the sender of the poll or the test, which the answer echoes.
            received: Tests of this trial that have come whole and in order.
            damaged: Frames that have come damaged since the first test.
        """

        stamp: "int"
        received: "int"
        damaged: "int"

    @dataclass(frozen=True)
    class Binding:
        """The assignment of the two paths to lines. If the ends differ, the greater binding
        wins.

        Attributes:
            number: For data, the sequence number, which counts from 0 in each session and
                wraps. For a binding, a number that goes up with each change.
            working: The working path's line.
            standby: The standby path's line.
            wants_answer: Whether it asks for an answer.
        """

        number: "int"
        working: "int"
        standby: "int"
        wants_answer: "bool"

    @dataclass(frozen=True)
    class Admission:
        """How much traffic an end is ready to receive on a line.

        Attributes:
            serial: The serial number goes up with each change of what the message says, and
                wraps.
            confirms: The last serial heard from the other end.
            percent: The share of the line's rate, from 0 to 100.
            wants_answer: Whether it asks for an answer.
        """

        serial: "int"
        confirms: "int"
        percent: "int"
        wants_answer: "bool"

    @dataclass(frozen=True)
    class Candidates:
        """The lines that an end is preparing, which the other end must turn on.

        Attributes:
            lease_ms: How long to keep the lines on, in milliseconds, unless the message is
                repeated.
            line_bits: 32 bytes with a bit for each line, from the lowest bit of the first.
        """

        lease_ms: "int"
        line_bits: "bytes"


AnyBody = (
    Body.Data
    | Body.Status
    | Body.Poll
    | Body.Aps
    | Body.Hello
    | Body.Training
    | Body.Renegotiation
    | Body.Test
    | Body.Verdict
    | Body.Binding
    | Body.Admission
    | Body.Candidates
)


@dataclass(frozen=True)
class Frame:
    """One frame, without its payload.

    Attributes:
        path: The path on which the sender believes that it sent the frame.
        step: The in-band rate command for the frame's line.
        session: The tag of the frame's session, training or trial. In a training frame, this is
            one more than the ID of the weakest FEC that the sender can receive with. In a hello, a
            binding or a list of candidates, it is 0.
        body: The frame's body.
    """

    path: "Path"
    step: "Step"
    session: "int"
    body: "AnyBody"

    if TYPE_CHECKING:
        def __init__(self, path: "Path | str", step: "Step | str", session: "int", body: "AnyBody") -> None: ...

    def __post_init__(self) -> None:
        name_members(self, path=Path, step=Step)


wire_len: Callable[[int], int] = (
    _native.function("scaleup_failover_wire_len")
)

retry_config_default: Callable[[Timers | str], RetryConfig] = (
    _native.function("scaleup_failover_retry_config_default")
)

retry_arena_len: Callable[[RetryConfig], int] = (
    _native.function("scaleup_failover_retry_arena_len")
)

retry_init: Callable[[int, RetryConfig, int], _native.Handle] = (
    _native.function("scaleup_failover_retry_init")
)

retry_send: Callable[[_native.Handle, Buffer | Iterable[int]], int] = (
    _native.function("scaleup_failover_retry_send")
)

retry_room: Callable[[_native.Handle], int] = (
    _native.function("scaleup_failover_retry_room")
)

retry_recv: Callable[[_native.Handle], bytes | None] = (
    _native.function("scaleup_failover_retry_recv")
)

retry_handle_event: Callable[[_native.Handle, Seconds, RetryEvent | str, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_failover_retry_handle_event")
)

retry_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], Transmit | None] = (
    _native.function("scaleup_failover_retry_poll_transmit")
)

retry_poll_output: Callable[[_native.Handle], AnyRetryOutput | None] = (
    _native.function("scaleup_failover_retry_poll_output")
)

retry_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_failover_retry_poll_timeout")
)

retry_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_failover_retry_stats")
)

retry_get_state: Callable[[_native.Handle], RetryState] = (
    _native.function("scaleup_failover_retry_get_state")
)

switchover_config_default: Callable[[Timers | str], SwitchoverConfig] = (
    _native.function("scaleup_failover_switchover_config_default")
)

switchover_arena_len: Callable[[SwitchoverConfig], int] = (
    _native.function("scaleup_failover_switchover_arena_len")
)

switchover_init: Callable[[int, SwitchoverConfig, int], _native.Handle] = (
    _native.function("scaleup_failover_switchover_init")
)

switchover_send: Callable[[_native.Handle, Buffer | Iterable[int]], int] = (
    _native.function("scaleup_failover_switchover_send")
)

switchover_room: Callable[[_native.Handle], int] = (
    _native.function("scaleup_failover_switchover_room")
)

switchover_recv: Callable[[_native.Handle], bytes | None] = (
    _native.function("scaleup_failover_switchover_recv")
)

switchover_command: Callable[[_native.Handle, Seconds, Command | str], None] = (
    _native.function("scaleup_failover_switchover_command")
)

switchover_freeze: Callable[[_native.Handle, Seconds, bool], None] = (
    _native.function("scaleup_failover_switchover_freeze")
)

switchover_handle_event: Callable[[_native.Handle, Seconds, AnySwitchoverEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_failover_switchover_handle_event")
)

switchover_poll_transmit: Callable[[_native.Handle, Seconds, Path | str, Buffer], Transmit | None] = (
    _native.function("scaleup_failover_switchover_poll_transmit")
)

switchover_poll_output: Callable[[_native.Handle], AnySwitchoverOutput | None] = (
    _native.function("scaleup_failover_switchover_poll_output")
)

switchover_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_failover_switchover_poll_timeout")
)

switchover_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_failover_switchover_stats")
)

switchover_get_state: Callable[[_native.Handle], SwitchoverState] = (
    _native.function("scaleup_failover_switchover_get_state")
)

probe_sequence: Callable[[Band | str], tuple[int, ...]] = (
    _native.function("scaleup_failover_probe_sequence")
)

snapshot_parse: Callable[[Buffer | Iterable[int]], Snapshot] = (
    _native.function("scaleup_failover_snapshot_parse")
)

snapshot_emit: Callable[[Snapshot], bytes] = (
    _native.function("scaleup_failover_snapshot_emit")
)

trainer_config_default: Callable[[Timers | str], TrainerConfig] = (
    _native.function("scaleup_failover_trainer_config_default")
)

trainer_arena_len: Callable[[TrainerConfig], int] = (
    _native.function("scaleup_failover_trainer_arena_len")
)

trainer_init: Callable[[int, TrainerConfig, int], _native.Handle] = (
    _native.function("scaleup_failover_trainer_init")
)

trainer_retrain: Callable[[_native.Handle], None] = (
    _native.function("scaleup_failover_trainer_retrain")
)

trainer_discard_snapshot: Callable[[_native.Handle], None] = (
    _native.function("scaleup_failover_trainer_discard_snapshot")
)

trainer_allow_fast: Callable[[_native.Handle, bool], None] = (
    _native.function("scaleup_failover_trainer_allow_fast")
)

trainer_handle_event: Callable[[_native.Handle, Seconds, AnyTrainerEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_failover_trainer_handle_event")
)

trainer_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], Transmit | None] = (
    _native.function("scaleup_failover_trainer_poll_transmit")
)

trainer_poll_output: Callable[[_native.Handle], AnyTrainerOutput | None] = (
    _native.function("scaleup_failover_trainer_poll_output")
)

trainer_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_failover_trainer_poll_timeout")
)

trainer_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_failover_trainer_stats")
)

trainer_agreement: Callable[[_native.Handle], Agreement | None] = (
    _native.function("scaleup_failover_trainer_agreement")
)

renegotiator_config_default: Callable[[Timers | str], RenegotiatorConfig] = (
    _native.function("scaleup_failover_renegotiator_config_default")
)

renegotiator_arena_len: Callable[[RenegotiatorConfig], int] = (
    _native.function("scaleup_failover_renegotiator_arena_len")
)

renegotiator_init: Callable[[int, RenegotiatorConfig], _native.Handle] = (
    _native.function("scaleup_failover_renegotiator_init")
)

renegotiator_start: Callable[[_native.Handle, Seconds, Agreement], None] = (
    _native.function("scaleup_failover_renegotiator_start")
)

renegotiator_stop: Callable[[_native.Handle], None] = (
    _native.function("scaleup_failover_renegotiator_stop")
)

renegotiator_request: Callable[[_native.Handle, Seconds, AnyRequest], None] = (
    _native.function("scaleup_failover_renegotiator_request")
)

renegotiator_handle_event: Callable[[_native.Handle, Seconds, AnyRenegotiatorEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_failover_renegotiator_handle_event")
)

renegotiator_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], Transmit | None] = (
    _native.function("scaleup_failover_renegotiator_poll_transmit")
)

renegotiator_poll_output: Callable[[_native.Handle], AnyRenegotiatorOutput | None] = (
    _native.function("scaleup_failover_renegotiator_poll_output")
)

renegotiator_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_failover_renegotiator_poll_timeout")
)

renegotiator_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_failover_renegotiator_stats")
)

renegotiator_get_state: Callable[[_native.Handle], RenegotiatorState] = (
    _native.function("scaleup_failover_renegotiator_get_state")
)

ramp_config_default: Callable[[], RampConfig] = (
    _native.function("scaleup_failover_ramp_config_default")
)

ramp_arena_len: Callable[[RampConfig], int] = (
    _native.function("scaleup_failover_ramp_arena_len")
)

ramp_init: Callable[[int, RampConfig], _native.Handle] = (
    _native.function("scaleup_failover_ramp_init")
)

ramp_restart: Callable[[_native.Handle], None] = (
    _native.function("scaleup_failover_ramp_restart")
)

ramp_measure: Callable[[_native.Handle, Seconds, float, int], None] = (
    _native.function("scaleup_failover_ramp_measure")
)

ramp_percent: Callable[[_native.Handle], int] = (
    _native.function("scaleup_failover_ramp_percent")
)

ramp_is_failing: Callable[[_native.Handle], bool] = (
    _native.function("scaleup_failover_ramp_is_failing")
)

planner_config_default: Callable[[Timers | str], PlannerConfig] = (
    _native.function("scaleup_failover_planner_config_default")
)

planner_arena_len: Callable[[PlannerConfig, int], int] = (
    _native.function("scaleup_failover_planner_arena_len")
)

planner_init: Callable[[int, PlannerConfig, int, int], _native.Handle] = (
    _native.function("scaleup_failover_planner_init")
)

planner_prepare: Callable[[_native.Handle, Seconds, int], None] = (
    _native.function("scaleup_failover_planner_prepare")
)

planner_release: Callable[[_native.Handle], None] = (
    _native.function("scaleup_failover_planner_release")
)

planner_best_ready: Callable[[_native.Handle], int | None] = (
    _native.function("scaleup_failover_planner_best_ready")
)

planner_health: Callable[[_native.Handle, int], Health | None] = (
    _native.function("scaleup_failover_planner_health")
)

planner_handle_event: Callable[[_native.Handle, Seconds, AnyPlannerEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_failover_planner_handle_event")
)

planner_poll_transmit: Callable[[_native.Handle, Seconds, int, Buffer | Iterable[int], Buffer], Transmit | None] = (
    _native.function("scaleup_failover_planner_poll_transmit")
)

planner_poll_output: Callable[[_native.Handle], AnyPlannerOutput | None] = (
    _native.function("scaleup_failover_planner_poll_output")
)

planner_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_failover_planner_poll_timeout")
)

planner_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_failover_planner_stats")
)

port_config_default: Callable[[Timers | str], PortConfig] = (
    _native.function("scaleup_failover_port_config_default")
)

port_arena_len: Callable[[PortConfig, SwitchoverConfig], int] = (
    _native.function("scaleup_failover_port_arena_len")
)

port_init: Callable[[int, PortConfig, SwitchoverConfig, TrainerConfig, RenegotiatorConfig, RampConfig, PlannerConfig, int], _native.Handle] = (
    _native.function("scaleup_failover_port_init")
)

port_send: Callable[[_native.Handle, Buffer | Iterable[int]], int] = (
    _native.function("scaleup_failover_port_send")
)

port_room: Callable[[_native.Handle], int] = (
    _native.function("scaleup_failover_port_room")
)

port_recv: Callable[[_native.Handle], bytes | None] = (
    _native.function("scaleup_failover_port_recv")
)

port_command: Callable[[_native.Handle, Seconds, Command | str], None] = (
    _native.function("scaleup_failover_port_command")
)

port_freeze: Callable[[_native.Handle, Seconds, bool], None] = (
    _native.function("scaleup_failover_port_freeze")
)

port_request: Callable[[_native.Handle, Seconds, int, AnyRequest], None] = (
    _native.function("scaleup_failover_port_request")
)

port_prepare: Callable[[_native.Handle, Seconds], None] = (
    _native.function("scaleup_failover_port_prepare")
)

port_release: Callable[[_native.Handle], None] = (
    _native.function("scaleup_failover_port_release")
)

port_migrate: Callable[[_native.Handle, Seconds], int] = (
    _native.function("scaleup_failover_port_migrate")
)

port_handle_event: Callable[[_native.Handle, Seconds, AnyPortEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_failover_port_handle_event")
)

port_poll_transmit: Callable[[_native.Handle, Seconds, int, Buffer], Transmit | None] = (
    _native.function("scaleup_failover_port_poll_transmit")
)

port_poll_output: Callable[[_native.Handle], AnyPortOutput | None] = (
    _native.function("scaleup_failover_port_poll_output")
)

port_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_failover_port_poll_timeout")
)

port_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_failover_port_stats")
)

port_active: Callable[[_native.Handle], int] = (
    _native.function("scaleup_failover_port_active")
)

port_profile: Callable[[_native.Handle, int], Profile | None] = (
    _native.function("scaleup_failover_port_profile")
)

port_get_state: Callable[[_native.Handle], SwitchoverState] = (
    _native.function("scaleup_failover_port_get_state")
)

frame_parse: Callable[[Buffer | Iterable[int]], tuple[Frame, bytes]] = (
    _native.function("scaleup_failover_frame_parse")
)

frame_emit: Callable[[Frame, Buffer | Iterable[int], Buffer], int] = (
    _native.function("scaleup_failover_frame_emit")
)
