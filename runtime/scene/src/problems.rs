//! What in a scene would not work. `kumpu check` and the editor's panel both ask here.

use std::path::Path;

use fyrox::asset::{collect_used_resources, manager::ResourceManager, untyped::UntypedResource};
use fyrox::core::{TypeUuidProvider, futures::executor::block_on, pool::Handle, reflect::Reflect};
use fyrox::fxhash::FxHashSet;
use fyrox::graph::SceneGraph;
use fyrox::material::Material;
use fyrox::resource::model::Model;
use fyrox::scene::{graph::Graph, node::Node};
use kumpu_level::Level;
use kumpu_pack::{Files, Problem};
use kumpu_vet::has_extension;

use crate::bake::{scenes, wait_with_prefabs};
use crate::entities::{enabled_nodes, entities};
use crate::{Converter, Finding, Library, LuaScript, library::settled, settings};

/// Everything in a game's scenes that would not work as it looks in the editor.
pub fn problems(files: &Files) -> Vec<Problem> {
    if scenes(files).next().is_none() {
        return Vec::new();
    }
    let mut library = Library::headless(false);
    library.switch(files);
    let mut converter = Converter::default();
    let mut problems = library.catalog().problems().to_vec();
    for path in scenes(files) {
        let found = scene_problems(&library, &mut converter, path);
        for problem in found.unwrap_or_else(|problem| vec![problem]) {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    problems
}

fn scene_problems(
    library: &Library,
    converter: &mut Converter,
    path: &str,
) -> Result<Vec<Problem>, Problem> {
    let model = library.request::<Model>(path)?;
    wait_with_prefabs(library, path, &model)?;
    let requested = library.resources().state().resources();
    for resource in requested {
        block_on(resource).ok();
    }

    let data = settled(&model);
    let graph = &data.get_scene().graph;
    let findings = converter.findings(graph, graph.get_root(), library.resources(), |_| Vec::new());
    let mut messages: Vec<_> = findings.iter().map(|finding| finding.describe(graph)).collect();
    if library.catalog().scripts(path).iter().any(|kind| *kind != LuaScript::type_uuid()) {
        messages.push("a node has a Rust script, which does not run. Use a Lua behaviour.".into());
    }
    Ok(messages.into_iter().map(|message| Problem::new(path, message)).collect())
}

impl Finding {
    /// A sentence that names the node.
    pub fn describe(&self, graph: &Graph) -> String {
        let node = &graph[self.node];
        // Most colliders have the same name.
        let body = graph.try_get_node(node.parent()).ok().filter(|parent| parent.is_rigid_body());
        let of_body = body.map(|body| format!(" of '{}'", body.name())).unwrap_or_default();
        format!("node '{}'{of_body}: {}.", node.name(), self.message.trim_end_matches('.'))
    }
}

impl Converter {
    /// Everything from `root` down that would not work. Files are looked for in `resources`, and
    /// `more` may find faults of its own in the level, each with the index of its node.
    pub fn findings(
        &mut self,
        graph: &Graph,
        root: Handle<Node>,
        resources: &ResourceManager,
        more: impl FnOnce(Level) -> Vec<(usize, String)>,
    ) -> Vec<Finding> {
        let (level, mut findings) = self.convert(graph, root);
        if let Err(why) = level.check() {
            let message = format!("this scene cannot be played: {why}");
            findings.push(Finding { node: root, message });
        } else {
            let entities = entities(graph, root);
            let placed = |(at, message): (usize, _)| Finding { node: entities[at].handle, message };
            findings.extend(more(level).into_iter().map(placed));
        }
        for node in enabled_nodes(graph, root) {
            let script = missing_script(graph, node, resources);
            let mut assets: Vec<_> = used_files(&graph[node])
                .filter_map(|file| missing_asset(&file, resources))
                .collect();
            assets.sort();
            findings
                .extend(script.into_iter().chain(assets).map(|message| Finding { node, message }));
        }
        findings
    }
}

fn missing_script(
    graph: &Graph,
    node: Handle<Node>,
    resources: &ResourceManager,
) -> Option<String> {
    let path = settings(graph, node)?.path;
    if path.is_empty() {
        // This is how an instance goes without its prefab's behaviour.
        let why = "its behaviour has no script. Choose one, or remove the behaviour";
        return graph[node].resource().is_none().then(|| why.into());
    }
    let exists = resources.resource_io().exists_sync(Path::new(&path));
    (!exists).then(|| format!("its behaviour's script, {path}, is missing"))
}

#[expect(clippy::mutable_key_type, reason = "Fyrox hashes a resource by its address")]
fn used_files(node: &Node) -> impl Iterator<Item = UntypedResource> + use<> {
    let mut used = FxHashSet::default();
    node.as_reflect(&mut |node| collect_used_resources(node, &mut used));
    let materials: Vec<_> = used.iter().filter_map(|used| used.try_cast::<Material>()).collect();
    for material in materials {
        collect_used_resources(&*material.data_ref(), &mut used);
    }
    used.into_iter().filter(|resource| !resource.is_embedded())
}

fn missing_asset(file: &UntypedResource, resources: &ResourceManager) -> Option<String> {
    if resources.is_built_in_resource(file) {
        return None;
    }
    let Some(path) = resources.resource_path(file) else {
        let id = file.resource_uuid();
        // The meshes inside a glTF model have no path either.
        let why = format!("it uses a file that is missing: no .meta file has the id {id}");
        return (!file.is_ok()).then_some(why);
    };
    let why = if !resources.resource_io().exists_sync(&path) {
        "is missing"
    } else if !["assets", "scenes"].iter().any(|folder| path.starts_with(folder)) {
        "is not part of the game. Move it into assets/"
    } else if has_extension(&path.to_string_lossy(), &["shader"]) {
        "is a shader. A game cannot have its own, so use a built-in one"
    } else if file.is_failed_to_load() {
        "is damaged, or of a kind that cannot be loaded"
    } else {
        return None;
    };
    Some(format!("it uses {}, which {why}", path.display()))
}
