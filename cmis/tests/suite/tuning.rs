//! Setting a laser's frequency and power.

use std::time::Duration;

use cmis::Page;
use cmis::poller::{Grid, ManageError, Output, Ports, Tuning};

use crate::support::modules::{dr8, tunable};
use crate::support::{Cage, SECOND, page};

fn tuning(frequency_mhz: Option<u32>, grid: Option<Grid>, power_dbm: Option<f32>) -> Tuning {
    let mut tuning = Tuning::default();
    tuning.frequency_mhz = frequency_mhz;
    tuning.grid = grid;
    tuning.power_dbm = power_dbm;
    tuning
}

fn tune(cage: &mut Cage, mhz: u32) -> Result<(), ManageError> {
    cage.manage(|poller| poller.tune(0, tuning(Some(mhz), None, None)))
}

fn word(cage: &Cage, offset: u8) -> i16 {
    i16::from_be_bytes(cage.bytes(0x12, offset, 2).try_into().unwrap())
}

#[test]
fn each_grid_has_its_code_and_its_channel_numbers() {
    // Bit 1 of the grid's byte is set in the module, and must stay so.
    for (revision, mhz, grid, registers) in [
        (0x50, 193_700_000, None, (0x52, 6, 0)),
        (0x50, 191_300_000, None, (0x52, -18, 0)),
        (0x50, 193_175_000, None, (0x72, 3, 0)),
        (0x40, 193_175_000, None, (0x62, 3, 0)),
        (0x50, 193_700_000, Some(Grid::Ghz75), (0x72, 24, 0)),
        (0x50, 193_133_333, None, (0x62, 1, 0)),
        (0x40, 193_133_333, None, (0x72, 1, 0)),
        (0x50, 193_325_000, Some(Grid::Ghz150), (0x82, 6, 0)),
        (0x50, 193_697_500, None, (0x53, 6, -2500)),
    ] {
        let mut cage = Cage::new(tunable().set(Page::Lower, 1, &[revision]));
        assert_eq!(cage.manage(|poller| poller.tune(0, tuning(Some(mhz), grid, None))), Ok(()));
        assert_eq!(
            (cage.bytes(0x12, 128, 1)[0], word(&cage, 136), word(&cage, 152)),
            registers,
            "{mhz}"
        );
        assert_eq!(cage.polled().cmis().unwrap().laser_frequency_mhz(0), Ok(mhz));
        assert_eq!(cage.carrying(), [1; 8]);
    }
}

#[test]
fn power_and_offset_change_while_traffic_goes_on() {
    let mut cage = Cage::new(&tunable());
    cage.poller.tune(0, tuning(Some(193_101_000), None, Some(-8.5))).unwrap();
    while cage.news.is_empty() {
        cage.step(Duration::MAX);
        assert_eq!(cage.carrying(), [1; 8]);
    }
    assert_eq!(cage.news, [Output::Done(Ok(()))]);
    assert_eq!([word(&cage, 152), word(&cage, 200)], [1000, -850]);
}

#[test]
fn a_cold_module_is_tuned_without_sending_light() {
    let mut cage = Cage::cold(&tunable());
    assert_eq!(tune(&mut cage, 195_000_000), Ok(()));
    cage.run_for(20 * SECOND);
    assert_eq!(cage.carrying(), [0; 8]);
    cage.bring_up(Ports::new(1, 400)).unwrap();
    cage.run_for(3 * SECOND);
    assert_eq!(cage.polled().cmis().unwrap().laser_frequency_mhz(0), Ok(195_000_000));
}

#[test]
fn what_the_laser_does_not_offer_is_refused_before_any_write() {
    let mut cage = Cage::new(&tunable());
    for (lane, wanted) in [
        (0, tuning(Some(196_200_000), None, None)),
        (0, tuning(Some(193_112_500), None, None)),
        (0, tuning(Some(193_100_050), None, None)),
        (0, tuning(Some(193_100_000), Some(Grid::Ghz50), None)),
        (0, tuning(Some(0), None, None)),
        (0, tuning(Some(u32::MAX), None, None)),
        (0, tuning(Some(193_700_000), None, Some(-7.9))),
        (0, tuning(None, None, Some(f32::NAN))),
        (8, tuning(Some(193_700_000), None, None)),
        (usize::MAX, tuning(Some(193_700_000), None, None)),
    ] {
        assert_eq!(
            cage.manage(|poller| poller.tune(lane, wanted)),
            Err(ManageError::OutOfRange),
            "{wanted:?}"
        );
    }
    assert!(cage.writes().is_empty());
    assert_eq!(tune(&mut Cage::new(&dr8()), 193_700_000), Err(ManageError::NotSupported));
}

#[test]
fn a_refused_channel_leaves_the_laser_dark_whoever_reads_the_flag() {
    for millis in (0..1000).step_by(20) {
        let mut cage = Cage::new(&tunable());
        cage.run_for(Duration::from_millis(millis));
        cage.module.behaviour.refuses_controls = true;
        assert_eq!(tune(&mut cage, 193_700_000), Err(ManageError::TuningRefused(8)));
        assert_eq!(cage.carrying(), [0; 8]);
    }
}

#[test]
fn an_old_refusal_is_not_held_against_a_new_setting() {
    let mut cage = Cage::new(&tunable());
    cage.module.image_mut().set(page(0x12), 231, &[0x04]);
    assert_eq!(tune(&mut cage, 193_700_000), Ok(()));
}

#[test]
fn a_slow_laser_is_waited_for_but_not_for_ever() {
    for (seconds, outcome) in [(90, Ok(())), (200, Err(ManageError::NotLocked))] {
        let mut cage = Cage::new(&tunable());
        cage.module.behaviour.tuning_time = seconds * SECOND;
        assert_eq!(tune(&mut cage, 193_700_000), outcome);
    }
}

#[test]
fn the_present_channel_is_kept_if_it_reaches_the_frequency() {
    let mut cage = Cage::new(&tunable());
    cage.manage(|poller| poller.tune(0, tuning(Some(193_400_000), Some(Grid::Ghz75), None)))
        .unwrap();
    cage.log.clear();
    assert_eq!(tune(&mut cage, 193_400_500), Ok(()));
    assert_eq!(cage.writes(), [vec![128, 0x73], vec![152, 0x01, 0xf4]]);
}
