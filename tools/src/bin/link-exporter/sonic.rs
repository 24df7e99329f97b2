//! Reading what SONiC's own daemons have put in its Redis.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use link_health::{Limits, Reading};
use redis::{Client, Connection};
use scaleup_tools::cli::{self, Usage};
use scaleup_tools::health::timestamp;
use scaleup_tools::telemetry::is_copper;

use crate::fleet::{Fleet, LANES, Round, wall_time};

const COUNTERS_DB: u8 = 2;
const STATE_DB: u8 = 6;
const TIMEOUT: Duration = Duration::from_secs(10);
/// `xcvrd` reads a module each minute. If it stops, its last values stay in the database.
const FROZEN_AFTER: Duration = Duration::from_mins(10);
const FEC: &str = "SAI_PORT_STAT_IF_IN_FEC";

/// A hash in Redis. A field that is not there, or is `N/A`, has no number.
#[derive(Debug, Default)]
struct Fields(HashMap<String, String>);

impl Fields {
    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |text| text.trim())
    }

    fn number(&self, name: &str) -> Option<f32> {
        self.text(name).trim_end_matches("dBm").parse().ok().filter(|number: &f32| !number.is_nan())
    }

    fn is_up(&self, name: &str) -> Option<bool> {
        matches!(self.text(name), "up" | "down").then(|| self.text(name) == "up")
    }

    fn limits(&self, quantity: &str) -> Limits {
        let limit =
            |level| self.number(&format!("{quantity}{level}")).filter(|limit| limit.is_finite());
        Limits {
            low_alarm: limit("lowalarm"),
            low_warning: limit("lowwarning"),
            high_warning: limit("highwarning"),
            high_alarm: limit("highalarm"),
        }
    }
}

/// What is remembered of a port from one poll to the next.
#[derive(Debug)]
struct Seen {
    update_time: String,
    updated_at: Instant,
    /// When it was last seen to be shut.
    shut_at: Option<Instant>,
}

struct Reader {
    client: Client,
    seen: HashMap<String, Seen>,
}

pub fn start(fleet: &Arc<Fleet>, url: &str) -> Result<()> {
    let client = Client::open(url)
        .map_err(|_| Usage("--sonic needs a URL such as redis://127.0.0.1:6379".into()))?;
    let mut reader = Reader { client, seen: HashMap::new() };
    let fleet = fleet.clone();
    // Redis may start after the exporter, so a failure is never the end.
    let watch = move || {
        loop {
            let start = Instant::now();
            let outcome = reader.poll(&fleet).context("cannot read SONiC's databases");
            fleet.note_outcome("reading SONiC's databases", &fleet.health.source_errors, outcome);
            std::thread::sleep(fleet.interval.saturating_sub(start.elapsed()));
        }
    };
    cli::spawn(watch).map(drop)
}

impl Reader {
    fn connect(&self, database: u8) -> Result<Connection> {
        let mut connection = self.client.get_connection_with_timeout(TIMEOUT)?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        redis::cmd("SELECT").arg(database).exec(&mut connection)?;
        Ok(connection)
    }

    fn poll(&mut self, fleet: &Fleet) -> Result<()> {
        let state = &mut self.connect(STATE_DB)?;
        let counters = &mut self.connect(COUNTERS_DB)?;
        let mut names = BTreeSet::new();
        for table in ["TRANSCEIVER_INFO|", "TRANSCEIVER_DOM_SENSOR|"] {
            let mut scan = redis::cmd("SCAN");
            scan.cursor_arg(0).arg("MATCH").arg(format!("{table}*")).arg("COUNT").arg(1000);
            for key in scan.iter::<Vec<u8>>(state)? {
                names.insert(String::from_utf8_lossy(&key?[table.len()..]).into_owned());
            }
        }
        for name in Vec::from_iter(
            self.seen.extract_if(|name, _| !names.contains(name)).map(|entry| entry.0),
        ) {
            fleet.note_absence(&name, "the cage is empty", false);
        }
        let [ids] = hashes(counters, ["COUNTERS_PORT_NAME_MAP".into()])?;
        for name in &names {
            let tables = [
                "TRANSCEIVER_INFO",
                "TRANSCEIVER_DOM_SENSOR",
                "TRANSCEIVER_DOM_THRESHOLD",
                "TRANSCEIVER_VDM_REAL_VALUE",
                "PORT_TABLE",
            ];
            let [info, sensors, thresholds, vdm, port] =
                hashes(state, tables.map(|table| format!("{table}|{name}")))?;
            let [counts, rates] = hashes(
                counters,
                ["COUNTERS", "RATES"].map(|table| format!("{table}:{}", ids.text(name))),
            )?;
            let Some(is_enabled) = self.follow(name, &sensors, &port, fleet.interval) else {
                fleet.note_absence(name, "SONiC has stopped reading the module", false);
                continue;
            };
            let mut round = module_round(&info, &sensors, &thresholds, &vdm, is_enabled);
            add_counts(&mut round, &port, &counts, &rates);
            fleet.add(name, round);
        }
        anyhow::ensure!(!names.is_empty(), "STATE_DB lists no module");
        Ok(())
    }

