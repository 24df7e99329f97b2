//! Moves a byte stream over two UDP paths, and loses nothing when one is cut.

mod args;
mod demo;
mod link;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use args::Command;
use link::Link;
use scaleup_io::net::{UdpPort, any_port_towards};
use scaleup_tools::cli::{self, Source, Usage, note};
use scaleup_tools::transfer::{self, Sink};

fn main() -> ExitCode {
    cli::run(|command| match command {
        Command::Demo(args) => demo::run(&args),
        Command::Listen(args) => listen(&args),
        Command::Send(args) => send(&args),
    })
}

fn listen(args: &args::Listen) -> Result<()> {
    let ports = bind(both("--bind", &args.bind)?)?;
    cli::on_interrupt(transfer::abort_all)?;
    note(format_args!("listening on {} and {}", ports[0].address(), ports[1].address()));
    let start = Instant::now();
    Link::new(ports, &args.link, move |news| log(start, news))?.receive(Sink::stdout())
}

fn send(args: &args::Send) -> Result<()> {
    let peers = both("--peer", &args.peer)?;
    let (source, progress) = Source::open(&args.file)?.show_progress();
    let ports = bind(peers.map(any_port_towards))?;
    cli::on_interrupt(transfer::abort_all)?;
    let start = Instant::now();
    let bar = progress.clone();
    let link = Link::new(ports, &args.link, move |news| bar.suspend(|| log(start, news)))?;
    let result = link.send(source, peers);
    progress.finish_and_clear();
    result.with_context(|| format!("sending to {} and {}", peers[0], peers[1]))
}

fn both(flag: &str, addresses: &[SocketAddr]) -> Result<[SocketAddr; 2]> {
    let usage = |rule| anyhow!(Usage(format!("{flag} {rule}")));
    match *addresses {
        [working, standby] if working != standby || working.port() == 0 => Ok([working, standby]),
        [_, _] => Err(usage("needs a different address for each path")),
        _ => Err(usage("must be given twice: for the working path, then the standby")),
    }
}

fn bind(addresses: [SocketAddr; 2]) -> Result<[UdpPort; 2]> {
    let [working, standby] = addresses
        .map(|address| UdpPort::bind(address).with_context(|| format!("cannot bind {address}")));
    Ok([working?, standby?])
}

fn log(start: Instant, news: &str) {
    note(format_args!("{:8.3} s  {news}", start.elapsed().as_secs_f64()));
}
