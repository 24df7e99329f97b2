//! The tests, a topic a file. They are one program, since many take far longer to build.

mod chaos;
mod convergence;
mod double_faults;
mod events;
mod hub;
mod membership;
mod memory;
mod repair;
mod support;
mod topologies;
