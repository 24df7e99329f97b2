//! From a port's rows to its rounds: all that is known of its lanes at one time.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;
use link_health::{Limits, Reading};

use super::collect::Table;
use super::fields::Field;
use super::store::{NO_LANE, Row};
use crate::health::Plate;

const fn mask(first: u8, end: u8) -> u64 {
    (1 << end) - (1 << first)
}

const PLATE: u64 = mask(Field::COPPER.0, Field::UNCORRECTABLE.0);
const BINS: u64 = mask(Field::UNCORRECTABLE.0 + 1, Field::COUNT as u8);
const READINGS: u64 = !(PLATE | BINS);
/// What holds for every lane, when it is given for the port.
const SHARED: u64 = mask(Field::TEMPERATURE.0, Field::TX_BIAS.0) | 1 << Field::ENABLED.0;
const COUNTS: u64 =
    mask(Field::PRE_FEC_BER.0, Field::OSNR.0) | 1 << Field::LOCKED.0 | 1 << Field::UNCORRECTABLE.0;

/// Values by field. One counts only if its bit is in `present`.
#[derive(Debug, Clone)]
struct Sample {
    present: u64,
    values: [u64; Field::COUNT],
}

impl Sample {
    const EMPTY: Self = Self { present: 0, values: [0; Field::COUNT] };

    #[inline]
    fn count(&self, field: Field) -> Option<u64> {
        (self.present >> field.0 & 1 == 1).then(|| self.values[usize::from(field.0)])
    }

    #[inline]
    fn get(&self, field: Field) -> Option<f32> {
        self.count(field).map(|bits| f32::from_bits(bits as u32))
    }

    /// Takes some fields from another. Returns whether that changed anything.
    fn take(&mut self, other: &Self, fields: u64) -> bool {
        let mut rest = other.present & fields;
        let mut has_changed = rest & !self.present != 0;
        self.present |= rest;
        while rest != 0 {
            let index = rest.trailing_zeros() as usize;
            has_changed |= std::mem::replace(&mut self.values[index], other.values[index])
                != other.values[index];
            rest &= rest - 1;
        }
        has_changed
    }

    /// Takes what another lane says of the module, where that is stricter.
    fn take_the_stricter(&mut self, other: &Self) {
        let mut rest = other.present & PLATE;
        while rest != 0 {
            let field = Field(rest.trailing_zeros() as u8);
            rest &= rest - 1;
            let is_stricter = match field {
                _ if self.count(field).is_none() => true,
                _ if field.is_low_limit() => other.get(field) > self.get(field),
                _ => other.get(field) < self.get(field),
            };
            self.take(other, u64::from(is_stricter) << field.0);
        }
    }

    #[inline]
    fn reading(&self) -> Reading {
        let mut reading = Reading::default();
        reading.temperature_c = self.get(Field::TEMPERATURE);
        reading.voltage_v = self.get(Field::VOLTAGE);
        reading.tx_bias_ma = self.get(Field::TX_BIAS);
        reading.tx_power_dbm = self.get(Field::TX_POWER);
        reading.far_tx_power_dbm = self.get(Field::FAR_TX_POWER);
        reading.rx_power_dbm = self.get(Field::RX_POWER);
        reading.pre_fec_ber = self.get(Field::PRE_FEC_BER);
        reading.post_fec_ber = self.get(Field::POST_FEC_BER);
        reading.osnr_db = self.get(Field::OSNR);
        reading.dgd_ps = self.get(Field::DGD);
        reading.cd_ps_nm = self.get(Field::DISPERSION);
        reading.tdec_db = self.get(Field::TDEC);
        reading.tdecq_db = self.get(Field::TDECQ);
        reading.uncorrectable = self.count(Field::UNCORRECTABLE);
        reading.locked = self.get(Field::LOCKED).map(|value| value > 0.0);
        reading.disabled = self.get(Field::ENABLED).map(|value| value == 0.0);
        reading
    }

    fn plate(&self, serials: &[String]) -> Plate {
        let mut plate =
            Plate::new(self.get(Field::SERIAL).map_or("", |number| &serials[number as usize]));
        let limits = |field: Field| {
            let [low_alarm, low_warning, high_warning, high_alarm] = [0, 1, 2, 3]
                .map(|level| self.get(field.limit(level)?).filter(|limit| limit.is_finite()));
            Limits { low_alarm, low_warning, high_warning, high_alarm }
        };
        let module = &mut plate.module;
        module.temperature_c = limits(Field::TEMPERATURE);
        module.voltage_v = limits(Field::VOLTAGE);
        module.tx_bias_ma = limits(Field::TX_BIAS);
        module.tx_power_dbm = limits(Field::TX_POWER);
        module.rx_power_dbm = limits(Field::RX_POWER);
        module.fec_limit = self.get(Field::FEC_LIMIT);
        module.is_copper = self.get(Field::COPPER) > Some(0.0);
        plate
    }
}

