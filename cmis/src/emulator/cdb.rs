//! The command data block, of which the first instance is modelled (CMIS 5.4, 7.2 and 9.3).

use alloc::vec::Vec;
use core::time::Duration;

use super::{Emulator, Rule};
use crate::Page;

pub(super) const CDB: Page = Page::upper(0x9f);
const STATUS: (Page, u8) = (Page::Lower, 37);
pub(super) const SUCCESS: u8 = 0x01;
pub(super) const BAD_PARAMETER: u8 = 0x42;
pub(super) const WRONG_STATE: u8 = 0x47;
const UNKNOWN_COMMAND: u8 = 0x41;
const WRONG_PASSWORD: u8 = 0x46;

/// A reply, or the status of a failure.
pub(super) type Answer = Result<Vec<u8>, u8>;

/// A command as it was captured.
#[derive(Debug, Clone)]
pub(super) struct Command {
    pub(super) id: u16,
    pub(super) lpl: Vec<u8>,
    pub(super) epl: Vec<u8>,
    has_right_check_code: bool,
    shown_at: Duration,
    pub(super) done_at: Duration,
    is_silent: bool,
}

impl Emulator {
    /// How many pages its extended payload has, or `None` without CDB.
    pub(super) fn epl_pages(&self) -> Option<u8> {
        let features = self.module().cmis().and(self.module().byte((Page::upper(1), 163)).ok())?;
        (features >= 0x40).then_some(match features & 0xf {
            count @ 0..=4 => count,
            code @ 5..=7 => 4 * (code - 3),
            _ => 0,
        })
    }

    /// The commands that it has been given, oldest first, up to 100,000.
    pub fn commands(&self) -> &[u16] {
        &self.commands
    }

    pub(super) fn is_silent_for_a_command(&self) -> bool {
        self.command.as_ref().is_some_and(|command| command.is_silent)
    }

    pub(super) fn cdb_status(&self) -> u8 {
        match &self.command {
            Some(command) if self.now >= command.shown_at => 0x83,
            _ => self.get(STATUS),
        }
    }

    pub(super) fn trigger(&mut self) {
        if self.command.is_some() {
            return self.breach(Rule::CommandWhileBusy, CDB, 129);
        }
        let [high, low, epl_high, epl_low, lpl_len, check_code] =
            core::array::from_fn(|index| self.get((CDB, 128 + index as u8)));
        let id = u16::from_be_bytes([high, low]);
        let lpl = Vec::from_iter((0..lpl_len.min(120)).map(|index| self.get((CDB, 136 + index))));
        let epl_byte = |index: u16| {
            self.get((Page::upper(0xa0 + (index / 128) as u8), 128 + index as u8 % 128))
        };
        let epl =
            Vec::from_iter((0..u16::from_be_bytes([epl_high, epl_low]).min(2048)).map(epl_byte));
        let sum = [high, low, epl_high, epl_low, lpl_len]
            .iter()
            .chain(&lpl)
            .map(|&byte| u32::from(byte))
            .sum::<u32>();

        let behaviour = self.behaviour.cdb;
        let is_erasing = matches!(id, 0x0101 | 0x0107);
        let shown_at = self.now.saturating_add(behaviour.status_lag);
        let has_background_mode = self.get((Page::upper(1), 163)) & 0x20 != 0;
        self.command = Some(Command {
            id,
            lpl,
            epl,
            has_right_check_code: (sum + u32::from(check_code)) % 256 == 255,
            shown_at,
            done_at: shown_at.saturating_add(if is_erasing {
                behaviour.erase_time
            } else {
                behaviour.command_time
            }),
            is_silent: !has_background_mode || is_erasing && behaviour.is_silent_while_erasing,
        });
        if self.commands.len() < 100_000 {
            self.commands.push(id);
        }
        if id == 0x0101 {
            self.begin_to_erase();
        }
    }

    pub(super) fn finish_command(&mut self) {
        let Some(command) = self.command.take() else { return };
        let answer = self.execute(&command);
        let mut reply = answer.clone().unwrap_or_default();
        reply.truncate(self.behaviour.cdb.max_reply_len.into());
        let sum = reply.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte));
        let check_code =
            if reply.is_empty() { 0 } else { !sum ^ u8::from(self.behaviour.cdb.corrupts_replies) };
        self.image.set(CDB, 134, &[reply.len() as u8, check_code]).set(CDB, 136, &reply);
        self.put(STATUS, answer.err().unwrap_or(SUCCESS));
        // Before CMIS 5, some commands raise no flag.
        if self.get((Page::Lower, 1)) >= 0x50 {
            self.put((Page::Lower, 8), self.get((Page::Lower, 8)) | 0x40);
        }
    }

    pub(super) fn enter_password(&mut self, bytes: &[u8]) {
        self.is_unlocked = self.behaviour.cdb.password.is_some_and(|it| it.to_be_bytes() == bytes);
    }

    pub(super) fn is_locked(&self) -> bool {
        self.behaviour.cdb.password.is_some() && !self.is_unlocked
    }

    fn execute(&mut self, command: &Command) -> Answer {
        let ready_at = self.booting_until.saturating_add(self.behaviour.cdb.warm_up_time);
        match command.id {
            _ if !command.has_right_check_code => Err(0x45),
            _ if self.now < ready_at && !self.booting_until.is_zero() => Err(0x40),
            0x0000 => Ok(alloc::vec![2, self.is_unlocked.into()]),
            0x0001 => {
                self.enter_password(&command.lpl);
                if self.is_locked() { Err(WRONG_PASSWORD) } else { Ok(Vec::new()) }
            }
            0x0040 => {
                Ok([&[0, 0, 0x03][..], &[0; 7], &[0x03], &[0; 23], &1000_u16.to_be_bytes()]
                    .concat())
            }
            0x0041 => Ok(self.firmware_features()),
            0x0100.. if self.is_locked() => Err(WRONG_PASSWORD),
            _ => self.execute_for_firmware(command).unwrap_or(Err(UNKNOWN_COMMAND)),
        }
    }
}
