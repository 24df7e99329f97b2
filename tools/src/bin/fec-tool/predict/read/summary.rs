//! A table of failures without bins, such as SONiC's `show interfaces counters fec-stats`.
//!
//! A count is taken only from a row that has as many cells as the header. Any other row of a port
//! is kept as damaged, so that the port cannot pass as healthy.

use anyhow::Result;
use scaleup_tools::regex;
use scaleup_tools::text::plain;

use super::cells::split;
use super::counts::{Counter, count, is_absent};
use super::line::is_blank;
use super::title::port_in;
use super::{header, labels};

/// Follows such a table through the lines of a file.
#[derive(Default)]
pub struct Summary {
    /// Each way to read the header. There is none outside a table.
    layouts: Vec<Columns>,
    /// Whether the last line was no row. It may be a pager's prompt, or the title of some bins.
    is_interrupted: bool,
}

pub enum Line {
    Header,
    Row(Row),
    Other,
}

pub struct Row {
    pub port: String,
    pub failures: Failures,
    pub corrected: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Failures {
    Counted(u64),
    /// The device has no such counter.
    Absent,
    Damaged,
}

/// The first column names the port.
struct Columns {
    width: usize,
    failures: usize,
    corrected: Option<usize>,
}

impl Summary {
    pub fn read(&mut self, line: &str) -> Result<Line> {
        let layouts = layouts_of(line);
        if !layouts.is_empty() {
            *self = Self { layouts, is_interrupted: false };
            return Ok(Line::Header);
        }
        if self.layouts.is_empty() || is_blank(line) {
            return Ok(Line::Other);
        }
        if labels::has_bins(line) || header::has_header(line) {
            self.layouts.clear();
            return Ok(Line::Other);
        }
        let row = self.row(&splits(line)?);
        self.is_interrupted = row.is_none();
        Ok(row.map_or(Line::Other, Line::Row))
    }

    fn row(&self, splits: &[Vec<String>]) -> Option<Row> {
        let (first, rest) = splits[0].split_first()?;
        let is_port = port_in(first).is_some();
        if self.is_interrupted && !(is_port && rest.iter().any(|cell| count(cell).is_ok())) {
            return None;
        }
        let readings = splits
            .iter()
            .flat_map(|cells| self.layouts.iter().filter_map(|columns| columns.read(cells)));
        let agreed = readings.reduce(|one, other| Row {
            failures: if one.failures == other.failures { one.failures } else { Failures::Damaged },
            corrected: one.corrected.or(other.corrected),
            ..one
        });
        agreed.or_else(|| {
            (is_port && self.is_like_a_row(rest)).then(|| Row {
                port: first.clone(),
                failures: Failures::Damaged,
                corrected: None,
            })
        })
    }

    /// Whether the cells after a port's name are too many, or too terse, to be a title.
    fn is_like_a_row(&self, cells: &[String]) -> bool {
        let is_count = |cell: &String| count(cell).is_ok();
        let is_value = |cell: &String| cell.len() == 1 || is_count(cell) || is_absent(cell);
        let counts = cells.iter().filter(|cell| is_count(cell)).count();
        let is_full = |columns: &Columns| {
            cells.len() + 1 >= columns.width && (columns.width > 2 || counts > 0)
        };
        !cells.is_empty()
            && (counts > 1 || cells.iter().all(is_value) || self.layouts.iter().any(is_full))
    }
}

impl Columns {
    fn of(headings: &[String]) -> Option<Self> {
        let is_port = matches!(&*plain(headings.first()?), "iface" | "interface" | "port");
        let failures = headings.iter().position(|it| Counter::of(it).is_some())?;
        let corrected = headings.iter().position(|it| plain(it) == "feccorr");
        is_port.then_some(Self { width: headings.len(), failures, corrected })
    }

    fn read(&self, cells: &[String]) -> Option<Row> {
        let cell = cells.get(self.failures).filter(|_| cells.len() == self.width)?;
        Some(Row {
            port: cells[0].clone(),
            failures: match is_absent(cell) {
                true => Failures::Absent,
                false => Failures::Counted(count(cell).ok()?),
            },
            corrected: self.corrected.and_then(|column| count(&cells[column]).ok()),
        })
    }
}

/// There is none unless the line is such a table's header.
fn layouts_of(line: &str) -> Vec<Columns> {
    let could_be = ["orr", "ORR", "ucw", "UCW"].iter().any(|word| line.contains(word));
    if !could_be || line.contains(|c: char| c.is_ascii_digit()) || header::has_header(line) {
        return Vec::new();
    }
    splits(line).iter().flatten().filter_map(|headings| Columns::of(headings)).collect()
}

/// The line's cells. If only spaces part them, it is also split at its wide gaps alone, because a
/// cell may have several words.
fn splits(line: &str) -> Result<Vec<Vec<String>>> {
    let mut splits = vec![split(line)?];
    if !line.contains(['\t', ';', '|']) {
        splits.push(regex!(r" {2,}").split(line.trim()).map(String::from).collect());
    }
    Ok(splits)
}
