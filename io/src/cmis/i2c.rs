//! Bare I2C adapters, by the i2c-dev driver.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use i2cdev::core::{I2CMessage, I2CTransfer};
use i2cdev::linux::LinuxI2CDevice;

use super::paged::{A2_ADDRESS, MAIN_ADDRESS};
use super::{Bus, BusError};

/// A module alone on an I2C adapter, as on an evaluation board. The adapter must do plain I2C with a
/// repeated start, and not only SMBus.
pub struct I2cDev {
    main: LinuxI2CDevice,
    a2: LinuxI2CDevice,
    /// It holds the lock. Two hosts would change the page under each other.
    file: File,
}

impl I2cDev {
    /// Opens a device such as `/dev/i2c-3`.
    ///
    /// # Errors
    /// If it is no I2C adapter, or if a kernel driver or another `I2cDev` has the module.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let file = File::open(path)?;
        super::lock(&file)?;
        let device = |address: u8| {
            let error = match LinuxI2CDevice::new(path, address.into()) {
                Ok(device) => return Ok(device),
                Err(error) => io::Error::from(error),
            };
            Err(match error.raw_os_error() {
                Some(libc::EBUSY) => {
                    io::Error::new(error.kind(), "a kernel driver, such as optoe, has the module")
                }
                Some(libc::ENOTTY) => {
                    io::Error::new(io::ErrorKind::InvalidInput, "it is not an I2C adapter")
                }
                _ => error,
            })
        };
        Ok(Self { main: device(MAIN_ADDRESS)?, a2: device(A2_ADDRESS)?, file })
    }
}

impl std::fmt::Debug for I2cDev {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("I2cDev").field(&self.file).finish()
    }
}

impl Bus for I2cDev {
    fn transact(
        &mut self,
        _: Duration,
        address: u8,
        write: &[u8],
        read: &mut [u8],
    ) -> Result<(), BusError> {
        transfer(if address == A2_ADDRESS { &mut self.a2 } else { &mut self.main }, write, read)
    }
}

/// Both messages go in one call, which joins them by a repeated start.
pub(super) fn transfer<'a, D: I2CTransfer<'a, Error: Into<io::Error>>>(
    device: &mut D,
    write: &'a [u8],
    read: &'a mut [u8],
) -> Result<(), BusError> {
    let count = if read.is_empty() { 1 } else { 2 };
    let mut messages = [D::Message::write(write), D::Message::read(read)];
    let done = device.transfer(&mut messages[..count]).map_err(Into::into)?;
    if done as usize != count {
        return Err(BusError::NoAnswer(io::Error::other("the transfer was cut short")));
    }
    Ok(())
}
