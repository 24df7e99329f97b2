//! From records to each link's rows, in order.

use std::collections::HashMap;

use anyhow::{Error, Result, anyhow, bail, ensure};
use csv::ByteRecord;

use super::columns::{Header, Layout, Role};
use super::row::{Link, Measure, Row};
use super::times::{DateOrder, Times, exchange_day_and_month};
use super::{Options, cells};

const MAX_ROWS: usize = 50_000_000;
const MAX_NAMES: usize = 1_000_000;
const MAX_NAME_LEN: usize = 256;

/// A file that has been read.
#[derive(Debug)]
pub struct Table {
    /// In the order of their first rows.
    pub links: Vec<Link>,
    /// What was left out or looks wrong, in words.
    pub notes: Vec<String>,
}

/// Numbers names in the order that they first come.
#[derive(Default)]
struct Names {
    names: Vec<Vec<u8>>,
    numbers: HashMap<Vec<u8>, usize>,
    last: usize,
}

impl Names {
    fn number(&mut self, name: &[u8]) -> Result<usize> {
        // Files go link by link, or round all the links in the same order.
        let is_right = |&guess: &usize| self.names.get(guess).is_some_and(|known| known == name);
        let guess = [self.last + 1, self.last].into_iter().find(is_right);
        self.last = match guess.or_else(|| self.numbers.get(name).copied()) {
            Some(number) => number,
            None => {
                ensure!(name.len() <= MAX_NAME_LEN, "a name is over {MAX_NAME_LEN} bytes");
                ensure!(
                    self.names.len() < MAX_NAMES,
                    "there are over {MAX_NAMES} links or modules"
                );
                self.numbers.insert(name.into(), self.names.len());
                self.names.push(name.into());
                self.names.len() - 1
            }
        };
        Ok(self.last)
    }
}

#[derive(Default)]
struct Oddities {
    not_finite: usize,
    /// The first value that no module could report, with its unit.
    absurd: Option<(f32, &'static str)>,
}

pub(super) struct Collector<'a> {
    header: &'a Header,
    layout: Layout,
    /// A row may leave out empty headings at the header's end.
    least_cells: usize,
    times: Times,
    links: Names,
    serials: Names,
    joined_name: Vec<u8>,
    rows: Vec<Vec<Row>>,
    read: usize,
    kept: usize,
    filtered: usize,
    oddities: Oddities,
}

impl<'a> Collector<'a> {
    pub fn new(header: &'a Header, options: &Options) -> Result<Self> {
        let last_heading = header.headings.iter().rposition(|name| !name.is_empty());
        let layout = Layout::new(header, options)?;
        Ok(Self {
            header,
            least_cells: last_heading.unwrap_or(0).max(layout.last_used) + 1,
            layout,
            times: Times::new(options.date_order),
            links: Names::default(),
            serials: Names::default(),
            joined_name: Vec::new(),
            rows: Vec::new(),
            read: 0,
            kept: 0,
            filtered: 0,
            oddities: Oddities::default(),
        })
    }

    pub fn add(&mut self, record: &ByteRecord) -> Result<()> {
        self.read += 1;
        let counted = self.read - self.filtered;
        ensure!(counted <= MAX_ROWS, "there are over {MAX_ROWS} rows; split the file by link");
        self.add_data(record)
            .or_else(|error| if self.is_filler(record) { Ok(()) } else { Err(error) })
    }

    /// An empty row, a comment, a code fence, or the header again, as where files were joined.
    fn is_filler(&self, record: &ByteRecord) -> bool {
        let mut cells = record.iter().map(cells::trim);
        let time_heading = self.header.headings[self.layout.time].as_bytes();
        matches!(cells::trim(&record[0]), [b'#', b' ' | b'#', ..] | [b'#'] | [b'`', b'`', b'`', ..])
            || record
                .get(self.layout.time)
                .is_some_and(|cell| cells::trim(cell).ends_with(time_heading))
            || cells.all(<[u8]>::is_empty)
    }

    fn add_data(&mut self, record: &ByteRecord) -> Result<()> {
        let columns = self.header.headings.len();
        if record.len() != columns {
            let has_extra = record.iter().skip(columns).any(|cell| !cells::trim(cell).is_empty());
            let is_whole = record.len() >= self.least_cells && !has_extra;
            ensure!(is_whole, "it has {} cells, and the header has {columns}", record.len());
        }
        if !self.layout.keeps(record) {
            self.filtered += 1;
            return Ok(());
        }
        let time = self.times.parse(&record[self.layout.time]);
        let time = time.map_err(|problem| self.complain(record, self.layout.time, &problem))?;
        let mut row = Row { nanos: time.nanos, is_ambiguous: time.is_ambiguous, ..Row::EMPTY };
        for &(index, role) in &self.layout.cells {
            let filled =
                fill(&mut row, &record[index], role, &mut self.serials, &mut self.oddities);
            filled.map_err(|problem| self.complain(record, index, &problem))?;
        }
        let link = self.link(record)?;
        self.kept += 1;
        match self.rows.get_mut(link) {
            Some(rows) => {
                rows.try_reserve(1)
                    .map_err(|_| anyhow!("out of memory; split the file by link"))?;
                rows.push(row);
            }
            None => self.rows.push(vec![row]),
        }
        Ok(())
    }

