//! Why traffic through a switch suffers.

use link_health::congestion::{Config, Finding, Port, Tier, Trouble, diagnose_port};

use crate::abi::prelude::*;

/// Each port is compared with all others, so this bounds the work of a call.
pub(super) const MAX_PORTS: usize = 4096;
const MAX_FINDINGS: usize = 16;
/// A port can be both bad and congested.
const FINDINGS_A_PORT: usize = 2;

choice! {
    /// Where a port is in a leaf-spine.
    "health_tier" for Tier {
        /// On a server.
        Nic = 0,
        /// On a top-of-rack switch (ToR), towards a server.
        Downlink = 1,
        /// On a ToR, towards a spine.
        Uplink = 2,
        /// On a spine.
        Spine = 3,
    }

    /// What is wrong at a port, from the mildest to the most serious.
    "health_trouble" for Trouble {
        /// ECN marks are frequent or rising, or there is a standing queue, but nothing is paused or
        /// dropped.
        NearingCongestion = 0,
        /// Most of what the port carries is retransmissions.
        WastedWork = 1,
        /// More is sent to the port than it can carry.
        Overloaded = 2,
        /// The port is full while the other ports of its group are idle.
        HashImbalance = 3,
        /// Frames arrive corrupted, which no load explains.
        BadLink = 4,
    }
}

input! {
    /// What one port did in an interval. Leave at zero what you do not have. A share is from 0 to 1, and
    /// NaN is no evidence.
    "health_port" for Port, from Port::new(Tier::Nic), {
        /// The port's tier.
        tier: Tier,
        /// A number that is the same for ports that share traffic, such as a ToR's uplinks.
        group: Option<u32>,
        /// The share of the time that the port was transmitting.
        utilisation: f32,
        /// The share of the time that the port carried data that was new to the receiver.
        goodput: Option<f32>,
        /// The mean length of its queue, in bytes. It shows congestion where frames cannot be marked.
        queue_bytes: Option<u64>,
        /// The share of the port's transmitted frames that it marked with ECN.
        ecn_share: f32,
        /// The value of `ecn_share` in the previous interval.
        earlier_ecn_share: Option<f32>,
        /// Frames that its queue had no room for.
        drops: u64,
        /// Times that the port paused its neighbour.
        pauses_sent: u64,
        /// Times that the port was paused.
        pauses_received: u64,
        /// Frames that arrived, good or bad.
        received: u64,
        /// Of those, the ones that failed their check.
        corrupted: u64,
    }
}

settings! {
    /// The thresholds of a diagnosis of congestion. Shares are from 0 to 1.
    "health_congestion_config" for Config, from Config::DEFAULT, {
        /// A link is bad if a greater share of its frames is corrupted. Default: 1e-8.
        corruption_limit: f32,
        /// A port is full from this utilisation. Default: 0.85.
        full_from: f32,
        /// The other ports of a group are idle if their mean utilisation is under this. Default:
        /// 0.5.
        idle_below: f32,
        /// Congestion is near if this share of frames has ECN marks. A fifth of this is enough if
        /// the share has doubled since the previous interval. Default: 0.05.
        marks_from: f32,
        /// Congestion is also near if a full port has a mean queue of this many bytes. Default: 32
        /// KiB.
        queue_from: u64,
        /// A port that is at least 10% busy has wasted work if less than this share of its traffic
        /// is goodput. Default: 0.5.
        waste_below: f32,
    }
}

record! {
    /// One trouble at one port.
    "health_congestion_finding" for Finding {
        /// What is wrong.
        trouble: Trouble,
        /// At which tier.
        tier: Tier,
        /// The port's place among those given.
        port: usize,
        /// A sentence with the evidence.
        text: Text<128> = |finding| Text::of(finding),
        /// What to do, in words.
        remedy: Text<96> = |finding| Text::of(finding.trouble.remedy()),
    }
}

functions! {
    //! Whether traffic suffers from load, a hash or a bad link, by a switch's counters over one interval.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_health_congestion_config_default(config[size]: Defaults<Config>) {
        config.set(&Config::DEFAULT);
    }

    /// Finds the ports of one switch or NIC at which trouble starts. Give all of its ports, and 0 as
    /// `first_port`. If `findings` fills up, `next_port` is under `count`: call again with it as
    /// `first_port`.
    fn scaleup_health_congestion_diagnose(
        config: Ref<Config>,
        ports[count]: Slice<Port>,
        first_port: In<usize>,
        findings: Out<List<Finding, MAX_FINDINGS>>,
        next_port: Out<usize>,
    ) {
        if ports.len() > MAX_PORTS || first_port > ports.len() {
            return Err(BAD_ARGUMENT.because("there are over 4,096 ports, or fewer than first_port"));
        }
        ports.iter().try_for_each(|port| Port::from_c(port).map(drop))?;
        let all = ports.iter().filter_map(|port| Port::from_c(port).ok());
        let (list, mut port) = (findings.blank(), first_port);
        // The first round runs even with no ports, since it checks the settings.
        loop {
            diagnose_port(all.clone(), port, &config)?.for_each(|finding| list.push(&finding));
            port = ports.len().min(port + 1);
            if port == ports.len() || list.as_slice().len() + FINDINGS_A_PORT > MAX_FINDINGS {
                break next_port.set(&port);
            }
        }
    }
}
