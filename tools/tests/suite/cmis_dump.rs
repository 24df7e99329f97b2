//! `cmis-dump`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{CMIS_DUMP, Ended, Process};

const SAMPLE: &str = include_str!("../../../examples/samples/800g-dr8.txt");

fn cmis_dump(args: &str, input: &[u8]) -> Ended {
    Process::start(Command::new(CMIS_DUMP).args(args.split(' '))).finish_with(input).join().unwrap()
}

fn json(args: &str, input: &[u8]) -> Value {
    serde_json::from_str(cmis_dump(&format!("{args} --json"), input).text()).unwrap()
}

/// An operator's file, of the sample's module.
fn case(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/cmis-dump/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// One key of each line of JSON.
fn column(ended: &Ended, key: &str) -> Value {
    let lines = str::from_utf8(&ended.stdout).unwrap().lines();
    lines.map(|line| serde_json::from_str::<Value>(line).unwrap()[key].clone()).collect()
}

#[test]
fn each_run_of_one_module_has_its_own_report() {
    let input = case("04-same-module-twice.txt");
    let ended = cmis_dump("- --json", &input);
    // Bytes 14 and 15 are 3440h and 5040h, in 1/256 °C.
    assert_eq!(column(&ended, "temperature_c"), json!([52.25, 80.25]));
    assert_eq!(column(&ended, "run"), json!([1, 2]));
    assert!(cmis_dump("-", &input).text().contains("== Ethernet8, run 2 of 2, from line 52 =="));
    cmis_dump("- --trace", &input).assert_failure(1, "line 52: a second module or run");
}

#[test]
fn each_port_has_its_own_report_and_an_empty_cage_hides_none() {
    let cage = format!("EEPROM hexdump for port Ethernet4\n00000000 {}\n", "ff ".repeat(16));
    let ended = cmis_dump("- --json", &[cage.into_bytes(), case("25-two-ports.txt")].concat());
    assert_eq!(column(&ended, "port"), json!(["Ethernet0", "Ethernet8"]));
    assert_eq!(column(&ended, "serial"), json!(["0000001", "0000002"]));
    assert_eq!(ended.code, Some(1));
    assert!(ended.stderr.contains("Ethernet4, from line 1: no module"));
    assert_eq!(json("-", SAMPLE.as_bytes()).get("port"), None);
}

#[test]
fn a_ports_name_cannot_drive_the_terminal_or_a_shell() {
    let rows = String::from_utf8(case("23-ethtool-cmis-768.txt")).unwrap();
    let input = format!("ethtool -m a\x07\u{202e} hex on\n{rows}ethtool -m b hex on\n{rows}");
    for args in ["-", "- --json"] {
        assert!(!cmis_dump(args, input.as_bytes()).text().contains(['\x07', '\u{202e}']));
    }
    assert!(cmis_dump("-", input.as_bytes()).text().contains("ethtool -m DEV hex on page"));
}

#[test]
fn an_upper_page_alone_gives_no_monitors() {
    let report = json("-", &case("06-upper-page-only.bin"));
    assert_eq!([&report["vendor"], &report["captured"]], [&json!("MADE UP"), &json!(["00h"])]);
    assert_eq!([report.get("temperature_c"), report.get("module_state")], [None, None]);
    let lanes_off = [&[0x11; 4][..], &[0; 124]].concat();
    cmis_dump("-", &lanes_off).assert_failure(1, "do not look like a lower page");
}

#[test]
fn ethtools_user_is_told_what_to_run() {
    let input = [b"# ethtool -m swp1 hex on\n".to_vec(), case("23-ethtool-cmis-768.txt")].concat();
    let ended = cmis_dump("-", &input);
    for page in ["0x01", "0x02", "0x11"] {
        let command = format!("ethtool -m swp1 hex on page {page} offset 128 length 128");
        assert!(ended.text().contains(&command));
    }
    cmis_dump("-", &case("26-ethtool-decoded.txt")).assert_failure(1, "add `hex on`");
}

#[test]
fn mlxlinks_dump_is_decoded() {
    let report = json("-", &case("24-mlxlink-dump.txt"));
    assert_eq!([&report["vendor"], &report["temperature_c"]], [&json!("MADE UP"), &json!(52.25)]);
}

#[test]
fn a_vendors_identifier_is_decoded_by_the_standard_that_is_given() {
    let mut dump = case("27-cpo-identifier-80.bin");
    assert_eq!(json("- --spec cmis", &dump)["temperature_c"], json!(52.25));
    dump[0] = 0x91;
    cmis_dump("-", &dump).assert_failure(1, "--spec");

    let mut sfp = [0; 384];
    sfp[0] = 0x91;
    sfp[92] = 0x60;
    sfp[256 + 96] = 35;
    let report = json("- --spec sff8472", &sfp);
    assert_eq!([&report["identifier"], &report["temperature_c"]], [&json!(0x91), &json!(35.0)]);
}

#[test]
fn the_report_marks_what_is_past_its_limits() {
    let ended = cmis_dump("-", SAMPLE.as_bytes());
    let lane = |number: &str| ended.text().lines().find(|line| line.starts_with(number)).unwrap();
    assert!(lane("3 ").ends_with("-6.80 dBm low warning") && lane("4 ").ends_with("0.30 dBm"));
    assert!(lane("8 ").contains("no light LOW ALARM") && lane("8 ").ends_with("RX_LOS"));
}

#[test]
fn json_tells_dark_from_unsupported_from_not_captured() {
    let mut dump = [0; 256];
    (dump[0], dump[22], dump[37], dump[148], dump[149]) = (0x11, 35, 100, 0x1b, 0xbe);
    let report = json("-", &dump);
    assert_eq!([&report["temperature_c"], &report["vendor"]], [&json!(35.0), &json!(r"\x1b\xbe")]);
    assert_eq!(
        [&report["rx_power_mw"], &report["tx_power_mw"]],
        [&json!([0.0, 0.01, 0.0, 0.0]), &json!([null, null, null, null])]
    );
    assert_eq!(report.get("thresholds"), None);
    assert_eq!(json("-", SAMPLE.as_bytes())["vdm"][0], json!([1, 5, 0, 22.5]));
}

#[test]
fn a_trace_shows_the_bring_up() {
    let ended = cmis_dump("- --trace --ports 2x400G", SAMPLE.as_bytes());
    assert!(ended.text().contains("10:145     write 20 20 20 20 28 28 28 28"));
    assert!(ended.text().ends_with("BringUp(Ok(Some(2)))\nbus rules broken: 0\n"));
    cmis_dump("- --trace --ports 200G", SAMPLE.as_bytes()).assert_failure(1, "no application");
    cmis_dump("- --trace --ports fast", b"").assert_failure(2, "2x400G");
}

#[test]
fn what_is_no_dump_is_refused_with_its_cause() {
    let upper_page = format!("0x0080: {}", "44 ".repeat(16));
    for (input, cause) in [
        (&b""[..], "is empty"),
        (b"Dear all,\n", "no rows of hex"),
        (&[0xff; 256], "no module"),
        (b"\x7fELF\0", "identifier 7Fh"),
        (upper_page.as_bytes(), "give --page"),
        (&vec![0x18; 13 << 20], "over 12 MiB"),
    ] {
        cmis_dump("-", input).assert_failure(1, cause);
    }
    assert_eq!(json("- --page 11h", upper_page.as_bytes())["captured"], json!(["11h"]));
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn every_reference_dump_is_reported_traced_and_given_as_json() {
    let folder =
        std::env::var("REFERENCE_DATA").expect("REFERENCE_DATA names the folder") + "/cmis/dumps";
    let paths = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().path().display().to_string());
    let dumps =
        Vec::from_iter(paths.filter(|path| path.ends_with(".bin") || path.ends_with(".txt")));
    assert_eq!(dumps.len(), 30);
    for path in dumps {
        let (bytes, name) = (std::fs::read(&path).unwrap(), path.rsplit('/').next().unwrap());
        let expected =
            std::fs::read(format!("{folder}/{}.json", name.split('.').next().unwrap())).unwrap();
        let (ours, expected): (_, Value) =
            (json("-", &bytes), serde_json::from_slice(&expected).unwrap());
        for key in [
            "/vendor",
            "/part",
            "/serial",
            "/temperature_c",
            "/voltage_v",
            "/tx_bias_ma/0",
            "/tx_power_mw/0",
            "/rx_power_mw/3",
            "/thresholds/voltage_v/1",
        ] {
            let Some(expected) = expected.pointer(key) else { continue };
            let ours = ours.pointer(key).unwrap_or_else(|| panic!("{name} lacks {key}"));
            assert!(
                ours == expected
                    || (ours.as_f64().unwrap() - expected.as_f64().unwrap()).abs() <= 0.001,
                "{name} {key}"
            );
        }
        assert!(cmis_dump("-", &bytes).text().contains(expected["vendor"].as_str().unwrap()));
        assert!(cmis_dump("- --trace", &bytes).text().ends_with("bus rules broken: 0\n"), "{name}");
    }
}
