//! `link-score` on files as operators have them. Those in `data/link-score` are made up.

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::link_score::{links, run};
use crate::support::{Ended, LINK_SCORE, Process};

fn case(number: &str) -> String {
    let paths =
        std::fs::read_dir("tests/data/link-score").unwrap().map(|entry| entry.unwrap().path());
    std::fs::read_to_string(
        { paths }
            .find(|path| path.file_name().unwrap().to_str().unwrap().starts_with(number))
            .unwrap(),
    )
    .unwrap()
}

/// Some keys of each link, in order.
fn view(args: &[&str], input: &str, keys: &[&str]) -> Value {
    links(args, input)
        .iter()
        .map(|link| keys.iter().map(|key| link[key].clone()).collect::<Value>())
        .collect()
}

fn score(args: &[&str]) -> Ended {
    Process::start(Command::new(LINK_SCORE).args(args)).finish_with(b"").join().unwrap()
}

#[test]
fn each_case_is_ranked_as_an_operator_would() {
    for (number, expected) in [
        ("01", json!([["Ethernet0", 3, "repair", "down"]])),
        (
            "07",
            json!([
                ["dr4/3", null, "warning", "up"],
                ["dr4/1", null, "normal", "up"],
                ["dr4/2", null, "normal", "up"],
                ["dr4/4", null, "normal", "up"]
            ]),
        ),
        ("08", json!([["dr4", null, "repair", "up"], ["dwdm", null, "normal", "up"]])),
        (
            "10",
            json!([
                ["dirty", null, "warning", "up"],
                ["shut", null, "unused", "disabled"],
                ["uncabled", null, "unused", "never_lit"]
            ]),
        ),
        ("11", json!([["dirty", null, "warning", "up"], ["rebooted", null, "watch", "up"]])),
        ("12", json!([["a", null, "normal", "up"]])),
        ("14", json!([["a", null, "warning", "up"]])),
        ("16", json!([["flaps", null, "repair", "up"], ["clean", null, "normal", "up"]])),
        ("17", json!([["gone", null, "stale", "stale"], ["ok", null, "normal", "up"]])),
        ("18", json!([["Ethernet0", null, "normal", "up"]])),
        ("32", json!([["leaf1 Ethernet0", null, "normal", "up"]])),
        ("34", json!([["leaf1 swp1", null, "normal", "up"]])),
        ("35", json!([["a", null, "normal", "up"], ["b", null, "unjudged", "unjudged"]])),
        ("36", json!([["a", null, "normal", "up"]])),
    ] {
        assert_eq!(
            view(&[], &case(number), &["link", "lane", "band", "status"]),
            expected,
            "case {number}"
        );
    }
    assert!(
        run(&[], &case("11"))
            .text()
            .contains("was dark at 2026-03-04 12:00 UTC, and recovered at 2026-03-04 18:00 UTC")
    );
    assert_eq!(links(&[], &case("17"))[0]["alerts"][0]["kind"], "stale");
    assert!(
        run(&[], &case("35"))
            .stderr
            .contains("not understood: 1; row 3: rx_power_dbm is `Not supported`")
    );
    assert_eq!(links(&[], &case("36"))[0]["last_time"], "2026-06-30T22:31:15Z");
    let top = run(&["--top", "1"], &case("10"));
    assert!(
        !top.text().contains("shut")
            && top.text().ends_with("1 warning, 0 watch, 0 normal, 2 unused\n")
    );
}

