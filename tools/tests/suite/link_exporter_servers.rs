//! `link-exporter` between a real Redis and a real Prometheus, on loopback.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::link_exporter::{Exporter, eventually, get};
use crate::support::{LINK_SCORE, Process, run};

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn server(command: &mut Command) -> Process {
    Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("it is on the path"))
}

/// A switch's databases, with the keys and fields that SONiC uses.
struct Switch(redis::Connection);

impl Switch {
    fn set(&mut self, database: u8, key: &str, fields: &str) {
        let words = Vec::from_iter(fields.split_whitespace());
        redis::pipe()
            .cmd("SELECT")
            .arg(database)
            .cmd("HSET")
            .arg(key)
            .arg(words)
            .exec(&mut self.0)
            .unwrap();
    }

    fn add_port(&mut self, name: &str, admin_status: &str) {
        let lanes = (1..=8).map(|lane| match lane {
            ..=4 => format!("rx{lane}power 0.5 tx{lane}power 1.5 tx{lane}bias 60.0 "),
            _ => format!("rx{lane}power -inf tx{lane}power -inf tx{lane}bias 0.0 "),
        });
        self.set(
            6,
            &format!("TRANSCEIVER_INFO|{name}"),
            &format!("manufacturer ACME model DR4 serial SN-{name} media_lane_count 4"),
        );
        self.set(
            6,
            &format!("TRANSCEIVER_DOM_SENSOR|{name}"),
            &format!("temperature 45.5 voltage 3.3 {}", String::from_iter(lanes)),
        );
        self.set(
            6,
            &format!("TRANSCEIVER_DOM_THRESHOLD|{name}"),
            "rxpowerlowalarm -9.9 rxpowerlowwarning -6.9 temphighalarm 80 vcclowalarm N/A",
        );
        self.set(
            6,
            &format!("PORT_TABLE|{name}"),
            &format!("admin_status {admin_status} netdev_oper_status {admin_status}"),
        );
        self.set(2, "COUNTERS_PORT_NAME_MAP", &format!("{name} oid:{name}"));
        let bins = (0..16).map(|bin| {
            format!("SAI_PORT_STAT_IF_IN_FEC_CODEWORD_ERRORS_S{bin} {} ", 1000 >> (4 * bin).min(20))
        });
        self.set(
            2,
            &format!("COUNTERS:oid:{name}"),
            &format!(
                "SAI_PORT_STAT_IF_IN_FEC_NOT_CORRECTABLE_FRAMES 0 {}",
                String::from_iter(bins)
            ),
        );
        self.set(2, &format!("RATES:oid:{name}"), "FEC_PRE_BER 2.5e-09");
    }
}

fn query(url: &str, expression: &str) -> Option<Vec<Value>> {
    let answer: Value =
        serde_json::from_str(&get(&format!("{url}/api/v1/query"), &[("query", expression)])?)
            .unwrap();
    answer["data"]["result"].as_array().filter(|result| !result.is_empty()).cloned()
}

fn start_prometheus(folder: &Path, targets: [&Exporter; 2]) -> (Process, String) {
    let jobs = ["switch", "demo"]
        .iter()
        .zip(targets)
        .map(|(job, it)| json!({"job_name": job, "static_configs": [{"targets": [it.address]}]}));
    let config = json!({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [std::fs::canonicalize("monitoring/alerts.yml").unwrap()],
        "scrape_configs": Value::from_iter(jobs),
    });
    std::fs::write(folder.join("prometheus.yml"), config.to_string()).unwrap();
    let address = format!("127.0.0.1:{}", free_port());
    let args = [
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        "--web.listen-address",
        &address,
    ];
    (server(Command::new("prometheus").args(args).current_dir(folder)), format!("http://{address}"))
}

#[test]
#[ignore = "needs promtool"]
fn the_alert_rules_pass_their_tests_for_real_servers() {
    run("promtool", "test rules monitoring/alerts-test.yml", "").assert_success();
}

