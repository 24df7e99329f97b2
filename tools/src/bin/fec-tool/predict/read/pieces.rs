//! The lines and JSON documents of a text, as a terminal's log mixes them.

use anyhow::{Context, Result, ensure};
use serde_json::{Deserializer, Value};

use super::MAX_HISTOGRAMS;
use super::blocks::Blocks;
use super::line::MAX_LINE_LEN;

/// A document takes many times its length in memory.
const MAX_JSON_LEN: usize = 64 << 20;

pub enum Piece<'a> {
    Line(&'a str),
    Json(Value),
}

/// Calls `take` for each line, and keeps `blocks` told of its number.
pub fn each_line(
    text: &str,
    blocks: &mut Blocks,
    mut take: impl FnMut(&str, &mut Blocks) -> Result<()>,
) -> Result<()> {
    text.lines().try_for_each(|line| take(checked(line, blocks)?, blocks))
}

/// The same, but a JSON document that starts a line is one piece.
pub fn each_piece(
    mut text: &str,
    blocks: &mut Blocks,
    mut take: impl FnMut(Piece<'_>, &mut Blocks) -> Result<()>,
) -> Result<()> {
    while !text.is_empty() {
        text = text.trim_start_matches(' ');
        if starts_json(text) {
            checked("", blocks)?;
            let allowed = &text.as_bytes()[..text.len().min(MAX_JSON_LEN)];
            let mut documents = Deserializer::from_slice(allowed).into_iter();
            let document = documents.next().transpose();
            let is_cut =
                allowed.len() < text.len() && document.as_ref().is_err_and(|it| it.is_eof());
            ensure!(!is_cut, "the JSON is over {} MiB", MAX_JSON_LEN >> 20);
            let document = document.context("the JSON that starts here is damaged")?;
            take(Piece::Json(document.unwrap_or_default()), blocks)?;
            let (read, rest) = text.split_at(documents.byte_offset());
            // What follows the document is on its last line, which is about to be counted again.
            blocks.line += read.matches('\n').count();
            blocks.line -= 1;
            text = rest;
        } else {
            let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
            take(Piece::Line(checked(line, blocks)?), blocks)?;
            text = rest;
        }
    }
    Ok(())
}

fn starts_json(text: &str) -> bool {
    let object = text.strip_prefix('[').map_or(text, str::trim_start);
    object.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"'))
}

/// Counts a line, and applies the limits. A line of a summary is taken out, in any format.
fn checked<'a>(line: &'a str, blocks: &mut Blocks) -> Result<&'a str> {
    blocks.line += 1;
    let line = line.trim_end_matches('\r');
    ensure!(!line.contains('\r'), "lines must end with LF or CRLF, not CR");
    ensure!(line.len() <= MAX_LINE_LEN, "longer than {MAX_LINE_LEN} bytes");
    ensure!(blocks.len() <= MAX_HISTOGRAMS, "there are over {MAX_HISTOGRAMS} histograms");
    Ok(if blocks.take_summary(line)? { "" } else { line })
}

/// A JSON string or number as text.
pub fn scalar(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
