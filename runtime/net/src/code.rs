//! Icon codes: where a match is, as a few pictures that a child can tap.
//!
//! Each ends in a check icon, and its length says what kind it is. A value of one of these types has
//! passed its check.

mod icon;

use std::{
    fmt,
    net::{Ipv4Addr, SocketAddr},
    ops::{Range, RangeInclusive},
    str::FromStr,
};

pub use icon::Icon;

/// The ports that a code can name. A host takes the first that is free. The first is a multiple of
/// 16, so the port's icon is its last digit.
pub const PORTS: Range<u16> = 28_560..28_576;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodeError {
    #[error("There is no icon called '{}'. The icons are {}.", .0.escape_debug(), icon::NAMES.join(", "))]
    UnknownIcon(String),
    #[error("A code has 4 to 8 icons, 9 for a room on a server or 12 online, and this has {0}.")]
    Length(usize),
    #[error("One of the icons is wrong. Look at the host's screen again.")]
    WrongIcon,
}

/// A host on the local network: the low digits of its IPv4 address, and one for its port.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code(Vec<Icon>);

impl Code {
    /// Four icons on a /24 or a smaller network, six on a /16 and eight on a /8.
    pub const LENGTHS: RangeInclusive<usize> = 4..=8;

    /// The code of a host at `ip`, of which the first `prefix` bits are the network's.
    pub fn new(ip: Ipv4Addr, prefix: u8, port: u16) -> Self {
        let digits = usize::from(32u8.saturating_sub(prefix).div_ceil(4));
        let digits = digits.clamp(Self::LENGTHS.start() - 2, Self::LENGTHS.end() - 2);
        Self(icon::spell(u64::from(ip.to_bits()) << 4 | u64::from(port % 16), digits + 1))
    }

    /// Where the host is, if the rest of its address is the same as `neighbour`'s.
    pub fn address_beside(&self, neighbour: Ipv4Addr) -> SocketAddr {
        let (number, host_bits) = (icon::number(&self.0) as u32, 4 * (self.0.len() - 2));
        let ip = neighbour.to_bits() >> host_bits << host_bits | number >> 4;
        (Ipv4Addr::from_bits(ip), PORTS.start + (number % 16) as u16).into()
    }
}

/// A room on a server.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomCode(Vec<Icon>);

impl RoomCode {
    pub const LENGTH: usize = 9;

    pub fn new(random: u32) -> Self {
        Self(icon::spell(random.into(), Self::LENGTH - 1))
    }
}

/// A player's host behind a relay. It is a hash of the host's key, so it also says who must answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OnlineCode(Vec<Icon>);

impl OnlineCode {
    pub const LENGTH: usize = 12;

    /// Only the low 44 bits count.
    pub fn new(number: u64) -> Self {
        Self(icon::spell(number, Self::LENGTH - 1))
    }

    pub fn number(&self) -> u64 {
        icon::number(&self.0)
    }
}

/// Whatever a player has entered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AnyCode {
    Local(Code),
    Room(RoomCode),
    Online(OnlineCode),
}

impl AnyCode {
    pub fn from_icons(icons: &[Icon]) -> Result<Self, CodeError> {
        match icons.len() {
            RoomCode::LENGTH => RoomCode::from_icons(icons).map(Self::Room),
            OnlineCode::LENGTH => OnlineCode::from_icons(icons).map(Self::Online),
            _ => Code::from_icons(icons).map(Self::Local),
        }
    }

    pub fn icons(&self) -> &[Icon] {
        let (Self::Local(Code(icons))
        | Self::Room(RoomCode(icons))
        | Self::Online(OnlineCode(icons))) = self;
        icons
    }
}

macro_rules! row_of_icons {
    ($($code:ty: $lengths:expr),*) => {$(
        impl $code {
            pub fn from_icons(icons: &[Icon]) -> Result<Self, CodeError> {
                icon::check(icons, $lengths).map(Self)
            }

            pub fn icons(&self) -> &[Icon] {
                &self.0
            }
        }
    )*};
}

macro_rules! written_as_names {
    ($($code:ty),*) => {$(
        impl FromStr for $code {
            type Err = CodeError;

            fn from_str(text: &str) -> Result<Self, CodeError> {
                Self::from_icons(&icon::parse(text)?)
            }
        }

        impl fmt::Display for $code {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&icon::text(self.icons()))
            }
        }
    )*};
}

row_of_icons! {
    Code: Self::LENGTHS,
    RoomCode: Self::LENGTH..=Self::LENGTH,
    OnlineCode: Self::LENGTH..=Self::LENGTH
}
written_as_names! { Code, RoomCode, OnlineCode, AnyCode }
