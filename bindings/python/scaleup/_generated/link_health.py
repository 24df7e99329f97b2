"""The types and C functions of link_health. This file is generated."""

import enum
from collections.abc import Callable
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from typing import TypedDict
from .. import _native
from .._inputs import name_members
from .._values import Buffer
from .._values import Error
from .._values import Seconds


class NoSuchLane(Error, ValueError):
    """There is no such lane."""

    code = -500


class NoSuchLink(Error, ValueError):
    """There is no such link."""

    code = -501


class BadBaseline(Error, ValueError):
    """The bias baseline is out of range."""

    code = -502


class NotHistory(Error):
    """The bytes are not a link's history."""

    code = -510


class UnknownVersion(Error):
    """The history is from a later release."""

    code = -511


class DamagedHistory(Error):
    """The history is cut short or damaged."""

    code = -512


class TooManyLanes(Error):
    """The history has more lanes than the monitor."""

    code = -513


class OtherModule(Error):
    """The history is of another module."""

    code = -514


class UnknownMessage(Error):
    """The message is of an unknown kind."""

    code = -520


class MalformedMessage(Error):
    """The message is malformed."""

    code = -521


MAX_LANES = 32
"""The most lanes that a monitor or an index can have."""


MAX_LINKS = 65535
"""The most links in a broadcast."""


MAX_PORTS = 4096
"""The most ports of one switch."""


MONITOR_ARENA_LEN = 18432
"""The length of an arena that holds a monitor of up to 8 lanes."""


MONITOR_LANE_LEN = 1760
"""The arena grows or shrinks by this many bytes for each lane over or under 8."""


HISTORY_LEN = 11829
"""A buffer that holds the history of up to 8 lanes."""


INDEX_ARENA_LEN = 3072
"""The length of an arena that holds an index of up to 8 lanes."""


INDEX_LANE_LEN = 272
"""The arena grows or shrinks by this many bytes for each lane over or under 8."""


SENDER_ARENA_LEN = 1024
"""The length of an arena that holds a sender of up to 256 links. Each further link takes 2
bytes."""


RECEIVER_ARENA_LEN = 1024
"""The length of an arena that holds a receiver of up to 256 links. Each further link takes a
byte."""


BROADCAST_OVERHEAD = 17
"""The longest message of a broadcast has this many bytes, and one for each link."""


LEVEL_UNKNOWN = 255
"""The level of a link that has no index."""


@dataclass(frozen=True)
class Limits:
    """The limits of one quantity. If a module's limits are out of order or implausible, the
    configured limits are used.

    Attributes:
        low_alarm: A value under this is critical.
        low_warning: A value under this is a warning.
        high_warning: A value over this is a warning.
        high_alarm: A value over this is critical.
    """

    low_alarm: "float | None" = None
    low_warning: "float | None" = None
    high_warning: "float | None" = None
    high_alarm: "float | None" = None


@dataclass(frozen=True)
class Change:
    """How far a quantity may move from its baseline before a warning. A finding enters the watch
    band at three quarters of either distance.

    Attributes:
        average: For the 24-hour average, which is free of noise and daily swings.
        sudden: For a single reading.
    """

    average: "float"
    sudden: "float"


class MonitorConfig(TypedDict, total=False):
    """A monitor's thresholds. Each is where a warning begins, unless it says otherwise. A
    threshold lies between 0.001 and 1000, unless it is a limit, a BER, a count or a time.

    Settings:
        temperature_c: The limits of temperature for a module without usable ones. Default:
            warnings at 0 and 70 C, and alarms 5 C beyond.
        voltage_v: The limits of the supply for such a module. Default: warnings 5% from 3.3 V,
            and alarms 10% from it.
        rx_power_dbm: The limits of receive power for such a module. Default: a low alarm at -12
            dBm, a high warning at 5 and an alarm at 6. A coherent module's low alarm is -20 dBm at
            most.
        tx_power_dbm: The limits of transmit power for such a module, unless it is coherent.
            Default: warnings at -11 and 7 dBm, and alarms at -14 and 8.
        rx_warning_margin_db: The low receive warning is at least this far inside the alarm.
            Default: 2 dB.
        path_loss_db: The loss budget, for a module that states none. If the low receive alarm
            is under -12 dBm, the difference is added. Default: 6.5 dB, which covers the modules for
            up to 10 km.
        monitor_error_db: Added to the loss budget, to allow for the error of the two ends'
            power readings. Default: 3 dB.
        lane_imbalance_db: A lane's receive or transmit power under the others of its group of
            four. Default: 5 dB.
        osnr_loss_db: A fall in OSNR. Default: 2 dB on average, or 3 dB at once.
        tdecq_db: TDECQ. It is critical 1 dB higher. Default: 3.4 dB, the limit of IEEE 802.3.
        rx_drift_db: A fall in receive power within 24 hours. Default: 1 dB.
        power_loss_db: A fall in receive or transmit power. Default: 1.5 dB on average, or 2.5
            dB at once.
        temperature_rise_c: A rise in temperature. Default: 10 C on average, or 20 C at once.
        voltage_drift_v: A change in the supply, either way. Default: 0.1 V on average, or 0.15
            V at once.
        voltage_noise_v: The supply's mean change from one reading to the next. Default: 0.04 V.
        bias_ageing_percent: Bias over its temperature-corrected baseline. Default: 15%.
        bias_replace_percent: The bias ageing that is critical. Default: 25%.
        bias_climb_percent: A climb in corrected bias within 7 days. Default: 5%.
        bias_surge_percent_per_s: A slope of bias that lasts for `bias_surge_time`. Default:
            0.05% a second.
        bias_surge_time: How long that slope must last. Over 0. Default: 10 s.
        bias_percent_per_c: How bias follows temperature, until the laser's own figure is
            learned. From 0 to 3. Default: 0.5% a degree.
        fec_limit: The pre-FEC BER that defeats the FEC in use, and is critical. From 1e-11 to
            0.5. Default: 2.4e-4, for KP4.
        coherent_fec_limit: The FEC limit of a coherent link, used while `fec_limit` is at its
            default. Default: 2e-2, for oFEC.
        ber_warning_share: Pre-FEC BER as a share of `fec_limit`, under 1. Default: 0.4166,
            which is 1e-4 for KP4.
        ber_rise_share: A rise in log BER, as a share of the distance from its baseline to
            `fec_limit`. Default: 0.35 on average, or 0.7 at once.
        ber_rise_least_decades: The least distance that `ber_rise_share` is applied to. Default:
            1.5 decades.
        ber_jump_decades: A BER over its 24-hour average. A noisy BER must jump further.
            Default: 1 decade.
        ber_floor: A jump is measured from this BER if the average is lower. A BER under this
            may also fall to zero without a warning, and so may one under 100 times this while light
            arrives. Default: 1e-9.
        post_fec_warning: Post-FEC BER. Default: 1e-12.
        post_fec_critical: The post-FEC BER that is critical. Default: 1e-9.
        uncorrectable_critical: The first uncorrectable codeword is a warning. This many, with
            no `quiet_time` between any two, are critical. At least 2. Default: 100.
        fec_tail_share: The symbols corrected in the worst codewords, as a share of what the
            code can correct. Default: 0.8, which is 12 for KP4.
        flaps_warning: This many outages within 14 days are flapping. At least 2. Default: 3.
        flaps_critical: The number of such outages that is critical. Default: 8.
        stale_after: A link is stale after this long without a reading, or after three of its
            usual intervals if that is longer. Default: 15 minutes.
        start_up_time: The first readings of a module, for this long, are judged by the limits
            alone, and make no baseline. Default: 10 s.
        recovery_points_per_day: A score falls at once, and climbs back, hour by hour, at this
            pace. Default: 100 points a day.
        quiet_time: An alert or a maintenance request is raised again only after this long
            without its reason. From an hour to 30 days, in whole hours. Default: 24 hours.
    """

    temperature_c: "Limits"
    voltage_v: "Limits"
    rx_power_dbm: "Limits"
    tx_power_dbm: "Limits"
    rx_warning_margin_db: "float"
    path_loss_db: "float"
    monitor_error_db: "float"
    lane_imbalance_db: "float"
    osnr_loss_db: "Change"
    tdecq_db: "float"
    rx_drift_db: "float"
    power_loss_db: "Change"
    temperature_rise_c: "Change"
    voltage_drift_v: "Change"
    voltage_noise_v: "float"
    bias_ageing_percent: "float"
    bias_replace_percent: "float"
    bias_climb_percent: "float"
    bias_surge_percent_per_s: "float"
    bias_surge_time: "Seconds"
    bias_percent_per_c: "float"
    fec_limit: "float"
    coherent_fec_limit: "float"
    ber_warning_share: "float"
    ber_rise_share: "Change"
    ber_rise_least_decades: "float"
    ber_jump_decades: "float"
    ber_floor: "float"
    post_fec_warning: "float"
    post_fec_critical: "float"
    uncorrectable_critical: "int"
    fec_tail_share: "float"
    flaps_warning: "int"
    flaps_critical: "int"
    stale_after: "Seconds"
    start_up_time: "Seconds"
    recovery_points_per_day: "float"
    quiet_time: "Seconds"