#[test]
#[ignore = "needs redis-server, prometheus and promtool"]
fn a_planted_decay_is_alerted_and_ranked_first_with_real_servers() {
    let folder = tempfile::tempdir().unwrap();
    let port = free_port().to_string();
    let redis_url = format!("redis://127.0.0.1:{port}");
    let exporter = Exporter::start(&format!("--sonic {redis_url}"));
    exporter.await_value("link_exporter_source_errors_total", |count| count > 0.0);
    let _redis = server(
        Command::new("redis-server")
            .args(["--bind", "127.0.0.1", "--port", &port, "--save", ""])
            .current_dir(&folder),
    );
    let mut switch =
        Switch(eventually(|| redis::Client::open(&redis_url[..]).unwrap().get_connection().ok()));
    for (name, admin_status) in [("Ethernet0", "up"), ("Ethernet8", "up"), ("Ethernet16", "down")] {
        switch.add_port(name, admin_status);
    }
    redis::pipe()
        .cmd("SELECT")
        .arg(6)
        .cmd("SET")
        .arg("TRANSCEIVER_DOM_SENSOR|Odd")
        .arg("text")
        .exec(&mut switch.0)
        .unwrap();
    let demo = Exporter::start("--demo");
    let (_prometheus, url) = start_prometheus(folder.path(), [&exporter, &demo]);

    // A module's first ten seconds make no baseline, and link-score needs them as well.
    eventually(|| {
        query(
            &url,
            r#"count_over_time(link_health_score{job="switch", port="Ethernet8", lane="2"}[5m]) > 14"#,
        )
    });
    assert_eq!(query(&url, r#"ALERTS{job="switch", alertname=~"LinkNeeds.*"}"#), None);
    for dbm in [-0.5, -1.5, -2.5, -3.0] {
        switch.set(6, "TRANSCEIVER_DOM_SENSOR|Ethernet8", &format!("rx2power {dbm}"));
        eventually(|| query(&url, &format!(r#"link_rx_power_dbm{{job="switch"}} == {dbm}"#)));
    }
    let alerts = eventually(|| query(&url, r#"ALERTS{job="switch", alertstate="firing"}"#));
    let labels = |alert: &Value| {
        ["alertname", "port", "lane", "cause"].map(|label| alert["metric"][label].clone())
    };
    assert_eq!(
        json!(Vec::from_iter(alerts.iter().map(labels))),
        json!([["LinkNeedsMaintenance", "Ethernet8", "2", "fibre"]])
    );

    let ranking =
        run(LINK_SCORE, &format!("--prometheus {url} --range 3m --where job=switch --json"), "")
            .json();
    let ranked = ranking["links"]
        .as_array()
        .unwrap()
        .iter()
        .map(|link| json!([link["port"], link["lane"], link["band"], link["cause"]]));
    let expected = json!([
        ["Ethernet8", 2, "warning", "fibre"],
        ["Ethernet0", null, "normal", "unknown"],
        ["Odd", null, "unjudged", "unknown"],
        ["Ethernet16", null, "unused", "unknown"]
    ]);
    assert_eq!(Value::from_iter(ranked), expected);
    // The default step sees only the last moment, at which the demo's decay is far enough on.
    assert_eq!(
        run(LINK_SCORE, &format!("--prometheus {url} --json"), "").json()["links"][0]["port"],
        "Ethernet8"
    );

    for exporter in [&exporter, &demo] {
        let check = Process::start(Command::new("promtool").args(["check", "metrics"]));
        check.finish_with(exporter.page("/metrics").as_bytes()).join().unwrap().assert_success();
    }
    every_query_of_the_dashboard_has_an_answer(&url);
}

fn every_query_of_the_dashboard_has_an_answer(url: &str) {
    let dashboard: Value =
        serde_json::from_str(include_str!("../../monitoring/dashboard.json")).unwrap();
    let panels = dashboard["panels"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|panel| panel["targets"].as_array().unwrap());
    let variables =
        dashboard["templating"]["list"].as_array().unwrap().iter().filter_map(|variable| {
            let (series, label) = variable["query"]
                .as_str()?
                .strip_prefix("label_values(")?
                .strip_suffix(')')?
                .rsplit_once(", ")?;
            Some(format!(r#"count by ({label}) ({series}) and on ({label}) {{{label}!=""}}"#))
        });
    let queries = Vec::from_iter(
        panels.map(|target| target["expr"].as_str().unwrap().to_owned()).chain(variables),
    );
    assert_eq!(queries.len(), 13);
    for expression in queries {
        let filled = expression
            .replace("$instance", ".*")
            .replace("$port", ".*")
            .replace("$__rate_interval", "1m");
        assert!(query(url, &filled).is_some(), "{expression}");
    }
}
