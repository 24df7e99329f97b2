//! Signal integrity, loopbacks and test patterns.

use std::time::Duration;

use cmis::paged::{InputEq, Loopbacks, Pattern, Selector, Side, SignalIntegrity};
use cmis::poller::{Engine, Lanes, ManageError, Output, Ports};
use cmis::{Image, Missing, Page};

use crate::support::modules::{dr8, with_tests};
use crate::support::{Cage, SECOND, assert_near, page};

/// Every control. In force are an adaptive input, both CDRs, cursors of 1 and 2, and amplitude 2.
fn with_equalisers() -> Image {
    let mut image = dr8();
    image.set(page(1), 153, &[0x7c, 0x75]).set(page(1), 161, &[0x0f, 0x1f]);
    image.set(
        page(0x11),
        214,
        &[&[0xff][..], &[0; 6], &[0xff; 2], &[0x11; 4], &[0x22; 8]].concat(),
    );
    image
}

fn settings(change: impl FnOnce(&mut SignalIntegrity)) -> SignalIntegrity {
    let mut settings = SignalIntegrity::default();
    change(&mut settings);
    settings
}

#[test]
fn one_lanes_settings_change_and_all_else_stays() {
    for (characteristics, is_hitless) in [(0x00, true), (0x42, true), (0x40, false)] {
        let mut cage = Cage::new(with_equalisers().set(Page::Lower, 2, &[characteristics]));
        let wanted = settings(|it| {
            it.tx_eq = Some(InputEq::Fixed(9));
            it.rx_cdr = Some(false);
            it.rx_post_cursor = Some(7);
        });
        cage.poller.set_signal_integrity(Lanes::of(0b1000), wanted).unwrap();
        let mut was_down = false;
        while cage.news.is_empty() {
            cage.step(Duration::MAX);
            was_down |= cage.carrying() != [1; 8];
        }
        assert_eq!((cage.news[0], was_down), (Output::Done(Ok(())), !is_hitless));
        let expected =
            [0xf7, 0, 0, 0, 0x90, 0, 0, 0xff, 0xf7, 0x11, 0x11, 0x11, 0x11, 0x22, 0x72, 0x22, 0x22];
        assert_eq!(cage.bytes(0x11, 214, 21), [&expected[..], &[0x22; 4]].concat());
        assert_eq!((cage.carrying(), cage.module.violations()), (vec![1; 8], &[][..]));
        let read = cage.polled().cmis().unwrap().signal_integrity(3).unwrap();
        assert_eq!(
            (read.tx_eq, read.rx_pre_cursor, read.rx_post_cursor),
            (wanted.tx_eq, Some(1), Some(7))
        );
    }
}

#[test]
fn a_port_with_its_own_settings_counts_as_up() {
    let mut cage = Cage::new(&with_equalisers());
    cage.manage(|poller| {
        poller.set_signal_integrity(Lanes::ALL, settings(|it| it.rx_amplitude = Some(0)))
    })
    .unwrap();
    cage.log.clear();
    assert_eq!(cage.bring_up(Ports::new(1, 800)), Ok(Some(1)));
    assert!(cage.writes().is_empty());
}

#[test]
fn a_lone_pre_cursor_goes_in_the_post_cursors_place() {
    let mut cage = Cage::new(with_equalisers().set(page(1), 162, &[0x08]));
    cage.manage(|poller| {
        poller.set_signal_integrity(Lanes::of(1), settings(|it| it.rx_pre_cursor = Some(5)))
    })
    .unwrap();
    assert_eq!([cage.bytes(0x10, 162, 1), cage.bytes(0x10, 166, 1)], [[0x11], [0x25]]);
}

#[test]
fn a_setting_that_is_not_offered_is_refused_before_any_write() {
    let mut cage = Cage::new(&with_equalisers());
    for wanted in [
        settings(|it| it.rx_pre_cursor = Some(6)),
        settings(|it| it.rx_amplitude = Some(3)),
        settings(|it| it.rx_post_cursor = Some(200)),
        settings(|it| it.tx_eq = Some(InputEq::Fixed(13))),
    ] {
        assert_eq!(
            cage.manage(|poller| poller.set_signal_integrity(Lanes::ALL, wanted)),
            Err(ManageError::OutOfRange)
        );
    }
    assert!(cage.writes().is_empty());
}

fn loop_back(
    cage: &mut Cage,
    kinds: Loopbacks,
    mask: u8,
    is_on: bool,
) -> Result<Vec<u8>, ManageError> {
    cage.manage(|poller| poller.set_loopback(kinds, Lanes::of(mask), is_on))?;
    Ok(cage.bytes(0x13, 180, 4).into())
}

#[test]
fn loopbacks_are_set_and_cleared_lane_by_lane() {
    let mut cage = Cage::new(&with_tests());
    assert_eq!(loop_back(&mut cage, Loopbacks::HOST_INPUT, 0x0f, true), Ok(vec![0, 0, 0, 0x0f]));
    assert_eq!(
        loop_back(&mut cage, Loopbacks::MEDIA_INPUT, 0x30, true),
        Ok(vec![0, 0x30, 0, 0x0f])
    );
    assert_eq!(loop_back(&mut cage, Loopbacks::all(), 0x11, false), Ok(vec![0, 0x20, 0, 0x0e]));
    cage.module.behaviour.refuses_controls = true;
    assert_eq!(loop_back(&mut cage, Loopbacks::HOST_OUTPUT, 1, true), Err(ManageError::NotTaken));
}

