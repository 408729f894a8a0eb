//! The sixteen icons, each a hexadecimal digit, and what every kind of code does with a row of them.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use super::CodeError;

pub(super) const NAMES: [&str; 16] = [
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

    fn of_last_digit(number: u64) -> Self {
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

/// The last `digits` digits of `number`, and a check icon.
pub(super) fn spell(number: u64, digits: usize) -> Vec<Icon> {
    let places = (0..digits).rev();
    let mut icons: Vec<_> =
        places.map(|place| Icon::of_last_digit(number >> (4 * place))).collect();
    icons.push(check_icon(&icons));
    icons
}

/// The number that was spelt.
pub(super) fn number(icons: &[Icon]) -> u64 {
    icons[..icons.len() - 1].iter().fold(0, |number, icon| number << 4 | u64::from(icon.0))
}

pub(super) fn check(
    icons: &[Icon],
    lengths: RangeInclusive<usize>,
) -> Result<Vec<Icon>, CodeError> {
    match icons.split_last().filter(|_| lengths.contains(&icons.len())) {
        Some((&check, rest)) if check == check_icon(rest) => Ok(icons.to_vec()),
        Some(_) => Err(CodeError::WrongIcon),
        None => Err(CodeError::Length(icons.len())),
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

/// Names in any case, with dashes, commas or spaces between them.
pub(super) fn parse(text: &str) -> Result<Vec<Icon>, CodeError> {
    let names = text.split(|c: char| c.is_whitespace() || "-–,".contains(c));
    names.filter(|name| !name.is_empty()).map(str::parse).collect()
}

pub(super) fn text(icons: &[Icon]) -> String {
    icons.iter().map(|icon| icon.name()).collect::<Vec<_>>().join("-")
}
