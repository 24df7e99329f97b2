//! The names of the codes, and their sizes.

use fec::{Code, ReedSolomon};

use super::FEC_NOT_REED_SOLOMON;
use crate::abi::prelude::*;

pub(super) const MAX_WAYS: u8 = 16;

/// It is no `Code`, so that a program which uses only Reed-Solomon links no other tables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Name {
    Kp4,
    Kr4,
    Rs272_258,
    Rs544_492,
    Rs255_239,
    Fire,
    Staircase,
}

choice! {
    /// A code.
    "code" for Name {
        /// RS(544,514) of IEEE 802.3, for PAM4 lanes. It corrects 15 symbols of 10 bits.
        Kp4 = 0,
        /// RS(528,514) of IEEE 802.3, for NRZ lanes. It corrects 7 symbols of 10 bits.
        Kr4 = 1,
        /// The 25G Ethernet Consortium's low-latency code. It corrects 7 symbols of 10 bits.
        Rs272_258 = 2,
        /// A stronger code on KP4's field, from no known standard. It corrects 26 symbols of 10 bits.
        Rs544_492 = 3,
        /// The code of ITU-T G.709. It corrects 8 bytes.
        Rs255_239 = 4,
        /// The Fire code (2112,2080) of IEEE 802.3 Clause 74. It corrects a burst of 11 bits.
        Fire = 5,
        /// A staircase code from no standard. It corrects about 1% of the bits.
        Staircase = 6,
    }
}

impl Name {
    pub(super) const REED_SOLOMON: [Self; 5] =
        [Self::Kp4, Self::Kr4, Self::Rs272_258, Self::Rs544_492, Self::Rs255_239];

    pub(super) fn tables(self) -> Option<ReedSolomon> {
        match self {
            Self::Kp4 => Some(ReedSolomon::KP4),
            Self::Kr4 => Some(ReedSolomon::KR4),
            Self::Rs272_258 => Some(ReedSolomon::RS272_258),
            Self::Rs544_492 => Some(ReedSolomon::RS544_492),
            Self::Rs255_239 => Some(ReedSolomon::RS255_239),
            Self::Fire | Self::Staircase => None,
        }
    }

    pub(super) fn reed_solomon(self) -> Result<ReedSolomon, Status> {
        self.tables().ok_or(FEC_NOT_REED_SOLOMON)
    }

    pub(super) fn code(self) -> Code {
        let other = if self == Self::Fire { Code::FIRE } else { Code::STAIRCASE };
        self.tables().map_or(other, Code::reed_solomon)
    }

    pub(super) fn interleaved(self, ways: u8) -> Result<Code, Status> {
        if ways == 1 {
            return Ok(self.code());
        }
        let code = self.reed_solomon()?;
        Ok(with_ways!(ways, |WAYS| Code::interleaved(code.interleaved::<WAYS>())))
    }

    /// The reverse of [`interleaved`](Self::interleaved).
    pub(super) fn of(code: Code) -> (Self, u8) {
        for name in Self::REED_SOLOMON {
            if let Some(ways) = (1..=MAX_WAYS).find(|&ways| name.interleaved(ways) == Ok(code)) {
                return (name, ways);
            }
        }
        (if code == Code::FIRE { Self::Fire } else { Self::Staircase }, 1)
    }
}

record! {
    /// The sizes of a code.
    "fec_code_info" for Code {
        /// Such as rs544_514, rs544_514x2 if interleaved, fire2112_2080 or staircase.
        name: Text<24> = |code| Text::of(code),
        /// Bits in one codeword, whatever the interleaving. The staircase code's codeword is a block.
        codeword_bits: usize = |code| code.codeword_bits(),
        /// Bits of message in one codeword.
        message_bits: usize = |code| code.message_bits(),
        /// Parity bits for each message bit.
        overhead: f64 = |code| code.overhead(),
        /// Bytes that a stream sends for each codeword, or block of interleaved ones.
        wire_len: usize = |code| code.wire_len(),
        /// How many of the `wire_len` bytes carry a byte stream's data. Each further frame takes
        /// two of them.
        payload_len: usize = |code| code.payload_len(),
    }
}

functions! {
    //! The codes. Where a call takes `ways`, that is how many Reed-Solomon codewords are interleaved,
    //! from 1 to 16. It must be 1 for the other codes.

    /// Gives the sizes of a code.
    fn scaleup_fec_code_get_info(code: In<Name>, ways: In<u8>, info: Out<Code>) {
        info.set(&code.interleaved(ways)?);
    }

    /// Gives a light, a medium and a strong code, for a link that adapts to its BER.
    fn scaleup_fec_code_ladder(ladder: Out<List<Name, 8>>) {
        ladder.set(&List::of(Code::LADDER.iter().map(|&code| Name::of(code).0)));
    }
}
