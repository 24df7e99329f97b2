//! `fabric run`: the transports under incast, and the diagnosis of planted faults.

use serde_json::Value;

use crate::support::{FABRIC, run};

/// Two racks of 8, with 4 uplinks each.
const SMALL: &str = "--senders 16 --ports 13 --reserved 0 --uplinks 4 --size 2MiB";

fn simulate(args: &str) -> Value {
    run(FABRIC, &format!("run --json --workload {args}"), "").json()
}

fn numbers<const N: usize>(outcome: &Value, keys: [&str; N]) -> [f64; N] {
    keys.map(|key| outcome[key].as_f64().unwrap())
}

#[track_caller]
fn assert_diagnosis(outcome: &Value, start: &str) {
    assert!(outcome["diagnosis"].as_str().unwrap().starts_with(start), "{outcome}");
}

#[test]
fn adaptive_fills_the_port_fairly_in_an_incast_where_plain_does_not() {
    for seed in 1..=3 {
        let outcome = simulate(&format!("incast --senders 64 --transport adaptive --seed {seed}"));
        let [goodput, fairness, micros] =
            numbers(&outcome, ["goodput_fraction", "fairness", "completion_us"]);
        assert!(
            (0.9..=1.0).contains(&goodput) && fairness >= 0.9 && outcome["drops"] == 0,
            "{outcome}"
        );
        // 64 times 1,041 frames of 1,092 bytes, at 400 Gb/s.
        assert!((micros * goodput / 1455.07 - 1.0).abs() < 1e-3);
        assert_diagnosis(&outcome, "nearing congestion at a ToR downlink");
    }
    let outcome = simulate("incast --transport plain");
    let [goodput, fairness, drops] = numbers(&outcome, ["goodput_fraction", "fairness", "drops"]);
    assert!(goodput < 0.8 && fairness < 0.5 && drops > 50_000.0, "{outcome}");
    assert_diagnosis(&outcome, "overloaded at a ToR downlink");
}

#[test]
fn drops_outrank_marks_however_brief() {
    assert_diagnosis(
        &simulate("incast --senders 128 --buffer 192KiB --size 256KiB"),
        "overloaded at a ToR downlink",
    );
}

#[test]
fn pfc_drops_nothing_and_its_pauses_are_traced_to_the_receivers_port() {
    let outcome = simulate("incast --transport plain --pfc");
    assert!(
        outcome["drops"] == 0 && outcome["pauses"] != 0 && outcome["replays"].as_u64() < Some(100)
    );
    assert_diagnosis(&outcome, "overloaded at a ToR downlink");
    assert_eq!(outcome["findings"].as_array().unwrap().len(), 1);
}

#[test]
fn one_flow_takes_its_bits_and_its_cables_and_is_healthy() {
    let outcome = simulate("incast --senders 1 --transport plain --size 1008000");
    // 1,000 frames, once more through the switch, and two cables of 300 ns give or take a tenth.
    let [micros] = numbers(&outcome, ["completion_us"]);
    assert!((micros - (1001.0 * 0.02184 + 0.6)).abs() < 0.07, "{micros}");
    assert_diagnosis(&outcome, "healthy");
}

#[test]
fn spraying_ruins_go_back_n_and_not_selective_replay() {
    let [plain, selective] = ["plain", "selective"].map(|transport| {
        simulate(&format!("allreduce {SMALL} --routing adaptive --transport {transport}"))
    });
    assert_diagnosis(&plain, "wasted work at a ToR downlink");
    let [[plain], [selective]] =
        [&plain, &selective].map(|outcome| numbers(outcome, ["goodput_fraction"]));
    assert!(selective > 0.8 && plain < 0.2, "{plain} {selective}");
}

#[test]
fn oversubscription_and_placement_set_the_time_of_an_all_reduce() {
    let [spread, packed] = ["spread", "packed"].map(|placement| {
        let outcome =
            simulate(&format!("allreduce {SMALL} --routing adaptive --placement {placement}"));
        // 16 ranks send 2 × 15 parts of 131 payloads.
        assert_eq!(outcome["delivered"], 16 * 30 * 131);
        numbers(&outcome, ["completion_us"])[0]
    });
    assert!((1.6..2.2).contains(&(spread / packed)), "{spread} {packed}");
}

#[test]
fn planted_faults_are_named_with_their_tier() {
    for (flags, diagnosis) in [
        ("--fault bad-nic", "bad link at a NIC"),
        ("--fault bad-downlink --transport plain", "bad link at a ToR downlink"),
        ("--fault bad-uplink --corruption 0.1%", "bad link at a ToR uplink"),
        ("--fault bad-spine --buffer 32KiB", "bad link at a spine port"),
        ("--fault polarised-hash", "hash imbalance at a ToR uplink"),
        (
            "--fault polarised-hash --transport selective --window 64KiB",
            "hash imbalance at a ToR uplink",
        ),
        ("--buffer 32KiB --transport selective", "overloaded at a ToR uplink"),
    ] {
        assert_diagnosis(
            &simulate(&format!("alltoall {SMALL} --routing adaptive {flags}")),
            diagnosis,
        );
    }
}

#[test]
fn it_draws_and_a_refusal_spares_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let svg = folder.path().join("plot.svg");
    let draw = |flags| run(FABRIC, &format!("run --svg {} --workload {flags}", svg.display()), "");
    assert!(draw("incast --senders 4").text().contains("remedy"));
    draw("allreduce --senders 1").assert_failure(2, "at least 2");
    draw("allreduce --senders 400").assert_failure(2, "do not fit");
    draw("incast --size 1EB").assert_failure(2, "over the limit");
    draw("incast --window 256MiB").assert_failure(2, "over the limit");
    assert!(std::fs::read_to_string(&svg).unwrap().contains("Longest queue"));
}
