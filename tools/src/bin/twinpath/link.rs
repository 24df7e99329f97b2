//! One end of the link, and its log.

use std::net::SocketAddr;
use std::thread::JoinHandle;

use anyhow::Result;
use scaleup_io::failover::{Alarms, BlockingEndpoint, Config, Endpoint, Mode, Output, Report};
use scaleup_io::net::Port;
use scaleup_tools::cli::{self, Source};
use scaleup_tools::transfer::{self, Sink};

use crate::args;

pub struct Link {
    endpoint: BlockingEndpoint,
    /// It ends with the stream.
    logger: JoinHandle<()>,
}

impl Link {
    pub fn new(
        ports: [impl Port; 2],
        args: &args::Link,
        log: impl Fn(&str) + Send + 'static,
    ) -> Result<Self> {
        let mut config = Config::default();
        config.connect_timeout = args.timeout;
        config.outage_timeout = args.timeout;
        config.protocol.mode = if args.one_plus_one { Mode::OnePlusOne } else { Mode::OneForOne };
        config.protocol.wait_to_restore = args.wait_to_restore;
        let endpoint = Endpoint::with_ports(ports, config)?.into_blocking();
        let reports = endpoint.reports();
        let logger =
            cli::spawn(move || reports.iter().filter_map(describe).for_each(|news| log(&news)))?;
        Ok(Self { endpoint, logger })
    }

    pub fn send(self, source: Source, peers: [SocketAddr; 2]) -> Result<()> {
        let Self { endpoint, logger } = self;
        let result = transfer::send(source, move || endpoint.connect(peers));
        logger.join().expect("logging does not panic");
        result
    }

    pub fn receive(self, sink: Sink) -> Result<()> {
        let Self { endpoint, logger } = self;
        let result = transfer::receive(endpoint.accept()?, sink);
        drop(endpoint);
        logger.join().expect("logging does not panic");
        result
    }
}

fn describe(report: Report) -> Option<String> {
    Some(match report.output {
        Output::Up => format!("up, on the {} path; the other is {}", report.active, report.other),
        Output::Down => "down: no path works".into(),
        Output::Switched(switch) => format!("switched to the {} path: {}", switch.to, switch.cause),
        Output::Condition(path, condition) => format!("{path} path: {condition}"),
        Output::Alarms(alarms) if alarms.contains(Alarms::CROSSED) => {
            format!("alarms: {alarms}. Nothing switches until --peer is in --bind's order")
        }
        Output::Alarms(alarms) if alarms.contains(Alarms::LINK_ID) => {
            format!("alarms: {alarms}. The other end runs another version of twinpath")
        }
        Output::Alarms(alarms) => format!("alarms: {alarms}"),
        _ => return None,
    })
}
