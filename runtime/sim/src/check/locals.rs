//! Finds what a script keeps outside the match: a file-level local or a global that a function
//! assigns, or a file-level table that it writes into.
//! Such a value is lost on reload, and a guest never gets it.

use std::{collections::BTreeSet, ptr, thread};

use full_moon::{
    LuaVersion,
    ast::{self, Block, Call, Expression, FunctionArgs, Index, Parameter, Prefix, Suffix, Var},
    tokenizer::TokenReference,
    visitors::Visitor,
};
use kumpu_pack::Problem;

/// full_moon recurses with no limit and large frames. Only what is used of this is ever allocated.
const STACK: usize = 256 << 20;

/// The functions of `table` that change their first argument.
const WRITERS: [&str; 4] = ["insert", "remove", "sort", "clear"];

/// A script that does not compile has none: loading it reports why.
pub fn assigned(file: &str, source: &str) -> Vec<Problem> {
    let search = || {
        // Luau limits nesting, so what it accepts is safe to parse again.
        if mlua::chunk::Compiler::new().set_optimization_level(0).compile(source).is_err() {
            return Vec::new();
        }
        let mut search = Search { file, ..Search::default() };
        search.visit_ast(full_moon::parse_fallible(source, LuaVersion::luau()).ast());
        let runs_later = |helper: &String| search.used.contains(helper);
        let found =
            search.found.iter().filter(|(helper, _)| helper.as_ref().is_none_or(runs_later));
        found.map(|(_, problem)| problem.clone()).collect()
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
    /// The file-level `local function` that is open. If the file calls it only while it loads, what
    /// it writes is written again on reload.
    helper: Option<String>,
    /// Names that are used in any other way than to be called while the file loads.
    used: BTreeSet<String>,
    /// The name in the last call that is made while the file loads.
    called: Option<*const TokenReference>,
    found: Vec<(Option<String>, Problem)>,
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
        match (var, root(var)) {
            (Var::Name(name), _) => self.assign_name(name),
            (_, Some(name)) => self.note(name, "writes into", "file-level table"),
            _ => {}
        }
    }

    fn assign_name(&mut self, token: &TokenReference) {
        self.note(token, "assigns", "file-level local");
    }

    fn note(&mut self, token: &TokenReference, does: &str, file_level: &str) {
        let name = text(token);
        let what = match self.locals.iter().rfind(|(local, _)| *local == name) {
            _ if self.functions == 0 => return,
            Some((_, false)) => return,
            Some((_, true)) => file_level,
            None => "global",
        };
        let message = format!(
            "a function {does} the {what} '{name}', whose value would not survive a reload. \
             Declare it in `state`, or make it a local of the function."
        );
        let line = token.token().start_position().line() as u32;
        self.found.push((self.helper.clone(), Problem::new(self.file, message).at(line)));
    }
}

/// The `a` of `a` or `a.b[c]`, unless a call lies between.
fn root(var: &Var) -> Option<&TokenReference> {
    match var {
        Var::Name(name) => Some(name),
        Var::Expression(path) if path.suffixes().all(|it| matches!(it, Suffix::Index(_))) => {
            if let Prefix::Name(name) = path.prefix() {
                Some(name)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The `a` of `table.insert(a.b, …)` and the like.
fn written_by(call: &ast::FunctionCall) -> Option<&TokenReference> {
    let (
        Prefix::Name(library),
        [Suffix::Index(Index::Dot { name, .. }), Suffix::Call(Call::AnonymousCall(given))],
    ) = (call.prefix(), &call.suffixes().collect::<Vec<_>>()[..])
    else {
        return None;
    };
    let FunctionArgs::Parentheses { arguments, .. } = &**given else { return None };
    let Expression::Var(first) = arguments.iter().next()? else { return None };
    root(first).filter(|_| text(library) == "table" && WRITERS.contains(&&*text(name)))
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
        if self.functions == 0 {
            self.helper = Some(text(node.name()));
        }
    }

    fn visit_local_function_end(&mut self, _: &ast::LocalFunction) {
        self.helper.take_if(|_| self.functions == 0);
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        if let (Prefix::Name(name), 0) = (call.prefix(), self.functions) {
            self.called = Some(name);
        }
        written_by(call)
            .into_iter()
            .for_each(|it| self.note(it, "writes into", "file-level table"));
    }

    fn visit_prefix(&mut self, prefix: &Prefix) {
        match prefix {
            Prefix::Name(name) if self.called != Some(name) => _ = self.used.insert(text(name)),
            _ => {}
        }
    }

    fn visit_var(&mut self, var: &Var) {
        self.used.extend(root(var).map(text));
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
