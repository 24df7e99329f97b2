//! A node, with its sockets and its clock.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use rm_proto::node::{Config, Event, Node, Output, Topology};
use rm_proto::{BootId, NodeId, Port};
use scaleup_tools::cli::{Usage, check_memory, note};
use scaleup_tools::net::{Path, any_port_towards, random_boot_id};

use crate::args;
use crate::sockets::Sockets;

pub struct Station {
    pub node: Node,
    pub sockets: Sockets,
    /// By port.
    paths: Vec<Path>,
    /// The latest answer to `barrier` or `check_ring`.
    pub answer: Option<Output>,
    /// Why it may not be in sync.
    trouble: Option<String>,
    last_news: Option<Output>,
}

impl Station {
    pub fn new(args: &args::Node) -> Result<Self> {
        let (topology, peers) = match (args.next, &args.hub[..]) {
            (Some(next), _) => (Topology::Ring, vec![next]),
            (None, [hub]) => (Topology::Star, vec![*hub]),
            (None, [one, other]) if one != other => (Topology::Dual, vec![*one, *other]),
            _ => bail!(Usage("--hub takes one address, or two different ones".into())),
        };
        ensure!(
            args.bind.is_none() || peers.len() == 1,
            Usage("--bind does not go with two hubs".into())
        );
        let mut regions = args.region.clone();
        regions.sort_by_key(|region| region.start);
        let mut config = Config::new(NodeId(args.id), args.size);
        config.topology = topology;
        config.regions = &regions;
        // The crate's timers suit a card. These suit a process that shares its cores.
        config.silent_after = args.silent_after;
        (config.beacon_interval, config.keep_for) = (args.silent_after / 10, args.silent_after / 5);
        config.repair_interval = args.silent_after / 50;
        check_memory(args.size.saturating_add(config.storage_len()), "--size")?;
        let node = Node::new(BootId(random_boot_id()), config)
            .map_err(|error| Usage(format!("--{error}").replace("--regions", "each --region")))?;

        let addresses: Vec<_> =
            peers.iter().map(|&peer| args.bind.unwrap_or(any_port_towards(Some(peer)))).collect();
        let paths = peers.into_iter().map(|remote| Path { remote, local: None }).collect();
        Ok(Self {
            node,
            sockets: Sockets::bind(&addresses)?,
            paths,
            answer: None,
            trouble: None,
            last_news: None,
        })
    }

    /// Sends what there is, sleeps until something happens, and takes that in.
    pub fn turn(&mut self) -> Result<()> {
        let now = self.sockets.now();
        for (socket, &path) in self.paths.iter().enumerate() {
            self.sockets.transmit(socket, path, |buf| {
                self.node.poll_transmit(now, Port(socket as u16), buf)
            })?;
        }
        self.sockets.wait(self.node.poll_timeout())?;
        let now = self.sockets.now();
        let mut give =
            |event: Event<'_>| self.node.handle_event(now, event).expect("the port exists");
        for socket in 0..self.paths.len() {
            self.sockets
                .receive(socket, |_, frame| give(Event::Frame(Port(socket as u16), frame)))?;
        }
        give(Event::Timeout);
        while let Some(output) = self.node.poll_output() {
            self.take_news(output);
        }
        Ok(())
    }

    /// Turns until `attempt` gives something, or else the time is over.
    pub fn until<T>(
        &mut self,
        limit: Duration,
        mut attempt: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<Option<T>> {
        let start = self.sockets.now();
        loop {
            let outcome = attempt(self);
            if outcome.is_some() || self.sockets.now() - start >= limit {
                return Ok(outcome);
            }
            self.turn()?;
        }
    }

    /// The likely reason for a wait in vain.
    pub fn trouble(&self) -> String {
        match &self.trouble {
            Some(trouble) => trouble.clone(),
            None if self.node.is_connected() => {
                "it is still catching up, or a peer does not hear it".into()
            }
            None => format!("nothing comes back from {}", self.paths[0].remote),
        }
    }

    fn take_news(&mut self, output: Output) {
        let address = |port: Port| self.paths[usize::from(port.0)].remote;
        let news = match output {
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
            Output::BarrierPassed | Output::RingChecked(_) => return self.answer = Some(output),
            _ => return,
        };
        if self.last_news.replace(output) != Some(output) {
            note(&news);
        }
        match output {
            Output::DuplicateId(_) | Output::Mismatch(_) => self.trouble = Some(news),
            Output::Synced => self.trouble = None,
            _ => {}
        }
    }
}
