//! A CSV file of readings from many links, and what `link-health` makes of each.

mod cells;
mod collect;
mod columns;
mod read;
mod row;
mod score;
mod times;

pub use collect::Table;
pub use columns::{Filter, Mapping};
pub use read::{Options, read};
pub use row::{Link, Row};
pub use score::{Report, Scorer};
pub use times::DateOrder;
