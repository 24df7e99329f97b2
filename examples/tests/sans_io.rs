//! Runs the `fec`, `cmis` and `link-health` examples, and checks what they print against values
//! that are worked out without those crates.

use std::process::Command;

/// Runs an example, which must succeed, and returns its standard output.
fn run(path: &str) -> String {
    let output = Command::new(path).output().unwrap();
    assert!(output.status.success(), "{path}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Finds the value of the line `name: value`.
fn field<'a>(output: &'a str, name: &str) -> &'a str {
    let value = output.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    value.unwrap_or_else(|| panic!("no line gives {name}:\n{output}"))
}

#[test]
fn fec_corrects_every_bit_that_the_wire_flips() {
    let output = run(env!("CARGO_BIN_EXE_fec-noisy-wire"));
    let number = |name| field(&output, name).parse::<f64>().unwrap();
    let flipped = number("bits flipped");
    assert_eq!(number("bits corrected"), flipped);
    assert_eq!(number("codewords uncorrectable"), 0.0);
    assert_eq!(number("frames intact"), 200.0);

    // An RS(544,514) codeword has 544 symbols of 10 bits, of which 514 are message.
    assert!(number("codewords") * 5140.0 >= 200.0 * 1500.0 * 8.0, "{output}");
    let bits = number("codewords") * 5440.0;
    assert!((number("pre-FEC BER") * bits / flipped - 1.0).abs() < 1e-3, "{output}");

    // The count of errors is close to Poisson, whose variance equals its mean.
    let mean = 2e-4 * bits;
    assert!((flipped - mean).abs() < 4.0 * mean.sqrt(), "{output}");
}

#[test]
fn cmis_reads_the_registers_in_the_units_of_the_standard() {
    let output = run(env!("CARGO_BIN_EXE_cmis-remote-bus"));
    // SFF-8024 gives identifier 18h to QSFP-DD.
    assert_eq!(field(&output, "module"), "QSFP-DD ACME 400G-DR4");
    // 2980h is 41.5 × 256, and 80E8h is 33,000 steps of 100 µV.
    assert_eq!(field(&output, "temperature"), "41.5 °C");
    assert_eq!(field(&output, "supply"), "3.300 V");
    // The lanes receive 1 mW, 0.5 mW, 0.1 mW and nothing.
    for (lane, power) in ["0.00 dBm", "-3.01 dBm", "-10.00 dBm", "no light"].iter().enumerate() {
        assert_eq!(field(&output, &format!("lane {lane} Rx power")), *power);
    }
}

#[test]
fn the_far_end_hears_each_step_of_a_worsening_link() {
    let output = run(env!("CARGO_BIN_EXE_health-broadcast"));
    // By BER alone, the LHI is 50 + 50 log10(2.4e-4 / BER), up to 100. The BERs after the first
    // are 1/8, 1/4, 1/2 and twice that limit. The thresholds are 85, 70 and 50, and the near end
    // debounces a switch for 200 ms.
    let expected = [
        "The readings are made up, and time is virtual.",
        "   0 ms: far end hears LHI 100: full speed",
        " 300 ms: far end hears LHI 95: full speed",
        " 600 ms: far end hears LHI 80: slow down",
        " 900 ms: far end hears LHI 65: prepare a backup",
        "1200 ms: far end hears LHI 35: switch",
        "1400 ms: near end advises a switch",
    ];
    assert_eq!(Vec::from_iter(output.lines()), expected);
}
