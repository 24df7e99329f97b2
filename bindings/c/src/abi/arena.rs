//! Machines in the caller's memory.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::describe::{Name, Role};
use super::overlap::Span;
use super::params::{Param, check_pointer, check_slice};
use super::status::{BAD_HANDLE, SHORT_ARENA, Status};

/// A type that C holds by an opaque pointer. It is never dropped, so it must own nothing but its arena.
pub trait Machine: Send + 'static {
    const NAME: &'static Name;
}

/// What C's pointer points to, at the start of the arena.
#[repr(C)]
pub struct Handle {
    /// Depends on the machine's type and on this address. So it tells a machine of another type, a
    /// copied arena and blank memory from the real thing.
    seal: usize,
    machine: *mut (),
    /// The bytes from here to the end of the machine's buffers.
    len: usize,
}

impl Handle {
    fn seal<M: Machine>(handle: *const Self) -> usize {
        let tag = const {
            // FNV-1a. The low bit is set, so that no aligned address makes the seal zero.
            let (name, mut hash, mut index) = (M::NAME.name.as_bytes(), 0x811c_9dc5_u32, 0);
            while index < name.len() {
                hash = (hash ^ name[index] as u32).wrapping_mul(0x0100_0193);
                index += 1;
            }
            hash as usize | 1
        };
        handle.addr() ^ tag
    }

    /// # Safety
    /// `handle` must be null, or valid for reading as many bytes as a `Handle` has.
    pub(super) unsafe fn machine<M: Machine>(handle: *const Self) -> Result<*mut M, Status> {
        // Only an aligned address has a seal, so that needs no test of its own.
        check_pointer(handle.cast::<u8>())?;
        // SAFETY: the caller vouches for the pointer, and any bytes are a `Handle`.
        let Self { seal, machine, .. } = unsafe { handle.read_unaligned() };
        if seal != Self::seal::<M>(handle) {
            core::hint::cold_path();
            return Err(BAD_HANDLE);
        }
        Ok(machine.cast())
    }

    /// The machine with its buffers. It is empty for a bad handle, which fails later.
    ///
    /// # Safety
    /// As for [`machine`](Self::machine).
    #[inline(always)]
    pub(super) unsafe fn span<M: Machine>(handle: *const Self, is_written: bool) -> Span {
        // SAFETY: the caller vouches for the pointer, which `machine` has checked before the read.
        unsafe {
            match Self::machine::<M>(handle) {
                Ok(_) => Span::of(handle.cast::<u8>(), (*handle).len, is_written),
                Err(_) => Span::EMPTY,
            }
        }
    }

    /// # Safety
    /// As for [`machine`](Self::machine), and for writing too.
    pub(super) unsafe fn break_seal<M: Machine>(handle: *mut Self) {
        // SAFETY: the caller vouches for the pointer, which `machine` has checked before the write.
        unsafe {
            if Self::machine::<M>(handle).is_ok() {
                (*handle).seal = 0;
            }
        }
    }
}

/// The caller's memory, and its length. It is for [`New::build`].
pub struct Memory(Arena);

impl Param for Memory {
    type Raw = *mut u8;
    type Value<'a> = Self;
    const ROLE: Role = Role::Memory;

    #[inline(always)]
    unsafe fn span(raw: *mut u8, len: usize) -> Span {
        Span::of(raw, len, true)
    }

    unsafe fn open<'a>(raw: *mut u8, len: usize) -> Result<Self::Value<'a>, Status> {
        check_pointer(raw)?;
        // SAFETY: the caller gives up the memory for as long as it uses the machine.
        Ok(Self(Arena(unsafe {
            core::slice::from_raw_parts_mut(check_slice(raw, len)?.cast(), len)
        })))
    }
}

