//! What the poller notices, and what it costs.

use std::time::Duration;

use cmis::paged::VdmType;
use cmis::poller::{Config, Error, Event, Output, Poller};
use cmis::{Alarms, Celsius, LaneFlags, Milliamps, Missing, Page, Power};

use crate::support::modules::{all, dr8, qsfp28, sfp, two_banks, with_vdm};
use crate::support::{Cage, SECOND, assert_near, page};

const MILLISECOND: Duration = Duration::from_millis(1);

#[test]
fn a_steady_poll_takes_under_10_ms_of_the_bus_and_a_poller_at_most_4608_bytes() {
    let mut cage = Cage::new(&dr8());
    // A new module is read a second time after two seconds.
    cage.run_for(2 * SECOND + SECOND / 2);
    let second = |_| {
        cage.log.clear();
        cage.run_for(SECOND);
        cage.log.iter().map(|transaction| transaction.bus_time).sum::<Duration>()
    };
    let mut seconds = Vec::from_iter((0..30).map(second));
    seconds.sort();
    println!(
        "{:?} a poll, {:?} with the name plate, {} bytes",
        seconds[0],
        seconds[29],
        size_of::<Poller>()
    );
    assert!(
        seconds[0] > Duration::ZERO
            && seconds[29] <= 10 * MILLISECOND
            && size_of::<Poller>() <= 4608
    );
    assert_eq!((seconds.iter().filter(|&&time| time > seconds[0]).count(), cage.rounds), (3, 33));
}

#[test]
fn a_flag_that_came_and_went_is_kept_until_it_is_cleared() {
    for (image, lane) in [(dr8(), 5), (qsfp28(), 3)] {
        let mut cage = Cage::new(&image);
        cage.module.set_rx_power(lane, Power::DARK);
        cage.module.set_lane_faults(lane, LaneFlags::RX_LOS);
        cage.module.set_rx_power(lane, Power::from_mw(0.75));
        cage.module.set_lane_faults(lane, LaneFlags::empty());
        cage.run_for(3 * SECOND);
        let seen = cage.polled().lane(lane);
        assert_eq!(
            (seen.flags, seen.rx_power.flags),
            (Ok(LaneFlags::RX_LOS), Ok(Alarms::LOW_ALARM | Alarms::LOW_WARNING))
        );
        assert_eq!(
            (seen.rx_power.value.unwrap().mw(), seen.rx_power.exceeded(), cage.raised_flags),
            (0.75, Alarms::empty(), 1)
        );
        assert_eq!(cage.polled().lane(lane - 1).rx_power.flags, Ok(Alarms::empty()));
        cage.poller.clear_flags();
        cage.run_for(SECOND);
        assert_eq!(cage.polled().lane(lane).flags, Ok(LaneFlags::empty()));
    }
}

#[test]
fn flags_lie_where_the_standards_put_them() {
    let low_warning_on = |mut image: cmis::Image, page, offset, byte, lane| {
        let module = cmis::Module::new(image.set(page, offset, &[byte])).unwrap();
        assert_eq!(module.lane(lane).rx_power.flags, Ok(Alarms::LOW_WARNING));
    };
    low_warning_on(dr8(), page(0x11), 152, 0x04, 2);
    low_warning_on(qsfp28(), Page::Lower, 10, 0x10, 2);
    low_warning_on(qsfp28(), Page::Lower, 9, 0x01, 1);
    low_warning_on(sfp(), Page::A2, 117, 0x40, 0);
    for (mut image, page, offset, byte) in [
        (dr8(), Page::Lower, 9, 0x10),
        (qsfp28(), Page::Lower, 7, 0x80),
        (sfp(), Page::A2, 112, 0x20),
    ] {
        let module = cmis::Module::new(image.set(page, offset, &[byte])).unwrap();
        assert_eq!(
            (module.voltage().flags, module.temperature().flags),
            (Ok(Alarms::HIGH_ALARM), Ok(Alarms::empty()))
        );
    }
}

#[test]
fn readings_that_are_set_come_back() {
    for (name, image) in &all()[..5] {
        let mut cage = Cage::new(image);
        cage.module.set_temperature(Celsius(-7.25));
        cage.module.set_tx_bias(0, Milliamps(61.5));
        cage.module.set_vdm(VdmType::MEDIA_SNR, Some(0), 16.0);
        cage.run_for(2 * SECOND);
        assert_eq!(cage.polled().temperature().value, Ok(Celsius(-7.25)), "{name}");
        assert_near(cage.polled().lane(0).tx_bias.value.unwrap().0, 61.5);
    }
    let mut cage = Cage::new(&with_vdm());
    cage.module.set_vdm(VdmType::MEDIA_SNR, Some(0), 16.0);
    cage.run_for(2 * SECOND);
    let snr = cage.polled().cmis().unwrap().vdm().unwrap().next().unwrap().monitor;
    assert_eq!(
        (snr.value, snr.flags, snr.exceeded()),
        (Ok(16.0), Ok(Alarms::LOW_WARNING), Alarms::LOW_WARNING)
    );
}

