//! Rules of CMIS, and habits of real modules, that a register map does not show.

use std::time::Duration;

use cmis::paged::{DataPathState, Selector, Side, VdmType};
use cmis::poller::{BringUpError, Config, Output, Poller, Ports, Step};
use cmis::{Celsius, Image, Missing, Module, Page};

use crate::support::modules::{dr8, with_tests, with_vdm};
use crate::support::{Cage, SECOND, at, page};

#[test]
fn thresholds_follow_the_application_and_go_back_at_a_reset() {
    let mut cage = Cage::cold(&with_vdm());
    for (application, celsius, db) in [(None, 75, 15), (Some(2), 80, 19)] {
        cage.module.set_limits_for(application, page(2), 128, &[celsius, 0]);
        cage.module.set_limits_for(application, page(0x28), 138, &[db, 0]);
    }
    let limits = |cage: &Cage| {
        let snr = cage.polled().cmis().unwrap().vdm().unwrap().next().unwrap();
        (
            cage.polled().temperature().limits.unwrap().high_alarm,
            snr.monitor.limits.unwrap().low_alarm,
        )
    };
    assert_eq!(limits(&cage), (Some(Celsius(75.0)), Some(15.0)));
    cage.bring_up(Ports::new(2, 400)).unwrap();
    assert_eq!(limits(&cage), (Some(Celsius(80.0)), Some(19.0)));
    cage.module.reset(cage.now);
    cage.await_news(Output::Reset);
    assert_eq!(limits(&cage), (Some(Celsius(75.0)), Some(15.0)));
}

#[test]
fn thresholds_are_read_again_when_someone_else_changes_the_application() {
    let mut cage = Cage::new(&dr8());
    cage.run_for(5 * SECOND);
    cage.module.image_mut().set(page(2), 128, &[80, 0]).set(page(0x11), 206, &[0x20; 4]);
    cage.run_for(2 * SECOND);
    assert_eq!(cage.polled().temperature().limits.unwrap().high_alarm, Some(Celsius(80.0)));
}

#[test]
fn a_value_that_means_no_sample_is_missing_and_its_neighbour_is_not() {
    let vdm = |kind: u8, raw: u16| {
        let mut image = with_vdm();
        image.set(page(0x20), 129, &[kind]).set(page(0x24), 128, &raw.to_be_bytes());
        Module::new(&image).unwrap().cmis().unwrap().vdm().unwrap().next().unwrap().monitor.value
    };
    // BER 0.5 as 5e-1 and as 500e-3, SNR, laser temperature, symbol weight and coherent Rx power.
    for (kind, raw) in
        [(15, 23 << 11 | 5), (15, 21 << 11 | 500), (5, 0), (4, 0x8000), (27, 0xffff), (144, 0x8000)]
    {
        assert_eq!(vdm(kind, raw), Err(Missing::Invalid), "type {kind}");
        assert!(vdm(kind, raw.wrapping_sub(1)).is_ok(), "type {kind}");
    }
    assert_eq!(VdmType(5), VdmType::MEDIA_SNR);

    let mut image = with_tests();
    image.set(Page::Lower, 14, &[0x80, 0, 0, 0]).set(page(0x13), 130, &[0x31]);
    image.set(page(0x14), 128, &[6]);
    let module = Module::new(&image).unwrap();
    assert_eq!(module.temperature().value, Err(Missing::Invalid));
    assert_eq!(module.voltage().value, Err(Missing::Invalid));
    assert_eq!(module.cmis().unwrap().snr_db(Side::Media, 0), Err(Missing::Invalid));
    image.set(page(0x14), 128, &[1]).set(page(0x14), 192, &[0xb8, 5]);
    let cmis = Module::new(&image).unwrap().cmis().unwrap();
    assert_eq!(cmis.pattern_ber(Side::Host, 0), Err(Missing::Invalid));
}

#[test]
fn a_module_that_answers_with_zeros_while_it_starts_is_monitored() {
    for millis in (100..=2000).step_by(100).chain(1500..1620) {
        let mut cage = Cage::<24>::unread(&with_vdm());
        cage.module.behaviour.boot_time = Duration::from_millis(1);
        cage.module.behaviour.blank_time = Duration::from_millis(millis - 1);
        for news in [Output::Inserted, Output::Reset] {
            cage.module.reset(cage.now);
            cage.await_news(news);
            assert_eq!(cage.polled().identity().vendor.unwrap().as_bytes(), b"ACME");
            assert_eq!(cage.polled().lane(7).rx_power.value.unwrap().mw(), 1.0, "{millis} ms");
            cage.run_for(12 * SECOND);
            assert_eq!(cage.news, [], "{millis} ms");
        }
    }
}

#[test]
fn a_running_port_stays_lit_where_one_bit_disables_every_laser() {
    let mut cage = Cage::cold(dr8().set(page(1), 151, &[1]));
    cage.bring_up(at(0, 2, 400)).unwrap();
    cage.poller.bring_up(at(4, 4, 100)).unwrap();
    while cage.news.is_empty() {
        cage.step(Duration::MAX);
        assert_eq!(cage.carrying()[..4], [2; 4]);
    }
    assert_eq!(cage.carrying(), [2, 2, 2, 2, 3, 3, 3, 3]);
}

#[test]
fn tx_disable_is_not_written_to_a_module_that_lacks_it() {
    let mut cage = Cage::new(dr8().set(page(1), 155, &[0]));
    assert_eq!(cage.bring_up(at(0, 2, 400)), Ok(Some(2)));
    assert!(cage.writes().iter().all(|write| write[0] != 130));
}

