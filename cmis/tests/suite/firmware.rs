//! Updating firmware, with each fault that other hosts have met.

use std::time::Duration;

use cmis::Page;
use cmis::emulator::CdbBehaviour;
use cmis::poller::{
    CdbStatus, FirmwareOutcome, FirmwareRequest, FirmwareSlot, FirmwareStage, ManageError, Output,
};

use crate::commands::{BACKGROUND, FOREGROUND};
use crate::support::modules::{dr8, with_cdb};
use crate::support::{Cage, SECOND};

/// The emulator's first image has no bytes.
const OLD: Option<&[u8]> = Some(&[]);

fn image(len: usize) -> Vec<u8> {
    (0..len).map(|index| (index * 7 % 251) as u8).collect()
}

fn cage_with(features: u8, change: impl FnOnce(&mut CdbBehaviour)) -> Cage {
    let mut cage = Cage::new(&with_cdb(features, 15));
    change(&mut cage.module.behaviour.cdb);
    cage
}

fn outcome(cage: &mut Cage) -> FirmwareOutcome {
    loop {
        if let Output::Firmware(outcome) = cage.next_news() {
            assert_eq!(cage.module.violations(), []);
            return outcome;
        }
    }
}

fn request(cage: &mut Cage, request: FirmwareRequest) -> FirmwareOutcome {
    cage.poller.firmware(request).unwrap();
    outcome(cage)
}

fn start_update(cage: &mut Cage, len: usize) {
    cage.data = image(len);
    cage.poller.firmware(FirmwareRequest::Update { len: len as u32, hitless: false }).unwrap();
}

fn update(cage: &mut Cage, len: usize) -> FirmwareOutcome {
    start_update(cage, len);
    outcome(cage)
}

fn version(outcome: FirmwareOutcome) -> Option<(u8, u8, u16)> {
    outcome.running?.version
}

#[track_caller]
fn assert_updates(cage: &mut Cage, len: usize) {
    let outcome = update(cage, len);
    assert_eq!(outcome.result, Ok(()));
    let new = image(len);
    assert_eq!(
        [cage.module.running_firmware(), cage.module.committed_firmware()],
        [Some(&new[..]); 2]
    );
    let (major, minor) = cage.module.module().cmis().unwrap().firmware().unwrap();
    assert_eq!(version(outcome), Some((major, minor, 0)));
    assert_eq!(cage.polled().cmis().unwrap().firmware(), Ok((major, minor)));
}

#[test]
fn an_update_sends_the_standards_commands_in_order() {
    let mut cage = cage_with(BACKGROUND, |_| {});
    assert_updates(&mut cage, 32 + 2048 + 1);
    let mut commands = cage.module.commands().to_vec();
    assert_eq!(commands.iter().filter(|&&id| id == 0x0104).count(), 2);
    commands.dedup();
    assert_eq!(
        commands,
        [0x0040, 0x0041, 0x0100, 0x0101, 0x0104, 0x0107, 0x0100, 0x0109, 0x0100, 0x010a, 0x0100]
    );
    // The delay of the run command needs both of its bytes.
    assert!(cage.writes().iter().any(|write| write[..] == [138, 0x01, 0xf4]));
    let images = Vec::from_iter(
        cage.poller.firmware_images().map(|(image, text)| format!("{image} {text}")),
    );
    assert_eq!(images, ["2.7.0 in bank A emulated", "2.8.0 in bank B emulated"]);
}

#[test]
fn every_size_of_header_block_access_and_piece_gives_the_same_image() {
    for features in [0x40, 0x61, 0x65, BACKGROUND] {
        for (length_extension, buffer_len) in [(0, 129), (2, 129), (255, 129), (255, 9)] {
            for (header_len, len, piece_len) in
                [(0, 1, 1), (112, 113, 5), (67, 67 + 2048, 1000), (1, 2500, 77)]
            {
                let mut cage = Cage::new(&with_cdb(features, length_extension));
                cage.module.behaviour.cdb.header_len = header_len;
                cage.piece_len = piece_len;
                cage.buffer_len = buffer_len;
                assert_updates(&mut cage, len);
            }
        }
    }
}

