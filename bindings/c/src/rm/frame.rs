//! Frames. A body is a struct of its fixed fields, and up to two lists that stay as wire bytes.

use rm_proto::wire::{
    self, Answer, Beacon, Data, Digests, Frame, Header, Item, ParseError, Progress, Query,
    Question, Reply, Version,
};
use rm_proto::{BootId, NodeId};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::abi::prelude::*;

/// A body with no lists.
type Body = wire::Body<'static>;

input! {
    /// Who sent a frame. There is no destination.
    "rm_header" for Header, from Header { source: NodeId(0), boot: BootId(0), serial: 0, hops: 0 }, {
        /// The ID of the node that made it.
        source: NodeId,
        /// That node's boot ID.
        boot_id(boot): BootId,
        /// The serial number goes up with each frame that the node sends, retransmissions included,
        /// and wraps.
        serial: u32,
        /// How many nodes of a ring have passed it on.
        hops: u8,
    }

    /// How far a node's own stream has got.
    "rm_progress" for Progress, from Progress { epoch: 0, base: None, oldest: 0, sent: 0, queued: 0 }, {
        /// The stream's epoch, as in a version.
        epoch: u32,
        /// The oldest frame that the node can retransmit.
        oldest: u64,
        /// Every frame before this has been sent.
        sent: u64,
        /// Every write that the node has made is in a frame before this.
        queued: u64,
        /// A version of an earlier boot that the stream includes.
        base: Option<Version>,
    }

    /// Mirrors with the same `versions` must have the same `content`.
    "rm_digests" for Digests, from Digests { versions: 0, content: 0 }, {
        /// A digest of the whole version vector.
        versions: u64,
        /// A digest of the memory.
        content: u64,
    }
}

