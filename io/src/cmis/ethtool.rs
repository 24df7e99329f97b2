//! Reading a module through ethtool's netlink interface.

use std::io;
use std::time::Duration;

use cmis::Page;
use netlink_packet_core::{DefaultNla, NLA_F_NESTED};

use super::netlink::{Message, Socket, encode, text};
use super::paged::{Access, Selection, classify};
use super::{Bus, BusError, Config};

// From `linux/ethtool_netlink.h`.
const MSG_MODULE_EEPROM_GET: u8 = 31;
const A_HEADER_DEV_NAME: u16 = 2;
const A_HEADER: u16 = 1;
const A_OFFSET: u16 = 2;
const A_LENGTH: u16 = 3;
const A_PAGE: u16 = 4;
const A_BANK: u16 = 5;
const A_I2C_ADDRESS: u16 = 6;
const A_DATA: u16 = 7;

/// The module of a network interface. It can only be read, and needs Linux 5.13 and `CAP_NET_ADMIN`.
///
/// Some drivers reach only the first pages, and so give no lane monitors of a CMIS module. A reset of
/// the module is noticed only by its silence.
#[derive(Debug)]
pub struct Ethtool {
    socket: Socket,
    family: u16,
    interface: String,
    selection: Selection,
}

impl Ethtool {
    /// For the interface with this name.
    ///
    /// # Errors
    /// If there is no such interface, or the kernel has no netlink for ethtool.
    pub fn open(interface: &str) -> io::Result<Self> {
        // Some drivers give the same code for an empty cage as the kernel does for a wrong name.
        let any_socket = std::os::unix::net::UnixDatagram::unbound()?;
        rustix::net::netdevice::name_to_index(&any_socket, interface)
            .map_err(|_| io::Error::new(io::ErrorKind::NotFound, "there is no such interface"))?;
        Self::over(Socket::open()?, interface)
    }

    pub(super) fn over(mut socket: Socket, interface: &str) -> io::Result<Self> {
        let family = socket.resolve("ethtool").map_err(|error| {
            io::Error::new(error.kind(), format!("the kernel has no netlink for ethtool: {error}"))
        })?;
        Ok(Self { socket, family, interface: interface.into(), selection: Selection::default() })
    }

    /// The kernel may give fewer bytes than were asked for.
    fn read(
        &mut self,
        address: u8,
        page: Page,
        offset: u8,
        mut bytes: &mut [u8],
    ) -> io::Result<()> {
        let [bank, number] =
            if let Page::Upper { bank, number } = page { [bank, number] } else { [0; 2] };
        let mut offset = u32::from(offset);
        while !bytes.is_empty() {
            let attributes = vec![
                DefaultNla::new(
                    A_HEADER | NLA_F_NESTED,
                    encode(&[text(A_HEADER_DEV_NAME, &self.interface)])?,
                ),
                DefaultNla::new(A_OFFSET, offset.to_ne_bytes().into()),
                DefaultNla::new(A_LENGTH, (bytes.len() as u32).to_ne_bytes().into()),
                DefaultNla::new(A_PAGE, vec![number]),
                DefaultNla::new(A_BANK, vec![bank]),
                DefaultNla::new(A_I2C_ADDRESS, vec![address]),
            ];
            let reply = self.socket.request(Message {
                family: self.family,
                command: MSG_MODULE_EEPROM_GET,
                attributes,
            })?;
            let data = reply
                .attribute(A_DATA)
                .filter(|data| !data.is_empty())
                .ok_or(io::ErrorKind::UnexpectedEof)?;
            bytes
                .split_off_mut(..data.len())
                .ok_or(io::ErrorKind::InvalidData)?
                .copy_from_slice(data);
            offset += data.len() as u32;
        }
        Ok(())
    }
}

impl Bus for Ethtool {
    fn transact(
        &mut self,
        _: Duration,
        address: u8,
        write: &[u8],
        read: &mut [u8],
    ) -> Result<(), BusError> {
        let broken = |kind, cause| Err(BusError::Broken(io::Error::new(kind, cause)));
        let Some(Access { page, offset, data }) = self.selection.resolve(address, write)? else {
            return Ok(());
        };
        if !data.is_empty() {
            return broken(io::ErrorKind::Unsupported, "ethtool cannot write to a module");
        }
        match self.read(address, page, offset, read).map_err(|error| classify(error, page)) {
            Err(BusError::Broken(error)) if error.kind() == io::ErrorKind::Unsupported => broken(
                error.kind(),
                "the interface has no pluggable module that its driver can read",
            ),
            Err(BusError::Broken(error)) => {
                broken(error.kind(), "reading a module needs root, or CAP_NET_ADMIN")
            }
            result => result,
        }
    }

    fn restrict(&self, config: &mut Config) {
        config.driver_selects_pages = true;
        config.is_read_only = true;
    }
}
