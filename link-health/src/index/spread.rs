//! The standard deviation of receive power over a sliding window.

const CAPACITY: usize = 32;
/// Samples are whole steps, so that the running sums never drift.
const STEPS_PER_DB: f32 = 256.0;

#[derive(Debug, Clone)]
pub(super) struct Spread {
    samples: [i16; CAPACITY],
    next: u8,
    count: u8,
    sum: i32,
    sum_of_squares: i64,
}

impl Spread {
    pub const EMPTY: Self =
        Self { samples: [0; CAPACITY], next: 0, count: 0, sum: 0, sum_of_squares: 0 };

    /// Adds a power, and returns the deviation of the last `window`, or 0 while there are few.
    pub fn add(&mut self, dbm: f32, window: u8) -> f32 {
        while self.count >= window {
            let gone = self.samples[usize::from(self.next.wrapping_sub(self.count)) % CAPACITY];
            self.account(-1, gone);
            self.count -= 1;
        }
        let sample = (dbm * STEPS_PER_DB) as i16;
        self.samples[usize::from(self.next) % CAPACITY] = sample;
        self.account(1, sample);
        (self.next, self.count) = (self.next.wrapping_add(1), self.count + 1);
        if self.count < (window / 4).max(4) {
            return 0.0;
        }
        let count = i64::from(self.count);
        let spread = count * self.sum_of_squares - i64::from(self.sum).pow(2);
        libm::sqrtf(spread as f32 / (count * (count - 1)) as f32) / STEPS_PER_DB
    }

    fn account(&mut self, sign: i32, sample: i16) {
        self.sum += sign * i32::from(sample);
        self.sum_of_squares += i64::from(sign * i32::from(sample).pow(2));
    }
}
