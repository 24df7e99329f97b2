//! Test patterns.

use fec::pcs::pam4;
use fec::pcs::prbs::{self, Pattern, Prbs};

use super::lanes::bits_in;
use super::{build_stage, ensure, stage_arena_len};
use crate::abi::prelude::*;

pub(super) const SSPRQ_LEN: usize = 65_535;

machine! {
    /// A generator of a pseudo-random bit sequence (PRBS).
    "pcs_prbs" for Prbs;
}

choice! {
    /// A pseudo-random bit sequence of IEEE 802.3.
    "pcs_pattern" for Pattern {
        /// 1 + x^5 + x^9.
        Prbs9 = 0,
        /// 1 + x + x^2 + x^12 + x^13.
        Prbs13 = 1,
        /// 1 + x^28 + x^31, inverted.
        Prbs31 = 2,
    }
}

fn next_bit(prbs: &mut Prbs) -> bool {
    prbs.next() == Some(true)
}

functions! {
    //! Test patterns: pseudo-random bit sequences (PRBS), their PAM4 forms, and SSPRQ.

    /// Gives the cells of a pattern's shift register. It repeats after 2^cells - 1 bits.
    fn scaleup_pcs_pattern_cells(pattern: In<Pattern>, cells: Out<u32>) {
        cells.set(&pattern.cells());
    }

    /// Counts the wrong bits from bit `start` to before bit `end`. The checker locks to the first
    /// bits, one for each cell, and these must be right. The call gives SCALEUP_NONE if there are
    /// too few bits, or if they come from a stuck line.
    fn scaleup_pcs_pattern_count_errors(
        pattern: In<Pattern>,
        bytes[len]: Slice<u8>,
        start: In<usize>,
        end: In<usize>,
        errors: Out<u64>,
    ) or NONE {
        let bits = (start..end.min(bits_in(bytes)?)).map(|bit| bytes[bit / 8] >> (bit % 8) & 1 == 1);
        errors.set(&pattern.count_errors(bits).ok_or(NONE)?);
    }

    /// Gives the length of the arena that a PRBS generator needs.
    fn scaleup_pcs_prbs_arena_len(len: Out<usize>) {
        len.set(&stage_arena_len::<Prbs>());
    }

    /// Builds a generator in `arena`. Bit i of `seed` is cell i of the shift register, and cell 0 is
    /// the newest. Higher bits are ignored. A seed of zero gives a constant.
    fn scaleup_pcs_prbs_init(
        arena[len]: Memory,
        pattern: In<Pattern>,
        seed: In<u32>,
        prbs: New<Prbs>,
    ) {
        build_stage(prbs, arena, Prbs::new(pattern, seed))?;
    }

    /// Builds the generator that starts with the low bits of `first_bits`, one for each cell.
    fn scaleup_pcs_prbs_init_starting_with(
        arena[len]: Memory,
        pattern: In<Pattern>,
        first_bits: In<u32>,
        prbs: New<Prbs>,
    ) {
        build_stage(prbs, arena, Prbs::starting_with(pattern, first_bits))?;
    }

    /// Fills `bytes` with the next bits, eight to each, as on a lane.
    fn scaleup_pcs_prbs_read(prbs: Mut<Prbs>, bytes[len]: SliceMut<u8>) {
        bytes.fill_with(|| (0..8).fold(0, |byte, bit| byte | u8::from(next_bit(prbs)) << bit));
    }

    /// Fills `bits` with the next bits, one to each byte.
    fn scaleup_pcs_prbs_bits(prbs: Mut<Prbs>, bits[count]: SliceMut<u8>) {
        bits.fill_with(|| next_bit(prbs).into());
    }

    /// Fills `levels` with the pattern's PAM4 form, such as PRBS13Q: each two bits as one Gray-coded
    /// level.
    fn scaleup_pcs_prbs_levels(prbs: Mut<Prbs>, levels[count]: SliceMut<u8>) {
        levels.fill_with(|| pam4::level([next_bit(prbs), next_bit(prbs)]));
    }

    /// Fills `levels` with the start of the short stress pattern random quaternary (SSPRQ), up to its
    /// whole period of SCALEUP_PCS_SSPRQ_LEN.
    fn scaleup_pcs_ssprq(levels[count]: SliceMut<u8>) {
        ensure(levels.len() <= SSPRQ_LEN, "SSPRQ has 65,535 levels")?;
        let mut pattern = prbs::ssprq();
        levels.fill_with(|| pattern.next().unwrap_or(0));
    }
}