@dataclass(frozen=True)
class Reading:
    """The readings of one lane at one moment. Set the fields that you have: each value applies
    until you give another. NaN, infinity and a module's markers for no sample are counted and
    ignored. A power of minus infinity is the exception, and means no light.

    Attributes:
        temperature_c: The module's temperature. Give it with every lane, since it corrects the
            bias.
        voltage_v: The module's supply.
        tx_bias_ma: The laser's bias current.
        tx_power_dbm: The transmit power at this end.
        far_tx_power_dbm: The transmit power at the far end. It distinguishes a bad fibre from a
            bad laser.
        rx_power_dbm: The receive power at this end.
        pre_fec_ber: The BER before FEC, over a recent interval. Zero counts only with `locked`.
        post_fec_ber: The BER after FEC, over a recent interval.
        uncorrectable: The running count of uncorrectable codewords. A fall is taken for a reset
            to zero. A count for the whole port can go with lane 0.
        locked: Whether the receiver is locked to the data.
        loss_of_signal: The module's loss-of-signal flag. A receive power of -35 dBm or less
            means the same.
        tx_fault: The module's transmitter-fault flag. A laser that goes dark means the same.
        disabled: Whether the lane is unused, shut or still coming up. Its readings are ignored
            until this is set to false again.
        osnr_db: The optical signal-to-noise ratio. This, DGD and dispersion show that the link
            is coherent.
        tdecq_db: The transmitter's eye closure for PAM4 (TDECQ), on the scale of IEEE 802.3.
        dgd_ps: The differential group delay (DGD). This and the later fields are judged only by
            the index.
        cd_ps_nm: The chromatic dispersion, of either sign.
        tdec_db: The transmitter and dispersion eye closure (TDEC).
        eye_opening: The PHY's eye opening, in any linear unit. It substitutes for OSNR and
            TDEC.
        probes_db: The PHY's responses to low, middle and high-band probes. They substitute for
            dispersion, PMD and TDEC.
    """

    temperature_c: "float | None" = None
    voltage_v: "float | None" = None
    tx_bias_ma: "float | None" = None
    tx_power_dbm: "float | None" = None
    far_tx_power_dbm: "float | None" = None
    rx_power_dbm: "float | None" = None
    pre_fec_ber: "float | None" = None
    post_fec_ber: "float | None" = None
    uncorrectable: "int | None" = None
    locked: "bool | None" = None
    loss_of_signal: "bool | None" = None
    tx_fault: "bool | None" = None
    disabled: "bool | None" = None
    osnr_db: "float | None" = None
    tdecq_db: "float | None" = None
    dgd_ps: "float | None" = None
    cd_ps_nm: "float | None" = None
    tdec_db: "float | None" = None
    eye_opening: "float | None" = None
    probes_db: "tuple[float, ...] | None" = None


@dataclass(frozen=True)
class Module:
    """What a module advertises. All of it is optional.

    Attributes:
        temperature_c: The limits of its temperature.
        voltage_v: The limits of its supply.
        tx_bias_ma: The limits of its bias.
        tx_power_dbm: The limits of its transmit power.
        rx_power_dbm: The limits of its receive power.
        fec_limit: The FEC limit: the pre-FEC BER that defeats the module's FEC. It overrides
            the configured figure.
        path_loss_db: The link's loss budget, such as 3 dB for DR4. It overrides the configured
            figure.
        is_coherent: Whether the module is coherent. A module that reports OSNR, DGD or
            dispersion is assumed to be coherent.
        is_copper: Whether the module is a copper cable. Its powers and bias are then ignored.
    """

    temperature_c: "Limits"
    voltage_v: "Limits"
    tx_bias_ma: "Limits"
    tx_power_dbm: "Limits"
    rx_power_dbm: "Limits"
    fec_limit: "float | None"
    path_loss_db: "float | None"
    is_coherent: "bool"
    is_copper: "bool"


