//! The receive window that an ACK can state.

use core::num::NonZeroU8;

/// How many more payloads a receiver has room for, as TCP's receive window. On the wire it is a
/// floating-point number of seven bits, so it is rounded down by up to an eighth.
///
/// It is never zero. A sender may always have one payload in flight, so it needs no timer of its own
/// to learn that the window has opened.
///
/// ```
/// use ttpoe::wire::ReceiveWindow;
///
/// let payloads = [0, 15, 1000, 1_000_000].map(|room| ReceiveWindow::at_most(room).payloads());
/// assert_eq!(payloads, [1, 15, 960, 61_440]);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[doc(alias = "rwnd")]
pub struct ReceiveWindow(NonZeroU8);

impl ReceiveWindow {
    /// The largest window that is no more than `room`, or else one payload.
    #[inline]
    pub fn at_most(room: u32) -> Self {
        let room = room.clamp(1, u16::MAX.into());
        let exponent = room.ilog2();
        let mantissa = (room << 3 >> exponent) & 7;
        Self(NonZeroU8::new((exponent << 3 | mantissa) as u8).unwrap_or(NonZeroU8::MIN))
    }

    /// The window in payloads.
    #[inline]
    pub fn payloads(self) -> u32 {
        let code = u32::from(self.0.get());
        (8 + (code & 7)) << (code >> 3) >> 3
    }

    /// Reads the upper seven bits of a byte, in which zero states no window.
    #[inline]
    pub(crate) fn from_byte(byte: u8) -> Option<Self> {
        NonZeroU8::new(byte >> 1).map(Self)
    }

    #[inline]
    pub(crate) fn to_byte(window: Option<Self>) -> u8 {
        window.map_or(0, |window| window.0.get() << 1)
    }
}

#[cfg(feature = "arbitrary")]
impl arbitrary::Arbitrary<'_> for ReceiveWindow {
    fn arbitrary(input: &mut arbitrary::Unstructured<'_>) -> arbitrary::Result<Self> {
        input.arbitrary::<u16>().map(|room| Self::at_most(room.into()))
    }
}
