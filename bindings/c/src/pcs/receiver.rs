//! The PCS receiver.

use fec::pcs::markers::BIP_LANES;
use fec::pcs::{self, Config, LaneStats, Lock, Loss, Output, Source, Stage, Stats};

use super::{MAX_LANES, columns, ensure};
use crate::abi::prelude::*;

type Receiver = pcs::Receiver<&'static mut [u8]>;

machine! {
    /// Turns the bits of the lanes back into frames, MII words or 66-bit blocks.
    "pcs_receiver" for Receiver;
}

enum Event {
    Bytes(usize),
    End,
}

tagged_input! {
    /// What has happened on a receiver's inputs.
    "pcs_event" for Event {
        /// The input's number, from 0.
        input: usize,
    } match {
        /// Any number of bytes came on one input.
        Bytes = 0 (input) <= Event::Bytes(input) => Event::Bytes(input),
        /// The signal is lost, or a capture has ended. The receiver delivers what it still holds,
        /// and takes no bytes until you have received all of that. The search for alignment then
        /// starts again.
        End = 1 () <= Event::End => Event::End,
    }
}

choice! {
    /// Why alignment was lost.
    "pcs_loss" for Loss {
        /// A lane had too many invalid sync headers.
        SyncHeaders = 0,
        /// A lane had too many bad markers in a row.
        Markers = 1,
        /// Too many codewords in a row were uncorrectable.
        Codewords = 2,
        /// The caller ended the inputs.
        End = 3,
    }

    /// The stage of alignment: what a receiver waits for, in order.
    "pcs_stage" for Stage {
        /// With no FEC, an input has no block lock.
        BlockLock = 0,
        /// An input has no alignment marker lock.
        MarkerLock = 1,
        /// Every input is locked, but two carry the same lane.
        LaneMap = 2,
        /// Every lane is there, but the skew is too large.
        Deskew = 3,
        /// The receiver is aligned.
        Aligned = 4,
    }
}

tagged! {
    /// An output of a receiver. Changes that are not polled in time are merged, but a loss of
    /// alignment is always reported.
    "pcs_output" for Output {
        /// Why alignment was lost.
        loss: Loss,
        /// Whether the BER is now high.
        is_high: bool,
    } match {
        /// All lanes are locked, deskewed and in order.
        Aligned = 0 () <= Output::Aligned,
        /// The receiver has started its search again.
        AlignmentLost = 1 (loss) <= Output::AlignmentLost(loss),
        /// With no FEC, invalid sync headers have passed the standard's limit, or are back under it.
        /// A PHY stops passing frames meanwhile. This receiver goes on giving those that are intact.
        HighBer = 2 (is_high) <= Output::HighBer(is_high),
    }

    /// The state of one input.
    "pcs_lock" for Lock {
        /// The lane that its markers name.
        lane: usize,
        /// How many markers it has seen.
        markers: u8,
        /// The bad markers since the last good one.
        bad_markers: u8,
    } match {
        /// With no FEC, the input searches for sync headers.
        SeekingBlocks = 0 () <= Lock::SeekingBlocks,
        /// The input searches for a marker.
        SeekingMarker = 1 () <= Lock::SeekingMarker,
        /// The input has seen a lane's marker, and waits for the next.
        Confirming = 2 (lane, markers) <= Lock::Confirming { lane, markers, .. },
        /// The input is locked.
        Locked = 3 (lane, bad_markers) <= Lock::Locked { lane, bad_markers, .. },
    }
}

record! {
    /// Where a lane arrives.
    "pcs_source" for Source {
        /// The input that carries it.
        input: u8,
        /// The bits by which it lags behind the earliest lane.
        skew: u32,
    }

