//! The names, units and formats of VDM monitors (8.22, and C-CMIS for types from 128).

use core::fmt;

use super::{ber, f16};
use crate::{Missing, Reading};

/// What a VDM monitor measures. The constants are the types most asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct VdmType(pub u8);

/// How a register holds a value. The numbers are counts in one unit.
#[derive(Clone, Copy)]
enum Format {
    Unsigned(f32),
    Signed(f32),
    Float,
}

impl VdmType {
    /// The signal-to-noise ratio from the fibre, in dB.
    pub const MEDIA_SNR: Self = Self(5);
    /// The pre-FEC BER from the fibre, averaged since the last freeze.
    pub const MEDIA_BER_AVERAGE: Self = Self(13);
    /// The pre-FEC BER from the fibre, now.
    pub const MEDIA_BER: Self = Self(15);
    /// Chromatic dispersion on a short link, in ps/nm.
    pub const DISPERSION: Self = Self(134);
    /// Differential group delay, in ps.
    pub const DGD: Self = Self(136);
    /// The optical signal-to-noise ratio, in dB.
    pub const OSNR: Self = Self(139);

    /// Its unit, which is empty for a ratio or a count, or `None` if the type is not known.
    pub fn unit(self) -> Option<&'static str> {
        self.describe().map(|(_, unit, _)| unit)
    }

    /// Whether it sums up an interval, and so is read only while the module is frozen.
    pub const fn is_statistic(self) -> bool {
        matches!(self.0, 9..=14 | 17..=22 | 25..=32)
    }

    pub(crate) fn scale(self, raw: u16) -> f32 {
        match self.describe().map_or(Format::Unsigned(1.0), |(.., format)| format) {
            Format::Unsigned(counts) => f32::from(raw) / counts,
            Format::Signed(counts) => f32::from(raw.cast_signed()) / counts,
            Format::Float => f16(raw),
        }
    }

    /// Each type has a value that stands for no valid sample (CMIS 5.4, Table 7-8).
    pub(super) fn sample(self, raw: u16) -> Reading<f32> {
        let is_signed = matches!(self.describe(), Some((.., Format::Signed(_))));
        let is_no_sample = match self.0 {
            9..=16 => return ber(raw),
            1 | 17..=34 => raw == u16::MAX,
            5..=8 | 77..=83 | 139 | 140 | 147 | 151 => raw == 0,
            _ => is_signed && raw == 0x8000,
        };
        if is_no_sample { Err(Missing::Invalid) } else { Ok(self.scale(raw)) }
    }

    fn describe(self) -> Option<(&'static str, &'static str, Format)> {
        use Format::{Float, Signed, Unsigned};
        Some(match self.0 {
            1 => ("laser age", "%", Unsigned(1.0)),
            2 => ("TEC current", "%", Signed(327.67)),
            3 => ("laser frequency error", "MHz", Signed(0.1)),
            4 => ("laser temperature", "°C", Signed(256.0)),
            5 | 6 => ("SNR", "dB", Unsigned(256.0)),
            7 | 8 => ("PAM4 level transition", "dB", Unsigned(256.0)),
            9..=16 => ("pre-FEC BER", "", Float),
            17..=26 => ("errored frames", "", Float),
            27..=34 => ("worst FEC symbol errors", "", Unsigned(1.0)),
            77 => ("2.6 V supply", "V", Unsigned(1e4)),
            78 => ("1.8 V supply", "V", Unsigned(1e4)),
            79 => ("1.2 V supply", "V", Unsigned(1e4)),
            80 => ("0.9 V supply", "V", Unsigned(1e4)),
            81 => ("0.7 V supply A", "V", Unsigned(1e4)),
            82 => ("0.7 V supply B", "V", Unsigned(1e4)),
            83 => ("12 V supply", "V", Unsigned(4e3)),
            84 => ("external laser power", "dBm", Signed(100.0)),
            128 => ("modulator bias XI", "%", Unsigned(655.35)),
            129 => ("modulator bias XQ", "%", Unsigned(655.35)),
            130 => ("modulator bias YI", "%", Unsigned(655.35)),
            131 => ("modulator bias YQ", "%", Unsigned(655.35)),
            132 => ("modulator bias X phase", "%", Unsigned(655.35)),
            133 => ("modulator bias Y phase", "%", Unsigned(655.35)),
            134 => ("dispersion, short link", "ps/nm", Signed(1.0)),
            135 => ("dispersion, long link", "ps/nm", Signed(0.05)),
            136 => ("DGD", "ps", Unsigned(100.0)),
            137 => ("SOPMD, fine", "ps²", Unsigned(100.0)),
            138 => ("PDL", "dB", Unsigned(10.0)),
            139 => ("OSNR", "dB", Unsigned(10.0)),
            140 => ("eSNR", "dB", Unsigned(10.0)),
            141 => ("carrier frequency offset", "MHz", Signed(1.0)),
            142 => ("EVM", "%", Unsigned(655.35)),
            143 => ("Tx power", "dBm", Signed(100.0)),
            144 => ("Rx total power", "dBm", Signed(100.0)),
            145 => ("Rx signal power", "dBm", Signed(100.0)),
            146 => ("SOP rate of change", "krad/s", Unsigned(1.0)),
            147 => ("MER", "dB", Unsigned(10.0)),
            148 => ("clock recovery loop", "%", Signed(327.67)),
            149 => ("SOPMD, coarse", "ps²", Unsigned(1.0)),
            150 => ("SNR margin", "dB", Signed(10.0)),
            151 => ("Q factor", "dB", Unsigned(10.0)),
            152 => ("Q margin", "dB", Signed(10.0)),
            _ => return None,
        })
    }
}

/// Such as `media pre-FEC BER, average`, or `type 100` if it is not known.
impl fmt::Display for VdmType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((name, ..)) = self.describe() else { return write!(f, "type {}", self.0) };
        let side = match self.0 {
            5..=34 if self.0 % 2 == 1 => "media ",
            5..=34 => "host ",
            _ => "",
        };
        let statistic = match self.0 {
            9 | 10 | 17 | 18 | 27 | 28 => ", least",
            11 | 12 | 19 | 20 | 29 | 30 => ", most",
            13 | 14 | 21 | 22 | 31 | 32 => ", average",
            25 | 26 => ", total",
            _ => "",
        };
        write!(f, "{side}{name}{statistic}")
    }
}
