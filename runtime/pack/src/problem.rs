//! The error that authors see.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// Something wrong with a game: the place, the cause and, where there is one, the way out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    /// A path inside the game, such as `scripts/rules.lua`.
    pub file: String,
    /// Counted from 1.
    pub line: Option<u32>,
    pub message: String,
}

impl Problem {
    pub fn new(file: impl Display, message: impl Display) -> Self {
        Self { file: file.to_string(), line: None, message: message.to_string() }
    }

    #[must_use]
    pub fn at(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Places the problem on the line of `text` that holds the byte at `offset`.
    pub(crate) fn at_offset(self, text: &[u8], offset: usize) -> Self {
        self.at(1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count() as u32)
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None if self.file.is_empty() => f.write_str(&self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for Problem {}

/// `" Did you mean 'score'?"` if one of `known` is a slip away from `wrong`, and otherwise `""`.
pub fn suggest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    // Edit distance is quadratic, and a script can ask for a name of any length.
    const LONGEST: usize = 256;
    if wrong.len() > LONGEST {
        return String::new();
    }
    let wrong = wrong.to_lowercase();
    let length = wrong.chars().count();
    let slips = (length / 3).clamp(1, 3);
    known
        .into_iter()
        .filter(|name| name.chars().count().abs_diff(length) <= slips)
        .map(|name| (strsim::osa_distance(&wrong, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= slips)
        .min()
        .map_or_else(String::new, |(_, name)| did_you_mean(name))
}

pub(crate) fn did_you_mean(name: &str) -> String {
    format!(" Did you mean '{name}'?")
}
