//! The two ends of a broadcast.

use link_health::Error;
use link_health::broadcast::wire::Level;
use link_health::broadcast::{
    self, BootId, BorrowedReceiver, BorrowedSender, Config, Output, Stats, Transmit,
};

use super::check_links;
use crate::abi::prelude::*;

type Sender = BorrowedSender<'static>;

struct Receiver {
    machine: BorrowedReceiver<'static>,
    /// It tells a link that does not exist from one that has no index.
    links: usize,
}

machine! {
    /// Broadcasts the indices of many links.
    "health_sender" for Sender;
    /// Follows one sender's broadcast.
    "health_receiver" for Receiver;
}

#[derive(PartialEq)]
enum Event {
    Timeout,
    Message,
}

impl Event {
    fn with(self, bytes: &[u8]) -> broadcast::Event<'_> {
        match self {
            Self::Timeout => broadcast::Event::Timeout,
            Self::Message => broadcast::Event::Message(bytes),
        }
    }
}

choice! {
    /// An input to either end of a broadcast.
    "health_broadcast_event" for Event {
        /// The time from poll_timeout has come.
        Timeout = 0,
        /// One whole message from the other end, without padding.
        Message = 1,
    }

    /// An output of a receiver. Only the newest is kept.
    "health_receiver_output" for Output {
        /// The table now matches the sender's last message.
        Updated = 0,
        /// A message was lost or damaged, or the sender is silent. No index is known until an update.
        Stale = 1,
    }
}

settings! {
    /// The timers of both ends of a broadcast.
    "health_broadcast_config" for Config, from Config::DEFAULT, {
        /// The time between messages. Over 0. Default: 10 ms.
        interval: Duration,
        /// At least one message in this many is full. At least 1. Default: 32.
        full_every: u32,
        /// A receiver that has had no update for this long is stale. Over `interval`. Default: 35 ms.
        stale_after: Duration,
    }
}

record! {
    /// One message that was written.
    "health_transmit" for Transmit {
        /// How many bytes of the buffer to send.
        len: usize,
    }

    /// Counts of input that one end of a broadcast could not use.
    "health_broadcast_stats" for Stats {
        /// Messages that could not be parsed.
        malformed: u64,
        /// Full messages for another number of links.
        wrong_size: u64,
        /// Messages that were repeats, or came after a later one.
        late: u64,
        /// Changes that did not follow from the receiver's table, as after a loss.
        out_of_step: u64,
        /// Calls whose time was earlier than one before. Those calls used the latest time instead.
        time_steps_back: u64,
    }
}

pub(super) fn sender_arena_len(links: usize) -> usize {
    Arena::len_for::<Sender>(&[Arena::len_of::<Level>(2 * links)])
}

pub(super) fn receiver_arena_len(links: usize) -> usize {
    Arena::len_for::<Receiver>(&[Arena::len_of::<Level>(links)])
}

