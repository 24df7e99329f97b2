//! The time of an all-reduce against oversubscription, for both kinds of routing. It draws
//! `docs/fabric-allreduce.svg`.

use std::thread;

use scaleup_bench::print_ratios;
use scaleup_sim::fabric::Routing;
use scaleup_tools::fabric::{Experiment, Workload};
use scaleup_tools::plot::{Figure, Panel};

const UPLINKS: [u32; 5] = [32, 24, 18, 16, 12];

/// Each oversubscription, with its time in microseconds.
fn sweep(routing: Routing) -> Vec<(f64, f64)> {
    let run = |uplinks| {
        let mut experiment = Experiment::new(Workload::Allreduce);
        (experiment.uplinks, experiment.switches.routing) = (uplinks, routing);
        // Racks at 1:1 are small, and more of them need larger spines.
        (experiment.size, experiment.hardware.spine_ports) = (8 << 20, 128);
        let outcome = experiment.run().unwrap();
        (outcome.oversubscription, outcome.completion_us.unwrap())
    };
    UPLINKS.map(run).into()
}

fn main() {
    let sweeps =
        [Routing::Ecmp, Routing::Adaptive].map(|routing| thread::spawn(move || sweep(routing)));
    let [ecmp, adaptive] = sweeps.map(|sweep| sweep.join().unwrap());
    println!("Simulated µs with ECMP and with adaptive routing");
    for ((uplinks, (ratio, ecmp)), (_, adaptive)) in UPLINKS.iter().zip(&ecmp).zip(&adaptive) {
        println!("  {uplinks} uplinks, {ratio:.2}:1{ecmp:8.0}{adaptive:8.0}");
    }
    let gain = ecmp[0].1 / adaptive[0].1;
    let panels =
        vec![Panel { y: "Time, µs", lines: vec![("ECMP", ecmp), ("adaptive routing", adaptive)] }];
    let title = "A ring all-reduce of 8 MiB over 128 endpoints (simulated)";
    let figure = Figure { title, x: "Oversubscription", panels };
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/fabric-allreduce.svg");
    std::fs::write(path, figure.draw().unwrap()).unwrap();
    print_ratios(&[("adaptive_routing_vs_ecmp", gain)]);
}
