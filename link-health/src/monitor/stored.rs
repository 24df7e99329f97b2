//! How each type is written in a history: little-endian, at a fixed length, with no padding.

use core::time::Duration;

use super::scale::Band;
use crate::reading::Glow;

/// A value that no monitor would have saved.
pub(super) struct Corrupt;

/// What is left of a buffer that is known to be long enough.
pub(super) struct Writer<'a>(pub &'a mut [u8]);

impl Writer<'_> {
    fn next(&mut self, len: usize) -> &mut [u8] {
        self.0.split_off_mut(..len).expect("the length is the sum of the parts'")
    }

    pub fn put<const LEN: usize>(&mut self, bytes: [u8; LEN]) {
        self.next(LEN).copy_from_slice(&bytes);
    }
}

pub(super) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    fn next(&mut self, len: usize) -> Result<&[u8], Corrupt> {
        self.0.split_off(..len).ok_or(Corrupt)
    }
}

pub(super) trait Stored: Sized {
    const LEN: usize;
    fn save(&self, writer: &mut Writer<'_>);
    fn load(reader: &mut Reader<'_>) -> Result<Self, Corrupt>;
}

/// Stores a struct as the listed fields, in order. Fields after `;` start afresh, and a closure
/// after `if` says whether what was read makes sense.
macro_rules! stored {
    (
        $name:ident $(<const $parameter:ident: $kind:ty>)? {
            $($field:tt: $type:ty),+ $(,)? $(; $fresh:ident = $value:expr)?
        } $(if $is_sound:expr)?
    ) => {
        const _: () = {
            use $crate::monitor::stored::{Corrupt, Reader, Stored, Writer};

            impl $(<const $parameter: $kind>)? Stored for $name $(<$parameter>)? {
                const LEN: usize = 0 $(+ <$type>::LEN)+;

                fn save(&self, writer: &mut Writer<'_>) {
                    $(<$type>::save(&self.$field, writer);)+
                }

                fn load(reader: &mut Reader<'_>) -> Result<Self, Corrupt> {
                    let loaded = Self { $($field: <$type>::load(reader)?,)+ $($fresh: $value)? };
                    Some(loaded)$(.filter($is_sound))?.ok_or(Corrupt)
                }
            }
        };
    };
}
pub(super) use stored;

macro_rules! stored_integers {
    ($($type:ty),+) => {$(
        impl Stored for $type {
            const LEN: usize = size_of::<Self>();

            fn save(&self, writer: &mut Writer<'_>) {
                writer.put(self.to_le_bytes());
            }

            fn load(reader: &mut Reader<'_>) -> Result<Self, Corrupt> {
                reader.next(Self::LEN)?.try_into().map(Self::from_le_bytes).map_err(|_| Corrupt)
            }
        }
    )+};
}
stored_integers!(u8, u16, i16, u32, i32, u64);

impl Stored for f32 {
    const LEN: usize = 4;

    fn save(&self, writer: &mut Writer<'_>) {
        self.to_bits().save(writer);
    }

    /// The largest that is saved is a counter's. Within that, no arithmetic here gives NaN.
    fn load(reader: &mut Reader<'_>) -> Result<Self, Corrupt> {
        let value = Self::from_bits(u32::load(reader)?);
        (value.abs() <= u64::MAX as f32).then_some(value).ok_or(Corrupt)
    }
}

/// Stores each value as its place in the list.
macro_rules! stored_choices {
    ($type:ty: $choices:expr) => {
        impl Stored for $type {
            const LEN: usize = 1;

            fn save(&self, writer: &mut Writer<'_>) {
                (*self as u8).save(writer);
            }

            fn load(reader: &mut Reader<'_>) -> Result<Self, Corrupt> {
                $choices.get(usize::from(u8::load(reader)?)).copied().ok_or(Corrupt)
            }
        }
    };
}
stored_choices!(bool: [false, true]);
stored_choices!(Band: [Band::Normal, Band::Watch, Band::Warning, Band::Repair]);
stored_choices!(Glow: [Glow::Unknown, Glow::NeverOn, Glow::On, Glow::WentOff]);

impl Stored for Duration {
    const LEN: usize = 12;

    fn save(&self, writer: &mut Writer<'_>) {
        self.as_secs().save(writer);
        self.subsec_nanos().save(writer);
    }

    fn load(reader: &mut Reader<'_>) -> Result<Self, Corrupt> {
        let (seconds, nanos) = (u64::load(reader)?, u32::load(reader)?);
        (nanos < 1_000_000_000).then(|| Self::new(seconds, nanos)).ok_or(Corrupt)
    }
}

impl<T: Stored> Stored for Option<T> {
    const LEN: usize = 1 + T::LEN;

    fn save(&self, writer: &mut Writer<'_>) {
        self.is_some().save(writer);
        match self {
            Some(value) => value.save(writer),
            None => writer.next(T::LEN).fill(0),
        }
    }

    fn load(reader: &mut Reader<'_>) -> Result<Self, Corrupt> {
        let is_some = bool::load(reader)?;
        Ok(Some(T::load(reader)?).filter(|_| is_some))
    }
}

impl<T: Stored + Copy, const LEN: usize> Stored for [T; LEN] {
    const LEN: usize = LEN * T::LEN;

    fn save(&self, writer: &mut Writer<'_>) {
        self.iter().for_each(|item| item.save(writer));
    }

    fn load(reader: &mut Reader<'_>) -> Result<Self, Corrupt> {
        let mut items = [T::load(reader)?; LEN];
        for item in &mut items[1..] {
            *item = T::load(reader)?;
        }
        Ok(items)
    }
}
