//! Shapes, glyphs and pictures as triangles for Fyrox's UI renderer. Callers speak in UI units.

mod shapes;

use std::sync::LazyLock;

use fyrox::core::algebra::{Matrix3, Vector2};
use fyrox::core::math::{self, TriangleDefinition};
use fyrox::gui::brush::Brush;
use fyrox::gui::draw::{Command, CommandTexture, RenderData, Vertex};
use fyrox::material::shader::{Shader, ShaderResource};
use fyrox::material::{Material, MaterialResource};
use fyrox::resource::texture::TextureResource;
use kumpu_frame::{Color, Vec2};

use super::patience::Patience;
use super::rect::nearest;
use super::text::fonts::Fonts;
use super::text::glyphs::{Atlas, Size};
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
    target: &'a mut RenderData,
    atlas: &'a mut Atlas,
    fonts: &'a Fonts,
    pictures: &'a mut Pictures,
    pub area: Area,
    sheet: Sheet,
    clip: Rect,
    /// In pixels, each counted every time.
    painted: f32,
    pub patience: Patience,
    /// Multiplies the opacity of all that is drawn.
    pub opacity: f32,
    /// Takes most of the colour out of all that is drawn.
    pub grey: bool,
}

impl<'a> Canvas<'a> {
    pub fn new(
        target: &'a mut RenderData,
        Supplies { atlas, pictures }: &'a mut Supplies,
        fonts: &'a Fonts,
        area: Area,
        patience: Patience,
    ) -> Self {
        atlas.make_room();
        let (sheet, clip, painted) = (Sheet::Page(0), Rect::default(), 0.0);
        let (opacity, grey) = (1.0, false);
        Self { target, atlas, fonts, pictures, area, sheet, clip, painted, patience, opacity, grey }
    }

    pub fn finish(mut self) {
        self.flush();
        self.pictures.forget_unused_textures();
    }

    /// Whether so much has been painted that nothing more is.
    pub fn is_soaked(&self) -> bool {
        self.painted > MOST_COATS * self.area.window.element_product()
    }

    /// Whether letters or pictures are left out for want of room for them.
    pub fn is_full(&self) -> bool {
        self.atlas.is_full() || self.pictures.is_full()
    }

    /// Counts a rectangle of pixels as painted.
    fn soak(&mut self, rect: Rect) {
        self.painted += rect.size().min(self.area.window).element_product();
    }

    pub fn clip_to(&mut self, clip: Rect) {
        if clip != self.clip {
            self.flush();
            self.clip = clip;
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

    fn sprites(&mut self, line: &[Glyph], mut pen: Vec2, em: f32, colors: [Color; 2]) {
        let [letters, emoji] = colors.map(|color| self.ink(color, true));
        let size = Size::new(em * self.area.scale);
        for glyph in text::left_to_right(line).iter() {
            let origin = self.area.to_pixels(pen + glyph.offset * em);
            pen.x += glyph.advance * em;

            if !self.is_soaked()
                && let Some(sprite) =
                    self.atlas.sprite(self.fonts, glyph, size, origin, &mut self.patience)
            {
                self.use_sheet(Sheet::Page(sprite.page));
                let color = if sprite.colored { emoji } else { letters };
                self.quad(sprite.rect, Vec2::X, sprite.source, color);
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
            let whole = Rect::new(Vec2::ZERO, Vec2::ONE);
            self.quad(rect, Vec2::from_angle(angle), whole, self.ink(tint, true));
        }
    }

    /// A texture that OpenGL drew, with its first row at the bottom.
    pub fn backdrop(&mut self, texture: TextureResource) {
        let window = self.area.window();
        self.clip_to(window);
        self.use_sheet(Sheet::Picture(texture));
        self.quad(
            self.snapped(window),
            Vec2::X,
            Rect { min: Vec2::Y, max: Vec2::X },
            Color([255; 4]),
        );
    }

    fn snapped(&self, rect: Rect) -> Rect {
        let snap = |point| self.area.to_pixels(point).map(|pixels| nearest(pixels) as f32);
        Rect { min: snap(rect.min), max: snap(rect.max) }
    }

    /// `turn` is the cosine and the sine of its angle.
    #[inline]
    fn quad(&mut self, rect: Rect, turn: Vec2, source: Rect, ink: Color) {
        let first = self.next_vertex();
        self.soak(rect);
        let corner = |corner: Vec2| {
            let position = rect.center() + turn.rotate((corner - 0.5) * rect.size());
            vertex(position, source.min + corner * source.size(), ink)
        };
        let corners = [corner(Vec2::ZERO), corner(Vec2::X), corner(Vec2::ONE), corner(Vec2::Y)];
        self.target.vertex_buffer.extend(corners);
        self.target.triangle_buffer.extend(halves([first, first + 1, first + 2, first + 3]));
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

    fn next_vertex(&self) -> u32 {
        self.target.vertex_buffer.len() as u32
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
        self.painted += COAT_OF_A_CALL * self.area.window.element_product();
        let texture = match &self.sheet {
            Sheet::Page(page) => self.atlas.texture(*page),
            Sheet::Picture(texture) => texture,
        };
        let texture = CommandTexture::Texture(texture.clone());
        let clip = self.snapped(self.clip);
        let size = clip.size().max(Vec2::ZERO);
        let clip_bounds = math::Rect::new(clip.min.x, clip.min.y, size.x, size.y);
        // Fyrox's own `commit` walks every triangle for bounds, which only a gradient needs.
        let start = self.target.command_buffer.last().map_or(0, |last| last.triangles.end);
        let triangles = start..self.target.triangle_buffer.len();
        if !triangles.is_empty() {
            self.target.command_buffer.push(Command {
                clip_bounds,
                bounds: clip_bounds,
                brush: Brush::default(),
                texture,
                triangles,
                material: MATERIAL.clone(),
                opacity: 1.0,
                clipping_geometry: None,
                transform: Matrix3::identity(),
            });
        }
    }
}

#[inline]
fn vertex(position: Vec2, source: Vec2, color: Color) -> Vertex {
    Vertex {
        pos: Vector2::new(position.x, position.y),
        tex_coord: Vector2::new(source.x, source.y),
        color: convert::color(color),
    }
}

#[inline]
fn halves([a, b, c, d]: [u32; 4]) -> [TriangleDefinition; 2] {
    [TriangleDefinition([a, b, c]), TriangleDefinition([a, c, d])]
}

/// A colour moved part of the way to a shade of grey, with its opacity kept.
pub fn toward(Color([red, green, blue, alpha]): Color, grey: u8, amount: f32) -> Color {
    let mix = |part: u8| (f32::from(part) * (1.0 - amount) + f32::from(grey) * amount) as u8;
    Color([mix(red), mix(green), mix(blue), alpha])
}