    /// The counters of one lane, while the receiver was aligned.
    "pcs_lane_stats" for LaneStats {
        /// Where the lane was at the last alignment, if there has been one.
        source: Option<Source>,
        /// Symbols that the FEC corrected.
        corrected_symbols: u64,
        /// Bits that the FEC corrected.
        corrected_bits: u64,
        /// With no FEC, sync headers that were 00 or 11.
        invalid_headers: u64,
        /// Markers that were missing, or named another lane.
        bad_markers: u64,
    }

    /// A receiver's counters. They never decrease.
    "pcs_rx_stats" for Stats {
        /// Frames given out.
        frames: u64,
        /// Frames dropped because their frame check sequence was wrong.
        fcs_errors: u64,
        /// Frames dropped because they lacked a start or an end, or held an error. A run of errors
        /// counts as at most one, however many frames it hides.
        broken_frames: u64,
        /// Frames dropped because they were longer than `max_frame_len`.
        oversized_frames: u64,
        /// Blocks that became error words: invalid, out of order, or in an uncorrectable codeword.
        errored_blocks: u64,
        /// Blocks that were dropped just after alignment: up to 16 while the descrambler settles,
        /// and the rest of a frame that had begun.
        skipped_blocks: u64,
        /// Frames whose preamble or start frame delimiter was not the usual one. That drops no frame.
        bad_preambles: u64,
        /// Words that signal a local fault. Each loss of alignment adds two.
        local_faults: u64,
        /// Words that signal a remote fault.
        remote_faults: u64,
        /// The bit at which the earliest lane was first aligned, counted from the start of its input.
        first_aligned_at: Option<u64>,
        /// Times that alignment was gained.
        alignments: u64,
        /// Times that alignment was lost, other than by the caller's ending the inputs.
        alignment_losses: u64,
        /// The codewords, and their error bins.
        fec: fec::Stats,
        /// Markers whose bit-interleaved parity was wrong, for each PCS lane: 4 at 40G, 20 at 100G
        /// with or without FEC, and none at other rates.
        bip_errors: List<u64, BIP_LANES> = |stats| List::of(stats.bip_errors().iter().copied()),
    }
}

pub(super) fn arena_len(config: &Config) -> usize {
    Arena::len_for::<Receiver>(&[Receiver::storage_len(config)])
}

