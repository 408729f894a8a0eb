//! One walk over a file's tree: what it uses, what it weighs, and what Fyrox must not see.

use std::collections::{BTreeMap, HashMap};

use uuid::{Uuid, uuid};

use super::NO_SHADERS;
use super::tree::{Fault, Region, Value};
use super::values::{check_field, check_mesh};
use crate::limits::MATERIAL_VALUES;
use crate::outline::{Copies, Outline};

pub const NODE_WEIGHT: u64 = 2 << 10;
const ITEM_WEIGHT: u64 = 512;
/// An item that may bring a material of its own with it.
const SURFACE_WEIGHT: u64 = 8 << 10;
/// With its four vertices.
const PARTICLE_WEIGHT: f32 = 400.0;
/// It is the mixer's time that a voice costs.
const VOICE_WEIGHT: u64 = 1 << 20;

const SOUND: Uuid = uuid!("28621735-8cd1-4fad-8faf-ecd24bf8aa99");
const PROBE: Uuid = uuid!("7e0c138f-e371-4045-bd2c-ff5b165c7ee6");
const SHADER: Uuid = uuid!("f1346417-b726-492a-b80f-c02096c6c019");
/// A texture, a material, a mesh and an animation's tracks.
const EMBEDDABLE: [Uuid; 4] = [
    uuid!("02c23a44-55fa-411a-bc39-eb7a5eadf15c"),
    uuid!("0e54fe44-0c58-4108-a681-d6eefc88c234"),
    uuid!("8a23a414-e66d-4e12-9628-92c6ab49c2f0"),
    uuid!("044d9f7c-5c6c-4b29-8de9-d0d975a48256"),
];
/// Properties of nodes that a match has no use for, and that can make Fyrox recurse or copy without
/// end. Each has a default.
const UNUSED: [&str; 6] = ["Navmesh", "Machine", "BatchingMode", "TileSet", "ActiveBrush", "Tiles"];

#[derive(Default)]
pub struct Survey {
    outline: Outline,
    prefabs: BTreeMap<Uuid, Followers>,
}

/// The nodes that take after those of one prefab.
#[derive(Default)]
struct Followers {
    instances: u64,
    by_handle: HashMap<Option<u64>, u64>,
    by_name: HashMap<blake3::Hash, u64>,
}

/// What a region is inside of.
#[derive(Clone, Copy, Default)]
struct Within<'a> {
    /// The nearest name that is not "Value", which Fyrox puts around a property.
    property: &'a str,
    resource: bool,
    /// A copy of a terrain has copies of its textures.
    terrain: bool,
    lightmap: bool,
    sky: bool,
}

impl Survey {
    pub fn node(&mut self, record: &Region) -> Result<(), Fault> {
        let data = record.find(&["Payload", "Data"]);
        let own = match data.and_then(|data| data.uuid("TypeUuid")) {
            Some(SOUND) => VOICE_WEIGHT,
            Some(PROBE) => {
                let mut side = 512;
                record.each(&mut |region| {
                    let own = region.whole("Value").filter(|_| region.name == "Resolution");
                    side = side.max(own.max(region.whole("Resolution")).unwrap_or(0));
                });
                side.saturating_pow(2).saturating_mul(128)
            }
            _ => 0,
        };
        self.add(own.saturating_add(NODE_WEIGHT), Within::default());
        self.walk(record, Within::default())
    }

    /// Takes what is left of the file once its nodes have been taken.
    pub fn finish(mut self, file: &Region) -> Result<Outline, Fault> {
        self.walk(file, Within { resource: true, ..Within::default() })?;
        let copies = |of: Followers| Copies {
            instances: of.instances,
            by_handle: of.by_handle.into_values().max().unwrap_or(0),
            by_name: of.by_name.into_values().max().unwrap_or(0),
        };
        self.outline.prefabs = self.prefabs.into_iter().map(|(id, of)| (id, copies(of))).collect();
        for ids in [&mut self.outline.uses, &mut self.outline.scripts] {
            ids.sort();
            ids.dedup();
        }
        Ok(self.outline)
    }

    fn add(&mut self, weight: u64, within: Within) {
        let total = match within.resource && !within.terrain {
            true => &mut self.outline.shared_weight,
            false => &mut self.outline.copy_weight,
        };
        *total = total.saturating_add(weight.saturating_mul(if within.sky { 7 } else { 1 }));
    }

