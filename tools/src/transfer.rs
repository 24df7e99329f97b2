//! Moving a file over a stream, as `ttpcat` and `twinpath` both do.
//!
//! The sender finishes its direction, and then waits for the listener to finish the other. The
//! listener does that once it has written everything, and aborts if it cannot.

use std::fmt;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use anyhow::{Context, Result};
use same_file::Handle;
use scaleup_io::BlockingStream;

use crate::cli::{self, Source};

/// It is two full batches of `ttpcat`'s payloads.
const BLOCK_BYTES: usize = 126 * 1008;
/// A pipe can be left unread for any time. After this long, the sender is no longer kept waiting.
const PIPE_PATIENCE: Duration = Duration::from_secs(1);
/// How far the stream is read ahead of a pipe, to find its end.
const SPOOL_BYTES: usize = 8 << 20;

static STREAMS: Mutex<Vec<Weak<BlockingStream>>> = Mutex::new(Vec::new());

/// The stream has failed, and not a file.
#[derive(Debug)]
pub struct StreamError(pub io::Error);

impl fmt::Display for StreamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for StreamError {}

/// Where a stream's bytes go.
pub struct Sink {
    /// It is flushed after each write.
    pub writer: Box<dyn Write + Send>,
    /// What to call it in an error.
    pub name: String,
    /// Whether a write can wait for a reader, as with a pipe.
    pub has_reader: bool,
}

impl fmt::Debug for Sink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Sink {
    /// Standard output.
    pub fn stdout() -> Self {
        let metadata = Handle::stdout().and_then(|stdout| stdout.as_file().metadata());
        Self {
            writer: Box::new(io::stdout()),
            name: "standard output".into(),
            has_reader: !metadata.is_ok_and(|found| found.is_file()),
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.writer.write_all(bytes).and_then(|()| self.writer.flush());
        written.with_context(|| format!("cannot write {}", self.name))
    }
}

/// Aborts every stream of this process, so that no peer has to time out.
pub fn abort_all() {
    let streams = STREAMS.lock().expect("nothing panics with the lock");
    streams.iter().filter_map(Weak::upgrade).for_each(|stream| stream.abort());
}

fn register(stream: BlockingStream) -> Arc<BlockingStream> {
    let stream = Arc::new(stream);
    let mut streams = STREAMS.lock().expect("nothing panics with the lock");
    streams.retain(|stream| stream.strong_count() > 0);
    streams.push(Arc::downgrade(&stream));
    stream
}

/// Sends all of `source`, and returns once the listener has confirmed it. Whatever the peer sends back
/// goes to standard output.
///
/// `connect` is called again if the peer closes a stream cleanly while there is more to send. A TTP
/// peer without the extensions does that to a link that is idle.
pub fn send(
    source: Source,
    mut connect: impl FnMut() -> io::Result<BlockingStream> + Send + 'static,
) -> Result<()> {
    // Standard input may block for ever, so it has a thread that a failure need not wait for.
    let (report, results) = channel();
    let own_report = report.clone();
    let open = move || {
        let stream = register(connect().map_err(StreamError)?);
        print_answers(stream.clone(), own_report.clone())?;
        Ok(stream)
    };
    cli::spawn(move || _ = report.send(pump(source, open)))?;
    let result = results.into_iter().collect::<Result<()>>();
    result.inspect_err(|_| abort_all())
}

fn pump(mut source: Source, mut open: impl FnMut() -> Result<Arc<BlockingStream>>) -> Result<()> {
    // A missing peer should be found even if no input comes.
    let mut stream = open()?;
    let mut block = vec![0; BLOCK_BYTES];
    loop {
        let mut rest = match source.reader.read(&mut block) {
            Ok(0) => return Ok(stream.finish().map_err(StreamError)?),
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            len => &block[..len.with_context(|| format!("cannot read {}", source.name))?],
        };
        while !rest.is_empty() {
            match (&*stream).write(rest) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => stream = open()?,
                len => rest = &rest[len.map_err(StreamError)?..],
            }
        }
    }
}

fn print_answers(stream: Arc<BlockingStream>, report: Sender<Result<()>>) -> Result<()> {
    let answer = move || {
        let mut sink = Sink::stdout();
        let mut has_answer = false;
        let copied = copy(&stream, |bytes| {
            has_answer = true;
            sink.write(bytes)
        });
        // If this is the last handle, the close is over before the process can exit.
        drop(stream);
        // The peer has read everything, and had nothing to say.
        let is_silent = |error: &anyhow::Error| {
            let kind = error.downcast_ref().map(|StreamError(error)| error.kind());
            kind == Some(ErrorKind::UnexpectedEof) && !has_answer
        };
        copied.or_else(|error| if is_silent(&error) { Ok(()) } else { Err(error) })
    };
    cli::spawn(move || _ = report.send(answer())).map(drop)
}

fn copy(mut stream: &BlockingStream, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut block = vec![0; BLOCK_BYTES];
    while let len @ 1.. = stream.read(&mut block).map_err(StreamError)? {
        write(&block[..len])?;
    }
    Ok(())
}

/// Writes a whole stream to `sink`, and confirms that to its sender. After a failure of the stream,
/// what did arrive has been written.
pub fn receive(stream: BlockingStream, mut sink: Sink) -> Result<()> {
    let stream = register(stream);
    let copied = match sink.has_reader {
        true => copy_to_pipe(&stream, sink),
        false => copy(&stream, |bytes| sink.write(bytes)),
    };
    match copied {
        // If the confirmation is lost, the sender says so. This end has all that it needs.
        Ok(()) => _ = stream.finish(),
        Err(_) => stream.abort(),
    }
    copied
}

/// Confirms early if the whole stream is here, and the pipe is not being read.
fn copy_to_pipe(stream: &BlockingStream, mut sink: Sink) -> Result<()> {
    let (spool, blocks) = channel::<Vec<u8>>();
    let (report, written) = channel();
    std::thread::scope(|scope| {
        let write_all = move || {
            let write = |block: Vec<u8>| sink.write(&block).map(|()| _ = report.send(block.len()));
            blocks.into_iter().try_for_each(write).inspect_err(|_| stream.abort())
        };
        let writer = std::thread::Builder::new().spawn_scoped(scope, write_all);
        let writer = writer.context("cannot start a thread")?;
        let mut spooled = 0;
        let copied = copy(stream, |bytes| {
            spool.send(bytes.into())?;
            spooled += bytes.len();
            spooled -= written.try_iter().sum::<usize>();
            while spooled > SPOOL_BYTES {
                spooled -= written.recv()?;
            }
            Ok(())
        });
        drop(spool);
        let stall =
            std::iter::repeat_with(|| written.recv_timeout(PIPE_PATIENCE)).find(Result::is_err);
        if copied.is_ok() && stall == Some(Err(RecvTimeoutError::Timeout)) {
            _ = stream.finish();
        }
        // The writer's failure causes the other.
        writer.join().expect("writing does not panic").and(copied)
    })
}
