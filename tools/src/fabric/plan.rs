//! One top-of-rack switch (ToR): how its ports are shared out, and how many fit under the spines.

use anyhow::{Result, ensure};
use clap::value_parser;
use serde::Serialize;

/// The parts that a fabric is built of.
#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Hardware {
    /// The ports of a top-of-rack switch (ToR)
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.ports, value_parser = value_parser!(u32).range(2..=1024))]
    pub ports: u32,
    /// ToR ports kept for storage, management and spares
    #[arg(long, value_name = "M", default_value_t = Self::DEFAULT.reserved, value_parser = value_parser!(u32).range(..=1024))]
    pub reserved: u32,
    /// The ports of a spine
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.spine_ports, value_parser = value_parser!(u32).range(1..=4096))]
    pub spine_ports: u32,
    /// The rate of every switch port
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.port_gbps, value_parser = value_parser!(u32).range(1..=6400))]
    pub port_gbps: u32,
    /// The rate of a NIC, if ports are broken out for them, as 400 into 2×200
    #[arg(long, value_name = "N")]
    pub nic_gbps: Option<u32>,
    /// The rate of an uplink, if ports are broken out for them
    #[arg(long, value_name = "N")]
    pub uplink_gbps: Option<u32>,
    /// NICs in a server
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.nics, value_parser = value_parser!(u32).range(1..=256))]
    pub nics: u32,
    /// GPUs in a server
    #[arg(long, value_name = "N", default_value_t = Self::DEFAULT.gpus_per_server, value_parser = value_parser!(u32).range(1..=256))]
    pub gpus_per_server: u32,
}

/// A ToR with as many servers as fit beside its uplinks, under one pair of spines.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[allow(missing_docs, reason = "`docs/fabric.md` explains each key")]
pub struct Rack {
    pub servers_per_tor: u32,
    pub downlinks: u32,
    pub uplinks: u32,
    pub unused_ports: u32,
    pub gpus_per_tor: u32,
    #[serde(serialize_with = "rounded::<2, _>")]
    pub oversubscription: f64,
    pub tors_per_spine_pair: u32,
    pub gpus_per_spine_pair: u64,
    #[serde(serialize_with = "rounded::<3, _>")]
    pub spine_ports_per_gpu: f64,
}

pub(super) fn rounded<const PLACES: i32, S: serde::Serializer>(
    value: &f64,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.serialize_f64((value * 10_f64.powi(PLACES)).round() / 10_f64.powi(PLACES))
}

impl Hardware {
    /// The defaults of the flags.
    pub const DEFAULT: Self = Self {
        ports: 64,
        reserved: 3,
        spine_ports: 64,
        port_gbps: 400,
        nic_gbps: None,
        uplink_gbps: None,
        nics: 3,
        gpus_per_server: 8,
    };

    /// The rates of a downlink and an uplink.
    pub fn rates(&self) -> [u32; 2] {
        [self.nic_gbps, self.uplink_gbps].map(|gbps| gbps.unwrap_or(self.port_gbps))
    }

    /// How many downlinks, and how many uplinks, a port is broken out into.
    pub(super) fn breakouts(&self) -> Result<[u32; 2]> {
        for (gbps, flag) in self.rates().into_iter().zip(["--nic-gbps", "--uplink-gbps"]) {
            ensure!(
                [1, 2, 4, 8]
                    .iter()
                    .any(|&ways| u64::from(gbps) * ways == u64::from(self.port_gbps)),
                "{flag} {gbps} is not a port of {} Gb/s, whole or broken out in 2, 4 or 8",
                self.port_gbps
            );
        }
        Ok(self.rates().map(|gbps| self.port_gbps / gbps))
    }

    /// `uplinks` counts links, after any breakout.
    pub fn rack(&self, uplinks: u32) -> Result<Rack> {
        let (&Self { ports, reserved, nics, .. }, [down_ways, up_ways]) = (self, self.breakouts()?);
        ensure!(uplinks > 0, "--uplinks must be at least 2, one to each spine");
        ensure!(
            uplinks.is_multiple_of(2),
            "--uplinks {uplinks} does not split evenly over a pair of spines: one would carry more \
             than the other, and losing it would cost more than half. Take an even number"
        );
        let uplink_ports = uplinks.div_ceil(up_ways);
        let free = ports.saturating_sub(uplink_ports.saturating_add(reserved));
        let servers = free * down_ways / nics;
        ensure!(
            servers > 0,
            "no server fits: of {ports} ports, {uplink_ports} go to --uplinks and {reserved} are \
             --reserved, and its NICs need {}",
            nics.div_ceil(down_ways)
        );
        let (downlinks, gpus) = (servers * nics, servers * self.gpus_per_server);
        let tors = self.spine_ports * up_ways / (uplinks / 2);
        let spine_ports_in_use = 2 * (tors * uplinks / 2).div_ceil(up_ways);
        let gpus_per_spine_pair = u64::from(tors) * u64::from(gpus);
        Ok(Rack {
            servers_per_tor: servers,
            downlinks,
            uplinks,
            unused_ports: free - downlinks.div_ceil(down_ways),
            gpus_per_tor: gpus,
            oversubscription: f64::from(downlinks * up_ways) / f64::from(uplinks * down_ways),
            tors_per_spine_pair: tors,
            gpus_per_spine_pair,
            spine_ports_per_gpu: f64::from(spine_ports_in_use) / gpus_per_spine_pair as f64,
        })
    }

    /// As `rack`, where one pair of spines must hold it.
    pub fn rack_under_a_pair(&self, uplinks: u32) -> Result<Rack> {
        let rack = self.rack(uplinks)?;
        ensure!(
            rack.tors_per_spine_pair > 0,
            "--uplinks {uplinks} do not fit two spines of {} ports",
            self.spine_ports
        );
        Ok(rack)
    }
}
