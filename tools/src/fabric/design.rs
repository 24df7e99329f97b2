//! A whole cluster: the cheapest two tiers that give so many GPUs an oversubscription.

use anyhow::Result;
use serde::Serialize;

use super::plan::{Hardware, Rack, rounded};

/// How far from its target a zone's oversubscription may be. Uplinks come in steps.
const NEAR: std::ops::RangeInclusive<f64> = 0.5..=1.05;

/// ToRs that are all alike.
#[derive(Debug, Clone, Copy, Serialize)]
#[allow(missing_docs, reason = "`docs/fabric.md` explains each key")]
pub struct Zone {
    pub target: f64,
    pub gpus: u32,
    pub tors: u32,
    pub servers: u32,
    pub uplinks: u32,
    pub servers_per_tor: u32,
    #[serde(serialize_with = "rounded::<2, _>")]
    pub oversubscription: f64,
}

/// Every ToR has as many links to every spine.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs, reason = "`docs/fabric.md` explains each key")]
pub struct Design {
    pub zones: Vec<Zone>,
    pub tors: u32,
    pub spine_pairs: u32,
    pub switches: u32,
    pub optics: u32,
    #[serde(serialize_with = "rounded::<3, _>")]
    pub ports_per_gpu: f64,
    #[serde(serialize_with = "rounded::<3, _>")]
    pub spine_ports_per_gpu: f64,
}

impl Hardware {
    /// The design with the fewest switches, for zones of so many GPUs near such a ratio. `None` if
    /// two tiers cannot hold them.
    pub fn design(&self, wanted: &[(u32, f64)]) -> Result<Option<Design>> {
        let ways = self.breakouts()?;
        let most_uplinks = self.ports * ways[1];
        let with_pairs = |pairs: u32| {
            let mut choices = vec![Vec::new()];
            for &(gpus, target) in wanted {
                let counts = (2 * pairs..most_uplinks).step_by(2 * pairs as usize);
                let zones: Vec<_> =
                    counts.filter_map(|uplinks| self.zone(gpus, target, uplinks)).collect();
                let extend = |chosen: Vec<Zone>| {
                    zones.iter().map(move |&zone| [&chosen[..], &[zone]].concat())
                };
                choices = choices.into_iter().flat_map(extend).collect();
            }
            choices.into_iter().filter_map(move |zones| self.join(zones, pairs, ways))
        };
        let distance = |design: &Design| -> f64 {
            design.zones.iter().map(|zone| (zone.oversubscription / zone.target).ln().abs()).sum()
        };
        Ok((1..=most_uplinks / 2).flat_map(with_pairs).min_by(|one, other| {
            one.switches.cmp(&other.switches).then(distance(one).total_cmp(&distance(other)))
        }))
    }

    fn zone(&self, gpus: u32, target: f64, uplinks: u32) -> Option<Zone> {
        let rack = self
            .rack(uplinks)
            .ok()
            .filter(|rack| NEAR.contains(&(rack.oversubscription / target)))?;
        let Rack { servers_per_tor, oversubscription, .. } = rack;
        let servers = gpus.div_ceil(self.gpus_per_server);
        let tors = servers.div_ceil(servers_per_tor);
        Some(Zone { target, gpus, tors, servers, uplinks, servers_per_tor, oversubscription })
    }

    fn join(
        &self,
        zones: Vec<Zone>,
        spine_pairs: u32,
        [down_ways, up_ways]: [u32; 2],
    ) -> Option<Design> {
        let sum = |count: &dyn Fn(&Zone) -> u64| zones.iter().map(count).sum::<u64>();
        let links = sum(&|zone| u64::from(zone.tors) * u64::from(zone.uplinks));
        let ports_per_spine = (links / u64::from(2 * spine_pairs)).div_ceil(up_ways.into());
        let spine_ports =
            u32::try_from(ports_per_spine).ok().filter(|&used| used <= self.spine_ports)?
                * 2
                * spine_pairs;
        let uplink_ports = sum(&|zone| (zone.tors * zone.uplinks.div_ceil(up_ways)).into()) as u32;
        let server_ports = sum(&|zone| {
            (u64::from(zone.servers) * u64::from(self.nics)).div_ceil(down_ways.into())
        });
        let (tors, gpus) =
            (sum(&|zone| zone.tors.into()) as u32, sum(&|zone| zone.gpus.into()) as f64);
        Some(Design {
            tors,
            spine_pairs,
            switches: tors + 2 * spine_pairs,
            optics: uplink_ports + spine_ports,
            ports_per_gpu: (server_ports as f64 + f64::from(uplink_ports + spine_ports)) / gpus,
            spine_ports_per_gpu: f64::from(spine_ports) / gpus,
            zones,
        })
    }
}
