//! `cmis`.

// Firmware keeps the statuses of the hosted parts, for their messages.
#![cfg_attr(not(feature = "std"), allow(dead_code))]

#[macro_use]
mod reading;

#[cfg(feature = "std")]
mod behaviour;
mod codes;
mod decoder;
#[cfg(feature = "std")]
mod emulator;
#[cfg(feature = "std")]
mod heap;
mod manage;
mod memory;
mod outcomes;
mod paged;
mod poller;
mod states;
#[cfg(feature = "std")]
mod text;
mod vdm;

use cmis::Missing;
use cmis::poller::{BufferTooSmall, ConfigError, Error};

use crate::abi::prelude::*;

pub(crate) const MODULE: Module = Module {
    name: "cmis",
    prefix: "cmis_",
    doc: "Optical modules and cables of CMIS, SFF-8636 and SFF-8472. Lanes count from 0.\n\n\
          A poller watches and manages the module in one cage. A scaleup_cmis_module holds a copy of \
          a module's memory, from a poller or a dump, and decodes it.\n\n\
          The emulator and the reader of text dumps are for hosted systems, and firmware lacks them. \
          Unlike all else, they use the heap, and each has a release function.",
    constants: CONSTANTS,
    statuses: STATUSES,
    sections: &[
        memory::SECTION,
        codes::SECTION,
        decoder::SECTION,
        paged::SECTION,
        vdm::SECTION,
        poller::SECTION,
        manage::SECTION,
        outcomes::SECTION,
        #[cfg(feature = "std")]
        text::SECTION,
        #[cfg(feature = "std")]
        behaviour::SECTION,
        #[cfg(feature = "std")]
        emulator::SECTION,
    ],
};

constants! {
    /// The page of bytes 0 to 127 at bus address 50h. An upper page, of bytes 128 to 255, is its
    /// number plus 256 times its bank.
    CMIS_LOWER = memory::LOWER as usize;
    /// The page of bytes 0 to 127 at bus address 51h, which has an SFP's diagnostics.
    CMIS_A2 = memory::A2 as usize;
    /// The most pages that a module's memory has.
    CMIS_MAX_PAGES = memory::MAX_PAGES;
    /// The pages that a poller keeps by default.
    CMIS_DEFAULT_PAGES = poller::DEFAULT_PAGES;
    /// A buffer of this length holds the longest write. Any buffer of 9 bytes or more works, but a
    /// short one slows a firmware download.
    CMIS_MAX_WRITE_LEN = cmis::poller::MAX_WRITE_LEN;
    /// A buffer of this length holds what any transaction of a poller reads.
    CMIS_MAX_READ_LEN = cmis::poller::MAX_READ_LEN;
    /// The most bytes in a command's local payload (LPL).
    CMIS_MAX_LPL_LEN = cmis::poller::MAX_LPL_LEN;
    /// The length of an arena that holds a poller with the default settings.
    CMIS_POLLER_ARENA_LEN = poller::arena_len(poller::DEFAULT_PAGES).next_multiple_of(1024);
    /// The length of an arena that holds a module of as many pages as a poller keeps by default.
    CMIS_MODULE_ARENA_LEN = memory::arena_len(poller::DEFAULT_PAGES).next_multiple_of(1024);
    /// The length of an arena that holds an emulator.
    CMIS_EMULATOR_ARENA_LEN = HOSTED_ARENA_LEN;
    /// The length of an arena that holds a text dump.
    CMIS_TEXT_ARENA_LEN = HOSTED_ARENA_LEN;
}

/// The arena length of a machine that keeps its state on the heap.
const HOSTED_ARENA_LEN: usize = 1024;

statuses! {
    CMIS_NO_MODULE = -400, "there is no module";
    CMIS_NOT_IN_MODULE = -401, "the module does not support this, or is of an unknown kind";
    CMIS_NOT_CAPTURED = -402, "the bytes are not in the dump, or have not been read";
    CMIS_INVALID_READING = -403, "the module's bytes make no sense";
    CMIS_TOO_MANY_PAGES = -404, "the module's memory has more pages than there is room for";
    CMIS_NO_TRANSACTION = -410, "no transaction is under way", misuse;
    CMIS_WRONG_READ_LENGTH = -411, "the result has the wrong length, and the transaction still awaits one", misuse;
    CMIS_BUS_NACK = -420, "the module did not acknowledge";
    CMIS_NO_HEX_ROWS = -430, "the text has no rows of hex in a known layout", misuse;
    CMIS_UNKNOWN_PAGE = -431, "rows start in an upper page, and nothing says which", misuse;
    CMIS_BAD_HEX_ROW = -432, "a row has a byte too few or too many, or a mistyped one", misuse;
    CMIS_SECOND_MODULE = -433, "the text has more than one module", misuse;
    CMIS_HEX_WORDS = -434, "16-bit words have no certain byte order; use hexdump -C", misuse;
    CMIS_DUMP_TOO_LARGE = -435, "the dump has more bytes than any module", misuse;
    CMIS_TOO_MANY_RUNS = -436, "the text has more than 1,024 modules or runs", misuse;
}

failures! {
    Missing {
        Missing::NoModule => CMIS_NO_MODULE,
        Missing::NotSupported => CMIS_NOT_IN_MODULE,
        Missing::NotCaptured => CMIS_NOT_CAPTURED,
        _ => CMIS_INVALID_READING,
    }
    Error {
        Error::Unexpected => CMIS_NO_TRANSACTION,
        Error::WrongLength { .. } => CMIS_WRONG_READ_LENGTH,
        Error::Busy => WOULD_BLOCK,
        _ => BAD_ARGUMENT,
    }
    ConfigError { _ => BAD_SETTING }
    BufferTooSmall { _ => BUFFER_TOO_SMALL }
}
