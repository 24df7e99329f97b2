//! The broadcast's messages, for sniffers and test benches.

use link_health::broadcast::BootId;
use link_health::broadcast::wire::{Level, Message, Table};

use super::MAX_LINKS;
use crate::abi::prelude::*;

tagged! {
    /// A message of a broadcast.
    "health_message" for Message<'_> {
        /// The sender's boot ID.
        boot_id: u64,
        /// The message's number, which wraps. A message of changes has only its low seven bits.
        number: u32,
        /// The CRC of the whole table, once any changes are made.
        check: u16,
        /// A level for each link. They lie in the message.
        levels: Bytes,
        /// How many links changed.
        changed: usize,
    } match {
        /// Every link's level.
        Full = 0 (
            boot_id = table.boot.0,
            number = table.number,
            check = table.check(),
            levels = Bytes::of(Level::slice_as_bytes(table.levels))
        ) <= Message::Full(table),
        /// What changed since the message before.
        Changes = 1 (
            number = u32::from(changes.number),
            check = changes.check,
            changed = changes.clone().count()
        ) <= Message::Changes(changes),
        /// A receiver asks for a full message.
        Request = 2 () <= Message::Request,
    }
}

fn check_links(links: usize) -> Result<usize, Status> {
    let bad = || BAD_ARGUMENT.because("a broadcast has from 1 to 65,535 links");
    (1..=MAX_LINKS).contains(&links).then_some(links).ok_or_else(bad)
}

fn table(boot_id: u64, number: u32, levels: &[u8]) -> Result<Table<'_>, Status> {
    check_links(levels.len())?;
    Ok(Table { boot: BootId(boot_id), number, levels: Level::slice_from_bytes(levels) })
}

functions! {
    //! The messages of a broadcast, for sniffers and test benches. A level is an index in one byte: from 0
    //! to 254 for 0 to 100, and 255 for unknown.

    /// Gives the level that is nearest to an index. NaN and infinity are unknown.
    fn scaleup_health_wire_level(lhi: In<f32>, level: Out<u8>) {
        level.set(&Level::new(Some(lhi)).0);
    }

    /// Gives the index of a level, or SCALEUP_NONE if it is unknown.
    fn scaleup_health_wire_lhi(level: In<u8>, lhi: Out<f32>) or NONE {
        lhi.set(&Level(level).lhi().ok_or(NONE)?);
    }

    /// Parses a message of a broadcast of `links` links. A full message may state another number.
    fn scaleup_health_wire_parse(bytes[len]: Slice<u8>, links: In<usize>, message: Out<Message<'static>>) {
        Message::parse(bytes, check_links(links)?)?.write(message.blank());
    }

    /// Reads a message of changes. It fills `steps` with what to add to each link's level, with wrapping.
    fn scaleup_health_wire_parse_steps(bytes[len]: Slice<u8>, steps[links]: SliceMut<i8>) {
        let Message::Changes(changes) = Message::parse(bytes, check_links(steps.len())?)? else {
            return Err(BAD_ARGUMENT.because("it is not a message of changes"));
        };
        steps.fill(0);
        changes.for_each(|(link, step)| steps[link] = step);
    }

    /// Gives the CRC that each message about this table carries.
    fn scaleup_health_wire_check(
        boot_id: In<u64>,
        number: In<u32>,
        levels[links]: Slice<u8>,
        check: Out<u16>,
    ) {
        check.set(&table(boot_id, number, levels)?.check());
    }

    /// Writes a full message.
    fn scaleup_health_wire_emit_full(
        boot_id: In<u64>,
        number: In<u32>,
        levels[links]: Slice<u8>,
        buf[capacity]: SliceMut<u8>,
        len: Out<usize>,
    ) {
        len.set(&table(boot_id, number, levels)?.emit_full(buf)?);
    }

    /// Writes how `levels` differ from those `before`. If the result is longer than a full message,
    /// send a full message instead.
    fn scaleup_health_wire_emit_changes(
        boot_id: In<u64>,
        number: In<u32>,
        levels[links]: Slice<u8>,
        before[links_before]: Slice<u8>,
        buf[capacity]: SliceMut<u8>,
        len: Out<usize>,
    ) {
        if before.len() != levels.len() {
            return Err(BAD_ARGUMENT.because("the two tables differ in length"));
        }
        let (table, before) = (table(boot_id, number, levels)?, Level::slice_from_bytes(before));
        len.set(&table.emit_changes(before, buf).ok_or(BUFFER_TOO_SMALL)?);
    }

    /// Writes a receiver's request for a full message.
    fn scaleup_health_wire_emit_request(buf[capacity]: SliceMut<u8>, len: Out<usize>) {
        *buf.first_chunk_mut().ok_or(BUFFER_TOO_SMALL)? = Message::REQUEST;
        len.set(&Message::REQUEST.len());
    }
}
