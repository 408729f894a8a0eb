use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use fyrox::graph::SceneGraph;
use fyrox::gui::{UserInterface, color::ColorPicker, numeric::NumericUpDown};
use fyroxed_base::{Editor, scene::GameScene};
use kumpu_level::{BodyKind, Level, Prop};
use kumpu_scene::PropValue;

use crate::driver::{Driver, Finder, named, text, text_in};
use crate::games::{copy, given, in_own_process, launcher, load, repository};

const BUMPER: &str = include_str!("bumper.lua");
const SCRIPT: &str = "scripts/bumper.lua";

#[test]
fn an_obstacle_that_is_made_in_the_editor_bounces_a_guests_ball_and_moves_during_the_match() {
    let Some(game) = given() else {
        let game = copy(&repository());
        fs::write(game.path().join(SCRIPT), BUMPER).unwrap();
        let mut screen = Command::new("Xvfb");
        screen.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x860x24"]);
        let mut screen = Helper(screen.stdout(Stdio::piped()).spawn().expect("Xvfb is needed"));
        let number = BufReader::new(screen.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.unwrap().unwrap());
        // The editor takes keys only with a window manager to give it the focus.
        let _manager = Helper(Command::new("openbox").env("DISPLAY", &display).spawn().unwrap());
        return in_own_process(game.path(), &display);
    };
    let mut editor = Driver::start(&game, true);
    editor.see(text("zone light"));
    editor.see(text("No problems"));

    add_a_spawn_point_and_a_zone(&editor);
    add_a_body_with_a_new_script(&editor);
    add_the_obstacle(&editor);
    set_its_props(&editor);
    break_and_mend_its_script(&editor, &game);
    play(&mut editor, &game);
}

struct Helper(Child);

