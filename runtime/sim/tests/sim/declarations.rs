use crate::game::{assert_problem, rules};

#[test]
fn a_faulty_type_is_refused_on_its_line() {
    for (declaration, words) in [
        ("kumpu.number({ defualt = 1 })", "no option 'defualt'. Did you mean 'default'?"),
        ("kumpu.number(5)", "expected a table or nil, got 5"),
        ("kumpu.number({ default = 'x' })", "expected a number, got \"x\""),
        ("kumpu.number({ min = 2, max = 1 })", "`min` is greater than `max`"),
        ("kumpu.number({ step = 0 })", "`step` must be above 0"),
        ("kumpu.vector({ max = -1 })", "`max` is a length"),
        (
            "kumpu.string({ to = 'me' })",
            "one of \"all\", \"owner\", \"team\", \"host\", got \"me\"",
        ),
        ("kumpu.enum({})", "got an empty one"),
        ("kumpu.enum({ 1 })", "expected a string, got 1"),
        ("kumpu.enum({ 'a' }, { default = 'b' })", "one of \"a\""),
        ("kumpu.list()", "got nil"),
        ("kumpu.list(kumpu.number)", "got a function"),
        ("kumpu.list(kumpu.number({ to = 'host' }))", "cannot be hidden one by one"),
        ("kumpu.map(vec(0, 0, 0), 0)", "cannot be the key"),
        ("kumpu.record(5)", "expected a table of fields"),
        ("kumpu.color({ default = 'blu' })", "expected a colour"),
    ] {
        let problem = rules(&format!("\nrules.state = {{ x = {declaration} }}")).load().err();
        assert_problem(&problem.expect(declaration), "rules.lua:2", words);
    }
}

#[test]
fn faulty_rules_are_refused_with_the_entry_at_fault() {
    for (source, words) in [
        ("rules = nil", "End it with `return rules`"),
        ("rules.tick = 5", "rules.tick: expected a function"),
        ("rules.state = 5", "rules.state: expected a table"),
        ("rules.state = { x = {} }", "rules.state.x: {} declares nothing"),
        ("rules.state = { x = { 1, 2 } }", "For a list, use kumpu.list"),
        ("rules.state = { x = 0 / 0 }", "rules.state.x: expected a finite number"),
        ("rules.state = {} rules.state.x = rules.state", "16 levels"),
        (
            "local t = 0 for i = 1, 14 do t = { a = t, b = t, c = t } end rules.state = t",
            "4096 fields",
        ),
        ("rules.player = { saved = 0 }", "every player has 'saved' already"),
        ("rules.player = { name = '' }", "every player has 'name' already"),
        ("rules.player = { x = kumpu.number({ to = 'team' }) }", "needs a field named 'team'"),
        ("rules.rpc = { go = print }", "rules.rpc.go: expected a table"),
        ("rules.rpc = { go = {} }", "run: expected a function, got nil"),
        ("rules.rpc = { go = { run = print, rate = 0 } }", "above 0"),
        ("rules.rpc = { go = { run = print, arg = {} } }", "Did you mean 'args'?"),
        ("rules.rpc = { go = { run = print, args = { 0, x = 0 } } }", "a list or named"),
    ] {
        assert_problem(&rules(source).load().err().expect(source), "rules.lua", words);
    }
}
