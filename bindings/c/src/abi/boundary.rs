//! What happens around each call: panics are stopped, and an error's details are kept.

use core::ffi::c_char;

pub use platform::last_error;

use super::status::{OK, Status};

/// Runs a function's body. After a panic it calls `poison`.
#[inline(always)]
pub(crate) fn guard(run: impl FnOnce() -> Result<(), Status>, poison: impl FnOnce()) -> Status {
    platform::catch(run, poison).err().unwrap_or(OK)
}

fn message(status: Status) -> &'static str {
    status.info().map_or("an unknown status\0", |status| status.message)
}

#[unsafe(no_mangle)]
extern "C" fn scaleup_status_message(status: Status) -> *const c_char {
    message(status).as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn scaleup_last_error() -> *const c_char {
    last_error()
}

#[unsafe(no_mangle)]
extern "C" fn scaleup_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(feature = "std")]
mod platform {
    use core::cell::Cell;
    use core::ffi::c_char;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use crate::abi::details::{ARE_FRESH, DETAILS};
    use crate::abi::status::{NONE, PANIC, Status};

    thread_local! {
        /// The last error, if it came with none.
        static BARE: Cell<Option<Status>> = const { Cell::new(None) };
    }

    /// What went wrong in this thread's last call that failed. It lasts until the next one.
    pub fn last_error() -> *const c_char {
        match BARE.get() {
            Some(status) => super::message(status).as_ptr().cast(),
            None => DETAILS.with(|details| details.as_ptr().cast_const().cast()),
        }
    }

    #[inline(always)]
    pub fn catch(
        run: impl FnOnce() -> Result<(), Status>,
        poison: impl FnOnce(),
    ) -> Result<(), Status> {
        let result = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            poison();
            Err(PANIC)
        });
        if let Err(status) = result
            && status != NONE
        {
            return Err(note_error(status));
        }
        result
    }

    #[cold]
    #[inline(never)]
    fn note_error(status: Status) -> Status {
        BARE.set((!ARE_FRESH.replace(false)).then_some(status));
        status
    }
}

#[cfg(not(feature = "std"))]
mod platform {
    use core::ffi::c_char;

    use crate::abi::status::Status;

    /// Firmware keeps no details.
    pub fn last_error() -> *const c_char {
        c"".as_ptr()
    }

    #[inline(always)]
    pub fn catch(run: impl FnOnce() -> Result<(), Status>, _: impl FnOnce()) -> Result<(), Status> {
        run()
    }

    unsafe extern "C" {
        /// The firmware defines it.
        safe fn scaleup_panic();
    }

    /// Nothing can unwind here, so a panic ends in the firmware's hook.
    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
        loop {
            scaleup_panic();
        }
    }
}
