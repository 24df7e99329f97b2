//! Identifies an optical module, and reads its monitors, over an I2C bus that is carried by UDP.
//!
//! One thread serves an emulated module on loopback, and another polls it. The format is this
//! example's own. A request is the time (8 bytes of microseconds, big-endian), the I2C address, the
//! length to read and the bytes to write. An answer is `ACK` and the bytes read, or `NACK`. Time is
//! virtual, and travels in each request so that both ends keep one clock.
//!
//! ```text
//! cargo run --bin cmis-remote-bus
//! ```

use std::net::UdpSocket;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cmis::poller::{Config, Event, MAX_READ_LEN, MAX_WRITE_LEN, Output, Poller};
use cmis::{Image, Page, emulator::Emulator};

const ACK: u8 = 0;
const NACK: u8 = 1;

fn main() -> Result<()> {
    let host = UdpSocket::bind("127.0.0.1:0")?;
    let cage = UdpSocket::bind("127.0.0.1:0")?;
    host.connect(cage.local_addr()?)?;
    cage.connect(host.local_addr()?)?;
    host.set_read_timeout(Some(Duration::from_secs(30)))?;
    cage.set_read_timeout(Some(Duration::from_secs(30)))?;

    // These registers make a 400GBASE-DR4 module. `Image::from_text` would load a real one's dump.
    let mut image = Image::new();
    image.set(Page::Lower, 0, &[0x18, 0x52]); // It is a QSFP-DD, of CMIS 5.2.
    image.set(Page::Lower, 14, &[0x29, 0x80, 0x80, 0xe8]); // The units are 1/256 °C and 100 µV.
    image.set(Page::Lower, 85, &[2, 0x11, 0x1c, 0x84, 1]); // It has four media lanes.
    image.set(Page::upper(0), 129, b"ACME").set(Page::upper(0), 148, b"400G-DR4");
    image.set(Page::upper(1), 159, &[3, 7]); // It advertises those two monitors and the lanes'.
    let rx_power = [10_000, 5_000, 1_000, 0].map(u16::to_be_bytes); // The unit is 0.1 µW.
    image.set(Page::upper(0x11), 186, rx_power.as_flattened());
    let emulator = Emulator::new(&image)?;
    let server = thread::spawn(move || serve(&cage, emulator));

    let poller = identify(&host)?;
    host.send(&[])?;
    server.join().map_err(|_| anyhow!("the server panicked"))??;

    let module = poller.module()?;
    let identity = module.identity();
    println!("module: {} {} {}", identity.identifier?, identity.vendor?, identity.part?);
    println!("temperature: {}", module.temperature().value?);
    println!("supply: {}", module.voltage().value?);
    for lane in 0..rx_power.len() {
        println!("lane {lane} Rx power: {}", module.lane(lane).rx_power.value?);
    }
    ensure!(identity.part?.as_bytes() == b"400G-DR4", "the part number is wrong");
    ensure!(module.temperature().value?.0 == 41.5, "the temperature is wrong");
    Ok(())
}

/// Answers requests until an empty datagram comes.
fn serve(socket: &UdpSocket, mut emulator: Emulator) -> Result<()> {
    let mut buf = [0; 256];
    loop {
        let len = socket.recv(&mut buf).context("no request arrived")?;
        if len == 0 {
            ensure!(emulator.violations().is_empty(), "the host broke a rule of the bus");
            return Ok(());
        }
        let Some((micros, [address, read_len, write @ ..])) = buf[..len].split_first_chunk() else {
            bail!("a request is too short");
        };
        let now = Duration::from_micros(u64::from_be_bytes(*micros));
        let mut answer = vec![ACK; 1 + usize::from(*read_len)];
        match emulator.transact(now, *address, write, &mut answer[1..]) {
            Ok(()) => socket.send(&answer)?,
            Err(_) => socket.send(&[NACK])?,
        };
    }
}

/// Drives a poller until it has read the whole module once.
fn identify(socket: &UdpSocket) -> Result<Poller> {
    let mut poller = Poller::new(Config::default())?;
    let mut write = [0; MAX_WRITE_LEN];
    let mut answer = [0; 1 + MAX_READ_LEN];
    let mut now = Duration::ZERO;
    while now < Duration::from_secs(10) {
        // The poller makes one transaction at a time, so neither socket can overflow.
        while let Some(transmit) = poller.poll_transmit(now, &mut write)? {
            let mut request = u64::try_from(now.as_micros())?.to_be_bytes().to_vec();
            request.extend([transmit.address, u8::try_from(transmit.read_len)?]);
            request.extend(&write[..transmit.len]);
            socket.send(&request)?;
            let len = socket.recv(&mut answer).context("no answer arrived")?;
            let event = match &answer[..len] {
                [ACK, read @ ..] => Event::Done(read),
                _ => Event::Nack,
            };
            poller.handle_event(now, event)?;
        }
        while let Some(output) = poller.poll_output() {
            if output == Output::Inserted {
                return Ok(poller);
            }
        }
        // A real host sleeps until this time.
        now = poller.poll_timeout().context("the poller has stopped")?;
        poller.handle_event(now, Event::Timeout)?;
    }
    bail!("no module was found")
}
