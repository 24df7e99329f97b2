//! The tests, a topic a file. They are one program, since many take far longer to build.

mod bring_up;
mod emulator;
mod pitfalls_decoding;
mod pitfalls_driving;
mod polling;
mod reference_dumps;
mod support;
mod text;
mod views;
mod watching;
