"""Link-level retry joined to protection switching. Cut a fibre, and no frame is lost.

Use `Retry` for one path, and `Switchover` for two. `Port` also trains its lines and finds their
best rate and FEC. Its parts work alone too: `Trainer`, `Renegotiator`, `Ramp` and `Planner`. `wire`
has the frames. There is no authentication, so use it on trusted links.

Here the working path goes dead halfway through, and the ends get no signal of the fault:

>>> from scaleup.failover import Path, Switchover, SwitchoverEvent
>>> a, b = Switchover(boot_id=1), Switchover(boot_id=2)
>>> now, sent, read = 0.0, 0, []
>>> while len(read) < 10:
...     if sent < 10:
...         sent = a.send(bytes([sent])) + 1
...     for sender, receiver in (a, b), (b, a):
...         sender.handle_event(now, SwitchoverEvent.Timeout())
...         for path in Path:
...             for frame in sender.transmits(now, path):
...                 if path is Path.STANDBY or len(read) < 5:
...                     receiver.handle_event(now, SwitchoverEvent.Frame(path), frame)
...     read += b.frames()
...     now = max(now, min(a.poll_timeout(), b.poll_timeout()))
>>> list(b"".join(read)), a.state.active
([0, 1, 2, 3, 4, 5, 6, 7, 8, 9], <Path.STANDBY: 1>)
"""

from .._generated.errors import BadArgument, BadSetting, WouldBlock
from .._generated.failover import (
    MAX_LANES,
    MAX_LINES,
    MAX_PAYLOAD_LEN,
    SNAPSHOT_LEN,
    Agreement,
    Alarms,
    AnyPhyCommand,
    AnyPhyReport,
    AnyPlannerEvent,
    AnyPlannerOutput,
    AnyPortEvent,
    AnyPortOutput,
    AnyRenegotiatorEvent,
    AnyRenegotiatorOutput,
    AnyRequest,
    AnyRetryOutput,
    AnySnapshotFault,
    AnySwitchoverEvent,
    AnySwitchoverOutput,
    AnyTrainerEvent,
    AnyTrainerOutput,
    BadCrc,
    Band,
    Busy,
    CandidateState,
    Capabilities,
    Cause,
    Command,
    Condition,
    Direction,
    Frozen,
    Health,
    Lane,
    LineDown,
    Malformed,
    Mode,
    NoneReady,
    NoSuchLine,
    Outranked,
    Path,
    PhyCommand,
    PhyReport,
    PlannerConfig,
    PlannerEvent,
    PlannerOutput,
    PortConfig,
    PortEvent,
    PortOutput,
    Profile,
    RampConfig,
    RenegotiatorConfig,
    RenegotiatorEvent,
    RenegotiatorOutput,
    RenegotiatorState,
    Request,
    Restart,
    RetryConfig,
    RetryEvent,
    RetryOutput,
    RetryState,
    Signal,
    Snapshot,
    SnapshotDamaged,
    SnapshotFault,
    SnapshotVersion,
    Stats,
    Step,
    SwitchoverConfig,
    SwitchoverEvent,
    SwitchoverOutput,
    SwitchoverState,
    Timers,
    TrainerConfig,
    TrainerEvent,
    TrainerOutput,
    Truncated,
    UnknownKind,
    Unsupported,
)
from . import wire
from ._planner import Planner
from ._port import LineFrame, Port
from ._ramp import Ramp
from ._renegotiator import Renegotiator
from ._retry import Retry
from ._snapshot import emit_snapshot, parse_snapshot
from ._switchover import Switchover
from ._trainer import Trainer, probe_sequence

__all__ = [
    "Agreement",
    "Alarms",
    "AnyPhyCommand",
    "AnyPhyReport",
    "AnyPlannerEvent",
    "AnyPlannerOutput",
    "AnyPortEvent",
    "AnyPortOutput",
    "AnyRenegotiatorEvent",
    "AnyRenegotiatorOutput",
    "AnyRequest",
    "AnyRetryOutput",
    "AnySnapshotFault",
    "AnySwitchoverEvent",
    "AnySwitchoverOutput",
    "AnyTrainerEvent",
    "AnyTrainerOutput",
    "BadArgument",
    "BadSetting",
    "Band",
    "CandidateState",
    "Capabilities",
    "Cause",
    "Command",
    "Condition",
    "Direction",
    "BadCrc",
    "Busy",
    "Frozen",
    "LineDown",
    "Malformed",
    "NoSuchLine",
    "NoneReady",
    "Outranked",
    "SnapshotDamaged",
    "SnapshotVersion",
    "Truncated",
    "UnknownKind",
    "Unsupported",
    "Health",
    "Lane",
    "LineFrame",
    "MAX_LANES",
    "MAX_LINES",
    "MAX_PAYLOAD_LEN",
    "Mode",
    "Path",
    "PhyCommand",
    "PhyReport",
    "Planner",
    "PlannerConfig",
    "PlannerEvent",
    "PlannerOutput",
    "Port",
    "PortConfig",
    "PortEvent",
    "PortOutput",
    "Profile",
    "Ramp",
    "RampConfig",
    "Renegotiator",
    "RenegotiatorConfig",
    "RenegotiatorEvent",
    "RenegotiatorOutput",
    "RenegotiatorState",
    "Request",
    "Restart",
    "Retry",
    "RetryConfig",
    "RetryEvent",
    "RetryOutput",
    "RetryState",
    "SNAPSHOT_LEN",
    "Signal",
    "Snapshot",
    "SnapshotFault",
    "Stats",
    "Step",
    "Switchover",
    "SwitchoverConfig",
    "SwitchoverEvent",
    "SwitchoverOutput",
    "SwitchoverState",
    "Timers",
    "Trainer",
    "TrainerConfig",
    "TrainerEvent",
    "TrainerOutput",
    "UNLIMITED",
    "WouldBlock",
    "emit_snapshot",
    "parse_snapshot",
    "probe_sequence",
    "wire",
]

UNLIMITED = Profile(gbps=0xFFFF, fec=0)
"""As a limit, it allows every rate and FEC."""
