//! Runs a [`ttpoe::Endpoint`] over a socket and the real clock.

mod batcher;
mod capture;
mod driver;
mod peers;

pub use capture::Capture;
pub use driver::{Driver, Waker};
