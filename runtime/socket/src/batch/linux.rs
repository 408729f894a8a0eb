//! Many datagrams in one system call.
//!
//! These go to libc, since nix's wrappers keep the last sender's address length for the next call,
//! and can count what was sent only by reading addresses that were never written.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::os::fd::AsRawFd;
use std::{array, iter, mem, ptr};

use libc::{iovec, mmsghdr};
use mio::net::UdpSocket;
use socket2::{SockAddr, SockAddrStorage};

use crate::LARGEST;

pub const SIZE: usize = 32;

thread_local! {
    /// One for all of a thread's sockets, of which a load test has thousands.
    static BUFFERS: Cell<Vec<[u8; LARGEST]>> = const { Cell::new(Vec::new()) };
}

/// Says whether there may be more.
pub fn receive(udp: &UdpSocket, take: &mut dyn FnMut(SocketAddr, &[u8])) -> bool {
    let mut buffers = BUFFERS.take();
    buffers.resize_with(SIZE, || [0; LARGEST]);
    let mut senders: [_; SIZE] = array::from_fn(|_| SockAddrStorage::zeroed());
    let mut slices = [iovec { iov_base: ptr::null_mut(), iov_len: LARGEST }; SIZE];
    let mut headers = [blank(); SIZE];
    let parts = buffers.iter_mut().zip(&mut senders).zip(&mut slices);
    for (((buffer, sender), slice), header) in parts.zip(&mut headers) {
        slice.iov_base = buffer.as_mut_ptr().cast();
        point(header, sender.size_of(), ptr::from_mut(sender).cast(), slice);
    }
    // SAFETY: each header points at an address and a buffer of its own, of the sizes that it gives.
    // They outlive the call, and nothing else touches them during it.
    let count = unsafe {
        libc::recvmmsg(udp.as_raw_fd(), headers.as_mut_ptr(), SIZE as _, 0, ptr::null_mut())
    };
    let count = usize::try_from(count).map_err(|_| io::Error::last_os_error().kind());
    for ((header, sender), buffer) in
        headers.iter().zip(senders).zip(&buffers).take(count.unwrap_or(0))
    {
        // SAFETY: the kernel has written an address of this length there.
        let from = unsafe { SockAddr::new(sender, header.msg_hdr.msg_namelen) }.as_socket();
        if let Some(from) = from.filter(|_| header.msg_hdr.msg_flags & libc::MSG_TRUNC == 0) {
            take(from, &buffer[..header.msg_len as usize]);
        }
    }
    BUFFERS.set(buffers);
    // Whatever comes after a short batch ends the next wait.
    count.map_or_else(|error| error != ErrorKind::WouldBlock, |count| count == SIZE)
}

pub fn send<D: AsRef<[u8]>>(udp: &UdpSocket, all: impl Iterator<Item = (SocketAddr, D)>) -> u64 {
    let (mut all, mut bytes) = (all.fuse().peekable(), 0);
    while all.peek().is_some() {
        let batch: [_; SIZE] =
            array::from_fn(|_| all.next().map(|(to, it)| (SockAddr::from(to), it)));
        let mut datagrams = batch.iter().flatten().map(|(to, datagram)| (to, datagram.as_ref()));
        bytes += send_batch(udp, &mut datagrams);
    }
    bytes
}

fn send_batch(udp: &UdpSocket, batch: &mut dyn Iterator<Item = (&SockAddr, &[u8])>) -> u64 {
    let mut slices = [iovec { iov_base: ptr::null_mut(), iov_len: 0 }; SIZE];
    let mut headers = [blank(); SIZE];
    let mut count = 0;
    for ((slice, header), (to, datagram)) in iter::zip(&mut slices, &mut headers).zip(batch) {
        *slice = iovec { iov_base: datagram.as_ptr().cast_mut().cast(), iov_len: datagram.len() };
        point(header, to.len(), to.as_ptr().cast_mut().cast(), slice);
        count += 1;
    }
    let mut done = 0;
    while done < count {
        let rest = &mut headers[done..count];
        // SAFETY: each header points at an address and a datagram, of the sizes that it gives. They
        // outlive the call, which only reads them.
        let sent =
            unsafe { libc::sendmmsg(udp.as_raw_fd(), rest.as_mut_ptr(), rest.len() as _, 0) };
        // An error is about the first of them alone.
        done += sent.max(1) as usize;
    }
    headers[..count].iter().map(|header| u64::from(header.msg_len)).sum()
}

fn blank() -> mmsghdr {
    // SAFETY: it is numbers and pointers, for which zero is valid. Some of its fields are private.
    unsafe { mem::zeroed() }
}

fn point(
    header: &mut mmsghdr,
    length: libc::socklen_t,
    address: *mut libc::c_void,
    slice: &mut iovec,
) {
    let header = &mut header.msg_hdr;
    (header.msg_name, header.msg_namelen) = (address, length);
    (header.msg_iov, header.msg_iovlen) = (slice, 1);
}
