//! How each kind of parameter is checked and converted. The types here are only markers.

use core::hint::cold_path;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::convert::{FromC, ToC};
use super::describe::{Role, Shape};
use super::overlap::Span;
use super::status::{BAD_ARGUMENT, BAD_SIZE, NULL_POINTER, Status};

pub trait Param {
    /// What C passes.
    type Raw: Copy;
    /// What the function's body gets.
    type Value<'a>;
    const ROLE: Role;

    /// `len` is 0 for a parameter that has none.
    ///
    /// # Safety
    /// A pointer must be null, or valid for its length during the call. It may be misaligned. Nothing
    /// else may use what the call can write to.
    unsafe fn open<'a>(raw: Self::Raw, len: usize) -> Result<Self::Value<'a>, Status>;

    /// The memory that the call uses in place.
    ///
    /// # Safety
    /// As for `open`, but it may overlap other arguments.
    #[inline(always)]
    unsafe fn span(_: Self::Raw, _len: usize) -> Span {
        Span::EMPTY
    }

    /// Makes a machine refuse all later calls.
    ///
    /// # Safety
    /// As for `open`.
    unsafe fn poison(_: Self::Raw) {}
}

#[inline]
pub(super) fn check_pointer<T>(pointer: *const T) -> Result<(), Status> {
    if pointer.is_null() || !pointer.is_aligned() {
        cold_path();
        return Err(NULL_POINTER);
    }
    Ok(())
}

/// The pointer to make a slice from. With no items, C may pass any.
pub(super) fn check_slice<T>(pointer: *const T, len: usize) -> Result<*mut T, Status> {
    // One test passes every array that is neither empty nor too long.
    let most = isize::MAX as usize / size_of::<T>();
    if (1..=most).contains(&len) {
        return check_pointer(pointer).map(|()| pointer.cast_mut());
    }
    if len == 0 {
        return Ok(core::ptr::dangling_mut());
    }
    Err(BAD_ARGUMENT.because("the length is too large"))
}

/// A number, a time or a constant, by value.
pub struct In<T>(PhantomData<T>);

impl<T: FromC> Param for In<T> {
    type Raw = T::C;
    type Value<'a> = T;
    const ROLE: Role = Role::In(T::TYPE);

    unsafe fn open<'a>(raw: T::C, _: usize) -> Result<Self::Value<'a>, Status> {
        T::from_argument(raw)
    }
}

/// A struct, an array or a config, by `const` pointer.
pub struct Ref<T>(PhantomData<T>);

impl<T: FromC> Param for Ref<T> {
    type Raw = *const T::C;
    type Value<'a> = T;
    const ROLE: Role = Role::Ref(T::TYPE);

    unsafe fn open<'a>(raw: *const T::C, _: usize) -> Result<Self::Value<'a>, Status> {
        if let Shape::Settings { write_defaults, .. } = const { &T::TYPE.shape } {
            // SAFETY: the caller vouches for the pointer, and the function is the type's own.
            return unsafe { open_settings(raw.cast(), *write_defaults) };
        }
        check_pointer(raw)?;
        // SAFETY: the caller vouches for the pointer, and any bytes are a valid `C`.
        T::from_c(unsafe { &*raw })
    }
}

/// A program that was built earlier passes a shorter struct. The later fields get their defaults.
///
/// It is a function of its own, so that its copy leaves the stack before the work starts.
#[inline(never)]
unsafe fn open_settings<T: FromC>(
    raw: *const u32,
    write_defaults: unsafe fn(*mut u8),
) -> Result<T, Status> {
    check_pointer(raw)?;
    // SAFETY: every version of the struct starts with its size.
    let size = check_size::<T>(unsafe { raw.read() } as usize)?;
    let mut whole = MaybeUninit::<T::C>::uninit();
    // SAFETY: the defaults fill all of `whole`, and the caller's struct has `size` bytes, which fit it.
    T::from_c(unsafe {
        write_defaults(whole.as_mut_ptr().cast());
        raw.cast::<u8>().copy_to_nonoverlapping(whole.as_mut_ptr().cast(), size);
        whole.assume_init_ref()
    })
}

fn check_size<T: ToC>(size: usize) -> Result<usize, Status> {
    // The size of a pointer is what `sizeof config` gives by mistake, and no config is so short.
    let fits = size > size_of::<u64>() && size <= size_of::<T::C>() && size.is_multiple_of(4);
    fits.then_some(size).ok_or(BAD_SIZE)
}

