//! Each bus against the emulator, behind a model of the kernel's side.

use std::cell::{Cell, RefCell};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixDatagram;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cmis::emulator::Emulator;
use cmis::poller::{BringUpError, FirmwareRequest, Ports};
use cmis::{Celsius, Image, Missing, Page};
use i2cdev::core::{I2CMessage, I2CTransfer};

use super::optoe::Eeprom;
use super::{Bus, BusError, Cage, Config, Ethtool, I2cDev, Optoe, Output};

const SECOND: Duration = Duration::from_secs(1);
const HOLD_OFF: Duration = Duration::from_millis(10);

/// Sixteen lanes at 40.5 °C, with CDB in the foreground. Lane 0 receives 1 mW, and lane 8 half of that.
fn two_banks() -> Image {
    let mut image = Image::new();
    image
        .set(Page::Lower, 0, &[0x18, 0x50, 0, 7])
        .set(Page::Lower, 14, &[0x28, 0x80])
        .set(Page::Lower, 85, &[2, 0x51, 0x56, 0x88, 0x01, 0x4f, 0x1c, 0x44, 0x11, 0xff])
        .set(Page::upper(0), 128, b"\x18ACME")
        .set(Page::upper(1), 142, &[1, 0, 0x55])
        .set(Page::upper(1), 159, &[3, 7, 0, 0, 0x41, 15])
        .set(Page::upper(2), 128, &[75]);
    for (bank, power) in [(0, 10_000_u16), (1, 5000)] {
        let status = Page::Upper { bank, number: 0x11 };
        image
            .set(status, 128, &[0x44; 4])
            .set(status, 186, &power.to_be_bytes())
            .set(status, 206, &[0x10; 8]);
    }
    image
}

/// It receives 0.25 mW.
fn sfp() -> Image {
    let mut image = Image::new();
    image.set(Page::Lower, 0, &[3]).set(Page::Lower, 92, &[0x68]).set(Page::A2, 104, &[0x09, 0xc4]);
    image
}

fn rx_mw(cage: &mut Cage<impl Bus>, lane: usize) -> Result<f32, Missing> {
    cage.await_module().unwrap().lane(lane).rx_power.value.map(cmis::Power::mw)
}

/// The outcome of the request that is under way.
fn outcome(cage: &mut Cage<impl Bus>, mut data: &[u8]) -> Output {
    loop {
        match cage.next_output(100 * SECOND).unwrap().unwrap() {
            Output::NeedsData => data = &data[cage.poller_mut().feed(data)..],
            output @ (Output::BringUp(_) | Output::Firmware(_)) => return output,
            _ => assert!(cage.now() < 1000 * SECOND),
        }
    }
}

/// Returns the image that the module must then have.
fn read_bring_up_and_update(cage: &mut Cage<impl Bus>) -> Vec<u8> {
    assert_eq!([rx_mw(cage, 0), rx_mw(cage, 8)], [Ok(1.0), Ok(0.5)]);
    cage.poller_mut().bring_up(Ports::new(2, 400)).unwrap();
    assert_eq!(outcome(cage, &[]), Output::BringUp(Ok(Some(2))));
    let image = Vec::from_iter((0..1000).map(|index| (index % 251) as u8));
    cage.poller_mut().firmware(FirmwareRequest::Update { len: 1000, hitless: false }).unwrap();
    let Output::Firmware(outcome) = outcome(cage, &image) else { panic!() };
    assert_eq!(outcome.result, Ok(()));
    assert_eq!(cage.await_module().unwrap().identity().vendor.unwrap().as_bytes(), b"ACME");
    image
}

/// What optoe and a NIC's driver do: choose the page for each access, and then go back to page 00h.
struct Driver {
    module: RefCell<Emulator>,
    now: Cell<Duration>,
}

impl Driver {
    fn new(image: &Image) -> Self {
        Self { module: Emulator::new(image).unwrap().into(), now: Cell::default() }
    }

    fn transact(&self, address: u8, write: &[u8], read: &mut [u8]) -> io::Result<()> {
        let result = self.module.borrow_mut().transact(self.now.get(), address, write, read);
        if write.len() > 1 {
            self.now.set(self.now.get() + HOLD_OFF);
        }
        result.map_err(|_| io::Error::from_raw_os_error(libc::ETIMEDOUT))
    }

