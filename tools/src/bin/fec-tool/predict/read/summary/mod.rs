//! A table of failures without bins, such as SONiC's `show interfaces counters fec-stats`.
//!
//! The table lasts until a shell prompt, another table or some bins. A count is taken only from a
//! row that has as many cells as the header. Any other row is kept as damaged, so that its port
//! cannot pass as healthy.

mod cells;
mod table;

use anyhow::Result;
use cells::{has_count, has_digit};
use scaleup_tools::regex;
use table::{Distance, Table};
pub use table::{Failures, Row};

use super::counts::Counter;
use super::line::{is_blank, prompt, uncommented};
use super::{header, labels};

/// Follows such a table through the lines of a file.
#[derive(Default)]
pub struct Summary {
    table: Option<Table>,
    /// What has come since the last row. It is `None` before the first.
    distance: Option<Distance>,
}

pub enum Line {
    /// The header, or a pager's prompt.
    Frame,
    Row(Row),
    Other,
}

impl Summary {
    pub fn read(&mut self, line: &str) -> Result<Line> {
        if let Some(table) = Table::with_header(line) {
            *self = Self { table: Some(table), distance: None };
            return Ok(Line::Frame);
        }
        let line = uncommented(line);
        let distance = self.distance;
        self.table.take_if(|_| ends_a_table(line, distance));
        let Some(table) = &self.table else { return Ok(Line::Other) };
        if is_blank(line) {
            if line.trim().is_empty() {
                self.distance = distance.and(Some(Distance::EmptyLine));
            }
            return Ok(Line::Other);
        }
        // A pager prints the next row on the line of its prompt.
        let line = regex!(r"(?i)^\W*-[ (]?more(?:\W*\d+%)?[ )]?-(?:\W*\d+%)?\W*").replace(line, "");
        if let Some(row) = table.row(&line, distance.unwrap_or(Distance::Nothing))? {
            self.distance = Some(Distance::Nothing);
            return Ok(Line::Row(row));
        }
        // A header may have a second line.
        if line.is_empty() || distance.is_none() && !has_digit(&line) {
            return Ok(Line::Frame);
        }
        self.distance = distance.max(Some(Distance::Text));
        Ok(Line::Other)
    }
}

fn ends_a_table(line: &str, distance: Option<Distance>) -> bool {
    let command = regex!(r"^(?:\$ |\w[\w./:()@-]*[#>])");
    let headings = regex!(r"(?i)^\W*(?:iface|interface|intf|ifname|(?:local)?port|name)\W+[a-z]");
    let is_header = distance.is_some() && headings.is_match(line) && !has_count(line);
    let is_under_header = distance >= Some(Distance::Text) && is_blank(line) && line.contains("--");
    prompt().is_match(line)
        || command.is_match(line)
        || is_header
        || is_under_header
        || line.split_whitespace().next().and_then(Counter::of).is_some()
        || labels::has_bins(line)
        || header::has_header(line)
}
