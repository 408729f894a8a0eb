//! A loaded `view.lua`.

use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::{Problem, Version};
use kumpu_sim::{Observer, Options, Schema, Vm};
use mlua::{AnyUserData, Function, Value};

use super::api;
use super::set::Set;
use crate::read::Field;
use crate::ui::{Theme, with_ui};

const PATH: &str = "scripts/view.lua";
const KEYS: [&str; 7] = ["state", "theme", "input", "on", "update", "ui", "chat"];

pub struct Script {
    pub observer: Observer,
    pub version: Arc<Version>,
    pub controls: AnyUserData,
    pub theme: Theme,
    pub input: Option<Function>,
    pub update: Option<Function>,
    pub ui: Option<Function>,
    pub chat: Option<Function>,
    /// Whether it has had an error.
    pub faulty: bool,
}

impl Script {
    pub fn load(
        version: &Arc<Version>,
        schema: &Arc<Schema>,
        options: &Options,
        set: &Rc<Set>,
        before: Option<&Self>,
    ) -> Result<Self, Problem> {
        let observer =
            Observer::new(version, schema, PATH, options, before.map(|it| &it.observer))?;
        let Entries { theme, input, update, ui, chat } =
            Entries::read(&Value::Table(observer.script().clone()), version)?;
        let controls =
            api::install(&observer, set).map_err(|error| Problem::new(PATH, error.to_string()))?;
        let version = version.clone();
        Ok(Self { observer, version, controls, theme, input, update, ui, chat, faulty: false })
    }
}

/// Whether a version's `view.lua` loads, so that a host can refuse it before any screen runs it.
pub fn check_view(version: &Arc<Version>, options: &Options) -> Result<(), Problem> {
    if version.get(PATH).is_some() {
        let vm = Vm::new(version, &with_ui(options))?;
        Entries::read(&vm.run(PATH)?, version)?;
    }
    Ok(())
}

#[derive(Default)]
struct Entries {
    theme: Theme,
    input: Option<Function>,
    update: Option<Function>,
    ui: Option<Function>,
    chat: Option<Function>,
}

impl Entries {
    fn read(script: &Value, files: &Version) -> Result<Self, Problem> {
        let mut entries = Self::default();
        let mut last = (String::new(), None);
        let read = Field::new("view.lua", "return", script).properties("view", |field| {
            last = (field.key.into(), field.value.as_function().cloned());
            match field.key {
                "state" | "on" => _ = field.table()?,
                "theme" => entries.theme = entries.theme.with(field, files)?,
                "input" => entries.input = Some(field.get()?),
                "update" => entries.update = Some(field.get()?),
                "ui" => entries.ui = Some(field.get()?),
                "chat" => entries.chat = Some(field.get()?),
                _ => return field.unknown(KEYS),
            }
            Ok(())
        });
        read.map(|()| entries).map_err(|message| {
            let (file, line) = match last {
                (_, Some(function)) => kumpu_sim::place(&function),
                (key, None) => (PATH.into(), line_that_sets(&key, files)),
            };
            Problem { file, line, message }
        })
    }
}

/// Only functions know where they were written, so any other entry is looked up in the source.
fn line_that_sets(key: &str, files: &Version) -> Option<u32> {
    let source = String::from_utf8_lossy(&files.get(PATH)?.bytes);
    let sets = |line: &str| {
        let code = line.split("--").next().unwrap_or(line);
        code.split(key).skip(1).any(|rest| rest.trim_start().starts_with('='))
    };
    let index = source.lines().position(sets).filter(|_| !key.is_empty())?;
    Some(index as u32 + 1)
}
