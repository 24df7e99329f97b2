"""The types and C functions of cmis. This file is generated."""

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


class NoModule(Error):
    """There is no module."""

    code = -400


class NotInModule(Error):
    """The module does not support this, or is of an unknown kind."""

    code = -401


class NotCaptured(Error):
    """The bytes are not in the dump, or have not been read."""

    code = -402


class InvalidReading(Error):
    """The module's bytes make no sense."""

    code = -403


class TooManyPages(Error):
    """The module's memory has more pages than there is room for."""

    code = -404


class NoTransaction(Error, ValueError):
    """No transaction is under way."""

    code = -410


class WrongReadLength(Error, ValueError):
    """The result has the wrong length, and the transaction still awaits one."""

    code = -411


class BusNack(Error):
    """The module did not acknowledge."""

    code = -420


class NoHexRows(Error, ValueError):
    """The text has no rows of hex in a known layout."""

    code = -430


class UnknownPage(Error, ValueError):
    """Rows start in an upper page, and nothing says which."""

    code = -431


class BadHexRow(Error, ValueError):
    """A row has a byte too few or too many, or a mistyped one."""

    code = -432


class SecondModule(Error, ValueError):
    """The text has more than one module."""

    code = -433


class HexWords(Error, ValueError):
    """16-bit words have no certain byte order; use hexdump -C."""

    code = -434


class DumpTooLarge(Error, ValueError):
    """The dump has more bytes than any module."""

    code = -435


class TooManyRuns(Error, ValueError):
    """The text has more than 1,024 modules or runs."""

    code = -436


LOWER = 65536
"""The page of bytes 0 to 127 at bus address 50h. An upper page, of bytes 128 to 255, is its
number plus 256 times its bank."""


A2 = 65537
"""The page of bytes 0 to 127 at bus address 51h, which has an SFP's diagnostics."""


MAX_PAGES = 8194
"""The most pages that a module's memory has."""


DEFAULT_PAGES = 24
"""The pages that a poller keeps by default."""


MAX_WRITE_LEN = 129
"""A buffer of this length holds the longest write. Any buffer of 9 bytes or more works, but a
short one slows a firmware download."""


MAX_READ_LEN = 128
"""A buffer of this length holds what any transaction of a poller reads."""


MAX_LPL_LEN = 120
"""The most bytes in a command's local payload (LPL)."""


POLLER_ARENA_LEN = 5120
"""The length of an arena that holds a poller with the default settings."""


MODULE_ARENA_LEN = 4096
"""The length of an arena that holds a module of as many pages as a poller keeps by default."""


EMULATOR_ARENA_LEN = 1024
"""The length of an arena that holds an emulator."""


TEXT_ARENA_LEN = 1024
"""The length of an arena that holds a text dump."""


class Spec(enum.Enum):
    """The standard that lays out a module's memory.

    Members:
        CMIS: CMIS 3.0 to 5.x: QSFP-DD, OSFP and others.
        SFF8636: SFF-8636 and SFF-8436: QSFP+ and QSFP28.
        SFF8472: SFF-8472: SFP, SFP+ and SFP28.
    """

    CMIS = 0
    SFF8636 = 1
    SFF8472 = 2


class Table(enum.Enum):
    """A table of SFF-8024.

    Members:
        IDENTIFIER: A module's form factor, such as QSFP-DD.
        CONNECTOR: A kind of connector.
        COMPLIANCE: An extended compliance code.
    """

    IDENTIFIER = 0
    CONNECTOR = 1
    COMPLIANCE = 2


@dataclass(frozen=True)
class Code:
    """A code of SFF-8024.

    Attributes:
        code: Its number.
        name: The code's name, or its number in hex if it has no name.
        is_known: Whether the code has a name.
    """

    code: "int"
    name: "str"
    is_known: "bool"


@dataclass(frozen=True)
class HostInterface:
    """An electrical interface to the host.

    Attributes:
        code: Its number in SFF-8024.
        name: The code's name, or its number in hex if it has no name.
        is_known: Whether the code has a name.
        lanes: The number of lanes, if SFF-8024 gives one count.
    """

    code: "int"
    name: "str"
    is_known: "bool"
    lanes: "int | None" = None


@dataclass(frozen=True)
class MediaInterface:
    """An interface to the fibre or cable.

    Attributes:
        media_type: Its table: 1 multimode fibre, 2 single-mode fibre, 3 passive copper, 4
            active cable, 5 BASE-T.
        code: Its number in that table.
        name: The code's name, or its number in hex if it has no name.
        is_known: Whether the code has a name.
        is_coherent: Whether it uses coherent modulation.
        lanes: The number of lanes, if the interface is optical and SFF-8024 gives one count.
    """

    media_type: "int"
    code: "int"
    name: "str"
    is_known: "bool"
    is_coherent: "bool"
    lanes: "int | None" = None


class Alarms(enum.IntFlag):
    """The thresholds of a monitor that have been crossed.

    Members:
        HIGH_ALARM: Above the high alarm.
        LOW_ALARM: Below the low alarm.
        HIGH_WARNING: Above the high warning.
        LOW_WARNING: Below the low warning.
    """

    HIGH_ALARM = 1
    LOW_ALARM = 2
    HIGH_WARNING = 4
    LOW_WARNING = 8


@dataclass(frozen=True)
class Limits:
    """A monitor's thresholds, in its own unit. The module may leave any of them unset.

    Attributes:
        high_alarm: The high alarm.
        low_alarm: The low alarm.
        high_warning: The high warning.
        low_warning: The low warning.
    """

    high_alarm: "float | None" = None
    low_alarm: "float | None" = None
    high_warning: "float | None" = None
    low_warning: "float | None" = None


class Missing(enum.Enum):
    """Why there is no value. Loss of light is not a missing value: it reads as a power of zero.

    Members:
        NO_MODULE: The cage is empty, or what is in it does not answer.
        NOT_SUPPORTED: The module does not support the value, or has not set it.
        NOT_CAPTURED: The value's bytes are not in the dump, or have not been read.
        INVALID: The value's bytes are invalid, or the module says that it has no sample.
    """

    NO_MODULE = 0
    NOT_SUPPORTED = 1
    NOT_CAPTURED = 2
    INVALID = 3


@dataclass(frozen=True)
class MonitorMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        value: Why the field has no value.
        limits: Why the field has no value.
        flags: Why the field has no value.
    """

    value: "Missing | None" = None
    limits: "Missing | None" = None
    flags: "Missing | None" = None


@dataclass(frozen=True)
class Monitor:
    """One measured quantity. The field that holds it names its unit.

    Attributes:
        exceeded: The limits that the value is past now.
        value: The measured value.
        limits: The module's own thresholds for this quantity.
        flags: The limits for which the module has raised a flag.
        missing: Why values are missing.
    """

    exceeded: "Alarms"
    value: "float | None"
    limits: "Limits | None"
    flags: "Alarms | None"
    missing: "MonitorMissing"


class ModuleFlags(enum.IntFlag):
    """Events of a CMIS module as a whole.

    Members:
        STATE_CHANGED: The module has reached another steady state.
        MODULE_FIRMWARE_ERROR: The module's own firmware has failed.
        DATA_PATH_FIRMWARE_ERROR: The firmware of a part in its data path has failed.
        CDB1_DONE: A command to the first CDB instance has ended.
        CDB2_DONE: A command to the second CDB instance has ended.
    """

    STATE_CHANGED = 1
    MODULE_FIRMWARE_ERROR = 2
    DATA_PATH_FIRMWARE_ERROR = 4
    CDB1_DONE = 64
    CDB2_DONE = 128


@dataclass(frozen=True)
class SummaryMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        flags: Why the field has no value.
    """

    flags: "Missing | None" = None


@dataclass(frozen=True)
class Summary:
    """A module as a whole.

    Attributes:
        spec: Its standard.
        lane_count: How many lanes its memory has room for, used or not: 1, 4, or 8 for each
            bank.
        has_monitors: False for a passive cable, or an SFP without diagnostics. That is not a
            fault.
        temperature_c: Its temperature, in degrees Celsius.
        voltage_v: Its supply voltage, in volts.
        flags: The flags of the whole module, which only CMIS has.
        missing: Why values are missing.
    """

    spec: "Spec"
    lane_count: "int"
    has_monitors: "bool"
    temperature_c: "Monitor"
    voltage_v: "Monitor"
    flags: "ModuleFlags | None"
    missing: "SummaryMissing"


