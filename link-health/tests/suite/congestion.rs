//! Each rule of the congestion diagnosis, on counters with known answers. The `fabric` tool's tests
//! plant the same faults in the simulator.

use link_health::congestion::Trouble::*;
use link_health::congestion::{Config, Port, Tier, Trouble, diagnose};

/// A downlink and three uplinks, all half busy.
fn findings(change: impl FnOnce(&mut [Port; 4])) -> Vec<(usize, Trouble)> {
    let mut ports = [Tier::Downlink, Tier::Uplink, Tier::Uplink, Tier::Uplink].map(Port::new);
    for port in &mut ports {
        (port.utilisation, port.received) = (0.6, 1_000_000_000);
        port.group = (port.tier == Tier::Uplink).then_some(7);
    }
    change(&mut ports);
    diagnose(&ports, &Config::default())
        .unwrap()
        .map(|finding| (finding.port, finding.trouble))
        .collect()
}

#[test]
fn marks_count_when_they_are_many_or_rising() {
    for (share, earlier, is_near) in [
        (0.06, Some(0.5), true),
        (0.02, Some(0.005), true),
        (0.02, Some(0.015), false),
        (0.02, None, false),
        (0.005, Some(0.0), false),
        (f32::NAN, Some(0.0), false),
    ] {
        let found =
            findings(|ports| (ports[0].ecn_share, ports[0].earlier_ecn_share) = (share, earlier));
        assert_eq!(found, Vec::from_iter(is_near.then_some((0, NearingCongestion))), "{share}");
    }
}

#[test]
fn drops_are_overload_and_low_goodput_is_waste() {
    assert_eq!(findings(|ports| ports[2].drops = 1), [(2, Overloaded)]);
    for (goodput, trouble) in [(0.3, WastedWork), (0.9, NearingCongestion)] {
        let found = findings(|[port, ..]| {
            (port.utilisation, port.ecn_share, port.goodput) = (1.0, 0.5, Some(goodput))
        });
        assert_eq!(found, [(0, trouble)]);
    }
}

#[test]
fn pauses_are_blamed_on_the_port_that_is_full_and_not_on_those_that_pass_them_on() {
    let root = findings(|ports| (ports[0].utilisation, ports[1].pauses_sent) = (1.0, 9));
    assert_eq!(root, [(0, Overloaded)]);
    let victim = findings(|ports| {
        (ports[1].pauses_received, ports[1].ecn_share, ports[0].pauses_sent) = (9, 0.9, 9)
    });
    assert_eq!(victim, []);
    assert_eq!(findings(|ports| ports[0].pauses_received = 9), [(0, Overloaded)]);
}

#[test]
fn imbalance_is_a_full_port_beside_idle_ones_unless_nothing_waits_there() {
    for (siblings, queue_bytes, expected) in [
        (0.1, None, Some(HashImbalance)),
        (0.1, Some(100_000), Some(HashImbalance)),
        (0.1, Some(1000), None),
        (0.9, Some(100_000), Some(NearingCongestion)),
        (0.9, None, None),
    ] {
        let found = findings(|[_, full, others @ ..]| {
            (full.utilisation, full.queue_bytes) = (1.0, queue_bytes);
            others.iter_mut().for_each(|port| port.utilisation = siblings);
        });
        assert_eq!(found, Vec::from_iter(expected.map(|trouble| (1, trouble))));
    }
}

#[test]
fn corruption_is_a_bad_link_whatever_the_load() {
    assert_eq!(findings(|ports| ports[3].corrupted = 5), []);
    assert_eq!(
        findings(|ports| (ports[3].corrupted, ports[3].utilisation) = (50, 0.0)),
        [(3, BadLink)]
    );
    let both = findings(|ports| (ports[0].corrupted, ports[0].drops) = (50, 1));
    assert_eq!(both, [(0, BadLink), (0, Overloaded)]);
}

#[test]
fn a_threshold_that_could_never_be_met_is_refused() {
    for share in [f32::NAN, 85.0] {
        let mut config = Config::default();
        config.full_from = share;
        assert_eq!(diagnose(&[], &config).err().map(|error| error.field), Some("full_from"));
    }
}
