//! Runs a [`ttpoe::Endpoint`] over a socket and the real clock.

mod capture;
mod driver;
mod peers;

pub use capture::Capture;
pub use driver::Driver;
pub use peers::Audience;
