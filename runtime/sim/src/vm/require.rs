//! `require`, over a version's scripts and nothing else.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::{Hash, Problem, Version};
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Value};
use rustc_hash::FxHashMap;

use super::bytecode::with_stops;
use super::{Module, Options, compiler, fail, problem};
use crate::api::args::arg;
use crate::schema::kumpu_module;

/// Bytes of bytecode that a thread remembers.
const MAX_COMPILED: usize = 16 << 20;

/// Joins of strings that the compiler may work out in one script. Each can cost it 12 kB.
const MAX_FOLDED: usize = 8_192;

/// By the hash of their source.
type Bytecodes = FxHashMap<Hash, Rc<[u8]>>;

thread_local! {
    /// A reload changes a file or two, and each bot has a VM of its own, so most scripts have
    /// been compiled before.
    static COMPILED: RefCell<(Bytecodes, usize)> = RefCell::default();
}

struct Scripts {
    version: Arc<Version>,
    modules: Vec<Module>,
    /// By path or module name. A script that is still running has no value yet.
    loaded: RefCell<FxHashMap<String, Option<Value>>>,
}

pub(super) fn install(
    lua: &Lua,
    version: &Arc<Version>,
    options: &Options,
) -> mlua::Result<Function> {
    let mut modules = options.modules.clone();
    let open = Arc::new(|lua: &Lua| kumpu_module(lua).map(Value::Table));
    modules.push(Module { name: "kumpu".into(), open });
    lua.set_app_data(Rc::new(Scripts {
        version: version.clone(),
        modules,
        loaded: RefCell::default(),
    }));
    lua.create_function(|lua, name: Value| {
        let name: Arc<str> = arg(name, "require")?;
        let scripts = scripts(lua);
        match scripts.modules.iter().find(|module| module.name == *name) {
            Some(module) => scripts.once(&name, || (module.open)(lua)),
            None if name.starts_with("kumpu.") => {
                fail(format!("require: this script cannot use '{name}'"))
            }
            None => run(lua, &resolve(&scripts.version, &name).or_else(fail)?),
        }
    })
}

fn scripts(lua: &Lua) -> Rc<Scripts> {
    lua.app_data_ref::<Rc<Scripts>>().expect("every VM has scripts").clone()
}

/// The path of the script that is named `lib.maths`, `lib/maths` or `scripts/lib/maths.lua`.
pub(crate) fn resolve(version: &Version, name: &str) -> Result<String, String> {
    let stem = name.trim_start_matches("./");
    let stem = match stem.strip_suffix(".lua") {
        Some(stem) => stem.to_owned(),
        None => stem.replace('.', "/"),
    };
    let path = format!("scripts/{}.lua", stem.strip_prefix("scripts/").unwrap_or(&stem));
    version.need(&path).map(|_| path.clone())
}

/// Runs a script, unless it has run before, and gives what it returned.
pub(crate) fn run(lua: &Lua, path: &str) -> mlua::Result<Value> {
    let scripts = scripts(lua);
    scripts.once(path, || {
        let bytecode = compile(&scripts.version, path).map_err(mlua::Error::external)?;
        // Only our own compiler made this. Luau does not verify bytecode, so no file may be any.
        lua.load(&*bytecode).set_name(format!("={path}")).set_mode(ChunkMode::Binary).call(())
    })
}

pub(crate) fn compile(version: &Version, path: &str) -> Result<Rc<[u8]>, Problem> {
    let file = version.need(path).map_err(|cause| Problem::new(path, cause))?;
    if let Some(bytecode) = COMPILED.with_borrow(|(compiled, _)| compiled.get(&file.hash).cloned())
    {
        return Ok(bytecode);
    }
    let joins =
        file.bytes.windows(2).filter(|pair| matches!(pair, [b'.', b'.'] | [b'`', _])).count();
    let compiler =
        if joins > MAX_FOLDED { compiler().set_optimization_level(0) } else { compiler() };
    let bytecode: Rc<[u8]> = match compiler.compile(&*file.bytes) {
        Ok(bytecode) => with_stops(&bytecode).map_err(|cause| Problem::new(path, cause))?.into(),
        Err(mlua::Error::SyntaxError { message, .. }) => {
            let placed =
                mlua::Error::runtime(format!("{path}:{}", message.trim_start_matches(':')));
            return Err(problem(&placed, (path.into(), None)));
        }
        Err(other) => return Err(problem(&other, (path.into(), None))),
    };
    COMPILED.with_borrow_mut(|(compiled, size)| {
        if *size > MAX_COMPILED {
            (*compiled, *size) = Default::default();
        }
        *size += bytecode.len();
        compiled.insert(file.hash, bytecode.clone());
    });
    Ok(bytecode)
}

impl Scripts {
    fn once(&self, name: &str, load: impl FnOnce() -> mlua::Result<Value>) -> mlua::Result<Value> {
        match self.loaded.borrow().get(name) {
            Some(Some(value)) => return Ok(value.clone()),
            Some(None) => {
                return fail(format!("require: {name} needs itself, through a ring of requires"));
            }
            None => {}
        }
        self.loaded.borrow_mut().insert(name.into(), None);
        let result = load();
        match &result {
            Ok(value) => self.loaded.borrow_mut().insert(name.into(), Some(value.clone())),
            Err(_) => self.loaded.borrow_mut().remove(name),
        };
        result
    }
}

/// The paths of the scripts that have run.
pub(crate) fn loaded_scripts(lua: &Lua) -> Vec<String> {
    scripts(lua).loaded.borrow().keys().cloned().collect()
}
