//! The module emulator.

use cmis::emulator::{self, Behaviour, Nack, Rule, Violation};
use cmis::paged::VdmType;
use cmis::{Celsius, LaneFlags, Milliamps, Page, Power, Volts};

use super::CMIS_BUS_NACK;
use super::heap::Owned;
use super::memory::{Snapshot, checked_range};
use crate::abi::prelude::*;

type Emulator = Owned<emulator::Emulator>;

failures! {
    Nack { Nack => CMIS_BUS_NACK }
}

machine! {
    /// An emulated module of any of the three standards. It holds heap memory until it is released.
    "cmis_emulator" for Emulator;
}

choice! {
    /// A rule that a host must keep. Each constant describes the violation.
    "cmis_rule" for Rule {
        /// The host accessed the module within the hold-off time after a write or a change of page.
        /// The access was not acknowledged.
        HoldOff = 0,
        /// The host read or wrote more bytes than the module allows.
        TooLong = 1,
        /// An access ran past the end of a page.
        Wraps = 2,
        /// The host read a changing multi-byte value in parts, or together with other bytes.
        TornValue = 3,
        /// The host wrote the bank without the page.
        BankAlone = 4,
        /// The host selected a page of a flat module, or a page that is not advertised.
        UnadvertisedPage = 5,
        /// The host wrote a register that cannot be written.
        ReadOnly = 6,
        /// The host read a statistic without a freeze.
        NotFrozen = 7,
        /// The host read a monitor or froze VDM while it knew a data path to be in DPInit.
        DuringInit = 8,
        /// The host wrote a trigger together with other bytes.
        TriggerNotAlone = 9,
        /// The host started a command while another was running.
        CommandWhileBusy = 10,
        /// The host changed a laser's channel while a data path was up.
        TunedWhileUp = 11,
    }
}

record! {
    /// A violation of a rule.
    "cmis_violation" for Violation {
        /// The rule.
        rule: Rule,
        /// When the rule was broken.
        time: Duration,
        /// The page in which the transaction began.
        page: Page,
        /// The offset at which the transaction began.
        offset: u8,
    }
}

