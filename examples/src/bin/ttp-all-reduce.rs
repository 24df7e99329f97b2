//! Four processes sum their tensors round a ring, over TTP streams on UDP loopback.
//!
//! ```sh
//! cargo run --release --bin ttp-all-reduce              # 256 MiB in each process
//! cargo run --release --bin ttp-all-reduce -- 64 kill   # 64 MiB, and one is killed on the way
//! ```

use std::io::{BufRead, BufReader, Write, stdin};
use std::net::SocketAddr;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use scaleup_io::Stream;
use scaleup_io::ttp::Endpoint;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use zerocopy::IntoBytes;

const RANKS: usize = 4;
/// Values are added as they arrive, so this is all the memory that is needed beside the tensor.
const BLOCK: usize = 64 << 10;

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let mib = args.first().map_or(Ok(256), |mib| mib.parse()).context("expected [MIB [kill]]")?;
    match std::env::var("ALL_REDUCE_RANK") {
        Ok(rank) => run_rank(rank.parse()?, mib).with_context(|| format!("rank {rank}")),
        Err(_) => launch(mib, args.get(1).is_some_and(|word| word == "kill")),
    }
}

/// Starts the processes, and tells each the address of the next.
fn launch(mib: usize, kills_one: bool) -> Result<()> {
    let mut ranks = Vec::new();
    for rank in 0..RANKS {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(mib.to_string()).env("ALL_REDUCE_RANK", rank.to_string());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        ranks.push((lines.next().context("no address")??, lines, child));
    }
    for rank in 0..RANKS {
        let next = ranks[(rank + 1) % RANKS].0.clone();
        writeln!(ranks[rank].2.stdin.take().context("no pipe")?, "{next}")?;
    }
    ranks
        .iter_mut()
        .try_for_each(|(_, lines, _)| lines.next().context("no connection").map(drop))?;
    let start = Instant::now();
    if kills_one {
        let (_, _, mut victim) = ranks.remove(2);
        victim.kill()?;
        victim.wait()?;
    }
    for (_, lines, child) in &mut ranks {
        lines.map_while(Result::ok).for_each(|line| println!("{line}"));
        ensure!(child.wait()?.success() != kills_one, "a rank has ended in the wrong way");
    }
    let outcome = if kills_one { "every survivor had an error" } else { "every sum was right" };
    println!("After {:.1} s, {outcome}.", start.elapsed().as_secs_f64());
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn run_rank(rank: usize, mib: usize) -> Result<()> {
    let endpoint = Endpoint::bind("127.0.0.1:0")?;
    println!("{}", endpoint.local_addr()?);
    let address: SocketAddr = stdin().lines().next().context("no address")??.parse()?;
    let (next, (previous, _)) = tokio::try_join!(endpoint.connect(address), endpoint.accept())?;
    println!("connected");

    // Small whole numbers add up exactly, in any order.
    let mut tensor: Vec<_> = (0..mib << 18).map(|index| (index % 1009 + rank) as f32).collect();
    all_reduce(&mut tensor, rank, &next, &previous).await?;
    next.finish().await?;
    let sum = |index: usize| (RANKS * (index % 1009) + RANKS * (RANKS - 1) / 2) as f32;
    ensure!(tensor.iter().enumerate().all(|(index, &value)| value == sum(index)), "a sum is wrong");

    let payloads = 2 * (RANKS - 1) * (mib << 20) / RANKS / next.max_payload_len();
    let resent = 100.0 * endpoint.stats().replays as f64 / payloads as f64;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    println!("rank {rank}: {resent:.3}% of payloads resent, peak memory {}", peak.trim());
    Ok(())
}

/// Each part of the tensor goes round once to be summed, and once more to be copied.
async fn all_reduce(
    tensor: &mut [f32],
    rank: usize,
    mut next: &Stream,
    mut previous: &Stream,
) -> Result<()> {
    let mut parts: Vec<_> = tensor.chunks_mut(tensor.len().div_ceil(RANKS).max(1)).collect();
    let mut block = vec![0_f32; BLOCK];
    for step in 0..2 * (RANKS - 1) {
        let sent = (rank + 2 * RANKS - step) % RANKS;
        let [outgoing, incoming] = parts.get_disjoint_mut([sent, (sent + RANKS - 1) % RANKS])?;
        let receive = async {
            if step >= RANKS - 1 {
                return previous.read_exact(incoming.as_mut_bytes()).await.map(drop);
            }
            for sums in incoming.chunks_mut(BLOCK) {
                previous.read_exact(block[..sums.len()].as_mut_bytes()).await?;
                sums.iter_mut().zip(&block).for_each(|(sum, value)| *sum += value);
            }
            Ok(())
        };
        tokio::try_join!(next.write_all(outgoing.as_bytes()), receive)?;
    }
    Ok(())
}
