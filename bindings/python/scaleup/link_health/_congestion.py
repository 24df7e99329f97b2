"""Why traffic through a switch suffers."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Unpack

from .._generated import link_health as _c
from .._generated.link_health import CongestionConfig, CongestionFinding, Tier


@dataclass(frozen=True)
class Port(_c.Port):
    """What one port did in an interval. Give what you have. A share is from 0 to 1.

    Attributes:
        tier: The port's tier.
        group: A number that is the same for ports that share traffic, such as a ToR's uplinks.
        utilisation: The share of the time that it was transmitting.
        goodput: The share of the time that it carried data that was new to its receiver.
        queue_bytes: The mean length of its queue.
        ecn_share: The share of the port's transmitted frames that it marked with ECN.
        earlier_ecn_share: The value of `ecn_share` in the previous interval.
        drops: Frames that its queue had no room for.
        pauses_sent: Times that it paused its neighbour.
        pauses_received: Times that it was paused.
        received: Frames that arrived, good or bad.
        corrupted: Of those, the ones that failed their check.
    """

    tier: Tier | str  # type: ignore[assignment]
    _: KW_ONLY
    group: int | None = None
    utilisation: float = 0.0
    goodput: float | None = None
    queue_bytes: int | None = None
    ecn_share: float = 0.0
    earlier_ecn_share: float | None = None
    drops: int = 0
    pauses_sent: int = 0
    pauses_received: int = 0
    received: int = 0
    corrupted: int = 0


def diagnose_congestion(
    ports: Iterable[Port], **settings: Unpack[CongestionConfig]
) -> list[CongestionFinding]:
    """What is wrong with one switch or NIC, given all of its ports.

    It names the ports where trouble starts, so a switch that only passes on another's pauses gives
    nothing. A port can be both bad and congested.
    """
    ports, first_port = list(ports), 0
    findings: list[CongestionFinding] = []
    while True:
        found, first_port = _c.congestion_diagnose(settings, ports, first_port)
        findings += found
        if first_port == len(ports):
            return findings
