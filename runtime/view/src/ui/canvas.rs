//! Shapes, glyphs and pictures as triangles for Fyrox's UI renderer. Callers speak in UI units.

use std::f32::consts::FRAC_PI_2;
use std::sync::LazyLock;

use fyrox::core::algebra::Vector2;
use fyrox::core::math;
use fyrox::gui::brush::Brush;
use fyrox::gui::draw::{CommandTexture, Draw, DrawingContext, Vertex};
use fyrox::material::shader::{Shader, ShaderResource};
use fyrox::material::{Material, MaterialResource};
use fyrox::resource::texture::TextureResource;
use kumpu_frame::{Color, Vec2};

use super::patience::Patience;
use super::text::fonts::Fonts;
use super::text::glyphs::Atlas;
use super::text::{self, Glyph};
use super::{Area, Rect};
use crate::convert;
use crate::picture::{Picture, Pictures};

static MATERIAL: LazyLock<MaterialResource> = LazyLock::new(|| {
    let shader = Shader::from_string(include_str!("ui.shader")).expect("the UI shader parses");
    MaterialResource::new_embedded(Material::from_shader(ShaderResource::new_embedded(shader)))
});

/// How many times over a layer may paint the window. A draw call counts as a little of it.
pub const MOST_COATS: f32 = 100.0;
const COAT_OF_A_CALL: f32 = MOST_COATS / 20_000.0;

/// What is kept from one painting to the next. A game has its own, and so cannot fill the shell's.
#[derive(Default)]
pub struct Supplies {
    pub atlas: Atlas,
    pub pictures: Pictures,
}

/// What the triangles of one draw call are cut from.
#[derive(PartialEq)]
enum Sheet {
    Page(usize),
    Picture(TextureResource),
}

pub struct Canvas<'a> {
    target: &'a mut DrawingContext,
    atlas: &'a mut Atlas,
    fonts: &'a Fonts,
    pictures: &'a mut Pictures,
    pub area: Area,
    sheet: Sheet,
    clip: Rect,
    coats: f32,
    pub patience: Patience,
    /// Multiplies the opacity of all that is drawn.
    pub opacity: f32,
    /// Takes most of the colour out of all that is drawn.
    pub grey: bool,
}

impl<'a> Canvas<'a> {
    pub fn new(
        target: &'a mut DrawingContext,
        Supplies { atlas, pictures }: &'a mut Supplies,
        fonts: &'a Fonts,
        area: Area,
        patience: Patience,
    ) -> Self {
        atlas.make_room();
        let (sheet, clip, coats) = (Sheet::Page(0), Rect::default(), 0.0);
        let (opacity, grey) = (1.0, false);
        Self { target, atlas, fonts, pictures, area, sheet, clip, coats, patience, opacity, grey }
    }

    pub fn finish(mut self) {
        self.flush();
        self.pictures.forget_unused_textures();
    }

    /// Whether so much has been painted that nothing more is.
    pub fn is_soaked(&self) -> bool {
        self.coats > MOST_COATS
    }

    /// Whether letters or pictures are left out for want of room for them.
    pub fn is_full(&self) -> bool {
        self.atlas.is_full() || self.pictures.is_full()
    }

    /// Counts a rectangle of pixels as painted.
    fn soak(&mut self, rect: Rect) {
        let window = self.area.window;
        self.coats += (rect.size().min(window) / window).element_product();
    }

    pub fn clip_to(&mut self, clip: Rect) {
        if clip != self.clip {
            self.flush();
            self.clip = clip;
        }
    }

    pub fn fill(&mut self, rect: Rect, radius: f32, color: Color) {
        if let Some(points) = self.loops(rect, radius, color, &[(0.5, true), (-0.5, false)]) {
            for point in points.start + 2..points.end {
                self.target.push_triangle(points.start, point - 1, point);
            }
        }
    }

