//! `ber`.

use std::io::{self, Write};

use anyhow::Result;
use fec::{Code, Target};
use serde_json::json;

use crate::args::{Ber, Known};

pub fn run(args: &Ber) -> Result<()> {
    let code = args.code.code();
    let pre = match args.known {
        Known { post: Some(ber), .. } => code.threshold(Target::PostFecBer(ber))?,
        Known { cer: Some(ratio), .. } => code.threshold(Target::CodewordErrorRatio(ratio))?,
        Known { pre, .. } => pre.expect("one of the three is required"),
    };
    let (ratios, exact) = (code.error_ratios(pre)?, code != Code::STAIRCASE);

    let mut out = io::stdout().lock();
    if args.json {
        let report = json!({
            "code": code.to_string(),
            "overhead": code.overhead(),
            "ber_limit": code.ber_limit(),
            "pre_fec_ber": pre,
            "codeword_error_ratio": ratios.codeword_error_ratio,
            "post_fec_ber": ratios.post_fec_ber,
            "exact": exact,
        });
        return Ok(writeln!(out, "{report}")?);
    }
    writeln!(out, "code                  {code}, {:.2}% overhead", 100.0 * code.overhead())?;
    writeln!(out, "pre-FEC BER           {pre:.3e}")?;
    writeln!(out, "codeword error ratio  {:.3e}", ratios.codeword_error_ratio)?;
    writeln!(out, "post-FEC BER          {:.3e}", ratios.post_fec_ber)?;
    writeln!(out, "BER limit for 1e-15   {:.3e}", code.ber_limit())?;
    if !exact {
        writeln!(
            out,
            "This code's figures are simulated down to a post-FEC BER of 5e-7, and a guess below."
        )?;
    }
    Ok(())
}
