//! `cmis-ctl`, on the emulator and on files in optoe's layout.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{CMIS_CTL, CMIS_DUMP, Ended, Process, random_bytes, run};

pub const ZR: &str = "../examples/samples/400g-zr.txt";
pub const DR8: &str = "../examples/samples/800g-dr8.txt";

fn zr(args: &str, answer: &str) -> Ended {
    run(CMIS_CTL, &format!("--emulate {ZR} {args}"), answer)
}

/// A sample in the layout of the driver's file.
pub fn write_eeprom(sample: &str, path: &Path) -> Vec<u8> {
    let image = cmis::Image::from_text(&std::fs::read_to_string(sample).unwrap(), None).unwrap();
    let pages = [(cmis::Page::Lower, 0)]
        .into_iter()
        .chain((0..=255).map(|number| (cmis::Page::upper(number), 128)));
    let bytes = pages.flat_map(|(page, offset)| {
        cmis::Memory::bytes(&image, page, offset, 128).unwrap_or(&[0; 128])
    });
    let bytes = Vec::from_iter(bytes.copied());
    std::fs::write(path, &bytes).unwrap();
    bytes
}

#[test]
fn show_and_dump_give_what_the_sample_holds_and_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let eeprom = folder.path().join("eeprom");
    for sample in [ZR, DR8] {
        let bytes = write_eeprom(sample, &eeprom);
        let expected = run(CMIS_DUMP, sample, "");
        for device in [format!("--emulate {sample}"), format!("--optoe {}", eeprom.display())] {
            assert_eq!(run(CMIS_CTL, &format!("{device} show"), "").text(), expected.text());
            let dump = run(CMIS_CTL, &format!("dump {device}"), "");
            assert_eq!(run(CMIS_DUMP, "-", dump.text()).text(), expected.text());
        }
        assert!(std::fs::read(&eeprom).unwrap() == bytes);
    }
    assert!(zr("show", "").text().contains("laser        193.1 THz"));
    assert_eq!(zr("show --json", "").json()["temperature_c"], json!(58.5));
}

#[test]
fn watch_tells_of_a_flag_once_and_prints_json_lines() {
    let watched = run(CMIS_CTL, &format!("--emulate {DR8} watch --interval 50ms --count 2"), "");
    let lines = Vec::from_iter(watched.text().lines());
    assert!(lines[0].ends_with("found: MADE UP, SAMPLE-800G-DR8, 0000001"), "{lines:?}");
    assert!(
        lines[1].contains("dark")
            && lines[1].contains("lane 8: RX_LOS")
            && !lines[2].contains("RX_LOS")
    );

    let watched = zr("watch --count 1 --json", "");
    let last: serde_json::Value =
        serde_json::from_str(watched.text().lines().last().unwrap()).unwrap();
    assert_eq!((&last["event"], &last["temperature_c"]), (&json!("readings"), &json!(58.5)));
}

#[test]
fn what_interrupts_traffic_asks_first_and_writes_nothing_without_a_yes() {
    let folder = tempfile::tempdir().unwrap();
    let eeprom = folder.path().join("eeprom");
    let bytes = write_eeprom(ZR, &eeprom);
    let update = format!("firmware update {DR8}");
    for command in [
        "bring-up 400G",
        "tune --frequency 193.7",
        "loopback host-input",
        "prbs",
        &update,
        "firmware run",
    ] {
        for answer in ["", "\n", "no\n"] {
            let ended = run(CMIS_CTL, &format!("--optoe {} {command}", eeprom.display()), answer);
            assert_eq!(ended.code, Some(1));
            assert!(
                ended.stderr.contains("interrupts traffic")
                    && ended.stderr.contains("nothing was changed")
            );
        }
        assert!(std::fs::read(&eeprom).unwrap() == bytes, "{command}");
    }
    let ended = run(CMIS_CTL, &format!("--optoe {} loopback media-input", eeprom.display()), "Y\n");
    assert_eq!(ended.text(), "on: media-input\n");
    assert_eq!(std::fs::read(&eeprom).unwrap()[0x13 * 128 + 180..][..4], [0, 1, 0, 0]);
    run(CMIS_CTL, &format!("--optoe {} loopback off", eeprom.display()), "").assert_success();
    assert!(std::fs::read(&eeprom).unwrap() == bytes);
}

