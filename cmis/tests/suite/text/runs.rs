//! Pastes of several commands, ports and runs.

use cmis::{Image, Linear, Run};

use super::{ethtool, hexdump, i2cdump, lower, mlxlink};
use crate::support::page;

/// Page 00h of a CMIS module.
fn name_plate(serial: u8) -> [u8; 128] {
    let mut bytes = [b' '; 128];
    bytes[..5].copy_from_slice(b"\x18ACME");
    bytes[166 - 128] = serial;
    bytes
}

/// The lower page and some upper pages, under sfputil's headings.
fn sfputil(celsius: u8, uppers: &[(u8, [u8; 128])]) -> String {
    let upper = |(number, bytes): &(u8, [u8; 128])| {
        format!("Upper page {number:x}h\n{}", hexdump(bytes, 128))
    };
    format!("Lower page 0h\n{}", hexdump(&lower(celsius), 0))
        + &String::from_iter(uppers.iter().map(upper))
}

/// Each run's names and pages.
fn runs(text: &str) -> Vec<String> {
    let describe = |run: Run| {
        let pages = run.image.pages().map(|page| page.to_string());
        Vec::from_iter(run.host.into_iter().chain(run.port).chain(pages)).join(" ")
    };
    Run::all_in(text, None, None).unwrap().into_iter().map(describe).collect()
}

#[test]
fn single_pages_add_up_while_the_monitors_only_drift() {
    let first = sfputil(30, &[(0, name_plate(1))]);
    let lanes = (0x11, [9; 128]);
    for second in [sfputil(31, &[lanes]), sfputil(31, &[(0, name_plate(1)), lanes])] {
        assert_eq!(runs(&(first.clone() + &second)), ["lower 00h 11h"]);
    }
    assert_eq!(runs(&first.repeat(2000)), ["lower 00h"]);
    assert_eq!(runs(&(first.clone() + &sfputil(60, &[lanes]))), ["lower 00h", "lower 11h"]);
    let whole = sfputil(31, &[(0, name_plate(1)), (1, [8; 128]), lanes]);
    assert_eq!(runs(&(first + &whole)), ["lower 00h", "lower 00h 01h 11h"]);
}

#[test]
fn a_page_that_has_changed_starts_a_run_with_the_pages_read_before_it() {
    let pass = |power| sfputil(30, &[(0, name_plate(1))]) + &sfputil(30, &[(0x11, [power; 128])]);
    let text = pass(9) + &pass(8);
    assert_eq!(runs(&text), ["lower 00h 11h"; 2]);
    assert_eq!(Image::from_text(&text, None), Image::from_text(&pass(9), None));
}

#[test]
fn another_serial_is_another_module() {
    let text =
        sfputil(30, &[(0, name_plate(1))]) + &sfputil(30, &[(0, name_plate(2)), (0x11, [9; 128])]);
    assert_eq!(runs(&text), ["lower 00h", "lower 00h 11h"]);
}

#[test]
fn pages_go_to_the_port_and_host_that_their_command_names() {
    let rows = ethtool(&[lower(30), name_plate(1)].concat(), 0);
    let base = |command: &str| format!("{command} hex on\n{rows}");
    let lanes = |command: &str| {
        format!("{command} hex on page 0x11 offset 128 length 128\n{}", ethtool(&[9; 128], 128))
    };
    let [eth0, eth1] = ["$ sudo ethtool -m eth0", "root@a:~# /sbin/ethtool --module-info eth1"];
    assert_eq!(runs(&(base(eth0) + &lanes(eth1))), ["eth0 lower 00h", "eth1 11h"]);
    assert_eq!(
        runs(&[base(eth0), base(eth1), lanes(eth0)].concat()),
        ["eth0 lower 00h 11h", "eth1 lower 00h"]
    );
    assert_eq!(
        runs(&(base(eth1) + &lanes("[me@b ~]$ ethtool -m eth1"))),
        ["a eth1 lower 00h", "b eth1 11h"]
    );
    let unnamed = format!("Here is the ethtool -m output:\n{rows}");
    assert_eq!(runs(&(unnamed.clone() + &lanes(eth0))), ["eth0 lower 00h 11h"]);
    assert_eq!(
        runs(&[unnamed, lanes(eth0), lanes(eth1)].concat()),
        ["lower 00h", "eth0 11h", "eth1 11h"]
    );
}

