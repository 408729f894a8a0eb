//! Turns a string into lines of glyphs. No character in it has any meaning but its own.
//!
//! All lengths here are in ems, so one shaping serves every size and screen.

pub mod fonts;
pub mod glyphs;
mod trial;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use kumpu_frame::Vec2;
use rustybuzz::{Direction, UnicodeBuffer};
use unicode_bidi::{BidiInfo, Level};
use unicode_segmentation::UnicodeSegmentation;

use crate::cache::Cache;
use fonts::{FontId, Fonts};

/// What follows this many bytes of a text is not shown.
const LONGEST: usize = 16 << 10;
/// A longer word is broken in the middle before it pushes its neighbours off the screen.
const LONGEST_WHOLE_WORD: f32 = 7.0;
/// Keeps a text that was given exactly its own width from wrapping.
const SLACK: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Glyph {
    pub font: FontId,
    pub id: u16,
    /// Where its letter starts in the string.
    pub byte: usize,
    pub advance: f32,
    pub offset: Vec2,
    level: Level,
    is_space: bool,
    /// Whether a line may start with it.
    starts_word: bool,
}

#[derive(Default)]
pub struct Shaped {
    /// In reading order.
    glyphs: Vec<Glyph>,
    paragraphs: Vec<Range<usize>>,
    /// What a text of one line ends in where it does not fit. A text that wraps has none.
    ellipsis: Option<Vec<Glyph>>,
    pub line_height: f32,
    /// From the top of a line.
    pub baseline: f32,
    /// The least width that it can do with, and its width when nothing wraps or is cut.
    pub narrowest: f32,
    pub widest: f32,
}

impl Shaped {
    pub fn lines(&self, width: f32) -> impl Iterator<Item = &[Glyph]> {
        self.paragraphs.iter().flat_map(move |paragraph| {
            let mut rest = Some(&self.glyphs[paragraph.clone()]);
            std::iter::from_fn(move || {
                let (line, after) = rest?.split_at(line_end(rest?, width + SLACK));
                rest = (!after.is_empty()).then_some(after);
                Some(trimmed(line))
            })
        })
    }

    /// How many lines [`Self::fitted`] gives.
    pub fn line_count(&self, width: f32) -> usize {
        if self.widest <= width { self.paragraphs.len() } else { self.fitted(width).count() }
    }

    /// The lines as they are shown at a width.
    pub fn fitted(&self, width: f32) -> impl Iterator<Item = Cow<'_, [Glyph]>> {
        let cut = self.ellipsis.as_ref().filter(|_| self.widest > width + SLACK);
        let whole = self.lines(if self.ellipsis.is_some() { f32::INFINITY } else { width });
        let whole = whole.take(if cut.is_some() { 0 } else { usize::MAX }).map(Cow::from);
        whole.chain(cut.map(|ellipsis| self.cut(width, ellipsis).into()))
    }

    fn cut(&self, width: f32, ellipsis: &[Glyph]) -> Vec<Glyph> {
        let mut room = width - self::width(ellipsis);
        let letters = self.glyphs.chunk_by(|a, b| a.byte == b.byte).take_while(|letter| {
            room -= self::width(letter);
            room >= 0.0
        });
        let kept = trimmed(&self.glyphs[..letters.map(<[_]>::len).sum()]);
        [kept, ellipsis].concat()
    }

    /// How far from its start the letter at `byte` is, in a text of one line.
    pub fn distance_to(&self, byte: usize) -> f32 {
        self.glyphs.iter().filter(|glyph| glyph.byte < byte).map(|glyph| glyph.advance).sum()
    }
}

pub fn width(line: &[Glyph]) -> f32 {
    line.iter().map(|glyph| glyph.advance).sum()
}

/// The glyphs of a line from left to right, whichever way its words are read.
pub fn left_to_right(line: &[Glyph]) -> Cow<'_, [Glyph]> {
    if line.iter().all(|glyph| glyph.level == Level::ltr()) {
        return line.into();
    }
    let levels: Vec<_> = line.iter().map(|glyph| glyph.level).collect();
    BidiInfo::reorder_visual(&levels).into_iter().map(|index| line[index]).collect()
}

fn trimmed(line: &[Glyph]) -> &[Glyph] {
    &line[..line.iter().rposition(|glyph| !glyph.is_space).map_or(0, |last| last + 1)]
}

/// How many glyphs go on a line: whole words if one fits, and at least one letter.
fn line_end(glyphs: &[Glyph], room: f32) -> usize {
    let (mut used, mut word, mut letter) = (0.0, None, None);
    for (index, glyph) in glyphs.iter().enumerate() {
        if index > 0 && glyph.byte != glyphs[index - 1].byte {
            letter = Some(index);
            word = if glyph.starts_word { letter } else { word };
        }
        used += glyph.advance;
        if let Some(end) = word.or(letter).filter(|_| used > room && !glyph.is_space) {
            return end;
        }
    }
    glyphs.len()
}