@dataclass(frozen=True)
class Date:
    """A date.

    Attributes:
        year: From 2000 to 2099.
        month: From 1 to 12.
        day: From 1 to 31, whatever the month.
    """

    year: "int"
    month: "int"
    day: "int"


@dataclass(frozen=True)
class IdentityMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        identifier: Why the field has no value.
        vendor: Why the field has no value.
        oui: Why the field has no value.
        part: Why the field has no value.
        revision: Why the field has no value.
        serial: Why the field has no value.
        date: Why the field has no value.
        connector: Why the field has no value.
        compliance: Why the field has no value.
        wavelength_nm: Why the field has no value.
        cable_length_m: Why the field has no value.
    """

    identifier: "Missing | None" = None
    vendor: "Missing | None" = None
    oui: "Missing | None" = None
    part: "Missing | None" = None
    revision: "Missing | None" = None
    serial: "Missing | None" = None
    date: "Missing | None" = None
    connector: "Missing | None" = None
    compliance: "Missing | None" = None
    wavelength_nm: "Missing | None" = None
    cable_length_m: "Missing | None" = None


@dataclass(frozen=True)
class Identity:
    """A module's identity. Text has no padding, and a byte that is not printable ASCII takes
    four characters, as a hex escape.

    Attributes:
        identifier: The form factor, such as QSFP-DD.
        vendor: The vendor's name.
        oui: The vendor's IEEE organisationally unique identifier (OUI).
        part: The part number.
        revision: The part's revision.
        serial: The serial number.
        date: The date of manufacture.
        connector: The type of connector.
        compliance: The extended compliance code of SFF-8636 and SFF-8472. CMIS has applications
            in its place.
        wavelength_nm: The laser's nominal wavelength, in nanometres.
        cable_length_m: A cable's length, in metres.
        missing: Why values are missing.
    """

    identifier: "Code | None"
    vendor: "str | None"
    oui: "bytes | None"
    part: "str | None"
    revision: "str | None"
    serial: "str | None"
    date: "Date | None"
    connector: "Code | None"
    compliance: "Code | None"
    wavelength_nm: "float | None"
    cable_length_m: "float | None"
    missing: "IdentityMissing"


@dataclass(frozen=True)
class ChecksumMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        holds: Why the field has no value.
    """

    holds: "Missing | None" = None


@dataclass(frozen=True)
class Checksum:
    """One of a module's checksums. A bad checksum is common in working modules, so treat it only
    as a warning.

    Attributes:
        name: The area that the checksum covers: 00h, 01h or 02h in CMIS, and otherwise base,
            ext or dmi.
        holds: Whether the checksum is correct.
        missing: Why values are missing.
    """

    name: "str"
    holds: "bool | None"
    missing: "ChecksumMissing"


class LaneFlags(enum.IntFlag):
    """Events on a lane. In CMIS, TX_LOS, TX_LOL, TX_EQ_FAULT and STATE_CHANGED refer to the host
    lane, and the others to the media lane.

    Members:
        TX_FAULT: The transmitter has failed.
        TX_LOS: No signal from the host.
        TX_LOL: No clock lock on the host's signal.
        TX_EQ_FAULT: The equaliser for the host's signal has failed to adapt.
        RX_LOS: No signal from the fibre.
        RX_LOL: No clock lock on the fibre's signal.
        STATE_CHANGED: The lane's data path has reached another steady state.
    """

    TX_FAULT = 1
    TX_LOS = 2
    TX_LOL = 4
    TX_EQ_FAULT = 8
    RX_LOS = 16
    RX_LOL = 32
    STATE_CHANGED = 64


@dataclass(frozen=True)
class LaneMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        flags: Why the field has no value.
    """

    flags: "Missing | None" = None


@dataclass(frozen=True)
class Lane:
    """The monitors and flags of one lane. In CMIS the monitors refer to the media lane.

    Attributes:
        exists: False for a lane that the memory has room for but the module lacks, such as the
            fifth of a 400GBASE-DR4. Its monitors read zero, which is no fault.
        tx_bias_ma: The laser's bias current, in milliamps.
        tx_power_mw: The transmit power, in milliwatts.
        rx_power_mw: The receive power, in milliwatts.
        tx_power_dbm: The transmit power in dBm, if it is measured and is not zero.
        rx_power_dbm: The receive power in dBm, if it is measured and is not zero.
        flags: Faults and losses of signal.
        missing: Why values are missing.
    """

    exists: "bool"
    tx_bias_ma: "Monitor"
    tx_power_mw: "Monitor"
    rx_power_mw: "Monitor"
    tx_power_dbm: "float | None"
    rx_power_dbm: "float | None"
    flags: "LaneFlags | None"
    missing: "LaneMissing"


@dataclass(frozen=True)
class Version:
    """A version or a revision.

    Attributes:
        major: The major number.
        minor: The minor number.
    """

    major: "int"
    minor: "int"


class ModuleState(enum.Enum):
    """A module's power state.

    Members:
        LOW_POWER: Only the management interface works.
        POWERING_UP: The module is changing to full power.
        READY: At full power.
        POWERING_DOWN: The module is changing to low power.
        FAULT: Stopped, until it is reset.
        OTHER: A reserved code.
    """

    LOW_POWER = 1
    POWERING_UP = 2
    READY = 3
    POWERING_DOWN = 4
    FAULT = 5
    OTHER = 255


class Loopbacks(enum.IntFlag):
    """The places at which a module can loop a signal back.

    Members:
        MEDIA_OUTPUT: The signal that would go to the fibre returns to the host.
        MEDIA_INPUT: The signal from the fibre returns to the fibre.
        HOST_OUTPUT: The signal that would go to the host returns to the fibre.
        HOST_INPUT: The signal from the host returns to the host.
    """

    MEDIA_OUTPUT = 1
    MEDIA_INPUT = 2
    HOST_OUTPUT = 4
    HOST_INPUT = 8


class Pages(enum.IntFlag):
    """The optional pages that a module has.

    Members:
        USER: 03h, for the user's own data.
        COHERENT: 30h to 4Fh. Some coherent modules leave it clear.
        DIAGNOSTICS: 13h and 14h.
        VDM: 20h to 2Fh.
        NETWORK_PATH: 16h and 17h.
    """

    USER = 4
    COHERENT = 16
    DIAGNOSTICS = 32
    VDM = 64
    NETWORK_PATH = 128


@dataclass(frozen=True)
class Durations:
    """The longest that a module stays in each transient state. With no stated bound it is 100
    minutes.

    Attributes:
        power_up: ModulePwrUp.
        power_down: ModulePwrDn.
        init: DPInit.
        deinit: DPDeinit.
        tx_turn_on: DPTxTurnOn.
        tx_turn_off: DPTxTurnOff.
    """

    power_up: "float"
    power_down: "float"
    init: "float"
    deinit: "float"
    tx_turn_on: "float"
    tx_turn_off: "float"


@dataclass(frozen=True)
class Cdb:
    """How a module takes commands in its command data block (CDB).

    Attributes:
        has_background_mode: Whether it answers the bus while a command runs.
        max_epl_len: The most bytes in an extended payload (EPL).
        max_access_len: The most bytes in one access to the block, up to 2,048.
    """

    has_background_mode: "bool"
    max_epl_len: "int"
    max_access_len: "int"


@dataclass(frozen=True)
class Advertisements:
    """The capabilities that a module advertises on page 01h.

    Attributes:
        pages: Its optional pages.
        banks: How many banks of eight lanes it has.
        tunable: Whether its laser can be tuned.
        tx_disable: Whether its transmitters can be turned off.
        tx_disable_is_module_wide: Whether turning one transmitter off turns all of them off.
        max_read_len: The most bytes in one read: 8 or 128.
        page_change: How long the module may be busy after a change of page.
        durations: How long each change of state may take.
        cdb: Its command interface, if it has one.
    """

    pages: "Pages"
    banks: "int"
    tunable: "bool"
    tx_disable: "bool"
    tx_disable_is_module_wide: "bool"
    max_read_len: "int"
    page_change: "float"
    durations: "Durations"
    cdb: "Cdb | None" = None


@dataclass(frozen=True)
class DetailsMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        revision: Why the field has no value.
        firmware: Why the field has no value.
        power_class: Why the field has no value.
        max_power_w: Why the field has no value.
        state: Why the field has no value.
        state_code: Why the field has no value.
        fault_cause: Why the field has no value.
        loopbacks: Why the field has no value.
        advertisements: Why the field has no value.
    """

    revision: "Missing | None" = None
    firmware: "Missing | None" = None
    power_class: "Missing | None" = None
    max_power_w: "Missing | None" = None
    state: "Missing | None" = None
    state_code: "Missing | None" = None
    fault_cause: "Missing | None" = None
    loopbacks: "Missing | None" = None
    advertisements: "Missing | None" = None


