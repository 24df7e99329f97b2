//! The `eeprom` files of the optoe driver.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cmis::Page;

use super::paged::{Access, Selection, classify};
use super::{Bus, BusError, Config};

const PAGE_LEN: u64 = 128;
const PAGE_SELECT: u64 = 127;

/// A module behind the optoe driver, as on SONiC and ONL switches.
///
/// The driver shows no reset of the module, so one is noticed only by the module's silence. Lanes past
/// the eighth need the driver's `max_bank_size` to be set. For a CMIS module its `dev_class` must be 3, or
/// it may reach no page but 00h.
#[derive(Debug)]
pub struct Optoe {
    eeprom: Eeprom<File>,
    /// `None` if it may only read.
    write_max: Option<WriteMax>,
}

impl Optoe {
    /// Opens a file such as `/sys/bus/i2c/devices/25-0050/eeprom` for monitoring. It is never written.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        Ok(Self { eeprom: Eeprom::new(file), write_max: None })
    }

    /// Opens it for changing the module too.
    ///
    /// The driver would split each write into single bytes, so its `write_max` is raised from the first
    /// longer write until this is dropped.
    ///
    /// # Errors
    /// If it cannot be opened, or another `Optoe` has it open for writing.
    pub fn open_writable(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = fs::canonicalize(path)?;
        let file = File::options().read(true).write(true).open(&path)?;
        super::lock(&file)?;
        let write_max = WriteMax { path: path.with_file_name("write_max"), old: None };
        Ok(Self { eeprom: Eeprom::new(file), write_max: Some(write_max) })
    }
}

impl Bus for Optoe {
    fn transact(
        &mut self,
        _: Duration,
        address: u8,
        write: &[u8],
        read: &mut [u8],
    ) -> Result<(), BusError> {
        // The choice of bank and page never reaches the driver.
        if let (Some(write_max), [..126 | 128..=255, _, _, ..]) = (&mut self.write_max, write) {
            let explain = |error: io::Error| {
                io::Error::new(error.kind(), format!("cannot set its write_max: {error}"))
            };
            write_max.raise().map_err(|error| BusError::Broken(explain(error)))?;
        }
        self.eeprom.transact(address, write, read)
    }

    fn restrict(&self, config: &mut Config) {
        config.driver_selects_pages = true;
        config.is_read_only |= self.write_max.is_none();
    }
}

/// The driver's setting, with its old value once it has been raised.
#[derive(Debug)]
struct WriteMax {
    path: PathBuf,
    old: Option<String>,
}

impl WriteMax {
    fn raise(&mut self) -> io::Result<()> {
        if self.old.is_none() && self.path.exists() {
            self.old = Some(fs::read_to_string(&self.path)?);
            fs::write(&self.path, PAGE_LEN.to_string())?;
        }
        Ok(())
    }
}

impl Drop for WriteMax {
    fn drop(&mut self) {
        if let Some(old) = &self.old {
            // A greater limit does no harm to a writer that keeps to the module's own.
            _ = fs::write(&self.path, old);
        }
    }
}

/// The file is read unbuffered, since reading ahead would clear flags.
#[derive(Debug)]
pub(super) struct Eeprom<F> {
    pub(super) file: F,
    selection: Selection,
}

impl<F: FileExt> Eeprom<F> {
    pub(super) fn new(file: F) -> Self {
        Self { file, selection: Selection::default() }
    }

    pub(super) fn transact(
        &mut self,
        address: u8,
        write: &[u8],
        read: &mut [u8],
    ) -> Result<(), BusError> {
        let Some(Access { page, offset, data }) = self.selection.resolve(address, write)? else {
            return Ok(());
        };
        if page == Page::upper(0) {
            self.return_to_page_0()?;
        }
        let position = position(page, offset);
        let result = self
            .file
            .write_all_at(data, position)
            .and_then(|()| self.file.read_exact_at(read, position));
        result.map_err(|error| classify(error, page))
    }

    /// The driver takes page 00h to be selected, but a busy module can defeat its return there. Any
    /// access to another page makes it try again.
    fn return_to_page_0(&self) -> io::Result<()> {
        let mut byte = [0];
        self.file.read_exact_at(&mut byte, PAGE_SELECT)?;
        if byte == [0] {
            return Ok(());
        }
        match self.file.read_at(&mut byte, position(Page::upper(1), 128)) {
            // In a module without pages, the byte means something else.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
            result => result.map(drop),
        }
    }
}

fn position(page: Page, offset: u8) -> u64 {
    let index = match page {
        Page::Upper { bank, number } => 256 * u64::from(bank) + u64::from(number),
        Page::A2 => 2,
        _ => 0,
    };
    index * PAGE_LEN + u64::from(offset)
}
