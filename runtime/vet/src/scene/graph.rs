//! Fyrox follows the links between nodes by recursion, so they must form one tree, and not a deep
//! one.

use std::ops::Range;

use super::layout::NodeSpan;
use super::tree::{Fault, NODES, Region};
use crate::{limits::DEPTH, outline::Outline};

/// The records of a scene, in the order of its file. The binary form has every list backwards.
#[derive(Default)]
pub struct Links(Vec<Record>);

struct Record {
    index: Option<usize>,
    generation: u32,
    /// Of its node. A record has none once that has been deleted.
    span: Option<Range<usize>>,
    children: Vec<Link>,
    parents: Vec<Link>,
}

struct Link {
    index: Option<u64>,
    generation: Option<u64>,
    at: usize,
}

impl Link {
    fn of(handle: &Region) -> Self {
        let [index, generation] = ["Index", "Generation"].map(|part| handle.whole(part));
        Self { index, generation, at: handle.span.start }
    }
}

impl Links {
    pub fn add(&mut self, record: &Region) {
        // Each kind of node keeps its links at a depth of its own. Taking every link in its record
        // leaves none that Fyrox could follow unchecked.
        let (mut children, mut parents) = (Vec::new(), Vec::new());
        record.each(&mut |region| match region.name {
            "Children" => {
                let handles = region.children.iter().filter(|child| child.field("Index").is_some());
                children.extend(handles.map(Link::of))
            }
            "Parent" if region.whole("Generation") > Some(0) => parents.push(Link::of(region)),
            _ => {}
        });
        let node = record.child("Payload").filter(|payload| payload.whole("IsSome") > Some(0));
        self.0.push(Record {
            index: record.name.strip_prefix("Item").and_then(|index| index.parse().ok()),
            generation: record.whole("Generation").and_then(|n| n.try_into().ok()).unwrap_or(0),
            span: node.map(|node| node.span.clone()),
            children,
            parents,
        });
    }

    pub fn finish(self, file: &Region, outline: &mut Outline) -> Result<(), Fault> {
        let find = |path: &[&str]| file.find(path).ok_or_else(|| file.fault("it holds no scene"));
        let (list, Self(mut records)) = (find(&NODES)?, self);
        records.sort_by_key(|record| record.index);
        let is_whole = records.iter().enumerate().all(|(at, record)| record.index == Some(at));
        if !is_whole || list.whole("Length") != Some(records.len() as u64) {
            return Err(list.fault("a node is missing or repeated. Was it merged by hand?"));
        }
        let follow = |link: &Link| {
            let generation = link.generation.filter(|&generation| generation > 0);
            let named = |to: &Record| to.span.is_some() && Some(to.generation.into()) == generation;
            (link.index.and_then(|index| usize::try_from(index).ok()))
                .filter(|&index| records.get(index).is_some_and(named))
                .ok_or_else(|| Fault::new(link.at, "a node is linked to one that does not exist"))
        };
        let children = records.iter().map(|record| record.children.iter().map(follow).collect());
        let children: Vec<_> = children.collect::<Result<_, _>>()?;
        let root = follow(&Link::of(find(&["Scene", "Graph", "Root"])?))?;
        let (found_under, depth) = descend(&children, [root]).map_err(|why| list.fault(why))?;

        let nodes = &mut outline.layout.nodes;
        for (index, (record, under)) in records.iter().zip(found_under).enumerate() {
            let Some(span) = record.span.clone() else { continue };
            let under =
                under.ok_or_else(|| Fault::new(span.start, "a node is not linked to the scene"))?;
            for parent in &record.parents {
                if under != Some(follow(parent)?) {
                    return Err(Fault::new(
                        parent.at,
                        "a node's parent does not list it as a child",
                    ));
                }
            }
            let node = NodeSpan { index: index as u32, generation: record.generation, span };
            nodes.insert(if index == root { 0 } else { nodes.len() }, node);
        }
        (outline.nodes, outline.depth) = (nodes.len() as u64, depth);
        Ok(())
    }
}

/// For each node, whether it was reached and from which parent.
type FoundUnder = Vec<Option<Option<usize>>>;

/// Walks down from `roots`, and also gives the depth that it came to.
pub fn descend(
    children: &[Vec<usize>],
    roots: impl IntoIterator<Item = usize>,
) -> Result<(FoundUnder, usize), String> {
    let mut found_under = vec![None; children.len()];
    let mut open: Vec<_> = roots.into_iter().map(|root| (root, None, 1)).collect();
    let mut deepest = 0;
    while let Some((node, parent, depth)) = open.pop() {
        if found_under[node].replace(parent).is_some() {
            return Err("a node is its own ancestor, or has two parents".into());
        }
        if depth > DEPTH {
            return Err(format!("its nodes nest over {DEPTH} deep"));
        }
        deepest = deepest.max(depth);
        open.extend(children[node].iter().map(|&child| (child, Some(node), depth + 1)));
    }
    Ok((found_under, deepest))
}
