//! Real sockets on loopback.

use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use kumpu_socket::{LARGEST, Socket, Waiter};

const PATIENCE: Duration = Duration::from_secs(60);

fn open(waiter: &Waiter) -> Socket {
    Socket::bind(&waiter.registry(), ([127, 0, 0, 1], 0).into()).unwrap()
}

fn receive(waiter: &mut Waiter, socket: &mut Socket, count: usize) -> Vec<(SocketAddr, Vec<u8>)> {
    let (mut all, began) = (Vec::new(), Instant::now());
    loop {
        socket.receive(|from, datagram| all.push((from, datagram.to_vec())));
        if all.len() >= count {
            return all;
        }
        assert!(began.elapsed() < PATIENCE, "only {} of {count} came", all.len());
        waiter.wait(Some(PATIENCE));
    }
}

#[test]
fn batches_of_any_size_arrive_whole_with_their_sender() {
    let mut waiter = Waiter::new().unwrap();
    let (ours, mut theirs) = (open(&waiter), open(&waiter));
    for count in [0, 1, 31, 32, 33, 64, 100] {
        let datagrams = || (0..count).map(|number| vec![number as u8; number * 7]);
        let bytes =
            ours.sender().send_all(datagrams().map(|datagram| (theirs.address(), datagram)));
        assert_eq!(bytes, datagrams().map(|datagram| datagram.len() as u64).sum());
        let expected: Vec<_> = datagrams().map(|datagram| (ours.address(), datagram)).collect();
        assert_eq!(receive(&mut waiter, &mut theirs, count), expected);
    }
}

#[test]
fn a_datagram_that_cannot_go_or_is_too_long_costs_the_others_nothing() {
    let mut waiter = Waiter::new().unwrap();
    let (ours, mut theirs) = (open(&waiter), open(&waiter));
    let sizes = [1, 70_000, LARGEST, LARGEST + 1, LARGEST * 10, 2];
    let bytes = ours.sender().send_all(sizes.map(|size| (theirs.address(), vec![0; size])));
    assert_eq!(bytes as usize, sizes.iter().sum::<usize>() - 70_000);
    let arrived = receive(&mut waiter, &mut theirs, 3);
    assert_eq!(arrived.iter().map(|(_, it)| it.len()).collect::<Vec<_>>(), [1, LARGEST, 2]);
}

#[test]
fn a_wait_ends_for_another_thread_and_names_the_socket_that_has_something() {
    let mut waiter = Waiter::new().unwrap();
    let (quiet, busy) = (open(&waiter), open(&waiter));
    let waker = waiter.waker();
    thread::spawn(move || waker.wake());
    waiter.wait(None);
    assert_eq!(waiter.ready().count(), 0);

    let (sender, to) = (quiet.sender().clone(), busy.address());
    thread::spawn(move || sender.send(to, b"hello"));
    waiter.wait(None);
    assert_eq!(waiter.ready().collect::<Vec<_>>(), [busy.id()]);
}

#[test]
fn a_flood_is_read_a_share_at_a_time() {
    let waiter = Waiter::new().unwrap();
    let mut socket = open(&waiter);
    let (sender, address) = (socket.sender().clone(), socket.address());
    sender.send_all([(address, b"x"); 64]);
    // Each datagram brings another, so the socket is never empty.
    let mut count = 0;
    socket.receive(|_, datagram| count += sender.send(address, datagram));
    assert!(count == 4096 && socket.has_backlog());
    socket.receive(|_, _| {});
    assert!(!socket.has_backlog());
}