tagged_input! {
    /// The fixed fields of a frame's body. Each kind says what its lists `items` and `extra` hold.
    /// A list that it does not name is empty.
    "rm_body" for Body {
        /// The frame's number in its stream, from 0 at each boot.
        number: u64,
        /// Whether the next frame is part of the same transaction.
        continues: bool,
        /// A reader acknowledges once it has this many frames more.
        ack_every: u16,
        /// This number goes up once in a beacon interval, and wraps.
        beacon_number: u16,
        /// The sender's bytes of memory.
        memory_size: u32,
        /// A hash of the regions, and of the wire format's version.
        regions_hash: u32,
        /// The highest ID that the sender has room for.
        last_id: NodeId,
        /// Identifies the timeline, which is the origin from which `clock` counts.
        timeline: u32,
        /// The sender's logical clock, in units of 64 ns. All its later writes have a greater one.
        clock: u64,
        /// A digest of the sender's version vector that stays the same while it follows live
        /// streams.
        vector_digest: u64,
        /// Asks each reader to acknowledge now.
        wants_acks: bool,
        /// Asks each node for a receipt with this token, unless it is 0.
        barrier: u16,
        /// The sender's stream, if it has written.
        stream: Option<Progress>,
        /// Digests of everything that the sender holds, unless it lacks writes or is copying.
        digests: Option<Digests>,
        /// The ID of the node that it is for.
        to: NodeId,
        /// A query's token, which its answers echo.
        token: u16,
        /// The newest serial that the asker has heard from the donor.
        heard: u32,
        /// The first ID of interest.
        first_id: NodeId,
        /// The revision of the donor's version vector.
        revision: u32,
        /// The number of the first block.
        first_block: u32,
        /// A bit for each block that is asked about, lowest first.
        wanted: [u8; 16],
        /// The ID at which to go on, if there are more entries.
        more: Option<NodeId>,
        /// A bit for each block that is the same at both nodes, lowest first.
        same: [u8; 16],
    } match {
        /// Writes and events. Its items are records.
        Data = 0 (number, continues, ack_every) <= Body::Data(Data { number, continues, ack_every, .. })
            => Body::Data(Data { number, continues, ack_every, records: empty()? }),
        /// A heartbeat, which also shows how far the node's stream has got. Its items are receipts.
        /// Its extra bytes have a bit for each node that it hears, lowest first.
        Beacon = 1 (
            beacon_number, memory_size, regions_hash, last_id, timeline, clock, vector_digest, wants_acks,
            barrier, stream, digests
        ) <= Body::Beacon(Beacon {
            number: beacon_number, size: memory_size, regions: regions_hash, last_id, timeline, time: clock,
            vector: vector_digest, wants_acks, barrier, stream, digests, ..
        }) => Body::Beacon(Beacon {
            number: beacon_number, size: memory_size, regions: regions_hash, last_id, timeline, time: clock,
            vector: vector_digest, wants_acks, barrier, stream, digests, hears: &[], receipts: &[],
        }),
        /// A reader's acknowledgements of the streams. Its items are acks, and its extra list has
        /// gaps.
        Status = 2 () <= Body::Status(_) => Body::Status(wire::Status::default()),
        /// Asks a donor for its version vector.
        VectorQuery = 3 (to, token, heard, first_id)
            <= Body::Query(Query { to, token, heard, question: Question::Vector { from: first_id } })
            => Body::Query(Query { to, token, heard, question: Question::Vector { from: first_id } }),
        /// Asks a donor for those of up to 128 blocks that differ. Its items are hashes of 8 bytes, one
        /// for each block that is wanted.
        BlocksQuery = 4 (to, token, heard, revision, first_block, wanted = wanted.to_le_bytes())
            <= Body::Query(Query {
                to, token, heard, question: Question::Blocks { revision, first: first_block, wanted, .. }
            })
            => Body::Query(Query { to, token, heard, question: Question::Blocks {
                revision, first: first_block, wanted: u128::from_le_bytes(wanted), hashes: &[],
            }}),
        /// A part of a donor's version vector. Its items are entries, in order of ID.
        Vector = 5 (to, token, revision, more)
            <= Body::Answer(Answer { to, token, reply: Reply::Vector { revision, more, .. } })
            => Body::Answer(Answer { to, token, reply: Reply::Vector { revision, more, entries: empty()? } }),
        /// The blocks of a donor's memory that differ. Its items are blocks.
        Blocks = 6 (to, token) <= Body::Answer(Answer { to, token, reply: Reply::Blocks(_) })
            => Body::Answer(Answer { to, token, reply: Reply::Blocks(empty()?) }),
        /// Ends the answer to a query for blocks.
        Summary = 7 (to, token, revision, same = same.to_le_bytes())
            <= Body::Answer(Answer { to, token, reply: Reply::Summary { revision, same } })
            => Body::Answer(Answer { to, token, reply: Reply::Summary { revision, same: u128::from_le_bytes(same) } }),
        /// A keepalive from a hub that has nothing to forward.
        Idle = 8 () <= Body::Idle => Body::Idle,
    }
}

fn empty<T: Item<'static>>() -> Result<wire::List<'static, T>, ParseError> {
    wire::List::parse(&[])
}

/// Items of a fixed length.
pub(super) fn array<T: FromBytes + Immutable>(bytes: &[u8]) -> Result<&[T], ParseError> {
    FromBytes::ref_from_bytes(bytes).map_err(|_| ParseError::Malformed)
}

/// Takes the lists `items` and `extra` out of a body.
fn split(body: wire::Body<'_>) -> Result<(Body, &[u8], &[u8]), Status> {
    let none = &[][..];
    Ok(match body {
        wire::Body::Data(data) => {
            (Body::Data(Data { records: empty()?, ..data }), data.records.bytes(), none)
        }
        wire::Body::Beacon(beacon) => {
            let fixed = Beacon { hears: &[], receipts: &[], ..beacon };
            (Body::Beacon(fixed), beacon.receipts.as_bytes(), beacon.hears)
        }
        wire::Body::Status(wire::Status { acks, gaps }) => {
            (Body::Status(wire::Status::default()), acks.as_bytes(), gaps.as_bytes())
        }
        wire::Body::Query(query) => {
            let (question, items) = match query.question {
                Question::Vector { from } => (Question::Vector { from }, none),
                Question::Blocks { revision, first, wanted, hashes } => (
                    Question::Blocks { revision, first, wanted, hashes: &[] },
                    hashes.as_flattened(),
                ),
                _ => return Err(super::RM_UNKNOWN_KIND),
            };
            (Body::Query(Query { question, ..query }), items, none)
        }
        wire::Body::Answer(answer) => {
            let (reply, items) = match answer.reply {
                Reply::Vector { revision, more, entries } => {
                    (Reply::Vector { revision, more, entries: empty()? }, entries.bytes())
                }
                Reply::Blocks(blocks) => (Reply::Blocks(empty()?), blocks.bytes()),
                Reply::Summary { revision, same } => (Reply::Summary { revision, same }, none),
                _ => return Err(super::RM_UNKNOWN_KIND),
            };
            (Body::Answer(Answer { reply, ..answer }), items, none)
        }
        wire::Body::Idle => (Body::Idle, none, none),
        _ => return Err(super::RM_UNKNOWN_KIND),
    })
}

