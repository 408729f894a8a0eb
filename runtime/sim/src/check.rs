//! What can be found wrong with a version without playing it.

mod locals;

use std::collections::BTreeSet;
use std::sync::Arc;

use kumpu_pack::{Problem, Version};

use crate::library::Library;
use crate::sim::RULES;
use crate::vm::{compile, loaded_scripts};
use crate::world::{declare, resolve_props};
use crate::{Behaviour, EntityId, Options, Sim, Type, Vm};

/// Compiles every script, and loads the rules and every level with its behaviours.
pub fn check(version: &Arc<Version>, options: &Options) -> Vec<Problem> {
    let scripts = version.files().keys().filter(|path| path.ends_with(".lua"));
    let mut problems: Vec<_> =
        scripts.clone().filter_map(|path| compile(version, path).err()).collect();
    problems.extend(Sim::new(version, options).err());
    problems.extend(check_props(version, options));

    // A view or a bot may keep what it likes in a local, since the match does not depend on it.
    // That leaves the rules, what they require, and scripts that may be behaviours.
    let mut of_rules = BTreeSet::new();
    for path in
        scripts.filter(|path| !["scripts/view.lua", "scripts/bot.lua"].contains(&path.as_str()))
    {
        let Ok(vm) = Vm::new(version, options) else { continue };
        let is_behaviour =
            |script: mlua::Value| script.as_table().is_some_and(crate::world::has_handlers);
        if vm.run(path).is_ok_and(|script| path == RULES || is_behaviour(script)) {
            of_rules.extend(loaded_scripts(vm.lua()));
        }
    }
    for (path, file) in version.files().iter().filter(|(path, _)| of_rules.contains(*path)) {
        problems.extend(locals::assigned(path, &String::from_utf8_lossy(&file.bytes)));
    }
    let mut seen = BTreeSet::new();
    problems.retain(|problem| seen.insert(problem.to_string()));
    problems
}

/// Finds levels that cannot be used, behaviours on nodes that do not load, and props that their
/// behaviour does not take.
pub fn check_props(version: &Arc<Version>, options: &Options) -> Vec<Problem> {
    let (library, mut problems) = (Library::new(version), Vec::new());
    let Ok(vm) = Vm::new(version, options) else { return problems };
    for path in version.files().keys().filter(|path| version.level(path).is_ok()) {
        let scene = match library.scene(path) {
            Ok(scene) => scene,
            Err(cause) => {
                problems.push(Problem::new(path, cause));
                continue;
            }
        };
        let cast = scene.level.nodes.iter().map(|node| (node.id, EntityId(1))).collect();
        for node in &scene.level.nodes {
            // The scene's own check names a script that is missing, with the node.
            let script = node.behaviour.as_ref().filter(|b| version.get(&b.script).is_some());
            match script.map(|authored| behaviour(&vm, &authored.script)) {
                Some(Ok(behaviour)) => {
                    drop(resolve_props(&behaviour, &scene, node, &cast, &mut |p| problems.push(p)))
                }
                Some(Err(problem)) if !problems.contains(&problem) => problems.push(problem),
                _ => {}
            }
        }
    }
    problems
}

/// The props that the behaviour at `script` declares, by name.
pub fn describe_props(
    version: &Arc<Version>,
    script: &str,
) -> Result<Vec<(String, Type)>, Problem> {
    let behaviour = behaviour(&Vm::new(version, &Options::default())?, script)?;
    Ok(behaviour
        .props
        .fields()
        .iter()
        .map(|field| (field.name.to_string(), field.ty.clone()))
        .collect())
}

fn behaviour(vm: &Vm, path: &str) -> Result<Behaviour, Problem> {
    let declared = vm.guard.attempt(vm.lua(), || declare(vm.lua(), path));
    declared.map(|(behaviour, _)| behaviour).map_err(|failure| failure.at((path.into(), None)))
}
