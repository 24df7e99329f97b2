//! Where an end's two windows of frames are kept.

/// `&mut [u8]`, or [`Owned`] with the `alloc` feature.
pub trait Storage: sealed::Bytes {}

impl<S: sealed::Bytes> Storage for S {}

pub(crate) mod sealed {
    pub trait Bytes {
        fn bytes(&mut self) -> &mut [u8];
    }
}

impl sealed::Bytes for &mut [u8] {
    fn bytes(&mut self) -> &mut [u8] {
        self
    }
}

/// Memory that `new` allocates, once.
#[derive(Clone)]
#[cfg_attr(test, derive(Hash))]
#[non_exhaustive]
pub struct Owned(#[cfg(feature = "alloc")] alloc::boxed::Box<[u8]>);

impl core::fmt::Debug for Owned {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("Owned")
    }
}

#[cfg(feature = "alloc")]
impl Owned {
    pub(crate) fn new(len: usize) -> Self {
        Self(alloc::vec![0; len].into())
    }
}

#[cfg(feature = "alloc")]
impl sealed::Bytes for Owned {
    fn bytes(&mut self) -> &mut [u8] {
        &mut self.0
    }
}