#[test]
fn each_tools_command_names_its_port() {
    let bytes = lower(30);
    for (command, rows, port) in [
        ("i2cdump -f -y 3 0x50 b", i2cdump(&bytes), "bus 3"),
        ("hexdump -C /sys/bus/i2c/devices/12-0050/eeprom", hexdump(&bytes, 0), "bus 12"),
        ("EEPROM hexdump for port Ethernet1/1", ethtool(&bytes, 0), "Ethernet1/1"),
        ("cat left.bin | hexdump -C", hexdump(&bytes, 0), "left.bin"),
        ("sfputil read-eeprom -p Ethernet8 -n 0 -o 0 -s 128", hexdump(&bytes, 0), "Ethernet8"),
        ("mlxlink -d lid-4 -p 7 --cable --dump", mlxlink(0, 0, &bytes), "lid-4 port 7"),
    ] {
        assert_eq!(runs(&format!("$ {command}\n{rows}")), [format!("{port} lower")]);
    }
}

#[test]
fn only_an_sfps_own_diagnostics_are_its_a2h() {
    let sfp = i2cdump(&[3; 128]);
    assert_eq!(runs(&(sfp.clone() + &i2cdump(&lower(30)))), ["lower"; 2]);
    let text = format!("i2cdump 1 0x50\n{sfp}i2cdump 2 0x51\n{}", i2cdump(&[0x50; 128]));
    assert_eq!(runs(&text), ["bus 1 lower", "bus 2 A2h"]);
    assert_eq!(runs(&(mlxlink(0, 0, &[3; 128]) + &mlxlink(1, 0, &[0x50; 128]))), ["lower A2h"]);
}

#[test]
fn an_upper_page_at_offset_0_is_not_the_lower() {
    let mut qsfp = [0; 128];
    qsfp[0] = 0x11;
    qsfp[148 - 128..][..16].copy_from_slice(b"ACME            ");
    // 11h + "ACME" + 12 spaces = 17 + 278 + 384 = 2A7h.
    qsfp[191 - 128] = 0xa7;
    for first in [name_plate(1), qsfp] {
        for bytes in [first.to_vec(), [first, [9; 128]].concat()] {
            assert_eq!(runs(&hexdump(&bytes, 0)), ["00h"]);
            assert_eq!(Vec::from_iter(Image::copy_of(&Linear(&bytes)).pages()), [page(0)]);
        }
    }
    let rows = hexdump(&[0x11; 128], 0);
    assert_eq!(runs(&format!("Upper page 11h\n$ hexdump -C lanes.bin\n{rows}")), ["11h"]);
    let command = "ethtool -m eth0 raw on page 17 offset 128 length 128 | hexdump -C";
    assert_eq!(runs(&format!("{command}\n{rows}")), ["eth0 11h"]);
}

#[test]
fn identifier_80h_is_laid_out_as_cmis() {
    let mut bytes = [lower(30), name_plate(1), [9; 128]].concat();
    bytes[0] = 0x80;
    assert_eq!(runs(&ethtool(&bytes, 0)), ["lower 00h"]);
}

#[test]
fn every_way_to_name_another_device_starts_another_run() {
    let first = sfputil(30, &[(0, name_plate(1))]);
    let second = format!("Upper page 11h\n{}", hexdump(&[9; 128], 128));
    for command in [
        "swN:~# sfputil show eeprom-hexdump -p Ethernet0",
        "swN# sfputil show eeprom-hexdump -p Ethernet0",
        "[swN ~]$ sudo sfputil show eeprom-hexdump -p Ethernet0",
        "swN ~ # sfputil show eeprom-hexdump -p Ethernet0",
        "$ cmis-ctl --interface ethN dump",
    ] {
        let paste = |other| {
            format!(
                "{}\n{first}{}\n{second}",
                command.replace('N', "1"),
                command.replace('N', other)
            )
        };
        assert_eq!([runs(&paste("1")).len(), runs(&paste("2")).len()], [1, 2], "{command}");
    }
    let command = |name, rest| format!("# ip netns exec {name} ethtool -m eth0 hex on{rest}\n");
    let paste = command("a", "")
        + &ethtool(&lower(30), 0)
        + &command("b", " page 0x11 offset 128 length 128");
    assert_eq!(runs(&(paste + &ethtool(&[9; 128], 128))), ["a/eth0 lower", "b/eth0 11h"]);
}