class Event:
    """An input to a monitor or an index. The same event can go to both."""

    @dataclass(frozen=True)
    class Timeout:
        """The time from poll_timeout has come."""

    @dataclass(frozen=True)
    class Reading:
        """New values for a lane.

        Attributes:
            lane: The lane, from 0.
            reading: Its new values.
        """

        lane: "int"
        reading: "Reading"

    @dataclass(frozen=True)
    class Module:
        """The module that is plugged in, whose serial number comes with the event. If the module
        differs from the previous one, everything is learned again. Send this event after each
        start.

        Attributes:
            module: What the module advertises.
        """

        module: "Module"

    @dataclass(frozen=True)
    class Replaced:
        """The module was swapped, although no serial number shows it."""

    @dataclass(frozen=True)
    class Serviced:
        """The link was repaired, or its state is accepted as normal. Everything is learned again
        except the baseline of the laser's bias."""


AnyEvent = (
    Event.Timeout
    | Event.Reading
    | Event.Module
    | Event.Replaced
    | Event.Serviced
)


class Severity(enum.Enum):
    """The severity of an alert.

    Members:
        INFO: The finding entered the watch band.
        WARNING: The finding entered the warning band, or the link has become stale.
        CRITICAL: The finding entered the repair band.
    """

    INFO = 0
    WARNING = 1
    CRITICAL = 2


class Kind(enum.Enum):
    """A check.

    Members:
        LOSS_OF_SIGNAL: No light arrives.
        TX_FAULT: The laser is dark, or the module reports a transmitter fault.
        LOSS_OF_LOCK: The receiver is out of lock.
        TEMPERATURE_LOW: Temperature against its limits, in degrees C.
        TEMPERATURE_HIGH: Temperature against its limits, in degrees C.
        VOLTAGE_LOW: The supply against its limits, in V.
        VOLTAGE_HIGH: The supply against its limits, in V.
        TX_BIAS_LOW: Bias against the module's limits, in mA.
        TX_BIAS_HIGH: Bias against the module's limits, in mA.
        TX_POWER_LOW: Transmit power against the module's limits, in dBm.
        TX_POWER_HIGH: Transmit power against the module's limits, in dBm.
        RX_POWER_LOW: Receive power against its limits, in dBm.
        RX_POWER_HIGH: Receive power against its limits, in dBm.
        TEMPERATURE_RISE: Temperature over its baseline, in degrees C.
        VOLTAGE_DRIFT: The supply's distance from its baseline, in V.
        VOLTAGE_NOISE: The supply's mean change between readings, in V.
        BIAS_AGEING: Bias over its temperature-corrected baseline, in percent.
        BIAS_CLIMB: The climb of corrected bias within 7 days, in percent.
        BIAS_SURGE: A steep slope of bias, in percent a second.
        TX_POWER_LOSS: Transmit power under its baseline, in dB.
        FAR_TX_POWER_LOSS: The far end's transmit power under its baseline, in dB.
        RX_POWER_LOSS: Receive power under its baseline, in dB.
        RX_POWER_DRIFT: The fall of receive power within 24 hours, in dB.
        PRE_FEC_BER: Pre-FEC BER against the FEC's limit.
        BER_RISE: Pre-FEC BER over its baseline, in decades.
        BER_JUMP: Pre-FEC BER over its average of the day before it jumped, in decades.
        BER_ZERO: A BER of zero, with no proof of lock.
        POST_FEC_BER: Post-FEC BER.
        UNCORRECTABLE: Uncorrectable codewords since the last quiet time.
        PATH_LOSS: The far end's transmit power less the receive power, in dB.
        RX_IMBALANCE: Receive power under that of the sibling lanes, in dB.
        TX_IMBALANCE: Transmit power under that of the sibling lanes, in dB.
        OSNR_LOSS: OSNR under its baseline, in dB.
        TDECQ: The transmitter's eye closure, in dB.
        BER_MISSING: The BER has had no sample for several readings.
        FEC_TAIL: The symbols corrected in the worst codewords.
        FLAPPING: Outages within 14 days.
        PAST_OUTAGE: An outage has ended. The value is its length, in seconds.
        STALE: The readings have stopped. The value is the longest gap that is allowed, in
            seconds.
    """

    LOSS_OF_SIGNAL = 0
    TX_FAULT = 1
    LOSS_OF_LOCK = 2
    TEMPERATURE_LOW = 3
    TEMPERATURE_HIGH = 4
    VOLTAGE_LOW = 5
    VOLTAGE_HIGH = 6
    TX_BIAS_LOW = 7
    TX_BIAS_HIGH = 8
    TX_POWER_LOW = 9
    TX_POWER_HIGH = 10
    RX_POWER_LOW = 11
    RX_POWER_HIGH = 12
    TEMPERATURE_RISE = 13
    VOLTAGE_DRIFT = 14
    VOLTAGE_NOISE = 15
    BIAS_AGEING = 16
    BIAS_CLIMB = 17
    BIAS_SURGE = 18
    TX_POWER_LOSS = 19
    FAR_TX_POWER_LOSS = 20
    RX_POWER_LOSS = 21
    RX_POWER_DRIFT = 22
    PRE_FEC_BER = 23
    BER_RISE = 24
    BER_JUMP = 25
    BER_ZERO = 26
    POST_FEC_BER = 27
    UNCORRECTABLE = 28
    PATH_LOSS = 29
    RX_IMBALANCE = 30
    TX_IMBALANCE = 31
    OSNR_LOSS = 32
    TDECQ = 33
    BER_MISSING = 34
    FEC_TAIL = 35
    FLAPPING = 36
    PAST_OUTAGE = 37
    STALE = 38


@dataclass(frozen=True)
class Finding:
    """A finding: a problem that one check has found on a link.

    Attributes:
        kind: The check.
        lane: The worst lane. It is not set for a check of the module or the port as a whole.
        score: The score that this check alone would give.
        value: What was measured, in the check's unit. While the score climbs back, this is the
            value that brought the score down. A flag has 1.
        threshold: The value at which a warning begins.
        text: A sentence for an operator, in UTF-8.
    """

    kind: "Kind"
    lane: "int | None"
    score: "float"
    value: "float"
    threshold: "float"
    text: "str"


