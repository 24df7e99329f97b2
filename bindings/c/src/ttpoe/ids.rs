//! The addresses and small values that the endpoint and the codec share.

use core::net::{Ipv4Addr, Ipv6Addr};

use ttpoe::wire::{PacketId, ReceiveWindow, Tag};
use ttpoe::{Ecn, LinkId, MacAddress, NodeId, Tally, Vc};

use crate::abi::prelude::*;

scalar! {
    NodeId as u32, |node| node.get(), NodeId::new;
    PacketId as u32, |id| id.0, |id| Some(PacketId(id));
    Tag as u64, |tag| tag.get(), |bits| Some(Tag::new(bits)).filter(|tag| tag.get() == bits);
    ReceiveWindow as u32, |window| window.payloads(), |room| Some(ReceiveWindow::at_most(room));
    MacAddress as [u8; 6], |address| address.0, |bytes| Some(MacAddress(bytes));
    Ipv4Addr as [u8; 4], Ipv4Addr::octets, |bytes| Some(bytes.into());
    Ipv6Addr as [u8; 16], Ipv6Addr::octets, |bytes| Some(bytes.into());
}

choice! {
    /// A virtual channel. Each has its own link to a peer, and its own order.
    "ttp_vc" for Vc {
        /// VC 0, for low-priority requests. It is served second.
        LowPriority = 0,
        /// VC 1, for high-priority requests. It is served first.
        HighPriority = 1,
        /// VC 2, for bulk data. It is served last.
        Data = 2,
    }

    /// The ECN field of an IP header (RFC 3168). Each number is that of the field's two bits.
    "ttp_ecn" for Ecn {
        /// The sender does not support ECN.
        NotEct = 0 => Ecn::NotCapable,
        /// ECT(1): the sender supports ECN.
        Ect1 = 1 => Ecn::Capable1,
        /// ECT(0): the sender supports ECN. An endpoint sends only this code point.
        Ect0 = 2 => Ecn::Capable0,
        /// A switch on the way was congested.
        Ce = 3 => Ecn::Congested,
    }
}

input! {
    /// Names a link. There is at most one for each peer and virtual channel.
    "ttp_link_id" for LinkId, from LinkId::new(NodeId::MAX, Vc::Data), {
        /// The ID of the node at the other end, of 24 bits.
        peer: NodeId,
        /// The virtual channel.
        vc: Vc,
    }
}

record! {
    /// A number of payloads, and the bytes in them.
    "ttp_tally" for Tally {
        /// The payloads.
        packets: u64,
        /// Their bytes.
        bytes: u64,
    }
}
