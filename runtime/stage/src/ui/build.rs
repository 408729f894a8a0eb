//! The walk over a script's tables, which holds them to the limits and gives each widget its id.

mod widget;

use std::hash::BuildHasher;

use kumpu_frame::{Align, Kind, Layout, Size, Vec2, Vec3, Widget, WidgetId};
use kumpu_pack::{Problem, Version};
use kumpu_sim::Schema;
use mlua::{Lua, Table, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::panel::Handler;
use super::props::{Class, Props};
use super::{Site, Sites, Theme};
use crate::read::{Entry, Field, Read, describe, entries};

const MAX_WIDGETS: usize = 5_000;
const MAX_DEPTH: usize = 32;
const MAX_TEXT: usize = 200_000;
/// Lists and `false` make no widget, but walking them costs time all the same.
const MAX_ITEMS: usize = 10 * MAX_WIDGETS;
const EDGE_MARGIN: f32 = 16.0;

/// What a tree is built against.
pub struct Context<'a> {
    pub files: &'a Version,
    pub theme: &'a Theme,
    /// Nothing where there is no match whose inputs a widget could feed.
    pub schema: Option<&'a Schema>,
    /// From a point of the world to its offset from the centre of the screen.
    pub project: &'a dyn Fn(Vec3) -> Option<Vec2>,
}

#[derive(Default)]
pub struct Tree {
    pub root: Widget,
    pub modal: bool,
    /// In the order in which they are drawn.
    pub handlers: Vec<Handler>,
}

/// What a widget takes from those around it.
#[derive(Clone, Copy)]
struct Parent<'a> {
    site: &'a Site,
    theme: &'a Theme,
    id: WidgetId,
    /// Tells the lists within one widget apart.
    list: u64,
    depth: usize,
    disabled: bool,
    is_screen: bool,
}

struct Builder<'a> {
    lua: &'a Lua,
    context: &'a Context<'a>,
    tree: Tree,
    named: FxHashSet<WidgetId>,
    widgets: usize,
    items: usize,
    text: usize,
}

/// `place` is that of the function that returned `value`, and `id` is the root's.
pub fn build(
    lua: &Lua,
    value: Value,
    (file, line): (String, Option<u32>),
    id: WidgetId,
    context: &Context,
) -> Result<Tree, Problem> {
    let (tree, named) = Default::default();
    let mut builder = Builder { lua, context, tree, named, widgets: 0, items: 0, text: 0 };
    let site = &Site { class: Class::Stack, file, line };
    let theme = context.theme;
    let screen = Parent { site, theme, id, list: 0, depth: 0, disabled: false, is_screen: true };
    // A widget keeps its id whether it is returned alone or first in a list.
    let items = match &value {
        Value::Table(list) if Sites::of(lua, list).is_none() => items(list, site)?,
        _ => vec![(1, value)],
    };
    let mut children = Vec::new();
    builder.children(items, screen, &mut children)?;
    let layout = Layout { width: Size::Fill, height: Size::Fill, ..Layout::default() };
    Ok(Tree { root: Widget { id, layout, children, ..Widget::default() }, ..builder.tree })
}

pub fn centre_on(layout: &mut Layout, offset: Vec2) {
    layout.anchor = [Align::Center; 2];
    layout.offset += offset;
}

pub fn gather(items: &mut Vec<(i64, Value)>, index: i64, value: Value) -> Read<()> {
    if items.len() == MAX_ITEMS {
        return Err(too_many());
    }
    items.push((index, value));
    Ok(())
}

fn too_many() -> String {
    format!("the screen has over {MAX_WIDGETS} widgets. Show a part of a long list at a time.")
}

fn items(list: &Table, site: &Site) -> Result<Vec<(i64, Value)>, Problem> {
    let mut items = Vec::new();
    let read = entries(list, "a list of children", |entry| match entry {
        Entry::Item(index, value) => gather(&mut items, index, value),
        Entry::Named(field) => Err(format!(
            "a child is a plain table with '{}' in it. Pass it to a widget, such as ui.row.",
            crate::read::shorten(field.key)
        )),
    });
    read.map_err(|message| site.problem(message))?;
    items.sort_unstable_by_key(|(index, _)| *index);
    Ok(items)
}

