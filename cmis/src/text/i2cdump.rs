//! `i2cdump`, whose upper half is whichever page was selected.
//!
//! ```text
//! # i2cdump -y 3 0x50
//!      0  1  2  3  4  5  6  7  8  9  a  b  c  d  e  f    0123456789abcdef
//! 00: 03 04 07 10 00 00 00 00 00 00 00 06 67 00 XX XX    ????.......?g.XX
//! ```

use alloc::format;
use alloc::vec::Vec;

use super::Layout;
use super::line::{
    Address, Command, Heading, Line, ROW_LEN, Row, Source, byte, first_word, number,
};
use super::shell::{Call, is_option};

pub(super) fn read(text: &str) -> Option<Line<'_>> {
    if text.split_whitespace().take(ROW_LEN).map(column).eq((0..16).map(Some)) {
        return Some(Line::Columns);
    }
    row(text).map(Line::Row).or_else(|| command(text).map(Line::Command))
}

fn column(word: &str) -> Option<u8> {
    u8::from_str_radix(word, 16).ok().filter(|_| word.len() == 1)
}

fn row(text: &str) -> Option<Row> {
    let (label, rest) = first_word(text);
    let offset = usize::from(byte(label.strip_suffix(':')?)?);
    let cell = |word: &str| match word {
        "XX" | "xx" => Some(None),
        _ => byte(word).map(Some),
    };
    // The text column, after the 16th cell, can look like hex.
    let bytes = Vec::from_iter(rest.split_whitespace().take(ROW_LEN).map_while(cell));
    // A time of day must not pass for a row.
    let is_row = offset.is_multiple_of(ROW_LEN) && bytes.len() > 2;
    is_row.then_some(Row { layout: Layout::I2cdump, offset, bytes })
}

/// `i2cdump [-f] [-y] [-a] [-r FIRST-LAST] BUS ADDRESS [MODE]`.
fn command(text: &str) -> Option<Command<'_>> {
    let call = Call::find(text, &["i2cdump"])?;
    let mut args = call.args.iter().copied();
    let mut operands = Vec::new();
    while let Some(arg) = args.next() {
        if is_option(arg, &["r"]) {
            args.next();
        } else if !is_option(arg, &["f", "y", "a", "fy", "yf"]) {
            operands.push(arg);
        }
    }
    let (bus, address) = match operands[..] {
        [address] => (None, address),
        [bus, address] => (Some(bus), address),
        [bus, address, mode] if mode.len() <= 2 => (Some(bus), address),
        _ => return None,
    };
    let address: usize = number(address)?;
    let heading = Heading { address: Address::on_bus(address), ..Heading::default() };
    let source = match bus.filter(|bus| bus.contains(|c: char| c.is_ascii_digit())) {
        Some(bus) if heading.address.is_some() => Source::port(format!("bus {bus}")),
        Some(bus) => Source::port(format!("bus {bus} address {address:02X}h")),
        None => Source::Unknown,
    };
    let layouts = &[Layout::I2cdump];
    Some(Command { layouts, host: call.host, source, heading: Some(heading), start: 0 })
}
