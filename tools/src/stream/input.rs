use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::{BLOCK_BYTES, QUEUED_BLOCKS};
use crate::cli::Source;

/// How long the last few bytes wait for more input to join them.
const LINGER: Duration = Duration::from_millis(5);

/// Cuts a source into pieces without ever blocking.
#[derive(Debug)]
pub struct Input {
    /// Whether a piece under `MIN_PIECE` waits for more input, however long that takes.
    pub hold_runts: bool,
    /// An empty block is the end.
    blocks: Receiver<io::Result<Vec<u8>>>,
    name: String,
    pending: Vec<u8>,
    taken: usize,
    last_block: Instant,
    ended: bool,
    /// A source of known length never keeps the rest waiting, so its tail need not go early.
    may_pause: bool,
}

impl Input {
    /// No piece is shorter than this if that can be helped. The reference module drops shorter TTP
    /// payloads that come from a UDP socket.
    pub const MIN_PIECE: usize = 4;
    /// Starts reading. `wake` is called whenever there is something new.
    pub fn spawn(source: Source, wake: impl Fn() + Send + 'static) -> Self {
        let Source { mut reader, name, len } = source;
        let (sender, blocks) = sync_channel(QUEUED_BLOCKS);
        std::thread::spawn(move || {
            loop {
                let mut block = vec![0; BLOCK_BYTES];
                let len = match reader.read(&mut block) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    len => len,
                };
                let more = len.as_ref().is_ok_and(|&len| len > 0);
                block.truncate(*len.as_ref().unwrap_or(&0));
                let wanted = sender.send(len.map(|_| block)).is_ok();
                wake();
                if !(more && wanted) {
                    return;
                }
            }
        });
        Self {
            hold_runts: false,
            blocks,
            name,
            pending: Vec::new(),
            taken: 0,
            last_block: Instant::now(),
            ended: false,
            may_pause: len.is_none(),
        }
    }

    /// The next piece, of at most `max_len` bytes, if one is ready. It stays until `consume`.
    pub fn peek(&mut self, max_len: usize) -> Result<Option<&[u8]>> {
        while self.left() < max_len + Self::MIN_PIECE && !self.ended && self.fetch()? {}
        let left = self.left();
        let len = if left >= max_len + Self::MIN_PIECE {
            max_len
        } else if self.needs_more() || self.linger().is_some_and(|linger| !linger.is_zero()) {
            return Ok(None);
        } else if left > max_len {
            left - Self::MIN_PIECE
        } else {
            left
        };
        Ok(Some(&self.pending[self.taken..][..len]))
    }

    /// Moves past `len` bytes that `peek` gave.
    pub fn consume(&mut self, len: usize) {
        self.taken += len;
    }

    /// After `peek` gave nothing: how soon it will give what it is holding back, if anything.
    pub fn linger(&self) -> Option<Duration> {
        (!self.needs_more() && !self.ended)
            .then(|| LINGER.saturating_sub(self.last_block.elapsed()))
    }

    /// Whether the source has ended and all of it has been consumed.
    pub fn is_finished(&self) -> bool {
        self.ended && self.left() == 0
    }

    /// Whether what is left waits for more input, however long that takes.
    fn needs_more(&self) -> bool {
        let is_runt = self.hold_runts && self.left() < Self::MIN_PIECE;
        self.left() == 0 || (!self.ended && (is_runt || !self.may_pause))
    }

    fn left(&self) -> usize {
        self.pending.len() - self.taken
    }

    fn fetch(&mut self) -> Result<bool> {
        let block = match self.blocks.try_recv() {
            Ok(block) => block.with_context(|| format!("cannot read {}", self.name))?,
            Err(TryRecvError::Empty) => return Ok(false),
            Err(TryRecvError::Disconnected) => bail!("reading {} stopped early", self.name),
        };
        self.ended = block.is_empty();
        self.pending.drain(..std::mem::take(&mut self.taken));
        self.pending.extend_from_slice(&block);
        self.last_block = Instant::now();
        Ok(true)
    }
}
