//! Runs a [`ttpoe::Endpoint`] over a socket and the real clock.

mod capture;
mod driver;
mod peers;
mod transport;

pub use capture::Capture;
pub use driver::Driver;
pub use peers::Audience;
pub use transport::Transport;
