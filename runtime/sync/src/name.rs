//! Players' names: short, printable, and no two alike.

use unicode_segmentation::UnicodeSegmentation;

const MAX_CHARACTERS: usize = 24;
/// One character can carry any number of accents.
const MAX_BYTES: usize = 128;

/// The name as it is shown. It may come out empty.
pub fn clean_name(name: &str) -> String {
    // These would hide a difference, or turn the text around them backwards.
    let unseen = |c: char| matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let printable: String = name
        .chars()
        .filter(|&c| !unseen(c))
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    let spaced = printable.split_whitespace().collect::<Vec<_>>().join(" ");
    let ends = spaced.grapheme_indices(true).map(|(at, character)| at + character.len());
    let end = ends.take(MAX_CHARACTERS).take_while(|&end| end <= MAX_BYTES).last();
    spaced[..end.unwrap_or(0)].trim_end().into()
}

pub(crate) fn unique_name(wish: &str, is_bot: bool, is_taken: impl Fn(&str) -> bool) -> String {
    let name = match clean_name(wish) {
        name if !name.is_empty() => name,
        _ if is_bot => "Robot".into(),
        _ => "Player".into(),
    };
    let numbered = (2..).map(|number| format!("{name} {number}"));
    std::iter::once(name.clone()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
