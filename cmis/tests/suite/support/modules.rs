//! Made-up modules, byte by byte from the register maps.

use cmis::{Image, Page};

use super::page;

/// The least that a paged CMIS module has.
pub fn base() -> Image {
    let mut image = Image::new();
    image.set(Page::Lower, 0, &[0x18, 0x50, 0x00, 0x07]).set(page(0), 128, b"\x18ACME");
    image.set(page(1), 159, &[0x03, 0x07]);
    image
}

/// 800G, carrying traffic, which can also be 2 × 400G or 8 × 100G.
pub fn dr8() -> Image {
    let mut image = base();
    image
        .set(Page::Lower, 14, &[0x28, 0x80, 0x80, 0xe8]) // 40.5 °C and 3.3 V.
        .set(
            Page::Lower,
            85,
            &[2, 0x51, 0x56, 0x88, 0x01, 0x4f, 0x1c, 0x44, 0x11, 0x4b, 0x14, 0x11, 0xff, 0xff],
        )
        .set(page(0), 148, b"DR8             A1SN0001")
        .set(page(0), 201, &[64])
        .set(page(1), 144, &[0x57]) // Deinit 500 ms, init 5 s.
        .set(page(1), 155, &[0x0a]) // Tx can be disabled and squelched.
        .set(page(1), 167, &[0x58, 0x35]) // Power up 10 s, Tx off 50 ms, Tx on 500 ms.
        .set(page(1), 176, &[0x01, 0x11, 0xff])
        .set(page(2), 128, &[75, 0, 0xfb, 0, 70, 0, 0, 0])
        .set(page(2), 192, &[0x9c, 0x40, 0x03, 0xe8, 0x75, 0x30, 0x07, 0xd0]) // 4, 0.1, 3, 0.2 mW.
        .set(page(0x11), 128, &[0x44; 4])
        .set(page(0x11), 154, &[0x27, 0x10].repeat(24))
        .set(page(0x11), 206, &[0x10; 8]);
    image
}

/// The same, with SNR and an average BER on its first lane.
pub fn with_vdm() -> Image {
    let mut image = dr8();
    image
        .set(page(1), 142, &[0x40])
        .set(page(0x20), 128, &[0x10, 5, 0, 0, 0x00, 13])
        .set(page(0x24), 128, &[0x15, 0x30, 0, 0, 0x91, 0x61])
        .set(page(0x28), 136, &[0xff, 0xff, 15, 0, 0xff, 0xff, 17, 0])
        .set(page(0x2c), 128, &[])
        .set(page(0x2f), 128, &[0]);
    image
}

/// The same, with CDB: 01h:163 is `features`, and 164 is `length_extension`.
pub fn with_cdb(features: u8, length_extension: u8) -> Image {
    let mut image = dr8();
    image.set(Page::Lower, 39, &[2, 7]).set(page(1), 163, &[features, length_extension]);
    image
}

/// 400ZR at 193.1 THz and −10 dBm. It has grids of 100, 75, 33 and 150 GHz from 191.3 to 196.1 THz,
/// fine tuning of ±6 GHz in steps of 100 MHz, and powers from −14 to −8 dBm.
pub fn tunable() -> Image {
    let words = |all: &[i16]| Vec::from_iter(all.iter().flat_map(|word| word.to_be_bytes()));
    let mut image = dr8();
    image
        .set(Page::Lower, 86, &[0x11, 0x3e, 0x81, 0x01, 0xff])
        .set(page(1), 155, &[0x4a])
        .set(page(4), 128, &[0xe0, 0xc0])
        .set(page(4), 150, &words(&[-18, 30, -54, 90, -72, 120, -72, 114]))
        .set(page(4), 190, &words(&[100, -6000, 6000, i16::MIN, -1400, -800]))
        .set(page(0x12), 128, &[0x52])
        .set(page(0x12), 168, &193_100_000_u32.to_be_bytes())
        .set(page(0x12), 200, &words(&[-1000]));
    image
}

/// 800G with every loopback and pattern engine, by lane. They have PRBS31Q, PRBS31 and PRBS9Q.
pub fn with_tests() -> Image {
    let mut image = dr8();
    image
        .set(page(1), 142, &[0x20])
        .set(page(0x13), 128, &[0x7f, 0x10, 0x03, 0xff, 3, 1, 3, 1, 3, 1, 3, 1])
        .set(page(0x13), 142, &[0xff])
        .set(page(0x14), 128, &[]);
    image
}

/// Sixteen lanes, of which the ninth receives 0.5 mW.
pub fn two_banks() -> Image {
    let (mut image, second) = (dr8(), Page::Upper { bank: 1, number: 0x11 });
    image.set(page(1), 142, &[0x01]).set(second, 128, &[0x11; 4]).set(second, 186, &[0x13, 0x88]);
    image
}

pub fn qsfp28() -> Image {
    let mut image = Image::new();
    image.set(Page::Lower, 0, &[0x11, 0x07]).set(Page::Lower, 22, &[30, 0]).set(
        Page::Lower,
        34,
        &[0x27, 0x10].repeat(12),
    );
    image.set(page(0), 148, b"ACME").set(page(0), 220, &[0x0c]);
    image.set(page(3), 176, &[0x9c, 0x40, 0x03, 0xe8, 0x75, 0x30, 0x07, 0xd0]);
    image
}

pub fn sfp() -> Image {
    let mut image = Image::new();
    image.set(Page::Lower, 0, &[0x03]).set(Page::Lower, 20, b"ACME").set(
        Page::Lower,
        92,
        &[0x68, 0x80],
    );
    image.set(Page::A2, 32, &[0x9c, 0x40, 0x03, 0xe8, 0x75, 0x30, 0x07, 0xd0]).set(
        Page::A2,
        96,
        &[0x27, 0x10].repeat(5),
    );
    image
}

pub fn flat_cable() -> Image {
    let mut image = Image::new();
    image.set(Page::Lower, 0, &[0x18, 0x30, 0x80, 0x03]).set(
        Page::Lower,
        85,
        &[3, 0x1d, 1, 0x88, 1],
    );
    image.set(page(0), 128, b"\x18ACME");
    image
}

pub fn all() -> Vec<(String, Image)> {
    let all = [dr8(), with_vdm(), two_banks(), qsfp28(), sfp(), flat_cable()];
    all.into_iter().enumerate().map(|(index, image)| (format!("module {index}"), image)).collect()
}
