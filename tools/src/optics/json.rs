//! A module as JSON. What was not captured is left out, and what else is missing is null.

use cmis::paged::{Cmis, Performance, Spread};
use cmis::{Image, Lane, Limits, Missing, Module, Page, Reading, Spec};
use serde_json::{Map, Value, json};

#[derive(Default)]
struct Object(Map<String, Value>);

impl Object {
    fn add<T: Into<Value>>(&mut self, key: &str, reading: Reading<T>) -> &mut Self {
        if !matches!(reading, Err(Missing::NotCaptured)) {
            self.0.insert(key.into(), reading.map_or(Value::Null, Into::into));
        }
        self
    }

    fn add_all<T: Into<Value>>(
        &mut self,
        key: &str,
        readings: impl Iterator<Item = Reading<T>>,
    ) -> &mut Self {
        let readings = Vec::from_iter(readings);
        let is_captured =
            readings.iter().any(|reading| !matches!(reading, Err(Missing::NotCaptured)));
        let values = readings.into_iter().map(|reading| reading.map_or(Value::Null, Into::into));
        self.add(key, is_captured.then(|| Value::from_iter(values)).ok_or(Missing::NotCaptured))
    }

    fn add_object(&mut self, key: &str, object: Self) -> &mut Self {
        self.add(key, (!object.0.is_empty()).then_some(object.0).ok_or(Missing::NotCaptured))
    }
}

/// Widening would add digits that were never measured.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn text(reading: Reading<impl ToString>) -> Reading<String> {
    reading.map(|value| value.to_string())
}

fn limits<T>(limits: Reading<Limits<T>>, value: fn(T) -> Option<f32>) -> Reading<Value> {
    match limits {
        Err(Missing::NotCaptured) => Err(Missing::NotCaptured),
        Err(_) => Ok(json!([null, null, null, null])),
        Ok(limits) => {
            Ok(Value::from_iter(limits.into_array().map(|limit| limit.and_then(value).map(number))))
        }
    }
}

/// All that is known of a module, as one object.
pub fn describe(module: Module<'_>, image: &Image) -> Value {
    let (identity, mut object, mut checksums) =
        (module.identity(), Object::default(), Object::default());
    module
        .checksums()
        .filter(|sum| sum.holds.is_ok())
        .for_each(|sum| _ = checksums.add(sum.name, sum.holds));
    let name = |page: Page| match (module.spec(), page) {
        (Spec::Sff8472, Page::Lower) => Some("A0h".into()),
        (Spec::Sff8472, Page::Upper { .. }) => None,
        _ => Some(page.to_string()),
    };
    let spec = match module.spec() {
        Spec::Cmis => "cmis",
        Spec::Sff8636 => "sff8636",
        _ => "sff8472",
    };
    object
        .add("spec", Ok(spec))
        .add("identifier", identity.identifier.map(|identifier| identifier.0))
        .add("captured", Ok(Value::from_iter(image.pages().filter_map(name))))
        .add_object("checksum_ok", checksums)
        .add("vendor", text(identity.vendor))
        .add("part", text(identity.part))
        .add("revision", text(identity.revision))
        .add("serial", text(identity.serial))
        .add("oui", identity.oui.map(|[a, b, c]| format!("{a:02x}-{b:02x}-{c:02x}")))
        .add("date", text(identity.date))
        .add("connector", text(identity.connector))
        .add("wavelength_nm", identity.wavelength_nm.map(number))
        .add("cable_length_m", identity.cable_length_m.map(number));
    if module.has_monitors() {
        add_monitors(&mut object, module);
    }
    if let Some(cmis) = module.cmis() {
        add_cmis(&mut object, module, cmis);
    }
    object.0.into()
}

