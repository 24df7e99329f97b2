//! Tracing of state transitions.

/// Logs at the debug level, to `log` or `defmt` by feature, and to nothing by default. The format
/// string may use only `{}` and `{:?}`, which both understand.
macro_rules! trace {
    ($format:literal $(, $argument:expr)* $(,)?) => {{
        #[cfg(feature = "log")]
        log::debug!($format $(, $argument)*);
        #[cfg(feature = "defmt")]
        defmt::debug!($format $(, $argument)*);
        #[cfg(not(any(feature = "log", feature = "defmt")))]
        if false {
            $(let _ = &$argument;)*
        }
    }};
}

pub(crate) use trace;
