//! The ranking, for a terminal.

use std::io::{self, Write};
use std::time::Duration;

use link_health::index::Terms;
use link_health::monitor::Band;
use scaleup_tools::health::{minute, tenths, time_left};
use scaleup_tools::telemetry::Report;
use scaleup_tools::text::printable;

/// Prints the first `top` of the reports, and counts them all.
pub fn print(
    out: &mut impl Write,
    reports: &[Report],
    top: usize,
    end: Duration,
) -> io::Result<()> {
    let shown = &reports[..top.min(reports.len())];
    let name = |report: &Report| printable(&report.name.to_string());
    let width =
        shown.iter().map(|report| name(report).chars().count()).max().unwrap_or(0).clamp(4, 40);
    let has_lanes = shown.iter().any(|report| report.has_lanes);
    let lane = |text: &str| if has_lanes { format!("  {text:>4}") } else { String::new() };
    let number =
        |points: Option<f32>| points.map_or("-".into(), |points| format!("{:.1}", tenths(points)));

    writeln!(out, "{:width$}{}  Score  Band       LHI  Cause    Time left", "Link", lane("Lane"))?;
    let (ranked, apart) =
        shown.split_at(shown.partition_point(|report| !report.summary.is_unused()));
    for report in ranked {
        let summary = &report.summary;
        writeln!(
            out,
            "{:width$}{}  {:>5}  {:8} {:>5}  {:7}  {}",
            name(report),
            lane(&summary.lane.map_or("-".into(), |lane| lane.to_string())),
            number(summary.ranked_score()),
            if summary.status.is_ranked() { summary.label() } else { "no score".into() },
            number(report.lhi),
            summary.ranked_diagnosis().map_or("-".into(), |diagnosis| diagnosis.cause.to_string()),
            summary.forecast.map_or("-".into(), time_left),
        )?;
        print_details(out, report)?;
    }
    if !apart.is_empty() {
        writeln!(out, "\nListed apart")?;
    }
    for report in apart {
        writeln!(out, "{:width$}  {}", name(report), report.summary.why_apart())?;
    }

    let labels = Vec::from_iter(reports.iter().map(|report| report.summary.label()));
    let counts = ["repair", "warning", "watch", "normal", "stale", "unjudged", "unused"]
        .into_iter()
        .enumerate()
        .filter_map(|(place, label)| {
            let count = labels.iter().filter(|it| *it == label).count();
            (place < 4 || count > 0).then(|| format!("{count} {label}"))
        });
    writeln!(out, "\nAs of {}: {}", minute(end), Vec::from_iter(counts).join(", "))
}

fn print_details(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Report { summary, memory, .. } = report;
    if let Some(diagnosis) = summary.ranked_diagnosis() {
        writeln!(out, "    why: {}; {}", diagnosis.evidence, diagnosis.reasoning)?;
        writeln!(out, "    do:  {}", diagnosis.remedy)?;
        if let Some(far_end) = &report.far_end {
            writeln!(out, "    the far end is {}", printable(&far_end.to_string()))?;
        }
        if diagnosis.is_level {
            writeln!(
                out,
                "    it has been level since it changed; if that was a swap or a new cable, accept it with --serviced"
            )?;
        }
    }
    if let Some(terms) = report.terms.filter(|_| report.lhi.is_some_and(|lhi| lhi < 85.0)) {
        let causes = lowering(terms);
        if !causes.is_empty() {
            writeln!(out, "    LHI: lowered by {}", causes.join(", "))?;
        }
    }
    if let Some(outage) = summary.outage() {
        writeln!(out, "    {outage}")?;
    }
    let mut warnings =
        memory.alerts.iter().filter(|alert| alert.severity != "info" && alert.kind != "stale");
    if summary.band >= Band::Warning
        && let Some(&time) = memory.requests.last()
    {
        writeln!(out, "    due for maintenance since {}", minute(time))?;
    } else if let Some(alert) = warnings.next_back() {
        let count = warnings.count() + 1;
        writeln!(
            out,
            "    earlier warnings: {count}, the last at {}: {}",
            minute(alert.time),
            alert.message
        )?;
    }
    if let Some(time) = summary.silent_since {
        writeln!(out, "    no readings since {}", minute(time))?;
    }
    Ok(())
}

fn lowering(terms: Terms) -> Vec<&'static str> {
    let cap = terms.cap.map(|cap| 100.0 - cap);
    let named = [
        (cap, if cap == Some(100.0) { "a hard fault or the BER" } else { "the BER" }),
        (terms.tdec, "TDEC"),
        (terms.pmd, "DGD"),
        (terms.osnr, "lost OSNR"),
        (terms.bias, "bias"),
        (terms.power, "unsteady receive power"),
        (terms.dispersion, "dispersion"),
    ];
    named.into_iter().filter(|(term, _)| *term > Some(0.0)).map(|(_, name)| name).collect()
}
