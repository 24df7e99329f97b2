//! `link-score` as a process.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Ended, LINK_SCORE, Process};

const SAMPLE: &str = include_str!("../../../examples/samples/links.csv");
/// One link, with a warning on 13 February.
const CLEAN: &str = "time,link,rx_power_dbm,uncorrectable
2026-02-01T09:00:00Z,a,-3.5,1200
2026-02-13T15:30:00Z,a,-10.5,1200
";

pub fn run(args: &[&str], input: &str) -> Ended {
    let process = Process::start(Command::new(LINK_SCORE).arg("-").args(args));
    process.finish_with(input.as_bytes()).join().unwrap()
}

pub fn links(args: &[&str], input: &str) -> Vec<Value> {
    let ended = run(&[&["--json"], args].concat(), input);
    serde_json::from_str::<Value>(ended.text()).unwrap()["links"].as_array().unwrap().clone()
}

#[test]
fn the_sample_is_ranked_with_the_simulated_causes() {
    let mut links = links(&[], SAMPLE);
    assert!(links.is_sorted_by_key(|link| link["score"].as_f64()));
    links.sort_by_key(|link| link["link"].to_string());
    let causes = ["unknown", "laser", "fibre", "unknown", "signal", "cooling"];
    assert_eq!(links.iter().map(|link| &link["cause"]).collect::<Vec<_>>(), causes);
    assert!(links.iter().all(|link| (link["band"] == "normal") == (link["cause"] == "unknown")));
    // That fibre's decay ends 26 hours after the last row.
    assert!((13.0..52.0).contains(&links[2]["hours_left"].as_f64().unwrap()));
    assert!(run(&[], SAMPLE).text().contains("do:  inspect and clean the connectors"));
}

#[test]
fn the_order_of_rows_makes_no_difference() {
    let mut lines: Vec<_> = SAMPLE.lines().collect();
    fastrand::Rng::with_seed(1).shuffle(&mut lines[1..]);
    assert_eq!(links(&[], &lines.join("\n")), links(&[], SAMPLE));
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let expected = links(&[], CLEAN);
    let alert = &expected[0]["alerts"][1];
    assert_eq!(
        [&alert["time"], &alert["kind"], &alert["severity"]],
        ["2026-02-13T15:30:00Z", "rx_power_low", "warning"]
    );
    let times = |first: &str, second: &str| {
        CLEAN.replace("2026-02-01T09:00:00Z", first).replace("2026-02-13T15:30:00Z", second)
    };
    for file in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("Optics report\nTime,12:00\n\n{CLEAN},,,\n  \n"),
        format!("{CLEAN}{}\n", CLEAN.lines().next().unwrap()),
        CLEAN.replace(',', ";").replace('.', ",").replace("1200", "1.200"),
        CLEAN.replace(',', "\t").replace(".5", ".5 dBm").replace("\t-", "\t−"),
        CLEAN.replace(',', ", ").replace("rx_power_dbm", "\"Rx Power (dBm)\""),
        CLEAN.replace("_dbm", "_mw").replace("-3.5", "0.446684").replace("-10.5", "0.0891251"),
        times("2026/2/1 9:00", "2026/2/13 15:30"),
        times("2026-02-01 14:30:00+05:30", "2026-02-13 15:30 UTC"),
        times("2026-02-01 09:00:00 +0000 UTC", "2026-02-13 10:30:00 -0500"),
        times("1769936400", "1770996600"),
        times("1769936400000", "1770996600000"),
        times("01.02.2026 09:00", "13.02.2026 15:30"),
        times("01/02/2026 09:00", "13/02/2026 15:30"),
        times("2/1/2026 9:00 AM", "2/13/2026 3:30 PM"),
    ] {
        assert_eq!(links(&[], &file), expected, "{file}");
    }
}

#[test]
fn an_ambiguous_date_needs_the_flag() {
    let file = "time,rx_power_dbm\n01/02/2026,-3\n";
    run(&[], file).assert_failure(1, "--date-order");
    assert_eq!(links(&["--date-order", "dmy"], file)[0]["last_time"], "2026-02-01T00:00:00Z");
    assert_eq!(links(&["--date-order", "mdy"], file)[0]["last_time"], "2026-01-02T00:00:00Z");
}

