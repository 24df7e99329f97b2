//! One endpoint under tokio, with `bytes`. Two of them exchange a megabyte over UDP loopback.
//!
//! `cargo run --example tokio --features bytes`

use std::time::UNIX_EPOCH;

use bytes::{Buf, Bytes, BytesMut};
use tokio::net::UdpSocket;
use tokio::time::{Instant, sleep_until};
use ttpoe::{BootId, Config, Encapsulation, Endpoint, Event, LinkId, MAX_FRAME_LEN, Output, Vc};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Sends `outbox` to the peer that `socket` is connected to, and returns what the peer sent once
/// the link has closed.
async fn run(node: u16, peer: u16, socket: UdpSocket, mut outbox: Bytes) -> Result<BytesMut> {
    let mut config = Config::default();
    config.encapsulation = Encapsulation::Datagram;
    let boot = BootId(UNIX_EPOCH.elapsed()?.as_nanos() as u64);
    let mut endpoint = Endpoint::new(node.into(), boot, config)?;
    let (link, start) = (LinkId::new(peer.into(), Vc::Data), Instant::now());
    let (mut inbox, mut buf) = (BytesMut::new(), [0; MAX_FRAME_LEN]);

    loop {
        while let Some(message) = endpoint.recv() {
            inbox.extend_from_slice(message.payload);
        }
        let mut ended = None;
        while let Some(output) = endpoint.poll_output() {
            match output {
                // An idle close is not the end. A new link goes on watching the peer.
                Output::Closed(closed) if closed.is_housekeeping() => endpoint.open(link)?,
                Output::Closed(closed) => ended = Some(closed),
                _ => {}
            }
        }
        while outbox.has_remaining() && ended.is_none() {
            match endpoint.send_buf(link, &mut outbox) {
                Err(error) if error.is_transient() => break,
                result => result?,
            };
            if outbox.is_empty() {
                endpoint.close(link);
            }
        }
        while let Some(transmit) = endpoint.poll_transmit(start.elapsed(), &mut buf)? {
            socket.send(&buf[..transmit.len]).await?;
        }
        match ended {
            Some(closed) if closed.is_clean() => return Ok(inbox),
            Some(closed) => return Err(closed.into()),
            None => {}
        }

        // Frames come first, since one that is waiting may be what the timer waits for.
        let deadline = endpoint.poll_timeout();
        let event = tokio::select! {
            biased;
            len = socket.recv(&mut buf) => Event::datagram(link.peer, &buf[..len?]),
            () = sleep_until(start + deadline.unwrap_or_default()), if deadline.is_some() => Event::Timeout,
        };
        endpoint.handle_event(start.elapsed(), event)?;
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (a, b) = (UdpSocket::bind("127.0.0.1:0").await?, UdpSocket::bind("127.0.0.1:0").await?);
    a.connect(b.local_addr()?).await?;
    b.connect(a.local_addr()?).await?;
    let data: Bytes = (0..250_000_u32).flat_map(u32::to_be_bytes).collect();
    let (_, received) = tokio::try_join!(run(1, 2, a, data.clone()), run(2, 1, b, Bytes::new()))?;
    assert_eq!(received, data);
    println!("{} bytes arrived intact", received.len());
    Ok(())
}
