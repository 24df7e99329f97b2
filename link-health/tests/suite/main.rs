//! The tests, a topic a file. They are one program, since many take far longer to build.

mod broadcast;
mod congestion;
mod history;
mod index;
mod limits;
mod news;
mod ports;
mod properties;
mod simulated;
mod situations;
mod start_up;
mod support;
mod trends;
