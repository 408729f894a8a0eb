//! Reads and works a frame's widgets as a player would, for tests.

use kumpu_frame::{Action, Event, Frame, Input, Kind, Widget};

/// Every text in the frame, in the order in which it is drawn.
pub fn texts(frame: &Frame) -> Vec<String> {
    let widgets = frame.layers.iter().flat_map(|layer| within(&layer.root));
    widgets.filter_map(text).map(String::from).collect()
}

/// The input of tapping the topmost button or toggle that has this text or `id`.
pub fn press(frame: &Frame, name: &str) -> Result<Input, String> {
    let is_pressable = |kind: &Kind| matches!(kind, Kind::Button | Kind::Toggle { .. });
    let widget = find(frame, "button", name, is_pressable)?;
    Ok(match widget.kind {
        Kind::Toggle { on, .. } => act(widget, [Action::Toggle(!on)]),
        _ => act(widget, [Action::Hold(true), Action::Hold(false), Action::Press]),
    })
}

/// The input of replacing the text of the entry that has this hint or `id`.
pub fn type_in(frame: &Frame, name: &str, text: &str) -> Result<Input, String> {
    let widget = find(frame, "entry", name, |kind| matches!(kind, Kind::Entry { .. }))?;
    let Kind::Entry { max_chars, .. } = widget.kind else { unreachable!("only entries are found") };
    Ok(act(widget, [Action::Edit(text.chars().take(max_chars as usize).collect())]))
}

fn act<const N: usize>(widget: &Widget, actions: [Action; N]) -> Input {
    let events = actions.map(|action| Event::Widget { id: widget.id, action }).into();
    Input { events, ..Input::default() }
}

fn find<'a>(
    frame: &'a Frame,
    what: &str,
    name: &str,
    is_wanted: impl Fn(&Kind) -> bool,
) -> Result<&'a Widget, String> {
    let lowest = frame.layers.iter().rposition(|layer| layer.modal).unwrap_or(0);
    let in_reach = frame.layers[lowest..].iter().rev().flat_map(|layer| within(&layer.root));
    let wanted: Vec<_> = in_reach.filter(|widget| is_wanted(&widget.kind)).collect();
    let named = wanted.iter().filter(|widget| names(widget).contains(&name));
    match named.min_by_key(|widget| widget.disabled) {
        Some(widget) if widget.disabled => Err(format!("the {what} '{name}' is not enabled.")),
        Some(widget) => Ok(widget),
        None => {
            let known: Vec<_> = wanted.iter().flat_map(|widget| names(widget)).collect();
            let known = if known.is_empty() { "none".into() } else { format!("{known:?}") };
            Err(format!("there is no {what} '{name}' on the screen. It has {known}."))
        }
    }
}

fn names(widget: &Widget) -> Vec<&str> {
    let mut names: Vec<&str> = widget.name.as_deref().into_iter().collect();
    match &widget.kind {
        Kind::Entry { hint, .. } => names.push(hint),
        _ => names.extend(within(widget).filter_map(text)),
    }
    names
}

fn text(widget: &Widget) -> Option<&str> {
    match &widget.kind {
        Kind::Text(text) | Kind::Entry { text, .. } => Some(&text.text),
        _ => None,
    }
}

/// A widget and all below it, parents first.
fn within(widget: &Widget) -> impl Iterator<Item = &Widget> {
    let mut waiting = vec![widget];
    std::iter::from_fn(move || {
        let widget = waiting.pop()?;
        waiting.extend(widget.children.iter().rev());
        Some(widget)
    })
}
