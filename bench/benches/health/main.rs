//! All that `link-score` does to a file but print, beside the `csv` crate alone.

mod work;

use std::hint::black_box;
use std::time::Duration;

use link_health::Event;
use link_health::index::Index;
use link_health::monitor::Band;
use scaleup_bench::{Contender, print_ratios, race, race_long_jobs};
use scaleup_tools::telemetry::{Collector, Options, Scorer};
use work::{COLUMNS, DECAYING, HOURS};

/// Reads, groups, scores and ranks.
fn score(file: &[u8], links: u64) -> Contender<'_> {
    let scorer = Scorer::new(Default::default(), Default::default()).unwrap();
    Box::new(move || {
        let options = Options::default();
        let mut collector = Collector::new(&options);
        collector.read(file).unwrap();
        let reports = scorer.rank(&mut collector.finish().unwrap()).unwrap();
        let warned = reports.iter().filter(|report| report.summary.band >= Band::Warning).count();
        assert_eq!(warned as u64, links / DECAYING);
        reports.iter().map(|report| report.rows as u64).sum()
    })
}

/// The crate's fastest way, into one reused record of bytes. With `convert`, the readings then
/// become numbers, by the parser that `link-score` uses. Times stay text.
fn parse(file: &[u8], convert: bool) -> Contender<'_> {
    Box::new(move || {
        let mut reader = csv::ReaderBuilder::new().buffer_capacity(1 << 16).from_reader(file);
        let (mut record, mut rows) = (csv::ByteRecord::new(), 0);
        while reader.read_byte_record(&mut record).unwrap() {
            assert_eq!(black_box(&record).len(), COLUMNS);
            for cell in record.iter().skip(2).take_while(|_| convert) {
                black_box(fast_float2::parse::<f32, _>(cell).unwrap());
            }
            rows += 1;
        }
        rows
    })
}

/// A reading in, and the index and any advice out.
fn update<const LANES: usize>() -> Contender<'static> {
    let mut index = Index::<LANES>::new(Default::default()).unwrap();
    let (readings, mut now) = (work::readings(), Duration::ZERO);
    Box::new(move || {
        for (number, reading) in readings.iter().enumerate() {
            now += Duration::from_millis(1);
            index
                .handle_event(now, Event::Reading((number % LANES) as u8, black_box(reading)))
                .unwrap();
            black_box(index.poll_output());
            assert!(index.lhi().is_some_and(|lhi| (70.0..100.0).contains(&lhi)));
        }
        readings.len() as u64
    })
}

fn main() {
    let all = [250, 1000, 2000].map(|links| (work::csv(links), links));
    let [small, million, large] = all.each_ref().map(|(file, links)| score(file, *links));
    let file = &all[1].0;
    let times = race_long_jobs(&mut [parse(file, false), parse(file, true), small, million, large]);
    println!("ns for a row");
    println!("  {:<36}{:>6.0}", "csv, split into cells", times[0]);
    println!("  {:<36}{:>6.0}", "csv, parsed into numbers", times[1]);
    for ((_, links), time) in all.iter().zip(&times[2..]) {
        println!("  {:<36}{time:>6.0}", format!("read and score {} rows", links * HOURS));
    }
    println!("ns for an update of the index");
    for (lanes, time) in
        ["1 lane", "one of 8 lanes"].iter().zip(race(&mut [update::<1>(), update::<8>()]))
    {
        println!("  {lanes:<36}{time:>6.0}");
    }
    println!();
    print_ratios(&[
        ("score_vs_csv_parse", times[1] / times[3]),
        ("score_vs_csv_split", times[0] / times[3]),
        ("rows_2m_vs_250k", times[2] / times[4]),
    ]);
}
