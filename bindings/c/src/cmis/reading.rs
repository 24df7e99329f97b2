//! Values that may be missing, and monitors.

use cmis::{Alarms, Limits, Missing, Reading};

use crate::abi::prelude::*;

/// `record!` for a struct that has readings, which come in a second block. Each becomes an optional
/// field. The reasons go in one more field, `missing`, whose type is named after the `with`.
macro_rules! readings {
    ($($(#[doc = $doc:literal])* $name:literal with $why_name:literal for $rust:ty {
        $($(#[doc = $plain_doc:literal])* $plain:ident: $plain_kind:ty $(= $plain_get:expr)?,)*
    } and {
        $($(#[doc = $field_doc:literal])* $field:ident: $kind:ty $(= $get:expr)?,)*
    })*) => {$(const _: () = {
        pub struct Reasons {
            $($field: Option<cmis::Missing>,)*
        }

        record! {
            /// Why each field of the same name has no value. A field here is not set if the value
            /// is present.
            $why_name for Reasons {
                $(
                    /// Why the field has no value.
                    $field: Option<cmis::Missing>,
                )*
            }

            $(#[doc = $doc])*
            $name for $rust {
                $($(#[doc = $plain_doc])* $plain: $plain_kind $(= $plain_get)?,)*
                $(
                    $(#[doc = $field_doc])*
                    $field: Option<$kind> = |whole| reading!(whole.$field: $kind $(= $get)?).ok(),
                )*
                /// Why values are missing.
                missing: Reasons = |whole| Reasons {
                    $($field: reading!(whole.$field: $kind $(= $get)?).err(),)*
                },
            }
        }
    };)*};
}

macro_rules! reading {
    ($whole:ident.$field:ident: $kind:ty) => {
        $whole.$field
    };
    ($whole:ident.$field:ident: $kind:ty = $get:expr) => {{
        let get: fn(&Self) -> cmis::Reading<$kind> = $get;
        get($whole)
    }};
}

/// A monitor of any unit, in plain numbers.
pub struct Monitor {
    value: Reading<f32>,
    limits: Reading<Limits<f32>>,
    flags: Reading<Alarms>,
    exceeded: Alarms,
}

impl Monitor {
    pub fn of<T: Copy + PartialOrd>(monitor: cmis::Monitor<T>, number: fn(T) -> f32) -> Self {
        let limits = monitor.limits.map(|limits| Limits {
            high_alarm: limits.high_alarm.map(number),
            low_alarm: limits.low_alarm.map(number),
            high_warning: limits.high_warning.map(number),
            low_warning: limits.low_warning.map(number),
        });
        let value = monitor.value.map(number);
        Self { value, limits, flags: monitor.flags, exceeded: monitor.exceeded() }
    }
}

choice! {
    /// Why there is no value. Loss of light is not a missing value: it reads as a power of zero.
    "cmis_missing" for Missing {
        /// The cage is empty, or what is in it does not answer.
        NoModule = 0,
        /// The module does not support the value, or has not set it.
        NotSupported = 1,
        /// The value's bytes are not in the dump, or have not been read.
        NotCaptured = 2,
        /// The value's bytes are invalid, or the module says that it has no sample.
        Invalid = 3,
    }
}

flags! {
    /// The thresholds of a monitor that have been crossed.
    "cmis_alarms" for Alarms {
        /// Above the high alarm.
        HighAlarm = 0 => HIGH_ALARM,
        /// Below the low alarm.
        LowAlarm = 1 => LOW_ALARM,
        /// Above the high warning.
        HighWarning = 2 => HIGH_WARNING,
        /// Below the low warning.
        LowWarning = 3 => LOW_WARNING,
    }
}

record! {
    /// A monitor's thresholds, in its own unit. The module may leave any of them unset.
    "cmis_limits" for Limits<f32> {
        /// The high alarm.
        high_alarm: Option<f32>,
        /// The low alarm.
        low_alarm: Option<f32>,
        /// The high warning.
        high_warning: Option<f32>,
        /// The low warning.
        low_warning: Option<f32>,
    }
}

readings! {
    /// One measured quantity. The field that holds it names its unit.
    "cmis_monitor" with "cmis_monitor_missing" for Monitor {
        /// The limits that the value is past now.
        exceeded: Alarms,
    } and {
        /// The measured value.
        value: f32,
        /// The module's own thresholds for this quantity.
        limits: Limits<f32>,
        /// The limits for which the module has raised a flag.
        flags: Alarms,
    }
}
