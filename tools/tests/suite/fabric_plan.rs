//! `fabric plan`, against arithmetic done by hand.

use serde_json::{Value, json};

use crate::support::{Ended, FABRIC, run};

fn plan(args: &str) -> Ended {
    run(FABRIC, &format!("plan --json {args}"), "")
}

#[test]
fn a_tor_is_shared_out_by_ports_and_judged_by_bandwidth() {
    let keys = "servers_per_tor downlinks gpus_per_tor oversubscription tors_per_spine_pair \
                gpus_per_spine_pair spine_ports_per_gpu";
    for (args, expected) in [
        ("--ports 64 --uplinks 16 --reserved 3", json!([15, 45, 120, 2.81, 8, 960, 0.133])),
        // Six ToRs use 60 of each spine's 64 ports.
        ("--uplinks 20 --reserved 2", json!([14, 42, 112, 2.1, 6, 672, 0.179])),
        ("--uplinks 16 --nic-gbps 200", json!([30, 90, 240, 2.81, 8, 1920, 0.067])),
        ("--uplinks 32 --uplink-gbps 200", json!([15, 45, 120, 2.81, 8, 960, 0.133])),
        (
            "--ports 32 --uplinks 16 --reserved 0 --nics 8 --spine-ports 32",
            json!([2, 16, 16, 1.0, 4, 64, 1.0]),
        ),
    ] {
        let rack = plan(args).json();
        assert_eq!(
            Value::from_iter(keys.split(' ').map(|key| rack[key].clone())),
            expected,
            "{args}"
        );
    }
}

#[test]
fn what_cannot_be_built_is_refused_with_the_reason() {
    for (args, cause) in [
        ("--uplinks 15", "does not split evenly over a pair of spines"),
        ("--uplinks 0", "at least 2"),
        ("--uplinks 60", "no server fits"),
        ("--uplinks 4294967294", "no server fits"),
        ("--uplinks 16 --spine-ports 4", "do not fit two spines"),
        ("--uplinks 16 --nic-gbps 300", "--nic-gbps 300 is not a port"),
        ("--gpus 64 --uplink-gbps 0", "--uplink-gbps 0 is not a port"),
        ("--gpus 64 --hot-gpus 64", "fewer than --gpus"),
    ] {
        plan(args).assert_failure(2, cause);
    }
    plan("--gpus 100000").assert_failure(1, "no two tiers");
}

#[test]
fn designs_hold_their_gpus_and_spread_evenly_over_enough_spines() {
    let report = plan("--gpus 960").json();
    let [switches, optics, ports] =
        ["switches", "optics", "ports_per_gpu"].map(|key| &report["designs"][0][key]);
    assert_eq!(json!([switches, optics, ports]), json!([10, 256, 0.642]));

    for gpus in [100, 961, 2048, 4096] {
        let report = plan(&format!("--gpus {gpus} --hot-gpus {}", gpus / 4)).json();
        assert_eq!(report["unmet"], json!([]), "{gpus}");
        for design in report["designs"].as_array().unwrap() {
            let number = |object: &Value, key| object[key].as_u64().unwrap();
            let (zones, spines) =
                (design["zones"].as_array().unwrap(), 2 * number(design, "spine_pairs"));
            let sum = |key| {
                zones.iter().map(|zone| number(zone, "tors") * number(zone, key)).sum::<u64>()
            };
            assert!(
                8 * sum("servers_per_tor") >= gpus && sum("uplinks") <= 64 * spines,
                "{design}"
            );
            for zone in zones {
                let (down, up) = (3 * number(zone, "servers_per_tor"), number(zone, "uplinks"));
                assert!(down + up + 3 <= 64 && up % spines == 0, "{design}");
                assert!(
                    down as f64 <= 1.05 * up as f64 * zone["target"].as_f64().unwrap(),
                    "{design}"
                );
            }
        }
    }
}
