//! Gathering what the readers find into one snapshot for each block of counts.
//!
//! A block ends where another port is named, or where a counter comes again after a gap. What is
//! said between two blocks is kept aside until the whole file shows whose it is.

use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::rc::Rc;

use anyhow::Result;
use scaleup_tools::regex;

use super::Snapshot;
use super::block::{Block, Fact, Statement};
use super::counts::{Counter, span};
use super::line::prompt;
use super::owners;
use super::summary::{Failures, Line, Summary};
use super::tallies::{self, Source, Tally};
use super::title::{caption, joined, port_in, timeless};
use crate::predict::link::Link;

#[derive(Default)]
pub struct Blocks {
    /// The number of the line being read, from 1.
    pub line: usize,
    /// The headings of the columns with numbers that were not used.
    pub ignored: BTreeSet<String>,
    /// The table of failures that is being read, and the counts that stand apart from any bins.
    summary: Summary,
    pub tallies: Vec<Tally>,
    file: Rc<str>,
    done: Vec<Block>,
    current: Block,
    /// Whether anything but a count has come since the last count.
    after_gap: bool,
    after_blank: bool,
    /// The line of a hash's failures, if they are the last count.
    last_field: Option<usize>,
    /// The statements and titles that no block has taken yet.
    loose: Vec<Statement>,
    captions: Vec<String>,
    /// The titles above a port's name, such as a switch's name. They hold until others come.
    section: String,
    /// The line that last named a port.
    name_line: String,
    /// The host in the last shell prompt.
    host: Option<String>,
}

impl Blocks {
    pub fn new(file: Rc<str>) -> Self {
        Self { file, ..Self::default() }
    }

    pub fn place(&self) -> String {
        format!("{}, line {}", self.file, self.line)
    }

    pub fn len(&self) -> usize {
        self.done.len().max(self.loose.len()).max(self.captions.len()).max(self.tallies.len())
    }

    pub fn has_bins(&self) -> bool {
        self.current.counts.has_bins()
    }

    pub fn gap(&mut self) {
        self.after_gap = true;
    }

    /// An empty line or a rule.
    pub fn blank(&mut self) {
        if let Some(statement) = self.loose.last_mut() {
            statement.has_blank_below = true;
        }
        self.after_blank = true;
        self.gap();
    }

    /// Whether a name or a heading has begun a block, and its bins are still to come.
    fn awaits_bins(&self) -> bool {
        (self.current.port.is_some() || self.current.is_expected) && !self.has_bins()
    }

    /// A heading that a tool prints once for each port.
    pub fn heading(&mut self) {
        if !self.awaits_bins() || self.current.is_expected {
            self.begin();
            self.current.opens_section = !self.captions.is_empty();
        }
        self.current.is_expected = true;
        self.current.line = self.line;
    }

    /// What follows is about this port, which `line` names.
    pub fn name(&mut self, port: &str, line: &str) {
        let port = self.on_host(port);
        if !self.awaits_bins() || self.current.port.as_ref().is_some_and(|it| *it != port) {
            self.begin();
        }
        if let Some(section) = joined(mem::take(&mut self.captions).iter().map(String::as_str)) {
            self.section = section;
            self.current.opens_section = true;
        }
        self.name_line = timeless(line);
        self.current.title = joined([&*self.section, &self.on_host(&self.name_line)]);
        self.current.has_bare_name = self.on_host(&self.name_line) == port;
        self.current.port = Some(port);
        self.current.line = self.line;
    }

    /// The same, for a name that is repeated beside each count.
    pub fn name_if_new(&mut self, port: &str, label: &str) {
        let text = timeless(label);
        let text = regex!(r"(?i)[ :,]+fec$").replace(&text, "");
        let is_same = self.current.port == Some(self.on_host(port))
            && (text == self.name_line || text == port);
        if !is_same {
            self.name(port, &text);
        }
    }

    /// The name with the host of the last prompt, since two switches have the same port names.
    pub fn on_host(&self, port: &str) -> String {
        self.host.as_ref().map_or_else(|| port.into(), |host| format!("{host} {port}"))
    }

    /// Takes the line if it is the header or a row of a table of failures, and returns whether it is.
    pub fn take_summary(&mut self, line: &str) -> Result<bool> {
        let row = match self.summary.read(line)? {
            Line::Other => return Ok(false),
            Line::Frame => return Ok(true),
            Line::Row(row) => row,
        };
        let failures = match row.failures {
            Failures::Absent => return Ok(true),
            Failures::Counted(count) => Some(count),
            Failures::Damaged => None,
        };
        let (port, source) = (self.on_host(&row.port), Source::Table { corrected: row.corrected });
        self.tallies.push(Tally { line: self.line, port, failures, source });
        Ok(true)
    }

