//! What the plots share.

use plotters::style::RGBColor;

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
