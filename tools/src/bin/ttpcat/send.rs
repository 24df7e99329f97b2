use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use scaleup_io::net::any_port_towards;
use scaleup_io::ttp::{Encapsulation, Peer};
use scaleup_tools::cli::{self, Source};
use scaleup_tools::transfer;

use crate::args;
use crate::setup::{Attachment, conclude};

pub fn run(args: args::Send) -> Result<()> {
    let source = Source::open(&args.file)?;
    let bind =
        args.bind.or(args.peer.map(any_port_towards)).unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
    let attachment = Attachment::open(&args.medium, bind, args.node)?;
    let (attachment, capture) =
        attachment.record(&args.endpoint, [args.node, args.peer_node], &[Some(&args.file)])?;
    let destination = args.peer.map_or_else(|| attachment.name.clone(), |peer| peer.to_string());
    let peer = match args.peer {
        Some(address) if attachment.encapsulation == Encapsulation::Datagram => Peer::Udp(address),
        Some(address) => Peer::Tunnel(address, args.peer_node),
        None => Peer::Ethernet(args.peer_node),
    };
    let endpoint = attachment.sender(args.node, &args.endpoint)?;
    cli::on_interrupt(transfer::abort_all)?;

    let (source, progress) = source.show_progress();
    let result = transfer::send(source, move || endpoint.connect_on(peer, args.vc));
    progress.finish_and_clear();
    conclude(capture, result.with_context(|| format!("sending to {destination}")))
}
