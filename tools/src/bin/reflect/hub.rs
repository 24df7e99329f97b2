//! A hub, and its log.

use anyhow::{Context, Result};
use rm_proto::hub::{Output, Status};
use scaleup_io::rm::{Hub, HubReport};
use scaleup_tools::cli::note;

use crate::args;

pub fn run(args: &args::Hub) -> Result<()> {
    let hub = Hub::bind_with_uplink(args.bind, args.uplink)
        .with_context(|| format!("cannot bind {}", args.bind))?;
    note(format_args!("listening on {}", hub.local_addr()));
    for HubReport { output, address, stats, .. } in hub.take_reports().into_iter().flatten() {
        let (port, news) = match output {
            Output::Status(port, Status::Active) => (port, "active".into()),
            Output::Status(port, status) => {
                (port, format!("{status}; {} frames in, {} corrupt", stats.received, stats.damaged))
            }
            Output::Loop(port) => (port, "part of a cabling loop, whose copies are dropped".into()),
            _ => continue,
        };
        note(format_args!("port {port} ({address}): {news}"));
    }
    hub.stop().context("cannot receive")
}
