//! The items in the lists of data, beacons and status frames.

use rm_proto::NodeId;
use rm_proto::wire::{self, EmitError, EventKind, Item, ParseError};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::abi::prelude::*;

/// A record with no bytes.
type Record = wire::Record<'static>;

tagged_input! {
    /// A write or an event in a frame of data.
    "rm_record" for Record {
        /// The address of the first byte.
        address: u32,
        /// The writer's logical clock. For each byte, the write with the greatest clock and ID wins.
        clock: u64,
        /// The kind of network event, from 1 to 4.
        event_kind: EventKind,
        /// The application's data.
        data: u32,
        /// The ID of one node, or none for all but the sender.
        to: Option<NodeId>,
    } match {
        /// A write. Its payload is what is written.
        Write = 0 (address, clock) <= Record::Write { address, clock, .. }
            => Record::Write { address, clock, bytes: &[] },
        /// A network event. It has no payload.
        Event = 1 (event_kind, data, to) <= Record::Event { kind: event_kind, to, data }
            => Record::Event { kind: event_kind, to, data },
    }
}

#[derive(Default)]
struct Ack {
    node: NodeId,
    next: u64,
    is_trailing: bool,
}

#[derive(Default)]
struct Gap {
    node: NodeId,
    heard: u32,
    first: u64,
    count: u16,
}

#[derive(Default)]
struct Receipt {
    node: NodeId,
    token: u16,
    next: u64,
}

input! {
    /// A cumulative acknowledgement of one node's stream.
    "rm_ack" for Ack, from Ack::default(), {
        /// The writer's ID.
        node: NodeId,
        /// The first frame that is not acknowledged. Only the low 31 bits are sent.
        next: u64,
        /// Whether the reader needs a copy. If so, the ack says only that the frame before `next`
        /// has arrived.
        is_trailing: bool,
    }

    /// A negative acknowledgement: frames of one node that a reader lacks.
    "rm_gap" for Gap, from Gap::default(), {
        /// The writer's ID.
        node: NodeId,
        /// The newest serial that has come from the writer.
        heard: u32,
        /// The first frame. Only the low 32 bits are sent.
        first: u64,
        /// How many frames. 0 asks for a beacon.
        count: u16,
    }

    /// The answer to a barrier.
    "rm_receipt" for Receipt, from Receipt::default(), {
        /// The ID of the node that asked.
        node: NodeId,
        /// Its barrier's token.
        token: u16,
        /// The first of its frames that the sender does not hold.
        next: u64,
    }
}

/// The first item of a list, and its length.
pub(super) fn first<'a, T: Item<'a>>(list: &'a [u8], len: Out<usize>) -> Result<T, Status> {
    if list.is_empty() {
        return Err(NONE);
    }
    let (item, rest) = T::split(list).ok_or(ParseError::Malformed)?;
    len.set(&(list.len() - rest.len()));
    Ok(item)
}

/// As `first`, for items of a fixed length.
pub(super) fn first_fixed<T: FromBytes>(list: &[u8], len: Out<usize>) -> Result<T, Status> {
    if list.is_empty() {
        return Err(NONE);
    }
    let (item, _) = T::read_from_prefix(list).map_err(|_| ParseError::Malformed)?;
    len.set(&size_of::<T>());
    Ok(item)
}

pub(super) fn emit_fixed<T: IntoBytes + Immutable>(
    item: T,
    buf: &mut [u8],
) -> Result<usize, EmitError> {
    let needed = size_of::<T>();
    item.write_to_prefix(buf).map(|()| needed).map_err(|_| EmitError::BufferTooSmall { needed })
}

