//! Rust values as C holds them.

use core::mem::offset_of;
use core::time::Duration;

use super::describe::{Shape, Type};
use super::status::{BAD_ARGUMENT, Status};
use super::text::Text;

/// A value that can be given to C.
///
/// # Safety
/// Any bytes must be a valid `C`, and `TYPE` must describe it truly.
pub unsafe trait ToC {
    type C: Copy + 'static;
    const TYPE: &'static Type;

    /// Fills `c`, which is all zeros. Writing in place keeps large results off the stack.
    fn write(&self, c: &mut Self::C);
}

/// A value that can be taken from C.
pub trait FromC: ToC + Sized {
    fn from_c(c: &Self::C) -> Result<Self, Status>;

    /// The same, for an argument that is passed by value.
    #[inline(always)]
    fn from_argument(c: Self::C) -> Result<Self, Status> {
        Self::from_c(&c)
    }
}

macro_rules! numbers {
    ($($shape:ident: $($number:ty)*;)*) => {$($(
        // SAFETY: any bytes are a number.
        unsafe impl ToC for $number {
            type C = Self;
            const TYPE: &'static Type = &Type { size: size_of::<Self>(), shape: Shape::$shape };

            fn write(&self, c: &mut Self) {
                *c = *self;
            }
        }

        impl FromC for $number {
            fn from_c(c: &Self) -> Result<Self, Status> {
                Ok(*c)
            }
        }
    )*)*};
}

numbers! {
    Unsigned: u8 u16 u32 u64;
    Signed: i8 i16 i32 i64;
    Size: usize;
    Float: f32 f64;
}

// SAFETY: C's `bool` is held as a byte, so that a bad one is harmless.
unsafe impl ToC for bool {
    type C = u8;
    const TYPE: &'static Type = &Type { size: 1, shape: Shape::Bool };

    fn write(&self, c: &mut u8) {
        *c = u8::from(*self);
    }
}

impl FromC for bool {
    fn from_c(c: &u8) -> Result<Self, Status> {
        Ok(*c != 0)
    }
}

// SAFETY: any bytes are a number.
unsafe impl ToC for Duration {
    type C = u64;
    const TYPE: &'static Type = &Type { size: 8, shape: Shape::Time };

    fn write(&self, c: &mut u64) {
        *c =
            self.as_secs().saturating_mul(1_000_000_000).saturating_add(self.subsec_nanos().into());
    }
}

impl FromC for Duration {
    /// The largest number stands for the longest time, which the crates use for "never".
    fn from_c(c: &u64) -> Result<Self, Status> {
        Ok(if *c == u64::MAX { Self::MAX } else { Self::from_nanos(*c) })
    }

    /// An argument is the time now. With no special case, the compiler can cancel this conversion
    /// against the crate's own, back to nanoseconds.
    #[inline(always)]
    fn from_argument(c: u64) -> Result<Self, Status> {
        Ok(Self::from_nanos(c))
    }
}

// SAFETY: it is its items.
unsafe impl<T: ToC, const LEN: usize> ToC for [T; LEN] {
    type C = [T::C; LEN];
    const TYPE: &'static Type =
        &Type { size: size_of::<Self::C>(), shape: Shape::Array { item: T::TYPE, len: LEN } };

    fn write(&self, c: &mut Self::C) {
        self.iter().zip(c).for_each(|(item, c)| item.write(c));
    }
}