@dataclass(frozen=True)
class Details:
    """What only a CMIS module has, for the module as a whole.

    Attributes:
        is_flat: Whether the module has flat memory, with only an identity and applications, as
            a passive cable does.
        is_coherent: Whether it is coherent.
        laser_temperature_c: The laser's temperature, in degrees Celsius.
        tec_current_percent: The current of the laser's cooler, in percent of its greatest.
        revision: The revision of CMIS that it follows.
        firmware: The version of its running firmware.
        power_class: Its power class, from 1 to 8.
        max_power_w: The module's maximum power consumption, in watts.
        state: Its power state. A flat module has none.
        state_code: The raw register value of `state`.
        fault_cause: Why the module is in its fault state: 1 cooler runaway, 2 data memory, 3
            program memory, 4 transmitter, 5 receiver, 6 temperature. 0 is no stated cause, and 32
            to 63 are the vendor's.
        loopbacks: The loopbacks that it has.
        advertisements: The capabilities that the module advertises.
        missing: Why values are missing.
    """

    is_flat: "bool"
    is_coherent: "bool"
    laser_temperature_c: "Monitor"
    tec_current_percent: "Monitor"
    revision: "Version | None"
    firmware: "Version | None"
    power_class: "int | None"
    max_power_w: "float | None"
    state: "ModuleState | None"
    state_code: "int | None"
    fault_cause: "int | None"
    loopbacks: "Loopbacks | None"
    advertisements: "Advertisements | None"
    missing: "DetailsMissing"


@dataclass(frozen=True)
class ApplicationMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        media_starts: Why the field has no value.
    """

    media_starts: "Missing | None" = None


@dataclass(frozen=True)
class Application:
    """An application: a pairing of a host interface with a media interface.

    Attributes:
        number: The number that selects it, from 1 to 15: its AppSel code.
        host: The host interface.
        media: The media interface.
        host_lanes: Host lanes in one data path, or 0 if that is not known.
        media_lanes: Media lanes in one data path, or 0 if that is not known.
        host_starts: A bit for each host lane at which a data path may start.
        needs_network_path: Whether it needs a network path, which a poller cannot bring up.
        speed_gbps: The speed of one data path in Gb/s, if it is for Ethernet or InfiniBand.
        media_starts: A bit for each media lane at which a data path may start.
        missing: Why values are missing.
    """

    number: "int"
    host: "HostInterface"
    media: "MediaInterface"
    host_lanes: "int"
    media_lanes: "int"
    host_starts: "int"
    needs_network_path: "bool"
    speed_gbps: "int | None"
    media_starts: "int | None"
    missing: "ApplicationMissing"


class DataPathState(enum.Enum):
    """The state of a data path.

    Members:
        DEACTIVATED: Off.
        INIT: The data path is being initialised.
        DEINIT: The data path is being deactivated.
        ACTIVATED: Carrying traffic.
        TX_TURN_ON: Its transmitters are being turned on.
        TX_TURN_OFF: Its transmitters are being turned off.
        INITIALIZED: Ready, with its transmitters off.
        OTHER: A reserved code.
    """

    DEACTIVATED = 1
    INIT = 2
    DEINIT = 3
    ACTIVATED = 4
    TX_TURN_ON = 5
    TX_TURN_OFF = 6
    INITIALIZED = 7
    OTHER = 255


class ConfigStatus(enum.Enum):
    """The configuration status: the result of the last configuration that was applied to a lane.

    Members:
        UNDEFINED: None has been applied.
        SUCCESS: The configuration was accepted.
        REJECTED: The configuration was rejected, for no stated reason.
        INVALID_APPLICATION: The module has no such application.
        INVALID_DATA_PATH: The application cannot use those lanes.
        INVALID_SIGNAL_INTEGRITY: The signal-integrity settings are wrong.
        LANES_IN_USE: The lanes were not deactivated.
        PARTIAL_DATA_PATH: The configuration covered only a part of a data path.
        IN_PROGRESS: The module is still applying the configuration.
        OTHER: A reserved code, or a vendor's.
    """

    UNDEFINED = 0
    SUCCESS = 1
    REJECTED = 2
    INVALID_APPLICATION = 3
    INVALID_DATA_PATH = 4
    INVALID_SIGNAL_INTEGRITY = 5
    LANES_IN_USE = 6
    PARTIAL_DATA_PATH = 7
    IN_PROGRESS = 12
    OTHER = 255


@dataclass(frozen=True)
class DataPath:
    """A host lane's part in a data path.

    Attributes:
        state: The path's state.
        state_code: The raw register value of `state`.
        config_status: The result of the last configuration.
        config_status_code: The raw register value of `config_status`.
        first_lane: The path's first host lane.
        is_init_pending: Whether its application is accepted, and waits for the path to be
            initialised.
        application: The number of its application, unless the lane is unused.
    """

    state: "DataPathState"
    state_code: "int"
    config_status: "ConfigStatus"
    config_status_code: "int"
    first_lane: "int"
    is_init_pending: "bool"
    application: "int | None" = None


class InputEq:
    """The equaliser for the signal from the host."""

    @dataclass(frozen=True)
    class Adaptive:
        """The module finds the setting."""

    @dataclass(frozen=True)
    class Fixed:
        """The host chooses the setting.

        Attributes:
            db: The fixed setting, from 0 to 12 dB.
        """

        db: "int"


AnyInputEq = (
    InputEq.Adaptive
    | InputEq.Fixed
)


@dataclass(frozen=True)
class SignalIntegrity:
    """The settings of a lane between the module and the host. In a reading, a field that is not
    set is a control that the module lacks. In a request, such a field leaves the control
    unchanged.

    Attributes:
        tx_eq: The equaliser at the module's input.
        tx_cdr: Whether clock and data recovery is on for the signal from the host.
        rx_cdr: Whether clock and data recovery is on for the signal to the host.
        rx_pre_cursor: The pre-cursor of the signal to the host, from 0 to 7, in steps of 0.5
            dB.
        rx_post_cursor: The post-cursor of the signal to the host, from 0 to 7 dB.
        rx_amplitude: The amplitude of the signal to the host: 0 for 100 to 400 mV, 1 for 300 to
            600, 2 for 400 to 800, 3 for 600 to 1200.
    """

    tx_eq: "AnyInputEq | None" = None
    tx_cdr: "bool | None" = None
    rx_cdr: "bool | None" = None
    rx_pre_cursor: "int | None" = None
    rx_post_cursor: "int | None" = None
    rx_amplitude: "int | None" = None


@dataclass(frozen=True)
class ErrorCounts:
    """What a pattern checker has counted.

    Attributes:
        errors: Wrong bits.
        bits: All bits.
        lost_sync: Whether the checker lost the pattern meanwhile.
    """

    errors: "int"
    bits: "int"
    lost_sync: "bool"


@dataclass(frozen=True)
class LaneDetailsMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        data_path: Why the field has no value.
        signal_integrity: Why the field has no value.
        laser_frequency_mhz: Why the field has no value.
        host_snr_db: Why the field has no value.
        media_snr_db: Why the field has no value.
        host_pattern_ber: Why the field has no value.
        media_pattern_ber: Why the field has no value.
        host_pattern_counts: Why the field has no value.
        media_pattern_counts: Why the field has no value.
    """

    data_path: "Missing | None" = None
    signal_integrity: "Missing | None" = None
    laser_frequency_mhz: "Missing | None" = None
    host_snr_db: "Missing | None" = None
    media_snr_db: "Missing | None" = None
    host_pattern_ber: "Missing | None" = None
    media_pattern_ber: "Missing | None" = None
    host_pattern_counts: "Missing | None" = None
    media_pattern_counts: "Missing | None" = None


