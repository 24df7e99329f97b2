//! Command-line conventions: values, files, progress and exit status.

mod files;
mod interrupt;
mod values;
mod verbose;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, ensure};
use clap::error::ErrorKind;
pub use files::{Source, Target};
pub use interrupt::on_interrupt;
pub use values::{address, duration, positive, probability, size, timeout};
pub use verbose::{traced_as, untraced};

use crate::text::printable;

/// Held by whoever ends the process.
static EXIT: Mutex<()> = Mutex::new(());

/// Parses the arguments and runs `job`. Any error becomes one line on stderr, with status 2 for bad
/// usage and 1 for a failed job. A closed pipe fails without a word.
pub fn run<Args: clap::Parser>(job: impl FnOnce(Args) -> Result<()>) -> ExitCode {
    let args = match parse() {
        Ok(args) => args,
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            error.exit()
        }
        Err(error) => {
            let text = error.to_string();
            let cause: Vec<_> =
                text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
            note(cause.join(" "));
            return ExitCode::from(2);
        }
    };
    let result = job(args);
    let _turn = EXIT.lock();
    let Err(error) = result else { return ExitCode::SUCCESS };
    let cause = error.root_cause().downcast_ref::<io::Error>();
    match cause.map(io::Error::kind) {
        Some(io::ErrorKind::BrokenPipe) => {}
        // Errors of other files come with their names.
        Some(io::ErrorKind::StorageFull) if error.chain().count() == 1 => {
            note(format_args!("error: cannot write standard output: {error}"));
        }
        _ => note(format_args!("error: {error:#}")),
    }
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// Every tool takes `--verbose` beside its own arguments.
fn parse<Args: clap::Parser>() -> Result<Args, clap::Error> {
    let matches = Args::command().arg(verbose::flag()).try_get_matches()?;
    verbose::obey(&matches);
    Args::from_arg_matches(&matches)
}

/// A job's error that is really bad usage.
#[derive(Debug)]
pub struct Usage(pub String);

impl Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Writes a line to stderr. Control characters, as in a file's name, are shown as escapes.
pub fn note(message: impl Display) {
    // With stderr gone there is nowhere to complain.
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Fails if so much memory is not to be had, where allocating it would abort without saying why.
pub fn check_memory(bytes: usize, purpose: &str) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let is_there = trial.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(trial);
    ensure!(is_there, "{purpose} needs {} MiB, and there is not that much memory", bytes >> 20);
    Ok(())
}

/// Starts a thread, with an error and not a panic if the system refuses.
pub fn spawn<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<JoinHandle<T>> {
    thread::Builder::new().spawn(job).context("cannot start a thread")
}