impl<T: FromC + Copy, const LEN: usize> FromC for [T; LEN] {
    fn from_c(c: &Self::C) -> Result<Self, Status> {
        let mut items = [T::from_c(&c[0])?; LEN];
        for (item, c) in items.iter_mut().zip(c) {
            *item = T::from_c(c)?;
        }
        Ok(items)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Optional<C> {
    is_set: u8,
    value: C,
}

// SAFETY: it is a byte and its item.
unsafe impl<T: ToC> ToC for Option<T> {
    type C = Optional<T::C>;
    const TYPE: &'static Type = &Type {
        size: size_of::<Self::C>(),
        shape: Shape::Optional { item: T::TYPE, offset: offset_of!(Optional<T::C>, value) },
    };

    fn write(&self, c: &mut Self::C) {
        if let Some(value) = self {
            c.is_set = 1;
            value.write(&mut c.value);
        }
    }
}

impl<T: FromC> FromC for Option<T> {
    fn from_c(c: &Self::C) -> Result<Self, Status> {
        (c.is_set != 0).then(|| T::from_c(&c.value)).transpose()
    }
}

/// Up to `CAPACITY` items.
#[repr(C)]
pub struct List<T: ToC, const CAPACITY: usize> {
    len: u32,
    items: [T::C; CAPACITY],
}

impl<T: ToC, const CAPACITY: usize> Clone for List<T, CAPACITY> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ToC, const CAPACITY: usize> Copy for List<T, CAPACITY> {}

impl<T: ToC, const CAPACITY: usize> List<T, CAPACITY> {
    /// # Panics
    /// If there are too many, which would otherwise be lost without a word.
    pub fn of(items: impl IntoIterator<Item = T>) -> Self {
        // SAFETY: any bytes are valid for a length and for items.
        let mut list: Self = unsafe { core::mem::zeroed() };
        items.into_iter().for_each(|item| list.push(&item));
        list
    }

    /// # Panics
    /// If it is full.
    pub fn push(&mut self, item: &T) {
        item.write(&mut self.items[self.len as usize]);
        self.len += 1;
    }

    /// The items as C holds them, which for numbers is as they are.
    pub fn as_slice(&self) -> &[T::C] {
        &self.items[..self.len as usize]
    }
}

// SAFETY: it is a number and its items.
unsafe impl<T: ToC + 'static, const CAPACITY: usize> ToC for List<T, CAPACITY> {
    type C = Self;
    const TYPE: &'static Type = &Type {
        size: size_of::<Self>(),
        shape: Shape::List { item: T::TYPE, capacity: CAPACITY, offset: offset_of!(Self, items) },
    };

    fn write(&self, c: &mut Self) {
        *c = *self;
    }
}

impl<T: ToC + 'static, const CAPACITY: usize> FromC for List<T, CAPACITY> {
    fn from_c(c: &Self) -> Result<Self, Status> {
        if c.len as usize > CAPACITY {
            return Err(BAD_ARGUMENT.because(format_args!("a list holds at most {CAPACITY} items")));
        }
        Ok(*c)
    }
}

/// Bytes that are lent to C. They must lie in the machine's arena or in the caller's own input, never
/// on the stack.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bytes {
    pub data: *const u8,
    pub len: usize,
}

impl Bytes {
    pub const fn of(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr(), len: bytes.len() }
    }
}

// SAFETY: any bytes are a raw pointer and a number.
unsafe impl ToC for Bytes {
    type C = Self;
    const TYPE: &'static Type = &Type { size: size_of::<Self>(), shape: Shape::Bytes };

    fn write(&self, c: &mut Self) {
        *c = *self;
    }
}

/// Bytes in a machine's arena that are lent to C, for it to fill. If they come back, only their
/// address and length may be used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BytesMut {
    pub data: *mut u8,
    pub len: usize,
}

// SAFETY: any bytes are a raw pointer and a number.
unsafe impl ToC for BytesMut {
    type C = Self;
    const TYPE: &'static Type = &Type { size: size_of::<Self>(), shape: Shape::BytesMut };

    fn write(&self, c: &mut Self) {
        *c = *self;
    }
}

impl FromC for BytesMut {
    fn from_c(c: &Self) -> Result<Self, Status> {
        Ok(*c)
    }
}

// SAFETY: it is bytes.
unsafe impl<const LEN: usize> ToC for Text<LEN> {
    type C = Self;
    const TYPE: &'static Type = &Type { size: LEN, shape: Shape::Text };

    fn write(&self, c: &mut Self) {
        *c = *self;
    }
}

impl<const LEN: usize> FromC for Text<LEN> {
    fn from_c(c: &Self) -> Result<Self, Status> {
        let bad = || BAD_ARGUMENT.because("text must be UTF-8, and end with a zero byte");
        c.until_zero().map(|_| *c).ok_or_else(bad)
    }
}
