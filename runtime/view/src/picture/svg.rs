//! Reads an SVG, and works out what it costs to draw.

use kumpu_frame::Vec2;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, Group, Node, Rect, filtra_types};

const LARGEST: usize = 1 << 20;
const MOST_SHAPES: usize = 5000;
/// The corners of all outlines, and their dashes.
const MOST_POINTS: f32 = 50_000.0;
/// One that is shown larger than this many pixels is stretched.
const LONGEST_RASTER: f32 = 2048.0;
/// So is one whose shapes would paint more pixels than this, counting each every time.
const MOST_PAINTED: f32 = 64e6;
/// A step of a filter works on every pixel, so it costs as much as many shapes.
const SHAPES_IN_A_FILTER: usize = 100;
/// The largest layer that resvg makes for a group, as a multiple of the picture's area.
const LARGEST_LAYER: f32 = 25.0;

pub struct Svg {
    tree: usvg::Tree,
    /// In pixels, along its longer side.
    pub longest_raster: f32,
}

impl Svg {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > LARGEST {
            return Err("the SVG is larger than 1 MB. Simplify it, or export it as a PNG.".into());
        }
        // By default an `<image>` may name any file on this machine.
        let image_href = usvg::ImageHrefResolver {
            resolve_data: Box::new(|_, _, _, _| None),
            resolve_string: Box::new(|_, _, _| None),
        };
        let options = usvg::Options { max_depth: 64, ..Default::default() };
        let text = String::from_utf8_lossy(bytes);
        kumpu_vet::check_svg(&text)?;
        let tree = usvg::Tree::from_str(&text, &options, &usvg::Resolvers { image_href })
            .map_err(|error| format!("the SVG cannot be read: {error}."))?;
        let mut cost = Cost::default();
        let area = tree.size().width() * tree.size().height();
        // A pattern's tile is drawn whole, however large the file says that it is.
        cost.add(tree.root(), Some(area)).filter(|()| tree.patterns().is_empty()).ok_or(
            "the SVG has too many shapes, or a filter or a pattern that is too slow to draw. \
             Export it as a PNG.",
        )?;
        let longest_raster = (MOST_PAINTED / cost.coats.max(1.0)).sqrt().min(LONGEST_RASTER);
        Ok(Self { tree, longest_raster })
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.tree.size().width(), self.tree.size().height())
    }

    pub fn raster(&self, [width, height]: [u32; 2]) -> Option<Vec<u8>> {
        let mut pixmap = Pixmap::new(width, height)?;
        let scale = Vec2::new(width as f32, height as f32) / self.size();
        resvg::render(&self.tree, Transform::from_scale(scale.x, scale.y), &mut pixmap.as_mut());
        Some(pixmap.take())
    }
}

#[derive(Default)]
struct Cost {
    shapes: usize,
    points: f32,
    /// How many times over the picture is painted.
    coats: f32,
}

impl Cost {
    /// Gives nothing past a limit. `area` is the picture's, and is not known within a mask or a clip.
    fn add(&mut self, group: &Group, area: Option<f32>) -> Option<()> {
        for node in group.children() {
            let covers = |bounds: Option<Rect>| Some(bounds?.width() * bounds?.height() / area?);
            self.shapes += 1;
            match node {
                Node::Group(inner) => {
                    let layer = inner.abs_layer_bounding_box().map(|layer| layer.to_rect());
                    self.add_layer(inner, covers(layer))?;
                    self.add(inner, area)?;
                }
                Node::Path(path) => {
                    self.coats += covers(path.abs_stroke_bounding_box()).unwrap_or(1.0).min(1.0);
                    self.points += points(path);
                }
                _ => {}
            }
            let mut within =
                (self.shapes <= MOST_SHAPES && self.points <= MOST_POINTS).then_some(());
            node.subroots(|root| within = within.and_then(|()| self.add(root, None)));
            within?;
        }
        Some(())
    }

    fn add_layer(&mut self, group: &Group, covers: Option<f32>) -> Option<()> {
        if group.should_isolate() {
            self.coats += covers.unwrap_or(LARGEST_LAYER).min(LARGEST_LAYER);
        }
        for step in group.filters().iter().flat_map(|filter| filter.nodes()) {
            // The work of these grows with numbers in the file, and that of any with its region.
            use filtra_types::Primitive::{ConvolveMatrix, Morphology, Turbulence};
            let is_slow = matches!(
                step.primitive,
                ConvolveMatrix { .. } | Morphology { .. } | Turbulence { .. }
            );
            self.coats += 10.0 * covers.filter(|&covers| covers <= LARGEST_LAYER && !is_slow)?;
            self.shapes += SHAPES_IN_A_FILTER;
        }
        Some(())
    }
}

fn points(path: &usvg::Path) -> f32 {
    let corners = path.data().points();
    let dashes = path.stroke().and_then(|stroke| stroke.dasharray()).map_or(0.0, |pattern| {
        // The way back to its start may be a side too, and is no longer than the rest.
        let length: f32 = corners.windows(2).map(|ends| 2.0 * ends[0].distance(ends[1])).sum();
        length / pattern.iter().sum::<f32>() * pattern.len() as f32
    });
    corners.len() as f32 + dashes
}
