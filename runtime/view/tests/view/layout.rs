use kumpu_frame::Size::{Fill, Fit, Units};
use kumpu_frame::*;
use proptest::prelude::*;

use crate::files::WIDE_SVG;
use crate::screen::*;

#[test]
fn the_short_side_is_600_units_on_a_phone_and_at_4k() {
    let mut screen = Screen::of(block(1, 10.0, 10.0).size(Fill, Fill));
    for (pixels, units) in
        [([390, 844], [600, 1298]), ([844, 390], [1298, 600]), ([3840, 2160], [1067, 600])]
    {
        screen.ui.resize(pixels, Default::default());
        assert_eq!(screen.place(1)[2..], units);
        assert_eq!(screen.ui.take_input().screen.round().as_ivec2().to_array(), units);
    }
}

#[test]
fn a_stack_places_by_anchor_inside_padding_and_margin_and_then_by_offset() {
    let corner = block(2, 100.0, 50.0).with(|it| {
        (it.layout.anchor, it.layout.margin) = ([Align::End, Align::Start], 5.0);
    });
    let moved = widget(3, Kind::Stack, [block(4, 100.0, 50.0)]).with(|it| it.layout.offset.x = 7.0);
    let stack = widget(1, Kind::Stack, [corner, moved]).size(Fill, Fill);
    let screen = Screen::of(stack.with(|it| it.layout.padding = 20.0));
    assert_eq!(screen.place(2), [675, 25, 100, 50]);
    assert_eq!(screen.place(4), [357, 275, 100, 50]);
}

#[test]
fn those_that_fill_share_what_the_others_leave() {
    let fill = |id| block(id, 0.0, 0.0).size(Fill, Fill);
    let row =
        widget(1, Kind::Row, [fill(2), block(3, 180.0, 40.0), fill(4)]).size(Fill, Units(100.0));
    let screen =
        Screen::of(row.with(|it| (it.layout.gap, it.layout.align) = (10.0, Align::End)).top_left());
    assert_eq!(screen.place(2), [0, 0, 300, 100]);
    assert_eq!(screen.place(3), [310, 60, 180, 40]);
    assert_eq!(screen.place(4), [500, 0, 300, 100]);
}

#[test]
fn a_column_that_fits_stretches_its_filling_children_to_the_widest() {
    let wrap = |id, width| widget(id, Kind::Button, [block(id + 10, width, 20.0)]).size(Fill, Fit);
    let screen = Screen::of(widget(1, Kind::Column, [wrap(2, 100.0), wrap(3, 200.0)]).top_left());
    assert_eq!(screen.place(2), [0, 0, 200, 20]);
    assert_eq!(screen.place(12), [50, 0, 100, 20], "a button centres what is on it");
}

#[test]
fn a_grid_has_equal_columns_and_rows_as_high_as_they_need() {
    let cells = [block(2, 40.0, 10.0), block(3, 60.0, 30.0), block(4, 20.0, 20.0).top_left()];
    let grid = widget(1, Kind::Grid { columns: 2 }, cells).with(|it| it.layout.gap = 4.0);
    let screen = Screen::of(grid.top_left());
    assert_eq!(screen.place(1), [0, 0, 124, 54]);
    assert_eq!(
        [2, 3, 4].map(|id| screen.place(id)),
        [[10, 10, 40, 10], [64, 0, 60, 30], [0, 34, 20, 20]]
    );
}

#[test]
fn long_text_wraps_and_leaves_its_neighbour_on_the_screen() {
    let row = widget(1, Kind::Row, [text(2, &"word ".repeat(25)), text(3, "OK")]);
    let screen = Screen::of(row);
    let ([left, _, width, height], [_, _, _, line]) = (screen.place(1), screen.place(3));
    assert_eq!((left, width, height), (0, 800, 2 * line));
    assert_eq!(screen.place(3)[2], Screen::of(text(3, "OK")).place(3)[2]);
}

#[test]
fn a_word_wider_than_its_room_is_broken() {
    let screen = Screen::of(text(1, &"m".repeat(20)).size(Units(100.0), Fit));
    assert!(screen.place(1)[3] >= 4 * 25);
}

