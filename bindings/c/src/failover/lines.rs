//! A count of lines that is chosen at run time.
//!
//! In Rust the count is a const generic, so a machine here has the next capacity up. Its spare
//! lines get no events and are never polled, so they stay idle, and their outputs are dropped.

use failover::{Error, Line};

use crate::abi::prelude::*;

pub(super) const MAX_LINES: usize = 256;
/// Each capacity costs flash for its code and its blank, so firmware has only the two smallest.
pub(super) const MAX_FIRMWARE_LINES: usize = 8;

/// One machine at every capacity.
pub(super) trait Family {
    type Of<const LINES: usize>: 'static;
}

pub(super) enum ByCapacity<F: Family> {
    Lines2(&'static mut F::Of<2>),
    Lines8(&'static mut F::Of<8>),
    #[cfg(feature = "std")]
    Lines32(&'static mut F::Of<32>),
    #[cfg(feature = "std")]
    Lines256(&'static mut F::Of<256>),
}

pub(super) struct Lined<F: Family> {
    pub count: usize,
    pub machine: ByCapacity<F>,
}

impl<F: Family> Lined<F> {
    pub fn has(&self, line: Line) -> bool {
        usize::from(line.0) < self.count
    }

    pub fn check(&self, line: Line) -> Result<(), Error> {
        if self.has(line) { Ok(()) } else { Err(Error::NoSuchLine(line)) }
    }
}

pub(super) fn bad_count() -> Status {
    BAD_SETTING.because("lines must be from 2 to 256, or in firmware to 8")
}

/// Evaluates `$body` with the capacity for `$count` lines as the constant `$capacity`, and with its
/// variant of `ByCapacity` as `$wrap`. The family is the calling file's `Sizes`.
macro_rules! for_count {
    ($count:expr, |$capacity:ident, $wrap:pat_param| $body:expr) => {
        for_count!(@ $count, $capacity, $wrap, $body;
            2..=2 => Lines2 2,
            3..=8 => Lines8 8,
            #[cfg(feature = "std")] 9..=32 => Lines32 32,
            #[cfg(feature = "std")] 33..=256 => Lines256 256)
    };
    (@ $count:expr, $capacity:ident, $wrap:pat_param, $body:expr;
        $($(#[$only:meta])? $counts:pat => $variant:ident $lines:literal),*) => {
        match $count {
            $($(#[$only])? $counts => {
                const $capacity: usize = $lines;
                let $wrap = super::lines::ByCapacity::<Sizes>::$variant;
                $body
            })*
            _ => return Err(super::lines::bad_count()),
        }
    };
}

/// Evaluates `$body` on the machine in a `ByCapacity`.
macro_rules! with {
    ($machine:expr, |$inner:ident| $body:expr) => {
        match $machine {
            super::lines::ByCapacity::Lines2($inner) => $body,
            super::lines::ByCapacity::Lines8($inner) => $body,
            #[cfg(feature = "std")]
            super::lines::ByCapacity::Lines32($inner) => $body,
            #[cfg(feature = "std")]
            super::lines::ByCapacity::Lines256($inner) => $body,
        }
    };
}
