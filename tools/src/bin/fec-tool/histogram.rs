//! Reading one port's error bins, as switches print them and as people save them.
//!
//! Anything may stand above the counts. From the first count on, a line that could hold one is
//! either understood or refused, since skipping it could shift every later bin.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use scaleup_tools::regex;
use scaleup_tools::text::{count, uncoloured};

use crate::cells::split;
use crate::lines::Lines;

const MAX_LINES: usize = 10_000;

pub struct Histogram {
    pub bins: Vec<u64>,
    pub uncorrectable: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Bin(usize),
    Uncorrectable,
}

impl Label {
    fn of(cell: &str) -> Option<Self> {
        match cell {
            "uncorrectable" => Some(Self::Uncorrectable),
            _ => cell.strip_prefix("bin")?.parse().ok().map(Self::Bin),
        }
    }
}

struct Row {
    /// The line without its decoration, and with each label as one word.
    text: String,
    cells: Vec<String>,
    place: String,
}

impl Row {
    fn new(line: &str, place: String) -> Result<Self> {
        let plain = regex!(r"(^|\s)#(\s.*)?$").replace_all(&uncoloured(line), "").to_lowercase();
        // SONiC's `BIN3`, SAI's `..._ERRORS_S3`, and mlxlink's `Bin 3 : [3]`.
        let bin = regex!(r"(?:\bbin[ _]?|\w*errors_s)(\d{1,9})\b(?:[ :=]*\[([^\]]*)\])?( *[:=])?");
        for found in bin.captures_iter(&plain) {
            if let Some(range) = found.get(2).filter(|range| range.as_str().trim() != &found[1]) {
                bail!(
                    "{place}: bin {} covers [{:.20}], but each number of errors needs its own",
                    &found[1],
                    range.as_str()
                );
            }
        }
        let text = bin.replace_all(&plain, |found: &regex_lite::Captures<'_>| {
            format!("bin{}{}", &found[1], if found.get(3).is_some() { " " } else { "" })
        });
        let failures =
            regex!(r"[a-z_ ]*(?:un|no[nt])[ _-]?corr[a-z_]*(?: [a-z]+\d*)*(?: ?\([^)]*\))?");
        let text = failures.replace_all(&text, " uncorrectable");
        let text = regex!(r"^[\s\[,;|]+|[\s\],;|]+$").replace_all(&text, "");
        let text = regex!(r" *[:=] *").replace_all(&text, " ").into_owned();
        Ok(Self { cells: split(&text), text, place })
    }

    fn labels(&self) -> impl Iterator<Item = (usize, Label)> {
        self.cells.iter().enumerate().filter_map(|(index, cell)| Some((index, Label::of(cell)?)))
    }

    fn is_numbers(&self) -> bool {
        regex!(
            r"^[-+.,;|'\x22\s\u{a0}\u{202f}\u{2019}]*\d[-+.,;|'\x22\s\u{a0}\u{202f}\u{2019}\de]*$"
        )
        .is_match(&self.text)
            && !regex!(r"\d-\d+-\d").is_match(&self.text)
    }

    fn count(&self, cell: &str) -> Result<u64> {
        count(cell.trim_matches('"'))
            .map_err(|problem| anyhow!("{}: {cell:.30}: {problem}", self.place))
    }

    /// The one count that follows a label.
    fn only_count(&self, cells: &[String]) -> Result<u64> {
        match cells {
            [cell] => self.count(cell),
            [] => bail!("{}: the count is missing", self.place),
            _ => bail!(
                "{}: {} values where one count belongs; remove the other columns",
                self.place,
                cells.len()
            ),
        }
    }

    /// Taken for a title, it would move each count after it to the bin before.
    fn is_spoilt_count(&self) -> bool {
        let no_value =
            regex!(r#"^(0\b[^.:/-].*|#n/a|#[a-z/0]+[!?]|##+|n/?a|nan|null|inf(inity)?|[-?]|"")$"#);
        let digits = self.text.chars().filter(|c| c.is_numeric()).count();
        let one_slip = digits >= 4 && regex!(r"^[\d,.' ]*[^\d/:-][\d,.' ]*$").is_match(&self.text);
        let among_words = regex!(r"(^| )(\d{5,}|\d{1,3}(,\d{3})+)( |$)").is_match(&self.text);
        let other_script = digits == self.text.chars().count();
        self.cells.first().is_some_and(|cell| cell == "0")
            || no_value.is_match(&self.text)
            || one_slip
            || among_words
            || other_script
    }

    /// An empty row, or a table's rule. A lone `""` is how one column says that a value is missing.
    fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.text != r#""""#
            || regex!(r"^[-=+|`\s]{2,}$").is_match(&self.text)
    }

    fn refuse<T>(&self) -> Result<T> {
        bail!(
            "{}: {:.30}: expected just a count, or a bin or `uncorrectable` and its count",
            self.place,
            self.text
        )
    }
}

