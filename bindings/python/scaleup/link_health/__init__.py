"""Which optical link will fail, why, and what to do now.

`Monitor` works over hours to weeks, and `Index` over milliseconds. `Sender` and `Receiver` carry
many links' indices in a few bytes. `diagnose_congestion` reads a switch's counters.

Here a connector gathers dirt, and costs 0.5 dB more each day:

>>> from scaleup.link_health import Limits, Module, Monitor, MonitorOutput
>>> module = Module("serial number", rx_power_dbm=Limits(-11, -9, 4, 5))
>>> monitor = Monitor()
>>> start, hours = 1_800_000_000, range(5 * 24)
>>> monitor.handle_module(start, module)
>>> outputs = monitor.handle_columns(
...     [start + 3600 * hour for hour in hours],
...     rx_power_dbm=[-3 - hour / 48 for hour in hours],
... )
>>> for _, output in outputs:
...     match output:
...         case MonitorOutput.Alert(severity=severity, finding=finding):
...             print(severity.name, finding.text)
...         case MonitorOutput.MaintenanceRequested():
...             print("open a ticket")
INFO receive power is 1.1 dB under its baseline (warning at 1.5 dB)
WARNING receive power is 1.5 dB under its baseline (warning at 1.5 dB)
open a ticket
>>> monitor.diagnosis.cause.name, monitor.forecast.time_left // 86_400
('FIBRE', 11.0)
>>> after_reboot = Monitor()
>>> after_reboot.restore(monitor.save())
>>> after_reboot.handle_module(start + 5 * 86_400, module)
>>> after_reboot.band.name
'WARNING'
"""

from .._generated import link_health as _c
from .._generated.errors import BadArgument, BadSetting
from .._generated.link_health import (
    MAX_LANES,
    MAX_LINKS,
    MAX_PORTS,
    Action,
    Advice,
    AnyIndexOutput,
    AnyMonitorOutput,
    Band,
    BiasBaseline,
    BroadcastConfig,
    BroadcastStats,
    Cause,
    Change,
    CongestionConfig,
    CongestionFinding,
    Diagnosis,
    FecTier,
    Finding,
    Forecast,
    IndexConfig,
    IndexOutput,
    Kind,
    Limits,
    LinkStatus,
    MonitorConfig,
    MonitorOutput,
    Outage,
    Preset,
    Quantity,
    Ramp,
    Reading,
    ReceiverOutput,
    Severity,
    Stats,
    Summary,
    Terms,
    Tier,
    Trend,
    Trouble,
    Weights,
)
from . import wire
from ._broadcast import Receiver, Sender
from ._columns import Column, Columns
from ._congestion import Port, diagnose_congestion
from ._events import Values
from ._index import Index, preset_weights
from ._module import Module
from ._monitor import Monitor, TimedOutput

# In C, the names of all crates' errors must differ.
BadBaseline = _c.BadBaseline
DamagedHistory = _c.DamagedHistory
MalformedMessage = _c.MalformedMessage
NoSuchLane = _c.NoSuchLane
NoSuchLink = _c.NoSuchLink
NotHistory = _c.NotHistory
OtherModule = _c.OtherModule
TooManyLanes = _c.TooManyLanes
UnknownMessage = _c.UnknownMessage
UnknownVersion = _c.UnknownVersion

__all__ = [
    "MAX_LANES",
    "MAX_LINKS",
    "MAX_PORTS",
    "Action",
    "Advice",
    "AnyIndexOutput",
    "AnyMonitorOutput",
    "BadArgument",
    "BadBaseline",
    "BadSetting",
    "Band",
    "BiasBaseline",
    "BroadcastConfig",
    "BroadcastStats",
    "Cause",
    "Change",
    "Column",
    "Columns",
    "CongestionConfig",
    "CongestionFinding",
    "DamagedHistory",
    "Diagnosis",
    "FecTier",
    "Finding",
    "Forecast",
    "Index",
    "IndexConfig",
    "IndexOutput",
    "Kind",
    "Limits",
    "LinkStatus",
    "MalformedMessage",
    "Module",
    "Monitor",
    "MonitorConfig",
    "MonitorOutput",
    "NoSuchLane",
    "NoSuchLink",
    "NotHistory",
    "OtherModule",
    "Outage",
    "Port",
    "Preset",
    "Quantity",
    "Ramp",
    "Reading",
    "Receiver",
    "ReceiverOutput",
    "Sender",
    "Severity",
    "Stats",
    "Summary",
    "Terms",
    "Tier",
    "TimedOutput",
    "TooManyLanes",
    "Trend",
    "Values",
    "Trouble",
    "UnknownMessage",
    "UnknownVersion",
    "Weights",
    "diagnose_congestion",
    "preset_weights",
    "wire",
]