#[test]
fn forced_squelch_is_cleared_on_the_ports_lanes_alone() {
    let mut cage = Cage::cold(&dr8());
    cage.module.image_mut().set(page(0x10), 132, &[0xff]);
    assert_eq!(cage.bring_up(at(0, 1, 400)), Ok(Some(2)));
    assert_eq!(cage.bytes(0x10, 132, 1), [0xf0]);
}

#[test]
fn a_module_that_takes_nine_times_a_short_advertised_time_comes_up() {
    let mut cage = Cage::new(dr8().set(page(1), 144, &[0x55]));
    cage.module.behaviour.pace_percent = 900;
    assert_eq!(cage.bring_up(at(0, 2, 400)), Ok(Some(2)));
    assert_eq!(cage.writes().iter().filter(|write| write[0] == 143).count(), 1);
}

#[test]
fn bring_up_is_tried_three_times() {
    let timeout = BringUpError::Timeout { step: Step::Init, limit: 6 * SECOND };
    for (failures, outcome) in [(2, Ok(Some(2))), (3, Err(timeout))] {
        let mut cage = Cage::new(&dr8());
        cage.poller.bring_up(at(0, 2, 400)).unwrap();
        let attempts = |cage: &Cage| cage.writes().iter().filter(|&it| it == &[128, 0xff]).count();
        while cage.news.is_empty() {
            cage.module.behaviour.stuck_in =
                (attempts(&cage) <= failures).then_some(DataPathState::Init);
            cage.step(Duration::MAX);
        }
        assert_eq!((cage.news[0], attempts(&cage)), (Output::BringUp(outcome), 3));
    }
}

#[test]
fn monitors_and_the_freeze_are_left_alone_during_dp_init() {
    let mut cage = Cage::new(&with_vdm());
    cage.module.behaviour.pace_percent = 99;
    cage.poller.bring_up(at(0, 2, 400)).unwrap();
    let mut during_init = Vec::new();
    while cage.news.is_empty() {
        let before = cage.log.len();
        let state = cage.module.module().cmis().unwrap().data_path(0).unwrap().state;
        cage.step(Duration::MAX);
        if state == DataPathState::Init {
            during_init.extend(cage.log[before..].iter().map(|it| it.write.clone()));
        }
    }
    let is_forbidden = |write: &Vec<u8>| matches!(write[..], [14] | [154] | [144, _]);
    assert!(during_init.len() > 20 && !during_init.iter().any(is_forbidden));
    assert_eq!(cage.module.violations(), []);
}

#[test]
fn a_module_that_is_stuck_in_dp_init_is_watched_again_once_it_is_overdue() {
    let mut cage = Cage::new(dr8().set(page(0x11), 128, &[0x22; 4]));
    assert_eq!(cage.polled().temperature().value, Err(Missing::NotCaptured));
    cage.run_for(7 * SECOND);
    assert_eq!(cage.polled().temperature().value, Ok(Celsius(40.5)));
}

#[test]
fn a_module_of_cmis_4_need_not_confirm_its_configuration() {
    let mut cage = Cage::cold(dr8().set(Page::Lower, 1, &[0x40]));
    assert_eq!(cage.bring_up(at(0, 2, 400)), Ok(Some(2)));
    assert_eq!(cage.bytes(0x11, 202, 4), [0; 4]);
    assert!(cage.now < 12 * SECOND);
}

#[test]
fn diagnostic_flags_of_cmis_4_are_read_although_no_summary_shows_them() {
    let mut cage = Cage::new(with_tests().set(Page::Lower, 1, &[0x40]));
    cage.module.image_mut().set(page(0x14), 138, &[1]);
    assert!(cage.module.interrupt(cage.now));
    cage.run_for(2 * SECOND);
    assert!(!cage.module.interrupt(cage.now));
}

#[test]
fn a_lane_count_of_zero_is_that_of_the_interface() {
    // 4Fh is 400GAUI-4-S, and 1Ch is 400GBASE-DR4.
    let mut cage = Cage::cold(dr8().set(Page::Lower, 92, &[0x00]));
    let second = cage.polled().cmis().unwrap().applications().nth(1).unwrap();
    assert_eq!((second.host_lanes, second.media_lanes), (4, 4));
    assert_eq!(cage.bring_up(at(0, 2, 400)), Ok(Some(2)));
    assert_eq!(cage.carrying(), [2; 8]);
}

/// Two 400G ports share one laser, and it has page 16h.
fn muxponder() -> Image {
    let mut image = dr8();
    image.set(Page::Lower, 92, &[0x41]).set(page(1), 177, &[0x01]).set(page(1), 142, &[0x80]);
    image
}

#[test]
fn a_network_path_is_refused_by_name_before_any_write() {
    let mut cage = Cage::cold(&muxponder());
    assert_eq!(cage.bring_up(at(0, 2, 400)), Err(BringUpError::NetworkPath(2)));
    assert_eq!(cage.writes(), [[0_u8; 0]; 0]);
    assert_eq!(cage.bring_up(at(0, 1, 800)), Ok(Some(1)));
}

#[test]
fn a_poller_that_may_not_write_only_chooses_pages() {
    let mut config = Config::default();
    config.is_read_only = true;
    let mut cage =
        Cage::<24>::unread(with_vdm().set(page(1), 142, &[0x60]).set(page(0x13), 130, &[0x20]));
    cage.poller = Poller::new(config).unwrap();
    cage.await_news(Output::Inserted);
    assert_eq!(cage.bring_up(at(0, 2, 400)), Err(BringUpError::ReadOnly));
    cage.poller.read_diagnostics(Selector::Snr).unwrap();
    cage.await_news(Output::Diagnostics);
    cage.run_for(20 * SECOND);
    assert_eq!(cage.writes(), [[0_u8; 0]; 0]);
    assert_eq!(
        cage.polled().cmis().unwrap().vdm().unwrap().next().unwrap().monitor.value,
        Ok(21.1875)
    );
}
