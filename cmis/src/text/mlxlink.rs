//! `mlxlink --cable --dump`, whose offsets are decimal.
//!
//! ```text
//! Page: 0x0, Offset: 128, Length: 0x80
//! ------------------------------------
//! 128                                : 19,4d,41,44
//! ```

use alloc::format;
use alloc::vec::Vec;

use super::Layout;
use super::line::{Address, Command, Heading, Line, Row, Source, byte, number};
use super::shell::Call;
use crate::memory::PAGE_LEN;

pub(super) const ROW_LEN: usize = 4;

pub(super) fn read(text: &str) -> Option<Line<'_>> {
    row(text)
        .or_else(|| title(text).map(Line::Heading))
        .or_else(|| command(text).map(Line::Command))
}

fn row(text: &str) -> Option<Line<'static>> {
    let (label, rest) = text.split_once(':')?;
    let label = label.trim_end();
    let is_offset = label.len() <= 4 && label.starts_with(|c: char| c.is_ascii_digit());
    if !is_offset || !rest.contains(',') || rest.trim().len() > 4 * ROW_LEN {
        return None;
    }
    let bytes = Vec::from_iter(rest.split(',').map(|cell| byte(cell.trim())));
    let is_whole = label.len() == 3 && bytes.len() == ROW_LEN && !bytes.contains(&None);
    Some(match label.parse::<usize>() {
        Ok(offset) if is_whole && offset.is_multiple_of(ROW_LEN) && offset < 2 * PAGE_LEN => {
            Line::Row(Row { layout: Layout::Mlxlink, offset, bytes })
        }
        _ => Line::NearlyRow,
    })
}

fn title(text: &str) -> Option<Heading> {
    let field = |name: &str| {
        let mut fields = text.split(',').filter_map(|field| field.split_once(':'));
        number::<u8>(fields.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?.1.trim())
    };
    let page = field("page")?;
    // It calls an SFP's A2h the lower half of page 1.
    let is_a2 = usize::from(field("offset")?) < PAGE_LEN && page == 1;
    Some(Heading {
        page: Some(page),
        bank: field("bank").unwrap_or(0),
        address: Some(if is_a2 { Address::A2 } else { Address::A0 }),
        is_upper: false,
    })
}

/// `mlxlink -d DEVICE [-p PORT] --cable --dump`. mstflint installs it as `mstlink`.
fn command(text: &str) -> Option<Command<'_>> {
    let call = Call::find(text, &["mlxlink", "mstlink"]).filter(|call| call.has(&["dump"]))?;
    let device = call.value(&["d", "device"])?;
    let name = match call.value(&["p", "port"]) {
        Some(port) => format!("{device} port {port}"),
        None => device.into(),
    };
    let source = Source::port(name);
    Some(Command { layouts: &[Layout::Mlxlink], host: call.host, source, ..Command::default() })
}
