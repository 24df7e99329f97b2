//! Moves a byte stream over TTPoE.

mod args;
mod listen;
mod loopback;
mod send;
mod setup;

use std::process::ExitCode;

use args::Command;

fn main() -> ExitCode {
    scaleup_tools::cli::run(|command| match command {
        Command::Loopback(args) => loopback::run(args),
        Command::Listen(args) => listen::run(args),
        Command::Send(args) => send::run(args),
    })
}
