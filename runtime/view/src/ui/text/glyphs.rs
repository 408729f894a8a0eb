//! Glyphs, drawn at the size at which they are shown and packed into a few textures.

use etagere::{BucketedAtlasAllocator, size2};
use fyrox::resource::texture::TextureResource;
use kumpu_frame::Vec2;
use resvg::tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, Transform};
use rustc_hash::FxHashMap;
use rustybuzz::ttf_parser::{Face, GlyphId, OutlineBuilder};

use super::Glyph;
use super::fonts::{FontId, Fonts};
use crate::picture;
use crate::ui::Rect;
use crate::ui::patience::Patience;
use crate::ui::rect::nearest;

const PAGE: u32 = 1024;
const MOST_PAGES: usize = 16;
/// Blank glyphs take no room on a page, but are remembered all the same.
const MOST_SPRITES: usize = 1 << 18;
/// Larger text is stretched.
const LARGEST_EM: f32 = 640.0;
/// Small glyphs are drawn at this many places within a pixel, which keeps their spacing even.
const PLACES: i32 = 4;

/// Where a glyph is on the screen, in pixels, and where in the atlas.
#[derive(Clone, Copy)]
pub struct Sprite {
    pub rect: Rect,
    pub page: usize,
    pub source: Rect,
    /// An emoji keeps its own colours.
    pub colored: bool,
}

/// How letters are drawn that are to be shown at some size.
#[derive(Clone, Copy)]
pub struct Size {
    /// Of a pixel, in an em.
    quarters: u32,
    stretch: f32,
    is_small: bool,
}

impl Size {
    /// For an em of this many pixels.
    pub fn new(em: f32) -> Self {
        // Large sizes come in steps, so that a text that grows is not drawn anew in every frame.
        let drawn = if em < 96.0 { em } else { ((em.log2() * 8.0).ceil() / 8.0).exp2() };
        let quarters = nearest(drawn.min(LARGEST_EM) * 4.0).max(1) as f32;
        let stretch = if em < 96.0 { 1.0 } else { em * 4.0 / quarters };
        Self { quarters: quarters as u32, stretch, is_small: em < 40.0 }
    }
}

/// The font, the glyph, its size in quarters of a pixel, and its place within a pixel.
type Key = (FontId, u16, u32, u8);

struct Raster {
    rect: Rect,
    pixels: Vec<u8>,
    colored: bool,
}

struct Page {
    texture: TextureResource,
    space: BucketedAtlasAllocator,
    white: Vec2,
}

pub struct Atlas {
    pages: Vec<Page>,
    sprites: FxHashMap<Key, Option<Sprite>>,
}

impl Default for Atlas {
    fn default() -> Self {
        Self { pages: vec![Page::new()], sprites: FxHashMap::default() }
    }
}

impl Atlas {
    pub fn texture(&self, page: usize) -> &TextureResource {
        &self.pages[page].texture
    }

    /// A point that is plain white on every page, so that shapes and text share a draw call.
    pub fn white(&self) -> Vec2 {
        self.pages[0].white
    }

    pub fn is_full(&self) -> bool {
        self.pages.len() == MOST_PAGES
    }

    /// Starts over when sizes that are no longer shown may have taken most of the room.
    pub fn make_room(&mut self) {
        if self.pages.len() > MOST_PAGES / 2 || self.sprites.len() > MOST_SPRITES {
            *self = Self::default();
        }
    }

    /// The sprite of `glyph`, with its origin at `pen`.
    #[inline]
    pub fn sprite(
        &mut self,
        fonts: &Fonts,
        glyph: &Glyph,
        size: Size,
        pen: Vec2,
        patience: &mut Patience,
    ) -> Option<Sprite> {
        let x = if size.is_small {
            nearest(pen.x * PLACES as f32)
        } else {
            nearest(pen.x).saturating_mul(PLACES)
        };
        let pixel = Vec2::new(x.div_euclid(PLACES) as f32, nearest(pen.y) as f32);
        let key = (glyph.font, glyph.id, size.quarters, x.rem_euclid(PLACES) as u8);
        let sprite = match self.sprites.get(&key) {
            Some(known) => *known,
            None => self.draw(fonts, key, patience),
        }?;
        let rect =
            Rect { min: sprite.rect.min * size.stretch, max: sprite.rect.max * size.stretch };
        Some(Sprite { rect: rect.moved(pixel), ..sprite })
    }

