//! The calls that the application makes.

use ttpoe::{LinkId, Message, SendError};

use super::Endpoint;
use crate::abi::prelude::*;

functions! {
    //! Sending and receiving payloads. Links open on a send, close when they are idle, and are evicted
    //! when the table is full, so open and close are optional.

    /// Copies one payload into the replay buffer, and opens the link if need be. The peer receives
    /// it once, whole and in order, or else the link's outcome counts it as in doubt or unsent.
    ///
    /// SCALEUP_WOULD_BLOCK, SCALEUP_TTP_TABLE_FULL and SCALEUP_TTP_LINK_CLOSING are back-pressure: try
    /// again after SCALEUP_TTP_OUTPUT_WRITABLE.
    fn scaleup_ttp_endpoint_send(endpoint: Mut<Endpoint>, link: Ref<LinkId>, payload[len]: Slice<u8>) {
        endpoint.send(link, payload)?;
    }

    /// As send, for one payload that is `head` and then `tail`.
    fn scaleup_ttp_endpoint_send_vectored(
        endpoint: Mut<Endpoint>,
        link: Ref<LinkId>,
        head[head_len]: Slice<u8>,
        tail[tail_len]: Slice<u8>,
    ) {
        endpoint.send_vectored(link, &[head, tail])?;
    }

    /// Lends the slot of the replay buffer that the link's next payload takes, so that you can write it
    /// in place. The slot has `max_payload_len` bytes, which hold old payloads. It fails as send does.
    ///
    /// Fill the slot, set its `len`, and pass it to send_commit, with no other call on this
    /// endpoint between. To send nothing, do not commit it. The link opens even then.
    fn scaleup_ttp_endpoint_send_reserve(
        endpoint: Mut<Endpoint>,
        link: Ref<LinkId>,
        slot: Out<BytesMut>,
    ) {
        let lend = |room: &mut [u8]| {
            slot.set(&BytesMut { len: room.len(), data: room.as_mut_ptr() });
            // With no bytes nothing is sent, and the slot stays the next one.
            0
        };
        match endpoint.send_in_place(link, lend) {
            Ok(_) | Err(SendError::Empty) => {}
            Err(error) => return Err(error.into()),
        }
    }

    /// Sends the payload in a slot from send_reserve. It must not be empty, and no other call on this
    /// endpoint may have come between.
    fn scaleup_ttp_endpoint_send_commit(
        endpoint: Mut<Endpoint>,
        link: Ref<LinkId>,
        slot: Ref<BytesMut>,
    ) {
        let mut is_stale = false;
        let result = endpoint.send_in_place(link, |room| {
            is_stale = room.as_mut_ptr() != slot.data;
            if is_stale { 0 } else { slot.len }
        });
        if is_stale {
            return Err(BAD_ARGUMENT.because("the slot is not the one that is reserved"));
        }
        result?;
    }

    /// Lends the next payload from any link: VC 1 first, then 0, then 2, with links taking turns.
    fn scaleup_ttp_endpoint_recv(endpoint: Mut<Endpoint>, message: Out<Message<'static>>) or NONE {
        endpoint.recv().ok_or(NONE)?.write(message.blank());
    }

    /// Lends the next payload from one link. A link that is left unread holds back only its own peer.
    fn scaleup_ttp_endpoint_recv_from(
        endpoint: Mut<Endpoint>,
        link: Ref<LinkId>,
        payload: Out<Bytes>,
    ) or NONE {
        payload.set(&Bytes::of(endpoint.recv_from(link).ok_or(NONE)?));
    }

    /// Opens a link ahead of its first payload. It does nothing if the link is open or opening.
    fn scaleup_ttp_endpoint_open(endpoint: Mut<Endpoint>, link: Ref<LinkId>) {
        endpoint.open(link)?;
    }

    /// Closes both directions of a link, once all that either end has queued is acknowledged.
    /// SCALEUP_NONE says that there is no such link, and so no output to wait for.
    fn scaleup_ttp_endpoint_close(endpoint: Mut<Endpoint>, link: Ref<LinkId>) or NONE {
        endpoint.close(link).then_some(()).ok_or(NONE)?;
    }

    /// Ends a link now, and drops what it had yet to deliver. What it has received can still be read.
    /// SCALEUP_NONE says that there is no such link, and so no output to wait for.
    fn scaleup_ttp_endpoint_abort(endpoint: Mut<Endpoint>, link: Ref<LinkId>) or NONE {
        endpoint.abort(link).then_some(()).ok_or(NONE)?;
    }

    /// Names a link that has payloads to read, so that a driver can wake only its reader. A link is named
    /// once, and again only when more has arrived. You need not call it.
    fn scaleup_ttp_endpoint_poll_readable(endpoint: Mut<Endpoint>, link: Out<LinkId>) or NONE {
        link.set(&endpoint.poll_readable().ok_or(NONE)?);
    }

    /// Names a link that was refused with SCALEUP_WOULD_BLOCK, and now has room. A link that ends may
    /// not be named, so wake its writer on its output too. You need not call it.
    fn scaleup_ttp_endpoint_poll_writable(endpoint: Mut<Endpoint>, link: Out<LinkId>) or NONE {
        link.set(&endpoint.poll_writable().ok_or(NONE)?);
    }
}
