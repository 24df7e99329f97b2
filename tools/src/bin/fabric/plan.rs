//! `fabric plan`, in words or as JSON.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use scaleup_tools::cli::Usage;
use scaleup_tools::fabric::{Design, Rack};
use serde_json::json;

use crate::args::Plan;

pub fn run(args: &Plan) -> Result<()> {
    let text = match args.gpus {
        Some(gpus) => compare(args, gpus)?,
        None => {
            let rack = args.hardware.rack_under_a_pair(args.uplinks.unwrap_or(0)).map_err(usage)?;
            if args.json { serde_json::to_string(&rack)? } else { describe(&rack, args) }
        }
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

fn usage(error: anyhow::Error) -> Usage {
    Usage(error.to_string())
}

fn describe(rack: &Rack, args: &Plan) -> String {
    let [down, up] = args.hardware.rates();
    let rows = [
        ("servers per ToR", rack.servers_per_tor.to_string()),
        ("GPUs per ToR", rack.gpus_per_tor.to_string()),
        ("downlinks", format!("{} of {down} Gb/s", rack.downlinks)),
        ("uplinks", format!("{} of {up} Gb/s, {} to each spine", rack.uplinks, rack.uplinks / 2)),
        (
            "other ports",
            format!("{} reserved, {} unused", args.hardware.reserved, rack.unused_ports),
        ),
        ("oversubscription", format!("{:.2}:1", rack.oversubscription)),
        ("ToRs per spine pair", rack.tors_per_spine_pair.to_string()),
        ("GPUs per spine pair", rack.gpus_per_spine_pair.to_string()),
        ("spine ports per GPU", format!("{:.3}", rack.spine_ports_per_gpu)),
    ];
    rows.map(|(name, value)| format!("{name:21}{value}")).join("\n")
}

fn compare(args: &Plan, gpus: u32) -> Result<String> {
    let mut wanted =
        vec![("3:1", vec![(gpus, 3.0)]), ("2:1", vec![(gpus, 2.0)]), ("1:1", vec![(gpus, 1.0)])];
    if let Some(hot) = args.hot_gpus {
        ensure!(hot < gpus, Usage("--hot-gpus must be fewer than --gpus".into()));
        wanted.push(("mixed", vec![(hot, 1.0), (gpus - hot, 2.0)]));
    }
    let (mut designs, mut unmet) = (Vec::new(), Vec::new());
    for (name, zones) in wanted {
        match args.hardware.design(&zones).map_err(usage)? {
            Some(design) => designs.push((name, design)),
            None => unmet.push(name),
        }
    }
    ensure!(
        !designs.is_empty(),
        "no two tiers of these switches hold {gpus} GPUs near 3:1, 2:1 or 1:1. Larger spines or \
         broken-out uplinks reach more ToRs: see --spine-ports and --uplink-gbps"
    );
    if args.json {
        let named = |(name, design): &(&str, Design)| {
            let mut object = json!(design);
            object["name"] = json!(name);
            object
        };
        let designs: Vec<_> = designs.iter().map(named).collect();
        return Ok(json!({ "gpus": gpus, "designs": designs, "unmet": unmet }).to_string());
    }
    let mut lines = vec![
        "design  switches  spine pairs  optics  ports/GPU  ToRs  GPUs  servers/ToR  uplinks   ratio".into(),
    ];
    lines.extend(designs.iter().flat_map(|(name, design)| rows(name, design)));
    lines.extend(
        unmet.iter().map(|name| format!("{name:6}  does not fit two tiers of these switches")),
    );
    Ok(lines.join("\n"))
}

/// One for each zone.
fn rows(name: &str, design: &Design) -> Vec<String> {
    let Design { switches, spine_pairs, optics, ports_per_gpu, .. } = design;
    let mut whole = format!("{name:6}{switches:10}{spine_pairs:13}{optics:8}{ports_per_gpu:11.3}");
    let row = |zone: &scaleup_tools::fabric::Zone| {
        let (whole, ratio) = (std::mem::take(&mut whole), zone.oversubscription);
        format!(
            "{whole:48}{:6} {:5}{:13}{:9}{ratio:6.2}:1",
            zone.tors, zone.gpus, zone.servers_per_tor, zone.uplinks
        )
    };
    design.zones.iter().map(row).collect()
}
