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
    has_rows: bool,
    distance: Distance,
}

pub enum Line {
    /// The header, or a pager's prompt.
    Frame,
    Row(Row),
    Other,
}

impl Summary {
    pub fn read(&mut self, line: &str) -> Result<Line> {
        if let Some(table) = Table::with_header(line).filter(|_| !is_command(line)) {
            *self = Self { table: Some(table), ..Self::default() };
            return Ok(Line::Frame);
        }
        let line = uncommented(line);
        if self.table.is_some() && self.ends_at(line) {
            self.table = None;
        }
        let Some(table) = &self.table else { return Ok(Line::Other) };
        if is_blank(line) {
            if line.trim().is_empty() {
                self.distance = Distance::EmptyLine;
            }
            return Ok(Line::Other);
        }
        // A pager prints the next row on the line of its prompt.
        let line = regex!(r"(?i)^\W*-[ (]?more(?:\W*\d+%)?[ )]?-(?:\W*\d+%)?\W*").replace(line, "");
        if let Some(row) = table.row(&line, self.distance)? {
            (self.has_rows, self.distance) = (true, Distance::Nothing);
            return Ok(Line::Row(row));
        }
        let continues_header = !self.has_rows
            && self.distance == Distance::Nothing
            && !has_digit(&line)
            && line.split_whitespace().count() > 1;
        if line.is_empty() || continues_header {
            return Ok(Line::Frame);
        }
        self.distance = self.distance.max(Distance::Text);
        Ok(Line::Other)
    }

    fn ends_at(&self, line: &str) -> bool {
        let headings =
            regex!(r"(?i)^\W*(?:iface|interface|intf|ifname|(?:local)?port|name)\W+[a-z]");
        let is_header = headings.is_match(line) && !has_count(line);
        let is_under_header =
            self.distance >= Distance::Text && is_blank(line) && line.contains("--");
        is_command(line)
            || self.has_rows && (is_header || is_under_header)
            || line.split_whitespace().next().and_then(Counter::of).is_some()
            || labels::has_bins(line)
            || header::has_header(line)
    }
}

fn is_command(line: &str) -> bool {
    prompt().is_match(line) || regex!(r"^(?:\$ |\w[\w./:()@-]*[#>])").is_match(line)
}