class MonitorOutput:
    """An output of a monitor."""

    @dataclass(frozen=True)
    class Alert:
        """A finding has entered a worse band. Only one alert of each check waits to be polled:
        the first one of the highest severity.

        Attributes:
            time: When the finding entered the band.
            severity: Which band.
            finding: What was found then.
        """

        time: "float"
        severity: "Severity"
        finding: "Finding"

    @dataclass(frozen=True)
    class MaintenanceRequested:
        """The score has fallen under 70. Open a ticket, and keep high-priority traffic off the
        link."""

    @dataclass(frozen=True)
    class MaintenanceCleared:
        """The maintenance request has ended. Either its reason has been gone for the quiet time,
        or the link was serviced, or the module was swapped."""


AnyMonitorOutput = (
    MonitorOutput.Alert
    | MonitorOutput.MaintenanceRequested
    | MonitorOutput.MaintenanceCleared
)


@dataclass(frozen=True)
class Stats:
    """Counts of input that a monitor or an index could not use.

    Attributes:
        bad_values: Values that were NaN, infinite or a mark for no sample, and ratios that were
            negative.
        time_steps_back: Calls whose time was earlier than one before. Those calls used the
            latest time instead.
    """

    bad_values: "int"
    time_steps_back: "int"


class LinkStatus(enum.Enum):
    """Whether a link is in use.

    Members:
        UP: The link is in use, with no hard fault.
        DOWN: The link has lost its light, its lock or its laser.
        STALE: The readings have stopped, or one lane has stopped reporting its receive power.
        UNJUDGED: No data: there has been no usable reading, or only a normal temperature and
            supply.
        DISABLED: The link is switched off on purpose.
        NEVER_LIT: Nothing has ever arrived, as on a port with no cable.
        COPPER: The link is a copper cable, and its band is normal.
    """

    UP = 0
    DOWN = 1
    STALE = 2
    UNJUDGED = 3
    DISABLED = 4
    NEVER_LIT = 5
    COPPER = 6


class Band(enum.Enum):
    """A range of scores.

    Members:
        NORMAL: 90 and up.
        WATCH: From 70.
        WARNING: From 50. Maintenance is due, and high-priority traffic should keep off the
            link.
        REPAIR: Under 50.
    """

    NORMAL = 0
    WATCH = 1
    WARNING = 2
    REPAIR = 3


@dataclass(frozen=True)
class Outage:
    """An outage: a period in which a link that had been up was down.

    Attributes:
        kind: Loss of signal, loss of lock or a transmitter fault.
        start: The time of the first reading that showed it.
        end: The time of the first reading that no longer showed the outage. It is not set while
            the outage lasts.
    """

    kind: "Kind"
    start: "float"
    end: "float | None" = None


@dataclass(frozen=True)
class Summary:
    """A link as its monitor sees it now.

    Attributes:
        status: Whether the link is in use.
        is_ranked: Whether the link is up, down or stale. Otherwise its score means nothing.
        score: The score of the worst finding, from 0 to 100.
        band: The score's band.
        needs_maintenance: Whether a maintenance request is active, so that high-priority
            traffic should keep off the link.
        may_have_been_swapped: Whether a laser's bias has risen in one step, with no serial
            number to rule out a swap.
        outages: How many outages began within the last 14 days. The bounces of one restart
            count as one.
        last_outage: The last outage since the link was serviced.
        last_reading: The time of the last usable reading.
        stale_at: When the link becomes stale, unless a reading comes first.
        silent_lane: A lane whose receive power has not been given for over a day, while other
            readings go on.
        fec_limit: The pre-FEC BER that the link is judged against.
    """

    status: "LinkStatus"
    is_ranked: "bool"
    score: "float"
    band: "Band"
    needs_maintenance: "bool"
    may_have_been_swapped: "bool"
    outages: "int"
    last_outage: "Outage | None"
    last_reading: "float | None"
    stale_at: "float | None"
    silent_lane: "int | None"
    fec_limit: "float"


class Cause(enum.Enum):
    """What is most likely wrong.

    Members:
        FIBRE: Receive power falls while the far end's transmit power is steady, or unknown.
        LASER: Bias climbs, or transmit power falls, at this end or the other.
        COOLING: Only the temperature is abnormal.
        SUPPLY: The voltage drifts or is noisy.
        SIGNAL: Signal integrity: errors rise although every other reading is normal.
        UNKNOWN: The readings do not show a cause.
        LINE: OSNR falls: an amplifier or a span of the line system.
    """

    FIBRE = 0
    LASER = 1
    COOLING = 2
    SUPPLY = 3
    SIGNAL = 4
    UNKNOWN = 5
    LINE = 6


@dataclass(frozen=True)
class Diagnosis:
    """A likely cause, with its evidence and its remedy.

    Attributes:
        cause: The cause.
        evidence: The finding that points to it.
        reasoning: The other evidence that was considered, in words.
        remedy: What to do, in words.
        is_level: Whether the evidence is a step change that has levelled off, as after a new
            patch cord. If the operator made the change, report that the link was serviced, or for
            bias that the module was replaced.
    """

    cause: "Cause"
    evidence: "Finding"
    reasoning: "str"
    remedy: "str"
    is_level: "bool"


class Quantity(enum.Enum):
    """Something that has a trend.

    Members:
        TEMPERATURE: In degrees C.
        VOLTAGE: In V.
        TX_BIAS: In mA, as measured. Slopes are in percent a day.
        TX_POWER: In dBm.
        FAR_TX_POWER: In dBm.
        RX_POWER: In dBm.
        PRE_FEC_BER: Averages are geometric, and slopes are in decades a day.
    """

    TEMPERATURE = 0
    VOLTAGE = 1
    TX_BIAS = 2
    TX_POWER = 3
    FAR_TX_POWER = 4
    RX_POWER = 5
    PRE_FEC_BER = 6


@dataclass(frozen=True)
class Forecast:
    """The first limit that a trend will reach, if it goes on.

    Attributes:
        quantity: The quantity that will reach its limit: its alarm, the bias for replacement,
            or the FEC's limit.
        lane: On which lane.
        time_left: The time until the limit is reached. It is zero if the limit has already been
            reached.
    """

    quantity: "Quantity"
    lane: "int"
    time_left: "float"


