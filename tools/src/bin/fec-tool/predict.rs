//! `predict`.

use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use fec::Code;
use scaleup_tools::cli::{Usage, note};
use serde_json::json;

use crate::args::{Predict, interleaved};
use crate::histogram::Histogram;

pub fn run(args: &Predict) -> Result<()> {
    let Some(code) = args.code.reed_solomon() else {
        bail!(Usage("--code must be a Reed-Solomon code: no other has error bins".into()))
    };
    let code = interleaved!(code, args.interleave, |code| Code::from(code));
    let histogram = match args.bins[..] {
        [] => Histogram::read(&args.file)?,
        _ => Histogram { bins: args.bins.clone(), uncorrectable: None },
    };
    let uncorrectable = args.uncorrectable.or(histogram.uncorrectable);
    if let Some(other) = histogram.uncorrectable.filter(|&count| Some(count) != uncorrectable) {
        bail!("--uncorrectable differs from the histogram's own count of {other}");
    }
    let prediction = code
        .predict(&histogram.bins, uncorrectable)
        .with_context(|| format!("with --code {}", args.code.code()))?;
    let frame_loss = prediction.frame_loss_ratio(args.frame_size.try_into()?);
    let codewords = histogram
        .bins
        .iter()
        .chain(&uncorrectable)
        .fold(0, |sum: u64, &count| sum.saturating_add(count));

    if !prediction.plausible {
        note(
            "warning: the bins fall faster than any channel's do; is one missing, cut short or not counted?",
        );
    }
    let mut out = io::stdout().lock();
    if args.json {
        let report = json!({
            "code": code.to_string(),
            "codewords": codewords,
            "uncorrectable": uncorrectable,
            "pre_fec_ber": prediction.pre_fec_ber,
            "bursty": prediction.bursty,
        "plausible": prediction.plausible,
            "codeword_error_ratio": prediction.codeword_error_ratio,
            "frame_loss_ratio": frame_loss,
        });
        return Ok(writeln!(out, "{report}")?);
    }
    let failures = uncorrectable.map_or("not given".into(), |count| count.to_string());
    let errors = match prediction.bursty {
        true => "bursty: the BER alone promises too much",
        false => "no sign of bursts",
    };
    writeln!(out, "codewords             {codewords} of {code}, uncorrectable {failures}")?;
    writeln!(out, "pre-FEC BER           {:.2e}", prediction.pre_fec_ber)?;
    writeln!(out, "errors                {errors}")?;
    writeln!(out, "codeword error ratio  {:.1e}", prediction.codeword_error_ratio)?;
    Ok(writeln!(out, "frame loss ratio      {frame_loss:.1e}")?)
}
