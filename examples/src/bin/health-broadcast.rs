//! Scores a link whose BER worsens, and broadcasts its Link Health Index (LHI) over UDP loopback.
//!
//! The near end scores the link. The far end prints each change that it hears, with the advice for
//! that LHI. The readings are made up, and time is virtual.
//!
//! ```text
//! cargo run --bin health-broadcast
//! ```

use std::net::UdpSocket;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use link_health::broadcast::{self, BootId, Receiver, Sender, wire};
use link_health::index::{self, Action, Index};
use link_health::{Event, Reading};

/// A broadcast can carry many links. This one carries only link 0.
const LINKS: usize = 1;
/// Each pre-FEC BER lasts for [`STAGE`]. The last is over KP4's limit of 2.4e-4.
const BERS: [f32; 5] = [1e-8, 3e-5, 6e-5, 1.2e-4, 4.8e-4];
const STAGE: Duration = Duration::from_millis(300);

fn main() -> Result<()> {
    let near = UdpSocket::bind("127.0.0.1:0")?;
    let far = UdpSocket::bind("127.0.0.1:0")?;
    near.connect(far.local_addr()?)?;
    far.connect(near.local_addr()?)?;
    far.set_read_timeout(Some(Duration::from_secs(30)))?;

    let mut index = Index::<1>::new(index::Config::default())?; // The link has one lane.
    // The receiver tells a restart by the boot ID, so that must differ at each start.
    let boot = BootId(UNIX_EPOCH.elapsed()?.as_nanos() as u64);
    let mut sender = Sender::<LINKS>::new(boot, broadcast::Config::default())?;
    let mut receiver = Receiver::<LINKS>::new(broadcast::Config::default())?;
    let mut near_buf = [0; wire::max_len(LINKS)];
    let mut far_buf = [0; wire::max_len(LINKS)];
    let mut heard = None;
    let mut now = Duration::ZERO;

    println!("The readings are made up, and time is virtual.");
    while let Some(&ber) = BERS.get((now.as_millis() / STAGE.as_millis()) as usize) {
        // Any event also runs the index's timers, so regular readings stand in for its timeouts.
        let mut reading = Reading::default();
        reading.pre_fec_ber = Some(ber);
        index.handle_event(now, Event::Reading(0, &reading))?;
        while let Some(index::Output::Advice(advice)) = index.poll_output() {
            if advice.action == Action::Switch {
                println!("{:4} ms: near end advises a switch", now.as_millis());
            }
        }
        sender.set(0, index.lhi())?;
        sender.handle_event(now, broadcast::Event::Timeout)?;

        while let Some(transmit) = sender.poll_transmit(now, &mut near_buf)? {
            near.send(&near_buf[..transmit.len])?;
            // Each datagram is read before the next is sent, so the socket cannot overflow.
            let len = far.recv(&mut far_buf).context("no message arrived")?;
            receiver.handle_event(now, broadcast::Event::Message(&far_buf[..len]))?;
        }

        // Every message gives `Updated`, whether or not it changes an LHI.
        while let Some(output) = receiver.poll_output() {
            ensure!(output == broadcast::Output::Updated, "the far end's table went stale");
            let lhi = receiver.lhi(0).context("the link has no LHI")?;
            if heard != Some(lhi) {
                println!("{:4} ms: far end hears LHI {lhi:.0}: {}", now.as_millis(), advise(lhi));
                heard = Some(lhi);
            }
        }

        // A real host sleeps until this time.
        now = sender.poll_timeout().context("the sender has stopped")?;
    }

    let heard = heard.context("the far end heard nothing")?;
    let scored = index.lhi().context("the near end has no LHI")?;
    let advice = index.advice().context("the near end has no advice")?;
    // The broadcast rounds an LHI to one byte.
    ensure!((heard - scored).abs() < 0.2, "the far end heard {heard}, not {scored}");
    ensure!(advice.action == Action::Switch, "the near end never advised a switch");
    ensure!(advise(heard) == advice.action, "the two ends disagree");
    Ok(())
}

/// The broadcast carries no advice, so the far end applies the index's thresholds itself. An
/// [`Index`] adds hysteresis, and debounces a switch for 200 ms.
fn advise(lhi: f32) -> Action {
    let config = index::Config::DEFAULT;
    if lhi < config.switch_below {
        Action::Switch
    } else if lhi < config.prepare_backup_below {
        Action::PrepareBackup
    } else if lhi < config.slow_down_below {
        Action::SlowDown
    } else {
        Action::FullSpeed
    }
}
