//! Mistakes that other hosts have made on the bus, each with the right behaviour.

use std::time::Duration;

use cmis::paged::{DataPathState, Selector, Side};
use cmis::poller::{Output, Ports};
use cmis::{Missing, Page};

use crate::support::modules::{dr8, flat_cable, two_banks, with_vdm};
use crate::support::{Cage, SECOND, assert_near, page};

fn vdm_values(cage: &Cage) -> Vec<Result<f32, Missing>> {
    cage.polled().cmis().unwrap().vdm().unwrap().map(|one| one.monitor.value).collect()
}

#[test]
fn a_flat_cable_is_never_written_to() {
    let mut cage = Cage::new(&flat_cable());
    assert_eq!(cage.bring_up(Ports::new(1, 400)), Ok(None));
    cage.run_for(30 * SECOND);
    assert!(cage.log.iter().all(|transaction| transaction.write.len() == 1));
}

#[test]
fn two_seconds_of_silence_after_a_reset_are_no_removal() {
    let mut cage = Cage::new(&dr8());
    cage.run_for(SECOND / 2);
    cage.module.behaviour.boot_time = 2 * SECOND;
    cage.module.reset(cage.now);
    cage.run_for(10 * SECOND);
    assert_eq!(cage.news, [Output::Reset]);
}

#[test]
fn a_module_without_statistics_is_not_frozen() {
    let cage = Cage::new(with_vdm().set(page(0x20), 132, &[0, 0]));
    assert_eq!((cage.writes(), vdm_values(&cage)), (vec![], vec![Ok(21.1875)]));
}

#[test]
fn a_freeze_that_is_never_confirmed_is_undone_and_keeps_current_values() {
    let mut cage = Cage::new(&with_vdm());
    assert_near(vdm_values(&cage)[1].unwrap(), 3.53e-4);
    cage.module.behaviour.ignores_freeze = true;
    cage.log.clear();
    let rounds = cage.rounds;
    while cage.rounds == rounds {
        cage.step(Duration::MAX);
    }
    assert_eq!(cage.writes(), [[144, 0x80], [144, 0x00]]);
    assert_eq!(
        (vdm_values(&cage), cage.module.violations()),
        (vec![Ok(21.1875), Err(Missing::NotCaptured)], &[][..])
    );
}

#[test]
fn a_freeze_changes_only_its_own_bit() {
    let cage = Cage::new(with_vdm().set(page(0x2f), 144, &[0x14]));
    assert_eq!(cage.writes(), [[144, 0x94], [144, 0x14]]);
}

#[test]
fn both_low_power_requests_are_cleared_and_the_advertised_time_is_waited() {
    let mut cage = Cage::new(dr8().set(page(1), 167, &[0x5a]));
    cage.module.reset(cage.now);
    cage.module.image_mut().set(Page::Lower, 26, &[0x50]);
    cage.module.behaviour.pace_percent = 99;
    cage.await_news(Output::Reset);
    assert_eq!(cage.bring_up(Ports::new(1, 800)), Ok(Some(1)));
    assert!(cage.writes().contains(&vec![26, 0x00]) && cage.now > 297 * SECOND);
}

#[test]
fn a_breakout_takes_down_and_restages_the_whole_old_path() {
    for (count, release) in [(2, 0x00), (1, 0xf0)] {
        let mut cage = Cage::new(&dr8());
        assert_eq!(cage.bring_up(Ports::new(count, 400)), Ok(Some(2)));
        let staged = vec![145, 0x20, 0x20, 0x20, 0x20, 0x28, 0x28, 0x28, 0x28];
        let expected = [
            vec![128, 0xff],
            vec![130, 0xff],
            staged,
            vec![143, 0xff],
            vec![128, release],
            vec![130, 0x00],
        ];
        assert_eq!(cage.writes(), expected);
        assert_eq!(
            cage.polled().cmis().unwrap().data_path(3).unwrap().state,
            DataPathState::Activated
        );
    }
}

#[test]
fn each_step_has_a_deadline_of_its_own() {
    // The step before this one may take 1.55 s.
    let mut cage = Cage::new(&dr8());
    cage.module.behaviour.configure_time = 2 * SECOND;
    assert_eq!(cage.bring_up(Ports::new(2, 400)), Ok(Some(2)));
}

#[test]
fn diagnostics_are_given_time_to_change() {
    let mut image = dr8();
    image.set(page(1), 142, &[0x20]).set(page(0x13), 130, &[0x20]).set(
        page(0x14),
        240,
        &[0x80, 0x13],
    );
    let mut cage = Cage::new(&image);
    cage.poller.read_diagnostics(Selector::Snr).unwrap();
    cage.await_news(Output::Diagnostics);
    let write = cage.log.iter().position(|transaction| transaction.write == [128, 6]).unwrap();
    assert!(cage.log[write + 1].time - cage.log[write].time >= Duration::from_millis(10));
    assert_eq!(
        (cage.polled().cmis().unwrap().snr_db(Side::Media, 0), cage.module.violations()),
        (Ok(19.5), &[][..])
    );
}

#[test]
fn bank_and_page_are_written_together() {
    let cage = Cage::new(&two_banks());
    let select =
        cage.log.iter().position(|transaction| transaction.write == [126, 1, 0x11]).unwrap();
    assert!(
        cage.log[select..]
            .iter()
            .any(|transaction| transaction.write == [186] && transaction.read_len == 2)
    );
    assert_eq!(
        (cage.polled().lane(8).rx_power.value.unwrap().mw(), cage.module.violations()),
        (0.5, &[][..])
    );
}
