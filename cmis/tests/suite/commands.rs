//! The command data block.

use std::time::Duration;

use cmis::Page;
use cmis::poller::{CdbStatus, Error, ManageError, Output, Ports};

use crate::support::modules::{dr8, flat_cable, with_cdb};
use crate::support::{Cage, SECOND, page};

/// One instance, in the background, with sixteen pages of EPL.
pub const BACKGROUND: u8 = 0x67;
pub const FOREGROUND: u8 = 0x47;

fn send(cage: &mut Cage, id: u16, lpl: &[u8]) -> Result<Vec<u8>, ManageError> {
    cage.manage(|poller| poller.command(id, lpl, 0))?;
    Ok(cage.poller.reply().unwrap().into())
}

fn failed(id: u16, status: u8) -> Result<Vec<u8>, ManageError> {
    Err(ManageError::Failed { id, status: CdbStatus(status) })
}

#[test]
fn check_codes_are_the_standards_and_the_trigger_comes_last_and_alone() {
    for (id, code) in
        [(0x0040, 0xbf), (0x0041, 0xbe), (0x0100, 0xfe), (0x0102, 0xfc), (0x010a, 0xf4)]
    {
        let mut cage = Cage::new(&with_cdb(BACKGROUND, 0));
        send(&mut cage, id, &[]).unwrap();
        let [header, trigger] = &cage.writes()[..] else { panic!("{:?}", cage.writes()) };
        assert_eq!(header[..5], [130, 0, 0, 0, code]);
        assert_eq!(trigger[..], [128, (id >> 8) as u8, id as u8]);
    }
}

#[test]
fn the_status_is_read_as_one_byte() {
    let mut cage = Cage::new(&with_cdb(BACKGROUND, 0));
    cage.log.clear();
    assert_eq!(send(&mut cage, 0x0000, &[0, 0]), Ok(vec![2, 0]));
    let lengths =
        Vec::from_iter(cage.log.iter().filter(|it| it.write == [37]).map(|it| it.read_len));
    assert!(!lengths.is_empty() && lengths.iter().all(|&len| len == 1));
}

#[test]
fn a_foreground_command_may_be_silent_for_longer_than_a_removal_takes() {
    let mut cage = Cage::new(&with_cdb(FOREGROUND, 0));
    cage.module.behaviour.cdb.command_time = Duration::from_millis(4960);
    assert_eq!(send(&mut cage, 0x0100, &[]).map(|reply| reply.len()), Ok(110));
    cage.run_for(3 * SECOND);
    assert_eq!(cage.news, []);

    // Once it has ended, a removal is noticed as soon as ever.
    cage.module.remove();
    cage.run_for(4 * SECOND);
    assert_eq!(cage.news, [Output::Removed]);
}

#[test]
fn monitoring_goes_on_during_a_background_command_and_may_take_its_flag() {
    for revision in [0x40, 0x52] {
        let mut cage = Cage::new(with_cdb(BACKGROUND, 0).set(Page::Lower, 1, &[revision]));
        cage.module.behaviour.cdb.command_time = 20 * SECOND;
        assert!(send(&mut cage, 0x0100, &[]).is_ok());
        assert!(cage.rounds >= 20);
    }
}

#[test]
fn a_command_that_never_ends_times_out_and_the_module_is_still_watched() {
    let mut cage = Cage::new(&with_cdb(BACKGROUND, 0));
    cage.module.behaviour.cdb.command_time = 1000 * SECOND;
    assert_eq!(send(&mut cage, 0x0100, &[]), Err(ManageError::Timeout(0x0100)));
    assert_eq!(send(&mut cage, 0x0041, &[]), Err(ManageError::Timeout(0x0041)));
    assert_eq!(cage.module.commands(), [0x0100]);
    assert_eq!(cage.bring_up(Ports::new(2, 400)), Ok(Some(2)));
}

#[test]
fn the_status_of_the_command_before_is_not_taken_for_this_ones() {
    let mut cage = Cage::new(&with_cdb(BACKGROUND, 0));
    cage.module.behaviour.cdb.status_lag = Duration::from_millis(80);
    assert!(send(&mut cage, 0x0102, &[]).is_ok());
    assert_eq!(send(&mut cage, 0x7777, &[]), failed(0x7777, 0x41));
    assert_eq!(send(&mut cage, 0x0000, &[0, 0]), Ok(vec![2, 0]));
}

#[test]
fn a_reply_with_a_wrong_check_code_is_not_given_out() {
    let mut cage = Cage::new(&with_cdb(BACKGROUND, 0));
    cage.module.behaviour.cdb.corrupts_replies = true;
    assert_eq!(send(&mut cage, 0x0100, &[]), Err(ManageError::BadReply(0x0100)));
    assert_eq!(cage.poller.reply(), None);
}

