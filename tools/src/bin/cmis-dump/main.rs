//! Decodes a dump of an optical module's memory.

mod json;
mod report;
mod trace;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use cmis::poller::Ports;
use cmis::{Image, Linear, Memory, Missing, Module, Page, Spec, TextError};
use scaleup_tools::cli::{self, Source};
use scaleup_tools::text::uncoloured;

/// Twice the text of a module with all 32 banks.
const MAX_LEN: u64 = 12 << 20;

/// Decodes a dump of an optical module's memory: CMIS, SFF-8636 or SFF-8472.
#[derive(Debug, Parser)]
#[command(
    name = "cmis-dump",
    version,
    after_help = "Examples:
  cmis-dump examples/samples/800g-dr8.txt
  sudo ethtool -m eth0 hex on | cmis-dump - --json
  cmis-dump examples/samples/800g-dr8.txt --trace --ports 2x400G"
)]
struct Args {
    /// An optoe binary, or the text of ethtool, sfputil, hexdump -C, xxd or i2cdump; - is standard
    /// input
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The upper page, such as 11h, of rows that have no heading to say
    #[arg(long, value_parser = page)]
    page: Option<u8>,
    /// Poll and bring up an emulated copy of the module, and print each bus transaction
    #[arg(long, conflicts_with = "json")]
    trace: bool,
    /// What to bring up, such as 800G or 2x400G [default: the first application]
    #[arg(long, requires = "trace", value_parser = ports)]
    ports: Option<Ports>,
}

fn main() -> ExitCode {
    cli::run(|args: Args| {
        let (name, image) = read(&args)?;
        let module = view(&image).context(name)?;
        let out = &mut io::BufWriter::new(io::stdout().lock());
        if args.trace {
            trace::run(out, &image, args.ports)?;
        } else if args.json {
            writeln!(out, "{}", json::describe(module, &image))?;
        } else {
            report::print(out, module)?;
        }
        Ok(out.flush()?)
    })
}

fn read(args: &Args) -> Result<(String, Image)> {
    let (Source { reader, name, .. }, mut bytes) = (Source::open(&args.file)?, Vec::new());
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
    let image = match Image::from_text(&uncoloured(&String::from_utf8_lossy(&bytes)), args.page) {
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

fn view(image: &Image) -> Result<Module<'_>> {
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
fn page(text: &str) -> Result<u8, String> {
    let text = text.to_lowercase();
    let digits = text.trim_start_matches("0x").trim_end_matches('h');
    u8::from_str_radix(digits, if digits == text { 10 } else { 16 })
        .map_err(|_| "expected a page such as 17, 0x11 or 11h".into())
}

/// Parses `800G` or `2x400G`.
fn ports(text: &str) -> Result<Ports, String> {
    let text = text.to_lowercase();
    let (count, speed) = text.split_once(['x', '×']).unwrap_or(("1", &text));
    let parsed = count.trim().parse().ok().zip(speed.trim().trim_end_matches('g').parse().ok());
    parsed
        .map(|(count, speed)| Ports::new(count, speed))
        .ok_or_else(|| "expected ports such as 800G or 2x400G".into())
}
