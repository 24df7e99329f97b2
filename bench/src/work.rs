//! The data that every contender moves, and the check that it did.

use std::time::Duration;

use ttpoe::NodeId;

/// The virtual clock moves about as fast as the real one, so that timers do their usual work.
pub const TIME_PER_PAYLOAD: Duration = Duration::from_nanos(100);

/// Transfers in one timed call. The check and the clock then cost next to nothing.
pub const REPEATS: u64 = 100;

/// The sender's slice and the receiver's.
pub struct Slices {
    pub source: Vec<u8>,
    pub sink: Vec<u8>,
}

impl Slices {
    pub fn new(len: usize) -> Self {
        Self { source: (0..len).map(|index| (index % 251) as u8).collect(), sink: vec![0; len] }
    }

    /// Has `transfer` copy source to sink many times. Each time is marked, and the last is compared
    /// whole.
    pub fn repeat(&mut self, mut transfer: impl FnMut(&[u8], &mut [u8])) -> u64 {
        self.sink.fill(0);
        for _ in 0..REPEATS {
            let last = self.source.len() - 1;
            self.source[last] = self.source[last].wrapping_add(1);
            transfer(&self.source, &mut self.sink);
            assert_eq!(self.sink[last], self.source[last]);
        }
        assert!(self.sink == self.source);
        REPEATS
    }
}

/// Frames on their way, in fixed buffers as in a NIC's ring.
pub struct Ring {
    buffers: Vec<Buffer>,
    written: usize,
    read: usize,
}

#[derive(Clone)]
#[repr(C, align(64))]
struct Buffer {
    bytes: [u8; 1144],
    len: u32,
    /// What a socket would know by address.
    peer: NodeId,
}

/// For frames that carry their own addresses.
pub const NO_PEER: NodeId = NodeId::MAX;

impl Default for Ring {
    fn default() -> Self {
        let buffer = Buffer { bytes: [0; 1144], len: 0, peer: NO_PEER };
        Self { buffers: vec![buffer; 256], written: 0, read: 0 }
    }
}

impl Ring {
    /// Where to write the next frame, which `commit` then adds.
    #[inline]
    pub fn room(&mut self) -> &mut [u8] {
        &mut self.buffers[self.written].bytes
    }

    #[inline]
    pub fn commit(&mut self, len: usize, peer: NodeId) {
        let buffer = &mut self.buffers[self.written];
        (buffer.len, buffer.peer) = (len as u32, peer);
        self.written += 1;
    }

    #[inline]
    pub fn push(&mut self, frame: &[u8]) {
        self.room()[..frame.len()].copy_from_slice(frame);
        self.commit(frame.len(), NO_PEER);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(&[u8], NodeId)> {
        if self.read == self.written {
            (self.read, self.written) = (0, 0);
            return None;
        }
        let buffer = &self.buffers[self.read];
        self.read += 1;
        Some((&buffer.bytes[..buffer.len as usize], buffer.peer))
    }
}
