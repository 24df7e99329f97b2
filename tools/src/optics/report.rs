//! A module, for people to read.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Result, Write};

use cmis::paged::{Cmis, Observable};
use cmis::{Alarms, Lane, LaneFlags, Missing, Module, Monitor, Reading};

fn show(reading: Reading<impl Display>) -> String {
    let text = reading.map_or_else(|missing| missing.to_string(), |value| value.to_string());
    if text.is_empty() { "blank".into() } else { text }
}

/// The worst limit that a value is past.
fn mark<T: PartialOrd + Copy>(monitor: &Monitor<T>) -> &'static str {
    let marks = [
        (Alarms::HIGH_ALARM, " HIGH ALARM"),
        (Alarms::LOW_ALARM, " LOW ALARM"),
        (Alarms::HIGH_WARNING, " high warning"),
        (Alarms::LOW_WARNING, " low warning"),
    ];
    marks
        .into_iter()
        .find(|(alarm, _)| monitor.exceeded().contains(*alarm))
        .map_or("", |mark| mark.1)
}

fn marked<T: PartialOrd + Copy + Display>(monitor: &Monitor<T>) -> String {
    show(monitor.value) + mark(monitor)
}

fn alarms<T: Copy + Display + PartialOrd>(monitor: &Monitor<T>) -> String {
    let limit = |limit: Option<T>| limit.map_or("none".into(), |limit| limit.to_string());
    match monitor.limits {
        Err(Missing::NotSupported) => "not set".into(),
        Ok(it) if it.low_alarm.zip(it.high_alarm).is_some_and(|(low, high)| low > high) => {
            "the low one is above the high".into()
        }
        limits => {
            show(limits.map(|it| format!("{} to {}", limit(it.low_alarm), limit(it.high_alarm))))
        }
    }
}

/// Prints rows as columns, after an empty line.
fn table(out: &mut impl Write, rows: &[Vec<String>]) -> Result<()> {
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| cell.chars().count())
            .max()
    };
    let widths = Vec::from_iter((0..).map_while(width));
    writeln!(out)?;
    rows.iter().try_for_each(|row| {
        let line = String::from_iter(
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")),
        );
        writeln!(out, "{}", line.trim_end())
    })
}

fn row<const LEN: usize>(cells: [&dyn Display; LEN]) -> Vec<String> {
    cells.map(ToString::to_string).into()
}

/// Writes the report.
///
/// # Errors
/// Those of `out`.
pub fn print(out: &mut impl Write, module: Module<'_>) -> Result<()> {
    let (identity, cmis) = (module.identity(), module.cmis());
    let revision = cmis
        .and_then(|cmis| cmis.revision().ok())
        .map(|(major, minor)| format!(" {major}.{minor}"));
    let details = [
        identity.identifier.ok().map(|form| form.to_string()),
        Some(format!("{}{}", module.spec(), revision.unwrap_or_default())),
        identity.compliance.ok().map(|code| code.to_string()),
        identity.connector.ok().map(|connector| format!("connector: {connector}")),
        identity.wavelength_nm.ok().map(|nm| format!("{nm} nm")),
        identity.cable_length_m.ok().map(|metres| format!("{metres} m")),
        cmis.and_then(|cmis| cmis.max_power_w().ok()).map(|watts| format!("up to {watts} W")),
    ];
    writeln!(out, "{}", Vec::from_iter(details.into_iter().flatten()).join(", "))?;

    let part = show(identity.part)
        + &identity.revision.map_or(String::new(), |text| format!(", revision {}", show(Ok(text))));
    let serial = show(identity.serial)
        + &identity.date.map_or(String::new(), |date| format!(", made {date}"));
    let mut rows = vec![
        row([&"vendor", &show(identity.vendor)]),
        row([&"part", &part]),
        row([&"serial", &serial]),
    ];
    rows.extend(
        cmis.and_then(|cmis| cmis.state().ok()).map(|state| row([&"state", &format!("{state:?}")])),
    );
    let frequencies = (0..module.lane_count()).filter(|&lane| module.lane(lane).exists);
    let frequencies = frequencies.filter_map(|lane| cmis?.laser_frequency_mhz(lane).ok());
    rows.extend(
        frequencies
            .filter(|&mhz| mhz > 0)
            .map(|mhz| row([&"laser", &format!("{} THz", f64::from(mhz) / 1e6)])),
    );
    if module.has_monitors() {
        let (temperature, voltage) = (module.temperature(), module.voltage());
        rows.push(row([
            &"temperature",
            &format!("{} (limits: {})", marked(&temperature), alarms(&temperature)),
        ]));
        rows.push(row([
            &"voltage",
            &format!("{} (limits: {})", marked(&voltage), alarms(&voltage)),
        ]));
    } else {
        rows.push(row([&"monitors", &"none, which is normal for a cable or a plain SFP"]));
    }
    let bad = module.checksums().filter(|sum| sum.holds == Ok(false));
    rows.extend(bad.map(|sum| row([&"warning", &format!("the {} checksum is wrong", sum.name)])));
    table(out, &rows)?;

    if module.has_monitors() {
        print_lanes(out, module)?;
    }
    cmis.map_or(Ok(()), |cmis| print_cmis(out, cmis, module.lane_count()))
}

/// A lane's flags, but for those of a media lane that the module lacks.
pub fn real_flags(lane: &Lane) -> LaneFlags {
    let host_faults = LaneFlags::HOST_SIDE - LaneFlags::STATE_CHANGED;
    lane.flags.unwrap_or_default() & if lane.exists { LaneFlags::all() } else { host_faults }
}

