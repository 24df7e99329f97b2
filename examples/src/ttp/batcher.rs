use ttpoe::{MAX_FRAME_LEN, NodeId};

use crate::net::Batch;

/// Gathers frames, written in place, into a run that one system call can send.
#[derive(Debug)]
pub(super) struct Batcher {
    room: Box<[u8]>,
    len: usize,
    frames: usize,
    stride: usize,
    peer: NodeId,
}

impl Batcher {
    pub fn new() -> Self {
        let room = vec![0; Batch::MAX_BYTES + MAX_FRAME_LEN].into();
        Self { room, len: 0, frames: 0, stride: 0, peer: NodeId::MAX }
    }

    /// Where to write the next frame.
    pub fn next_room(&mut self) -> &mut [u8] {
        &mut self.room[self.len..][..MAX_FRAME_LEN]
    }

    /// Whether a frame of `len` bytes for `peer` can join the run.
    pub fn fits(&self, len: usize, peer: NodeId) -> bool {
        self.frames == 0 || (peer == self.peer && len <= self.stride)
    }

    /// Adds the frame in `next_room` to the run, which it must fit. Returns whether that is now complete.
    pub fn add(&mut self, len: usize, peer: NodeId, max_frames: usize) -> bool {
        if self.frames == 0 {
            (self.stride, self.peer) = (len, peer);
        }
        self.len += len;
        self.frames += 1;
        len < self.stride || self.frames >= max_frames || self.len + self.stride > Batch::MAX_BYTES
    }

    /// The run so far, if any, and whom it is for.
    pub fn run(&self) -> Option<(Batch<'_>, NodeId)> {
        let batch = Batch { bytes: &self.room[..self.len], stride: self.stride, path: None };
        (self.frames > 0).then_some((batch, self.peer))
    }

    /// Starts a new run. The first `keep` bytes of `next_room` move with it.
    pub fn restart(&mut self, keep: usize) {
        self.room.copy_within(self.len..self.len + keep, 0);
        (self.len, self.frames) = (0, 0);
    }
}
