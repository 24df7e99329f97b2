//! `year`: the availability of many links, from drawn faults and the real stack's outages.

mod downtime;
mod fleet;
mod outages;

use std::io::{self, Write};

use anyhow::{Result, ensure};
use scaleup_tools::cli::Usage;
use serde_json::json;

use crate::args::Year;
use downtime::Availability;
use fleet::Rates;
use outages::Outages;

/// About a minute's work.
const MAX_FAULTS: f64 = 2e9;

pub fn run(args: &Year) -> Result<()> {
    let rates = Rates::of(args);
    ensure!(args.both_paths.len() <= 10, Usage("--both-paths takes up to 10 shares".into()));
    let faults =
        rates.faults_per_year() * f64::from(args.links) * (2 * args.both_paths.len() + 1) as f64;
    ensure!(
        faults <= MAX_FAULTS,
        Usage(format!(
            "that is {faults:.1e} faults, over the limit of {MAX_FAULTS:e}: lower --links"
        ))
    );
    let outages = Outages::measure(args.seed)?;
    let live = |both_paths| fleet::live(args.links, &rates, both_paths, &outages, args.seed);
    let unprotected = live(None);
    let rows: Vec<_> = args.both_paths.iter().map(|&share| live(Some(share))).collect();

    let mut out = io::stdout();
    if args.json {
        let report = json!({
            "links": args.links,
            "seed": args.seed,
            "availability": rows[0].availability,
            "interval": rows[0].interval,
            "protected": rows[0],
            "unprotected": unprotected,
            "table": rows,
            "rates": rates,
            "outages_ms": outages,
        });
        return Ok(writeln!(out, "{report}")?);
    }
    writeln!(out, "A simulated year of {} links.\n{rates}\n{outages}\n", args.links)?;
    writeln!(out, "{:30}{:14}{:30}down a year", "", "availability", "95% interval")?;
    for row in [&unprotected].into_iter().chain(&rows) {
        writeln!(out, "{}", table_row(row))?;
    }
    Ok(())
}

fn table_row(row: &Availability) -> String {
    let name = row.both_paths.map_or("unprotected".into(), |share| {
        format!("protected, {}% on both paths", (100.0 * share) as f32)
    });
    let [value, low, high] = [row.availability, row.interval[0], row.interval[1]]
        .map(|share| format!("{:.6}%", 100.0 * share));
    let interval = format!("{low} to {high}");
    format!("{name:29} {value:14}{interval:30}{:.2} min", row.minutes_down_per_year)
}
