//! `link-exporter` as a process.

use std::io::{BufRead, BufReader};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::cmis_ctl::{DR8, ZR, write_eeprom};
use crate::support::{LINK_EXPORTER, Process, run};

pub struct Exporter {
    pub process: Process,
    pub address: String,
}

pub fn get(url: &str, query: &[(&str, &str)]) -> Option<String> {
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    agent.get(url).query_pairs(query.iter().copied()).call().ok()?.body_mut().read_to_string().ok()
}

#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "it never came to be");
        std::thread::sleep(Duration::from_millis(50));
    }
}

impl Exporter {
    pub fn start(args: &str) -> Self {
        let common = ["--listen", "127.0.0.1:0", "--interval", "100ms"];
        let mut process =
            Process::start(Command::new(LINK_EXPORTER).args(common).args(args.split_whitespace()));
        let lines = BufReader::with_capacity(1, process.0.stderr.as_mut().unwrap()).lines();
        let address = lines
            .map(Result::unwrap)
            .find_map(|line| Some(line.strip_prefix("listening on ")?.to_owned()))
            .unwrap();
        Self { process, address }
    }

    pub fn page(&self, path: &str) -> String {
        get(&format!("http://{}{path}", self.address), &[]).unwrap()
    }

    /// The value of the first sample that starts so.
    pub fn value(&self, start: &str) -> Option<f64> {
        self.page("/metrics")
            .lines()
            .find(|line| line.starts_with(start))?
            .rsplit(' ')
            .next()?
            .parse()
            .ok()
    }

    #[track_caller]
    pub fn await_value(&self, start: &str, holds: impl Fn(f64) -> bool) -> f64 {
        eventually(|| self.value(start).filter(|&value| holds(value)))
    }
}

