//! Planning a leaf-spine, and running real TTP endpoints on a simulated one.

mod design;
mod plan;
mod rank;
mod run;
mod watch;
mod workload;

pub use design::{Design, Zone};
pub use plan::{Hardware, Rack};
pub use run::{Experiment, Outcome, Placement};
pub use watch::{Finding, Point};
pub use workload::Workload;
