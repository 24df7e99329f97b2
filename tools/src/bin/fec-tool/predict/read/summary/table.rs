//! A summary's columns, and how a row is matched to them.

use anyhow::Result;
use scaleup_tools::regex;
use scaleup_tools::text::plain;

use super::super::counts::{Counter, count, is_absent};
use super::super::header;
use super::super::title::{is_about_host, port_in};
use super::cells::{has_count, has_digit, is_count, is_squeezed, is_value, splits};

pub struct Row {
    /// With its host, if the table has that column.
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

/// What stands between a line and the last row. The more that is, the more the line must look like
/// a row.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    #[default]
    Nothing,
    Text,
    /// The title of some bins may follow.
    EmptyLine,
}

pub struct Table {
    delimiter: u8,
    /// Each way to read the header. There is at least one.
    layouts: Vec<Columns>,
}

struct Columns {
    width: usize,
    host: Option<usize>,
    port: usize,
    failures: usize,
    corrected: Option<usize>,
}

impl Table {
    pub fn with_header(line: &str) -> Option<Self> {
        let could_be = ["orr", "ORR", "ucw", "UCW"].iter().any(|word| line.contains(word))
            && !line.contains([':', '='])
            && regex!(r"(?i)\b(?:port|if|int)").is_match(line);
        if !could_be || has_count(line) || port_in(line).is_some() || header::has_header(line) {
            return None;
        }
        let line = line.trim_start_matches("# ");
        let prose = regex!(
            r"(?i) (?:with|for|per|has|had|have|is|are|on|of|by|no|the|this|each|show|shows) "
        );
        if prose.is_match(line) && !regex!(r"[\t;|,│]|\S  +\S").is_match(line) {
            return None;
        }
        // Tabs in a row only align the columns.
        let delimiters = if line.trim().contains("\t\t") { &b" "[..] } else { b"\t;|, " };
        let is_used = |&&delimiter: &&u8| {
            delimiter == b' ' || line.replace('│', "|").as_bytes().contains(&delimiter)
        };
        delimiters.iter().filter(is_used).find_map(|&delimiter| {
            let splits = splits(line, delimiter).ok()?;
            let layouts = Vec::from_iter(splits.iter().filter_map(|it| Columns::of(it)));
            (!layouts.is_empty()).then_some(Self { delimiter, layouts })
        })
    }

    pub fn row(&self, line: &str, distance: Distance) -> Result<Option<Row>> {
        let mut splits = splits(line, self.delimiter)?;
        let is_plain_text = splits.len() == 1 && splits[0].len() == line.split_whitespace().count();
        if let [fields, words] = &splits[..]
            && !fields.iter().all(|field| is_squeezed(field))
            && self.fits(words)
        {
            // A field of two words must not make up for one that is blank.
            splits.pop();
        }
        let (cells, columns) = (&splits[0], &self.layouts[0]);
        let Some([port, rest @ ..]) = cells.get(columns.port..) else { return Ok(None) };
        let values = rest.iter().filter(|cell| is_value(cell)).count();
        let is_title = distance == Distance::EmptyLine && is_plain_text && 2 * values <= rest.len();
        if cells.len() < 2 || is_title || distance >= Distance::Text && !has_digit(port) {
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
        let has_count = splits.iter().any(|cells| cells.iter().skip(1).any(|cell| is_count(cell)));
        let is_row = has_digit(port)
            && (has_count || values == rest.len() || cells.len() > 2 && self.fits(cells));
        // In a row that does not fit, the port's name may have moved too.
        let place = cells.iter().position(|cell| port_in(cell).is_some()).unwrap_or(columns.port);
        let damaged = || Row {
            port: columns.name(cells, place),
            failures: Failures::Damaged,
            corrected: None,
        };
        Ok(agreed.or_else(|| is_row.then(damaged)))
    }

    fn fits(&self, cells: &[String]) -> bool {
        self.layouts.iter().any(|columns| columns.fits(cells))
    }
}

impl Columns {
    fn of(headings: &[String]) -> Option<Self> {
        let port = regex!(r"^(?:port|iface|interface|intf|ifname)(?:name)?$");
        let find = |is_it: &dyn Fn(&str) -> bool| headings.iter().position(|it| is_it(it));
        Some(Self {
            width: headings.iter().rposition(|it| !it.is_empty())? + 1,
            host: find(&is_about_host),
            port: find(&|it| port.is_match(&plain(it)))?,
            failures: find(&|it| Counter::of(it).is_some() && !it.ends_with("/s"))?,
            corrected: find(&|it| plain(it) == "feccorr"),
        })
    }

    fn fits(&self, cells: &[String]) -> bool {
        cells.get(self.width..).is_some_and(|surplus| surplus.iter().all(String::is_empty))
    }

    fn name(&self, cells: &[String], port: usize) -> String {
        let parts = self.host.into_iter().chain([port]).filter_map(|column| cells.get(column));
        Vec::from_iter(parts.cloned()).join(" ")
    }

    fn read(&self, cells: &[String]) -> Option<Row> {
        let cell = cells.get(self.failures).filter(|_| self.fits(cells))?;
        Some(Row {
            port: self.name(cells, self.port),
            failures: match is_absent(cell) {
                true => Failures::Absent,
                false => Failures::Counted(count(cell).ok()?),
            },
            corrected: self.corrected.and_then(|column| count(&cells[column]).ok()),
        })
    }
}
