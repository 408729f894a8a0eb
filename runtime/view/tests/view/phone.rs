//! What a phone does to a window, done on a desktop.

use fyrox::event::{DeviceId, Touch, TouchPhase, WindowEvent};
use image::RgbImage;
use kumpu_frame::*;
use kumpu_view::{Driver, Insets, Quality, Signal};

use crate::files::{WIDE_SVG, game};
use crate::live::Live;
use crate::painting::paint;
use crate::screen::*;
use crate::world::{RED, ball, instance, world};

/// With these Mesa has no desktop OpenGL that Fyrox can use, and no newer ES than the oldest phones.
pub const ES_3: [(&str, &str); 2] =
    [("MESA_GL_VERSION_OVERRIDE", "2.1"), ("MESA_GLES_VERSION_OVERRIDE", "3.0")];
const BLUE: Color = Color([0, 0, 255, 255]);
const CUT_OUT: Insets = Insets { left: 40, top: 0, right: 0, bottom: 20, keyboard: 0 };

/// A red ball in the middle of a blue sky, a green particle to the right of it, and a white button
/// in the top left corner.
fn frame() -> Frame {
    let files = game(&[("assets/wide.svg", WIDE_SVG)]);
    let (velocity, spread) = (Vec3::ZERO, Vec3::ZERO);
    let spark = Particles {
        image: None,
        burst: 1,
        rate: 0.0,
        life: 1e6,
        size: 1.0,
        velocity,
        spread,
        gravity: 0.0,
    };
    let spark =
        Instance { position: Vec3::new(-2.0, 0.0, 4.0), ..instance(2, Model::Particles(spark)) };
    let ball = Instance { position: Vec3::Z * 4.0, color: Some(RED), ..ball(1) };
    let things = [ball, Instance { color: Some(Color([0, 255, 0, 255])), ..spark }];
    let button = sized(1, Kind::Button, 200.0, 200.0).top_left().with(|it| {
        it.paint.background = WHITE;
        it.children = vec![image(2, "assets/wide.svg"), text(3, "Go")];
    });
    Frame {
        world: Some(World { sky: Some(BLUE), ..world(files.clone(), things) }),
        layers: vec![Layer {
            files,
            root: widget(0, Kind::Stack, [button]),
            modal: false,
            of_game: true,
        }],
        ..Frame::default()
    }
}

/// Which of red, green and blue are strong in a pixel.
fn hue(picture: &RgbImage, x: u32, y: u32) -> String {
    let parts = picture.get_pixel(x, y).0.into_iter().zip("rgb".chars());
    parts.filter(|(part, _)| *part > 100).map(|(_, name)| name).collect()
}

fn finger(live: &Live, id: u64, phase: TouchPhase, [x, y]: [f64; 2]) {
    let touch =
        Touch { device_id: DeviceId::dummy(), phase, location: (x, y).into(), force: None, id };
    live.send(Signal::Window(WindowEvent::Touch(touch)));
}

#[test]
fn on_opengl_es_3_the_picture_is_right_and_is_the_same_after_a_suspension() {
    Live::run(&ES_3, None, |live| {
        live.with(|shared| shared.frame = frame());
        let before = live.picture();
        let hues = [[200, 110], [310, 120], [380, 220], [5, 5]].map(|[x, y]| hue(&before, x, y));
        assert_eq!(hues, ["r", "g", "b", "rgb"]);

        finger(live, 0, TouchPhase::Started, [10.0, 10.0]);
        live.send(Signal::Suspend);
        live.wait(|| live.with(|shared| shared.events.contains(&act(1, Action::Hold(false)))));
        assert_eq!(
            hue(&live.picture(), 5, 5),
            "",
            "the window is gone, and frames are still asked for"
        );
        live.send(Signal::Resume);
        live.wait(|| live.picture() == before);
    });
}

#[test]
fn fingers_and_the_picture_keep_to_what_a_cut_out_leaves_at_any_density() {
    Live::run(&[("WINIT_X11_SCALE_FACTOR", "3")], None, |live| {
        live.with(|shared| shared.frame = frame());
        live.send(Signal::Insets(CUT_OUT));
        let picture = live.picture();
        assert_eq!(live.with(|shared| shared.screen.round()), Vec2::new(960.0, 600.0));
        assert_eq!(
            [[35, 25], [45, 15], [45, 25]].map(|[x, y]| hue(&picture, x, y)),
            ["b", "b", "rgb"]
        );
        // The field of view spans the 200 rows that are free, so the particle is 92 from the middle.
        assert_eq!(
            [[272, 120], [312, 120], [318, 120]].map(|[x, y]| hue(&picture, x, y)),
            ["g", "g", "b"]
        );

        live.with(|shared| shared.events.clear());
        finger(live, 0, TouchPhase::Started, [200.0, 120.0]);
        finger(live, 1, TouchPhase::Started, [45.0, 25.0]);
        finger(live, 1, TouchPhase::Ended, [45.0, 25.0]);
        live.wait(|| live.with(|shared| shared.events.len() >= 4));
        let events = live.with(|shared| shared.events.clone());
        let Event::Pointer { id: 1, phase: Phase::Down, position } = events[0] else {
            panic!("{events:?}")
        };
        assert_eq!(position.round(), Vec2::new(480.0, 300.0));
        assert_eq!(events[1..], press(1));
    });
}

#[test]
fn a_background_that_covers_the_screen_goes_under_a_cut_out_too() {
    let mut screen = Screen::of(
        block(1, 0.0, 0.0).size(Size::Fill, Size::Fill).with(|it| it.paint.background = BLUE),
    );
    screen.ui.resize([800, 400], CUT_OUT);
    let bounds = paint(&mut screen).get_commands()[0].bounds;
    assert!(bounds.x() <= 0.0 && bounds.y() <= 0.0 && bounds.w() >= 800.0 && bounds.h() >= 400.0);
}

#[test]
fn an_entry_asks_for_the_keyboard_at_each_tap_and_stays_above_it() {
    let entry = widget(1, Kind::Entry { text: string(""), hint: String::new(), max_chars: 9 }, []);
    let mut screen = Screen::of(entry.with(|it| it.layout.anchor[1] = Align::End));
    let bottom = |screen: &mut Screen| {
        paint(screen);
        screen.ui.area().to_pixels(screen.find(1).unwrap().rect.max).y
    };
    screen.tap(1);
    let first = screen.ui.typing();
    screen.tap(1);
    assert!(first.is_some() && screen.ui.typing() > first);
    screen.ui.resize([800, 600], Insets { keyboard: 250, ..Insets::default() });
    assert_eq!(bottom(&mut screen), 350.0);
    screen.keys("enter");
    assert_eq!((screen.ui.typing(), bottom(&mut screen)), (None, 600.0));
}

#[test]
fn the_quality_is_low_on_a_phone_and_where_there_is_no_graphics_card() {
    let quality = |name: &str, is_embedded| Driver { renderer: name.into(), is_embedded }.quality();
    assert_eq!(quality("Mali-G52", true), Quality::Low);
    assert_eq!(quality("llvmpipe (LLVM 15.0.6, 256 bits)", false), Quality::Low);
    assert_eq!(quality("NVIDIA GeForce RTX 3060/PCIe/SSE2", false), Quality::High);
}
