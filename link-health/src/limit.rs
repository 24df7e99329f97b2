//! Which pre-FEC BER defeats a link's FEC.

/// That of KP4, the code of direct-detect Ethernet.
pub(crate) const KP4: f32 = 2.4e-4;
/// That of oFEC, the code of OpenZR+ and 800ZR.
pub(crate) const OFEC: f32 = 2e-2;

/// The limit that holds for one link.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct FecLimit {
    pub ber: f32,
    /// Near such a limit, a decibel of margin is a far smaller share of a decade of BER.
    pub is_coherent: bool,
}

impl FecLimit {
    /// The module's own comes first. One that was configured is the next best, and the default is KP4's
    /// only because most links have that code.
    pub const fn choose(
        own: Option<f32>,
        is_coherent: bool,
        [configured, coherent]: [f32; 2],
    ) -> Self {
        let ber = match own {
            Some(ber @ 1e-11..=0.5) => ber,
            _ if is_coherent && configured == KP4 => coherent,
            _ => configured,
        };
        Self { ber, is_coherent: is_coherent && ber >= 1e-2 }
    }
}