@dataclass(frozen=True)
class LaneDetails:
    """The CMIS-only details of the host lane and the media lane that have the same number. Page
    14h shows only one selection at a time: the SNR, the BER or four lanes' counts. The other
    values are then not captured.

    Attributes:
        data_path: The host lane's data path.
        signal_integrity: The settings that are in force on the host lane.
        laser_frequency_mhz: A tunable laser's frequency, in MHz.
        host_snr_db: The signal-to-noise ratio from the host, in dB.
        media_snr_db: The signal-to-noise ratio from the fibre, in dB.
        host_pattern_ber: The BER of a test pattern from the host.
        media_pattern_ber: The BER of a test pattern from the fibre.
        host_pattern_counts: The counts of a test pattern from the host.
        media_pattern_counts: The counts of a test pattern from the fibre.
        missing: Why values are missing.
    """

    data_path: "DataPath | None"
    signal_integrity: "SignalIntegrity | None"
    laser_frequency_mhz: "int | None"
    host_snr_db: "float | None"
    media_snr_db: "float | None"
    host_pattern_ber: "float | None"
    media_pattern_ber: "float | None"
    host_pattern_counts: "ErrorCounts | None"
    media_pattern_counts: "ErrorCounts | None"
    missing: "LaneDetailsMissing"


@dataclass(frozen=True)
class VdmType:
    """What a VDM monitor measures.

    Attributes:
        code: Its number, such as 5 for the media SNR, 15 for the media pre-FEC BER or 139 for
            the OSNR.
        name: Its name, or else its number.
        is_statistic: Whether the monitor is a statistic over an interval. A statistic is read
            only during a VDM freeze.
        unit: Its unit, which is empty for a ratio or a count. It is not set if the type is not
            known.
    """

    code: "int"
    name: "str"
    is_statistic: "bool"
    unit: "str | None" = None


@dataclass(frozen=True)
class Observable:
    """One VDM monitor.

    Attributes:
        kind: What it measures.
        monitor: Its value, limits and flags, in the unit of its kind. An unknown kind gives
            plain numbers.
        bank: Its bank.
        group: Its group, from 0 to 3.
        slot: Its place in the group, from 0 to 63.
        lane: Its lane, or the first of its data path. It is not set for a monitor of the whole
            module.
    """

    kind: "VdmType"
    monitor: "Monitor"
    bank: "int"
    group: "int"
    slot: "int"
    lane: "int | None" = None


@dataclass(frozen=True)
class Spread:
    """A quantity over the interval since the last freeze.

    Attributes:
        average: The average.
        min: The least.
        max: The most.
    """

    average: "float"
    min: "float"
    max: "float"


@dataclass(frozen=True)
class PerformanceMissing:
    """Why each field of the same name has no value. A field here is not set if the value is
    present.

    Attributes:
        pre_fec_ber: Why the field has no value.
        uncorrectable_ratio: Why the field has no value.
        dispersion_ps_nm: Why the field has no value.
        dgd_ps: Why the field has no value.
        sopmd_ps2: Why the field has no value.
        pdl_db: Why the field has no value.
        osnr_db: Why the field has no value.
        esnr_db: Why the field has no value.
        frequency_offset_mhz: Why the field has no value.
        evm_percent: Why the field has no value.
        tx_power_dbm: Why the field has no value.
        rx_power_dbm: Why the field has no value.
        rx_signal_power_dbm: Why the field has no value.
        sop_rate_krad_s: Why the field has no value.
        mer_db: Why the field has no value.
    """

    pre_fec_ber: "Missing | None" = None
    uncorrectable_ratio: "Missing | None" = None
    dispersion_ps_nm: "Missing | None" = None
    dgd_ps: "Missing | None" = None
    sopmd_ps2: "Missing | None" = None
    pdl_db: "Missing | None" = None
    osnr_db: "Missing | None" = None
    esnr_db: "Missing | None" = None
    frequency_offset_mhz: "Missing | None" = None
    evm_percent: "Missing | None" = None
    tx_power_dbm: "Missing | None" = None
    rx_power_dbm: "Missing | None" = None
    rx_signal_power_dbm: "Missing | None" = None
    sop_rate_krad_s: "Missing | None" = None
    mer_db: "Missing | None" = None


@dataclass(frozen=True)
class Performance:
    """The performance of a coherent link since the last freeze.

    Attributes:
        pre_fec_ber: Corrected bits, for each bit received.
        uncorrectable_ratio: Uncorrectable frames, for each frame received.
        dispersion_ps_nm: Chromatic dispersion.
        dgd_ps: Differential group delay.
        sopmd_ps2: Second-order polarisation mode dispersion.
        pdl_db: Polarisation-dependent loss.
        osnr_db: The optical signal-to-noise ratio.
        esnr_db: The electrical signal-to-noise ratio.
        frequency_offset_mhz: The carrier's offset from the local oscillator.
        evm_percent: The error vector magnitude (EVM).
        tx_power_dbm: Transmitted power.
        rx_power_dbm: All received power.
        rx_signal_power_dbm: Received power in the channel.
        sop_rate_krad_s: How fast the state of polarisation turns.
        mer_db: The modulation error ratio.
        missing: Why values are missing.
    """

    pre_fec_ber: "float | None"
    uncorrectable_ratio: "float | None"
    dispersion_ps_nm: "Spread | None"
    dgd_ps: "Spread | None"
    sopmd_ps2: "Spread | None"
    pdl_db: "Spread | None"
    osnr_db: "Spread | None"
    esnr_db: "Spread | None"
    frequency_offset_mhz: "Spread | None"
    evm_percent: "Spread | None"
    tx_power_dbm: "Spread | None"
    rx_power_dbm: "Spread | None"
    rx_signal_power_dbm: "Spread | None"
    sop_rate_krad_s: "Spread | None"
    mer_db: "Spread | None"
    missing: "PerformanceMissing"


class Config(TypedDict, total=False):
    """A poller's timers, and what its bus can do.

    Settings:
        monitor_interval: How often monitors and flags are read, and an empty cage is tried. Not
            0. Default: 1 s.
        identity_interval: How often the vendor, part and serial number are read, to notice a
            swap. Not 0. Default: 10 s.
        interrupt_interval: The least time between two responses to the interrupt pin. Not 0.
            Default: 100 ms.
        retry_interval: The wait after a NACK, and the minimum interval between polls of a
            status register. Not 0. Default: 10 ms.
        absent_after: A module that NACKs for this long counts as removed. A reset takes up to 2
            s. Not 0. Default: 2.5 s.
        freeze_timeout: How long a VDM freeze may take. Default: 1 s.
        configure_timeout: How long a module may take to accept an application. Default: 10 s.
        step_margin: Added to the limit of each step of bring-up, because modules advertise
            times that are too short. Default: 1 s.
        short_step_factor: An advertised time of 1 s or less is first multiplied by this. At
            least 1. Default: 10.
        bring_up_attempts: How many times bring-up is tried if a step takes too long. At least
            1. Default: 3.
        restart_timeout: How long a module may take to start new firmware and take commands
            again. Default: 60 s.
        tuning_timeout: How long a laser may take to tune. Default: 120 s.
        is_read_only: Whether to write nothing but the choice of page. VDM statistics then stay
            unread, and any request that would change the module is refused. Default: false.
        driver_selects_pages: Whether a lower-level driver selects the page for each access, as
            Linux's do. Default: false.
        pages: How many pages to keep, which is rounded up to 24 or 255. 24 pages hold all of an
            eight-lane module, or four banks without VDM. What does not fit is not captured.
            Default: 24.
    """

    monitor_interval: "Seconds"
    identity_interval: "Seconds"
    interrupt_interval: "Seconds"
    retry_interval: "Seconds"
    absent_after: "Seconds"
    freeze_timeout: "Seconds"
    configure_timeout: "Seconds"
    step_margin: "Seconds"
    short_step_factor: "int"
    bring_up_attempts: "int"
    restart_timeout: "Seconds"
    tuning_timeout: "Seconds"
    is_read_only: "bool"
    driver_selects_pages: "bool"
    pages: "int"


class Event(enum.Enum):
    """Input for a poller.

    Members:
        DONE: The transaction succeeded. It comes with the bytes that were read, if any.
        NACK: The transaction was not acknowledged, or failed in another way.
        NO_PAGE: The transaction failed because a lower-level driver cannot reach the page.
        INTERRUPT: The interrupt pin is asserted.
        PRESENT: The presence pin shows that a module has been inserted.
        ABSENT: The presence pin shows that the module has been removed. Without this event, the
            poller detects a removal only when the module stops answering.
        TIMEOUT: The time from poll_timeout has come. It is harmless at any other time.
    """

    DONE = 0
    NACK = 1
    NO_PAGE = 2
    INTERRUPT = 3
    PRESENT = 4
    ABSENT = 5
    TIMEOUT = 6


@dataclass(frozen=True)
class Transmit:
    """One I2C transaction. Write the start of the buffer and, unless `read_len` is zero, read
    after a repeated start.

    Attributes:
        address: The 7-bit address: 50h or 51h.
        len: Bytes to write. The first is the register's offset.
        read_len: Bytes to read.
    """

    address: "int"
    len: "int"
    read_len: "int"


