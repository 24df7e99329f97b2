//! The transport header and its payload.

use ttpoe::Vc;
use ttpoe::wire::{Header, Opcode, Packet, PacketId, Piggyback, ReceiveWindow, Tag};

use crate::abi::prelude::*;

choice! {
    /// What a packet is for. Each number is that on the wire.
    "ttp_opcode" for Opcode {
        /// Asks for a link. The sender's data begins after TxID.
        Open = 0,
        /// Grants the OPEN in RxID. The sender's data begins at TxID.
        OpenAck = 1,
        /// Refuses the OPEN in RxID, because the table is full.
        OpenNack = 2,
        /// Ends a link. TxID follows the sender's last payload, and RxID is the last one it accepted.
        Close = 3,
        /// Grants the CLOSE in RxID.
        CloseAck = 4,
        /// Defers the CLOSE in RxID until the sender's data up to TxID has arrived.
        CloseNack = 5,
        /// Carries data, numbered by TxID.
        Payload = 6,
        /// Confirms the payload in RxID.
        Ack = 7,
        /// Asks for a retransmission from RxID.
        Nack = 8,
        /// Refuses a payload for lack of room.
        NackFull = 9,
        /// Refuses the payload in RxID for lack of a link.
        NackNoLink = 10,
    }
}

input! {
    /// An ACK that is piggybacked on a PAYLOAD. It says that the receiver holds nothing after a
    /// gap.
    "ttp_piggyback" for Piggyback, from Piggyback::new(PacketId(0), PacketId(0), 0), {
        /// The last ID accepted, as in an ACK's RxID.
        id: PacketId,
        /// The newest serial number seen, as in an ACK's TxID.
        serial: PacketId,
        /// How many payloads have come with the ECN mark CE, in a count that wraps.
        marks: u16,
        /// The receive window in payloads, if one is stated. The wire rounds it down by up to an eighth,
        /// and keeps it from 1 to 61,440.
        window: Option<ReceiveWindow>,
    }

    /// The transport header.
    "ttp_header" for Header, from Header::new(Opcode::Open, Vc::Data, PacketId(0), PacketId(0)), {
        /// What the packet is for, which also gives the IDs their meaning.
        opcode: Opcode,
        /// The virtual channel.
        vc: Vc,
        /// An ID of the sender's. IDs wrap.
        tx_id: PacketId,
        /// An ID of the receiver's.
        rx_id: PacketId,
        /// The connection's tag, of 48 bits: the XOR of both ends' nonces. Trust it only after an offer,
        /// since the reference module leaves old memory in these bytes.
        tag: Option<Tag>,
        /// A piggybacked ACK. It is written only in a PAYLOAD that has a tag.
        ack: Option<Piggyback>,
    }
}

functions! {
    //! Packets, for sniffers and test benches. A packet is the transport header with its payload, which
    //! is what a UDP socket carries. These functions need no endpoint.

    /// Parses the contents of a UDP datagram. The payload points into `datagram`. It is the data of a
    /// PAYLOAD, and otherwise nothing, padding or an extension.
    fn scaleup_ttp_packet_parse(datagram[len]: Slice<u8>, header: Out<Header>, payload: Out<Bytes>) {
        let packet = Packet::parse(datagram)?;
        header.set(&packet.header);
        payload.set(&Bytes::of(packet.payload));
    }

    /// Writes the contents of a UDP datagram, and gives its length. A control packet is padded to 22 bytes.
    fn scaleup_ttp_packet_emit(
        header: Ref<Header>,
        payload[payload_len]: Slice<u8>,
        buf[capacity]: SliceMut<u8>,
        len: Out<usize>,
    ) {
        len.set(&Packet { header, payload }.emit(buf)?);
    }
}
