"""All that a module's memory says, decoded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from .._generated import cmis as _c
from .._generated.cmis import (
    Application,
    Checksum,
    Details,
    Identity,
    Lane,
    LaneDetails,
    Missing,
    NotCaptured,
    NotInModule,
    Observable,
    Performance,
    Spec,
    Summary,
)
from .._native import Handle

T = TypeVar("T")


@dataclass(frozen=True)
class CmisReport(Details):
    """What only a CMIS module has.

    Attributes:
        applications: Its applications, as far as they were captured.
        lanes: Each lane's data path, settings and diagnostics.
        vdm: Every VDM monitor whose descriptor was captured.
        vdm_missing: Why there is no VDM. It is `None` if the module advertises VDM.
        performance: The performance of its first media lane, if it is coherent.
    """

    applications: tuple[Application, ...]
    lanes: tuple[LaneDetails, ...]
    vdm: tuple[Observable, ...]
    vdm_missing: Missing | None
    performance: Performance | None


@dataclass(frozen=True)
class Report(Summary):
    """A module of any standard. A value that it lacks is `None`, and `missing` says why.

    Attributes:
        identity: Its vendor, part number, serial number and so on.
        checksums: Each of its checksums.
        lanes: Every lane that its memory has room for. `exists` tells which are real.
        cmis: States, applications, VDM and diagnostics, unless it is of an older standard.
    """

    identity: Identity
    checksums: tuple[Checksum, ...]
    lanes: tuple[Lane, ...]
    cmis: CmisReport | None


def each(get: Callable[[int], T | None], start: int = 0) -> tuple[T, ...]:
    """What `get` gives for each index, until that is `None`."""
    indices = count(start)
    return tuple(iter(lambda: get(next(indices)), None))


def report_of(module: Handle) -> Report:
    """Decodes all of a module."""
    summary = _c.module_summary(module)
    return Report(
        **vars(summary),
        identity=_c.module_identity(module),
        checksums=_c.module_checksums(module),
        lanes=each(lambda lane: _c.module_lane(module, lane)),
        cmis=_cmis_report_of(module) if summary.spec is Spec.CMIS else None,
    )


def _cmis_report_of(module: Handle) -> CmisReport:
    details = _c.module_details(module)
    try:
        vdm, vdm_missing = tuple(_observables(module)), None
    except NotInModule:
        vdm, vdm_missing = (), Missing.NOT_SUPPORTED
    except NotCaptured:
        vdm, vdm_missing = (), Missing.NOT_CAPTURED
    return CmisReport(
        **vars(details),
        applications=each(lambda number: _c.module_application(module, number), start=1),
        lanes=each(lambda lane: _c.module_lane_details(module, lane)),
        vdm=vdm,
        vdm_missing=vdm_missing,
        performance=_c.module_performance(module) if details.is_coherent else None,
    )


def _observables(module: Handle) -> Iterator[Observable]:
    cursor = 0
    while (found := _c.module_observable(module, cursor)) is not None:
        observable, cursor = found
        yield observable
