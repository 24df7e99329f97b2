//! Who sends how much to whom.

/// A pattern of traffic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    /// Every sender at once, to one more endpoint
    Incast,
    /// A ring: each passes on what the one before has sent it, until all have the sum
    Allreduce,
    /// Each sends an equal part to every other
    Alltoall,
}

impl Workload {
    /// How many send, unless the user says.
    pub fn usual_senders(self) -> usize {
        if self == Self::Incast { 64 } else { 128 }
    }

    /// How many bytes each starts with, unless the user says.
    pub fn usual_size(self) -> u64 {
        if self == Self::Incast { 1 << 20 } else { 4 << 20 }
    }

    pub(super) fn endpoints(self, senders: usize) -> usize {
        senders + usize::from(self == Self::Incast)
    }

    /// What a rank sends, if each starts with `payloads`: to whom, and how many payloads.
    pub(super) fn flows(self, rank: usize, ranks: usize, payloads: u64) -> Vec<(usize, u64)> {
        let (part, others) = (payloads.div_ceil(ranks as u64), ranks as u64 - 1);
        match self {
            Self::Incast => Vec::from_iter((rank > 0).then_some((0, payloads))),
            Self::Allreduce => vec![((rank + 1) % ranks, 2 * others * part)],
            Self::Alltoall => (1..ranks).map(|step| ((rank + step) % ranks, part)).collect(),
        }
    }

    /// How many payloads a rank may send beyond those that it has received.
    pub(super) fn lead(self, ranks: usize, payloads: u64) -> u64 {
        if self == Self::Allreduce { payloads.div_ceil(ranks as u64) } else { u64::MAX }
    }
}
