//! What the example binaries share. The project's only sockets, clocks and files are in this
//! package.

#![deny(unsafe_code)]

pub mod cli;
pub mod fabric;
pub mod net;
pub mod plot;
pub mod stream;
pub mod telemetry;
pub mod text;
pub mod ttp;