/// Checks the lists, and puts them in a body.
#[inline(never)]
fn attach<'a>(body: &mut wire::Body<'a>, items: &'a [u8], extra: &'a [u8]) -> Result<(), Status> {
    if items.len().max(extra.len()) > wire::MAX_FRAME_LEN {
        return Err(wire::EmitError::TooLong.into());
    }
    match body {
        wire::Body::Beacon(beacon) => (beacon.receipts, beacon.hears) = (array(items)?, extra),
        wire::Body::Status(status) => (status.acks, status.gaps) = (array(items)?, array(extra)?),
        _ if !extra.is_empty() => {
            return Err(BAD_ARGUMENT.because("this kind of frame has no extra list"));
        }
        wire::Body::Data(data) => data.records = wire::List::parse(items)?,
        wire::Body::Query(Query { question: Question::Blocks { wanted, hashes, .. }, .. }) => {
            *hashes = array(items)?;
            if hashes.len() != wanted.count_ones() as usize {
                return Err(BAD_ARGUMENT.because("each block that is wanted needs one hash"));
            }
        }
        wire::Body::Answer(Answer { reply: Reply::Vector { entries, .. }, .. }) => {
            *entries = wire::List::parse(items)?
        }
        wire::Body::Answer(Answer { reply: Reply::Blocks(blocks), .. }) => {
            *blocks = wire::List::parse(items)?
        }
        _ if !items.is_empty() => {
            return Err(BAD_ARGUMENT.because("this kind of frame has no items"));
        }
        _ => {}
    }
    Ok(())
}

functions! {
    //! The frames of reflective memory, for sniffers and test benches.

    /// Checks a frame's length and CRC, which is all that a hub needs to pass it on. `frame_len` is
    /// its length without any padding.
    fn scaleup_rm_frame_parse(bytes[len]: Slice<u8>, header: Out<Header>, frame_len: Out<usize>) {
        let frame = Frame::parse(bytes)?;
        header.set(&frame.header);
        frame_len.set(&frame.bytes().len());
    }

    /// Checks a whole frame, and gives its body. The lists `items` and `extra` point into `bytes`. Read
    /// them with the parse function of their items.
    fn scaleup_rm_frame_parse_body(bytes[len]: Slice<u8>, body: Out<Body>, items: Out<Bytes>, extra: Out<Bytes>) {
        let parts = split(Frame::parse(bytes)?.body()?)?;
        body.set(&parts.0);
        items.set(&Bytes::of(parts.1));
        extra.set(&Bytes::of(parts.2));
    }

    /// Writes a frame, and gives its length. Make the lists `items` and `extra` with the emit function
    /// of their items, end to end. SCALEUP_RM_MAX_FRAME_LEN bytes are always enough for `buf`.
    fn scaleup_rm_frame_emit(
        header: Ref<Header>,
        body: Ref<Body>,
        items[items_len]: Slice<u8>,
        extra[extra_len]: Slice<u8>,
        buf[capacity]: SliceMut<u8>,
        len: Out<usize>,
    ) {
        let mut body: wire::Body<'_> = body;
        attach(&mut body, items, extra)?;
        len.set(&Frame::emit(header, body, buf)?);
    }
}
