"""The monitor and the index, an event at a time."""

import doctest
from pathlib import Path

import pytest

from scaleup import link_health as lh

HOUR, DAY, START = 3600, 86_400, 20_000 * 86_400
CRATE = Path(__file__).parents[3] / "link-health"


def test_the_example_runs():
    failed, attempted = doctest.testmod(lh)
    assert attempted and not failed


def test_a_dark_lane_is_critical_and_its_outage_is_kept():
    monitor = lh.Monitor(2)
    assert monitor.status is lh.LinkStatus.UNJUDGED and not monitor.is_ranked
    monitor.handle_reading(START, lh.Reading(rx_power_dbm=-3), lane=1, far_tx_power_dbm=1)
    monitor.handle_reading(START + 60, lane=1, rx_power_dbm=-40)
    alert, request = monitor.outputs()
    assert (alert.time, alert.severity) == (START + 60, lh.Severity.CRITICAL)
    assert (alert.finding.lane, alert.finding.text) == (1, "no light arrives")
    assert request == lh.MonitorOutput.MaintenanceRequested() and monitor.needs_maintenance
    assert (monitor.score, monitor.lane_score(0), monitor.lane_score(1)) == (0, None, 0)
    assert monitor.diagnosis.remedy == "look for an unplugged or cut fibre"

    monitor.handle_reading(START + 120, lane=1, rx_power_dbm=-3)
    assert monitor.last_outage == lh.Outage(lh.Kind.LOSS_OF_SIGNAL, START + 60, START + 120)
    assert [finding.kind for finding in monitor.findings] == [lh.Kind.PAST_OUTAGE]
    assert monitor.outages == 1 and monitor.last_reading == START + 120
    assert monitor.fec_limit == pytest.approx(2.4e-4)
    assert monitor.poll_timeout() == monitor.stale_at == START + 120 + 15 * 60
    monitor.handle_timeout(monitor.poll_timeout())
    assert monitor.status is lh.LinkStatus.STALE
    monitor.handle_serviced(START + HOUR)
    assert lh.MonitorOutput.MaintenanceCleared() in list(monitor.outputs())


def test_settings_are_keywords_and_can_change():
    monitor = lh.Monitor(fec_tail_share=0.4)
    monitor.configure(temperature_c=lh.Limits(high_warning=50, high_alarm=55))
    assert monitor.config["fec_tail_share"] == pytest.approx(0.4)
    monitor.handle_reading(START, temperature_c=56, voltage_v=float("nan"))
    monitor.handle_fec_histogram(START, [10**9] + [0] * 6 + [5] + [0] * 8)
    heat, tail = monitor.findings
    assert (heat.lane, heat.text) == (None, "temperature is 56.0 °C (warning at 50.0 °C)")
    assert (tail.value, tail.threshold) == (7, 6)
    assert monitor.stats == lh.Stats(bad_values=1, time_steps_back=0)


@pytest.mark.parametrize("version", [1, 2])
def test_the_crates_stored_histories_open(version):
    history = (CRATE / "tests" / f"version-{version}.history").read_bytes()
    monitor = lh.Monitor()
    monitor.handle_module(START, lh.Module("A"))
    monitor.restore(history)
    assert monitor.trend("rx_power").day_slope == pytest.approx(-0.5, abs=0.01)
    assert monitor.bias_baseline().bias_ma == pytest.approx(40, abs=0.01)
    assert monitor.diagnosis.cause is lh.Cause.FIBRE
    assert version == 1 or monitor.save() == history


def test_a_bad_history_changes_nothing():
    first, second = lh.Monitor(), lh.Monitor()
    first.handle_module(START, lh.Module(b"A"))
    second.handle_module(START, lh.Module(b"B"))
    before = second.save()
    for history, error in [
        (b"\xff" * 4096, lh.NotHistory),
        (b"LHLT\x09\x01", lh.UnknownVersion),
        (before[:-1], lh.DamagedHistory),
        (lh.Monitor(3).save(), lh.TooManyLanes),
        (first.save(), lh.OtherModule),
    ]:
        with pytest.raises(error):
            second.restore(history)
    assert second.save() == before


@pytest.mark.parametrize("machine", [lh.Monitor, lh.Index])
def test_misuse_is_named(machine):
    with pytest.raises(lh.BadSetting, match="lanes"):
        machine(33)
    with pytest.raises(lh.BadSetting, match="fec_limit"):
        machine(fec_limit=2)
    with pytest.raises(lh.NoSuchLane, match="3"):
        machine(3).handle_reading(0, lane=3)
    with pytest.raises(TypeError, match="rx_power"):
        machine().handle_reading(0, rx_power=1)
    with pytest.raises(TypeError, match="Module"):
        machine().handle_module(0, "A")


def test_a_failed_read_is_no_identity():
    assert lh.Module("X1").is_identified and not lh.Module("N/A").is_identified


def test_a_low_index_leads_to_a_switch_after_200_ms():
    index = lh.Index()
    assert index.lhi is None and index.advice is None
    # Both are 0.6 of the way up their ramps.
    index.handle_reading(1, tdec_db=13, dgd_ps=22)
    assert index.lhi == 40 and index.terms().pmd == pytest.approx(0.6)
    assert list(index.outputs()) == [
        lh.IndexOutput.Advice(lh.Action.PREPARE_BACKUP, lh.FecTier.STRONG)
    ]
    assert index.poll_timeout() == pytest.approx(1.2)
    index.handle_timeout(index.poll_timeout())
    assert index.advice.action is lh.Action.SWITCH
    index.configure(tdec_db=lh.Ramp(13, 14), dgd_ps=lh.Ramp(22, 23))
    assert index.lhi == 100
    index.handle_replaced(0)
    assert index.lhi is None and index.stats.time_steps_back == 1


def test_weights_and_a_baseline_shape_the_index():
    index = lh.Index(weights=lh.preset_weights("in_rack"))
    index.set_bias_baseline(lh.BiasBaseline(bias_ma=40, percent_per_c=0.5))
    index.handle_reading(0, tx_bias_ma=50, rx_power_dbm=-3, probes_db=[0, 0, 0])
    assert index.lhi == pytest.approx(100 * (1 - 0.25 / 0.85), abs=0.01)
    with pytest.raises(lh.BadBaseline):
        index.set_bias_baseline(lh.BiasBaseline(-1, 0))
