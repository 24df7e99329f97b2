//! Drivers that take a page with each access, and keep the page register to themselves.

use std::io;

use cmis::Page;

use super::BusError;

const BANK_SELECT: u8 = 126;
const PAGE_SELECT: u8 = 127;
pub(super) const MAIN_ADDRESS: u8 = 0x50;
pub(super) const A2_ADDRESS: u8 = 0x51;

/// Stands in for the module's bank and page registers.
#[derive(Debug, Default)]
pub(super) struct Selection {
    bank: u8,
    number: u8,
}

/// What a transaction asks of the driver.
pub(super) struct Access<'a> {
    pub(super) page: Page,
    pub(super) offset: u8,
    pub(super) data: &'a [u8],
}

impl Selection {
    /// `None` if the transaction only chooses a page.
    pub(super) fn resolve<'a>(
        &mut self,
        address: u8,
        write: &'a [u8],
    ) -> Result<Option<Access<'a>>, BusError> {
        let page = match (address, write) {
            (MAIN_ADDRESS, &[BANK_SELECT, bank, number]) => {
                *self = Self { bank, number };
                return Ok(None);
            }
            (MAIN_ADDRESS, &[PAGE_SELECT, number]) => {
                *self = Self { bank: 0, number };
                return Ok(None);
            }
            (MAIN_ADDRESS, [..128, ..]) => Page::Lower,
            (MAIN_ADDRESS, [_, ..]) => Page::Upper { bank: self.bank, number: self.number },
            (A2_ADDRESS, [..128, ..]) => Page::A2,
            _ => return Err(BusError::NoPage(io::ErrorKind::InvalidInput.into())),
        };
        Ok(Some(Access { page, offset: write[0], data: &write[1..] }))
    }
}

/// What a driver's error means, on an access to `page`.
pub(super) fn classify(error: io::Error, page: Page) -> BusError {
    use io::ErrorKind::{InvalidInput, UnexpectedEof, Unsupported};
    match error.kind() {
        InvalidInput | UnexpectedEof | Unsupported if page != Page::Lower => {
            BusError::NoPage(error)
        }
        _ => error.into(),
    }
}