    /// A border that lies inside `rect`.
    pub fn stroke(&mut self, rect: Rect, radius: f32, width: f32, color: Color) {
        if width > 0.0 {
            let width = (width * self.area.scale).round().max(1.0);
            let loops = [(width + 0.5, false), (width - 0.5, true), (0.5, true), (-0.5, false)];
            self.loops(rect, radius, color, &loops);
        }
    }

    pub fn disc(&mut self, center: Vec2, radius: f32, color: Color) {
        self.fill(Rect::around(center, Vec2::splat(2.0 * radius)), radius, color);
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        self.use_atlas();
        let side = (to - from).normalize_or_zero().perp();
        let half = (width * self.area.scale / 2.0).max(0.5);
        let first = self.target.last_vertex_index();
        self.soak(Rect::new(
            Vec2::ZERO,
            Vec2::new(from.distance(to) * self.area.scale, half * 2.0),
        ));
        for (away, solid) in
            [(-half - 0.5, false), (0.5 - half, true), (half - 0.5, true), (half + 0.5, false)]
        {
            for end in [from, to] {
                self.vertex(
                    self.area.to_pixels(end) + side * away,
                    self.atlas.white(),
                    self.ink(color, solid),
                );
            }
        }
        for strip in [first, first + 2, first + 4] {
            self.join([strip, strip + 1, strip + 3, strip + 2]);
        }
    }

    /// A line of text whose baseline starts at `pen`.
    pub fn glyphs(&mut self, line: &[Glyph], pen: Vec2, em: f32, color: Color) {
        self.sprites(line, pen, em, [color, Color([255, 255, 255, color.0[3]])]);
    }

    /// The same in one colour, emoji too.
    pub fn shadow(&mut self, line: &[Glyph], pen: Vec2, em: f32, color: Color) {
        self.sprites(line, pen, em, [color; 2]);
    }

    fn sprites(&mut self, line: &[Glyph], mut pen: Vec2, em: f32, [letters, emoji]: [Color; 2]) {
        for glyph in text::left_to_right(line) {
            let origin = self.area.to_pixels(pen + glyph.offset * em);
            pen.x += glyph.advance * em;
            let size = em * self.area.scale;
            if !self.is_soaked()
                && let Some(sprite) =
                    self.atlas.sprite(self.fonts, glyph, size, origin, &mut self.patience)
            {
                self.use_sheet(Sheet::Page(sprite.page));
                let color = if sprite.colored { emoji } else { letters };
                self.quad(sprite.rect, 0.0, sprite.source, color);
            }
        }
    }

    /// As large as fits in `room`, in the middle of it.
    pub fn picture(&mut self, picture: &Picture, room: Rect, angle: f32, tint: Color) {
        let size =
            (picture.size * (room.size() / picture.size).min_element() * self.area.scale).round();
        if (self.pictures.has_texture(picture, size) || self.patience.lasts())
            && let Some(texture) = self.pictures.texture(picture, size)
        {
            self.use_sheet(Sheet::Picture(texture));
            let rect = Rect::new((self.area.to_pixels(room.center()) - size / 2.0).round(), size);
            self.quad(rect, angle, Rect::new(Vec2::ZERO, Vec2::ONE), tint);
        }
    }

    /// A texture that OpenGL drew, with its first row at the bottom.
    pub fn backdrop(&mut self, texture: TextureResource) {
        let window = self.area.window();
        self.clip_to(window);
        self.use_sheet(Sheet::Picture(texture));
        self.quad(self.snapped(window), 0.0, Rect { min: Vec2::Y, max: Vec2::X }, Color([255; 4]));
    }

    fn snapped(&self, rect: Rect) -> Rect {
        Rect {
            min: self.area.to_pixels(rect.min).round(),
            max: self.area.to_pixels(rect.max).round(),
        }
    }

