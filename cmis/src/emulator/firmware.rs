//! Two banks of firmware, and the commands for them (CMIS 5.4, 9.6).

use alloc::vec::Vec;
use core::time::Duration;

use super::Emulator;
use super::cdb::{Answer, BAD_PARAMETER, Command, WRONG_STATE};
use crate::Page;

#[derive(Debug, Clone)]
struct Bank {
    bytes: Vec<u8>,
    version: [u8; 2],
}

#[derive(Debug, Clone)]
struct Transfer {
    size: usize,
    header_len: usize,
    bytes: Vec<u8>,
}

#[derive(Debug, Clone)]
pub(super) struct Firmware {
    /// `None` is a bank that is not valid.
    banks: [Option<Bank>; 2],
    running: usize,
    committed: usize,
    transfer: Option<Transfer>,
    /// When it restarts, and into which bank.
    pub(super) restart: Option<(Duration, usize)>,
}

impl Firmware {
    pub(super) fn new(version: [u8; 2]) -> Self {
        let banks = [Some(Bank { bytes: Vec::new(), version }), None];
        Self { banks, running: 0, committed: 0, transfer: None, restart: None }
    }
}

impl Emulator {
    /// The image that runs. That of the dump has no bytes.
    pub fn running_firmware(&self) -> Option<&[u8]> {
        self.firmware.banks[self.firmware.running].as_ref().map(|bank| &bank.bytes[..])
    }

    /// The image that would run after a reset, or `None` if that has been erased.
    pub fn committed_firmware(&self) -> Option<&[u8]> {
        self.firmware.banks[self.firmware.committed].as_ref().map(|bank| &bank.bytes[..])
    }

    /// Starts a bank's image, or else the committed one.
    pub(super) fn boot(&mut self, bank: Option<usize>) {
        let firmware = &mut self.firmware;
        firmware.running =
            bank.filter(|_| self.behaviour.cdb.new_image_boots).unwrap_or(firmware.committed);
        if self.behaviour.cdb.has_one_bank && firmware.running == 1 {
            firmware.banks = [firmware.banks[1].take(), None];
            firmware.running = 0;
        }
        firmware.transfer = None;
        firmware.restart = None;
        if let Some([major, minor]) =
            firmware.banks[firmware.running].as_ref().map(|bank| bank.version)
        {
            self.image.set(Page::Lower, 39, &[major, minor]);
        }
    }

    /// A reset during the start command already finds the bank erased.
    pub(super) fn begin_to_erase(&mut self) {
        if self.firmware.transfer.is_none() && !self.is_locked() {
            self.firmware.banks[1 - self.firmware.running] = None;
        }
    }

    pub(super) fn firmware_features(&self) -> Vec<u8> {
        let behaviour = self.behaviour.cdb;
        let millis = behaviour.advertised_limit.as_millis();
        let is_in_tens = millis > u16::MAX.into();
        let limit = (if is_in_tens { millis / 10 } else { millis }) as u16;
        let has_epl = behaviour.takes_epl && self.epl_pages() > Some(0);
        let features = u8::from(behaviour.has_abort) | u8::from(is_in_tens) << 3;
        let access = self.get((Page::upper(1), 164));
        let start = [
            0,
            features,
            behaviour.header_len,
            0xff,
            access,
            if has_epl { 0x11 } else { 0x01 },
            0,
            1,
        ];
        [&start[..], &limit.to_be_bytes().repeat(5)].concat()
    }

    fn firmware_info(&self) -> Vec<u8> {
        let firmware = &self.firmware;
        let mut reply = alloc::vec![0; 110];
        for (index, bank) in firmware.banks.iter().enumerate() {
            let bank = bank.as_ref().filter(|_| index == 0 || !self.behaviour.cdb.has_one_bank);
            let is_committed = index == firmware.committed && !self.behaviour.cdb.has_one_bank;
            let state = u8::from(index == firmware.running)
                + 2 * u8::from(is_committed)
                + 4 * u8::from(bank.is_none());
            reply[0] |= state << (4 * index);
            if let Some(bank) = bank {
                reply[1] |= 1 << index;
                reply[2 + 36 * index..][..12]
                    .copy_from_slice(&[&bank.version[..], &[0, 0], b"emulated"].concat());
            }
        }
        reply
    }

    /// `None` for a command that it does not know.
    pub(super) fn execute_for_firmware(&mut self, command: &Command) -> Option<Answer> {
        let done = match command.id {
            0x0100 => return Some(Ok(self.firmware_info())),
            0x0101 => self.start_download(&command.lpl),
            0x0102 if self.behaviour.cdb.has_abort => {
                self.firmware.transfer = None;
                Ok(())
            }
            0x0103 => self.write_block(&command.lpl, command.lpl.get(4..).unwrap_or_default()),
            0x0104 if self.behaviour.cdb.takes_epl => self.write_block(&command.lpl, &command.epl),
            0x0107 => self.complete_download(),
            0x0109 => self.run_image(&command.lpl),
            0x010a => {
                self.firmware.committed = self.firmware.running;
                Ok(())
            }
            _ => return None,
        };
        Some(done.map(|()| Vec::new()))
    }

    fn start_download(&mut self, lpl: &[u8]) -> Result<(), u8> {
        let (&[a, b, c, d, 0, 0, 0, 0], header) = lpl.split_first_chunk().ok_or(BAD_PARAMETER)?
        else {
            return Err(BAD_PARAMETER);
        };
        if self.firmware.transfer.is_some() {
            return Err(WRONG_STATE);
        }
        let header_len = self.behaviour.cdb.header_len.into();
        let size = u32::from_be_bytes([a, b, c, d]) as usize;
        (header.len() == header_len).then_some(()).ok_or(BAD_PARAMETER)?;
        self.firmware.transfer = Some(Transfer { size, header_len, bytes: header.into() });
        Ok(())
    }

    /// Blocks must come in order, and flash takes none twice.
    fn write_block(&mut self, lpl: &[u8], block: &[u8]) -> Result<(), u8> {
        let transfer = self.firmware.transfer.as_mut().ok_or(WRONG_STATE)?;
        let address = u32::from_be_bytes(*lpl.first_chunk().ok_or(BAD_PARAMETER)?) as usize;
        let is_next = address == transfer.bytes.len() - transfer.header_len;
        (is_next && transfer.bytes.len() + block.len() <= transfer.size)
            .then_some(())
            .ok_or(BAD_PARAMETER)?;
        transfer.bytes.extend(block);
        Ok(())
    }

    fn complete_download(&mut self) -> Result<(), u8> {
        let Transfer { size, bytes, .. } = self.firmware.transfer.take().ok_or(WRONG_STATE)?;
        if let Some(status) =
            self.behaviour.cdb.image_refusal.or((bytes.len() != size).then_some(0x62))
        {
            return Err(status);
        }
        let version = [self.get((Page::Lower, 39)), self.get((Page::Lower, 40)).wrapping_add(1)];
        self.firmware.banks[1 - self.firmware.running] = Some(Bank { bytes, version });
        Ok(())
    }

    fn run_image(&mut self, lpl: &[u8]) -> Result<(), u8> {
        let &[0, mode @ 0..=3, high, low] = lpl else { return Err(BAD_PARAMETER) };
        let bank = if mode < 2 { 1 - self.firmware.running } else { self.firmware.running };
        self.firmware.banks[bank].as_ref().ok_or(WRONG_STATE)?;
        let delay = Duration::from_millis(u16::from_be_bytes([high, low]).into());
        self.firmware.restart = Some((self.now.saturating_add(delay), bank));
        Ok(())
    }
}
