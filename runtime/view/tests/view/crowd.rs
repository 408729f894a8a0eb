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

#[test]
fn things_of_one_shape_share_a_call_whatever_their_colours() {
    let grey = |key: u64| Color([key as u8, key as u8, key as u8, 255]);
    let tinted =
        |key| Instance { color: Some(grey(key)), ..at(50.0 + key as f32 / 8.0, ball(key)) };
    let mut viewer = Viewer::new(game(&[]), []);
    for count in [1, 8, 9, 100, 2] {
        viewer.change(|world| world.instances = (0..count).map(tinted).collect());
        assert!(viewer.drawn().iter().map(|(_, color)| color.unwrap().r).eq(0..count as u8));
        for pass in ["GBuffer", "DirectionalShadow"] {
            assert!(matches!(&viewer.bundles(pass)[..], [only] if only.instances.len() == 1));
        }
    }
}
