use crate::game::rules;

#[test]
fn a_misused_call_says_where_what_was_expected_and_what_came() {
    for (statement, words) in [
        ("game.spawn({})", "call it with a colon: game:spawn"),
        ("game:spwan({})", "game has no 'spwan'. Did you mean 'spawn'?"),
        ("game:call('x')", "only a view or a bot can call game:call"),
        ("game:spawn()", "options: expected a table, got nil"),
        ("game:spawn({ postion = 1 })", "no option 'postion'. Did you mean 'position'?"),
        (
            "game:spawn({ shape = 'cube' })",
            "one of \"sphere\", \"box\", \"capsule\", \"cylinder\", \"cone\", got \"cube\"",
        ),
        ("game:spawn({ shape = 'box', size = 2 })", "size: expected a finite vector"),
        ("game:spawn({ shape = 'box', size = vec(1, 0, 1) })", "size: expected parts from 0.001"),
        ("game:spawn({ shape = 'box', mass = 0 })", "mass: expected a number from"),
        ("game:spawn({ shape = 'box', layers = { 33 } })", "layers from 1 to 32"),
        ("game:spawn({ shape = 'box', layers = { ground = true } })", "layers from 1 to 32"),
        ("game:spawn({ shape = 'box', lock_position = 'w' })", "axes such as \"xz\", got \"w\""),
        ("game:spawn({ size = vec(1, 1, 1) })", "`size` needs a `shape`"),
        ("game:spawn({ body = 'dynamic' })", "`body` needs a `shape`"),
        ("game:spawn({ color = 'blu' })", "color: expected a colour"),
        ("game:spawn({ color = vec(0 / 0, 0, 0) })", "color: expected a colour"),
        ("game:spawn({ owner = ball })", "owner: expected a player or nil, got an entity"),
        ("game:spawn({ prefab = 'scenes/none.rgs' })", "there is no file 'scenes/none.rgs'"),
        ("game:spawn({ model = 'assets/none.glb' })", "there is no file 'assets/none.glb'"),
        ("game:spawn({ model = 'scripts/door.lua' })", "expected a .glb, .gltf or .rgs file"),
        ("game:spawn({ behaviour = 'Door' })", "Did you mean 'scripts/door.lua'?"),
        ("game:spawn({ behaviour = 'door', props = { sped = 1 } })", "Did you mean 'speed'?"),
        ("game:spawn({ state = { a = 1 } })", "`state` needs a `behaviour`"),
        ("game:spawn({ name = string.rep('x', 300) })", "at most 256 bytes"),
        ("ball.push(vec(1, 0, 0))", "call it with a colon"),
        (
            "ball:push(1, 0, 0)",
            "entity:push: impulse: expected a finite vector with parts within 1000000, got 1",
        ),
        ("ball:move(vec(1, 0, 0))", "expected a \"character\" body, got \"dynamic\""),
        ("ball:teleport()", "position: expected a finite vector"),
        ("ball:pusj()", "Did you mean 'push'?"),
        ("ball.id = 5", "entity.id is read-only"),
        ("ball[true] = 5", "entity has no field"),
        ("ball.parent = ball", "cannot be inside itself"),
        ("ball:destroy() game:spawn({ parent = ball })", "has been destroyed"),
        ("game:emit()", "name: expected a string"),
        ("game:emit('x', { f = print })", "argument 1.f: expected plain data, got a function"),
        ("game:emit('x', string.rep('x', 1e6))", "limit of 64 KiB"),
        ("local t = {} t.t = t game:emit('x', t)", "or hold themselves"),
        ("game.players[1].emit('x')", "call it with a colon"),
        ("game:after(1, print)", "handler: expected a string"),
        ("game:after(1, 'strat')", "no function rules.strat to call. Did you mean 'start'?"),
        ("game:after(0 / 0, 'start')", "seconds: expected a finite number, got NaN"),
        ("game:restart('scenes/none.rgs')", "there is no file"),
        ("game:load('scripts/door.lua')", "is not a scene"),
        ("game:find(5)", "name: expected a string, got 5"),
        ("game:raycast(vec(0, 0, 0), vec(1, 0, 0))", "reach: expected a finite number, got nil"),
        ("game:raycast(vec(0, 0, 0), vec(1, 0, 0), 1, { ignor = ball })", "Did you mean 'ignore'?"),
        ("game:overlap({ shape = 'box' })", "size: expected a finite vector"),
        (
            "game:route(vec(0, 0, 0), vec(1, 0, 0), { radius = -1 })",
            "radius: expected a number from",
        ),
        ("math.random(0)", "no whole number from 1 to 0"),
        ("math.random({})", "math.random: expected a finite number or nil, got a table"),
        ("require('Door')", "Did you mean 'scripts/door.lua'?"),
        ("require('kumpu.ui')", "this script cannot use 'kumpu.ui'"),
    ] {
        let source = format!(
            "function rules.start(game) local ball = game:spawn({{ shape = 'sphere' }})\n{statement}\nend"
        );
        let mut game =
            rules(&source).with("scripts/door.lua", "return { props = { speed = 1 } }").start();
        game.endure(2).expect_error("rules.lua:2", words);
        assert!(game.json()["entities"].as_u64() <= Some(1), "{statement}");
    }
}

#[test]
fn a_faulty_behaviour_is_blamed_on_its_own_file() {
    for (script, place, words) in [
        ("\nreturn {", "b.lua:2", "Expected"),
        ("\nerror('no')", "b.lua:2", "no"),
        ("return 5", "b.lua", "must return a table, got 5"),
        ("return { tick = 5 }", "b.lua", "tick: expected a function"),
        ("return { state = { x = {} } }", "b.lua", "declares nothing"),
    ] {
        let source = "function rules.start(game) game:spawn({ behaviour = 'b' }) end";
        rules(source).with("scripts/b.lua", script).start().endure(1).expect_error(place, words);
    }
}
