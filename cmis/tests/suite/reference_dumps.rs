//! Real and published dumps, against what SONiC's decoder makes of them.

use cmis::{LaneFlags, Limits, Missing, Module, Reading, Spec};
use serde_json::{Value, json};

use crate::support::{dumps, reference};

fn limits<T>(limits: Reading<Limits<T>>, number: fn(T) -> Option<f32>) -> Value {
    json!(limits.ok().map(|limits| limits.into_array().map(|limit| limit.and_then(number))))
}

/// In the keys and forms of the expected files.
fn decoded(module: Module<'_>) -> Value {
    let (identity, lanes, first) =
        (module.identity(), Vec::from_iter(module.lanes()), module.lane(0));
    let text = |text: Reading<cmis::Text<'_>>| text.ok().map(|text| text.to_string());
    let each = |value: fn(&cmis::Lane) -> Reading<f32>| {
        Vec::from_iter(lanes.iter().map(|lane| value(lane).ok()))
    };
    let mut value = json!({
        "identifier": identity.identifier.ok().map(|id| id.0),
        "vendor": text(identity.vendor),
        "part": text(identity.part),
        "revision": text(identity.revision),
        "serial": text(identity.serial),
        "oui": identity.oui.ok().map(|[a, b, c]| format!("{a:02x}-{b:02x}-{c:02x}")),
        "date": identity.date.ok().map(|date| date.to_string()),
        "checksum_ok": Value::from_iter(module.checksums().map(|sum| (sum.name, sum.holds.ok()))),
        "temperature_c": module.temperature().value.ok().map(|it| it.0),
        "voltage_v": module.voltage().value.ok().map(|it| it.0),
        "tx_bias_ma": each(|lane| Ok(lane.tx_bias.value?.0)),
        "tx_power_mw": each(|lane| Ok(lane.tx_power.value?.mw())),
        "rx_power_mw": each(|lane| Ok(lane.rx_power.value?.mw())),
        "rx_los": each(|lane| Ok(lane.flags?.contains(LaneFlags::RX_LOS).into())),
        "thresholds": {
            "temperature_c": limits(module.temperature().limits, |it| Some(it.0)),
            "voltage_v": limits(module.voltage().limits, |it| Some(it.0)),
            "tx_bias_ma": limits(first.tx_bias.limits, |it| Some(it.0)),
            "tx_power_dbm": limits(first.tx_power.limits, |it| it.dbm()),
            "rx_power_dbm": limits(first.rx_power.limits, |it| it.dbm()),
        },
    });
    let Some(cmis) = module.cmis() else { return value };
    let paths = Vec::from_iter((0..8).filter_map(|lane| cmis.data_path(lane).ok()));
    let durations = cmis.advertisements().ok().map(|advertised| advertised.durations);
    let more = json!({
        "flat": cmis.is_flat(),
        "cmis_revision": cmis.revision().ok().map(|(major, minor)| format!("{major}.{minor}")),
        "module_state": cmis.state().ok().map(|state| format!("Module{state:?}")),
        "power": cmis.power_class().ok().map(|class| format!("Power Class {class} ({:?}W Max)", cmis.max_power_w().unwrap())),
        "cable_length_m": identity.cable_length_m.unwrap_or(0.0),
        "application_count": cmis.applications().count(),
        "datapath_state": Vec::from_iter(paths.iter().map(|path| format!("{:?}", path.state))),
        "config_status": Vec::from_iter(paths.iter().map(|path| format!("{:?}", path.config_status))),
        "active_appsel": Vec::from_iter(paths.iter().map(|path| path.application.unwrap_or(0))),
        "vdm_advertised": cmis.vdm().is_ok(),
        "laser_frequency_mhz": cmis.laser_frequency_mhz(0).ok(),
        "max_duration_ms": durations.map(|it| json!({
            "dp_init": it.init.as_millis(), "dp_deinit": it.deinit.as_millis(),
            "tx_on": it.tx_turn_on.as_millis(), "tx_off": it.tx_turn_off.as_millis(),
            "pwr_up": it.power_up.as_millis(), "pwr_down": it.power_down.as_millis(),
        })),
    });
    value.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    value
}

/// Lists the places where ours differs from the expected, to within its three decimals.
fn compare(place: String, ours: &Value, expected: &Value, differences: &mut Vec<String>) {
    match (ours, expected) {
        (Value::Object(ours), Value::Object(expected)) => {
            for (key, ours) in ours.iter().filter(|(key, _)| expected.contains_key(*key)) {
                compare(format!("{place} {key}"), ours, &expected[key], differences);
            }
        }
        (Value::Array(ours), Value::Array(expected)) if ours.len() == expected.len() => {
            for (index, (ours, expected)) in ours.iter().zip(expected).enumerate() {
                compare(format!("{place} {index}"), ours, expected, differences);
            }
        }
        _ if ours == expected
            || ours
                .as_f64()
                .zip(expected.as_f64())
                .is_some_and(|(a, b)| (a - b).abs() <= 0.001) => {}
        _ => differences.push(place),
    }
}

fn expected(name: &str) -> Value {
    let stem = name.split('.').next().unwrap();
    serde_json::from_slice(&std::fs::read(reference(&format!("{stem}.json"))).unwrap()).unwrap()
}

