//! Bring-up, against the emulator.

use std::time::Duration;

use cmis::paged::{ConfigStatus, DataPathState};
use cmis::poller::{BringUpError, Error, Output, Step};
use cmis::{Module, Page};

use crate::support::modules::{dr8, qsfp28, two_banks, with_vdm};
use crate::support::{Cage, SECOND, at, dumps, page};

#[test]
fn a_cold_module_starts_only_the_ports_that_are_asked_for() {
    for (ports, number, lanes) in [
        (at(0, 1, 800), 1, [1; 8]),
        (at(0, 8, 100), 3, [3; 8]),
        (at(4, 1, 400), 2, [0, 0, 0, 0, 2, 2, 2, 2]),
    ] {
        let mut cage = Cage::cold(&with_vdm());
        let rounds = cage.rounds;
        assert_eq!(cage.bring_up(ports), Ok(Some(number)));
        assert!(cage.rounds > rounds + 5, "monitoring goes on");
        cage.run_for(20 * SECOND);
        assert_eq!(cage.carrying(), lanes);
    }
}

#[test]
fn ports_that_are_up_and_their_neighbours_are_not_disturbed() {
    let mut cage = Cage::new(&dr8());
    assert_eq!((cage.bring_up(at(0, 1, 800)), cage.writes()), (Ok(Some(1)), vec![]));
    cage.bring_up(at(0, 2, 400)).unwrap();
    cage.poller.bring_up(at(4, 4, 100)).unwrap();
    while cage.news.is_empty() {
        cage.step(Duration::MAX);
        assert_eq!(cage.carrying()[..4], [2; 4]);
    }
    assert_eq!(cage.carrying(), [2, 2, 2, 2, 3, 3, 3, 3]);
    assert_eq!(
        (cage.news.remove(0), cage.bring_up(at(0, 1, 800))),
        (Output::BringUp(Ok(Some(3))), Ok(Some(1)))
    );
}

#[test]
fn a_port_that_is_up_stays_up_even_if_it_is_asked_for_again_or_shares_a_laser() {
    let mut muxponder = dr8();
    muxponder.set(Page::Lower, 92, &[0x41]).set(page(1), 177, &[0x01]);
    for (image, ports) in [(dr8(), at(0, 2, 400)), (muxponder, at(4, 1, 400))] {
        let mut cage = Cage::cold(&image);
        cage.bring_up(at(0, 1, 400)).unwrap();
        cage.poller.bring_up(ports).unwrap();
        while cage.news.is_empty() {
            cage.step(Duration::MAX);
            assert_eq!(cage.carrying()[..4], [2; 4]);
        }
        assert_eq!(cage.carrying(), [2; 8]);
    }
}

#[test]
fn no_laser_is_left_disabled_by_an_odd_advertisement() {
    for (page, offset, byte) in [(Page::Lower, 92, 0x40), (page(1), 177, 0x01)] {
        let mut cage = Cage::cold(dr8().set(page, offset, &[byte]));
        assert_eq!(cage.bring_up(at(0, 2, 400)), Ok(Some(2)));
        assert_eq!(cage.module.module().bytes(Page::upper(0x10), 130, 1), Ok(&[0][..]));
    }
}

#[test]
fn a_module_that_is_powering_down_is_given_time_to_finish() {
    let mut image = dr8();
    image.set(page(1), 167, &[0x85]).set(Page::Lower, 3, &[0x09]).set(Page::Lower, 26, &[0x10]);
    assert_eq!(Cage::new(&image).bring_up(at(0, 2, 400)), Ok(Some(2)));
}

#[test]
fn a_second_bank_is_brought_up_alone() {
    let mut cage = Cage::new(&two_banks());
    assert_eq!(cage.bring_up(at(8, 2, 400)), Ok(Some(2)));
    assert_eq!(cage.carrying(), [[1; 8], [2; 8]].concat());
}

#[test]
fn what_cannot_work_is_refused_before_any_write() {
    let (mut narrow, mut weak) = (at(0, 1, 800), at(0, 1, 800));
    (narrow.host_lanes, weak.max_power_w) = (Some(4), Some(15.0));
    let no_application = [
        at(0, 1, 200),
        at(0, 3, 400),
        at(2, 1, 400),
        at(0, 0, 400),
        at(8, 1, 100),
        at(u8::MAX, 255, 100),
        narrow,
    ];
    for (ports, error) in no_application
        .map(|ports| (ports, BringUpError::NoApplication))
        .into_iter()
        .chain([(weak, BringUpError::TooMuchPower)])
    {
        let mut cage = Cage::cold(&dr8());
        assert_eq!((cage.bring_up(ports), cage.writes()), (Err(error), vec![]));
    }
    for image in [qsfp28(), dr8().set(Page::Lower, 1, &[0x30]).clone()] {
        assert_eq!(Cage::new(&image).bring_up(at(0, 1, 800)), Err(BringUpError::NotSupported));
    }
    let mut cage = Cage::<24>::unread(&dr8());
    cage.poller.bring_up(at(0, 1, 800)).unwrap();
    assert_eq!(cage.poller.bring_up(at(0, 1, 800)), Err(Error::Busy));
    assert_eq!(cage.poller.poll_output(), Some(Output::BringUp(Err(BringUpError::NoModule))));
}