    fn access(
        &self,
        address: u8,
        [bank, page]: [u8; 2],
        write: &[u8],
        read: &mut [u8],
    ) -> io::Result<()> {
        if page == 0 {
            return self.transact(address, write, read);
        }
        self.transact(address, &[126, bank, page], &mut [])?;
        let result = self.transact(address, write, read);
        result.and(self.transact(address, &[126, 0, 0], &mut []))
    }

    /// An access to the flat file, as the driver's documentation lays it out.
    fn at(&self, position: u64, data: &[u8], read: &mut [u8]) -> io::Result<usize> {
        let is_sfp = self.module.borrow().module().spec() == cmis::Spec::Sff8472;
        let (address, page, offset) = match position {
            0..256 => (0x50, 0, position),
            256.. if is_sfp => (0x51, 0, position - 256),
            _ => (0x50, position / 128 - 1, 128 + position % 128),
        };
        let len = data.len() + read.len();
        self.access(address, (page as u16).to_be_bytes(), &[&[offset as u8], data].concat(), read)
            .map(|()| len)
    }
}

impl FileExt for Driver {
    fn read_at(&self, bytes: &mut [u8], position: u64) -> io::Result<usize> {
        self.at(position, &[], bytes)
    }

    fn write_at(&self, bytes: &[u8], position: u64) -> io::Result<usize> {
        self.at(position, bytes, &mut [])
    }
}

/// The driver's own waits add to the cage's time.
struct OverOptoe {
    eeprom: Eeprom<Driver>,
    last_call: Duration,
}

impl Bus for OverOptoe {
    fn transact(
        &mut self,
        now: Duration,
        address: u8,
        write: &[u8],
        read: &mut [u8],
    ) -> Result<(), BusError> {
        let clock = &self.eeprom.file.now;
        clock.set(clock.get() + (now - self.last_call));
        self.last_call = now;
        self.eeprom.transact(address, write, read)
    }

    fn restrict(&self, config: &mut Config) {
        config.driver_selects_pages = true;
    }
}

fn over_optoe(image: &Image) -> Cage<OverOptoe> {
    let bus = OverOptoe { eeprom: Eeprom::new(Driver::new(image)), last_call: Duration::ZERO };
    Cage::simulated(bus, Config::default()).unwrap()
}

#[test]
fn optoe_reads_brings_up_and_updates_a_module_that_is_silent_during_commands() {
    let mut cage = over_optoe(&two_banks());
    cage.bus_mut().eeprom.file.module.get_mut().behaviour.cdb.command_time = 10 * HOLD_OFF;
    let image = read_bring_up_and_update(&mut cage);
    let module = cage.bus_mut().eeprom.file.module.get_mut();
    assert_eq!((module.committed_firmware(), module.violations()), (Some(&image[..]), &[][..]));
    assert_eq!(rx_mw(&mut over_optoe(&sfp()), 0), Ok(0.25));
}

#[test]
fn optoe_does_not_take_a_page_that_was_left_selected_for_page_0() {
    let mut eeprom = Eeprom::new(Driver::new(&two_banks()));
    eeprom.file.transact(0x50, &[126, 0, 0x11], &mut []).unwrap();
    let mut vendor = [0; 4];
    eeprom.transact(0x50, &[129], &mut vendor).unwrap();
    assert_eq!(&vendor, b"ACME");
}

#[test]
fn a_flat_cable_in_place_of_a_paged_module_is_read_from_page_0() {
    let mut cable = Image::new();
    cable.set(Page::Lower, 0, &[0x18, 0x50, 0x80]).set(Page::upper(0), 128, b"\x18WIRE");
    let mut cage = over_optoe(&two_banks());
    cage.await_module().unwrap();
    *cage.bus_mut().eeprom.file.module.get_mut() = Emulator::new(&cable).unwrap();
    while cage.next_output(SECOND).unwrap() != Some(Output::Swapped) {
        assert!(cage.now() < 30 * SECOND);
    }
    assert_eq!(cage.await_module().unwrap().identity().vendor.unwrap().as_bytes(), b"WIRE");
    assert_eq!(cage.bus_mut().eeprom.file.module.get_mut().violations(), []);
}

