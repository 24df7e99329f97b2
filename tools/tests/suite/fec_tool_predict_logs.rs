//! `fec-tool predict` on logs of several hosts, ports and commands: whose is each count?

use serde_json::{Value, json};

use crate::fec_tool_predict::{FEW, MORE, column, layout, predict, two_files};
use crate::support::fec_tool;

const PROMPT: &str = "admin@sw:~$ ";

fn ethtool(scale: u64) -> String {
    format!(
        "FEC parameters for eth0:\nSupported/Configured FEC encodings: Auto RS\n\
         Active FEC encoding: RS\nStatistics:\n  corrected_blocks: {scale}000\n    Lane 0: {scale}000\n  \
         uncorrectable_blocks: 900000\n    Lane 0: 900000\n  fec_symbol_err_0: {scale}000000000000\n  \
         fec_symbol_err_1: {scale}000\n  fec_symbol_err_2: 0\n"
    )
}

fn mlxlink(scale: u64) -> String {
    format!(
        "mlxlink -d mlx5_0\nOperational Info\n---\nSpeed : 400G\n\nModule Info\n---\n\
         Temperature [C] : 4{scale}\n\nHistogram of FEC Errors\n---\nHeader : Range Occurrences\n\
         Bin 0 : [0] {scale}000000000000\nBin 1 : [1] {scale}000\nBin 2 : [2] 0\n"
    )
}

#[test]
fn two_hosts_are_not_subtracted() {
    let hosts = [("Server A:", "Server B:"), ("Host : a", "Host : b"), ("Where : a", "Where : b")];
    for tool in [ethtool, mlxlink] {
        for (one, other) in hosts {
            let text = format!("{one}\n{}{other}\n{}", tool(1), tool(2));
            assert_eq!(column(&predict("", &text), "subtracted"), json!([false, false]), "{text}");
        }
    }
    for (heading, one, other, subtracted) in [
        ("switch_name", "leaf1", "leaf2", json!([false, false])),
        ("target", "192.168.100.101", "192.168.100.102", json!([false, false])),
        ("switch_id", "1", "2", json!([false, false])),
        ("switch_name", "leaf1", "leaf1", json!([true])),
        ("status", "ok", "warn", json!([true])),
        ("temp", "45C", "46C", json!([true])),
        ("drops", "1", "2", json!([true])),
    ] {
        let wide = format!(
            "time,{heading},port,bin0,bin1\n1700000000,{one},Et1,900,9\n1700000001,{other},Et1,1900,19\n"
        );
        let long = format!(
            "time,{heading},port,bin,count\n1700000000,{one},Et1,0,900\n1700000001,{other},Et1,0,1900\n\
             1700000000,{one},Et1,1,9\n1700000001,{other},Et1,1,19\n"
        );
        for text in [wide, long] {
            assert_eq!(column(&predict("", &text), "subtracted"), subtracted, "{text}");
        }
    }
    assert_eq!(predict("", "bin,count,note\n0,900,clean\n1,9,fixed\n")["codewords"], 909);
}

#[test]
fn what_tools_and_shells_print_does_not_part_two_snapshots() {
    let show = |bins| format!("{PROMPT}show interfaces counters fec-histogram Ethernet0\n{bins}");
    for (old, new) in [
        (ethtool(1), ethtool(2)),
        (mlxlink(1), mlxlink(2)),
        (show(FEW), format!("{PROMPT}sleep 60\n{}", show(MORE))),
        (format!("Last login: Thu Dec 31 10:00:00 2026 from 10.0.0.1\n{}", show(FEW)), show(MORE)),
    ] {
        for report in [two_files(&old, &new).json(), predict("", &(old.clone() + &new))] {
            assert_eq!(column(&report, "codewords"), json!([1_000_000_001_000_u64]), "{new}");
        }
    }
    // Another command may lead to another switch with the same prompt.
    let text = format!("{}{PROMPT}ssh leaf -p 22\n{}", show(FEW), show(MORE));
    assert_eq!(column(&predict("", &text), "subtracted"), json!([false, false]));
}

