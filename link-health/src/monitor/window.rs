//! The last few evenly spaced samples, with their mean and fitted slope in constant time.

pub(super) const GAP: i16 = i16::MIN;

/// Samples are integers so that the running sums never drift. A sample's age is 0 when it is the
/// newest.
#[derive(Debug, Clone)]
pub(super) struct Window<const LEN: usize> {
    samples: [i16; LEN],
    oldest: u8,
    sums: Sums,
}

#[derive(Debug, Clone, Copy)]
struct Sums {
    count: i16,
    ages: i16,
    ages_squared: i16,
    values: i32,
    ages_by_values: i32,
}

impl Sums {
    fn add(&mut self, sign: i16, age: i16, value: i16) {
        let value = i32::from(sign) * i32::from(value);
        self.count += sign;
        self.ages += sign * age;
        self.ages_squared += sign * age * age;
        self.values += value;
        self.ages_by_values += i32::from(age) * value;
    }

    fn grow_older(&mut self) {
        self.ages_squared += 2 * self.ages + self.count;
        self.ages += self.count;
        self.ages_by_values += self.values;
    }
}

impl<const LEN: usize> Window<LEN> {
    pub const EMPTY: Self = Self {
        samples: [GAP; LEN],
        oldest: 0,
        sums: Sums { count: 0, ages: 0, ages_squared: 0, values: 0, ages_by_values: 0 },
    };

    /// Adds a sample or a gap, and returns the one that it pushed out.
    #[inline(always)]
    pub fn push(&mut self, sample: Option<i16>) -> Option<i16> {
        let slot = usize::from(self.oldest);
        self.oldest = if slot + 1 == LEN { 0 } else { self.oldest + 1 };
        let sample = sample.map(|sample| sample.max(GAP + 1));
        let gone = present(core::mem::replace(&mut self.samples[slot], sample.unwrap_or(GAP)));
        self.sums.grow_older();
        if let Some(gone) = gone {
            self.sums.add(-1, LEN as i16, gone);
        }
        if let Some(sample) = sample {
            self.sums.add(1, 0, sample);
        }
        gone
    }

    pub fn get(&self, age: usize) -> Option<i16> {
        let slot = usize::from(self.oldest) + LEN - 1 - age;
        present(self.samples[if slot < LEN { slot } else { slot - LEN }])
    }

    pub fn count(&self) -> usize {
        self.sums.count as usize
    }

    pub fn greatest_age(&self) -> Option<usize> {
        (0..LEN).rev().find(|&age| self.get(age).is_some())
    }

    pub fn mean(&self) -> Option<f32> {
        (self.sums.count > 0).then(|| self.sums.values as f32 / f32::from(self.sums.count))
    }

    pub fn mean_age(&self) -> Option<f32> {
        (self.sums.count > 0).then(|| f32::from(self.sums.ages) / f32::from(self.sums.count))
    }

    pub fn median(&self) -> Option<f32> {
        let mut sorted = self.samples;
        sorted.sort_unstable();
        let sorted = &sorted[LEN - self.count()..];
        let upper = *sorted.get(sorted.len() / 2)?;
        Some(f32::midpoint(sorted[(sorted.len() - 1) / 2].into(), upper.into()))
    }

    /// The least-squares rise for each step, from three samples or more. A further point may be
    /// given, as its lead over the newest sample and its value.
    pub fn slope(&self, further: Option<(f32, f32)>) -> Option<f32> {
        let Sums { count, ages, ages_squared, values, ages_by_values } = self.sums;
        if count < 3 {
            return None;
        }
        let (count, ages) = (i64::from(count), i64::from(ages));
        // Both are `count` times a sum of products of distances from the means.
        let mut spread = (count * i64::from(ages_squared) - ages * ages) as f32;
        let mut rise = (ages * i64::from(values) - count * i64::from(ages_by_values)) as f32;
        if let Some((lead, value)) = further {
            let count = count as f32;
            let (ahead, above) = (lead * count + ages as f32, value * count - values as f32);
            spread += ahead * ahead / (count + 1.0);
            rise += ahead * above / (count + 1.0);
        }
        Some(rise / spread)
    }
}

pub(super) fn present(sample: i16) -> Option<i16> {
    (sample != GAP).then_some(sample)
}
