use kumpu_pack::Problem;
use kumpu_vet::check_svg;

use crate::{assert_limit, assert_refused, times};

fn check(inside: &str) -> Result<(), Problem> {
    check_svg(&format!("<svg>{inside}</svg>")).map_err(|why| Problem::new("", why))
}

#[test]
fn an_svg_counts_as_it_is_with_every_copy_written_out() {
    let path = format!("<path d='M0 0{}'/>", " 1 1".repeat(100_000));
    for copy in ["<use href='#it'/>", "<g mask=\"url('#it')\"/>", "<g class='a b'/>"] {
        let part = format!("<style>.c, .b {{ mask: url(#it) }}</style><mask id='it'>{path}</mask>");
        assert_limit(40, "over 16 MiB", |count| check(&(copy.repeat(count as usize) + &part)));
    }
    let doubling =
        |at| format!("<g id='{at}'>{}</g>", format!("<use href='#{}'/>", at + 1).repeat(9));
    assert_refused(check(&times(20, doubling)), "over 16 MiB");
}

#[test]
fn parts_of_an_svg_hold_and_name_each_other_only_so_deep() {
    let nested = |depth| check(&("<g>".repeat(depth as usize) + &"</g>".repeat(depth as usize)));
    assert_limit(63, "over 64 deep", nested);
    assert_refused(nested(140_000), "over 64 deep");
    for step in [1, -1] {
        let mask = |at| format!("<mask id='{at}' mask='url(#{})'/>", at as i64 + step);
        assert_limit(63, "over 64 deep", |count| check(&times(count, mask)));
    }
    assert_refused(check("<g id='a'><use href='#a'/></g>"), "over 64 deep");
}

#[test]
fn what_cannot_be_counted_is_refused() {
    assert_refused(check("<marker/>"), "markers");
    assert_refused(check("<style>* { mask: url(#a) }</style>"), "plain classes");
    assert!(check_svg("<!DOCTYPE svg [<!ENTITY a 'b'>]><svg/>").unwrap_err().contains("entities"));
}
