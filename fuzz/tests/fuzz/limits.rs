//! docs/security.md writes a limit as `[64 KiB](../FILE "CONSTANT")`.

use std::fs;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// Where a constant may find another that its own file lacks.
const SHARED: [&str; 2] = ["runtime/sim/src/lib.rs", "runtime/pack/src/listing.rs"];

fn read(path: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{path}")).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// A constant, or a field of one, that is a product or a shift.
fn value(path: &str, name: &str) -> f64 {
    let source = [path].into_iter().chain(SHARED).map(read).collect::<String>();
    let defined = source.lines().find_map(|line| {
        let constant = || line.split_once(&format!("const {name}: "))?.1.split_once(" = ");
        let field = line.trim().strip_prefix(&format!("{name}: "));
        let field = field.filter(|value| value.starts_with(|c: char| c.is_ascii_digit()));
        constant().map(|(_, value)| value).or(field)
    });
    let defined = defined.unwrap_or_else(|| panic!("{path} has no {name}"));
    let term = |term: &str| {
        let number = term.replace('_', "").parse();
        number.unwrap_or_else(|_| value(path, term.rsplit("::").next().unwrap()))
    };
    let words: Vec<_> = defined.trim_end_matches([';', ',']).split(' ').collect();
    words[1..].chunks(2).fold(term(words[0]), |left, step| match step[0] {
        "*" => left * term(step[1]),
        "/" => left / term(step[1]),
        "<<" => left * term(step[1]).exp2(),
        other => panic!("{name} has a {other} in it"),
    })
}

#[test]
fn the_page_on_security_has_the_limits_that_the_code_has() {
    let (page, mut checked) = (read("docs/security.md"), 0);
    for link in page.split('[').filter_map(|link| link.split_once("\")")) {
        let (shown, target) = link.0.split_once("](../").unwrap();
        let (path, name) = target.split_once(" \"").unwrap();
        let (number, unit) = shown.split_once(' ').unwrap_or((shown, ""));
        let units =
            [("", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30), ("MB", 1_000_000)];
        let (_, unit) = units.into_iter().find(|(name, _)| *name == unit).unwrap();
        let stated = number.replace(',', "").parse::<f64>().unwrap() * f64::from(unit);
        assert_eq!(stated, value(path, name), "{name} in {path}");
        checked += 1;
    }
    assert!(checked > 50);
}
