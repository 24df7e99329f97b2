//! A module's memory, as text.

use std::io::{self, Write};

use anyhow::{Context, Result};
use cmis::{Image, Memory, Module, Page, Spec};

use crate::session::Session;

/// The passwords, and the choice of bank and page. They are no part of a module's state.
const PRIVATE: std::ops::RangeInclusive<u8> = 118..=127;

fn offsets(page: Page) -> std::ops::RangeInclusive<u8> {
    if matches!(page, Page::Upper { .. }) { 128..=255 } else { 0..=127 }
}

/// Each byte that the poller holds.
fn held(module: Module<'_>) -> impl Iterator<Item = (Page, u8, u8)> {
    let banks = 0..module.lane_count().div_ceil(8) as u8;
    let uppers = banks.flat_map(|bank| (0..0x40).map(move |number| Page::Upper { bank, number }));
    let places = [Page::Lower, Page::A2]
        .into_iter()
        .chain(uppers)
        .flat_map(|page| offsets(page).map(move |at| (page, at)));
    places.filter_map(move |(page, offset)| {
        Some((page, offset, module.bytes(page, offset, 1).ok()?[0]))
    })
}

/// The pages that the poller holds any of.
pub fn copy(module: Module<'_>) -> Image {
    let mut image = Image::new();
    held(module).for_each(|(page, offset, byte)| _ = image.set(page, offset, &[byte]));
    image
}

/// Those that the module advertises, and that monitoring may not read.
fn other_pages(module: Module<'_>) -> Vec<Page> {
    let Some(cmis) = module.cmis() else { return Vec::new() };
    let Ok(advertised) = cmis.advertisements() else { return Vec::new() };
    let mut pages =
        Vec::from_iter((0..advertised.banks as u8).map(|bank| Page::Upper { bank, number: 0x10 }));
    pages.extend(advertised.tunable.then_some(Page::upper(0x04)));
    pages.extend(cmis.loopbacks().is_ok().then_some(Page::upper(0x14)));
    pages
}

pub fn run(out: &mut impl Write, session: &mut Session) -> Result<()> {
    let module = session.monitored()?;
    let spec = module.spec();
    // Only the poller has the flags, since it has cleared them, and it has read each monitor in one piece.
    let known = Vec::from_iter(held(module));
    let mut image = copy(module);
    let optional = other_pages(module);
    for page in Vec::from_iter(image.pages().chain(optional.iter().copied())) {
        match session.manage(|poller| poller.read_page(page)) {
            Err(error)
                if optional.contains(&page)
                    && error.downcast_ref() == Some(&cmis::poller::ManageError::NotSupported) =>
            {
                continue;
            }
            result => result.with_context(|| format!("cannot read page {page}"))?,
        }
        image.set(page, *offsets(page).start(), session.cage.poller().reply().unwrap_or_default());
    }
    known.into_iter().for_each(|(page, offset, byte)| _ = image.set(page, offset, &[byte]));
    if spec != Spec::Sff8472 {
        PRIVATE.for_each(|offset| _ = image.set(Page::Lower, offset, &[0]));
    }
    Ok(image.pages().try_for_each(|page| print_page(out, &image, page, spec))?)
}

/// In the layout of SONiC's `sfputil`.
fn print_page(out: &mut impl Write, image: &Image, page: Page, spec: Spec) -> io::Result<()> {
    match page {
        Page::Lower if spec == Spec::Sff8472 => writeln!(out, "A0h dump")?,
        Page::Lower => writeln!(out, "Lower page 0h")?,
        Page::Upper { bank: 0, number } => writeln!(out, "\nUpper page {number:x}h")?,
        Page::Upper { bank, number } => writeln!(out, "\nUpper page {number:x}h bank {bank}")?,
        _ => writeln!(out, "\nA2h dump (lower 128 bytes)")?,
    }
    for offset in offsets(page).step_by(16) {
        let row = image.bytes(page, offset, 16).unwrap_or_default();
        let halves = row
            .chunks(8)
            .map(|half| String::from_iter(half.iter().map(|byte| format!(" {byte:02x}"))));
        let text =
            row.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte.into() } else { '.' });
        writeln!(
            out,
            "{offset:08x}{} |{}|",
            Vec::from_iter(halves).join(" "),
            text.collect::<String>()
        )?;
    }
    Ok(())
}
