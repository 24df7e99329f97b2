//! The module, and the user at the terminal.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cmis::Module;
use cmis::emulator::Emulator;
use cmis::paged::Cmis;
use cmis::poller::{self, Config, ManageError, Output, Poller};
use scaleup_io::cmis::{Bus, Cage, PAGES};
use scaleup_tools::cli::{self, Usage};
use scaleup_tools::optics::input;
use scaleup_tools::text::printable;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::Device;

/// How long the cage works between two looks at the user.
const SLICE: Duration = Duration::from_millis(100);
/// How long to wait for a data path to leave DPInit, when monitors may not be read.
const MONITORS_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Session {
    pub cage: Cage<Box<dyn Bus>>,
    /// What the user calls the module.
    name: String,
    is_confirmed: bool,
    is_interrupted: Arc<AtomicBool>,
}

impl Session {
    /// Unless it is to be watched, the module must be there, and an emulator's time passes at once.
    pub fn open(
        device: &Device,
        config: Config,
        is_watching: bool,
        is_confirmed: bool,
    ) -> Result<Self> {
        let paths = [&device.optoe, &device.i2c, &device.emulate].into_iter().flatten();
        let mut names =
            paths.map(|path| path.display().to_string()).chain(device.interface.clone());
        let (Some(name), None) = (names.next(), names.next()) else {
            return Err(Usage(
                "give one of --optoe FILE, --interface NAME, --i2c DEVICE and --emulate DUMP"
                    .into(),
            )
            .into());
        };
        let cage = match &device.emulate {
            Some(path) => {
                let module = Emulator::new(&input::read_one(path)?);
                let bus: Box<dyn Bus> =
                    Box::new(module.with_context(|| format!("{name} lacks its lower page"))?);
                if is_watching { Cage::new(bus, config) } else { Cage::simulated(bus, config) }
            }
            None => Cage::new(
                open_bus(device, &config).with_context(|| format!("cannot open {name}"))?,
                config,
            ),
        };
        let mut session = Self { cage: cage?, name, is_confirmed, is_interrupted: Arc::default() };
        if !is_watching {
            session.cage.await_module().context(session.name.clone())?;
        }
        Ok(session)
    }

    pub fn module(&self) -> Result<Module<'_>> {
        self.cage.poller().module().context(self.name.clone())
    }

    pub fn cmis(&self) -> Result<Cmis<'_>> {
        let module = self.module()?;
        let cmis = module.cmis().with_context(|| {
            format!("this needs a CMIS module, and {} is of {}", self.name, module.spec())
        })?;
        ensure!(
            cmis.is_flat() || cmis.advertisements().is_ok(),
            "page 01h of {} cannot be read; with optoe, see that the port's dev_class is 3",
            self.name
        );
        Ok(cmis)
    }

    /// The module, once its monitors have been read.
    pub fn monitored(&mut self) -> Result<Module<'_>> {
        let deadline = self.cage.now() + MONITORS_TIMEOUT;
        while self.cage.poller().updated_at().is_none() && self.cage.now() < deadline {
            self.work()?;
        }
        self.module()
    }

    /// Works for a moment, or until there is news.
    pub fn work(&mut self) -> Result<Option<Output>> {
        self.cage.next_output(SLICE).with_context(|| self.name.clone())
    }

    /// Works for a time, unless the user interrupts. The module must stay as it is.
    pub fn pause(&mut self, time: Duration) -> Result<()> {
        let end = self.cage.now().saturating_add(time);
        while self.cage.now() < end && !self.is_interrupted() {
            match self.work()? {
                Some(Output::Removed) => bail!("the module was removed"),
                Some(Output::Swapped | Output::Reset) => bail!(ManageError::Interrupted),
                _ => {}
            }
        }
        Ok(())
    }

    /// Says what `effect` the command has on traffic, and asks.
    pub fn confirm(&mut self, effect: &str) -> Result<()> {
        let warning = printable(&format!("This {effect} on {}.", self.name));
        if self.is_confirmed {
            cli::note(warning);
            return Ok(());
        }
        write!(io::stderr(), "{warning} Go on? [y/N] ")?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer).context("cannot read the answer")? == 0 {
            writeln!(io::stderr())?;
            bail!(
                "nothing was changed, since nobody answered; give --yes to go on without the question"
            );
        }
        ensure!(
            ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()),
            "nothing was changed"
        );
        self.pause(3 * SLICE).context("nothing was changed")
    }

    /// From now on, a first signal only asks the command to end in good order. Only a second Ctrl-C
    /// ends the process, since a terminal that goes away sends two hang-ups.
    pub fn catch_signals(&self) -> Result<()> {
        flag::register_conditional_default(SIGINT, self.is_interrupted.clone())?;
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            flag::register(signal, self.is_interrupted.clone())?;
        }
        Ok(())
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Ordering::Relaxed)
    }

    /// Works until `pick` finds the outcome of a request.
    pub fn outcome<T>(
        &mut self,
        mut pick: impl FnMut(&mut Poller<PAGES>, Option<Output>) -> Option<T>,
    ) -> Result<T> {
        let mut has_heard = self.is_interrupted();
        loop {
            let output = self.work()?;
            if let Some(outcome) = pick(self.cage.poller_mut(), output) {
                return Ok(outcome);
            }
            if self.is_interrupted() && !has_heard {
                has_heard = true;
                cli::note("Ending in a safe state. Press Ctrl-C again to stop at once.");
                self.cage.poller_mut().cancel();
            }
        }
    }

    /// Makes a request that ends with [`Output::Done`].
    pub fn manage(
        &mut self,
        request: impl FnOnce(&mut Poller<PAGES>) -> Result<(), poller::Error>,
    ) -> Result<()> {
        request(self.cage.poller_mut())?;
        Ok(self.outcome(|_, output| {
            if let Some(Output::Done(result)) = output { Some(result) } else { None }
        })??)
    }
}

#[cfg(target_os = "linux")]
fn open_bus(device: &Device, config: &Config) -> io::Result<Box<dyn Bus>> {
    use scaleup_io::cmis::{Ethtool, I2cDev, Optoe};
    Ok(match device {
        Device { optoe: Some(path), .. } if config.is_read_only => Box::new(Optoe::open(path)?),
        Device { optoe: Some(path), .. } => Box::new(Optoe::open_writable(path)?),
        Device { i2c: Some(path), .. } => Box::new(I2cDev::open(path)?),
        Device { interface, .. } => {
            Box::new(Ethtool::open(interface.as_deref().unwrap_or_default())?)
        }
    })
}

#[cfg(not(target_os = "linux"))]
fn open_bus(_: &Device, _: &Config) -> io::Result<Box<dyn Bus>> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "real modules need Linux"))
}