fn print_lanes(out: &mut impl Write, module: Module<'_>) -> Result<()> {
    let lane_row = |(index, lane): (usize, Lane)| {
        let names = lane.flags.iter().flat_map(|flags| flags.iter_names()).map(|flag| flag.0);
        let flags = Vec::from_iter(names).join(" ");
        row([
            &(index + 1),
            &marked(&lane.tx_bias),
            &marked(&lane.tx_power),
            &marked(&lane.rx_power),
            &flags,
        ])
    };
    let (mut rows, first) =
        (vec![row([&"lane", &"Tx bias", &"Tx power", &"Rx power", &"flags"])], module.lane(0));
    let silence = |lane: Lane| {
        [lane.tx_bias.value.err(), lane.tx_power.value.err(), lane.rx_power.value.err()]
    };
    if let [Some(missing), Some(_), Some(_)] = silence(first)
        && module.lanes().all(|lane| {
            silence(lane) == silence(first)
                && lane.flags.is_err() == first.flags.is_err()
                && lane.flags.unwrap_or_default().is_empty()
        })
    {
        let hint = if missing == Missing::NotCaptured && module.cmis().is_some() {
            ": they are on pages 11h and 01h"
        } else {
            ""
        };
        return writeln!(out, "\nlane monitors {missing}{hint}");
    }
    // A lane that shows light is listed, whatever the module says of it.
    let is_lit = |lane: &Lane| {
        [lane.tx_power, lane.rx_power]
            .iter()
            .any(|power| power.value.is_ok_and(|it| it.mw() > 0.001))
    };
    for (index, lane) in module.lanes().enumerate() {
        if lane.exists || is_lit(&lane) {
            rows.push(lane_row((index, lane)));
        } else if !real_flags(&lane).is_empty() {
            let names = Vec::from_iter(real_flags(&lane).iter_names().map(|flag| flag.0));
            rows.push(row([&(index + 1), &"host side only", &"", &"", &names.join(" ")]));
        }
    }
    rows.push(row([
        &"limits",
        &alarms(&first.tx_bias),
        &alarms(&first.tx_power),
        &alarms(&first.rx_power),
    ]));
    table(out, &rows)
}

fn print_cmis(out: &mut impl Write, cmis: Cmis<'_>, lane_count: usize) -> Result<()> {
    let mut rows =
        vec![row([&"application", &"host", &"media", &"lanes", &"in use on host lanes"])];
    for it in cmis.applications() {
        let paths = (0..lane_count).filter_map(|lane| Some((lane + 1, cmis.data_path(lane).ok()?)));
        let used = Vec::from_iter(paths.filter(|(_, path)| path.application == Some(it.number)));
        let runs = used.chunk_by(|a, b| (a.1.first_lane, a.1.state) == (b.1.first_lane, b.1.state));
        let runs =
            runs.map(|run| format!("{}-{} {:?}", run[0].0, run[run.len() - 1].0, run[0].1.state));
        let multiplex = if it.needs_network_path { " (network path)" } else { "" };
        let lanes = format!("{}:{}{multiplex}", it.host_lanes, it.media_lanes);
        rows.push(row([&it.number, &it.host, &it.media, &lanes, &Vec::from_iter(runs).join(", ")]));
    }
    if rows.len() > 1 {
        table(out, &rows)?;
    }

    let mut kinds = BTreeMap::<u8, Vec<Observable>>::new();
    cmis.vdm().into_iter().flatten().for_each(|one| kinds.entry(one.kind.0).or_default().push(one));
    let mut rows = vec![row([&"VDM", &"unit", &"by lane"])];
    let is_quiet =
        |one: &Observable| one.monitor.value == Ok(0.0) && one.monitor.exceeded().is_empty();
    let (quiet, others): (Vec<_>, Vec<_>) =
        kinds.into_values().partition(|all| all.iter().all(is_quiet));
    for mut all in others {
        all.sort_by_key(|one| one.lane);
        let values = all.iter().map(|one| {
            show(one.monitor.value.map(brief))
                + mark(&one.monitor)
                + one.lane.map_or(" (module)", |_| "")
        });
        rows.push(
            [row([&all[0].kind, &all[0].kind.unit().unwrap_or("raw")]), values.collect()].concat(),
        );
    }
    rows.extend(
        (!quiet.is_empty()).then(|| row([&format!("{} more types, all zero", quiet.len())])),
    );
    if rows.len() > 1 {
        table(out, &rows)?;
    }

    let Ok(it) = cmis.performance() else { return Ok(()) };
    let mut rows = vec![row([&"coherent", &"average", &"least", &"most"])];
    rows.push(row([&"pre-FEC BER", &show(it.pre_fec_ber.map(brief))]));
    for (name, spread) in [
        ("OSNR, dB", it.osnr_db),
        ("dispersion, ps/nm", it.dispersion_ps_nm),
        ("DGD, ps", it.dgd_ps),
    ] {
        rows.push(spread.map_or_else(
            |missing| row([&name, &missing]),
            |it| row([&name, &it.average, &it.min, &it.max]),
        ));
    }
    table(out, &rows)
}

fn brief(value: f32) -> String {
    match value.abs() {
        size if size == 0.0 || (0.01..1e6).contains(&size) => {
            ((value * 100.0).round() / 100.0).to_string()
        }
        _ => format!("{value:.2e}"),
    }
}