#[test]
fn optoe_raises_write_max_for_one_writer_at_a_time_and_puts_it_back() {
    let folder = tempfile::tempdir().unwrap();
    let [eeprom, write_max] = ["eeprom", "write_max"].map(|name| folder.path().join(name));
    std::fs::write(&eeprom, [0; 256]).unwrap();
    std::fs::write(&write_max, "1\n").unwrap();
    let mut writer = Optoe::open_writable(&eeprom).unwrap();
    assert_eq!(std::fs::read_to_string(&write_max).unwrap(), "1\n");
    writer.transact(SECOND, 0x50, &[122, 0, 0, 0, 0], &mut []).unwrap();
    assert_eq!(std::fs::read_to_string(&write_max).unwrap(), "128");
    assert_eq!(Optoe::open_writable(&eeprom).unwrap_err().kind(), io::ErrorKind::ResourceBusy);
    drop(writer);
    let mut cage = Cage::simulated(Optoe::open(&eeprom).unwrap(), Config::default()).unwrap();
    assert_eq!(std::fs::read_to_string(&write_max).unwrap(), "1\n");
    assert!(cage.await_module().unwrap_err().to_string().contains("all zeros"));
}

enum Part<'a> {
    Write(&'a [u8]),
    Read(&'a mut [u8]),
}

impl<'a> I2CMessage<'a> for Part<'a> {
    fn read(bytes: &'a mut [u8]) -> Self {
        Self::Read(bytes)
    }

    fn write(bytes: &'a [u8]) -> Self {
        Self::Write(bytes)
    }
}

struct Adapter {
    module: Emulator,
    now: Duration,
}

impl<'a> I2CTransfer<'a> for Adapter {
    type Error = io::Error;
    type Message = Part<'a>;

    fn transfer(&mut self, parts: &mut [Part<'a>]) -> io::Result<u32> {
        let result = match parts {
            [Part::Write(write)] => self.module.transact(self.now, 0x50, write, &mut []),
            [Part::Write(write), Part::Read(read @ [_, ..])] => {
                self.module.transact(self.now, 0x50, write, read)
            }
            _ => panic!("that is no transaction of a module"),
        };
        result.map(|()| parts.len() as u32).map_err(|_| io::Error::from_raw_os_error(libc::ENXIO))
    }
}

impl Bus for Adapter {
    fn transact(
        &mut self,
        now: Duration,
        _: u8,
        write: &[u8],
        read: &mut [u8],
    ) -> Result<(), BusError> {
        self.now = now;
        super::i2c::transfer(self, write, read)
    }
}

#[test]
fn i2c_reads_brings_up_and_updates_a_module() {
    let adapter = Adapter { module: Emulator::new(&two_banks()).unwrap(), now: Duration::ZERO };
    let mut cage = Cage::simulated(adapter, Config::default()).unwrap();
    let image = read_bring_up_and_update(&mut cage);
    let module = &mut cage.bus_mut().module;
    assert_eq!((module.committed_firmware(), module.violations()), (Some(&image[..]), &[][..]));

    module.remove();
    while cage.next_output(SECOND).unwrap() != Some(Output::Removed) {}
    assert!(
        cage.await_module()
            .unwrap_err()
            .to_string()
            .starts_with("no module answers: No such device")
    );
}

#[test]
fn a_file_that_is_no_adapter_is_named_so() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(I2cDev::open(file.path()).unwrap_err().to_string(), "it is not an I2C adapter");
}

