//! Reads the switches' counters as an operator would, and has `link-health` judge them.

use std::collections::BTreeMap;
use std::time::Duration;

use link_health::congestion::{self, Tier, Trouble, diagnose};
use scaleup_sim::fabric::{Counters, Fabric, Port, Role, Topology};
use serde::Serialize;

use super::rank::{Rank, WIRE_LEN};

/// Slices in an interval, and in the least time that the workload could take.
const INTERVAL: u32 = 5;
const SLICES: u32 = 50;
/// A slice doubles each time there have been so many more.
const POINTS_PER_DOUBLING: usize = 200;

/// One kind of trouble at one tier.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs, reason = "`docs/fabric.md` explains each key")]
pub struct Finding {
    pub trouble: String,
    pub tier: String,
    pub text: String,
    pub remedy: &'static str,
    #[serde(serialize_with = "super::plan::rounded::<2, _>")]
    pub share_of_time: f64,
}

/// A moment of a run, for its plot.
#[derive(Debug, Clone, Copy)]
pub struct Point {
    /// From the start.
    pub micros: f64,
    /// Since the last, as a share of the bottleneck's.
    pub goodput_fraction: f64,
    /// The longest at a downlink, an uplink and a spine, in bytes.
    pub queues: [usize; 3],
    /// Drops, marks and pauses so far.
    pub counts: [u64; 3],
}

struct Lasting {
    time: Duration,
    until: Duration,
    first: congestion::Finding,
}

pub(super) struct Watch {
    start: Duration,
    first_slice: Duration,
    /// The bottleneck's time for each payload.
    micros_per_payload: f64,
    nic_gbps: f64,
    points: Vec<Point>,
    delivered: u64,
    /// At the start of the interval: the time, the ports' counters, and what each rank had read.
    judged_at: Duration,
    counters: Vec<Counters>,
    received: Vec<u64>,
    ecn_shares: Vec<Option<f32>>,
    findings: BTreeMap<(Trouble, Tier), Lasting>,
}

impl Watch {
    pub fn new(fabric: &Fabric, topology: &Topology, ideal: Duration, payloads: u64) -> Self {
        Self {
            start: fabric.now(),
            first_slice: (ideal / SLICES).max(Duration::from_micros(1)),
            micros_per_payload: 1e6 * ideal.as_secs_f64() / payloads as f64,
            nic_gbps: topology.node_gbps as f64,
            points: Vec::new(),
            delivered: 0,
            judged_at: fabric.now(),
            counters: fabric.ports().iter().map(|port| port.counters).collect(),
            received: vec![0; topology.racks.len()],
            ecn_shares: vec![None; fabric.ports().len()],
            findings: BTreeMap::new(),
        }
    }

    /// How long to run before the next look.
    pub fn slice(&self) -> Duration {
        self.first_slice * (1 << (self.points.len() / POINTS_PER_DOUBLING).min(20))
    }

