//! What `--json` prints.

use std::io::{self, Write};

use link_health::monitor::{Alert, Cause};
use scaleup_tools::telemetry::Report;
use scaleup_tools::text::printable_json;
use serde_json::{Value, json};

use crate::{tenths, timestamp};

/// Writes a link at a time, since a tree of them all would take far more memory than the rows.
pub fn print(out: &mut impl Write, reports: &[Report<'_>]) -> io::Result<()> {
    write!(out, "{{\"links\":[")?;
    for (number, report) in reports.iter().enumerate() {
        write!(
            out,
            "{}{}",
            if number == 0 { "" } else { "," },
            printable_json(&link(report).to_string())
        )?;
    }
    writeln!(out, "]}}")
}

fn link(report: &Report<'_>) -> Value {
    let Report { link, diagnosis, forecast, .. } = report;
    let time = |time| timestamp(time).to_string();
    json!({
        "link": link.name,
        "score": tenths(report.score),
        "band": report.band.to_string(),
        "judged": report.last_reading.is_some(),
        "lhi": report.lhi.map(tenths),
        "cause": diagnosis.map_or(Cause::Unknown, |diagnosis| diagnosis.cause).to_string(),
        "evidence": diagnosis.map(|diagnosis| format!("{}; {}", diagnosis.evidence, diagnosis.reasoning)),
        "remedy": diagnosis.map(|diagnosis| diagnosis.remedy),
        "hours_left": forecast.map(|forecast| (forecast.time_left.as_secs() / 360) as f64 / 10.0),
        "limited_by": forecast.map(|forecast| forecast.quantity.to_string()),
        "rows": link.rows.len(),
        "last_time": link.rows.last().map(|row| time(row.time())),
        "last_reading": report.last_reading.map(time),
        "maintenance_requests": report.requests.iter().copied().map(time).collect::<Value>(),
        "alerts": report.alerts.iter().map(alert).collect::<Value>(),
    })
}

fn alert(alert: &Alert) -> Value {
    json!({
        "time": timestamp(alert.time).to_string(),
        "kind": alert.finding.kind.to_string(),
        "severity": alert.severity.to_string(),
        "message": alert.finding.to_string(),
    })
}