functions! {
    //! The emulator, for hosted systems only. It answers transactions, clears flags when they are
    //! read, runs CMIS's state machines, takes commands and firmware, and records each violation of
    //! the bus's rules. It is a model of the standards, and of no real module. A function that sets
    //! a monitor takes the nearest value that the register can hold, and does nothing if the module
    //! lacks it.

    /// Builds an emulator from a copy of `dump`, in an arena of SCALEUP_CMIS_EMULATOR_ARENA_LEN
    /// bytes. The module stays in the dump's states until it is reset or its controls are written.
    /// It has only the pages that are in the dump. Release the emulator after use.
    fn scaleup_cmis_emulator_init(
        arena[len]: Memory,
        dump: Const<Snapshot>,
        behaviour: Ref<Behaviour>,
        emulator: New<Emulator>,
    ) {
        Emulator::build(emulator, arena, || {
            let mut emulator = emulator::Emulator::new(dump)?;
            emulator.behaviour = behaviour;
            Ok(emulator)
        })?;
    }

    /// Frees the emulator's heap memory. A second release is harmless. Any other call after a
    /// release gives SCALEUP_BAD_HANDLE.
    fn scaleup_cmis_emulator_release(emulator: Mut<Emulator>) {
        emulator.release();
    }

    /// Makes one I2C transaction. `write` is the register's offset and any data, and `read` is then
    /// filled from that offset. It gives SCALEUP_CMIS_BUS_NACK if the module is absent, booting,
    /// busy, set to NACK or not at that address, and if there is no offset.
    fn scaleup_cmis_emulator_transact(
        emulator: Mut<Emulator>,
        now: In<Duration>,
        address: In<u8>,
        write[write_len]: Slice<u8>,
        read[read_len]: SliceMut<u8>,
    ) {
        emulator.get_mut()?.transact(now, address, write, read)?;
    }

    /// Runs the emulator up to `now`, and says whether the interrupt pin is asserted. The pin is
    /// asserted if any flag is set, because masks are not modelled.
    fn scaleup_cmis_emulator_interrupt(emulator: Mut<Emulator>, now: In<Duration>, is_asserted: Out<bool>) {
        is_asserted.set(&emulator.get_mut()?.interrupt(now));
    }

    /// Resets the module, or plugs it in. The module does not answer during its boot time, and then
    /// starts again from its initial state.
    fn scaleup_cmis_emulator_reset(emulator: Mut<Emulator>, now: In<Duration>) {
        emulator.get_mut()?.reset(now);
    }

    /// Removes the module from its cage.
    fn scaleup_cmis_emulator_remove(emulator: Mut<Emulator>) {
        emulator.get_mut()?.remove();
    }

    /// Puts a CMIS module in its fault state with this cause, until it is reset.
    fn scaleup_cmis_emulator_fail(emulator: Mut<Emulator>, cause: In<u8>) {
        emulator.get_mut()?.fail(cause);
    }

    /// Gives the emulator's current behaviour. Pass `sizeof *behaviour` as `size`.
    fn scaleup_cmis_emulator_behaviour(emulator: Const<Emulator>, behaviour[size]: Defaults<Behaviour>) {
        behaviour.set(&emulator.get()?.behaviour);
    }

    /// Changes the emulator's behaviour.
    fn scaleup_cmis_emulator_set_behaviour(emulator: Mut<Emulator>, behaviour: Ref<Behaviour>) {
        emulator.get_mut()?.behaviour = behaviour;
    }

    /// Copies the emulator's memory into `module`. The copy bypasses the bus, so no flag is
    /// cleared.
    fn scaleup_cmis_emulator_snapshot(emulator: Mut<Emulator>, module: Mut<Snapshot>) {
        let emulator = emulator.get_mut()?;
        module.load_image(emulator.image_mut())?;
        module.spec = Some(emulator.module().spec());
    }

    /// Writes directly to the emulator's memory, bypassing the bus.
    fn scaleup_cmis_emulator_set_bytes(
        emulator: Mut<Emulator>,
        page: In<Page>,
        offset: In<u8>,
        bytes[len]: Slice<u8>,
    ) {
        checked_range(page, offset, bytes.len())?;
        emulator.get_mut()?.image_mut().set(page, offset, bytes);
    }

    /// Makes the module show these bytes, such as thresholds, once a data path has been initialised
    /// with an application. With application 0, the module shows them after a reset.
    fn scaleup_cmis_emulator_set_limits_for(
        emulator: Mut<Emulator>,
        application: In<u8>,
        page: In<Page>,
        offset: In<u8>,
        bytes[len]: Slice<u8>,
    ) {
        checked_range(page, offset, bytes.len())?;
        let application = Some(application).filter(|&number| number != 0);
        emulator.get_mut()?.set_limits_for(application, page, offset, bytes);
    }

    /// Sets the module's temperature.
    fn scaleup_cmis_emulator_set_temperature(emulator: Mut<Emulator>, celsius: In<f32>) {
        emulator.get_mut()?.set_temperature(Celsius(celsius));
    }

    /// Sets the module's supply voltage.
    fn scaleup_cmis_emulator_set_voltage(emulator: Mut<Emulator>, volts: In<f32>) {
        emulator.get_mut()?.set_voltage(Volts(volts));
    }

    /// Sets a lane's bias current.
    fn scaleup_cmis_emulator_set_tx_bias(emulator: Mut<Emulator>, lane: In<usize>, ma: In<f32>) {
        emulator.get_mut()?.set_tx_bias(lane, Milliamps(ma));
    }

    /// Sets a lane's transmitted power.
    fn scaleup_cmis_emulator_set_tx_power(emulator: Mut<Emulator>, lane: In<usize>, mw: In<f32>) {
        emulator.get_mut()?.set_tx_power(lane, Power::from_mw(mw));
    }

    /// Sets a lane's received power. For a cut fibre, set the fault RX_LOS too.
    fn scaleup_cmis_emulator_set_rx_power(emulator: Mut<Emulator>, lane: In<usize>, mw: In<f32>) {
        emulator.get_mut()?.set_rx_power(lane, Power::from_mw(mw));
    }

    /// Sets the faults that a lane has from now on.
    fn scaleup_cmis_emulator_set_lane_faults(emulator: Mut<Emulator>, lane: In<usize>, faults: In<LaneFlags>) {
        emulator.get_mut()?.set_lane_faults(lane, faults);
    }

    /// Sets the VDM monitors of a type on a lane or, if `lane` is not set, those of the whole module.
    fn scaleup_cmis_emulator_set_vdm(
        emulator: Mut<Emulator>,
        kind: In<u8>,
        lane: Ref<Option<usize>>,
        value: In<f32>,
    ) {
        emulator.get_mut()?.set_vdm(VdmType(kind), lane, value);
    }

    /// Gives one of the first thousand violations of the rules. Count `index` up from 0 until the
    /// call gives SCALEUP_NONE.
    fn scaleup_cmis_emulator_violation(emulator: Const<Emulator>, index: In<usize>, violation: Out<Violation>) or NONE {
        violation.set(emulator.get()?.violations().get(index).ok_or(NONE)?);
    }

    /// Gives one of the first 100,000 CDB commands that the module received, oldest first.
    fn scaleup_cmis_emulator_command(emulator: Const<Emulator>, index: In<usize>, command: Out<u16>) or NONE {
        command.set(emulator.get()?.commands().get(index).ok_or(NONE)?);
    }

    /// Lends the running firmware image. The initial image, which the dump describes, has no bytes.
    fn scaleup_cmis_emulator_running_firmware(emulator: Const<Emulator>, image: Out<Bytes>) or NONE {
        image.set(&Bytes::of(emulator.get()?.running_firmware().ok_or(NONE)?));
    }

    /// Lends the image that would run after a reset, unless that has been erased.
    fn scaleup_cmis_emulator_committed_firmware(emulator: Const<Emulator>, image: Out<Bytes>) or NONE {
        image.set(&Bytes::of(emulator.get()?.committed_firmware().ok_or(NONE)?));
    }
}
