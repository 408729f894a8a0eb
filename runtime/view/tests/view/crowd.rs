use kumpu_frame::*;

use crate::files::game;
use crate::world::{RED, Viewer, at, ball};

#[test]
fn ten_thousand_balls_are_all_drawn_in_a_hundred_calls_with_no_nodes() {
    let x = |key: u64| key as f32 / 128.0;
    let viewer = Viewer::new(game(&[]), (0..10_000).map(|key| at(x(key), ball(key))));
    assert!(viewer.drawn().into_iter().map(|(x, _)| x).eq((0..10_000).map(x)));
    for pass in ["GBuffer", "DirectionalShadow"] {
        let calls: usize = viewer.bundles(pass).iter().map(|bundle| bundle.instances.len()).sum();
        assert!((1..=100).contains(&calls));
    }
    assert!(viewer.node_count() < 10);
}

#[test]
fn a_ball_has_fewer_triangles_the_smaller_it_looks() {
    let triangles = [5.0, 20.0, 90.0].map(|x| {
        let viewer =
            Viewer::new(game(&[]), [Instance { scale: Vec3::splat(0.5), ..at(x, ball(1)) }]);
        viewer.bundles("GBuffer")[0].data.data_ref().geometry_buffer.len()
    });
    assert_eq!(triangles, [960, 224, 48]);
}

#[test]
fn what_is_out_of_sight_is_left_out_but_not_what_reaches_into_it() {
    let large = Instance { scale: Vec3::splat(30.0), color: Some(RED), ..at(110.0, ball(99)) };
    let viewer =
        Viewer::new(game(&[]), (0..50).map(|key| at(key as f32 * 10.0, ball(key))).chain([large]));
    assert!(viewer.drawn().into_iter().map(|(x, _)| x).eq((0..12).map(|step| step as f32 * 10.0)));
}

/// Cones of sixteen reds that no eye tells apart are too few of a kind to be drawn together.
#[cfg(target_os = "linux")]
#[test]
fn things_that_are_drawn_together_look_as_they_do_one_by_one_with_their_shadows() {
    use crate::world::{instance, world};

    crate::live::Live::run(&[], Some(kumpu_view::Quality::High), |live| {
        let [together, apart] = [0, 1].map(|step| {
            let cone = |key: u64| Instance {
                position: Vec3::new((key % 8) as f32 - 3.5, -2.0, 5.0 + (key / 8) as f32),
                rotation: Quat::from_rotation_z(key as f32),
                color: Some(Color([
                    200 + step * (key % 4) as u8,
                    step * (key / 4 % 4) as u8,
                    0,
                    255,
                ])),
                ..instance(key, Model::Shape { shape: Shape::Cone, size: Vec3::new(0.5, 0.9, 0.5) })
            };
            let floor =
                instance(99, Model::Shape { shape: Shape::Box, size: Vec3::new(30.0, 1.0, 30.0) });
            let things = (0..40).map(cone).chain([Instance { position: Vec3::Y * -3.0, ..floor }]);
            live.with(|shared| shared.frame.world = Some(world(game(&[]), things)));
            live.picture()
        });
        let red = together.pixels().filter(|pixel| pixel[0] > 90 && pixel[1] < 60).count();
        let different =
            together.iter().zip(apart.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count();
        assert!(red > 2000 && different < 100, "{red} red pixels, {different} different parts");
    });
}
