//! A table of failures without bins, such as SONiC's `show interfaces counters fec-stats`.
//!
//! The table lasts until a shell prompt, another table or some bins. A count is taken only from a
//! row that has as many cells as the header. Any other row is kept as damaged, so that its port
//! cannot pass as healthy.

use anyhow::Result;
use scaleup_tools::regex;
use scaleup_tools::text::plain;

use super::cells::split_at;
use super::counts::{Counter, count, is_absent};
use super::line::{is_blank, prompt};
use super::{header, labels};

/// Follows such a table through the lines of a file.
#[derive(Default)]
pub struct Summary {
    table: Option<Table>,
    distance: Distance,
}

/// What has come since the last row. The more that is, the more a line must look like a row.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    #[default]
    Nothing,
    Text,
    /// The title of some bins may follow.
    EmptyLine,
}

pub enum Line {
    /// The header, or a pager's prompt.
    Frame,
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

struct Table {
    delimiter: u8,
    /// Each way to read the header.
    layouts: Vec<Columns>,
}

/// The first column names the port.
struct Columns {
    width: usize,
    failures: usize,
    corrected: Option<usize>,
}

impl Summary {
    pub fn read(&mut self, line: &str) -> Result<Line> {
        if let Some(table) = Table::with_header(line) {
            *self = Self { table: Some(table), distance: Distance::Nothing };
            return Ok(Line::Frame);
        }
        self.table.take_if(|_| ends_a_table(line));
        let Some(table) = &self.table else { return Ok(Line::Other) };
        if is_blank(line) {
            if line.trim().is_empty() {
                self.distance = Distance::EmptyLine;
            }
            return Ok(Line::Other);
        }
        // A pager prints the next row on the line of its prompt.
        let line = regex!(r"(?i)^\W*- ?more ?-(?:\W*\d+%)?\W*").replace(line, "");
        if line.is_empty() {
            return Ok(Line::Frame);
        }
        let row = table.row(&line, self.distance)?;
        self.distance = match row {
            Some(_) => Distance::Nothing,
            None => self.distance.max(Distance::Text),
        };
        Ok(row.map_or(Line::Other, Line::Row))
    }
}

impl Table {
    fn with_header(line: &str) -> Option<Self> {
        let could_be = ["orr", "ORR", "ucw", "UCW"].iter().any(|word| line.contains(word));
        if !could_be || has_digit(line) || header::has_header(line) {
            return None;
        }
        b"\t;|, ".iter().find_map(|&delimiter| {
            let splits = splits(line, delimiter).ok()?;
            let layouts = Vec::from_iter(splits.iter().filter_map(|it| Columns::of(it)));
            (!layouts.is_empty()).then_some(Self { delimiter, layouts })
        })
    }

    fn row(&self, line: &str, distance: Distance) -> Result<Option<Row>> {
        let mut splits = splits(line, self.delimiter)?;
        if let [fields, words] = &splits[..]
            && !fields.iter().all(|field| is_squeezed(field))
            && self.layouts.iter().any(|columns| columns.width == words.len())
        {
            // A field of two words must not make up for one that is blank.
            splits.pop();
        }
        let Some((port, rest @ [_, ..])) = splits[0].split_first() else { return Ok(None) };
        let is_count = |cell: &String| count(cell).is_ok();
        let is_value = |cell: &&String| is_state(cell) || is_count(cell) || is_absent(cell);
        let values = rest.iter().filter(is_value).count();
        let is_prose =
            self.delimiter == b' ' && fields(line).len() == 1 && 2 * values <= rest.len();
        if distance >= Distance::Text && !has_digit(port)
            || distance == Distance::EmptyLine && is_prose
        {
            return Ok(None);
        }
        let readings = splits
            .iter()
            .flat_map(|cells| self.layouts.iter().filter_map(|columns| columns.read(cells)));
        let agreed = readings.reduce(|one, other| Row {
            failures: if one.failures == other.failures { one.failures } else { Failures::Damaged },
            corrected: one.corrected.or(other.corrected),
            ..one
        });
        let has_count = splits.iter().any(|cells| cells.iter().skip(1).any(is_count));
        let fits = self.layouts.iter().any(|columns| columns.width == 1 + rest.len());
        let is_row =
            has_digit(port) && (has_count || values == rest.len() || fits && rest.len() > 1);
        let damaged = || Row { port: port.clone(), failures: Failures::Damaged, corrected: None };
        Ok(agreed.or_else(|| is_row.then(damaged)))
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

fn ends_a_table(line: &str) -> bool {
    let other_header = regex!(r"(?i)^\W*(?:iface|interface|port|name)\W+\w");
    prompt().is_match(line)
        || line.starts_with("$ ")
        || !has_digit(line) && other_header.is_match(line)
        || line.split_whitespace().next().and_then(Counter::of).is_some()
        || labels::has_bins(line)
        || header::has_header(line)
}

/// The ways to split a line into cells. With spaces, a cell may have several words, so the line is
/// split first at its wide gaps, if it has any, and then into words.
fn splits(line: &str, delimiter: u8) -> Result<Vec<Vec<String>>> {
    if delimiter != b' ' {
        let cells = split_at(line, delimiter)?;
        return Ok(vec![cells.into_iter().skip_while(String::is_empty).collect()]);
    }
    let mut words = split_at(&line.replace('\t', " "), b' ')?;
    if let [name, number, ..] = &words[..]
        && plain(name) == "port"
        && has_digit(number)
    {
        words[1] = format!("{name} {number}");
        words.remove(0);
    }
    let fields = fields(line);
    Ok(if fields.len() > 1 { vec![fields, words] } else { vec![words] })
}

fn fields(line: &str) -> Vec<String> {
    regex!(r"\s{2,}|\t").split(line.trim()).map(String::from).collect()
}

/// Whether a field is one cell, with any counts that were too wide to leave a gap before them.
fn is_squeezed(field: &str) -> bool {
    let is_grouped = field.contains(' ') && count(field).is_ok();
    !is_grouped && field.split(' ').skip(1).all(|word| count(word).is_ok())
}

fn is_state(cell: &str) -> bool {
    cell.len() == 1 || matches!(&*plain(cell), "up" | "down" | "disabled")
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}
