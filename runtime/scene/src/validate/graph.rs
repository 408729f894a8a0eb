//! Fyrox follows the links between nodes by recursion, so they must form one tree, and not a deep
//! one.

use super::MAX_DEPTH;
use super::tree::{Fault, Region};

/// Gives the number of nodes and the depth of their tree.
pub fn check(file: &Region) -> Result<(usize, usize), Fault> {
    let find = |path: &[&str]| file.find(path).ok_or_else(|| file.fault("it holds no scene"));
    let list = find(&["Scene", "Graph", "Pool", "Records"])?;
    // The binary form has every list backwards.
    let mut records: Vec<_> = list.children.iter().collect();
    records.sort_by_key(|record| (record.name.len(), record.name));
    let is_whole =
        records.iter().enumerate().all(|(at, record)| record.name == format!("Item{at}"));
    if !is_whole || list.whole("Length") != Some(records.len() as u64) {
        return Err(list.fault("a node is missing or repeated. Was it merged by hand?"));
    }
    let is_node = |record: &Region| {
        record.child("Payload").and_then(|payload| payload.whole("IsSome")).is_some_and(|n| n > 0)
    };
    let follow = |handle: &Region| {
        let index = handle.whole("Index").map(|index| index as usize);
        let generation = handle.whole("Generation").filter(|&generation| generation > 0);
        let named = |record: &&Region| is_node(record) && record.whole("Generation") == generation;
        index
            .filter(|&index| records.get(index).is_some_and(named))
            .ok_or_else(|| handle.fault("a node is linked to one that does not exist"))
    };

    // Each kind of node keeps its links at a depth of its own. Taking every link in its record
    // leaves none that Fyrox could follow unchecked.
    let mut children = vec![Vec::new(); records.len()];
    let mut parents = Vec::new();
    for (index, record) in records.iter().enumerate() {
        let mut links = Vec::new();
        record.each(&mut |region| match region.name {
            "Children" => {
                links.extend(region.children.iter().filter(|c| c.field("Index").is_some()))
            }
            "Parent" if region.whole("Generation") > Some(0) => parents.push((index, region)),
            _ => {}
        });
        children[index] = links.into_iter().map(follow).collect::<Result<_, _>>()?;
    }

    let root = follow(find(&["Scene", "Graph", "Root"])?)?;
    let (found_under, depth) = descend(&children, vec![root]).map_err(|why| list.fault(why))?;
    for (index, parent) in parents {
        if found_under[index] != Some(Some(follow(parent)?)) {
            return Err(parent.fault("a node's parent does not list it as a child"));
        }
    }
    match records.iter().zip(&found_under).find(|(record, up)| is_node(record) && up.is_none()) {
        Some((record, _)) => Err(record.fault("a node is not linked to the scene")),
        None => Ok((found_under.iter().flatten().count(), depth)),
    }
}

/// For each node, whether it was reached and from which parent.
type FoundUnder = Vec<Option<Option<usize>>>;

/// Walks down from `roots`, and also gives the depth that it came to.
pub fn descend(children: &[Vec<usize>], roots: Vec<usize>) -> Result<(FoundUnder, usize), String> {
    let mut found_under = vec![None; children.len()];
    let mut open: Vec<_> = roots.into_iter().map(|root| (root, None, 1)).collect();
    let mut deepest = 0;
    while let Some((node, parent, depth)) = open.pop() {
        if found_under[node].replace(parent).is_some() {
            return Err("a node is its own ancestor, or has two parents".into());
        }
        if depth > MAX_DEPTH {
            return Err(format!("its nodes nest over {MAX_DEPTH} deep"));
        }
        deepest = deepest.max(depth);
        open.extend(children[node].iter().map(|&child| (child, Some(node), depth + 1)));
    }
    Ok((found_under, deepest))
}