#[test]
fn text_that_looks_like_markup_is_as_wide_as_its_letters() {
    let width = |string: &str| Screen::of(text(1, string)).place(1)[2];
    let name = "<b>%s[color]</b>";
    let letters: i32 = name.chars().map(|letter| width(&letter.to_string())).sum();
    assert!((width(name) - letters).abs() < letters / 10);
}

#[test]
fn an_image_keeps_its_proportions() {
    let mut screen = Screen::with_files(&[("assets/wide.svg", WIDE_SVG)]);
    for (width, height, size) in
        [(Fit, Fit, [80, 40]), (Units(200.0), Fit, [200, 100]), (Fit, Units(10.0), [20, 10])]
    {
        screen.show(image(1, "assets/wide.svg").size(width, height));
        assert_eq!(screen.place(1)[2..], size);
    }
}

#[test]
fn a_list_gives_way_to_its_neighbours_and_scrolls() {
    let long = widget(2, Kind::List, (10..40).map(button));
    let mut screen = Screen::of(widget(1, Kind::Column, [long, button(3)]));
    assert_eq!(screen.place(3), [350, 550, 100, 50]);
    assert!(screen.find(39).is_none());
    screen.ui.handle(Event::Hover(screen.center(2)));
    screen.ui.handle(Event::Wheel(-1000.0));
    assert_eq!(screen.place(39), [350, 500, 100, 50]);
}

fn any_tree() -> impl Strategy<Value = Widget> {
    let length = || prop_oneof![8 => 0f32..300.0, 1 => proptest::num::f32::ANY];
    let size = move || prop_oneof![Just(Fit), Just(Fill), length().prop_map(Units)];
    let layout = move || {
        (size(), size(), length(), length(), length()).prop_map(
            |(width, height, margin, padding, gap)| Layout {
                width,
                height,
                margin: margin / 20.0,
                padding: padding / 20.0,
                gap,
                ..Layout::default()
            },
        )
    };
    let leaf = prop_oneof![
        ("[ -~äא\n\t\u{301}]{0,30}", length())
            .prop_map(|(text, size)| Kind::Text(Text { size, ..string(&text) })),
        length().prop_map(|value| Kind::Bar { value, color: WHITE }),
        (length(), length()).prop_map(|(min, max)| Kind::Slider {
            value: 1.0,
            min,
            max,
            color: WHITE
        }),
        Just(Kind::Stick { color: WHITE }),
        Just(Kind::Entry { text: string("ä"), hint: String::new(), max_chars: 5 }),
        Just(image(0, "assets/wide.svg").kind),
    ];
    let leaf =
        (leaf, layout()).prop_map(|(kind, layout)| Widget { kind, layout, ..Widget::default() });
    leaf.prop_recursive(4, 30, 5, move |child| {
        let groups = [Kind::Stack, Kind::Row, Kind::Column, Kind::List, Kind::Button];
        let kind = prop_oneof![
            prop::sample::select(groups.to_vec()),
            (0..4u16).prop_map(|columns| Kind::Grid { columns })
        ];
        (kind, layout(), prop::collection::vec(child, 0..5), 0..5u64).prop_map(
            |(kind, layout, children, id)| widget(id, kind, children).with(|it| it.layout = layout),
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_tree_can_be_shown_worked_and_painted_and_leaves_nothing_held(tree in any_tree()) {
        let mut screen = Screen::with_files(&[("assets/wide.svg", WIDE_SVG)]);
        screen.show_layers([(tree, true)]);
        screen.keys("down right enter backspace down left space");
        screen.finger(1, Phase::Down, Vec2::new(400.0, 300.0));
        screen.finger(1, Phase::Move, Vec2::new(410.0, 250.0));
        crate::painting::paint(&mut screen);
        screen.show(text(99, "Gone"));
        let events = screen.events();
        let holds = |down| events.iter().filter(|event| matches!(event, Event::Widget { action, .. } if *action == Action::Hold(down))).count();
        prop_assert_eq!(holds(true), holds(false));
    }
}