impl Drop for Helper {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn create(editor: &Driver, item: &'static str) {
    editor.click(text("Kumpu"));
    editor.click(text(item));
}

/// The first number on the inspector's line for a property.
fn x_of(property: &'static str) -> impl Finder {
    move |ui: &UserInterface| {
        let mut line = text(property)(ui)?;
        loop {
            let number = ui.find(line, &mut |node| node.cast::<NumericUpDown<f32>>().is_some());
            match number {
                Some((number, _)) => return Some(number),
                None => line = ui[line].parent(),
            }
        }
    }
}

fn prop(editor: &Editor, name: &str) -> Option<PropValue> {
    let scene = editor.scenes.current_scene_controller_ref().downcast_ref::<GameScene>()?;
    let graph = &editor.engine.scenes[scene.scene].graph;
    let (obstacle, _) = graph.find_by_name_from_root("static body")?;
    kumpu_scene::settings(graph, obstacle)?.props.remove(name)
}

#[track_caller]
fn expect_prop(editor: &Driver, name: &'static str, value: Option<PropValue>) {
    editor.until(move |editor| (prop(editor, name) == value).then_some(()));
}

fn add_a_spawn_point_and_a_zone(editor: &Driver) {
    create(editor, "Spawn Point");
    editor.fill(x_of("Local Position"), "-6");
    create(editor, "Trigger Zone");
    editor.fill(x_of("Local Position"), "-10");

    // The problems panel notices a scale that physics ignores, and leads to the node.
    editor.fill(x_of("Local Scale"), "2");
    editor.click(text("node 'collider' of 'trigger zone': physics ignores the scale"));
    editor.see(text("Is Sensor"));
    editor.screenshot("problem");
    editor.control("z");
    editor.control("z");
    editor.see(text("No problems"));
}

fn add_a_body_with_a_new_script(editor: &Driver) {
    create(editor, "Kinematic Body");
    editor.fill(x_of("Local Position"), "-14");
    create(editor, "Dynamic Body");
    create(editor, "New Behaviour Script");
    editor.see(text("scripts/dynamic_body.lua"));
    editor.see(named("prop speed"));
}

fn add_the_obstacle(editor: &Driver) {
    create(editor, "Static Body");
    editor.fill(x_of("Local Position"), "8");
    editor.click(named("behaviour"));
    editor.click(text(SCRIPT));
}

fn set_its_props(editor: &Driver) {
    editor.fill(named("prop speed"), "99");
    expect_prop(editor, "speed", Some(PropValue::Number(20.0)));
    editor.click(named("reset speed"));
    expect_prop(editor, "speed", None);
    editor.control("z");
    expect_prop(editor, "speed", Some(PropValue::Number(20.0)));
    editor.fill(named("prop speed"), "8");
    editor.fill(named("prop greeting"), "Bonk");
    editor.click(named("prop loud"));
    expect_prop(editor, "loud", Some(PropValue::Boolean(false)));
    editor.fill(x_of("from"), "-3.5");
    expect_prop(editor, "from", Some(PropValue::Vector([-3.5, 0.0, 0.0].into())));
    editor.click(named("prop tint"));
    editor.fill(
        |ui: &UserInterface| {
            let mut pickers = ui.nodes().iter().filter(|node| node.is_globally_visible());
            Some(pickers.find_map(|node| node.cast::<ColorPicker>())?.blue.to_base())
        },
        "255",
    );
    editor.click(text("Behaviour"));
    expect_prop(editor, "tint", Some(PropValue::Vector([1.0, 136.0 / 255.0, 1.0].into())));
    editor.click(named("prop mood"));
    editor.click(text("cross"));
    editor.click(named("prop prize"));
    editor.click(text("scenes/ball.rgs"));
    editor.click(named("prop friend"));
    editor.click(text_in(named("node picker"), "field"));
    editor.click(text_in(named("node picker"), "OK"));
    editor.screenshot("props");
}

fn break_and_mend_its_script(editor: &Driver, game: &Path) {
    fs::write(game.join(SCRIPT), BUMPER.replace("loud = true,", "loud = ,")).unwrap();
    editor.see(text("scripts/bumper.lua:7:"));
    editor.see(named("prop speed"));
    expect_prop(editor, "speed", Some(PropValue::Number(8.0)));
    fs::write(game.join(SCRIPT), BUMPER.replace("mood =", "temper =")).unwrap();
    editor.see(named("prop temper"));
    editor.see(text("cross (kept"));
    editor.see(text("node 'static body': "));
    fs::write(game.join(SCRIPT), BUMPER).unwrap();
    editor.see(text("No problems"));
}

fn play(editor: &mut Driver, game: &Path) {
    assert!(
        launcher().program.exists(),
        "run the tests of the whole workspace, which builds kumpu"
    );
    editor.fill(named("Guests"), "1");
    editor.fill(named("Delay ms"), "50");
    editor.fill(named("Loss %"), "5");
    editor.click(named("play"));
    // The ball's middle stops a metre short of the obstacle's.
    editor.until_logged("Host: scripts/bumper.lua:27: Bonk: Guest 1 at x = 7");
    editor.screenshot("playing");

    let level = Level::from_bytes(&load(game).level("scenes/hill.rgs").unwrap().bytes).unwrap();
    let node = |name: &str| level.nodes.iter().find(|node| node.name == name).unwrap();
    let props = &node("static body").behaviour.as_ref().unwrap().props;
    assert_eq!(props["mood"], Prop::Text("cross".into()));
    assert_eq!(props["prize"], Prop::Text("scenes/ball.rgs".into()));
    assert_eq!(props["friend"], Prop::Node(node("field").id));
    assert_eq!(props["loud"], Prop::Boolean(false));
    assert_eq!(node("kinematic body").body.as_ref().unwrap().kind, BodyKind::Kinematic);
    assert_eq!(node("spawn point").pose.translation.x, -6.0);
    assert!(node("trigger zone").body.as_ref().unwrap().colliders[0].sensor);

    editor.xdotool(&["search", "--name", "FyroxEd", "windowactivate", "--sync"]);
    editor.fill(x_of("Local Position"), "11");
    // A text box keeps Ctrl+S to itself.
    editor.click(text("No problems"));
    editor.control("s");
    editor.until_logged("Guest 1: reloaded");
    editor.until_logged("Host: scripts/bumper.lua:27: Bonk: Guest 1 at x = 10");

    editor.forget_log();
    fs::write(game.join(SCRIPT), BUMPER.replace("local bumper = {", "local bumper = = {")).unwrap();
    editor.until_logged("Host: scripts/bumper.lua:4:");
    editor.see(text("node 'static body': scripts/bumper.lua:4:"));
    editor.screenshot("log");
    editor.click(named("stop"));
    editor.until_logged("The match has ended");

    fs::write(game.join(SCRIPT), BUMPER).unwrap();
    editor.forget_log();
    editor.fill(named("Bots"), "2");
    editor.click(text("No problems"));
    // Left to Fyrox, this key would run Cargo.
    editor.xdotool(&["key", "F5"]);
    editor.until_logged("Playing scenes/hill.rgs");
    editor.until_logged("Robot 2 joined");
    assert!(editor.ask(|editor| editor.mode.is_edit()));
}
