//! The layers of a frame as one flat list, in the order in which they are painted.

use std::rc::Rc;

use kumpu_frame::{Kind, Layer, Vec2, Widget, WidgetId};

use super::Rect;
use super::text::Shaped;
use crate::picture::Picture;

/// What a widget shows that takes a file or a font to make.
#[derive(Clone, Default)]
pub enum Content {
    #[default]
    None,
    Text(Rc<Shaped>),
    Picture(Rc<Picture>),
}

#[derive(Default)]
pub struct Node {
    /// Without its children, which follow it in the list.
    pub widget: Widget,
    pub parent: Option<usize>,
    /// The index after its last descendant.
    pub end: usize,
    pub layer: usize,
    pub opacity: f32,
    /// Whether it or one of its ancestors is disabled.
    pub disabled: bool,
    pub content: Content,
    /// The least room that it can do with and the room that it wants, margins included.
    pub least: Vec2,
    pub wanted: Vec2,
    pub rect: Rect,
    /// What the lists around it let be seen.
    pub clip: Rect,
    /// How far a list can scroll.
    pub overflow: f32,
}

impl Node {
    pub fn inner(&self) -> Rect {
        self.rect.inset(self.widget.layout.padding)
    }

    pub fn seen(&self) -> Rect {
        if self.opacity > 0.0 { self.rect.overlap(self.clip) } else { Rect::default() }
    }

    /// Whether it is of a kind that a player can work.
    pub fn is_control(&self) -> bool {
        use Kind::{Button, Entry, Slider, Stick, Toggle};
        matches!(
            self.widget.kind,
            Button | Slider { .. } | Toggle { .. } | Entry { .. } | Stick { .. }
        )
    }
}

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// The root of the topmost modal layer. No node before it gets input.
    pub modal: Option<usize>,
    /// Where the layers of a game end, and those of the shell begin.
    pub shell: usize,
}

impl Tree {
    pub fn new(layers: Vec<Layer>, capacity: usize) -> Self {
        let mut tree = Self { nodes: Vec::with_capacity(capacity), ..Self::default() };
        let nodes = &mut tree.nodes;
        for (index, layer) in layers.into_iter().enumerate() {
            tree.modal = if layer.modal { Some(nodes.len()) } else { tree.modal };
            let mut waiting = vec![(layer.root, None::<usize>)];
            while let Some((mut widget, parent)) = waiting.pop() {
                let children = std::mem::take(&mut widget.children);
                waiting.extend(children.into_iter().rev().map(|child| (child, Some(nodes.len()))));
                let above = parent.map(|parent| &nodes[parent]);
                let opacity = (1.0 - widget.paint.fade).clamp(0.0, 1.0);
                nodes.push(Node {
                    opacity: opacity * above.map_or(1.0, |node| node.opacity),
                    disabled: widget.disabled || above.is_some_and(|node| node.disabled),
                    end: nodes.len() + 1,
                    layer: index,
                    widget,
                    parent,
                    ..Node::default()
                });
            }
            tree.shell = if layer.of_game { nodes.len() } else { tree.shell };
        }
        for index in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[index].parent {
                nodes[parent].end = nodes[parent].end.max(nodes[index].end);
            }
        }
        tree
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let same = |(a, b): (&Node, &Node)| a.parent == b.parent && a.widget == b.widget;
        (self.modal, self.shell) == (other.modal, other.shell)
            && self.nodes.len() == other.nodes.len()
            && self.nodes.iter().zip(&other.nodes).all(same)
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        let within = move |child: usize| (child < self.nodes[index].end).then_some(child);
        std::iter::successors(within(index + 1), move |&child| within(self.nodes[child].end))
    }

    /// The node itself, and then its ancestors.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent)
    }

    /// The nodes that are not under a modal layer.
    pub fn reachable(&self) -> std::ops::Range<usize> {
        self.modal.unwrap_or(0)..self.nodes.len()
    }

    /// Finds a widget that still takes input.
    pub fn live(&self, id: WidgetId) -> Option<usize> {
        let index = self.reachable().find(|&index| self.nodes[index].widget.id == id)?;
        (!self.nodes[index].disabled).then_some(index)
    }

    /// The topmost control, list or opaque panel at `point`.
    fn solid_at(&self, point: Vec2) -> Option<usize> {
        self.reachable().rev().find(|&index| {
            let node = &self.nodes[index];
            let opaque = f32::from(node.widget.paint.background.0[3]) * node.opacity >= 128.0;
            node.seen().contains(point) && (opaque || node.is_control() || node.overflow > 0.0)
        })
    }

    pub fn control_at(&self, point: Vec2) -> Option<usize> {
        self.lineage(self.solid_at(point)?).find(|&index| self.nodes[index].is_control())
    }

    /// The innermost list at `point` that has more than it can show.
    pub fn list_at(&self, point: Vec2) -> Option<usize> {
        let scrolls = |node: &Node| node.overflow > 0.0 && !node.disabled;
        self.lineage(self.solid_at(point)?).find(|&index| scrolls(&self.nodes[index]))
    }
}