#[test]
fn what_cannot_be_read_is_named() {
    for (file, cause) in [
        ("", "empty"),
        ("time,rx_power_dbm\n", "no rows"),
        ("when,rx_power_dbm\n0,1\n", "--column time="),
        ("time,rx_power\n0,1\n", "no column holds readings"),
        ("time,rx_power_dbm,RX_POWER_DBM ,rx_power_dbm\n0,1,1,1\n", "3 columns"),
        ("Title\ntime,rx_power_dbm\n0,N/A\n1,about -3\n", "row 4: rx_power_dbm is `about -3`"),
        ("time,rx_power_dbm\n0,-3,5\n", "3 cells"),
        ("time,link,rx_power_dbm\n0,a,-3\n1,a", "2 cells"),
        ("time,link,rx_power_dbm\n0,,-3\n", "no name"),
        ("time,rx_power_mw\n0,-3\n", "dBm"),
        ("time,pre_fec_ber\n0,7\n", "from 0 to 1"),
        ("time,rx_power_dbm\n46054.5,-3\n", "day numbers"),
        ("time,rx_power_dbm\n202601011200,-3\n", "without separators"),
        ("time,rx_power_dbm\n1/2/26,-3\n", "expected a time"),
        ("time,rx_power_dbm\n13/1/2026,-3\n1/14/2026,-3\n", "another order"),
        ("time,rx_power_dbm,note\n0,-3,\"open\n1,-30,\n2,-30,\n", "quote"),
        ("# saved on Monday\n{\"status\": \"success\"}\n", "text before the JSON"),
        ("t\0i\0m\0e\0\n\0", "UTF-8"),
    ] {
        run(&[], file).assert_failure(1, cause);
    }
    run(&[], &format!("time,rx_power_dbm\n0,{}", "1".repeat(4 << 20))).assert_failure(1, "1 MiB");
    run(&["--where", "link=b"], CLEAN).assert_failure(1, "--where");
    run(&["--column", "rx=x"], CLEAN).assert_failure(2, "rx_power_dbm");
    run(&["--fec-limit", "0"], CLEAN).assert_failure(2, "--fec-limit");
}

#[test]
fn gaps_are_left_out_and_no_light_is_not() {
    let file = "time,link,rx_power_mw,pre_fec_ber\n0,a,NaN,inf\n0,b,N/A,1e-9\n0,c,1,0\n1,c,0,0\n";
    let summary = |link: &Value| json!([link["link"], link["score"], link["lhi"], link["judged"]]);
    let expected =
        json!([["c", 0.0, 0.0, true], ["b", 100.0, 100.0, true], ["a", null, null, false]]);
    assert_eq!(links(&[], file).iter().map(summary).collect::<Value>(), expected);
    let ended = run(&[], file);
    assert!(ended.text().contains("no score") && ended.stderr.contains("NaN or infinite: 2"));
}

#[test]
fn the_report_says_what_the_score_cannot() {
    let ended = run(&[], "time,voltage_v,tdec_db\n0,3300,\n60,3300,\n400000,N/A,14\n");
    assert!(ended.text().contains("no readings since 1970-01-01 00:01"));
    assert!(ended.text().contains("LHI: lowered by TDEC") && ended.stderr.contains("3300.0 V"));
}

#[test]
fn a_new_serial_number_starts_afresh() {
    let row = |hour: u32| format!("{},{}\n", hour * 3600, if hour < 48 { "A,40" } else { "B,60" });
    let rows: String = (0..96).map(row).collect();
    assert_eq!(links(&[], &format!("time,serial,tx_bias_ma\n{rows}"))[0]["band"], "normal");
    assert_eq!(links(&[], &format!("time,other,tx_bias_ma\n{rows}"))[0]["band"], "repair");
}

#[test]
fn names_stay_text_in_the_terminal_and_the_plot() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plot.svg");
    let ended = run(&["--svg", path.to_str().unwrap()], &CLEAN.replace(",a,", ",<b>&\x1b[2J,"));
    let svg = std::fs::read_to_string(path).unwrap();
    assert!(ended.text().contains("<b>&\\u{1b}[2J") && svg.contains("&lt;b&gt;&amp;\\u{1b}[2J"));
}

