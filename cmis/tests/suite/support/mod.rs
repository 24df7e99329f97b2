pub mod modules;

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use cmis::emulator::{Emulator, Nack};
use cmis::paged::DataPathState;
use cmis::poller::{
    BringUpError, Config, Error, Event, MAX_WRITE_LEN, ManageError, Output, Poller, Ports,
};
use cmis::{Image, Linear, Memory, Module, Page};

pub const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug, Clone)]
pub struct Transaction {
    pub time: Duration,
    pub write: Vec<u8>,
    pub read_len: usize,
    /// How long it held a 400 kHz bus.
    pub bus_time: Duration,
}

/// A poller and an emulated module on a virtual clock.
pub struct Cage<const PAGES: usize = 24> {
    pub poller: Poller<PAGES>,
    pub module: Emulator,
    pub now: Duration,
    pub log: Vec<Transaction>,
    /// All but `Readings` and `Flags`.
    pub news: Vec<Output>,
    pub rounds: usize,
    pub raised_flags: usize,
    /// What is still to be fed, and the most at a time.
    pub data: Vec<u8>,
    pub piece_len: usize,
    pub buffer_len: usize,
    /// The page that a driver below selects for each access, if there is one.
    driver_page: Option<u8>,
}

impl Cage {
    /// With the module read once.
    pub fn new(dump: &dyn Memory) -> Self {
        let mut cage = Self::unread(dump);
        cage.await_news(Output::Inserted);
        cage
    }

    /// Behind a driver that keeps the page register to itself.
    pub fn behind_a_driver(dump: &dyn Memory) -> Self {
        let mut config = Config::default();
        config.driver_selects_pages = true;
        let mut cage = Self {
            poller: Poller::new(config).unwrap(),
            driver_page: Some(0),
            ..Self::unread(dump)
        };
        cage.await_news(Output::Inserted);
        cage.run_for(3 * SECOND);
        cage
    }

    /// Just plugged in, and so in low power.
    pub fn cold(dump: &dyn Memory) -> Self {
        let mut cage = Self::unread(dump);
        cage.module.reset(Duration::ZERO);
        cage.await_news(Output::Inserted);
        cage
    }

    /// Makes a request, and waits for its outcome.
    pub fn manage(
        &mut self,
        request: impl FnOnce(&mut Poller) -> Result<(), Error>,
    ) -> Result<(), ManageError> {
        request(&mut self.poller).unwrap();
        loop {
            if let Output::Done(result) = self.next_news() {
                assert_eq!(self.module.violations(), []);
                return result;
            }
        }
    }

    /// Each lane's application if it is activated, and else 0, as the module itself has it.
    pub fn carrying(&self) -> Vec<u8> {
        let module = self.module.module();
        let paths =
            (0..module.lane_count()).map(|lane| module.cmis().unwrap().data_path(lane).unwrap());
        paths
            .map(|path| {
                path.application.filter(|_| path.state == DataPathState::Activated).unwrap_or(0)
            })
            .collect()
    }

    /// The module's own bytes.
    pub fn bytes(&self, number: u8, offset: u8, len: usize) -> &[u8] {
        self.module.module().bytes(page(number), offset, len).unwrap()
    }
}

pub fn at(first_lane: u8, count: u8, speed_gbps: u16) -> Ports {
    let mut ports = Ports::new(count, speed_gbps);
    ports.first_lane = first_lane;
    ports
}

impl<const PAGES: usize> Cage<PAGES> {
    pub fn unread(dump: &dyn Memory) -> Self {
        Self::with(Emulator::new(dump).unwrap())
    }

    pub fn with(module: Emulator) -> Self {
        let poller = Poller::with_pages(Config::default()).unwrap();
        Self {
            poller,
            module,
            now: Duration::ZERO,
            log: vec![],
            news: vec![],
            rounds: 0,
            raised_flags: 0,
            data: vec![],
            piece_len: usize::MAX,
            buffer_len: MAX_WRITE_LEN,
            driver_page: None,
        }
    }

    /// Makes one transaction, or else waits for the next but not past `limit`.
    pub fn step(&mut self, limit: Duration) {
        let mut write = vec![0; self.buffer_len];
        if let Some(transmit) = self.poller.poll_transmit(self.now, &mut write).unwrap() {
            let (write, mut read) = (&write[..transmit.len], vec![0; transmit.read_len]);
            let result = self.transact(transmit.address, write, &mut read);
            // Nine clocks a byte, addresses included, and one for each start and stop.
            let clocks = 2
                + 9 * (1 + write.len())
                + if read.is_empty() { 0 } else { 1 + 9 * (1 + read.len()) };
            let bus_time = Duration::from_nanos(2500 * clocks as u64);
            self.log.push(Transaction {
                time: self.now,
                write: write.into(),
                read_len: read.len(),
                bus_time,
            });
            self.now += bus_time;
            self.poller
                .handle_event(self.now, result.map_or(Event::Nack, |()| Event::Done(&read)))
                .unwrap();
            self.take_news();
        } else if !self.take_news() {
            let next = self.poller.poll_timeout().unwrap_or(Duration::MAX);
            assert!(next > self.now, "the poller spins");
            self.now = next.min(limit);
        }
    }

