//! From low power to carrying traffic.

use core::time::Duration;

use super::job::{Job, bytes};
use super::layout::{Layout, lanes};
use super::plan::{MODULE_STATUS, data_paths};
use super::{Config, Next, Ports};
use crate::map::{CONTROL, LANES_IN_BANK};
use crate::paged::{Cmis, ConfigStatus, DataPathState, Durations, ModuleState};
use crate::{Module, Page};

const DEINIT: u8 = 128;
const TX_DISABLE: u8 = 130;
const APPLY: u8 = 143;
const STAGED: u8 = 145;
const MODULE_CONTROL: u8 = 26;
/// The software's request for low power, the pin's right to make one, and the reset.
const LOW_POWER_AND_RESET: u8 = 0b0101_1000;

/// How long a module may go on showing its answer to the last configuration.
const STALE_STATUS: Duration = Duration::from_millis(100);

/// A step of bring-up that waits for the module.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Step {
    /// For the module to be ready.
    PowerUp,
    /// For the lanes to be deactivated.
    Deactivate,
    /// For it to accept the application.
    Configure,
    /// For the data paths to be initialised. Many modules need the host's signal for this.
    Init,
    /// For the transmitters to be on.
    TxOn,
}

/// Why ports did not come up. Their lanes may be left held down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BringUpError {
    /// There is no module, or it was removed.
    #[error("there is no module")]
    NoModule,
    /// Bring-up is for CMIS 4.0 and later. Older modules start by themselves, or differently.
    #[error("only modules of CMIS 4.0 or later can be brought up")]
    NotSupported,
    /// No application has that speed on those lanes.
    #[error("the module has no application for these ports")]
    NoApplication,
    /// The module draws more than [`Ports::max_power_w`].
    #[error("the module draws more power than the cage supplies")]
    TooMuchPower,
    /// The module would not show a page that it must have.
    #[error("the module lacks page {0}")]
    MissingPage(Page),
    /// The module is in its fault state, with this [`fault_cause`](Cmis::fault_cause).
    #[error("the module has failed, with cause {0}")]
    Fault(u8),
    /// The module refused the configuration.
    #[error("the module rejected the configuration of lane {lane}: {status:?}")]
    Rejected {
        /// The first host lane that says so, from 0.
        lane: usize,
        /// Its reason.
        status: ConfigStatus,
    },
    /// A step outlasted its limit.
    #[error("the step {step:?} took more than {limit:?}")]
    Timeout {
        /// The step.
        step: Step,
        /// What the module advertises for it, and the margin.
        limit: Duration,
    },
    /// The module was reset or swapped meanwhile.
    #[error("the module was reset or swapped")]
    Interrupted,
}

/// The sequence, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Action {
    ReadModule,
    ReadPaths,
    ReadControls,
    Choose,
    HoldDown,
    DisableTx,
    LeaveLowPower,
    Stage,
    Apply,
    Release,
    EnableTx,
    Await(Step),
}

const SEQUENCE: [Action; 16] = [
    Action::ReadModule,
    Action::ReadPaths,
    Action::ReadControls,
    Action::Choose,
    Action::HoldDown,
    Action::DisableTx,
    Action::LeaveLowPower,
    Action::Await(Step::PowerUp),
    Action::Await(Step::Deactivate),
    Action::Stage,
    Action::Apply,
    Action::Await(Step::Configure),
    Action::Release,
    Action::Await(Step::Init),
    Action::EnableTx,
    Action::Await(Step::TxOn),
];

/// What a wait does next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Look {
    First,
    Module,
    Paths,
    Judge,
}

#[derive(Debug)]
pub(super) struct BringUp {
    ports: Ports,
    layout: Layout,
    position: u8,
    /// When the present wait began.
    since: Duration,
    look: Look,
    /// When its next, or latest, pair of reads begins.
    pub(super) looks_at: Duration,
    /// The deinit and Tx disable masks, as they are to be written.
    deinit: u8,
    tx_disable: u8,
    was_powering_down: bool,
}

/// The application's number, or `None` for a flat module, which needs nothing done.
pub(super) type Ending = Result<Option<u8>, BringUpError>;

