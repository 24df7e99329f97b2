//! Decodes a dump of an optical module's memory.

mod trace;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use cmis::poller::Ports;
use scaleup_tools::cli;
use scaleup_tools::optics::{input, json, report};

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
    #[arg(long, value_parser = input::page)]
    page: Option<u8>,
    /// Poll and bring up an emulated copy of the module, and print each bus transaction
    #[arg(long, conflicts_with = "json")]
    trace: bool,
    /// What to bring up, such as 800G or 2x400G [default: the first application]
    #[arg(long, requires = "trace", value_parser = input::ports)]
    ports: Option<Ports>,
}

fn main() -> ExitCode {
    cli::run(|args: Args| {
        let (name, image) = input::read(&args.file, args.page)?;
        let module = input::view(&image).context(name)?;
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
