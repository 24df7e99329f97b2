//! The rates, and the settings that both ends share.

use fec::pcs::{BlockTypes, Config, Rate};

use crate::abi::prelude::*;

choice! {
    /// An Ethernet rate with its FEC, which together fix the PCS.
    "pcs_rate" for Rate {
        /// 10GBASE-R, Clause 49: one lane, with no FEC and no markers.
        G10 = 0,
        /// 25GBASE-R with KR4, Clause 108: one lane.
        G25 = 1,
        /// 40GBASE-R, Clause 82: four lanes, with no FEC.
        G40 = 2,
        /// 100GBASE-R with KR4, Clause 91: four FEC lanes.
        G100 = 3,
        /// 100GBASE-R with KP4, Clause 91: four FEC lanes.
        G100Kp4 = 4,
        /// 100GBASE-R, Clause 82: twenty lanes, with no FEC.
        G100NoFec = 5,
        /// 200GBASE-R, Clause 119: two KP4 codewords on eight lanes.
        G200 = 6,
        /// 400GBASE-R, Clause 119: two KP4 codewords on sixteen lanes.
        G400 = 7,
        /// 800GBASE-R, Clause 172: two flows of 400G, on 32 lanes. No outside vector checks it.
        G800 = 8,
    }

    /// The control blocks that a PCS knows.
    "pcs_block_types" for BlockTypes {
        /// 10G and 25G: all fifteen. A frame or an ordered set may start in lane 0 or lane 4.
        Clause49 = 0,
        /// 40G and up: eleven. Everything starts in lane 0.
        Clause82 = 1,
    }
}

struct RateInfo(Rate);

record! {
    /// What follows from a rate.
    "pcs_rate_info" for RateInfo {
        /// Its short name, such as 400g or 100g-kp4.
        name: Text<16> = |info| Text::of(info.0.name()),
        /// The number of PCS lanes or, at 100G with FEC, of FEC lanes.
        lanes: usize = |info| info.0.lanes(),
        /// Bits per second on each lane.
        lane_bit_rate: u64 = |info| info.0.lane_bit_rate(),
        /// The symbols in a codeword: 544 for KP4, 528 for KR4, and 0 with no FEC.
        codeword_len: usize = |info| codeword_len(info.0),
        /// The codewords in a stripe: 2 at 200G and 400G, 4 at 800G, and otherwise 1.
        interleaving: usize = |info| info.0.interleaving(),
        /// The flows, which take blocks by turns: 2 at 800G, and otherwise 1.
        flows: usize = |info| flows(info.0),
        /// The control blocks that it uses.
        block_types: BlockTypes = |info| info.0.block_types(),
        /// Bytes on each lane in a stripe, the least that a transmitter writes. A stripe holds the
        /// interleaved codewords or, with no FEC, four blocks on each lane.
        stripe_len: usize = |info| info.0.stripe_len(),
        /// The most 66-bit blocks that a stripe takes. Markers displace some.
        stripe_blocks: usize = |info| stripe_blocks(info.0),
        /// Bytes, on all lanes together, that make a batch. Whole batches give the best speed.
        batch_len: usize = |info| info.0.batch_len(),
    }
}

settings! {
    /// The settings of a PCS transmitter or receiver.
    "pcs_config" for Config, from Config::new(Rate::G400), {
        /// The rate. The other defaults depend on it, so start from the defaults for that rate.
        rate: Rate,
        /// The distance between alignment markers, which must be the same at both ends. With FEC it
        /// counts codewords, and is a multiple of the interleaving. With no FEC it counts one lane's
        /// blocks, the marker included, and is at least 2. 10G ignores it. Default: the standard's.
        period: u32,
        /// How far into a period the transmitter starts, in the same unit. Default: 0, markers first.
        start_offset: u32,
        /// The scrambler's first state, in the low 58 bits. Bit 57 is the newest. Default: 58 ones.
        scrambler_seed: u64,
        /// The longest frame, in bytes without preamble or FCS: up to 16 MiB. Default: 16 KiB.
        max_frame_len: usize,
        /// The most bits by which a lane may lag behind another: up to 2^24. Whatever is set, the
        /// skew must be under half a period. Default: the standard's 180 ns, or 152 ns at 800G.
        max_skew: u32,
        /// Markers in a row that lock a lane: at least 1, which suits a short capture. Default: 2.
        markers_to_lock: u8,
        /// Bad markers in a row that unlock a lane: at least 1. Default: 5, or 4 with no FEC.
        bad_markers_to_unlock: u8,
        /// Uncorrectable codewords in a row that restart the search for markers: at least 1.
        /// Interleaved codewords are counted separately. Default: 3.
        failures_to_unlock: u8,
        /// With no FEC, valid sync headers in a row that give block lock: at least 1. Default: 64.
        headers_to_lock: u8,
    }
}

pub(super) fn codeword_len(rate: Rate) -> usize {
    rate.code().map_or(0, |code| code.n())
}

pub(super) fn flows(rate: Rate) -> usize {
    if rate == Rate::G800 { 2 } else { 1 }
}

pub(super) fn stripe_blocks(rate: Rate) -> usize {
    if rate.code().is_some() { 80 * rate.interleaving() } else { 4 * rate.lanes() }
}

functions! {
    //! Rates and settings.

    /// Gives the sizes that follow from `rate`.
    fn scaleup_pcs_describe_rate(rate: In<Rate>, info: Out<RateInfo>) {
        info.set(&RateInfo(rate));
    }

    /// Fills `config` with the standard's settings for `rate`. Pass `sizeof *config` as `size`.
    fn scaleup_pcs_config_default(config[size]: Defaults<Config>, rate: In<Rate>) {
        config.set(&Config::new(rate));
    }

    /// Gives the bits on each lane from one marker to the next, or SCALEUP_NONE at 10G.
    fn scaleup_pcs_config_period_bits(config: Ref<Config>, bits: Out<u64>) or NONE {
        config.check()?;
        bits.set(&config.period_bits().ok_or(NONE)?);
    }
}
