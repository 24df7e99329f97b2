//! Plans a leaf-spine for GPUs, and runs real TTP endpoints on a simulated one.

mod args;
mod plan;
mod run;

use std::process::ExitCode;

use args::Command;
use scaleup_tools::cli;

fn main() -> ExitCode {
    cli::run(|command| match command {
        Command::Plan(args) => plan::run(&args),
        Command::Run(args) => run::run(&args),
    })
}
