//! `ttpcat loopback`, and the command line's errors.

use std::fs;

use pcap_file::pcap::PcapReader;

use crate::support::*;

#[test]
fn a_file_survives_every_fault() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    let data = random_bytes(1_000_000);
    let faults = ["--loss", "2%", "--reorder", "0.02", "--duplicate", "2%", "--seed", "5"];
    let ended = ttpcat(
        &[&["loopback", "-", "--json", "--out", out.to_str().unwrap()], &faults[..]].concat(),
        &data,
    );
    ended.assert_success();

    assert!(fs::read(out).unwrap() == data);
    let json: serde_json::Value = serde_json::from_slice(&ended.stdout).unwrap();
    assert_eq!((&json["bytes"], &json["intact"]), (&1_000_000.into(), &true.into()));
    let [sent, replayed] =
        ["frames_sent", "frames_replayed"].map(|key| json[key].as_u64().unwrap());
    assert!(replayed > 0 && sent - replayed > 1_000_000 / 1008);
    assert!(json["seconds"].as_f64().unwrap() > 0.0);
}

#[test]
fn the_capture_holds_each_byte_of_awkward_sizes() {
    let folder = tempfile::tempdir().unwrap();
    let pcap = folder.path().join("pcap");
    for size in [0, 4, 1008, 1009, 1011, 1012, 122_881] {
        ttpcat(&["loopback", "--size", &size.to_string(), "--pcap", pcap.to_str().unwrap()], &[])
            .assert_success();

        let mut reader = PcapReader::new(fs::File::open(&pcap).unwrap()).unwrap();
        let mut lengths = std::collections::BTreeMap::new();
        while let Some(packet) = reader.next_packet() {
            let packet = packet.unwrap();
            let frame = packet.data();
            assert_eq!(frame[34..38], [1, 164, 1, 164], "both ports are 420");
            if frame[42] == 6 {
                let udp_len = u16::from_be_bytes([frame[38], frame[39]]);
                lengths.insert(frame[52..56].to_vec(), usize::from(udp_len) - 8 - 18);
            }
        }
        assert_eq!(lengths.values().sum::<usize>(), size);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_lags_behind_the_sender_is_not_cut_off() {
    let process = Process::ttpcat(&["loopback", "--size", "4MB", "--out", "/dev/stdout"]);
    std::thread::sleep(std::time::Duration::from_millis(500));
    let ended = process.wait();
    ended.assert_success();
    assert!(ended.stdout.len() > 4_000_000);
}

#[test]
fn total_loss_is_a_failure() {
    let ended = ttpcat(&["loopback", "--size", "1KiB", "--loss", "100%", "--json"], &[]);
    ended.assert_failure(1, "got no answer");
    let json: serde_json::Value = serde_json::from_slice(&ended.stdout).unwrap();
    assert_eq!(json["intact"], false);
}

#[test]
fn the_input_is_never_overwritten() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "precious").unwrap();
    let path = file.path().to_str().unwrap();
    for flag in ["--out", "--pcap"] {
        ttpcat(&["loopback", path, flag, path], &[]).assert_failure(1, flag);
    }
    assert_eq!(fs::read(&file).unwrap(), b"precious");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named() {
    ttpcat(&["loopback", "--out", "/dev/full"], &[]).assert_failure(1, "cannot write /dev/full");
}

#[test]
fn errors_are_one_line_with_the_cause() {
    let cases: [(&[&str], _, _); 11] = [
        (&["loopback", "--loss", "150%"], 2, "--loss"),
        (&["loopback", "--loss", "NaN"], 2, "--loss"),
        (&["loopback", "--size", "lots"], 2, "--size"),
        (&["loopback", "file", "--size", "1"], 2, "--size"),
        (&["send"], 2, "--peer"),
        (&["loopback", "--out", "-"], 2, "--out"),
        (&["loopback", "--size", "99999999999GiB"], 2, "--size"),
        (&["listen", "--interface", "lo", "--encap", "udp"], 2, "--encap"),
        (&["send", "--peer", "127.0.0.1:9", "--vc", "3"], 2, "--vc"),
        (&["listen", "--node", "16777216"], 2, "--node"),
        (&["loopback", "no\x1bsuch"], 1, r"cannot open no\u{1b}such"),
    ];
    for (args, code, cause) in cases {
        ttpcat(args, &[]).assert_failure(code, cause);
    }
}
