/// How much each term counts. They are at least 0 and sum to 1, and are rescaled over the terms
/// whose inputs are present.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Weights {
    /// Eye closure.
    pub tdec: f32,
    /// Polarisation-mode dispersion.
    pub pmd: f32,
    /// OSNR lost since the baseline.
    pub osnr: f32,
    /// The bias's distance from its baseline.
    pub bias: f32,
    /// The standard deviation of receive power.
    pub power: f32,
    /// Chromatic dispersion.
    pub dispersion: f32,
}

impl Weights {
    /// TDEC 0.30, PMD 0.25, OSNR 0.20, bias 0.15, power 0.10, and no dispersion.
    pub const DEFAULT: Self =
        Self { tdec: 0.30, pmd: 0.25, osnr: 0.20, bias: 0.15, power: 0.10, dispersion: 0.0 };
    /// For short fibres: TDEC 0.25, PMD 0.10, OSNR 0.15, bias 0.25, power 0.20, dispersion 0.05.
    pub const IN_RACK: Self =
        Self { tdec: 0.25, pmd: 0.10, osnr: 0.15, bias: 0.25, power: 0.20, dispersion: 0.05 };
    /// For 80 km: TDEC 0.05, PMD 0.10, OSNR 0.35, bias 0.05, power 0.05, dispersion 0.40.
    pub const REACH_80_KM: Self =
        Self { tdec: 0.05, pmd: 0.10, osnr: 0.35, bias: 0.05, power: 0.05, dispersion: 0.40 };
    /// The defaults, with bias 0.05 and power 0.20.
    pub const LIQUID_COOLED: Self = Self { bias: 0.05, power: 0.20, ..Self::DEFAULT };

    pub(super) const fn are_valid(self) -> bool {
        let Self { tdec, pmd, osnr, bias, power, dispersion } = self;
        let least = tdec.min(pmd).min(osnr).min(bias).min(power).min(dispersion);
        least >= 0.0 && (tdec + pmd + osnr + bias + power + dispersion - 1.0).abs() < 1e-3
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self::DEFAULT
    }
}
