//! From values in text to each port's rows.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use anyhow::{Error, Result, bail, ensure};
use flate2::bufread::MultiGzDecoder;

use super::cells;
use super::fields::{Column, Field};
use super::options::Options;
use super::store::{Store, Values};
use super::times::{DateOrder, Time, Times, tomorrow};
use crate::text::decoded;

const A_WILD_GAP: Duration = Duration::from_hours(90 * 24);
const MAX_NAMES: usize = 1_000_000;
const MAX_NAME_LEN: usize = 256;
/// A power in the wrong unit would be wrong in every row, so this is never passed over.
const IS_IT_DBM: &str = "it is negative; is it in dBm?";
/// It stands between the host and the port in a key. No name in text has it.
const SEPARATOR: u8 = 0;

/// Which port. Either part may be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are as the input has them")]
pub struct PortName {
    pub host: String,
    pub port: String,
}

impl PortName {
    /// From a [`key`](Self::key).
    pub fn from_key(key: &str) -> Self {
        let (host, port) = key.split_once(char::from(SEPARATOR)).unwrap_or(("", key));
        Self { host: host.into(), port: port.into() }
    }

    /// What tells it from all others.
    pub fn key(&self) -> String {
        format!("{}{}{}", self.host, char::from(SEPARATOR), self.port)
    }
}

/// The host and the port, with a space between.
impl std::fmt::Display for PortName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(format!("{} {}", self.host, self.port).trim())
    }
}

/// All that has been read.
#[derive(Debug)]
pub struct Table {
    /// In the order of their first rows.
    pub ports: Vec<PortName>,
    /// What was left out or looks wrong, in words.
    pub notes: Vec<String>,
    /// The time of the last row.
    pub end: Duration,
    /// The same, unless that row is far in the future and far from the others.
    pub(super) credible_end: Duration,
    pub(super) store: Store,
    pub(super) serials: Vec<String>,
    pub(super) is_month_first: bool,
}

/// Numbers names in the order that they first come.
#[derive(Debug, Default)]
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
                ensure!(
                    name.split(|&byte| byte == SEPARATOR).all(|part| part.len() <= MAX_NAME_LEN),
                    "a name is over 256 bytes"
                );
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

/// How one field's cells have been.
#[derive(Debug, Default, Clone)]
struct Tally {
    understood: u64,
    /// Cells that have digits and are not understood, and the first of them.
    garbled: u64,
    first: Option<String>,
}

#[derive(Debug, Default)]
struct Oddities {
    not_finite: u64,
    not_understood: u64,
    first_not_understood: Option<String>,
    /// The first value that no module could report, with its unit.
    absurd: Option<(f32, &'static str)>,
}

/// Gathers readings from any number of files and servers.
#[derive(Debug)]
pub struct Collector<'a> {
    pub(super) options: &'a Options,
    pub(super) times: Times,
    /// The row that is being made.
    pub(super) values: Values,
    pub(super) unused: BTreeMap<&'static str, BTreeSet<String>>,
    pub(super) guesses: BTreeSet<&'static str>,
    /// What each metric's name has been found to mean.
    pub(super) metrics: HashMap<String, Option<(Column, Option<u8>)>>,
    pub(super) filtered: u64,
    pub(super) kept: u64,
    ports: Names,
    serials: Names,
    key: Vec<u8>,
    store: Store,
    /// The last time that was added, and the latest of all with the day first and with the month first.
    last_time: u64,
    /// How many ports the files before this one have named, and which of those with no host have come again.
    earlier_ports: usize,
    repeated: BTreeSet<usize>,
    ends: [u64; 2],
    /// The latest that is not in the future.
    past_end: Option<Duration>,
    tomorrow: Duration,
    tallies: Vec<Tally>,
    oddities: Oddities,
}