functions! {
    //! The items in a frame's lists. Each parse function reads the first item of `list` and gives its
    //! length, or SCALEUP_NONE if the list is empty. Each emit function writes one item and gives its
    //! length.

    /// Reads a record. `payload` points into `list`.
    fn scaleup_rm_record_parse(
        list[list_len]: Slice<u8>,
        record: Out<Record>,
        payload: Out<Bytes>,
        len: Out<usize>,
    ) or NONE {
        let (fixed, bytes) = match first(list, len)? {
            wire::Record::Write { address, clock, bytes } => (Record::Write { address, clock, bytes: &[] }, bytes),
            wire::Record::Event { kind, to, data } => (Record::Event { kind, to, data }, &[][..]),
            _ => return Err(super::RM_MALFORMED),
        };
        record.set(&fixed);
        payload.set(&Bytes::of(bytes));
    }

    /// Writes a record.
    fn scaleup_rm_record_emit(
        record: Ref<Record>,
        payload[payload_len]: Slice<u8>,
        buf[capacity]: SliceMut<u8>,
        len: Out<usize>,
    ) {
        let record = match record {
            Record::Write { address, clock, .. } => wire::Record::Write { address, clock, bytes: payload },
            event if payload.is_empty() => event,
            _ => return Err(BAD_ARGUMENT.because("an event has no payload")),
        };
        len.set(&record.emit(buf)?);
    }

    /// Reads an ack. Its `next` has only the low 31 bits.
    fn scaleup_rm_ack_parse(list[list_len]: Slice<u8>, ack: Out<Ack>, len: Out<usize>) or NONE {
        let item: wire::Ack = first_fixed(list, len)?;
        // The number nearest to the middle of the range is the bits as they were sent.
        ack.set(&Ack { node: item.node(), next: item.next(1 << 30), is_trailing: item.is_trailing() });
    }

    /// Writes an ack.
    fn scaleup_rm_ack_emit(ack: Ref<Ack>, buf[capacity]: SliceMut<u8>, len: Out<usize>) {
        let new = if ack.is_trailing { wire::Ack::trailing } else { wire::Ack::new };
        len.set(&emit_fixed(new(ack.node, ack.next), buf)?);
    }

    /// Gives all bits of an ack's `next`, from any `recent` frame number of that stream.
    fn scaleup_rm_ack_widen(ack: Ref<Ack>, recent: In<u64>, next: Out<u64>) {
        next.set(&wire::Ack::new(ack.node, ack.next).next(recent));
    }

    /// Reads a gap. Its `first` has only the low 32 bits.
    fn scaleup_rm_gap_parse(list[list_len]: Slice<u8>, gap: Out<Gap>, len: Out<usize>) or NONE {
        let item: wire::Gap = first_fixed(list, len)?;
        let numbers = item.numbers(1 << 31);
        let count = (numbers.end - numbers.start) as u16;
        gap.set(&Gap { node: item.node(), heard: item.heard(), first: numbers.start, count });
    }

    /// Writes a gap.
    fn scaleup_rm_gap_emit(gap: Ref<Gap>, buf[capacity]: SliceMut<u8>, len: Out<usize>) {
        len.set(&emit_fixed(wire::Gap::new(gap.node, gap.heard, gap.first, gap.count), buf)?);
    }

    /// Gives all bits of a gap's `first`, from any `recent` frame number of that stream.
    fn scaleup_rm_gap_widen(gap: Ref<Gap>, recent: In<u64>, first: Out<u64>) {
        first.set(&wire::Gap::new(gap.node, gap.heard, gap.first, gap.count).numbers(recent).start);
    }

    /// Reads a receipt.
    fn scaleup_rm_receipt_parse(list[list_len]: Slice<u8>, receipt: Out<Receipt>, len: Out<usize>) or NONE {
        let item: wire::Receipt = first_fixed(list, len)?;
        receipt.set(&Receipt { node: item.node(), token: item.token(), next: item.next() });
    }

    /// Writes a receipt.
    fn scaleup_rm_receipt_emit(receipt: Ref<Receipt>, buf[capacity]: SliceMut<u8>, len: Out<usize>) {
        len.set(&emit_fixed(wire::Receipt::new(receipt.node, receipt.token, receipt.next), buf)?);
    }
}