/// What is left of the caller's memory.
pub struct Arena(&'static mut [MaybeUninit<u8>]);

impl Arena {
    /// The bytes that so many `T` take, wherever the arena starts.
    pub const fn len_of<T>(count: usize) -> usize {
        size_of::<T>().saturating_mul(count).saturating_add(align_of::<T>() - 1)
    }

    /// The arena for an `M` whose buffers take `parts`, each from [`len_of`](Self::len_of).
    pub const fn len_for<M: Machine>(mut parts: &[usize]) -> usize {
        let mut len = Self::len_of::<Handle>(1) + Self::len_of::<M>(1);
        while let [part, rest @ ..] = parts {
            len = len.saturating_add(*part);
            parts = rest;
        }
        len
    }

    /// Room for one value.
    pub fn place<T>(&mut self) -> Result<&'static mut MaybeUninit<T>, Status> {
        Ok(&mut self.places(1)?[0])
    }

    /// So many values, each made by `make`.
    pub fn slice<T>(
        &mut self,
        count: usize,
        mut make: impl FnMut() -> T,
    ) -> Result<&'static mut [T], Status> {
        let places = self.places(count)?;
        for place in places.iter_mut() {
            place.write(make());
        }
        // SAFETY: each has been written.
        Ok(unsafe { places.assume_init_mut() })
    }

    /// So many zeros.
    pub fn bytes(&mut self, len: usize) -> Result<&'static mut [u8], Status> {
        self.slice(len, || 0)
    }

    fn places<T>(&mut self, count: usize) -> Result<&'static mut [MaybeUninit<T>], Status> {
        let padding = self.0.as_ptr().addr().wrapping_neg() % align_of::<T>();
        let len = size_of::<T>().saturating_mul(count).saturating_add(padding);
        let bytes = self.0.split_off_mut(..len).ok_or(SHORT_ARENA)?;
        // SAFETY: the bytes are aligned and enough, and are now no part of the arena.
        Ok(unsafe { core::slice::from_raw_parts_mut(bytes[padding..].as_mut_ptr().cast(), count) })
    }
}

/// Where the pointer to a new machine goes. It is written only if the machine is built.
pub struct New<M>(*mut *mut Handle, PhantomData<M>);

impl<M: Machine> New<M> {
    /// Builds the machine, if `memory` has the `needed` bytes that [`Arena::len_for`] gave.
    #[inline(always)]
    pub fn build(
        self,
        Memory(mut arena): Memory,
        needed: usize,
        build: impl FnOnce(&mut Arena) -> Result<&'static mut M, Status>,
    ) -> Result<(), Status> {
        if arena.0.len() < needed {
            return Err(SHORT_ARENA.because(format_args!("the arena must have {needed} bytes")));
        }
        // Any machine that was here ends now, even if the new one fails.
        let handle =
            arena.place()?.write(Handle { seal: 0, machine: core::ptr::null_mut(), len: 0 });
        handle.machine = core::ptr::from_mut(build(&mut arena)?).cast();
        handle.len = arena.0.as_ptr().addr() - core::ptr::from_mut(handle).addr();
        handle.seal = Handle::seal::<M>(handle);
        // SAFETY: `open` checked the pointer.
        unsafe { self.0.write(handle) };
        Ok(())
    }
}

impl<M: Machine> Param for New<M> {
    type Raw = *mut *mut Handle;
    type Value<'a> = Self;
    const ROLE: Role = Role::New(M::NAME);

    unsafe fn open<'a>(raw: *mut *mut Handle, _: usize) -> Result<Self::Value<'a>, Status> {
        check_pointer(raw).map(|()| Self(raw, PhantomData))
    }
}

/// A machine that the call changes.
pub struct Mut<M>(PhantomData<M>);

impl<M: Machine> Param for Mut<M> {
    type Raw = *mut Handle;
    type Value<'a> = &'a mut M;
    const ROLE: Role = Role::Mut(M::NAME);

    #[inline(always)]
    unsafe fn span(raw: *mut Handle, _: usize) -> Span {
        // SAFETY: the caller vouches for the pointer.
        unsafe { Handle::span::<M>(raw, true) }
    }

    unsafe fn open<'a>(raw: *mut Handle, _: usize) -> Result<Self::Value<'a>, Status> {
        // SAFETY: the handle's seal shows that it leads to an `M`, which nothing else is using.
        Ok(unsafe { &mut *Handle::machine::<M>(raw)? })
    }

    unsafe fn poison(raw: *mut Handle) {
        // SAFETY: the caller vouches for the pointer.
        unsafe { Handle::break_seal::<M>(raw) }
    }
}

/// A machine that the call only reads.
pub struct Const<M>(PhantomData<M>);

impl<M: Machine> Param for Const<M> {
    type Raw = *const Handle;
    type Value<'a> = &'a M;
    const ROLE: Role = Role::Const(M::NAME);

    #[inline(always)]
    unsafe fn span(raw: *const Handle, _: usize) -> Span {
        // SAFETY: the caller vouches for the pointer.
        unsafe { Handle::span::<M>(raw, false) }
    }

    unsafe fn open<'a>(raw: *const Handle, _: usize) -> Result<Self::Value<'a>, Status> {
        // SAFETY: the handle's seal shows that it leads to an `M`, which nothing is changing.
        Ok(unsafe { &*Handle::machine::<M>(raw)? })
    }
}
