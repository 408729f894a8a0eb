use std::time::Duration;

use fyrox::gui::draw::{CommandTexture, DrawingContext};
use fyrox::gui::font::BUILT_IN_ITALIC;
use fyrox::resource::texture::TextureResource;
use kumpu_frame::*;

use crate::files::{WIDE_SVG, game, png, problems};
use crate::screen::*;

pub fn paint(screen: &mut Screen) -> DrawingContext {
    let mut drawing = DrawingContext::new(Default::default());
    screen.ui.paint(&mut drawing);
    drawing
}

/// Shows and paints until nothing is left for a later frame.
pub fn settle(
    screen: &mut Screen,
    of_game: &Widget,
    of_shell: &Widget,
) -> (DrawingContext, Vec<String>) {
    let mut told = Vec::new();
    loop {
        screen.show_layers([(of_game.clone(), false), (of_shell.clone(), false)]);
        let drawing = paint(screen);
        told.extend(problems(screen.events()));
        if !told.is_empty() || !screen.ui.is_busy() && !screen.ui.needs_paint() {
            return (drawing, told);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn texture(drawing: &DrawingContext) -> TextureResource {
    let [command] = &drawing.get_commands()[..] else { panic!("it is not one draw call") };
    let CommandTexture::Texture(texture) = &command.texture else { panic!("it has no texture") };
    texture.clone()
}

pub fn size(texture: &TextureResource) -> [u32; 2] {
    texture.data_ref().kind().rectangle_size().unwrap().into()
}

fn crowd(first: &str) -> Widget {
    let cell =
        |id| text(id, if id == 1 { first } else { "x" }).with(|it| it.paint.background = WHITE);
    widget(0, Kind::Grid { columns: 50 }, (1..=1000).map(cell))
}

#[test]
fn a_thousand_widgets_are_one_draw_call_and_are_painted_again_only_when_one_changes() {
    let mut screen = Screen::of(crowd("a"));
    assert_eq!(paint(&mut screen).get_commands().len(), 1);
    screen.show(crowd("a"));
    screen.ui.handle(Event::Hover(Vec2::splat(300.0)));
    assert!(!screen.ui.needs_paint());
    screen.show(crowd("b"));
    assert!(screen.ui.needs_paint());
}

#[test]
fn a_button_answers_hover_and_press_without_a_new_frame() {
    let mut screen =
        Screen::of(button(1).with(|it| it.paint.background = Color([100, 100, 100, 255])));
    let face = |screen: &mut Screen| {
        assert!(screen.ui.needs_paint());
        paint(screen).get_vertices().last().unwrap().color.r
    };
    assert_eq!(face(&mut screen), 100);
    screen.ui.handle(Event::Hover(screen.center(1)));
    assert!(face(&mut screen) > 100);
    screen.finger(0, Phase::Down, screen.center(1));
    assert!(face(&mut screen) < 100);
}

#[test]
fn a_panel_is_cut_from_a_white_part_of_the_texture_that_it_shares_with_text() {
    let drawing = paint(&mut Screen::of(text(1, "Hi").with(|it| it.paint.background = WHITE)));
    let (texture, source) = (texture(&drawing), drawing.get_vertices()[0].tex_coord);
    let side = size(&texture)[0] as usize;
    let [x, y] = [source.x, source.y].map(|part| (part * side as f32) as usize);
    assert_eq!(texture.data_ref().data()[(y * side + x) * 4..][..4], [255; 4]);
}

#[test]
fn a_text_of_one_line_is_cut_to_its_room() {
    let name = Text { one_line: true, ..string("A very long\nname indeed") };
    let row = [widget(2, Kind::Text(name), []), block(3, 720.0, 10.0)];
    let mut screen = Screen::of(widget(1, Kind::Row, row));
    assert_eq!([screen.place(2)[0], screen.place(2)[2], screen.place(2)[3]], [0, 80, 25]);
    let drawing = paint(&mut screen);
    let right = drawing.get_vertices().iter().map(|vertex| vertex.pos.x).fold(0.0, f32::max);
    assert!((60.0..=82.0).contains(&right), "it ends at {right}");
}

#[test]
fn an_svg_is_drawn_with_the_pixels_that_it_covers() {
    let mut screen = Screen::with_files(&[("assets/wide.svg", WIDE_SVG)]);
    screen.show(image(1, "assets/wide.svg"));
    screen.ui.resize([844, 390], Default::default());
    assert_eq!(size(&texture(&paint(&mut screen))), [52, 26]);
    screen.ui.resize([3840, 2160], Default::default());
    assert!((288..305).contains(&size(&texture(&paint(&mut screen)))[0]));
}

#[test]
fn a_new_version_draws_only_an_edited_image_anew() {
    let (small, large) = (png(8, 8), png(16, 16));
    let mut screen = Screen::with_files(&[]);
    let mut drawn = |files: &[(&str, &[u8])]| {
        screen.files = game(files);
        screen.show(image(1, "assets/a.png"));
        texture(&paint(&mut screen))
    };
    let first = drawn(&[("assets/a.png", &small)]);
    assert!(first == drawn(&[("assets/a.png", &small), ("assets/b.png", &large)]));
    assert_eq!(size(&drawn(&[("assets/a.png", &large)])), [16, 16]);
}

#[test]
fn an_image_that_is_missing_broken_or_too_costly_is_one_problem() {
    let svg = |inside: &str| {
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{inside}</svg>"#)
    };
    let many = svg(&r#"<rect width="1" height="1"/>"#.repeat(6000));
    let slow = svg(
        r#"<filter id="f"><feMorphology radius="900"/></filter><rect width="9" height="9" filter="url(#f)"/>"#,
    );
    let dashed = svg(r#"<path d="M0 0H9000" stroke="red" stroke-dasharray=".01"/>"#);
    let tiled = svg(
        r#"<pattern id="p" width="9000" height="9000"><rect width="1" height="1"/></pattern><rect width="9" height="9" fill="url(#p)"/>"#,
    );
    let flooded = svg(
        r#"<filter id="f" width="9000" height="9000"><feFlood/></filter><rect width="9" height="9" filter="url(#f)"/>"#,
    );
    let cases: [(&str, &[u8], &str); 9] = [
        ("assets/dashed.svg", dashed.as_bytes(), "too many shapes"),
        ("assets/tiled.svg", tiled.as_bytes(), "too slow"),
        ("assets/flooded.svg", flooded.as_bytes(), "too slow"),
        ("assets/text.png", b"hello", "not an SVG, PNG or JPEG"),
        ("assets/cut.png", &png(64, 64)[..50], "damaged"),
        ("assets/huge.png", &png(5000, 1), "at most 4096 pixels"),
        ("assets/open.svg", b"<svg", "cannot be read"),
        ("assets/many.svg", many.as_bytes(), "too many shapes"),
        ("assets/slow.svg", slow.as_bytes(), "too slow"),
    ];
    let mut screen = Screen::with_files(&cases.map(|(path, bytes, _)| (path, bytes)));
    let missing = ("assets/Huge.png", "Did you mean 'assets/huge.png'?");
    for (path, cause) in cases.map(|(path, _, cause)| (path, cause)).into_iter().chain([missing]) {
        screen.show(image(1, path));
        screen.show(image(2, path));
        paint(&mut screen);
        let [problem] = &problems(screen.events())[..] else {
            panic!("not one problem with {path}")
        };
        assert!(problem.starts_with(path) && problem.contains(cause), "{problem}");
    }
}

#[test]
fn an_svg_cannot_show_a_file_of_this_machine() {
    let folder = tempfile::tempdir().unwrap();
    let private = folder.path().join("private.svg");
    std::fs::write(&private, WIDE_SVG).unwrap();
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 40"><image href="{}" width="80" height="40"/></svg>"#,
        private.display()
    );
    let mut screen = Screen::with_files(&[("assets/peek.svg", svg.as_bytes())]);
    screen.show(image(1, "assets/peek.svg"));
    assert!(texture(&paint(&mut screen)).data_ref().data().iter().all(|&byte| byte == 0));
}

#[test]
fn a_game_has_its_own_fonts_and_a_broken_one_falls_back() {
    let italic = &BUILT_IN_ITALIC.data_source.as_ref().unwrap().bytes;
    let mut screen = Screen::with_files(&[("assets/own.ttf", italic), ("assets/bad.ttf", b"no")]);
    let mut show = |font: Option<&str>| {
        let letters = Text { font: font.map(Into::into), ..string("King of the Hill") };
        let (_, told) =
            settle(&mut screen, &widget(1, Kind::Text(letters), []), &block(2, 0.0, 0.0));
        (screen.place(1)[2], told)
    };
    let [(usual, _), (own, _), (bad, told)] =
        [None, Some("assets/own.ttf"), Some("assets/bad.ttf")].map(&mut show);
    assert!(own != usual && bad == usual);
    assert!(told[0].starts_with("assets/bad.ttf: this is not a TrueType"));
}

/// It needs a system font with Cyrillic, such as DejaVu Sans.
#[test]
fn letters_that_the_built_in_font_lacks_come_from_the_system_and_only_they_start_a_search() {
    let mut screen = Screen::of(text(1, "Äijä"));
    assert!(!screen.ui.is_busy());
    let letters = || widget(0, Kind::Row, [text(1, "Щ"), text(2, "г")]);
    screen.show(letters());
    assert_eq!(screen.place(1)[2], screen.place(2)[2], "both are the box for a missing letter");
    while screen.ui.is_busy() {
        std::thread::sleep(Duration::from_millis(5));
        screen.show(letters());
    }
    assert!(screen.place(1)[2] > screen.place(2)[2]);
}