#[test]
fn a_command_runs_once_whichever_transaction_is_refused_or_loses_its_ack() {
    for features in [BACKGROUND, FOREGROUND] {
        let mut clean = Cage::new(&with_cdb(features, 0));
        let start = clean.log.len();
        send(&mut clean, 0x010a, &[]).unwrap();
        for (step, is_taken) in
            (start..clean.log.len()).flat_map(|step| [(step, false), (step, true)])
        {
            let mut cage = Cage::new(&with_cdb(features, 0));
            cage.poller.command(0x010a, &[], 0).unwrap();
            while cage.log.len() < step {
                cage.step(Duration::MAX);
            }
            cage.module.behaviour.lost_acks = is_taken.into();
            cage.module.behaviour.nacks = (!is_taken).into();
            cage.await_news(Output::Done(Ok(())));
            assert_eq!(cage.module.commands(), [0x010a], "step {step}, taken: {is_taken}");
        }
    }
}

#[test]
fn the_factory_password_is_tried_by_register_and_then_by_command() {
    for (has_register, commands) in
        [(true, &[0x0100, 0x0100][..]), (false, &[0x0100, 0x0100, 0x0001, 0x0100])]
    {
        let mut cage = Cage::new(&with_cdb(BACKGROUND, 0));
        cage.module.behaviour.cdb.password = Some(0x0000_1011);
        cage.module.behaviour.cdb.has_password_register = has_register;
        assert!(send(&mut cage, 0x0100, &[]).is_ok());
        assert_eq!(cage.module.commands(), commands);
        assert!(cage.writes().contains(&vec![122, 0, 0, 0x10, 0x11]));
    }
}

#[test]
fn another_password_must_be_given_and_is_entered_again_after_a_reset() {
    let mut cage = Cage::new(&with_cdb(BACKGROUND, 0));
    cage.module.behaviour.cdb.password = Some(0x8123_4567);
    assert_eq!(send(&mut cage, 0x0100, &[]), failed(0x0100, 0x46));
    assert_eq!(cage.manage(|poller| poller.enter_password(7)), failed(0x0001, 0x46).map(drop));
    assert_eq!(cage.manage(|poller| poller.enter_password(0x8123_4567)), Ok(()));
    cage.module.reset(cage.now);
    cage.await_news(Output::Reset);
    assert!(send(&mut cage, 0x0100, &[]).is_ok());
}

#[test]
fn an_extended_payload_is_fed_in_pieces_and_can_be_read_back() {
    let mut cage = Cage::new(&with_cdb(BACKGROUND, 3));
    let payload = Vec::from_iter((0..300).map(|index| (index % 251) as u8));
    cage.data = payload.clone();
    cage.piece_len = 7;
    cage.manage(|poller| poller.command(0x0000, &[0, 0], 300)).unwrap();
    assert_eq!(cage.bytes(0x9f, 130, 2), [1, 44]);
    assert_eq!(
        [cage.bytes(0xa0, 128, 128), cage.bytes(0xa1, 128, 128), cage.bytes(0xa2, 128, 44)]
            .concat(),
        payload
    );
    cage.manage(|poller| poller.read_page(page(0xa1))).unwrap();
    assert_eq!(cage.poller.reply(), Some(&payload[128..256]));
}

#[test]
fn what_cannot_be_sent_is_refused_before_any_write() {
    let mut cage = Cage::new(&with_cdb(0x61, 0));
    assert_eq!(send(&mut cage, 0x0103, &[0; 121]), Err(ManageError::OutOfRange));
    assert_eq!(
        cage.manage(|poller| poller.command(0x0104, &[0; 4], 129)),
        Err(ManageError::OutOfRange)
    );
    assert!(cage.writes().is_empty());
    assert_eq!(send(&mut Cage::new(&dr8()), 0x0100, &[]), Err(ManageError::NotSupported));

    cage.poller.command(0x0100, &[], 0).unwrap();
    assert_eq!(cage.poller.bring_up(Ports::new(1, 800)), Err(Error::Busy));
}

#[test]
fn a_failure_in_low_power_names_that_cause_if_the_module_warns_of_it() {
    let mut cage = Cage::cold(with_cdb(BACKGROUND, 0).set(Page::Lower, 62, &[0x8f]));
    cage.module.behaviour.cdb.warm_up_time = 100 * SECOND;
    assert_eq!(send(&mut cage, 0x0100, &[]), Err(ManageError::LowPower(0x0100)));
}

#[test]
fn a_page_that_the_module_lacks_is_not_read_as_another() {
    for (mut cage, lacking) in [
        (Cage::new(&flat_cable()), page(0x11)),
        (Cage::new(&dr8()), Page::Upper { bank: 1, number: 0x11 }),
        (Cage::behind_a_driver(&dr8()), page(0x20)),
    ] {
        cage.poller.read_page(lacking).unwrap();
        cage.await_news(Output::Done(Err(ManageError::NotSupported)));
    }
}

#[test]
fn a_slow_caller_and_a_refused_trigger_are_no_reset() {
    let mut clean = Cage::new(&with_cdb(BACKGROUND, 0));
    send(&mut clean, 0x010a, &[]).unwrap();
    let trigger = clean.log.iter().position(|it| it.write == [128, 0x01, 0x0a]).unwrap();
    let mut cage = Cage::new(&with_cdb(BACKGROUND, 0));
    cage.poller.command(0x010a, &[], 0).unwrap();
    while cage.log.len() <= trigger {
        cage.module.behaviour.nacks = (cage.log.len() == trigger).into();
        cage.step(Duration::MAX);
    }
    cage.now += SECOND / 2;
    cage.await_news(Output::Done(Ok(())));
}
