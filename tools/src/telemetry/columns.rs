//! Finding the header, and which of its columns holds what.

use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use csv::{ByteRecord, ReaderBuilder};

use super::Options;
use super::row::Measure;

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Time,
    Link,
    Serial,
    Uncorrectable,
    Locked,
    /// With the unit that may follow each number.
    Value(Measure, &'static str),
    Milliwatts(Measure),
}

/// A column that the tool knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Column(&'static str, Role);

/// Milliwatts come before dBm, which so wins if a row has both.
const COLUMNS: [Column; 20] = [
    Column("time", Role::Time),
    Column("link", Role::Link),
    Column("serial", Role::Serial),
    Column("temperature_c", Role::Value(Measure::Temperature, "°C")),
    Column("voltage_v", Role::Value(Measure::Voltage, "V")),
    Column("tx_bias_ma", Role::Value(Measure::TxBias, "mA")),
    Column("tx_power_mw", Role::Milliwatts(Measure::TxPower)),
    Column("tx_power_dbm", Role::Value(Measure::TxPower, "dBm")),
    Column("far_tx_power_mw", Role::Milliwatts(Measure::FarTxPower)),
    Column("far_tx_power_dbm", Role::Value(Measure::FarTxPower, "dBm")),
    Column("rx_power_mw", Role::Milliwatts(Measure::RxPower)),
    Column("rx_power_dbm", Role::Value(Measure::RxPower, "dBm")),
    Column("pre_fec_ber", Role::Value(Measure::PreFecBer, "")),
    Column("post_fec_ber", Role::Value(Measure::PostFecBer, "")),
    Column("uncorrectable", Role::Uncorrectable),
    Column("locked", Role::Locked),
    Column("osnr_db", Role::Value(Measure::Osnr, "dB")),
    Column("dgd_ps", Role::Value(Measure::Dgd, "ps")),
    Column("cd_ps_nm", Role::Value(Measure::Dispersion, "ps/nm")),
    Column("tdec_db", Role::Value(Measure::Tdec, "dB")),
];

/// `COLUMN=HEADING`, or `link=HEADING+HEADING`.
#[derive(Debug, Clone)]
pub struct Mapping {
    column: Column,
    headings: String,
}

impl FromStr for Mapping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, headings) = text.split_once('=').ok_or("expected COLUMN=HEADING")?;
        let column = COLUMNS.into_iter().find(|column| plain(column.0) == plain(name));
        let known = || COLUMNS.map(|column| column.0).join(", ");
        let column =
            column.ok_or_else(|| format!("the name before = must be one of {}", known()))?;
        Ok(Self { column, headings: headings.into() })
    }
}

/// `HEADING=VALUE`.
#[derive(Debug, Clone)]
pub struct Filter {
    heading: String,
    value: String,
}

impl FromStr for Filter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (heading, value) = text.split_once('=').ok_or("expected HEADING=VALUE")?;
        Ok(Self { heading: heading.into(), value: value.trim().into() })
    }
}

