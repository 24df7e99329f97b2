//! Command-line conventions: values, files, progress and exit status.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::error::ErrorKind;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::printable;

/// Parses the arguments and runs `job`. Any error becomes one line on stderr, with status 2 for bad
/// usage and 1 for a failed job. A closed pipe fails without a word.
pub fn run<Args: clap::Parser>(job: impl FnOnce(Args) -> Result<()>) -> ExitCode {
    let args = match Args::try_parse() {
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
    let Err(error) = job(args) else { return ExitCode::SUCCESS };
    let cause = error.root_cause().downcast_ref::<io::Error>();
    if cause.is_none_or(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
        note(format_args!("error: {error:#}"));
    }
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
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

/// Parses `0.01` or `1%`.
pub fn probability(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let value = number.trim().parse::<f64>().ok().map(|number| number / whole);
    value
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or_else(|| "expected a probability such as 0.01 or 1%".into())
}

/// Parses `1000`, `64KiB` or `1.5MB`.
pub fn size(text: &str) -> Result<u64, String> {
    let size = text.parse::<bytesize::ByteSize>();
    // One that is too large comes out as the largest.
    let bytes = size.ok().map(|size| size.0).filter(|&bytes| bytes < u64::MAX);
    bytes.ok_or_else(|| "expected a size such as 1000, 64KiB or 1.5MB".into())
}

/// Parses `200ms`, `1.5s`, `5m` or `2.5d`.
pub fn duration(text: &str) -> Result<Duration, String> {
    // The library has no fractions of these.
    for (unit, days) in [('d', 1.0), ('w', 7.0)] {
        let count = text.strip_suffix(unit).and_then(|count| count.trim().parse::<f64>().ok());
        let seconds = count.map(|count| count * days * 86_400.0).filter(|&seconds| seconds < 1e11);
        if let Some(Ok(time)) = seconds.map(Duration::try_from_secs_f64) {
            return Ok(time);
        }
    }
    let days = jiff::SpanRelativeTo::days_are_24_hours();
    let time = text.parse::<jiff::Span>().and_then(|span| span.to_duration(days));
    let time = time.ok().and_then(|time| time.try_into().ok());
    time.ok_or_else(|| "expected a time with its unit, such as 200ms, 10s or 5m".into())
}

/// Parses a time that is over zero.
pub fn timeout(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "expected more than 0".into())
}

/// Parses `HOST:PORT`, preferring IPv4 for a name that has both kinds of address.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().map_err(|error| format!("expected HOST:PORT ({error})"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the host has no address".into())
}

/// A file or standard input, opened for reading.
pub struct Source {
    /// The bytes.
    pub reader: Box<dyn Read + Send>,
    /// What to call it in an error.
    pub name: String,
    /// Its length, if known.
    pub len: Option<u64>,
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl Source {
    /// Opens `path`, where `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self {
                reader: Box::new(io::stdin()),
                name: "standard input".into(),
                len: None,
            });
        }
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
        let metadata = file.metadata().with_context(|| format!("cannot open {name}"))?;
        ensure!(!metadata.is_dir(), "{name} is a directory");
        Ok(Self { reader: Box::new(file), name, len: metadata.is_file().then_some(metadata.len()) })
    }

    /// `len` bytes that follow from `seed`.
    pub fn random(len: u64, seed: u64) -> Self {
        struct Random(fastrand::Rng);

        impl Read for Random {
            fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
                self.0.fill(buf);
                Ok(buf.len())
            }
        }

        let reader = Box::new(Random(fastrand::Rng::with_seed(seed)).take(len));
        Self { reader, name: "random bytes".into(), len: Some(len) }
    }

    /// Shows how much has been read, if stderr is a terminal. The bar goes when it is finished or
    /// dropped.
    pub fn show_progress(mut self) -> (Self, ProgressBar) {
        let (bar, template) = match self.len {
            Some(len) => {
                (ProgressBar::new(len), "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}")
            }
            None => (ProgressBar::no_length(), "{bytes}, {bytes_per_sec}"),
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        self.reader = Box::new(bar.wrap_read(self.reader));
        (self, bar)
    }
}

/// Creates the file that `flag` names, unless it is one of those already `in_use`.
pub fn create(flag: &str, path: &Path, in_use: &[Option<&Path>]) -> Result<File> {
    open_for_writing(flag, path, in_use, true)
}

/// A file for a result that is written at the end. A bad name fails at once, and a job that fails
/// leaves what the file held.
#[derive(Debug)]
pub struct Target<'a>(File, &'a Path);

impl<'a> Target<'a> {
    /// As [`create`].
    pub fn create(flag: &str, path: &'a Path, in_use: &[Option<&Path>]) -> Result<Self> {
        Ok(Self(open_for_writing(flag, path, in_use, false)?, path))
    }

    /// Replaces its contents.
    pub fn write(mut self, text: &str) -> Result<()> {
        let emptied = if self.1.is_file() { self.0.set_len(0) } else { Ok(()) };
        let written = emptied.and_then(|()| self.0.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", self.1.display()))
    }
}

fn open_for_writing(
    flag: &str,
    path: &Path,
    in_use: &[Option<&Path>],
    truncate: bool,
) -> Result<File> {
    use same_file::Handle;
    ensure!(path != "-", Usage(format!("{flag} needs a file's name, not -")));
    let name = path.display();
    // Opening anything but a plain file, such as a named pipe, just to look at it has effects.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    if let Some(target) = handle(path) {
        let mut others = in_use.iter().flatten().filter_map(|&other| match other == "-" {
            true => Handle::stdin().ok(),
            false => handle(other),
        });
        ensure!(
            others.all(|other| other != target),
            "{flag} {name} would overwrite a file that is in use"
        );
    }
    let file = File::options().write(true).create(true).truncate(truncate).open(path);
    file.with_context(|| format!("cannot create {name}"))
}
