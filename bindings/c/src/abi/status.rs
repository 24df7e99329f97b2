//! The codes that functions return.

use core::fmt::Display;

use super::describe::StatusInfo;
use super::details;

/// 0 for success, 1 for nothing, and a negative code for an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub i32);

impl Status {
    /// Adds the details that `scaleup_last_error` gives. Firmware has no room for them.
    #[must_use]
    #[inline]
    pub fn because(self, details: impl Display) -> Self {
        // Back-pressure is frequent, and says all there is to say.
        if self != WOULD_BLOCK {
            details::keep(&details);
        }
        self
    }

    pub fn info(self) -> Option<&'static StatusInfo> {
        crate::STATUSES.iter().copied().flatten().find(|status| status.code == self.0)
    }
}

/// Defines statuses, and lists them as `STATUSES`. Each name follows `SCALEUP_`. `misuse` marks a
/// mistake of the caller's. The shared codes end at −99, and each crate has the next hundred.
macro_rules! statuses {
    ($($name:ident = $code:literal, $message:literal $(, $misuse:ident)?;)*) => {
        $(
            #[doc = $message]
            pub const $name: Status = Status($code);
        )*

        pub(crate) const STATUSES: &[$crate::abi::describe::StatusInfo] =
            &[$($crate::abi::describe::StatusInfo {
                name: stringify!($name),
                code: $code,
                message: concat!($message, "\0"),
                is_misuse: !concat!($(stringify!($misuse))?).is_empty(),
            }),*];
    };
}

/// Gives each error of a crate its status, so that `?` converts it.
///
/// ```text
/// failures! {
///     SendError { SendError::BufferFull => WOULD_BLOCK, _ => BAD_ARGUMENT }
/// }
/// ```
macro_rules! failures {
    ($($error:ty { $($pattern:pat => $status:expr),* $(,)? })*) => {$(
        impl From<$error> for Status {
            fn from(error: $error) -> Self {
                let status: Self = match &error { $($pattern => $status),* };
                status.because(error)
            }
        }
    )*};
}

statuses! {
    OK = 0, "success";
    NONE = 1, "there is nothing to give now";
    NULL_POINTER = -1, "a pointer is null or misaligned", misuse;
    BAD_HANDLE = -2, "the pointer is not to a working machine of this type", misuse;
    SHORT_ARENA = -3, "the arena is too short", misuse;
    BAD_ENUM = -4, "a number is not one of its type's constants", misuse;
    BAD_SIZE = -5, "a config's size is wrong; start from its defaults", misuse;
    BAD_SETTING = -6, "a setting is out of range", misuse;
    BAD_ARGUMENT = -7, "an argument is out of range", misuse;
    BUFFER_TOO_SMALL = -8, "the buffer is too small, and nothing was consumed", misuse;
    WOULD_BLOCK = -9, "there is no room now; drive the machine and try again";
    PANIC = -10, "the library met a fault of its own, and the machine must be initialised again";
    OVERLAP = -11, "an argument overlaps what the call changes; copy lent bytes before you pass them back", misuse;
}
