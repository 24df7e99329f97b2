//! Listing and updating firmware.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use cmis::poller::{
    CdbStatus, FirmwareOutcome, FirmwareRequest, FirmwareStage, ManageError, Output,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use scaleup_tools::cli::Usage;

use crate::session::Session;
use crate::values;

/// Images have a few MiB, and this much would take hours.
const MAX_IMAGE_LEN: u64 = 256 << 20;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The module's password, in hex [default: the factory's, if one is needed]
    #[arg(long, global = true, env = "CMIS_PASSWORD", hide_env_values = true, value_parser = values::password)]
    password: Option<u32>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// List the images (the default)
    List,
    /// Download an image, run it, see it running, and commit it
    Update {
        /// The vendor's file
        file: PathBuf,
        #[command(flatten)]
        restart: Restart,
    },
    /// Write an image to the bank that does not run. Traffic goes on.
    Download {
        /// The vendor's file
        file: PathBuf,
    },
    /// Run the image in that bank. Until it is committed, a reset goes back to the old.
    Run(Restart),
    /// Have the image that runs also run after a reset
    Commit,
    /// End a download that was left unfinished
    Abort,
}

#[derive(Debug, clap::Args)]
struct Restart {
    /// Ask the module to keep traffic going as it restarts, which it may not manage
    #[arg(long)]
    hitless: bool,
}

/// The whole file is read first, so that a fault in reading it cannot cut a download short.
fn read_image(path: &Path) -> Result<Vec<u8>> {
    if path == Path::new("-") {
        bail!(Usage("the image must be a file, since standard input is for the answer".into()));
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_IMAGE_LEN + 1).read_to_end(&mut bytes));
    let name = path.display();
    read.with_context(|| format!("cannot read {name}"))?;
    ensure!(!bytes.is_empty(), "{name} is empty");
    ensure!(
        bytes.len() as u64 <= MAX_IMAGE_LEN,
        "{name} is over {} MiB, which no image is",
        MAX_IMAGE_LEN >> 20
    );
    Ok(bytes)
}

pub fn run(out: &mut impl Write, session: &mut Session, args: &Args) -> Result<()> {
    let action = args.action.as_ref().unwrap_or(&Action::List);
    let image = match action {
        Action::Update { file, .. } | Action::Download { file } => read_image(file)?,
        _ => Vec::new(),
    };
    let len = image.len() as u32;
    let request = match *action {
        Action::List => FirmwareRequest::Query,
        Action::Update { restart: Restart { hitless }, .. } => {
            FirmwareRequest::Update { len, hitless }
        }
        Action::Download { .. } => FirmwareRequest::Download { len },
        Action::Run(Restart { hitless }) => FirmwareRequest::Run { hitless },
        Action::Commit => FirmwareRequest::Commit,
        Action::Abort => FirmwareRequest::Abort,
    };
    let has_cdb = session.cmis()?.advertisements().is_ok_and(|it| it.cdb.is_some());
    ensure!(
        has_cdb || request == FirmwareRequest::Query,
        "the module has no CDB, and so takes no firmware"
    );
    let restarts = matches!(action, Action::Update { .. } | Action::Run(_));
    if restarts {
        session.confirm("restarts the module, which interrupts traffic,")?;
    }
    session.catch_signals()?;
    if let Some(password) = args.password {
        session
            .manage(|poller| poller.enter_password(password))
            .context("the password was not taken")?;
    }
    ensure!(!session.is_interrupted(), ManageError::Cancelled);

    let outcome = carry_out(session, request, &image)?;
    print_images(out, session, outcome)?;
    match outcome.result {
        Err(error @ ManageError::Failed { status: CdbStatus::PASSWORD, .. }) => {
            bail!("{error}; give --password")
        }
        result => result?,
    }
    if restarts && session.cmis()?.state() != Ok(cmis::paged::ModuleState::Ready) {
        writeln!(out, "the module has restarted, and needs bring-up")?;
    }
    Ok(())
}

fn carry_out(
    session: &mut Session,
    request: FirmwareRequest,
    image: &[u8],
) -> Result<FirmwareOutcome> {
    let template = "{msg:10} {wide_bar} {bytes} of {total_bytes}, {eta} left";
    let bar =
        if image.is_empty() { ProgressBar::hidden() } else { ProgressBar::new(image.len() as u64) };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    let mut rest = image;
    session.cage.poller_mut().firmware(request)?;
    session.outcome(|poller, output| {
        if let Some(progress) = poller.firmware_progress() {
            bar.set_position(progress.written.into());
            bar.set_message(match progress.stage {
                FirmwareStage::Erasing => "erasing",
                FirmwareStage::Writing => "writing",
                FirmwareStage::Checking => "checking",
                FirmwareStage::Restarting => "restarting",
                FirmwareStage::Committing => "committing",
                FirmwareStage::Aborting => "aborting",
                _ => "asking",
            });
        }
        match output? {
            Output::NeedsData => rest = &rest[poller.feed(rest)..],
            Output::Firmware(outcome) => return Some(outcome),
            _ => {}
        }
        None
    })
}

fn print_images(out: &mut impl Write, session: &Session, outcome: FirmwareOutcome) -> Result<()> {
    let mut images = session.cage.poller().firmware_images().peekable();
    match outcome.running {
        None => writeln!(out, "which image runs is not known")?,
        Some(running) if images.peek().is_none() => writeln!(out, "{running}: running")?,
        Some(_) => {}
    }
    for (image, text) in images {
        let states = [
            (image.is_running, "running"),
            (image.is_committed, "committed"),
            (!image.is_valid, "not valid"),
        ];
        let states = Vec::from_iter(states.into_iter().filter(|it| it.0).map(|it| it.1));
        let text = if text.as_bytes().is_empty() { String::new() } else { format!(" ({text})") };
        writeln!(
            out,
            "{image}{text}: {}",
            if states.is_empty() { "spare".into() } else { states.join(", ") }
        )?;
    }
    Ok(())
}
