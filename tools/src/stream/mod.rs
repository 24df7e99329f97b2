//! Files and pipes on threads of their own, so that one that blocks never stops a protocol's
//! timers. Both directions hold a few blocks at most.

mod digest;
mod input;
mod output;

pub use digest::{Digest, Digested};
pub use input::Input;
pub use output::Output;

const BLOCK_BYTES: usize = 120 << 10;
const QUEUED_BLOCKS: usize = 4;
