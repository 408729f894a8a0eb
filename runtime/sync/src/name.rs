//! Text from other devices, and players' names: short, printable, and no two alike.

use unicode_segmentation::UnicodeSegmentation;

const MAX_CHARACTERS: usize = 24;
/// One character can carry any number of accents.
const MAX_BYTES: usize = 128;

/// One line of at most `bytes`, with nothing in it that a screen or a terminal would act on.
pub(crate) fn printable(text: &str, bytes: usize) -> String {
    // These would hide a difference, or turn the text around them backwards.
    let unseen = |c: char| matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let seen = text[..text.floor_char_boundary(bytes)].chars().filter(|&c| !unseen(c));
    let spaced: String = seen.map(|c| if c.is_control() { ' ' } else { c }).collect();
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The name as it is shown. It may come out empty.
pub fn clean_name(name: &str) -> String {
    let name = printable(name, 8 * MAX_BYTES);
    let ends = name.grapheme_indices(true).map(|(at, character)| at + character.len());
    let end = ends.take(MAX_CHARACTERS).take_while(|&end| end <= MAX_BYTES).last();
    name[..end.unwrap_or(0)].trim_end().into()
}

pub(crate) fn unique_name(wish: &str, is_bot: bool, is_taken: impl Fn(&str) -> bool) -> String {
    let name = match clean_name(wish) {
        name if !name.is_empty() => name,
        _ if is_bot => "Robot".into(),
        _ => "Player".into(),
    };
    let numbered =
        |number: u64| if number == 1 { name.clone() } else { format!("{name} {number}") };
    // A thousand may share a name, so the search doubles and then halves.
    let (mut taken, mut free) = (0, 1);
    while is_taken(&numbered(free)) {
        // Only names that were chosen for it get this far.
        (taken, free) = (free, if free < 1 << 20 { free * 2 } else { free + 1 });
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        *if is_taken(&numbered(middle)) { &mut taken } else { &mut free } = middle;
    }
    numbered(free)
}
