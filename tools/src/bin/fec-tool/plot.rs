//! The picture that `sweep` draws.

use anyhow::Result;
use fec::{Code, Target};
use plotters::prelude::*;
use scaleup_tools::plot::{COLOURS, FONT};

use crate::sweep::Point;

const PRE_FEC: std::ops::Range<f64> = 0.99e-6..2e-2;
const POST_FEC: std::ops::Range<f64> = 0.99e-15..1e-1;

pub fn draw(points: &[Point]) -> Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (900, 600)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("Independent bit errors: theory (lines) and the decoders (points)", (FONT, 22))
        .margin(16)
        .x_label_area_size(50)
        .y_label_area_size(70)
        .build_cartesian_2d(PRE_FEC.log_scale(), POST_FEC.log_scale())?;
    let power_of_ten = |value: &f64| format!("{value:.0e}");
    chart
        .configure_mesh()
        .x_desc("BER before decoding")
        .y_desc("BER after decoding")
        .x_label_formatter(&power_of_ten)
        .y_label_formatter(&power_of_ten)
        .y_labels(15)
        .label_style((FONT, 17))
        .bold_line_style(BLACK.mix(0.15))
        .light_line_style(BLACK.mix(0.04))
        .y_max_light_lines(0)
        .draw()?;

    for (points, colour) in points.chunk_by(|a, b| a.code == b.code).zip(COLOURS) {
        let (code, line) = (points[0].code, colour.stroke_width(2));
        let remark = if code == Code::STAIRCASE { ", fitted" } else { "" };
        chart
            .draw_series(LineSeries::new(curve(code)?, line))?
            .label(format!("{code} ({:.1}%{remark})", 100.0 * code.overhead()))
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], line));
        let seen = points.iter().filter(|point| point.failures > 0);
        chart.draw_series(seen.map(|point| {
            Circle::new((point.pre_fec_ber, point.post_fec_ber()), 4, colour.filled())
        }))?;
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font((FONT, 16))
        .background_style(WHITE)
        .border_style(BLACK.mix(0.3))
        .draw()?;
    area.present()?;
    drop((chart, area));
    Ok(svg)
}

/// The part of a code's curve that is within the axes.
fn curve(code: Code) -> Result<Vec<(f64, f64)>> {
    let start = code.threshold(Target::PostFecBer(POST_FEC.start))?.max(PRE_FEC.start);
    let step = |step| start * (PRE_FEC.end / start).powf(f64::from(step) / 80.0);
    (0..=80).map(step).map(|ber| Ok((ber, code.error_ratios(ber)?.post_fec_ber))).collect()
}