@dataclass(frozen=True)
class Trend:
    """A quantity's history, from hourly snapshots. Slopes need three points, and are for a day.

    Attributes:
        baseline: The median of the first day. For power and BER it follows an improvement that
            lasts two days.
        day_average: The average of the last 24 hours.
        week_average: The average of the last 7 whole days.
        day_slope: The slope fitted to the last 24 hours.
        week_slope: The slope fitted to the last 7 days.
    """

    baseline: "float | None" = None
    day_average: "float | None" = None
    week_average: "float | None" = None
    day_slope: "float | None" = None
    week_slope: "float | None" = None


@dataclass(frozen=True)
class BiasBaseline:
    """The bias baseline: a laser's bias current when it was new to the link.

    Attributes:
        bias_ma: The bias, from 0.05 to 10,000.
        percent_per_c: How much the bias rises for each degree, in percent, from -5 to 5.
        temperature_c: The temperature at that bias. Without it there is no correction.
    """

    bias_ma: "float"
    percent_per_c: "float"
    temperature_c: "float | None" = None


class Column(enum.Enum):
    """The field of a reading that a column holds.

    Members:
        TEMPERATURE_C: The module's temperature.
        VOLTAGE_V: The module's supply.
        TX_BIAS_MA: The laser's bias current.
        TX_POWER_DBM: The transmit power at this end.
        FAR_TX_POWER_DBM: The transmit power at the far end.
        RX_POWER_DBM: The receive power at this end.
        PRE_FEC_BER: The BER before FEC.
        POST_FEC_BER: The BER after FEC.
        UNCORRECTABLE: The running count of uncorrectable codewords: a whole number under 2^53.
        LOCKED: 0 if the receiver is out of lock.
        LOSS_OF_SIGNAL: The module's loss-of-signal flag: 0 if it is clear.
        TX_FAULT: The module's transmitter-fault flag: 0 if it is clear.
        DISABLED: 0 if the lane is meant to work.
        OSNR_DB: The optical signal-to-noise ratio.
        TDECQ_DB: The transmitter's eye closure for PAM4.
        DGD_PS: The differential group delay, which shows that the link is coherent.
        CD_PS_NM: The chromatic dispersion, which also shows that the link is coherent.
    """

    TEMPERATURE_C = 0
    VOLTAGE_V = 1
    TX_BIAS_MA = 2
    TX_POWER_DBM = 3
    FAR_TX_POWER_DBM = 4
    RX_POWER_DBM = 5
    PRE_FEC_BER = 6
    POST_FEC_BER = 7
    UNCORRECTABLE = 8
    LOCKED = 9
    LOSS_OF_SIGNAL = 10
    TX_FAULT = 11
    DISABLED = 12
    OSNR_DB = 13
    TDECQ_DB = 14
    DGD_PS = 15
    CD_PS_NM = 16


@dataclass(frozen=True)
class Progress:
    """How far a monitor has come through a table.

    Attributes:
        next_row: The first row that has not been taken.
        time: The time of the last row or timeout that this call took.
        output: The output at which the call stopped. If there is none, every row has been
            taken.
    """

    next_row: "int"
    time: "float | None" = None
    output: "AnyMonitorOutput | None" = None


@dataclass(frozen=True)
class Weights:
    """How much each term counts. They are at least 0 and sum to 1, and are rescaled over the
    terms whose inputs are present.

    Attributes:
        tdec: Eye closure.
        pmd: Polarisation-mode dispersion.
        osnr: OSNR lost since the baseline.
        bias: The bias's distance from its baseline.
        power: The standard deviation of receive power.
        dispersion: Chromatic dispersion.
    """

    tdec: "float"
    pmd: "float"
    osnr: "float"
    bias: "float"
    power: "float"
    dispersion: "float"


@dataclass(frozen=True)
class Ramp:
    """Scales a measure to a term between 0 and 1.

    Attributes:
        start: The term is 0 up to here.
        end: The term rises linearly, and reaches 1 here.
    """

    start: "float"
    end: "float"


class IndexConfig(TypedDict, total=False):
    """An index's weights, scales and thresholds.

    Settings:
        weights: How much each term counts. Default: TDEC 0.30, PMD 0.25, OSNR 0.20, bias 0.15
            and power 0.10.
        tdec_db: TDEC. Default: 10 to 15 dB.
        tdecq_db: TDECQ. Default: 2.8 to 4 dB, so that the limit of IEEE 802.3, 3.4 dB, is half
            way.
        dgd_ps: Differential group delay. Default: 10 to 30 ps, which is from the mean that
            400ZR modules tolerate to three times it.
        osnr_loss_db: OSNR under its baseline. Default: 0.5 to 5 dB.
        bias_deviation_percent: Bias over or under its temperature-corrected baseline. Default:
            10 to 25%.
        power_deviation_db: The standard deviation of receive power over `power_window`.
            Default: 0.4 to 2 dB.
        dispersion_ps_nm: Dispersion of either sign. Default: 1500 to 2400 ps/nm, which is about
            90 to 140 km of standard fibre.
        eye_loss_percent: The eye opening under its baseline. Default: 10 to 50%.
        probe_change_db: A probe's response over or under its baseline. Default: 0.5 to 3 dB.
        power_window: The readings of receive power that are kept, from 4 to 32. Default: 32.
        baseline_readings: A baseline is the mean of this many first readings, at least 1.
            Default: 16.
        steepest_bias_percent_per_c: Unless a baseline is given, bias may follow temperature by
            anything from 0 to this. Up to 3. Default: 2% a degree.
        fec_limit: The pre-FEC BER that defeats the FEC in use. The index is at most 50 there.
            From 1e-11 to 0.5. Default: 2.4e-4, for KP4.
        coherent_fec_limit: The FEC limit of a coherent link, used while `fec_limit` is at its
            default. Default: 2e-2, for oFEC.
        ber_margin: How steeply the BER caps the index. The cap follows log BER: it is 100 at
            `fec_limit` divided by this, and 0 at `fec_limit` multiplied by this. A coherent link
            uses the square root of this setting. From 1.1 to 1e6. Default: 10.
        slow_down_below: Under this index, the advice is to slow down. Default: 85.
        prepare_backup_below: Under this index, the advice is to prepare a backup. Default: 70.
        switch_below: Under this index, the advice is to switch. Default: 50.
        switch_after: How long the index must stay under `switch_below`. Default: 200 ms.
        light_fec_from: From this index, the light code is enough. Default: 90.
        medium_fec_from: From this index, the medium code is enough. Default: 75.
        tier_limits: The BERs that defeat the light, medium and strong codes. Default: 6.9e-10,
            8.3e-5 and 1e-2, for the Fire, RS(255,239) and staircase codes.
        tier_headroom: A tier is advised only if its limit is this many times the BER. A return
            to a tier needs twice that headroom. At least 1. Default: 10.
        hysteresis: The advice is relaxed only when the index is this far over the threshold.
            Default: 3 points.
        recover_after: How long the index must stay that high before the advice is relaxed by
            one step. Default: 1 s.
        longest_recovery: The upper limit of that wait. A relapse within this time of a recovery
            doubles the wait. Default: 64 s.
    """

    weights: "Weights"
    tdec_db: "Ramp"
    tdecq_db: "Ramp"
    dgd_ps: "Ramp"
    osnr_loss_db: "Ramp"
    bias_deviation_percent: "Ramp"
    power_deviation_db: "Ramp"
    dispersion_ps_nm: "Ramp"
    eye_loss_percent: "Ramp"
    probe_change_db: "Ramp"
    power_window: "int"
    baseline_readings: "int"
    steepest_bias_percent_per_c: "float"
    fec_limit: "float"
    coherent_fec_limit: "float"
    ber_margin: "float"
    slow_down_below: "float"
    prepare_backup_below: "float"
    switch_below: "float"
    switch_after: "Seconds"
    light_fec_from: "float"
    medium_fec_from: "float"
    tier_limits: "Iterable[float]"
    tier_headroom: "float"
    hysteresis: "float"
    recover_after: "Seconds"
    longest_recovery: "Seconds"


