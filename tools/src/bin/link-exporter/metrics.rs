//! What `/metrics` serves. `docs/link-exporter.md` lists it.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use link_health::{Limits, Module, Reading};
use prometheus::TextEncoder;
use prometheus::proto::{Counter, Gauge, LabelPair, Metric, MetricFamily, MetricType};
use scaleup_tools::health::tenths;
use scaleup_tools::text::printable;

use crate::fleet::{Fleet, LANES, Port, lock};

/// No light is shown as modules show it, since a plot cannot have minus infinity.
const DARK_DBM: f32 = -40.0;

/// The samples of one metric. Only one is held at a time, which keeps a scrape small.
struct Family<'a> {
    is_counter: bool,
    port: Option<&'a str>,
    metrics: Vec<Metric>,
}

impl Family<'_> {
    fn add(&mut self, labels: &[(&str, &str)], value: f64) {
        let pair = |(name, value): (&str, &str)| {
            let mut pair = LabelPair::default();
            pair.set_name(name.into());
            pair.set_value(value.into());
            pair
        };
        let mut metric = Metric::from_label(
            self.port
                .map(|port| ("port", port))
                .into_iter()
                .chain(labels.iter().copied())
                .map(pair)
                .collect(),
        );
        if self.is_counter {
            let mut counter = Counter::default();
            counter.set_value(value);
            metric.set_counter(counter);
        } else {
            let mut gauge = Gauge::default();
            gauge.set_value(value);
            metric.set_gauge(gauge);
        }
        self.metrics.push(metric);
    }

    fn maybe(&mut self, value: Option<impl Into<f64>>) {
        value.into_iter().for_each(|value| self.add(&[], value.into()));
    }

    fn by_lane(&mut self, port: &Port, value: impl Fn(u8) -> Option<f64>) {
        for lane in 0..LANES as u8 {
            if let Some(value) = value(lane) {
                self.add(
                    &[(
                        "lane",
                        &(u16::from(lane) + u16::from(port.judge.memory.first_lane)).to_string(),
                    )],
                    value,
                );
            }
        }
    }

    fn readings(&mut self, port: &Port, value: fn(&Reading) -> Option<f32>) {
        let Some(round) = &port.round else { return };
        self.by_lane(port, |lane| value(round.lanes[usize::from(lane)].as_ref()?).map(decimal));
        self.maybe(round.counts.as_ref().and_then(value).map(decimal));
    }

    fn limits(&mut self, port: &Port, limits: fn(&Module) -> Limits, scale: f32) {
        let Some(it) = port.round.as_ref().map(|round| limits(&round.plate.module)) else { return };
        let all = [
            ("low_alarm", it.low_alarm),
            ("low_warning", it.low_warning),
            ("high_warning", it.high_warning),
            ("high_alarm", it.high_alarm),
        ];
        for (name, limit) in all {
            limit
                .into_iter()
                .for_each(|limit| self.add(&[("limit", name)], decimal(limit * scale)));
        }
    }
}

/// Six digits of it. More would only show the error of its binary form.
fn decimal(value: f32) -> f64 {
    let value = f64::from(value);
    let scale = 10_f64.powi((5.0 - value.abs().log10().floor()).clamp(0.0, 22.0) as i32);
    (value * scale).round() / scale
}

fn first_lane(port: &Port) -> Option<&Reading> {
    port.round.as_ref()?.lanes.iter().flatten().next()
}

