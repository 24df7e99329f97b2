use std::collections::VecDeque;
use std::time::Duration;

use rm_proto::Port;
use rm_proto::hub::{self, Hub};
use rm_proto::node::{Event, Node, Output};
use rm_proto::wire::{Body, Frame, Header};
use scaleup_sim::Device;

type Filter = Box<dyn FnMut(Header, Body<'_>) -> bool>;
type Watcher = Box<dyn FnMut(Duration, &mut Node)>;

pub struct Host {
    pub node: Node,
    pub news: Vec<Output>,
    pub is_lost: Filter,
    /// Called after each frame that comes in.
    pub watch: Watcher,
}

impl Host {
    pub fn new(node: Node) -> Self {
        Self { node, news: Vec::new(), is_lost: Box::new(|_, _| false), watch: Box::new(|_, _| ()) }
    }

    pub fn poll(&mut self) {
        self.news.extend(std::iter::from_fn(|| self.node.poll_output()));
    }
}

pub enum Station {
    Host(Box<Host>),
    Hub(Hub),
    /// Passes frames on untouched.
    Bypass(VecDeque<Vec<u8>>),
    Off,
}

impl Device for Station {
    fn receive(&mut self, now: Duration, port: usize, bytes: &[u8]) {
        let port = Port(port as u16);
        match self {
            Self::Host(host) => {
                let frame = Frame::parse(bytes).unwrap();
                if !(host.is_lost)(frame.header, frame.body().unwrap()) {
                    host.node.handle_event(now, Event::Frame(port, bytes)).unwrap();
                    host.poll();
                    (host.watch)(now, &mut host.node);
                }
            }
            Self::Hub(hub) => hub.handle_event(now, hub::Event::Frame(port, bytes)).unwrap(),
            Self::Bypass(frames) => frames.push_back(bytes.into()),
            Self::Off => {}
        }
    }

    fn transmit(&mut self, now: Duration, port: usize, buf: &mut [u8]) -> Option<usize> {
        let port = Port(port as u16);
        match self {
            Self::Host(host) => {
                host.node.poll_transmit(now, port, buf).unwrap().map(|sent| sent.len)
            }
            Self::Hub(hub) => hub.poll_transmit(now, port, buf).unwrap().map(|sent| sent.len),
            Self::Bypass(frames) => frames.pop_front().map(|frame| {
                buf[..frame.len()].copy_from_slice(&frame);
                frame.len()
            }),
            Self::Off => None,
        }
    }

    fn timeout(&self) -> Option<Duration> {
        match self {
            Self::Host(host) => host.node.poll_timeout(),
            Self::Hub(hub) => hub.poll_timeout(),
            _ => None,
        }
    }

    fn time_out(&mut self, now: Duration) {
        match self {
            Self::Host(host) => {
                host.node.handle_event(now, Event::Timeout).unwrap();
                host.poll();
            }
            Self::Hub(hub) => hub.handle_event(now, hub::Event::Timeout).unwrap(),
            _ => {}
        }
    }
}
