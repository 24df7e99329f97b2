"""The codes of SFF-8024 and of VDM, and optical power in decibels."""

from .._generated import cmis as _c
from .._generated.cmis import Code, HostInterface, MediaInterface, Table, VdmType


def look_up(table: Table | str, code: int) -> Code:
    """An identifier, a connector or an extended compliance code."""
    return _c.look_up_code(table, code)


def host_interface(code: int) -> HostInterface:
    """An electrical interface to the host."""
    return _c.look_up_host_interface(code)


def host_speed_gbps(code: int, lanes: int) -> int | None:
    """The speed of an Ethernet or InfiniBand host interface with this number of lanes."""
    return _c.host_speed_gbps(code, lanes)


def media_interface(media_type: int, code: int) -> MediaInterface:
    """An interface to the fibre or cable. The media type is byte 85 of a CMIS module."""
    return _c.look_up_media_interface(media_type, code)


def vdm_type(code: int) -> VdmType:
    """What a VDM monitor measures."""
    return _c.look_up_vdm_type(code)


def mw_to_dbm(mw: float) -> float | None:
    """Milliwatts in dBm, or `None` for no light."""
    return _c.mw_to_dbm(mw)


def dbm_to_mw(dbm: float) -> float:
    """A power in milliwatts, from dBm."""
    return _c.dbm_to_mw(dbm)
