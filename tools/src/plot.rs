//! What the plots share.

use anyhow::Result;
use plotters::prelude::*;

/// The typeface.
pub const FONT: &str = "sans-serif";

/// Okabe and Ito's colours, which stay apart with any kind of colour vision.
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// Panels of lines over one x axis. Every axis starts at 0.
#[derive(Debug)]
pub struct Figure<'a> {
    /// What it shows.
    pub title: &'a str,
    /// The name of the x axis.
    pub x: &'a str,
    /// From the top.
    pub panels: Vec<Panel<'a>>,
}

/// Lines that share a y axis.
#[derive(Debug)]
pub struct Panel<'a> {
    /// The name of that.
    pub y: &'a str,
    /// Each with its name.
    pub lines: Vec<(&'a str, Vec<(f64, f64)>)>,
}

impl Figure<'_> {
    /// As SVG.
    pub fn draw(&self) -> Result<String> {
        const WIDTH: u32 = 900;
        const LEGEND_WIDTH: u32 = 200;
        let (mut svg, count) = (String::new(), self.panels.len());
        let area = SVGBackend::with_string(&mut svg, (WIDTH, 280 + 160 * count as u32))
            .into_drawing_area();
        area.fill(&WHITE)?;
        area.draw(&Text::new(self.title, (80, 12), (FONT, 22)))?;
        let areas = area.margin(44, 0, 10, 0).split_evenly((count, 1));
        for (area, Panel { y, lines }) in areas.into_iter().zip(&self.panels) {
            let points = || lines.iter().flat_map(|(_, line)| line);
            let [right, top] =
                [|point: &(f64, f64)| point.0, |point: &(f64, f64)| point.1].map(|of| {
                    points().map(of).reduce(f64::max).filter(|&most| most > 0.0).unwrap_or(1.0)
                });
            let mut chart = ChartBuilder::on(&area)
                .margin_right(LEGEND_WIDTH)
                .x_label_area_size(48)
                .y_label_area_size(70)
                .build_cartesian_2d(0.0..right, 0.0..1.05 * top)?;
            let short = |value: &f64| (*value as f32).to_string();
            chart
                .configure_mesh()
                .x_desc(self.x)
                .y_desc(*y)
                .y_labels(6)
                .x_label_formatter(&short)
                .y_label_formatter(&short)
                .label_style((FONT, 15))
                .bold_line_style(BLACK.mix(0.1))
                .max_light_lines(0)
                .draw()?;
            for (((name, line), colour), row) in lines.iter().zip(COLOURS).zip(0..) {
                let (dots, style) =
                    (if line.len() < 20 { 3 } else { 0 }, colour.filled().stroke_width(2));
                chart.draw_series(LineSeries::new(line.iter().copied(), style).point_size(dots))?;
                let (x, y) = ((WIDTH - LEGEND_WIDTH) as i32, 10 + 22 * row);
                area.draw(&PathElement::new(
                    [(x, y + 6), (x + 22, y + 6)],
                    colour.stroke_width(3),
                ))?;
                area.draw(&Text::new(*name, (x + 28, y), (FONT, 17)))?;
            }
        }
        area.present()?;
        drop(area);
        Ok(svg)
    }
}
