//! Fyrox's files are a tree of named regions with named fields, written as text or as binary.

use std::{borrow::Cow, ops::Range};

use uuid::Uuid;

use crate::limits::{NESTING, VALUES};

/// The way to the list of a scene's nodes.
pub const NODES: [&str; 4] = ["Scene", "Graph", "Pool", "Records"];
/// Fyrox finds an item by searching its region from the start, so a region costs the square of its
/// size. This much allows one list of about 30,000.
const MAX_SEARCH: u64 = 1 << 30;

pub struct Fault {
    /// An offset into the file.
    pub at: usize,
    pub why: String,
}

impl Fault {
    pub fn new(at: usize, why: impl Into<String>) -> Self {
        Self { at, why: why.into() }
    }
}

/// As much of a value as the checks need.
pub enum Value<'a> {
    /// An unsigned integer or a boolean.
    Whole(u64),
    Real(f32),
    Text(&'a str),
    /// Two `u32`.
    Pair([u64; 2]),
    /// With its offset in the file.
    Uuid(Uuid, usize),
    Blob(Cow<'a, [u8]>),
    Array {
        kind: u8,
        element: u32,
        length: usize,
    },
    Other,
}

pub struct Field<'a> {
    pub name: &'a str,
    pub value: Value<'a>,
}

pub struct Region<'a> {
    pub name: &'a str,
    /// Where in the file it is, and its name.
    pub span: Range<usize>,
    pub name_at: usize,
    pub fields: Vec<Field<'a>>,
    pub children: Vec<Region<'a>>,
}

/// Where a name is repeated the first one counts, as it does in Fyrox.
impl<'a> Region<'a> {
    pub fn field(&self, name: &str) -> Option<&Value<'a>> {
        self.fields.iter().find(|field| field.name == name).map(|field| &field.value)
    }

    pub fn whole(&self, name: &str) -> Option<u64> {
        if let Value::Whole(whole) = self.field(name)? { Some(*whole) } else { None }
    }

    pub fn real(&self, name: &str) -> Option<f32> {
        if let Value::Real(real) = self.field(name)? { Some(*real) } else { None }
    }

    /// How many items it says that it has, if it is a list. Some kinds are made up when missing.
    pub fn length(&self) -> u64 {
        self.whole("Length").max(self.whole("Count")).unwrap_or(0)
    }

    pub fn uuid(&self, name: &str) -> Option<Uuid> {
        if let Value::Uuid(uuid, _) = self.field(name)? { Some(*uuid) } else { None }
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn find(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |region, name| region.child(name))
    }

    /// Visits this region and all beneath it.
    pub fn each<'s>(&'s self, visit: &mut impl FnMut(&'s Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.each(visit));
    }

    pub fn fault(&self, why: impl Into<String>) -> Fault {
        Fault::new(self.span.start, why)
    }
}

type TakeNode<'n> = &'n mut dyn FnMut(&Region) -> Result<(), Fault>;

/// A place in a file, and what reading up to there would cost Fyrox.
pub struct Cursor<'a, 'n> {
    bytes: &'a [u8],
    /// The same, if it is all text. That is quicker to tell once than for each word.
    text: &'a str,
    pub at: usize,
    /// The names of the regions that are open.
    trail: Vec<&'a str>,
    take_node: TakeNode<'n>,
    items: u64,
    search: u64,
}

impl<'a, 'n> Cursor<'a, 'n> {
    /// Starts after the four bytes that name the format. A scene's nodes go to `take_node` one by
    /// one and not into the tree, which would be several times the size of the file.
    pub fn new(bytes: &'a [u8], take_node: TakeNode<'n>) -> Self {
        let text = str::from_utf8(bytes).unwrap_or_default();
        Self { bytes, text, at: 4, trail: Vec::new(), take_node, items: 0, search: 0 }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    pub fn fault(&self, why: impl Into<String>) -> Fault {
        Fault::new(self.at, why)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        let taken = self.rest().get(..length).ok_or_else(|| self.fault("it ends too early"))?;
        self.at += length;
        Ok(taken)
    }

    pub fn take_text(&mut self, length: usize) -> Result<&'a str, Fault> {
        let (start, taken) = (self.at, self.take(length)?);
        let text = self.text.get(start..self.at).or_else(|| str::from_utf8(taken).ok());
        text.ok_or_else(|| self.fault("it has text that is not UTF-8"))
    }

    pub fn count(&mut self, items: u64) -> Result<(), Fault> {
        self.items = self.items.saturating_add(items);
        if self.items > VALUES {
            let why = format!("it holds over {VALUES} values. Use prefabs for what repeats");
            return Err(self.fault(why));
        }
        Ok(())
    }

    pub fn open(
        &mut self,
        name: &'a str,
        start: usize,
        name_at: usize,
    ) -> Result<Region<'a>, Fault> {
        if self.trail.len() >= NESTING {
            return Err(self.fault(format!("its values nest over {NESTING} deep")));
        }
        self.count(1)?;
        self.trail.push(name);
        Ok(Region { name, span: start..start, name_at, fields: Vec::new(), children: Vec::new() })
    }

    pub fn adopt(&mut self, parent: &mut Region<'a>, child: Region<'a>) -> Result<(), Fault> {
        if self.trail[1..] == NODES {
            return (self.take_node)(&child);
        }
        parent.children.push(child);
        Ok(())
    }

    pub fn close(&mut self, mut region: Region<'a>) -> Result<Region<'a>, Fault> {
        self.trail.pop();
        region.span.end = self.at;
        let size = (region.fields.len() + region.children.len()) as u64;
        let claimed = size.max(region.length());
        self.count(claimed - size).map_err(|fault| region.fault(fault.why))?;
        self.search += size * claimed;
        if self.search > MAX_SEARCH {
            return Err(region.fault("its lists are too long: about 30,000 items is the limit"));
        }
        Ok(region)
    }
}
