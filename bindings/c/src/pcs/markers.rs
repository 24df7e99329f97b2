//! Alignment markers.

use fec::pcs::Rate;
use fec::pcs::markers::{self, BIP_LANES, Groups, Sighting};

use super::config::flows;
use super::lanes::bits_in;
use super::{build_stage, columns, ensure, stage_arena_len};
use crate::abi::prelude::*;

machine! {
    /// Makes the marker groups that start a Reed-Solomon message.
    "pcs_marker_groups" for Groups;
}

record! {
    /// A marker on a lane.
    "pcs_sighting" for Sighting {
        /// Its first bit.
        position: usize,
        /// The lane that it names.
        lane: usize,
    }
}

pub(super) fn check_pad(bits: u16) -> Result<u16, Status> {
    ensure(bits < 1 << 9, "the pad's first bits must be under 512").map(|()| bits)
}

pub(super) fn check_status(status: u8) -> Result<u8, Status> {
    ensure(status < 1 << 3, "the status must be under 8").map(|()| status)
}

functions! {
    //! Alignment markers: making them, and finding them on a lane. Positions count bits.

    /// Gives the marker of Clause 82 for a PCS lane at 40G or 100G.
    fn scaleup_pcs_marker_block(
        rate: In<Rate>,
        lane: In<usize>,
        bip: In<u8>,
        sync: Out<u8>,
        payload: Out<u64>,
    ) {
        let none = || BAD_ARGUMENT.because("the rate has no marker block for that lane");
        columns::give(markers::block(rate, lane, bip).ok_or_else(none)?, sync, payload);
    }

    /// Gives the bit-interleaved parity (BIP) of scrambled blocks. A marker carries the BIP of its
    /// lane's blocks, starting with the previous marker.
    fn scaleup_pcs_marker_bip(
        syncs[sync_count]: Slice<u8>,
        payloads[payload_count]: Slice<u64>,
        bip: Out<u8>,
    ) {
        bip.set(&columns::read(syncs, payloads)?.fold(0, |sum, block| sum ^ markers::bip(block)));
    }

    /// Finds the first whole marker that starts at `start` or later, and before `end`.
    fn scaleup_pcs_marker_find(
        rate: In<Rate>,
        bytes[len]: Slice<u8>,
        start: In<usize>,
        end: In<usize>,
        sighting: Out<Sighting>,
    ) or NONE {
        let end = end.min(bits_in(bytes)?);
        sighting.set(&markers::find(rate, bytes, start..end).ok_or(NONE)?);
    }

    /// Gives the lane whose marker starts at `position`. With no FEC, the marker must be exact but for
    /// its BIP. With FEC, a quarter of its nibbles may be wrong.
    fn scaleup_pcs_marker_identify(
        rate: In<Rate>,
        bytes[len]: Slice<u8>,
        position: In<usize>,
        lane: Out<usize>,
    ) or NONE {
        bits_in(bytes)?;
        lane.set(&markers::identify(rate, bytes, position).ok_or(NONE)?);
    }

    /// Gives the length of the arena that a marker generator needs.
    fn scaleup_pcs_marker_groups_arena_len(len: Out<usize>) {
        len.set(&stage_arena_len::<Groups>());
    }

    /// Builds a marker generator in `arena`. `flow` is 0, or 1 for the second flow of 800G.
    fn scaleup_pcs_marker_groups_init(
        arena[len]: Memory,
        rate: In<Rate>,
        flow: In<usize>,
        groups: New<Groups>,
    ) {
        ensure(flow < flows(rate), "the rate has no such flow")?;
        build_stage(groups, arena, Groups::new(rate, flow))?;
    }

    /// From 200G up, sets the first nine bits of the next pad. The pad is a free-running PRBS9, which
    /// starts with eight zeros and a one unless this is called.
    fn scaleup_pcs_marker_groups_set_pad(groups: Mut<Groups>, first_bits: In<u16>) {
        groups.set_pad(check_pad(first_bits)?);
    }

    /// From 200G up, sets the three status bits that end each group. They start as zero.
    fn scaleup_pcs_marker_groups_set_status(groups: Mut<Groups>, status: In<u8>) {
        groups.set_status(check_status(status)?);
    }

    /// Writes the next group to `buf`, which must hold SCALEUP_PCS_MAX_GROUP_LEN bytes, and gives its
    /// length in bits: a multiple of 257, or 0 with no FEC. Only 100G uses `bips`.
    fn scaleup_pcs_marker_groups_next(
        groups: Mut<Groups>,
        bips: Ref<[u8; BIP_LANES]>,
        buf[capacity]: SliceMut<u8>,
        bits: Out<usize>,
    ) {
        bits.set(&groups.next_group(&bips, buf.first_chunk_mut().ok_or(BUFFER_TOO_SMALL)?));
    }
}
