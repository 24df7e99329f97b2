//! The counters that a switch keeps for a port.

use fec::Stats;

use super::check_len;
use super::codes::Name;
use crate::abi::prelude::*;

/// The entries of the error-bin histogram.
const BINS: usize = 34;

record! {
    /// The FEC decoding counters. They never decrease.
    "fec_stats" for Stats {
        /// All codewords: clean, corrected and uncorrectable.
        codewords: u64,
        /// Their bits, parity included.
        bits: u64,
        /// Codewords that had errors, and were corrected.
        corrected_codewords: u64,
        /// Symbols corrected. For the Fire and staircase codes, bits.
        corrected_symbols: u64,
        /// Bits corrected.
        corrected_bits: u64,
        /// Codewords that could not be corrected.
        uncorrectable_codewords: u64,
        /// An estimate of the wrong bits in the uncorrectable codewords, since no decoder can know
        /// the true number. Each codeword adds the fewest errors that defeat the code. A staircase
        /// block adds as many as it has at the BER limit.
        uncorrected_bits: u64,
        /// The error-bin histogram: entry i is the Reed-Solomon codewords in which i symbols were
        /// corrected. The last entry takes all higher counts too.
        bins: [u64; BINS] = |stats| core::array::from_fn(|bin| stats.bins()[bin]),
        /// The share of bits that arrived wrong. It reads low once many codewords fail. The three
        /// ratios are not set before the first codeword.
        pre_fec_ber: Option<f64> = |stats| stats.pre_fec_ber(),
        /// The share of bits that stayed wrong.
        post_fec_ber: Option<f64> = |stats| stats.post_fec_ber(),
        /// The share of codewords that failed.
        uncorrectable_ratio: Option<f64> = |stats| stats.uncorrectable_ratio(),
    }
}

/// The ratios are left out, since they follow from the counts.
impl FromC for Stats {
    fn from_c(c: &Self::C) -> Result<Self, Status> {
        let mut stats = Self::new();
        stats.codewords = c.codewords;
        stats.bits = c.bits;
        stats.corrected_codewords = c.corrected_codewords;
        stats.corrected_symbols = c.corrected_symbols;
        stats.corrected_bits = c.corrected_bits;
        stats.uncorrectable_codewords = c.uncorrectable_codewords;
        stats.uncorrected_bits = c.uncorrected_bits;
        stats.bins_mut().copy_from_slice(&c.bins);
        Ok(stats)
    }
}

struct Counters(Stats);

pub(super) const ARENA_LEN: usize = Arena::len_for::<Counters>(&[]);

machine! {
    /// Counts the codewords that you decode yourself.
    "fec_counters" for Counters;
}

functions! {
    //! The counters that a switch keeps for a port.

    /// Gives the length of the arena that counters need.
    fn scaleup_fec_counters_arena_len(len: Out<usize>) {
        len.set(&ARENA_LEN);
    }

    /// Builds counters in `arena`, all at zero.
    fn scaleup_fec_counters_init(arena[len]: Memory, counters: New<Counters>) {
        counters.build(arena, ARENA_LEN, |arena| Ok(arena.place()?.write(Counters(Stats::new()))))?;
    }

    /// Counts one codeword or staircase block, in which the given numbers of symbols and bits were
    /// corrected. A negative count of symbols means that it was uncorrectable.
    fn scaleup_fec_counters_record(
        counters: Mut<Counters>,
        code: In<Name>,
        symbols: In<i16>,
        bits: In<u16>,
    ) {
        counters.0.record_counts(code.code(), u16::try_from(symbols).ok().zip(Some(bits)));
    }

    /// Counts a batch, from the two arrays that scaleup_rs_codec_decode filled.
    fn scaleup_fec_counters_record_batch(
        counters: Mut<Counters>,
        code: In<Name>,
        symbols[symbols_len]: Slice<i8>,
        bits[bits_len]: Slice<u16>,
    ) {
        check_len(bits.len(), symbols.len())?;
        let code = code.code();
        for (&symbols, &bits) in symbols.iter().zip(bits) {
            counters.0.record_counts(code, u16::try_from(symbols).ok().zip(Some(bits)));
        }
    }

    /// Gives the counts.
    fn scaleup_fec_counters_stats(counters: Const<Counters>, stats: Out<Stats>) {
        stats.set(&counters.0);
    }

    /// Gives what was counted between two readings of the same counters.
    fn scaleup_fec_stats_since(later: Ref<Stats>, earlier: Ref<Stats>, interval: Out<Stats>) {
        interval.set(&later.since(&earlier));
    }
}