#[test]
fn a_ber_that_only_a_coherent_link_can_have_names_the_assumed_limit() {
    let is_doubted = |args: &[&str], heading: &str, [first, second]: [&str; 2]| {
        let rows = format!("time,link,{heading}\n1769936400,a,{first}\n1769940000,a,{second}\n");
        let ended = run(args, &rows);
        ended.assert_success();
        ended.stderr.contains("assumed limit of KP4: 1, such as a; if they are coherent")
    };
    assert!(is_doubted(&[], "pre_fec_ber", ["4e-3"; 2]));
    assert!(is_doubted(&[], "pre_fec_ber", ["0", "4e-3"]));
    // It is not judged, or is not coherent.
    for (heading, cell) in [("admin_status", "down"), ("media", "DAC"), ("tdecq_db", "2")] {
        assert!(!is_doubted(&[], &format!("pre_fec_ber,{heading}"), [&format!("4e-3,{cell}"); 2]));
    }
    for (earlier, is_coherent) in [("1e-9", false), ("4e-3", true), ("", true)] {
        let folder = tempfile::tempdir().unwrap();
        let state = ["--state", folder.path().to_str().unwrap()];
        let rows = (1..6).map(|hour| format!("{},a,{earlier},-3\n", 1_769_936_400 - 3600 * hour));
        let file = format!("time,link,pre_fec_ber,rx_power_dbm\n{}", String::from_iter(rows));
        run(&state, &file).assert_success();
        assert_eq!(is_doubted(&state, "pre_fec_ber", ["4e-3"; 2]), is_coherent);
    }
    // It has worked with KP4, has no sample, or has a known limit.
    assert!(!is_doubted(&[], "pre_fec_ber", ["1e-8", "4e-3"]));
    assert!(!is_doubted(&[], "pre_fec_ber", ["0.5"; 2]));
    assert!(!is_doubted(&["--fec-limit", "2.4e-4"], "pre_fec_ber", ["4e-3"; 2]));
    assert!(!is_doubted(&[], "pre_fec_ber,fec_limit", ["4e-3,2.4e-4"; 2]));
    assert!(!is_doubted(&[], "pre_fec_ber,osnr_db", ["4e-3,30"; 2]));
}

#[test]
fn the_plot_marks_the_limit_of_each_link_that_has_a_ber() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plot.svg");
    let marks = |rows: &[&str]| {
        let rows = String::from_iter(rows.iter().map(|row| format!("1769936400,{row}\n")));
        let file = format!("time,link,pre_fec_ber,osnr_db,fec_limit\n{rows}");
        run(&["--svg", path.to_str().unwrap()], &file).assert_success();
        let svg = std::fs::read_to_string(&path).unwrap();
        Vec::from_iter(svg.lines().filter_map(|line| line.strip_prefix("FEC "))).join(" ")
    };
    assert_eq!(marks(&["a,1e-8,,", "b,1e-7,,"]), "2.4e-4");
    assert_eq!(marks(&["a,1e-8,,", "coherent,4e-3,30,"]), "2.0e-2 2.4e-4");
    assert_eq!(marks(&["a,,,1e-5", "coherent,4e-3,30,"]), "2.0e-2");
    assert_eq!(marks(&["a,1e-8,,", "b,4e-3,,1.5e-2", "c,4e-3,,2e-2"]), "2.0e-2 2.4e-4");
}

#[test]
fn names_that_differ_only_in_case_are_pointed_out() {
    let ended = run(&[], &CLEAN.replacen(",a,", ",A,", 1));
    assert!(ended.stderr.contains("`A` and `a` differ only in letter case"), "{ended:?}");
    assert_eq!(run(&[], &CLEAN.replacen(",a,", ",b,", 1)).stderr, "");
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn working_links_in_production_raise_no_alarm() {
    let folder = std::env::var("REFERENCE_DATA").unwrap();
    let path = format!("{folder}/link-health/data/performance_elec_groups_1_3.csv");
    let file = std::fs::read_to_string(path).unwrap();
    for statistic in ["avg", "max"] {
        let mut graver = Vec::new();
        for (group, limit, series, hours) in [(1, "3.7e-2", 6, 344), (3, "5.4e-2", 26, 163)] {
            let args = format!(
                "--fec-limit {limit} --column link=och+side --column pre_fec_ber=value \
                 --where stats_type={statistic} --where och_group={group}"
            );
            let links = links(&args.split(' ').collect::<Vec<_>>(), &file);
            assert!(links.len() == series && links.iter().all(|link| link["rows"] == hours));
            graver.extend(links.iter().flat_map(|link| link["alerts"].as_array().unwrap().clone()));
        }
        println!("{statistic}: {} alerts", graver.len());
        graver.retain(|alert| alert["severity"] != "info");
        assert_eq!(graver, [] as [Value; 0]);
    }
}