impl Parent<'_> {
    fn child(&self, class: Class, index: i64, name: Option<&str>) -> WidgetId {
        WidgetId(match name {
            Some(name) => FxBuildHasher.hash_one((self.id, class, name)),
            None => FxBuildHasher.hash_one((self.id, self.list, index, class)),
        })
    }
}

impl Builder<'_> {
    fn children(
        &mut self,
        items: Vec<(i64, Value)>,
        parent: Parent,
        into: &mut Vec<Widget>,
    ) -> Result<(), Problem> {
        let refuse = |message| parent.site.problem(message);
        if parent.depth == MAX_DEPTH && !items.is_empty() {
            return Err(refuse(format!("widgets and lists are nested over {MAX_DEPTH} deep.")));
        }
        self.items += items.len();
        into.reserve(items.len());
        for (index, item) in items {
            match &item {
                Value::Nil | Value::Boolean(false) => {}
                Value::Table(table) => match Sites::of(self.lua, table) {
                    Some(site) => into.extend(self.widget(table, &site, index, parent)?),
                    None => {
                        let list = FxBuildHasher.hash_one((parent.list, index));
                        let inner = Parent { list, depth: parent.depth + 1, ..parent };
                        self.children(self::items(table, parent.site)?, inner, into)?;
                    }
                },
                Value::String(_) | Value::Integer(_) | Value::Number(_) => {
                    let text = Field::new(parent.site.class.name(), "text", &item);
                    let text = parent.theme.text(self.text(text).map_err(refuse)?, Align::Center);
                    let id = parent.child(Class::Text, index, None);
                    into.push(Widget { id, kind: Kind::Text(text), ..Widget::default() });
                    self.widgets += 1;
                }
                other => {
                    let came = describe(other);
                    let expected = "a widget, text, a list or false";
                    return Err(refuse(format!(
                        "child {index} must be {expected}, but it is {came}."
                    )));
                }
            }
            if self.widgets > MAX_WIDGETS || self.items > MAX_ITEMS {
                return Err(refuse(too_many()));
            }
        }
        Ok(())
    }

    /// Nothing when it stands on a point behind the camera.
    fn widget(
        &mut self,
        table: &Table,
        site: &Site,
        index: i64,
        parent: Parent,
    ) -> Result<Option<Widget>, Problem> {
        let (class, refuse) = (site.class, |message| site.problem(message));
        let mut props = Props::read(class, table, self.context).map_err(refuse)?;
        let id = parent.child(class, index, props.id.as_deref());
        if let Some(name) = props.id.as_ref().filter(|_| !self.named.insert(id)) {
            return Err(refuse(format!("{}: a sibling has the id '{name}' too.", class.name())));
        }
        self.widgets += 1;
        let theme = widget::theme(class, &props, parent.theme, self.context).map_err(refuse)?;
        let kind = self.kind(class, &props, &theme).map_err(refuse)?;
        let mut layout = widget::layout(class, &props, &theme);
        if parent.is_screen && props.anchor.is_some() {
            layout.margin = props.margin.unwrap_or(EDGE_MARGIN);
        }
        if let Some(point) = props.at {
            let Some(offset) = (self.context.project)(point) else { return Ok(None) };
            centre_on(&mut layout, offset);
        }
        let disabled = parent.disabled || props.disabled;
        let handler = Handler::read(id, class, &mut props, self.context).map_err(refuse)?;
        self.tree.handlers.extend(handler.filter(|_| !disabled));
        self.tree.modal |= props.modal;

        let paint = widget::paint(class, &props, &theme);
        let mut children = Vec::new();
        if class.has_children() {
            let depth = parent.depth + 1;
            let this =
                Parent { site, theme: &theme, id, list: 0, depth, disabled, is_screen: false };
            self.children(props.items, this, &mut children)?;
        }
        Ok(Some(Widget { id, name: props.id, kind, layout, paint, disabled, children }))
    }

    fn text(&mut self, field: Field) -> Read<String> {
        let text = field.text(MAX_TEXT)?;
        self.spend_text(text.len())?;
        Ok(text)
    }

    fn spend_text(&mut self, bytes: usize) -> Read<()> {
        self.text += bytes;
        if self.text > MAX_TEXT {
            return Err(format!("the screen has over {MAX_TEXT} bytes of text and graphs."));
        }
        Ok(())
    }
}
