//! How each kind of widget looks.

use std::ops::Range;

use kumpu_frame::{Color, Kind, Text, Vec2};

use super::canvas::{Canvas, toward};
use super::layout::{Scrolls, fraction};
use super::text::{self, Shaped};
use super::tree::{Content, Node, Tree};
use super::{Rect, pointer};

const WHITE: Color = Color([255; 4]);
const SHADE: Color = Color([0, 0, 0, 70]);
/// The height of the darker edge under a button, into which it sinks when pressed.
const LIP: f32 = 5.0;

/// What the player is doing with a control.
#[derive(Clone, Copy, Default)]
pub struct Mood {
    pub hovered: bool,
    pub pressed: bool,
    pub focused: bool,
    /// Where a stick is pushed.
    pub stick: Vec2,
    /// The byte at which an entry is being typed in.
    pub caret: Option<usize>,
}

/// Paints the whole layers that are in `range`.
pub fn paint(
    canvas: &mut Canvas,
    tree: &Tree,
    range: Range<usize>,
    scrolls: &Scrolls,
    mood: impl Fn(&Node) -> Mood,
) {
    // How far each node's children are moved by the button that they are on.
    let mut shifts = Vec::<Vec2>::with_capacity(range.len());
    for node in &tree.nodes[range.clone()] {
        if canvas.is_soaked() {
            return;
        }
        let mut shift = node.parent.map_or(Vec2::ZERO, |parent| shifts[parent - range.start]);
        // A turned image and a focus ring reach outside their widget.
        let reach = node.rect.inset(-node.rect.size().max_element() / 4.0);
        let clip = node.clip.overlap(canvas.area.window());
        if node.opacity > 0.0 && !reach.overlap(clip).is_empty() {
            canvas.clip_to(clip);
            canvas.opacity = node.opacity * if node.disabled { 0.88 } else { 1.0 };
            canvas.grey = node.disabled;
            let mood = if node.is_control() { mood(node) } else { Mood::default() };
            shift += widget(canvas, node, shift, mood);
            if node.overflow > 0.0 {
                scroll_bar(canvas, node, scrolls.get(&node.widget.id).copied().unwrap_or(0.0));
            }
        }
        shifts.push(shift);
    }
}

/// Returns how far the widget moves what is on it.
fn widget(canvas: &mut Canvas, node: &Node, shift: Vec2, mood: Mood) -> Vec2 {
    let (rect, inner) = (node.rect.moved(shift), node.inner().moved(shift));
    let paint = &node.widget.paint;
    let track = if paint.background.0[3] == 0 { SHADE } else { paint.background };
    let (mut face, mut radius) = (rect, paint.radius);
    match node.widget.kind {
        Kind::Button => face = button(canvas, node, rect, mood),
        Kind::Slider { value, min, max, color } => {
            slider(canvas, inner, unit((value - min) / (max - min)), [track, color], mood);
        }
        Kind::Toggle { on, color } => {
            radius = rect.size().y;
            canvas.fill(rect, radius, if on { color } else { track });
            let end = if on { rect.max.x - radius / 2.0 } else { rect.min.x + radius / 2.0 };
            knob(canvas, Vec2::new(end, rect.center().y), radius * 0.38, WHITE, mood);
        }
        Kind::Stick { color } => {
            radius = rect.size().min_element() / 2.0;
            face = Rect::around(rect.center(), Vec2::splat(2.0 * radius));
            canvas.fill(face, radius, track);
            let push = mood.stick * Vec2::new(1.0, -1.0) * pointer::stick_reach(rect);
            knob(canvas, rect.center() + push, radius * 0.42, color, mood);
        }
        Kind::Bar { value, color } => {
            canvas.fill(rect, radius, track);
            bar(canvas, inner, radius - node.widget.layout.padding, unit(value), color);
        }
        _ => canvas.fill(canvas.area.bleed(rect), radius, paint.background),
    }
    canvas.stroke(face, radius, paint.border, paint.border_color);
    if mood.focused {
        canvas.stroke(rect.inset(-7.0), radius + 7.0, 6.0, Color([30, 30, 50, 200]));
        canvas.stroke(rect.inset(-6.0), radius + 6.0, 4.0, WHITE);
    }
    match (&node.widget.kind, &node.content) {
        (Kind::Text(text), Content::Text(shaped)) => label(canvas, text, shaped, inner, node.clip),
        (Kind::Entry { text, .. }, Content::Text(shaped)) => {
            canvas.clip_to(inner.inset(-2.0).overlap(node.clip));
            entry(canvas, text, shaped, inner, mood.caret);
        }
        (Kind::Image { tint, angle, .. }, Content::Picture(picture)) => {
            canvas.picture(picture, inner, *angle, *tint);
        }
        (Kind::Graph { values, color }, _) => graph(canvas, inner, values, *color),
        _ => {}
    }
    face.center() - rect.center()
}

