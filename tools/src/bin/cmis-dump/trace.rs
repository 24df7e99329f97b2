//! The poller and bring-up against an emulated module, on a virtual clock.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cmis::Image;
use cmis::emulator::Emulator;
use cmis::poller::{Config, Event, MAX_READ_LEN, MAX_WRITE_LEN, Output, Poller, Ports};

/// Nine clocks of a 400 kHz bus.
const BYTE_TIME: Duration = Duration::from_nanos(22_500);

pub fn run(out: &mut impl Write, image: &Image, ports: Option<Ports>) -> Result<()> {
    let mut module = Emulator::new(image).context("--trace needs the lower page")?;
    // Some modules advertise minutes, which would fill the screen with waiting.
    (module.behaviour.pace_percent, module.behaviour.boot_time) = (1, Duration::ZERO);
    module.reset(Duration::ZERO);
    let (mut poller, mut now) = (Poller::new(Config::default())?, Duration::ZERO);
    let (mut write, mut read) = ([0; MAX_WRITE_LEN], [0; MAX_READ_LEN]);
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!(" {byte:02x}")));
    let millis = |time: Duration| time.as_secs_f64() * 1e3;
    let mut page = String::from("00");

    writeln!(out, "{:>10}  address  page:byte", "ms")?;
    let ending = 'run: loop {
        let transmit = poller.poll_transmit(now, &mut write)?;
        while let Some(output) = poller.poll_output() {
            writeln!(out, "{:10.3}  {output:?}", millis(now))?;
            match output {
                Output::Inserted => match ports.or_else(|| first_application(&poller)) {
                    Some(ports) => poller.bring_up(ports)?,
                    None => break 'run Ok(None),
                },
                Output::BringUp(ending) => break 'run ending,
                _ => {}
            }
        }
        let Some(transmit) = transmit else {
            ensure!(
                poller.module().is_ok() || now.as_secs() < 60,
                "the emulated module was never read whole"
            );
            now = poller.poll_timeout().unwrap_or(now).max(now);
            continue;
        };
        let (write, read) = (&write[..transmit.len], &mut read[..transmit.read_len]);
        let result = module.transact(now, transmit.address, write, read);
        let what = match (result, read.len()) {
            (Err(_), _) => "NACK".into(),
            (_, 0) => format!("write{}", hex(&write[1..])),
            _ => format!("read {}", hex(read)),
        };
        let place = format!("{}:{}", if write[0] < 128 { "L" } else { &page }, write[0]);
        writeln!(out, "{:10.3}  {:02x}h      {place:<9}  {what}", millis(now), transmit.address)?;
        if let (Ok(()), [126 | 127, .., number]) = (result, write) {
            page = format!("{number:02x}");
        }
        now += BYTE_TIME * (1 + write.len() + usize::from(!read.is_empty()) + read.len()) as u32;
        poller.handle_event(now, result.map_or(Event::Nack, |()| Event::Done(read)))?;
    };
    writeln!(out, "bus rules broken: {}", module.violations().len())?;
    // A module that cannot be brought up is a failure only if the user asked for that.
    if ports.is_some() {
        ending.context("bring-up failed")?;
    }
    Ok(())
}

/// As many ports of a module's first application as it allows.
fn first_application(poller: &Poller) -> Option<Ports> {
    let application = poller.module().ok()?.cmis()?.applications().next()?;
    let lanes = usize::from(application.host_lanes.max(1));
    let count = (0..=8usize.checked_sub(lanes)?)
        .step_by(lanes)
        .take_while(|start| application.host_starts >> start & 1 == 1)
        .count();
    let mut ports = Ports::new(count as u8, 0);
    ports.application = Some(application.number);
    Some(ports)
}
