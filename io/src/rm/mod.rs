//! Reflective memory that local processes share.
//!
//! A [`Node`] plays the part of a 5565 card. It runs the protocol on a thread of its own, and keeps a
//! copy of the memory in a mapped file. Any number of processes open that file as a [`Mirror`], and
//! then read, write, send events and wait. A [`Hub`] joins the nodes.
//!
//! Only the node writes to the file. A mirror maps it read-only, and passes its writes to the node
//! through a Unix socket. So a process holds no lock and leaves nothing half done, at whatever point
//! it is stopped or killed.

mod client;
mod events;
mod hub;
mod map;
mod mirror;
mod node;
mod place;
mod request;
mod server;
mod station;
mod worker;

pub use events::Event;
pub use hub::{Hub, HubReport};
pub use mirror::Mirror;
pub use node::{Cabling, Config, Node};
pub use request::Status;
pub use rm_proto::NodeId;
pub use rm_proto::node::{EventKind, Output, Region};
