//! A blocking stream over two UDP paths. The working path is cut halfway through, neither end is told,
//! and every byte still arrives.
//!
//! ```sh
//! cargo run --bin failover-cut
//! ```

use std::io::{self, Read, Write};
use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use anyhow::{Result, anyhow, ensure};
use scaleup_io::failover::{BlockingEndpoint, Output};

const LEN: usize = 4 << 20;

static IS_CUT: AtomicBool = AtomicBool::new(false);

fn main() -> Result<()> {
    let listener = BlockingEndpoint::bind(["127.0.0.1:0"; 2])?;
    let [working, standby] = listener.local_addrs()?;
    let working = lay_fibre(working)?;
    let receiving = thread::spawn(move || receive(listener));

    let sender = BlockingEndpoint::bind(["127.0.0.1:0"; 2])?;
    let reports = sender.reports();
    let mut stream = sender.connect([working, standby])?;
    let data: Vec<u8> = (0..LEN).map(|index| (index % 251) as u8).collect();
    stream.write_all(&data[..LEN / 2])?;
    println!("The working path is cut.");
    IS_CUT.store(true, Relaxed);
    stream.write_all(&data[LEN / 2..])?;
    // It returns once the other end has every byte.
    stream.finish()?;

    for report in reports.try_iter() {
        if let Output::Switched(switch) = report.output {
            println!("Switched to the {} path: {}.", switch.to, switch.cause);
        }
    }
    let received = receiving.join().map_err(|_| anyhow!("the receiver has panicked"))??;
    ensure!(received == data, "what arrived differs from what was sent");
    println!("All {} bytes arrived, once and in order.", received.len());
    Ok(())
}

fn receive(listener: BlockingEndpoint) -> io::Result<Vec<u8>> {
    let mut received = Vec::new();
    // If the sender went away without `finish`, this would be an error and not a short file.
    listener.accept()?.read_to_end(&mut received)?;
    Ok(received)
}

/// A relay that stands for a fibre to `listener`. Returns the address of its near end.
fn lay_fibre(listener: SocketAddr) -> io::Result<SocketAddr> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    let address = socket.local_addr()?;
    thread::spawn(move || -> io::Result<()> {
        let mut buf = [0; 2048];
        let mut sender = listener;
        while !IS_CUT.load(Relaxed) {
            let (len, from) = socket.recv_from(&mut buf)?;
            if from != listener {
                sender = from;
            }
            socket.send_to(&buf[..len], if from == listener { sender } else { listener })?;
        }
        Ok(())
    });
    Ok(address)
}
