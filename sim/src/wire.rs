use std::collections::BTreeMap;
use std::time::Duration;

/// What Ethernet adds to a frame on the wire: FCS, preamble and the gap to the next.
pub(crate) const ETHERNET_OVERHEAD: usize = 4 + 8 + 12;

/// Chances, from 0 to 1, that apply to each frame.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Faults {
    /// The frame is lost, independently of others.
    pub loss: f64,
    /// The frame is lost along with those that follow, `burst_len` in all.
    pub burst: f64,
    /// How many frames a burst takes.
    pub burst_len: u32,
    /// The frame is held for up to `max_hold`, so that later ones pass it.
    pub reorder: f64,
    /// A copy of the frame follows it, up to `max_hold` later.
    pub duplicate: f64,
    /// The longest that a reordered frame or a copy is held.
    pub max_hold: Duration,
}

/// One direction of a cable.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct WireConfig {
    /// The line rate, at which each frame takes 24 bytes more than its length. `None` is unlimited.
    pub bits_per_second: Option<u64>,
    /// How long a frame travels once it has been sent.
    pub delay: Duration,
    /// What goes wrong.
    pub faults: Faults,
}

/// What a wire has done.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct WireStats {
    /// Frames put on the wire.
    pub sent: u64,
    /// Frames lost, singly or in bursts.
    pub lost: u64,
    /// Frames held back.
    pub reordered: u64,
    /// Copies made.
    pub duplicated: u64,
}

/// Carries frames one way.
#[derive(Debug, Clone)]
pub struct Wire {
    /// May be changed at any time, such as to cut the wire.
    pub config: WireConfig,
    random: fastrand::Rng,
    /// By time of arrival, then by order of sending.
    in_flight: BTreeMap<(Duration, u64), Vec<u8>>,
    busy_until: Duration,
    /// Beyond that, since a frame lasts a fraction of a nanosecond more or less at these rates.
    busy_picoseconds: u64,
    burst_left: u32,
    stats: WireStats,
}

impl Wire {
    /// An empty wire whose faults follow from `seed`.
    pub fn new(config: WireConfig, seed: u64) -> Self {
        Self {
            config,
            random: fastrand::Rng::with_seed(seed),
            in_flight: BTreeMap::new(),
            busy_until: Duration::ZERO,
            busy_picoseconds: 0,
            burst_left: 0,
            stats: WireStats::default(),
        }
    }

    /// When the last frame will have been sent, and so the next can start.
    pub fn free_at(&self) -> Duration {
        self.busy_until
    }

    /// Sends a frame, after any that are still being sent.
    pub fn send(&mut self, now: Duration, frame: &[u8]) {
        let WireConfig { bits_per_second, delay, faults } = self.config;
        let bits = 8 * (frame.len() + ETHERNET_OVERHEAD) as u64;
        let picoseconds = bits_per_second.map_or(0, |rate| bits * 1_000_000_000_000 / rate);
        let (start, fraction) = (self.busy_until, self.busy_picoseconds).max((now, 0));
        self.busy_until = start + Duration::from_nanos((fraction + picoseconds) / 1000);
        self.busy_picoseconds = (fraction + picoseconds) % 1000;
        self.stats.sent += 1;

        if self.burst_left == 0 && self.happens(faults.burst) {
            self.burst_left = faults.burst_len;
        }
        if self.burst_left > 0 || self.happens(faults.loss) {
            self.burst_left = self.burst_left.saturating_sub(1);
            self.stats.lost += 1;
            return;
        }
        let mut arrival = self.free_at() + delay;
        if self.happens(faults.reorder) {
            self.stats.reordered += 1;
            arrival += faults.max_hold.mul_f64(self.random.f64());
        }
        self.in_flight.insert((arrival, 2 * self.stats.sent), frame.to_vec());
        if self.happens(faults.duplicate) {
            self.stats.duplicated += 1;
            arrival += faults.max_hold.mul_f64(self.random.f64());
            self.in_flight.insert((arrival, 2 * self.stats.sent + 1), frame.to_vec());
        }
    }

    fn happens(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.random.f64() < chance
    }

    /// When the next frame arrives.
    pub fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.first_key_value().map(|(&(arrival, _), _)| arrival)
    }

    /// Takes a frame that has arrived by `now`.
    pub fn recv(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.in_flight
            .first_entry()
            .filter(|entry| entry.key().0 <= now)
            .map(|entry| entry.remove())
    }

    /// The wire's counters.
    pub fn stats(&self) -> WireStats {
        self.stats
    }
}
