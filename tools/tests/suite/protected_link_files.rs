//! Scenarios that users write.

use crate::support::{Ended, PROTECTED_LINK, run};

fn from_text(text: &str) -> Ended {
    run(PROTECTED_LINK, "run --scenario - --json", text)
}

#[test]
fn a_built_in_scenario_is_a_file_like_any_other() {
    let text = run(PROTECTED_LINK, "scenarios cut", "").text().replace('\n', "\r\n");
    let built_in = run(PROTECTED_LINK, "run --scenario cut --json", "").json();
    assert_eq!(from_text(&format!("\u{feff}{text}")).json(), built_in);
    assert!(run(PROTECTED_LINK, "scenarios", "").text().contains("laser-ageing"));
}

#[test]
fn a_fault_strikes_only_where_and_when_it_says() {
    let outcome = from_text(
        "duration = '0.2s'\n[[fault]]\nkind = 'cut'\npath = 'standby'\nend = 'a'\nat = '50 ms'",
    )
    .json();
    let first = &outcome["timeline"][0];
    assert!(first["at_s"] == 0.05 && first["path"] == "standby");
    assert!(outcome["switches"] == 0 && outcome["longest_gap_ms"].as_f64() < Some(2.0));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let fault = |keys: &str| format!("duration = '1s'\nfault = [{{ {keys} }}]");
    for (text, cause) in [
        (String::new(), "missing field `duration`"),
        ("\nduration = 5".into(), "line 2: expected a time with its unit"),
        ("duration = '1s'\nspeed = 2".into(), "line 2: unknown field `speed`"),
        ("duration = '0s'".into(), "duration must be over 0"),
        ("duration = '3d'".into(), "set a longer sample"),
        ("duration = '1s'\nsample = '1ms'".into(), "sample must be from 20ms"),
        ("#".repeat(70_000), "over the limit of 64 KiB"),
        (fault(&["kind = 'cut'"; 101].join("}, {")), "100 faults"),
        (fault("kind = 'melt'"), "unknown variant `melt`"),
        (fault("kind = 'errors'"), "fault 1: this kind needs a ber"),
        (fault("kind = 'errors', ber = nan"), "ber must be from 0 to 0.5"),
        (fault("kind = 'cut', severity = 1"), "takes no severity"),
        (fault("kind = 'cut', rise = '1s'"), "no rise or fall"),
        (fault("kind = 'cut', at = '2s'"), "before the end"),
        (fault("kind = 'cut', every = '0s'"), "need lasts"),
        (fault("kind = 'cut', lasts = '1us'"), "pass unseen"),
        (fault("kind = 'cut', lasts = '1s', every = '1s'"), "every must be longer"),
    ] {
        from_text(&text).assert_failure(1, cause);
    }
    run(PROTECTED_LINK, "run --scenario cutt", "").assert_failure(2, "none of cut, one-way-cut");
    run(PROTECTED_LINK, "run --scenario no.toml", "").assert_failure(1, "cannot open no.toml");
}

#[test]
fn a_users_words_stay_text_and_the_file_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (file, svg) = (folder.path().join("<b>.toml"), folder.path().join("plot.svg"));
    let text = "about = \"\\u001b[2J\"\nduration = '20ms'";
    std::fs::write(&file, text).unwrap();
    let draw = |svg: &std::path::Path| {
        run(
            PROTECTED_LINK,
            &format!("run --scenario {} --svg {}", file.display(), svg.display()),
            "",
        )
    };
    assert!(!draw(&svg).text().contains('\x1b'));
    assert!(std::fs::read_to_string(&svg).unwrap().contains("&lt;b&gt;"));
    draw(&file).assert_failure(1, "would overwrite");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
}
