//! A poller and an emulated module with arbitrary registers, under arbitrary calls and faults. The
//! poller never spins, breaks no rule of the bus, keeps firmware that boots, and finds the module again.

#![no_main]

use std::time::Duration;

use arbitrary::Arbitrary;
use cmis::emulator::Emulator;
use cmis::paged::{Loopbacks, Pattern, Selector, Side, SignalIntegrity};
use cmis::poller::{
    Config, Engine, Error, Event, FirmwareRequest, Lanes, Output, Poller, Ports, Tuning,
};
use cmis::{Image, Page};
use libfuzzer_sys::fuzz_target;

const PAGES: [u8; 13] =
    [0x00, 0x01, 0x02, 0x03, 0x04, 0x11, 0x12, 0x13, 0x14, 0x20, 0x24, 0x2c, 0x34];

#[derive(Debug, Arbitrary)]
enum Operation {
    Step(u8),
    Wait(u16),
    Nacks(u8),
    Reset,
    Remove,
    Interrupt,
    Present(bool),
    BringUp { count: u8, first_lane: u8, application: u8 },
    Diagnostics,
    LostAck,
    Update(u16),
    Feed(u8),
    Cancel,
    Tune { lane: u8, ghz: i8, dbm: Option<i8> },
    Equalise { bank: u8, mask: u8, cursor: u8 },
    Loopback { bank: u8, mask: u8, kinds: u8, is_on: bool },
    Pattern { mask: u8, engine: u8, code: Option<u8> },
    ClearFlags,
}

struct Cage {
    poller: Poller,
    module: Emulator,
    now: Duration,
    has_request: bool,
}

fuzz_target!(|input: (u8, Vec<(u8, u8, u8)>, Vec<Operation>)| {
    let (kind, registers, operations) = input;
    let mut image = Image::new();
    PAGES.iter().for_each(|&number| _ = image.set(Page::upper(number), 128, &[]));
    image.set(Page::Lower, 0, &[[0x18, 0x11, 0x03][usize::from(kind) % 3], 0x52, 0, 7]).set(
        Page::A2,
        0,
        &[1],
    );
    image.set(Page::Lower, 85, &[2, 0x51, 0x56, 0x88, 0x01, 0x4f, 0x1c, 0x44, 0x11]);
    image.set(Page::upper(1), 155, &[0x42]).set(Page::upper(1), 163, &[0x61, 15]);
    for (index, offset, byte) in registers {
        let page = if offset < 128 {
            Page::Lower
        } else {
            Page::upper(PAGES[usize::from(index) % PAGES.len()])
        };
        image.set(page, offset.max(1), &[byte]);
    }
    // More than four banks would only slow the fuzzer.
    image.set(Page::upper(1), 174, &[2]);
    let mut module = Emulator::new(&image).unwrap();
    module.behaviour.pace_percent = 0;
    let mut cage = Cage {
        poller: Poller::new(Config::default()).unwrap(),
        module,
        now: Duration::ZERO,
        has_request: false,
    };
    operations.into_iter().take(40).for_each(|operation| cage.apply(operation));

    cage.module.behaviour.nacks = 0;
    cage.poller.cancel();
    cage.module.reset(cage.now);
    let end = cage.now + Duration::from_secs(12);
    while cage.now < end {
        cage.step();
    }
    assert_eq!(
        cage.poller.module().unwrap().identity().serial,
        cage.module.module().identity().serial
    );
    assert_eq!(cage.module.violations(), []);
    assert!(cage.module.committed_firmware().is_some());
});

impl Cage {
    fn apply(&mut self, operation: Operation) {
        match operation {
            Operation::Step(count) => (0..count).for_each(|_| self.step()),
            // Between a check of the page and the transaction after it, no host could see a reset.
            Operation::Wait(millis) if self.poller.poll_timeout() > Some(self.now) => {
                self.now += Duration::from_millis((millis % 400).into());
            }
            Operation::Wait(_) => {}
            Operation::Nacks(count) => self.module.behaviour.nacks = count.into(),
            Operation::Reset => {
                self.module.reset(self.now);
                (0..3).for_each(|_| self.step());
            }
            Operation::Remove => self.module.remove(),
            Operation::Interrupt => self.poller.handle_event(self.now, Event::Interrupt).unwrap(),
            Operation::Present(is) => {
                self.poller.handle_event(self.now, Event::Present(is)).unwrap()
            }
            Operation::BringUp { count, first_lane, application } => {
                let mut ports = Ports::new(count % 9, 0);
                ports.first_lane = first_lane % 40;
                ports.application = Some(application % 16);
                self.request(|poller| poller.bring_up(ports));
            }
            Operation::LostAck => self.module.behaviour.lost_acks = 1,
            Operation::Update(len) => {
                let request = FirmwareRequest::Update { len: (len % 600).into(), hitless: false };
                self.request(|poller| poller.firmware(request));
            }
            Operation::Feed(len) => _ = self.poller.feed(&vec![len; len.into()]),
            Operation::Cancel => self.poller.cancel(),
            Operation::Tune { lane, ghz, dbm } => {
                let mut tuning = Tuning::default();
                tuning.frequency_mhz = 193_100_000_u32.checked_add_signed(25_000 * i32::from(ghz));
                tuning.power_dbm = dbm.map(f32::from);
                self.request(|poller| poller.tune(lane.into(), tuning));
            }
            Operation::Equalise { bank, mask, cursor } => {
                let mut settings = SignalIntegrity::default();
                settings.rx_pre_cursor = Some(cursor);
                self.request(|poller| poller.set_signal_integrity(Lanes { bank, mask }, settings));
            }
            Operation::Loopback { bank, mask, kinds, is_on } => {
                let kinds = Loopbacks::from_bits_retain(kinds);
                self.request(|poller| poller.set_loopback(kinds, Lanes { bank, mask }, is_on));
            }
            Operation::Pattern { mask, engine, code } => {
                let side = [Side::Host, Side::Media][usize::from(engine & 1)];
                let engine =
                    if engine & 2 == 0 { Engine::Generator(side) } else { Engine::Checker(side) };
                self.request(|poller| {
                    poller.set_pattern(engine, Lanes::of(mask), code.map(Pattern::from))
                });
            }
            Operation::Diagnostics => _ = self.poller.read_diagnostics(Selector::Snr),
            Operation::ClearFlags => self.poller.clear_flags(),
        }
    }

    fn request(&mut self, make: impl FnOnce(&mut Poller) -> Result<(), Error>) {
        assert_eq!(make(&mut self.poller).is_err(), self.has_request);
        self.has_request = true;
    }

    fn step(&mut self) {
        let mut write = [0; 9];
        if let Some(transmit) = self.poller.poll_transmit(self.now, &mut write).unwrap() {
            let mut read = vec![0; transmit.read_len];
            let result =
                self.module.transact(self.now, transmit.address, &write[..transmit.len], &mut read);
            self.now += Duration::from_micros(100);
            self.poller
                .handle_event(self.now, result.map_or(Event::Nack, |()| Event::Done(&read)))
                .unwrap();
        } else if let Some(next) = self.poller.poll_timeout() {
            assert!(next > self.now);
            self.now = next;
        } else {
            assert_eq!(self.poller.feed(&[0]), 1, "only a download that is not fed has no timeout");
        }
        while let Some(output) = self.poller.poll_output() {
            self.has_request &=
                !matches!(output, Output::BringUp(_) | Output::Firmware(_) | Output::Done(_));
        }
    }
}
