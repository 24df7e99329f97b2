"""The frames of failover, for sniffers and test benches."""

from .._generated import failover as _c
from .._generated.failover import (
    MAX_CONTROL_LEN,
    MAX_GAPS,
    MAX_PAYLOAD_LEN,
    MAX_TEST_LEN,
    OVERHEAD,
    AnyBody,
    ApsState,
    BadCrc,
    Body,
    Challenge,
    ChangeStage,
    Frame,
    Gap,
    HelloSettings,
    Malformed,
    Truncated,
    UnknownKind,
)
from .._inputs import octets
from .._values import Buffer

__all__ = [
    "AnyBody",
    "ApsState",
    "Body",
    "Challenge",
    "ChangeStage",
    "BadCrc",
    "Malformed",
    "Truncated",
    "UnknownKind",
    "Frame",
    "Gap",
    "HelloSettings",
    "MAX_CONTROL_LEN",
    "MAX_GAPS",
    "MAX_PAYLOAD_LEN",
    "MAX_TEST_LEN",
    "OVERHEAD",
    "emit",
    "parse",
]


def parse(data: Buffer) -> tuple[Frame, bytes]:
    """A frame and its payload, which is empty except for data and tests. Padding is ignored.

    Raises `Truncated`, `BadCrc`, `UnknownKind` or `Malformed`.
    """
    return _c.frame_parse(data)


def emit(frame: Frame, payload: Buffer = b"") -> bytes:
    """A frame's bytes, with its CRC. Only data and tests may have a payload."""
    payload = octets(payload)
    buf = bytearray(MAX_CONTROL_LEN + len(payload))
    return bytes(buf[: _c.frame_emit(frame, payload, buf)])
