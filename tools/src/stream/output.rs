use std::io::{self, Write};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, channel, sync_channel};

use anyhow::{Context, Result, bail};

use super::{BLOCK_BYTES, QUEUED_BLOCKS};

/// Takes bytes for a writer without ever blocking, and says when it has had enough.
#[derive(Debug)]
pub struct Output {
    blocks: SyncSender<Vec<u8>>,
    /// Gets one message, when the thread ends.
    outcome: Receiver<io::Result<()>>,
    name: String,
    block: Vec<u8>,
    has_had_data: bool,
    failure_reported: bool,
}

impl Output {
    /// Starts a thread for `writer`, which errors call `name`. `wake` is called when there is room
    /// again.
    pub fn spawn(
        mut writer: impl Write + Send + 'static,
        name: String,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let (blocks, queue) = sync_channel::<Vec<u8>>(QUEUED_BLOCKS);
        let (report, outcome) = channel();
        std::thread::spawn(move || {
            let written = queue.into_iter().try_for_each(|block| {
                wake();
                writer.write_all(&block).and_then(|()| writer.flush())
            });
            drop(writer);
            // If nobody listens, the job has already failed for another reason.
            let _ = report.send(written);
            wake();
        });
        Self {
            blocks,
            outcome,
            name,
            block: Vec::new(),
            has_had_data: false,
            failure_reported: false,
        }
    }

    /// Whether to `push` more.
    pub fn has_room(&self) -> bool {
        self.block.len() < BLOCK_BYTES
    }

    /// Whether anything was ever pushed.
    pub fn has_had_data(&self) -> bool {
        self.has_had_data
    }

    /// Adds bytes, which go to the writer at the next `flush`.
    pub fn push(&mut self, bytes: &[u8]) {
        self.has_had_data = true;
        self.block.extend_from_slice(bytes);
    }

    /// Passes the bytes on, unless the writer is behind.
    pub fn flush(&mut self) -> Result<()> {
        if let Ok(outcome) = self.outcome.try_recv() {
            self.failure_reported = true;
            outcome.with_context(|| format!("cannot write {}", self.name))?;
            bail!("writing {} stopped early", self.name);
        }
        if !self.block.is_empty() {
            self.block = match self.blocks.try_send(std::mem::take(&mut self.block)) {
                Ok(()) => Vec::with_capacity(BLOCK_BYTES + BLOCK_BYTES / 16),
                Err(TrySendError::Full(block) | TrySendError::Disconnected(block)) => block,
            };
        }
        Ok(())
    }

    /// Waits until everything is written. A failure that `flush` has reported is not repeated.
    pub fn finish(self) -> Result<()> {
        if self.failure_reported {
            return Ok(());
        }
        // If the thread has gone, its outcome says why.
        let _ = self.blocks.send(self.block);
        drop(self.blocks);
        self.outcome.recv()?.with_context(|| format!("cannot write {}", self.name))
    }
}
