//! `fec-tool encode` and `decode`.

use std::process::Command;

use crate::support::{FEC_TOOL, Process, fec_tool};

/// G.709's generator, which is also the codeword of the message 1.
const GENERATOR: &str = "013b0d68bd44d11e08a34129e56232243b";

fn rs255_word() -> String {
    format!("{GENERATOR:0>510}")
}

#[test]
fn every_code_encodes_and_then_corrects() {
    for (code, digits, parity) in [
        ("kp4", 1542, 90),
        ("KR4", 1542, 42),
        ("rs272_258", 774, 42),
        ("rs544_492", 1476, 156),
        ("rs255_239", 478, 32),
        ("fire2112_2080", 520, 8),
        ("staircase", 10_920, 1624),
        ("rs544_514 --interleave 2", 3084, 180),
        ("rs255_239 --interleave 16", 7648, 512),
    ] {
        let mut rng = fastrand::Rng::with_seed(1);
        let messages = [(); 9].map(|()| String::from_iter((0..digits).map(|_| rng.digit(4))));
        let encoded = fec_tool(&format!("encode --code {code}"), &messages.join("\n"));
        assert_eq!(Vec::from_iter(encoded.text().lines().map(str::len)), [parity; 9], "{code}");
        let words = messages.iter().zip(encoded.text().lines()).map(|(a, b)| format!("{a}{b}\n"));
        let sent = String::from_iter(words);
        assert_eq!(
            fec_tool(&format!("encode --word --code {code}"), &messages.join("\n")).text(),
            sent
        );

        let spoil = |word: &str| {
            format!("{}{}{}\n", &word[..5], if &word[5..6] == "1" { 0 } else { 1 }, &word[6..])
        };
        let received = String::from_iter(sent.lines().map(spoil));
        assert_eq!(fec_tool(&format!("decode --code {code}"), &received).text(), sent, "{code}");
    }
}

#[test]
fn a_line_reads_the_same_however_it_is_typed() {
    let word = rs255_word();
    let erased = format!("{}{}", "f".repeat(32), &word[32..]);
    let list = |separator: &str| Vec::from_iter((0..16).map(|i| i.to_string())).join(separator);
    let input = format!(
        "\u{feff}# a comment\r\n\r\n{erased} {}\r\n0x{}\t{}\n\"{erased}\";\"{}\";;\n{word} -\n{erased}",
        list(","),
        erased.to_uppercase(),
        list(", "),
        list(","),
    );
    assert_eq!(
        fec_tool("decode --code rs255_239", &input).text(),
        format!("{word}\n").repeat(4) + "fail\n"
    );
    let fixed = fec_tool("decode --code rs255_239 --fixes", &format!("0007{}", &word[4..]));
    assert_eq!(fixed.text(), format!("{word} symbols=1 bits=3 fix=1:7\n"));
}

#[test]
fn a_bad_line_is_named_and_earlier_answers_are_kept() {
    let word = rs255_word();
    for (line, cause) in [
        (word[2..].into(), "line 2: expected 510 hex digits, not 508"),
        (word.replace('b', "g"), "line 2: 'g' is not a hex digit"),
        (format!("{word} 3,3"), "line 2: erasure 3 is listed twice"),
        (format!("{word} 255"), "line 2: erasure 255 is past the end"),
        (format!("{word} 1,\u{1b}[2J"), "line 2: \\u{1b}[2J is not an erasure position"),
        (format!("{word} 0\r{word}"), "line 2: lines must end with LF or CRLF"),
        ("0".repeat(1 << 20), "line 2: longer than 65536 bytes"),
    ] {
        let ended = fec_tool("decode --code rs255_239", &format!("{word}\n{line}\n"));
        ended.assert_failure(1, cause);
        assert_eq!(ended.stdout, format!("{word}\n").as_bytes());
    }
    fec_tool("encode --code kp4", &format!("{:0<1542}", "000400"))
        .assert_failure(1, "symbol 1 is 0x400");
    fec_tool("decode --code fire", &format!("{:0528} 1", 0)).assert_failure(1, "no erasures");
    let block = format!("{:012544}\n", 0);
    assert_eq!(fec_tool("decode --code staircase", &format!("{block}zz")).stdout, block.as_bytes());
    fec_tool("decode --code kp5", "").assert_failure(2, "rs544_514");
    fec_tool("decode --code staircase --interleave 2", "").assert_failure(2, "--interleave");
}

#[test]
fn each_answer_comes_before_the_next_question() {
    let mut process =
        Process::start(Command::new(FEC_TOOL).args(["encode", "--code", "rs255_239"]));
    for _ in 0..3 {
        process.write(format!("{}\n", &rs255_word()[..478]).as_bytes());
        assert_eq!(process.read(33), format!("{}\n", &GENERATOR[2..]).as_bytes());
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn the_reference_vectors_pass_through_the_tool() {
    let folder = std::env::var("REFERENCE_DATA").expect("REFERENCE_DATA names the folder");
    for code in ["rs544_514", "rs528_514", "rs272_258", "rs544_492", "rs255_239", "fire2112_2080"] {
        let text = std::fs::read_to_string(format!("{folder}/fec/{code}.txt")).unwrap();
        let column = |kind: &str, name: &str| {
            let field = |line: &str| {
                line.split(' ').find_map(|field| Some(field.strip_prefix(name)?.to_owned()))
            };
            Vec::from_iter(
                text.lines()
                    .filter(|line| line.starts_with(kind))
                    .map(|line| field(line).unwrap_or("-".into())),
            )
        };
        let encoded =
            fec_tool(&format!("encode --code {code}"), &column("encode", "msg=").join("\n"));
        assert!(
            !encoded.text().is_empty() && encoded.text().lines().eq(column("encode", "parity="))
        );

        let lines = column("decode", "rx=").into_iter().zip(column("decode", "erasures="));
        let input = String::from_iter(lines.map(|(word, erasures)| format!("{word} {erasures}\n")));
        let decoded = fec_tool(&format!("decode --fixes --code {code}"), &input);
        let fixes =
            |list: &str| {
                let pairs = list.split(',').map(|fix| fix.split_once(':').unwrap_or((fix, "1")));
                Vec::from_iter(pairs.map(|(position, value)| {
                    format!("{position}:{}", value.trim_start_matches('0'))
                }))
            };
        let expected = column("decode", "result=").into_iter().zip(column("decode", "fix="));
        let expected =
            Vec::from_iter(expected.map(|(result, list)| (result == "ok").then(|| fixes(&list))));
        let found = decoded.text().lines().map(|line| Some(fixes(line.split_once("fix=")?.1)));
        assert!(!expected.is_empty() && found.eq(expected), "{code}");
    }
}
