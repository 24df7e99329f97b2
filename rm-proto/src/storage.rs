//! Whose memory a node or a hub works in.

use core::fmt::Debug;
use core::marker::PhantomData;
use core::ops::DerefMut;

/// [`Owned`] or [`Borrowed`].
pub trait Storage: sealed::Slices {}

impl<S: sealed::Slices> Storage for S {}

pub(crate) mod sealed {
    use super::*;

    pub trait Slices: Debug {
        type Slice<T: 'static>: DerefMut<Target = [T]>;
    }
}

/// Memory that `new` allocates, once.
#[derive(Debug)]
pub enum Owned {}

/// Memory that was given to `with_storage`.
#[derive(Debug)]
pub struct Borrowed<'a>(PhantomData<&'a mut ()>);

impl sealed::Slices for Owned {
    #[cfg(feature = "alloc")]
    type Slice<T: 'static> = alloc::boxed::Box<[T]>;
    #[cfg(not(feature = "alloc"))]
    type Slice<T: 'static> = &'static mut [T];
}

impl<'a> sealed::Slices for Borrowed<'a> {
    type Slice<T: 'static> = &'a mut [T];
}

#[cfg(feature = "alloc")]
pub(crate) fn allocate<T: Clone>(value: T, len: usize) -> alloc::boxed::Box<[T]> {
    alloc::vec![value; len].into()
}

/// Takes zeroed pieces off the front of `bytes`, which must be long enough.
pub(crate) fn carve<'a>(mut bytes: &'a mut [u8]) -> impl FnMut(usize) -> &'a mut [u8] {
    move |len| {
        let piece = bytes.split_off_mut(..len).expect("the length was checked");
        piece.fill(0);
        piece
    }
}