    fn transact(&mut self, address: u8, write: &[u8], read: &mut [u8]) -> Result<(), Nack> {
        match (&mut self.driver_page, write) {
            (Some(page), &[127, number]) => {
                *page = number;
                return Ok(());
            }
            (&mut Some(page), [128..=255, ..]) => {
                let mut selected = [0];
                self.module.transact(self.now, address, &[127], &mut selected)?;
                if selected != [page] {
                    self.module.transact(self.now, address, &[127, page], &mut [])?;
                    self.now += SECOND / 100;
                }
            }
            _ => {}
        }
        self.module.transact(self.now, address, write, read)
    }

    fn take_news(&mut self) -> bool {
        let outputs = Vec::from_iter(std::iter::from_fn(|| self.poller.poll_output()));
        for &output in &outputs {
            match output {
                Output::Readings => self.rounds += 1,
                Output::Flags => self.raised_flags += 1,
                Output::NeedsData if !self.data.is_empty() => {
                    let len = self.poller.feed(&self.data[..self.piece_len.min(self.data.len())]);
                    self.data.drain(..len);
                }
                _ => self.news.push(output),
            }
        }
        !outputs.is_empty()
    }

    pub fn run_for(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            self.step(end);
        }
    }

    pub fn next_news(&mut self) -> Output {
        let end = self.now + 1000 * SECOND;
        while self.news.is_empty() {
            assert!(self.now < end, "no news came");
            self.step(end);
        }
        self.news.remove(0)
    }

    #[track_caller]
    pub fn await_news(&mut self, expected: Output) {
        assert_eq!(self.next_news(), expected);
    }

    pub fn bring_up(&mut self, ports: Ports) -> Result<Option<u8>, BringUpError> {
        self.poller.bring_up(ports).unwrap();
        loop {
            if let Output::BringUp(ending) = self.next_news() {
                assert_eq!(self.module.violations(), []);
                return ending;
            }
        }
    }

    pub fn polled(&self) -> Module<'_> {
        self.poller.module().unwrap()
    }

    /// Each write but those that choose a page, after its offset.
    pub fn writes(&self) -> Vec<Vec<u8>> {
        let writes = self.log.iter().map(|transaction| transaction.write.clone());
        writes.filter(|write| write.len() > 1 && !matches!(write[0], 126 | 127)).collect()
    }
}

/// All that a module says, but its diagnostics page. A reset changes its flags and states.
pub fn readings(module: Module<'_>, with_states: bool) -> String {
    let mut text = format!("{:#?}\n", (module.identity(), Vec::from_iter(module.checksums())));
    let mut add = |part: &dyn std::fmt::Debug| writeln!(text, "{part:#?}").unwrap();
    add(&(module.temperature().value, module.temperature().limits, module.voltage().value));
    for lane in module.lanes() {
        add(&(
            lane.tx_bias.value,
            lane.tx_bias.limits,
            [lane.tx_power, lane.rx_power].map(|it| (it.value, it.limits)),
        ));
    }
    if with_states {
        add(&(
            module.flags(),
            module.temperature(),
            module.voltage(),
            Vec::from_iter(module.lanes()),
        ));
    }
    if let Some(cmis) = module.cmis() {
        add(&(
            cmis.revision(),
            cmis.firmware(),
            cmis.max_power_w(),
            cmis.advertisements(),
            cmis.loopbacks(),
        ));
        add(&(cmis.laser_frequency_mhz(0), Vec::from_iter(cmis.applications())));
        let current = cmis.vdm().into_iter().flatten().filter(|one| !one.kind.is_statistic());
        add(&Vec::from_iter(current.map(|one| (one.kind, one.monitor.value, one.monitor.limits))));
        if with_states {
            add(&(
                cmis.state(),
                Vec::from_iter((0..module.lane_count()).map(|lane| cmis.data_path(lane))),
            ));
            add(&(
                cmis.laser_temperature(),
                cmis.tec_current(),
                cmis.vdm().map(Vec::from_iter),
                cmis.performance(),
            ));
        }
    }
    text
}

#[track_caller]
pub fn assert_same(polled: &str, dumped: &str, case: &str) {
    let lines = || polled.lines().zip(dumped.lines()).enumerate();
    if let Some((index, difference)) = lines().find(|(_, (a, b))| a != b) {
        let before =
            Vec::from_iter(dumped.lines().take(index).skip(index.saturating_sub(8)).map(str::trim));
        panic!("{case}: {difference:?} after {before:?}");
    }
    assert_eq!(polled.len(), dumped.len(), "{case}");
}

pub fn reference(path: &str) -> PathBuf {
    let folder = std::env::var("REFERENCE_DATA").expect("REFERENCE_DATA names the folder");
    [&folder, "cmis/dumps", path].iter().collect()
}

/// Each dump in a folder, with the name of its expected values.
pub fn dumps(folder: &str) -> Vec<(String, Image)> {
    let mut dumps = Vec::new();
    for path in std::fs::read_dir(reference(folder)).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        if name.ends_with(".bin") {
            dumps.push((name, Image::copy_of(&Linear(&std::fs::read(path).unwrap()))));
        } else if name.ends_with(".txt") {
            let page = name.contains("page11").then_some(0x11);
            dumps.push((
                name,
                Image::from_text(&std::fs::read_to_string(path).unwrap(), page).unwrap(),
            ));
        }
    }
    dumps.sort_by(|a, b| a.0.cmp(&b.0));
    dumps
}

pub fn page(number: u8) -> Page {
    Page::upper(number)
}

#[track_caller]
pub fn assert_near(value: f32, expected: f64) {
    assert!(
        (f64::from(value) - expected).abs() <= 1e-5 * expected.abs() + 1e-12,
        "{value} is not {expected}"
    );
}
