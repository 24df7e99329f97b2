use std::sync::mpsc::channel;

use anyhow::{Context, Result};
use scaleup_io::BlockingStream;
use scaleup_io::ttp::{BlockingEndpoint, Peer};
use scaleup_tools::cli::{self, note};
use scaleup_tools::transfer::{self, Sink, StreamError};

use crate::args;
use crate::setup::{Attachment, conclude};

pub fn run(args: args::Listen) -> Result<()> {
    let attachment = Attachment::open(&args.medium, args.bind, args.node)?;
    let (attachment, capture) = attachment.record(&args.endpoint, [args.node, 1.into()], &[])?;
    let place = attachment.name.clone();
    let endpoint = attachment.listener(args.node, &args.endpoint, args.keep_open)?;
    cli::on_interrupt(transfer::abort_all)?;
    note(format_args!("listening on {place}"));

    let result = if args.keep_open { serve_all(endpoint) } else { serve_one(endpoint) };
    conclude(capture, result)
}

fn serve_one(endpoint: BlockingEndpoint) -> Result<()> {
    let (stream, peer) = endpoint.accept()?;
    serve(stream, peer)
}

fn serve(stream: BlockingStream, peer: Peer) -> Result<()> {
    match transfer::receive(stream, Sink::stdout()) {
        Err(error) if error.is::<StreamError>() => {
            Err(error).context(format!("receiving from {peer}"))
        }
        result => result,
    }
}

/// Returns only if the socket or the output fails.
fn serve_all(endpoint: BlockingEndpoint) -> Result<()> {
    let (report, failures) = channel();
    let own_report = report.clone();
    let accept_all = move || -> Result<()> {
        loop {
            let (stream, peer) = endpoint.accept()?;
            let report = own_report.clone();
            cli::spawn(move || match serve(stream, peer) {
                Err(error) if error.is::<StreamError>() => note(format_args!("warning: {error:#}")),
                Err(error) => _ = report.send(Err(error)),
                Ok(()) => {}
            })?;
        }
    };
    cli::spawn(move || _ = report.send(accept_all()))?;
    failures.recv()?.inspect_err(|_| transfer::abort_all())
}
