//! `kumpu.ui`: from the tables that a script returns to a tree of widgets, and back to its handlers.
//!
//! A constructor only gives its table a metatable that stands for where it was called. All checking
//! happens in one walk afterwards, so the tree stays in Lua's own limited memory and may be changed
//! until it is returned.

mod build;
mod find;
mod panel;
mod props;
mod theme;

use std::ffi::c_void;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

pub use build::{Context, centre_on};
pub use find::{press, texts, type_in};
use kumpu_frame::WidgetId;
use kumpu_pack::Problem;
use kumpu_sim::{Module, Options};
use mlua::{Function, Lua, Table, Value};
pub use panel::{Feed, Panel};
pub use props::list;
use props::{CLASSES, Class};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use theme::Theme;

use crate::read::{Field, raise};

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
#[derive(PartialEq, Eq, Hash)]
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

struct Sites {
    /// The metatable of each site.
    stamps: Table,
    places: FxHashMap<Rc<Site>, usize>,
    by_address: FxHashMap<*const c_void, Rc<Site>>,
}

impl Sites {
    fn stamp(&mut self, lua: &Lua, site: Site) -> mlua::Result<Table> {
        if let Some(place) = self.places.get(&site) {
            return self.stamps.raw_get(*place);
        }
        let (site, stamp) = (Rc::new(site), lua.create_table()?);
        stamp.set_readonly(true);
        self.stamps.raw_push(&stamp)?;
        self.places.insert(site.clone(), self.stamps.raw_len());
        self.by_address.insert(stamp.to_pointer(), site);
        Ok(stamp)
    }

    /// Where a table was made a widget, or nothing for a plain list.
    fn of(lua: &Lua, table: &Table) -> Option<Rc<Site>> {
        let address = table.metatable()?.to_pointer();
        lua.app_data_ref::<Self>()?.by_address.get(&address).cloned()
    }
}

/// Adds the module `kumpu.ui`.
pub fn with_ui(options: &Options) -> Options {
    let mut options = options.clone();
    options.modules.push(Module { name: "kumpu.ui".into(), open: Arc::new(open) });
    options
}

fn open(lua: &Lua) -> mlua::Result<Value> {
    let (places, by_address) = Default::default();
    lua.set_app_data(Sites { stamps: lua.create_table()?, places, by_address });
    let make: Function =
        lua.load(include_str!("ui/constructor.lua")).set_name("=kumpu.ui").call(())?;
    let module = lua.create_table()?;
    for class in CLASSES {
        let stamp = lua.create_function(move |lua, props| stamp(lua, class, &props))?;
        let parts = (kumpu_sim::debug_info(lua)?, stamp, class.has_content());
        module.raw_set(class.short_name(), make.call::<Function>(parts)?)?;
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

fn stamp(lua: &Lua, class: Class, props: &Value) -> mlua::Result<()> {
    let is_free = |table: &&Table| {
        !table.is_readonly() && (table.metatable().is_none() || Sites::of(lua, table).is_some())
    };
    let Some(table) = props.as_table().filter(is_free) else {
        let props = Field::new(class.name(), "props", props);
        return raise(props.expected("a new table with no metatable"));
    };
    let (file, line) = kumpu_sim::caller(lua);
    let mut sites = lua.app_data_mut::<Sites>().expect("it was set with the module");
    table.set_metatable(Some(sites.stamp(lua, Site { class, file, line })?))
}
