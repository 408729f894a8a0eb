//! What players say, and the filter that free text goes through.

use std::collections::HashSet;

use kumpu_sim::{PlayerId, limits};
use rustrict::{Censor, Type};
use serde::{Deserialize, Serialize};

use crate::name::printable;

/// A line of chat, to be shown as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    pub player: PlayerId,
    pub name: String,
    /// A phrase, typed text, or the name of an icon.
    pub text: String,
    pub is_icon: bool,
}

impl ChatLine {
    pub(crate) fn tidied(self) -> Self {
        Self { name: Self::printable(&self.name), text: Self::printable(&self.text), ..self }
    }

    pub(crate) fn printable(text: &str) -> String {
        printable(text, 4 * limits::CHAT)
    }
}

/// Stars out rude English, and an operator's own words.
#[derive(Debug, Default)]
pub struct WordFilter {
    /// As [`letters`] spells them.
    words: HashSet<String>,
    longest: usize,
}

struct Letter {
    letter: char,
    /// Which character of the text it is.
    at: usize,
    starts_word: bool,
}

impl WordFilter {
    /// Each of `words` may be a phrase. It is found as whole words: in any case, spaced out, or
    /// with digits for letters.
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let spell = |word: &str| letters(word).iter().map(|it| it.letter).collect::<String>();
        let words: HashSet<_> = words.into_iter().map(|word| spell(word.as_ref())).collect();
        Self { longest: words.iter().map(|word| word.chars().count()).max().unwrap_or(0), words }
    }

    pub fn apply(&self, text: &str) -> String {
        let text = self.without_own_words(text);
        let mut censor = Censor::from_str(&text);
        censor.with_censor_first_character_threshold(Type::ANY);
        let (censored, found) = censor.censor_and_analyze();
        if !found.is(Type::INAPPROPRIATE) {
            return text;
        }
        // It takes the accents off what it passes. Where that has moved nothing, they go back on.
        if censored.chars().count() != text.chars().count() {
            return censored;
        }
        let shown = |(censored, typed)| if censored == '*' { '*' } else { typed };
        censored.chars().zip(text.chars()).map(shown).collect()
    }

    fn without_own_words(&self, text: &str) -> String {
        let (letters, mut shown) = (letters(text), text.chars().collect::<Vec<_>>());
        for first in (0..letters.len()).filter(|&at| letters[at].starts_word) {
            let mut word = String::new();
            for last in (first..letters.len()).take(self.longest) {
                word.push(letters[last].letter);
                let ends_word = letters.get(last + 1).is_none_or(|next| next.starts_word);
                if ends_word && self.words.contains(&word) {
                    shown[letters[first].at..=letters[last].at].fill('*');
                }
            }
        }
        shown.into_iter().collect()
    }
}

/// The letters of a text in lower case, with no spaces or marks between them.
fn letters(text: &str) -> Vec<Letter> {
    let (mut letters, mut in_word) = (Vec::new(), false);
    for (at, typed) in text.chars().enumerate() {
        let letter = match typed {
            '0' => 'o',
            '1' => 'i',
            '3' => 'e',
            '4' | '@' => 'a',
            '5' | '$' => 's',
            '7' => 't',
            _ => typed.to_lowercase().next().unwrap_or(typed),
        };
        // A script with no case may have no spaces either.
        let joins = letter.is_lowercase() || letter.is_numeric();
        if letter.is_alphanumeric() {
            letters.push(Letter { letter, at, starts_word: !(in_word && joins) });
        }
        in_word = joins;
    }
    letters
}