class Preset(enum.Enum):
    """A ready set of weights.

    Members:
        DEFAULT: TDEC 0.30, PMD 0.25, OSNR 0.20, bias 0.15, power 0.10, and no dispersion.
        IN_RACK: For short fibres: TDEC 0.25, PMD 0.10, OSNR 0.15, bias 0.25, power 0.20,
            dispersion 0.05.
        REACH80_KM: For 80 km: TDEC 0.05, PMD 0.10, OSNR 0.35, bias 0.05, power 0.05, dispersion
            0.40.
        LIQUID_COOLED: The default, with bias 0.05 and power 0.20.
    """

    DEFAULT = 0
    IN_RACK = 1
    REACH80_KM = 2
    LIQUID_COOLED = 3


class Action(enum.Enum):
    """What to do with the traffic. Each action includes those before it.

    Members:
        FULL_SPEED: Carry on, or come back up.
        SLOW_DOWN: Run a step slower.
        PREPARE_BACKUP: Get a backup path ready.
        SWITCH: Move the traffic to the backup path.
    """

    FULL_SPEED = 0
    SLOW_DOWN = 1
    PREPARE_BACKUP = 2
    SWITCH = 3


class FecTier(enum.Enum):
    """How strong a code to use.

    Members:
        LIGHT: By default, the Fire code.
        MEDIUM: By default, RS(255,239).
        STRONG: By default, the staircase code.
    """

    LIGHT = 0
    MEDIUM = 1
    STRONG = 2


class IndexOutput:
    """An output of an index."""

    @dataclass(frozen=True)
    class Advice:
        """The advice differs from the last that was polled. Only the newest is kept.

        Attributes:
            action: What to do with the traffic.
            fec: The code to use. It is not set if the BER would defeat even the strong one.
        """

        action: "Action"
        fec: "FecTier | None" = None


AnyIndexOutput = (
    IndexOutput.Advice
)


@dataclass(frozen=True)
class Advice:
    """What to do now.

    Attributes:
        action: For the traffic.
        fec: The code to use. It is not set if the BER would defeat even the strong one.
    """

    action: "Action"
    fec: "FecTier | None" = None


@dataclass(frozen=True)
class Terms:
    """What makes up one lane's index. Each term is from 0, which is good, to 1. A term is set
    once its input or a substitute has been given.

    Attributes:
        tdec: From TDEC or TDECQ, or else the high-band probe, or else the eye.
        pmd: From DGD, or else the middle-band probe.
        osnr: From OSNR, or else the eye.
        bias: From bias.
        power: From receive power.
        dispersion: From chromatic dispersion, or else the low-band probe.
        cap: The most that the index can be: 0 with a hard fault, and otherwise by the BER.
    """

    tdec: "float | None" = None
    pmd: "float | None" = None
    osnr: "float | None" = None
    bias: "float | None" = None
    power: "float | None" = None
    dispersion: "float | None" = None
    cap: "float | None" = None


class CongestionConfig(TypedDict, total=False):
    """The thresholds of a diagnosis of congestion. Shares are from 0 to 1.

    Settings:
        corruption_limit: A link is bad if a greater share of its frames is corrupted. Default:
            1e-8.
        full_from: A port is full from this utilisation. Default: 0.85.
        idle_below: The other ports of a group are idle if their mean utilisation is under this.
            Default: 0.5.
        marks_from: Congestion is near if this share of frames has ECN marks. A fifth of this is
            enough if the share has doubled since the previous interval. Default: 0.05.
        queue_from: Congestion is also near if a full port has a mean queue of this many bytes.
            Default: 32 KiB.
        waste_below: A port that is at least 10% busy has wasted work if less than this share of
            its traffic is goodput. Default: 0.5.
    """

    corruption_limit: "float"
    full_from: "float"
    idle_below: "float"
    marks_from: "float"
    queue_from: "int"
    waste_below: "float"


class Tier(enum.Enum):
    """Where a port is in a leaf-spine.

    Members:
        NIC: On a server.
        DOWNLINK: On a top-of-rack switch (ToR), towards a server.
        UPLINK: On a ToR, towards a spine.
        SPINE: On a spine.
    """

    NIC = 0
    DOWNLINK = 1
    UPLINK = 2
    SPINE = 3


