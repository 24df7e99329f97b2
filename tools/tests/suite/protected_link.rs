//! Each built-in scenario ends as it should, and each layer buys what it is said to.

use serde_json::Value;

use crate::support::{PROTECTED_LINK, run};

struct Outcome(Value);

impl Outcome {
    fn of(args: &str) -> Self {
        println!("protected-link run --scenario {args}");
        Self(run(PROTECTED_LINK, &format!("run --json --scenario {args}"), "").json())
    }

    fn of_text(scenario: &str) -> Self {
        Self(run(PROTECTED_LINK, "run --json --scenario -", scenario).json())
    }

    #[track_caller]
    fn number(&self, key: &str) -> f64 {
        self.0[key].as_f64().unwrap_or_else(|| panic!("{key} is {}", self.0[key]))
    }

    /// The times of the entries that have these words.
    fn times(&self, words: &str) -> Vec<f64> {
        let entries = self.0["timeline"].as_array().unwrap().iter();
        let found = entries.filter(|entry| entry["text"].as_str().unwrap().contains(words));
        found.map(|entry| entry["at_s"].as_f64().unwrap()).collect()
    }

    #[track_caller]
    fn assert_story(&self, steps: &[&str]) {
        steps.iter().fold(0.0, |last, step| {
            let next = self.times(step).into_iter().find(|&time| time >= last);
            next.unwrap_or_else(|| {
                panic!("no \"{step}\" from {last} s in {:#}", self.0["timeline"])
            })
        });
    }

    #[track_caller]
    fn assert_intact(&self) {
        let mishaps = ["lost", "duplicated", "reordered", "corrupted", "frames_lost"];
        assert_eq!(mishaps.map(|key| self.number(key)), [0.0; 5]);
        assert!(self.number("sent") > 5000.0 && self.0["delivered"] == self.0["sent"]);
    }
}

/// Each scenario is a test with the seeds given, and an ignored one with twenty more.
macro_rules! scenarios {
    ($($test:ident, $seeds:literal, |$outcome:ident| $check:block)*) => {$(
        mod $test {
            use super::*;

            fn check(seeds: std::ops::Range<u32>) {
                for seed in seeds {
                    let name = stringify!($test).replace('_', "-");
                    let $outcome = Outcome::of(&format!("{name} --seed {seed}"));
                    $outcome.assert_intact();
                    assert_eq!($outcome.0["transport_replays"], 0);
                    $check
                }
            }

            #[test]
            fn ends_well() {
                check(0..$seeds);
            }

            #[test]
            #[ignore = "takes minutes"]
            fn ends_well_at_length() {
                check(100..120);
            }
        }
    )*};
}

fn assert_quick_switch(outcome: &Outcome) {
    assert!(outcome.number("detect_ms") < 50.0 && outcome.number("longest_gap_ms") < 50.0);
    assert!(outcome.number("longest_gap_ms") > 0.9 * outcome.number("detect_ms"));
    assert!(outcome.0["switches"] == 1 && outcome.0["warned_hours_ahead"].is_null());
}

fn assert_moved_in_time(outcome: &Outcome, cause: &str) {
    assert!(outcome.number("warned_hours_ahead") >= 24.0 && outcome.0["detect_ms"].is_null());
    assert!(outcome.0["cause"] == cause && outcome.0["switches"] == 1);
    let moved_at = outcome.times("traffic moves")[0];
    assert!(outcome.times("first uncorrectable").iter().all(|&time| time > moved_at));
}

scenarios! {
    cut, 3, |outcome| { assert_quick_switch(&outcome) }
    one_way_cut, 3, |outcome| { assert_quick_switch(&outcome) }
    attenuation, 1, |outcome| { assert_moved_in_time(&outcome, "fibre") }
    laser_ageing, 1, |outcome| { assert_moved_in_time(&outcome, "laser") }
    jitter, 2, |outcome| {
        assert!(outcome.0["switches"] == 0 && outcome.number("link_replays") > 0.0);
        assert!(outcome.times("the path is").is_empty());
    }
    thermal, 1, |outcome| {
        assert!(outcome.0["cause"] == "cooling" && outcome.0["active_path"] == "working");
        outcome.assert_story(&["strengthens", "rate drops", "has cooled"]);
        assert!(outcome.times("rate drops").last() < outcome.times("back to 400").last());
        assert!(outcome.times("strengthens").last() < outcome.times("back to KP4").last());
    }
    bend, 1, |outcome| {
        // With this seed, the healthy receive power wanders down by 0.6 dB as the errors rise.
        let has_dipped = outcome.0["seed"] == 118;
        assert_eq!(outcome.0["cause"], if has_dipped { "fibre" } else { "signal" });
        outcome.assert_story(&["begins to bend", "cause signal"]);
        assert!(outcome.number("warned_hours_ahead") > 0.0);
        assert_eq!(outcome.0["uncorrectable"], 0);
    }
    bursts, 2, |outcome| {
        // A codeword holds parts of up to three frames.
        let most = 3.0 * outcome.number("uncorrectable");
        assert!(outcome.0["switches"] == 0 && outcome.number("link_replays") > 0.0);
        assert!(outcome.number("link_nacks") <= most && outcome.number("link_replays") <= 2.0 * most);
    }
    flap, 1, |outcome| {
        // Five cuts would make ten switches.
        assert!(outcome.number("switches") <= 5.0 && outcome.0["active_path"] == "standby");
        assert!(outcome.times("traffic moves").last().unwrap() < &outcome.times("is cut")[3]);
        outcome.assert_story(&["flapping"]);
    }
    both_paths, 3, |outcome| {
        assert!((20.0..200.0).contains(&outcome.number("longest_gap_ms")));
        outcome.assert_story(&["is cut", "whole again", "retrained fast"]);
    }
    module_swap, 1, |outcome| {
        outcome.assert_story(&["plugged in", "afresh", "trained in full", "traffic moves"]);
        let plugged_in = outcome.times("plugged in")[0];
        assert!(outcome.times("at A, cause").iter().all(|&time| time < plugged_in));
        assert!(outcome.times("retrained fast").is_empty() && outcome.0["active_path"] == "working");
    }
}

