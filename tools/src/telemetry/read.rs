//! From a file's bytes to its records.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use csv::{ByteRecord, ReaderBuilder};

use super::collect::{Collector, Table};
use super::columns::{Filter, Header, Mapping};
use super::times::DateOrder;

/// The header must begin within this many bytes, and no row may be longer.
const MAX_ROW_LEN: u64 = 1 << 20;

/// How to read a file that is not in the tool's own terms.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Options {
    /// Take a column from another heading; join several for a link, as in link=switch+port
    #[arg(long = "column", value_name = "COLUMN=HEADING")]
    pub mappings: Vec<Mapping>,
    /// Keep only such rows; repeat it for other headings, or to allow more values
    #[arg(long = "where", value_name = "HEADING=VALUE")]
    pub filters: Vec<Filter>,
    /// How to read 01/02/2026, if no date in the file settles it
    #[arg(long, ignore_case = true)]
    pub date_order: Option<DateOrder>,
}

/// Reads a whole file. A row that cannot be understood is an error, and is never skipped.
pub fn read(mut input: impl Read, options: &Options) -> Result<Table> {
    let mut head = Vec::new();
    input.by_ref().take(MAX_ROW_LEN).read_to_end(&mut head)?;
    let header = Header::find(&head, options)?;
    let (title, head) = head.split_at(header.offset);
    // Rows are numbered as a spreadsheet would show them, apart from empty lines under the header.
    let title = String::from_utf8_lossy(title).replace("\r\n", "\n");
    let first_row = title.matches(['\r', '\n']).count() + 2;
    let mut reader = ReaderBuilder::new()
        .delimiter(header.delimiter)
        .flexible(true)
        .buffer_capacity(1 << 16)
        .from_reader(Rationed { input: head.chain(input), left: 2 * MAX_ROW_LEN });

    let (mut collector, mut record) = (Collector::new(&header, options)?, ByteRecord::new());
    for number in first_row.. {
        let (line, place) = (reader.position().line(), || format!("row {number}"));
        if !reader.read_byte_record(&mut record).with_context(place)? {
            break;
        }
        if reader.position().line() > line + 1 {
            check_quotes(&record, &header).with_context(place)?;
        }
        collector.add(&record).with_context(place)?;
        reader.get_mut().left = MAX_ROW_LEN;
    }
    collector.finish()
}

/// A quote that is left open swallows the rows after it. A cell of remarks may span lines, but not
/// with a row's worth of separators.
fn check_quotes(record: &ByteRecord, header: &Header) -> Result<()> {
    let is_row =
        |line: &[u8]| line.split(|&byte| byte == header.delimiter).count() >= record.len().max(2);
    let holds_row = |cell: &[u8]| cell.split(|&byte| byte == b'\n').skip(1).any(is_row);
    ensure!(!record.iter().any(holds_row), "a quote is left open");
    Ok(())
}

/// Stops a row that never ends before it fills the memory.
struct Rationed<R> {
    input: R,
    left: u64,
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            return Err(io::Error::other("the row is over 1 MiB; is a quote left open?"));
        }
        let len = self.input.read(buf)?;
        self.left = self.left.saturating_sub(len as u64);
        Ok(len)
    }
}
