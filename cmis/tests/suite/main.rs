//! The tests, a topic a file. They are one program, since many take far longer to build.

mod bring_up;
mod commands;
mod conformance;
mod emulator;
mod firmware;
mod lane_controls;
mod pitfalls_decoding;
mod pitfalls_driving;
mod polling;
mod reference_dumps;
mod support;
mod text;
mod tuning;
mod views;
mod watching;
