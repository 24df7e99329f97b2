//! What a monitor says of its link.

use link_health::BiasBaseline;
use link_health::monitor::{
    Band, Cause, Diagnosis, Finding, Forecast, Kind, Outage, Quantity, Status as LinkStatus, Trend,
};

use super::monitor::{Monitor, check_lane};
use crate::abi::prelude::*;

choice! {
    /// A check.
    "health_kind" for Kind {
        /// No light arrives.
        LossOfSignal = 0,
        /// The laser is dark, or the module reports a transmitter fault.
        TxFault = 1,
        /// The receiver is out of lock.
        LossOfLock = 2,
        /// Temperature against its limits, in degrees C.
        TemperatureLow = 3,
        /// Temperature against its limits, in degrees C.
        TemperatureHigh = 4,
        /// The supply against its limits, in V.
        VoltageLow = 5,
        /// The supply against its limits, in V.
        VoltageHigh = 6,
        /// Bias against the module's limits, in mA.
        TxBiasLow = 7,
        /// Bias against the module's limits, in mA.
        TxBiasHigh = 8,
        /// Transmit power against the module's limits, in dBm.
        TxPowerLow = 9,
        /// Transmit power against the module's limits, in dBm.
        TxPowerHigh = 10,
        /// Receive power against its limits, in dBm.
        RxPowerLow = 11,
        /// Receive power against its limits, in dBm.
        RxPowerHigh = 12,
        /// Temperature over its baseline, in degrees C.
        TemperatureRise = 13,
        /// The supply's distance from its baseline, in V.
        VoltageDrift = 14,
        /// The supply's mean change between readings, in V.
        VoltageNoise = 15,
        /// Bias over its temperature-corrected baseline, in percent.
        BiasAgeing = 16,
        /// The climb of corrected bias within 7 days, in percent.
        BiasClimb = 17,
        /// A steep slope of bias, in percent a second.
        BiasSurge = 18,
        /// Transmit power under its baseline, in dB.
        TxPowerLoss = 19,
        /// The far end's transmit power under its baseline, in dB.
        FarTxPowerLoss = 20,
        /// Receive power under its baseline, in dB.
        RxPowerLoss = 21,
        /// The fall of receive power within 24 hours, in dB.
        RxPowerDrift = 22,
        /// Pre-FEC BER against the FEC's limit.
        PreFecBer = 23,
        /// Pre-FEC BER over its baseline, in decades.
        BerRise = 24,
        /// Pre-FEC BER over its average of the day before it jumped, in decades.
        BerJump = 25,
        /// A BER of zero, with no proof of lock.
        BerZero = 26,
        /// Post-FEC BER.
        PostFecBer = 27,
        /// Uncorrectable codewords since the last quiet time.
        Uncorrectable = 28,
        /// The far end's transmit power less the receive power, in dB.
        PathLoss = 29,
        /// Receive power under that of the sibling lanes, in dB.
        RxImbalance = 30,
        /// Transmit power under that of the sibling lanes, in dB.
        TxImbalance = 31,
        /// OSNR under its baseline, in dB.
        OsnrLoss = 32,
        /// The transmitter's eye closure, in dB.
        Tdecq = 33,
        /// The BER has had no sample for several readings.
        BerMissing = 34,
        /// The symbols corrected in the worst codewords.
        FecTail = 35,
        /// Outages within 14 days.
        Flapping = 36,
        /// An outage has ended. The value is its length, in seconds.
        PastOutage = 37,
        /// The readings have stopped. The value is the longest gap that is allowed, in seconds.
        Stale = 38,
    }

    /// A range of scores.
    "health_band" for Band {
        /// 90 and up.
        Normal = 0,
        /// From 70.
        Watch = 1,
        /// From 50. Maintenance is due, and high-priority traffic should keep off the link.
        Warning = 2,
        /// Under 50.
        Repair = 3,
    }

    /// Whether a link is in use.
    "health_link_status" for LinkStatus {
        /// The link is in use, with no hard fault.
        Up = 0,
        /// The link has lost its light, its lock or its laser.
        Down = 1,
        /// The readings have stopped, or one lane has stopped reporting its receive power.
        Stale = 2,
        /// No data: there has been no usable reading, or only a normal temperature and supply.
        Unjudged = 3,
        /// The link is switched off on purpose.
        Disabled = 4,
        /// Nothing has ever arrived, as on a port with no cable.
        NeverLit = 5,
        /// The link is a copper cable, and its band is normal.
        Copper = 6,
    }

    /// What is most likely wrong.
    "health_cause" for Cause {
        /// Receive power falls while the far end's transmit power is steady, or unknown.
        Fibre = 0,
        /// Bias climbs, or transmit power falls, at this end or the other.
        Laser = 1,
        /// Only the temperature is abnormal.
        Cooling = 2,
        /// The voltage drifts or is noisy.
        Supply = 3,
        /// Signal integrity: errors rise although every other reading is normal.
        Signal = 4,
        /// The readings do not show a cause.
        Unknown = 5,
        /// OSNR falls: an amplifier or a span of the line system.
        Line = 6,
    }

    /// Something that has a trend.
    "health_quantity" for Quantity {
        /// In degrees C.
        Temperature = 0,
        /// In V.
        Voltage = 1,
        /// In mA, as measured. Slopes are in percent a day.
        TxBias = 2,
        /// In dBm.
        TxPower = 3,
        /// In dBm.
        FarTxPower = 4,
        /// In dBm.
        RxPower = 5,
        /// Averages are geometric, and slopes are in decades a day.
        PreFecBer = 6,
    }
}

