//! Two `ttpoe` endpoints in static memory send to each other over a wire that drops frames.

use core::time::Duration;

use cortex_m_semihosting::hprintln;
use static_cell::ConstStaticCell;
use ttpoe::{
    BootId, Borrowed, CloseReason, Config, Endpoint, Event, LinkId, LinkSlot, MAX_FRAME_LEN,
    Output, PacketSlot, Vc,
};

const PAYLOADS: u8 = 200;
const PAYLOAD_LEN: usize = 1008;
const DROP_EVERY: u32 = 23;
const TICK: Duration = Duration::from_micros(10);
const TIME_LIMIT: Duration = Duration::from_secs(1);

type Buffer = [PacketSlot; PacketSlot::count_for(8 * 1024)];

/// An empty `LinkSlot` is not all zeros, so an array of them would take as much flash as RAM.
static LINKS: ConstStaticCell<heapless::Vec<LinkSlot, 4>> =
    ConstStaticCell::new(heapless::Vec::new());
static BUFFERS: ConstStaticCell<[Buffer; 4]> =
    ConstStaticCell::new([const { [PacketSlot::EMPTY; _] }; 4]);

struct Node {
    endpoint: Endpoint<Borrowed<'static>>,
    link: LinkId,
    sent: u8,
    received: u8,
    finished: bool,
}

impl Node {
    fn new(id: u16, peer: u16, storage: Borrowed<'static>) -> Self {
        // A real board would take this from a boot counter or a random source.
        let boot = BootId(1);
        let endpoint = Endpoint::with_storage(id.into(), boot, Config::default(), storage).unwrap();
        Self {
            endpoint,
            link: LinkId::new(peer.into(), Vc::Data),
            sent: 0,
            received: 0,
            finished: false,
        }
    }

    fn run_application(&mut self) {
        while let Some(message) = self.endpoint.recv() {
            assert!(message.payload == [self.received; PAYLOAD_LEN]);
            self.received += 1;
        }
        while let Some(output) = self.endpoint.poll_output() {
            if let Output::Closed(closed) = output {
                assert!(closed.reason == CloseReason::Finished && closed.all_acknowledged());
                self.finished = true;
            }
        }
        while self.sent < PAYLOADS
            && self.endpoint.send(self.link, &[self.sent; PAYLOAD_LEN]).is_ok()
        {
            self.sent += 1;
        }
        if (self.sent, self.received) == (PAYLOADS, PAYLOADS) {
            self.endpoint.close(self.link);
        }
    }
}

pub fn exchange() {
    let links = LINKS.take();
    links.resize(4, LinkSlot::EMPTY).unwrap();
    let (links_a, links_b) = links.split_at_mut(2);
    let [replay_a, receive_a, replay_b, receive_b] = BUFFERS.take();
    let (mut a, mut b) = (
        &mut Node::new(1, 2, Borrowed { links: links_a, replay: replay_a, receive: receive_a }),
        &mut Node::new(2, 1, Borrowed { links: links_b, replay: replay_b, receive: receive_b }),
    );

    let (mut now, mut frames) = (Duration::ZERO, 0);
    let mut frame = [0; MAX_FRAME_LEN];
    while !(a.finished && b.finished) {
        now += TICK;
        assert!(now < TIME_LIMIT);
        a.endpoint.handle_event(now, Event::Timeout).unwrap();
        a.run_application();
        while let Some(transmit) = a.endpoint.poll_transmit(now, &mut frame).unwrap() {
            frames += 1;
            if frames % DROP_EVERY != 0 {
                b.endpoint.handle_event(now, Event::frame(&frame[..transmit.len])).unwrap();
            }
        }
        (a, b) = (b, a);
    }
    assert!(a.received == PAYLOADS && b.received == PAYLOADS);
    hprintln!(
        "ttpoe: {} payloads each way arrived intact; {} of {} frames were dropped; an endpoint takes {} bytes",
        PAYLOADS,
        frames / DROP_EVERY,
        frames,
        size_of::<Endpoint<Borrowed<'_>>>() + size_of::<[LinkSlot; 2]>() + 2 * size_of::<Buffer>()
    );
}
