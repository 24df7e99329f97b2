//! Why traffic through a switch suffers, from its ports' counters over one interval.
//!
//! Give [`diagnose`] each switch in turn. It names the port where the trouble starts, so a switch
//! that only passes on another's pauses gives nothing.
//!
//! ```
//! use link_health::congestion::{Config, Port, Tier, Trouble, diagnose};
//!
//! let mut uplinks = [Port::new(Tier::Uplink); 4];
//! for (port, utilisation) in uplinks.iter_mut().zip([0.1, 1.0, 0.0, 0.2]) {
//!     (port.group, port.utilisation) = (Some(0), utilisation);
//! }
//! uplinks[1].drops = 12;
//!
//! let finding = diagnose(&uplinks, &Config::default()).next().unwrap();
//! assert_eq!((finding.trouble, finding.port), (Trouble::HashImbalance, 1));
//! assert_eq!(
//!     finding.to_string(),
//!     "hash imbalance at a ToR uplink: it is 100% busy, and its siblings 10%"
//! );
//! ```

use core::fmt;

/// Where a port is in a leaf-spine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Tier {
    /// On a server.
    Nic,
    /// On a top-of-rack switch (ToR), towards a server.
    Downlink,
    /// On a ToR, towards a spine.
    Uplink,
    /// On a spine.
    Spine,
}

/// `NIC`, `ToR downlink`, `ToR uplink` or `spine port`.
impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["NIC", "ToR downlink", "ToR uplink", "spine port"][*self as usize])
    }
}

/// What one port did in the interval. Leave at zero what you do not have. A share is from 0 to 1,
/// and NaN is no evidence.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Port {
    /// Where it is.
    pub tier: Tier,
    /// The same for ports that share traffic, such as a ToR's uplinks.
    pub group: Option<u32>,
    /// The share of the time that it was transmitting.
    pub utilisation: f32,
    /// The share of the time that it carried data that was new to its receiver.
    pub goodput: Option<f32>,
    /// The share of the frames that it sent which it marked.
    pub ecn_share: f32,
    /// The same in the interval before.
    pub earlier_ecn_share: Option<f32>,
    /// Frames that its queue had no room for.
    pub drops: u64,
    /// Times that it paused its neighbour.
    pub pauses_sent: u64,
    /// Times that it was paused.
    pub pauses_received: u64,
    /// Frames that arrived, good or bad.
    pub received: u64,
    /// Of those, the ones that failed their check.
    pub corrupted: u64,
}

impl Port {
    /// An idle port.
    pub const fn new(tier: Tier) -> Self {
        Self {
            tier,
            group: None,
            utilisation: 0.0,
            goodput: None,
            ecn_share: 0.0,
            earlier_ecn_share: None,
            drops: 0,
            pauses_sent: 0,
            pauses_received: 0,
            received: 0,
            corrupted: 0,
        }
    }
}

/// The thresholds of [`diagnose`]. Each is a share.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// A link is bad with more frames corrupted. Default: 1e-8, as in CorrOpt.
    pub corruption_limit: f32,
    /// A port is full from this utilisation. Default: 0.85.
    pub full_from: f32,
    /// Its siblings are idle with a mean under this. Default: 0.5.
    pub idle_below: f32,
    /// Marks on so many frames show congestion near, as do a fifth as many that have doubled.
    /// Default: 0.05.
    pub marks_from: f32,
    /// A full port with marks is overloaded if less of its work is goodput. Default: 0.5.
    pub collapse_below: f32,
}

impl Config {
    /// The defaults, as a constant.
    pub const DEFAULT: Self = Self {
        corruption_limit: 1e-8,
        full_from: 0.85,
        idle_below: 0.5,
        marks_from: 0.05,
        collapse_below: 0.5,
    };
}

impl Default for Config {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What is wrong, from the mildest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Trouble {
    /// Marks are many or rising, but nothing is paused or dropped.
    NearingCongestion,
    /// More is sent to the port than it can carry.
    Overloaded,
    /// The port is congested while its siblings are idle.
    HashImbalance,
    /// Frames arrive corrupted, which no load explains.
    BadLink,
}

impl Trouble {
    /// What to do, in words.
    pub const fn remedy(self) -> &'static str {
        match self {
            Self::NearingCongestion => "the senders are holding back, so add no load here",
            Self::Overloaded => "have the senders answer congestion, or add capacity at this tier",
            Self::HashImbalance => "change the hash's seed or inputs, or route adaptively",
            Self::BadLink => "move traffic off the link, and check its optics",
        }
    }
}

