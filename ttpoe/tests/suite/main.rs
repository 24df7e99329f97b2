//! The tests, a topic a file. They are one program, since many take far longer to build.

mod captures;
mod congestion;
mod doubles;
mod drivers;
mod endings;
mod flow_control;
mod handshake;
mod housekeeping;
mod incast;
mod interop;
mod lifecycle;
mod mixed_pair;
mod module_double;
mod module_faults;
mod replay_captures;
mod selective;
mod sharing;
mod spec_double;
#[path = "../support/mod.rs"]
mod support;
mod throughput;
mod transfer;
mod wireshark;