    /// Takes note of the host in a shell prompt, and returns the rest of the line.
    pub fn after_prompt<'a>(&mut self, line: &'a str) -> &'a str {
        let found = line.contains(['$', '#', '>']).then(|| prompt().captures(line)).flatten();
        let Some(found) = found else { return line };
        self.host = found.get(1).or(found.get(2)).map(|host| host.as_str().into());
        &line[found[0].len()..]
    }

    /// A line without counts. Returns whether it names a port or describes a link.
    pub fn title(&mut self, line: &str) -> bool {
        let line = self.after_prompt(line.trim());
        let (port, link) = (port_in(line), Link::from_title(line));
        let is_in_title = match &port {
            Some(port) => {
                self.name(port, line);
                true
            }
            None => self.caption(line),
        };
        if link != Link::default() {
            self.state(Fact::Link(link), is_in_title);
        }
        self.gap();
        port.is_some() || link != Link::default()
    }

    /// Keeps a line that may say what the next block is, and returns whether it does.
    pub fn caption(&mut self, line: &str) -> bool {
        self.gap();
        caption(line).map(|text| self.captions.push(text)).is_some()
    }

    pub fn describe(&mut self, link: Link) {
        if link != Link::default() {
            self.state(Fact::Link(link), false);
        }
    }

    fn state(&mut self, fact: Fact, is_in_title: bool) {
        let statement = Statement {
            fact,
            line: self.line,
            titles: self.captions.len(),
            is_in_title,
            has_blank_above: self.after_blank,
            has_blank_below: false,
        };
        match self.awaits_bins() {
            true => statement.give(&mut self.current, &self.file),
            false => self.loose.push(statement),
        }
        self.gap();
    }

    /// The failures as a field of a hash, which has each field once and in any order.
    pub fn add_failures_field(&mut self, count: Result<u64>) {
        if self.awaits_bins() || !self.captions.is_empty() {
            return self.add(Counter::Uncorrectable, count);
        }
        if self.has_bins() && !self.current.counts.has(Counter::Uncorrectable) {
            self.last_field = Some(self.line);
        } else {
            self.heading();
        }
        let place = self.place();
        self.current.counts.add(Counter::Uncorrectable, count, || place);
    }

    pub fn add(&mut self, counter: Counter, count: Result<u64>) {
        if counter == Counter::Uncorrectable {
            return self.state(Fact::Failures(count), false);
        }
        let last_field = self.last_field.take();
        let goes_on = self.has_bins() && !(self.after_gap && self.current.counts.has(counter));
        if goes_on {
            self.claim();
        } else {
            if !self.awaits_bins() {
                // Without a port's name, the last title begins the block.
                let titles = self.captions.len();
                let own = self.loose.partition_point(|it| titles == 0 || it.titles < titles);
                let own = self.loose.split_off(own);
                self.begin();
                self.current.opens_section = titles > 0;
                self.current.disputed = last_field.filter(|_| titles == 0);
                self.loose = own;
                self.claim();
            }
            let parts = self.current.title.iter().chain(&self.captions);
            self.current.title = joined(parts.map(String::as_str));
            self.current.line = self.line;
        }
        self.captions.clear();
        (self.after_gap, self.after_blank) = (false, false);
        self.current.counts.add(counter, count, || format!("{}, line {}", self.file, self.line));
    }

    /// Gives the loose statements to the block that is being read.
    fn claim(&mut self) {
        for statement in self.loose.drain(..) {
            statement.give(&mut self.current, &self.file);
        }
    }

    pub fn add_span(&mut self, low: usize, high: usize, count: Result<u64>) {
        for (bin, count) in span(low, high, count) {
            self.add(bin, count);
        }
    }

    /// Ends the block that is being read, and leaves open whose the loose statements are.
    fn begin(&mut self) {
        let block = mem::take(&mut self.current);
        self.last_field = None;
        if block.counts.has_bins() || block.is_expected || block.port.is_some() {
            self.done.push(block);
        }
        self.current.above = mem::take(&mut self.loose);
    }

    /// Ends a block whose end the format marks, so that all before it is its own.
    pub fn close(&mut self) {
        self.claim();
        self.begin();
    }

    /// Adds a block that a reader has put together itself.
    pub fn push(&mut self, block: Block) {
        self.done.push(Block { is_expected: true, ..block });
    }

    pub fn finish(mut self) -> Vec<Snapshot> {
        let last = mem::take(&mut self.loose);
        self.begin();
        let Self { file, mut done, mut tallies, .. } = self;
        owners::settle(&mut done, last, &file);
        // What was said of a port away from its histogram, as in a table of speeds.
        let mut links: HashMap<String, Link> = HashMap::new();
        let mut snapshots: Vec<Snapshot> = Vec::new();
        for block in done {
            let Block { line, port, title, header, time, link, counts, .. } = block;
            let known = port.as_ref().and_then(|port| links.get(port)).copied();
            let link = link.or(known.unwrap_or_default());
            if !counts.has_bins() && !block.is_expected {
                let Some(port) = port else { continue };
                if counts.has(Counter::Uncorrectable) {
                    let source = if block.has_bare_name { Source::Name } else { Source::Title };
                    tallies.push(Tally { line, port, failures: counts.failures(), source });
                } else {
                    links.insert(port, link);
                }
                continue;
            }
            let histogram = counts.finish(|| format!("{file}, line {line}"));
            let listing = header.unwrap_or(usize::MAX - snapshots.len());
            let (link, title) = (link.or(block.inherited), title.or(port.clone()));
            let file = file.clone();
            snapshots.push(Snapshot { file, line, port, title, listing, time, link, histogram });
        }
        tallies::settle(&tallies, &mut snapshots, &file);
        snapshots
    }
}