/// A port's rows, in order of time, then of lane, and then of content, so that the file's order never
/// matters.
pub(super) struct Rows<'a> {
    pub rows: Vec<Row<'a>>,
    /// The lowest and the highest lane that is named.
    pub lanes: Option<RangeInclusive<u8>>,
}

impl<'a> Rows<'a> {
    pub fn load(table: &'a Table, port: usize, buffer: &'a mut Vec<u8>) -> Result<Self> {
        let mut rows =
            Vec::from_iter(Row::all(table.store.load(port, buffer)?, table.is_month_first));
        if !rows.is_sorted() {
            rows.sort_unstable();
        }
        let named = || rows.iter().map(|row| row.lane).filter(|&lane| lane != NO_LANE);
        let lanes = named().min().zip(named().max()).map(|(first, last)| first..=last);
        Ok(Self { rows, lanes })
    }

    /// What the user calls the first lane.
    pub fn first_lane(&self) -> u8 {
        self.lanes.as_ref().map_or(1, |lanes| (*lanes.start()).min(1))
    }
}

/// Puts together the rows of each time.
pub(super) struct Rounds<'a> {
    rest: &'a [Row<'a>],
    serials: &'a [String],
    first_lane: u8,
    lanes: Vec<Sample>,
    port: Sample,
    /// The latest of all that describes the module.
    described: Sample,
    /// The number of the last serial number that could be read.
    serial: Option<f32>,
    /// The one before it, with its description.
    former: Option<(f32, Sample)>,
    /// The last histogram of each lane, and then of the port.
    bins: Vec<Vec<u64>>,
    /// A bit for each lane that the round has a row of, and for each that any has had.
    in_round: u64,
    seen: u64,
    pub plate: Option<Plate>,
    pub histogram: Vec<u64>,
    /// Whether errors or lock were given for a whole port that has lanes.
    pub counts_by_port: bool,
    pub count: u64,
    /// How many had two values for one thing, and the time of the first.
    pub clashes: u64,
    pub first_clash: Option<Duration>,
}