    fn link(&mut self, record: &ByteRecord) -> Result<usize> {
        let name = match self.layout.link[..] {
            [] => b"link",
            [index] => cells::trim(&record[index]),
            ref indices => {
                self.joined_name.clear();
                for &index in indices {
                    self.joined_name.extend(cells::trim(&record[index]).iter().chain(b" "));
                }
                self.joined_name.trim_ascii_end()
            }
        };
        ensure!(!name.is_empty(), "the link has no name");
        self.links.number(name)
    }

    #[cold]
    fn complain(&self, record: &ByteRecord, index: usize, problem: &str) -> Error {
        let cell = String::from_utf8_lossy(&record[index]);
        anyhow!("{:.40} is `{cell:.40}`: {problem}", self.header.headings[index])
    }

    pub fn finish(self) -> Result<Table> {
        match (self.kept, self.filtered) {
            (0, 0) => bail!("it has no rows under its header"),
            (0, rows) => bail!("--where matches none of its {rows} rows"),
            _ => {}
        }
        let is_month_first = self.times.finish().map_err(Error::msg)? == Some(DateOrder::Mdy);
        let (mut links, mut repeats) = (Vec::new(), 0);
        for (name, mut rows) in self.links.names.iter().zip(self.rows) {
            if is_month_first {
                for row in rows.iter_mut().filter(|row| row.is_ambiguous) {
                    row.nanos = exchange_day_and_month(row.nanos).unwrap_or(row.nanos);
                }
            }
            if !rows.is_sorted_by(|one, next| one.nanos < next.nanos) {
                rows.sort_unstable_by(Row::order);
                repeats += rows.windows(2).filter(|pair| pair[0].clashes_with(&pair[1])).count();
            }
            links.push(Link { name: String::from_utf8_lossy(name).into(), rows });
        }

        let (unused, not_finite) = (self.layout.unused.join(", "), self.oddities.not_finite);
        let notes = [
            (!unused.is_empty()).then(|| format!("columns not used: {unused:.200}")),
            (not_finite > 0).then(|| format!("values left out as NaN or infinite: {not_finite}")),
            self.oddities.absurd.map(|(value, unit)| format!("{value:?} {unit} is beyond belief; is the column in another unit?")),
(repeats > 0).then(|| {
                format!(
                    "rows that differ from another of the same link and time: {repeats}; tell lanes \
                     or statistics apart with --column link=A+B or --where"
                )
            }),
        ];
        Ok(Table { links, notes: notes.into_iter().flatten().collect() })
    }
}

#[inline]
fn fill(
    row: &mut Row,
    cell: &[u8],
    role: Role,
    serials: &mut Names,
    oddities: &mut Oddities,
) -> Result<(), String> {
    let (measure, unit) = match role {
        Role::Value(measure, unit) => (measure, unit),
        Role::Milliwatts(measure) => (measure, "mW"),
        Role::Uncorrectable => {
            let count = cells::counter(cell)?;
            (row.has_uncorrectable, row.uncorrectable) = (count.is_some(), count.unwrap_or(0));
            return Ok(());
        }
        Role::Locked => return cells::truth(cell).map(|locked| row.locked = locked),
        Role::Serial => {
            let number = cells::words(cell).map(|serial| serials.number(serial.as_bytes()));
            let number = number.transpose().map_err(|error| error.to_string())?;
            row.serial = number.map_or(0, |number| number as u32 + 1);
            return Ok(());
        }
        Role::Time | Role::Link => return Ok(()),
    };
    let Some(number) = cells::number(cell, unit)? else { return Ok(()) };
    if !number.is_finite() && (unit, number) != ("dBm", f32::NEG_INFINITY) {
        oddities.not_finite += 1;
        return Ok(());
    }
    let is_credible = match unit {
        "°C" => (-100.0..=200.0).contains(&number),
        "V" => (0.0..=15.0).contains(&number),
        "mA" | "mW" => (0.0..=2000.0).contains(&number),
        "dBm" => number < 20.0,
        _ => true,
    };
    if !is_credible {
        oddities.absurd.get_or_insert((number, unit));
    }
    row.values[measure as usize] = match (role, measure) {
        (Role::Milliwatts(_), _) if number < 0.0 => {
            return Err("it is negative; is it in dBm?".into());
        }
        (Role::Milliwatts(_), _) => 10.0 * number.log10(),
        (_, Measure::PreFecBer | Measure::PostFecBer) if !(0.0..=1.0).contains(&number) => {
            return Err("a BER is from 0 to 1".into());
        }
        _ => number,
    };
    Ok(())
}
