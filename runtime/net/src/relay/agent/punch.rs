//! The datagram that opens a way through routers, and shows that it is open both ways. All have one
//! size, so no answer is larger than what it answers.

use bytes::{BufMut, Bytes};
use octets::Octets;

use crate::{secret::Secret, wire::PUNCH};

const SIZE: usize = 42;

pub(super) struct Punch {
    /// Grows with each punch, so that a repeated one is dropped.
    pub counter: u64,
    /// A cookie for the address that this goes to, or 0 if no answer is wanted.
    pub challenge: u64,
    /// The challenge that this answers, or 0.
    pub echo: u64,
    /// The sender will take the match's datagrams from the address that this goes to.
    pub is_ready: bool,
}

pub(super) fn is_punch(datagram: &[u8]) -> bool {
    datagram.len() == SIZE && datagram[0] == PUNCH
}

/// Tells the receiver which of its secrets a punch is signed with.
pub(super) fn label(secret: &Secret) -> u64 {
    secret.sign(b"label")
}

impl Punch {
    /// `secret_of` looks up the label, and what it gives with the secret is handed back.
    pub fn read<T>(
        datagram: &[u8],
        secret_of: impl FnOnce(u64) -> Option<(T, Secret)>,
    ) -> Option<(T, Self)> {
        let (signed, signature) = datagram.split_last_chunk()?;
        let mut reader = Octets::with_slice(signed.get(1..)?);
        let mut number = || reader.get_u64().ok();
        let (sender, secret) = secret_of(number()?)?;
        let (counter, challenge, echo) = (number()?, number()?, number()?);
        let punch = Self { counter, challenge, echo, is_ready: reader.get_u8().ok()? != 0 };
        (secret.sign(signed) == u64::from_be_bytes(*signature)).then_some((sender, punch))
    }

    pub fn sign(&self, secret: &Secret) -> Bytes {
        let mut bytes = Vec::with_capacity(SIZE);
        bytes.put_u8(PUNCH);
        for number in [label(secret), self.counter, self.challenge, self.echo] {
            bytes.put_u64(number);
        }
        bytes.put_u8(self.is_ready.into());
        bytes.put_u64(secret.sign(&bytes));
        bytes.into()
    }
}
