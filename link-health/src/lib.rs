#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

// The code that `Arbitrary` derives names `std`.
#[cfg(feature = "arbitrary")]
extern crate std;

pub mod broadcast;
pub mod congestion;
mod error;
mod event;
pub mod index;
mod math;
mod module;
pub mod monitor;
mod reading;

pub use error::{BufferTooSmall, ConfigError, Error};
pub use event::{Event, Stats};
pub use module::{BiasBaseline, Limits, Module};
pub use reading::Reading;
