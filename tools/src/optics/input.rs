//! Dumps and options, as users give them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cmis::poller::Ports;
use cmis::{Image, Linear, Memory, Missing, Module, Page, Spec, TextError};

use crate::cli::Source;
use crate::text::uncoloured;

/// Twice the text of a module with all 32 banks.
const MAX_LEN: u64 = 12 << 20;

/// The one module in a file, or in standard input for `-`.
///
/// # Errors
/// If the file is no dump of exactly one module.
pub fn read_one(path: &Path) -> Result<Image> {
    let (name, image) = read(path, None)?;
    view(&image).context(name)?;
    Ok(image)
}

/// A file's name and its module. `page` is for rows that have no heading.
///
/// # Errors
/// If the file is no dump.
pub fn read(path: &Path, page: Option<u8>) -> Result<(String, Image)> {
    let (Source { reader, name, .. }, mut bytes) = (Source::open(path)?, Vec::new());
    reader
        .take(MAX_LEN + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= MAX_LEN,
        "{name} is over {} MiB, which no dump is",
        MAX_LEN >> 20
    );
    ensure!(!bytes.is_empty(), "{name} is empty");
    let image = match Image::from_text(&uncoloured(&String::from_utf8_lossy(&bytes)), page) {
        Err(TextError::NoRows) if bytes.contains(&0) || bytes[0] == 0xff => {
            Image::copy_of(&Linear(&bytes))
        }
        Err(error @ TextError::UnknownPage { .. }) => {
            bail!("{name}: {error}; add one, or give --page")
        }
        image => image.context(name.clone())?,
    };
    Ok((name, image))
}

/// The image as a module.
///
/// # Errors
/// If its standard is not known.
pub fn view(image: &Image) -> Result<Module<'_>> {
    let byte = |page, offset| image.bytes(page, offset, 1).map(|byte| byte[0]);
    let has_lane_pages =
        image.pages().any(|page| matches!(page, Page::Upper { number: 0x10.., .. }));
    match (Module::new(image), byte(Page::Lower, 0)) {
        (Ok(module), _) => Ok(module),
        (Err(Missing::NoModule), Some(first)) => {
            bail!(
                "no module: the first byte is {first:02X}h, as from an empty cage or from UTF-16 text"
            )
        }
        (_, Some(first)) => {
            bail!("identifier {first:02X}h is not that of a CMIS, SFF-8636 or SFF-8472 module")
        }
        // Only CMIS has pages from 10h on that matter here.
        _ if has_lane_pages => Ok(Module::with_spec(image, Spec::Cmis)),
        _ => bail!("the dump lacks byte 0, which says what kind of module it is"),
    }
}

/// Parses `17`, `0x11` or `11h`.
///
/// # Errors
/// Says what was expected.
pub fn page(text: &str) -> Result<u8, String> {
    let text = text.to_lowercase();
    let digits = text.trim_start_matches("0x").trim_end_matches('h');
    u8::from_str_radix(digits, if digits == text { 10 } else { 16 })
        .map_err(|_| "expected a page such as 17, 0x11 or 11h".into())
}

/// Parses `800G` or `2x400G`.
///
/// # Errors
/// Says what was expected.
pub fn ports(text: &str) -> Result<Ports, String> {
    let text = text.to_lowercase();
    let (count, speed) = text.split_once(['x', '×']).unwrap_or(("1", &text));
    let parsed = count.trim().parse().ok().zip(speed.trim().trim_end_matches('g').parse().ok());
    parsed
        .map(|(count, speed)| Ports::new(count, speed))
        .ok_or_else(|| "expected ports such as 800G or 2x400G".into())
}
