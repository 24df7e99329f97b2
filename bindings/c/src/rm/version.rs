//! The items of anti-entropy: entries of a version vector, and blocks with their stamps.

use rm_proto::wire::{
    self, Entry, History, Item, Layers, Partial, Precision, Stamp, Stamps, Version,
};
use rm_proto::{BootId, NodeId};
use zerocopy::IntoBytes;

use super::frame::array;
use super::items::{emit_fixed, first, first_fixed};
use crate::abi::prelude::*;

const NO_VERSION: Version = Version { boot: BootId(0), epoch: 0, next: 0 };

struct Run {
    start: u8,
    clock: u64,
    writer: NodeId,
    precision: Precision,
}

/// A block with no bytes, runs or mask.
enum Block {
    Shared { index: u8 },
    Owned { index: u8, older: u64, newer: u64, boot_hash: u32, root_hash: u16 },
}

choice! {
    /// How well a run's Lamport timestamp (stamp) describes its bytes.
    "rm_precision" for Precision {
        /// The bytes were all written with this stamp.
        Exact = 0,
        /// The bytes were written by the stamp's writer, at different times.
        Folded = 1,
        /// The bytes were written by different nodes, or some not at all.
        Mixed = 2,
    }
}

input! {
    /// A prefix of the stream of one boot of a node.
    "rm_version" for Version, from NO_VERSION, {
        /// The boot that made the stream.
        boot_id(boot): BootId,
        /// How often that boot has changed its writes outside the stream.
        epoch: u32,
        /// The number of the first frame that is not in the prefix.
        next: u64,
    }

    /// The lower bound in a version vector's entry: the writes of one node ID that a mirror holds
    /// completely.
    "rm_history" for History, from History::EMPTY, {
        /// The version of the boot that is alive, or that came last.
        head: Option<Version>,
        /// A version of an earlier boot that `head` is known to include.
        base: Option<Version>,
        /// A version of another boot that `head` is not known to include.
        fork: Option<Version>,
    }

    /// The upper bound in a version vector's entry: a version of which a mirror holds only some
    /// writes.
    "rm_partial" for Partial, from Partial { version: NO_VERSION, is_lost: false }, {
        /// The mirror has nothing of this boot that is later.
        version: Version,
        /// Whether the mirror has given up finding the rest.
        is_lost: bool,
    }

    /// One node ID's entry in a version vector.
    "rm_entry" for Entry, from Entry::default(), {
        /// The ID whose writes it is about.
        node: NodeId,
        /// No write in `whole` has a greater clock.
        clock: u64,
        /// The size of the largest memory that any boot of that ID has written to.
        memory_size(size): u32,
        /// The writes that the mirror holds completely.
        whole: History,
        /// Three places for versions of which copies have brought only parts.
        partials: [Option<Partial>; 3],
        /// A stream in which the mirror has skipped frames, and applied later ones.
        skipped: Option<Partial>,
    }

    /// Bytes of a shared block that have one Lamport timestamp. They end where the next run starts.
    "rm_run" for Run, from Run { start: 0, clock: 0, writer: NodeId(0), precision: Precision::Exact }, {
        /// Where in its block it starts.
        start: u8,
        /// The writer's clock, of up to 56 bits. It is 0 for bytes that nobody has written.
        clock: u64,
        /// The writer's ID.
        writer: NodeId,
        /// How precisely `clock` and `writer` describe the bytes.
        precision: Precision,
    }
}

tagged_input! {
    /// The fixed fields of one block of a donor's memory.
    "rm_block" for Block {
        /// Which of the query's blocks it is, from 0 to 127.
        index: u8,
        /// The clock of the last write by any earlier boot, of up to 56 bits.
        older: u64,
        /// The clock of the last write by the newest boot, of up to 56 bits.
        newer: u64,
        /// A hash of that boot's ID.
        boot_hash: u32,
        /// A hash of the boot that first wrote in the block.
        root_hash: u16,
    } match {
        /// Up to 256 bytes of shared memory. Its stamps are runs in order of address, the first at 0.
        Shared = 0 (index) <= Block::Shared { index } => Block::Shared { index },
        /// Up to 1,024 bytes of a region. Its stamps have a bit for each byte that the newest boot
        /// wrote, lowest first, and are empty if it wrote them all.
        Owned = 1 (index, older, newer, boot_hash, root_hash)
            <= Block::Owned { index, older, newer, boot_hash, root_hash }
            => Block::Owned { index, older, newer, boot_hash, root_hash },
    }
}

