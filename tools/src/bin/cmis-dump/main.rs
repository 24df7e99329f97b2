//! Decodes a dump of an optical module's memory.

mod trace;

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use cmis::poller::Ports;
use cmis::{Image, Layout, Module, Page, Run, Spec};
use scaleup_tools::cli;
use scaleup_tools::optics::input::{self, Dump};
use scaleup_tools::optics::{json, report};
use scaleup_tools::text::{printable, printable_json};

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
    /// An optoe binary, or the text of ethtool, sfputil, mlxlink, hexdump -C, xxd or i2cdump; - is
    /// standard input
    file: PathBuf,
    /// Print JSON: one object, on one line, for each module or run
    #[arg(long)]
    json: bool,
    /// The upper page, such as 11h, of rows that have no heading to say
    #[arg(long, value_parser = input::page)]
    page: Option<u8>,
    /// The standard to decode by, whatever the identifier: cmis, sff8636 or sff8472
    #[arg(long, conflicts_with = "trace", value_parser = input::spec)]
    spec: Option<Spec>,
    /// Poll and bring up an emulated copy of the module, and print each bus transaction
    #[arg(long, conflicts_with = "json")]
    trace: bool,
    /// What to bring up, such as 800G or 2x400G [default: the first application]
    #[arg(long, requires = "trace", value_parser = input::ports)]
    ports: Option<Ports>,
}

fn main() -> ExitCode {
    cli::run(|args: Args| {
        let (name, dump) = input::read(&args.file, args.page, args.spec)?;
        let out = &mut io::BufWriter::new(io::stdout().lock());
        if args.trace {
            let image = dump.into_only().context(name.clone())?;
            input::view(&image, None).context(name)?;
            trace::run(out, &image, args.ports)?;
        } else {
            match &dump {
                Dump::Binary(image) => print_one(out, &args, &name, image, None)?,
                Dump::Text(runs) => match &runs[..] {
                    [run] => print_one(out, &args, &name, &run.image, Some(run))?,
                    runs => print_several(out, &args, &name, runs)?,
                },
            }
        }
        Ok(out.flush()?)
    })
}

fn print_one(
    out: &mut impl Write,
    args: &Args,
    name: &str,
    image: &Image,
    run: Option<&Run>,
) -> Result<()> {
    let module = input::view(image, args.spec).context(name.to_owned())?;
    if args.json {
        return Ok(writeln!(out, "{}", json::describe(module, image))?);
    }
    report::print(out, module)?;
    Ok(run.map_or(Ok(()), |run| print_commands(out, module, run))?)
}

/// A run that cannot be decoded, such as an empty cage, hides no other.
fn print_several(out: &mut impl Write, args: &Args, name: &str, runs: &[Run]) -> Result<()> {
    let mut counts = HashMap::new();
    let mut numbers = Vec::new();
    for run in runs {
        let count = counts.entry((&run.host, &run.port)).or_insert(0);
        *count += 1;
        numbers.push(*count);
    }

    let mut printed = 0;
    for (run, number) in runs.iter().zip(numbers) {
        let heading = heading(run, number, counts[&(&run.host, &run.port)]);
        let module = match input::view(&run.image, args.spec) {
            Ok(module) => module,
            Err(error) => {
                cli::note(format_args!("{name}: {heading}: {error}"));
                continue;
            }
        };
        if args.json {
            let mut object = json::describe(module, &run.image);
            object["host"] = run.host.clone().into();
            object["port"] = run.port.clone().into();
            object["run"] = number.into();
            object["line"] = run.line.into();
            writeln!(out, "{}", printable_json(&object.to_string()))?;
        } else {
            writeln!(out, "{}== {heading} ==", if printed == 0 { "" } else { "\n" })?;
            report::print(out, module)?;
            print_commands(out, module, run)?;
        }
        printed += 1;
    }
    out.flush()?;
    let total = runs.len();
    ensure!(printed == total, "{name}: {} of {total} runs could not be decoded", total - printed);
    Ok(())
}

/// Such as `eth0 on leaf1, run 2 of 3, from line 52`.
fn heading(run: &Run, number: usize, count: usize) -> String {
    let mut heading = run.port.as_deref().unwrap_or("unnamed port").to_owned();
    if let Some(host) = &run.host {
        heading += &format!(" on {host}");
    }
    if count > 1 {
        heading += &format!(", run {number} of {count}");
    }
    format!("{}, from line {}", printable(&heading), run.line)
}

/// ethtool gives a CMIS module's lane monitors and limits only when asked for their pages.
fn print_commands(out: &mut impl Write, module: Module<'_>, run: &Run) -> io::Result<()> {
    let is_paged = module.cmis().is_some_and(|cmis| !cmis.is_flat());
    let is_missing = |&number: &u8| run.image.pages().all(|page| page != Page::upper(number));
    let missing = Vec::from_iter([0x01, 0x02, 0x11].into_iter().filter(is_missing));
    if run.layout != Layout::Ethtool || !is_paged || missing.is_empty() {
        return Ok(());
    }
    // These lines get pasted into a shell, so the name must mean nothing to one.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let device = run.port.as_deref().filter(|port| port.chars().all(is_plain)).unwrap_or("DEV");
    writeln!(out, "\nFor lane monitors and limits, add these command lines and their output:")?;
    for page in missing {
        writeln!(out, "  ethtool -m {device} hex on page {page:#04x} offset 128 length 128")?;
    }
    Ok(())
}
