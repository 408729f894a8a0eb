//! The reference is made from `types/`, so it must name just what there is.

use std::collections::BTreeSet;

use crate::game::*;

const DEFINITIONS: &str =
    concat!(include_str!("../../../../types/ui.lua"), include_str!("../../../../types/view.lua"));

/// The named fields and the methods of a class and of its parents.
fn defined(class: &str) -> BTreeSet<String> {
    let heading = |block: &&str| block.split([' ', '\n']).next() == Some(class);
    let block = DEFINITIONS.split("---@class ").find(heading).expect(class);
    let parents = block.lines().next().and_then(|line| line.split_once(" : "));
    let inherited = parents.into_iter().flat_map(|(_, list)| list.split(", ")).flat_map(defined);
    let method = format!("function {class}:");
    let own = block.lines().filter_map(|line| {
        let rest = line.strip_prefix("---@field ").or(line.strip_prefix(&method))?;
        rest.split([' ', '?', '(']).next().filter(|name| !name.starts_with('['))
    });
    own.map(String::from).chain(inherited).collect()
}

/// A name that is like no other gets an error that lists them all.
fn offered(body: &str) -> BTreeSet<String> {
    let error = Game::new(body).errors().remove(0);
    let (_, list) = error.message.split_once("It has ").expect(&error.message);
    list.trim_end_matches('.').split(", ").map(String::from).collect()
}

#[test]
fn the_definitions_name_every_field_and_no_other() {
    let widgets = DEFINITIONS.split("---@param props ").skip(1).map(|rest| {
        let class = rest.split(['|', '\n']).next().unwrap();
        let (name, _) = rest.split_once("function ").unwrap().1.split_once('(').unwrap();
        (class, format!("return {name}({{ qqqqqqq = 1 }})"))
    });
    let others = [
        ("Theme", "return ui.row({ theme = { qqqqqqq = 1 } })"),
        ("Camera", "return game.camera.qqqqqqq"),
        ("Controls", "return game.controls.qqqqqqq"),
        ("Screen", "return game.screen.qqqqqqq"),
        ("Visual", "return game:visual(game.me.ball).qqqqqqq"),
        ("Thing", "game:draw({ qqqqqqq = 1 })"),
        ("Particles", "game:draw({ particles = { qqqqqqq = 1 } })"),
        ("SoundOptions", "game:sound('assets/pop.wav', { qqqqqqq = 1 })"),
    ];
    let all: Vec<_> = widgets.chain(others.map(|(class, code)| (class, code.into()))).collect();
    assert_eq!(all.len(), 14 + others.len());
    for (class, code) in all {
        assert_eq!(
            offered(&format!("function view.ui(game) {code} end")),
            defined(class),
            "{code}"
        );
    }
    assert_eq!(offered("view.qqqqqqq = 1"), defined("View"));
}
