//! A monitor, an index and a broadcast of it, under arbitrary readings, times, restarts and losses.

#![no_main]

use std::time::Duration;

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use link_health::broadcast::{self, BootId, Receiver, Sender, wire};
use link_health::index::Index;
use link_health::monitor::{Band, Monitor, Output};
use link_health::{Event, Module, Reading};

#[derive(Debug, Arbitrary)]
enum Operation {
    Read(bool, Reading),
    Plug(Module),
    Service,
    Replace,
    Histogram(Vec<u64>),
    Wait { milliseconds: u16, thousandfold: u8 },
    StepBack(u32),
    Restart,
    Broadcast { is_lost: bool },
}

fuzz_target!(|operations: Vec<Operation>| {
    let fresh = Monitor::<2>::new(Default::default()).unwrap();
    let (mut monitor, mut index) = (fresh.clone(), Index::<2>::new(Default::default()).unwrap());
    let mut sender = Sender::<1>::new(BootId(0), Default::default()).unwrap();
    let mut receiver = Receiver::<1>::new(Default::default()).unwrap();
    let (mut now, mut latest, mut is_requested) = (Duration::ZERO, Duration::ZERO, false);
    for operation in &operations {
        let mut event = Event::Timeout;
        match *operation {
            Operation::Read(lane, ref reading) => event = Event::Reading(lane.into(), reading),
            Operation::Plug(ref module) => event = Event::Module(module),
            Operation::Service => event = Event::Serviced,
            Operation::Replace => event = Event::Replaced,
            Operation::Histogram(ref counts) => event = Event::FecHistogram(counts),
            Operation::Wait { milliseconds, thousandfold } => {
                let scale = 1000u64.pow(u32::from(thousandfold % 3));
                now += Duration::from_millis(u64::from(milliseconds) * scale);
            }
            Operation::StepBack(seconds) => {
                now = now.saturating_sub(Duration::from_secs(seconds.into()))
            }
            Operation::Restart => {
                let (mut history, score) = ([0; Monitor::<2>::HISTORY_LEN], monitor.score());
                monitor.save(&mut history).unwrap();
                monitor = fresh.clone();
                monitor.restore(&history).expect("what was saved opens");
                assert_eq!(monitor.score(), score);
            }
            Operation::Broadcast { is_lost } => {
                let mut buf = [0; wire::max_len(1)];
                sender.set(0, index.lhi()).unwrap();
                if let Some(transmit) =
                    sender.poll_transmit(now, &mut buf).unwrap().filter(|_| !is_lost)
                {
                    receiver
                        .handle_event(now, broadcast::Event::Message(&buf[..transmit.len]))
                        .unwrap();
                    let error = receiver.lhi(0).map(|shown| shown - index.lhi().unwrap());
                    assert!(error.is_none_or(|error| error.abs() < 0.2));
                }
            }
        }
        monitor.handle_event(now, event).unwrap();
        index.handle_event(now, event).unwrap();
        latest = latest.max(now);

        while let Some(output) = monitor.poll_output() {
            match output {
                Output::Alert(alert) => assert!(alert.finding.value.is_finite()),
                news => is_requested = news == Output::MaintenanceRequested,
            }
        }
        assert_eq!(is_requested, monitor.needs_maintenance());
        assert!(is_requested || monitor.band() < Band::Warning);
        assert!((0.0..=100.0).contains(&monitor.score()));
        assert_eq!(monitor.diagnosis().is_some(), monitor.band() > Band::Normal);
        monitor.forecast();
        assert!(index.lhi().is_none_or(|lhi| (0.0..=100.0).contains(&lhi)));
        assert!(monitor.poll_timeout().is_none_or(|time| time > now));
        assert!(index.poll_timeout().is_none_or(|time| time > latest));
    }
});
