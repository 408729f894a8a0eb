//! `kumpu.ui`: from the tables that a script returns to a tree of widgets, and back to its handlers.
//!
//! A constructor only stamps its table with where it was called. All checking happens in one walk
//! afterwards, so the tree stays in Lua's own limited memory and may be changed until it is returned.

mod build;
mod find;
mod panel;
mod props;
mod theme;

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

pub use build::{Context, centre_on};
pub use find::{press, texts, type_in};
use kumpu_frame::WidgetId;
use kumpu_pack::Problem;
use kumpu_sim::{Module, Options};
use mlua::{Lua, Table, Value};
pub use panel::{Feed, Panel};
pub use props::list;
use props::{CLASSES, Class};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use theme::Theme;

use crate::read::{Field, raise};

/// The key under which a widget's table holds the number of its [`Site`]. No child is put there.
const STAMP: i64 = -1_000_000_000;

/// The root of a game's own layer. The shell's layers follow it.
pub const GAME_ROOT: WidgetId = WidgetId(0);
/// The lowest bits of an id number its layer. A script can steer the hash in the rest, and must not
/// be able to give a widget the id of the shell's way out.
const LAYER_BITS: u64 = 0b11;

/// The id of something within `parent`, in the same layer.
pub fn id_within(parent: WidgetId, name: impl Hash) -> WidgetId {
    WidgetId(FxBuildHasher.hash_one((parent, name)) & !LAYER_BITS | parent.0 & LAYER_BITS)
}

/// A call of a constructor in a script.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    class: Class,
    file: String,
    line: Option<u32>,
}

impl Site {
    fn problem(&self, message: String) -> Problem {
        Problem { file: self.file.clone(), line: self.line, message }
    }
}

#[derive(Default)]
struct Sites {
    list: Vec<Rc<Site>>,
    numbers: FxHashMap<Site, usize>,
}

impl Sites {
    fn number(&mut self, site: Site) -> usize {
        *self.numbers.entry(site).or_insert_with_key(|site| {
            self.list.push(Rc::new(site.clone()));
            self.list.len() - 1
        })
    }

    /// Where a table was made a widget, or nothing for a plain list.
    fn of(lua: &Lua, table: &Table) -> Option<Rc<Site>> {
        let number = table.raw_get::<Value>(STAMP).ok()?.as_usize()?;
        lua.app_data_ref::<Self>()?.list.get(number).cloned()
    }
}

/// Adds the module `kumpu.ui`.
pub fn with_ui(options: &Options) -> Options {
    let mut options = options.clone();
    options.modules.push(Module { name: "kumpu.ui".into(), open: Arc::new(open) });
    options
}

fn open(lua: &Lua) -> mlua::Result<Value> {
    lua.set_app_data(Sites::default());
    let module = lua.create_table()?;
    for class in CLASSES {
        let construct = lua.create_function(move |lua, props| stamp(lua, class, props))?;
        module.raw_set(class.short_name(), construct)?;
    }
    let missing = lua.create_function(|_, (_, key): (Value, String)| {
        raise::<()>(
            Field::new("kumpu.ui", &key, &Value::Nil).unknown(CLASSES.map(Class::short_name)),
        )
    })?;
    module.set_metatable(Some(lua.create_table_from([("__index", missing)])?))?;
    module.set_readonly(true);
    Ok(Value::Table(module))
}

fn stamp(lua: &Lua, class: Class, props: Value) -> mlua::Result<Table> {
    let table = match props {
        Value::Table(table) if !table.is_readonly() => table,
        Value::String(_) | Value::Integer(_) | Value::Number(_) if class.has_content() => {
            lua.create_sequence_from([props])?
        }
        _ => return raise(Field::new(class.name(), "props", &props).expected("a new table")),
    };
    let (file, line) = kumpu_sim::caller(lua);
    let site = Site { class, file, line };
    table.raw_set(STAMP, lua.app_data_mut::<Sites>().map(|mut sites| sites.number(site)))?;
    Ok(table)
}