#[test]
fn a_hash_keeps_its_failures_wherever_they_stand() {
    let hash = |failures: Option<(usize, u64)>| {
        let bins = [1_000_000_000_000_u64, 1000, 0].into_iter().enumerate();
        let mut fields =
            Vec::from_iter(bins.map(|(bin, n)| (format!("CODEWORD_ERRORS_S{bin}"), n)));
        if let Some((place, count)) = failures {
            fields.insert(place, ("NOT_CORRECTABLE_FRAMES".into(), count));
        }
        fields.into_iter().map(|(name, count)| (format!("SAI_PORT_STAT_IF_IN_FEC_{name}"), count))
    };
    let raw =
        |failures| String::from_iter(hash(failures).map(|(name, n)| format!("{name}\n{n}\n")));
    let dict = |failures| {
        let fields = Vec::from_iter(hash(failures).map(|(name, n)| format!("'{name}': '{n}'")));
        format!("{{{}}}\n", fields.join(", "))
    };
    for places in 0..27 {
        let place = |digit: usize| [0, 1, 3][places / digit % 3];
        let ports = [Some((place(1), 1)), Some((place(3), 2)), Some((place(9), 3))];
        for text in [ports.map(raw).concat(), ports.map(dict).concat()] {
            assert_eq!(column(&predict("", &text), "uncorrectable"), json!([1, 2, 3]), "{text}");
        }
    }
    let ports = [None, Some((0, 2)), Some((0, 3))];
    assert_eq!(
        column(&predict("", &ports.map(dict).concat()), "uncorrectable"),
        json!([null, 2, 3])
    );
    fec_tool("predict", &ports.map(raw).concat()).assert_failure(1, "unclear which hash");
}

#[test]
fn failures_apart_from_the_bins_are_used_or_refused() {
    let summary = "Et1 uncorrectable: 900000\nEt2 uncorrectable: 0\n";
    let stats = |corrected| {
        format!(
            "IFACE  STATE  FEC_CORR  FEC_UNCORR\n-----  -----\nEt1  U  {corrected}  900,000\n\
             Et2  U  {corrected}  0\nEt3  D  0  0\n"
        )
    };
    let spaced = "Port  Corrected CW  Uncorrected CW  FLR(P) (Accuracy)\nEt1  1000  900000  0\n\
                  Et2  1000  0  1e-9 (89%)\n";
    let short = "IFACE STATE FEC_CORR FEC_UNCORR\nEt3 X\nEt1 U 1000 900000\nEt2 U 1000 0\n";
    let (failing, refused) = (json!(["failing", "healthy"]), json!(["unknown", "healthy"]));
    for (text, verdicts) in [
        (format!("Et1\n@Et2\n@Summary\n{summary}"), &failing),
        (format!("{summary}\nHistograms\nEt1\n@Et2\n@"), &failing),
        (stats(1000) + "Et1\n@Et2\n@", &failing),
        (format!("Et1\n@Et2\n@{}", stats(1000)), &failing),
        (stats(1000) + "port,bin0,bin1,bin2\nEt1,1e12,1000,0\nEt2,1e12,1000,0\n", &failing),
        (format!("{spaced}Et1\n@Et2\n@"), &failing),
        (format!("{short}Et1\n@Et2\n@"), &json!(["failing", "healthy", "unknown"])),
        (stats(5) + "Et1\n@Et2\n@", &refused),
        (stats(1000) + "Et1 Line\n@Et2\n@", &refused),
        (stats(1000) + "Et1\n@Uncorrectable: 0\nEt2\n@", &refused),
    ] {
        assert_eq!(&column(&layout(&text), "verdict"), verdicts, "{text}");
    }
    fec_tool("predict", &(stats(1000) + FEW)).assert_failure(1, "histogram with no name");

    let failed = |bins| format!("{bins}Uncorrectable: 900000\n");
    two_files(FEW, &failed(MORE)).assert_failure(1, "only one snapshot has an uncorrectable count");
    two_files(&failed(FEW), MORE).assert_failure(1, "only one snapshot has an uncorrectable count");
}