    pub fn look(&mut self, fabric: &Fabric, ranks: &[Rank<'_>], is_last: bool) {
        let ports = || fabric.ports().iter();
        let longest = |role| ports().filter(|port| port.role == role).map(Port::queued_bytes).max();
        let count = |of: fn(&Counters) -> u64| ports().map(|port| of(&port.counters)).sum();
        let micros = 1e6 * (fabric.now() - self.start).as_secs_f64();
        let took = (micros - self.points.last().map_or(0.0, |point| point.micros)).max(1e-3);
        let before =
            std::mem::replace(&mut self.delivered, ranks.iter().map(|rank| rank.received).sum());
        self.points.push(Point {
            micros,
            goodput_fraction: (self.delivered - before) as f64 * self.micros_per_payload / took,
            queues: [Role::Downlink, Role::Uplink, Role::Spine]
                .map(|role| longest(role).unwrap_or(0)),
            counts: [count(|it| it.drops), count(|it| it.marked), count(|it| it.pauses_sent)],
        });
        if is_last || self.points.len().is_multiple_of(INTERVAL as usize) {
            self.judge(fabric, ranks);
        }
    }

    fn judge(&mut self, fabric: &Fabric, ranks: &[Rank<'_>]) {
        let (now, interval) = (fabric.now(), fabric.now() - self.judged_at);
        let mut switches = BTreeMap::<_, Vec<_>>::new();
        for (index, port) in fabric.ports().iter().enumerate() {
            let mut reading = self.read(index, fabric, interval);
            // One that has had no payload carries only acknowledgements.
            if port.role == Role::Downlink && ranks[port.peer].received > 0 {
                let before =
                    std::mem::replace(&mut self.received[port.peer], ranks[port.peer].received);
                let bits = (ranks[port.peer].received - before) * 8 * WIRE_LEN as u64;
                reading.goodput =
                    Some((bits as f64 / self.nic_gbps / interval.as_nanos() as f64) as f32);
            }
            let kind = if port.role == Role::Uplink { Role::Downlink } else { port.role };
            switches.entry((kind, port.switch)).or_default().push(reading);
        }
        for first in switches.values().flat_map(|ports| {
            diagnose(ports, &congestion::Config::DEFAULT).expect("the defaults are in range")
        }) {
            let new = Lasting { time: Duration::ZERO, until: self.judged_at, first };
            let lasting = self.findings.entry((first.trouble, first.tier)).or_insert(new);
            if std::mem::replace(&mut lasting.until, now) != now {
                lasting.time += interval;
            }
        }
        self.judged_at = now;
    }

    fn read(&mut self, index: usize, fabric: &Fabric, interval: Duration) -> congestion::Port {
        let port = &fabric.ports()[index];
        let (now, before) =
            (port.counters, std::mem::replace(&mut self.counters[index], port.counters));
        let (tier, group) = match port.role {
            Role::Nic => (Tier::Nic, None),
            Role::Downlink => (Tier::Downlink, None),
            Role::Uplink => (Tier::Uplink, Some(0)),
            Role::Spine => (Tier::Spine, Some(fabric.ports()[port.peer].switch as u32)),
        };
        let mut reading = congestion::Port::new(tier);
        reading.group = group;
        reading.utilisation =
            (now.busy_picos - before.busy_picos) as f32 / 1e3 / interval.as_nanos() as f32;
        reading.ecn_share =
            ((now.marked - before.marked) as f32 / (now.sent - before.sent).max(1) as f32).min(1.0);
        reading.earlier_ecn_share = self.ecn_shares[index].replace(reading.ecn_share);
        reading.queue_bytes =
            Some((now.queue_sum - before.queue_sum) / (now.sent - before.sent).max(1));
        reading.drops = now.drops - before.drops;
        reading.pauses_sent = now.pauses_sent - before.pauses_sent;
        reading.pauses_received = now.pauses_received - before.pauses_received;
        reading.received = now.received - before.received;
        reading.corrupted = now.corrupted - before.corrupted;
        reading
    }

    /// A bad link comes first, then overload or any other harm that lasts, and then the rest. Within
    /// each, what lasted longest comes first.
    pub fn finish(self) -> (Vec<Finding>, Vec<Point>) {
        let mut lasting: Vec<_> = self.findings.into_values().collect();
        let rank = |it: &Lasting| match it.first.trouble {
            Trouble::BadLink => 2,
            Trouble::Overloaded => 1,
            Trouble::NearingCongestion => 0,
            _ => u8::from(4 * it.time > self.judged_at - self.start),
        };
        lasting.sort_by_key(|it| (rank(it), it.time, it.first.trouble));
        let finding = |Lasting { time, first, .. }| Finding {
            trouble: first.trouble.to_string(),
            tier: first.tier.to_string(),
            text: first.to_string(),
            remedy: first.trouble.remedy(),
            share_of_time: time.div_duration_f64(self.judged_at - self.start),
        };
        (lasting.into_iter().rev().map(finding).collect(), self.points)
    }
}
