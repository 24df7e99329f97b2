//! Lane distribution and bit multiplexing.

use fec::pcs::{Rate, lanes};

use crate::abi::prelude::*;

/// On a 32-bit processor, an array can have more bits than a position can count.
pub(super) fn bits_in(bytes: &[u8]) -> Result<usize, Status> {
    bytes.len().checked_mul(8).ok_or_else(|| BAD_ARGUMENT.because("the array is too long"))
}

functions! {
    //! Lane distribution and bit multiplexing. The lanes in one array have the same length, and lie
    //! one after another.

    /// Distributes the codewords of one stripe to the rate's lanes, `stripe_len` bytes to each.
    /// `symbols` is one codeword or, from 200G up, two whose symbols alternate. At 800G, flow 1's
    /// pair follows flow 0's.
    fn scaleup_pcs_lanes_distribute(
        rate: In<Rate>,
        symbols[symbol_count]: Slice<u16>,
        bytes[len]: SliceMut<u8>,
    ) {
        lanes::distribute(rate, symbols, bytes)?;
    }

    /// Collects the codewords of one stripe from the rate's lanes.
    fn scaleup_pcs_lanes_collect(
        rate: In<Rate>,
        bytes[len]: Slice<u8>,
        symbols[symbol_count]: SliceMut<u16>,
    ) {
        lanes::collect(rate, bytes, symbols)?;
    }

    /// Multiplexes the `count` lanes in `bytes` into one, taking a bit from each in turn, as a PMA
    /// does. The two arrays have the same length.
    fn scaleup_pcs_lanes_multiplex(
        bytes[len]: Slice<u8>,
        count: In<usize>,
        physical[physical_len]: SliceMut<u8>,
    ) {
        bits_in(bytes)?;
        lanes::multiplex(bytes, count, physical)?;
    }

    /// Splits one physical lane into `count` lanes. If it starts at another bit, they come out in
    /// another order, which a receiver sorts out.
    fn scaleup_pcs_lanes_demultiplex(
        physical[physical_len]: Slice<u8>,
        count: In<usize>,
        bytes[len]: SliceMut<u8>,
    ) {
        bits_in(physical)?;
        lanes::demultiplex(physical, count, bytes)?;
    }
}
