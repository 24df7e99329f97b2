//! What frames say.

use zerocopy::big_endian::{U32, U64};

use super::Records;
use crate::slots::plain_data;
use crate::{BootId, NodeId};

/// The kinds of frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Body<'a> {
    /// Writes and events.
    Data(Data<'a>),
    /// Says that a node is alive, and how far it has got.
    Beacon(Beacon<'a>),
    /// Asks for frames of data again.
    Nack(&'a [Gap]),
    /// Asks one node for what the asker lacks.
    Query(Query<'a>),
    /// Answers a query for holdings.
    Holdings(Holdings<'a>),
    /// Answers a query for memory.
    Block(Block<'a>),
    /// A hub with nothing to pass on shows that it is there. It goes no further than the cable.
    Idle,
}

/// One frame of a node's stream of writes and events.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Data<'a> {
    /// It counts from 0 at each boot.
    pub number: u64,
    /// In the order in which they were made.
    pub records: Records<'a>,
}

/// A place in the streams that one node ID has made. Of two, the greater is preferred.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// One more than that of the stream that it carries on from. 0 is no stream, or the remains of
    /// one that no node holds whole.
    pub generation: u32,
    /// The boot that made the stream.
    pub boot: BootId,
    /// The number of the next frame.
    pub next: u64,
}

impl Position {
    /// Nothing has been written.
    pub const START: Self = Self { generation: 0, boot: BootId(0), next: 0 };

    pub(crate) fn shares_stream(self, other: Self) -> bool {
        (self.generation, self.boot) == (other.generation, other.boot)
    }
}

/// What each node sends at intervals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Beacon<'a> {
    /// The bytes of memory.
    pub size: u32,
    /// A hash of the owned regions.
    pub regions: u32,
    /// What it held under its own ID when it first wrote, if it has.
    pub base: Option<Position>,
    /// The oldest frame that it can replay.
    pub oldest: u64,
    /// Every frame before this has been sent.
    pub sent: u64,
    /// Every frame before this holds writes that have been made.
    pub queued: u64,
    /// A digest of its positions in all streams.
    pub positions: u64,
    /// A digest of its shared memory.
    pub content: u64,
    /// It goes up, and wraps, when its shared memory may hold writes that no position accounts for.
    pub strays: u8,
    /// Whether its memory is just what its positions say.
    pub is_whole: bool,
    /// Asks each node to list its holding of this one.
    pub wants_holdings: bool,
    /// Those that were asked for, and those of streams whose writer is gone.
    pub holdings: &'a [Holding],
}

/// Asks a donor about up to 64 blocks, or for its holdings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Query<'a> {
    /// The donor.
    pub to: NodeId,
    /// To be echoed.
    pub token: u32,
    /// What is asked about.
    pub scope: Scope,
    /// The address of the first block, or the first node ID.
    pub start: u32,
    /// A bit for each block that is asked about, with the first as the lowest.
    pub wanted: u64,
    /// For each of those, XXH64 of the asker's copy, seeded with the token.
    pub hashes: &'a [[u8; 8]],
}

/// What a [`Query`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// How far the donor has got in each stream.
    Holdings,
    /// The memory that has no owner.
    Shared,
    /// The regions of one node.
    Owned(NodeId),
}

/// A donor's holdings, in order of node ID. [`Holding::MAX`] of them means that there may be more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Holdings<'a> {
    /// The asker.
    pub to: NodeId,
    /// The query's.
    pub token: u32,
    /// Those that are past the start.
    pub holdings: &'a [Holding],
}

/// One block of a donor's memory, and a list of those that need not be sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block<'a> {
    /// The asker.
    pub to: NodeId,
    /// The query's.
    pub token: u32,
    /// The blocks that are the same at both, as bits.
    pub same: u64,
    /// Which of the query's blocks this is.
    pub index: u8,
    /// Whether it ends the answer.
    pub is_last: bool,
    /// The donor's holding of the owner, or of itself for shared memory.
    pub holding: Holding,
    /// Owned bytes, or shared words and then their stamps. It is empty if no block differs.
    pub bytes: &'a [u8],
}

plain_data! {
    /// Frames of one node that another lacks.
    #[derive(PartialEq, Eq)]
    pub struct Gap { node: u8, first: U64, missing: U64 }

    /// How much of one node's writing another holds.
    #[derive(PartialEq, Eq)]
    pub struct Holding { node: u8, state: u8, position: PositionFields }

    #[derive(PartialEq, Eq)]
    pub struct PositionFields { generation: U32, boot: U64, next: U64 }
}

impl Gap {
    /// The most in a frame.
    pub const MAX: usize = 64;

    /// Bit `n` of `missing` stands for frame `first + n`. With none set, it asks for a beacon.
    pub fn new(node: NodeId, first: u64, missing: u64) -> Self {
        Self { node: node.0, first: first.into(), missing: missing.into() }
    }

    /// Whose frames they are.
    pub fn node(self) -> NodeId {
        NodeId(self.node)
    }

    /// Their numbers, in rising order.
    pub fn numbers(self) -> impl Iterator<Item = u64> {
        let missing = (0..64).filter(move |bit| self.missing.get() >> bit & 1 != 0);
        missing.map(move |bit| self.first.get().saturating_add(bit))
    }
}

impl Holding {
    /// The most in a frame.
    pub const MAX: usize = 48;

    /// A holding of `node`'s writes.
    pub fn new(node: NodeId, position: Position, state: HoldingState) -> Self {
        Self { node: node.0, state: state as u8, position: position.into() }
    }

    /// Whose writes they are.
    pub fn node(self) -> NodeId {
        NodeId(self.node)
    }

    /// How far the holder has got.
    pub fn position(self) -> Position {
        self.position.into()
    }

    /// What that means for its memory.
    pub fn state(self) -> HoldingState {
        match self.state {
            2 => HoldingState::Exact,
            1 => HoldingState::AtLeast,
            _ => HoldingState::Partial,
        }
    }

    pub(crate) fn is_whole(self) -> bool {
        self.state() != HoldingState::Partial
    }
}

/// Which of a node's writes a holder's memory shows, given its position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HoldingState {
    /// Not all of those before it.
    Partial,
    /// All of those, and in shared memory perhaps parts of later ones.
    AtLeast,
    /// All of those, and no others.
    Exact,
}

impl From<Position> for PositionFields {
    fn from(Position { generation, boot, next }: Position) -> Self {
        Self { generation: generation.into(), boot: boot.0.into(), next: next.into() }
    }
}

impl From<PositionFields> for Position {
    fn from(PositionFields { generation, boot, next }: PositionFields) -> Self {
        Self { generation: generation.get(), boot: BootId(boot.get()), next: next.get() }
    }
}