#[test]
fn a_summary_gives_the_count_under_its_heading_or_no_verdict() {
    let port = |table: &str| {
        let result = layout(&format!("{table}\nEt1\n@Et2\n@"));
        let of_et1 = column(&result, "port")
            .as_array()
            .unwrap()
            .iter()
            .position(|port| port.as_str().is_some_and(|port| port.ends_with("Et1")));
        let [count, verdict] = ["uncorrectable", "verdict"].map(|key| column(&result, key));
        json!([count[of_et1.unwrap()], verdict[of_et1.unwrap()]])
    };
    let header = "IFACE STATE FEC_CORR FEC_UNCORR";
    let worded = "Port  Oper Status  Corrected CW  Uncorrected CW";
    for table in [
        "IFACE  FEC_CORR FEC_SYMBOL_ERR  FEC_UNCORR\nEt1  1000 0  900000".into(),
        "IFACE  FEC_CORR FEC_UNCORR\nEt1  1000 900000".into(),
        format!("{worded}\nEt1  link up  0  900000"),
        format!("{worded}\nEt1  400 G  0  900 000"),
        format!("{header}\nEt1  link up  1000  900000"),
        "| Port  | Uncorrected |\n|  Et1  |  900000  |".into(),
        format!("{header}\n--More--\nEt1 U 1000 900000"),
        format!("{header}\n--More--\x08\x08  Et1 U 1000 900000"),
        format!("{header}\n\nEt1 U 1000 900000"),
        format!("{header}\n---(more)---Et1 U 1000 900000"),
        format!("# {header}\nEt1 U 1000 900000"),
        "Port\t\tUncorrected\tCorrected\nEt1\t900000\t\t1000".into(),
        "Port\tUncorrected\tCorrected\nEt1 900000 1000".into(),
        ",time,port_name,BER_15m,fec_uncorr\n0,10:00,Et1,1e-9,900000,".into(),
        "Port\u{a0} Uncorr/s\u{a0} Uncorrected\nEt1\u{a0} 0\u{a0} 900000".into(),
        "Port | Uncorrected | Note\nEt1 | 900000 | ".into(),
        "│ Port │ Uncorrected │\n│ Et1 │ 900000 │".into(),
        "Interface Uncorrected\nName Codewords\n# port list\nEt1 900000".into(),
        "Port,Time,Corrected CW,Uncorrected CW,Note\nEt1,2026-01-01 10:00:00,1000,900000,".into(),
    ] {
        assert_eq!(port(&table), json!([900_000, "failing"]), "{table}");
    }
    let merged = "IFACE    STATE FEC_CORR    FEC_UNCORR\nEt1    U    1000    0";
    assert_eq!(port(merged), json!([0, "healthy"]));
    let good = "Port Corrected Uncorrected\nEt1 1000 0";
    for other in [
        format!("{PROMPT}ip -br link\nEt1 400 9100"),
        "Port PFC0 PFC1\nEt1 400 9100".into(),
        "Lane Speed MTU\n---- ----- ---\nEt1 400 9100".into(),
        "sw1>show mtu\nEt1 400 9100".into(),
    ] {
        let result = layout(&format!("Et1\n@{good}\n{other}"));
        assert_eq!(column(&result, "uncorrectable")[0], 0, "{other}");
    }
    let status =
        format!("{PROMPT}show interfaces status\nInterface  Lanes  Speed  MTU\nEt1  8  400G  9100");
    assert_eq!(port(&format!("{good}\n{status}"))[1], "healthy");
    let blank_name = "Port  Name  Uncorrected  Drops  Status\nEt1        900000  0  link up";
    assert_eq!(port(blank_name)[1], "unknown");
    let odd_names = predict(
        "",
        "Port Corrected Uncorrected\n1/0 down\n1/1 1000 900 x\n1/2 1000 900\n\n\
         port,bin0,bin1,bin2\n1/1,1e12,1000,0\n1/2,1e12,1000,0\n",
    );
    assert_eq!(column(&odd_names, "verdict"), json!(["unknown", "failing", "unknown"]));
    let beside_ethtool =
        predict("", &format!("Port Corrected Uncorrected\neth0 1000 900000\n{}", ethtool(1)));
    assert_eq!(column(&beside_ethtool, "verdict"), json!(["failing"]));
    let hosts = predict(
        "",
        "host,port,fec_uncorr\nsw1,Et1,900000\nsw2,Et1,0\n\
        host,port,bin0,bin1,bin2\nsw1,Et1,1e12,1000,0\nsw2,Et1,1e12,1000,0\n",
    );
    assert_eq!(column(&hosts, "verdict"), json!(["failing", "healthy"]));
    let titled = layout(&format!("{header}\nEt1 U 1000 0\n\nEt1 speed 400000 lanes 8\n@"));
    assert_eq!(column(&titled, "verdict"), json!(["healthy"]));
    for row in [
        "0 Et1 U 1000 900000",
        "Et1 link up 1000 900000",
        "Et1 U 1000 0 900000",
        "Et1 U 1000 9OOOOO",
        "Et1 up 1 9",
    ] {
        assert_ne!(port(&format!("{header}\n{row}"))[1], "healthy", "{row}");
    }
    for odd in ["Et4 down", "Et4 Not supported", "Et4", "--More--"] {
        for row in ["Et1 U 1000 900000", "Et1 link up 1000 900000"] {
            assert_ne!(port(&format!("{header}\n{odd}\n{row}"))[1], "healthy", "{odd} {row}");
        }
    }
}

