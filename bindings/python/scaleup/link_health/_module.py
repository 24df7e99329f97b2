"""A module, as its host knows it."""

from dataclasses import KW_ONLY, dataclass

from .._generated import link_health as _c
from .._generated.link_health import Limits


@dataclass(frozen=True)
class Module(_c.Module):
    """A module's identity, and the limits that it advertises. All of it is optional.

    Attributes:
        serial: A serial number, or any other bytes that identify the module.
        temperature_c: The limits of its temperature.
        voltage_v: The limits of its supply.
        tx_bias_ma: The limits of its bias.
        tx_power_dbm: The limits of its transmit power.
        rx_power_dbm: The limits of its receive power.
        fec_limit: The pre-FEC BER that defeats its FEC, in place of the configured one.
        path_loss_db: The link's loss budget, in place of the configured figure.
        is_coherent: Whether it is coherent. One that reports OSNR, DGD or dispersion is taken to
            be.
        is_copper: Whether it is a copper cable. Its powers and bias are then ignored.
    """

    serial: bytes | str = b""
    _: KW_ONLY
    temperature_c: Limits = Limits()
    voltage_v: Limits = Limits()
    tx_bias_ma: Limits = Limits()
    tx_power_dbm: Limits = Limits()
    rx_power_dbm: Limits = Limits()
    fec_limit: float | None = None
    path_loss_db: float | None = None
    is_coherent: bool = False
    is_copper: bool = False

    @property
    def is_identified(self) -> bool:
        """Whether the serial number identifies the module.

        The results of a failed read do not, such as an empty string, zeros or `N/A`. A module with
        such a serial number is assumed to be the previous module.
        """
        return _c.serial_identifies(serial_bytes(self))


def serial_bytes(module: Module) -> bytes:
    """The serial number as the library takes it."""
    return module.serial.encode() if isinstance(module.serial, str) else module.serial
