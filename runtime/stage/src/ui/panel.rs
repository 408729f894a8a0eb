//! One layer of UI from frame to frame: its last good tree, and what the player holds in it.

use std::sync::Arc;

use kumpu_frame::{Action, Event, Layer, Vec2, WidgetId};
use kumpu_pack::{Version, suggest};
use kumpu_sim::Vm;
use mlua::{Function, IntoLuaMulti, Value};
use rustc_hash::FxHashMap;

use super::build::{Refusal, Tree, build, empty_root};
use super::props::{Class, Props};
use super::{Context, GAME_ROOT};
use crate::read::{Field, Read};

/// What an enabled widget does.
pub struct Handler {
    id: WidgetId,
    press: Option<Function>,
    change: Option<Function>,
    /// Where the steps of a slider start, and how long they are.
    steps: Option<(f64, f64)>,
    keys: Vec<&'static str>,
    input: Option<Arc<str>>,
    pulse: bool,
    value: Value,
}

/// What a button or a stick gives to the match in this frame.
pub enum Feed {
    Button { input: Arc<str>, value: Value },
    Stick { input: Option<Arc<str>>, tilt: Vec2 },
}

/// Whether a frame's events worked any widget, and whether they pressed a button.
#[derive(Default)]
pub struct Acted {
    pub any: bool,
    pub pressed: bool,
}

impl Handler {
    pub fn read(
        id: WidgetId,
        class: Class,
        props: &mut Props,
        context: &Context,
    ) -> Read<Option<Self>> {
        use Class::*;
        if !matches!(class, Button | Slider | Toggle | Entry | Stick) {
            return Ok(None);
        }
        let field = Field::new(class.name(), "input", &props.input);
        let input = field.optional(Field::name)?;
        let pulse = input.as_deref().map(|name| is_pulse(field, name, context)).transpose()?;
        Ok(Some(Self {
            id,
            press: props.press.take(),
            change: props.change.take(),
            steps: props.step.map(|step| (as_written(props.min), as_written(step))),
            keys: std::mem::take(&mut props.keys),
            input,
            pulse: pulse.unwrap_or(false),
            value: if props.value.is_nil() { Value::Boolean(true) } else { props.value.clone() },
        }))
    }

    fn round(&self, value: f32) -> f64 {
        let Some((start, step)) = self.steps else { return as_written(value) };
        as_written((start + ((f64::from(value) - start) / step).round() * step) as f32)
    }
}

/// Widens 0.1 to 0.1, where a cast gives 0.10000000149.
fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

fn is_pulse(field: Field, name: &str, context: &Context) -> Read<bool> {
    let schema = context.schema.ok_or_else(|| field.because("only a view can feed an input."))?;
    let inputs = schema.input.fields();
    schema.input.field(name).map(|at| inputs[at].ty.pulse).ok_or_else(|| {
        let hint = suggest(name, inputs.iter().map(|input| &*input.name));
        field.because(&format!("rules.input declares no '{name}'.{hint}"))
    })
}

#[derive(Default)]
struct Grip {
    down: bool,
    /// It went down in this frame, and counts even if it is up again.
    fresh: bool,
    tilt: Vec2,
}

pub struct Panel {
    tree: Tree,
    grips: FxHashMap<WidgetId, Grip>,
    /// Whether its script ran out of time.
    off: bool,
}

impl Panel {
    /// `root` is [`GAME_ROOT`], or one of the three ids after it.
    pub fn new(root: WidgetId) -> Self {
        let root = empty_root(root);
        Self { tree: Tree { root, ..Tree::default() }, grips: FxHashMap::default(), off: false }
    }

    pub fn is_modal(&self) -> bool {
        self.tree.modal
    }

    /// For a new script. What the player holds stays held.
    pub fn clear(&mut self) {
        self.tree = Tree { root: empty_root(self.tree.root.id), ..Tree::default() };
        self.off = false;
    }

    /// Calls `ui` and takes the tree that it returns. After an error the last tree stays.
    pub fn build(&mut self, vm: &Vm, ui: &Function, args: impl IntoLuaMulti, context: &Context) {
        if self.off {
            return;
        }
        let Some(value) = vm.call(ui, args) else { return };
        match build(vm, value, ui, self.tree.root.id, context) {
            Ok(tree) => self.tree = tree,
            Err(Refusal { problem, too_slow }) => {
                self.off = too_slow;
                vm.report(problem);
            }
        }
    }

    pub fn layer(&self, files: &Arc<Version>) -> Layer {
        let Tree { root, modal, .. } = &self.tree;
        let of_game = root.id == GAME_ROOT;
        Layer { files: files.clone(), root: root.clone(), modal: *modal, of_game }
    }

    /// Runs the handlers of one frame's events.
    pub fn act(&mut self, vm: &Vm, events: &[Event]) -> Acted {
        let Self { tree: Tree { handlers, .. }, grips, .. } = self;
        grips.retain(|id, grip| {
            grip.fresh = false;
            (grip.down || grip.tilt != Vec2::ZERO) && handlers.iter().any(|it| it.id == *id)
        });
        let Acted { mut any, mut pressed } = Acted::default();
        for event in events {
            match event {
                Event::Blur => grips.clear(),
                Event::Widget { id, action } => {
                    if let Some(handler) = handlers.iter().find(|handler| handler.id == *id) {
                        any = true;
                        pressed |= *action == Action::Press;
                        run(vm, handler, action, grips.entry(*id).or_default());
                    }
                }
                Event::Button { name, down } => {
                    let has_key = |handler: &&Handler| handler.keys.contains(&&**name);
                    let Some(handler) = handlers.iter().rfind(has_key) else { continue };
                    let grip = grips.entry(handler.id).or_default();
                    if *down && !grip.down {
                        (any, pressed) = (true, true);
                        run(vm, handler, &Action::Press, grip);
                    }
                    run(vm, handler, &Action::Hold(*down), grip);
                }
                _ => {}
            }
        }
        Acted { any, pressed }
    }

    pub fn feeds(&self) -> impl Iterator<Item = Feed> {
        self.tree.handlers.iter().filter_map(|handler| {
            let grip = self.grips.get(&handler.id)?;
            let input = handler.input.clone();
            if grip.tilt != Vec2::ZERO {
                return Some(Feed::Stick { input, tilt: grip.tilt });
            }
            let feeds = grip.fresh || grip.down && !handler.pulse;
            Some(Feed::Button { input: input.filter(|_| feeds)?, value: handler.value.clone() })
        })
    }
}

fn run(vm: &Vm, handler: &Handler, action: &Action, grip: &mut Grip) {
    fn call(vm: &Vm, function: &Option<Function>, args: impl IntoLuaMulti) {
        if let Some(function) = function {
            vm.call::<()>(function, args);
        }
    }
    match action {
        Action::Hold(down) => {
            grip.fresh |= *down && !grip.down;
            grip.down = *down;
        }
        Action::Stick(tilt) => grip.tilt = tilt.clamp_length_max(1.0),
        Action::Press => call(vm, &handler.press, ()),
        Action::Slide(value) => call(vm, &handler.change, handler.round(*value)),
        Action::Toggle(on) => call(vm, &handler.change, *on),
        Action::Edit(text) => call(vm, &handler.change, text.as_str()),
    }
}
