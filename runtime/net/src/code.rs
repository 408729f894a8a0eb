//! Icon codes: a host's place on the local network, as a few pictures that a child can tap.
//!
//! Each icon is a hexadecimal digit. A code is the low digits of the IPv4 address, one digit for the
//! port, and a check digit.

use std::{
    fmt,
    net::{Ipv4Addr, SocketAddr},
    ops::{Range, RangeInclusive},
    str::FromStr,
};

/// The ports that a code can name. A host takes the first that is free. The first is a multiple of
/// 16, so the port's icon is its last digit.
pub const PORTS: Range<u16> = 28_560..28_576;

const NAMES: [&str; 16] = [
    "sun", "moon", "star", "heart", "apple", "fish", "cat", "bird", "tree", "flower", "car",
    "boat", "house", "ball", "key", "cake",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Icon(u8);

impl Icon {
    /// In the order of the pad, row by row.
    pub const ALL: [Self; 16] = {
        let mut all = [Self(0); 16];
        let mut index = 0;
        while index < all.len() {
            all[index] = Self(index as u8);
            index += 1;
        }
        all
    };

    pub fn name(self) -> &'static str {
        NAMES[self.index()]
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    fn of_last_digit(number: u32) -> Self {
        Self((number % 16) as u8)
    }
}

impl FromStr for Icon {
    type Err = CodeError;

    fn from_str(name: &str) -> Result<Self, CodeError> {
        let icon = Self::ALL.into_iter().find(|icon| icon.name().eq_ignore_ascii_case(name));
        icon.ok_or_else(|| CodeError::UnknownIcon(name.chars().take(32).collect()))
    }
}

impl fmt::Display for Icon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Icon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodeError {
    #[error("There is no icon called '{}'. The icons are {}.", .0.escape_debug(), NAMES.join(", "))]
    UnknownIcon(String),
    #[error("A code has 4 to 8 icons, and this has {0}.")]
    Length(usize),
    #[error("One of the icons is wrong. Look at the host's screen again.")]
    WrongIcon,
}

/// A code whose check icon is right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Code(Vec<Icon>);

impl Code {
    /// Four icons on a /24 or a smaller network, six on a /16 and eight on a /8.
    pub const LENGTHS: RangeInclusive<usize> = 4..=8;

    /// The code of a host at `ip`, of which the first `prefix` bits are the network's.
    pub fn new(ip: Ipv4Addr, prefix: u8, port: u16) -> Self {
        let digits = usize::from(32u8.saturating_sub(prefix).div_ceil(4));
        let digits = digits.clamp(Self::LENGTHS.start() - 2, Self::LENGTHS.end() - 2);
        let host = (0..digits).rev().map(|place| ip.to_bits() >> (4 * place));
        let mut icons: Vec<_> = host.chain([port.into()]).map(Icon::of_last_digit).collect();
        icons.push(check_icon(&icons));
        Self(icons)
    }

    pub fn from_icons(icons: &[Icon]) -> Result<Self, CodeError> {
        match icons.split_last().filter(|_| Self::LENGTHS.contains(&icons.len())) {
            Some((&check, rest)) if check == check_icon(rest) => Ok(Self(icons.to_vec())),
            Some(_) => Err(CodeError::WrongIcon),
            None => Err(CodeError::Length(icons.len())),
        }
    }

    pub fn icons(&self) -> &[Icon] {
        &self.0
    }

    /// Where the host is, if the rest of its address is the same as `neighbour`'s.
    pub fn address_beside(&self, neighbour: Ipv4Addr) -> SocketAddr {
        let [host @ .., port, _check] = self.icons() else { unreachable!("a code has four icons") };
        let network = neighbour.to_bits() >> (4 * host.len());
        let bits = host.iter().fold(network, |bits, icon| bits << 4 | u32::from(icon.0));
        (Ipv4Addr::from_bits(bits), PORTS.start + u16::from(port.0)).into()
    }
}

/// Evaluates the icons as a polynomial over GF(16), at x. Each place gets a different weight and none
/// gets zero, so any one wrong icon and any swap of two changes the result. The leading 1 makes the
/// length count.
fn check_icon(icons: &[Icon]) -> Icon {
    // Modulo x⁴ + x + 1.
    let times_x = |value: u8| if value < 8 { value << 1 } else { value << 1 ^ 0b1_0011 };
    Icon(times_x(icons.iter().fold(1, |sum, icon| times_x(sum) ^ icon.0)))
}

impl FromStr for Code {
    type Err = CodeError;

    /// Names in any case, with dashes, commas or spaces between them.
    fn from_str(text: &str) -> Result<Self, CodeError> {
        let names = text.split(|c: char| c.is_whitespace() || "-–,".contains(c));
        let icons = names.filter(|name| !name.is_empty()).map(str::parse);
        Self::from_icons(&icons.collect::<Result<Vec<_>, _>>()?)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|icon| icon.name()).collect::<Vec<_>>().join("-"))
    }
}