impl BringUp {
    pub(super) fn new(ports: Ports) -> Self {
        let (since, looks_at) = (Duration::ZERO, Duration::ZERO);
        Self {
            ports,
            layout: Layout::default(),
            position: 0,
            since,
            look: Look::First,
            looks_at,
            deinit: 0,
            tx_disable: 0,
            was_powering_down: false,
        }
    }

    /// Takes the control page, which has no place in the cache, from the start of its bytes.
    pub(super) fn take_controls(&mut self, page: &[u8]) {
        [self.deinit, self.tx_disable] =
            [DEINIT, TX_DISABLE].map(|offset| page[usize::from(offset - 128)]);
    }

    pub(super) fn next(
        &mut self,
        now: Duration,
        module: Module<'_>,
        config: &Config,
    ) -> Next<Ending> {
        self.try_next(now, module, config).unwrap_or_else(|error| Next::Done(Err(error)))
    }

    fn try_next(
        &mut self,
        now: Duration,
        module: Module<'_>,
        config: &Config,
    ) -> Result<Next<Ending>, BringUpError> {
        let cmis = module.cmis().ok_or(BringUpError::NotSupported)?;
        if cmis.is_flat() {
            return Ok(Next::Done(Ok(None)));
        }
        if cmis.revision().is_ok_and(|(major, _)| major < 4) {
            return Err(BringUpError::NotSupported);
        }
        if usize::from(self.ports.first_lane) >= module.lane_count() {
            return Err(BringUpError::NoApplication);
        }
        let Some(&action) = SEQUENCE.get(usize::from(self.position)) else {
            return Ok(Next::Done(Ok(Some(self.layout.application))));
        };
        let (bank, layout) = (self.ports.first_lane / LANES_IN_BANK as u8, self.layout);
        let control = Page::Upper { bank, number: CONTROL };
        let job = match action {
            Action::ReadModule => Some(MODULE_STATUS),
            Action::ReadPaths => Some(data_paths(bank)),
            Action::ReadControls => Some(Job::read(control, const { &[bytes(DEINIT, 3)] })),
            Action::Choose if self.choose(cmis)? => {
                return Ok(Next::Done(Ok(Some(self.layout.application))));
            }
            Action::Choose => None,
            Action::HoldDown => Some(Job::write(control, DEINIT, &[self.deinit])),
            Action::DisableTx => Some(Job::write(control, TX_DISABLE, &[self.tx_disable])),
            Action::LeaveLowPower => {
                let requests = module
                    .byte((Page::Lower, MODULE_CONTROL))
                    .ok()
                    .filter(|byte| byte & LOW_POWER_AND_RESET != 0);
                requests.map(|byte| {
                    Job::write(Page::Lower, MODULE_CONTROL, &[byte & !LOW_POWER_AND_RESET])
                })
            }
            Action::Stage => {
                let (first, end) = (
                    layout.affected_host.trailing_zeros(),
                    8 - layout.affected_host.leading_zeros(),
                );
                Some(Job::write(
                    control,
                    STAGED + first as u8,
                    &layout.configs[first as usize..end as usize],
                ))
            }
            Action::Apply => Some(Job::write(control, APPLY, &[layout.affected_host])),
            Action::Release => Some(Job::write(control, DEINIT, &[self.deinit & !layout.host])),
            Action::EnableTx => Some(Job::write(
                control,
                TX_DISABLE,
                &[self.tx_disable & !(layout.media | layout.affected_media)],
            )),
            Action::Await(step) => match self.wait(step, now, cmis, config)? {
                Some(next) => return Ok(next),
                None => None,
            },
        };
        (self.position, self.look) = (self.position + 1, Look::First);
        Ok(job.map_or(Next::Again, Next::Now))
    }

    /// Lays out the ports, and says whether they are up already.
    fn choose(&mut self, cmis: Cmis<'_>) -> Result<bool, BringUpError> {
        check_health(cmis)?;
        if self
            .ports
            .max_power_w
            .zip(cmis.max_power_w().ok())
            .is_some_and(|(most, drawn)| drawn > most)
        {
            return Err(BringUpError::TooMuchPower);
        }
        durations(cmis)?;
        self.layout = Layout::choose(cmis, &self.ports)?;
        // A module that is only now powered up would start every lane that is not held.
        let is_ready = cmis.state() == Ok(ModuleState::Ready);
        let others = if is_ready { 0 } else { u8::MAX };
        self.deinit |= self.layout.affected_host | others;
        self.tx_disable |= self.layout.affected_media;
        self.was_powering_down = cmis.state() == Ok(ModuleState::PoweringDown);
        Ok(is_ready && self.layout.is_up(cmis, self.layout.host))
    }