    fn walk<'a>(&mut self, region: &Region<'a>, mut within: Within<'a>) -> Result<(), Fault> {
        if within.property == "NodeData" && UNUSED.contains(&region.name) {
            self.outline.layout.hide(region);
            return Ok(());
        }
        if region.name != "Value" {
            within.property = region.name;
        }
        match region.name {
            "Embedded" => within.resource = true,
            "Chunks" => within.terrain = true,
            "Lightmap" => within.lightmap = true,
            "SkyBox" => within.sky = true,
            "Scripts" => {
                let kinds = region.children.iter().filter_map(|script| script.uuid("TypeUuid"));
                self.outline.scripts.extend(kinds.filter(|kind| !kind.is_nil()));
            }
            "ResourceBindings" => check_material(region)?,
            _ => {}
        }
        if !region.fields.is_empty() {
            self.check_fields(region, within)?;
        }
        if let Some(vertices) = region.child("VertexBuffer") {
            check_mesh(region, vertices).ok_or_else(|| region.fault("a mesh is damaged"))?;
        }
        region.children.iter().try_for_each(|child| self.walk(child, within))
    }

    fn check_fields(&mut self, region: &Region, within: Within) -> Result<(), Fault> {
        for field in &region.fields {
            check_field(region.name, field.name, &field.value).map_err(|why| region.fault(why))?;
            let name = if field.name == "Value" { region.name } else { field.name };
            let weight = match (&field.value, name) {
                (Value::Text(text), _) => text.len() as u64,
                (Value::Blob(bytes), _) => bytes.len() as u64,
                (Value::Array { length, .. }, _) => *length as u64,
                // A terrain makes a mesh of one size, and a tree over the other.
                (Value::Pair([x, y]), "BlockSize") => x * y * 96,
                (Value::Pair([x, y]), "HeightMapSize") => x * y * 32,
                (Value::Whole(rate), "SpawnRate") => particles_weight(region, *rate),
                (Value::Whole(length), "Length" | "Count") => {
                    let is_surface = matches!(within.property, "Surfaces" | "Layers");
                    let each =
                        if is_surface || within.lightmap { SURFACE_WEIGHT } else { ITEM_WEIGHT };
                    length.saturating_mul(each)
                }
                (&Value::Uuid(id, at), "Uuid") if field.name == name => {
                    self.take_resource(region, id, at, within).map(|()| 0)?
                }
                (Value::Whole(is_top), "IsResourceInstance") => {
                    self.take_follower(region, *is_top > 0).map(|()| 0)?
                }
                _ => 0,
            };
            self.add(weight, within);
        }
        Ok(())
    }

    fn take_resource(
        &mut self,
        region: &Region,
        id: Uuid,
        at: usize,
        within: Within,
    ) -> Result<(), Fault> {
        let embedded = region.child("Embedded");
        let data = embedded.and_then(|embedded| embedded.child("ArcData"));
        match data.map(|data| data.uuid("TypeUuid").unwrap_or_default()) {
            Some(SHADER) => return Err(region.fault(NO_SHADERS)),
            Some(kind) if !EMBEDDABLE.contains(&kind) => {
                let why =
                    "only a picture, a material, a mesh or an animation may be embedded in it";
                return Err(region.fault(why));
            }
            None if within.terrain => return Err(region.fault("a terrain shares a texture")),
            None if within.sky && embedded.is_some() => {
                return Err(region.fault("a sky shares an embedded picture. Make that a file"));
            }
            _ => {}
        }
        match embedded {
            Some(embedded) => return self.outline.layout.embed(embedded, at),
            None => self.outline.uses.push(id),
        }
        self.outline.sky.extend(within.sky.then_some(id));
        Ok(())
    }

    fn take_follower(&mut self, base: &Region, is_top: bool) -> Result<(), Fault> {
        let Some(prefab) = base.find(&["Resource", "Data"]).and_then(|data| data.uuid("Uuid"))
        else {
            return if is_top { Err(base.fault("an instance has no prefab")) } else { Ok(()) };
        };
        let Some(Value::Text(name)) = base.field("Name").filter(|_| base.child("Name").is_none())
        else {
            return Err(base.fault("a node has no name"));
        };
        let followers = self.prefabs.entry(prefab).or_default();
        let original = base.child("Original").and_then(|handle| handle.whole("Index"));
        followers.instances += u64::from(is_top);
        *followers.by_handle.entry(original).or_default() += 1;
        *followers.by_name.entry(blake3::hash(name.as_bytes())).or_default() += 1;
        Ok(())
    }
}

fn check_material(bindings: &Region) -> Result<(), Fault> {
    let mut values = 0u64;
    bindings.each(&mut |list| values = values.saturating_add(list.length()));
    if values > MATERIAL_VALUES {
        return Err(bindings.fault(format!("a material has over {MATERIAL_VALUES} values")));
    }
    Ok(())
}

/// Of as many as can be alive at once. Fyrox keeps to an emitter's own limit only for a burst.
fn particles_weight(emitter: &Region, rate: u64) -> u64 {
    let life = |end| emitter.child("LifeTime")?.real(end).filter(|life| !life.is_nan());
    let life = life("Start").zip(life("End")).map_or(f32::MAX, |(start, end)| start.max(end));
    let burst = emitter.child("MaxParticles").filter(|most| {
        most.whole("IsSome") > Some(0) && emitter.whole("ResurrectParticles") == Some(0)
    });
    let most = burst.and_then(|most| most.whole("Data")).unwrap_or(u64::MAX) as f32;
    (((rate as f32 * life.max(0.0)).min(most) + rate as f32 / 30.0) * PARTICLE_WEIGHT) as u64
}
