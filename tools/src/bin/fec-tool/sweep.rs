//! `sweep`.

use std::collections::VecDeque;
use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;
use fastrand::Rng;
use fec::{Code, Target, fire, staircase};
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};
use scaleup_sim::Noise;
use scaleup_tools::cli;
use serde_json::json;

use crate::args::{CodeName, Sweep};
use crate::plot;

/// Each code is measured where theory expects these shares of its codewords to fail.
const FAILURE_RATIOS: [f64; 5] = [0.8, 0.1, 1e-2, 1e-3, 1e-4];
const ENOUGH_FAILURES: u64 = 300;

/// What came out of a decoder, compared with what was sent.
pub struct Point {
    pub code: Code,
    pub pre_fec_ber: f64,
    codewords: u64,
    pub failures: u64,
    wrong_bits: u64,
}

impl Point {
    pub fn post_fec_ber(&self) -> f64 {
        self.wrong_bits as f64 / (self.codewords as f64 * self.code.codeword_bits() as f64)
    }

    fn compare(&mut self, sent: &[u8], decoded: &[u8]) {
        let wrong: u64 =
            sent.iter().zip(decoded).map(|(a, b)| u64::from((a ^ b).count_ones())).sum();
        self.codewords += 1;
        self.failures += u64::from(wrong > 0);
        self.wrong_bits += wrong;
    }
}

pub fn run(args: &Sweep) -> Result<()> {
    let svg =
        args.svg.as_deref().map(|path| cli::Target::create("--svg", path, &[])).transpose()?;
    let chosen = |name: &&CodeName| args.code.is_empty() || args.code.contains(name);
    let names = CodeName::value_variants().iter().filter(chosen);
    let jobs: Vec<_> = names.flat_map(|&name| FAILURE_RATIOS.map(|ratio| (name, ratio))).collect();
    let bar = ProgressBar::new(jobs.len() as u64).with_finish(ProgressFinish::AndClear);
    let mut rng = Rng::with_seed(args.seed);
    let measure = |(name, ratio): (CodeName, f64)| {
        measure(
            name,
            name.code().threshold(Target::CodewordErrorRatio(ratio))?,
            args.bits,
            &mut rng,
        )
    };
    let points = jobs.into_iter().progress_with(bar).map(measure).collect::<Result<Vec<_>>>()?;

    if let Some(file) = svg {
        file.write(&plot::draw(&points)?)?;
    }
    print(&points, args.json)
}

fn measure(name: CodeName, ber: f64, most_bits: u64, rng: &mut Rng) -> Result<Point> {
    let code = name.code();
    let mut point = Point { code, pre_fec_ber: ber, codewords: 0, failures: 0, wrong_bits: 0 };
    let (mut noise, mut word) = (Noise::independent(ber, rng.u64(..)), vec![0; code.wire_len()]);
    let (mut chain, mut window) = (staircase::Encoder::new(), Box::new(staircase::Decoder::new()));
    let mut sent = VecDeque::new();
    let most_codewords = most_bits.div_ceil(code.codeword_bits() as u64).max(1);
    while point.codewords < most_codewords && point.failures < ENOUGH_FAILURES {
        rng.fill(&mut word);
        let mut cross = |word: &mut [u8]| {
            sent.push_back(word.to_vec());
            noise.corrupt(word);
        };
        // A word that fails is passed on as it came, and shows in the comparison.
        if let Some(code) = name.reed_solomon() {
            code.encode_packed(&mut word)?;
            cross(&mut word);
            _ = code.decode_packed(&mut word, &[]);
        } else if name == CodeName::Fire {
            let word: &mut [u8; _] = word.as_mut_slice().try_into()?;
            fire::encode(word);
            cross(word);
            _ = fire::decode(word);
        } else {
            let mut block = [0; _];
            chain.encode(word[..staircase::MESSAGE_LEN].try_into()?, &mut block);
            cross(&mut block);
            let Some(decoded) = window.push(&block) else { continue };
            word.copy_from_slice(decoded.block());
        }
        point.compare(&sent.pop_front().expect("each word that comes out went in"), &word);
    }
    Ok(point)
}

fn print(points: &[Point], json: bool) -> Result<()> {
    let (mut out, mut rows) = (io::stdout().lock(), Vec::new());
    if !json {
        writeln!(out, "code           pre-FEC BER  codewords  failed  post-FEC BER  in theory")?;
    }
    for point @ Point { code, pre_fec_ber, codewords, failures, .. } in points {
        let (measured, theory) =
            (point.post_fec_ber(), code.error_ratios(*pre_fec_ber)?.post_fec_ber);
        let code = code.to_string();
        if json {
            rows.push(json!({
                "code": code,
                "pre_fec_ber": pre_fec_ber,
                "codewords": codewords,
                "failures": failures,
                "post_fec_ber": measured,
                "expected_post_fec_ber": theory,
            }));
        } else {
            writeln!(
                out,
                "{code:<14} {pre_fec_ber:>11.3e} {codewords:>10} {failures:>7} {measured:>13.2e} {theory:>10.2e}"
            )?;
        }
    }
    if json {
        writeln!(out, "{}", json!({ "points": rows }))?;
    }
    Ok(())
}
