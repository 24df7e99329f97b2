use core::fmt;

/// A node's 24-bit address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct NodeId(u32);

impl NodeId {
    /// The highest node ID.
    pub const MAX: Self = Self(0xFF_FFFF);

    /// Returns `None` if `id` does not fit 24 bits. `NodeId::from` takes any `u16`.
    pub const fn new(id: u32) -> Option<Self> {
        if id <= Self::MAX.0 { Some(Self(id)) } else { None }
    }

    /// The ID as a number.
    pub const fn get(self) -> u32 {
        self.0
    }

    pub(crate) const fn from_low_bits(bits: u32) -> Self {
        Self(bits & Self::MAX.0)
    }

    pub(super) const fn from_bytes([a, b, c]: [u8; 3]) -> Self {
        Self(u32::from_be_bytes([0, a, b, c]))
    }

    pub(super) const fn to_bytes(self) -> [u8; 3] {
        let [_, a, b, c] = self.0.to_be_bytes();
        [a, b, c]
    }
}

impl From<u16> for NodeId {
    fn from(id: u16) -> Self {
        Self(id.into())
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(feature = "arbitrary")]
impl arbitrary::Arbitrary<'_> for NodeId {
    fn arbitrary(input: &mut arbitrary::Unstructured<'_>) -> arbitrary::Result<Self> {
        input.arbitrary().map(Self::from_bytes)
    }
}

/// An Ethernet address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MacAddress(pub [u8; 6]);

impl MacAddress {
    /// The multicast group to which gateways send their adverts.
    pub const GATEWAY_ADVERTS: Self = Self([0x9B, 0xED, 0x5C, 0xFF, 0xFF, 0xFF]);

    /// The address of `node` in the raw Ethernet form: `98:ed:5c`, then its ID.
    pub const fn of(node: NodeId) -> Self {
        let [a, b, c] = node.to_bytes();
        Self([0x98, 0xED, 0x5C, a, b, c])
    }

    /// The node that the last three bytes name.
    pub const fn node(self) -> NodeId {
        let [.., a, b, c] = self.0;
        NodeId::from_bytes([a, b, c])
    }
}

impl fmt::Display for MacAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d, e, g] = self.0;
        write!(f, "{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}:{g:02x}")
    }
}
