use super::{Batch, Path};

/// Gathers frames for one destination, so that those of equal length share a system call.
#[derive(Debug)]
pub struct Outbox {
    bytes: Box<[u8]>,
    used: usize,
    lens: Vec<usize>,
}

impl Default for Outbox {
    fn default() -> Self {
        Self { bytes: vec![0; Batch::MAX_BYTES].into(), used: 0, lens: Vec::new() }
    }
}

impl Outbox {
    /// Starts afresh, and takes frames of up to `max_len` bytes from `write`, which returns the
    /// length of each. Returns whether it stopped for lack of room.
    pub fn fill<E>(
        &mut self,
        max_len: usize,
        mut write: impl FnMut(&mut [u8]) -> Result<Option<usize>, E>,
    ) -> Result<bool, E> {
        self.used = 0;
        self.lens.clear();
        while let Some(room) = self.bytes.get_mut(self.used..self.used + max_len) {
            let Some(len) = write(room)? else { return Ok(false) };
            self.used += len;
            self.lens.push(len);
        }
        Ok(true)
    }

    /// The frames, in batches of at most `max_frames`.
    pub fn batches(
        &self,
        path: Option<Path>,
        max_frames: usize,
    ) -> impl Iterator<Item = Batch<'_>> {
        let mut rest = &self.bytes[..self.used];
        self.lens.chunk_by(usize::eq).flat_map(move |run| run.chunks(max_frames)).map(move |run| {
            let bytes;
            (bytes, rest) = rest.split_at(run.len() * run[0]);
            Batch { bytes, stride: run[0], path, ecn: Default::default() }
        })
    }
}