#[test]
fn a_loopback_never_takes_more_lanes_or_sides_than_were_asked_for() {
    let mut cage = Cage::new(with_tests().set(page(0x13), 128, &[0x0a]));
    assert_eq!(
        loop_back(&mut cage, Loopbacks::HOST_INPUT, 0x0f, true),
        Err(ManageError::AllLanesOnly)
    );
    assert_eq!(
        loop_back(&mut cage, Loopbacks::HOST_OUTPUT, 0xff, true),
        Err(ManageError::NotSupported)
    );
    assert!(cage.writes().is_empty());
    assert_eq!(loop_back(&mut cage, Loopbacks::HOST_INPUT, 0xff, true), Ok(vec![0, 0, 0, 0xff]));
    assert_eq!(
        loop_back(&mut cage, Loopbacks::MEDIA_INPUT, 0xff, true),
        Err(ManageError::NotSupported)
    );
}

#[test]
fn each_engine_has_its_registers_and_is_enabled_after_its_pattern() {
    // The bits are those of 13h:131 that offer the engine.
    for (engine, block, bits) in [
        (Engine::Generator(Side::Host), 144, 0x0c),
        (Engine::Generator(Side::Media), 152, 0xc0),
        (Engine::Checker(Side::Host), 160, 0x03),
        (Engine::Checker(Side::Media), 168, 0x30),
    ] {
        let start = |cage: &mut Cage, pattern| {
            cage.manage(|poller| poller.set_pattern(engine, Lanes::of(0x06), pattern))
        };
        let mut cage = Cage::new(with_tests().set(page(0x13), 131, &[bits]));
        assert_eq!(start(&mut cage, Some(Pattern::Ssprq)), Err(ManageError::NotSupported));
        assert_eq!(start(&mut cage, Some(Pattern::Prbs9Q)), Ok(()));
        assert_eq!(cage.bytes(0x13, block, 8), [0x06, 0, 0, 0, 0x80, 0x08, 0, 0]);
        let position = |wanted: &[u8]| {
            cage.writes().iter().position(|write| write.starts_with(wanted)).unwrap()
        };
        assert!(position(&[block + 4]) < position(&[block, 0x06]));
        assert_eq!((start(&mut cage, None), cage.bytes(0x13, block, 1)), (Ok(()), &[0][..]));

        let mut lacking = Cage::new(with_tests().set(page(0x13), 131, &[!bits]));
        assert_eq!(start(&mut lacking, Some(Pattern::Prbs9Q)), Err(ManageError::NotSupported));
    }
}

#[test]
fn a_checker_counts_from_its_start_until_it_is_frozen() {
    // This module shows counts only once they are frozen.
    let mut cage = Cage::new(with_tests().set(page(0x13), 129, &[0]));
    let checker = Engine::Checker(Side::Media);
    for _ in 0..2 {
        cage.manage(|poller| poller.set_pattern(checker, Lanes::of(0x20), Some(Pattern::Prbs31Q)))
            .unwrap();
        cage.run_for(10 * SECOND);
        cage.manage(|poller| poller.freeze_pattern_counts(0)).unwrap();
        cage.run_for(10 * SECOND);
        cage.poller
            .read_diagnostics(Selector::Counts { side: Side::Media, upper_lanes: true })
            .unwrap();
        cage.await_news(Output::Diagnostics);
        let counts = cage.polled().cmis().unwrap().pattern_counts(Side::Media, 5).unwrap();
        assert!(
            (500e9..510e9).contains(&(counts.bits as f64)) && (5000..5100).contains(&counts.errors),
            "{counts:?}"
        );
    }
    cage.poller.read_diagnostics(Selector::PatternBer).unwrap();
    cage.await_news(Output::Diagnostics);
    let cmis = cage.polled().cmis().unwrap();
    assert_near(cmis.pattern_ber(Side::Media, 5).unwrap(), 1e-8);
    assert_eq!(cmis.pattern_ber(Side::Media, 4), Err(Missing::Invalid));
}

#[test]
fn paths_come_back_after_their_new_settings_are_refused() {
    let mut cage = Cage::new(with_equalisers().set(Page::Lower, 2, &[0x40]));
    let status = cmis::paged::ConfigStatus::InvalidSignalIntegrity;
    cage.module.behaviour.rejection = Some(status);
    let outcome = cage.manage(|poller| {
        poller.set_signal_integrity(Lanes::ALL, settings(|it| it.rx_amplitude = Some(0)))
    });
    assert_eq!(
        outcome,
        Err(ManageError::Paths(cmis::poller::BringUpError::Rejected { lane: 0, status }))
    );
    assert_eq!(cage.carrying(), [1; 8]);
}

#[test]
fn a_pattern_that_the_module_does_not_keep_is_no_success() {
    let mut cage = Cage::new(&with_tests());
    cage.poller
        .set_pattern(Engine::Generator(Side::Host), Lanes::ALL, Some(Pattern::Prbs9Q))
        .unwrap();
    while cage.news.is_empty() {
        cage.module.image_mut().set(page(0x13), 148, &[0; 4]);
        cage.step(Duration::MAX);
    }
    assert_eq!(cage.news, [Output::Done(Err(ManageError::NotTaken))]);
}
