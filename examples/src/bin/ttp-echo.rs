//! One TTP socket serves several clients under tokio. Each sends messages of many sizes, finishes its
//! direction, and reads the answers to the end.
//!
//! ```sh
//! cargo run --bin ttp-echo
//! ```

use std::io;
use std::net::SocketAddr;

use anyhow::{Result, ensure};
use scaleup_io::ttp::Endpoint;
use scaleup_io::{Bytes, Stream};
use tokio::task::JoinSet;

const CLIENTS: u8 = 3;
const SIZES: [usize; 5] = [0, 1, 1500, 100_000, 5_000_000];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let server = Endpoint::bind("127.0.0.1:0")?;
    let address = server.local_addr()?;
    tokio::spawn(serve(server));

    let clients: JoinSet<_> = (0..CLIENTS).map(|id| client(id, address)).collect();
    clients.join_all().await.into_iter().collect()
}

async fn serve(server: Endpoint) -> io::Result<()> {
    loop {
        let (stream, peer) = server.accept().await?;
        // Each stream has its own buffers, so a slow client holds up no other.
        tokio::spawn(async move {
            if let Err(error) = echo(stream).await {
                eprintln!("{peer}: {error}");
            }
        });
    }
}

async fn echo(stream: Stream) -> io::Result<()> {
    while let Some(message) = stream.recv_message().await? {
        stream.send_message(message).await?;
    }
    // Without this, the client would get an error in place of the end.
    stream.finish().await
}

async fn client(id: u8, server: SocketAddr) -> Result<()> {
    let endpoint = Endpoint::bind("127.0.0.1:0")?;
    let stream = endpoint.connect(server).await?;
    let messages = SIZES.map(|len| Bytes::from(vec![id; len]));

    // The buffers hold less than all this, so it must read while it writes.
    let send = async {
        for message in messages.clone() {
            stream.send_message(message).await?;
        }
        stream.finish().await
    };
    let receive = async {
        let mut answers = Vec::new();
        while let Some(answer) = stream.recv_message().await? {
            answers.push(answer);
        }
        Ok(answers)
    };
    let ((), answers) = tokio::try_join!(send, receive)?;

    ensure!(answers == messages, "client {id} got other messages back");
    let bytes: usize = answers.iter().map(Bytes::len).sum();
    println!("client {id}: {} messages and {bytes} bytes came back", answers.len());
    Ok(())
}
