//! What goes wrong, and how fast.

use std::time::Duration;

/// A fault that grows until the link reaches the FEC limit, and goes on growing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decay {
    /// What goes wrong.
    pub fault: Fault,
    /// How it grows.
    pub shape: Shape,
    /// When it begins.
    pub start: Duration,
    /// How long it would take to reach the FEC limit in still weather.
    pub duration: Duration,
}

/// What goes wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The incoming fibre loses more light.
    Fibre,
    /// This end's laser needs 20 to 60% more bias to hold its power, and its eye closes.
    Laser,
    /// The far laser's power falls.
    FarLaser,
    /// The module warms by 20 to 40 °C, and both eyes close.
    Cooling,
    /// The supply sags by 0.2 to 0.35 V or gains 80 to 160 mV of ripple, and both eyes close.
    Supply,
    /// The incoming eye closes, and nothing else changes.
    Signal,
}

impl Fault {
    /// Every fault.
    pub const ALL: [Self; 6] =
        [Self::Fibre, Self::Laser, Self::FarLaser, Self::Cooling, Self::Supply, Self::Signal];
}

/// How a fault grows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// At a steady rate.
    Linear,
    /// As the cube of the time, so that half the harm comes in the last fifth.
    Accelerating,
    /// In this many equal steps, evenly spaced, of which the last comes at the end.
    Stepped(u8),
}

impl Decay {
    /// 0 before the start, and 1 at the end.
    pub(super) fn severity(&self, now: Duration) -> f64 {
        let progress = now.saturating_sub(self.start).div_duration_f64(self.duration);
        match self.shape {
            Shape::Linear => progress,
            Shape::Accelerating => progress.powi(3),
            Shape::Stepped(steps) => (progress * f64::from(steps)).floor() / f64::from(steps),
        }
    }
}
