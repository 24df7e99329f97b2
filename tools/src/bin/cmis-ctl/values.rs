//! Lanes, frequencies and the like, as users type them.

use anyhow::{Result, ensure};
use cmis::Module;
use cmis::paged::Pattern;
use cmis::poller::{Grid, Lanes};

/// The most lanes that a module can have.
const MAX_LANES: usize = 256;

/// Lanes from 0, in order.
#[derive(Debug, Clone)]
pub struct LaneList(Vec<usize>);

impl LaneList {
    /// The lanes of a list, or else all, bank by bank.
    pub fn banks(list: Option<&Self>, module: Module<'_>) -> Result<Vec<Lanes>> {
        let count = module.lane_count();
        let lanes = list.map_or_else(|| Vec::from_iter(0..count), |list| list.0.clone());
        ensure!(lanes.iter().all(|&lane| lane < count), "the module has only {count} lanes");
        let bank = |lanes: &[usize]| Lanes {
            bank: (lanes[0] / 8) as u8,
            mask: lanes.iter().fold(0, |mask, lane| mask | 1 << (lane % 8)),
        };
        Ok(lanes.chunk_by(|a, b| a / 8 == b / 8).map(bank).collect())
    }
}

/// Parses a lane's number, which counts from 1, into its index.
pub fn lane(text: &str) -> Result<usize, String> {
    let number =
        text.trim().parse::<usize>().ok().filter(|number| (1..=MAX_LANES).contains(number));
    number.map(|number| number - 1).ok_or_else(|| "expected a lane, from 1".into())
}

/// Parses `1-4,7`.
pub fn lanes(text: &str) -> Result<LaneList, String> {
    let mut lanes = Vec::new();
    for part in text.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        match (lane(first), lane(last)) {
            (Ok(first), Ok(last)) if first <= last => lanes.extend(first..=last),
            _ => return Err("expected lanes from 1, such as 1-4 or 1,3".into()),
        }
    }
    lanes.sort_unstable();
    lanes.dedup();
    Ok(LaneList(lanes))
}

fn number(text: &str, unit: &str) -> Option<f64> {
    text.to_lowercase()
        .trim_end_matches(unit)
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// Parses `193.7THz`, `193700GHz` or `193700000MHz` into MHz. Light has only one of these sizes, so the
/// unit may be left out.
pub fn frequency(text: &str) -> Result<u32, String> {
    let mut all = [("thz", 1e6), ("ghz", 1e3), ("mhz", 1.0)]
        .into_iter()
        .filter_map(|(unit, mhz)| Some(number(text, unit)? * mhz));
    let mhz = all.find(|mhz| (150e6..400e6).contains(mhz));
    mhz.map(|mhz| mhz.round() as u32)
        .ok_or_else(|| "expected a frequency such as 193.7THz or 193700GHz".into())
}

/// Parses `-9.5` or `-9.5dBm`.
pub fn power(text: &str) -> Result<f32, String> {
    number(text, "dbm")
        .map(|dbm| dbm as f32)
        .ok_or_else(|| "expected a power such as -9.5dBm".into())
}

/// Parses `75` or `75GHz`.
pub fn grid(text: &str) -> Result<Grid, String> {
    Ok(match number(text, "ghz").unwrap_or_default() {
        3.125 => Grid::Ghz3_125,
        6.25 => Grid::Ghz6_25,
        12.5 => Grid::Ghz12_5,
        25.0 => Grid::Ghz25,
        33.0..33.4 => Grid::Ghz33,
        50.0 => Grid::Ghz50,
        75.0 => Grid::Ghz75,
        100.0 => Grid::Ghz100,
        150.0 => Grid::Ghz150,
        300.0 => Grid::Ghz300,
        _ => return Err("expected 3.125, 6.25, 12.5, 25, 33, 50, 75, 100, 150 or 300 GHz".into()),
    })
}

/// Parses `PRBS31Q` or `prbs-7`.
pub fn pattern(text: &str) -> Result<Pattern, String> {
    let mut all =
        (0..16).map(Pattern::from).filter(|pattern| !matches!(pattern, Pattern::Other(_)));
    all.find(|pattern| format!("{pattern:?}").eq_ignore_ascii_case(&text.replace('-', "")))
        .ok_or_else(|| "expected ssprq, or prbs7, 9, 13, 15, 23 or 31, with a q for PAM4".into())
}

/// Parses `00001011`, `0x1011` or `1011h`.
pub fn password(text: &str) -> Result<u32, String> {
    u32::from_str_radix(text.to_lowercase().trim_start_matches("0x").trim_end_matches('h'), 16)
        .map_err(|_| "expected up to eight hex digits".into())
}
