use std::io;

use scaleup_io::net::{Batch, Port};

use super::Tap;

/// Seeded loss, reordering and duplication of the frames to one peer.
#[derive(Debug, Clone)]
pub struct Faults {
    loss: f64,
    reorder: f64,
    duplicate: f64,
    random: fastrand::Rng,
    /// A frame that waits for the next one to pass it.
    held: Option<Vec<u8>>,
    survivors: Vec<u8>,
}

impl Faults {
    /// Each chance applies to each frame, and runs from 0 to 1. `None` if all are zero.
    pub fn new(loss: f64, reorder: f64, duplicate: f64, seed: u64) -> Option<Self> {
        let random = fastrand::Rng::with_seed(seed);
        let faults = Self { loss, reorder, duplicate, random, held: None, survivors: Vec::new() };
        (loss + reorder + duplicate > 0.0).then_some(faults)
    }

    /// Passes to `send` what becomes of `batch`, in batches of at most `max_frames`.
    fn apply<E>(
        &mut self,
        batch: Batch<'_>,
        max_frames: usize,
        mut send: impl FnMut(Batch<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let full = batch.stride * max_frames.min(Batch::MAX_BYTES / batch.stride);
        let mut flush = |bytes: &[u8], stride| match bytes {
            [] => Ok(()),
            _ => send(Batch { bytes, stride, ..batch }),
        };
        self.survivors.clear();
        for frame in batch.frames() {
            if self.happens(self.loss) {
                continue;
            }
            if self.held.is_none() && self.happens(self.reorder) {
                self.held = Some(frame.to_vec());
                continue;
            }
            let (held, copy) = (self.held.take(), self.happens(self.duplicate).then_some(frame));
            for frame in [Some(frame), held.as_deref(), copy].into_iter().flatten() {
                if frame.len() != batch.stride || self.survivors.len() == full {
                    flush(&self.survivors, batch.stride)?;
                    self.survivors.clear();
                }
                if frame.len() == batch.stride {
                    self.survivors.extend_from_slice(frame);
                } else {
                    flush(frame, frame.len())?;
                }
            }
        }
        flush(&self.survivors, batch.stride)
    }

    fn happens(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.random.f64() < chance
    }
}

impl Tap for Faults {
    fn send(&mut self, batch: Batch<'_>, port: &mut dyn Port) -> io::Result<()> {
        self.apply(batch, port.max_batch(), |batch| port.send(batch))
    }
}