    /// Reads the module's state and its paths' by turns. `None` once the step is over.
    fn wait(
        &mut self,
        step: Step,
        now: Duration,
        cmis: Cmis<'_>,
        config: &Config,
    ) -> Result<Option<Next<Ending>>, BringUpError> {
        self.look = match self.look {
            Look::First | Look::Module => {
                if self.look == Look::First {
                    (self.since, self.looks_at) = (now, now);
                }
                self.look = Look::Paths;
                return Ok(Some(Next::Now(MODULE_STATUS)));
            }
            Look::Paths => {
                self.look = Look::Judge;
                return Ok(Some(Next::Now(data_paths(self.layout.bank))));
            }
            Look::Judge => Look::Module,
        };
        check_health(cmis)?;
        if self.has_ended(step, cmis)? {
            return Ok(None);
        }
        // Only a look that began after the deadline counts, so a slow caller causes no timeout.
        let (limit, waited) = (self.limit(step, cmis, config)?, self.looks_at - self.since);
        if waited >= limit {
            return Err(BringUpError::Timeout { step, limit });
        }
        // The longer the wait has been, the less often the module is asked.
        let pause = (waited / 8).min(config.monitor_interval).min(limit - waited);
        self.looks_at = now.saturating_add(pause.max(config.retry_interval));
        Ok(Some(Next::Again))
    }

    fn limit(&self, step: Step, cmis: Cmis<'_>, config: &Config) -> Result<Duration, BringUpError> {
        let durations = durations(cmis)?;
        let advertised = match step {
            Step::PowerUp if self.was_powering_down => durations.power_down + durations.power_up,
            Step::PowerUp => durations.power_up,
            Step::Deactivate => durations.tx_turn_off + durations.deinit,
            Step::Configure => config.configure_timeout,
            Step::Init => durations.init,
            Step::TxOn => durations.tx_turn_on,
        };
        Ok(advertised.saturating_add(config.step_margin))
    }

    fn has_ended(&self, step: Step, cmis: Cmis<'_>) -> Result<bool, BringUpError> {
        use DataPathState::{Activated, Deactivated, Initialized, TxTurnOn};
        let layout = &self.layout;
        Ok(match step {
            Step::PowerUp => cmis.state() == Ok(ModuleState::Ready),
            Step::Deactivate => layout.all_are(cmis, layout.affected_host, &[Deactivated]),
            Step::Configure => {
                // Either answer may be left over from before.
                let mut accepted = true;
                for lane in lanes(layout.host & layout.affected_host).map(|lane| layout.lane(lane))
                {
                    match cmis
                        .data_path(lane)
                        .map_or(ConfigStatus::Undefined, |path| path.config_status)
                    {
                        ConfigStatus::Success => {}
                        ConfigStatus::Undefined | ConfigStatus::InProgress => accepted = false,
                        _ if self.looks_at - self.since < STALE_STATUS => accepted = false,
                        status => return Err(BringUpError::Rejected { lane, status }),
                    }
                }

                accepted && layout.is_active(cmis, layout.host)
            }
            Step::Init => layout.all_are(cmis, layout.host, &[Initialized, TxTurnOn, Activated]),
            Step::TxOn => layout.is_up(cmis, layout.host),
        })
    }
}

fn check_health(cmis: Cmis<'_>) -> Result<(), BringUpError> {
    match cmis.state() {
        Ok(ModuleState::Fault) => Err(BringUpError::Fault(cmis.fault_cause().unwrap_or(0))),
        _ => Ok(()),
    }
}

fn durations(cmis: Cmis<'_>) -> Result<Durations, BringUpError> {
    Ok(cmis.advertisements().map_err(|_| BringUpError::MissingPage(Page::upper(1)))?.durations)
}
