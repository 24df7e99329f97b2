"""Frames, and their bodies with the lists filled in."""

from dataclasses import dataclass
from typing import Self

from ..._generated import rm as _c
from ..._generated.rm import Ack, Entry, Gap, Header, Receipt
from ..._inputs import octets
from ..._values import Buffer
from ._items import (
    Event,
    OwnedBlock,
    SharedBlock,
    Write,
    emit_all,
    emit_block,
    emit_record,
    parse_all,
    parse_block,
    parse_record,
)

_HASH_LEN = 8


@dataclass(frozen=True)
class Data(_c.Body.Data):
    """One frame of a node's stream.

    Attributes:
        records: In the order in which they were made.
    """

    records: tuple[Write | Event, ...] = ()


@dataclass(frozen=True)
class Beacon(_c.Body.Beacon):
    """A heartbeat, which also shows how far the node's stream has got.

    Attributes:
        hears: A bit for each node that it hears, lowest first.
        receipts: Answers to other nodes' barriers.
    """

    hears: bytes = b""
    receipts: tuple[Receipt, ...] = ()


@dataclass(frozen=True)
class Status(_c.Body.Status):
    """A reader's acknowledgements of the writers' streams.

    Attributes:
        acks: Cumulative acknowledgements.
        gaps: Negative acknowledgements.
    """

    acks: tuple[Ack, ...] = ()
    gaps: tuple[Gap, ...] = ()


@dataclass(frozen=True)
class VectorQuery(_c.Body.VectorQuery):
    """Asks a donor for its version vector."""


@dataclass(frozen=True)
class BlocksQuery(_c.Body.BlocksQuery):
    """Asks a donor for those of up to 128 blocks that differ.

    Attributes:
        hashes: For each block that is wanted, a hash of the asker's copy in 8 bytes.
    """

    hashes: tuple[bytes, ...] = ()


@dataclass(frozen=True)
class Vector(_c.Body.Vector):
    """A part of a donor's version vector.

    Attributes:
        entries: In order of ID.
    """

    entries: tuple[Entry, ...] = ()


@dataclass(frozen=True)
class Blocks(_c.Body.Blocks):
    """The blocks of a donor's memory that differ.

    Attributes:
        blocks: The blocks, with their stamps.
    """

    blocks: tuple[SharedBlock | OwnedBlock, ...] = ()


@dataclass(frozen=True)
class Summary(_c.Body.Summary):
    """Ends the answer to a query for blocks."""


@dataclass(frozen=True)
class Idle(_c.Body.Idle):
    """A keepalive from a hub that has nothing to forward."""


Body = Data | Beacon | Status | VectorQuery | BlocksQuery | Vector | Blocks | Summary | Idle
"""What a frame can say."""


@dataclass(frozen=True)
class Frame:
    """A frame. `bytes(frame)` is its form on the wire, or raises `TooLong` or `Malformed`.

    Attributes:
        header: Who sent it.
        body: What it says.
    """

    header: Header
    body: Body

    @classmethod
    def parse(cls, data: Buffer) -> Self:
        """Reads a frame, and ignores any padding after it.

        Raises `BadLength`, `BadCrc`, `UnknownKind`, `Malformed` or `OtherFormat`.
        """
        data = octets(data)
        return cls(parse_header(data)[0], _with_lists(*_c.frame_parse_body(data)))

    def __bytes__(self) -> bytes:
        buf, (items, extra) = bytearray(_c.MAX_FRAME_LEN), _lists(self.body)
        return bytes(buf[: _c.frame_emit(self.header, self.body, items, extra, buf)])


def parse_header(data: Buffer) -> tuple[Header, int]:
    """The header of a frame of any kind, and the frame's length without padding.

    Raises `BadLength` or `BadCrc`.
    """
    return _c.frame_parse(data)


def _with_lists(fixed: _c.AnyBody, items: bytes, extra: bytes) -> Body:
    fields = vars(fixed)
    match fixed:
        case _c.Body.Data():
            return Data(**fields, records=parse_all(parse_record, items))
        case _c.Body.Beacon():
            return Beacon(**fields, hears=extra, receipts=parse_all(_c.receipt_parse, items))
        case _c.Body.Status():
            return Status(parse_all(_c.ack_parse, items), parse_all(_c.gap_parse, extra))
        case _c.Body.VectorQuery():
            return VectorQuery(**fields)
        case _c.Body.BlocksQuery():
            starts = range(0, len(items), _HASH_LEN)
            return BlocksQuery(**fields, hashes=tuple(items[at : at + _HASH_LEN] for at in starts))
        case _c.Body.Vector():
            return Vector(**fields, entries=parse_all(_c.entry_parse, items))
        case _c.Body.Blocks():
            return Blocks(**fields, blocks=parse_all(parse_block, items))
        case _c.Body.Summary():
            return Summary(**fields)
        case _c.Body.Idle():
            return Idle()


def _lists(body: Body) -> tuple[bytes, bytes]:
    match body:
        case Data():
            return emit_all(emit_record, body.records), b""
        case Beacon():
            return emit_all(_c.receipt_emit, body.receipts), body.hears
        case Status():
            return emit_all(_c.ack_emit, body.acks), emit_all(_c.gap_emit, body.gaps)
        case BlocksQuery():
            hashes = [octets(one) for one in body.hashes]
            if any(len(one) != _HASH_LEN for one in hashes):
                raise ValueError(f"hashes: expected {_HASH_LEN} bytes in each")
            return b"".join(hashes), b""
        case Vector():
            return emit_all(_c.entry_emit, body.entries), b""
        case Blocks():
            return emit_all(emit_block, body.blocks), b""
        case _:
            return b"", b""