record! {
    /// A finding: a problem that one check has found on a link.
    "health_finding" for Finding {
        /// The check.
        kind: Kind,
        /// The worst lane. It is not set for a check of the module or the port as a whole.
        lane: Option<u8> = |finding| finding.kind.is_of_a_lane().then_some(finding.lane),
        /// The score that this check alone would give.
        score: f32,
        /// What was measured, in the check's unit. While the score climbs back, this is the value
        /// that brought the score down. A flag has 1.
        value: f32,
        /// The value at which a warning begins.
        threshold: f32,
        /// A sentence for an operator, in UTF-8.
        text: Text<160> = |finding| Text::of(finding),
    }

    /// A likely cause, with its evidence and its remedy.
    "health_diagnosis" for Diagnosis {
        /// The cause.
        cause: Cause,
        /// The finding that points to it.
        evidence: Finding,
        /// The other evidence that was considered, in words.
        reasoning: Text<96> = |diagnosis| Text::of(diagnosis.reasoning),
        /// What to do, in words.
        remedy: Text<96> = |diagnosis| Text::of(diagnosis.remedy),
        /// Whether the evidence is a step change that has levelled off, as after a new patch cord.
        /// If the operator made the change, report that the link was serviced, or for bias that the
        /// module was replaced.
        is_level: bool,
    }

    /// The first limit that a trend will reach, if it goes on.
    "health_forecast" for Forecast {
        /// The quantity that will reach its limit: its alarm, the bias for replacement, or the
        /// FEC's limit.
        quantity: Quantity,
        /// On which lane.
        lane: u8,
        /// The time until the limit is reached. It is zero if the limit has already been reached.
        time_left: Duration,
    }

    /// A quantity's history, from hourly snapshots. Slopes need three points, and are for a day.
    "health_trend" for Trend {
        /// The median of the first day. For power and BER it follows an improvement that lasts two
        /// days.
        baseline: Option<f32>,
        /// The average of the last 24 hours.
        day_average: Option<f32>,
        /// The average of the last 7 whole days.
        week_average: Option<f32>,
        /// The slope fitted to the last 24 hours.
        day_slope: Option<f32>,
        /// The slope fitted to the last 7 days.
        week_slope: Option<f32>,
    }

    /// An outage: a period in which a link that had been up was down.
    "health_outage" for Outage {
        /// Loss of signal, loss of lock or a transmitter fault.
        kind: Kind,
        /// The time of the first reading that showed it.
        start: Duration,
        /// The time of the first reading that no longer showed the outage. It is not set while the
        /// outage lasts.
        end: Option<Duration>,
    }

