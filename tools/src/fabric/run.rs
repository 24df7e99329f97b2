//! One workload on one fabric, from the opening of its links to its last payload.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use scaleup_sim::fabric::{Counters, Fabric, Routing, Settings, Topology};
use serde::Serialize;
use ttpoe::{LinkSlot, PacketSlot};

use super::plan::rounded;
use super::rank::{PAYLOAD_LEN, Rank, Tally, WIRE_LEN};
use super::watch::Watch;
use super::{Finding, Hardware, Point, Workload};
use crate::cli::{Usage, check_memory};
use crate::transport::Transport;

/// Each is about a minute's work.
const MAX_PAYLOADS: u64 = 20_000_000;
const MAX_FRAMES: u64 = 60_000_000;
/// Of all the endpoints' buffers.
const MAX_MEMORY: usize = 2 << 30;

/// Which rack each rank is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Placement {
    /// Dealt to the racks in turn, so that every step of a ring crosses a spine
    Spread,
    /// Each rack is filled before the next
    Packed,
}

/// What to simulate.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "each is a flag of `fabric run`")]
pub struct Experiment {
    pub hardware: Hardware,
    pub uplinks: u32,
    pub switches: Settings,
    pub workload: Workload,
    pub senders: usize,
    pub size: u64,
    pub placement: Placement,
    pub transport: Transport,
    pub window: usize,
    pub seed: u64,
}

/// What came of it.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "`docs/fabric.md` explains each key")]
pub struct Outcome {
    #[serde(serialize_with = "rounded::<4, _>")]
    pub goodput_fraction: f64,
    #[serde(serialize_with = "rounded::<4, _>")]
    pub fairness: f64,
    pub completion_us: Option<f64>,
    pub drops: u64,
    pub diagnosis: String,
    pub findings: Vec<Finding>,
    pub endpoints: usize,
    pub racks: usize,
    #[serde(serialize_with = "rounded::<2, _>")]
    pub oversubscription: f64,
    pub payloads: u64,
    pub delivered: u64,
    pub replays: u64,
    pub timeouts: u64,
    pub marks: u64,
    pub pauses: u64,
    pub corrupted: u64,
    #[serde(skip)]
    pub points: Vec<Point>,
}

type Flows = Vec<Vec<(usize, u64)>>;

impl Experiment {
    /// What `fabric run` does when it is given nothing else.
    pub fn new(workload: Workload) -> Self {
        Self {
            hardware: Hardware::DEFAULT,
            uplinks: 16,
            switches: Settings {
                buffer_bytes: 4 << 20,
                ecn_threshold: Some(128 << 10),
                pfc: false,
                routing: Routing::Ecmp,
                delay: Duration::from_nanos(300),
                defect: None,
            },
            workload,
            senders: workload.usual_senders(),
            size: workload.usual_size(),
            placement: Placement::Spread,
            transport: Transport::Adaptive,
            window: 1 << 20,
            seed: 1,
        }
    }

    /// Runs it. It is an error if a payload arrives out of order, or a link fails.
    pub fn run(&self) -> Result<Outcome> {
        let (topology, flows) = self.lay_out().map_err(|error| Usage(error.to_string()))?;
        let slots =
            2 * (PacketSlot::count_for(self.window) + flows.len()) * size_of::<PacketSlot>();
        let each = slots + flows.len() * size_of::<LinkSlot>();
        check_memory(flows.len() * each, "this many --senders with this --window")?;
        let tally = tally_for(&flows);
        let (endpoints, payloads) = (flows.len(), tally.due.iter().sum());
        let rank = |(rank, flows): (usize, &Vec<_>)| {
            Rank::new(rank, flows, self.transport, self.window, self.seed, &tally)
        };
        let mut ranks = flows.iter().enumerate().map(rank).collect::<Result<Vec<_>>>()?;
        let mut fabric = Fabric::new(topology.clone(), self.switches, self.seed);
        let have_opened =
            fabric.run_until(&mut ranks, Duration::from_secs(5), || tally.unopened.get() == 0);
        ensure!(have_opened, "the links did not open in 5 simulated seconds: lower --corruption");

        let lead = self.workload.lead(endpoints, self.payloads_each());
        ranks.iter_mut().for_each(|rank| rank.allowance = lead);
        let (start, ideal) = (fabric.now(), least_time(&topology, &flows));
        let mut watch = Watch::new(&fabric, &topology, ideal, payloads);
        let frames_sent = |ranks: &[Rank<'_>]| {
            ranks.iter().map(|rank| rank.endpoint.stats().frames_sent).sum::<u64>()
        };
        while tally.total.get() < payloads && frames_sent(&ranks) < MAX_FRAMES {
            fabric.run_until(&mut ranks, watch.slice(), || tally.total.get() == payloads);
            watch.look(&fabric, &ranks, tally.total.get() == payloads);
            if let Some(failure) = tally.failure.get() {
                bail!("{failure}");
            }
        }

        let (took, delivered) = (fabric.now() - start, tally.total.get());
        let count =
            |of: fn(&Counters) -> u64| fabric.ports().iter().map(|port| of(&port.counters)).sum();
        let stats = || ranks.iter().map(|rank| rank.endpoint.stats());
        let shares = tally.at_first_finish.get_or_init(|| tally.snapshot());
        let (findings, points) = watch.finish();
        Ok(Outcome {
            goodput_fraction: ideal.div_duration_f64(took) * delivered as f64 / payloads as f64,
            fairness: jain(&shares[endpoints - self.senders..]),
            completion_us: (delivered == payloads).then_some(took.as_nanos() as f64 / 1e3),
            drops: count(|counters| counters.drops),
            diagnosis: findings.first().map_or("healthy".into(), |finding| finding.text.clone()),
            findings,
            endpoints,
            racks: topology.rack_count,
            oversubscription: (topology.fullest_rack() as u64 * topology.node_gbps) as f64
                / (topology.uplinks() as u64 * topology.uplink_gbps) as f64,
            payloads,
            delivered,
            replays: stats().map(|stats| stats.replays).sum(),
            timeouts: stats().map(|stats| stats.timeouts).sum(),
            marks: count(|counters| counters.marked),
            pauses: count(|counters| counters.pauses_sent),
            corrupted: count(|counters| counters.corrupted),
            points,
        })
    }

