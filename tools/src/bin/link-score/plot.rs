//! The picture that `--svg` draws: the worst links' scores over the readings behind them.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use link_health::Reading;
use plotters::coord::Shift;
use plotters::prelude::*;
use scaleup_tools::health::{tenths, timestamp};
use scaleup_tools::plot::{COLOURS, FONT};
use scaleup_tools::telemetry::{Report, Scorer, Table};
use scaleup_tools::text::printable;

const WIDTH: u32 = 1000;
const PANEL_HEIGHT: u32 = 170;
const LEGEND_ROW: u32 = 22;
/// A line keeps its lowest and highest value in each of this many slices of time.
const SLICES: f64 = 400.0;

type Line = Vec<(f64, f64)>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

struct Panel {
    title: &'static str,
    value: fn(&Reading, f32) -> Option<f32>,
    /// The least span of the axis, so that noise does not fill the panel.
    least_span: f64,
}

const SCORE: &str = "Score";
const BER: &str = "Pre-FEC BER, log10";
const PANELS: [Panel; 6] = [
    Panel { title: SCORE, value: |_, score| Some(score), least_span: 0.0 },
    Panel {
        title: "Receive power, dBm",
        value: |r, _| Some(r.rx_power_dbm?.max(-40.0)),
        least_span: 4.0,
    },
    Panel { title: BER, value: |r, _| Some(r.pre_fec_ber?.log10().max(-15.0)), least_span: 1.0 },
    Panel { title: "Bias, mA", value: |r, _| r.tx_bias_ma, least_span: 10.0 },
    Panel { title: "Temperature, °C", value: |r, _| r.temperature_c, least_span: 10.0 },
    Panel { title: "Supply, V", value: |r, _| r.voltage_v, least_span: 0.3 },
];

pub fn draw(scorer: &Scorer, table: &Table, reports: &[Report]) -> Result<String> {
    let worst = &reports[..reports.len().min(COLOURS.len())];
    let mut start = table.end;
    for report in worst {
        scorer.trace(table, report, |time, _, _| start = start.min(time))?;
    }
    let times = span([start, table.end].iter().map(Duration::as_secs_f64), 60.0, 0.0);
    let mut lines = PANELS.map(|_| vec![Line::new(); worst.len()]);
    for (number, report) in worst.iter().enumerate() {
        scorer.trace(table, report, |time, reading, score| {
            for (panel, lines) in PANELS.iter().zip(&mut lines) {
                let is_shown = panel.title != SCORE || report.summary.status.is_ranked();
                if let Some(value) = (panel.value)(reading, score).filter(|_| is_shown) {
                    let point = (time.as_secs_f64(), f64::from(value).clamp(-1e4, 1e4));
                    extend(&mut lines[number], point, &times);
                }
            }
        })?;
    }
    let panels: Vec<_> = PANELS
        .iter()
        .zip(lines)
        .filter(|(_, lines)| lines.iter().any(|line| !line.is_empty()))
        .collect();

    let mut svg = String::new();
    let legend_height = 50 + LEGEND_ROW * worst.len().div_ceil(2) as u32;
    let size = (WIDTH, legend_height + PANEL_HEIGHT * panels.len() as u32);
    {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        let (legend, rest) = area.split_vertically(legend_height);
        draw_legend(&legend, worst, reports.len())?;
        for (area, (panel, lines)) in rest.split_evenly((panels.len(), 1)).iter().zip(panels) {
            let marks = match panel.title {
                SCORE => [(90.0, "watch"), (70.0, "warning"), (50.0, "repair")]
                    .map(|(score, band)| (score, band.into()))
                    .into(),
                BER => fec_limits(worst, &lines),
                _ => Vec::new(),
            };
            draw_panel(area, panel, &lines, &marks, &times)?;
        }
        area.present()?;
    }
    Ok(svg)
}

/// Each limit that a link with a BER is judged against, the highest first.
fn fec_limits(reports: &[Report], lines: &[Line]) -> Vec<(f64, String)> {
    let plotted = reports.iter().zip(lines).filter(|(_, line)| !line.is_empty());
    let mut limits = Vec::from_iter(plotted.map(|(report, _)| report.summary.fec_limit));
    limits.sort_by(|one, other| other.total_cmp(one));
    limits.dedup();
    limits.into_iter().map(|limit| (f64::from(limit).log10(), format!("FEC {limit:.1e}"))).collect()
}

/// Adds a point, or merges it with the two that its slice already has.
fn extend(line: &mut Line, point: (f64, f64), times: &Range<f64>) {
    let slice =
        |point: (f64, f64)| (SLICES * (point.0 - times.start) / (times.end - times.start)) as u32;
    match line[..] {
        [.., ref mut first, ref mut second] if slice(*first) == slice(point) => {
            if (point.1 - second.1).abs()
                > (first.1 - second.1).abs().max((point.1 - first.1).abs())
            {
                (*first, *second) = (*second, point);
            } else if (point.1 - first.1).abs() > (first.1 - second.1).abs() {
                *second = point;
            }
        }
        _ => line.push(point),
    }
}