#[test]
fn modules_with_each_known_quirk_are_updated_twice() {
    let quirks: [fn(&mut CdbBehaviour); 9] = [
        |it| it.takes_epl = false,
        |it| it.has_one_bank = true,
        |it| it.warm_up_time = 12 * SECOND,
        |it| it.status_lag = Duration::from_millis(80),
        |it| it.password = Some(0x1011),
        |it| {
            it.password = Some(0x1011);
            it.has_password_register = false;
        },
        |it| {
            it.is_silent_while_erasing = true;
            it.erase_time = 30 * SECOND;
            it.advertised_limit = 30 * SECOND;
        },
        // A limit of zero is 65,535 ms.
        |it| {
            it.erase_time = 60 * SECOND;
            it.advertised_limit = Duration::ZERO;
        },
        // This one is advertised in tens of milliseconds.
        |it| {
            it.erase_time = 100 * SECOND;
            it.advertised_limit = 100 * SECOND;
        },
    ];
    for (features, quirk) in
        [BACKGROUND, FOREGROUND].into_iter().flat_map(|it| quirks.map(|quirk| (it, quirk)))
    {
        let mut cage = cage_with(features, quirk);
        assert_updates(&mut cage, 400);
        assert_updates(&mut cage, 300);
    }
}

#[test]
fn a_module_may_take_long_to_restart() {
    let mut cage = cage_with(BACKGROUND, |_| {});
    cage.module.behaviour.boot_time = 12 * SECOND;
    assert_updates(&mut cage, 400);
}

#[test]
fn monitoring_goes_on_during_a_download_only_in_background_mode() {
    for features in [BACKGROUND, FOREGROUND] {
        let mut cage = cage_with(features, |_| {});
        start_update(&mut cage, 50_000);
        let mut seen = Vec::new();
        while let Some(progress) = cage.poller.firmware_progress() {
            seen.extend(
                (progress.stage == FirmwareStage::Writing)
                    .then_some((progress.written, cage.rounds)),
            );
            cage.step(Duration::MAX);
        }
        assert!(seen.is_sorted());
        let rounds = seen[seen.len() - 1].1 - seen[0].1;
        assert_eq!(rounds > 5, features == BACKGROUND);
        assert_eq!(rounds == 0, features == FOREGROUND);
        seen.dedup_by_key(|it| it.0);
        assert_eq!(seen.len(), (50_000_usize - 32).div_ceil(2048));
    }
}

#[test]
fn each_step_can_be_asked_for_alone() {
    let mut cage = cage_with(BACKGROUND, |_| {});
    assert_eq!(
        request(&mut cage, FirmwareRequest::Run { hitless: false }).result,
        Err(ManageError::NoImage)
    );
    cage.data = image(500);
    assert_eq!(
        version(request(&mut cage, FirmwareRequest::Download { len: 500 })),
        Some((2, 7, 0))
    );
    assert_eq!(cage.carrying(), [1; 8]);
    assert_eq!(
        version(request(&mut cage, FirmwareRequest::Run { hitless: true })),
        Some((2, 8, 0))
    );
    assert_eq!(cage.module.committed_firmware(), OLD);

    // A download would now erase the only image that is known to boot.
    assert_eq!(update(&mut cage, 300).result, Err(ManageError::Uncommitted));
    assert_eq!(request(&mut cage, FirmwareRequest::Commit).result, Ok(()));
    assert_eq!(cage.module.committed_firmware(), Some(&image(500)[..]));
}

#[test]
fn a_module_without_cdb_tells_its_version() {
    let mut cage = Cage::new(dr8().set(Page::Lower, 39, &[3, 14]));
    let running = request(&mut cage, FirmwareRequest::Query).running.unwrap();
    assert_eq!((running.to_string(), running.slot), ("3.14".into(), FirmwareSlot::Unknown));
    assert_eq!(update(&mut cage, 300).result, Err(ManageError::NotSupported));
}