#[test]
fn every_layout_of_the_same_readings_gives_the_same_verdict() {
    let powers = [1.0, 0.5, -7.5, 1.0];
    let lanes = || (1..).zip(powers);
    let rows = |row: &dyn Fn(u8, f32) -> String| {
        String::from_iter(lanes().map(|(lane, dbm)| row(lane, dbm)))
    };
    let wide = format!("1772323200,leaf1,p0{}\n", rows(&|_, dbm| format!(",{dbm}")));
    let series = lanes().map(|(lane, dbm)| {
        let labels = json!({"__name__": "transceiver_exporter_laser_rx_power_milliwatts", "instance": "leaf1", "interface": "p0", "laser_index": lane.to_string()});
        json!({"metric": labels, "values": [[1_772_323_200, 10_f32.powf(dbm / 10.0).to_string()]]})
    });
    let repeated = ["a", "b", "c", "d"].map(|heading| format!("--column=rx_power_dbm={heading}"));
    for (args, file) in [
        (&[][..], format!("time,host,port,lane,rx_power_dbm\n{}", rows(&|lane, dbm| format!("1772323200,leaf1,p0,{lane},{dbm}\n")))),
        (&[], format!("time,switch,interface,lane,metric,value\n{}", rows(&|lane, dbm| format!("1772323200,leaf1,p0,lane {lane},rx_power_dbm,{dbm}\n")))),
        (&[], format!("time,host,port,rx1power,rx2power,rx3power,rx4power\n{wide}")),
        (&[], format!("time,host,port{}\n{wide}", rows(&|lane, _| format!(",Rx Power Lane {lane} (dBm)")))),
        (&repeated.each_ref().map(String::as_str), format!("time,host,port,a,b,c,d\n{wide}")),
        (&[], format!("Time{}\n1772323200{}\n", rows(&|lane, _| format!(",leaf1 p0 lane {lane}")), rows(&|_, dbm| format!(",{dbm} dBm")))),
        (
            &[],
            format!(
                "Time{}\n1772323200{}\n",
                rows(&|lane, _| format!(r#","link_rx_power_dbm{{instance=""leaf1"", port=""p0"", lane=""{lane}""}}""#)),
                rows(&|_, dbm| format!(",{dbm}"))
            ),
        ),
        (&[], json!({"status": "success", "data": {"resultType": "matrix", "result": Value::from_iter(series)}}).to_string()),
    ] {
        let expected = json!([["leaf1 p0", 3, "receive power is 8.5 dB under the sibling lanes (warning at 5.0 dB); the far end's transmit power is not known"]]);
        assert_eq!(view(args, &file, &["link", "lane", "evidence"]), expected, "{file}");
    }
}

#[test]
fn hosts_are_kept_apart_and_what_cannot_be_told_apart_is_refused() {
    let file = "time,host,port,rx_power_dbm\n0,a,p,-2\n0,b,p,-11\n";
    assert_eq!(view(&[], file, &["host", "band"]), json!([["b", "warning"], ["a", "normal"]]));
    let unknown = file.replace("host", "box");
    run(&[], &unknown).assert_failure(1, "columns not used: box");
    assert_eq!(links(&["--column", "host=box"], &unknown), links(&[], file));
}

#[test]
fn gzip_and_several_files_give_the_result_of_one() {
    let whole = case("10");
    let lines = Vec::from_iter(whole.lines());
    let folder = tempfile::tempdir().unwrap();
    let [late, early] = ["late.csv.gz", "early.csv"]
        .map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zipped.write_all([&lines[..1], &lines[20..]].concat().join("\n").as_bytes()).unwrap();
    let zipped = zipped.finish().unwrap();
    std::fs::write(&late, &zipped).unwrap();
    std::fs::write(&early, lines[..20].join("\n")).unwrap();
    assert_eq!(score(&[&late, &early]).text(), run(&[], &whole).text());

    std::fs::write(&late, &zipped[..zipped.len() - 9]).unwrap();
    score(&[&late, &early]).assert_failure(1, "late.csv.gz");
}

#[test]
fn the_state_keeps_a_fault_that_a_rolling_export_has_lost() {
    let whole = case("15");
    let lines = Vec::from_iter(whole.lines());
    let last_week = [&lines[..1], &lines[7..]].concat().join("\n");
    assert_eq!(links(&[], &last_week)[0]["band"], "normal");

    let folder = tempfile::tempdir().unwrap();
    let state = ["--state", folder.path().to_str().unwrap()];
    let keys = ["score", "evidence", "alerts", "maintenance_requests"];
    links(&state, &lines[..12].join("\n"));
    for _ in 0..2 {
        assert_eq!(view(&state, &last_week, &keys), view(&[], &whole, &keys));
    }
    let without_it = "time,link,rx_power_dbm\n2026-03-20,b,1\n";
    assert_eq!(
        view(&state, without_it, &["link", "band", "status"]),
        json!([["a", "warning", "stale"], ["b", "normal", "up"]])
    );

    std::fs::write(folder.path().join("link-score.state"), "LSTA\x01 and damage").unwrap();
    assert!(run(&state, &last_week).stderr.contains("link-score.state.damaged-1"));
}

/// `version-1.state` is from the whole of case 15. It must open in every later release.
#[test]
fn a_state_of_version_1_opens() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy("tests/data/link-score/version-1.state", folder.path().join("link-score.state"))
        .unwrap();
    let link = &links(
        &["--state", folder.path().to_str().unwrap()],
        "time,link,rx_power_dbm\n2026-03-11,a,-6\n",
    )[0];
    assert!(
        link["evidence"]
            .as_str()
            .unwrap()
            .starts_with("receive power is 7.0 dB under its baseline")
    );
    assert_eq!(link["maintenance_requests"], json!(["2026-03-03T00:00:00Z"]));
}

#[test]
fn a_flat_step_has_no_time_left_and_can_be_accepted() {
    for (number, step) in [("20", "a@2026-03-03"), ("21", "a@2026-03-04")] {
        let file = case(number);
        assert_eq!(view(&[], &file, &["hours_left", "is_level"]), json!([[null, true]]));
        assert!(run(&[], &file).text().contains("--serviced"));
        for service in ["a", step, "a@2026-03-06T01:00:00Z"] {
            assert_eq!(
                links(&["--serviced", service], &file)[0]["band"],
                "normal",
                "{number} with {service}"
            );
        }
    }
    assert_eq!(links(&["--serviced", "a@2026-03-02"], &case("21"))[0]["band"], "warning");
    run(&["--serviced", "b"], &case("21")).assert_failure(1, "--serviced names `b`");
}

#[test]
fn a_serial_number_that_is_garbled_once_is_no_swap() {
    assert_eq!(links(&[], &case("14").replace("Unknown", "S#1"))[0]["band"], "warning");
    let aged = |hour: u32| {
        format!(
            "{},{},{}\n",
            hour * 3600,
            if hour == 98 { "XX" } else { "A" },
            40.0 + hour as f32 / 10.0
        )
    };
    assert_eq!(
        links(&[], &format!("time,serial,tx_bias_ma\n{}", String::from_iter((0..100).map(aged))))
            [0]["cause"],
        "laser"
    );
}

#[test]
fn cabling_gives_each_end_the_others_transmit_power() {
    let file = "time,host,port,lane,tx_power_dbm,rx_power_dbm
        0,leaf,p0,1,3,2\n0,leaf,p0,2,3,2\n0,leaf,p1,1,3,-40\n60,spine,p9,1,3,-7\n60,spine,p9,2,3,2\n60,gpu,eth0,,3,2\n";
    assert_eq!(view(&["--top", "1"], file, &["band"]), json!([["normal"]]));
    let cabling = tempfile::NamedTempFile::new().unwrap();
    let args = ["--cabling", cabling.path().to_str().unwrap(), "--top", "2"];
    for text in [
        "a,b\nleaf p0,spine p9\ngpu eth0,leaf p1 lane 1\n",
        "Cables\r\nhost;port;host;port\r\nspine;p9;leaf;p0\r\nleaf;p1;gpu;eth0\r\n",
    ] {
        std::fs::write(&cabling, text).unwrap();
        let expected =
            json!([["leaf p1", 1, "down", "gpu eth0"], ["spine p9", 1, "up", "leaf p0"]]);
        assert_eq!(view(&args, file, &["link", "lane", "status", "far_end"]), expected, "{text}");
    }
    std::fs::write(&cabling, "leaf p0,spine p9\nleaf p0,gpu eth0\n").unwrap();
    run(&args, file).assert_failure(1, "another cable");
}

#[test]
fn copper_coherent_links_and_histograms_are_judged_by_their_own_rules() {
    let bins = String::from_iter((0..16).map(|symbols| format!(",fec_bin_{symbols}")));
    let counts = |worst: u64| format!("{}{}", ",9".repeat(13), format!(",{worst}").repeat(3));
    let file = format!(
        "time,link,media,rx_power_dbm,osnr_db,pre_fec_ber{bins}\n0,dac,Passive copper,-40,,{}\n0,zr,,-14,27,4e-3{}\n0,bursts,,-2,,1e-9{}\n60,bursts,,-2,,1e-9{}\n",
        ",".repeat(16),
        ",".repeat(16),
        counts(0),
        counts(5)
    );
    let expected =
        json!([["bursts", "warning", "up"], ["zr", "normal", "up"], ["dac", "unused", "copper"]]);
    assert_eq!(view(&[], &file, &["link", "band", "status"]), expected);
}

#[test]
fn more_rows_than_are_held_in_memory_give_the_same_result() {
    // These are 150 MB when packed, and the process may have 140.
    let script = format!(
        "ulimit -v 140000; awk 'BEGIN {{ print \"time,link,rx_power_dbm\"; for (t = 0; t < 9000; t++) for (l = 0; l < 1000; l++) \
         print t * 300 \",p\" l \",\" (l == 7 && t > 4000 ? -6 : -2) }}' | {LINK_SCORE} - --json --top 2"
    );
    let links =
        Process::start(Command::new("sh").args(["-c", &script])).wait().json()["links"].take();
    let seen = [
        &links[0]["link"],
        &links[0]["maintenance_requests"][0],
        &links[1]["score"],
        &links[1]["rows"],
    ];
    assert_eq!(json!(seen), json!(["p7", "1970-01-14T21:25:00Z", 100.0, 9000]));
}

#[test]
fn a_port_is_described_by_all_its_lanes_and_by_its_present_module() {
    let bins = "fec_bin_0,fec_bin_1,fec_bin_2,fec_bin_3";
    for (file, band) in [
        (
            "time,channel,rx_power_dbm,rx_low_alarm_dbm\n0,1,-7,-6\n0,2,-7,-20\n".to_owned(),
            "repair",
        ),
        ("time,channel,rx_power_dbm\n0,C21,-2\n".into(), "normal"),
        (
            "time,serial,media,rx_power_dbm\n0,A,DAC,\n60,B,,-2\n120,B,,-2\n180,B,,-40\n".into(),
            "repair",
        ),
        ("time,oper_status,rx_power_dbm\n0,lowerLayerDown,-2\n".into(), "repair"),
        (
            "time,serial,rx_low_alarm_dbm,rx_power_dbm\n0,A,-26,-15\n60,X,,-15\n120,A,,-15\n"
                .into(),
            "normal",
        ),
        (
            "time,link,rx_power_dbm\n2020-01-01,a,-2\n2020-01-01,b,-2\n2190-01-01,b,-2\n".into(),
            "normal",
        ),
        (
            format!(
                "time,lane,rx_power_dbm,{bins}\n0,1,1,9,0,0,0\n0,2,1,9,0,0,0\n60,1,1,99,0,0,0\n60,2,1,99,0,0,9\n"
            ),
            "warning",
        ),
    ] {
        assert_eq!(links(&[], &file)[0]["band"], band, "{file}");
    }
}

#[test]
fn a_row_in_the_future_does_not_hide_later_runs_from_the_state() {
    let folder = tempfile::tempdir().unwrap();
    let state = ["--state", folder.path().to_str().unwrap()];
    assert!(
        run(&state, "time,rx_power_dbm\n2020-01-01,-2\n2190-01-01,-2\n")
            .stderr
            .contains("in the future")
    );
    assert_eq!(links(&state, "time,rx_power_dbm\n2020-01-02,-40\n")[0]["band"], "repair");
}
