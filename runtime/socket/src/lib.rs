//! A UDP socket.