#[test]
fn a_failed_update_names_its_cause_and_leaves_the_old_image() {
    type Spoil = fn(&mut CdbBehaviour);
    let failed = |id, status| ManageError::Failed { id, status: CdbStatus(status) };
    let cases: [(Spoil, _); 7] = [
        (|it| it.image_refusal = Some(0x63), failed(0x0107, 0x63)),
        (|it| it.new_image_boots = false, ManageError::NotRunning),
        (|it| it.header_len = 113, ManageError::BadReply(0x0041)),
        (|it| it.header_len = 100, ManageError::ImageTooShort),
        (|it| it.max_reply_len = 10, ManageError::BadReply(0x0041)),
        (|it| it.erase_time = 7 * SECOND, ManageError::Timeout(0x0101)),
        (|it| it.password = Some(1), failed(0x0100, 0x46)),
    ];
    for (spoil, error) in cases {
        let mut cage = cage_with(BACKGROUND, spoil);
        let outcome = update(&mut cage, 100);
        assert_eq!(outcome.result, Err(error));
        assert!(version(outcome).is_none_or(|it| it == (2, 7, 0)));
        assert_eq!([cage.module.running_firmware(), cage.module.committed_firmware()], [OLD; 2]);
        assert!(!cage.module.commands().contains(&0x010a));

        cage.module.behaviour.cdb = CdbBehaviour::default();
        assert_updates(&mut cage, 100);
    }
}

#[test]
fn a_download_that_runs_dry_waits_and_can_be_cancelled() {
    for (has_abort, ending) in [(true, 0x0102), (false, 0x0107)] {
        let mut cage = cage_with(BACKGROUND, |it| it.has_abort = has_abort);
        start_update(&mut cage, 5000);
        cage.data.truncate(3000);
        cage.await_news(Output::NeedsData);
        cage.run_for(100 * SECOND);
        cage.poller.cancel();
        let outcome = outcome(&mut cage);
        assert_eq!(
            (outcome.result, version(outcome)),
            (Err(ManageError::Cancelled), Some((2, 7, 0)))
        );
        assert!(cage.module.commands().ends_with(&[0x0104, ending, 0x0100]));
    }
}

