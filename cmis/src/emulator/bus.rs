//! Answering transactions.

use core::time::Duration;

use super::Emulator;
use super::cdb::CDB;
use super::rules::{self, Rule};
use crate::map::{CONTROL, STATUS};
use crate::paged::DataPathState;
use crate::{Page, Spec};

/// The module did not acknowledge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the module did not acknowledge")]
pub struct Nack;

impl Emulator {
    /// One I2C transaction: `write` is the register's offset and any data, and `read` is then
    /// filled from that offset.
    ///
    /// # Errors
    /// If it is absent, booting, busy, told to refuse, or not at that address.
    pub fn transact(
        &mut self,
        now: Duration,
        address: u8,
        write: &[u8],
        read: &mut [u8],
    ) -> Result<(), Nack> {
        self.advance(now);
        let (&offset, data) = write.split_first().ok_or(Nack)?;
        let page = match (address, offset) {
            (0x50, ..128) => Page::Lower,
            (0x50, _) => Page::Upper { bank: self.selected.0, number: self.selected.1 },
            (0x51, ..128) if self.image.0.contains_key(&Page::A2) => Page::A2,
            _ => return Err(Nack),
        };
        if !self.is_present || self.now < self.booting_until || self.is_silent_for_a_command() {
            return Err(Nack);
        }
        if self.now < self.busy_until {
            self.breach(Rule::HoldOff, page, offset);
            return Err(Nack);
        }
        if let Some(nacks) = self.behaviour.nacks.checked_sub(1) {
            self.behaviour.nacks = nacks;
            return Err(Nack);
        }
        if !data.is_empty() {
            self.write(page, offset, data);
        }
        if !read.is_empty() {
            self.read(page, offset, read);
        }
        if let Some(lost_acks) = self.behaviour.lost_acks.checked_sub(1) {
            self.behaviour.lost_acks = lost_acks;
            return Err(Nack);
        }
        Ok(())
    }

    fn read(&mut self, page: Page, offset: u8, bytes: &mut [u8]) {
        if let Some(rule) = self.broken_by_read(page, offset, bytes.len()) {
            self.breach(rule, page, offset);
        }
        let latched = rules::latched(self.module(), page);
        let is_paged = rules::is_advertised(self.module(), Page::upper(0));
        let is_blank = self.now < self.booting_until.saturating_add(self.behaviour.blank_time)
            && !self.booting_until.is_zero();
        if let (Page::Upper { number: STATUS, .. }, 128) = (page, offset) {
            self.note_what_the_host_knows();
        }
        for (index, byte) in bytes.iter_mut().enumerate() {
            let at = page.start() + ((usize::from(offset) + index) % 128) as u8;
            *byte = match (page, at) {
                (Page::Upper { .. }, _) if is_blank => 0,
                (Page::Lower, 37) if self.command.is_some() => self.cdb_status(),
                (Page::Upper { number: 0x12, .. }, _)
                    if let Some(byte) = self.read_laser(page, at) =>
                {
                    byte
                }
                (Page::Upper { bank, number: 0x14 }, _)
                    if let Some(byte) = self.read_results(bank, at) =>
                {
                    byte
                }
                (Page::Lower, 4..=7) if is_paged && self.spec == Spec::Cmis => {
                    self.flag_summary(at - 4)
                }
                (Page::Lower, 126) if is_paged && self.spec == Spec::Cmis => self.selected.0,
                (Page::Lower, 127) if is_paged => self.selected.1,
                place => self.get(place),
            };
            if latched.contains(&at) {
                self.put((page, at), self.conditions.get(&(page, at)).copied().unwrap_or(0));
            }
        }
    }

    fn note_what_the_host_knows(&mut self) {
        let is_in_init =
            |lane| self.path_of(lane).is_some_and(|(path, _)| path.state == DataPathState::Init);
        let has_init = self.spec == Spec::Cmis && (0..self.module().lane_count()).any(is_in_init);
        self.machines.iter_mut().for_each(|machines| machines.is_init_known = has_init);
    }

    fn flag_summary(&self, bank: u8) -> u8 {
        if !self.cmis().is_version_5() {
            // CMIS 4.0 has a bit for each lane with a flag on page 11h.
            return (134..=153)
                .fold(0, |lanes, at| lanes | self.get((Page::Upper { bank, number: STATUS }, at)));
        }
        let has_flags = |number| {
            let page = Page::Upper { bank, number };
            rules::latched(self.module(), page).any(|at| self.get((page, at)) != 0)
        };
        [0x2c, 0x14, 0x12, 0x11]
            .into_iter()
            .fold(0, |summary, number| summary << 1 | u8::from(has_flags(number)))
    }

    fn write(&mut self, page: Page, offset: u8, data: &[u8]) {
        let advertised = self.module().cmis().and_then(|cmis| cmis.advertisements().ok());
        let hold_off = Duration::from_millis(if self.spec == Spec::Cmis { 10 } else { 40 });
        self.busy_until = self.now.saturating_add(hold_off);
        if let Some(rule) = self.broken_by_write(page, offset, data.len()) {
            return self.breach(rule, page, offset);
        }
        match (page, offset, data) {
            (Page::Lower, 126, &[bank, number]) => self.select(bank, number),
            (Page::Lower, 127, &[number]) => self.select(self.selected.0, number),
            (Page::Lower, 122, password) if self.spec == Spec::Cmis => {
                if self.behaviour.cdb.has_password_register {
                    self.enter_password(password);
                }
                return;
            }
            (Page::Upper { number: 0x12, .. }, ..239, _) => {
                return self.write_laser(page, offset, data);
            }
            _ => {
                (offset..=u8::MAX)
                    .zip(data)
                    .for_each(|(at, &byte)| self.write_register(page, at, byte));
                if page == CDB && offset <= 129 && usize::from(offset) + data.len() > 129 {
                    self.trigger();
                }
                return;
            }
        }
        self.busy_until = self
            .now
            .saturating_add(advertised.map_or(hold_off, |advertised| advertised.page_change));
    }

    fn select(&mut self, bank: u8, number: u8) {
        let page = Page::Upper { bank: if number < 0x10 { 0 } else { bank }, number };
        if !rules::is_advertised(self.module(), page) {
            self.breach(Rule::UnadvertisedPage, page, 127);
        }
        let has_page =
            rules::is_advertised(self.module(), page) && self.image.0.contains_key(&page);
        self.selected =
            if has_page { (if number < 0x10 { 0 } else { bank }, number) } else { (0, 0) };
    }

    fn write_register(&mut self, page: Page, offset: u8, byte: u8) {
        match (page, offset) {
            (Page::Lower, 26) if self.spec == Spec::Cmis && byte & 0x08 != 0 => {
                return self.reset(self.now);
            }
            (Page::Upper { bank, number: CONTROL }, 143 | 144) => {
                return self.apply(bank, byte, offset == 144);
            }
            (Page::Upper { number: CONTROL, .. }, 128) => {
                self.wake_machines();
                let releases = self.get((page, 128)) & !byte != 0;
                self.machines.iter_mut().for_each(|machines| machines.is_init_known |= releases);
            }
            (Page::Upper { number: 0x13, .. }, _) => {
                return self.write_diagnostics(page, offset, byte);
            }
            (Page::Upper { number: CONTROL, .. }, _) | (Page::Lower, 26) => self.wake_machines(),
            (Page::Upper { number: 0x2f, .. }, 144) if !self.behaviour.ignores_freeze => {
                self.put((page, 145), if byte & 0x80 != 0 { 0x80 } else { 0x40 });
            }
            _ => {}
        }
        self.put((page, offset), byte);
    }
}
