//! The macros that declare types. Each name in quotes is the type's name in C, after `scaleup_`.

macro_rules! name {
    ($name:literal $($doc:literal)*) => {
        $crate::abi::describe::Name {
            name: $name,
            path: module_path!(),
            doc: concat!($($doc, "\n"),*),
        }
    };
}

macro_rules! variant {
    ($name:ident = $value:expr, [$($field:ident)*] $($doc:literal)*) => {
        $crate::abi::describe::Variant {
            name: stringify!($name),
            doc: concat!($($doc, "\n"),*),
            value: $value,
            fields: &[$(stringify!($field)),*],
        }
    };
}

/// The second of its arguments if there is one, and otherwise the first.
macro_rules! or {
    ([$($default:tt)*] []) => { $($default)* };
    ([$($default:tt)*] [$($given:tt)+]) => { $($given)+ };
}

/// Defines `Mirror`, the struct that C sees, and `FIELDS`, which describes it.
macro_rules! mirror {
    ($($first:ident)?; $($field:ident: $kind:ty [$($doc:literal)*])*) => {
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Mirror {
            $($first: u32,)?
            $($field: <$kind as ToC>::C,)*
        }

        const FIELDS: &[$crate::abi::describe::Field] = &[$($crate::abi::describe::Field {
            name: stringify!($field),
            doc: concat!($($doc, "\n"),*),
            offset: core::mem::offset_of!(Mirror, $field),
            kind: <$kind as ToC>::TYPE,
        }),*];
    };
}

macro_rules! impl_to_c {
    ($rust:ty as $c:ty, $shape:ident $parts:tt, |$value:ident, $mirror:ident| $write:block) => {
        #[allow(unsafe_code)]
        // SAFETY: the C type is a number, or a `repr(C)` struct of types that keep this same promise.
        // Its description comes from the same declaration.
        unsafe impl ToC for $rust {
            type C = $c;
            const TYPE: &'static $crate::abi::describe::Type = &$crate::abi::describe::Type {
                size: size_of::<$c>(),
                shape: $crate::abi::describe::Shape::$shape $parts,
            };

            fn write(&self, $mirror: &mut $c) {
                let $value = self;
                $write
            }
        }
    };
}

/// A newtype that C sees as a plain number, or as any other declared type.
///
/// ```text
/// scalar! { NodeId as u32, |id| id.get(), |number| NodeId::new(number); }
/// ```
/// The second function gives `None` for a number that is out of range. Leave it out for a type that
/// never comes from C.
macro_rules! scalar {
    ($($rust:ty as $plain:ty, $to:expr $(, $from:expr)?;)*) => {$(
        #[allow(unsafe_code)]
        // SAFETY: it is held and described as the plain type is.
        unsafe impl ToC for $rust {
            type C = <$plain as ToC>::C;
            const TYPE: &'static $crate::abi::describe::Type = <$plain as ToC>::TYPE;

            fn write(&self, c: &mut Self::C) {
                let to: fn(&Self) -> $plain = $to;
                to(self).write(c);
            }
        }

        $(impl FromC for $rust {
            fn from_c(c: &Self::C) -> Result<Self, Status> {
                let from: fn($plain) -> Option<Self> = $from;
                let bad = || BAD_ARGUMENT.because(concat!("the value is no valid ", stringify!($rust)));
                from(<$plain>::from_c(c)?).ok_or_else(bad)
            }
        })?
    )*};
}

