//! Readings from many ports, out of files or a server, and what `link-health` makes of each port.

mod cabling;
mod cells;
mod collect;
mod columns;
mod csv_file;
mod fields;
mod header;
mod limit_hints;
mod options;
mod prometheus;
mod rounds;
mod score;
mod series;
mod store;
mod times;

pub use cabling::Cabling;
pub use cells::is_copper;
pub use collect::{Collector, PortName, Table};
pub use fields::Column;
pub use options::{Filter, Mapping, Options};
pub use prometheus::Range;
pub use score::{Report, Scorer, Service};
pub use times::DateOrder;
