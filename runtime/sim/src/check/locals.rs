//! Finds what a script keeps outside the match: a file-level local or a global that a function
//! assigns. Such a value is lost on reload, and a guest never gets it.

use std::{ptr, thread};

use full_moon::{
    LuaVersion,
    ast::{self, Block, Parameter, Var},
    tokenizer::TokenReference,
    visitors::Visitor,
};
use kumpu_pack::Problem;

/// full_moon recurses with no limit and large frames. Only what is used of this is ever allocated.
const STACK: usize = 256 << 20;

/// A script that does not compile has none: loading it reports why.
pub fn assigned(file: &str, source: &str) -> Vec<Problem> {
    let search = || {
        // Luau limits nesting, so what it accepts is safe to parse again.
        if mlua::chunk::Compiler::new().set_optimization_level(0).compile(source).is_err() {
            return Vec::new();
        }
        let mut search = Search { file, ..Search::default() };
        search.visit_ast(full_moon::parse_fallible(source, LuaVersion::luau()).ast());
        search.found
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, search).ok()?;
        thread.join().ok()
    })
    .unwrap_or_else(|| vec![Problem::new(file, "could not be searched for file-level locals.")])
}

#[derive(Default)]
struct Search<'a> {
    file: &'a str,
    /// The locals in scope, the innermost last, and whether each is outside all functions.
    locals: Vec<(String, bool)>,
    /// How many locals there were when each open scope began.
    scopes: Vec<usize>,
    /// Names that a loop or a method declares for a block that has not begun yet.
    promised: Vec<(*const Block, Vec<String>)>,
    /// The locals of these blocks last to the end of their `until`.
    repeats: Vec<*const Block>,
    functions: usize,
    found: Vec<Problem>,
}

impl Search<'_> {
    fn declare(&mut self, names: impl IntoIterator<Item = String>) {
        self.locals.extend(names.into_iter().map(|name| (name, self.functions == 0)));
    }

    fn promise<'t>(&mut self, block: &Block, names: impl IntoIterator<Item = &'t TokenReference>) {
        self.promised.push((block, names.into_iter().map(text).collect()));
    }

    fn open(&mut self) {
        self.scopes.push(self.locals.len());
    }

    fn close(&mut self) {
        self.locals.truncate(self.scopes.pop().unwrap_or(0));
    }

    fn assign(&mut self, var: &Var) {
        if let Var::Name(name) = var {
            self.assign_name(name);
        }
    }

    fn assign_name(&mut self, token: &TokenReference) {
        let name = text(token);
        let what = match self.locals.iter().rfind(|(local, _)| *local == name) {
            _ if self.functions == 0 => return,
            Some((_, false)) => return,
            Some((_, true)) => "file-level local",
            None => "global",
        };
        let message = format!(
            "a function assigns the {what} '{name}', whose value would not survive a reload. \
             Declare it in `state`, or make it a local of the function."
        );
        let line = token.token().start_position().line() as u32;
        self.found.push(Problem::new(self.file, message).at(line));
    }
}

impl Visitor for Search<'_> {
    fn visit_block(&mut self, block: &Block) {
        self.open();
        if let Some((_, names)) = self.promised.pop_if(|(promised, _)| ptr::eq(*promised, block)) {
            self.declare(names);
        }
    }

    fn visit_block_end(&mut self, block: &Block) {
        if self.repeats.pop_if(|repeat| ptr::eq(*repeat, block)).is_none() {
            self.close();
        }
    }

    fn visit_repeat(&mut self, repeat: &ast::Repeat) {
        self.repeats.push(repeat.block());
    }

    fn visit_repeat_end(&mut self, _: &ast::Repeat) {
        self.close();
    }

    fn visit_function_body(&mut self, body: &ast::FunctionBody) {
        self.functions += 1;
        self.open();
        self.declare(body.parameters().iter().filter_map(|parameter| match parameter {
            Parameter::Name(name) => Some(text(name)),
            _ => None,
        }));
    }

    fn visit_function_body_end(&mut self, _: &ast::FunctionBody) {
        self.close();
        self.functions -= 1;
    }

    fn visit_numeric_for(&mut self, node: &ast::NumericFor) {
        self.promise(node.block(), [node.index_variable()]);
    }

    fn visit_generic_for(&mut self, node: &ast::GenericFor) {
        self.promise(node.block(), node.names());
    }

    fn visit_local_assignment_end(&mut self, node: &ast::LocalAssignment) {
        self.declare(node.names().iter().map(text));
    }

    fn visit_local_function(&mut self, node: &ast::LocalFunction) {
        self.declare([text(node.name())]);
    }

    fn visit_function_declaration(&mut self, node: &ast::FunctionDeclaration) {
        let names = node.name().names();
        if node.name().method_name().is_some() {
            self.promised.push((node.body().block(), vec!["self".into()]));
        } else if let (Some(name), 1) = (names.iter().next(), names.len()) {
            self.assign_name(name);
        }
    }

    fn visit_assignment(&mut self, node: &ast::Assignment) {
        node.variables().iter().for_each(|var| self.assign(var));
    }

    fn visit_compound_assignment(&mut self, node: &ast::CompoundAssignment) {
        self.assign(node.lhs());
    }
}

fn text(name: &TokenReference) -> String {
    name.token().to_string()
}
