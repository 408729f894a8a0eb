//! Turns Lua's errors into a file, a line and a message.

use kumpu_pack::Problem;
use mlua::Error;

/// Bytes of a message that are kept.
const MAX_MESSAGE: usize = 1_024;

/// The path in the name of a chunk, if the chunk is a game's script.
pub(crate) fn script_of(chunk: &str) -> Option<&str> {
    chunk.strip_prefix('=').filter(|path| path.ends_with(".lua"))
}

/// `fallback` is the place to blame when the error names none.
pub(crate) fn problem(error: &Error, fallback: (String, Option<u32>)) -> Problem {
    let placed = |message: &str, trace: &str, (file, line): (String, Option<u32>)| {
        let framed = trace.lines().find_map(|frame| split_place(frame.trim_start()));
        // Each coroutine that an error passes through puts its own place in front.
        let innermost =
            std::iter::successors(split_place(message), |place| split_place(place.2)).last();
        match innermost.or(framed.map(|(file, line, _)| (file, line, message))) {
            Some((file, line, message)) => Problem::new(file, explain(message)).at(line),
            None => Problem { file, line, message: explain(message) },
        }
    };
    match error {
        Error::CallbackError { traceback, cause } => {
            let caller = placed("", traceback, fallback);
            problem(cause, (caller.file, caller.line))
        }
        Error::RuntimeError(text) | Error::SyntaxError { message: text, .. } => {
            let (message, trace) = text.split_once("\nstack traceback:").unwrap_or((text, ""));
            placed(message, trace, fallback)
        }
        Error::MemoryError(_) => {
            let limit = crate::limits::MEMORY >> 20;
            placed(
                &format!("the scripts ran out of memory. They may hold {limit} MiB."),
                "",
                fallback,
            )
        }
        other => match other.downcast_ref::<Problem>() {
            Some(problem) => problem.clone(),
            None => placed(&other.to_string(), "", fallback),
        },
    }
}

pub(super) fn is_out_of_memory(error: &Error) -> bool {
    match error {
        Error::CallbackError { cause, .. } => is_out_of_memory(cause),
        other => matches!(other, Error::MemoryError(_)),
    }
}

/// Splits `scripts/rules.lua:41: message`.
fn split_place(text: &str) -> Option<(&str, u32, &str)> {
    let (file, rest) = text.split_at(text.find(".lua:")? + ".lua".len());
    let digits = rest[1..].find(|c: char| !c.is_ascii_digit()).map_or(rest.len(), |end| end + 1);
    let line = rest[1..digits]
        .parse()
        .ok()
        .filter(|_| ["scripts/", "tests/"].iter().any(|folder| file.starts_with(folder)))?;
    Some((file, line, rest[digits..].trim_start_matches([':', ' '])))
}

fn explain(message: &str) -> String {
    if message == "attempt to modify a readonly table" {
        return "this table is read-only. Only rules and behaviours write the match, and only its \
                declared fields. To sort a list such as game.players, table.clone it first."
            .into();
    }
    // Luau's words for an overflow of the C stack that leaves no room to report it.
    if message == "error in error handling" {
        return "stack overflow. Do handlers or functions set each other off without end?".into();
    }
    message[..message.floor_char_boundary(MAX_MESSAGE)].into()
}

/// Turns a panic into an error. Rapier and parry panic on some odd shapes, and a stranger's level
/// must not end the program.
pub(crate) fn contain<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause was given");
        format!("the engine failed ({text})")
    })
}