#[test]
fn a_download_that_another_host_left_unfinished_is_ended_first() {
    for has_abort in [true, false] {
        let mut left = cage_with(BACKGROUND, |it| it.has_abort = has_abort);
        start_update(&mut left, 5000);
        left.data.truncate(3000);
        left.await_news(Output::NeedsData);
        let mut cage = Cage::with(left.module);
        cage.now = left.now + SECOND;
        cage.await_news(Output::Inserted);
        assert_updates(&mut cage, 700);
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    Nack,
    LostAck,
    Reset,
    Removal,
    Cancel,
}

fn survives(fault: Fault, features: u8) {
    const LEN: usize = 200;
    let new = image(LEN);
    let mut clean = cage_with(features, |_| {});
    let start = clean.log.len();
    update(&mut clean, LEN);
    for step in start..clean.log.len() {
        let case = format!("{fault:?} at {step}, with {features:02X}h");
        let mut cage = cage_with(features, |_| {});
        start_update(&mut cage, LEN);
        while cage.log.len() < step {
            cage.step(Duration::MAX);
        }
        match fault {
            Fault::Nack => cage.module.behaviour.nacks = 2,
            Fault::LostAck => cage.module.behaviour.lost_acks = 1,
            Fault::Reset => cage.module.reset(cage.now),
            Fault::Removal => cage.module.remove(),
            Fault::Cancel => cage.poller.cancel(),
        }
        let outcome = outcome(&mut cage);
        let runs_new = cage.module.running_firmware() == Some(&new);
        let committed = cage.module.committed_firmware();
        assert!(committed == OLD || committed == Some(&new) && runs_new, "{case}");
        match fault {
            Fault::Nack | Fault::LostAck => assert_eq!(outcome.result, Ok(()), "{case}"),
            Fault::Removal => assert_eq!(outcome.result, Err(ManageError::NoModule), "{case}"),
            Fault::Reset | Fault::Cancel => {}
        }
        let expected = (fault != Fault::Removal).then_some((2, 7 + u8::from(runs_new), 0));
        assert_eq!(version(outcome), expected, "{case}");
        assert!(outcome.result.is_err() || committed == Some(&new), "{case}");
        for (index, _) in cage.module.commands().iter().enumerate().filter(|it| *it.1 == 0x010a) {
            assert_eq!(cage.module.commands()[index - 1], 0x0100, "{case}");
        }

        if outcome.result.is_err() && step % 8 == 0 {
            if fault == Fault::Removal {
                cage.module.reset(cage.now);
            }
            cage.run_for(5 * SECOND);
            assert_updates(&mut cage, LEN + 1);
        }
    }
}

#[test]
fn a_nack_or_a_lost_ack_at_any_transaction_changes_nothing() {
    for features in [BACKGROUND, 0x40] {
        survives(Fault::Nack, features);
        survives(Fault::LostAck, features);
    }
}

#[test]
fn a_reset_at_any_transaction_leaves_an_image_that_boots_and_the_outcome_names_it() {
    survives(Fault::Reset, BACKGROUND);
    survives(Fault::Reset, 0x40);
}

#[test]
fn so_does_a_removal_or_a_cancellation() {
    for features in [BACKGROUND, 0x40] {
        survives(Fault::Removal, features);
        survives(Fault::Cancel, features);
    }
}

/// Whether there was news of a reset, and the outcome.
fn finish(cage: &mut Cage) -> (bool, FirmwareOutcome) {
    while cage.poller.firmware_progress().is_some() {
        cage.step(Duration::MAX);
    }
    cage.run_for(3 * SECOND);
    let has_reset = cage.news.contains(&Output::Reset);
    let is_outcome =
        |news: &Output| if let Output::Firmware(outcome) = news { Some(*outcome) } else { None };
    (has_reset, cage.news.iter().find_map(is_outcome).unwrap())
}

#[test]
fn a_reset_is_reported_even_if_a_commands_silence_and_a_driver_hide_it() {
    for features in [BACKGROUND, 0x40] {
        let fresh = || Cage::behind_a_driver(&with_cdb(features, 15));
        let mut clean = fresh();
        let start = clean.log.len();
        update(&mut clean, 200);
        for step in (start..clean.log.len()).step_by(3) {
            let mut cage = fresh();
            start_update(&mut cage, 200);
            while cage.log.len() < step {
                cage.step(Duration::MAX);
            }
            cage.module.reset(cage.now);
            let (has_reset, outcome) = finish(&mut cage);
            let runs_new = cage.module.running_firmware() != OLD;
            assert_eq!(
                (has_reset, version(outcome)),
                (true, Some((2, 7 + u8::from(runs_new), 0))),
                "{step}"
            );
        }

        let mut cage = fresh();
        cage.module.behaviour.cdb.new_image_boots = false;
        start_update(&mut cage, 200);
        let (has_reset, outcome) = finish(&mut cage);
        assert_eq!((has_reset, outcome.result), (true, Err(ManageError::NotRunning)));
    }
}

#[test]
fn a_commit_fails_if_a_reset_brings_the_old_image_back_first() {
    let mut cage = cage_with(BACKGROUND, |_| {});
    cage.data = image(200);
    request(&mut cage, FirmwareRequest::Download { len: 200 });
    request(&mut cage, FirmwareRequest::Run { hitless: false });
    cage.poller.firmware(FirmwareRequest::Commit).unwrap();
    cage.module.reset(cage.now);
    let outcome = outcome(&mut cage);
    assert_eq!(
        (outcome.result, version(outcome)),
        (Err(ManageError::Interrupted), Some((2, 7, 0)))
    );
}

#[test]
fn a_download_that_leaves_no_valid_spare_image_is_no_success() {
    let mut cage = cage_with(BACKGROUND, |it| it.has_one_bank = true);
    cage.data = image(200);
    assert_eq!(
        request(&mut cage, FirmwareRequest::Download { len: 200 }).result,
        Err(ManageError::NoImage)
    );
}

#[test]
fn commands_for_firmware_keep_to_their_own_access_length() {
    let mut cage = cage_with(BACKGROUND, |_| {});
    // The poller has read 01h:164 already, so only command 0041h tells it of this.
    cage.run_for(3 * SECOND);
    cage.module.image_mut().set(Page::upper(1), 164, &[0]);
    assert_updates(&mut cage, 200);
}
