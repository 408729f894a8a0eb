//! Gives every node its rectangle.
//!
//! Widths come first, because the height of a text or an image follows from its width. Along each
//! axis sizes are summed from the leaves up, and room is shared out from the roots down.

use kumpu_frame::{Align, Kind, SHORT_SIDE, Size, Vec2, WidgetId};
use rustc_hash::FxHashMap;

use super::Rect;
use super::tree::{Content, Node, Tree};

const X: usize = 0;
const Y: usize = 1;
/// How narrow a bar, slider or entry lets itself be squeezed.
const NARROWEST: f32 = 60.0;

/// How far each list is scrolled.
pub type Scrolls = FxHashMap<WidgetId, f32>;

/// The least and the most room that something takes along one axis.
#[derive(Clone, Copy, Default)]
struct Claim {
    least: f32,
    wanted: f32,
    fills: bool,
}

/// Where something starts along one axis, and its length.
type Span = (f32, f32);

pub fn lay_out(tree: &mut Tree, screen: Vec2, scrolls: &mut Scrolls) {
    let before = std::mem::take(scrolls);
    let (screen, slots) = (Rect::new(Vec2::ZERO, screen), &mut Slots::default());
    for axis in [X, Y] {
        for index in (0..tree.nodes.len()).rev() {
            measure(tree, index, axis, slots);
        }
        for index in 0..tree.nodes.len() {
            let node = &mut tree.nodes[index];
            if node.parent.is_none() {
                (node.rect, node.clip) = (screen, screen.inset(-SHORT_SIDE));
            }
            if node.end > index + 1 {
                let id = node.widget.id;
                let scroll = before.get(&id).copied().unwrap_or(0.0);
                let scroll = arrange(tree, index, axis, scroll, slots);
                scrolls.extend((scroll > 0.0).then_some((id, scroll)));
            }
        }
    }
}

/// How far along the spare room something stands.
pub fn fraction(align: Align) -> f32 {
    match align {
        Align::Start => 0.0,
        Align::Center => 0.5,
        Align::End => 1.0,
    }
}

fn size(node: &Node, axis: usize) -> Size {
    [node.widget.layout.width, node.widget.layout.height][axis]
}

fn claim(node: &Node, axis: usize) -> Claim {
    let fills = size(node, axis) == Size::Fill;
    Claim { least: node.least[axis], wanted: node.wanted[axis], fills }
}

/// The axis along which a widget's children follow each other.
fn flow(kind: &Kind) -> Option<usize> {
    match kind {
        Kind::Row | Kind::Button => Some(X),
        Kind::Column | Kind::List => Some(Y),
        _ => None,
    }
}

/// What claims take when they lie on top of each other.
fn overlaid(claims: impl Iterator<Item = Claim>) -> Claim {
    claims.fold(Claim::default(), |all, one| Claim {
        least: all.least.max(one.least),
        wanted: all.wanted.max(one.wanted),
        fills: all.fills || one.fills,
    })
}

/// What claims take when they follow each other. Those that fill get equal shares.
fn queued(claims: &[Claim], gap: f32) -> Claim {
    let gaps = gap * claims.len().saturating_sub(1) as f32;
    let share = overlaid(claims.iter().copied().filter(|claim| claim.fills)).wanted;
    let wanted = claims.iter().map(|claim| if claim.fills { share } else { claim.wanted });
    Claim {
        least: gaps + claims.iter().map(|claim| claim.least).sum::<f32>(),
        wanted: gaps + wanted.sum::<f32>(),
        fills: false,
    }
}

/// The parts that a widget divides its room into along an axis. One list serves all widgets in turn.
#[derive(Default)]
struct Slots {
    claims: Vec<Claim>,
    /// How many children in a row go in one slot. After the last slot comes the first again.
    run: usize,
}

impl Slots {
    fn fill(&mut self, tree: &Tree, index: usize, axis: usize) {
        let mut children =
            tree.children(index).map(|child| claim(&tree.nodes[child], axis)).peekable();
        self.claims.clear();
        self.run = 1;
        match tree.nodes[index].widget.kind {
            Kind::Grid { columns } if axis == X => {
                self.claims
                    .resize(columns.max(1).into(), Claim { fills: true, ..overlaid(children) });
            }
            Kind::Grid { columns } => {
                self.run = columns.max(1).into();
                while children.peek().is_some() {
                    self.claims.push(overlaid(children.by_ref().take(self.run)));
                }
            }
            ref kind if flow(kind) == Some(axis) => self.claims.extend(children),
            _ => self.claims.push(Claim { fills: true, ..overlaid(children) }),
        }
    }

    /// Gives each claim its length as its `least`. Those that fit their content are served first,
    /// and those that fill get the rest.
    fn share(&mut self, room: f32) {
        self.level(room, |claim| if claim.fills { claim.least } else { claim.wanted });
        self.level(room, |claim| if claim.fills { f32::INFINITY } else { claim.least });
    }

    /// Raises the claims to one level that takes up `room`, but none above its `most`.
    fn level(&mut self, room: f32, most: impl Fn(&Claim) -> f32) {
        let at = |level: f32, claim: &Claim| level.min(most(claim)).max(claim.least);
        let overflows =
            |level| self.claims.iter().map(|claim| at(level, claim)).sum::<f32>() > room;
        let (mut low, mut high) = (0.0, room.max(0.0));
        if !overflows(high) {
            low = high;
        } else if !overflows(low) {
            for _ in 0..f32::MANTISSA_DIGITS {
                let middle = (low + high) / 2.0;
                if overflows(middle) { high = middle } else { low = middle }
            }
        }
        self.claims.iter_mut().for_each(|claim| claim.least = at(low, claim));
    }
}

