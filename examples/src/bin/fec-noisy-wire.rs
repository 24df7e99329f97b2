//! Sends frames in KP4 codewords over a wire that flips bits, and corrects them at the far end.
//!
//! The wire is UDP loopback, with one codeword a datagram. The errors are seeded and independent.
//!
//! ```text
//! cargo run --bin fec-noisy-wire
//! ```

use std::net::UdpSocket;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use fec::Code;
use fec::stream::{BootId, Config, Decoder, Encoder, Event, Framing, Received};

const CODE: Code = Code::KP4;
const FRAMES: usize = 200;
const FRAME_LEN: usize = 1500;
/// KP4 is specified up to a pre-FEC BER of 2.4e-4. Try 3e-3 to see it fail.
const BER: f64 = 2e-4;

fn main() -> Result<()> {
    let near = UdpSocket::bind("127.0.0.1:0")?;
    let far = UdpSocket::bind("127.0.0.1:0")?;
    near.connect(far.local_addr()?)?;
    far.connect(near.local_addr()?)?;
    far.set_read_timeout(Some(Duration::from_secs(30)))?;

    let mut config = Config::default();
    config.framing = Framing::Frames { max_len: FRAME_LEN };
    // The decoder tells a restart by the boot ID, so that must differ at each start.
    let boot = BootId(UNIX_EPOCH.elapsed()?.as_nanos() as u64);
    let mut encoder = Encoder::new(CODE, boot, config)?;
    let mut decoder = Decoder::new(CODE, config)?;

    let mut rng = Rng::with_seed(1);
    let mut sent = vec![[0; FRAME_LEN]; FRAMES];
    rng.fill(sent.as_flattened_mut());
    let mut received = Vec::new();
    let mut flipped = 0;
    let mut near_buf = [0; CODE.wire_len()];
    let mut far_buf = [0; CODE.wire_len()];
    let start = Instant::now();

    for (number, frame) in sent.iter().enumerate() {
        encoder.send(frame)?;
        if number == FRAMES - 1 {
            // The last bytes would otherwise wait for a full codeword or for the encoder's timer.
            encoder.flush();
        }

        while let Some(transmit) = encoder.poll_transmit(start.elapsed(), &mut near_buf)? {
            let codeword = &mut near_buf[..transmit.len];
            flipped += flip_bits(codeword, &mut rng);
            near.send(codeword)?;

            // Each datagram is read before the next is sent, so the socket cannot overflow.
            let len = far.recv(&mut far_buf).context("no codeword arrived")?;
            decoder.handle_event(start.elapsed(), Event::bytes(&far_buf[..len]))?;
            while let Some(delivery) = decoder.recv() {
                match delivery {
                    Received::Data(frame) => received.push(frame.to_vec()),
                    Received::Damaged(_) | Received::Gap => bail!("the errors defeated the code"),
                }
            }
        }
    }

    let stats = decoder.stats();
    let pre_fec_ber = stats.pre_fec_ber().context("the decoder found no codeword")?;
    println!("codewords: {}", stats.codewords);
    println!("bits flipped: {flipped}");
    println!("bits corrected: {}", stats.corrected_bits);
    println!("symbols corrected: {}", stats.corrected_symbols);
    println!("codewords corrected: {}", stats.corrected_codewords);
    println!("codewords uncorrectable: {}", stats.uncorrectable_codewords);
    println!("pre-FEC BER: {pre_fec_ber:.3e}");

    ensure!(stats.corrected_bits == flipped, "the decoder miscounted the errors");
    ensure!(received == sent, "the frames received differ from those sent");
    println!("frames intact: {}", received.len());
    Ok(())
}

/// Flips each bit with probability [`BER`], and returns how many it flipped.
fn flip_bits(bytes: &mut [u8], rng: &mut Rng) -> u64 {
    let mut flipped = 0;
    for bit in 0..8 * bytes.len() {
        if rng.f64() < BER {
            bytes[bit / 8] ^= 1 << (bit % 8);
            flipped += 1;
        }
    }
    flipped
}
