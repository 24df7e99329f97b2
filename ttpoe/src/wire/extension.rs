//! What two endpoints of this crate add to the protocol, in places that other peers ignore.

/// 48 bits that name one end of one connection, or, combined, the connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Tag(u64);

impl Tag {
    /// Keeps the low 48 bits.
    pub const fn new(bits: u64) -> Self {
        Self(bits & 0xFFFF_FFFF_FFFF)
    }

    /// The tag as a number.
    pub const fn get(self) -> u64 {
        self.0
    }

    /// The tag of the connection whose ends offered these two nonces.
    pub const fn combine(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    pub(super) const fn from_bytes([a, b, c, d, e, f]: [u8; 6]) -> Self {
        Self(u64::from_be_bytes([0, 0, a, b, c, d, e, f]))
    }

    pub(super) const fn to_bytes(self) -> [u8; 6] {
        let [_, _, bytes @ ..] = self.0.to_be_bytes();
        bytes
    }
}

#[cfg(feature = "arbitrary")]
impl arbitrary::Arbitrary<'_> for Tag {
    fn arbitrary(input: &mut arbitrary::Unstructured<'_>) -> arbitrary::Result<Self> {
        input.arbitrary().map(Self::from_bytes)
    }
}

/// The payload of an OPEN or OPEN_ACK that offers the extensions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Offer {
    /// The sender's half of the connection's tag, fresh for each connection.
    pub nonce: Tag,
    /// Whether it offers selective replay.
    pub selective_replay: bool,
}

impl Offer {
    const MAGIC: [u8; 4] = *b"TTPX";
    const SELECTIVE_REPLAY: u8 = 1;

    /// An offer with this nonce, and no further features.
    pub const fn new(nonce: Tag) -> Self {
        Self { nonce, selective_replay: false }
    }

    /// Reads an offer, ignoring unknown feature bits and anything after them.
    pub fn parse(payload: &[u8]) -> Option<Self> {
        let &[nonce @ .., _, features] = payload.strip_prefix(&Self::MAGIC)?.first_chunk::<8>()?;
        let selective_replay = features & Self::SELECTIVE_REPLAY != 0;
        Some(Self { nonce: Tag::from_bytes(nonce), selective_replay })
    }

    /// The offer as a payload.
    pub fn to_bytes(self) -> [u8; 12] {
        let mut bytes = [0; 12];
        bytes[..4].copy_from_slice(&Self::MAGIC);
        bytes[4..10].copy_from_slice(&self.nonce.to_bytes());
        bytes[11] = u8::from(self.selective_replay) * Self::SELECTIVE_REPLAY;
        bytes
    }
}

/// The payload of a tagged CLOSE or CLOSE_ACK: why the link closes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum CloseNotice {
    /// The application has sent all that it had.
    Finished = 1,
    /// The link carried nothing for too long.
    Idle = 2,
    /// The link's place in the table is needed.
    Evicted = 3,
    /// The link is already gone, whatever was undelivered.
    Aborted = 4,
}

impl CloseNotice {
    /// Reads a notice. Padding and unknown values are `None`.
    pub fn parse(payload: &[u8]) -> Option<Self> {
        let code = *payload.first()?;
        [Self::Finished, Self::Idle, Self::Evicted, Self::Aborted]
            .into_iter()
            .find(|&notice| notice as u8 == code)
    }

    /// The notice as a payload.
    pub const fn to_bytes(self) -> [u8; 4] {
        [self as u8, 0, 0, 0]
    }
}
