//! The Lua in the README and in `docs/` runs.

use std::fs;

use crate::device::{Device, checkout, files_under};

/// A fenced block whose first line is such as `-- scripts/rules.lua` or `# game.toml`.
fn files(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let named = blocks.filter_map(|(_, text)| {
        let comment = text.strip_prefix("-- ").or_else(|| text.strip_prefix("# "))?;
        Some((comment.split([':', ' ', '\n']).next()?, text))
    });
    let is_ours = |path: &str| {
        path == "game.toml" || path.starts_with("scripts/") || path.starts_with("tests/")
    };
    named.filter(|(path, _)| is_ours(path)).collect()
}

#[test]
fn the_files_on_each_page_make_a_game_that_passes_its_check_and_its_tests() {
    let pages =
        files_under(&checkout().join("docs")).into_iter().chain([checkout().join("README.md")]);
    let mut games = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let files = files(&text);
        let device = Device::bare();
        device.write("game.toml", "name = \"Snippet\"");
        device.write("scripts/rules.lua", "return {}");
        for (at, (path, text)) in files.iter().enumerate() {
            device.write(path, text);
            // A page may show a file again, further along, and each stage has to work.
            if files.get(at + 1).is_none_or(|next| files[..=at].iter().any(|it| it.0 == next.0)) {
                println!("{}, up to {path}", page.display());
                device.run("check").succeeds();
                if device.folder().join("tests").exists() {
                    device.run("test").succeeds();
                }
                games += 1;
            }
        }
    }
    assert!(games > 0);
}

#[test]
fn the_page_of_commands_names_every_option() {
    let page = fs::read_to_string(checkout().join("docs/commands.md")).unwrap();
    for command in ["", "test", "pack"] {
        let help = Device::bare().command(&format!("{command} --help")).output().unwrap().stdout;
        let help = String::from_utf8(help).unwrap();
        let options: Vec<_> = help.split_whitespace().filter(|it| it.starts_with("--")).collect();
        assert!(options.contains(&"--headless"));
        for option in options {
            assert!(page.contains(option), "docs/commands.md lacks {option}");
        }
    }
}
