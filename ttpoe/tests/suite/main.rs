//! The tests, a topic a file. They are one program, since many take far longer to build.

mod captures;
mod congestion;
mod doubles;
mod handshake;
mod interop;
mod lifecycle;
mod module_double;
mod replay_captures;
mod selective;
mod sharing;
mod spec_double;
#[path = "../support/mod.rs"]
mod support;
mod throughput;
mod transfer;
mod wireshark;