    fn payloads_each(&self) -> u64 {
        self.size.div_ceil(PAYLOAD_LEN as u64)
    }

    /// Takes as few of the planned racks as hold the endpoints.
    fn lay_out(&self) -> Result<(Topology, Flows)> {
        let (rack, endpoints) =
            (self.hardware.rack_under_a_pair(self.uplinks)?, self.workload.endpoints(self.senders));
        let (per_rack, most_racks) = (rack.downlinks as usize, rack.tors_per_spine_pair as usize);
        let rack_count = endpoints.div_ceil(per_rack);
        ensure!(endpoints >= 2, "this workload needs at least 2 --senders");
        ensure!(
            rack_count <= most_racks,
            "{endpoints} endpoints do not fit the plan's {most_racks} racks of {per_rack}: lower --senders or --uplinks"
        );
        ensure!(
            (2 * endpoints).saturating_mul(self.window) <= MAX_MEMORY,
            "the endpoints' buffers are over the limit of 2 GiB: lower --senders or --window"
        );
        let flows_of =
            |rank| self.workload.flows(rank, endpoints, self.payloads_each().min(MAX_PAYLOADS + 1));
        let flows: Flows = (0..endpoints).map(flows_of).collect();
        ensure!(
            flows.iter().flatten().map(|flow| flow.1).sum::<u64>() <= MAX_PAYLOADS,
            "that is over the limit of 20 million payloads: lower --size or --senders"
        );
        let rack_of = |rank: usize| match self.placement {
            Placement::Spread => rank % rack_count,
            Placement::Packed => rank / per_rack,
        };
        let [node_gbps, uplink_gbps] = self.hardware.rates().map(u64::from);
        let (racks, links_per_spine) =
            ((0..endpoints).map(rack_of).collect(), self.uplinks as usize / 2);
        Ok((
            Topology { rack_count, racks, spines: 2, links_per_spine, node_gbps, uplink_gbps },
            flows,
        ))
    }
}

fn tally_for(flows: &Flows) -> Tally {
    let senders = flows.iter().enumerate();
    let link_ends: BTreeSet<_> = senders
        .flat_map(|(from, flows)| flows.iter().flat_map(move |&(to, _)| [(from, to), (to, from)]))
        .collect();
    Tally {
        unopened: Cell::new(link_ends.len()),
        due: flows.iter().map(|flows| flows.iter().map(|flow| flow.1).sum()).collect(),
        delivered: vec![Cell::new(0); flows.len()],
        total: Cell::new(0),
        at_first_finish: OnceCell::new(),
        failure: OnceCell::new(),
    }
}

/// How long the busiest NIC, or the busiest rack's uplinks together, need for the payloads alone.
fn least_time(topology: &Topology, flows: &Flows) -> Duration {
    // Out, then in.
    let (mut nics, mut racks) = (vec![[0; 2]; flows.len()], vec![[0; 2]; topology.rack_count]);
    for (from, flows) in flows.iter().enumerate() {
        for &(to, payloads) in flows {
            let crosses = topology.racks[from] != topology.racks[to];
            for (direction, rank) in [from, to].into_iter().enumerate() {
                nics[rank][direction] += payloads;
                racks[topology.racks[rank]][direction] += if crosses { payloads } else { 0 };
            }
        }
    }
    let time = |loads: &[[u64; 2]], gbps: u64| {
        let most = loads.as_flattened().iter().max().unwrap_or(&0);
        Duration::from_nanos((most * 8 * WIRE_LEN as u64).div_ceil(gbps))
    };
    time(&nics, topology.node_gbps)
        .max(time(&racks, topology.uplink_gbps * topology.uplinks() as u64))
}

/// Jain's index: 1 if all shares are equal, and 1/N if one of N has everything.
fn jain(shares: &[u64]) -> f64 {
    let sum = |power| shares.iter().map(|&share| (share as f64).powi(power)).sum::<f64>();
    sum(1).powi(2) / (shares.len() as f64 * sum(2)).max(1.0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn jains_index_has_its_known_values() {
        let shares: [&[u64]; 3] = [&[7, 7, 7], &[9, 0, 0, 0], &[1, 3]];
        assert_eq!(shares.map(super::jain), [1.0, 0.25, 0.8]);
    }
}
