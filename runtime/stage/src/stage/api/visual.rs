//! What `game:visual` returns.

use std::rc::Rc;

use kumpu_sim::EntityId;
use mlua::{
    AnyUserData, IntoLua, Lua, LuaString, MetaMethod, Table, UserData, UserDataMethods, Value,
};

use super::{Args, no_field, object_method};
use crate::read::{Field, raise, vector};
use crate::stage::look::{self, Visual};
use crate::stage::set::Set;

const KEYS: [&str; 2] = ["offset", "roll"];

struct Handle {
    set: Rc<Set>,
    entity: EntityId,
}

/// One for each entity that Lua still has, because making one costs more than all that it does.
pub struct Handles(Table);

impl Handles {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let by_entity = lua.create_table()?;
        by_entity.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
        Ok(Self(by_entity))
    }

    pub(super) fn get(&self, lua: &Lua, set: &Rc<Set>, args: Args) -> mlua::Result<AnyUserData> {
        let entity = args.get(0, "entity");
        if let Some(handle) = self.0.raw_get(entity.value)? {
            return Ok(handle);
        }
        let handle = Handle { set: set.clone(), entity: raise(entity.get())? };
        let handle = lua.create_userdata(handle)?;
        self.0.raw_set(entity.value, &handle)?;
        Ok(handle)
    }
}

impl Handle {
    /// For an entity that is gone, what is written is checked and then forgotten.
    fn with<R>(&self, work: impl FnOnce(&mut Visual) -> R) -> R {
        match self.set.locate(self.entity) {
            Some((key, _)) => work(self.set.visuals.borrow_mut().entry(key).or_default()),
            None => work(&mut Visual::default()),
        }
    }
}

impl UserData for Handle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        object_method(methods, "visual:roll", |this: &Self, args| {
            let radius = args.get(0, "radius").within(1e-3..=1e6)?;
            if let Some((key, position)) = this.set.locate(this.entity) {
                this.set.visuals.borrow_mut().entry(key).or_default().roll(position, radius);
            }
            Ok(())
        });
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: LuaString| {
            let key = key.to_str()?;
            let value = this.with(|visual| match &*key {
                "offset" => Some(visual.offset.map(vector).into_lua(lua)),
                key => visual.look.get(lua, key),
            });
            value.unwrap_or_else(|| no_field("visual", &key, &[&KEYS[..], &look::KEYS].concat()))
        });
        methods.add_meta_method(
            MetaMethod::NewIndex,
            |_, this, (key, value): (LuaString, Value)| {
                let key = key.to_str()?;
                let field = Field::new("visual", &key, &value);
                raise(this.with(|visual| match field.key {
                    "offset" => field.optional(Field::vector).map(|offset| visual.offset = offset),
                    _ => visual.look.set(field, &this.set.files(), &KEYS[..1]),
                }))
            },
        );
    }
}