    #[cold]
    fn draw(&mut self, fonts: &Fonts, key: Key, patience: &mut Patience) -> Option<Sprite> {
        (!self.is_full() && patience.lasts()).then_some(())?;
        let (font, glyph, quarters, place) = key;
        let (em, shift) = (quarters as f32 / 4.0, f32::from(place) / PLACES as f32);
        let raster = fonts.with_face(font, |face| raster(&face, GlyphId(glyph), em, shift));
        let sprite = raster.flatten().and_then(|raster| self.add(raster));
        *self.sprites.entry(key).or_insert(sprite)
    }

    fn add(&mut self, Raster { rect, pixels, colored }: Raster) -> Option<Sprite> {
        let mut corner = self.pages.last_mut()?.add(rect.size(), &pixels);
        if corner.is_none() {
            self.pages.push(Page::new());
            corner = self.pages.last_mut()?.add(rect.size(), &pixels);
        }
        let source = Rect::new(corner? / PAGE as f32, rect.size() / PAGE as f32);
        Some(Sprite { rect, page: self.pages.len() - 1, source, colored })
    }
}

impl Page {
    fn new() -> Self {
        let mut page = Self {
            texture: picture::texture([PAGE; 2], vec![0; (PAGE * PAGE * 4) as usize]),
            space: BucketedAtlasAllocator::new(size2(PAGE as i32, PAGE as i32)),
            white: Vec2::ZERO,
        };
        let corner = page.add(Vec2::splat(4.0), &[255; 64]).expect("a new page has room");
        page.white = (corner + 2.0) / PAGE as f32;
        page
    }

    fn add(&mut self, size: Vec2, pixels: &[u8]) -> Option<Vec2> {
        // The spare pixel keeps a stretched glyph from showing its neighbour's edge.
        let corner =
            self.space.allocate(size2(size.x as i32 + 1, size.y as i32 + 1))?.rectangle.min;
        let mut texture = self.texture.data_ref();
        let mut texture = texture.modify();
        let rows = texture.data_mut().chunks_mut(PAGE as usize * 4).skip(corner.y as usize);
        for (row, line) in rows.zip(pixels.chunks(size.x as usize * 4)) {
            row[corner.x as usize * 4..][..line.len()].copy_from_slice(line);
        }
        Some(Vec2::new(corner.x as f32, corner.y as f32))
    }
}

fn raster(face: &Face, glyph: GlyphId, em: f32, shift: f32) -> Option<Raster> {
    let fitting = |rect: Rect| {
        let size = rect.size();
        (size.min_element() >= 1.0 && size.max_element() < PAGE as f32 - 8.0)
            .then(|| size.as_uvec2().to_array())
    };
    if let Some(image) = face.glyph_raster_image(glyph, u16::MAX)
        && let Ok(bitmap) = picture::decode(image.data)
    {
        let scale = em / f32::from(image.pixels_per_em);
        let size = Vec2::new(bitmap.width() as f32, bitmap.height() as f32);
        let corner = Vec2::new(image.x.into(), -f32::from(image.y) - size.y);
        let rect = Rect::new((corner * scale).round(), (size * scale).round());
        return Some(Raster {
            rect,
            pixels: picture::resized(&bitmap, fitting(rect)?),
            colored: true,
        });
    }
    let mut outline = Outline(PathBuilder::new());
    face.outline_glyph(glyph, &mut outline)?;
    let scale = em / f32::from(face.units_per_em());
    let path = outline.0.finish()?;
    let path = path.transform(Transform::from_row(scale, 0.0, 0.0, -scale, shift, 0.0))?;
    let bounds = path.bounds();
    let rect = Rect {
        min: Vec2::new(bounds.left(), bounds.top()).floor() - 1.0,
        max: Vec2::new(bounds.right(), bounds.bottom()).ceil() + 1.0,
    };
    let [width, height] = fitting(rect)?;
    let mut pixmap = Pixmap::new(width, height)?;
    let mut paint = Paint::default();
    paint.set_color_rgba8(255, 255, 255, 255);
    let to_corner = Transform::from_translate(-rect.min.x, -rect.min.y);
    pixmap.fill_path(&path, &paint, FillRule::Winding, to_corner, None);
    Some(Raster { rect, pixels: pixmap.take(), colored: false })
}

struct Outline(PathBuilder);

impl OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