    /// Joins outlines of a rounded rectangle, each some pixels inside its edge and either solid or
    /// clear. Fading from one to the next is what smooths the edge. Returns the first outline.
    fn loops(
        &mut self,
        rect: Rect,
        radius: f32,
        color: Color,
        loops: &[(f32, bool)],
    ) -> Option<std::ops::Range<u32>> {
        let rect = self.snapped(rect);
        if rect.is_empty() || color.0[3] == 0 {
            return None;
        }
        self.use_atlas();
        self.soak(rect);
        let radius = (radius * self.area.scale).min(rect.size().min_element() / 2.0).max(0.0);
        let steps = (radius.sqrt() * 1.5).ceil().clamp(1.0, 32.0) as u32;
        let (first, count) = (self.target.last_vertex_index(), 4 * (steps + 1));
        let turn = Vec2::from_angle(FRAC_PI_2 / steps as f32);
        for &(inset, solid) in loops {
            let ink = self.ink(color, solid);
            let radius = if radius > 0.0 { (radius - inset).max(0.0) } else { 0.0 };
            let centers = rect.inset(inset + radius);
            for start in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
                let center = centers.center() + (start + start.perp()) * centers.size() / 2.0;
                let mut spoke = start * radius;
                for _ in 0..=steps {
                    self.vertex(center + spoke, self.atlas.white(), ink);
                    spoke = turn.rotate(spoke);
                }
            }
        }
        for inner in (0..loops.len() as u32 - 1).map(|number| first + number * count) {
            for point in 0..count {
                let (a, b) = (inner + point, inner + (point + 1) % count);
                self.join([a, b, b + count, a + count]);
            }
        }
        Some(first..first + count)
    }

    fn quad(&mut self, rect: Rect, angle: f32, source: Rect, color: Color) {
        let (first, ink) = (self.target.last_vertex_index(), self.ink(color, true));
        self.soak(rect);
        let turn = Vec2::from_angle(angle);
        for corner in [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y] {
            let position = rect.center() + turn.rotate((corner - 0.5) * rect.size());
            self.vertex(position, source.min + corner * source.size(), ink);
        }
        self.join([first, first + 1, first + 2, first + 3]);
    }

    fn ink(&self, Color([red, green, blue, alpha]): Color, solid: bool) -> Color {
        let alpha = if solid { (f32::from(alpha) * self.opacity) as u8 } else { 0 };
        let color = Color([red, green, blue, alpha]);
        if !self.grey {
            return color;
        }
        let light = 0.3 * f32::from(red) + 0.6 * f32::from(green) + 0.1 * f32::from(blue);
        toward(color, light as u8, 0.75)
    }

    fn vertex(&mut self, position: Vec2, source: Vec2, color: Color) {
        self.target.push_vertex_raw(Vertex {
            pos: Vector2::new(position.x, position.y),
            tex_coord: Vector2::new(source.x, source.y),
            color: convert::color(color),
        });
    }

    fn join(&mut self, [a, b, c, d]: [u32; 4]) {
        self.target.push_triangle(a, b, c);
        self.target.push_triangle(a, c, d);
    }

    fn use_atlas(&mut self) {
        if matches!(self.sheet, Sheet::Picture(_)) {
            self.use_sheet(Sheet::Page(0));
        }
    }

    fn use_sheet(&mut self, sheet: Sheet) {
        if sheet != self.sheet {
            self.flush();
            self.sheet = sheet;
        }
    }

    fn flush(&mut self) {
        self.coats += COAT_OF_A_CALL;
        let texture = match &self.sheet {
            Sheet::Page(page) => self.atlas.texture(*page),
            Sheet::Picture(texture) => texture,
        };
        let texture = CommandTexture::Texture(texture.clone());
        let clip = self.snapped(self.clip);
        let size = clip.size().max(Vec2::ZERO);
        let clip = math::Rect::new(clip.min.x, clip.min.y, size.x, size.y);
        self.target.commit(clip, Brush::default(), texture, &MATERIAL, None);
    }
}

/// A colour moved part of the way to a shade of grey, with its opacity kept.
pub fn toward(Color([red, green, blue, alpha]): Color, grey: u8, amount: f32) -> Color {
    let mix = |part: u8| (f32::from(part) * (1.0 - amount) + f32::from(grey) * amount) as u8;
    Color([mix(red), mix(green), mix(blue), alpha])
}