/// `nearing congestion`, `overloaded`, `hash imbalance` or `bad link`.
impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["nearing congestion", "overloaded", "hash imbalance", "bad link"][*self as usize])
    }
}

/// One trouble at one port. Its `Display` is a sentence with the evidence.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub trouble: Trouble,
    /// At which tier.
    pub tier: Tier,
    /// The port's place among those given.
    pub port: usize,
    evidence: Evidence,
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum Evidence {
    Marks(f32),
    Collapse(f32),
    Drops(u64),
    PausesCaused(u64),
    PausedByNic(u64),
    Siblings { own: f32, theirs: f32 },
    Corruption { corrupted: u64, received: u64 },
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |share: f32| (100.0 * share + 0.5) as u32;
        write!(f, "{} at a {}: ", self.trouble, self.tier)?;
        match self.evidence {
            Evidence::Marks(share) => write!(f, "it marks {}% of its frames", percent(share)),
            Evidence::Collapse(share) => write!(f, "it is full, with {}% goodput", percent(share)),
            Evidence::Drops(count) => write!(f, "it drops frames, {count} in one interval"),
            Evidence::PausesCaused(count) => {
                write!(f, "it is full, and its switch sends pauses, {count} in one interval")
            }
            Evidence::PausedByNic(count) => {
                write!(f, "its NIC sends pauses, {count} in one interval")
            }
            Evidence::Siblings { own, theirs } => {
                write!(f, "it is {}% busy, and its siblings {}%", percent(own), percent(theirs))
            }
            Evidence::Corruption { corrupted, received } => {
                write!(f, "{corrupted} of {received} frames came corrupted")
            }
        }
    }
}

/// What is wrong with one switch or NIC, port by port. A port can be both bad and congested.
pub fn diagnose<'a>(ports: &'a [Port], config: &'a Config) -> impl Iterator<Item = Finding> + 'a {
    let pauses = ports.iter().fold(0, |sum, port| port.pauses_sent.saturating_add(sum));
    ports.iter().enumerate().flat_map(move |(index, port)| {
        let load = congestion(port, pauses, config);
        let load = load.map(|load| imbalance(ports, index, config).unwrap_or(load));
        let finding =
            move |(trouble, evidence)| Finding { trouble, tier: port.tier, port: index, evidence };
        corruption(port, config).into_iter().chain(load).map(finding)
    })
}

fn corruption(
    &Port { corrupted, received, .. }: &Port,
    config: &Config,
) -> Option<(Trouble, Evidence)> {
    (corrupted as f32 > config.corruption_limit * received as f32)
        .then_some((Trouble::BadLink, Evidence::Corruption { corrupted, received }))
}

/// `pauses` are those that its whole switch sent. They go out where traffic comes in, so it is a
/// full port that is to blame for them.
fn congestion(port: &Port, pauses: u64, config: &Config) -> Option<(Trouble, Evidence)> {
    let (is_full, is_paused) = (port.utilisation >= config.full_from, port.pauses_received > 0);
    let has_doubled = port.earlier_ecn_share.is_some_and(|share| port.ecn_share >= 2.0 * share);
    // The queue of a port that is paused is the next switch's doing.
    let is_marking =
        !is_paused && port.ecn_share >= config.marks_from / if has_doubled { 5.0 } else { 1.0 };
    let collapse = port.goodput.filter(|&share| share < config.collapse_below * port.utilisation);
    let overload = match collapse {
        _ if port.drops > 0 => Evidence::Drops(port.drops),
        _ if is_paused && port.tier == Tier::Downlink => {
            Evidence::PausedByNic(port.pauses_received)
        }
        _ if is_full && !is_paused && pauses > 0 => Evidence::PausesCaused(pauses),
        Some(share) if is_full && is_marking => Evidence::Collapse(share),
        _ => {
            return is_marking
                .then_some((Trouble::NearingCongestion, Evidence::Marks(port.ecn_share)));
        }
    };
    Some((Trouble::Overloaded, overload))
}

fn imbalance(ports: &[Port], index: usize, config: &Config) -> Option<(Trouble, Evidence)> {
    let (own, group) = (ports[index].utilisation, ports[index].group?);
    let siblings = ports
        .iter()
        .enumerate()
        .filter(|&(other, port)| other != index && port.group == Some(group));
    let (sum, count) =
        siblings.fold((0.0, 0.0), |(sum, count), (_, port)| (sum + port.utilisation, count + 1.0));
    let theirs = sum / count;
    (own >= config.full_from && theirs < config.idle_below)
        .then_some((Trouble::HashImbalance, Evidence::Siblings { own, theirs }))
}