class Step(enum.Enum):
    """A step of bring-up that waits for the module.

    Members:
        POWER_UP: Waiting for the module to be ready.
        DEACTIVATE: Waiting for the lanes to be deactivated.
        CONFIGURE: Waiting for the module to accept the application.
        INIT: Waiting for the data paths to be initialised. Many modules need the host's signal
            for this.
        TX_ON: Waiting for the transmitters to be on.
    """

    POWER_UP = 0
    DEACTIVATE = 1
    CONFIGURE = 2
    INIT = 3
    TX_ON = 4


class Failure:
    """Why a request did not succeed. After a failed bring-up, its lanes may be left held down."""

    @dataclass(frozen=True)
    class NoModule:
        """There is no module, or it was removed."""

    @dataclass(frozen=True)
    class Interrupted:
        """The module was reset or swapped meanwhile."""

    @dataclass(frozen=True)
    class ReadOnly:
        """The poller may not write."""

    @dataclass(frozen=True)
    class NotSupported:
        """The module does not advertise the feature, or is older than CMIS 4.0. Nothing was
        changed."""

    @dataclass(frozen=True)
    class NoApplication:
        """No application has that speed on those lanes."""

    @dataclass(frozen=True)
    class NetworkPath:
        """The only application that fits needs a network path, which is not supported.

        Attributes:
            application: The number of the application.
        """

        application: "int"

    @dataclass(frozen=True)
    class TooMuchPower:
        """The module draws more power than the cage supplies."""

    @dataclass(frozen=True)
    class MissingPage:
        """The module did not give access to a page that it must have.

        Attributes:
            page: The page.
        """

        page: "int"

    @dataclass(frozen=True)
    class Fault:
        """The module is in its fault state.

        Attributes:
            cause: The module's fault cause.
        """

        cause: "int"

    @dataclass(frozen=True)
    class Rejected:
        """The module refused the configuration.

        Attributes:
            lane: The first host lane that reports the rejection.
            config_status: The module's reason.
            config_status_code: The raw register value of `config_status`.
        """

        lane: "int"
        config_status: "ConfigStatus"
        config_status_code: "int"

        if TYPE_CHECKING:
            def __init__(self, lane: "int", config_status: "ConfigStatus | str", config_status_code: "int") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, config_status=ConfigStatus)

    @dataclass(frozen=True)
    class StepTimeout:
        """A step exceeded its time limit at every attempt.

        Attributes:
            step: The first step that took too long.
            limit: The time limit of that step.
        """

        step: "Step"
        limit: "float"

        if TYPE_CHECKING:
            def __init__(self, step: "Step | str", limit: "float") -> None: ...

        def __post_init__(self) -> None:
            name_members(self, step=Step)

    @dataclass(frozen=True)
    class OutOfRange:
        """The module does not accept a lane, a length or a value in the request. Nothing was
        changed."""

    @dataclass(frozen=True)
    class AllLanesOnly:
        """The module can do this only on all of its lanes at once. Nothing was changed."""

    @dataclass(frozen=True)
    class NotTaken:
        """The module has not kept what was written."""

    @dataclass(frozen=True)
    class TuningRefused:
        """The laser has refused the setting.

        Attributes:
            laser_flags: The laser's flags: 4 for the channel, 8 for no stated reason, 16 for
                the offset, 32 for the power.
        """

        laser_flags: "int"

    @dataclass(frozen=True)
    class NotLocked:
        """The laser has not settled at the frequency in time."""

    @dataclass(frozen=True)
    class CommandFailed:
        """A command has failed.

        Attributes:
            command: The CDB command.
            cdb_status: The command's status, such as 41h for an unknown command, 46h for a
                wrong or missing password, or 47h for the wrong state.
        """

        command: "int"
        cdb_status: "int"

    @dataclass(frozen=True)
    class LowPower:
        """A command has failed in low-power mode, and the module advertises that commands may
        fail in that mode.

        Attributes:
            command: The CDB command.
        """

        command: "int"

    @dataclass(frozen=True)
    class CommandTimeout:
        """A command has exceeded its time limit, or the previous command has not ended.

        Attributes:
            command: The CDB command.
        """

        command: "int"

    @dataclass(frozen=True)
    class BadReply:
        """A reply is too short, has a wrong check code, or makes no sense.

        Attributes:
            command: The CDB command.
        """

        command: "int"

    @dataclass(frozen=True)
    class ImageTooShort:
        """The image is no longer than the header that the module expects."""

    @dataclass(frozen=True)
    class Uncommitted:
        """A download would erase the image that the module boots. Commit the running image, or
        reset the module."""

    @dataclass(frozen=True)
    class NoImage:
        """The module has no valid image to run or to commit."""

    @dataclass(frozen=True)
    class NotRunning:
        """The new image was not seen running, and so was not committed."""

    @dataclass(frozen=True)
    class Cancelled:
        """The request was cancelled."""


AnyFailure = (
    Failure.NoModule
    | Failure.Interrupted
    | Failure.ReadOnly
    | Failure.NotSupported
    | Failure.NoApplication
    | Failure.NetworkPath
    | Failure.TooMuchPower
    | Failure.MissingPage
    | Failure.Fault
    | Failure.Rejected
    | Failure.StepTimeout
    | Failure.OutOfRange
    | Failure.AllLanesOnly
    | Failure.NotTaken
    | Failure.TuningRefused
    | Failure.NotLocked
    | Failure.CommandFailed
    | Failure.LowPower
    | Failure.CommandTimeout
    | Failure.BadReply
    | Failure.ImageTooShort
    | Failure.Uncommitted
    | Failure.NoImage
    | Failure.NotRunning
    | Failure.Cancelled
)


class FirmwareSlot(enum.Enum):
    """Where a module keeps an image of its firmware.

    Members:
        A: The first bank.
        B: The second bank.
        FACTORY: The image that runs if neither bank's does.
        UNKNOWN: The module reports only the version that runs.
    """

    A = 0
    B = 1
    FACTORY = 2
    UNKNOWN = 3


@dataclass(frozen=True)
class FirmwareVersion:
    """The version of an image.

    Attributes:
        major: The major number.
        minor: The minor number.
        build: The build.
    """

    major: "int"
    minor: "int"
    build: "int"


@dataclass(frozen=True)
class FirmwareImage:
    """One image of a module's firmware.

    Attributes:
        slot: Where the image is stored.
        is_running: Whether it runs now.
        is_committed: Whether it is the one that runs after a reset.
        is_valid: Whether the image is complete and valid.
        version: The image's version, if the module reports it.
    """

    slot: "FirmwareSlot"
    is_running: "bool"
    is_committed: "bool"
    is_valid: "bool"
    version: "FirmwareVersion | None" = None


class Output:
    """An output of a poller. Repeats of one kind are merged until they are polled."""

    @dataclass(frozen=True)
    class Inserted:
        """A module is present, and has been read once. Its monitors are not read while a data
        path is in DPInit."""

    @dataclass(frozen=True)
    class Removed:
        """The module has been removed."""

    @dataclass(frozen=True)
    class Swapped:
        """A different module has replaced the previous one, and has been read once."""

    @dataclass(frozen=True)
    class Reset:
        """The same module has restarted, so any bring-up is undone."""

    @dataclass(frozen=True)
    class Readings:
        """The monitors have been read again."""

    @dataclass(frozen=True)
    class Flags:
        """A flag has been raised that was not set since the flags were cleared."""

    @dataclass(frozen=True)
    class Diagnostics:
        """The diagnostics that were asked for have been read, as far as the module has them."""

    @dataclass(frozen=True)
    class BringUp:
        """Bring-up has ended.

        Attributes:
            failure: Why the request failed. It is not set after a success.
            application: The number of the application that is up. A flat module needs none.
        """

        failure: "AnyFailure | None" = None
        application: "int | None" = None

    @dataclass(frozen=True)
    class NeedsData:
        """A command or a download waits for more data from the feed function."""

    @dataclass(frozen=True)
    class Firmware:
        """A request for the firmware has ended.

        Attributes:
            failure: Why the request failed. It is not set after a success.
            running: The image that the module reported as running at the end. It is not set if
                the module was removed or did not report one.
        """

        failure: "AnyFailure | None" = None
        running: "FirmwareImage | None" = None

    @dataclass(frozen=True)
    class Done:
        """Any other request has ended.

        Attributes:
            failure: Why the request failed. It is not set after a success.
        """

        failure: "AnyFailure | None" = None


