use kumpu_pack::Problem;
use kumpu_vet::{limits, validate};

use crate::{assert_limit, assert_refused, times};

pub const MATERIAL: &str = "0e54fe44-0c58-4108-a681-d6eefc88c234";
const TEXTURE: &str = "02c23a44-55fa-411a-bc39-eb7a5eadf15c";

pub fn id(number: u64) -> String {
    format!("00000000-0000-0000-0000-{number:012}")
}

fn link(place: u64, index: u64) -> String {
    format!("Item{place}[Index<u32:{index}>Generation<u32:1>]{{}}")
}

/// Each node's children, and what else it holds.
fn tree(nodes: &[(Vec<u64>, String)], settings: &str) -> String {
    let record = |at: u64| {
        let (children, inside) = &nodes[at as usize];
        let links = times(children.len() as u64, |place| link(place, children[place as usize]));
        let node = format!("Data[]{{NodeData[]{{Children[]{{{links}}}{inside}}}}}");
        format!("Item{at}[Generation<u32:1>]{{Payload[IsSome<u8:1>]{{{node}}}}}")
    };
    let (count, root) = (nodes.len() as u64, "Root[Index<u32:0>Generation<u32:1>]{}");
    let pool = format!("Pool[]{{Records[Length<u32:{count}>]{{{}}}}}", times(count, record));
    format!("FTAX:0;File[]{{Scene[]{{Graph[]{{{root}{pool}}}{settings}}}}}")
}

/// A root with these nodes beneath it.
pub fn scene(nodes: impl IntoIterator<Item = String>, settings: &str) -> String {
    let mut nodes: Vec<_> = nodes.into_iter().map(|inside| (Vec::new(), inside)).collect();
    nodes.insert(0, ((1..=nodes.len() as u64).collect(), String::new()));
    tree(&nodes, settings)
}

pub fn embedded(number: u64, kind: &str, inside: &str) -> String {
    let data = format!("ArcData[TypeUuid<uuid:{kind}>]{{{inside}}}");
    format!("Value[Uuid<uuid:{}>]{{Embedded[Id<u64:{number}>]{{{data}}}}}", id(number))
}

fn check(inside: String) -> Result<(), Problem> {
    validate("a.rgs", scene([inside], "").as_bytes())
}

#[test]
fn nodes_and_values_nest_only_so_deep() {
    assert_limit(limits::DEPTH as u64, "nest over 200 deep", |depth| {
        let node = |at| (Vec::from_iter((at + 1 < depth).then_some(at + 1)), String::new());
        validate("a.rgs", tree(&(0..depth).map(node).collect::<Vec<_>>(), "").as_bytes())
    });
    assert_limit(limits::NESTING as u64, "nest over 64 deep", |depth| {
        let [open, close] = ["a[]{", "}"].map(|mark| mark.repeat(depth as usize));
        validate("a.material", format!("FTAX:0;{open}{close}").as_bytes())
    });
}

#[test]
fn a_file_holds_only_so_many_values_and_one_list_far_fewer() {
    // The list itself is one.
    assert_limit(limits::VALUES - 1, "over 4000000 values", |count| {
        validate("a.material", format!("FTAX:0;a[Length<u32:{count}>]{{}}").as_bytes())
    });
    assert_limit(1 << 15, "lists are too long", |count| {
        validate("a.material", format!("FTAX:0;a[]{{{}}}", "b[]{}".repeat(count as _)).as_bytes())
    });
    assert_limit(limits::MATERIAL_VALUES, "a material has over 128", |count| {
        check(format!("ResourceBindings[]{{Properties[Count<u32:{count}>]{{}}}}"))
    });
}

#[test]
fn sizes_that_fyrox_would_allocate_are_bounded() {
    for (name, field, limit) in [
        ("BlockSize", "BlockSize[Value<vec2u32:9; N>]{}", 1024),
        ("HeightMapSize", "a[HeightMapSize<vec2u32:N; 9>]{}", 4099),
        ("MaskSize", "MaskSize[Value<vec2u32:N; N>]{}", 4096),
        ("Width", "Kind[Width<u32:N>]{}", 4099),
        ("SpawnRate", "a[SpawnRate<u32:N>]{}", 100_000),
        ("Resolution", "Resolution[Value<u64:N>]{}", 2048),
    ] {
        assert_limit(limit, name, |value| check(field.replace('N', &value.to_string())));
    }
}

#[test]
fn a_game_cannot_bring_a_shader_nor_embed_what_is_not_checked() {
    assert_eq!(check(embedded(1, MATERIAL, &embedded(2, TEXTURE, ""))), Ok(()));
    assert_refused(validate("assets/a.shader", b"()"), "built-in shader");
    let (shader, sound) =
        ("f1346417-b726-492a-b80f-c02096c6c019", "f6a077b7-c8ff-4473-a95b-0289441ea9d8");
    assert_refused(check(embedded(1, MATERIAL, &embedded(2, shader, ""))), "built-in shader");
    assert_refused(check(embedded(1, sound, "")), "may be embedded");
    assert_refused(check(embedded(1, MATERIAL, &embedded(1, MATERIAL, ""))), "holds itself");
}

#[test]
fn what_is_copied_for_each_mention_cannot_be_shared() {
    let mention = format!("Value[Uuid<uuid:{}>]{{Embedded[Id<u64:1>]{{}}}}", id(1));
    let both = embedded(1, TEXTURE, "") + &mention;
    assert_eq!(check(both.clone()), Ok(()));
    assert_refused(check(format!("Chunks[]{{{both}}}")), "a terrain shares");
    let sky = scene([], &format!("SkyBox[]{{{both}}}"));
    assert_refused(validate("a.rgs", sky.as_bytes()), "a sky shares");
}