fn span(values: impl Iterator<Item = f64>, least: f64, margin: f64) -> Range<f64> {
    let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
    let (low, high) = values.fold((f64::MAX, f64::MIN), widen);
    let extra = (least - (high - low)).max(0.0) / 2.0 + margin * (high - low);
    low - extra..high + extra
}

/// Up to eight round times.
fn ticks(times: &Range<f64>) -> Vec<i64> {
    let (start, end) = (times.start as i64, times.end as i64);
    let round = [10, 30, 60, 300, 900, 3600, 3 * 3600, 12 * 3600]
        .into_iter()
        .find(|step| (end - start) / step < 8);
    let step = round.unwrap_or(((end - start) / 86_400 / 8 + 1) * 86_400);
    ((start + step - 1) / step..=end / step).map(|tick| tick * step).collect()
}

/// The end of a name is its port, so the middle goes.
fn shortened(name: &str) -> String {
    match name.chars().count().checked_sub(29) {
        Some(extra) => {
            name.chars().take(12).chain(['…']).chain(name.chars().skip(extra + 14)).collect()
        }
        None => name.into(),
    }
}

/// Breaks a line where it has far fewer points than usual.
fn pieces<'a>(
    line: &'a Line,
    times: &Range<f64>,
) -> impl Iterator<Item = &'a [(f64, f64)]> + use<'a> {
    let mut steps: Vec<_> = line.windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
    steps.sort_by(f64::total_cmp);
    let usual =
        steps.get(steps.len() / 2).copied().unwrap_or(0.0).max((times.end - times.start) / SLICES);
    line.chunk_by(move |one, next| next.0 - one.0 < 5.0 * usual)
}

fn draw_legend(area: &Area<'_>, worst: &[Report], all: usize) -> Result<()> {
    let title = match worst.len() < all {
        true => format!("The {} worst of {all} links (times in UTC)", worst.len()),
        false => "Link health (times in UTC)".into(),
    };
    area.draw(&Text::new(title, (80, 12), (FONT, 24)))?;
    for ((report, colour), number) in worst.iter().zip(COLOURS).zip(0..) {
        let (x, y) = (80 + 450 * (number % 2), 46 + LEGEND_ROW as i32 * (number / 2));
        let cause = report
            .summary
            .ranked_diagnosis()
            .map_or(String::new(), |diagnosis| format!(", {}", diagnosis.cause));
        let name = shortened(&printable(&report.name.to_string()));
        let score = report
            .summary
            .ranked_score()
            .map_or(String::new(), |score| format!("{:.1} ", tenths(score)));
        let text = format!("{name}: {score}{}{cause}", report.summary.label());
        area.draw(&PathElement::new([(x, y + 6), (x + 24, y + 6)], colour.stroke_width(3)))?;
        area.draw(&Text::new(text, (x + 32, y), (FONT, 17)))?;
    }
    Ok(())
}

fn draw_panel(
    area: &Area<'_>,
    panel: &Panel,
    lines: &[Line],
    marks: &[(f64, String)],
    times: &Range<f64>,
) -> Result<()> {
    let values = lines.iter().flatten().map(|point| point.1).chain(marks.iter().map(|mark| mark.0));
    let values =
        if panel.title == SCORE { 0.0..103.0 } else { span(values, panel.least_span, 0.08) };
    let seconds = times.start as i64..times.end as i64 + 1;
    let mut chart = ChartBuilder::on(area)
        .margin(6)
        .margin_right(80)
        .x_label_area_size(24)
        .y_label_area_size(74)
        .build_cartesian_2d(seconds.with_key_points(ticks(times)), values)?;
    let format = match times.end - times.start {
        ..1200.0 => "%H:%M:%S",
        ..400_000.0 => "%b %-d %H:%M",
        _ => "%Y-%m-%d",
    };
    chart
        .configure_mesh()
        .y_desc(panel.title)
        .y_labels(6)
        .x_label_formatter(&|time| {
            timestamp(Duration::from_secs(*time as u64)).strftime(format).to_string()
        })
        .label_style((FONT, 15))
        .bold_line_style(BLACK.mix(0.1))
        .max_light_lines(0)
        .draw()?;
    let mut free_from = i32::MIN;
    for &(level, ref name) in marks {
        chart.draw_series(DashedLineSeries::new(
            [(times.start as i64, level), (times.end as i64, level)],
            4,
            4,
            BLACK.mix(0.5).into(),
        ))?;
        let end = (times.end as i64, level);
        let (_, y) = chart.backend_coord(&end);
        // The marks come from the top down. A name that would overlap the last is left out.
        if y >= free_from {
            free_from = y + 12;
            let name = Text::new(name.clone(), (5, -5), (FONT, 15));
            chart.plotting_area().draw(&(EmptyElement::at(end) + name))?;
        }
    }
    // The worst is drawn last, and so on top.
    let lines = lines.iter().zip(COLOURS).rev();
    for (line, colour) in
        lines.flat_map(|(line, colour)| pieces(line, times).map(move |piece| (piece, colour)))
    {
        let dots = if line.len() < 20 { 2 } else { 0 };
        chart.draw_series(
            LineSeries::new(
                line.iter().map(|&(time, value)| (time as i64, value)),
                colour.filled(),
            )
            .point_size(dots),
        )?;
    }
    Ok(())
}
