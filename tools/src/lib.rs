//! What the tools share. It is public only so that the binaries can use it, and may change in any
//! release.

#![forbid(unsafe_code)]

pub mod cli;
pub mod digest;
pub mod fabric;
pub mod health;
pub mod optics;
pub mod plot;
pub mod taps;
pub mod telemetry;
pub mod text;
pub mod transfer;
pub mod transport;
