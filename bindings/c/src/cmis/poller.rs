//! The poller, and the calls that drive it.

use cmis::poller::{self, Output, Stats, Transmit};

use super::memory::Snapshot;
use crate::abi::prelude::*;

pub(super) const DEFAULT_PAGES: usize = 24;
const MOST_PAGES: usize = 255;

/// Each size costs flash, so there are only two.
pub enum Poller {
    Small(&'static mut poller::Poller<DEFAULT_PAGES>),
    Large(&'static mut poller::Poller<MOST_PAGES>),
}

/// Evaluates an expression with the name bound to the poller, whatever its size.
macro_rules! with {
    ($poller:ident => $call:expr) => {
        match $poller {
            Poller::Small($poller) => $call,
            Poller::Large($poller) => $call,
        }
    };
}

pub(super) use with;

struct Config {
    inner: poller::Config,
    pages: u8,
}

impl Config {
    const DEFAULT: Self = Self { inner: poller::Config::DEFAULT, pages: DEFAULT_PAGES as u8 };
}

#[derive(Clone, Copy, PartialEq)]
enum Event {
    Done,
    Nack,
    NoPage,
    Interrupt,
    Present,
    Absent,
    Timeout,
}

pub(super) fn arena_len(pages: usize) -> usize {
    Arena::len_for::<Poller>(&[match pages {
        ..=DEFAULT_PAGES => Arena::len_of::<poller::Poller<DEFAULT_PAGES>>(1),
        _ => Arena::len_of::<poller::Poller<MOST_PAGES>>(1),
    }])
}

machine! {
    /// Watches one cage and manages its module, through I2C transactions that you make. The poller
    /// must be the module's only user, because there is one page register, and reading a flag
    /// clears it.
    "cmis_poller" for Poller;
}

settings! {
    /// A poller's timers, and what its bus can do.
    "cmis_config" for Config, from Config::DEFAULT, {
        /// How often monitors and flags are read, and an empty cage is tried. Not 0. Default: 1 s.
        monitor_interval(inner.monitor_interval): Duration,
        /// How often the vendor, part and serial number are read, to notice a swap. Not 0.
        /// Default: 10 s.
        identity_interval(inner.identity_interval): Duration,
        /// The least time between two responses to the interrupt pin. Not 0. Default: 100 ms.
        interrupt_interval(inner.interrupt_interval): Duration,
        /// The wait after a NACK, and the minimum interval between polls of a status register. Not
        /// 0. Default: 10 ms.
        retry_interval(inner.retry_interval): Duration,
        /// A module that NACKs for this long counts as removed. A reset takes up to 2 s. Not 0.
        /// Default: 2.5 s.
        absent_after(inner.absent_after): Duration,
        /// How long a VDM freeze may take. Default: 1 s.
        freeze_timeout(inner.freeze_timeout): Duration,
        /// How long a module may take to accept an application. Default: 10 s.
        configure_timeout(inner.configure_timeout): Duration,
        /// Added to the limit of each step of bring-up, because modules advertise times that are
        /// too short. Default: 1 s.
        step_margin(inner.step_margin): Duration,
        /// An advertised time of 1 s or less is first multiplied by this. At least 1. Default: 10.
        short_step_factor(inner.short_step_factor): u8,
        /// How many times bring-up is tried if a step takes too long. At least 1. Default: 3.
        bring_up_attempts(inner.bring_up_attempts): u8,
        /// How long a module may take to start new firmware and take commands again. Default: 60 s.
        restart_timeout(inner.restart_timeout): Duration,
        /// How long a laser may take to tune. Default: 120 s.
        tuning_timeout(inner.tuning_timeout): Duration,
        /// Whether to write nothing but the choice of page. VDM statistics then stay unread, and
        /// any request that would change the module is refused. Default: false.
        is_read_only(inner.is_read_only): bool,
        /// Whether a lower-level driver selects the page for each access, as Linux's do. Default:
        /// false.
        driver_selects_pages(inner.driver_selects_pages): bool,
        /// How many pages to keep, which is rounded up to 24 or 255. 24 pages hold all of an
        /// eight-lane module, or four banks without VDM. What does not fit is not captured.
        /// Default: 24.
        pages: u8,
    }
}

choice! {
    /// Input for a poller.
    "cmis_event" for Event {
        /// The transaction succeeded. It comes with the bytes that were read, if any.
        Done = 0,
        /// The transaction was not acknowledged, or failed in another way.
        Nack = 1,
        /// The transaction failed because a lower-level driver cannot reach the page.
        NoPage = 2,
        /// The interrupt pin is asserted.
        Interrupt = 3,
        /// The presence pin shows that a module has been inserted.
        Present = 4,
        /// The presence pin shows that the module has been removed. Without this event, the poller
        /// detects a removal only when the module stops answering.
        Absent = 5,
        /// The time from poll_timeout has come. It is harmless at any other time.
        Timeout = 6,
    }
}

record! {
    /// One I2C transaction. Write the start of the buffer and, unless `read_len` is zero, read after
    /// a repeated start.
    "cmis_transmit" for Transmit {
        /// The 7-bit address: 50h or 51h.
        address: u8,
        /// Bytes to write. The first is the register's offset.
        len: usize,
        /// Bytes to read.
        read_len: usize,
    }

    /// A poller's counters. They stop at 4,294,967,295.
    "cmis_stats" for Stats {
        /// Transactions that failed. An empty cage fails each probe, and a busy module may fail a few.
        nacks: u64,
        /// Calls whose time was before that of an earlier one.
        time_steps_back: u64,
    }
}

functions! {
    //! The poller.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_cmis_config_default(config[size]: Defaults<Config>) {
        config.set(&Config::DEFAULT);
    }

    /// Gives the length of the arena that a poller needs.
    fn scaleup_cmis_poller_arena_len(config: Ref<Config>, len: Out<usize>) {
        len.set(&arena_len(config.pages.into()));
    }

    /// Builds a poller in `arena`, for a cage whose module is not known yet.
    fn scaleup_cmis_poller_init(arena[len]: Memory, config: Ref<Config>, poller: New<Poller>) {
        poller.build(arena, arena_len(config.pages.into()), |arena| {
            let sized = match config.pages.into() {
                ..=DEFAULT_PAGES => Poller::Small(poller::Poller::init(arena.place()?, config.inner)?),
                _ => Poller::Large(poller::Poller::init(arena.place()?, config.inner)?),
            };
            Ok(arena.place()?.write(sized))
        })?;
    }

    /// Takes a transaction's result, a change of a pin, or a timeout. Only SCALEUP_CMIS_EVENT_DONE
    /// has `bytes`. If `now` goes back, the poller keeps the latest time that it has seen. So
    /// extend a hardware counter that wraps to 64 bits.
    fn scaleup_cmis_poller_handle_event(
        poller: Mut<Poller>,
        now: In<Duration>,
        event: In<Event>,
        bytes[len]: Slice<u8>,
    ) {
        let event = match event {
            Event::Done => poller::Event::Done(bytes),
            Event::Nack => poller::Event::Nack,
            Event::NoPage => poller::Event::NoPage,
            Event::Interrupt => poller::Event::Interrupt,
            Event::Present => poller::Event::Present(true),
            Event::Absent => poller::Event::Present(false),
            Event::Timeout => poller::Event::Timeout,
        };
        with!(poller => poller.handle_event(now, event))?;
    }

    /// Asks for the next transaction, if one is due. The poller needs the result of each
    /// transaction before it asks for another.
    fn scaleup_cmis_poller_poll_transmit(
        poller: Mut<Poller>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&with!(poller => poller.poll_transmit(now, buf))?.ok_or(NONE)?);
    }

