//! CSV files: from bytes to records, and from records to rows.

use std::io::{self, Read};

use anyhow::{Context, Error, Result, anyhow, ensure};
use csv::{ByteRecord, ReaderBuilder};

use super::cells;
use super::collect::Collector;
use super::columns::{Layout, Subject};
use super::header::Header;
use super::store::NO_LANE;

/// The header must begin within this many bytes, and no row may be longer.
const MAX_ROW_LEN: u64 = 1 << 20;

impl Collector<'_> {
    pub(super) fn read_csv(&mut self, mut input: impl Read) -> Result<()> {
        let mut head = Vec::new();
        input.by_ref().take(MAX_ROW_LEN).read_to_end(&mut head)?;
        let header = Header::find(&head, self.options)?;
        let (title, head) = head.split_at(header.offset);
        // Rows are numbered as a spreadsheet would show them, apart from empty lines under the header.
        let title = String::from_utf8_lossy(title).replace("\r\n", "\n");
        let first_row = title.matches(['\r', '\n']).count() + 2;
        let layout = Layout::new(&header, head, self)?;
        let mut reader = ReaderBuilder::new()
            .delimiter(header.delimiter)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(Rationed { input: head.chain(input), left: 2 * MAX_ROW_LEN });

        let mut record = ByteRecord::new();
        for number in first_row.. {
            let line = reader.position().line();
            let place = || format!("row {number}");
            if !reader.read_byte_record(&mut record).with_context(place)? {
                break;
            }
            if reader.position().line() > line + 1 {
                check_quotes(&record, &header).with_context(place)?;
            }
            match self.add_record(&record, number, &header, &layout) {
                Err(_) if is_filler(&record, &header, &layout) => self.values.clear(),
                result => result.with_context(place)?,
            }
            reader.get_mut().left = MAX_ROW_LEN;
        }
        Ok(())
    }

    fn add_record(
        &mut self,
        record: &ByteRecord,
        number: usize,
        header: &Header,
        layout: &Layout,
    ) -> Result<()> {
        let columns = header.headings.len();
        if record.len() != columns {
            let has_extra = record.iter().skip(columns).any(|cell| !cells::trim(cell).is_empty());
            let is_whole = record.len() >= layout.least_cells && !has_extra;
            ensure!(is_whole, "it has {} cells, and the header has {columns}", record.len());
        }
        if !layout.keeps(record) {
            self.filtered += 1;
            return Ok(());
        }
        let complain = |index: usize, problem: String| -> Error {
            anyhow!(
                "{:.40} is `{:.40}`: {problem}",
                header.headings[index],
                String::from_utf8_lossy(&record[index])
            )
        };
        let place = |index: usize| move || format!("row {number}: {:.40}", header.headings[index]);
        let time = self
            .times
            .parse(&record[layout.time])
            .map_err(|problem| complain(layout.time, problem))?;
        let own_lane = layout
            .lane
            .map(|index| cells::lane(&record[index]).map_err(|problem| complain(index, problem)));
        let own_lane = own_lane.transpose()?.flatten();
        let mut own_port = None;
        for group in &layout.groups {
            let (port, mut lane) = match group.subject {
                Subject::Series { port, lane } => (port, lane),
                Subject::Row { lane } => {
                    let host = layout.host.map_or(&[][..], |index| cells::trim(&record[index]));
                    let parts = layout.link.iter().map(|&index| cells::trim(&record[index]));
                    let unnamed =
                        (layout.link.is_empty() && layout.host.is_none()).then_some(&b"link"[..]);
                    let port = match own_port {
                        Some(port) => port,
                        None => *own_port.insert(self.port(host, parts.chain(unnamed))?),
                    };
                    (port, lane.or(own_lane))
                }
            };
            for &(index, column, ref plain) in &group.cells {
                let cell = &record[index];
                match plain
                    .as_ref()
                    .and_then(|range| fast_float2::parse(cell).ok().filter(|it| range.contains(it)))
                {
                    Some(number) => self.add_number(column.field, number),
                    None => self.add_cell(column, cell, place(index))?,
                }
            }
            if let Some([name, value]) = layout.metric
                && let Some((column, named_lane)) =
                    self.metric(&String::from_utf8_lossy(cells::trim(&record[name])))
            {
                lane = named_lane.or(lane);
                self.add_cell(column, &record[value], place(value))?;
            }
            // A row with nothing in it still shows that its link is there.
            if !self.values.is_empty()
                || layout.groups.len() == 1
                || matches!(group.subject, Subject::Series { .. })
            {
                self.add_row(port, time, lane.unwrap_or(NO_LANE))?;
            }
        }
        Ok(())
    }
}

/// An empty row, a comment, a code fence, or the header again, as where files were joined.
fn is_filler(record: &ByteRecord, header: &Header, layout: &Layout) -> bool {
    let time_heading = header.headings[layout.time].as_bytes();
    matches!(cells::trim(&record[0]), [b'#', b' ' | b'#', ..] | [b'#'] | [b'`', b'`', b'`', ..])
        || record.get(layout.time).is_some_and(|cell| cells::trim(cell).ends_with(time_heading))
        || record.iter().map(cells::trim).all(<[u8]>::is_empty)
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
