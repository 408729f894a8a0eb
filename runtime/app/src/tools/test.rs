//! `kumpu test`: runs the cases in a game's `tests/*.lua`. `types/test.lua` describes their API.

mod api;
mod copy;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use kumpu_pack::{Bake, Problem, Version, on_all_cores};
use kumpu_sim::{Module, Options, Output, Vm};
use kumpu_sync::Driver;
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Table};

use super::rehearsal::Rehearsal;
use crate::Event;

pub struct Suite {
    /// The game's folder, which holds `tests`.
    pub folder: PathBuf,
    pub version: Arc<Version>,
    /// For the versions that a case makes by editing.
    pub baker: fn() -> Box<dyn Bake>,
    pub scripts: Options,
    /// Picks the cases whose file or name contains it.
    pub only: Option<String>,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
}

/// The names and functions that a file has given to `test.case`.
#[derive(Default)]
struct Cases(Vec<(String, Function)>);

/// A case and its place among those of its file, or why the file has none.
struct Job {
    file: String,
    name: String,
    place: Result<usize, Problem>,
}

impl Suite {
    /// Reports each case in order, and before it what was printed and what went wrong.
    pub fn run(&self, report: &mut dyn FnMut(Event)) -> Result<Tally, Problem> {
        let mut tally = Tally::default();
        let baker = Arc::new(Mutex::new((self.baker)()));
        let work = |Job { file, name, place }| {
            let output = place.and_then(|place| self.run_case(&file, place, &baker));
            (file, name, output.unwrap_or_else(|problem| vec![Output::Error(problem)]))
        };
        let jobs = self.files()?.iter().flat_map(|file| self.jobs(file)).collect();
        on_all_cores(jobs, work, |results| {
            for (file, name, output) in results {
                let passed = !output.iter().any(|output| matches!(output, Output::Error(_)));
                output.into_iter().map(Event::from).for_each(&mut *report);
                *if passed { &mut tally.passed } else { &mut tally.failed } += 1;
                report(Event::Test { file, name, passed });
            }
        });
        if tally.passed + tally.failed == 0 {
            let only = self.only.as_ref().map(|only| format!(" that matches '{only}'"));
            let advice = "Cases are declared by test.case in tests/*.lua.";
            return Err(Problem::new(
                "tests",
                format!("there is no case{}. {advice}", only.unwrap_or_default()),
            ));
        }
        Ok(tally)
    }

    fn files(&self) -> Result<Vec<String>, Problem> {
        let folder = self.folder.join("tests");
        if !folder.exists() {
            return Ok(Vec::new());
        }
        let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries.map_err(|error| unreadable("tests", &error))?;
        let names = entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned());
        let scripts = names.filter(|name| name.ends_with(".lua") && !name.starts_with('.'));
        let mut files: Vec<_> = scripts.map(|name| format!("tests/{name}")).collect();
        files.sort();
        Ok(files)
    }

    fn jobs(&self, file: &str) -> Vec<Job> {
        let job = |name, place| Job { file: file.into(), name, place };
        let picks = |job: &Job| {
            self.only.as_ref().is_none_or(|only| file.contains(only) || job.name.contains(only))
        };
        match self.load(file) {
            Ok((_vm, Cases(cases))) => {
                let all = cases.into_iter().enumerate().map(|(at, (name, _))| job(name, Ok(at)));
                all.filter(picks).collect()
            }
            Err(problem) => vec![job("(the file itself)".into(), Err(problem))],
        }
    }

    fn load(&self, file: &str) -> Result<(Vm, Cases), Problem> {
        let text = std::fs::read_to_string(self.folder.join(file));
        let text = text.map_err(|error| unreadable(file, &error))?;
        // Luau would stop reading there, and the cases after it would be skipped unseen.
        if text.contains('\0') {
            return Err(Problem::new(file, "this is not UTF-8 text: it has a zero byte."));
        }
        let mut options = self.scripts.clone();
        options.modules.push(Module { name: "kumpu.test".into(), open: Arc::new(open_module) });
        let vm = Vm::new(&self.version, &options)?;
        vm.lua().set_app_data(Cases::default());

        let name = format!("={file}");
        let run = vm.lua().create_function(move |lua, ()| {
            let chunk = lua.load(text.trim_start_matches('\u{feff}')).set_name(&name);
            chunk.set_mode(ChunkMode::Text).exec()
        });
        vm.try_call::<()>(&run.map_err(|error| Problem::new(file, error))?, ())?;
        let cases: Cases = vm.lua().remove_app_data().unwrap_or_default();
        if cases.0.is_empty() {
            return Err(Problem::new(file, "it has no case. Declare one with test.case."));
        }
        Ok((vm, cases))
    }

    /// Each case has a VM of its own, so that it ends the same alone as among the others.
    fn run_case(
        &self,
        file: &str,
        place: usize,
        baker: &api::Baker,
    ) -> Result<Vec<Output>, Problem> {
        let (vm, Cases(cases)) = self.load(file)?;
        let (_, case) = cases
            .get(place)
            .ok_or_else(|| Problem::new(file, "it changed while its cases ran."))?;
        let rehearsal = Rehearsal::new(&self.version, &self.scripts, Driver::Person)?;
        let rehearsal = Rc::new(RefCell::new(rehearsal));
        let result = vm.try_call::<()>(case, api::Match::new(&rehearsal, baker));
        let mut output = vm.take_output();
        // A script's error counts even if the case has caught it.
        output.append(&mut rehearsal.borrow_mut().output);
        output.extend(result.err().map(Output::Error).filter(|error| !output.contains(error)));
        Ok(output)
    }
}

fn open_module(lua: &Lua) -> mlua::Result<mlua::Value> {
    let source = include_str!("test/compare.lua");
    let module: Table = lua.load(source).set_name("=kumpu.test").call(())?;
    let case = |lua: &Lua, (name, run)| {
        let name: Arc<str> = kumpu_sim::arg(name, "the name of a case")?;
        let run = kumpu_sim::arg(run, "the function of a case")?;
        let Some(mut cases) = lua.app_data_mut::<Cases>() else {
            return kumpu_sim::fail("test.case cannot be called inside a case");
        };
        cases.0.push((name.to_string(), run));
        Ok(())
    };
    module.set("case", lua.create_function(case)?)?;
    Ok(mlua::Value::Table(module))
}

fn unreadable(path: &str, error: &std::io::Error) -> Problem {
    Problem::new(path, format!("cannot be read: {error}."))
}
