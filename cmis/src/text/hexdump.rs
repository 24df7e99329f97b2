//! `hexdump -C` and `xxd`, whose offsets are those of a file.
//!
//! ```text
//! 00000080  19 4d 41 44 45 20 55 50  20 20 20 20 20 20 20 20  |.MADE UP        |
//! 00000080: 194d 4144 4520 5550 2020 2020 2020 2020  .MADE UP
//! ```

use alloc::format;
use alloc::vec::Vec;

use super::Layout;
use super::line::{
    Address, Command, Heading, Line, ROW_LEN, Row, Source, byte, first_word, hex, is_hex,
    spaced_bytes,
};
use super::shell::Call;

pub(super) fn read(text: &str) -> Option<Line<'_>> {
    let (label, rest) = first_word(text);
    let is_word = |index| rest.split_whitespace().nth(index).is_some_and(|word| word.len() == 4);
    match label {
        "*" if rest.is_empty() => Some(Line::Repeat),
        "0000000" if is_word(0) && is_word(7) => Some(Line::Words),
        _ => row(label, rest).or_else(|| command(text).map(Line::Command)),
    }
}

fn row(label: &str, rest: &str) -> Option<Line<'static>> {
    let (layout, digits) = match label.strip_suffix(':') {
        Some(digits) if matches!(digits.len(), 7 | 8) => (Layout::Xxd, digits),
        None if label.len() == 8 => (Layout::Hexdump, label),
        _ => return None,
    };
    // Most dates and other numbers fail this.
    let offset = hex(digits).filter(|offset| offset.is_multiple_of(ROW_LEN))?;
    let bytes = match layout {
        Layout::Xxd => grouped_bytes(rest),
        _ if rest.is_empty() => return Some(Line::Length(offset)),
        _ => spaced_bytes(rest),
    };
    (!bytes.is_empty()).then_some(Line::Row(Row { layout, offset, bytes }))
}

/// xxd's text column can look like hex. Two spaces come before it, unless mail has taken one.
fn grouped_bytes(text: &str) -> Vec<Option<u8>> {
    let groups = text.split("  ").next().unwrap_or(text).split_whitespace();
    let mut bytes = Vec::new();
    for group in groups.take_while(|group| is_hex(group) && group.len().is_multiple_of(2)) {
        if bytes.len() >= ROW_LEN {
            break;
        }
        bytes.extend((0..group.len()).step_by(2).map(|index| byte(&group[index..index + 2])));
    }
    bytes
}

/// `hexdump -C FILE`, `xxd FILE`, or `cat FILE` piped to one of them.
fn command(text: &str) -> Option<Command<'_>> {
    let dump = Call::find(text, &["hexdump", "hd", "xxd"])?;
    // That is sfputil's "EEPROM hexdump for port Ethernet1/1".
    if dump.args.first().is_some_and(|arg| arg.eq_ignore_ascii_case("for")) {
        return None;
    }
    let is_path = |arg: &&str| arg.trim_end_matches('.').contains(['/', '.']);
    let operand = |call: &Call<'_>| call.args.iter().copied().find(is_path).map(file);
    let (source, heading) = operand(&dump).or_else(|| operand(&Call::find(text, &["cat"])?))?;
    let layouts = &[Layout::Hexdump, Layout::Xxd];
    Some(Command { layouts, host: dump.host, source, heading, start: 0 })
}

fn file(path: &str) -> (Source, Option<Heading>) {
    // Linux names an I2C device by its bus and address: /sys/bus/i2c/devices/3-0050/eeprom.
    let device = path.split('/').find_map(|folder| {
        let (bus, address) = folder.split_once("-00")?;
        Some((bus.parse::<u32>().ok()?, Address::on_bus(hex(address)?)?))
    });
    match device {
        Some((bus, address)) => {
            let heading = Heading { address: Some(address), ..Heading::default() };
            (Source::Port(format!("bus {bus}")), (address == Address::A2).then_some(heading))
        }
        None if path.contains(['$', '{']) => (Source::Unknown, None),
        None => (Source::File(path.into()), None),
    }
}