pub struct Typesetter {
    pub fonts: Fonts,
    pub shaped: Cache<(FontId, String, bool), Rc<Shaped>>,
    /// The last one that was looked for, whose string is used again.
    key: (FontId, String, bool),
}

impl Default for Typesetter {
    fn default() -> Self {
        Self {
            fonts: Fonts::default(),
            shaped: Cache::new(1 << 16),
            key: (FontId::BuiltIn, String::new(), false),
        }
    }
}

impl Typesetter {
    /// Nothing if the text is new and `may_start` says no.
    pub fn shape(
        &mut self,
        font: FontId,
        text: &str,
        one_line: bool,
        may_start: impl FnOnce() -> bool,
    ) -> Option<Rc<Shaped>> {
        let text = &text[..text.floor_char_boundary(LONGEST)];
        (self.key.0, self.key.2) = (font, one_line);
        text.clone_into(&mut self.key.1);
        self.shaped.get(&self.key).or_else(|| {
            let shaped = Rc::new(may_start().then(|| self.shape_anew(font, text, one_line))?);
            let weight = shaped.glyphs.len().max(text.len());
            Some(self.shaped.insert(self.key.clone(), shaped, weight))
        })
    }

    fn shape_anew(&mut self, font: FontId, text: &str, one_line: bool) -> Shaped {
        // Capitals stand in the middle of the line, so a label looks centred in any font.
        let capitals = self.fonts.with_face(font, |face| {
            let height = face.glyph_bounding_box(face.glyph_index('H')?)?.y_max;
            Some(f32::from(height) / f32::from(face.units_per_em()))
        });
        let line_height = 1.25;
        let baseline = (line_height + capitals.flatten().unwrap_or(0.7)) / 2.0;
        let mut shaped = Shaped { line_height, baseline, ..Shaped::default() };
        for paragraph in text.split(|letter| letter == '\n' && !one_line) {
            let first = shaped.glyphs.len();
            let paragraph = paragraph.replace(|letter: char| letter.is_ascii_control(), " ");
            self.shape_paragraph(font, &paragraph, &mut shaped.glyphs);
            shaped.paragraphs.push(first..shaped.glyphs.len());
        }
        let words = shaped.glyphs.chunk_by(|_, next| !next.starts_word);
        let longest_word = words.map(|word| width(trimmed(word))).fold(0.0, f32::max);
        shaped.widest = shaped.lines(f32::INFINITY).map(width).fold(0.0, f32::max);
        shaped.narrowest = longest_word.min(LONGEST_WHOLE_WORD).min(shaped.widest);
        if one_line {
            let ellipsis = shaped.ellipsis.insert(Vec::new());
            self.shape_paragraph(font, "…", ellipsis);
            shaped.narrowest = width(ellipsis).min(shaped.widest);
        }
        shaped
    }

    fn shape_paragraph(&mut self, wanted: FontId, text: &str, glyphs: &mut Vec<Glyph>) {
        let levels = BidiInfo::new(text, None).levels;
        let breaks: Vec<_> = unicode_linebreak::linebreaks(text).map(|(byte, _)| byte).collect();
        let (starts, letters): (Vec<_>, Vec<_>) = text
            .grapheme_indices(true)
            .filter_map(|(byte, letter)| Some((byte, letter.chars().next()?)))
            .unzip();
        let fonts = self.fonts.choose(wanted, &letters);
        let styles: Vec<_> =
            fonts.into_iter().zip(&starts).map(|(f, &at)| (f, levels[at])).collect();
        let mut done = 0;
        for run in styles.chunk_by(PartialEq::eq) {
            let (font, level) = run[0];
            let start = starts[done];
            done += run.len();
            let mut buffer = UnicodeBuffer::new();
            buffer.push_str(&text[start..starts.get(done).copied().unwrap_or(text.len())]);
            let backwards = level.is_rtl();
            buffer.set_direction(
                [Direction::LeftToRight, Direction::RightToLeft][backwards as usize],
            );
            self.fonts.with_face(font, |face| {
                let em = f32::from(face.units_per_em());
                let output = rustybuzz::shape(&rustybuzz::Face::from_face(face), &[], buffer);
                let first = glyphs.len();
                for (info, place) in output.glyph_infos().iter().zip(output.glyph_positions()) {
                    let byte = start + info.cluster as usize;
                    glyphs.push(Glyph {
                        font,
                        id: info.glyph_id as u16,
                        byte,
                        advance: place.x_advance as f32 / em,
                        offset: Vec2::new(place.x_offset as f32, -place.y_offset as f32) / em,
                        level,
                        is_space: text[byte..].starts_with(' '),
                        starts_word: byte == 0 || breaks.binary_search(&byte).is_ok(),
                    });
                }
                if backwards {
                    glyphs[first..].reverse();
                }
            });
        }
    }
}
