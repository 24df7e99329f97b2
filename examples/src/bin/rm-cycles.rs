//! A simulator publishes 16 KiB of state a thousand times a second. Two processes on another node read
//! it, and never see a mix of two cycles.
//!
//! ```sh
//! cargo run --release --bin rm-cycles          # for 10 s
//! cargo run --release --bin rm-cycles -- 500   # for 500 cycles
//! ```

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use scaleup_io::rm::{Config, Hub, Mirror, Node, NodeId};
use zerocopy::IntoBytes;

const PERIOD: Duration = Duration::from_millis(1);
/// The first word has the time of writing. All others have the cycle's number.
const WORDS: usize = (16 << 10) / 8;

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let cycles =
        args.first().map_or(Ok(10_000), |count| count.parse()).context("expected [CYCLES]")?;
    match &args[..] {
        [_, role, path] if role == "write" => write(Mirror::open(path)?, cycles),
        [_, _, path] => read(Mirror::open(path)?, cycles),
        _ => launch(cycles),
    }
}

/// This process plays the hub and both cards, as `reflect hub` and `reflect node --mirror` can.
fn launch(cycles: u64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let paths = ["writer", "readers"].map(|name| folder.path().join(name));
    let hub = Hub::bind("127.0.0.1:0")?;
    let mut nodes = Vec::new();
    for (id, path) in (0..).zip(&paths) {
        let mut config = Config::new(NodeId(id), 1 << 20, hub.local_addr());
        config.path = Some(path.clone());
        nodes.push(Node::start(config)?);
    }

    let start = |role: &str, path: &Path| -> Result<Child> {
        let mut command = Command::new(std::env::current_exe()?);
        Ok(command.arg(cycles.to_string()).arg(role).arg(path).stdout(Stdio::piped()).spawn()?)
    };
    let mut children = vec![start("read", &paths[1])?, start("read", &paths[1])?];
    let mut logs = Vec::new();
    for reader in &mut children {
        let mut lines = BufReader::new(reader.stdout.take().context("no pipe")?).lines();
        lines.next().context("a reader did not start")??;
        logs.push(lines);
    }
    children.insert(0, start("write", &paths[0])?);
    for child in &mut children {
        ensure!(child.wait()?.success(), "a process has failed");
    }
    logs.into_iter().flatten().map_while(Result::ok).for_each(|line| println!("{line}"));
    Ok(())
}

fn write(mirror: Mirror, cycles: u64) -> Result<()> {
    mirror.sync(1)?;
    let start = Instant::now();
    for cycle in 1..=cycles {
        std::thread::sleep((PERIOD * cycle as u32).saturating_sub(start.elapsed()));
        let mut state = [cycle; WORDS];
        state[0] = UNIX_EPOCH.elapsed()?.as_nanos() as u64;
        mirror.write(0, state.as_bytes())?;
    }
    mirror.sync(1)?;
    Ok(())
}

fn read(mut mirror: Mirror, cycles: u64) -> Result<()> {
    mirror.sync(1)?;
    println!("ready");
    let mut state = [0_u64; WORDS];
    let mut latencies = Vec::new();
    while state[1] < cycles {
        ensure!(
            !mirror.wait_changes(Duration::from_secs(10))?.is_empty(),
            "the writer has stopped"
        );
        let last_cycle = state[1];
        mirror.read(0, state.as_mut_bytes())?;
        let latency = UNIX_EPOCH.elapsed()?.saturating_sub(Duration::from_nanos(state[0]));
        ensure!(state[1..].iter().all(|&word| word == state[1]), "two cycles are mixed");
        ensure!(state[1] >= last_cycle, "the cycles went back");
        // A reader that is late gets the newest cycle, and skips those before it.
        if state[1] > last_cycle {
            latencies.push(latency.as_micros());
        }
    }
    latencies.sort_unstable();
    let percentile = |percent: usize| latencies.get(latencies.len() * percent / 100).unwrap_or(&0);
    let (seen, median, tail) = (latencies.len(), percentile(50), percentile(99));
    println!(
        "saw {seen} of {cycles} cycles, none mixed; latency: median {median} µs, 99th percentile {tail} µs"
    );
    Ok(())
}