@dataclass(frozen=True)
class Port:
    """What one port did in an interval. Leave at zero what you do not have. A share is from 0 to
    1, and NaN is no evidence.

    Attributes:
        tier: The port's tier.
        group: A number that is the same for ports that share traffic, such as a ToR's uplinks.
        utilisation: The share of the time that the port was transmitting.
        goodput: The share of the time that the port carried data that was new to the receiver.
        queue_bytes: The mean length of its queue, in bytes. It shows congestion where frames
            cannot be marked.
        ecn_share: The share of the port's transmitted frames that it marked with ECN.
        earlier_ecn_share: The value of `ecn_share` in the previous interval.
        drops: Frames that its queue had no room for.
        pauses_sent: Times that the port paused its neighbour.
        pauses_received: Times that the port was paused.
        received: Frames that arrived, good or bad.
        corrupted: Of those, the ones that failed their check.
    """

    tier: "Tier"
    group: "int | None"
    utilisation: "float"
    goodput: "float | None"
    queue_bytes: "int | None"
    ecn_share: "float"
    earlier_ecn_share: "float | None"
    drops: "int"
    pauses_sent: "int"
    pauses_received: "int"
    received: "int"
    corrupted: "int"

    if TYPE_CHECKING:
        def __init__(self, tier: "Tier | str", group: "int | None", utilisation: "float", goodput: "float | None", queue_bytes: "int | None", ecn_share: "float", earlier_ecn_share: "float | None", drops: "int", pauses_sent: "int", pauses_received: "int", received: "int", corrupted: "int") -> None: ...

    def __post_init__(self) -> None:
        name_members(self, tier=Tier)


class Trouble(enum.Enum):
    """What is wrong at a port, from the mildest to the most serious.

    Members:
        NEARING_CONGESTION: ECN marks are frequent or rising, or there is a standing queue, but
            nothing is paused or dropped.
        WASTED_WORK: Most of what the port carries is retransmissions.
        OVERLOADED: More is sent to the port than it can carry.
        HASH_IMBALANCE: The port is full while the other ports of its group are idle.
        BAD_LINK: Frames arrive corrupted, which no load explains.
    """

    NEARING_CONGESTION = 0
    WASTED_WORK = 1
    OVERLOADED = 2
    HASH_IMBALANCE = 3
    BAD_LINK = 4


@dataclass(frozen=True)
class CongestionFinding:
    """One trouble at one port.

    Attributes:
        trouble: What is wrong.
        tier: At which tier.
        port: The port's place among those given.
        text: A sentence with the evidence.
        remedy: What to do, in words.
    """

    trouble: "Trouble"
    tier: "Tier"
    port: "int"
    text: "str"
    remedy: "str"


class BroadcastConfig(TypedDict, total=False):
    """The timers of both ends of a broadcast.

    Settings:
        interval: The time between messages. Over 0. Default: 10 ms.
        full_every: At least one message in this many is full. At least 1. Default: 32.
        stale_after: A receiver that has had no update for this long is stale. Over `interval`.
            Default: 35 ms.
    """

    interval: "Seconds"
    full_every: "int"
    stale_after: "Seconds"


class BroadcastEvent(enum.Enum):
    """An input to either end of a broadcast.

    Members:
        TIMEOUT: The time from poll_timeout has come.
        MESSAGE: One whole message from the other end, without padding.
    """

    TIMEOUT = 0
    MESSAGE = 1


@dataclass(frozen=True)
class Transmit:
    """One message that was written.

    Attributes:
        len: How many bytes of the buffer to send.
    """

    len: "int"


@dataclass(frozen=True)
class BroadcastStats:
    """Counts of input that one end of a broadcast could not use.

    Attributes:
        malformed: Messages that could not be parsed.
        wrong_size: Full messages for another number of links.
        late: Messages that were repeats, or came after a later one.
        out_of_step: Changes that did not follow from the receiver's table, as after a loss.
        time_steps_back: Calls whose time was earlier than one before. Those calls used the
            latest time instead.
    """

    malformed: "int"
    wrong_size: "int"
    late: "int"
    out_of_step: "int"
    time_steps_back: "int"


class ReceiverOutput(enum.Enum):
    """An output of a receiver. Only the newest is kept.

    Members:
        UPDATED: The table now matches the sender's last message.
        STALE: A message was lost or damaged, or the sender is silent. No index is known until
            an update.
    """

    UPDATED = 0
    STALE = 1


class Message:
    """A message of a broadcast."""

    @dataclass(frozen=True)
    class Full:
        """Every link's level.

        Attributes:
            boot_id: The sender's boot ID.
            number: The message's number, which wraps. A message of changes has only its low
                seven bits.
            check: The CRC of the whole table, once any changes are made.
            levels: A level for each link. They lie in the message.
        """

        boot_id: "int"
        number: "int"
        check: "int"
        levels: "bytes"

    @dataclass(frozen=True)
    class Changes:
        """What changed since the message before.

        Attributes:
            number: The message's number, which wraps. A message of changes has only its low
                seven bits.
            check: The CRC of the whole table, once any changes are made.
            changed: How many links changed.
        """

        number: "int"
        check: "int"
        changed: "int"

    @dataclass(frozen=True)
    class Request:
        """A receiver asks for a full message."""


AnyMessage = (
    Message.Full
    | Message.Changes
    | Message.Request
)


serial_identifies: Callable[[Buffer | Iterable[int]], bool] = (
    _native.function("scaleup_health_serial_identifies")
)

monitor_config_default: Callable[[], MonitorConfig] = (
    _native.function("scaleup_health_monitor_config_default")
)

monitor_arena_len: Callable[[int], int] = (
    _native.function("scaleup_health_monitor_arena_len")
)

monitor_init: Callable[[int, MonitorConfig, int], _native.Handle] = (
    _native.function("scaleup_health_monitor_init")
)

monitor_get_config: Callable[[_native.Handle], MonitorConfig] = (
    _native.function("scaleup_health_monitor_get_config")
)

monitor_set_config: Callable[[_native.Handle, MonitorConfig], None] = (
    _native.function("scaleup_health_monitor_set_config")
)

monitor_handle_event: Callable[[_native.Handle, Seconds, AnyEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_health_monitor_handle_event")
)

monitor_handle_fec_histogram: Callable[[_native.Handle, Seconds, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_health_monitor_handle_fec_histogram")
)

monitor_poll_output: Callable[[_native.Handle], AnyMonitorOutput | None] = (
    _native.function("scaleup_health_monitor_poll_output")
)

monitor_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_health_monitor_poll_timeout")
)

monitor_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_health_monitor_stats")
)

