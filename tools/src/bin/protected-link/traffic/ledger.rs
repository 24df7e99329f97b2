//! Makes the messages of one direction, and accounts for each.

use std::time::Duration;

pub const MESSAGE_LEN: usize = 1000;

pub type Message = [u8; MESSAGE_LEN];

#[derive(Debug, Default)]
pub struct Ledger {
    /// For each message that was sent, whether it has arrived.
    has_arrived: Vec<bool>,
    highest: u64,
    latest_at: Duration,
    /// Intact, and for the first time.
    pub delivered: u64,
    pub duplicated: u64,
    pub reordered: u64,
    pub corrupted: u64,
    pub longest_gap: Duration,
}

/// Its number, and then bytes that follow from that.
fn message(number: u64) -> Message {
    let mut message = [0; MESSAGE_LEN];
    fastrand::Rng::with_seed(number).fill(&mut message);
    message[..8].copy_from_slice(&number.to_le_bytes());
    message
}

impl Ledger {
    pub fn sent(&self) -> u64 {
        self.has_arrived.len() as u64
    }

    /// Offers messages until `send` refuses one.
    pub fn fill<E>(
        &mut self,
        mut send: impl FnMut(u64, &Message) -> Result<bool, E>,
    ) -> Result<(), E> {
        while send(self.sent(), &message(self.sent()))? {
            self.has_arrived.push(false);
        }
        Ok(())
    }

    /// `now` counts from the first offer.
    pub fn arrive(&mut self, now: Duration, bytes: &[u8]) {
        let number = bytes.first_chunk().copied().map(u64::from_le_bytes);
        let Some(number) =
            number.filter(|&number| number < self.sent() && bytes == message(number))
        else {
            return self.corrupted += 1;
        };
        if std::mem::replace(&mut self.has_arrived[number as usize], true) {
            return self.duplicated += 1;
        }
        self.delivered += 1;
        self.reordered += u64::from(number < self.highest);
        self.highest = self.highest.max(number);
        self.wait_until(now);
        self.latest_at = now;
    }

    /// Counts the time since the last arrival as a gap.
    pub fn wait_until(&mut self, now: Duration) {
        self.longest_gap = self.longest_gap.max(now - self.latest_at);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_mishap_is_counted() {
        let mut ledger = Ledger::default();
        ledger.fill(|number, _| Ok::<_, ()>(number < 5)).unwrap();
        let mut damaged = message(3);
        damaged[999] ^= 1;
        let arrivals = [message(0), message(2), message(1), message(2), damaged, message(5)];
        for (millis, bytes) in [1, 8, 9, 50, 51, 52].into_iter().zip(arrivals) {
            ledger.arrive(Duration::from_millis(millis), &bytes);
        }
        let Ledger { delivered, duplicated, reordered, corrupted, longest_gap, .. } = ledger;
        assert_eq!((ledger.sent(), delivered, duplicated, reordered, corrupted), (5, 3, 1, 1, 2));
        assert_eq!(longest_gap.as_millis(), 7);
    }
}
