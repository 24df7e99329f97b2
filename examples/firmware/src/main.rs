//! Runs a job for each crate on a Cortex-M4. There is no allocator, so linking proves that none
//! needs one.

#![no_std]
#![no_main]

mod coding;
mod health;
mod optics;
mod protection;
mod reflection;
mod training;
mod transport;

use cortex_m_semihosting::debug;
use {cortex_m as _, panic_semihosting as _};

#[cortex_m_rt::entry]
fn main() -> ! {
    transport::exchange();
    coding::protect();
    optics::watch();
    health::foresee();
    protection::survive();
    training::train();
    reflection::mirror();
    debug::exit(debug::EXIT_SUCCESS);
    loop {
        cortex_m::asm::wfi();
    }
}
