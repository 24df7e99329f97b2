//! The PCS transmitter.

use fec::pcs::{self, Config, Transmit};

use super::columns;
use super::markers::{check_pad, check_status};
use crate::abi::prelude::*;

pub(super) type Transmitter = pcs::Transmitter<&'static mut [u8]>;

machine! {
    /// Turns frames, MII words or 66-bit blocks into the bits of the lanes.
    "pcs_transmitter" for Transmitter;
}

record! {
    /// What a transmitter wrote: its lanes one after another, from lane 0.
    "pcs_transmit" for Transmit {
        /// The bytes written, on all lanes together.
        len: usize,
        /// The bytes on each lane.
        lane_len: usize,
    }
}

pub(super) fn arena_len(config: &Config) -> usize {
    Arena::len_for::<Transmitter>(&[Transmitter::storage_len(config)])
}

functions! {
    //! The PCS transmitter. What is sent waits in a queue. No idles are deleted to make room for
    //! markers, which only delay what follows. The transmitter has no timers and no outputs, and
    //! ignores the time.

    /// Gives the length of the arena that a transmitter needs.
    fn scaleup_pcs_transmitter_arena_len(config: Ref<Config>, len: Out<usize>) {
        config.check()?;
        len.set(&arena_len(&config));
    }

    /// Builds a transmitter in `arena`.
    fn scaleup_pcs_transmitter_init(
        arena[len]: Memory,
        config: Ref<Config>,
        transmitter: New<Transmitter>,
    ) {
        config.check()?;
        transmitter.build(arena, arena_len(&config), |arena| {
            let storage = arena.bytes(Transmitter::storage_len(&config))?;
            Ok(arena.place()?.write(Transmitter::with_storage(config, storage)?))
        })?;
    }

    /// Queues a frame, which has no preamble or FCS. It is padded to 60 bytes. A full queue gives
    /// SCALEUP_WOULD_BLOCK, and a frame over `max_frame_len` gives SCALEUP_BAD_ARGUMENT.
    fn scaleup_pcs_transmitter_send(transmitter: Mut<Transmitter>, frame[len]: Slice<u8>) {
        transmitter.send(frame)?;
    }

    /// Queues one MII word. One that is out of order becomes an error block. A full queue gives
    /// SCALEUP_WOULD_BLOCK.
    fn scaleup_pcs_transmitter_send_word(
        transmitter: Mut<Transmitter>,
        control: In<u8>,
        data: In<u64>,
    ) {
        transmitter.send_word(columns::one(control, data)?)?;
    }

    /// Queues as many of the MII words as there is room for, and gives their `count`.
    fn scaleup_pcs_transmitter_send_words(
        transmitter: Mut<Transmitter>,
        controls[control_count]: Slice<u8>,
        data[data_count]: Slice<u64>,
        count: Out<usize>,
    ) {
        let words = columns::read(controls, data)?;
        count.set(&words.map_while(|word| transmitter.send_word(word).ok()).count());
    }

    /// Queues one block that is not yet scrambled, valid or not. A full queue gives
    /// SCALEUP_WOULD_BLOCK.
    fn scaleup_pcs_transmitter_send_block(
        transmitter: Mut<Transmitter>,
        sync: In<u8>,
        payload: In<u64>,
    ) {
        transmitter.send_block(columns::one(sync, payload)?)?;
    }

    /// Queues as many of the blocks as there is room for, and gives their `count`.
    fn scaleup_pcs_transmitter_send_blocks(
        transmitter: Mut<Transmitter>,
        syncs[sync_count]: Slice<u8>,
        payloads[payload_count]: Slice<u64>,
        count: Out<usize>,
    ) {
        let blocks = columns::read(syncs, payloads)?;
        count.set(&blocks.map_while(|block| transmitter.send_block(block).ok()).count());
    }

    /// Gives how many blocks wait to be transmitted.
    fn scaleup_pcs_transmitter_queued_blocks(transmitter: Const<Transmitter>, count: Out<usize>) {
        count.set(&transmitter.queued_blocks());
    }

    /// Writes as many stripes as the queue fills and `buf` holds. `buf` must hold one stripe of each
    /// lane, and the rate's `batch_len` is a good size.
    fn scaleup_pcs_transmitter_poll_transmit(
        transmitter: Mut<Transmitter>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&transmitter.poll_transmit(now, buf)?.ok_or(NONE)?);
    }

    /// Writes as many stripes as `buf` holds, with idles after what is queued: for a line that never
    /// pauses, and to push out the last frame.
    fn scaleup_pcs_transmitter_transmit_or_idle(
        transmitter: Mut<Transmitter>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) {
        transmit.set(&transmitter.transmit_or_idle(now, buf)?);
    }

    /// From 200G up, sets the first nine bits of the next marker group's pad, which is a PRBS9.
    fn scaleup_pcs_transmitter_set_pad(transmitter: Mut<Transmitter>, first_bits: In<u16>) {
        transmitter.set_pad(check_pad(first_bits)?);
    }

    /// From 200G up, sets the three status bits that end each marker group. They start as zero.
    fn scaleup_pcs_transmitter_set_status(transmitter: Mut<Transmitter>, status: In<u8>) {
        transmitter.set_status(check_status(status)?);
    }
}
