//! An endpoint (node 1) whose peer (node 2, on VC 2) is played frame by frame.

use std::time::Duration;

use ttpoe::wire::{Header, Opcode, Packet, PacketId};
use ttpoe::{BootId, Closed, Encapsulation, Endpoint, Event, MAX_FRAME_LEN, Output, Vc};

use super::{fixed_window, to};

/// A frame's opcode, TxID and RxID.
pub type Seen = (Opcode, u32, u32);

pub struct Script {
    pub endpoint: Endpoint,
    pub now: Duration,
}

impl Script {
    /// The endpoint's OPEN has ID 500, so its data begins at 501.
    pub fn new() -> Self {
        Self::with_start_id(500)
    }

    pub fn with_start_id(id: u32) -> Self {
        let mut config = fixed_window();
        config.encapsulation = Encapsulation::Datagram;
        config.start_id = Some(PacketId(id));
        Self { endpoint: Endpoint::new(1.into(), BootId(1), config).unwrap(), now: Duration::ZERO }
    }

    /// A link that the endpoint has opened to a peer whose OPEN_ACK names `first_id`.
    pub fn opened(first_id: u32) -> Self {
        let mut script = Self::new();
        script.endpoint.open(to(2)).unwrap();
        assert_eq!(script.transmit(), [(Opcode::Open, 500, 0)]);
        assert_eq!(script.control(Opcode::OpenAck, first_id, 500), []);
        script
    }

    /// A link that the peer has opened with these IDs.
    pub fn accepted(tx_id: u32, rx_id: u32) -> Self {
        let mut script = Self::new();
        assert_eq!(script.control(Opcode::Open, tx_id, rx_id), [(Opcode::OpenAck, 501, tx_id)]);
        script
    }

    /// Hands in a frame without polling for answers.
    pub fn inject(&mut self, opcode: Opcode, tx_id: u32, rx_id: u32, payload: &[u8]) {
        let header = Header::new(opcode, Vc::Data, PacketId(tx_id), PacketId(rx_id));
        let mut buf = [0; MAX_FRAME_LEN];
        let len = Packet { header, payload }.emit(&mut buf).unwrap();
        self.endpoint.handle_event(self.now, Event::datagram(2.into(), &buf[..len])).unwrap();
    }

    pub fn control(&mut self, opcode: Opcode, tx_id: u32, rx_id: u32) -> Vec<Seen> {
        self.inject(opcode, tx_id, rx_id, &[]);
        self.transmit()
    }

    pub fn payload(&mut self, id: u32, data: &str) -> Vec<Seen> {
        self.inject(Opcode::Payload, id, 0, data.as_bytes());
        self.transmit()
    }

    pub fn send(&mut self, count: usize) -> Vec<Seen> {
        (0..count).for_each(|_| self.endpoint.send(to(2), b"data").unwrap());
        self.transmit()
    }

    pub fn close(&mut self) -> Vec<Seen> {
        assert!(self.endpoint.close(to(2)));
        self.transmit()
    }

    pub fn transmit(&mut self) -> Vec<Seen> {
        let mut buf = [0; MAX_FRAME_LEN];
        std::iter::from_fn(|| {
            let transmit = self.endpoint.poll_transmit(self.now, &mut buf).unwrap()?;
            let header = Packet::parse(&buf[..transmit.len]).unwrap().header;
            Some((header.opcode, header.tx_id.0, header.rx_id.0))
        })
        .collect()
    }

    /// Lets time pass, and returns what was sent meanwhile.
    pub fn wait(&mut self, duration: Duration) -> Vec<Seen> {
        let end = self.now + duration;
        let mut seen = Vec::new();
        while let Some(deadline) = self.endpoint.poll_timeout().filter(|&deadline| deadline <= end)
        {
            self.now = self.now.max(deadline);
            self.endpoint.handle_event(self.now, Event::Timeout).unwrap();
            seen.extend(self.transmit());
        }
        self.now = end;
        seen
    }

    pub fn read(&mut self) -> String {
        let mut text = Vec::new();
        while let Some(message) = self.endpoint.recv() {
            text.extend(message.payload);
        }
        String::from_utf8(text).unwrap()
    }

    pub fn closed(&mut self) -> Option<Closed> {
        std::iter::from_fn(|| self.endpoint.poll_output()).find_map(|output| match output {
            Output::Closed(closed) => Some(closed),
            _ => None,
        })
    }
}
