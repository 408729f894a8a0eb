//! Files that a script names. A missing sound should not wait for the one moment that plays it.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, TokenType};
use kumpu_pack::{FOLDERS, Problem, Version, is_game_file};

/// A problem for each string that is the whole path of a game file which does not exist.
pub fn missing_files(version: &Version) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (path, file) in version.files().iter().filter(|(path, _)| path.ends_with(".lua")) {
        let text = String::from_utf8_lossy(&file.bytes);
        // Most scripts name no file, and this is far quicker than finding their strings.
        if !FOLDERS.iter().any(|folder| text.contains(folder)) {
            continue;
        }
        let lexer = Lexer::new(&text, LuaVersion::luau());
        // Compiling it reports what cannot be read.
        let LexerResult::Ok(tokens) = lexer.collect() else { continue };
        for token in tokens {
            if let TokenType::StringLiteral { literal, .. } = token.token_type()
                && is_game_file(literal)
                // These begin a place holder and an escape.
                && !literal.contains(['%', '\\'])
                && let Err(message) = version.need(literal)
            {
                problems.push(Problem::new(path, message).at(token.start_position().line() as u32));
            }
        }
    }
    problems
}
