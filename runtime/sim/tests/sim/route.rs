use glamx::{Pose3, Quat, Vec3};
use kumpu_sim::route::{Map, Walker};
use rapier3d::prelude::SharedShape;

const PERSON: Walker = Walker { radius: 0.4, height: 1.8, step: 0.35 };

type Solid = (Pose3, SharedShape);

fn block(min: [f32; 3], max: [f32; 3]) -> Solid {
    let half = (Vec3::from(max) - Vec3::from(min)) / 2.0;
    (Pose3::from_translation(Vec3::from(min) + half), SharedShape::cuboid(half.x, half.y, half.z))
}

fn floor() -> Solid {
    block([-12.0, -1.0, -12.0], [12.0, 0.0, 12.0])
}

/// Across the floor at x = 0, from `z` to `z_end`.
fn wall(z: f32, z_end: f32) -> Solid {
    block([-0.1, 0.0, z], [0.1, 3.0, z_end])
}

/// All of the floor from x = 2 on, raised.
fn terrace(height: f32) -> Solid {
    block([2.0, 0.0, -12.0], [12.0, height, 12.0])
}

/// Up to the terrace, between z = 6 and z = 9.
fn ramp(height: f32, degrees: f32) -> Solid {
    let foot = 2.0 - height / degrees.to_radians().tan();
    let side = |z| [Vec3::new(foot, 0.0, z), Vec3::new(2.0, 0.0, z), Vec3::new(2.0, height, z)];
    (Pose3::IDENTITY, SharedShape::convex_hull(&[side(6.0), side(9.0)].concat()).unwrap())
}

const WEST: Vec3 = Vec3::new(-8.0, 0.9, 0.0);

fn east(height: f32) -> Vec3 {
    Vec3::new(8.0, height + 0.9, 0.0)
}

fn route(level: &[Solid], from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
    Map::new(level, PERSON).route(from, to)
}

/// Points a few centimetres apart, all along the way.
fn along(from: Vec3, route: &[Vec3]) -> impl Iterator<Item = Vec3> {
    let legs = [&from].into_iter().chain(route).copied().zip(route).collect::<Vec<_>>();
    legs.into_iter().flat_map(|(a, &b)| (0..=200).map(move |n| a.lerp(b, n as f32 / 200.0)))
}

#[track_caller]
fn assert_keeps_clear(from: Vec3, route: &[Vec3], walls: &[Solid]) {
    for point in along(from, route) {
        for (pose, shape) in walls {
            let distance = shape.distance_to_point(pose, point.with_y(1.0), true);
            assert!(distance > PERSON.radius - 0.01, "{distance} at {point} of {route:?}");
        }
    }
}

#[test]
fn open_ground_is_crossed_in_one_line_to_the_ground_under_the_goal() {
    let route = route(&[floor()], WEST, Vec3::new(8.0, 20.0, 3.0)).unwrap();
    assert!(route.len() == 1 && route[0].distance(Vec3::new(8.0, 0.0, 3.0)) < 0.001, "{route:?}");
}

#[test]
fn a_wall_is_rounded_by_its_nearer_end_in_a_few_lines() {
    let level = [floor(), wall(-9.0, 4.0)];
    let route = route(&level, WEST, east(0.0)).unwrap();
    assert_keeps_clear(WEST, &route, &level[1..]);
    let points: Vec<_> = along(WEST.with_y(0.0), &route).collect();
    let length: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    assert!(route.len() <= 4 && length < 19.0, "{length} m: {route:?}");
}

#[test]
fn a_door_is_found_wherever_it_is_if_the_walker_fits() {
    for turn in 0..40 {
        let (z, turned) = (3.0 + turn as f32 * 0.037, Quat::from_rotation_y(turn as f32 * 0.11));
        for (width, fits) in [(1.0, true), (0.7, false)] {
            let level = [floor(), wall(-13.0, z), wall(z + width, 13.0)]
                .map(|(pose, shape)| (Pose3::from_rotation(turned) * pose, shape));
            let route = route(&level, turned * WEST, turned * east(0.0));
            assert_eq!(route.is_some(), fits, "a door of {width} m, turn {turn}");
            assert_keeps_clear(turned * WEST, &route.unwrap_or_default(), &level[1..]);
        }
    }
}

#[test]
fn a_step_is_climbed_and_a_ledge_only_dropped_from() {
    for (height, up, down) in
        [(0.35, true, true), (0.45, false, true), (4.0, false, true), (8.0, false, false)]
    {
        let level = [floor(), terrace(height)];
        assert_eq!(route(&level, WEST, east(height)).is_some(), up, "up {height} m");
        assert_eq!(route(&level, east(height), WEST).is_some(), down, "down {height} m");
    }
}

