//! Comparing what was sent with what arrived, without keeping either.

use std::fmt;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::Xxh3;

/// The length and 128-bit hash of a stream, taken on another thread.
#[derive(Clone, Default)]
pub struct Digest(Arc<Mutex<(u64, Xxh3)>>);

impl Digest {
    fn add(&self, bytes: &[u8]) -> usize {
        let (len, hash) = &mut *self.0.lock().expect("hashing does not panic");
        *len += bytes.len() as u64;
        hash.update(bytes);
        bytes.len()
    }

    /// The length and the hash, so far.
    pub fn value(&self) -> (u64, u128) {
        let (len, hash) = &*self.0.lock().expect("hashing does not panic");
        (*len, hash.digest128())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

/// A reader or a writer that adds what passes to a digest.
#[derive(Debug)]
pub struct Digested<T>(pub T, pub Digest);

impl<R: Read> Read for Digested<R> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.0.read(buf).map(|len| self.1.add(&buf[..len]))
    }
}

impl<W: Write> Write for Digested<W> {
    fn write(&mut self, buf: &[u8]) -> io::Result<usize> {
        self.0.write(buf).map(|len| self.1.add(&buf[..len]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
