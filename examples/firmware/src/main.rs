//! Runs a job for each crate on a Cortex-M4. There is no allocator, so linking proves that none
//! needs one.

#![no_std]
#![no_main]

#[cfg(feature = "fec")]
mod coding;
#[cfg(feature = "link-health")]
mod health;
#[cfg(feature = "cmis")]
mod optics;
#[cfg(feature = "failover")]
mod protection;
#[cfg(feature = "rm-proto")]
mod reflection;
#[cfg(feature = "port")]
mod training;
#[cfg(feature = "ttpoe")]
mod transport;

use cortex_m_semihosting::debug;
#[cfg(feature = "panic-messages")]
use panic_semihosting as _;

/// As in a product, which leaves the messages and their formatting out of flash.
#[cfg(not(feature = "panic-messages"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    debug::exit(debug::EXIT_FAILURE);
    cortex_m::asm::udf()
}

#[cortex_m_rt::entry]
fn main() -> ! {
    #[cfg(feature = "ttpoe")]
    transport::exchange();
    #[cfg(feature = "fec")]
    coding::protect();
    #[cfg(feature = "cmis")]
    optics::watch();
    #[cfg(feature = "link-health")]
    health::foresee();
    #[cfg(feature = "failover")]
    protection::survive();
    #[cfg(feature = "port")]
    training::train();
    #[cfg(feature = "rm-proto")]
    reflection::mirror();
    debug::exit(debug::EXIT_SUCCESS);
    loop {
        cortex_m::asm::wfi();
    }
}
