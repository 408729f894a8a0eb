//! Files that pass one by one, and are too much together.

use kumpu_pack::{File, Files, Problem};
use kumpu_vet::{Catalog, limits};

use crate::scenes::{MATERIAL, embedded, id, scene};
use crate::{assert_limit, assert_refused, pictures, sounds};

const MAIN: &str = "scenes/main.rgs";

/// Each of `others` has its place in the list as its id.
fn catalog(main: String, others: impl IntoIterator<Item = (&'static str, Vec<u8>)>) -> Catalog {
    let mut files = Files::from([(MAIN.into(), File::new(main.into_bytes()))]);
    for ((extension, bytes), at) in others.into_iter().zip(0..) {
        let path = format!("assets/{at}.{extension}");
        files.insert(format!("{path}.meta"), File::new(format!("\"{}\"", id(at)).into_bytes()));
        files.insert(path, File::new(bytes));
    }
    Catalog::new(&files, &Catalog::default())
}

pub fn verdict(
    main: String,
    others: impl IntoIterator<Item = (&'static str, Vec<u8>)>,
) -> Result<(), Problem> {
    catalog(main, others).verdict(MAIN).unwrap()
}

pub fn using(file: u64) -> String {
    format!("Data[Uuid<uuid:{}>]{{}}", id(file))
}

fn follower(is_top: bool, original: u64) -> String {
    let links = format!("Original[Index<u32:{original}>]{{}}Resource[]{{{}}}", using(0));
    format!("Base[Name<str:\"\">IsResourceInstance<bool:{is_top}>]{{{links}}}")
}

/// `most` of these fit a game.
#[track_caller]
pub fn assert_weight(most: u64, check: impl Fn(u64) -> Result<(), Problem>) {
    assert_limit(most, "and the limit is 2048 MiB", check);
}

#[test]
fn small_pictures_and_sounds_count_as_what_they_unpack_to_once_a_scene_uses_them() {
    let (picture, sound) = (pictures::tga(4096, 4096), sounds::ogg_of(300));
    for (file, most) in [(("tga", picture), 23), (("ogg", sound), 81)] {
        let files = |count| vec![file.clone(); count as usize];
        assert_weight(most, |count| verdict(scene((0..count).map(using), ""), files(count)));
        assert_eq!(verdict(scene([using(0)], ""), files(10 * most)), Ok(()));
    }
}

#[test]
fn each_scene_has_a_sky_of_its_own_from_a_picture_that_they_share() {
    let skied = || scene([], &format!("SkyBox[]{{{}}}", using(0)));
    assert_weight(3, |count| {
        let scenes = (1..count).map(|_| ("rgs", skied().into()));
        verdict(skied(), [("tga", pictures::tga(4096, 4096))].into_iter().chain(scenes))
    });
}

#[test]
fn nodes_that_make_much_of_little_count_as_that() {
    let emitter = |rate, life| {
        format!("a[SpawnRate<u32:{rate}>]{{LifeTime[Start<f32:1>End<f32:{life}>]{{}}}}")
    };
    for (node, most) in [
        ("BlockSize[Value<vec2u32:1024; 1024>]{}".into(), 21),
        ("a[HeightMapSize<vec2u32:1024; 1024>]{}".into(), 63),
        ("Surfaces[]{Value[Length<u32:10000>]{}}".into(), 26),
        (emitter(10_000, "10"), 53),
    ] {
        assert_weight(most, |count| verdict(scene(vec![node.clone(); count as usize], ""), []));
    }
    for life in ["inf", "NaN"] {
        assert_refused(verdict(scene([emitter(1, life)], ""), []), "MiB");
    }
}

#[test]
fn a_prefab_counts_for_each_instance_and_each_node_that_takes_after_it() {
    let prefab = |inside: &str, nodes| [("rgs", scene(vec![inside.into(); nodes], "").into())];
    let heavy = || prefab("BlockSize[Value<vec2u32:1024; 1024>]{}", 1);
    for is_top in [true, false] {
        let nodes = |count| vec![follower(is_top, 1); count as usize];
        assert_weight(20, |count| verdict(scene(nodes(count), ""), heavy()));
    }
    assert_eq!(verdict(scene((0..200).map(|at| follower(false, at)), ""), heavy()), Ok(()));
    assert_limit(limits::NODES / 1000 - 1, "over 200000 nodes", |count| {
        verdict(scene(vec![follower(true, 0); count as usize], ""), prefab("", 999))
    });
}

#[test]
fn a_node_keeps_its_fingerprint_until_it_or_a_file_that_the_scene_uses_changes() {
    let fingerprints = |second: &str, side| {
        let nodes = [embedded(1, MATERIAL, &using(0)), second.into()];
        let catalog = catalog(scene(nodes, ""), [("tga", pictures::tga(side, 1))]);
        let scene = catalog.scene(MAIN).unwrap().unwrap();
        scene.nodes().map(|node| node.fingerprint).collect::<Vec<_>>()
    };
    let before = fingerprints("a[]{}", 1);
    let kept = |after: Vec<_>| after.iter().zip(&before).map(|(a, b)| a == b).collect::<Vec<_>>();
    assert_eq!(kept(fingerprints("b[]{}", 1)), [true, true, false]);
    assert_eq!(kept(fingerprints("a[]{}", 2)), [false; 3]);
}