#[test]
fn each_command_says_what_it_has_done() {
    let up = run(CMIS_CTL, &format!("--emulate {DR8} bring-up 2x400G --yes"), "");
    assert!(up.text().starts_with("up with application 2: 400GAUI-4"), "{}", up.text());
    for frequency in ["193.7THz", "193700ghz", "193700000", "193.7"] {
        let tuned = zr(&format!("tune --frequency {frequency} --power -9.5dBm -y"), "");
        assert_eq!(tuned.text(), "frequency set to 193.7 THz\npower set to -9.5 dBm\n");
    }
    // The emulator counts 10 errors in 10⁹ bits.
    let counted = zr("prbs --side host --lanes 2,7-8 --pattern PRBS-31 -y", "");
    let rows = Vec::from_iter(
        counted
            .text()
            .lines()
            .skip(1)
            .map(|row| (&row[..1], row.ends_with("e-9") || row.ends_with("1.00e-8"))),
    );
    assert_eq!(rows, [("2", true), ("7", true), ("8", true)], "{}", counted.text());
    assert_eq!(zr("prbs -y", "").text().lines().count(), 2);
}

#[test]
fn firmware_is_listed_and_updated() {
    let image = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&image, random_bytes(100_000)).unwrap();
    let image = image.path().display();
    assert_eq!(zr("firmware", "").text(), "2.7.0 in bank A (emulated): running, committed\n");
    assert!(
        zr(&format!("firmware download {image}"), "")
            .text()
            .ends_with("2.8.0 in bank B (emulated): spare\n")
    );
    assert_eq!(
        zr(&format!("firmware update {image}"), "yes\n").text(),
        "2.7.0 in bank A (emulated): spare\n2.8.0 in bank B (emulated): running, committed\n\
         the module has restarted, and needs bring-up\n"
    );
    assert_eq!(run(CMIS_CTL, &format!("--emulate {DR8} firmware"), "").text(), "1.4: running\n");
}

#[test]
fn a_test_that_is_interrupted_turns_its_pattern_off() {
    let folder = tempfile::tempdir().unwrap();
    let eeprom = folder.path().join("eeprom");
    write_eeprom(ZR, &eeprom);
    let enabled = || std::fs::read(&eeprom).unwrap()[0x13 * 128 + 152];
    let args = ["prbs", "--send-only", "--duration", "1h", "-y", "--optoe"];
    let process = Process::start(Command::new(CMIS_CTL).args(args).arg(&eeprom));
    assert!((0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        enabled() == 1
    }));
    // A terminal that goes away sends two.
    process.signal("HUP");
    process.signal("HUP");
    process.wait().assert_success();
    assert_eq!(enabled(), 0);

    let mut bytes = std::fs::read(&eeprom).unwrap();
    let clean = bytes.clone();
    bytes[0x13 * 128 + 144] = 0xff;
    std::fs::write(&eeprom, bytes).unwrap();
    run(CMIS_CTL, &format!("--optoe {} prbs --stop", eeprom.display()), "").assert_success();
    assert!(std::fs::read(&eeprom).unwrap() == clean);
}

#[test]
fn bad_input_is_named() {
    for (args, code, cause) in [
        ("tune", 2, "--frequency"),
        ("tune --frequency 1550", 2, "such as 193.7THz"),
        ("tune --frequency 200THz -y", 1, "does not offer"),
        ("tune --power -9 --lane 2", 1, "no media lane 2"),
        ("loopback host-input --lanes 0", 2, "from 1"),
        ("loopback host-input --lanes 9", 1, "only 8 lanes"),
        ("prbs --pattern ssprq -y", 1, "cannot send that pattern"),
        ("bring-up 800G -y", 1, "it has 1 (400GAUI-8"),
        ("firmware update no-such-file", 1, "cannot read no-such-file"),
        ("firmware update /dev/null", 1, "is empty"),
        ("firmware run -y", 1, "no valid image"),
        ("show --i2c /dev/null", 2, "--i2c"),
    ] {
        let ended = zr(args, "");
        assert_eq!(ended.code, Some(code), "{args}");
        assert!(ended.stderr.lines().last().unwrap().contains(cause), "{args}: {}", ended.stderr);
    }
    run(CMIS_CTL, "show", "").assert_failure(2, "give one of");
    run(CMIS_CTL, "--interface lo bring-up 400G", "").assert_failure(2, "can only read");
    run(CMIS_CTL, "--optoe no-such-file show", "").assert_failure(1, "cannot open no-such-file");
}

#[test]
fn pages_that_cannot_be_read_and_joined_dumps_are_named_so() {
    let folder = tempfile::tempdir().unwrap();
    let eeprom = folder.path().join("eeprom");
    let [one, other] = [ZR, DR8].map(|sample| write_eeprom(sample, &eeprom)[..256].to_vec());
    std::fs::write(&eeprom, &one).unwrap();
    run(CMIS_CTL, &format!("--optoe {} loopback off", eeprom.display()), "")
        .assert_failure(1, "dev_class");
    for second in [&one, &other] {
        std::fs::write(&eeprom, [&one[..], second].concat()).unwrap();
        run(CMIS_DUMP, eeprom.to_str().unwrap(), "").assert_failure(1, "a second dump");
    }
}
