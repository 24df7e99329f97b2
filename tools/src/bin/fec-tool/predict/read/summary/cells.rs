//! The cells of a summary's line, which may have spaces in them.

use anyhow::Result;
use scaleup_tools::regex;
use scaleup_tools::text::plain;

use super::super::cells::split_at;
use super::super::counts::{count, is_absent};

/// The ways to split a line. Without `delimiter`, a cell may have several words, so the line is
/// split first at its wide gaps, if it has any, and then into words.
pub fn splits(line: &str, delimiter: u8) -> Result<Vec<Vec<String>>> {
    let line = &line.replace('│', "|").replace('\u{a0}', " ");
    if delimiter != b' ' && line.as_bytes().contains(&delimiter) {
        let unframed = regex!(r"^\s*\|(.*?)\|?\s*$").replace(line, "$1");
        return Ok(vec![split_at(&unframed.replace(", \"", ",\""), delimiter)?]);
    }
    let mut words = split_at(&line.replace('\t', " "), b' ')?;
    if let [name, number, ..] = &words[..]
        && plain(name) == "port"
        && has_digit(number)
    {
        words[1] = format!("{name} {number}");
        words.remove(0);
    }
    let fields = Vec::from_iter(regex!(r"\s{2,}|\t").split(line.trim()).map(String::from));
    Ok(if fields.len() > 1 { vec![fields, words] } else { vec![words] })
}

/// Whether a field is one cell, with any counts that were too wide to leave a gap before them.
pub fn is_squeezed(field: &str) -> bool {
    let is_grouped = field.contains(' ') && is_count(field);
    !is_grouped && field.split(' ').skip(1).all(is_count)
}

/// Whether a cell is a count or a state, as the words of a title are not.
pub fn is_value(cell: &str) -> bool {
    let is_state = cell.len() == 1 || matches!(&*plain(cell), "up" | "down" | "disabled");
    is_state || is_count(cell) || is_absent(cell)
}

pub fn is_count(cell: &str) -> bool {
    count(cell).is_ok()
}

pub fn has_count(line: &str) -> bool {
    line.split([' ', '\t', ',', ';', '|']).any(is_count)
}

pub fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}
