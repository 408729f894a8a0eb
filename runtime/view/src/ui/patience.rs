//! How long one frame spends on a game's new text and pictures. What is left waits for the next, so
//! that the window always gets to the shell's way out.

use std::time::{Duration, Instant};

const LONGEST_WAIT: Duration = Duration::from_millis(200);

pub struct Patience {
    is_endless: bool,
    /// Set by the first piece of work, which is therefore always done.
    until: Option<Instant>,
    pub ran_out: bool,
}

impl Patience {
    pub fn new(of_game: bool) -> Self {
        Self { is_endless: !of_game, until: None, ran_out: false }
    }

    /// Whether one more piece of work may start.
    pub fn lasts(&mut self) -> bool {
        if !self.is_endless && !self.ran_out {
            let now = Instant::now();
            self.ran_out = now > *self.until.get_or_insert(now + LONGEST_WAIT);
        }
        !self.ran_out
    }
}
