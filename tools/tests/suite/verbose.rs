//! `--verbose` adds the crates' traces to standard error, and changes nothing else.

use std::io::{BufRead, BufReader};
use std::process::Command;
use std::time::Duration;

use pcap_file::pcap::{PcapPacket, PcapWriter};

use crate::support::*;

const DUMP: &str = "../examples/samples/800g-dr8.txt";

/// Returns the runs without and with the flag.
#[track_caller]
fn traced(tool: &str, args: &str, input: &str, crate_name: &str) -> [Ended; 2] {
    let [quiet, verbose] =
        ["", "--verbose"].map(|flag| run(tool, &format!("{args} {flag}"), input));
    quiet.assert_success();
    verbose.assert_success();
    let count = |ended: &Ended| {
        ended.stderr.lines().filter(|line| line.starts_with(&format!("[{crate_name}::"))).count()
    };
    assert!(count(&quiet) == 0 && count(&verbose) > 0, "{args}: {}", verbose.stderr);
    assert!(!verbose.stderr.contains(|c: char| c.is_control() && c != '\n'));
    [quiet, verbose]
}

#[test]
fn traces_leave_the_output_as_it_was() {
    let mut pcap = tempfile::NamedTempFile::new().unwrap();
    let frame = PcapPacket::new(Duration::ZERO, 60, &[7; 60][..]).unwrap();
    PcapWriter::new(&mut pcap).unwrap().write_packet(&frame).unwrap();
    let lanes =
        fec_tool(&format!("pcs encode --rate 100g --period 64 {}", pcap.path().display()), "");
    for (tool, args, input, crate_name) in [
        (CMIS_DUMP, &*format!("{DUMP} --trace"), "", "cmis"),
        (CMIS_CTL, &format!("--emulate {DUMP} show"), "", "cmis"),
        (FABRIC, "run --workload incast --size 16KiB", "", "ttpoe"),
        (FEC_TOOL, "pcs decode --rate 100g --period 64", lanes.text(), "fec"),
        (LINK_SCORE, "../examples/samples/links.csv", "", "link_health"),
        (PROTECTED_LINK, "run --scenario -", "duration = \"20ms\"", "failover"),
        (REFLECT, "demo --nodes 4", "", "rm_proto"),
    ] {
        let [quiet, verbose] = traced(tool, args, input, crate_name);
        assert_eq!(quiet.text(), verbose.text());
    }
}

#[test]
fn each_trace_of_link_score_names_its_link() {
    let rows = "time,link,rx_power_dbm\n1769936400,good,-3\n1769936400,dim,-13\n";
    let [_, verbose] = traced(LINK_SCORE, "-", rows, "link_health");
    let about =
        |link| verbose.stderr.lines().filter(move |line| line.contains(&format!("] {link}: ")));
    assert_eq!(about("good").count() + about("dim").count(), verbose.stderr.lines().count());
    let is_low = |line: &str| line.contains("RxPowerLow");
    assert!(about("dim").any(is_low) && !about("good").any(is_low), "{}", verbose.stderr);

    let plot = tempfile::NamedTempFile::new().unwrap();
    let plotted = run(LINK_SCORE, &format!("- -v --svg {}", plot.path().display()), rows);
    assert_eq!(plotted.stderr, verbose.stderr);
}

#[test]
fn transfers_are_traced() {
    traced(TTPCAT, "loopback --size 64KiB", "", "ttpoe");
    traced(TWINPATH, "demo --size 4MiB", "", "failover");
}

#[test]
fn the_exporter_is_traced() {
    let args = ["-v", "--demo", "--listen", "127.0.0.1:0"];
    let mut exporter = Process::start(Command::new(LINK_EXPORTER).args(args));
    let mut lines = BufReader::new(exporter.0.stderr.take().unwrap()).lines();
    let trace = lines.find(|line| line.as_ref().unwrap().starts_with("[link_health::"));
    assert!(trace.unwrap().unwrap().contains("] Ethernet"));
}

#[test]
fn the_flag_may_come_before_the_subcommand() {
    assert!(ttpcat(&["-v", "loopback", "--size", "1KiB"], b"").stderr.contains("[ttpoe::"));
}
