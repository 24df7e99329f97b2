//! What every tool owes to input that is endless, too large or damaged.

use std::fs;
use std::process::Command;

use crate::support::*;

/// Runs a pipeline in which `$0` is the tool, with 1 GiB of address space.
#[cfg(target_os = "linux")]
fn capped(tool: &str, pipeline: &str) -> Ended {
    let script = format!("ulimit -v 1048576; {pipeline}");
    Process::start(Command::new("sh").args(["-c", &script, tool])).wait()
}

#[test]
#[cfg(target_os = "linux")]
fn too_little_memory_is_an_error_that_names_the_cause() {
    for (tool, pipeline, cause) in [
        (TTPCAT, "$0 listen --bind 127.0.0.1:0 --window 1GiB", "--window needs"),
        (FABRIC, "$0 run --workload incast --senders 3 --window 256MiB", "--window needs"),
    ] {
        capped(tool, pipeline).assert_failure(1, cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_endless_line_is_refused() {
    for (tool, args) in [(CMIS_DUMP, "-"), (LINK_SCORE, "-"), (FEC_TOOL, "predict")] {
        capped(tool, &format!("$0 {args} </dev/zero")).assert_failure(1, "standard input");
    }
}

#[test]
fn a_refused_command_leaves_files_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
    fs::write(&old, "precious").unwrap();
    for path in [&old, &new].map(|path| path.to_str().unwrap()) {
        ttpcat(&["loopback", "--out", path, "--pcap", "-"], b"").assert_failure(2, "--pcap");
        ttpcat(&["loopback", "--out", path, "--pcap", path], b"").assert_failure(1, "in use");
        run(FABRIC, &format!("run --workload incast --size 1TiB --svg {path}"), "")
            .assert_failure(2, "--size");
    }
    assert_eq!((fs::read_to_string(old).unwrap().as_str(), new.exists()), ("precious", false));
}

#[test]
fn a_spoilt_first_count_is_not_taken_for_a_title() {
    let slips = ["5455754l23", "5455754123*", "5,455,75x", "545x754", "5455754 x", "p1024"];
    let others =
        ["about 5455754", "５４５５", "N/A", "#N/A", "#DIV/0!", "#####", "0,N/A", "inf", "\"\""];
    for first in slips.into_iter().chain(others) {
        fec_tool("predict", &format!("{first}\n2969563\n1200\n3\n")).assert_failure(1, "line 1");
    }
    for title in [
        "400G",
        "2026-01-05",
        "Ethernet1024",
        "count",
        "#counts",
        "1/1024",
        "p1024\ncount",
        "Port 1024\n\"\"\ncount\n\"\",\"\"",
    ] {
        let report = fec_tool("predict --json", &format!("{title}\n900000\n90\n9\n")).json();
        assert_eq!(report["codewords"], 900_099, "{title}");
    }
    let named = fec_tool("predict --json", "p1024\nBIN0 900000\nBIN1 90\nBIN2 9\n").json();
    assert_eq!(named["codewords"], 900_099);
}

#[test]
fn a_dump_s_row_may_be_coloured_but_not_spoilt() {
    let sample = include_str!("../../../examples/samples/800g-dr8.txt");
    let (index, row) =
        sample.lines().enumerate().find(|(_, row)| row.contains("00000010")).unwrap();
    let dump = |changed: String| run(CMIS_DUMP, "- --json", &sample.replacen(row, &changed, 1));
    assert_eq!(dump(format!("\x1b[32m{row}\x1b[0m")).json(), dump(row.into()).json());
    dump(row.replace("00000010", "0000001O")).assert_failure(1, &format!("line {}", index + 1));
}

#[test]
fn json_carries_no_raw_control_character() {
    let name = "a\u{9b}\u{7f}\u{202e}";
    let ended =
        run(LINK_SCORE, "- --json", &format!("time,link,rx_power_dbm\n1767225600,{name},-3\n"));
    assert!(ended.text().contains(r"a\u009b\u007f\u202e"));
    assert_eq!(ended.json()["links"][0]["link"], name);
}