fn add_monitors(object: &mut Object, module: Module<'_>) {
    let (lanes, first, mut thresholds) =
        (Vec::from_iter(module.lanes()), module.lane(0), Object::default());
    thresholds
        .add("temperature_c", limits(module.temperature().limits, |it| Some(it.0)))
        .add("voltage_v", limits(module.voltage().limits, |it| Some(it.0)))
        .add("tx_bias_ma", limits(first.tx_bias.limits, |it| Some(it.0)))
        .add("tx_power_dbm", limits(first.tx_power.limits, |it| it.dbm()))
        .add("rx_power_dbm", limits(first.rx_power.limits, |it| it.dbm()));
    if thresholds.0.values().filter_map(Value::as_array).flatten().all(Value::is_null) {
        thresholds.0.clear();
    }
    let flags = |lane: &Lane| {
        Ok(Value::from_iter(lane.flags?.iter_names().map(|flag| flag.0.to_lowercase())))
    };
    object
        .add("temperature_c", module.temperature().value.map(|it| number(it.0)))
        .add("voltage_v", module.voltage().value.map(|it| number(it.0)))
        .add_all("lane_exists", lanes.iter().map(|lane| Ok(lane.exists)))
        .add_all("tx_bias_ma", lanes.iter().map(|lane| lane.tx_bias.value.map(|it| number(it.0))))
        .add_all(
            "tx_power_mw",
            lanes.iter().map(|lane| lane.tx_power.value.map(|it| number(it.mw()))),
        )
        .add_all(
            "rx_power_mw",
            lanes.iter().map(|lane| lane.rx_power.value.map(|it| number(it.mw()))),
        )
        .add_all("lane_flags", lanes.iter().map(flags))
        .add_object("thresholds", thresholds);
}

fn add_cmis(object: &mut Object, module: Module<'_>, cmis: Cmis<'_>) {
    let application = |it: cmis::paged::Application| {
        let (host, media) = (it.host.to_string(), it.media.to_string());
        json!([
            it.number,
            host,
            media,
            it.host_lanes,
            it.media_lanes,
            it.host_starts,
            it.media_starts.ok()
        ])
    };
    object
        .add("cmis_revision", cmis.revision().map(|(major, minor)| format!("{major}.{minor}")))
        .add(
            "applications",
            module
                .bytes(Page::Lower, 85, 33)
                .map(|_| Value::from_iter(cmis.applications().map(application))),
        );
    if cmis.is_flat() {
        return;
    }
    let paths = || (0..module.lane_count()).map(|lane| cmis.data_path(lane));
    object
        .add("module_state", cmis.state().map(|state| format!("{state:?}")))
        .add_all("datapath_state", paths().map(|path| path.map(|path| format!("{:?}", path.state))))
        .add_all(
            "active_appsel",
            paths().map(|path| path.map(|path| path.application.unwrap_or(0))),
        );
    if let Ok(all) = cmis.vdm() {
        let (known, custom): (Vec<_>, Vec<_>) = all.partition(|one| one.kind.unit().is_some());
        let row = |one: cmis::paged::Observable| {
            let resource = one.lane.map_or(15, |lane| lane % 8);
            json!([
                4 * one.bank + one.group + 1,
                one.kind.0,
                resource,
                one.monitor.value.ok().map(number)
            ])
        };
        object.add("vdm", Ok(Value::from_iter(known.into_iter().map(row))));
        object.add("vdm_custom", Ok(Value::from_iter(custom.into_iter().map(row))));
    }
    if let Ok(performance) = cmis.performance() {
        let mut coherent = Object::default();
        coherent.add("pre_fec_ber", performance.pre_fec_ber.map(number));
        for (key, spread) in spreads(&performance) {
            coherent.add(
                key,
                spread.map(|it| Value::from_iter([it.average, it.min, it.max].map(number))),
            );
        }
        object.add_object("coherent", coherent);
    }
}

fn spreads(it: &Performance) -> [(&'static str, Reading<Spread>); 6] {
    [
        ("osnr_db", it.osnr_db),
        ("esnr_db", it.esnr_db),
        ("dispersion_ps_nm", it.dispersion_ps_nm),
        ("dgd_ps", it.dgd_ps),
        ("pdl_db", it.pdl_db),
        ("frequency_offset_mhz", it.frequency_offset_mhz),
    ]
}