#[test]
fn each_failure_names_its_step_and_its_advertised_limit() {
    let timeout = |step, millis| BringUpError::Timeout {
        step,
        limit: Duration::from_millis(millis) + SECOND,
    };
    let status = ConfigStatus::InvalidSignalIntegrity;
    type Spoil<'a> = &'a dyn Fn(&mut Cage);
    let cases: [(bool, Spoil, _); 7] = [
        (true, &|cage| cage.module.behaviour.pace_percent = 400, timeout(Step::PowerUp, 10_000)),
        (
            false,
            &|cage| cage.module.behaviour.stuck_in = Some(DataPathState::Deinit),
            timeout(Step::Deactivate, 5500),
        ),
        (
            false,
            &|cage| cage.module.behaviour.configure_time = 40 * SECOND,
            timeout(Step::Configure, 10_000),
        ),
        (
            false,
            &|cage| cage.module.behaviour.stuck_in = Some(DataPathState::Init),
            timeout(Step::Init, 5000),
        ),
        (
            false,
            &|cage| cage.module.behaviour.stuck_in = Some(DataPathState::TxTurnOn),
            timeout(Step::TxOn, 5000),
        ),
        (
            false,
            &|cage| cage.module.behaviour.rejection = Some(status),
            BringUpError::Rejected { lane: 0, status },
        ),
        (false, &|cage| cage.module.fail(1), BringUpError::Fault(1)),
    ];
    for (is_cold, spoil, error) in cases {
        let mut cage = if is_cold { Cage::cold(&dr8()) } else { Cage::new(&dr8()) };
        spoil(&mut cage);
        assert_eq!(cage.bring_up(at(0, 2, 400)), Err(error));
    }
}

#[test]
fn a_fault_at_any_step_ends_it_truthfully_and_a_second_try_works() {
    let mut image = dr8();
    image.set(page(1), 144, &[0x33]).set(page(1), 167, &[0x33, 0x22]);
    let mut clean = Cage::cold(&image);
    let before = clean.log.len();
    clean.bring_up(at(0, 2, 400)).unwrap();
    for (step, fault) in
        (before..clean.log.len()).flat_map(|step| (0..3).map(move |fault| (step, fault)))
    {
        let mut cage = Cage::cold(&image);
        cage.poller.bring_up(at(0, 2, 400)).unwrap();
        while cage.log.len() < step {
            cage.step(Duration::MAX);
        }
        let expected = match fault {
            0 => (cage.module.behaviour.nacks = 2, Ok(Some(2))).1,
            1 => (cage.module.reset(cage.now), Err(BringUpError::Interrupted)).1,
            _ => (cage.module.remove(), Err(BringUpError::NoModule)).1,
        };
        cage.run_for(5 * SECOND);
        assert!(
            cage.news.contains(&Output::BringUp(expected)),
            "fault {fault} at {step}: {:?}",
            cage.news
        );
        if fault == 2 {
            cage.module.reset(cage.now);
        }
        cage.run_for(3 * SECOND);
        cage.news.clear();
        assert_eq!((cage.bring_up(at(0, 2, 400)), cage.carrying()), (Ok(Some(2)), vec![2; 8]));
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn every_application_of_every_whole_dump_comes_up_in_turn() {
    let mut count = 0;
    for (name, image) in dumps("") {
        let Some(cmis) =
            Module::new(&image).unwrap().cmis().filter(|cmis| cmis.advertisements().is_ok())
        else {
            continue;
        };
        let mut cage = Cage::cold(&image);
        cage.module.behaviour.pace_percent = 1;
        for application in cmis.applications() {
            let mut ports = at(0, 1, 0);
            ports.application = Some(application.number);
            count += 1;
            if name.contains("800g-zr") && application.host_lanes < 8 {
                assert_eq!(
                    cage.bring_up(ports),
                    Err(BringUpError::NetworkPath(application.number))
                );
                continue;
            }
            assert_eq!(cage.bring_up(ports), Ok(Some(application.number)), "{name}");
            assert_eq!(cage.carrying()[0], application.number);
        }
    }
    assert!(count > 50);
}
