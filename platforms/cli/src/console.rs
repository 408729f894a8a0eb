//! Events as lines of JSON, or as sentences for a person.

use std::io::{self, Write};

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use kumpu_app::Event;
use serde::Serialize;

#[derive(Clone, Copy)]
pub struct Console {
    pub json: bool,
}

impl Console {
    /// Fails when nobody reads the output any more.
    pub fn print(self, event: &Event) -> io::Result<()> {
        match event {
            Event::Error { .. } | Event::ScriptError(_) if !self.json => {
                writeln!(io::stderr(), "{}", harmless(&sentence(event)))
            }
            _ => self.print_as(event, || sentence(event)),
        }
    }

    /// Prints any value with an `event` field, or for a person its `sentence`.
    pub fn print_as(
        self,
        event: &impl Serialize,
        sentence: impl FnOnce() -> String,
    ) -> io::Result<()> {
        let line = if self.json { serde_json::to_string(event)? } else { harmless(&sentence()) };
        // One write for a line, so that processes which share a pipe do not mix theirs.
        io::stdout().write_all((line + "\n").as_bytes())
    }

    /// Prints the events of a match as they come. A terminal shows a download as a bar.
    pub fn follow(self, events: impl IntoIterator<Item = Event>) -> io::Result<()> {
        let style = ProgressStyle::with_template(
            "Fetching the game {wide_bar} {decimal_bytes}/{decimal_total_bytes}",
        );
        let bar = ProgressBar::no_length().with_style(style.expect("the template is right"));
        events.into_iter().try_for_each(|event| match event {
            Event::Download { done, total } if !self.json && !bar.is_hidden() => {
                bar.set_length(total);
                bar.set_position(done);
                if done == total {
                    bar.finish_and_clear();
                }
                Ok(())
            }
            _ => self.print(&event),
        })
    }

    /// Words that are no event.
    pub fn say(self, text: &str) {
        if !self.json {
            let _ = writeln!(io::stdout(), "{text}");
        }
    }
}

/// An event in words.
pub fn sentence(event: &Event) -> String {
    match event {
        Event::Listening { code, address, game, .. } if code.is_empty() => {
            format!("Hosting {game} at {address}")
        }
        Event::Listening { code, address, game, .. } => {
            format!("Hosting {game} at {address}. The code is {}", code.join("-"))
        }
        Event::Found { game, address, players, max_players, host } => {
            format!("{address}  {game}, hosted by {host}, {players} of {max_players} players")
        }
        Event::Room { code, game, players, max_players, .. } => {
            format!("Room {}  {game}, {players} of {max_players} players", code.join("-"))
        }
        Event::Online { code } => format!("The online code is {}", code.join("-")),
        Event::Offline { reason } => format!("Not online. {reason}"),
        Event::Knock { name } => format!("{name} asks to be let in."),
        Event::Path { direct: true } => "The link to the host is direct.".into(),
        Event::Path { direct: false } => "The link to the host goes through the relay.".into(),
        Event::HostChanged { player } => format!("Player {player} is now the host."),
        Event::Stranded => "The host is silent, and nobody else is here to take over.".into(),
        Event::Chat { name, text, is_icon: true, .. } => format!("{name}: ({text})"),
        Event::Chat { name, text, .. } => format!("{name}: {text}"),
        Event::Offer { game, bytes } => {
            format!("The host plays {game}, of which this device lacks {}.", DecimalBytes(*bytes))
        }
        Event::Joined { name, .. } => format!("{name} joined."),
        Event::Left { name, .. } => format!("{name} left."),
        Event::Download { done, total } => {
            format!("Fetched {} of {}.", DecimalBytes(*done), DecimalBytes(*total))
        }
        Event::Started => "The match has started.".into(),
        Event::Reloaded { tick, version } => format!("Version {version:.8} runs from tick {tick}."),
        Event::ScriptError(problem) => problem.to_string(),
        Event::Print { text, .. } | Event::Ended { reason: text } => text.clone(),
        Event::State(state) => state.to_string(),
        Event::Test { file, name, passed } => {
            format!("{} {file}: {name}", if *passed { "ok    " } else { "FAILED" })
        }
        Event::Error { message } => format!("error: {message}"),
        Event::Summary(summary) => format!(
            "{} ticks ({} ms each, 99% within {} ms), {} snapshots, {} bytes sent, {} received.",
            summary.ticks,
            summary.tick_ms.p50,
            summary.tick_ms.p99,
            summary.snapshots,
            summary.bytes_sent,
            summary.bytes_received
        ),
    }
}

/// Names and prints come from other machines, and a terminal obeys control characters.
fn harmless(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}