AnyOutput = (
    Output.Inserted
    | Output.Removed
    | Output.Swapped
    | Output.Reset
    | Output.Readings
    | Output.Flags
    | Output.Diagnostics
    | Output.BringUp
    | Output.NeedsData
    | Output.Firmware
    | Output.Done
)


@dataclass(frozen=True)
class Stats:
    """A poller's counters. They stop at 4,294,967,295.

    Attributes:
        nacks: Transactions that failed. An empty cage fails each probe, and a busy module may
            fail a few.
        time_steps_back: Calls whose time was before that of an earlier one.
    """

    nacks: "int"
    time_steps_back: "int"


class Ports(TypedDict, total=False):
    """The ports to bring up: a number of ports of one speed, on adjacent lanes.

    Settings:
        count: The number of ports, such as 2 for a breakout into two ports of 400G.
        speed_gbps: The speed of each, in Gb/s.
        first_lane: The first host lane. All the ports must be in this lane's bank. Default: 0.
        host_lanes: Host lanes for each port, which distinguishes 400G on eight lanes from 400G
            on four. Default: any.
        application: The number of the application to use, whatever its speed. Default: the
            first that fits.
        max_power_w: The most that the cage can supply, in watts. Default: no limit.
    """

    count: "int"
    speed_gbps: "int"
    first_lane: "int"
    host_lanes: "int | None"
    application: "int | None"
    max_power_w: "float | None"


class Selector(enum.Enum):
    """The diagnostics selector: what page 14h shows.

    Members:
        PATTERN_BER: The pattern checkers' BER.
        HOST_COUNTS_LOWER: The checkers' counts for the first four host lanes.
        HOST_COUNTS_UPPER: The checkers' counts for the last four host lanes.
        MEDIA_COUNTS_LOWER: The checkers' counts for the first four media lanes.
        MEDIA_COUNTS_UPPER: The checkers' counts for the last four media lanes.
        SNR: The signal-to-noise ratio.
    """

    PATTERN_BER = 1
    HOST_COUNTS_LOWER = 2
    HOST_COUNTS_UPPER = 3
    MEDIA_COUNTS_LOWER = 4
    MEDIA_COUNTS_UPPER = 5
    SNR = 6


class FirmwareRequest:
    """What to do with a module's firmware. Running an image interrupts traffic, and undoes
    bring-up."""

    @dataclass(frozen=True)
    class Query:
        """Only find out which images there are. This works without CDB too."""

    @dataclass(frozen=True)
    class Download:
        """Write an image to the inactive bank.

        Attributes:
            len: The length of the vendor's whole file, which you supply through the poller's
                feed function.
        """

        len: "int"

    @dataclass(frozen=True)
    class Run:
        """Run the image in the inactive bank, and verify that it runs. A reset returns to the
        old image.

        Attributes:
            hitless: Whether to ask the module to keep traffic flowing. The module may still
                interrupt traffic.
        """

        hitless: "bool"

    @dataclass(frozen=True)
    class Commit:
        """Make the running image the one that runs after a reset."""

    @dataclass(frozen=True)
    class Update:
        """Download, run and commit in turn.

        Attributes:
            len: The length of the vendor's whole file, which you supply through the poller's
                feed function.
            hitless: Whether to ask the module to keep traffic flowing. The module may still
                interrupt traffic.
        """

        len: "int"
        hitless: "bool"

    @dataclass(frozen=True)
    class Abort:
        """End a download that someone has left unfinished."""


AnyFirmwareRequest = (
    FirmwareRequest.Query
    | FirmwareRequest.Download
    | FirmwareRequest.Run
    | FirmwareRequest.Commit
    | FirmwareRequest.Update
    | FirmwareRequest.Abort
)


class FirmwareStage(enum.Enum):
    """A stage of a firmware request.

    Members:
        QUERYING: The poller asks the module for its images and its capabilities.
        ERASING: The module erases a bank, which can take seconds.
        WRITING: The image is written, which can take minutes.
        CHECKING: The module checks the image.
        RESTARTING: The module restarts with the new image.
        COMMITTING: The image is being committed.
        ABORTING: The unfinished download is being aborted.
    """

    QUERYING = 0
    ERASING = 1
    WRITING = 2
    CHECKING = 3
    RESTARTING = 4
    COMMITTING = 5
    ABORTING = 6


@dataclass(frozen=True)
class FirmwareProgress:
    """The progress of a firmware request.

    Attributes:
        stage: The current stage.
        written: How many bytes of the image the module has accepted.
    """

    stage: "FirmwareStage"
    written: "int"


class Grid(enum.Enum):
    """The spacing of a laser's channels.

    Members:
        GHZ3_125: 3.125 GHz.
        GHZ6_25: 6.25 GHz.
        GHZ12_5: 12.5 GHz.
        GHZ25: 25 GHz.
        GHZ50: 50 GHz.
        GHZ100: 100 GHz.
        GHZ33: 33 GHz.
        GHZ75: 75 GHz.
        GHZ150: 150 GHz.
        GHZ300: 300 GHz.
    """

    GHZ3_125 = 0
    GHZ6_25 = 1
    GHZ12_5 = 2
    GHZ25 = 3
    GHZ50 = 4
    GHZ100 = 5
    GHZ33 = 6
    GHZ75 = 7
    GHZ150 = 8
    GHZ300 = 9


@dataclass(frozen=True)
class Tuning:
    """The settings for a tunable laser. A field that is not set leaves that setting unchanged.

    Attributes:
        frequency_mhz: The frequency, in MHz. A frequency between two channels needs a module
            with fine tuning.
        grid: The channel grid. Default: the current grid if it is suitable, and otherwise a
            grid that has the frequency.
        power_dbm: The output power, in dBm.
    """

    frequency_mhz: "int | None" = None
    grid: "Grid | None" = None
    power_dbm: "float | None" = None

    if TYPE_CHECKING:
        def __init__(self, frequency_mhz: "int | None" = None, grid: "Grid | str | None" = None, power_dbm: "float | None" = None) -> None: ...

    def __post_init__(self) -> None:
        name_members(self, grid=Grid)


class Engine(enum.Enum):
    """A generator or a checker of a test pattern.

    Members:
        HOST_GENERATOR: Sends the pattern to the host.
        MEDIA_GENERATOR: Sends the pattern to the fibre.
        HOST_CHECKER: Counts the errors in the signal from the host.
        MEDIA_CHECKER: Counts the errors in the signal from the fibre.
    """

    HOST_GENERATOR = 0
    MEDIA_GENERATOR = 1
    HOST_CHECKER = 2
    MEDIA_CHECKER = 3


class Pattern(enum.Enum):
    """A test pattern.

    Members:
        PRBS31Q: PRBS31Q, for PAM4.
        PRBS31: PRBS31.
        PRBS23Q: PRBS23Q, for PAM4.
        PRBS23: PRBS23.
        PRBS15Q: PRBS15Q, for PAM4.
        PRBS15: PRBS15.
        PRBS13Q: PRBS13Q, for PAM4.
        PRBS13: PRBS13.
        PRBS9Q: PRBS9Q, for PAM4.
        PRBS9: PRBS9.
        PRBS7Q: PRBS7Q, for PAM4.
        PRBS7: PRBS7.
        SSPRQ: SSPRQ, for PAM4.
        CUSTOM: The vendor's own.
        USER: The module's programmable pattern.
    """

    PRBS31Q = 0
    PRBS31 = 1
    PRBS23Q = 2
    PRBS23 = 3
    PRBS15Q = 4
    PRBS15 = 5
    PRBS13Q = 6
    PRBS13 = 7
    PRBS9Q = 8
    PRBS9 = 9
    PRBS7Q = 10
    PRBS7 = 11
    SSPRQ = 12
    CUSTOM = 14
    USER = 15


class Layout(enum.Enum):
    """How rows of hex are written.

    Members:
        ETHTOOL: `ethtool -m DEV hex on`.
        HEXDUMP: `hexdump -C`, and `sfputil show eeprom-hexdump`.
        XXD: `xxd`.
        I2CDUMP: `i2cdump`.
        MLXLINK: `mlxlink --cable --dump`.
    """

    ETHTOOL = 0
    HEXDUMP = 1
    XXD = 2
    I2CDUMP = 3
    MLXLINK = 4


