/// Seeded loss, reordering and duplication of outgoing frames.
#[derive(Debug, Clone)]
pub struct Faults {
    loss: f64,
    reorder: f64,
    duplicate: f64,
    random: fastrand::Rng,
    /// A frame that waits for the next one to pass it.
    held: Option<Vec<u8>>,
}

impl Faults {
    /// Each chance applies to each frame, and runs from 0 to 1.
    pub fn new(loss: f64, reorder: f64, duplicate: f64, seed: u64) -> Self {
        Self { loss, reorder, duplicate, random: fastrand::Rng::with_seed(seed), held: None }
    }

    /// Returns whether `frame` goes out now, and adds to `followers` the frames that go after it.
    pub fn pass(&mut self, frame: &[u8], followers: &mut Vec<Vec<u8>>) -> bool {
        if self.happens(self.loss) {
            return false;
        }
        if self.held.is_none() && self.happens(self.reorder) {
            self.held = Some(frame.to_vec());
            return false;
        }
        followers.extend(self.held.take());
        if self.happens(self.duplicate) {
            followers.push(frame.to_vec());
        }
        true
    }

    fn happens(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.random.f64() < chance
    }
}