#[test]
fn a_blip_on_a_degraded_path_neither_clears_it_nor_leaves_it_slow() {
    let outcome = Outcome::of_text(
        "duration = '14.5d'\nsample = '3h'\nfault = [
            { kind = 'fibre', at = '2d', rise = '5d', lasts = '3d', severity = 1.2 },
            { kind = 'cut', at = '8d', lasts = '2h' }]",
    );
    outcome.assert_intact();
    let cleaned_at = outcome.times("is clean")[0];
    assert!(outcome.times("healthy again").iter().all(|&time| time > cleaned_at));
    assert!(outcome.times("rate drops").last() < outcome.times("back to 400").last());
}

#[test]
fn a_warning_that_was_withdrawn_earns_no_credit() {
    let outcome = Outcome::of_text(
        "duration = '9d'\nsample = '4h'\nfault = [
            { kind = 'cut', at = '1d', lasts = '4h' },
            { kind = 'laser', end = 'a', at = '6d', rise = '2d', severity = 1.2 }]",
    );
    assert!(outcome.0["cause"] == "laser" && outcome.number("warned_hours_ahead") < 48.0);
}

#[test]
fn a_withdrawal_on_the_other_path_leaves_the_cause() {
    let outcome = Outcome::of_text(
        "duration = '24d'\nsample = '6h'\nfault = [
            { kind = 'supply', path = 'standby', at = '3d', rise = '1d', severity = 0.8 },
            { kind = 'cooling', at = '7d', rise = '1d', lasts = '1d', severity = 0.5 },
            { kind = 'fibre', at = '20d', rise = '1d', severity = 0.5 }]",
    );
    outcome.assert_story(&["cause supply", "cause cooling", "withdraws", "cause fibre"]);
    assert_eq!(outcome.0["cause"], "supply");
}

#[test]
fn a_fault_on_the_other_path_does_not_explain_errors() {
    let outcome = Outcome::of_text(
        "duration = '11d'\nsample = '4h'\nfault = [
            { kind = 'signal', at = '3d', rise = '2d', severity = 1.1 },
            { kind = 'cooling', path = 'standby', at = '8d', rise = '1d', severity = 0.5 }]",
    );
    outcome.assert_story(&["cause signal", "cause cooling"]);
    assert_eq!(outcome.0["cause"], "signal");
}

#[test]
fn the_tour_tells_its_story_in_order_and_draws_it() {
    let folder = tempfile::tempdir().unwrap();
    let svg = folder.path().join("tour.svg");
    let ended = run(PROTECTED_LINK, &format!("--svg {}", svg.display()), "");
    let steps = [
        "UDP loopback",
        "gather dirt",
        "cause fibre",
        "FEC strengthens",
        "rate drops",
        "backup",
        "traffic moves",
        "is cut",
        "arrived intact",
    ];
    steps.iter().fold(ended.text(), |rest, step| rest.split_once(step).expect(step).1);
    let picture = std::fs::read_to_string(svg).unwrap();
    for label in ["Power", "BER", "LHI", "Goodput", "switch", "days"] {
        assert!(picture.contains(label), "{label}");
    }
}

#[test]
fn a_seed_gives_the_same_run_each_time() {
    let [first, again, other] =
        [1, 1, 2].map(|seed| Outcome::of(&format!("both-paths --seed {seed}")).0);
    assert!(first == again && first["timeline"] != other["timeline"]);
}

#[test]
fn reflective_memory_survives_too() {
    let outcome = Outcome::of("both-paths --traffic rm");
    outcome.assert_intact();
    assert!(outcome.0["transport_replays"].is_null());
}

#[test]
fn without_failover_a_cut_loses_data_and_without_retry_ttp_must_replay() {
    let alone = Outcome::of("cut --without failover");
    assert!(alone.number("lost") > 0.0 && alone.0["switches"] == 0);
    assert!(alone.number("longest_gap_ms") > 300.0);
    let bare = Outcome::of("cut --without retry");
    assert!(bare.0["lost"] == 0 && bare.0["link_replays"] == 0);
    assert!(bare.number("transport_replays") > 0.0 && bare.number("frames_lost") > 0.0);
}

#[test]
fn without_health_nothing_warns_and_fec_fails_first() {
    let outcome = Outcome::of("attenuation --without health");
    outcome.assert_intact();
    assert!(outcome.0["cause"].is_null() && outcome.0["warned_hours_ahead"].is_null());
    outcome.assert_story(&["first uncorrectable", "traffic moves"]);
}

#[test]
fn without_fec_and_retry_frames_are_lost_as_arithmetic_says() {
    let outcome = Outcome::of("noise --without fec,retry --traffic rm");
    // Frames of 1,000 to 1,280 bytes, and a few short ones.
    let [least, most] = [900.0, 1280.0].map(|len| 1.0 - (1.0 - 2e-5_f64).powf(8.0 * len));
    let lost = outcome.number("frames_lost") / outcome.number("frames_sent");
    assert!((least..most).contains(&lost), "{lost}");
}
