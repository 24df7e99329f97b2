//! The details of a thread's last error. Firmware has no room for them.

#[cfg(feature = "std")]
use core::cell::Cell;
use core::fmt::Display;

#[cfg(feature = "std")]
use super::text::Text;

#[cfg(feature = "std")]
std::thread_local! {
    pub static DETAILS: Cell<Text<256>> = const { Cell::new(Text::EMPTY) };
    /// Whether the call that is running has given details.
    pub static ARE_FRESH: Cell<bool> = const { Cell::new(false) };
}

#[cfg(feature = "std")]
#[cold]
pub fn keep(details: &dyn Display) {
    DETAILS.set(Text::of(details));
    ARE_FRESH.set(true);
}

#[cfg(not(feature = "std"))]
#[inline(always)]
pub fn keep(_: &dyn Display) {}
