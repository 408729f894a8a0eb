//! Lays out the layers of a frame, gives them the player's input, and paints them.
//!
//! Fyrox's own widgets know one pointer, one script and no SVG, so only its UI renderer is used.

mod area;
mod canvas;
mod entry;
mod focus;
mod layout;
mod paint;
mod patience;
mod pointer;
mod rect;
mod render;
mod report;
mod text;
mod tree;

use std::sync::Arc;

use fyrox::resource::texture::TextureResource;
use kumpu_frame::{Action, Event, Input, Kind, Layer, Vec2, WidgetId};
use kumpu_pack::Version;
use rustc_hash::FxHashSet;

use crate::problems::Problems;
pub use area::{Area, Insets};
use canvas::Supplies;
pub use rect::Rect;
pub use report::Shown;
use tree::Tree;

/// The UI of one window. It needs no graphics context.
#[derive(Default)]
pub struct Ui {
    area: Area,
    tree: Tree,
    /// The files of each layer.
    files: Vec<Arc<Version>>,
    scrolls: layout::Scrolls,
    backdrop: Option<TextureResource>,
    needs_paint: bool,

    typesetter: text::Typesetter,
    /// The shell's, and a game's.
    supplies: [Supplies; 2],
    /// Whether some of a game's text or pictures have yet to be made.
    is_unfinished: bool,
    problems: Problems,

    mouse: Option<Vec2>,
    hovered: Option<WidgetId>,
    grips: Vec<pointer::Grip>,
    focus: Option<WidgetId>,
    /// The key that holds the focused control down.
    key_grip: Option<(Arc<str>, WidgetId)>,
    /// Keys whose press the UI took, so that it takes their release too.
    taken_keys: FxHashSet<Arc<str>>,
    shift: bool,
    stick_pushed: bool,
    draft: Option<entry::Draft>,
    /// How many times typing has begun.
    drafts: u64,
    /// The widgets that were told that they are held, and what they hear when that ends.
    holds: Vec<(WidgetId, Action)>,
    events: Vec<Event>,
}

impl Ui {
    pub fn new(pixels: [u32; 2]) -> Self {
        let mut ui = Self::default();
        ui.resize(pixels, Insets::default());
        ui
    }

    pub fn resize(&mut self, pixels: [u32; 2], insets: Insets) {
        self.area = Area::new(pixels, insets);
        self.lay_out();
    }

    pub fn area(&self) -> Area {
        self.area
    }

    /// Takes the layers of a new frame. If they are as before, comparing them is all the work.
    pub fn show(&mut self, layers: Vec<Layer>) {
        let files: Vec<_> = layers.iter().map(|layer| layer.files.clone()).collect();
        let mut tree = Tree::new(layers, self.tree.nodes.len());
        self.draft = self.draft.take().and_then(|draft| draft.carry_into(&mut tree));
        let same_files =
            files.iter().map(|new| new.hash()).eq(self.files.iter().map(|old| old.hash()));
        if self.typesetter.fonts.finish_search() {
            self.typesetter.shaped.clear();
        } else if same_files && !self.is_unfinished && tree.is_same(&self.tree) {
            return;
        }
        let was_modal = self.tree.modal.is_some();
        (self.tree, self.files) = (tree, files);
        self.load_content();
        self.lay_out();

        self.release(|ui, id| ui.tree.live(id).is_none());
        if let Some((_, id)) = self.key_grip.take_if(|(_, id)| self.tree.live(*id).is_none()) {
            self.let_go(id);
        }
        if self.focus.take_if(|id| self.tree.live(*id).is_none()).is_some()
            && was_modal
            && self.tree.modal.is_some()
        {
            // Whoever came to this screen with keys or a pad goes on with them.
            self.step_focus(true);
        }
    }

    /// Takes what a device did, in UI units. The left mouse button comes as pointer 0 alone.
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Pointer { id, phase, position } => self.pointer(id, phase, position),
            Event::Hover(position) => self.hover(position),
            Event::Wheel(clicks) => self.wheel(clicks),
            Event::Button { name, down } => {
                self.shift = if &*name == "shift" { down } else { self.shift };
                self.button(name, down);
            }
            Event::Stick { right, value } => self.stick(right, value),
            Event::Blur => {
                self.release(|_, _| true);
                if let Some((_, id)) = self.key_grip.take() {
                    self.let_go(id);
                }
                self.taken_keys.clear();
                (self.shift, self.needs_paint) = (false, true);
                self.events.push(Event::Blur);
            }
            other => self.events.push(other),
        }
    }

    /// The mouse left the window, or was captured.
    pub fn lose_mouse(&mut self) {
        self.mouse = None;
        self.find_hovered();
    }

    /// All that happened since the last call, however short it was.
    pub fn take_input(&mut self) -> Input {
        Input { screen: self.area.screen, events: std::mem::take(&mut self.events) }
    }

    /// Whether it should be given another frame soon, even if the program is at rest.
    pub fn is_busy(&self) -> bool {
        !self.events.is_empty() || self.is_unfinished || self.typesetter.fonts.is_searching()
    }

    /// Whether it looks different from when it was last painted.
    pub fn needs_paint(&self) -> bool {
        self.needs_paint
    }

    /// Whether the mouse is over something that can be worked.
    pub fn is_hovering(&self) -> bool {
        self.hovered.is_some()
    }

    /// A rendered picture to stretch behind all layers.
    pub(crate) fn set_backdrop(&mut self, backdrop: Option<TextureResource>) {
        self.needs_paint |= backdrop != self.backdrop;
        self.backdrop = backdrop;
    }

    /// Whether the shell has a menu over the game.
    pub(crate) fn is_in_menu(&self) -> bool {
        self.tree.modal.is_some_and(|root| root >= self.tree.shell)
    }

    fn lay_out(&mut self) {
        layout::lay_out(&mut self.tree, self.area.screen, &mut self.scrolls);
        self.find_hovered();
        self.needs_paint = true;
    }

    fn scroll(&mut self, list: WidgetId, by: f32) {
        *self.scrolls.entry(list).or_default() += by;
        self.lay_out();
    }

    fn act(&mut self, id: WidgetId, action: Action) {
        let ending = match action {
            Action::Hold(true) => Some(Action::Hold(false)),
            Action::Stick(_) => Some(Action::Stick(Vec2::ZERO)),
            _ => None,
        };
        if self.holds.iter().all(|(held, _)| *held != id) {
            self.holds.extend(ending.map(|ending| (id, ending)));
        }
        self.events.push(Event::Widget { id, action });
    }

    /// Ends the hold on a button or a stick, even if the widget has gone since.
    fn let_go(&mut self, id: WidgetId) {
        let ended = self.holds.extract_if(.., |(held, _)| *held == id);
        self.events.extend(ended.map(|(id, action)| Event::Widget { id, action }));
    }

    /// Does what a tap on a control does.
    fn activate(&mut self, index: usize, tap: Option<Vec2>) {
        let widget = &mut self.tree.nodes[index].widget;
        let action = match &mut widget.kind {
            Kind::Button => Action::Press,
            // The tree is changed too, so that two taps in one frame undo each other.
            Kind::Toggle { on, .. } => {
                *on = !*on;
                Action::Toggle(*on)
            }
            _ => return self.start_typing(index, tap),
        };
        let id = widget.id;
        self.act(id, action);
    }

    fn slide(&mut self, index: usize, to: f32) {
        let widget = &mut self.tree.nodes[index].widget;
        if let Kind::Slider { value, .. } = &mut widget.kind
            && std::mem::replace(value, to) != to
        {
            let id = widget.id;
            self.act(id, Action::Slide(to));
        }
    }
}
