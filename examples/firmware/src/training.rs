//! `failover`'s port: two lines are trained over a perfect PHY, and one slows down under traffic.

use core::time::Duration;

use cortex_m_semihosting::hprintln;
use failover::phy::{Order, Report};
use failover::port::{Config, Event, Output, Port};
use failover::shift::Request;
use failover::{BootId, Line, Storage};
use static_cell::ConstStaticCell;

const FRAMES: u32 = 200;
const CONFIG: Config = {
    let mut config = Config::DEFAULT;
    (config.switchover.retry.max_frame_len, config.switchover.retry.window) = (128, 8);
    config
};

static STORAGE: ConstStaticCell<[[u8; CONFIG.storage_len()]; 2]> =
    ConstStaticCell::new([[0; _]; 2]);

pub fn train() {
    let [one, other] = STORAGE.take();
    let mut ends = [(1, one), (2, other)]
        .map(|(boot, storage)| Port::with_storage(BootId(boot), CONFIG, storage).unwrap());
    let (mut now, mut buf) = (Duration::ZERO, [0; CONFIG.wire_len()]);
    let (mut sent, mut read) = (0_u32, 0_u32);
    while read < FRAMES {
        sent += u32::from(sent < FRAMES && ends[0].send(&sent.to_be_bytes()).is_ok());
        for (from, to) in [(0, 1), (1, 0)] {
            play_phy(&mut ends[from], now);
            ends[from].handle_event(now, Event::Timeout).unwrap();
            for line in [Line(0), Line(1)] {
                while let Some(transmit) = ends[from].poll_transmit(now, line, &mut buf).unwrap() {
                    ends[to].handle_event(now, Event::Frame(line, &buf[..transmit.len])).unwrap();
                }
            }
        }
        while let Some(frame) = ends[1].recv() {
            assert!(frame == read.to_be_bytes());
            read += 1;
            if read == FRAMES / 2 {
                ends[1].request(now, Line(0), Request::Down).unwrap();
            }
        }
        now += Duration::from_micros(50);
    }
    let gbps = ends[0].profile(Line(0)).unwrap().gbps;
    assert!(gbps == 300);
    hprintln!(
        "failover: trained, and down to {} Gb/s; a port takes {} bytes",
        gbps,
        size_of_val(&ends[0]) + CONFIG.storage_len()
    );
}

fn play_phy(port: &mut Port<2, impl Storage>, now: Duration) {
    while let Some(output) = port.poll_output() {
        if let Output::Phy(line, order) = output {
            let report = match &order {
                Order::Train(_, lanes) => Report::Locked(lanes),
                Order::Probe(_) => Report::Probed(1.0),
                _ => Report::Locked(&[]),
            };
            port.handle_event(now, Event::Phy(line, report)).unwrap();
        }
    }
    for line in [Line(0), Line(1)] {
        port.handle_event(now, Event::Phy(line, Report::Measured(&[0.0; 4]))).unwrap();
    }
}
