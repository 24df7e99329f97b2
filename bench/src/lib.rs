//! Measures contenders in turn, in one process, by CPU time.

pub mod smol;
pub mod work;

use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};

const ROUNDS: usize = 41;
const LONG_ROUNDS: usize = 11;
/// The other contenders have emptied the caches since the last turn.
const WARM_UP: Duration = Duration::from_millis(8);
const TURN: Duration = Duration::from_millis(10);

/// Does a little work, checks its result, and returns how many units of work that was.
pub type Contender<'a> = Box<dyn FnMut() -> u64 + 'a>;

/// Nanoseconds of CPU time for each contender's unit: the median of several rounds. Taking turns
/// spreads the machine's moods evenly.
pub fn race(contenders: &mut [Contender<'_>]) -> Vec<f64> {
    medians(contenders, ROUNDS, |contender| {
        time(contender, WARM_UP);
        time(contender, TURN)
    })
}

/// The same for contenders with threads of their own. Each gets the CPU time of all the process's
/// threads, and the time on the clock.
pub fn race_with_threads(contenders: &mut [Contender<'_>]) -> Vec<Cost> {
    let mut clocks = vec![Vec::new(); contenders.len()];
    let mut turns = (0..contenders.len()).cycle();
    let cpu = medians(contenders, ROUNDS, |contender| {
        let mut run = |duration| {
            let cpu = ProcessTime::now();
            let clock = Instant::now();
            let mut units = 0;
            while clock.elapsed() < duration {
                units += contender();
            }
            [cpu.elapsed(), clock.elapsed()].map(|time| time.as_nanos() as f64 / units as f64)
        };
        run(WARM_UP);
        let [cpu, clock] = run(TURN);
        clocks[turns.next().expect("it is a cycle")].push(clock);
        cpu
    });
    cpu.into_iter().zip(clocks).map(|(cpu, clocks)| Cost { cpu, clock: median(clocks) }).collect()
}

/// Nanoseconds for one unit of work.
#[derive(Debug, Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub clock: f64,
}

/// The same for jobs that take far longer than a turn, and so need no warming up.
pub fn race_long_jobs(contenders: &mut [Contender<'_>]) -> Vec<f64> {
    medians(contenders, LONG_ROUNDS, |contender| time(contender, TURN))
}

fn medians(
    contenders: &mut [Contender<'_>],
    rounds: usize,
    mut measure: impl FnMut(&mut Contender<'_>) -> f64,
) -> Vec<f64> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            samples.push(measure(contender));
        }
    }
    samples.into_iter().map(median).collect()
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn time(contender: &mut Contender<'_>, duration: Duration) -> f64 {
    let (start, mut units) = (ThreadTime::now(), 0);
    while start.elapsed() < duration {
        units += contender();
    }
    start.elapsed().as_nanos() as f64 / units as f64
}

/// The least of a contender's times, over its settings.
pub fn best(times: &[f64]) -> f64 {
    times.iter().copied().fold(f64::INFINITY, f64::min)
}

/// Prints the lines that end a benchmark. Higher is better for us.
pub fn print_ratios(ratios: &[(&str, f64)]) {
    for (name, ratio) in ratios {
        println!("ratio {name} {ratio:.2}");
    }
}
