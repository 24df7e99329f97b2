//! `link-health`: one lane of eight fades for five days, the history goes through flash, and then the
//! fibre is cut.

use core::time::Duration;

use cortex_m_semihosting::hprintln;
use link_health::index::{self, Action, Index};
use link_health::monitor::{self, Cause, Monitor};
use link_health::{Event, Reading};
use static_cell::ConstStaticCell;

/// Built at compile time, so that it never passes through the stack.
static MONITOR: ConstStaticCell<Monitor<8>> = match Monitor::new(monitor::Config::DEFAULT) {
    Ok(monitor) => ConstStaticCell::new(monitor),
    Err(_) => panic!("the defaults are sound"),
};
static FLASH: ConstStaticCell<[u8; Monitor::<8>::HISTORY_LEN]> = ConstStaticCell::new([0; _]);

pub fn foresee() {
    let (monitor, flash, mut reading) = (MONITOR.take(), FLASH.take(), Reading::default());
    let mut index = Index::<8>::new(index::Config::DEFAULT).unwrap();
    let mut now = Duration::ZERO;
    for hour in 0..=120 {
        now = Duration::from_hours(hour);
        for lane in 0..8 {
            reading.rx_power_dbm = Some(if lane == 5 { -3.0 - hour as f32 / 48.0 } else { -3.0 });
            monitor.handle_event(now, Event::Reading(lane, &reading)).unwrap();
            index.handle_event(now, Event::Reading(lane, &reading)).unwrap();
        }
    }
    monitor.save(flash).unwrap();
    monitor.handle_event(now, Event::Serviced).unwrap();
    monitor.restore(flash).unwrap();

    let diagnosis = monitor.diagnosis().unwrap();
    let hours_left = monitor.forecast().unwrap().time_left.as_secs() / 3600;
    assert!(diagnosis.cause == Cause::Fibre && diagnosis.evidence.lane == 5);
    assert!(hours_left.abs_diff(13 * 24) < 6);
    reading.loss_of_signal = Some(true);
    index.handle_event(now, Event::Reading(5, &reading)).unwrap();
    assert!(index.advice().unwrap().action == Action::Switch);
    hprintln!(
        "link-health: {}, {} hours left; 8 lanes take {} bytes",
        diagnosis.cause,
        hours_left,
        size_of::<Monitor<8>>() + size_of::<Index<8>>()
    );
}
