//! Which lanes a data path has, and what becomes of a staged configuration (6.2).

use core::time::Duration;

use super::Emulator;
use crate::Page;
use crate::map::{CONTROL, LANES_IN_BANK, STATUS, banked};
use crate::paged::{Application, ConfigStatus, DataPath, DataPathState};

/// The lanes of one data path, as masks.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct PathLanes {
    pub(super) host: u8,
    pub(super) media: u8,
}

/// A trigger that is being carried out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Applying {
    bank: u8,
    mask: u8,
    is_immediate: bool,
    pub(super) done_at: Duration,
}

pub(super) fn bits(mask: u8) -> impl Iterator<Item = usize> + Clone {
    (0..LANES_IN_BANK).filter(move |bit| mask & 1 << bit != 0)
}

/// The lanes of an application's instance that starts at a host lane.
///
/// It walks the instances in turn. Each takes the next allowed media lanes, or the same again when
/// there are no more. The poller finds them in another way, so that the two check each other.
pub(super) fn instance_at(application: &Application, first_lane: usize) -> Option<PathLanes> {
    let width = |lanes: u8| if lanes == 0 { application.host_lanes } else { lanes };
    let span = |start: usize, lanes: u8| {
        let end = start + usize::from(lanes);
        (lanes > 0 && end <= LANES_IN_BANK).then(|| (start..end).map(|lane| 1_u8 << lane).sum())
    };
    let mut offered = bits(application.media_starts.unwrap_or(0));
    let is_stated = offered.clone().next().is_some();
    let mut media_start = 0;
    for host_start in bits(application.host_starts) {
        media_start = offered.next().unwrap_or(media_start);
        if host_start == first_lane {
            let media = span(media_start, width(application.media_lanes))?;
            return Some(PathLanes { host: span(host_start, application.host_lanes)?, media });
        }
        if !is_stated {
            media_start =
                (media_start + usize::from(width(application.media_lanes))) % LANES_IN_BANK;
        }
    }
    None
}

impl Emulator {
    fn application(&self, number: u8) -> Option<Application> {
        self.cmis().applications().find(|one| one.number == number)
    }

    /// A host lane's data path in the active set.
    pub(super) fn path_of(&self, lane: usize) -> Option<(DataPath, PathLanes)> {
        let path = self.cmis().data_path(lane).ok()?;
        let application = path.application.and_then(|number| self.application(number));
        let lanes = application.and_then(|it| instance_at(&it, path.first_lane % LANES_IN_BANK));
        Some((path, lanes.unwrap_or_default()))
    }

    /// Whether a data path is a part of a multiplex, which would first need a network path on page 16h.
    pub(super) fn needs_network_path(&self, path: &DataPath, lanes: PathLanes) -> bool {
        let Some(application) = path.application.and_then(|number| self.application(number)) else {
            return false;
        };
        let mut others = bits(application.host_starts & !lanes.host)
            .filter_map(|start| instance_at(&application, start));
        self.get((Page::upper(1), 142)) & 0x80 != 0
            && others.any(|other| other.media == lanes.media)
    }

    /// Whether it allows ApplyDPInit, or else ApplyImmediate, on a path that runs (Table 6-3).
    pub(super) fn reconfigures_while_running(&self, is_immediate: bool) -> bool {
        let characteristics = self.get((Page::Lower, 2));
        characteristics & 0x40 == 0 || characteristics & 3 == 1 + u8::from(is_immediate)
    }

    pub(super) fn apply(&mut self, bank: u8, mask: u8, is_immediate: bool) {
        self.wake_machines();
        let done_at = self.now.saturating_add(self.behaviour.configure_time);
        if let Some(machines) = &mut self.machines {
            machines.applying = Some(Applying { bank, mask, is_immediate, done_at });
        }
        self.report(bank, mask, ConfigStatus::InProgress);
    }

    fn report(&mut self, bank: u8, mask: u8, status: ConfigStatus) {
        // CMIS 4.0 need report only a refusal.
        let is_quiet = !self.cmis().is_version_5()
            && matches!(status, ConfigStatus::InProgress | ConfigStatus::Success);
        for lane in bits(mask) {
            let code = if is_quiet { 0 } else { status.into() };
            self.put_nibble(202, usize::from(bank) * LANES_IN_BANK + lane, code);
        }
    }

    /// Judges the staged configuration, and makes it active if it is good.
    pub(super) fn configure(&mut self, applying: Applying) {
        let Applying { bank, mask, is_immediate, .. } = applying;
        let fault = self
            .behaviour
            .rejection
            .or_else(|| bits(mask).find_map(|lane| self.fault_of(applying, lane)));
        let status = fault.unwrap_or(ConfigStatus::Success);
        self.report(bank, mask, status);
        let control = Page::Upper { bank, number: CONTROL };
        let active = Page::Upper { bank, number: STATUS };
        for lane in bits(if status == ConfigStatus::Success { mask } else { 0 }) {
            let config = self.get((control, 145 + lane as u8));
            self.put((active, 206 + lane as u8), config);
            if !is_immediate && config >= 0x10 {
                self.put((active, 235), self.get((active, 235)) | 1 << lane);
            }
            // Each control has one or four bits for a lane.
            for (start, width) in [(0, 1), (3, 4), (7, 1), (8, 1), (9, 4), (13, 4), (17, 4)] {
                let index = start + lane * width / 8;
                let own = ((1_u8 << width) - 1) << (lane * width % 8);
                let source = match config & 1 {
                    1 => self.get((control, 153 + index as u8)),
                    _ => self.default_controls[index],
                };
                let place = (active, 214 + index as u8);
                self.put(place, self.get(place) & !own | source & own);
            }
        }
    }

    fn fault_of(&self, applying: Applying, lane: usize) -> Option<ConfigStatus> {
        let base = usize::from(applying.bank) * LANES_IN_BANK;
        let staged = |offset: usize| self.get((banked(CONTROL, base), offset as u8));
        let config = staged(145 + lane);
        let (old, old_lanes) = self.path_of(base + lane)?;
        let application = self.application(config >> 4);
        let new_lanes = application
            .and_then(|it| instance_at(&it, usize::from(config >> 1 & 7)))
            .unwrap_or_default();
        let cursor = |start: usize| staged(start + lane / 2) >> (lane % 2 * 4) & 0xf;
        let most = self.get((Page::upper(1), 154));
        let is_running = old.state != DataPathState::Deactivated;
        let keeps_lanes = old_lanes.host == new_lanes.host;
        if config >> 4 != 0 && application.is_none() {
            Some(ConfigStatus::InvalidApplication)
        } else if config >> 4 != 0
            && (new_lanes.host >> lane & 1 == 0
                || bits(new_lanes.host).any(|other| staged(145 + other) != config))
        {
            Some(ConfigStatus::InvalidDataPath)
        } else if (old_lanes.host | new_lanes.host) & !applying.mask != 0 {
            Some(ConfigStatus::PartialDataPath)
        } else if config & 1 == 1
            && (cursor(162) > most & 0xf || cursor(166) > (most >> 4).max(most & 0xf))
        {
            Some(ConfigStatus::InvalidSignalIntegrity)
        } else {
            let is_allowed = keeps_lanes && self.reconfigures_while_running(applying.is_immediate);
            (is_running && !is_allowed).then_some(ConfigStatus::LanesInUse)
        }
    }
}