#[test]
fn a_comment_or_a_command_is_no_header_of_a_summary() {
    let comment = "# Uncorrectable codewords per interface\n";
    let commented = predict("", &(comment.to_owned() + &ethtool(1)));
    assert_eq!(column(&commented, "verdict"), json!(["failing"]));

    let command = "sw1#show interface phy | include uncorr\n  FEC uncorrected codewords  900000\n";
    let ended = fec_tool("predict", &format!("Et1\n{FEW}{command}"));
    assert!(!String::from_utf8_lossy(&ended.stdout).contains("healthy"), "{ended:?}");

    let hosts = layout("Port Uncorrected\n\nleaf-a\nEt1\n@Port Uncorrected\nleaf-b\nEt1\n@");
    assert_eq!(column(&hosts, "port").as_array().unwrap().len(), 2);
}

#[test]
fn a_code_or_speed_reaches_its_whole_section_or_table() {
    let speeds = |text: &str| -> Value { column(&layout(text), "speed_gbps") };
    for (text, expected) in [
        ("400G ports\nEt1\n@Et2\n@\n100G ports\nEt3\n@Et4\n@", json!([400, 400, 100, 100])),
        ("400G ports\nEt1\n@Et2 200G\n@Others\nEt3\n@", json!([400, 200, null])),
        ("A\nSpeed: 400G\nEt1\n@Et2\n@B\nSpeed: 100G\nEt3\n@Et4\n@", json!([400, 400, 100, 100])),
    ] {
        assert_eq!(speeds(text), expected, "{text}");
    }
    for delimiter in [",", " "] {
        let tables = |text: &str| {
            let table = |port| format!("port,bin0,bin1\n{port},900,9\n").replace(',', delimiter);
            text.replace('<', &table("Et1")).replace('>', &table("Et2"))
        };
        for (text, codes) in [
            ("<FEC: RS(528,514)\n\n>", ["rs528_514", "rs544_514"]),
            ("<\nFEC: RS(528,514)\n>", ["rs544_514", "rs528_514"]),
            ("<FEC: RS(528,514)\n\n>FEC: RS(272,258)\n", ["rs528_514", "rs272_258"]),
            ("FEC: RS(528,514)\n<FEC: RS(272,258)\n>", ["rs528_514", "rs272_258"]),
        ] {
            assert_eq!(column(&layout(&tables(text)), "code"), json!(codes), "{text}");
        }
        fec_tool("predict", &tables("<FEC: RS(528,514)\n>")).assert_failure(1, "which rows line 3");
    }
}
