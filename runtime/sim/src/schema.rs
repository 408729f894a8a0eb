//! Declared types. One description drives checking, reloading, hiding and JSON.

mod chat;
mod conform;
mod declare;
mod migrate;
mod share;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use chat::check_line;
pub use chat::{Chat, Say};
pub(crate) use conform::{Bad, Range, too_large};
pub(crate) use declare::{
    Hooks, PLAYER_BUILT_INS, declare_behaviour, declare_record, declare_rules, kumpu_module,
};
pub(crate) use migrate::Attic;
pub use share::Viewer;

use crate::Value;

/// All that `rules.lua` declares.
#[derive(Debug)]
pub struct Schema {
    pub state: Type,
    pub player: Type,
    pub input: Type,
    pub rpcs: BTreeMap<Arc<str>, Rpc>,
    pub chat: Option<Chat>,
}

#[derive(Debug)]
pub struct Rpc {
    pub args: Vec<Type>,
    /// Calls a second from one player.
    pub rate: f64,
}

/// All that a behaviour script declares.
#[derive(Debug)]
pub struct Behaviour {
    pub path: Arc<str>,
    pub props: Type,
    pub state: Type,
    pub predicted: bool,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: Kind,
    pub default: Value,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    pub to: Audience,
    pub pulse: bool,
    /// Whether it or any part of it is hidden from someone, rounded, or a reference.
    pub(crate) hides: bool,
    pub(crate) rounds: bool,
    pub(crate) refers: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Number,
    Text,
    Boolean,
    Vector,
    Color,
    Prefab,
    Entity,
    Player,
    Enum(Arc<[Arc<str>]>),
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Record(Arc<Record>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    All,
    Owner,
    Team,
    Host,
}

#[derive(Debug)]
pub struct Record {
    /// What scripts call it, and where they declare it: `player` and `rules.player`.
    pub(crate) label: String,
    pub(crate) home: Option<String>,
    /// Sorted by name, so that every peer finds the same order.
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Field {
    pub name: Arc<str>,
    pub ty: Type,
}

impl Type {
    /// The fields of a record, and none for any other type.
    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            Kind::Record(record) => &record.fields,
            _ => &[],
        }
    }

    pub fn field(&self, name: &str) -> Option<usize> {
        self.fields().binary_search_by(|field| (*field.name).cmp(name)).ok()
    }

    /// The types directly inside it.
    fn parts(&self) -> Vec<&Type> {
        match &self.kind {
            Kind::List(of) => vec![of],
            Kind::Map(key, of) => vec![key, of],
            _ => self.fields().iter().map(|field| &field.ty).collect(),
        }
    }

    fn any(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.any(test))
    }

    /// Builds a value of the same shape from what `convert` makes of each part.
    fn rebuild(&self, value: &Value, mut convert: impl FnMut(&Type, &Value) -> Value) -> Value {
        match (&self.kind, value) {
            (Kind::List(of), Value::List(items)) => {
                let items = items.iter().map(|item| convert(of, item));
                Value::List(Arc::new(items.filter(|item| *item != Value::Nil).collect()))
            }
            (Kind::Map(key, of), Value::Map(entries)) => {
                let entries = entries.iter().map(|(k, v)| (convert(key, k), convert(of, v)));
                Value::map(entries.filter(|(k, v)| *k != Value::Nil && *v != Value::Nil).collect())
            }
            (Kind::Record(record), Value::Record(values)) => {
                let fields = record.fields.iter().zip(values.iter());
                Value::Record(Arc::new(fields.map(|(f, value)| convert(&f.ty, value)).collect()))
            }
            _ => value.clone(),
        }
    }

    /// The value less its references to what is gone, if it has any.
    pub(crate) fn pruned(&self, value: &Value, exists: &impl Fn(&Value) -> bool) -> Option<Value> {
        self.refers.then_some(())?;
        let mut has_gone = false;
        value.walk(&mut |part| has_gone |= *part != Value::Nil && !exists(part));
        has_gone.then(|| match value {
            Value::Entity(_) | Value::Player(_) => Value::Nil,
            _ => self.rebuild(value, |ty, it| ty.pruned(it, exists).unwrap_or_else(|| it.clone())),
        })
    }
}

impl Record {
    pub(crate) fn no_field(&self, name: &str) -> String {
        let hint = kumpu_pack::suggest(name, self.fields.iter().map(|field| &*field.name));
        let home = self.home.as_ref().map(|home| format!(" Fields are declared in {home}."));
        format!("{} has no field '{name}'.{hint}{}", self.label, home.unwrap_or_default())
    }
}

impl Schema {
    /// The arguments as the RPC's handler takes them, or why the call breaks its declaration.
    pub fn check_call(&self, name: &str, args: &[Value]) -> Result<Vec<Value>, String> {
        let Some(rpc) = self.rpcs.get(name) else {
            let hint = kumpu_pack::suggest(name, self.rpcs.keys().map(|name| &**name));
            return Err(format!("there is no RPC '{name}'.{hint} RPCs are declared in rules.rpc."));
        };
        if args.len() > rpc.args.len() {
            let (declared, given) = (rpc.args.len(), args.len());
            return Err(format!("RPC '{name}': expected {declared} arguments, got {given}"));
        }
        let check = |(at, ty): (usize, &Type)| {
            ty.conform(args.get(at).unwrap_or(&Value::Nil), Range::Refuse)
                .map_err(|bad| bad.describe(&format!("argument {} of RPC '{name}'", at + 1)))
        };
        rpc.args.iter().enumerate().map(check).collect()
    }
}
