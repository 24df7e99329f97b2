//! `failover`: a thousand frames cross two paths, and the working one is cut silently halfway.

use core::time::Duration;

use cortex_m_semihosting::hprintln;
use failover::switchover::{Config, Event, Switchover};
use failover::{BootId, Path};
use static_cell::ConstStaticCell;

const FRAMES: u32 = 1000;
const CONFIG: Config = {
    let mut config = Config::DEFAULT;
    (config.retry.max_frame_len, config.retry.window) = (128, 8);
    config
};

static STORAGE: ConstStaticCell<[[u8; CONFIG.storage_len()]; 2]> =
    ConstStaticCell::new([[0; _]; 2]);

pub fn survive() {
    let [one, other] = STORAGE.take();
    let mut ends = [(1, one), (2, other)]
        .map(|(boot, storage)| Switchover::with_storage(BootId(boot), CONFIG, storage).unwrap());
    let (mut now, mut buf) = (Duration::ZERO, [0; CONFIG.wire_len()]);
    let (mut sent, mut read) = (0_u32, 0_u32);
    while read < FRAMES {
        while sent < FRAMES && ends[0].send(&sent.to_be_bytes()).is_ok() {
            sent += 1;
        }
        for (from, to) in [(0, 1), (1, 0)] {
            ends[from].handle_event(now, Event::Timeout).unwrap();
            for path in Path::BOTH {
                while let Some(transmit) = ends[from].poll_transmit(now, path, &mut buf).unwrap() {
                    if path == Path::Standby || read < FRAMES / 2 {
                        ends[to]
                            .handle_event(now, Event::Frame(path, &buf[..transmit.len]))
                            .unwrap();
                    }
                }
            }
        }
        while let Some(frame) = ends[1].recv() {
            assert!(frame == read.to_be_bytes());
            read += 1;
        }
        now += Duration::from_micros(100);
    }
    hprintln!(
        "failover: {} frames in order, {} replayed on the {} path; an end takes {} bytes",
        read,
        ends[0].stats().replays,
        ends[0].active(),
        size_of_val(&ends[0]) + CONFIG.storage_len()
    );
}
