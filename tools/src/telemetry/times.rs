//! Times, in the spellings of exporters and spreadsheets. One with no zone is UTC.

use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::Offset;

use super::cells::trim;

/// 2200-01-01.
const LATEST_NANOS: u64 = 7_258_118_400_000_000_000;

const UNKNOWN: &str = "expected a time with a full year from 1970 to 2199, such as 2026-01-31T23:00:00Z, or Unix time";

/// How to read `01/02/2026`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
}

/// For `strptime`, each with its order if it has a twin in the other order.
static FORMATS: LazyLock<Vec<(String, Option<DateOrder>)>> = LazyLock::new(|| {
    let plain =
        ["%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];
    let twins = [
        ("%d/%m/%Y", DateOrder::Dmy),
        ("%d-%m-%Y", DateOrder::Dmy),
        ("%m/%d/%Y", DateOrder::Mdy),
        ("%m-%d-%Y", DateOrder::Mdy),
    ];
    let dates = (plain.map(|date| (date, None)).into_iter())
        .chain(twins.map(|(date, order)| (date, Some(order))));
    let clocks = [" %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p", ""];
    let all = dates.flat_map(|(date, order)| clocks.map(|clock| (format!("{date}{clock}"), order)));
    // As SONiC and `date` print them.
    all.chain(
        ["%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S UTC %Y"].map(|format| (format.into(), None)),
    )
    .collect()
});

/// A row after this has a wrong time, which must not hold up later runs.
pub(super) fn tomorrow() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default() + Duration::from_hours(24)
}

/// A time since the Unix epoch.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Time {
    pub nanos: u64,
    /// It was read day first, and could be month first.
    pub is_ambiguous: bool,
}

impl Time {
    /// Its nanoseconds, once the order of day and month is known.
    #[inline]
    pub fn settle(self, is_month_first: bool) -> u64 {
        match self.is_ambiguous && is_month_first {
            true => exchange_day_and_month(self.nanos).unwrap_or(self.nanos),
            false => self.nanos,
        }
    }
}

/// Reads a file's times, and learns how it writes them.
#[derive(Debug, Default)]
pub(super) struct Times {
    last_cell: Vec<u8>,
    last_time: Time,
    last_format: usize,
    /// The least and greatest that were bare numbers.
    numbers: Option<(f64, f64)>,
    order: Option<DateOrder>,
    /// The first time that needs the order.
    doubtful: Option<String>,
}

impl Times {
    pub fn new(order: Option<DateOrder>) -> Self {
        Self { order, ..Self::default() }
    }

    #[inline]
    pub fn parse(&mut self, cell: &[u8]) -> Result<Time, String> {
        if cell != self.last_cell || cell.is_empty() {
            self.last_time = self.parse_new(trim(cell))?;
            cell.clone_into(&mut self.last_cell);
        }
        Ok(self.last_time)
    }

    /// The order of day and month, once the whole file has had its say.
    pub fn finish(self) -> Result<Option<DateOrder>, String> {
        let looks_like = match self.numbers {
            Some((30_000.0..70_000.0, ..70_000.0)) => Some("a spreadsheet's day numbers"),
            Some((2e9..2.1e9, ..2.1e9) | (2e11..2.1e11, ..2.1e11)) => {
                Some("dates without separators")
            }
            _ => None,
        };
        if let Some(kind) = looks_like {
            return Err(format!("its times look like {kind}; write them as 2026-01-31 23:00"));
        }
        match (self.order, self.doubtful) {
            (None, Some(time)) => Err(format!(
                "`{time}` could be day first or month first; give --date-order dmy or --date-order mdy"
            )),
            (order, _) => Ok(order),
        }
    }

    fn parse_new(&mut self, cell: &[u8]) -> Result<Time, String> {
        let certain = |nanos| Time { nanos, is_ambiguous: false };
        // Among numbers, 20260131 is one more.
        let number = self.numbers.and_then(|_| self.number(cell));
        if let Some(nanos) = number.or_else(|| iso(cell)).or_else(|| self.number(cell)) {
            return Ok(certain(nanos));
        }
        let text = str::from_utf8(cell).map_err(|_| UNKNOWN)?;
        let text = text.trim_end_matches(" UTC").trim_end_matches(" GMT").trim_end_matches('Z');
        // As Go prints them, with a space before the offset.
        if let Some(nanos) = text.rsplit_once(' ').and_then(|(time, offset)| {
            offset.starts_with(['+', '-']).then(|| iso([time, offset].concat().as_bytes()))?
        }) {
            return Ok(certain(nanos));
        }
        let (nanos, order) = self.spelled(text).ok_or(UNKNOWN)?;
        let Some(order) = order else { return Ok(certain(nanos)) };
        let Some(other) = exchange_day_and_month(nanos) else {
            return match self.order.replace(order) {
                Some(before) if before != order => {
                    Err("its day and month are in another order than the rest".into())
                }
                _ => Ok(certain(nanos)),
            };
        };
        if other != nanos && self.doubtful.is_none() {
            self.doubtful = Some(text.into());
        }
        Ok(Time { nanos: if order == DateOrder::Dmy { nanos } else { other }, is_ambiguous: true })
    }

    /// Seconds, or by their size milliseconds, microseconds or nanoseconds.
    fn number(&mut self, cell: &[u8]) -> Option<u64> {
        let number =
            str::from_utf8(cell).ok()?.parse::<f64>().ok().filter(|number| *number >= 0.0)?;
        let per_unit = match number {
            ..1e11 => 1e9,
            ..1e14 => 1e6,
            ..1e17 => 1e3,
            _ => 1.0,
        };
        // An `f64` holds today's date only to about a microsecond.
        let nanos = ((number * per_unit / 1e3).round() as u64).checked_mul(1000)?;
        let (least, most) = self.numbers.unwrap_or((number, number));
        self.numbers = Some((least.min(number), most.max(number)));
        (nanos < LATEST_NANOS).then_some(nanos)
    }

    fn spelled(&mut self, text: &str) -> Option<(u64, Option<DateOrder>)> {
        std::iter::once(self.last_format).chain(0..FORMATS.len()).find_map(|index| {
            let (format, order) = &FORMATS[index];
            let parts = strtime::parse(format, text).ok()?;
            let nanos = since_epoch(parts.to_datetime().ok()?, None)?;
            self.last_format = index;
            Some((nanos, *order))
        })
    }
}

fn iso(cell: &[u8]) -> Option<u64> {
    let pieces = DateTimeParser::new().parse_pieces(cell).ok()?;
    let offset = pieces.offset().map(|offset| offset.to_numeric_offset());
    // A zone's name alone would need a database of zones.
    if offset.is_none() && pieces.time_zone_annotation().is_some() {
        return None;
    }
    since_epoch(pieces.date().to_datetime(pieces.time().unwrap_or_default()), offset)
}

fn since_epoch(time: DateTime, offset: Option<Offset>) -> Option<u64> {
    let nanos = offset.unwrap_or(Offset::UTC).to_timestamp(time).ok()?.as_nanosecond();
    u64::try_from(nanos).ok().filter(|&nanos| nanos < LATEST_NANOS)
}

fn exchange_day_and_month(nanos: u64) -> Option<u64> {
    let time = Offset::UTC.to_datetime(jiff::Timestamp::from_nanosecond(nanos.into()).ok()?);
    let date = Date::new(time.year(), time.day(), time.month()).ok()?;
    since_epoch(date.to_datetime(time.time()), None)
}