#[test]
fn an_interrupt_is_answered_at_once_and_a_storm_of_them_is_paced() {
    let mut cage = Cage::new(&dr8());
    cage.run_for(SECOND / 4);
    cage.module.set_lane_faults(0, LaneFlags::RX_LOS);
    assert!(cage.module.interrupt(cage.now));
    cage.poller.handle_event(cage.now, Event::Interrupt).unwrap();
    cage.run_for(6 * MILLISECOND);
    assert_eq!(cage.polled().lane(0).flags, Ok(LaneFlags::RX_LOS));

    cage.log.clear();
    for _ in 0..2000 {
        cage.poller.handle_event(cage.now, Event::Interrupt).unwrap();
        cage.run_for(MILLISECOND);
    }
    assert!(
        cage.log.iter().map(|transaction| transaction.bus_time).sum::<Duration>()
            < 150 * MILLISECOND
    );
    assert!(cage.now - cage.poller.updated_at().unwrap() <= SECOND);
}

#[test]
fn a_swap_between_two_polls_is_noticed() {
    let mut twin = dr8();
    twin.set(page(0), 166, b"SN0002");
    let mut sfp_twin = sfp();
    sfp_twin.set(Page::Lower, 68, b"2");
    for (old, new, within) in
        [(dr8(), twin, 2), (dr8(), qsfp28(), 2), (qsfp28(), two_banks(), 2), (sfp(), sfp_twin, 11)]
    {
        let mut cage = Cage::new(&old);
        cage.run_for(SECOND / 4);
        cage.module = cmis::emulator::Emulator::new(&new).unwrap();
        cage.run_for(within * SECOND);
        assert_eq!((&cage.news[..], cage.module.violations()), (&[Output::Swapped][..], &[][..]));
        assert_eq!(
            crate::support::readings(cage.polled(), true),
            crate::support::readings(cage.module.module(), true)
        );
    }
}

#[test]
fn a_reset_at_any_step_of_the_name_plates_round_is_noticed() {
    for step in 0..70 {
        let mut cage = Cage::new(&dr8());
        cage.run_for(9 * SECOND + SECOND / 2);
        cage.log.clear();
        while cage.log.len() < step {
            cage.step(Duration::MAX);
        }
        cage.module.reset(cage.now);
        cage.run_for(3 * SECOND);
        assert_eq!(cage.news, [Output::Reset], "at {step}");
    }
}

#[test]
fn a_page_that_was_missing_at_first_is_asked_for_again() {
    let mut lacking = cmis::Image::new();
    lacking.set(Page::Lower, 0, &[0x18, 0x50, 0, 7]).set(page(0), 129, b"ACME");
    let mut cage = Cage::new(&lacking);
    assert_eq!(cage.polled().cmis().unwrap().advertisements(), Err(Missing::NotCaptured));
    cage.module.image_mut().set(page(1), 159, &[3]);
    cage.run_for(12 * SECOND);
    assert!(cage.polled().cmis().unwrap().advertisements().is_ok() && cage.news.is_empty());
}

#[test]
fn a_swapped_module_is_not_held_to_the_last_ones_rules() {
    let mut quick = dr8();
    quick.set(Page::Lower, 1, &[0x53]).set(page(1), 251, &[2]).set(page(1), 169, &[4]);
    let mut cage = Cage::new(&quick);
    assert!(cage.log.iter().any(|transaction| transaction.read_len == 128));
    cage.module = cmis::emulator::Emulator::new(dr8().set(page(0), 166, b"2")).unwrap();
    cage.await_news(Output::Swapped);
    assert_eq!(cage.module.violations(), []);
}

#[test]
fn an_sfps_flags_are_news_when_they_rise() {
    let mut cage = Cage::new(&sfp());
    cage.module.set_lane_faults(0, LaneFlags::RX_LOS);
    cage.run_for(3 * SECOND);
    assert_eq!((cage.raised_flags, cage.polled().lane(0).flags), (1, Ok(LaneFlags::RX_LOS)));
}

