//! The simulated hardware between two hosts, and the faults that a scenario does to it.

mod fibre;
mod module;
mod serdes;
mod terminal;

use std::io;
use std::time::Duration;

use failover::Path;
use scaleup_sim::optics::Fault;

pub use fibre::Medium;
pub use terminal::{SCALE, Terminal};

use crate::scenario::{Harm, Kind, Scenario};

/// How often the faults and the optical model are worked out.
const REFRESH: Duration = Duration::from_micros(250);

pub struct Plant {
    /// By host, then by path.
    pub terminals: [[Terminal; 2]; 2],
    refresh_at: Duration,
}

impl Plant {
    pub fn new(medium: Medium, has_standby: bool, rng: &mut fastrand::Rng) -> io::Result<Self> {
        let ([working_a, working_b], [standby_a, standby_b]) = (medium.pair()?, medium.pair()?);
        let mut host = |working, standby| {
            [Terminal::new(working, true, rng), Terminal::new(standby, has_standby, rng)]
        };
        let terminals = [host(working_a, standby_a), host(working_b, standby_b)];
        Ok(Self { terminals, refresh_at: Duration::ZERO })
    }

    /// `story` is the time by the scenario's clock, once that has started.
    pub fn advance(&mut self, now: Duration, scenario: &Scenario, story: Option<Duration>) {
        let is_due = self.refresh_at <= now;
        if is_due {
            self.refresh_at = now + REFRESH;
        }
        for path in Path::BOTH {
            let [a, b] = self.terminals.each_mut().map(|host| &mut host[path]);
            if is_due {
                let [at_a, at_b] = [0, 1].map(|host| {
                    story.map_or_else(Harm::default, |time| scenario.harm(time, host, path))
                });
                a.suffer(now, &at_a);
                b.suffer(now, &at_b);
                let time = story.unwrap_or_default();
                a.shine(now, time, &at_a, &at_b, b.is_transmitting());
                b.shine(now, time, &at_b, &at_a, a.is_transmitting());
            }
            a.face(b);
            b.face(a);
        }
    }
}

/// The severities that the optical model of one end needs. The far module's troubles close the eye
/// that arrives, and show in no reading here.
fn severities(own: &Harm, far: &Harm) -> [(Fault, f64); 5] {
    let from_afar = far.of(Kind::Laser) + far.of(Kind::Cooling) + far.of(Kind::Supply);
    [
        (Fault::Fibre, own.of(Kind::Fibre)),
        (Fault::Laser, own.of(Kind::Laser)),
        (Fault::Cooling, own.of(Kind::Cooling)),
        (Fault::Supply, own.of(Kind::Supply)),
        (Fault::Signal, own.of(Kind::Signal) + from_afar),
    ]
}
