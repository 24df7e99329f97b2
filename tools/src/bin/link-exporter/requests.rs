//! Marking a port as serviced. That goes through the state folder, so only its owner can do it.
//!
//! A request is a file with the port's name in it. The exporter answers by giving it another ending.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use scaleup_tools::cli;

use crate::fleet::Fleet;

const ASKED: &str = "service";
const DONE: &str = "done";
const UNKNOWN: &str = "unknown";

pub fn ask_for_service(folder: &Path, port: &str) -> Result<()> {
    let draft = folder.join(format!("request-{}", std::process::id()));
    let asked = draft.with_extension(ASKED);
    fs::write(&draft, port)
        .and_then(|()| fs::rename(&draft, &asked))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    for _ in 0..200 {
        std::thread::sleep(Duration::from_millis(50));
        if fs::remove_file(draft.with_extension(DONE)).is_ok() {
            cli::note(format_args!("{port} is marked as serviced"));
            return Ok(());
        }
        if fs::remove_file(draft.with_extension(UNKNOWN)).is_ok() {
            bail!("the exporter has no port {port}");
        }
    }
    _ = fs::remove_file(&asked);
    bail!("no exporter with --state {} has answered", folder.display())
}

/// Returns whether any port was serviced.
pub fn carry_out(folder: &Path, fleet: &Fleet) -> bool {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut is_any = false;
    for path in paths.filter(|path| path.extension() == Some(ASKED.as_ref())) {
        // It is taken away first, so that it is carried out only once.
        let taken = path.with_extension("taken");
        let Ok(port) = fs::rename(&path, &taken).and_then(|()| fs::read_to_string(&taken)) else {
            continue;
        };
        let is_known = fleet.service(&port);
        _ = fs::rename(&taken, path.with_extension(if is_known { DONE } else { UNKNOWN }));
        is_any |= is_known;
    }
    is_any
}