monitor_history_len: Callable[[_native.Handle], int] = (
    _native.function("scaleup_health_monitor_history_len")
)

monitor_save: Callable[[_native.Handle, Buffer], int] = (
    _native.function("scaleup_health_monitor_save")
)

monitor_restore: Callable[[_native.Handle, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_health_monitor_restore")
)

monitor_summary: Callable[[_native.Handle], Summary] = (
    _native.function("scaleup_health_monitor_summary")
)

monitor_lane_score: Callable[[_native.Handle, int], float | None] = (
    _native.function("scaleup_health_monitor_lane_score")
)

monitor_finding: Callable[[_native.Handle, int], Finding | None] = (
    _native.function("scaleup_health_monitor_finding")
)

monitor_diagnosis: Callable[[_native.Handle], Diagnosis | None] = (
    _native.function("scaleup_health_monitor_diagnosis")
)

monitor_forecast: Callable[[_native.Handle], Forecast | None] = (
    _native.function("scaleup_health_monitor_forecast")
)

monitor_trend: Callable[[_native.Handle, int, Quantity | str], Trend] = (
    _native.function("scaleup_health_monitor_trend")
)

monitor_bias_baseline: Callable[[_native.Handle, int], BiasBaseline | None] = (
    _native.function("scaleup_health_monitor_bias_baseline")
)

monitor_handle_columns: Callable[[_native.Handle, Buffer | Iterable[int], Buffer | Iterable[int], Buffer | Iterable[Column | str], Buffer | Iterable[float], int], Progress] = (
    _native.function("scaleup_health_monitor_handle_columns")
)

index_config_default: Callable[[], IndexConfig] = (
    _native.function("scaleup_health_index_config_default")
)

preset_weights: Callable[[Preset | str], Weights] = (
    _native.function("scaleup_health_preset_weights")
)

index_arena_len: Callable[[int], int] = (
    _native.function("scaleup_health_index_arena_len")
)

index_init: Callable[[int, IndexConfig, int], _native.Handle] = (
    _native.function("scaleup_health_index_init")
)

index_get_config: Callable[[_native.Handle], IndexConfig] = (
    _native.function("scaleup_health_index_get_config")
)

index_set_config: Callable[[_native.Handle, IndexConfig], None] = (
    _native.function("scaleup_health_index_set_config")
)

index_set_bias_baseline: Callable[[_native.Handle, int, BiasBaseline], None] = (
    _native.function("scaleup_health_index_set_bias_baseline")
)

index_handle_event: Callable[[_native.Handle, Seconds, AnyEvent, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_health_index_handle_event")
)

index_poll_output: Callable[[_native.Handle], AnyIndexOutput | None] = (
    _native.function("scaleup_health_index_poll_output")
)

index_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_health_index_poll_timeout")
)

index_lhi: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_health_index_lhi")
)

index_advice: Callable[[_native.Handle], Advice | None] = (
    _native.function("scaleup_health_index_advice")
)

index_terms: Callable[[_native.Handle, int], Terms] = (
    _native.function("scaleup_health_index_terms")
)

index_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_health_index_stats")
)

congestion_config_default: Callable[[], CongestionConfig] = (
    _native.function("scaleup_health_congestion_config_default")
)

congestion_diagnose: Callable[[CongestionConfig, Buffer | Iterable[Port], int], tuple[tuple[CongestionFinding, ...], int]] = (
    _native.function("scaleup_health_congestion_diagnose")
)

broadcast_config_default: Callable[[], BroadcastConfig] = (
    _native.function("scaleup_health_broadcast_config_default")
)

sender_arena_len: Callable[[int], int] = (
    _native.function("scaleup_health_sender_arena_len")
)

sender_init: Callable[[int, BroadcastConfig, int, int], _native.Handle] = (
    _native.function("scaleup_health_sender_init")
)

sender_set: Callable[[_native.Handle, int, float], None] = (
    _native.function("scaleup_health_sender_set")
)

sender_handle_event: Callable[[_native.Handle, Seconds, BroadcastEvent | str, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_health_sender_handle_event")
)

sender_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], Transmit | None] = (
    _native.function("scaleup_health_sender_poll_transmit")
)

sender_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_health_sender_poll_timeout")
)

sender_stats: Callable[[_native.Handle], BroadcastStats] = (
    _native.function("scaleup_health_sender_stats")
)

receiver_arena_len: Callable[[int], int] = (
    _native.function("scaleup_health_receiver_arena_len")
)

receiver_init: Callable[[int, BroadcastConfig, int], _native.Handle] = (
    _native.function("scaleup_health_receiver_init")
)

receiver_handle_event: Callable[[_native.Handle, Seconds, BroadcastEvent | str, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_health_receiver_handle_event")
)

receiver_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], Transmit | None] = (
    _native.function("scaleup_health_receiver_poll_transmit")
)

receiver_poll_output: Callable[[_native.Handle], ReceiverOutput | None] = (
    _native.function("scaleup_health_receiver_poll_output")
)

receiver_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_health_receiver_poll_timeout")
)

receiver_lhi: Callable[[_native.Handle, int], float | None] = (
    _native.function("scaleup_health_receiver_lhi")
)

receiver_stats: Callable[[_native.Handle], BroadcastStats] = (
    _native.function("scaleup_health_receiver_stats")
)

wire_level: Callable[[float], int] = (
    _native.function("scaleup_health_wire_level")
)

wire_lhi: Callable[[int], float | None] = (
    _native.function("scaleup_health_wire_lhi")
)

wire_parse: Callable[[Buffer | Iterable[int], int], AnyMessage] = (
    _native.function("scaleup_health_wire_parse")
)

wire_parse_steps: Callable[[Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_health_wire_parse_steps")
)

wire_check: Callable[[int, int, Buffer | Iterable[int]], int] = (
    _native.function("scaleup_health_wire_check")
)

wire_emit_full: Callable[[int, int, Buffer | Iterable[int], Buffer], int] = (
    _native.function("scaleup_health_wire_emit_full")
)

wire_emit_changes: Callable[[int, int, Buffer | Iterable[int], Buffer | Iterable[int], Buffer], int] = (
    _native.function("scaleup_health_wire_emit_changes")
)

wire_emit_request: Callable[[Buffer], int] = (
    _native.function("scaleup_health_wire_emit_request")
)
