//! The system calls of Linux that no safe wrapper covers.

#![expect(unsafe_code)]

use std::io;
use std::os::fd::AsRawFd;

use socket2::Socket;

fn check(status: i32) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// `T` must be the option's own type.
pub fn set_option<T: Copy>(socket: &Socket, level: i32, name: i32, value: &T) -> io::Result<()> {
    let pointer = std::ptr::from_ref(value).cast();
    // SAFETY: the pointer and the length are those of `value`, which the kernel only reads.
    check(unsafe {
        libc::setsockopt(socket.as_raw_fd(), level, name, pointer, size_of::<T>() as _)
    })
}

pub fn bind_to_interface(socket: &Socket, index: i32, ethertype: u16) -> io::Result<()> {
    let address = libc::sockaddr_ll {
        sll_family: libc::AF_PACKET as u16,
        sll_protocol: ethertype.to_be(),
        sll_ifindex: index,
        sll_hatype: 0,
        sll_pkttype: 0,
        sll_halen: 0,
        sll_addr: [0; 8],
    };
    let pointer = (&raw const address).cast();
    // SAFETY: the pointer and the length are those of `address`, which outlives the call.
    check(unsafe { libc::bind(socket.as_raw_fd(), pointer, size_of_val(&address) as _) })
}

pub fn interface_mtu(socket: &Socket, interface: &str) -> io::Result<usize> {
    // SAFETY: it is a C struct of numbers and pointers, for which zeros are valid.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    let name = interface.bytes().take(libc::IFNAMSIZ - 1);
    request.ifr_name.iter_mut().zip(name).for_each(|(place, byte)| *place = byte as _);
    // SAFETY: this request reads and writes one `ifreq`.
    check(unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCGIFMTU as _, &raw mut request) })?;
    // SAFETY: the request has filled in this field.
    Ok(unsafe { request.ifr_ifru.ifru_mtu } as usize)
}
