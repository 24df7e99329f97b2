//! Keeps a line within the caller's limit. Each end undoes only the steps that it took itself, so
//! two ends with different limits come to rest at the stricter one.

use crate::phy::{Capabilities, Profile};
use crate::shift::Request;

#[derive(Debug, Clone)]
pub(super) struct Governor {
    pub limit: Profile,
    /// The rates that it has stepped down from, in their places in the line's capabilities.
    left: [u16; 8],
    /// The FEC that it has raised the line from, and to.
    raised: Option<(u8, u8)>,
}

impl Governor {
    pub const fn new(limit: Profile) -> Self {
        Self { limit, left: [0; 8], raised: None }
    }

    /// Forgets the steps that have been undone, by either end.
    pub fn arrive(&mut self, profile: Profile) {
        self.left = self.left.map(|gbps| if gbps > profile.gbps { gbps } else { 0 });
        let raised = self.raised.filter(|&(from, _)| from < profile.fec);
        self.raised = raised.map(|(from, to)| (from, to.min(profile.fec)));
    }

    /// The next step for a steady line. Those towards safety come first.
    pub fn next(&mut self, profile: Profile, common: Capabilities) -> Option<Request> {
        let floor = common.fec_from(self.limit.fec);
        if profile.fec < floor {
            self.raised = Some((self.raised.map_or(profile.fec, |(from, _)| from), floor));
            return Some(Request::Fec(floor));
        }
        if profile.gbps > self.limit.gbps && common.below(profile.gbps).is_some() {
            let place = common.rates.iter().position(|&gbps| gbps == profile.gbps)?;
            self.left[place] = profile.gbps;
            return Some(Request::Down);
        }
        let may_return = |gbps| gbps <= self.limit.gbps && self.left.contains(&gbps);
        if self.left != [0; 8] && common.above(profile.gbps).is_some_and(may_return) {
            return Some(Request::Up);
        }
        self.raised.filter(|&(_, to)| floor < to).map(|(from, _)| Request::Fec(from.max(floor)))
    }
}
