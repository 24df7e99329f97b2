//! What the declarations of the six crates are made of, and all of this crate's unsafe code.
//!
//! | To declare | Use | In C | In Python |
//! |---|---|---|---|
//! | A number in a newtype | `scalar!` | An integer or a float | `int`, `float` |
//! | An enum with no data | `choice!` | `uint32_t` and constants | An `Enum`, or its name |
//! | Bit flags | `flags!` | `uint32_t` and constants | An `IntFlag` |
//! | A result | `record!` | A struct | A frozen dataclass |
//! | A struct that goes both ways | `input!` | A struct | A frozen dataclass |
//! | A config | `settings!` | A struct that starts with its size | Keywords |
//! | An enum with data | `tagged!`, `tagged_input!` | A struct with a `kind` | A dataclass for each variant |
//! | A state machine | `machine!` | An opaque pointer | A handle |
//! | Functions | `functions!` | Functions that return a status | Functions that raise |
//! | Errors | `statuses!`, `failures!` | Stable codes | Exceptions |
//!
//! Numbers, names and the order of fields are promises to compiled programs. So add a field, a
//! variant or a status at the end, and never reuse a number. A new setting must make its config
//! longer on every target, since the size tells whether a program knows of it. An older program gets
//! the value after `from`, so that must suit every preset.

#[macro_use]
mod declare;
#[macro_use]
pub mod status;
#[macro_use]
mod functions;

mod arena;
mod boundary;
mod convert;
pub mod describe;
mod details;
mod overlap;
mod params;
mod text;

/// What a file of declarations needs.
pub(crate) mod prelude {
    pub(crate) use core::time::Duration;

    pub(crate) use super::arena::{Arena, Const, Machine, Memory, Mut, New};
    pub(crate) use super::boundary::guard;
    pub(crate) use super::convert::{Bytes, BytesMut, FromC, List, ToC};
    pub(crate) use super::describe::{Constant, Module};
    pub(crate) use super::params::{Defaults, In, Out, Param, Ref, Settings, Slice, SliceMut, Str};
    pub(crate) use super::status::{
        BAD_ARGUMENT, BAD_ENUM, BAD_SETTING, BUFFER_TOO_SMALL, NONE, Status, WOULD_BLOCK,
    };
    pub(crate) use super::text::Text;
}

pub use boundary::last_error;
pub(crate) use functions::next_argument;
pub(crate) use overlap::check_apart;