impl<'a> Collector<'a> {
    /// With nothing read.
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            times: Times::new(options.date_order),
            values: Values::default(),
            unused: BTreeMap::new(),
            guesses: BTreeSet::new(),
            metrics: HashMap::new(),
            filtered: 0,
            kept: 0,
            ports: Names::default(),
            serials: Names::default(),
            key: Vec::new(),
            store: Store::default(),
            last_time: 0,
            earlier_ports: 0,
            repeated: BTreeSet::new(),
            ends: [0; 2],
            past_end: None,
            tomorrow: tomorrow(),
            tallies: vec![Tally::default(); Field::COUNT],
            oddities: Oddities::default(),
        }
    }

    /// Reads a whole file: CSV, or the JSON of a Prometheus query, either perhaps in gzip.
    ///
    /// # Errors
    /// If a row cannot be placed in time or given to a port. No row is ever skipped.
    pub fn read(&mut self, input: impl Read) -> Result<()> {
        self.earlier_ports = self.ports.names.len();
        let mut input = BufReader::with_capacity(1 << 16, input);
        if input.fill_buf()?.starts_with(&[0x1f]) {
            return self.read_text(decoded(MultiGzDecoder::new(input)));
        }
        self.read_text(decoded(input))
    }

    fn read_text(&mut self, mut input: impl Read) -> Result<()> {
        let mut head = Vec::new();
        input.by_ref().take(1 << 12).read_to_end(&mut head)?;
        let input = BufReader::with_capacity(1 << 16, head.chain(input));
        let is_json = head.trim_ascii_start().starts_with(b"{");
        if is_json { self.read_json(input) } else { self.read_csv(input) }
    }

    /// The number of the port whose name has these parts.
    #[inline]
    pub(super) fn port<'b>(
        &mut self,
        host: &[u8],
        parts: impl Iterator<Item = &'b [u8]>,
    ) -> Result<usize> {
        self.key.clear();
        self.key.extend_from_slice(host);
        self.key.push(SEPARATOR);
        for part in parts {
            self.key.extend_from_slice(part);
            self.key.push(b' ');
        }
        let key = self.key.trim_ascii_end();
        ensure!(key.len() > 1, "the link has no name");
        self.ports.number(key)
    }

    /// Stores the row that has been made.
    #[inline]
    pub(super) fn add_row(&mut self, port: usize, time: Time, lane: u8) -> Result<()> {
        if std::mem::replace(&mut self.last_time, time.nanos) != time.nanos {
            self.ends = [self.ends[0].max(time.nanos), self.ends[1].max(time.settle(true))];
            self.past_end = self
                .past_end
                .max(Some(Duration::from_nanos(time.nanos)).filter(|&time| time <= self.tomorrow));
        }
        if port < self.earlier_ports && self.ports.names[port].starts_with(&[SEPARATOR]) {
            self.repeated.insert(port);
        }
        self.kept += 1;
        self.store.add(port, time, lane, &self.values)?;
        self.values.clear();
        Ok(())
    }

    #[inline]
    pub(super) fn add_number(&mut self, field: Field, number: f32) {
        self.values.push(field, number);
        self.tallies[usize::from(field.0)].understood += 1;
    }

    /// Adds a cell to the row. One that is not understood is left out and counted, and `place` names it.
    #[inline]
    pub(super) fn add_cell(
        &mut self,
        column: Column,
        cell: &[u8],
        place: impl Fn() -> String,
    ) -> Result<()> {
        match self.parse(column, cell) {
            Ok(is_there) => {
                self.tallies[usize::from(column.field.0)].understood += u64::from(is_there)
            }
            Err(problem) => {
                let complaint =
                    || format!("{} is `{:.40}`: {problem}", place(), String::from_utf8_lossy(cell));
                ensure!(problem != IS_IT_DBM && column.field != Field::SERIAL, complaint());
                self.oddities.not_understood += 1;
                self.oddities.first_not_understood.get_or_insert_with(complaint);
                if cell.iter().any(u8::is_ascii_digit) {
                    let tally = &mut self.tallies[usize::from(column.field.0)];
                    tally.garbled += 1;
                    tally.first.get_or_insert_with(complaint);
                }
            }
        }
        Ok(())
    }

    /// Returns whether the cell had anything in it.
    #[inline]
    fn parse(&mut self, Column { field, unit }: Column, cell: &[u8]) -> Result<bool, String> {
        let value = match field {
            _ if field.is_counter() => {
                return Ok(cells::counter(cell)?
                    .map(|count| self.values.push_count(field, count))
                    .is_some());
            }
            Field::LOCKED | Field::ENABLED => cells::truth(cell)?.map(f32::from),
            Field::COPPER => cells::words(cell).map(|text| cells::is_copper(&text).into()),
            Field::SERIAL => {
                let number =
                    cells::words(cell).map(|serial| self.serials.number(serial.as_bytes()));
                number.transpose().map_err(|error| error.to_string())?.map(|number| number as f32)
            }
            _ => cells::number(cell, unit)?
                .map(|number| self.convert(Column { field, unit }, number))
                .transpose()?
                .flatten(),
        };
        Ok(value.map(|value| self.values.push(field, value)).is_some())
    }

    /// To the unit of `link-health`.
    #[inline]
    fn convert(&mut self, column: Column, number: f32) -> Result<Option<f32>, String> {
        let unit = column.unit;
        if !number.is_finite() && (unit, number) != ("dBm", f32::NEG_INFINITY) {
            self.oddities.not_finite += 1;
            return Ok(None);
        }
        let is_credible = column.credible().contains(&number);
        let value = match unit {
            "A" => 1000.0 * number,
            "mW" if number < 0.0 => return Err(IS_IT_DBM.into()),
            "mW" => 10.0 * number.log10(),
            "" if !is_credible => return Err("a BER is from 0 to 1".into()),
            _ => number,
        };
        if !is_credible {
            self.oddities.absurd.get_or_insert((number, unit));
        }
        Ok(Some(value))
    }

    /// Ends the reading.
    ///
    /// # Errors
    /// If there is nothing to judge, a column is mostly not understood, or the dates are ambiguous.
    pub fn finish(self) -> Result<Table> {
        let lists = self.unused.iter().map(|(kind, names)| {
            format!("{kind} not used: {:.200}", Vec::from_iter(names.iter().cloned()).join(", "))
        });
        let mut notes = Vec::from_iter(lists);
        match (self.kept, self.filtered) {
            (0, 0) => bail!(
                "there are no rows of readings{}",
                String::from_iter(notes.iter().map(|note| format!("; {note}")))
            ),
            (0, rows) => bail!("--where matches none of the {rows} rows or series"),
            _ => {}
        }
        if let Some(Tally { first: Some(first), .. }) =
            self.tallies.iter().find(|it| it.garbled > it.understood)
        {
            bail!("{first}");
        }
        let is_month_first = self.times.finish().map_err(Error::msg)? == Some(DateOrder::Mdy);
        let Oddities { not_finite, not_understood, first_not_understood, absurd } = self.oddities;
        notes.extend(self.guesses.iter().map(|name| {
            format!("each column is taken for a link's {name}; if not, give --values")
        }));
        notes.extend(
            (not_finite > 0).then(|| format!("values left out as NaN or infinite: {not_finite}")),
        );
        notes.extend(
            first_not_understood.map(|first| {
                format!("cells left out as not understood: {not_understood}; {first}")
            }),
        );
        notes.extend(absurd.map(|(value, unit)| {
            format!("{value:?} {unit} is beyond belief; is the column in another unit?")
        }));
        let repeated = self.repeated.len();
        notes.extend((repeated > 0).then(|| {
            format!(
                "ports that several files name with no host, each taken for one port: {repeated}"
            )
        }));
        let text = |name: &Vec<u8>| String::from_utf8_lossy(name).into_owned();
        let ports =
            Vec::from_iter(self.ports.names.iter().map(|key| PortName::from_key(&text(key))));
        notes.extend(differ_in_case(&ports).map(|[one, other]| {
            format!("`{one}` and `{other}` differ only in letter case, and are taken for two links")
        }));
        let end = Duration::from_nanos(self.ends[usize::from(is_month_first)]);
        Ok(Table {
            ports,
            notes,
            end,
            credible_end: self
                .past_end
                .filter(|&past| end > self.tomorrow && end.saturating_sub(past) > A_WILD_GAP)
                .unwrap_or(end),
            store: self.store,
            serials: self.serials.names.iter().map(text).collect(),
            is_month_first,
        })
    }
}

/// The first two such names. They may be one link, but Linux does tell interfaces apart by case.
fn differ_in_case(ports: &[PortName]) -> Option<[&PortName; 2]> {
    let mut seen = HashMap::with_capacity(ports.len());
    ports.iter().find_map(|port| Some([seen.insert(port.key().to_lowercase(), port)?, port]))
}
