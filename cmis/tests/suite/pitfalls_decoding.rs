//! Mistakes that other decoders have made, each with its right answer.

use cmis::paged::{ModuleState, Side, VdmType};
use cmis::{Image, Linear, Missing, Module, Page, Power};

use crate::support::modules::{base, flat_cable, qsfp28, sfp};
use crate::support::{assert_near, page};

fn view(image: &Image) -> Module<'_> {
    Module::new(image).unwrap()
}

#[test]
fn the_first_byte_picks_the_map() {
    let mut image = base();
    let identity = view(image.set(Page::Lower, 1, &[0x40]).set(page(0), 148, b"PN-1")).identity();
    assert_eq!(
        [identity.vendor, identity.part].map(|text| text.unwrap().to_string()),
        ["ACME", "PN-1"]
    );
}

#[test]
fn a_flat_cable_has_applications_and_nothing_to_be_unhealthy_about() {
    let mut image = flat_cable();
    let module = view(image.set(page(1), 142, &[0xff; 20]).set(page(0x11), 128, &[1; 128]));
    let cmis = module.cmis().unwrap();
    assert_eq!(cmis.applications().next().unwrap().host.to_string(), "400G CR8");
    let answers = [
        module.temperature().value.err(),
        module.lane(0).rx_power.value.err(),
        cmis.state().err(),
        cmis.vdm().err(),
        cmis.data_path(0).err(),
    ];
    assert_eq!((answers, module.lane_count()), ([Some(Missing::NotSupported); 5], 8));
}

#[test]
fn a_name_that_is_not_text_is_escaped_and_hides_nothing() {
    for (bytes, shown) in [
        (&b"\xbeCME"[..], r"\xbeCME".into()),
        (&[0xff; 16], r"\xff".repeat(16)),
        (b"\x1b[2J", r"\x1b[2J".into()),
    ] {
        let mut image = base();
        let module = view(image.set(page(0), 129, bytes).set(Page::Lower, 14, &[25]));
        let vendor = module.identity().vendor.unwrap();
        assert_eq!((vendor.as_bytes(), vendor.to_string()), (bytes, shown));
        assert_eq!(
            (module.checksums().next().unwrap().holds, module.temperature().value.unwrap().0),
            (Ok(false), 25.0)
        );
    }
}

#[test]
fn an_empty_cage_is_no_module_but_a_cable_of_mostly_ones_is_one() {
    assert_eq!(Module::new(&Linear(&[0xff; 256])).unwrap_err(), Missing::NoModule);
    let mut image = qsfp28();
    let cable = view(image.set(Page::Lower, 3, &[0xff; 124]).set(page(0), 147, &[0xa0]));
    assert_eq!(
        (cable.identity().vendor.unwrap().as_bytes(), cable.temperature().value),
        (&b"ACME"[..], Err(Missing::NotSupported))
    );
}

#[test]
fn no_light_not_supported_and_not_captured_are_three_answers() {
    let mut image = base();
    assert_eq!(view(&image).lane(0).rx_power.value, Err(Missing::NotCaptured));
    let module = view(image.set(page(0x11), 186, &[0, 0, 0, 1]));
    assert_eq!((module.lane(0).rx_power.value, Power::DARK.dbm()), (Ok(Power::DARK), None));
    assert_near(module.lane(1).rx_power.value.unwrap().dbm().unwrap(), -40.0);
    assert_eq!(
        view(image.set(page(1), 160, &[0x03])).lane(0).rx_power.value,
        Err(Missing::NotSupported)
    );
}

#[test]
fn external_calibration_uses_the_powers_and_applies_to_limits() {
    let mut image = sfp();
    image.set(Page::Lower, 92, &[0x58]).set(
        Page::A2,
        64,
        &[0x3a, 0x80, 0, 0, 0x3f, 0, 0, 0, 0x41, 0x20, 0, 0],
    );
    image.set(Page::A2, 76, &[0x01, 0x80, 0xff, 0x9c]).set(
        Page::A2,
        100,
        &[0x03, 0xe8, 0, 0, 0x08, 0x00],
    );
    let lane = view(image.set(Page::A2, 32, &[0x08, 0x00])).lane(0);
    assert_near(lane.rx_power.value.unwrap().mw(), 0.5130);
    assert_near(lane.rx_power.limits.unwrap().high_alarm.unwrap().mw(), 0.5130);
    assert_near(lane.tx_bias.value.unwrap().0, 2.8);
    assert_eq!(
        view(image.set(Page::A2, 56, &[0xff; 4])).lane(0).rx_power.value,
        Err(Missing::Invalid)
    );
}

#[test]
fn a0h_is_never_taken_for_a2h() {
    let mut a0 = [b' '; 256];
    (a0[0], a0[92]) = (0x03, 0x68);
    for dump in [a0.to_vec(), a0.repeat(2)] {
        let (dump, missing) = (Linear(&dump), Some(Missing::NotCaptured));
        let bias = Module::new(&dump).unwrap().lane(0).tx_bias;
        assert_eq!((bias.value.err(), bias.limits.err()), (missing, missing));
    }
}