/// An attribute as `linux/netlink.h` lays it out.
fn attribute(kind: u16, value: &[u8]) -> Vec<u8> {
    let mut bytes = [&(4 + value.len() as u16).to_ne_bytes(), &kind.to_ne_bytes(), value].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn message(kind: u16, flags: u16, sequence: &[u8], body: &[u8]) -> Vec<u8> {
    let len = 16 + body.len() as u32;
    [&len.to_ne_bytes()[..], &kind.to_ne_bytes(), &flags.to_ne_bytes(), sequence, &[0; 4], body]
        .concat()
}

/// Answers one request by the rules of `net/ethtool/eeprom.c`. It must have exactly the kernel's layout.
fn answer(request: &[u8], driver: &Driver, last_page: u8) -> Vec<u8> {
    const FAMILY: u16 = 0x17;
    let sequence = &request[8..12];
    if request
        == message(0x10, 1, sequence, &[&[3, 1, 0, 0], &attribute(2, b"ethtool\0")[..]].concat())
    {
        return message(
            0x10,
            0,
            sequence,
            &[&[1, 2, 0, 0], &attribute(1, &FAMILY.to_ne_bytes())[..]].concat(),
        );
    }
    let word = |at: usize| u32::from_ne_bytes(request[at..][..4].try_into().unwrap());
    let [offset, len] = [40, 48].map(word);
    let [page, bank, address] = [56, 64, 72].map(|at| request[at]);
    let header = attribute(0x8001, &attribute(2, b"eth0\0"));
    let fields = [
        vec![31, 1, 0, 0],
        header.clone(),
        attribute(2, &offset.to_ne_bytes()),
        attribute(3, &len.to_ne_bytes()),
        attribute(4, &[page]),
        attribute(5, &[bank]),
        attribute(6, &[address]),
    ];
    assert_eq!(request, message(FAMILY, 1, sequence, &fields.concat()));
    assert!(len > 0 && offset % 128 + len <= 128 && offset < 256 && (offset >= 128 || page == 0));
    if page > last_page {
        return message(2, 0, sequence, &[&(-libc::EINVAL).to_ne_bytes(), request].concat());
    }
    let mut data = vec![0; len.min(5) as usize];
    driver.access(address, [bank, page], &[offset as u8], &mut data).unwrap();
    message(FAMILY, 0, sequence, &[vec![32, 1, 0, 0], header, attribute(7, &data)].concat())
}

/// The model's thread ends once the cage has been dropped.
fn over_ethtool(image: Image, last_page: u8) -> (Cage<Ethtool>, JoinHandle<()>) {
    use rustix::net::{AddressFamily, SocketFlags, SocketType, socketpair};
    let (ours, theirs): (OwnedFd, _) =
        socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None).unwrap();
    let kernel = thread::spawn(move || {
        let socket = UnixDatagram::from(theirs);
        let driver = Driver::new(&image);
        let mut request = [0; 256];
        while let len @ 1.. = socket.recv(&mut request).unwrap() {
            socket.send(&answer(&request[..len], &driver, last_page)).unwrap();
        }
    });
    (
        Cage::simulated(Ethtool::over(ours.into(), "eth0").unwrap(), Config::default()).unwrap(),
        kernel,
    )
}

#[test]
fn ethtool_reads_banks_and_the_second_address_and_changes_nothing() {
    for (image, lane, mw) in [(two_banks(), 8, 0.5), (sfp(), 0, 0.25)] {
        let (mut cage, kernel) = over_ethtool(image, u8::MAX);
        assert_eq!(rx_mw(&mut cage, lane), Ok(mw));
        cage.poller_mut().bring_up(Ports::new(2, 400)).unwrap();
        let refusal = if lane == 8 { BringUpError::ReadOnly } else { BringUpError::NotSupported };
        assert_eq!(outcome(&mut cage, &[]), Output::BringUp(Err(refusal)));
        drop(cage);
        kernel.join().unwrap();
    }
}

#[test]
fn pages_that_a_driver_cannot_reach_hold_nothing_up() {
    let (mut cage, _) = over_ethtool(two_banks(), 3);
    assert_eq!(rx_mw(&mut cage, 0), Err(Missing::NotCaptured));
    assert_eq!(cage.await_module().unwrap().temperature().value, Ok(Celsius(40.5)));
    assert!(cage.now() < SECOND / 4);
}

/// The kernel checks a request against its own layout before it asks the driver. So this answer shows
/// that the layout is right, where the test may ask at all.
#[test]
fn the_running_kernel_takes_the_request_and_says_that_loopback_has_no_module() {
    assert_eq!(Ethtool::open("no-such-one").unwrap_err().kind(), io::ErrorKind::NotFound);
    let error = Ethtool::open("lo")
        .and_then(|bus| Cage::new(bus, Config::default())?.await_module().map(drop));
    let cause = error.unwrap_err().to_string();
    println!("{cause}");
    assert!(
        ["no pluggable module", "CAP_NET_ADMIN", "no netlink for ethtool"]
            .iter()
            .any(|it| cause.contains(it))
    );
}