/// A heading without its case, spaces and punctuation: `Rx Power (dBm)` is `rx_power_dbm`.
fn plain(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The header line.
#[derive(Debug)]
pub(super) struct Header {
    /// Its place in the file.
    pub offset: usize,
    pub delimiter: u8,
    pub headings: Vec<String>,
}

impl Header {
    /// Takes the first of the widest lines of `head` that have the heading of time.
    pub fn find(head: &[u8], options: &Options) -> Result<Self> {
        ensure!(!head.contains(&0), "it is not UTF-8 text; save it as CSV in UTF-8");
        let time = options.mappings.iter().rfind(|mapping| mapping.column.1 == Role::Time);
        let time = time.map_or("time", |mapping| &mapping.headings);
        let lines = head.split_inclusive(|byte| b"\r\n".contains(byte)).scan(0, |offset, line| {
            *offset += line.len();
            Some((*offset - line.len(), line))
        });
        let lines = lines.filter(|(_, line)| !line.trim_ascii().is_empty()).take(100);
        let candidates: Vec<_> = lines
            .flat_map(|(offset, line)| {
                b",;\t|".map(|delimiter| Self::split_roughly(offset, line, delimiter))
            })
            .collect();
        let width = |header: &&Self| header.headings.iter().filter(|name| !name.is_empty()).count();
        let has_time =
            |header: &&Self| header.headings.iter().any(|name| plain(name) == plain(time));
        if let Some(header) = candidates.iter().filter(has_time).rev().max_by_key(width) {
            return Ok(Self::split(header.offset, &head[header.offset..], header.delimiter));
        }

        let Some(widest) = candidates.iter().rev().max_by_key(width) else { bail!("it is empty") };
        bail!(
            "no heading is `{time}`, among {:.200}; name that column with --column time=HEADING",
            widest.headings.join(", ")
        )
    }

    /// Takes no notice of quotes, which is good enough to choose a line.
    fn split_roughly(offset: usize, line: &[u8], delimiter: u8) -> Self {
        let cells = line.split(|&byte| byte == delimiter);
        let headings = cells.map(|name| String::from_utf8_lossy(super::cells::trim(name)).into());
        Self { offset, delimiter, headings: headings.collect() }
    }

    fn split(offset: usize, line: &[u8], delimiter: u8) -> Self {
        let (mut record, mut builder) = (ByteRecord::new(), ReaderBuilder::new());
        // Reading bytes from memory cannot fail.
        let _ = builder
            .delimiter(delimiter)
            .has_headers(false)
            .from_reader(line)
            .read_byte_record(&mut record);
        let headings = record.iter().map(|name| String::from_utf8_lossy(name).trim().into());
        Self { offset, delimiter, headings: headings.collect() }
    }

    /// An exact match settles which of several alike is meant.
    fn position(&self, heading: &str) -> Result<Option<usize>> {
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.headings.len()).filter(|&index| same(&self.headings[index])).collect()
        };
        let alike = matching(&|name| plain(name) == plain(heading));
        match (&alike[..], &matching(&|name| name == heading)[..]) {
            ([], _) => Ok(None),
            (&[index], _) | (_, &[index]) => Ok(Some(index)),
            _ => bail!("{} columns have the heading `{heading}`", alike.len()),
        }
    }

    fn require(&self, flag: &str, heading: &str) -> Result<usize> {
        let Some(index) = self.position(heading)? else {
            bail!(
                "{flag} names `{heading}`, but the headings are {:.200}",
                self.headings.join(", ")
            )
        };
        Ok(index)
    }
}

/// Where everything is in a row.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub time: usize,
    pub link: Vec<usize>,
    pub cells: Vec<(usize, Role)>,
    /// A row must have one of the values in each of these columns.
    filters: Vec<(usize, Vec<String>)>,
    pub last_used: usize,
    pub unused: Vec<String>,
}

impl Layout {
    pub fn new(header: &Header, options: &Options) -> Result<Self> {
        let (mut layout, mut named) = (Self::default(), Vec::new());
        for Mapping { column: Column(_, role), headings } in &options.mappings {
            let is_joined = *role == Role::Link && header.position(headings)?.is_none();
            for heading in headings.split(|c| is_joined && "+,".contains(c)) {
                named.push((header.require("--column", heading)?, *role));
            }
        }
        let mut places = Vec::new();
        for Column(name, role) in COLUMNS {
            if named.iter().all(|place| place.1 != role)
                && let Some(index) = header.position(name)?
                && named.iter().all(|place| place.0 != index)
            {
                places.push((index, role));
            }
        }
        places.extend(named);
        for &(index, role) in &places {
            match role {
                Role::Time => layout.time = index,
                Role::Link => layout.link.push(index),
                _ => layout.cells.push((index, role)),
            }
        }
        for Filter { heading, value } in &options.filters {
            let index = header.require("--where", heading)?;
            match layout.filters.iter_mut().find(|filter| filter.0 == index) {
                Some((_, values)) => values.push(value.clone()),
                None => layout.filters.push((index, vec![value.clone()])),
            }
        }
        let used =
            places.iter().map(|place| place.0).chain(layout.filters.iter().map(|filter| filter.0));
        let unused = (0..)
            .zip(&header.headings)
            .filter(|(index, name)| !name.is_empty() && used.clone().all(|place| place != *index));
        layout.last_used = used.clone().max().unwrap_or(0);
        layout.unused = unused.map(|(_, name)| name.clone()).collect();
        ensure!(
            layout.cells.iter().any(|cell| cell.1 != Role::Serial),
            "no column holds readings, among {:.200}; name one as in --column rx_power_dbm=HEADING",
            header.headings.join(", ")
        );
        Ok(layout)
    }

    pub fn keeps(&self, record: &ByteRecord) -> bool {
        self.filters.iter().all(|(index, values)| {
            let cell = super::cells::trim(&record[*index]);
            values.iter().any(|value| cell.eq_ignore_ascii_case(value.as_bytes()))
        })
    }
}
