//! Reads of the fields of an entity that seldom change.

use super::Bridge;
use super::stack::Stack;
use crate::{Entity, State, Value, color_to_text};

type Push = fn(Stack, &Bridge, &State, &Entity);

/// `id` and `alive` come first. They alone are not nil for an entity that is gone.
pub const TRAITS: [(&str, Push); 15] = [
    ("id", |stack, _, _, it| stack.push_number(it.id.0)),
    ("alive", |stack, _, _, it| stack.push_boolean(it.alive)),
    ("grounded", |stack, _, _, it| stack.push_boolean(it.grounded)),
    ("visible", |stack, _, _, it| stack.push_boolean(it.traits.visible)),
    ("scale", |stack, _, _, it| stack.push_vector(it.traits.scale)),
    ("name", |stack, _, _, it| stack.push_text(&it.traits.name)),
    ("tag", |stack, _, _, it| stack.push_text(&it.traits.tag)),
    ("label", |stack, _, _, it| text(stack, it.traits.label.as_deref())),
    ("model", |stack, _, _, it| text(stack, it.traits.model.as_deref())),
    ("animation", |stack, _, _, it| text(stack, it.traits.animation.as_deref())),
    ("color", |stack, _, _, it| text(stack, it.traits.color.map(color_to_text).as_deref())),
    ("mass", |stack, _, _, it| {
        stack.push_number(it.solid.as_ref().map_or(0.0, |solid| solid.mass.mass()));
    }),
    ("owner", |stack, bridge, _, it| {
        bridge.push_player(stack, it.traits.owner.unwrap_or_default())
    }),
    ("parent", |stack, bridge, state, it| {
        let parent = it.traits.parent.map_or(Value::Nil, Value::Entity);
        bridge.push(stack, state, None, &parent, false);
    }),
    ("children", |stack, bridge, state, it| {
        stack.new_table(0, 0);
        bridge.list_entities(stack, 0, state.entities.children(it.id));
    }),
];

fn text(stack: Stack, text: Option<&str>) {
    text.map_or_else(|| stack.push_nil(), |text| stack.push_text(text));
}

impl Bridge {
    /// Pushes the field that is at `at` in [`TRAITS`].
    pub(super) fn push_trait(&self, stack: Stack, handle: &super::entity::Handle, at: usize) {
        self.read(|state| match (handle.entity(state), at) {
            (Some(entity), _) => TRAITS[at].1(stack, self, state, entity),
            (None, 0) => stack.push_number(handle.id.0),
            (None, 1) => stack.push_boolean(false),
            (None, _) => stack.push_nil(),
        });
    }
}