#[test]
fn a_ramp_is_climbed_up_to_45_degrees() {
    for (degrees, is_climbed) in [(20.0, true), (45.0, true), (55.0, false)] {
        let route = route(&[floor(), terrace(3.0), ramp(3.0, degrees)], WEST, east(3.0));
        assert_eq!(route.is_some(), is_climbed, "{degrees} degrees");
        for point in along(WEST, &route.unwrap_or_default()).filter(|p| (1.0..2.0).contains(&p.x)) {
            assert!((6.0..9.0).contains(&point.z), "{point} is off the ramp");
        }
    }
}

#[test]
fn stairs_are_climbed() {
    for (rise, tread) in [(0.15, 0.3), (0.25, 0.25), (0.3, 0.5)] {
        let step =
            |n| block([2.0 - n as f32 * tread, 0.0, 6.0], [2.0, (10 - n) as f32 * rise, 8.0]);
        let level: Vec<_> = (1..10).map(step).chain([floor(), terrace(10.0 * rise)]).collect();
        assert!(route(&level, WEST, east(10.0 * rise)).is_some(), "{rise} by {tread}");
    }
}

#[test]
fn the_floor_above_is_reached_by_the_ramp() {
    let level = [floor(), block([2.0, 2.8, -12.0], [12.0, 3.0, 12.0]), ramp(3.0, 30.0)];
    let route = route(&level, east(0.0), east(3.0)).unwrap();
    assert!(route.iter().any(|point| point.x < -1.0), "{route:?}");
    assert!((route[route.len() - 1].y - 3.0).abs() < 0.001);
}

#[test]
fn a_low_beam_stops_only_a_tall_walker() {
    let level = [floor(), block([-0.1, 1.4, -13.0], [0.1, 3.0, 13.0])];
    assert_eq!(route(&level, WEST, east(0.0)), None);
    let dog = Walker { radius: 0.3, height: 0.8, step: 0.2 };
    assert!(Map::new(&level, dog).route(WEST, east(0.0)).is_some());
}

#[test]
fn a_chasm_is_crossed_by_the_middle_of_a_plank_bridge() {
    let banks = [
        block([-12.0, -1.0, -12.0], [-3.0, 0.0, 12.0]),
        block([3.0, -1.0, -12.0], [12.0, 0.0, 12.0]),
    ];
    assert_eq!(route(&banks, WEST, east(0.0)), None);
    let plank = |n| block([n as f32 * 0.3, -0.1, 5.0], [n as f32 * 0.3 + 0.27, 0.0, 7.0]);
    let level: Vec<_> = (-10..10).map(plank).chain(banks).collect();
    let route = route(&level, WEST, east(0.0)).unwrap();
    for point in along(WEST, &route).filter(|point| point.x.abs() < 2.5) {
        assert!((5.3..6.7).contains(&point.z), "{point} of {route:?}");
    }
}

#[test]
fn a_mesh_is_walked_like_any_other_ground() {
    let hill = |x: f32, z: f32| Vec3::new(x, (4.0 - (x * x + z * z) / 3.0).max(0.0), z);
    let points = (0..25 * 25).map(|n| hill((n % 25 - 12) as f32, (n / 25 - 12) as f32));
    let squares = (0..24 * 25).filter(|n| n % 25 < 24);
    let triangles = squares.flat_map(|n| [[n, n + 25, n + 1], [n + 1, n + 25, n + 26]]);
    let mesh = SharedShape::trimesh(points.collect(), triangles.collect()).unwrap();
    let route = route(&[(Pose3::IDENTITY, mesh)], WEST, east(0.0)).unwrap();
    assert!(along(WEST, &route).all(|point| point.with_y(0.0).length() > 3.0), "{route:?}");
}

#[test]
fn both_ends_may_be_against_a_wall() {
    let (from, to) = (Vec3::new(-0.45, 0.9, 0.0), Vec3::new(0.15, 0.1, 0.0));
    let route = route(&[floor(), wall(-4.0, 4.0)], from, to).unwrap();
    assert!(route.iter().any(|point| point.z.abs() > 4.0), "{route:?}");
    assert!(route[route.len() - 1].distance(to.with_y(0.0)) < 0.001);
}

#[test]
fn there_is_no_route_to_nowhere() {
    assert_eq!(route(&[], WEST, east(0.0)), None);
    for to in [Vec3::new(50.0, 0.0, 0.0), Vec3::NAN, Vec3::splat(1e30)] {
        assert_eq!(route(&[floor()], WEST, to), None);
    }
    let endless = [block([-5e3, -1.0, -5e3], [5e3, 0.0, 5e3]), terrace(2.0)];
    assert_eq!(route(&endless, WEST, east(2.0)), None);
}

#[test]
fn earlier_routes_do_not_change_a_later_one() {
    let level = [floor(), wall(-9.0, 4.0), terrace(3.0), ramp(3.0, 30.0)];
    let mut used = Map::new(&level, PERSON);
    for turn in 0..20 {
        let from = Quat::from_rotation_y(turn as f32) * Vec3::new(9.0, 4.0, 0.0);
        let fresh = route(&level, from, east(3.0));
        assert!(fresh.is_some() && used.route(from, east(3.0)) == fresh, "from {from}");
    }
}
