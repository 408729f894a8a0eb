//! Tries a game's font out on a thread of its own. Glyphs may be made of each other, so a small
//! file can hold one that takes for ever to draw, and no reader of fonts can be told to stop.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rustybuzz::ttf_parser::{GlyphId, OutlineBuilder};

use crate::problems::guarded;

const MOST_POINTS: usize = 10_000;
/// Most fonts are done by then, and are never seen to take the place of the built-in one.
const FIRST_WAIT: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(10);
const TOO_COMPLEX: &str = "the font is damaged, or its letters are too complex. Use another.";

pub struct Trial {
    began: Instant,
    end: Receiver<bool>,
    passed: Option<bool>,
}

impl Trial {
    pub fn start(bytes: Arc<[u8]>) -> Self {
        let (began, (tell, end)) = (Instant::now(), mpsc::channel());
        std::thread::spawn(move || {
            let outcome = guarded(|| Ok(draw_all(&bytes, began + LONGEST).is_some()));
            tell.send(outcome.unwrap_or(false))
        });
        Self { began, passed: end.recv_timeout(FIRST_WAIT).ok(), end }
    }

    pub fn is_running(&mut self) -> bool {
        self.passed = self.passed.or_else(|| self.end.try_recv().ok());
        self.passed.is_none()
    }

    /// Whether it is still on one glyph, long after its time.
    pub fn is_stuck(&mut self) -> bool {
        self.is_running() && self.began.elapsed() > LONGEST
    }

    /// Whether the font may be used yet.
    pub fn has_passed(&mut self) -> Result<bool, String> {
        if self.is_running() && !self.is_stuck() {
            return Ok(false);
        }
        self.passed.filter(|&passed| passed).ok_or_else(|| TOO_COMPLEX.into())
    }
}

fn draw_all(bytes: &[u8], deadline: Instant) -> Option<()> {
    let face = rustybuzz::Face::from_slice(bytes, 0)?;
    for glyph in 0..face.number_of_glyphs() {
        face.outline_glyph(GlyphId(glyph), &mut Points(0));
        (Instant::now() < deadline).then_some(())?;
    }
    Some(())
}

struct Points(usize);

impl OutlineBuilder for Points {
    fn move_to(&mut self, _: f32, _: f32) {
        self.close();
    }

    fn line_to(&mut self, _: f32, _: f32) {
        self.close();
    }

    fn quad_to(&mut self, _: f32, _: f32, _: f32, _: f32) {
        self.close();
    }

    fn curve_to(&mut self, _: f32, _: f32, _: f32, _: f32, _: f32, _: f32) {
        self.close();
    }

    fn close(&mut self) {
        self.0 += 1;
        if self.0 > MOST_POINTS {
            std::panic::resume_unwind(Box::new(()));
        }
    }
}