    /// Whether the port is meant to work, or `None` if its readings are old.
    fn follow(
        &mut self,
        name: &str,
        sensors: &Fields,
        port: &Fields,
        interval: Duration,
    ) -> Option<bool> {
        let now = Instant::now();
        let seen = self.seen.entry(name.into()).or_insert(Seen {
            update_time: String::new(),
            updated_at: now,
            shut_at: None,
        });
        let update_time = sensors.text("last_update_time");
        if update_time.is_empty() || update_time != seen.update_time {
            seen.update_time = update_time.into();
            seen.updated_at = now;
        }
        if port.is_up("admin_status") == Some(false) {
            seen.shut_at = Some(now);
        }
        // The readings of a port that has just been started are still those of a shut one.
        let is_enabled =
            seen.shut_at.is_none_or(|time| now - time > interval.max(Duration::from_mins(2)));
        // Its zone is not given, so by itself the time tells only of an age over a day.
        let updated = jiff::civil::DateTime::strptime("%a %b %d %H:%M:%S %Y", update_time);
        let yesterday = jiff::tz::Offset::UTC
            .to_datetime(timestamp(wall_time().saturating_sub(Duration::from_hours(24))));
        let is_old =
            updated.is_ok_and(|time| time < yesterday) || now - seen.updated_at >= FROZEN_AFTER;
        (!is_old).then_some(is_enabled)
    }
}

/// A key of another type, or text that is not UTF-8, must not hide the other ports.
fn hashes<const COUNT: usize>(
    connection: &mut Connection,
    keys: [String; COUNT],
) -> Result<[Fields; COUNT]> {
    let mut pipeline = redis::pipe();
    keys.iter().for_each(|key| _ = pipeline.cmd("HGETALL").arg(key));
    let answers: Vec<redis::RedisResult<HashMap<Vec<u8>, Vec<u8>>>> =
        pipeline.ignore_errors().query(connection)?;
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let mut all = answers.into_iter().map(|hash| {
        Fields(hash.into_iter().flatten().map(|(name, value)| (text(name), text(value))).collect())
    });
    Ok(std::array::from_fn(|_| all.next().unwrap_or_default()))
}

fn module_round(
    info: &Fields,
    sensors: &Fields,
    thresholds: &Fields,
    vdm: &Fields,
    is_enabled: bool,
) -> Round {
    let mut round = Round::new(
        wall_time(),
        ["manufacturer", "model", "serial"].map(|name| info.text(name).into()),
    );
    let module = &mut round.plate.module;
    module.temperature_c = thresholds.limits("temp");
    module.voltage_v = thresholds.limits("vcc");
    module.tx_bias_ma = thresholds.limits("txbias");
    module.tx_power_dbm = thresholds.limits("txpower");
    module.rx_power_dbm = thresholds.limits("rxpower");
    module.is_copper = ["media_interface_technology", "specification_compliance", "connector"]
        .iter()
        .any(|name| is_copper(info.text(name)));
    module.is_coherent = info.text("media_interface_code").contains("ZR");

    let count =
        info.text("media_lane_count").parse().ok().filter(|&count| count > 0).unwrap_or(LANES);
    for (number, slot) in (1..).zip(&mut round.lanes) {
        let either = |name: &str| vdm.number(name).or(sensors.number(name));
        let mut reading = Reading::default();
        reading.tx_bias_ma = sensors.number(&format!("tx{number}bias"));
        reading.tx_power_dbm = sensors.number(&format!("tx{number}power"));
        reading.rx_power_dbm = sensors.number(&format!("rx{number}power"));
        reading.osnr_db =
            either(&format!("osnr{number}")).or(sensors.number("osnr").filter(|_| number == 1));
        reading.pre_fec_ber = either(&format!("prefec_ber_curr_media_input{number}"));
        // The count is that of one port, and a module may serve several.
        let is_there =
            reading != Reading::default() && (number <= count || reading.tx_bias_ma > Some(0.0));
        reading.temperature_c = sensors.number("temperature");
        reading.voltage_v = sensors.number("voltage");
        reading.disabled = Some(!is_enabled);
        *slot = (is_there || number == 1).then_some(reading);
    }
    round
}

fn add_counts(round: &mut Round, port: &Fields, counts: &Fields, rates: &Fields) {
    let count = |name: &str| counts.text(&format!("{FEC}_{name}")).parse::<u64>().ok();
    let mut reading = Reading::default();
    reading.locked = port.is_up("netdev_oper_status").or(port.is_up("oper_status"));
    reading.pre_fec_ber = rates.number("FEC_PRE_BER");
    reading.uncorrectable = count("NOT_CORRECTABLE_FRAMES");
    round.counts = Some(reading).filter(|reading| *reading != Reading::default());
    round.histogram =
        (0..16).map_while(|symbols| count(&format!("CODEWORD_ERRORS_S{symbols}"))).collect();
}