impl<'a> Rounds<'a> {
    /// The rows' lanes must be among the `lanes` from `first_lane`.
    pub fn new(rows: &'a [Row<'a>], serials: &'a [String], first_lane: u8, lanes: usize) -> Self {
        Self {
            rest: rows,
            serials,
            first_lane,
            lanes: vec![Sample::EMPTY; lanes],
            port: Sample::EMPTY,
            described: Sample::EMPTY,
            serial: None,
            former: None,
            bins: Vec::new(),
            in_round: 0,
            seen: 0,
            plate: None,
            histogram: Vec::new(),
            counts_by_port: false,
            count: 0,
            clashes: 0,
            first_clash: None,
        }
    }

    /// Moves to the next round, and gives its time.
    #[inline]
    pub fn advance(&mut self) -> Option<Duration> {
        let nanos = self.rest.first()?.nanos;
        let len = self.rest.iter().position(|row| row.nanos != nanos).unwrap_or(self.rest.len());
        self.lanes.iter_mut().for_each(|lane| lane.present = 0);
        self.port.present = 0;
        self.in_round = 0;
        let mut has_clash = false;
        for row in self.rest.split_off(..len)? {
            let sample = match row.lane {
                NO_LANE if self.lanes.len() > 1 => &mut self.port,
                lane => {
                    let index = if lane == NO_LANE { 0 } else { lane - self.first_lane };
                    self.in_round |= 1 << index;
                    &mut self.lanes[usize::from(index)]
                }
            };
            // A row may have a power in two units, and then its first counts.
            let earlier = sample.present;
            for (field, value) in row.values() {
                let held = &mut sample.values[usize::from(field.0)];
                if sample.present >> field.0 & 1 == 0 {
                    sample.present |= 1 << field.0;
                    *held = value;
                } else {
                    has_clash |=
                        earlier >> field.0 & 1 == 1 && *held != value && field != Field::SERIAL;
                }
            }
        }
        let time = Duration::from_nanos(nanos);
        self.count += 1;
        if has_clash {
            self.clashes += 1;
            self.first_clash.get_or_insert(time);
        }
        self.seen |= self.in_round;
        self.share();
        Some(time)
    }

    /// Gives the port's values to the lanes, and theirs to the module.
    #[inline]
    fn share(&mut self) {
        self.histogram.clear();
        let present = self.lanes.iter().fold(self.port.present, |all, lane| all | lane.present);
        if present & PLATE != 0 {
            self.describe();
        }
        if present & BINS != 0 {
            self.sum_histograms();
        }
        if self.port.present & READINGS != 0 {
            self.counts_by_port |= self.port.present & COUNTS != 0;
            self.in_round |= self.seen.max(1);
            let first = self.in_round.trailing_zeros() as usize;
            for (index, lane) in self.lanes.iter_mut().enumerate() {
                lane.take(
                    &self.port,
                    if index == first { READINGS } else { SHARED } & !lane.present,
                );
            }
        }
    }

    fn describe(&mut self) {
        let mut round = Sample::EMPTY;
        self.lanes.iter().chain([&self.port]).for_each(|sample| round.take_the_stricter(sample));
        let is_readable =
            |number: &f32| Plate::new(&self.serials[*number as usize]).module.is_identified();
        if let Some(serial) = round
            .get(Field::SERIAL)
            .filter(|&number| Some(number) != self.serial)
            .filter(is_readable)
            && let Some(before) = self.serial.replace(serial)
        {
            // Nothing that was said of another module holds, but the serial number may only have been garbled.
            let recalled = self
                .former
                .take()
                .filter(|former| former.0 == serial)
                .map_or(Sample::EMPTY, |former| former.1);
            self.former = Some((before, std::mem::replace(&mut self.described, recalled)));
            self.plate = None;
        }
        if self.described.take(&round, PLATE) || self.plate.is_none() {
            self.plate = Some(self.described.plate(self.serials));
        }
    }

    /// Each lane's last counts stand while it gives none. Lanes that all repeat the port's count once.
    fn sum_histograms(&mut self) {
        self.bins.resize(self.lanes.len() + 1, Vec::new());
        for (sample, bins) in self
            .lanes
            .iter()
            .chain([&self.port])
            .zip(&mut self.bins)
            .filter(|it| it.0.present & BINS != 0)
        {
            *bins =
                (0..Field::BINS).map_while(|symbols| sample.count(Field::bin(symbols)?)).collect();
        }
        let mut known = self.bins.iter().filter(|bins| !bins.is_empty());
        let Some(first) = known.next() else { return };
        self.histogram.clone_from(first);
        for bins in known.filter(|&bins| bins != first) {
            self.histogram
                .iter_mut()
                .zip(bins)
                .for_each(|(sum, &count)| *sum = sum.saturating_add(count));
        }
    }

    /// The round's readings, each with its lane's index.
    #[inline]
    pub fn readings(&self) -> impl Iterator<Item = (u8, Reading)> {
        (0..)
            .zip(&self.lanes)
            .filter(|(index, _)| self.in_round >> index & 1 == 1)
            .map(|(index, lane)| (index, lane.reading()))
    }
}

/// What a lane at the far end has sent over time.
#[derive(Debug, Clone, Default)]
pub(super) struct Sent(Vec<(u64, f32)>);

impl Sent {
    /// A reading further away in time than this says nothing of the present.
    const MAX_DISTANCE_NANOS: u64 = 24 * 3_600_000_000_000;

    pub fn of(rows: &Rows<'_>, lane: u8) -> Self {
        let is_of_it =
            |row: &&Row<'_>| row.lane == lane || row.lane == NO_LANE && lane == rows.first_lane();
        let power = |row: &Row<'_>| {
            row.values()
                .find(|value| value.0 == Field::TX_POWER)
                .map(|(_, bits)| (row.nanos, f32::from_bits(bits as u32)))
        };
        Self(rows.rows.iter().filter(is_of_it).filter_map(power).collect())
    }

    /// The two ends are seldom read at the same moment, so this is the nearest.
    pub fn at(&self, time: Duration) -> Option<f32> {
        let nanos = time.as_nanos() as u64;
        let after = self.0.partition_point(|sample| sample.0 < nanos);
        let nearest = self.0[after.saturating_sub(1)..]
            .iter()
            .take(2)
            .min_by_key(|sample| sample.0.abs_diff(nanos))?;
        (nearest.0.abs_diff(nanos) <= Self::MAX_DISTANCE_NANOS).then_some(nearest.1)
    }
}
