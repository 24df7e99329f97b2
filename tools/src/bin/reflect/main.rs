//! Reflective memory over UDP, and a simulated network of it.

mod args;
mod command;
mod demo;
mod hub;
mod node;
mod shell;
mod simulation;

use std::process::ExitCode;

use args::Command;
use scaleup_tools::cli;

fn main() -> ExitCode {
    cli::run(|command| match command {
        Command::Demo(args) => demo::run(&args),
        Command::Hub(args) => hub::run(&args),
        Command::Node(args) => shell::run(&args),
    })
}