@dataclass(frozen=True)
class RunOrigin:
    """The origin of a run, which is one pass over one module's pages. The names are UTF-8,
    exactly as in the text, so escape them before they reach a terminal.

    Attributes:
        line: The line on which it starts, from 1.
        layout: The layout of its first rows.
        port: The port, interface, bus or file, such as Ethernet8.
        host: The machine in the shell's prompt, if the text has prompts of more than one.
    """

    line: "int"
    layout: "Layout"
    port: "bytes | None" = None
    host: "bytes | None" = None


class Behaviour(TypedDict, total=False):
    """The settings and injected faults of an emulated module. The fields that start with cdb
    apply only if its dump advertises CDB. The module accepts any bytes as a firmware image.

    Settings:
        nacks: The module does not acknowledge this many of the next transactions. Default: 0.
        lost_acks: The module carries out this many of the next transactions, but they are
            reported as failed. Default: 0.
        low_power_pin: The host's LPMode pin is high. Default: true.
        boot_time: How long the module does not answer after a reset or insertion. Default: 500
            ms.
        blank_time: How long after `boot_time` the module's upper pages read as all zeros.
            Default: 0.
        pace_percent: How long each change of state takes, in percent of the advertised time.
            Default: 50.
        configure_time: How long the module takes to apply a configuration. Default: 20 ms.
        rejection: If set, the module answers every configuration with this status. Default:
            none.
        stuck_in: If set, the module's data paths never leave this state. Default: none.
        ignores_freeze: The module never confirms a VDM freeze. Default: false.
        tuning_time: How long the laser takes to lock. Default: 2 s.
        refuses_controls: The module ignores writes to the controls of loopbacks, patterns and
            the laser. Default: false.
        errors_per_gigabit: The errors that the pattern checkers count in each gigabit. If this
            is not set, they find no pattern. Default: 10.
        cdb_command_time: How long a command takes. Default: 2 ms.
        cdb_erase_time: How long the start and the completion of a download take. Default: 300
            ms.
        cdb_is_silent_while_erasing: The module does not answer during `cdb_erase_time`, even if
            it has background mode. Default: false.
        cdb_status_lag: How long the module still shows the status of the previous command.
            Default: 0.
        cdb_advertised_limit: The time limit that the module advertises for each part of a
            download. Default: 1 s.
        cdb_header_len: The bytes of an image that go with the start command. Default: 32.
        cdb_takes_epl: The module accepts firmware blocks in the extended payload (EPL), if its
            dump has pages for that. Default: true.
        cdb_has_abort: The module supports the command to abort a download. Default: true.
        cdb_has_one_bank: The module has only one firmware bank, and rewrites that bank during
            the restart. Default: false.
        cdb_password: The password that every command from 0100h needs. Default: none.
        cdb_has_password_register: The module accepts the password at byte 122, and not only by
            command. Default: true.
        cdb_image_refusal: If set, the module fails the completion of each download with this
            status. Default: none.
        cdb_new_image_boots: Whether a new image starts. If not, the module falls back to the
            committed image. Default: true.
        cdb_warm_up_time: How long after booting the module still fails every command. Default:
            0.
        cdb_corrupts_replies: The module's replies have a wrong check code. Default: false.
        cdb_max_reply_len: The module truncates its replies to this length. Default: 120.
    """

    nacks: "int"
    lost_acks: "int"
    low_power_pin: "bool"
    boot_time: "Seconds"
    blank_time: "Seconds"
    pace_percent: "int"
    configure_time: "Seconds"
    rejection: "ConfigStatus | str | None"
    stuck_in: "DataPathState | str | None"
    ignores_freeze: "bool"
    tuning_time: "Seconds"
    refuses_controls: "bool"
    errors_per_gigabit: "int | None"
    cdb_command_time: "Seconds"
    cdb_erase_time: "Seconds"
    cdb_is_silent_while_erasing: "bool"
    cdb_status_lag: "Seconds"
    cdb_advertised_limit: "Seconds"
    cdb_header_len: "int"
    cdb_takes_epl: "bool"
    cdb_has_abort: "bool"
    cdb_has_one_bank: "bool"
    cdb_password: "int | None"
    cdb_has_password_register: "bool"
    cdb_image_refusal: "int | None"
    cdb_new_image_boots: "bool"
    cdb_warm_up_time: "Seconds"
    cdb_corrupts_replies: "bool"
    cdb_max_reply_len: "int"


class Rule(enum.Enum):
    """A rule that a host must keep. Each constant describes the violation.

    Members:
        HOLD_OFF: The host accessed the module within the hold-off time after a write or a
            change of page. The access was not acknowledged.
        TOO_LONG: The host read or wrote more bytes than the module allows.
        WRAPS: An access ran past the end of a page.
        TORN_VALUE: The host read a changing multi-byte value in parts, or together with other
            bytes.
        BANK_ALONE: The host wrote the bank without the page.
        UNADVERTISED_PAGE: The host selected a page of a flat module, or a page that is not
            advertised.
        READ_ONLY: The host wrote a register that cannot be written.
        NOT_FROZEN: The host read a statistic without a freeze.
        DURING_INIT: The host read a monitor or froze VDM while it knew a data path to be in
            DPInit.
        TRIGGER_NOT_ALONE: The host wrote a trigger together with other bytes.
        COMMAND_WHILE_BUSY: The host started a command while another was running.
        TUNED_WHILE_UP: The host changed a laser's channel while a data path was up.
    """

    HOLD_OFF = 0
    TOO_LONG = 1
    WRAPS = 2
    TORN_VALUE = 3
    BANK_ALONE = 4
    UNADVERTISED_PAGE = 5
    READ_ONLY = 6
    NOT_FROZEN = 7
    DURING_INIT = 8
    TRIGGER_NOT_ALONE = 9
    COMMAND_WHILE_BUSY = 10
    TUNED_WHILE_UP = 11


@dataclass(frozen=True)
class Violation:
    """A violation of a rule.

    Attributes:
        rule: The rule.
        time: When the rule was broken.
        page: The page in which the transaction began.
        offset: The offset at which the transaction began.
    """

    rule: "Rule"
    time: "float"
    page: "int"
    offset: "int"


module_arena_len: Callable[[int], int] = (
    _native.function("scaleup_cmis_module_arena_len")
)

module_init: Callable[[int, int], _native.Handle] = (
    _native.function("scaleup_cmis_module_init")
)