/// An enum with no data, or a fixed set of constants.
///
/// ```text
/// choice! {
///     /// A code.
///     "code" for Code {
///         /// RS(544,514).
///         Kp4 = 0 => Code::KP4,
///         /// With no arrow, it is the Rust variant of the same name.
///         Fire = 1,
///     }
/// }
/// ```
macro_rules! choice {
    ($($(#[doc = $doc:literal])* $name:literal for $rust:ty {
        $($(#[doc = $variant_doc:literal])* $variant:ident = $number:literal $(=> $value:expr)?),* $(,)?
    })*) => {$(
        impl_to_c!($rust as u32, Choice {
            name: name!($name $($doc)*),
            variants: &[$(variant!($variant = $number, [] $($variant_doc)*)),*],
        }, |value, c| {
            *c = $(if *value == or!([<$rust>::$variant] [$($value)?]) { $number } else)* {
                $crate::abi::describe::UNKNOWN
            };
        });

        impl FromC for $rust {
            fn from_c(c: &u32) -> Result<Self, Status> {
                match *c {
                    $($number => Ok(or!([<$rust>::$variant] [$($value)?])),)*
                    _ => Err(BAD_ENUM.because(concat!("the number is no scaleup_", $name))),
                }
            }
        }
    )*};
}

/// A type made by `bitflags`. Each flag has its bit in C, and its constant in Rust.
///
/// ```text
/// flags! {
///     /// What is wrong.
///     "failover_alarms" for Alarms {
///         /// The paths are crossed.
///         Misconnection = 0 => STRANGER,
///     }
/// }
/// ```
macro_rules! flags {
    ($($(#[doc = $doc:literal])* $name:literal for $rust:ty {
        $($(#[doc = $flag_doc:literal])* $flag:ident = $bit:literal => $constant:ident),* $(,)?
    })*) => {$(
        impl_to_c!($rust as u32, Flags {
            name: name!($name $($doc)*),
            variants: &[$(variant!($flag = 1 << $bit, [] $($flag_doc)*)),*],
        }, |value, c| {
            $(*c |= u32::from(value.contains(<$rust>::$constant)) << $bit;)*
        });

        impl FromC for $rust {
            fn from_c(c: &u32) -> Result<Self, Status> {
                let (mut flags, mut unknown) = (Self::empty(), *c);
                $(if *c & 1 << $bit != 0 {
                    flags |= Self::$constant;
                    unknown &= !(1 << $bit);
                })*
                match unknown {
                    0 => Ok(flags),
                    _ => Err(BAD_ENUM.because(concat!("a bit is not one of scaleup_", $name))),
                }
            }
        }
    )*};
}

/// A struct that only goes to C.
///
/// ```text
/// record! {
///     /// The counters.
///     "fec_stats" for Stats {
///         /// A field of the same name.
///         codewords: u64,
///         /// Or one that is worked out.
///         pre_fec_ber: Option<f64> = |stats| stats.pre_fec_ber(),
///     }
/// }
/// ```
macro_rules! record {
    ($($(#[doc = $doc:literal])* $name:literal for $rust:ty {
        $($(#[doc = $field_doc:literal])* $field:ident: $kind:ty $(= $get:expr)?),* $(,)?
    })*) => {$(const _: () = {
        mirror!(; $($field: $kind [$($field_doc)*])*);
        impl_to_c!($rust as Mirror, Record { name: name!($name $($doc)*), fields: FIELDS }, |value, c| {
            $(<$kind as ToC>::write(
                &or!([value.$field] [$({ let get: fn(&Self) -> $kind = $get; get(value) })?]),
                &mut c.$field,
            );)*
        });
    };)*};
}

/// A struct that goes both ways. From C, its fields are set on a copy of the value after `from`. A
/// field that lies deeper has its path in brackets.
///
/// ```text
/// input! {
///     /// An MII word.
///     "pcs_word" for Word, from Word::IDLE, {
///         /// The lanes that hold control characters.
///         control: u8,
///         /// Lane 0.
///         first(octets[0]): u8,
///     }
/// }
/// ```
macro_rules! input {
    ($($(#[doc = $doc:literal])* $name:literal for $rust:ty, from $base:expr, {
        $($(#[doc = $field_doc:literal])* $field:ident $(($($path:tt)+))?: $kind:ty),* $(,)?
    })*) => {$(const _: () = {
        mirror!(; $($field: $kind [$($field_doc)*])*);
        impl_to_c!($rust as Mirror, Record { name: name!($name $($doc)*), fields: FIELDS }, |value, c| {
            $(<$kind as ToC>::write(&or!([value.$field] [$(value.$($path)+)?]), &mut c.$field);)*
        });
        impl_from_c!($rust, $base, $($field [$($($path)+)?])*);
    };)*};
}

macro_rules! impl_from_c {
    ($rust:ty, $base:expr, $($field:ident [$($($path:tt)+)?])*) => {
        impl FromC for $rust {
            #[allow(clippy::field_reassign_with_default, reason = "the base may be any expression")]
            fn from_c(c: &Mirror) -> Result<Self, Status> {
                let mut value: Self = $base;
                $(or!([value.$field] [$(value.$($path)+)?]) = FromC::from_c(&c.$field)?;)*
                Ok(value)
            }
        }
    };
}

/// A config. It is written like `input!`, and the value after `from` holds the defaults. In C it starts
/// with its size, so that a program which was built before a field was added still works.
macro_rules! settings {
    ($($(#[doc = $doc:literal])* $name:literal for $rust:ty, from $base:expr, {
        $($(#[doc = $field_doc:literal])* $field:ident $(($($path:tt)+))?: $kind:ty),* $(,)?
    })*) => {$(const _: () = {
        mirror!(size; $($field: $kind [$($field_doc)*])*);
        impl_to_c!($rust as Mirror, Settings {
            name: name!($name $($doc)*),
            fields: FIELDS,
            write_defaults: <$rust as Settings>::write_defaults,
        }, |value, c| {
            c.size = size_of::<Mirror>() as u32;
            $(<$kind as ToC>::write(&or!([value.$field] [$(value.$($path)+)?]), &mut c.$field);)*
        });
        impl_from_c!($rust, $base, $($field [$($($path)+)?])*);

        assert!(size_of::<Mirror>() > size_of::<u64>(), "`check_size` refuses so short a config");

        impl Settings for $rust {
            fn defaults() -> Self {
                $base
            }
        }
    };)*};
}

/// An enum with data, which only goes to C. There it is one struct with a `kind` and the fields of all
/// variants. Each variant lists the fields that it fills, and then the pattern that it stands for.
/// The pattern binds references.
///
/// ```text
/// tagged! {
///     /// An output.
///     "pcs_output" for Output {
///         /// Why alignment was lost.
///         loss: Loss,
///         /// Whether the BER is low again.
///         is_over: bool,
///     } match {
///         /// The lanes are aligned.
///         Aligned = 0 () <= Output::Aligned,
///         /// The search starts again.
///         AlignmentLost = 1 (loss) <= Output::AlignmentLost(loss),
///         /// A field may be worked out.
///         HighBer = 2 (is_over = !is_high) <= Output::HighBer(is_high),
///     }
/// }
/// ```
macro_rules! tagged {
    ($($(#[doc = $doc:literal])* $name:literal for $rust:ty {
        $($(#[doc = $field_doc:literal])* $field:ident: $kind:ty),* $(,)?
    } match {
        $($(#[doc = $variant_doc:literal])* $variant:ident = $number:literal
            ($($used:ident $(= $get:expr)?),*) <= $pattern:pat),* $(,)?
    })*) => {$(const _: () = {
        mirror!(kind; $($field: $kind [$($field_doc)*])*);
        impl_to_c!($rust as Mirror, Tagged {
            name: name!($name $($doc)*),
            fields: FIELDS,
            variants: &[$(variant!($variant = $number, [$($used)*] $($variant_doc)*)),*],
        }, |value, c| {
            #[allow(unreachable_patterns)]
            match value {
                $($pattern => {
                    c.kind = $number;
                    $(ToC::write(or!([$used] [$(&$get)?]), &mut c.$used);)*
                })*
                _ => c.kind = $crate::abi::describe::UNKNOWN,
            }
        });
    };)*};
}

/// `tagged!` for an enum that goes both ways. Each variant ends with `=>` and the expression that
/// builds it from its fields, which may use `?`.
macro_rules! tagged_input {
    ($($(#[doc = $doc:literal])* $name:literal for $rust:ty {
        $($(#[doc = $field_doc:literal])* $field:ident: $kind:ty),* $(,)?
    } match {
        $($(#[doc = $variant_doc:literal])* $variant:ident = $number:literal
            ($($used:ident $(= $get:expr)?),*) <= $pattern:pat => $build:expr),* $(,)?
    })*) => {$(
        tagged! {
            $(#[doc = $doc])* $name for $rust { $($(#[doc = $field_doc])* $field: $kind),* } match {
                $($(#[doc = $variant_doc])* $variant = $number ($($used $(= $get)?),*) <= $pattern),*
            }
        }

        impl FromC for $rust {
            fn from_c(c: &Self::C) -> Result<Self, Status> {
                struct Fields<'a>(&'a <$rust as ToC>::C);

                impl Fields<'_> {
                    $(fn $field(&self) -> Result<$kind, Status> {
                        FromC::from_c(&self.0.$field)
                    })*
                }

                match c.kind {
                    $($number => {
                        $(let $used = Fields(c).$used()?;)*
                        Ok($build)
                    })*
                    _ => Err(BAD_ENUM.because(concat!("the kind is no scaleup_", $name, "_kind"))),
                }
            }
        }
    )*};
}

/// A state machine, which C holds by an opaque pointer into its arena.
///
/// ```text
/// machine! {
///     /// A PCS transmitter.
///     "pcs_transmitter" for Transmitter<&'static mut [u8]>;
/// }
/// ```
macro_rules! machine {
    ($($(#[doc = $doc:literal])* $name:literal for $rust:ty;)*) => {$(
        impl Machine for $rust {
            const NAME: &'static $crate::abi::describe::Name = &name!($name $($doc)*);
        }
    )*};
}