#[test]
fn the_presence_pin_is_believed_at_once() {
    let mut cage = Cage::new(&dr8());
    cage.poller.handle_event(cage.now, Event::Present(false)).unwrap();
    assert_eq!(
        (cage.poller.module().err(), cage.poller.poll_output()),
        (Some(Missing::NoModule), Some(Output::Removed))
    );
    cage.poller.handle_event(cage.now, Event::Present(true)).unwrap();
    cage.run_for(SECOND / 4);
    assert_eq!(cage.news, [Output::Inserted]);
}

#[test]
fn a_cage_that_reads_as_ones_or_holds_another_kind_is_tried_once_a_second() {
    for (byte, answer) in [(0xff, Missing::NoModule), (0x06, Missing::NotSupported)] {
        let (mut poller, mut now) = (Poller::new(Config::default()).unwrap(), Duration::ZERO);
        for _ in 0..3 {
            let transmit = poller.poll_transmit(now, &mut [0; 9]).unwrap().unwrap();
            poller.handle_event(now, Event::Done(&vec![byte; transmit.read_len])).unwrap();
            assert_eq!(
                (poller.module().err(), poller.poll_output(), poller.poll_timeout()),
                (Some(answer), None, Some(now + SECOND))
            );
            now += SECOND;
        }
    }
}

#[test]
fn a_module_pulled_out_in_mid_read_gives_no_readings_of_ones() {
    let mut cage = Cage::new(&dr8());
    cage.now += SECOND;
    for _ in 0..40 {
        cage.step(Duration::MAX);
    }
    while let Some(transmit) = cage.poller.poll_transmit(cage.now, &mut [0; 9]).unwrap() {
        cage.poller.handle_event(cage.now, Event::Done(&vec![0xff; transmit.read_len])).unwrap();
    }
    assert!(cage.polled().lanes().all(
        |lane| lane.flags == Ok(LaneFlags::empty()) && lane.rx_power.value.unwrap().mw() == 1.0
    ));
}

#[test]
fn vdm_of_further_banks_needs_more_pages_and_never_crowds_out_lanes() {
    let mut image = with_vdm();
    image.set(page(1), 142, &[0x42]).set(page(0x2f), 128, &[3]);
    for (bank, number) in
        (0..4).flat_map(|bank| (0x20..=0x2c).chain([0x11]).map(move |number| (bank, number)))
    {
        image.set(Page::Upper { bank, number }, 128, if number < 0x24 { &[0, 5] } else { &[1, 0] });
    }
    let (small, mut large) = (Cage::new(&image), Cage::<80>::unread(&image));
    large.await_news(Output::Inserted);
    assert_eq!(small.polled().lanes().filter(|lane| lane.rx_power.value.is_ok()).count(), 32);
    assert_eq!(
        small
            .polled()
            .cmis()
            .unwrap()
            .vdm()
            .unwrap()
            .filter(|one| one.monitor.value.is_ok())
            .count(),
        5
    );
    crate::support::assert_same(
        &crate::support::readings(large.polled(), true),
        &crate::support::readings(cmis::Module::new(&image).unwrap(), true),
        "large",
    );
}

#[test]
fn misuse_is_named_and_changes_nothing() {
    let mut config = Config::default();
    config.retry_interval = Duration::ZERO;
    assert_eq!(Poller::new(config).unwrap_err().field, "retry_interval");

    let (mut poller, now) = (Poller::new(Config::default()).unwrap(), Duration::ZERO);
    assert_eq!(poller.handle_event(now, Event::Nack), Err(Error::Unexpected));
    assert_eq!(poller.poll_transmit(now, &mut []).unwrap_err().needed, 1);
    assert_eq!(poller.poll_transmit(now, &mut [0]).unwrap().unwrap().read_len, 3);
    assert_eq!((poller.poll_transmit(now, &mut [0]), poller.poll_timeout()), (Ok(None), None));
    assert_eq!(
        poller.handle_event(now, Event::Done(&[0])),
        Err(Error::WrongLength { expected: 3 })
    );
    assert_eq!(poller.handle_event(now, Event::Done(&[0; 3])), Ok(()));
}

#[test]
fn failed_transactions_and_steps_back_are_counted() {
    let mut poller = Poller::new(Config::default()).unwrap();
    for second in [10, 20, 30] {
        let now = Duration::from_secs(second);
        poller.poll_transmit(now, &mut [0; 9]).unwrap().unwrap();
        poller.handle_event(now, Event::Nack).unwrap();
    }
    poller.handle_event(Duration::from_secs(29), Event::Timeout).unwrap();
    assert_eq!((poller.stats().nacks, poller.stats().time_steps_back), (3, 1));
}