#[test]
fn the_demo_has_each_planted_fault_with_its_cause_and_the_worst_first() {
    let exporter = Exporter::start("--demo");
    for sample in [
        r#"link_health_cause{port="Ethernet8",cause="fibre""#,
        r#"link_health_cause{port="Ethernet16",cause="laser""#,
        r#"link_health_cause{port="Ethernet24",cause="cooling""#,
        r#"link_health_cause{port="Ethernet40",cause="signal",check="flapping""#,
        r#"link_health_cause{port="Ethernet48",cause="unknown",check="past_outage""#,
        r#"link_health_status{port="Ethernet56",status="stale"}"#,
        r#"link_health_status{port="Ethernet64",status="disabled"}"#,
        r#"link_health_status{port="Ethernet72",status="never_lit"}"#,
        r#"link_health_status{port="Ethernet80",status="copper"}"#,
    ] {
        assert_eq!(exporter.value(sample), Some(1.0), "{sample}");
    }
    let score = |port, lane| {
        exporter.value(&format!(r#"link_health_score{{port="Ethernet{port}",lane="{lane}"}}"#))
    };
    assert!(score(8, 3).unwrap() < 70.0 && score(0, 8).unwrap() >= 90.0 && score(64, 1).is_none());
    assert_eq!(
        exporter.page("/").split("<th scope=row>").nth(1).unwrap().split('<').next(),
        Some("Ethernet8")
    );
}

#[test]
fn modules_are_read_past_one_that_hangs_and_their_text_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let [dr8, zr, hung] = ["dr8", "zr", "hung"].map(|name| folder.path().join(name));
    let mut bytes = write_eeprom(DR8, &dr8);
    bytes[129..137].copy_from_slice(b"<i>\"\\\n&x");
    std::fs::write(&dr8, &bytes).unwrap();
    write_eeprom(ZR, &zr);
    assert!(Command::new("mkfifo").arg(&hung).status().unwrap().success());
    let exporter = Exporter::start(&format!(
        "--optoe a={} b={} c={}",
        hung.display(),
        dr8.display(),
        zr.display()
    ));

    // The sample has 0.2089 mW on lane 3, and no light on lane 8.
    assert!(
        (exporter.await_value(r#"link_rx_power_dbm{port="b",lane="3"}"#, |_| true) + 6.80).abs()
            < 0.01
    );
    exporter.await_value(r#"link_health_score{port="b",lane="8"}"#, |score| score == 0.0);
    exporter.await_value(r#"link_health_score{port="c",lane="1"}"#, |score| score == 100.0);
    assert_eq!(exporter.value(r#"link_tx_bias_amperes{port="c",lane="1"}"#), Some(0.07));
    assert_eq!(
        exporter.value(r#"link_temperature_limit_celsius{port="c",limit="high_alarm"}"#),
        Some(80.0)
    );
    assert_eq!(exporter.value(r#"link_health_status{port="a",status="unjudged"}"#), Some(1.0));
    assert_eq!(exporter.value(r#"link_module_info{port="b",vendor="<i>\"\\\\x0a&x""#), Some(1.0));
    assert!(exporter.page("/").contains(r"&lt;i&gt;&quot;\\x0a&amp;x"));

    std::fs::write(&zr, []).unwrap();
    exporter.await_value(r#"link_exporter_port_up{port="c"}"#, |up| up == 0.0);
    assert_eq!(exporter.value(r#"link_rx_power_dbm{port="c""#), None);
    assert!(std::fs::read(&dr8).unwrap() == bytes);
}

#[test]
fn the_state_outlives_a_kill_and_a_failed_save_and_damage_is_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("link-exporter.state");
    let args =
        format!("--demo --demo-ports 2 --save-interval 50ms --state {}", folder.path().display());
    let has_saved = |exporter: &Exporter| {
        exporter.await_value("link_exporter_last_save_timestamp_seconds", |_| true)
    };
    let first = Exporter::start(&args);
    has_saved(&first);
    run(LINK_EXPORTER, &args, "").assert_failure(1, "another link-exporter");
    drop(first);

    // With one port, the other is known only from the state. Each save now finds the disk full.
    let saved = std::fs::read(&state).unwrap();
    let draft = state.with_extension("state.new");
    _ = std::fs::remove_file(&draft);
    std::fs::create_dir(&draft).unwrap();
    let second = Exporter::start(&args.replace("ports 2", "ports 1"));
    assert_eq!(second.value(r#"link_health_cause{port="Ethernet8",cause="fibre""#), Some(1.0));
    second.await_value("link_exporter_save_errors_total", |count| count > 1.0);
    assert!(second.page("/").contains("cannot save") && std::fs::read(&state).unwrap() == saved);
    drop(second);
    std::fs::remove_dir(&draft).unwrap();

    std::fs::write(&state, &saved[..saved.len() / 2]).unwrap();
    let third = Exporter::start(&args);
    assert_eq!(third.value("link_exporter_state_damaged"), Some(1.0));
    assert_eq!(
        std::fs::read(state.with_extension("state.damaged-1")).unwrap().len(),
        saved.len() / 2
    );
    has_saved(&third);
}

#[test]
fn a_port_can_be_marked_as_serviced_and_the_state_is_saved_at_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let state = format!("--state {}", folder.path().display());
    let exporter = Exporter::start(&format!("--demo {state}"));
    assert_eq!(exporter.value(r#"link_health_outages{port="Ethernet40"}"#), Some(5.0));
    run(LINK_EXPORTER, &format!("--serviced Ethernet41 {state}"), "")
        .assert_failure(1, "no port Ethernet41");
    run(LINK_EXPORTER, &format!("--serviced Ethernet40 {state}"), "").assert_success();
    assert_eq!(exporter.value(r#"link_health_outages{port="Ethernet40"}"#), Some(0.0));

    let file = folder.path().join("link-exporter.state");
    eventually(|| std::fs::remove_file(&file).ok());
    exporter.process.signal("TERM");
    exporter.process.wait();
    assert!(file.exists());
}

#[test]
fn bad_usage_is_named() {
    for (args, code, cause) in [
        ("--listen 127.0.0.1:0", 2, "--demo"),
        ("--demo --ethtool", 2, "--ethtool"),
        ("--optoe eeprom", 2, "NAME=FILE"),
        ("--listen 127.0.0.1:0 --optoe a=/dev/null a=/dev/null", 2, "twice"),
        ("--listen 127.0.0.1:0 --optoe a=no-such-file", 1, "no-such-file"),
        ("--listen 127.0.0.1:0 --sonic localhost", 2, "redis://"),
    ] {
        run(LINK_EXPORTER, args, "").assert_failure(code, cause);
    }
}
