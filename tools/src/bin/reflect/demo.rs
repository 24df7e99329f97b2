//! Concurrent writers, a late joiner and a failed node, in virtual time.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rm_proto::NodeId;
use rm_proto::node::{Config, EventKind};
use scaleup_tools::cli::Usage;

use crate::args::{self, Topology};
use crate::simulation::Network;

const SIZE: usize = 16 << 10;
const WRITES_AN_INTERVAL: usize = 16;
/// The least share of frames that must cross the longest route. Below it, a run takes very long.
const LEAST_SURVIVAL: f64 = 0.05;
const MOST_LOSS: f64 = 0.6;

struct Demo {
    network: Network,
    rng: Rng,
    writes: u64,
    is_telling: bool,
}

/// The timers must allow for the frames that the longest route loses.
fn config(args: &args::Demo) -> Result<Config<'static>> {
    let wires = if args.topology == Topology::Ring {
        args.nodes
    } else {
        2 + 2 * (args.nodes - 1).ilog(8) as u16
    };
    let survival = (1.0 - args.loss).powi(wires.into());
    let most = 100.0 * (1.0 - LEAST_SURVIVAL.powf(1.0 / f64::from(wires))).min(MOST_LOSS);
    ensure!(
        100.0 * args.loss <= most,
        Usage(format!(
            "--loss must be at most {most:.2}% here, or too few frames cross all {wires} wires"
        ))
    );
    let mut config = Config::new(NodeId(0), SIZE);
    (config.nodes, config.log_frames, config.early_frames) = (args.nodes.into(), 128, 32);
    (config.repair_interval, config.keep_for) = (config.beacon_interval, config.beacon_interval);
    // One wait in 100,000 for the farthest node's beacon is longer.
    let beacons = (1e-5_f64.ln() / (1.0 - survival).ln()).ceil() as u32;
    config.silent_after = config.beacon_interval * beacons.max(4);
    Ok(config)
}

pub fn run(args: &args::Demo) -> Result<()> {
    let network = Network::new(args.topology, config(args)?, args.seed);
    let mut demo =
        Demo { network, rng: Rng::with_seed(args.seed), writes: 0, is_telling: !args.json };
    let is_identical = demo.play(args);
    let [fastest, slowest] =
        demo.time_delivery().map(|time| time.map(|time| time.as_nanos() as u64));

    let mut out = io::stdout().lock();
    let (nodes, writes) = (args.nodes, demo.writes);
    if args.json {
        let json = serde_json::json!({
            "nodes": nodes,
            "writes": writes,
            "identical": is_identical,
            "latency_ns_min": fastest,
            "latency_ns_max": slowest,
        });
        writeln!(out, "{json}")?;
    } else {
        let verdict = if is_identical { "byte-identical" } else { "NOT identical and in sync" };
        writeln!(out, "Simulated: after {writes} writes, all {nodes} mirrors are {verdict}.")?;
        if let Some((fastest, slowest)) = fastest.zip(slowest) {
            writeln!(
                out,
                "On idle wires, a write reaches the nearest in {fastest} ns and the farthest in {slowest} ns."
            )?;
        }
    }
    ensure!(is_identical, "the mirrors had not come to agree when the time was up");
    Ok(())
}

impl Demo {
    /// Returns whether the mirrors end up the same.
    fn play(&mut self, args: &args::Demo) -> bool {
        let (failing, late) = (0, usize::from(args.nodes) - 1);
        self.network.set_loss(args.loss);
        (0..late).for_each(|node| self.network.switch_on(node));
        self.log(format!("all nodes start, but for node {late}"));
        self.until(|network| network.nodes().all(|(node, _)| node.is_synced()));
        self.log("they write, often to the same words".into());
        self.write(2);

        self.network.switch_on(late);
        self.log(format!("node {late} joins"));
        // Of only two, the second must have the memory before the first fails.
        if args.nodes == 2 {
            self.write_until_synced()
        } else {
            self.write(2)
        }

        self.network.switch_off(failing);
        self.log(format!("node {failing} fails"));
        if args.topology == Topology::Dual {
            self.network
                .first_hubs
                .clone()
                .into_iter()
                .for_each(|hub| self.network.switch_off(hub));
            self.log("one of the two stars fails".into());
        }
        self.write(2);
        self.network.switch_on(failing);
        self.log(format!("node {failing} restarts, with empty memory"));
        self.write_until_synced();
        self.write(2);

        self.log("the writes stop".into());
        let is_identical = self.until(|network| {
            let first = network.nodes().next().map(|(node, _)| node.memory());
            network.nodes().all(|(node, _)| node.is_synced() && Some(node.memory()) == first)
        });
        self.log(if is_identical { "all agree" } else { "time is up" }.into());
        is_identical
    }

    fn log(&self, news: String) {
        if self.is_telling {
            // A closed pipe shows when the result is written.
            _ = writeln!(io::stdout(), "{:7} ms  {news}", self.network.mesh.now().as_millis());
        }
    }

    /// Beacon intervals that anything may take. In a young ring, nodes wait longer for a far one.
    fn patience(&self) -> u32 {
        let config = &self.network.config;
        let silence = config.silent_after.div_duration_f32(config.beacon_interval) as u32;
        30 * silence + 2 * config.nodes as u32
    }

    fn until(&mut self, is_done: impl Fn(&Network) -> bool) -> bool {
        (0..self.patience()).any(|_| {
            self.network.mesh.run(self.network.config.beacon_interval);
            is_done(&self.network)
        })
    }

    fn write(&mut self, intervals: u32) {
        for _ in 0..intervals {
            for _ in 0..WRITES_AN_INTERVAL {
                let mut bytes = vec![0; self.rng.usize(1..=200)];
                self.rng.fill(&mut bytes);
                let reach = if self.rng.bool() { 256 } else { SIZE - bytes.len() };
                let (writer, address) =
                    (self.rng.usize(..self.network.config.nodes), self.rng.usize(..reach));
                let node = self.network.node_mut(writer);
                self.writes +=
                    u64::from(node.is_some_and(|node| node.write(address, &bytes).is_ok()));
            }
            self.network.mesh.run(self.network.config.beacon_interval);
        }
    }

    /// Where most frames are lost, a node may not get in step until the writes pause.
    fn write_until_synced(&mut self) {
        for interval in 0..self.patience() {
            if self.network.nodes().all(|(node, _)| node.is_synced()) {
                return self.log("all are in sync".into());
            }
            if interval < 30 {
                self.write(1)
            } else {
                self.network.mesh.run(self.network.config.beacon_interval)
            }
        }
    }

    /// The least and the most time that a word takes from node 0 to the others, with no loss. Each
    /// node's time is its best of several, which leaves out waits behind beacons.
    fn time_delivery(&mut self) -> [Option<Duration>; 2] {
        let network = &mut self.network;
        network.set_loss(0.0);
        let mut best = vec![Duration::MAX; network.config.nodes - 1];
        for _ in 0..16 {
            let (start, writer) = (network.mesh.now(), network.node_mut(0).expect("all are on"));
            _ = writer.write(0, &[0; 8]).and_then(|()| writer.send_event(EventKind::One, None, 0));
            network
                .mesh
                .run(Duration::from_micros(500) + Duration::from_nanos(self.rng.u64(..100_000)));
            for (best, (_, event_at)) in best.iter_mut().zip(network.nodes().skip(1)) {
                *best = event_at.checked_sub(start).map_or(*best, |time| time.min(*best));
            }
        }
        [best.iter().min(), best.iter().max()]
            .map(|time| time.copied().filter(|&time| time < Duration::MAX))
    }
}
