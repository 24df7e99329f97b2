//! Text of a fixed size, as C holds it.

use core::fmt::{self, Write};

/// Up to `LEN` − 1 bytes of UTF-8, and a zero. Longer text is cut short.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<const LEN: usize>([u8; LEN]);

impl<const LEN: usize> Text<LEN> {
    pub const EMPTY: Self = Self([0; LEN]);

    pub fn of(text: impl fmt::Display) -> Self {
        let mut all = Self::EMPTY;
        // The only error is that it is full.
        _ = write!(all, "{text}");
        all
    }

    pub(super) fn until_zero(&self) -> Option<&str> {
        core::ffi::CStr::from_bytes_until_nul(&self.0).ok()?.to_str().ok()
    }
}

impl<const LEN: usize> Write for Text<LEN> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let start = self.0.iter().position(|&byte| byte == 0).ok_or(fmt::Error)?;
        let len = text.floor_char_boundary(LEN - 1 - start);
        self.0[start..][..len].copy_from_slice(&text.as_bytes()[..len]);
        self.0[start + len] = 0;
        if len == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
