//! What `--json` prints.

use std::io::{self, Write};

use scaleup_tools::health::{Notice, tenths, timestamp};
use scaleup_tools::telemetry::Report;
use scaleup_tools::text::printable_json;
use serde_json::{Value, json};

/// Writes a link at a time, since a tree of them all would take far more memory than the rows.
pub fn print(out: &mut impl Write, reports: &[Report]) -> io::Result<()> {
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

fn link(report: &Report) -> Value {
    let Report { name, summary, memory, .. } = report;
    let time = |time| timestamp(time).to_string();
    let diagnosis = summary.ranked_diagnosis();
    json!({
        "link": name.to_string(),
        "host": Some(&name.host).filter(|host| !host.is_empty()),
        "port": name.port,
        "lane": summary.lane,
        "far_end": report.far_end.as_ref().map(ToString::to_string),
        "status": summary.status.to_string(),
        "score": summary.ranked_score().map(tenths),
        "band": summary.label(),
        "judged": summary.status.is_ranked(),
        "lhi": report.lhi.map(tenths),
        "cause": summary.cause().to_string(),
        "evidence": diagnosis.map(|diagnosis| format!("{}; {}", diagnosis.evidence, diagnosis.reasoning)),
        "remedy": diagnosis.map(|diagnosis| diagnosis.remedy),
        "is_level": diagnosis.is_some_and(|diagnosis| diagnosis.is_level),
        "hours_left": summary.forecast.map(|forecast| (forecast.time_left.as_secs() / 360) as f64 / 10.0),
        "limited_by": summary.forecast.map(|forecast| forecast.quantity.to_string()),
        "outages": summary.outages,
        "last_outage": summary.last_outage.map(|it| json!({ "kind": it.kind.to_string(), "start": time(it.start), "end": it.end.map(time) })),
        "rows": report.rows,
        "last_time": memory.last_time.map(time),
        "last_reading": summary.last_reading.map(time),
        "maintenance_requests": memory.requests.iter().copied().map(time).collect::<Value>(),
        "alerts": memory.alerts.iter().map(alert).collect::<Value>(),
    })
}

fn alert(Notice { time, kind, severity, message }: &Notice) -> Value {
    json!({ "time": timestamp(*time).to_string(), "kind": kind, "severity": severity, "message": message })
}
