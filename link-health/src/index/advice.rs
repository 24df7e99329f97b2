//! From the index to advice, which worsens at once and eases slowly.

use core::fmt;
use core::time::Duration;

use super::Config;

/// What to do with the traffic. Each action includes those before it, and is undone when the advice
/// eases past it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Action {
    /// Carry on, or come back up.
    FullSpeed,
    /// Run a step slower.
    SlowDown,
    /// Get a backup path ready.
    PrepareBackup,
    /// Move the traffic to it.
    Switch,
}

/// `full speed`, `slow down`, `prepare a backup` or `switch`.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["full speed", "slow down", "prepare a backup", "switch"][*self as usize])
    }
}

/// How strong a code to use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(missing_docs, reason = "`Config::tier_limits` says what each corrects")]
pub enum FecTier {
    Light,
    Medium,
    Strong,
}

/// `light`, `medium` or `strong`.
impl fmt::Display for FecTier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["light", "medium", "strong"][*self as usize])
    }
}

/// What to do now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Advice {
    /// For the traffic.
    pub action: Action,
    /// The code to use, or `None` if the measured BER would defeat even the strong one.
    pub fec: Option<FecTier>,
}

/// The state of the whole link.
#[derive(Debug, Clone, Copy)]
pub(super) struct Health {
    pub lhi: f32,
    pub ber: f32,
    pub has_hard_fault: bool,
}

/// A level, where higher is more cautious.
#[derive(Debug, Clone, Copy)]
struct Ladder {
    level: u8,
    /// When the level eases, if things stay good.
    eases_at: Option<Duration>,
    /// When it last did, unless it has relapsed since.
    eased_at: Option<Duration>,
    relapses: u8,
}

impl Ladder {
    const BOTTOM: Self = Self { level: 0, eases_at: None, eased_at: None, relapses: 0 };

    /// `needed` is what the link needs, and `safe` what it would need with a margin.
    fn update(&mut self, now: Duration, needed: u8, safe: u8, config: &Config) {
        if needed > self.level {
            self.level = needed;
            if let Some(eased_at) = self.eased_at.take() {
                let is_relapse = now - eased_at <= config.longest_recovery;
                self.relapses = if is_relapse { (self.relapses + 1).min(31) } else { 0 };
            }
        }
        if safe < self.level && self.eases_at.is_some_and(|time| time <= now) {
            self.level -= 1;
            self.eased_at = Some(now);
            self.eases_at = None;
        }
        self.eases_at = match safe < self.level {
            true => self.eases_at.or_else(|| {
                let wait = config.recover_after.saturating_mul(1 << self.relapses);
                now.checked_add(wait.min(config.longest_recovery))
            }),
            false => None,
        };
    }
}

#[derive(Debug, Clone)]
pub(super) struct Adviser {
    action: Ladder,
    tier: Ladder,
    /// When the index will have been low for long enough.
    switch_at: Option<Duration>,
    pub advice: Option<Advice>,
}

impl Adviser {
    pub const NEW: Self =
        Self { action: Ladder::BOTTOM, tier: Ladder::BOTTOM, switch_at: None, advice: None };

    pub fn update(&mut self, now: Duration, health: Health, config: &Config) {
        let Health { lhi, ber, has_hard_fault } = health;
        let under = |lhi: f32, thresholds: &[f32]| {
            thresholds.iter().map(|&threshold| u8::from(lhi < threshold)).sum::<u8>()
        };
        let cautious_lhi = lhi - config.hysteresis;

        self.switch_at = (lhi < config.switch_below)
            .then(|| self.switch_at.unwrap_or_else(|| now.saturating_add(config.switch_after)));
        let thresholds = [config.slow_down_below, config.prepare_backup_below, config.switch_below];
        let needed = match has_hard_fault || self.switch_at.is_some_and(|time| time <= now) {
            true => Action::Switch as u8,
            false => under(lhi, &thresholds[..2]),
        };
        self.action.update(now, needed, under(cautious_lhi, &thresholds), config);

        let [light, medium, strong] = config.tier_limits;
        let tier = |lhi, ber: f32| {
            let defeated = u8::from(ber >= light) + u8::from(ber >= medium);
            under(lhi, &[config.light_fec_from, config.medium_fec_from]).max(defeated)
        };
        let feared = ber * config.tier_headroom;
        self.tier.update(now, tier(lhi, feared), tier(cautious_lhi, 2.0 * feared), config);

        use {Action::*, FecTier::*};
        self.advice = Some(Advice {
            action: [FullSpeed, SlowDown, PrepareBackup, Switch][usize::from(self.action.level)],
            fec: (ber < strong).then_some([Light, Medium, Strong][usize::from(self.tier.level)]),
        });
    }

    /// With nothing known, the advice stands and its timers stop.
    pub fn pause(&mut self) {
        self.switch_at = None;
        self.action.eases_at = None;
        self.tier.eases_at = None;
    }

    pub fn timeout(&self) -> Option<Duration> {
        let switch_at = self.switch_at.filter(|_| self.action.level < Action::Switch as u8);
        [switch_at, self.action.eases_at, self.tier.eases_at].into_iter().flatten().min()
    }
}