/// A config, which has defaults.
pub trait Settings: FromC {
    fn defaults() -> Self;

    /// # Safety
    /// `place` must be valid and aligned for writing a `C`.
    unsafe fn write_defaults(place: *mut u8) {
        Out::<Self>(place.cast()).set(&Self::defaults());
    }
}

/// A result. It is left as it was unless `set` is called.
pub struct Out<T: ToC>(*mut T::C);

impl<T: ToC> Out<T> {
    pub fn set(self, value: &T) {
        value.write(self.blank());
    }

    /// Zeros the result, and lends it to be filled in place.
    pub fn blank<'a>(self) -> &'a mut T::C {
        // SAFETY: `open` checked the pointer, and zeros are a valid `C`.
        unsafe {
            self.0.write_bytes(0, 1);
            &mut *self.0
        }
    }
}

impl<T: ToC> Param for Out<T> {
    type Raw = *mut T::C;
    type Value<'a> = Self;
    const ROLE: Role = Role::Out(T::TYPE);

    unsafe fn open<'a>(raw: *mut T::C, _: usize) -> Result<Self::Value<'a>, Status> {
        check_pointer(raw).map(|()| Self(raw))
    }
}

/// A config to be filled with defaults, and the size that the caller's version of it has.
pub struct Defaults<T: Settings>(*mut T::C, usize);

impl<T: Settings> Defaults<T> {
    pub fn set(self, value: &T) {
        let mut whole = MaybeUninit::<T::C>::uninit();
        Out(whole.as_mut_ptr()).set(value);
        // SAFETY: `open` checked that the caller's struct has this size, which holds the size field and
        // is no more than the whole.
        unsafe {
            whole.as_ptr().cast::<u8>().copy_to_nonoverlapping(self.0.cast(), self.1);
            self.0.cast::<u32>().write(self.1 as u32);
        }
    }
}

impl<T: Settings> Param for Defaults<T> {
    type Raw = *mut T::C;
    type Value<'a> = Self;
    const ROLE: Role = Role::Defaults(T::TYPE);

    unsafe fn open<'a>(raw: *mut T::C, size: usize) -> Result<Self::Value<'a>, Status> {
        check_pointer(raw.cast::<u32>())?;
        Ok(Self(raw, check_size::<T>(size)?))
    }
}

/// Items and their count. The body gets them as C holds them, which for numbers is as they are.
pub struct Slice<T>(PhantomData<T>);

impl<T: ToC> Param for Slice<T> {
    type Raw = *const T::C;
    type Value<'a> = &'a [T::C];
    const ROLE: Role = Role::Slice(T::TYPE);

    #[inline(always)]
    unsafe fn span(raw: *const T::C, len: usize) -> Span {
        Span::of(raw, len, false)
    }

    unsafe fn open<'a>(raw: *const T::C, len: usize) -> Result<Self::Value<'a>, Status> {
        // SAFETY: the caller vouches for the pointer, and any bytes are valid items.
        Ok(unsafe { core::slice::from_raw_parts(check_slice(raw, len)?, len) })
    }
}

/// Numbers that may be changed, and their count.
pub struct SliceMut<T>(PhantomData<T>);

impl<T: ToC<C = T> + Copy + 'static> Param for SliceMut<T> {
    type Raw = *mut T;
    type Value<'a> = &'a mut [T];
    const ROLE: Role = Role::SliceMut(T::TYPE);

    #[inline(always)]
    unsafe fn span(raw: *mut T, len: usize) -> Span {
        Span::of(raw, len, true)
    }

    unsafe fn open<'a>(raw: *mut T, len: usize) -> Result<Self::Value<'a>, Status> {
        // SAFETY: the caller vouches for the pointer, and any bytes are valid items.
        Ok(unsafe { core::slice::from_raw_parts_mut(check_slice(raw, len)?, len) })
    }
}

/// UTF-8 text, and its length in bytes.
pub struct Str;

impl Param for Str {
    type Raw = *const u8;
    type Value<'a> = &'a str;
    const ROLE: Role = Role::Str;

    #[inline(always)]
    unsafe fn span(raw: *const u8, len: usize) -> Span {
        Span::of(raw, len, false)
    }

    unsafe fn open<'a>(raw: *const u8, len: usize) -> Result<Self::Value<'a>, Status> {
        // SAFETY: the rules are the same.
        let bytes = unsafe { Slice::<u8>::open(raw, len) }?;
        str::from_utf8(bytes).map_err(|_| BAD_ARGUMENT.because("the text is not UTF-8"))
    }
}
