//! An SVG can name one part from many others, which name others in turn. Its reader copies them all
//! before anything can be counted, so they are counted here, in the text.

use std::collections::HashMap;

use roxmltree::{Document, Node, NodeId, ParsingOptions};

use crate::limits::{NESTING, SVG_BYTES};

const ELEMENT_BYTES: u64 = 200;

pub fn check_svg(text: &str) -> Result<(), String> {
    check(text).map_err(|why| format!("the SVG {why}. Simplify it, or export it as a PNG."))
}

fn check(text: &str) -> Result<(), String> {
    if text.contains("<!ENTITY") {
        return Err("declares XML entities".into());
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options)
        .map_err(|error| format!("cannot be read ({error})"))?;
    let mut tally = Tally::default();
    for element in document.descendants().filter(Node::is_element) {
        match element.tag_name().name() {
            // These are copied for each corner of a line.
            "marker" => return Err("has markers".into()),
            "style" => {
                element.children().filter_map(|it| it.text()).try_for_each(|it| tally.style(it))?
            }
            _ => {}
        }
        for id in values(element, "id") {
            tally.named.entry(name(id)).or_default().push(element);
        }
    }
    tally.size(document.root_element(), 1).map(drop)
}

fn values<'a>(element: Node<'a, '_>, key: &str) -> impl Iterator<Item = &'a str> {
    element.attributes().filter(move |it| it.name() == key).map(|it| it.value())
}

/// Names that begin alike count as one, so that it does not matter where a reader ends them.
fn name(text: &str) -> &str {
    text.split([' ', '\t', '\n', '\r', ')', '"', '\'']).next().unwrap_or(text)
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split('#').skip(1).map(name)
}

#[derive(Default)]
struct Tally<'a> {
    named: HashMap<&'a str, Vec<Node<'a, 'a>>>,
    /// The rules of each class that name something.
    classes: HashMap<&'a str, Vec<&'a str>>,
    /// Any element may get a copy of any rule.
    style_bytes: u64,
    sizes: HashMap<NodeId, Size>,
}

/// Of an element, with all that it holds or names written out.
#[derive(Clone, Copy, Default)]
struct Size {
    elements: u64,
    bytes: u64,
    depth: usize,
}

impl<'a> Tally<'a> {
    /// Which elements a rule is for must be plain to see, if it names something.
    fn style(&mut self, sheet: &'a str) -> Result<(), String> {
        self.style_bytes += sheet.len() as u64;
        let refusal = || "has a style sheet with a url(), and more than plain classes".to_owned();
        if sheet.contains("url(") && (sheet.contains("/*") || sheet.contains(['"', '\''])) {
            return Err(refusal());
        }
        for rule in sheet.split('}').filter(|rule| rule.contains("url(")) {
            let (selectors, body) = rule.split_once('{').ok_or_else(refusal)?;
            for selector in selectors.split(',') {
                let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
                let class = selector.trim().strip_prefix('.').filter(|it| it.chars().all(is_plain));
                self.classes.entry(class.ok_or_else(refusal)?).or_default().push(body);
            }
        }
        Ok(())
    }

    fn size(&mut self, element: Node<'a, 'a>, depth: usize) -> Result<Size, String> {
        let known = self.sizes.get(&element.id()).copied();
        if depth + known.map_or(0, |known| known.depth) > NESTING {
            return Err(format!("has parts that hold or name each other over {NESTING} deep"));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let mut size = Size { elements: 1, bytes: ELEMENT_BYTES + self.style_bytes, depth: 0 };
        let mut add = |tally: &mut Self, part, copies: Option<u64>| {
            let part = tally.size(part, depth + 1)?;
            size.elements += copies.map_or(part.elements, |_| 0);
            size.depth = size.depth.max(part.depth + 1);
            size.bytes = within(size.bytes + copies.unwrap_or(1) * part.bytes)?;
            Ok::<_, String>(size.elements)
        };

        let mut elements = 1;
        let mut held: Vec<_> = element.children().filter(Node::is_element).collect();
        for link in values(element, "href").flat_map(names) {
            held.extend(self.named.get(link).into_iter().flatten());
            within(held.len() as u64 * ELEMENT_BYTES)?;
        }
        for part in held {
            elements = add(self, part, None)?;
        }

        // Each element within may inherit what this one says.
        let classes = values(element, "class").flat_map(str::split_whitespace);
        let mut said: Vec<_> = element.attributes().map(|attribute| attribute.value()).collect();
        for class in classes {
            said.extend(self.classes.get(class).into_iter().flatten());
            within(said.len() as u64 * ELEMENT_BYTES)?;
        }
        let own = within(elements * said.iter().map(|text| text.len() as u64).sum::<u64>())?;
        for link in said.iter().flat_map(|text| text.split("url(").skip(1)) {
            let named = names(link).next().and_then(|name| self.named.get(name));
            for part in named.cloned().unwrap_or_default() {
                add(self, part, Some(elements))?;
            }
        }
        size.bytes = within(size.bytes + own)?;
        self.sizes.insert(element.id(), size);
        Ok(size)
    }
}

fn within(bytes: u64) -> Result<u64, String> {
    let refusal = || format!("is over {} MiB once its copies are written out", SVG_BYTES >> 20);
    Some(bytes).filter(|&bytes| bytes <= SVG_BYTES).ok_or_else(refusal)
}
