//! Setting what the module measures. A reading past one of its limits raises that flag, for as long
//! as it lasts.

use super::Emulator;
use crate::map::{self, Bit, Quantity};
use crate::paged::VdmType;
use crate::{Celsius, LaneFlags, Milliamps, Missing, Page, Power, Spec, Volts};

/// Each takes the nearest value that the register can hold, and does nothing if the module lacks
/// it.
impl Emulator {
    /// Sets its temperature.
    pub fn set_temperature(&mut self, temperature: Celsius) {
        self.set(Quantity::Temperature, 0, temperature.0);
    }

    /// Sets its supply voltage.
    pub fn set_voltage(&mut self, voltage: Volts) {
        self.set(Quantity::Voltage, 0, voltage.0);
    }

    /// Sets a lane's bias current.
    pub fn set_tx_bias(&mut self, lane: usize, bias: Milliamps) {
        self.set(Quantity::Bias, lane, bias.0);
    }

    /// Sets a lane's transmitted power.
    pub fn set_tx_power(&mut self, lane: usize, power: Power) {
        self.set(Quantity::TxPower, lane, power.mw());
    }

    /// Sets a lane's received power. For a cut fibre, set [`LaneFlags::RX_LOS`] too.
    pub fn set_rx_power(&mut self, lane: usize, power: Power) {
        self.set(Quantity::RxPower, lane, power.mw());
    }

    /// Sets the faults that a lane has from now on, such as [`LaneFlags::RX_LOS`].
    pub fn set_lane_faults(&mut self, lane: usize, faults: LaneFlags) {
        if self.module().lane(lane).flags.is_ok() {
            map::lane_flags(self.spec, lane)
                .for_each(|(flag, bit)| self.set_condition(bit, faults.contains(flag)));
        }
    }

    /// Sets the VDM monitors of a type on a lane, or with `None` those of the whole module.
    pub fn set_vdm(&mut self, kind: VdmType, lane: Option<usize>, value: f32) {
        let all = self.module().cmis().and_then(|cmis| cmis.vdm().ok()).into_iter().flatten();
        let chosen =
            alloc::vec::Vec::from_iter(all.filter(|one| (one.kind, one.lane) == (kind, lane)));
        let raw = nearest(value, |raw| kind.scale(raw));
        for mut one in chosen {
            let page = |number| Page::Upper { bank: one.bank, number };
            self.image.set(page(0x24 + one.group), 128 + 2 * one.slot, &raw.to_be_bytes());
            one.monitor.value = Ok(kind.scale(raw));
            for limit in 0..4 {
                let bit = (
                    (page(0x2c), 128 + 32 * one.group + one.slot / 2),
                    1 << (one.slot % 2 * 4 + limit),
                );
                self.set_condition(bit, one.monitor.exceeded().bits() >> limit & 1 == 1);
            }
        }
    }

    fn set(&mut self, quantity: Quantity, lane: usize, value: f32) {
        let module = self.module();
        if module
            .monitor(quantity, lane, |value| value)
            .value
            .is_err_and(|it| it != Missing::Invalid)
        {
            return;
        }
        // Halving the range inverts any rising calibration. Flipping the top bit orders signed
        // values.
        let raw =
            |rank: u32| rank as u16 ^ if quantity == Quantity::Temperature { 0x8000 } else { 0 };
        let scaled = |rank| module.scale(quantity, raw(rank)).unwrap_or(f32::MAX);
        let below = (0..16).rev().fold(0, |rank, bit| {
            if scaled(rank | 1 << bit) <= value { rank | 1 << bit } else { rank }
        });
        let above = (below + 1).min(0xffff);
        let rank = if scaled(above) - value < value - scaled(below) { above } else { below };

        let (page, offset) = quantity.value(self.spec, lane);
        self.image.set(page, offset, &raw(rank).to_be_bytes());
        let exceeded = self.module().monitor(quantity, lane, |value| value).exceeded();
        (0..4).for_each(|limit| {
            self.set_condition(
                quantity.alarm(self.spec, lane, limit),
                exceeded.bits() >> limit & 1 == 1,
            )
        });
    }

    fn set_condition(&mut self, (place, mask): Bit, holds: bool) {
        let conditions = self.conditions.entry(place).or_default();
        *conditions = if holds { *conditions | mask } else { *conditions & !mask };
        let kept = if self.spec == Spec::Sff8472 { !mask } else { u8::MAX };
        let raised = *conditions;
        self.put(place, self.get(place) & kept | raised);
    }
}

/// VDM's floating-point format has no order, so every register value is tried.
fn nearest(value: f32, scale: impl Fn(u16) -> f32) -> u16 {
    (0..u16::MAX)
        .min_by(|&a, &b| (scale(a) - value).abs().total_cmp(&(scale(b) - value).abs()))
        .unwrap_or(0)
}