functions! {
    //! The items of anti-entropy, by which one node copies from another. They are read and written as
    //! other items are.

    /// Says whether all that is in `other` is in `version`.
    fn scaleup_rm_version_covers(version: Ref<Version>, other: Ref<Version>, covers: Out<bool>) {
        covers.set(&version.covers(other));
    }

    /// Says whether a mirror with this history is known to hold all of `version`.
    fn scaleup_rm_history_covers(history: Ref<History>, version: Ref<Version>, covers: Out<bool>) {
        covers.set(&history.covers(version));
    }

    /// Reads an entry of a version vector.
    fn scaleup_rm_entry_parse(list[list_len]: Slice<u8>, entry: Out<Entry>, len: Out<usize>) or NONE {
        entry.set(&first(list, len)?);
    }

    /// Writes an entry of a version vector.
    fn scaleup_rm_entry_emit(entry: Ref<Entry>, buf[capacity]: SliceMut<u8>, len: Out<usize>) {
        len.set(&entry.emit(buf)?);
    }

    /// Reads a block. `stamps` and `payload` point into `list`.
    fn scaleup_rm_block_parse(
        list[list_len]: Slice<u8>,
        block: Out<Block>,
        stamps: Out<Bytes>,
        payload: Out<Bytes>,
        len: Out<usize>,
    ) or NONE {
        let item: wire::Block<'_> = first(list, len)?;
        let (fixed, bytes) = match item.stamps {
            Stamps::Runs(runs) => (Block::Shared { index: item.index }, runs.as_bytes()),
            Stamps::Layers(Layers { older, newer, boot_hash, root_hash, mask }) => {
                (Block::Owned { index: item.index, older, newer, boot_hash, root_hash }, mask.unwrap_or_default())
            }
        };
        block.set(&fixed);
        stamps.set(&Bytes::of(bytes));
        payload.set(&Bytes::of(item.bytes));
    }

    /// Writes a block. A block that would not parse back to the same values gives
    /// SCALEUP_RM_MALFORMED.
    fn scaleup_rm_block_emit(
        block: Ref<Block>,
        stamps[stamps_len]: Slice<u8>,
        payload[payload_len]: Slice<u8>,
        buf[capacity]: SliceMut<u8>,
        len: Out<usize>,
    ) {
        let (index, stamps) = match block {
            Block::Shared { index } => (index, Stamps::Runs(array(stamps)?)),
            Block::Owned { index, older, newer, boot_hash, root_hash } => {
                let mask = (!stamps.is_empty()).then_some(stamps);
                (index, Stamps::Layers(Layers { older, newer, boot_hash, root_hash, mask }))
            }
        };
        let block = wire::Block { index, stamps, bytes: payload };
        let written = block.emit(buf)?;
        if wire::Block::split(&buf[..written]) != Some((block, &[])) {
            return Err(super::RM_MALFORMED.because("the block's index, stamps or length are out of range"));
        }
        len.set(&written);
    }

    /// Reads a run from the stamps of a shared block.
    fn scaleup_rm_run_parse(list[list_len]: Slice<u8>, run: Out<Run>, len: Out<usize>) or NONE {
        let item: wire::Run = first_fixed(list, len)?;
        let (clock, writer) = (item.stamp().clock(), item.stamp().writer());
        run.set(&Run { start: item.start() as u8, clock, writer, precision: item.precision() });
    }

    /// Writes a run.
    fn scaleup_rm_run_emit(run: Ref<Run>, buf[capacity]: SliceMut<u8>, len: Out<usize>) {
        if run.clock > Stamp::MAX_CLOCK {
            return Err(BAD_ARGUMENT.because("a clock has at most 56 bits"));
        }
        len.set(&emit_fixed(wire::Run::new(run.start, Stamp::new(run.clock, run.writer), run.precision), buf)?);
    }
}
