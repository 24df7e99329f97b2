//! Failure counts that stand apart from their port's bins, as in a summary.
//!
//! Such a count is used if only one histogram can be meant. Otherwise, unless it is 0, every
//! histogram that may be meant is refused, so that none passes as healthy.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::anyhow;

use super::Snapshot;
use super::title::port_in;
use crate::predict::histogram::Histogram;
use crate::predict::link::Link;

pub struct Tally {
    pub line: usize,
    pub port: String,
    /// `None` if the count is damaged.
    pub failures: Option<u64>,
    pub source: Source,
}

pub enum Source {
    /// A line with only the port's name and the count.
    Name,
    /// A title that says more than the name, and so may be of another port.
    Title,
    /// A row of a table, with the corrected codewords if it has them.
    Table { corrected: Option<u64> },
}

impl Tally {
    /// Gives the count to a histogram of its name, or says why it cannot.
    fn give(&self, histogram: &mut Histogram) -> Result<(), &'static str> {
        let in_bins: f64 = histogram.bins.iter().skip(1).map(|&count| count as f64).sum();
        match (&self.source, self.failures) {
            (_, None) => Err("cannot be read"),
            (Source::Title, _) => Err("has a title of its own"),
            // SONiC can clear its table without clearing the bins.
            (&Source::Table { corrected: Some(count) }, _) if (count as f64) < 0.9 * in_bins => {
                Err("was cleared later than the bins")
            }
            (_, Some(count)) if *histogram.uncorrectable.get_or_insert(count) == count => Ok(()),
            _ => Err("differs from the port's own"),
        }
    }

    fn refuse(&self, snapshot: &mut Snapshot, why: &str) {
        if self.failures != Some(0) && snapshot.histogram.is_ok() {
            snapshot.histogram = Err(anyhow!(
                "{}, line {}: the uncorrectable count {why}; put the port's count with its bins",
                snapshot.file,
                self.line
            ));
        }
    }

    /// The port as a result of its own, which has no figures.
    fn alone(&self, file: &Rc<str>) -> Snapshot {
        let line = self.line;
        Snapshot {
            file: file.clone(),
            line,
            port: Some(self.port.clone()),
            title: Some(self.port.clone()),
            listing: line,
            time: None,
            link: Link::default(),
            histogram: Err(anyhow!("{file}, line {line}: the port has no counts of bins")),
        }
    }
}

pub fn settle(tallies: &[Tally], snapshots: &mut Vec<Snapshot>, file: &Rc<str>) {
    if tallies.is_empty() {
        return;
    }
    let mut by_port: BTreeMap<&str, Vec<&Tally>> = BTreeMap::new();
    for tally in tallies {
        by_port.entry(&tally.port).or_default().push(tally);
    }
    let mut places: HashMap<Option<String>, Vec<usize>> = HashMap::new();
    for (place, snapshot) in snapshots.iter().enumerate() {
        places.entry(snapshot.port.as_deref().map(stem)).or_default().push(place);
    }
    let mut unnamed = places.remove(&None).unwrap_or_default();
    for (port, tallies) in by_port {
        let name = |place: usize| snapshots[place].port.as_deref().unwrap_or_default();
        let alike = places.get(&Some(stem(port))).into_iter().flatten().copied();
        let meant = Vec::from_iter(alike.filter(|&place| may_be_same(name(place), port)));
        let telling = tallies.iter().find(|tally| tally.failures != Some(0));
        match (&meant[..], &tallies[..], telling) {
            (&[place], [tally], _) if name(place) == port => {
                let snapshot = &mut snapshots[place];
                if let Ok(Err(why)) = snapshot.histogram.as_mut().map(|it| tally.give(it)) {
                    tally.refuse(snapshot, why);
                }
            }
            (_, _, None) => {}
            ([], _, Some(tally)) => {
                for place in unnamed.drain(..) {
                    tally.refuse(&mut snapshots[place], "may be that of a histogram with no name");
                }
                snapshots.push(tally.alone(file));
            }
            (_, _, Some(tally)) => {
                for place in meant {
                    tally.refuse(&mut snapshots[place], "cannot be matched to one histogram");
                }
            }
        }
    }
}

/// A port's name without its host or side.
fn stem(name: &str) -> String {
    let port = port_in(name).unwrap_or_else(|| name.rsplit(' ').next().unwrap_or(name).into());
    port.to_lowercase().trim_end_matches("line").trim_end_matches("system").replace([' ', '_'], "")
}

/// Whether one name only adds to the other, as a host or a side does.
fn may_be_same(one: &str, other: &str) -> bool {
    let is_within = |short: &str, long: &str| {
        let has = |word: &str| long.split([' ', '_']).any(|it| it.eq_ignore_ascii_case(word));
        short.split([' ', '_']).all(has)
    };
    is_within(one, other) || is_within(other, one)
}
