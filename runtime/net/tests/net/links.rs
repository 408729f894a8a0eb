use std::{iter, time::Duration};

use kumpu_net::{Link, Pipe};

use crate::{millis, seconds};

/// Pushes 10,000 numbers at once, and gives them as they arrive.
fn arrivals(link: Link) -> Vec<(Duration, u32)> {
    let mut pipe = Pipe::new(link, 1);
    (0..10_000).for_each(|number| pipe.push(seconds(1), number));
    assert_eq!(pipe.pop(millis(999)), None);
    iter::from_fn(|| pipe.next_due().map(|due| (due - seconds(1), pipe.pop(due).unwrap())))
        .collect()
}

#[test]
fn a_perfect_link_keeps_everything_and_its_order() {
    assert!(arrivals(Link::default()).into_iter().eq((0..10_000).map(|n| (Duration::ZERO, n))));
}

#[test]
fn bad_wifi_delays_loses_repeats_and_reorders_as_much_as_it_says() {
    let (delays, mut numbers): (Vec<_>, Vec<_>) = arrivals(Link::bad_wifi()).into_iter().unzip();
    assert!(delays[0] >= millis(60) && delays[delays.len() - 1] <= millis(90));
    assert!(delays[delays.len() / 2].abs_diff(millis(75)) < millis(1));
    assert!(!numbers.is_sorted());
    numbers.sort();
    numbers.dedup();
    assert!((8900..9100).contains(&numbers.len()));
    assert!((60..120).contains(&(delays.len() - numbers.len())));
}
