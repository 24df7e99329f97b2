//! The tests, a topic a file. They are one program, since many take far longer to build.

mod endings;
mod failover_paths;
mod mirror;
mod mirror_processes;
mod paths;
mod runtime;
mod support;
mod transfer;
mod ttp_endpoint;
mod ttp_other_peers;
