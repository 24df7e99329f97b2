//! The stored form of what training found.

use failover::phy::{Lane, Lanes};
use failover::training::{Snapshot, SnapshotError};

use crate::abi::prelude::*;

input! {
    /// The settings of a line that worked.
    "failover_snapshot" for Snapshot,
    from Snapshot::new(Duration::ZERO, [0; 16], 0, Lanes::new(Lane::default(), 0)), {
        /// When it was taken, by the wall clock. Only whole seconds are stored.
        taken_at: Duration,
        /// The module's serial number, padded with zeros to 16 bytes.
        serial: [u8; 16],
        /// The rate, in Gb/s.
        gbps: u16,
        /// Each lane's settings.
        lanes: Lanes,
    }
}

tagged! {
    /// Why a snapshot is not used.
    "failover_snapshot_fault" for SnapshotError {
        /// The version of its format.
        version: u8,
    } match {
        /// The snapshot is truncated, or its checksum is wrong.
        Damaged = 0 () <= SnapshotError::Damaged,
        /// A later release wrote the snapshot.
        UnknownVersion = 1 (version) <= SnapshotError::UnknownVersion(version),
        /// The snapshot is too old, is dated in the future, or was loaded and no wall clock has
        /// been given.
        OutOfDate = 2 () <= SnapshotError::OutOfDate,
        /// The snapshot's serial number or lane count differs from the current one.
        OtherModule = 3 () <= SnapshotError::OtherModule,
        /// The snapshot was tried, and the line did not come up or had too many errors.
        NoLock = 4 () <= SnapshotError::NoLock,
    }
}

functions! {
    //! Training snapshots. A trainer or a port gives and takes them in their stored form, so these
    //! functions are only for looking into one or making one.

    /// Reads the stored form. Padding after it is ignored.
    fn scaleup_failover_snapshot_parse(stored[len]: Slice<u8>, snapshot: Out<Snapshot>) {
        snapshot.set(&Snapshot::from_bytes(stored)?);
    }

    /// Writes the stored form, with its version and checksum.
    fn scaleup_failover_snapshot_emit(snapshot: Ref<Snapshot>, stored: Out<[u8; Snapshot::LEN]>) {
        stored.set(&snapshot.to_bytes());
    }
}
