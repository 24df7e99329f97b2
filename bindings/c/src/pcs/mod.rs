//! `fec::pcs`.

mod blocks;
mod columns;
mod config;
mod frames;
mod lanes;
mod markers;
mod pam4;
mod patterns;
mod probe;
mod receiver;
mod transmitter;

use fec::pcs::markers::{BIP_LANES, MAX_GROUP_LEN};
use fec::pcs::{Block, Config, Error, Rate, SendError, Word};

use crate::abi::prelude::*;

pub(crate) const MODULE: Module = Module {
    name: "pcs",
    prefix: "pcs_",
    doc: "The Ethernet PCS from 10G to 800G, and each of its stages alone. It is part of fec.\n\n\
        Bit 0 is always sent first: of a byte, a symbol, a sync header and a payload.\n\n\
        An MII word is 8 control flags and 64 bits of data, as TXC and TXD are, with lane 0 lowest. \
        A 66-bit block is a sync header and a payload. A 257-bit block is its first bit and the rest, \
        which is four numbers of 64 bits. A run of any of them is two arrays, one for each part.",
    constants: CONSTANTS,
    statuses: STATUSES,
    sections: &[
        config::SECTION,
        transmitter::SECTION,
        probe::SECTION,
        receiver::SECTION,
        frames::SECTION,
        blocks::SECTION,
        markers::SECTION,
        lanes::SECTION,
        pam4::SECTION,
        patterns::SECTION,
    ],
};

constants! {
    /// The length of an arena that holds a PCS transmitter of any rate, with the default settings.
    PCS_TRANSMITTER_ARENA_LEN = most_of_any_rate(|rate| transmitter::arena_len(&Config::new(rate)));
    /// The length of an arena that holds a PCS receiver of any rate, with the default settings.
    PCS_RECEIVER_ARENA_LEN = most_of_any_rate(|rate| receiver::arena_len(&Config::new(rate)));
    /// The length of an arena that holds a probe of any rate, for one stripe.
    PCS_PROBE_ARENA_LEN = most_of_any_rate(|rate| probe::arena_len(rate, 1));
    /// The length of an arena that holds a deframer for frames of up to 16 KiB.
    PCS_DEFRAMER_ARENA_LEN = frames::deframer_arena_len(16 << 10).next_multiple_of(1024);
    /// The length of an arena that holds a framer, an encoder, a decoder, a marker generator or a
    /// PRBS generator.
    PCS_STAGE_ARENA_LEN = STAGE_ARENA_LEN;
    /// The most lanes that a rate has.
    PCS_MAX_LANES = MAX_LANES;
    /// The PCS lanes at 100G, each of which has a bit-interleaved parity (BIP).
    PCS_BIP_LANES = BIP_LANES;
    /// The bytes that hold the longest marker group.
    PCS_MAX_GROUP_LEN = MAX_GROUP_LEN;
    /// A frame takes at most this many MII words more than an eighth of its length.
    PCS_FRAME_EXTRA_WORDS = 13;
    /// The PAM4 levels in one period of SSPRQ.
    PCS_SSPRQ_LEN = patterns::SSPRQ_LEN;
    /// The verdict on a word of the inner code that is a codeword.
    PCS_INNER_CLEAN = pam4::CLEAN.into();
    /// The verdict on a word of the inner code that has more than one wrong bit.
    PCS_INNER_UNCORRECTABLE = pam4::UNCORRECTABLE.into();
    /// The sync header of a data block: 0 is sent, and then 1.
    PCS_SYNC_DATA = Block::DATA.into();
    /// The sync header of a control block: 1 is sent, and then 0.
    PCS_SYNC_CONTROL = Block::CONTROL.into();
    /// The idle character, /I/.
    PCS_MII_IDLE = Word::I.into();
    /// The low-power idle character, /LI/.
    PCS_MII_LOW_POWER_IDLE = Word::LI.into();
    /// The start character, /S/.
    PCS_MII_START = Word::S.into();
    /// The terminate character, /T/.
    PCS_MII_TERMINATE = Word::T.into();
    /// The error character, /E/.
    PCS_MII_ERROR = Word::E.into();
    /// The character that opens a sequence ordered set, /Q/.
    PCS_MII_SEQUENCE = Word::Q.into();
    /// The character that opens a signal ordered set, /Fsig/.
    PCS_MII_SIGNAL = Word::FSIG.into();
}

statuses! {}

failures! {
    SendError { SendError::BufferFull => WOULD_BLOCK, _ => BAD_ARGUMENT }
    Error { Error::BufferFull { .. } => WOULD_BLOCK, _ => BAD_ARGUMENT }
}

const MAX_LANES: usize = Rate::G800.lanes();
const STAGE_ARENA_LEN: usize = 128;

fn most_of_any_rate(len: impl Fn(Rate) -> usize) -> usize {
    Rate::ALL.iter().copied().map(len).fold(0, usize::max).next_multiple_of(1024)
}

fn ensure(holds: bool, rule: &'static str) -> Result<(), Status> {
    holds.then_some(()).ok_or_else(|| BAD_ARGUMENT.because(rule))
}

/// The arena for a stage, which has no buffers.
const fn stage_arena_len<M: Machine>() -> usize {
    const { assert!(Arena::len_for::<M>(&[]) <= STAGE_ARENA_LEN) };
    Arena::len_for::<M>(&[])
}

fn build_stage<M: Machine>(new: New<M>, arena: Memory, stage: M) -> Result<(), Status> {
    new.build(arena, stage_arena_len::<M>(), |arena| Ok(arena.place()?.write(stage)))
}
