//! `fabric run`: from flags to an experiment, and from its outcome to words, JSON and a plot.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use scaleup_sim::fabric::{Defect, Role, Routing, Settings};
use scaleup_tools::cli;
use scaleup_tools::fabric::{Experiment, Outcome, Point};
use scaleup_tools::plot::{Figure, Panel};

use crate::args::{self, Fault, Run};

pub fn run(args: &Run) -> Result<()> {
    let svg =
        args.svg.as_deref().map(|path| cli::Target::create("--svg", path, &[])).transpose()?;
    let outcome = experiment(args).run()?;
    if !matches!(args.fault, None | Some(Fault::PolarisedHash)) && outcome.corrupted == 0 {
        cli::note("note: the bad link corrupted no frame, since little or nothing crossed it");
    }
    if let Some(svg) = svg {
        let title = format!("{:?}, {:?} transport (simulated)", args.workload, args.transport);
        svg.write(&figure(&title.to_lowercase(), &outcome.points).draw()?)?;
    }
    let text = if args.json { serde_json::to_string(&outcome)? } else { describe(&outcome) };
    writeln!(io::stdout(), "{text}")?;
    ensure!(
        outcome.completion_us.is_some(),
        "stopped at the limit of 60 million frames: lower --size"
    );
    Ok(())
}

fn experiment(args: &Run) -> Experiment {
    let &Run { hardware, uplinks, workload, placement, transport, window, seed, .. } = args;
    let usual = Experiment::new(workload);
    let corruption = |role| Defect::Corruption(role, args.corruption);
    let switches = Settings {
        buffer_bytes: args.buffer,
        ecn_threshold: (!args.no_ecn).then_some(args.ecn_threshold),
        pfc: args.pfc,
        routing: match args.routing {
            args::Routing::Ecmp => Routing::Ecmp,
            args::Routing::Adaptive => Routing::Adaptive,
        },
        defect: args.fault.map(|fault| match fault {
            Fault::BadNic => corruption(Role::Nic),
            Fault::BadDownlink => corruption(Role::Downlink),
            Fault::BadUplink => corruption(Role::Uplink),
            Fault::BadSpine => corruption(Role::Spine),
            Fault::PolarisedHash => Defect::PolarisedHash,
        }),
        ..usual.switches
    };
    let (senders, size) =
        (args.senders.map_or(usual.senders, usize::from), args.size.unwrap_or(usual.size));
    Experiment {
        hardware,
        uplinks,
        switches,
        workload,
        senders,
        size,
        placement,
        transport,
        window,
        seed,
    }
}

fn describe(outcome: &Outcome) -> String {
    let Outcome { endpoints, racks, oversubscription, drops, marks, pauses, corrupted, .. } =
        outcome;
    let Outcome { delivered, payloads, replays, timeouts, .. } = outcome;
    let mut rows = vec![
        (
            "simulated",
            format!("{endpoints} endpoints; racks: {racks}, at up to {oversubscription:.2}:1"),
        ),
        (
            "completion",
            outcome.completion_us.map_or("not reached".into(), |us| format!("{us:.1} µs")),
        ),
        ("goodput", format!("{:.1}% of the bottleneck's", 100.0 * outcome.goodput_fraction)),
        ("fairness", format!("{:.3}", outcome.fairness)),
        (
            "endpoints",
            format!("{delivered} of {payloads} payloads, {replays} replays, {timeouts} timeouts"),
        ),
        (
            "switches",
            format!("{drops} drops, {marks} marks, {pauses} pauses, {corrupted} corrupted"),
        ),
        ("diagnosis", outcome.diagnosis.clone()),
    ];
    if let [first, rest @ ..] = &outcome.findings[..] {
        rows.push(("remedy", first.remedy.into()));
        rows.extend(rest.iter().map(|it| {
            ("also", format!("{}, for {:.0}% of the time", it.text, 100.0 * it.share_of_time))
        }));
    }
    rows.iter().map(|(name, value)| format!("{name:12}{value}")).collect::<Vec<_>>().join("\n")
}

fn figure<'a>(title: &'a str, points: &[Point]) -> Figure<'a> {
    let panel = |y, names: &[&'a str], value: fn(&Point, usize) -> f64| {
        let line = |index| points.iter().map(|point| (point.micros, value(point, index))).collect();
        Panel {
            y,
            lines: names.iter().enumerate().map(|(index, &name)| (name, line(index))).collect(),
        }
    };
    let panels = vec![
        panel("Share of the bottleneck", &["goodput"], |point, _| point.goodput_fraction),
        panel("Longest queue, KiB", &["ToR downlink", "ToR uplink", "spine"], |point, tier| {
            point.queues[tier] as f64 / 1024.0
        }),
        panel("Thousands so far", &["drops", "marks", "pauses"], |point, kind| {
            point.counts[kind] as f64 / 1e3
        }),
    ];
    Figure { title, x: "µs", panels }
}
