//! Words as text. Here a bit string's symbols are single bits.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};

fn is_separator(character: char) -> bool {
    character.is_whitespace() || ",;\"".contains(character)
}

/// A line without its `#` comment, and the blanks, quotes and empty cells around it.
pub fn content(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_matches(is_separator)
}

/// Reads `len` symbols of so many bits.
pub fn parse(text: &str, symbol_bits: usize, len: usize) -> Result<Vec<u16>> {
    let text = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let mut digits = Vec::with_capacity(text.len());
    for character in text.chars() {
        let Some(digit) = character.to_digit(16) else { bail!("{character:?} is not a hex digit") };
        digits.push(digit as u16);
    }
    let width = symbol_bits.div_ceil(4);
    let expected = if symbol_bits == 1 { len / 4 } else { len * width };
    ensure!(digits.len() == expected, "expected {expected} hex digits, not {}", digits.len());
    Ok(match symbol_bits {
        1 => digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| digit >> bit & 1)).collect(),
        _ => digits.chunks(width).map(|digits| join(digits, 4)).collect(),
    })
}

pub fn format(symbols: &[u16], symbol_bits: usize) -> String {
    let (group, width) = if symbol_bits == 1 { (4, 1) } else { (1, symbol_bits.div_ceil(4)) };
    symbols.chunks(group).fold(String::new(), |mut text, group| {
        write!(text, "{:0width$x}", join(group, 1)).expect("a string takes any text");
        text
    })
}

/// The first part is the most significant.
fn join(parts: &[u16], bits_each: u32) -> u16 {
    parts.iter().fold(0, |value, part| value << bits_each | part)
}

/// Splits a line into its word and its erasure positions, where `-` is none.
pub fn split_erasures(line: &str) -> Result<(&str, Vec<usize>)> {
    let mut fields = line.split(is_separator).filter(|field| !matches!(*field, "" | "-"));
    let word = fields.next().unwrap_or_default();
    let position = |field: &str| {
        field.parse().ok().with_context(|| format!("{field:.20} is not an erasure position"))
    };
    Ok((word, fields.map(position).collect::<Result<_>>()?))
}

/// The bytes of the wire, which fill from their least significant bit.
pub fn pack<const LEN: usize>(bits: &[u16]) -> [u8; LEN] {
    let mut bytes = [0; LEN];
    bits.iter()
        .enumerate()
        .for_each(|(index, &bit)| bytes[index / 8] |= (bit as u8) << (index % 8));
    bytes
}

pub fn unpack(bytes: &[u8]) -> Vec<u16> {
    bytes.iter().flat_map(|&byte| (0..8).map(move |bit| u16::from(byte >> bit & 1))).collect()
}