module_load_binary: Callable[[_native.Handle, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_cmis_module_load_binary")
)

module_copy: Callable[[_native.Handle, _native.Handle], None] = (
    _native.function("scaleup_cmis_module_copy")
)

module_set_bytes: Callable[[_native.Handle, int, int, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_cmis_module_set_bytes")
)

module_set_spec: Callable[[_native.Handle, Spec | str], None] = (
    _native.function("scaleup_cmis_module_set_spec")
)

module_page: Callable[[_native.Handle, int], int | None] = (
    _native.function("scaleup_cmis_module_page")
)

module_bytes: Callable[[_native.Handle, int, int, int], bytes] = (
    _native.function("scaleup_cmis_module_bytes")
)

look_up_code: Callable[[Table | str, int], Code] = (
    _native.function("scaleup_cmis_look_up_code")
)

look_up_host_interface: Callable[[int], HostInterface] = (
    _native.function("scaleup_cmis_look_up_host_interface")
)

look_up_media_interface: Callable[[int, int], MediaInterface] = (
    _native.function("scaleup_cmis_look_up_media_interface")
)

host_speed_gbps: Callable[[int, int], int | None] = (
    _native.function("scaleup_cmis_host_speed_gbps")
)

mw_to_dbm: Callable[[float], float | None] = (
    _native.function("scaleup_cmis_mw_to_dbm")
)

dbm_to_mw: Callable[[float], float] = (
    _native.function("scaleup_cmis_dbm_to_mw")
)

module_summary: Callable[[_native.Handle], Summary] = (
    _native.function("scaleup_cmis_module_summary")
)

module_identity: Callable[[_native.Handle], Identity] = (
    _native.function("scaleup_cmis_module_identity")
)

module_checksums: Callable[[_native.Handle], tuple[Checksum, ...]] = (
    _native.function("scaleup_cmis_module_checksums")
)

module_lane: Callable[[_native.Handle, int], Lane | None] = (
    _native.function("scaleup_cmis_module_lane")
)

module_details: Callable[[_native.Handle], Details] = (
    _native.function("scaleup_cmis_module_details")
)

module_application: Callable[[_native.Handle, int], Application | None] = (
    _native.function("scaleup_cmis_module_application")
)

module_lane_details: Callable[[_native.Handle, int], LaneDetails | None] = (
    _native.function("scaleup_cmis_module_lane_details")
)

look_up_vdm_type: Callable[[int], VdmType] = (
    _native.function("scaleup_cmis_look_up_vdm_type")
)

module_observable: Callable[[_native.Handle, int], tuple[Observable, int] | None] = (
    _native.function("scaleup_cmis_module_observable")
)

module_performance: Callable[[_native.Handle], Performance] = (
    _native.function("scaleup_cmis_module_performance")
)

config_default: Callable[[], Config] = (
    _native.function("scaleup_cmis_config_default")
)

poller_arena_len: Callable[[Config], int] = (
    _native.function("scaleup_cmis_poller_arena_len")
)

poller_init: Callable[[int, Config], _native.Handle] = (
    _native.function("scaleup_cmis_poller_init")
)

poller_handle_event: Callable[[_native.Handle, Seconds, Event | str, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_cmis_poller_handle_event")
)

poller_poll_transmit: Callable[[_native.Handle, Seconds, Buffer], Transmit | None] = (
    _native.function("scaleup_cmis_poller_poll_transmit")
)

poller_poll_output: Callable[[_native.Handle], AnyOutput | None] = (
    _native.function("scaleup_cmis_poller_poll_output")
)

poller_poll_timeout: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_cmis_poller_poll_timeout")
)

poller_snapshot: Callable[[_native.Handle, _native.Handle], None] = (
    _native.function("scaleup_cmis_poller_snapshot")
)

poller_clear_flags: Callable[[_native.Handle], None] = (
    _native.function("scaleup_cmis_poller_clear_flags")
)

poller_updated_at: Callable[[_native.Handle], float | None] = (
    _native.function("scaleup_cmis_poller_updated_at")
)

poller_stats: Callable[[_native.Handle], Stats] = (
    _native.function("scaleup_cmis_poller_stats")
)

ports_default: Callable[[int, int], Ports] = (
    _native.function("scaleup_cmis_ports_default")
)

poller_bring_up: Callable[[_native.Handle, Ports], None] = (
    _native.function("scaleup_cmis_poller_bring_up")
)

poller_read_diagnostics: Callable[[_native.Handle, int, Selector | str], None] = (
    _native.function("scaleup_cmis_poller_read_diagnostics")
)

poller_firmware: Callable[[_native.Handle, AnyFirmwareRequest], None] = (
    _native.function("scaleup_cmis_poller_firmware")
)

poller_firmware_progress: Callable[[_native.Handle], FirmwareProgress | None] = (
    _native.function("scaleup_cmis_poller_firmware_progress")
)

poller_firmware_image: Callable[[_native.Handle, int], tuple[FirmwareImage, str] | None] = (
    _native.function("scaleup_cmis_poller_firmware_image")
)

poller_feed: Callable[[_native.Handle, Buffer | Iterable[int]], int] = (
    _native.function("scaleup_cmis_poller_feed")
)

poller_cancel: Callable[[_native.Handle], None] = (
    _native.function("scaleup_cmis_poller_cancel")
)

poller_command: Callable[[_native.Handle, int, Buffer | Iterable[int], int], None] = (
    _native.function("scaleup_cmis_poller_command")
)

poller_read_page: Callable[[_native.Handle, int], None] = (
    _native.function("scaleup_cmis_poller_read_page")
)

poller_reply: Callable[[_native.Handle], bytes | None] = (
    _native.function("scaleup_cmis_poller_reply")
)

poller_enter_password: Callable[[_native.Handle, int], None] = (
    _native.function("scaleup_cmis_poller_enter_password")
)

poller_tune: Callable[[_native.Handle, int, Tuning], None] = (
    _native.function("scaleup_cmis_poller_tune")
)

poller_set_signal_integrity: Callable[[_native.Handle, int, int, SignalIntegrity], None] = (
    _native.function("scaleup_cmis_poller_set_signal_integrity")
)

poller_set_loopback: Callable[[_native.Handle, Loopbacks, int, int, bool], None] = (
    _native.function("scaleup_cmis_poller_set_loopback")
)

poller_start_pattern: Callable[[_native.Handle, Engine | str, int, int, Pattern | str], None] = (
    _native.function("scaleup_cmis_poller_start_pattern")
)

poller_stop_pattern: Callable[[_native.Handle, Engine | str, int, int], None] = (
    _native.function("scaleup_cmis_poller_stop_pattern")
)

poller_freeze_pattern_counts: Callable[[_native.Handle, int], None] = (
    _native.function("scaleup_cmis_poller_freeze_pattern_counts")
)

failure_message: Callable[[AnyFailure], str] = (
    _native.function("scaleup_cmis_failure_message")
)

text_load: Callable[[str, int | None, _native.Handle], None] = (
    _native.function("scaleup_cmis_text_load")
)

text_init: Callable[[int, str, int | None, Spec | str | None], _native.Handle] = (
    _native.function("scaleup_cmis_text_init")
)

text_run: Callable[[_native.Handle, int, _native.Handle], RunOrigin | None] = (
    _native.function("scaleup_cmis_text_run")
)

text_release: Callable[[_native.Handle], None] = (
    _native.function("scaleup_cmis_text_release")
)

emulator_behaviour_default: Callable[[], Behaviour] = (
    _native.function("scaleup_cmis_emulator_behaviour_default")
)

emulator_init: Callable[[int, _native.Handle, Behaviour], _native.Handle] = (
    _native.function("scaleup_cmis_emulator_init")
)

emulator_release: Callable[[_native.Handle], None] = (
    _native.function("scaleup_cmis_emulator_release")
)

emulator_transact: Callable[[_native.Handle, Seconds, int, Buffer | Iterable[int], Buffer], None] = (
    _native.function("scaleup_cmis_emulator_transact")
)

emulator_interrupt: Callable[[_native.Handle, Seconds], bool] = (
    _native.function("scaleup_cmis_emulator_interrupt")
)

emulator_reset: Callable[[_native.Handle, Seconds], None] = (
    _native.function("scaleup_cmis_emulator_reset")
)

emulator_remove: Callable[[_native.Handle], None] = (
    _native.function("scaleup_cmis_emulator_remove")
)

emulator_fail: Callable[[_native.Handle, int], None] = (
    _native.function("scaleup_cmis_emulator_fail")
)

emulator_behaviour: Callable[[_native.Handle], Behaviour] = (
    _native.function("scaleup_cmis_emulator_behaviour")
)

emulator_set_behaviour: Callable[[_native.Handle, Behaviour], None] = (
    _native.function("scaleup_cmis_emulator_set_behaviour")
)

emulator_snapshot: Callable[[_native.Handle, _native.Handle], None] = (
    _native.function("scaleup_cmis_emulator_snapshot")
)

emulator_set_bytes: Callable[[_native.Handle, int, int, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_cmis_emulator_set_bytes")
)

emulator_set_limits_for: Callable[[_native.Handle, int, int, int, Buffer | Iterable[int]], None] = (
    _native.function("scaleup_cmis_emulator_set_limits_for")
)

emulator_set_temperature: Callable[[_native.Handle, float], None] = (
    _native.function("scaleup_cmis_emulator_set_temperature")
)

emulator_set_voltage: Callable[[_native.Handle, float], None] = (
    _native.function("scaleup_cmis_emulator_set_voltage")
)

emulator_set_tx_bias: Callable[[_native.Handle, int, float], None] = (
    _native.function("scaleup_cmis_emulator_set_tx_bias")
)

emulator_set_tx_power: Callable[[_native.Handle, int, float], None] = (
    _native.function("scaleup_cmis_emulator_set_tx_power")
)

emulator_set_rx_power: Callable[[_native.Handle, int, float], None] = (
    _native.function("scaleup_cmis_emulator_set_rx_power")
)

emulator_set_lane_faults: Callable[[_native.Handle, int, LaneFlags], None] = (
    _native.function("scaleup_cmis_emulator_set_lane_faults")
)

emulator_set_vdm: Callable[[_native.Handle, int, int | None, float], None] = (
    _native.function("scaleup_cmis_emulator_set_vdm")
)

emulator_violation: Callable[[_native.Handle, int], Violation | None] = (
    _native.function("scaleup_cmis_emulator_violation")
)

emulator_command: Callable[[_native.Handle, int], int | None] = (
    _native.function("scaleup_cmis_emulator_command")
)

emulator_running_firmware: Callable[[_native.Handle], bytes | None] = (
    _native.function("scaleup_cmis_emulator_running_firmware")
)

emulator_committed_firmware: Callable[[_native.Handle], bytes | None] = (
    _native.function("scaleup_cmis_emulator_committed_firmware")
)