functions! {
    //! The broadcast carries the indices of many links in a few bytes. A sender sends the changes
    //! at each interval, and the whole table periodically. A receiver detects a missed message, and
    //! then gives no index until the next full message. Both ends must have the same number of
    //! links, from 1 to 65,535.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_health_broadcast_config_default(config[size]: Defaults<Config>) {
        config.set(&Config::DEFAULT);
    }

    /// Gives the length of the arena that a sender needs. No setting changes it.
    fn scaleup_health_sender_arena_len(links: In<usize>, len: Out<usize>) {
        len.set(&sender_arena_len(check_links(links)?));
    }

    /// Builds a sender in `arena`. `boot_id` must differ each time that it starts. Its links are all
    /// unknown, and its first message is ready at once.
    fn scaleup_health_sender_init(
        arena[len]: Memory,
        config: Ref<Config>,
        links: In<usize>,
        boot_id: In<u64>,
        sender: New<Sender>,
    ) {
        sender.build(arena, sender_arena_len(check_links(links)?), |arena| {
            let storage = arena.slice(2 * links, || Level::UNKNOWN)?;
            Ok(arena.place()?.write(Sender::with_storage(BootId(boot_id), config, storage)?))
        })?;
    }

    /// Sets the index that the next message gives for a link, from 0 to 100. NaN makes it unknown.
    fn scaleup_health_sender_set(sender: Mut<Sender>, link: In<usize>, lhi: In<f32>) {
        sender.set(link, Some(lhi))?;
    }

    /// Takes a timeout, or a receiver's request in `bytes`, which makes the next message full.
    fn scaleup_health_sender_handle_event(
        sender: Mut<Sender>,
        now: In<Duration>,
        event: In<Event>,
        bytes[len]: Slice<u8>,
    ) {
        sender.handle_event(now, event.with(bytes))?;
    }

    /// Writes a message, if one is due. `buf` must hold SCALEUP_HEALTH_BROADCAST_OVERHEAD bytes, and one
    /// for each link.
    fn scaleup_health_sender_poll_transmit(
        sender: Mut<Sender>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&sender.poll_transmit(now, buf)?.ok_or(NONE)?);
    }

    /// Gives the time at which the next message is due, or SCALEUP_NONE while one is ready.
    fn scaleup_health_sender_poll_timeout(sender: Const<Sender>, time: Out<Duration>) or NONE {
        time.set(&sender.poll_timeout().ok_or(NONE)?);
    }

    /// Gives the counts of input that could not be used.
    fn scaleup_health_sender_stats(sender: Const<Sender>, stats: Out<Stats>) {
        stats.set(&sender.stats());
    }

    /// Gives the length of the arena that a receiver needs. No setting changes it.
    fn scaleup_health_receiver_arena_len(links: In<usize>, len: Out<usize>) {
        len.set(&receiver_arena_len(check_links(links)?));
    }

    /// Builds a receiver in `arena`.
    fn scaleup_health_receiver_init(
        arena[len]: Memory,
        config: Ref<Config>,
        links: In<usize>,
        receiver: New<Receiver>,
    ) {
        receiver.build(arena, receiver_arena_len(check_links(links)?), |arena| {
            let machine = BorrowedReceiver::with_storage(config, arena.slice(links, || Level::UNKNOWN)?)?;
            Ok(arena.place()?.write(Receiver { machine, links }))
        })?;
    }

    /// Takes a timeout, or a message in `bytes`. A bad message is counted, and is not an error.
    fn scaleup_health_receiver_handle_event(
        receiver: Mut<Receiver>,
        now: In<Duration>,
        event: In<Event>,
        bytes[len]: Slice<u8>,
    ) {
        receiver.machine.handle_event(now, event.with(bytes))?;
    }

    /// Writes a request for a full message, which is one byte, if that would help. If there is no
    /// return path to the sender, never call this: the next full message repairs the table anyway.
    fn scaleup_health_receiver_poll_transmit(
        receiver: Mut<Receiver>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&receiver.machine.poll_transmit(now, buf)?.ok_or(NONE)?);
    }

    /// Gives the newest output.
    fn scaleup_health_receiver_poll_output(receiver: Mut<Receiver>, output: Out<Output>) or NONE {
        output.set(&receiver.machine.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which the table goes stale, unless a message comes.
    fn scaleup_health_receiver_poll_timeout(receiver: Const<Receiver>, time: Out<Duration>) or NONE {
        time.set(&receiver.machine.poll_timeout().ok_or(NONE)?);
    }

    /// Gives a link's index, within 0.2. It gives SCALEUP_NONE if the table is stale, or the sender does
    /// not know the index.
    fn scaleup_health_receiver_lhi(receiver: Const<Receiver>, link: In<usize>, lhi: Out<f32>) or NONE {
        if link >= receiver.links {
            return Err(Error::NoSuchLink(link).into());
        }
        lhi.set(&receiver.machine.lhi(link).ok_or(NONE)?);
    }

    /// Gives the counts of input that could not be used.
    fn scaleup_health_receiver_stats(receiver: Const<Receiver>, stats: Out<Stats>) {
        stats.set(&receiver.machine.stats());
    }
}