type OfPort = fn(&mut Family<'_>, &Port);

const OF_PORTS: &[(&str, &str, OfPort)] = &[
    (
        "link_health_score",
        "From 0 to 100. Under 70 needs maintenance. Lanes that are not in use have none.",
        |family, port| {
            let monitor = port.judge.monitor();
            if monitor.status().is_ranked() {
                family.by_lane(port, |lane| monitor.lane_score(lane).map(tenths));
            }
        },
    ),
    (
        "link_health_status",
        "1, with the status: up, down, stale, unjudged, disabled, never_lit or copper.",
        |family, port| {
            family.add(&[("status", &port.judge.monitor().status().to_string())], 1.0);
        },
    ),
    (
        "link_health_cause",
        "1, with the likely cause, the check that points to it, its lane and the remedy.",
        |family, port| {
            let summary = port.judge.summary();
            if let Some(it) = summary.ranked_diagnosis() {
                let [cause, check, lane] = [
                    it.cause.to_string(),
                    it.evidence.kind.to_string(),
                    summary.lane.map(|lane| lane.to_string()).unwrap_or_default(),
                ];
                family.add(
                    &[("cause", &cause), ("check", &check), ("lane", &lane), ("remedy", it.remedy)],
                    1.0,
                );
            }
        },
    ),
    (
        "link_health_time_left_seconds",
        "Until a quantity reaches its limit, if its trend goes on.",
        |family, port| {
            if let Some(it) = port
                .judge
                .monitor()
                .forecast()
                .filter(|_| port.judge.monitor().status().is_ranked())
            {
                family.add(&[("quantity", &it.quantity.to_string())], it.time_left.as_secs_f64());
            }
        },
    ),
    ("link_health_outages", "How many outages began within 14 days.", |family, port| {
        family.maybe(Some(port.judge.monitor().outages()))
    }),
    (
        "link_last_reading_timestamp_seconds",
        "When a reading last had anything to judge by.",
        |family, port| {
            family.maybe(port.judge.monitor().last_reading().map(|time| time.as_secs() as f64));
        },
    ),
    ("link_module_info", "1, with the module's identity.", |family, port| {
        if let Some(it) = &port.round {
            let [vendor, part, serial] =
                [&it.vendor, &it.part, &it.serial].map(|text| printable(text));
            let media = if it.plate.module.is_copper { "copper" } else { "optical" };
            family.add(
                &[("vendor", &vendor), ("part", &part), ("serial", &serial), ("media", media)],
                1.0,
            );
        }
    }),
    ("link_admin_up", "0 if the port is shut, or has not been started.", |family, port| {
        family.maybe(first_lane(port).and_then(|it| Some(u8::from(!it.disabled?))));
    }),
    (
        "link_locked",
        "1 if the receiver has kept its lock. Without a lane, it is the port's.",
        |family, port| family.readings(port, |it| it.locked.map(f32::from)),
    ),
    ("link_rx_power_dbm", "Receive power. No light is -40.", |family, port| {
        family.readings(port, |it| Some(it.rx_power_dbm?.max(DARK_DBM)))
    }),
    ("link_tx_power_dbm", "Transmit power. No light is -40.", |family, port| {
        family.readings(port, |it| Some(it.tx_power_dbm?.max(DARK_DBM)))
    }),
    ("link_tx_bias_amperes", "The laser's bias.", |family, port| {
        family.readings(port, |it| Some(it.tx_bias_ma? / 1000.0))
    }),
    ("link_osnr_db", "The optical signal-to-noise ratio.", |family, port| {
        family.readings(port, |it| it.osnr_db)
    }),
    (
        "link_pre_fec_ber",
        "The BER before FEC. Without a lane, it is the port's.",
        |family, port| family.readings(port, |it| it.pre_fec_ber),
    ),
    ("link_temperature_celsius", "The module's temperature.", |family, port| {
        family.maybe(first_lane(port).and_then(|it| it.temperature_c).map(decimal))
    }),
    ("link_voltage_volts", "The module's supply.", |family, port| {
        family.maybe(first_lane(port).and_then(|it| it.voltage_v).map(decimal))
    }),
    ("link_rx_power_limit_dbm", "The module's limits.", |family, port| {
        family.limits(port, |it| it.rx_power_dbm, 1.0)
    }),
    ("link_tx_power_limit_dbm", "The module's limits.", |family, port| {
        family.limits(port, |it| it.tx_power_dbm, 1.0)
    }),
    ("link_tx_bias_limit_amperes", "The module's limits.", |family, port| {
        family.limits(port, |it| it.tx_bias_ma, 1e-3)
    }),
    ("link_temperature_limit_celsius", "The module's limits.", |family, port| {
        family.limits(port, |it| it.temperature_c, 1.0)
    }),
    ("link_voltage_limit_volts", "The module's limits.", |family, port| {
        family.limits(port, |it| it.voltage_v, 1.0)
    }),
    (
        "link_fec_uncorrectable_codewords_total",
        "Codewords that the FEC could not correct.",
        |family, port| {
            family.maybe(
                port.round.as_ref().and_then(|round| Some(round.counts?.uncorrectable? as f64)),
            );
        },
    ),
    (
        "link_fec_codewords_total",
        "Codewords, by how many symbols were corrected in each.",
        |family, port| {
            for (symbols, &count) in
                port.round.iter().flat_map(|round| &round.histogram).enumerate()
            {
                family.add(&[("symbol_errors", &symbols.to_string())], count as f64);
            }
        },
    ),
    ("link_exporter_port_up", "1 if the port's module has been read lately.", |family, port| {
        family.maybe(Some(u8::from(port.round.is_some())))
    }),
    ("link_exporter_port_errors_total", "Failures to reach the port's driver.", |family, port| {
        family.maybe(Some(port.errors as f64))
    }),
];

type OfExporter = fn(&mut Family<'_>, &Fleet);

const OF_EXPORTER: &[(&str, &str, OfExporter)] = &[
    ("link_exporter_build_info", "1, with the version.", |family, _| {
        family.add(&[("version", env!("CARGO_PKG_VERSION"))], 1.0)
    }),
    (
        "link_exporter_source_errors_total",
        "Failures to read SONiC's databases.",
        |family, fleet| {
            family.add(&[], fleet.health.source_errors.load(Ordering::Relaxed) as f64);
        },
    ),
    ("link_exporter_save_errors_total", "Failures to save the state.", |family, fleet| {
        family.add(&[], fleet.health.save_errors.load(Ordering::Relaxed) as f64);
    }),
    (
        "link_exporter_last_save_timestamp_seconds",
        "When the state was last saved.",
        |family, fleet| {
            family.maybe(
                Some(fleet.health.saved_at.load(Ordering::Relaxed) as f64)
                    .filter(|&time| time > 0.0),
            );
        },
    ),
    (
        "link_exporter_state_damaged",
        "1 if the state was found damaged at the start, and was set aside.",
        |family, fleet| {
            family.add(&[], u8::from(fleet.was_state_damaged).into());
        },
    ),
];

pub fn encode(fleet: &Fleet) -> String {
    let ports: Vec<(String, Arc<Mutex<Port>>)> =
        fleet.ports().into_iter().map(|(name, port)| (printable(&name), port)).collect();
    let new = |name: &str| Family {
        is_counter: name.ends_with("_total"),
        port: None,
        metrics: Vec::new(),
    };
    let mut text = String::new();
    for (name, help, fill) in OF_PORTS {
        let mut family = new(name);
        for (port_name, port) in &ports {
            family.port = Some(port_name);
            fill(&mut family, &lock(port));
        }
        append(&mut text, name, help, family);
    }
    for (name, help, fill) in OF_EXPORTER {
        let mut family = new(name);
        fill(&mut family, fleet);
        append(&mut text, name, help, family);
    }
    text
}

fn append(
    text: &mut String,
    name: &str,
    help: &str,
    Family { is_counter, metrics, .. }: Family<'_>,
) {
    if metrics.is_empty() {
        return;
    }
    let mut family = MetricFamily::default();
    family.set_name(name.into());
    family.set_help(help.into());
    family.set_field_type(if is_counter { MetricType::COUNTER } else { MetricType::GAUGE });
    family.set_metric(metrics);
    TextEncoder::new().encode_utf8(&[family], text).expect("it has a name and samples");
}
