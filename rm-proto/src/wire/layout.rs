//! Bodies as bytes.

use zerocopy::big_endian::{U32, U64};
use zerocopy::{FromBytes, IntoBytes};

use super::body::PositionFields;
use super::*;

pub(super) const DATA: u8 = 0xe1;
const BEACON: u8 = 0xe2;
const NACK: u8 = 0xe3;
const QUERY: u8 = 0xe4;
const HOLDINGS: u8 = 0xe5;
const BLOCK: u8 = 0xe6;
pub(super) const IDLE: u8 = 0xe7;

const HAS_BASE: u8 = 1;
const IS_WHOLE: u8 = 2;
const WANTS_HOLDINGS: u8 = 4;

plain_data! {
    struct BeaconFields {
        flags: u8,
        strays: u8,
        size: U32,
        regions: U32,
        base: PositionFields,
        oldest: U64,
        sent: U64,
        queued: U64,
        positions: U64,
        content: U64,
        holding_count: u8,
    }
    struct QueryFields { to: u8, token: U32, scope: [u8; 2], start: U32, wanted: U64 }
    struct HoldingsFields { to: u8, token: U32 }
    struct BlockFields { to: u8, token: U32, same: U64, index: u8, is_last: u8, holding: Holding }
}

pub(super) fn parse(kind: u8, body: &[u8]) -> Result<Body<'_>, ParseError> {
    let body = match kind {
        DATA => data(body).map(Body::Data),
        BEACON => beacon(body),
        NACK => FromBytes::ref_from_bytes(body).ok().map(Body::Nack),
        QUERY => query(body),
        HOLDINGS => holdings(body),
        BLOCK => block(body),
        IDLE => Some(Body::Idle),
        _ => return Err(ParseError::UnknownKind(kind)),
    };
    body.ok_or(ParseError::Malformed)
}

pub(super) fn emit(header: Header, body: Body<'_>, buf: &mut [u8]) -> Result<usize, EmitError> {
    match body {
        Body::Data(Data { number, records }) => {
            write(header, DATA, U64::new(number), records.bytes(), buf)
        }
        Body::Beacon(beacon) => {
            write(header, BEACON, beacon_fields(beacon), beacon.holdings.as_bytes(), buf)
        }
        Body::Nack(gaps) => write(header, NACK, (), gaps.as_bytes(), buf),
        Body::Query(Query { to, token, scope, start, wanted, hashes }) => {
            let scope = match scope {
                Scope::Holdings => [0, 0],
                Scope::Shared => [1, 0],
                Scope::Owned(owner) => [2, owner.0],
            };
            let (token, start, wanted) = (token.into(), start.into(), wanted.into());
            let fields = QueryFields { to: to.0, token, scope, start, wanted };
            write(header, QUERY, fields, hashes.as_flattened(), buf)
        }
        Body::Holdings(Holdings { to, token, holdings }) => {
            let fields = HoldingsFields { to: to.0, token: token.into() };
            write(header, HOLDINGS, fields, holdings.as_bytes(), buf)
        }
        Body::Block(Block { to, token, same, index, is_last, holding, bytes }) => {
            let (token, same, is_last) = (token.into(), same.into(), is_last.into());
            let fields = BlockFields { to: to.0, token, same, index, is_last, holding };
            write(header, BLOCK, fields, bytes, buf)
        }
        Body::Idle => write(header, IDLE, (), &[], buf),
    }
}

#[inline]
pub(super) fn data(body: &[u8]) -> Option<Data<'_>> {
    let (number, records) = U64::read_from_prefix(body).ok()?;
    Some(Data { number: number.get(), records: Records::parse(records).ok()? })
}

fn beacon(body: &[u8]) -> Option<Body<'_>> {
    let (fields, rest) = BeaconFields::ref_from_prefix(body).ok()?;
    let (holdings, _) =
        <[Holding]>::ref_from_prefix_with_elems(rest, fields.holding_count.into()).ok()?;
    Some(Body::Beacon(Beacon {
        size: fields.size.get(),
        regions: fields.regions.get(),
        base: (fields.flags & HAS_BASE != 0).then_some(fields.base.into()),
        oldest: fields.oldest.get(),
        sent: fields.sent.get(),
        queued: fields.queued.get(),
        positions: fields.positions.get(),
        content: fields.content.get(),
        strays: fields.strays,
        is_whole: fields.flags & IS_WHOLE != 0,
        wants_holdings: fields.flags & WANTS_HOLDINGS != 0,
        holdings,
    }))
}

fn beacon_fields(beacon: Beacon<'_>) -> BeaconFields {
    let flag = |flag, is_set| if is_set { flag } else { 0 };
    BeaconFields {
        flags: flag(HAS_BASE, beacon.base.is_some())
            | flag(IS_WHOLE, beacon.is_whole)
            | flag(WANTS_HOLDINGS, beacon.wants_holdings),
        strays: beacon.strays,
        size: beacon.size.into(),
        regions: beacon.regions.into(),
        base: beacon.base.unwrap_or(Position::START).into(),
        oldest: beacon.oldest.into(),
        sent: beacon.sent.into(),
        queued: beacon.queued.into(),
        positions: beacon.positions.into(),
        content: beacon.content.into(),
        holding_count: beacon.holdings.len() as u8,
    }
}

fn query(body: &[u8]) -> Option<Body<'_>> {
    let (fields, hashes) = QueryFields::ref_from_prefix(body).ok()?;
    let scope = match fields.scope {
        [0, _] => Scope::Holdings,
        [1, _] => Scope::Shared,
        [2, owner] => Scope::Owned(NodeId(owner)),
        _ => return None,
    };
    let (token, start, wanted) = (fields.token.get(), fields.start.get(), fields.wanted.get());
    let query =
        Query { to: NodeId(fields.to), token, scope, start, wanted, hashes: hashes.as_chunks().0 };
    (hashes.len() == 8 * wanted.count_ones() as usize).then_some(Body::Query(query))
}

fn holdings(body: &[u8]) -> Option<Body<'_>> {
    let (fields, holdings) = HoldingsFields::ref_from_prefix(body).ok()?;
    let holdings = FromBytes::ref_from_bytes(holdings).ok()?;
    Some(Body::Holdings(Holdings { to: NodeId(fields.to), token: fields.token.get(), holdings }))
}

fn block(body: &[u8]) -> Option<Body<'_>> {
    let (fields, bytes) = BlockFields::ref_from_prefix(body).ok()?;
    Some(Body::Block(Block {
        to: NodeId(fields.to),
        token: fields.token.get(),
        same: fields.same.get(),
        index: Some(fields.index).filter(|&index| index < 64)?,
        is_last: fields.is_last != 0,
        holding: fields.holding,
        bytes,
    }))
}