    /// A link as its monitor sees it now.
    "health_summary" for Monitor {
        /// Whether the link is in use.
        status: LinkStatus = |monitor| monitor.status(),
        /// Whether the link is up, down or stale. Otherwise its score means nothing.
        is_ranked: bool = |monitor| monitor.status().is_ranked(),
        /// The score of the worst finding, from 0 to 100.
        score: f32 = |monitor| monitor.score(),
        /// The score's band.
        band: Band = |monitor| monitor.band(),
        /// Whether a maintenance request is active, so that high-priority traffic should keep off
        /// the link.
        needs_maintenance: bool = |monitor| monitor.needs_maintenance(),
        /// Whether a laser's bias has risen in one step, with no serial number to rule out a swap.
        may_have_been_swapped: bool = |monitor| monitor.may_have_been_swapped(),
        /// How many outages began within the last 14 days. The bounces of one restart count as one.
        outages: u16 = |monitor| monitor.outages(),
        /// The last outage since the link was serviced.
        last_outage: Option<Outage> = |monitor| monitor.last_outage(),
        /// The time of the last usable reading.
        last_reading: Option<Duration> = |monitor| monitor.last_reading(),
        /// When the link becomes stale, unless a reading comes first.
        stale_at: Option<Duration> = |monitor| monitor.stale_at(),
        /// A lane whose receive power has not been given for over a day, while other readings go on.
        silent_lane: Option<u8> = |monitor| monitor.silent_lane(),
        /// The pre-FEC BER that the link is judged against.
        fec_limit: f32 = |monitor| monitor.fec_limit(),
    }
}

functions! {
    //! What a monitor says of its link.

    /// Gives the link's status, score and outages.
    fn scaleup_health_monitor_summary(monitor: Const<Monitor>, summary: Out<Monitor>) {
        summary.set(monitor);
    }

    /// Gives the score of one lane, by its own findings and those of the whole port. It gives SCALEUP_NONE
    /// for a lane that is not in use.
    fn scaleup_health_monitor_lane_score(monitor: Const<Monitor>, lane: In<u8>, score: Out<f32>) or NONE {
        score.set(&monitor.lane_score(check_lane(monitor, lane)?).ok_or(NONE)?);
    }

    /// Gives one of the findings that lower the link's score, in the order of their kinds. Count
    /// `index` up from 0 until it gives SCALEUP_NONE.
    fn scaleup_health_monitor_finding(
        monitor: Const<Monitor>,
        index: In<usize>,
        finding: Out<Finding>,
    ) or NONE {
        finding.set(&monitor.findings().nth(index).ok_or(NONE)?);
    }

    /// Gives the likely cause, or SCALEUP_NONE if the band is normal.
    fn scaleup_health_monitor_diagnosis(monitor: Const<Monitor>, diagnosis: Out<Diagnosis>) or NONE {
        diagnosis.set(&monitor.diagnosis().ok_or(NONE)?);
    }

    /// Gives the first limit that will be reached, or SCALEUP_NONE if none is within a year.
    fn scaleup_health_monitor_forecast(monitor: Const<Monitor>, forecast: Out<Forecast>) or NONE {
        forecast.set(&monitor.forecast().ok_or(NONE)?);
    }

    /// Gives a quantity's averages and slopes.
    fn scaleup_health_monitor_trend(
        monitor: Const<Monitor>,
        lane: In<u8>,
        quantity: In<Quantity>,
        trend: Out<Trend>,
    ) {
        trend.set(&monitor.trend(lane, quantity).ok_or(link_health::Error::NoSuchLane(lane))?);
    }

    /// Gives a laser's learned bias baseline, to be passed to an index. It gives SCALEUP_NONE for
    /// the first three hours.
    fn scaleup_health_monitor_bias_baseline(
        monitor: Const<Monitor>,
        lane: In<u8>,
        baseline: Out<BiasBaseline>,
    ) or NONE {
        baseline.set(&monitor.bias_baseline(check_lane(monitor, lane)?).ok_or(NONE)?);
    }
}
