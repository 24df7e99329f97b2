//! The picture that `--svg` draws: light, errors, health, goodput and actions on one time axis.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use failover::Path;
use plotters::coord::Shift;
use plotters::prelude::*;
use scaleup_tools::plot::{COLOURS, FONT};
use scaleup_tools::text::printable;

use crate::chronicle::{Entry, Topic};
use crate::clock::Unit;
use crate::stack::CODES;
use crate::trace::{Point, Trace};

const WIDTH: u32 = 1000;
const TITLE_HEIGHT: u32 = 44;
const PANEL_HEIGHT: u32 = 130;
const ACTIONS_HEIGHT: u32 = 190;
const MARGIN: u32 = 10;
const LEFT: u32 = 84;
const RIGHT: u32 = 130;
const ROWS: [(Topic, &str); 7] = [
    (Topic::Training, "training"),
    (Topic::Switch, "switch"),
    (Topic::Backup, "backup"),
    (Topic::Rate, "rate"),
    (Topic::Fec, "FEC"),
    (Topic::Warning, "warning"),
    (Topic::Fault, "fault"),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

struct Panel {
    title: &'static str,
    /// The axis covers at least this.
    least: Range<f64>,
    /// The working path's, the standby's, and the whole link's.
    values: fn(&Point) -> [Option<f64>; 3],
    marks: Vec<(f64, String)>,
}

fn by_path([working, standby]: [Option<f64>; 2]) -> [Option<f64>; 3] {
    [working, standby, None]
}

fn panels() -> [Panel; 4] {
    let thresholds = [(85.0, "slow down"), (70.0, "prepare"), (50.0, "switch")];
    [
        Panel {
            title: "Power, dBm",
            least: -10.0..0.0,
            values: |point| by_path(point.power_dbm),
            marks: Vec::new(),
        },
        Panel {
            title: "BER, log10",
            least: -9.0..-2.5,
            values: |point| by_path(point.ber.map(|ber| Some(ber?.log10().max(-12.0)))),
            marks: vec![(CODES[0].ber_limit().log10(), "KP4's limit".into())],
        },
        Panel {
            title: "LHI",
            least: 0.0..100.0,
            values: |point| by_path(point.lhi),
            marks: thresholds.map(|(level, name)| (level, name.into())).into(),
        },
        Panel {
            title: "Goodput, Gb/s",
            least: 0.0..400.0,
            values: |point| [None, None, Some(point.goodput_gbps)],
            marks: Vec::new(),
        },
    ]
}

struct Picture<'a> {
    unit: Unit,
    times: Range<f64>,
    trace: &'a Trace,
    timeline: &'a [Entry],
}

pub fn draw(title: &str, length: Duration, trace: &Trace, timeline: &[Entry]) -> Result<String> {
    let unit = Unit::for_length(length);
    let picture = Picture { unit, times: 0.0..unit.count(length.as_secs_f64()), trace, timeline };
    let mut svg = String::new();
    {
        let size = (WIDTH, TITLE_HEIGHT + 4 * PANEL_HEIGHT + ACTIONS_HEIGHT);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        let (head, rest) = area.split_vertically(TITLE_HEIGHT);
        let (curves, actions) = rest.split_vertically(4 * PANEL_HEIGHT);
        draw_head(&head, title)?;
        for (area, panel) in curves.split_evenly((4, 1)).iter().zip(panels()) {
            picture.draw_panel(area, &panel)?;
        }
        picture.draw_actions(&actions)?;
        area.present()?;
    }
    Ok(svg)
}

fn draw_head(area: &Area<'_>, title: &str) -> Result<()> {
    let title: String = printable(title).chars().take(56).collect();
    area.draw(&Text::new(format!("{title} (simulated)"), (LEFT as i32, 12), (FONT, 22)))?;
    for ((path, colour), x) in Path::BOTH.iter().zip(COLOURS).zip([750, 860]) {
        area.draw(&PathElement::new([(x, 21), (x + 24, 21)], colour.stroke_width(3)))?;
        area.draw(&Text::new(path.to_string(), (x + 30, 15), (FONT, 17)))?;
    }
    Ok(())
}

impl Picture<'_> {
    fn draw_panel(&self, area: &Area<'_>, panel: &Panel) -> Result<()> {
        let values = self.trace.points.iter().flat_map(panel.values).flatten();
        let widen = |range: Range<f64>, value: f64| range.start.min(value)..range.end.max(value);
        let Range { start, end } = values.fold(panel.least.clone(), widen);
        let margin = (end - start) / 25.0;
        let mut chart = ChartBuilder::on(area)
            .margin_bottom(10)
            .margin_left(MARGIN)
            .margin_right(RIGHT)
            .y_label_area_size(LEFT - MARGIN)
            .build_cartesian_2d(self.times.clone(), start - margin..end + margin)?;
        chart
            .configure_mesh()
            .y_desc(panel.title)
            .y_labels(5)
            .y_label_formatter(&|value| format!("{value:.0}"))
            .label_style((FONT, 15))
            .bold_line_style(BLACK.mix(0.1))
            .max_light_lines(0)
            .draw()?;
        for (level, name) in &panel.marks {
            let ends = [(self.times.start, *level), (self.times.end, *level)];
            chart.draw_series(DashedLineSeries::new(ends, 4, 4, BLACK.mix(0.5).into()))?;
            let label = Text::new(name.clone(), (5, -5), (FONT, 15));
            chart.plotting_area().draw(&(EmptyElement::at(ends[1]) + label))?;
        }
        // The working path is drawn last, and so on top. A line breaks where there is no light.
        for (index, colour) in COLOURS[..3].iter().enumerate().rev() {
            let value = |point: &Point| (panel.values)(point)[index];
            for piece in self.trace.points.split(|point| value(point).is_none()) {
                let time = |point: &Point| self.unit.count(point.time.as_secs_f64());
                let line = piece.iter().filter_map(|point| Some((time(point), value(point)?)));
                chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
            }
        }
        Ok(())
    }

    fn draw_actions(&self, area: &Area<'_>) -> Result<()> {
        let rows = (0..ROWS.len() + 1).with_key_points((1..=ROWS.len()).collect());
        let mut chart = ChartBuilder::on(area)
            .margin_left(MARGIN)
            .margin_right(RIGHT)
            .x_label_area_size(46)
            .y_label_area_size(LEFT - MARGIN)
            .build_cartesian_2d(self.times.clone(), rows)?;
        let name = |row: &usize| ROWS.get(row.wrapping_sub(1)).map_or("", |(_, name)| name).into();
        chart
            .configure_mesh()
            .x_desc(self.unit.name)
            .x_label_formatter(&|time| (*time as f32).to_string())
            .y_label_formatter(&name)
            .label_style((FONT, 15))
            .bold_line_style(BLACK.mix(0.1))
            .max_light_lines(0)
            .draw()?;
        // The standby's dots are larger and lie beneath, so that neither path hides the other.
        for (path, radius) in [(Path::Standby, 6), (Path::Working, 4)] {
            let entries = self.timeline.iter().filter(|entry| entry.path == path.to_string());
            chart.draw_series(entries.filter_map(|entry| {
                let row = 1 + ROWS.iter().position(|&(topic, _)| topic == entry.kind)?;
                let place = (self.unit.count(entry.at_s), row);
                Some(Circle::new(place, radius, COLOURS[path as usize].filled()))
            }))?;
        }
        Ok(())
    }
}