#[derive(Default)]
struct Counts(BTreeMap<Label, u64>);

impl Counts {
    fn add(&mut self, row: &Row, label: Label, count: u64) -> Result<()> {
        let name = if let Label::Bin(bin) = label {
            format!("bin {bin}")
        } else {
            "uncorrectable count".into()
        };
        ensure!(
            self.0.insert(label, count).is_none(),
            "{}: a second {name}; give one port's histogram",
            row.place
        );
        Ok(())
    }

    /// `BIN0 900`, or several such on a line.
    fn add_labelled(&mut self, row: &Row) -> Result<()> {
        let ends = row.labels().skip(1).map(|(index, _)| index).chain([row.cells.len()]);
        for ((index, label), end) in row.labels().zip(ends) {
            self.add(row, label, row.only_count(&row.cells[index + 1..end])?)?;
        }
        Ok(())
    }

    /// A row of counts under a row of labels.
    fn add_under(&mut self, header: &Row, row: &Row) -> Result<()> {
        let (labels, values) = (header.cells.len(), row.cells.len());
        ensure!(labels == values, "{}: {values} values under {labels} headings", row.place);
        header
            .labels()
            .try_for_each(|(index, label)| self.add(row, label, row.count(&row.cells[index])?))
    }

    /// Rows of numbers alone: bins with their counts, or else the counts from bin 0 on.
    fn add_bare(&mut self, rows: &[Row]) -> Result<()> {
        let starts_with = |row: &Row, bin: usize| count(&row.cells[0]) == Ok(bin as u64);
        match rows {
            [row] if row.cells.len() > 2 || !starts_with(row, 0) => {
                ensure!(row.cells.len() > 1, "{}: expected the counts of several bins", row.place);
                let mut cells = row.cells.iter().enumerate();
                cells.try_for_each(|(bin, cell)| self.add(row, Label::Bin(bin), row.count(cell)?))
            }
            _ if [0, 1].iter().all(|&bin| {
                rows.iter().any(|row| starts_with(row, bin) && row.cells.len() > 1)
            }) || rows.iter().enumerate().all(|(bin, row)| starts_with(row, bin))
                || rows.iter().any(|row| row.cells.len() > 1 && count(&row.text).is_err()) =>
            {
                rows.iter().try_for_each(|row| {
                    let bin = Label::Bin(row.count(&row.cells[0])?.try_into()?);
                    self.add(row, bin, row.only_count(&row.cells[1..])?)
                })
            }
            _ => rows
                .iter()
                .enumerate()
                .try_for_each(|(bin, row)| self.add(row, Label::Bin(bin), row.count(&row.text)?)),
        }
    }
}

impl Histogram {
    pub fn read(path: &Path) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        let (mut counts, mut bare, mut header) = (Counts::default(), Vec::new(), None);
        let mut title: Option<Row> = None;
        while let Some(line) = lines.next()? {
            ensure!(lines.number <= MAX_LINES, "{} has over {MAX_LINES} lines", lines.name);
            let row = Row::new(&line, lines.place())?;
            let ends_in_count = row.cells.last().is_some_and(|cell| count(cell).is_ok());
            let has_bins = counts.0.keys().any(|&label| label != Label::Uncorrectable);
            if row.is_blank() {
                // It takes no bin's place.
            } else if row.labels().count() > 1 && !ends_in_count {
                header = Some(row);
            } else if row.labels().count() > 0 {
                counts.add_labelled(&row)?;
            } else if let Some(header) = &header {
                counts.add_under(header, &row)?;
            } else if row.is_numbers() && !has_bins {
                if let Some(Row { place, text, .. }) = title.take().filter(Row::is_spoilt_count) {
                    bail!(
                        "{place}: {text:.30}: if this is a count, mend it; if a title, remove it"
                    );
                }
                bare.push(row);
            } else if row.cells.len() > 1 && row.cells[0].starts_with("total") {
                // The bins add up to it.
            } else if !bare.is_empty() || has_bins && ends_in_count {
                return row.refuse();
            } else {
                title = Some(row);
            }
        }
        if !bare.is_empty() {
            counts.add_bare(&bare)?;
        }

        let uncorrectable = counts.0.remove(&Label::Uncorrectable);
        ensure!(
            !counts.0.is_empty(),
            "{} has no counts of bins, or has other columns beside them",
            lines.name
        );
        let count_of = |bin| {
            let missing = || {
                format!(
                    "bin {bin} is missing; each row is a bin, then its count, even if that is 0"
                )
            };
            counts.0.get(&Label::Bin(bin)).copied().with_context(missing)
        };
        Ok(Self { bins: (0..counts.0.len()).map(count_of).collect::<Result<_>>()?, uncorrectable })
    }
}
