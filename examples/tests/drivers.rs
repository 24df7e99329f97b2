//! The examples that are built on `scaleup-io`, as processes.

use std::process::Command;

/// Returns its standard output and its standard error.
fn run(program: &str, args: &[&str]) -> [String; 2] {
    let output = Command::new(program).args(args).env("RUST_BACKTRACE", "0").output().unwrap();
    let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{texts:?}");
    texts
}

/// The number before each occurrence of `unit`.
fn numbers_before(text: &str, unit: &str) -> Vec<f64> {
    let number = |(at, _)| text[..at].rsplit([' ', '\n']).next().unwrap().parse().unwrap();
    text.match_indices(unit).map(number).collect()
}

#[test]
fn four_processes_get_the_sum_with_few_payloads_resent_and_little_memory() {
    let [out, _] = run(env!("CARGO_BIN_EXE_ttp-all-reduce"), &["64"]);
    assert!(out.contains("every sum was right"), "{out}");
    let resent = numbers_before(&out, "% of payloads resent");
    assert!(resent.len() == 4 && resent.iter().all(|&percent| percent < 1.0), "{out}");
    if cfg!(target_os = "linux") {
        let peaks = numbers_before(&out, " kB");
        assert!(peaks.len() == 4 && peaks.iter().all(|&kib| kib < 80.0 * 1024.0), "{out}");
    }
}

#[test]
fn every_survivor_of_an_all_reduce_gets_an_error() {
    let [out, errors] = run(env!("CARGO_BIN_EXE_ttp-all-reduce"), &["64", "kill"]);
    assert!(out.contains("every survivor had an error"), "{out}");
    for rank in [0, 1, 3] {
        assert!(errors.contains(&format!("Error: rank {rank}")), "{errors}");
    }
}

#[test]
fn each_client_gets_its_messages_back() {
    let [out, errors] = run(env!("CARGO_BIN_EXE_ttp-echo"), &[]);
    assert_eq!(out.matches("5 messages and 5101501 bytes came back").count(), 3, "{out}");
    assert_eq!(errors, "");
}

#[test]
fn two_readers_see_no_mixed_cycle() {
    let [out, _] = run(env!("CARGO_BIN_EXE_rm-cycles"), &["500"]);
    assert_eq!(out.matches("of 500 cycles, none mixed; latency: median").count(), 2, "{out}");
}

#[test]
fn a_cut_path_loses_nothing() {
    let [out, _] = run(env!("CARGO_BIN_EXE_failover-cut"), &[]);
    assert!(out.contains("Switched to the standby path"), "{out}");
    assert!(out.contains("All 4194304 bytes arrived"), "{out}");
}