/// From 0 to 1, whatever it was.
fn unit(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// Returns the button's face.
fn button(canvas: &mut Canvas, node: &Node, rect: Rect, mood: Mood) -> Rect {
    let paint = &node.widget.paint;
    let is_solid = paint.background.0[3] == 255;
    let color = match (mood.pressed, mood.hovered) {
        (true, _) | (_, true) if paint.background.0[3] == 0 => Color([255, 255, 255, 40]),
        (true, _) => toward(paint.background, 0, 0.12),
        (_, true) => toward(paint.background, 255, 0.18),
        _ => paint.background,
    };
    let lip = LIP.min(rect.size().y / 10.0);
    let mut face = rect;
    if is_solid && !node.disabled {
        face.max.y -= lip;
        let sunk = face.moved(Vec2::Y * lip);
        if mood.pressed {
            face = sunk;
        } else {
            canvas.fill(sunk, paint.radius, toward(paint.background, 0, 0.28));
        }
    } else if mood.pressed {
        face = face.moved(Vec2::Y * lip / 2.0);
    }
    canvas.fill(face, paint.radius, color);
    face
}

fn bar(canvas: &mut Canvas, room: Rect, radius: f32, value: f32, color: Color) {
    let mut size = room.size() * Vec2::new(value, 1.0);
    // A short bar is low as well, so that it stays inside the round end of its track.
    size.y -= (2.0 * radius.min(size.y / 2.0) - size.x).max(0.0);
    let corner = Vec2::new(room.min.x, room.center().y - size.y / 2.0);
    canvas.fill(Rect::new(corner, size), radius, color);
}

fn slider(canvas: &mut Canvas, room: Rect, value: f32, [track, color]: [Color; 2], mood: Mood) {
    let (start, length) = pointer::slider_travel(room);
    let height = room.size().y;
    let center = Vec2::new(start + value * length, room.center().y);
    let mut rail = Rect::around(room.center(), Vec2::new(length + height * 0.3, height * 0.3));
    canvas.fill(rail, height, track);
    rail.max.x = center.x;
    canvas.fill(rail, height, color);
    knob(canvas, center, height * 0.4, WHITE, mood);
    canvas.disc(center, height * 0.2, color);
}

fn knob(canvas: &mut Canvas, center: Vec2, radius: f32, color: Color, mood: Mood) {
    let radius = radius * if mood.hovered || mood.pressed { 1.12 } else { 1.0 };
    canvas.disc(center + Vec2::Y, radius + 1.5, SHADE);
    canvas.disc(center, radius, color);
}

fn graph(canvas: &mut Canvas, room: Rect, values: &[f32], color: Color) {
    let last = (values.len() as f32 - 1.0).max(1.0);
    let point =
        |at: usize| room.min + room.size() * Vec2::new(at as f32 / last, 1.0 - unit(values[at]));
    for index in 1..values.len() {
        canvas.line(point(index - 1), point(index), 2.0, color);
    }
}

fn scroll_bar(canvas: &mut Canvas, list: &Node, scroll: f32) {
    let room = list.rect.size().y - 2.0 * list.widget.paint.radius.min(list.rect.size().y / 4.0);
    let length = (room * room / (room + list.overflow)).max(20.0);
    let y = list.rect.center().y + (room - length) * (scroll / list.overflow - 0.5);
    let thumb = Rect::around(Vec2::new(list.rect.max.x - 4.0, y), Vec2::new(5.0, length));
    canvas.fill(thumb, 3.0, Color([128, 128, 140, 170]));
}

fn label(canvas: &mut Canvas, text: &Text, shaped: &Shaped, room: Rect, clip: Rect) {
    let em = text.size;
    let width = room.size().x / em;
    let step = shaped.line_height * em;
    let top = room.min.y + (room.size().y - shaped.line_count(width) as f32 * step).max(0.0) / 2.0;
    for (number, line) in shaped.fitted(width).enumerate() {
        let y = top + number as f32 * step;
        if y > clip.max.y || y + step < clip.min.y {
            continue;
        }
        let spare = room.size().x - text::width(&line) * em;
        let pen = Vec2::new(room.min.x + spare * fraction(text.align), y + shaped.baseline * em);
        if text.shadow {
            let shadow = Color([0, 0, 0, text.color.0[3] / 2]);
            canvas.shadow(&line, pen + Vec2::new(0.03, 0.07) * em.max(20.0), em, shadow);
        }
        canvas.glyphs(&line, pen, em, text.color);
    }
}

/// Where the text of an entry starts. A long one slides left to keep the caret in sight.
pub fn entry_start(text: &Text, shaped: &Shaped, room: Rect, caret: usize) -> f32 {
    let spare = room.size().x - shaped.distance_to(usize::MAX) * text.size;
    let start = room.min.x + spare.max(0.0) * fraction(text.align);
    start.min(room.max.x - shaped.distance_to(caret) * text.size)
}

/// `shaped` is the hint when the entry is empty.
fn entry(canvas: &mut Canvas, text: &Text, shaped: &Shaped, room: Rect, caret: Option<usize>) {
    let em = text.size;
    let start = entry_start(text, shaped, room, caret.unwrap_or(0));
    let baseline = room.center().y + (shaped.baseline - shaped.line_height / 2.0) * em;
    let mut color = text.color;
    if text.text.is_empty() {
        color.0[3] /= 3;
    }
    if let Some(line) = shaped.lines(f32::INFINITY).next() {
        canvas.glyphs(line, Vec2::new(start, baseline), em, color);
    }
    if let Some(caret) = caret {
        let center = Vec2::new(start + shaped.distance_to(caret) * em, room.center().y);
        canvas.fill(Rect::around(center, Vec2::new(2.5, em * 1.1)), 0.0, text.color);
    }
}
