//! What `/` serves: the ports, worst first.

use link_health::monitor::Cause;
use scaleup_tools::health::{Point, Summary, minute, tenths, time_left};
use scaleup_tools::text::printable;

use crate::fleet::{Fleet, Port, lock, wall_time};

const STYLE: &str = include_str!("page.css");
const PLOT_WIDTH: f32 = 160.0;
const PLOT_HEIGHT: f32 = 36.0;

/// Text from modules and users stays text.
fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub fn draw(fleet: &Fleet) -> String {
    let mut rows = Vec::new();
    for (name, port) in fleet.ports() {
        let port = lock(&port);
        let summary = port.judge.summary();
        let html = if summary.status.is_ranked() {
            ranked_row(&name, &port, &summary)
        } else {
            apart_row(&name, &port, &summary)
        };
        rows.push((summary, name, html));
    }
    // The shorter name first puts Ethernet8 before Ethernet16.
    rows.sort_by(|one, other| {
        one.0.order(&other.0).then((one.1.len(), &one.1).cmp(&(other.1.len(), &other.1)))
    });

    let counts = ["repair", "warning", "watch", "stale", "normal", "unjudged", "unused"]
        .into_iter()
        .filter_map(|label| {
            let count = rows.iter().filter(|row| row.0.label() == label).count();
            (count > 0).then(|| format!("<span class=\"band {label}\">{count} {label}</span>"))
        });
    let damage = fleet.was_state_damaged.then_some(
        "The state was damaged and has been set aside, so all ports started afresh".to_owned(),
    );
    let problems = Vec::from_iter(lock(&fleet.health.problems).values().cloned().chain(damage));
    let table = |is_ranked: bool, title: &str, headings: &[&str]| {
        let body = String::from_iter(
            rows.iter().filter(|row| row.0.status.is_ranked() == is_ranked).map(|row| &row.2[..]),
        );
        let head = String::from_iter(
            headings.iter().map(|heading| format!("<th scope=col>{heading}</th>")),
        );
        if body.is_empty() {
            body
        } else {
            format!(
                "<h2>{title}</h2><div class=scroll><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>"
            )
        }
    };
    format!(
        "<!doctype html>\n<html lang=en><head><meta charset=utf-8><meta name=viewport content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=refresh content=30><title>Link health</title><style>{STYLE}</style></head><body>\n\
         <h1>Link health</h1><p>{} <span class=quiet>as of {} · <a href=\"metrics\">metrics</a></span></p>\n{}{}{}</body></html>\n",
        if rows.is_empty() {
            "No port has been read yet".into()
        } else {
            Vec::from_iter(counts).join(" ")
        },
        minute(wall_time()),
        String::from_iter(
            problems
                .iter()
                .map(|problem| format!("<p class=problem role=alert>{}</p>", escaped(problem)))
        ),
        table(
            true,
            "In use, worst first",
            &["Port", "Score", "Cause", "Why, and what to do", "Time left", "Trend"]
        ),
        table(false, "Listed apart", &["Port", "Why"]),
    )
}

fn name_cell(name: &str, port: &Port) -> String {
    let module = port
        .round
        .as_ref()
        .map(|it| format!("{} {} {}", it.vendor, it.part, it.serial))
        .unwrap_or_default();
    format!("<th scope=row>{}<small>{}</small></th>", escaped(name), escaped(&module))
}

fn apart_row(name: &str, port: &Port, summary: &Summary) -> String {
    format!(
        "<tr>{}<td>{}</td></tr>\n",
        name_cell(name, port),
        escaped(port.problem.as_deref().unwrap_or(summary.why_apart()))
    )
}

fn ranked_row(name: &str, port: &Port, summary: &Summary) -> String {
    let label = summary.label();
    let mut cause = String::new();
    let mut words = String::new();
    if let Some(it) = summary.diagnosis {
        cause = it.cause.to_string()
            + &summary.lane.map_or(String::new(), |lane| format!("<small>lane {lane}</small>"));
        words =
            format!("{}; {}<b>{}</b>", escaped(&it.evidence.to_string()), it.reasoning, it.remedy);
    }
    let silence = summary.silent_since.map(|time| format!("no readings since {}", minute(time)));
    let is_level = summary.diagnosis.is_some_and(|it| it.is_level);
    let level = is_level.then(|| {
        "level since it changed; if that was a swap or a new cable, accept it with --serviced"
            .into()
    });
    for note in [summary.outage(), silence, port.problem.clone(), level].into_iter().flatten() {
        words += &format!("<small>{}</small>", escaped(&note));
    }
    format!(
        "<tr>{}<td class=score>{:.1} <span class=\"band {label}\">{label}</span></td><td>{cause}</td><td>{words}</td><td>{}</td><td class=trend>{}</td></tr>\n",
        name_cell(name, port),
        tenths(summary.score),
        summary.forecast.map(time_left).unwrap_or_default(),
        plot(&port.judge.memory.trend, summary.cause()),
    )
}

/// The worst lane's reading that the cause rests on.
fn plot(trend: &[Point], cause: Cause) -> String {
    // The least span keeps noise from filling the plot.
    let (what, unit, least_span, value): (_, _, f32, fn(&Point) -> f32) = match cause {
        Cause::Laser => ("bias", " mA", 10.0, |it| it.tx_bias_ma),
        Cause::Cooling => ("temperature", " °C", 15.0, |it| it.temperature_c),
        Cause::Supply => ("supply", " V", 0.3, |it| it.voltage_v),
        Cause::Signal | Cause::Line => ("log BER", "", 3.0, |it| it.pre_fec_ber.log10()),
        _ => ("Rx", " dBm", 6.0, |it| it.rx_power_dbm),
    };
    let points =
        Vec::from_iter(trend.iter().map(|it| (it.unix_s, value(it))).filter(|it| it.1.is_finite()));
    let (Some(&(start, first)), Some(&(end, last))) = (points.first(), points.last()) else {
        return String::new();
    };
    let [low, high] =
        [f32::min, f32::max].map(|pick| points.iter().map(|it| it.1).fold(first, pick));
    let span = (high - low).max(least_span);
    let line = points.iter().map(|&(time, value)| {
        let x = PLOT_WIDTH * (time - start) as f32 / (end - start).max(1) as f32;
        let y = PLOT_HEIGHT / 2.0 - (PLOT_HEIGHT - 4.0) * (value - f32::midpoint(low, high)) / span;
        format!("{x:.0},{y:.1} ")
    });
    let length = match end - start {
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", (seconds + 43_200) / 86_400),
    };
    let caption = format!("{what} {first:.1} to {last:.1}{unit} in {length}");
    format!(
        "<svg width={PLOT_WIDTH} height={PLOT_HEIGHT} role=img aria-label=\"{caption}\"><polyline points=\"{}\"/></svg><small>{caption}</small>",
        String::from_iter(line)
    )
}
