//! Whatever parses can be written, and then parses to the same. An endpoint reads it the same way.

#![no_main]

use std::time::Duration;

use ttpoe::wire::{Body, Frame, MacAddress, Offer, Packet, Report};
use ttpoe::{BootId, Borrowed, Config, Dropped, Endpoint, Event, LinkSlot, PacketSlot};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut buf = [0; 2048];
    if let Ok(packet) = Packet::parse(bytes) {
        let len = packet.emit(&mut buf).unwrap();
        let again = Packet::parse(&buf[..len]).unwrap();
        assert_eq!(again.header, packet.header);
        // Control packets may have gained padding.
        assert!(again.payload.starts_with(packet.payload));
    }

    if let Some(offer) = Offer::parse(bytes) {
        assert_eq!(Offer::parse(&offer.to_bytes()), Some(offer));
    }
    let (report, room) = (Report::parse(bytes), &mut [0; Report::MAX_LEN]);
    let again =
        Report::parse(Report::emit_with_window(report.marks, report.window, report.runs(), room));
    assert_eq!(again.window, report.window);
    assert!(again.marks == report.marks && again.runs().eq(report.runs().take(Report::MAX_RUNS)));

    let frame = Frame::parse(bytes);
    if let Ok(frame) = frame {
        let len = frame.emit(&mut buf).unwrap();
        assert_eq!(Frame::parse(&buf[..len]), Ok(frame));
    }

    let storage = Borrowed {
        links: &mut [LinkSlot::EMPTY],
        replay: &mut [PacketSlot::EMPTY],
        receive: &mut [PacketSlot::EMPTY],
    };
    let mut endpoint =
        Endpoint::with_storage(0.into(), BootId(0), Config::default(), storage).unwrap();
    endpoint.handle_event(Duration::ZERO, Event::frame(bytes)).unwrap();
    let for_us = frame.is_ok_and(|frame| match frame.body {
        Body::Raw { .. } => frame.destination == MacAddress::of(0.into()),
        body => matches!(body, Body::Advert { .. }),
    });
    let dropped = endpoint.stats().dropped;
    if !for_us {
        assert!(dropped != Dropped::default() && dropped.stale == 0);
    }
    while let Some(transmit) = endpoint.poll_transmit(Duration::ZERO, &mut buf).unwrap() {
        assert!(for_us);
        Frame::parse(&buf[..transmit.len]).unwrap();
    }
});
