//! Wall time, cut into hours.

use core::time::Duration;

use super::series::HOURS_A_DAY;
use super::stored::stored;

const HOUR: u64 = 3600;
/// A clock that runs behind for this long is right, and the earlier time was wrong.
const PATIENCE: Duration = Duration::from_hours(24);

#[derive(Debug, Clone)]
pub(super) struct Clock {
    now: Option<Duration>,
    /// Days begin with the first reading, so that the first is whole.
    pub hour_of_day: u8,
    /// When the last that had something to judge by came.
    pub last_reading: Option<Duration>,
    /// When the module's start-up ends.
    pub started_at: Option<Duration>,
    behind_since: Option<Duration>,
}

stored!(Clock {
    now: Option<Duration>,
    hour_of_day: u8,
    last_reading: Option<Duration>,
    started_at: Option<Duration>,
    behind_since: Option<Duration>,
} if |clock| {
    clock.hour_of_day < HOURS_A_DAY
});

impl Clock {
    pub const UNSET: Self = Self {
        now: None,
        hour_of_day: 0,
        last_reading: None,
        started_at: None,
        behind_since: None,
    };

    pub fn now(&self) -> Duration {
        self.now.unwrap_or_default()
    }

    /// Returns how many hours have ended.
    pub fn advance(&mut self, now: Duration, steps_back: &mut u64) -> u64 {
        let before = *self.now.get_or_insert(now);
        if now >= before {
            (self.now, self.behind_since) = (Some(now), None);
            return now.as_secs() / HOUR - before.as_secs() / HOUR;
        }
        *steps_back += 1;
        // Otherwise one wild time, saved with the history, would stop the trends for good.
        let since = self.behind_since.map_or(now, |since| since.min(now));
        self.behind_since = Some(since);
        if now - since >= PATIENCE {
            (self.now, self.behind_since) = (Some(now), None);
            self.started_at = self.started_at.map(|time| time.min(now));
        }
        0
    }

    pub fn hour_has_reading(&self) -> bool {
        self.last_reading.is_some_and(|time| time.as_secs() / HOUR == self.now().as_secs() / HOUR)
    }

    pub fn end_of_hour(&self) -> Option<Duration> {
        (self.now?.as_secs() / HOUR + 1).checked_mul(HOUR).map(Duration::from_secs)
    }

    pub fn next_hour(&mut self) -> u8 {
        self.hour_of_day = (self.hour_of_day + 1) % HOURS_A_DAY;
        self.hour_of_day
    }
}