/// What a widget takes by itself, without its children and padding.
fn own_claim(node: &Node, axis: usize) -> Claim {
    let between = |least: f32, wanted: f32| Claim { least, wanted, fills: false };
    let exactly = |length| between(length, length);
    let usual = |width: f32, height| [between(NARROWEST, width), exactly(height)][axis];
    let layout = &node.widget.layout;
    match (&node.widget.kind, &node.content) {
        (Kind::Text(text), Content::Text(shaped)) if axis == X => {
            between(shaped.narrowest * text.size, shaped.widest * text.size)
        }
        (Kind::Text(text), Content::Text(shaped)) => {
            let lines = shaped.line_count(node.inner().size().x / text.size);
            exactly(lines as f32 * shaped.line_height * text.size)
        }
        (Kind::Entry { text, .. }, Content::Text(shaped)) => {
            usual(280.0, shaped.line_height * text.size)
        }
        (_, Content::Picture(picture)) => {
            let aspect = picture.size.x / picture.size.y;
            match (axis, layout.height) {
                (X, Size::Units(height)) => exactly((height - 2.0 * layout.padding) * aspect),
                (X, _) => between(0.0, picture.size.x),
                _ => between(0.0, node.inner().size().x / aspect),
            }
        }
        (Kind::Bar { .. }, _) => usual(200.0, 24.0),
        (Kind::Slider { .. }, _) => usual(240.0, 44.0),
        (Kind::Graph { .. }, _) => usual(240.0, 80.0),
        (Kind::Toggle { .. }, _) => exactly([76.0, 44.0][axis]),
        (Kind::Stick { .. }, _) => exactly(160.0),
        _ => Claim::default(),
    }
}

fn measure(tree: &mut Tree, index: usize, axis: usize, slots: &mut Slots) {
    let node = &tree.nodes[index];
    let layout = &node.widget.layout;
    let mut content = own_claim(node, axis);
    if node.end > index + 1 {
        slots.fill(tree, index, axis);
        content = overlaid([content, queued(&slots.claims, layout.gap)].into_iter());
    }
    if axis == Y && node.widget.kind == Kind::List {
        content.least = 0.0;
    }
    let lengths = match size(node, axis) {
        Size::Units(length) => [length; 2],
        _ => [content.least, content.wanted].map(|length| length + 2.0 * layout.padding),
    };
    let lengths = lengths.map(|length| length.max(0.0) + 2.0 * layout.margin);
    let node = &mut tree.nodes[index];
    [node.least[axis], node.wanted[axis]] = lengths;
}

/// Places the children of a node along an axis. Returns how far a list can follow `scroll`.
fn arrange(tree: &mut Tree, index: usize, axis: usize, scroll: f32, slots: &mut Slots) -> f32 {
    slots.fill(tree, index, axis);
    let node = &tree.nodes[index];
    let (kind, layout, inner) = (&node.widget.kind, node.widget.layout.clone(), node.inner());
    let is_list = *kind == Kind::List;
    let gaps = layout.gap * (slots.claims.len() - 1) as f32;
    let room = inner.size()[axis];

    let overflow =
        if is_list && axis == Y { queued(&slots.claims, layout.gap).wanted - room } else { 0.0 };
    // Rounding alone must not make a list scroll.
    let overflow = if overflow > 0.5 { overflow } else { 0.0 };
    let scroll = scroll.min(overflow).max(0.0);
    let across = flow(kind) != Some(axis) && !matches!(kind, Kind::Grid { .. });
    if across {
        slots.claims[0].least = room;
    } else {
        slots.share(room + overflow - gaps);
    }

    let mut start = inner.min[axis] - scroll;
    if *kind == Kind::Button {
        start += (room - gaps - slots.claims.iter().map(|claim| claim.least).sum::<f32>()) / 2.0;
    }
    let spans = slots.claims.iter().scan(start, |next, claim| {
        let start = *next;
        *next += claim.least + layout.gap;
        Some((start, claim.least))
    });

    let align = flow(kind).map(|_| layout.align);
    let clip = if is_list { node.rect.overlap(node.clip) } else { node.clip };
    let (mut next, end) = (index + 1, node.end);
    for span in spans.flat_map(|span| std::iter::repeat_n(span, slots.run)).cycle() {
        let child = &mut tree.nodes[next];
        place(child, axis, span, align.unwrap_or(child.widget.layout.anchor[axis]));
        (child.clip, next) = (clip, child.end);
        if next == end {
            break;
        }
    }
    tree.nodes[index].overflow = overflow;
    scroll
}

fn place(node: &mut Node, axis: usize, (start, room): Span, align: Align) {
    let length = match size(node, axis) {
        Size::Fill => room,
        Size::Fit => node.wanted[axis].min(room),
        Size::Units(_) => node.wanted[axis],
    };
    let layout = &node.widget.layout;
    let start = start + (room - length) * fraction(align) + layout.margin + layout.offset[axis];
    node.rect.min[axis] = start;
    node.rect.max[axis] = start + (length - 2.0 * layout.margin).max(0.0);
}
