//! Frames that came after a lost one, from any node.

use zerocopy::native_endian::U64;

use super::peers::Peers;
use crate::slots::{Slots, plain_data, slots_len};
use crate::wire::{Data, Records};
use crate::{NodeId, Storage};

plain_data! {
    #[derive(PartialEq)]
    struct Label { source: u8, number: U64 }
}

pub(super) const fn early_len(frames: usize) -> usize {
    slots_len::<Label>(frames)
}

/// A slot is in use only while its stream says that the frame is held, so nothing needs freeing.
pub(super) struct Early<S: Storage>(Slots<S, Label>);

impl<S: Storage> Early<S> {
    pub fn new(frames: usize, take: impl FnOnce(usize) -> S::Slice<u8>) -> Self {
        Self(Slots::new(frames, take))
    }

    /// Returns whether there was room.
    pub fn hold(&mut self, source: NodeId, data: Data<'_>, peers: &Peers<S>) -> bool {
        let label = Label { source: source.0, number: data.number.into() };
        let is_free = |label: &Label| !peers[NodeId(label.source)].stream.holds(label.number.get());
        // An earlier stream may have left this label, and it must not be there twice.
        let slot = self.0.find(|other| *other == label).or_else(|| self.0.find(is_free));
        slot.map(|slot| self.0.at_mut(slot).put(label, data.records.bytes())).is_some()
    }

    pub fn get(&self, source: NodeId, number: u64) -> Records<'_> {
        let slot = self.0.find(|label| *label == Label { source: source.0, number: number.into() });
        Records::trusted(self.0.at(slot.expect("a frame that is held has a slot")).bytes())
    }
}
