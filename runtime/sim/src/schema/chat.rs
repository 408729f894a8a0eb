//! What players may say to each other: `rules.chat`.

use std::sync::Arc;

use mlua::{Function, Table};
use serde::{Deserialize, Serialize};

use crate::api::args::{Given, arg};
use crate::{Value, fail, limits};

const PHRASES: [&str; 8] =
    ["Hello!", "Good game!", "Well done!", "Thanks!", "Oops!", "Help!", "Follow me!", "One more?"];
/// Of [`Chat::ICONS`], those that a game has unless it chooses.
const USUAL_ICONS: usize = 8;
/// Phrases and icons each, and characters in a phrase.
const MAX_CHOICES: usize = 16;
const MAX_PHRASE: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    pub phrases: Vec<Arc<str>>,
    pub icons: Vec<Arc<str>>,
    pub free_text: bool,
    /// Messages a second from one player.
    pub rate: f64,
    /// Whether free text must pass through [`crate::TickInput::chat`] before anyone sees it.
    pub has_hook: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Say {
    Phrase(u16),
    Icon(u16),
    Text(String),
}

impl Chat {
    /// The shell draws these, so that no picture from a stranger's game is shown in its name.
    #[rustfmt::skip]
    pub const ICONS: [&str; 22] = [
        "smile", "laugh", "wow", "sad", "wave", "thumb", "heart", "star", "sun", "moon", "apple",
        "fish", "cat", "bird", "tree", "flower", "car", "boat", "house", "ball", "key", "cake",
    ];

    pub fn allows(&self, say: &Say) -> bool {
        match say {
            Say::Phrase(at) => usize::from(*at) < self.phrases.len(),
            Say::Icon(at) => usize::from(*at) < self.icons.len(),
            Say::Text(text) => self.free_text && check_line(text, limits::CHAT).is_ok(),
        }
    }

    /// The phrase or the icon that `text` names, or else free text.
    pub fn parse(&self, text: &str) -> Result<Say, String> {
        let find = |list: &[Arc<str>]| list.iter().position(|it| **it == *text).map(|at| at as u16);
        match find(&self.phrases).map(Say::Phrase).or(find(&self.icons).map(Say::Icon)) {
            Some(say) => Ok(say),
            None if self.free_text => {
                check_line(text, limits::CHAT).map(|()| Say::Text(text.into()))
            }
            None => Err(format!(
                "{} is no phrase or icon of rules.chat, which does not allow free_text.{}",
                Value::from(text),
                kumpu_pack::suggest(text, self.phrases.iter().chain(&self.icons).map(|it| &**it))
            )),
        }
    }
}

pub(crate) fn check_line(text: &str, most: usize) -> Result<(), String> {
    if text.trim().is_empty() || text.chars().nth(most).is_some() || text.contains(char::is_control)
    {
        return Err(format!(
            "expected one line of 1 to {most} characters, got {}",
            Value::from(text)
        ));
    }
    Ok(())
}

/// The chat of `rules.lua`, unless it is `false`, and its hook.
pub(super) fn declare_chat(chat: mlua::Value) -> mlua::Result<(Option<Chat>, Option<Function>)> {
    let chat = match chat.as_boolean() {
        Some(false) => return Ok((None, None)),
        Some(true) => mlua::Nil,
        None => chat,
    };
    let given = Given::new(chat, "rules.chat", &["phrases", "icons", "free_text", "rate", "run"])?;
    let list = |key, usual: &[&str], check: fn(&str) -> Result<(), String>| {
        let Some(list) = given.get::<Table>(key)? else {
            return Ok(usual.iter().map(|&it| it.into()).collect());
        };
        let what = format!("rules.chat: {key}");
        if list.raw_len() > MAX_CHOICES {
            return fail(format!("{what}: expected at most {MAX_CHOICES}, got {}", list.raw_len()));
        }
        let read = |item: mlua::Result<_>| {
            let text: Arc<str> = arg(item?, &what)?;
            check(&text).map(|()| text).or_else(|cause| fail(format!("{what}: {cause}")))
        };
        list.sequence_values().map(read).collect()
    };
    let hook: Option<Function> = given.get("run")?;
    let chat = Chat {
        phrases: list("phrases", &PHRASES, |phrase| check_line(phrase, MAX_PHRASE))?,
        icons: list("icons", &Chat::ICONS[..USUAL_ICONS], check_icon)?,
        free_text: given.get("free_text")?.unwrap_or(false),
        rate: super::declare::rate(&given, "rules.chat", 1.0)?,
        has_hook: hook.is_some(),
    };
    if chat.has_hook && !chat.free_text {
        return fail("rules.chat: `run` is for free text. Set free_text = true, or remove it.");
    }
    Ok((Some(chat), hook))
}

fn check_icon(name: &str) -> Result<(), String> {
    if Chat::ICONS.contains(&name) {
        return Ok(());
    }
    Err(format!("expected one of {}, got {}", Chat::ICONS.join(", "), Value::from(name)))
}
