//! From flags to a running node, and its log.

use std::net::SocketAddr;
use std::thread::JoinHandle;

use anyhow::{Result, bail, ensure};
use rm_proto::{ConfigError, NodeId, Port};
use scaleup_io::rm::{Cabling, Config, Node, Output};
use scaleup_tools::cli::{self, Usage, check_memory, note};

use crate::args;

/// Returns the node, and the thread that logs its news until it stops.
pub fn start(args: &args::Node) -> Result<(Node, JoinHandle<()>)> {
    let (cabling, peers) = match (args.next, &args.hub[..]) {
        (Some(next), _) => (Cabling::Ring(next), vec![next]),
        (None, &[hub]) => (Cabling::Hub(hub), vec![hub]),
        (None, &[one, other]) if one != other => (Cabling::Hubs([one, other]), vec![one, other]),
        _ => bail!(Usage("--hub takes one address, or two different ones".into())),
    };
    ensure!(
        args.bind.is_none() || peers.len() == 1,
        Usage("--bind does not go with two hubs".into())
    );
    let mut regions = args.region.clone();
    regions.sort_by_key(|region| region.start);
    let mut config = Config::new(NodeId(args.id), args.size, peers[0]);
    config.cabling = cabling;
    config.bind = args.bind;
    config.path = args.mirror.clone();
    config.protocol.regions = &regions;
    config.protocol.silent_after = args.silent_after;
    config.protocol.beacon_interval = args.silent_after / 10;
    config.protocol.keep_for = args.silent_after / 5;
    config.protocol.repair_interval = args.silent_after / 50;
    check_memory(
        args.size.saturating_mul(2).saturating_add(config.protocol.storage_len()),
        "--size",
    )?;
    let node = Node::start(config).map_err(|error| match error.downcast::<ConfigError>() {
        Ok(error) => Usage(format!("--{error}").replace("--regions", "each --region")).into(),
        Err(error) => anyhow::Error::from(error),
    })?;

    node.local_addrs().iter().for_each(|address| note(format_args!("listening on {address}")));
    let reports = node.take_reports().into_iter().flatten();
    let logger = cli::spawn(move || {
        let mut last = None;
        for output in reports.filter(|&output| last.replace(output) != Some(output)) {
            describe(output, &peers).into_iter().for_each(note);
        }
    })?;
    Ok((node, logger))
}

fn describe(output: Output, peers: &[SocketAddr]) -> Option<String> {
    let address = |port: Port| peers[usize::from(port.0)];
    Some(match output {
        Output::Synced => "in sync".into(),
        Output::Unsynced => "out of sync".into(),
        Output::Up(port) => format!("connected through {}", address(port)),
        Output::Down(port) => format!("no longer connected through {}", address(port)),
        Output::Joined(node) => format!("node {node} has joined"),
        Output::Silent(node) => format!("node {node} is silent"),
        Output::Deaf(node) => format!("node {node} does not hear this one"),
        Output::Undone { start, len } => {
            format!("up to {len} bytes written at {start:#x} were undone")
        }
        Output::BarrierFailed(failure) => format!("still waiting: {failure}"),
        Output::DuplicateId(node) => format!("duplicate ID: two nodes have --id {node}"),
        Output::Mismatch(node) => {
            format!("node {node} has another --size, --region or wire format")
        }
        Output::Refused(node) => format!("refused a write of node {node} that is out of range"),
        Output::Missed(node) => {
            format!("missed frames of node {node}: copying its writes, but not its events")
        }
        Output::Lost(node) => format!("the last writes of node {node} are lost"),
        Output::EventsDropped(kind) => {
            format!("dropped events of kind {}: the queue is full", kind as u8)
        }
        _ => return None,
    })
}