    /// Gives the next output.
    fn scaleup_cmis_poller_poll_output(poller: Mut<Poller>, output: Out<Output>) or NONE {
        output.set(&with!(poller => poller.poll_output()).ok_or(NONE)?);
    }

    /// Says when to send SCALEUP_CMIS_EVENT_TIMEOUT. Call this once poll_transmit has nothing more.
    /// There is no deadline while a transaction awaits its result, and there may be none while the
    /// poller waits for data.
    fn scaleup_cmis_poller_poll_timeout(poller: Const<Poller>, time: Out<Duration>) or NONE {
        time.set(&with!(poller => poller.poll_timeout()).ok_or(NONE)?);
    }

    /// Loads `module` with the module as it was last read. The flags accumulate from when they were
    /// last cleared, except an SFP's, which show the current state. With an empty cage the call
    /// gives SCALEUP_CMIS_NO_MODULE, and leaves `module` as it was.
    fn scaleup_cmis_poller_snapshot(poller: Const<Poller>, module: Mut<Snapshot>) {
        with!(poller => {
            poller.module()?;
            module.load(poller.captured())?;
        });
    }

    /// Forgets the flags that have been collected. Take a snapshot first, with no other call between.
    fn scaleup_cmis_poller_clear_flags(poller: Mut<Poller>) {
        with!(poller => poller.clear_flags());
    }

    /// Says when the last whole round of monitors ended.
    fn scaleup_cmis_poller_updated_at(poller: Const<Poller>, time: Out<Duration>) or NONE {
        time.set(&with!(poller => poller.updated_at()).ok_or(NONE)?);
    }

    /// Gives the counters.
    fn scaleup_cmis_poller_stats(poller: Const<Poller>, stats: Out<Stats>) {
        stats.set(&with!(poller => poller.stats()));
    }
}
