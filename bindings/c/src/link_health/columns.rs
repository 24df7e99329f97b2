//! A monitor's readings, from a table.

use link_health::monitor::Output;
use link_health::{Event, Reading};

use super::monitor::{Monitor, check_lane};
use crate::abi::prelude::*;

/// From here on, a double cannot hold every whole number.
const COUNT_LIMIT: f64 = (1_u64 << 53) as f64;

/// Declares `Column`, with the field of a reading that each fills and how its values are converted.
macro_rules! columns {
    ($($(#[doc = $doc:literal])* $column:ident = $number:literal => $field:ident: $convert:ident,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        enum Column {
            $($column,)*
        }

        choice! {
            /// The field of a reading that a column holds.
            "health_column" for Column { $($(#[doc = $doc])* $column = $number,)* }
        }

        impl Column {
            fn fill(self, reading: &mut Reading, value: f64) {
                match self {
                    $(Self::$column => reading.$field = Some($convert(value)),)*
                }
            }
        }
    };
}

columns! {
    /// The module's temperature.
    TemperatureC = 0 => temperature_c: measure,
    /// The module's supply.
    VoltageV = 1 => voltage_v: measure,
    /// The laser's bias current.
    TxBiasMa = 2 => tx_bias_ma: measure,
    /// The transmit power at this end.
    TxPowerDbm = 3 => tx_power_dbm: measure,
    /// The transmit power at the far end.
    FarTxPowerDbm = 4 => far_tx_power_dbm: measure,
    /// The receive power at this end.
    RxPowerDbm = 5 => rx_power_dbm: measure,
    /// The BER before FEC.
    PreFecBer = 6 => pre_fec_ber: measure,
    /// The BER after FEC.
    PostFecBer = 7 => post_fec_ber: measure,
    /// The running count of uncorrectable codewords: a whole number under 2^53.
    Uncorrectable = 8 => uncorrectable: count,
    /// 0 if the receiver is out of lock.
    Locked = 9 => locked: flag,
    /// The module's loss-of-signal flag: 0 if it is clear.
    LossOfSignal = 10 => loss_of_signal: flag,
    /// The module's transmitter-fault flag: 0 if it is clear.
    TxFault = 11 => tx_fault: flag,
    /// 0 if the lane is meant to work.
    Disabled = 12 => disabled: flag,
    /// The optical signal-to-noise ratio.
    OsnrDb = 13 => osnr_db: measure,
    /// The transmitter's eye closure for PAM4.
    TdecqDb = 14 => tdecq_db: measure,
    /// The differential group delay, which shows that the link is coherent.
    DgdPs = 15 => dgd_ps: measure,
    /// The chromatic dispersion, which also shows that the link is coherent.
    CdPsNm = 16 => cd_ps_nm: measure,
}

fn measure(value: f64) -> f32 {
    value as f32
}

fn count(value: f64) -> u64 {
    value as u64
}

fn flag(value: f64) -> bool {
    value != 0.0
}

struct Progress {
    next_row: usize,
    time: Option<Duration>,
    output: Option<Output>,
}

record! {
    /// How far a monitor has come through a table.
    "health_progress" for Progress {
        /// The first row that has not been taken.
        next_row: usize,
        /// The time of the last row or timeout that this call took.
        time: Option<Duration>,
        /// The output at which the call stopped. If there is none, every row has been taken.
        output: Option<Output>,
    }
}

struct Table<'a> {
    times: &'a [u64],
    lanes: &'a [u8],
    columns: &'a [u32],
    values: &'a [f64],
}

impl Table<'_> {
    fn check_shape(&self, first_row: usize) -> Result<(), Status> {
        let (rows, mut seen) = (self.times.len(), 0_u32);
        for column in self.columns {
            let bit = 1 << Column::from_c(column)? as u32;
            if seen & bit != 0 {
                return Err(BAD_ARGUMENT.because("a column is given twice"));
            }
            seen |= bit;
        }
        let fits = self.lanes.len() == rows
            && rows.checked_mul(self.columns.len()) == Some(self.values.len())
            && first_row <= rows;
        fits.then_some(()).ok_or_else(|| BAD_ARGUMENT.because("the lengths do not make a table"))
    }

    fn check_values(&self, monitor: &Monitor) -> Result<(), Status> {
        self.lanes.iter().try_for_each(|&lane| check_lane(monitor, lane).map(drop))?;
        let is_count =
            |&value: &f64| value.is_nan() || value < COUNT_LIMIT && count(value) as f64 == value;
        for (column, values) in self.columns.iter().zip(self.values.chunks(self.times.len().max(1)))
        {
            if Column::from_c(column)? == Column::Uncorrectable && !values.iter().all(is_count) {
                return Err(BAD_ARGUMENT
                    .because("uncorrectable must be a whole number from 0 to under 2^53"));
            }
        }
        Ok(())
    }

    fn reading(&self, row: usize) -> Result<Reading, Status> {
        let mut reading = Reading::default();
        for (index, column) in self.columns.iter().enumerate() {
            let value = self.values[index * self.times.len() + row];
            if !value.is_nan() {
                Column::from_c(column)?.fill(&mut reading, value);
            }
        }
        Ok(reading)
    }

    /// It stops at any output, since a later row could merge that with its own.
    fn feed(&self, monitor: &mut Monitor, progress: &mut Progress) -> Result<(), Status> {
        let mut may_time_out = true;
        loop {
            progress.output = monitor.poll_output();
            let row = progress.next_row;
            let (None, Some(time)) = (&progress.output, self.times.get(row)) else { return Ok(()) };
            let time = Duration::from_c(time)?;
            if may_time_out && let Some(due) = silence_before(monitor, time) {
                monitor.handle_event(due, Event::Timeout)?;
                progress.time = Some(due);
                may_time_out = false;
            } else {
                monitor.handle_event(time, Event::Reading(self.lanes[row], &self.reading(row)?))?;
                progress.time = Some(time);
                progress.next_row += 1;
                may_time_out = true;
            }
        }
    }
}

/// When the link goes stale, if that is before `time`. A row does the work of any other timeout.
fn silence_before(monitor: &Monitor, time: Duration) -> Option<Duration> {
    let stale_at = monitor.stale_at().filter(|&stale_at| stale_at < time)?;
    // That time may have passed, but a timeout is never in the past.
    Some(stale_at.max(monitor.poll_timeout()?)).filter(|&due| due < time)
}

functions! {
    //! Many readings at once, as from a log.

    /// Takes a table with a reading in each row. `times` and `lanes` have an item for each row. `values`
    /// holds the whole of the first of `columns`, then the whole of the second, and so on. NaN is a missing
    /// value. If the link goes stale between two rows, the monitor gets a timeout then.
    ///
    /// The call stops at each output, so that none is merged or lost. Start with 0 as `first_row`.
    /// While `progress` has an output, call again with its `next_row`. A call from row 0 checks the
    /// whole table before it takes any row.
    fn scaleup_health_monitor_handle_columns(
        monitor: Mut<Monitor>,
        times[time_count]: Slice<u64>,
        lanes[lane_count]: Slice<u8>,
        columns[column_count]: Slice<Column>,
        values[value_count]: Slice<f64>,
        first_row: In<usize>,
        progress: Out<Progress>,
    ) {
        let table = Table { times, lanes, columns, values };
        table.check_shape(first_row)?;
        if first_row == 0 {
            table.check_values(monitor)?;
        }
        let mut made = Progress { next_row: first_row, time: None, output: None };
        table.feed(monitor, &mut made)?;
        progress.set(&made);
    }
}
