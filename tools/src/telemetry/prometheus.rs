//! The answers of Prometheus's HTTP API, from a file or from the server.

use std::fmt;
use std::io::{BufReader, Read};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::collect::Collector;
use super::series::Series;
use super::store::NO_LANE;
use super::times::Time;

/// The server refuses a query that holds too many samples at once, so a range is asked for in pieces.
const STEPS_OF_A_QUERY: u32 = 100;
const TIMEOUT: Duration = Duration::from_secs(300);

/// The times to ask a server for.
#[derive(Debug, Clone, Copy)]
pub struct Range {
    /// The last, since the Unix epoch.
    pub end: Duration,
    /// How far back they go.
    pub length: Duration,
    /// The time between two. It must not be zero.
    pub step: Duration,
}

#[derive(Deserialize)]
struct Samples {
    metric: Series,
    #[serde(default)]
    values: Vec<(f64, String)>,
    /// That of an instant query.
    value: Option<(f64, String)>,
}

/// Walks down to `data.result`, and takes a series at a time, so that no answer is held whole.
struct Walk<'a, 'b> {
    collector: &'a mut Collector<'b>,
    path: &'static [&'static str],
}

impl<'de> DeserializeSeed<'de> for Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.path.is_empty() {
            deserializer.deserialize_seq(self)
        } else {
            deserializer.deserialize_map(self)
        }
    }
}

impl<'de> Visitor<'de> for Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the answer to a Prometheus query")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut is_found = false;
        while let Some(key) = map.next_key::<String>()? {
            if key == "error" {
                return Err(de::Error::custom(format_args!(
                    "Prometheus says: {}",
                    map.next_value::<String>()?
                )));
            } else if key == self.path[0] {
                map.next_value_seed(Walk { collector: self.collector, path: &self.path[1..] })?;
                is_found = true;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        is_found.then_some(()).ok_or_else(|| {
            de::Error::custom("it is JSON, but not the answer to a Prometheus query")
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut all: A) -> Result<(), A::Error> {
        while let Some(samples) = all.next_element()? {
            self.collector
                .add_samples(samples)
                .map_err(|error| de::Error::custom(format_args!("{error:#}")))?;
        }
        Ok(())
    }
}

impl Collector<'_> {
    pub(super) fn read_json(&mut self, input: impl Read) -> Result<()> {
        let mut json = serde_json::Deserializer::from_reader(input);
        // Answers may have been joined.
        loop {
            Walk { collector: self, path: &["data", "result"] }.deserialize(&mut json)?;
            match json.end() {
                Err(error) if !error.is_io() => {}
                end => return Ok(end?),
            }
        }
    }

    fn add_samples(&mut self, Samples { metric: series, values, value }: Samples) -> Result<()> {
        if !self.keeps(&series) {
            self.filtered += 1;
            return Ok(());
        }
        let plate = Vec::from_iter(series.plate());
        let is_info = series.name().is_some_and(|name| name.ends_with("_info"));
        let found = if is_info {
            None
        } else {
            self.column_of(&series).or(self.options.values.map(|it| (it, None)))
        };
        ensure!(
            found.is_some() || series.name().is_some(),
            "a series has no name; say what it is of, as in --values rx_power_dbm"
        );
        if found.is_none() && (!is_info || plate.is_empty()) {
            return Ok(());
        }
        let (port, lane) = self.subject_of(&series)?;
        let lane = found.and_then(|found| found.1).or(lane).unwrap_or(NO_LANE);
        let place = || series.name().unwrap_or("a value").to_owned();
        for (seconds, text) in values.into_iter().chain(value) {
            ensure!((0.0..7e9).contains(&seconds), "{seconds} is no time");
            for (column, text) in
                plate.iter().copied().chain(found.map(|found| (found.0, &text[..])))
            {
                self.add_cell(column, text.as_bytes(), place)?;
            }
            self.add_row(
                port,
                Time { nanos: (seconds * 1e3).round() as u64 * 1_000_000, is_ambiguous: false },
                lane,
            )?;
        }
        Ok(())
    }

    /// Asks a server for every metric of modules that it has.
    ///
    /// # Errors
    /// If it does not answer, or has no such metric.
    pub fn ask(&mut self, url: &str, range: Range) -> Result<()> {
        #[derive(Deserialize)]
        struct Names {
            data: Vec<String>,
        }

        ensure!(
            !url.starts_with("https:"),
            "https is not supported; save the answer of a range query with curl, and give that file"
        );
        let base = format!(
            "{}{}/api/v1",
            if url.contains("://") { "" } else { "http://" },
            url.trim_end_matches('/')
        );
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).timeout_global(Some(TIMEOUT));
        let agent = config.build().new_agent();
        let get = |path: &str, query: &[(&str, &str)]| -> Result<_> {
            let response =
                agent.get(format!("{base}/{path}")).query_pairs(query.iter().copied()).call()?;
            let status = response.status();
            // With these, the body says what is wrong.
            ensure!(
                matches!(status.as_u16(), 200 | 400 | 422 | 503),
                "the server answers {status}"
            );
            Ok(BufReader::new(response.into_body().into_reader()))
        };

        let names: Names = serde_json::from_reader(get("label/__name__/values", &[])?)
            .context("it does not answer as Prometheus does")?;
        let wanted = Vec::from_iter(names.data.into_iter().filter(|name| self.is_of_modules(name)));
        if wanted.is_empty() {
            bail!(
                "it has no metric of modules that is known here; name one as in --column rx_power_dbm=METRIC"
            );
        }
        let steps = (range.length.min(range.end).as_secs_f64() / range.step.as_secs_f64()) as u32;
        let time =
            |steps_back: u32| format!("{:.3}", (range.end - range.step * steps_back).as_secs_f64());
        let step = format!("{:.3}", range.step.as_secs_f64());
        for name in wanted {
            for last in (0..=steps).step_by(STEPS_OF_A_QUERY as usize) {
                let [start, end] =
                    [last.saturating_add(STEPS_OF_A_QUERY - 1).min(steps), last].map(time);
                let answer = get(
                    "query_range",
                    &[("query", &name), ("start", &start), ("end", &end), ("step", &step)],
                );
                answer
                    .and_then(|answer| self.read_json(answer))
                    .with_context(|| format!("cannot read {name}"))?;
            }
        }
        Ok(())
    }

    /// A server has temperatures and voltages of other things too.
    fn is_of_modules(&self, name: &str) -> bool {
        let is_mapped = self.options.mappings.iter().any(|mapping| mapping.headings == name);
        let is_optical =
            crate::regex!(r"^link_|transceiver|xcvr|sfp|optic|(^|_)dom_").is_match(name);
        let is_known = self
            .meaning(name)
            .or_else(|| {
                self.meaning(&format!("{name}_low_alarm")).filter(|_| name.contains("_limit_"))
            })
            .is_some();
        is_mapped
            || is_optical && is_known
            || matches!(name, "link_module_info" | "link_fec_codewords_total")
    }
}