functions! {
    //! The PCS receiver. It has an input for each lane. Any lane may arrive on any input, at any bit
    //! offset. The first bits of all inputs are taken to arrive at the same time.
    //!
    //! An event only stores its bytes. The `recv` functions do the work, so that is when the
    //! counters move and outputs are produced. The receiver has no timers and nothing to transmit,
    //! and ignores the time.

    /// Gives the length of the arena that a receiver needs.
    fn scaleup_pcs_receiver_arena_len(config: Ref<Config>, len: Out<usize>) {
        config.check()?;
        len.set(&arena_len(&config));
    }

    /// Builds a receiver in `arena`.
    fn scaleup_pcs_receiver_init(arena[len]: Memory, config: Ref<Config>, receiver: New<Receiver>) {
        config.check()?;
        receiver.build(arena, arena_len(&config), |arena| {
            let storage = arena.bytes(Receiver::storage_len(&config))?;
            Ok(Receiver::init(arena.place()?, config, storage)?)
        })?;
    }

    /// Takes bytes for one input, in pieces of any size, or the end of all inputs, which has no
    /// bytes. With more bytes than the input has room for, it takes none and gives
    /// SCALEUP_WOULD_BLOCK. Damage on a lane is never an error.
    fn scaleup_pcs_receiver_handle_event(
        receiver: Mut<Receiver>,
        now: In<Duration>,
        event: Ref<Event>,
        bytes[len]: Slice<u8>,
    ) {
        let event = match event {
            Event::Bytes(input) => pcs::Event::bytes(input, bytes),
            Event::End => ensure(bytes.is_empty(), "the end has no bytes").map(|()| pcs::Event::End)?,
        };
        receiver.handle_event(now, event)?;
    }

    /// Gives how many bytes an input can take now. Feed the inputs evenly, as a link does. Once
    /// recv has nothing more, the inputs that have had the fewest bytes have room for their share
    /// of two batches.
    fn scaleup_pcs_receiver_room(receiver: Const<Receiver>, input: In<usize>, len: Out<usize>) {
        ensure(input < receiver.locks().len(), "there is no such input")?;
        len.set(&receiver.room(input));
    }

    /// Lends the next frame whose FCS is right, without preamble or FCS, until the next call that
    /// changes the receiver. Any other frame is dropped, and counted.
    fn scaleup_pcs_receiver_recv(receiver: Mut<Receiver>, frame: Out<Bytes>) or NONE {
        frame.set(&Bytes::of(receiver.recv().ok_or(NONE)?));
    }

    /// Gives the next MII word, in place of frames, which are then not checked or counted. There are
    /// no words while the receiver is not aligned. Local fault marks each loss of alignment.
    fn scaleup_pcs_receiver_recv_word(
        receiver: Mut<Receiver>,
        control: Out<u8>,
        data: Out<u64>,
    ) or NONE {
        columns::give(receiver.recv_word().ok_or(NONE)?, control, data);
    }

    /// Writes as many MII words as it has and the arrays hold, and gives their `count`.
    fn scaleup_pcs_receiver_recv_words(
        receiver: Mut<Receiver>,
        controls[control_capacity]: SliceMut<u8>,
        data[data_capacity]: SliceMut<u64>,
        count: Out<usize>,
    ) {
        count.set(&columns::fill(controls, data, || receiver.recv_word())?);
    }

    /// Gives the next descrambled block, in place of a word. Those of an uncorrectable codeword have
    /// the sync header 11.
    fn scaleup_pcs_receiver_recv_block(
        receiver: Mut<Receiver>,
        sync: Out<u8>,
        payload: Out<u64>,
    ) or NONE {
        columns::give(receiver.recv_block().ok_or(NONE)?, sync, payload);
    }

    /// Writes as many descrambled blocks as it has and the arrays hold, and gives their `count`.
    fn scaleup_pcs_receiver_recv_blocks(
        receiver: Mut<Receiver>,
        syncs[sync_capacity]: SliceMut<u8>,
        payloads[payload_capacity]: SliceMut<u64>,
        count: Out<usize>,
    ) {
        count.set(&columns::fill(syncs, payloads, || receiver.recv_block())?);
    }

    /// Gives the next output, which reports a change of alignment or of the high-BER state.
    fn scaleup_pcs_receiver_poll_output(receiver: Mut<Receiver>, output: Out<Output>) or NONE {
        output.set(&receiver.poll_output().ok_or(NONE)?);
    }

    /// Gives the receiver's stage of alignment.
    fn scaleup_pcs_receiver_stage(receiver: Const<Receiver>, stage: Out<Stage>) {
        stage.set(&receiver.stage());
    }

    /// Gives the lock of each input, from input 0.
    fn scaleup_pcs_receiver_locks(receiver: Const<Receiver>, locks: Out<List<Lock, MAX_LANES>>) {
        let list = locks.blank();
        receiver.locks().for_each(|lock| list.push(&lock));
    }

    /// From 200G up, gives the three status bits of the last marker group that could be decoded.
    fn scaleup_pcs_receiver_remote_status(receiver: Const<Receiver>, status: Out<u8>) or NONE {
        status.set(&receiver.remote_status().ok_or(NONE)?);
    }

    /// Gives the counters.
    fn scaleup_pcs_receiver_stats(receiver: Const<Receiver>, stats: Out<Stats>) {
        stats.set(receiver.stats());
    }

    /// Gives the counters of each lane, by the lane's own number and not its input's.
    fn scaleup_pcs_receiver_lane_stats(
        receiver: Const<Receiver>,
        lanes: Out<List<LaneStats, MAX_LANES>>,
    ) {
        let list = lanes.blank();
        receiver.stats().lanes().iter().for_each(|lane| list.push(lane));
    }
}
