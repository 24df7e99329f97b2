//! The named Reed-Solomon codes, one word at a time.

use fec::{Correction, Corrections, Error};

use super::codes::Name;
use crate::abi::prelude::*;

pub(super) const MAX_PARITY: usize = 64;

/// The corrections of one codeword.
pub(super) type Fixes = List<Correction, MAX_PARITY>;

record! {
    /// One symbol that a decoder changed. The Fire code's symbols are single bits.
    "correction" for Correction {
        /// The symbol's index, where 0 is the first sent.
        position: u16 = |correction| correction.position() as u16,
        /// The received symbol XOR the right one.
        flipped: u16 = |correction| correction.flipped(),
    }
}

/// It borrows the result, since a move would copy it on the stack.
pub(super) fn hand_over(result: &Result<Corrections, Error>, out: Out<Fixes>) -> Result<(), Error> {
    let (found, list) = (result.as_ref().map_err(|error| *error)?, out.blank());
    found.iter().for_each(|correction| list.push(correction));
    Ok(())
}

functions! {
    //! The named Reed-Solomon codes. A word is its message and then its parity, with one symbol in
    //! each `uint16_t`, or packed as on the wire: each symbol and each byte fills from its least
    //! significant bit. A call that fails leaves the word as it was.

    /// Takes the start of `word` as the message, and overwrites the rest with parity.
    fn scaleup_rs_encode(code: In<Name>, word[len]: SliceMut<u16>) {
        code.reed_solomon()?.encode(word)?;
    }

    /// As scaleup_rs_encode, for a packed word. KP4's has 680 bytes, and its parity starts in
    /// mid-byte.
    fn scaleup_rs_encode_packed(code: In<Name>, word[len]: SliceMut<u8>) {
        code.reed_solomon()?.encode_packed(word)?;
    }

    /// Corrects `word` in place, or gives SCALEUP_FEC_UNCORRECTABLE. `erasures` lists the positions that
    /// are known to be bad, each of which costs half as much as an error. The corrections come in
    /// order of position.
    fn scaleup_rs_decode(
        code: In<Name>,
        word[len]: SliceMut<u16>,
        erasures[erasure_count]: Slice<usize>,
        corrections: Out<Fixes>,
    ) {
        hand_over(&code.reed_solomon()?.decode(word, erasures), corrections)?;
    }

    /// As scaleup_rs_decode, for a packed word. Positions still count symbols.
    fn scaleup_rs_decode_packed(
        code: In<Name>,
        word[len]: SliceMut<u8>,
        erasures[erasure_count]: Slice<usize>,
        corrections: Out<Fixes>,
    ) {
        hand_over(&code.reed_solomon()?.decode_packed(word, erasures), corrections)?;
    }
}
