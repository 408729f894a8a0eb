//! The walk over a script's tables, which holds them to the limits and gives each widget its id.

mod widget;

use std::hash::BuildHasher;

use kumpu_frame::{Align, Kind, Layout, Size, Vec2, Vec3, Widget, WidgetId};
use kumpu_pack::{Problem, Version};
use kumpu_sim::{Schema, Vm};
use mlua::{Function, Lua, Table, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::panel::Handler;
use super::props::{Class, Props};
use super::{Site, Sites, Theme, id_within};
use crate::read::{Entry, Field, Read, entries};

const MAX_WIDGETS: usize = 5_000;
const MAX_DEPTH: usize = 32;
const MAX_TEXT: usize = 200_000;
/// Lists and `false` make no widget, but walking them costs time all the same.
const MAX_ITEMS: usize = 10 * MAX_WIDGETS;
const TABLES_BETWEEN_CHECKS: usize = 16;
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
    tables: usize,
    too_slow: bool,
    idle: Function,
}

/// A Lua function that does nothing.
struct Idle(Function);

pub struct Refusal {
    pub problem: Problem,
    /// Whether trying again would stall every frame.
    pub too_slow: bool,
}

/// `value` is what `ui` returned, and `id` is the root's.
pub fn build(
    vm: &Vm,
    value: Value,
    ui: &Function,
    id: WidgetId,
    context: &Context,
) -> Result<Tree, Refusal> {
    let (lua, (file, line)) = (vm.lua(), kumpu_sim::place(ui));
    let site = Site { class: Class::Stack, file, line };
    let mut built = None;
    // As a function of the VM's, so that its limit on time applies.
    let ran = lua.scope(|scope| {
        let walk = scope.create_function_mut(|lua, value| {
            let mut builder = Builder::new(lua, context)?;
            let tree = builder.screen(value, &site, id);
            built = Some(tree.map_err(|problem| Refusal { problem, too_slow: builder.too_slow }));
            Ok(())
        })?;
        Ok(vm.try_call::<()>(&walk, value))
    });
    built.unwrap_or_else(|| {
        let problem = site.problem(format!("the widgets could not be read: {ran:?}"));
        Err(Refusal { problem, too_slow: false })
    })
}

pub fn empty_root(id: WidgetId) -> Widget {
    let layout = Layout { width: Size::Fill, height: Size::Fill, ..Layout::default() };
    Widget { id, layout, ..Widget::default() }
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
        match name {
            Some(name) => id_within(self.id, (class, name)),
            None => id_within(self.id, (self.list, index, class)),
        }
    }
}

impl<'a> Builder<'a> {
    fn new(lua: &'a Lua, context: &'a Context<'a>) -> mlua::Result<Self> {
        let (tree, named, widgets, items, text, tables, too_slow) = Default::default();
        let known = lua.app_data_ref::<Idle>().map(|idle| idle.0.clone());
        let idle = known.map_or_else(|| lua.load("").into_function(), Ok)?;
        lua.set_app_data(Idle(idle.clone()));
        Ok(Self { lua, context, tree, named, widgets, items, text, tables, too_slow, idle })
    }

    fn screen(&mut self, value: Value, site: &Site, id: WidgetId) -> Result<Tree, Problem> {
        let theme = self.context.theme;
        let screen =
            Parent { site, theme, id, list: 0, depth: 0, disabled: false, is_screen: true };
        // A widget keeps its id whether it is returned alone or first in a list.
        let items = match &value {
            Value::Table(list) if Sites::of(self.lua, list).is_none() => items(list, site)?,
            _ => vec![(1, value)],
        };
        let mut root = empty_root(id);
        self.children(items, screen, &mut root.children)?;
        Ok(Tree { root, ..std::mem::take(&mut self.tree) })
    }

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
        if self.items > MAX_ITEMS {
            return Err(refuse(too_many()));
        }
        into.reserve(items.len());
        for (index, item) in items {
            if item.is_table() {
                self.mind_the_time().map_err(refuse)?;
            }
            match &item {
                Value::Nil | Value::Boolean(false) => {}
                Value::Table(table) => match Sites::of(self.lua, table) {
                    Some(site) => self.widget(table, &site, index, parent, into)?,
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
                    let key = format!("child {index}");
                    let child = Field::new(parent.site.class.name(), &key, other);
                    return child.expected("a widget, a string, a list or false").map_err(refuse);
                }
            }
            if self.widgets > MAX_WIDGETS {
                return Err(refuse(too_many()));
            }
        }
        Ok(())
    }

    /// Adds nothing when it stands on a point behind the camera.
    fn widget(
        &mut self,
        table: &Table,
        site: &Site,
        index: i64,
        parent: Parent,
        into: &mut Vec<Widget>,
    ) -> Result<(), Problem> {
        let (class, refuse) = (site.class, |message| site.problem(message));
        let mut props = Props::default();
        props.read(class, table, self.context).map_err(refuse)?;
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
            let Some(offset) = (self.context.project)(point) else { return Ok(()) };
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
        into.push(Widget { id, name: props.id, kind, layout, paint, disabled, children });
        Ok(())
    }

    /// A table that was once large is slow to walk however little it holds, so no count bounds the
    /// time. The VM's limit does, but it can stop us only while Lua runs.
    fn mind_the_time(&mut self) -> Read<()> {
        self.tables += 1;
        if self.tables.is_multiple_of(TABLES_BETWEEN_CHECKS) && self.idle.call::<()>(()).is_err() {
            self.too_slow = true;
            return Err(
                "these widgets take too long to read, and are off until the next save.".into()
            );
        }
        Ok(())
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
