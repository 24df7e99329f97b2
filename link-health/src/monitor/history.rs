//! The stored form of a monitor, which `docs/link-health-formats.md` sets out. Any change to a
//! `stored!` list is a new version, and the old one must still be read.

use crc::{CRC_32_ISCSI, Crc};

use super::Monitor;
use super::clock::Clock;
use super::lane::Lane;
use super::ledger::Ledger;
use super::stored::{Corrupt, Reader, Stored, Writer};
use crate::BufferTooSmall;

const MAGIC: [u8; 4] = *b"LHLT";
const VERSION: u8 = 1;
const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);

/// Why [`Monitor::restore`] changed nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum HistoryError {
    /// It does not begin as a history does. Erased flash gives this.
    #[error("this is not a link's history")]
    NotHistory,
    /// It is from a later release.
    #[error("the history has version {0}, which is not known here")]
    UnknownVersion(u8),
    /// It is cut short or fails its checksum.
    #[error("the history is damaged")]
    Damaged,
    /// It has more lanes than the monitor.
    #[error("the history has {0} lanes, which is too many")]
    TooManyLanes(u8),
    /// It is of another module than the monitor has been told of.
    #[error("the history is of another module")]
    OtherModule,
}

impl From<Corrupt> for HistoryError {
    fn from(_: Corrupt) -> Self {
        Self::Damaged
    }
}

impl<const LANES: usize> Monitor<LANES> {
    /// The length of a saved history.
    pub const HISTORY_LEN: usize = history_len(LANES);

    /// Writes all that has been learned, and news that has not been polled, but not the
    /// configuration. Returns [`HISTORY_LEN`](Self::HISTORY_LEN).
    ///
    /// # Errors
    /// If `buf` is shorter than that.
    pub fn save(&self, buf: &mut [u8]) -> Result<usize, BufferTooSmall> {
        let needed = Self::HISTORY_LEN;
        let buf = buf.get_mut(..needed).ok_or(BufferTooSmall { needed })?;
        let (body, checksum) = buf.split_at_mut(needed - u32::LEN);
        let writer = &mut Writer(body);
        writer.put(MAGIC);
        writer.put([VERSION, LANES as u8]);
        self.module_id.save(writer);
        self.clock.save(writer);
        self.ledger.save(writer);
        self.lanes.iter().for_each(|lane| lane.save(writer));
        checksum.copy_from_slice(&CRC.checksum(body).to_le_bytes());
        Ok(needed)
    }

    /// Carries on from a saved history, in place of whatever has been learned so far. Bytes after
    /// its end are ignored, so it can be given a whole page of flash.
    ///
    /// # Errors
    /// If it cannot be used whole.
    pub fn restore(&mut self, history: &[u8]) -> Result<(), HistoryError> {
        let rest = history.strip_prefix(&MAGIC).ok_or(HistoryError::NotHistory)?;
        let &[version, lanes] = rest.first_chunk().ok_or(HistoryError::Damaged)?;
        if version != VERSION {
            return Err(HistoryError::UnknownVersion(version));
        }
        let whole = history.get(..history_len(lanes.into())).and_then(<[u8]>::split_last_chunk);
        let (body, _) = whole
            .filter(|(body, checksum)| CRC.checksum(body).to_le_bytes() == **checksum)
            .ok_or(HistoryError::Damaged)?;
        if usize::from(lanes) > LANES {
            return Err(HistoryError::TooManyLanes(lanes));
        }
        let reader = &mut Reader(&body[HEADER_LEN..]);
        let module_id = Option::<u64>::load(reader)?;
        if module_id.zip(self.module_id).is_some_and(|(then, now)| then != now) {
            return Err(HistoryError::OtherModule);
        }
        let (clock, ledger) = (Clock::load(reader)?, Ledger::load(reader)?);
        // All the lanes would not fit a small stack, so they are read twice: first to be checked.
        let trial = &mut Reader(reader.0);
        (0..lanes).try_for_each(|_| Lane::load(trial).map(drop))?;
        for (lane, index) in self.lanes.iter_mut().zip(0..) {
            *lane = if index < lanes { Lane::load(reader)? } else { Lane::NEW };
        }
        (self.module_id, self.clock, self.ledger) = (module_id.or(self.module_id), clock, ledger);
        Ok(())
    }
}

const HEADER_LEN: usize = MAGIC.len() + 2;

const fn history_len(lanes: usize) -> usize {
    HEADER_LEN + Option::<u64>::LEN + Clock::LEN + Ledger::LEN + lanes * Lane::LEN + u32::LEN
}