#[test]
fn limits_come_from_page_03h_or_not_at_all() {
    let mut dump = [0; 640];
    (dump[0], dump[128]) = (0x11, 0x11);
    let limits = |dump: &[u8]| Module::new(&Linear(dump)).unwrap().lane(0).tx_bias.limits;
    assert_eq!(limits(&dump), Err(Missing::NotCaptured));
    dump[0x238..0x23a].copy_from_slice(&[0x10, 0x9a]);
    assert_near(limits(&dump).unwrap().high_alarm.unwrap().0, 8.5);
    assert_eq!(limits(&dump[..256]), Err(Missing::NotCaptured));
}

#[test]
fn a_limit_of_ffffh_is_not_set() {
    let mut image = base();
    let temperature =
        view(image.set(Page::Lower, 14, &[40]).set(page(2), 128, &[0xff, 0xff, 0xfb, 0, 70]))
            .temperature();
    assert!(temperature.limits.unwrap().high_alarm.is_none() && temperature.exceeded().is_empty());
}

#[test]
fn transmitted_and_received_power_are_not_swapped() {
    let mut image = qsfp28();
    let lane = view(image.set(Page::Lower, 34, &[0, 1])).lane(0);
    assert_near(lane.rx_power.value.unwrap().dbm().unwrap(), -40.0);
    assert_eq!(lane.tx_power.value.unwrap().dbm(), Some(0.0));
}

#[test]
fn the_ninth_application_is_found_and_the_list_ends_at_ffh() {
    let mut image = base();
    image.set(Page::Lower, 86, &[0xc0, 1, 0x11, 1].repeat(8)).set(page(0x11), 206, &[0x90]);
    let cmis =
        view(image.set(page(1), 223, &[0x51, 0, 0x88, 0x01, 0xff, 0, 0, 0, 0x51])).cmis().unwrap();
    let last = cmis.applications().last().unwrap();
    assert_eq!(
        (last.number, last.host.0, last.host_lanes, last.media_lanes, last.host_starts),
        (9, 0x51, 8, 8, 1)
    );
    assert_eq!(cmis.data_path(0).unwrap().application, Some(9));
    assert_eq!(cmis.applications().next().unwrap().host.to_string(), "C0h");
}

#[test]
fn reserved_bits_stay_out_of_the_state() {
    assert_eq!(
        view(base().set(Page::Lower, 3, &[0x57])).cmis().unwrap().state(),
        Ok(ModuleState::Ready)
    );
}

#[test]
fn the_bias_multiplier_multiplies_values_and_limits() {
    let mut image = base();
    image.set(page(1), 160, &[0x17]).set(page(0x11), 170, &[0x70, 0x99]).set(
        page(2),
        184,
        &[0x80, 0x00],
    );
    assert_near(view(&image).lane(0).tx_bias.value.unwrap().0, 230.6);
    assert_near(view(&image).lane(0).tx_bias.limits.unwrap().high_alarm.unwrap().0, 262.144);
}

#[test]
fn an_echo_of_page_00h_is_not_vdm() {
    let mut image = base();
    image.set(page(1), 142, &[0x04]).set(page(0x20), 128, &[0x19, 0x45, 0x6f, 0x70]);
    assert_eq!(view(&image).cmis().unwrap().vdm().err(), Some(Missing::NotSupported));

    // Nor is it where VDM is advertised.
    let mut dump = [[0x18, 0x50].repeat(64), [0x19, 0x45].repeat(64).repeat(0x30)].concat();
    dump[256 + 14] = 0x40;
    assert_eq!(Module::new(&Linear(&dump)).unwrap().cmis().unwrap().vdm().unwrap().count(), 0);
}

#[test]
fn signs_and_byte_orders_are_right() {
    let mut image = base();
    image.set(Page::Lower, 14, &[0xff, 0x8e]).set(page(1), 142, &[0x60]).set(
        page(0x35),
        128,
        &[0xff; 4],
    );
    image.set(page(0x20), 128, &[0, 143, 0, 15]).set(page(0x24), 128, &[0xff, 0x36, 0x72, 0xe6]);
    image.set(page(0x13), 130, &[0x20]).set(page(0x14), 128, &[6]).set(
        page(0x14),
        240,
        &[0x80, 0x13],
    );
    let (module, cmis) = (view(&image), view(&image).cmis().unwrap());
    let vdm = |kind| {
        cmis.vdm().unwrap().find(|one| one.kind == VdmType(kind)).unwrap().monitor.value.unwrap()
    };
    assert_near(module.temperature().value.unwrap().0, -114.0 / 256.0);
    assert_near(vdm(143), -2.02);
    assert_near(vdm(15), 7.42e-8);
    assert_near(cmis.performance().unwrap().dispersion_ps_nm.unwrap().average, -1.0);
    assert_eq!(
        (cmis.snr_db(Side::Media, 0), cmis.snr_db(Side::Host, 0)),
        (Ok(19.5), Err(Missing::NotSupported))
    );
}
