//! `docs/reference.md` is made from `types/*.lua`, so that the two cannot disagree.

use std::fs;
use std::path::Path;

const INTRODUCTION: &str = "\
<!-- Made from types/*.lua by runtime/app/tests/app/reference.rs. Edit those, not this. -->

# Lua reference

`kumpu new` copies these definitions into a game, where lua-language-server completes and checks them.
A `?` marks what may be nil or left out.
";

const CHAPTERS: [(&str, &str); 6] = [
    ("kumpu.lua", "Rules, behaviours and bots"),
    ("view.lua", "The view"),
    ("ui.lua", "Widgets"),
    ("test.lua", "Tests"),
    ("shell.lua", "The shell"),
    ("luau.lua", "Additions to Lua 5.1"),
];

#[test]
fn the_reference_is_what_the_type_definitions_say() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let names = root.join("types").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let definitions = names.filter(|path| path.extension().is_some_and(|it| it == "lua"));
    assert_eq!(definitions.count(), CHAPTERS.len(), "add a chapter");
    let mut page = format!("{INTRODUCTION}\n");
    for (_, title) in CHAPTERS {
        let anchor = title.to_lowercase().replace([',', '.'], "").replace(' ', "-");
        page += &format!("- [{title}](#{anchor})\n");
    }
    for (file, title) in CHAPTERS {
        let source = fs::read_to_string(root.join("types").join(file)).unwrap();
        page += &format!("\n## {title}\n{}", chapter(&source.replace('\r', "")));
    }

    let path = root.join("docs/reference.md");
    if std::env::var_os("KUMPU_REWRITE").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().replace('\r', "") == page,
        "docs/reference.md is stale. Rewrite it with: KUMPU_REWRITE=1 ./dev test reference"
    );
}

#[test]
fn a_type_ends_where_its_description_begins() {
    let source = "---Runs.\n---@param f fun(a: A, b?: B): C|\"x y\" Once.\n---@return D[] found\nfunction T:run(f) end";
    let shown = "\n`T:run(f: fun(a: A, b?: B): C|\"x y\"): D[]`\\\nRuns. `f`: Once.\n";
    assert_eq!(chapter(source), shown);
}

/// A run of comments, and the line of code that they describe.
#[derive(Default)]
struct Block<'a> {
    words: Vec<&'a str>,
    tags: Vec<(&'a str, &'a str)>,
    code: &'a str,
}

fn chapter(source: &str) -> String {
    source.split("\n\n").map(|text| Block::read(text).markdown()).collect()
}

impl<'a> Block<'a> {
    fn read(text: &'a str) -> Self {
        let mut block = Self::default();
        for line in text.lines() {
            match (line.strip_prefix("---@"), line.strip_prefix("---")) {
                (Some(tag), _) => block.tags.push(tag.split_once(' ').unwrap_or((tag, ""))),
                (None, Some(words)) => block.words.push(words.trim()),
                (None, None) => block.code = line,
            }
        }
        block
    }

    fn tagged(&self, wanted: &'a str) -> impl Iterator<Item = &'a str> {
        self.tags.iter().filter(move |(tag, _)| *tag == wanted).map(|(_, rest)| *rest)
    }

    fn markdown(&self) -> String {
        let words = self.words.join("\n");
        let paragraph = if words.is_empty() { String::new() } else { format!("\n{words}\n") };
        if let Some(function) = self.code.strip_prefix("function ") {
            self.function(function.split('(').next().unwrap())
        } else if let Some(class) = self.tagged("class").next() {
            let title = class.replace(" : ", ", which extends ");
            format!("\n### {title}\n{paragraph}{}", self.members())
        } else if let Some(alias) = self.tagged("alias").next() {
            let (name, ty, _) = member(alias);
            format!("\n### {name}\n\n`{ty}`\n{paragraph}")
        } else {
            paragraph
        }
    }

    fn function(&self, name: &str) -> String {
        let parameters: Vec<_> = self.tagged("param").map(member).collect();
        let typed: Vec<_> =
            parameters.iter().map(|(name, ty, _)| format!("{name}: {ty}")).collect();
        let result: String = self.tagged("return").map(|it| format!(": {}", split(it).0)).collect();
        let noted = parameters.iter().filter(|(.., note)| !note.is_empty());
        let notes =
            noted.map(|(name, _, note)| format!("`{}`: {note}", name.trim_end_matches('?')));
        let words: Vec<_> = self.words.iter().map(|&it| it.to_owned()).chain(notes).collect();
        let words =
            if words.is_empty() { String::new() } else { format!("\\\n{}", words.join(" ")) };
        format!("\n`{name}({}){result}`{words}\n", typed.join(", "))
    }

    fn members(&self) -> String {
        let row = |(name, ty, note): (&str, &str, &str)| {
            let cells = [format!("`{name}`"), format!("`{ty}`"), note.to_owned()];
            format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
        };
        let operators = self.tagged("operator").map(|operator| ("operator", operator, ""));
        let rows: String = self.tagged("field").map(member).chain(operators).map(row).collect();
        if rows.is_empty() { rows } else { format!("\n| Field | Type | |\n|---|---|---|\n{rows}") }
    }
}

/// A name, a type and a description.
fn member(text: &str) -> (&str, &str, &str) {
    let (name, rest) = text.split_once(' ').unwrap();
    let (ty, note) = split(rest);
    (name, ty, note)
}

/// A type and the words after it.
fn split(text: &str) -> (&str, &str) {
    let (mut depth, mut quoted) = (0, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '(' | '<' | '{' | '[' => depth += 1,
            ')' | '>' | '}' | ']' => depth -= 1,
            ' ' if depth == 0 && !text[..at].ends_with([':', ',']) => {
                return (&text[..at], text[at..].trim());
            }
            _ => {}
        }
    }
    (text, "")
}