/// Where we differ, by a word of the dump's name and the start of the key, and why we are right.
const DIFFERENCES: [(&str, &str); 14] = [
    // A flat module has no state machine, whatever its register holds.
    ("amphenol-400g", "module_state"),
    ("mellanox-400g", "module_state"),
    // SONiC failed on this dump, and gives no value where bytes 200 to 202 have one.
    ("cisco", "cable_length_m"),
    ("cisco", "power"),
    // State 0 is reserved: it is `Other(0)` here, and "Unknown" there.
    ("200g-fr4", "datapath_state"),
    // Six NULs are no date, and nor is month 19.
    ("200g-fr4", "date"),
    ("2x400g-fr4", "date"),
    ("2x800g-dr4", "date"),
    ("fboss-400g", "date"),
    ("innolight-400g", "date"),
    // Four zeros are limits that are not set.
    ("800g-aec", "thresholds tx_"),
    ("800g-aec", "thresholds rx_"),
    ("800g-zr", "thresholds tx_bias_ma"),
    // Page 11h has the flags. SONiC withholds them for want of page 01h.
    ("hisense", "rx_los"),
];

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn every_dump_has_its_expected_values() {
    let (all, mut differences) = ([dumps(""), dumps("layouts")].concat(), Vec::new());
    assert_eq!(all.len(), 36);
    for (name, image) in all {
        let (mut ours, stem) = (Value::Null, name.split('.').next().unwrap());
        if name.contains("page11") {
            let all = decoded(Module::with_spec(&image, Spec::Cmis));
            for key in ["tx_power_mw", "rx_power_mw", "rx_los", "datapath_state", "active_appsel"] {
                ours[key] = all[key].clone();
            }
        } else {
            ours = decoded(Module::new(&image).unwrap());
        }
        compare(stem.into(), &ours, &expected(&name), &mut differences);
    }
    let explains = |(dump, key): (&str, &str), place: &String| {
        place
            .split_once(' ')
            .is_some_and(|(name, rest)| name.contains(dump) && rest.starts_with(key))
    };
    for known in DIFFERENCES {
        assert!(differences.iter().any(|place| explains(known, place)), "{known:?} agrees");
        differences.retain(|place| !explains(known, place));
    }
    assert_eq!(differences, [""; 0]);
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn applications_vdm_and_coherent_pages_have_their_expected_values() {
    let mut checked = [0; 3];
    for (name, image) in [dumps(""), dumps("layouts")].concat() {
        let (Ok(Some(cmis)), expected) = (Module::new(&image).map(Module::cmis), expected(&name))
        else {
            continue;
        };
        let list = |key: &str| expected[key].as_array().cloned().unwrap_or_default();
        let is_near = |ours: f32, theirs: &Value| {
            (f64::from(ours) - theirs.as_f64().unwrap()).abs() <= 2e-6 * f64::from(ours.abs())
        };

        // SONiC reads on past the empty first entry that ends Cisco's list.
        for theirs in list("applications").iter().filter(|_| !name.contains("cisco")) {
            let ours = cmis.applications().find(|ours| theirs[0] == ours.number).unwrap();
            assert_eq!(
                json!([
                    ours.host_lanes,
                    ours.media_lanes,
                    ours.host_starts,
                    ours.media_starts.ok()
                ]),
                json!(theirs.as_array().unwrap()[3..])
            );
            let start = |name: &str| name.to_lowercase().replace(' ', "")[..5].to_owned();
            assert_eq!(
                start(ours.host.name().unwrap()),
                start(theirs[1].as_str().unwrap()),
                "{name}"
            );
            checked[0] += 1;
        }

        let ours = Vec::from_iter(
            cmis.vdm()
                .into_iter()
                .flatten()
                .filter(|one| !list("vdm_types_sonic_skips").contains(&json!(one.kind.0))),
        );
        assert_eq!(ours.len(), list("vdm").len(), "{name}");
        for theirs in list("vdm") {
            let mut same = ours.iter().filter(|one| {
                json!([one.group + 1, one.kind.0, one.lane.unwrap_or(15)])
                    == json!(theirs.as_array().unwrap()[..3])
            });
            // SONiC shows these values of Table 7-8 as if they were samples.
            let is_no_sample = match theirs[1].as_u64().unwrap() {
                5..=8 | 139 | 140 | 147 | 151 => theirs[3] == 0.0,
                9..=16 => theirs[3] == 0.5,
                _ => false,
            };
            assert!(
                same.any(|one| match one.monitor.value {
                    Ok(value) => !is_no_sample && is_near(value, &theirs[3]),
                    Err(missing) => is_no_sample && missing == cmis::Missing::Invalid,
                }),
                "{name}: {theirs}"
            );
            checked[1] += 1;
        }

        let Some(theirs) = expected.get("coherent_pm") else {
            assert_eq!(cmis.performance().err(), Some(Missing::NotSupported), "{name}");
            continue;
        };
        let it = cmis.performance().unwrap();
        assert!(
            is_near(it.pre_fec_ber.unwrap(), &theirs["preFEC_BER_avg"])
                && it.uncorrectable_ratio == Ok(0.0)
        );
        let keys = "rx_cd rx_dgd rx_sopmd rx_pdl rx_osnr rx_esnr rx_cfo rx_evm tx_power rx_power rx_sigpwr rx_soproc rx_mer";
        let spreads = [
            it.dispersion_ps_nm,
            it.dgd_ps,
            it.sopmd_ps2,
            it.pdl_db,
            it.osnr_db,
            it.esnr_db,
            it.frequency_offset_mhz,
            it.evm_percent,
            it.tx_power_dbm,
            it.rx_power_dbm,
            it.rx_signal_power_dbm,
            it.sop_rate_krad_s,
            it.mer_db,
        ];
        for (key, spread) in keys.split(' ').zip(spreads.map(Result::unwrap)) {
            for (suffix, ours) in
                [("avg", spread.average), ("min", spread.min), ("max", spread.max)]
            {
                assert!(is_near(ours, &theirs[format!("{key}_{suffix}")]), "{key}");
                checked[2] += 1;
            }
        }
    }
    assert!(checked.iter().all(|&count| count > 70), "{checked:?}");
}
