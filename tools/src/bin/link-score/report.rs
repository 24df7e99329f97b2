//! The ranking, for a terminal.

use std::io::{self, Write};
use std::time::Duration;

use link_health::index::Terms;
use link_health::monitor::{Band, Forecast, Severity};
use scaleup_tools::telemetry::Report;
use scaleup_tools::text::printable;

use crate::{tenths, timestamp};

pub fn print(out: &mut impl Write, reports: &[Report<'_>]) -> io::Result<()> {
    let names: Vec<_> = reports.iter().map(|report| printable(&report.link.name)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp(4, 40);
    let last_time = |report: &Report<'_>| report.link.rows.last().map(|row| row.time());
    let end = reports.iter().filter_map(last_time).max().unwrap_or_default();

    writeln!(out, "{:width$}  Score  Band       LHI  Cause    Time left", "Link")?;
    for (report, name) in reports.iter().zip(&names) {
        let number = |points: Option<f32>| {
            points.map_or("-".into(), |points| format!("{:.1}", tenths(points)))
        };
        writeln!(
            out,
            "{name:width$}  {:>5}  {:7}  {:>5}  {:7}  {}",
            number(report.last_reading.map(|_| report.score)),
            if report.last_reading.is_some() { report.band.to_string() } else { "no score".into() },
            number(report.lhi),
            report.diagnosis.map_or("-".into(), |diagnosis| diagnosis.cause.to_string()),
            report.forecast.map_or("-".into(), time_left),
        )?;
        if let Some(diagnosis) = report.diagnosis {
            writeln!(out, "    why: {}; {}", diagnosis.evidence, diagnosis.reasoning)?;
            writeln!(out, "    do:  {}", diagnosis.remedy)?;
        }
        if let Some(terms) = report.terms.filter(|_| report.lhi.is_some_and(|lhi| lhi < 85.0)) {
            writeln!(out, "    LHI: lowered by {}", lowering(terms).join(", "))?;
        }
        let mut warnings = report.alerts.iter().filter(|alert| alert.severity > Severity::Info);
        if report.band >= Band::Warning
            && let Some(&time) = report.requests.last()
        {
            writeln!(out, "    due for maintenance since {}", minute(time))?;
        } else if let Some(alert) = warnings.next_back() {
            let (count, time) = (warnings.count() + 1, minute(alert.time));
            writeln!(out, "    earlier warnings: {count}, the last at {time}: {}", alert.finding)?;
        }
        if let Some(time) =
            report.last_reading.filter(|&time| end - time > Duration::from_hours(24))
        {
            writeln!(out, "    no readings since {}", minute(time))?;
        }
    }

    let bands = [Band::Repair, Band::Warning, Band::Watch, Band::Normal].map(|band| {
        let count = reports
            .iter()
            .filter(|report| report.last_reading.is_some() && report.band == band)
            .count();
        format!("{count} {band}")
    });
    writeln!(out, "\nAs of {}: {}", minute(end), bands.join(", "))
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

fn minute(time: Duration) -> impl std::fmt::Display {
    timestamp(time).strftime("%Y-%m-%d %H:%M UTC")
}

fn time_left(Forecast { quantity, time_left, .. }: Forecast) -> String {
    match time_left.as_secs_f64() / 3600.0 {
        0.0 => format!("none: {quantity} is at its limit"),
        ..1.0 => format!("under an hour, by {quantity}"),
        hours @ ..48.0 => format!("{hours:.0} h, by {quantity}"),
        hours => format!("{:.0} days, by {quantity}", hours / 24.0),
    }
}
