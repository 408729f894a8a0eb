//! All that a host leaves to its heir, who then runs the match from it.

use kumpu_sim::{Options, Sim, Tick, TickInput, Value};
use kumpu_sync::wire::{Reader, Writer, read_value, write_value};

use crate::game::{VERSIONS, assert_finite};
use crate::{Target, peers};

pub const BEQUEST: Target = Target { name: "bequest", run, seeds };

fn coded(value: &Value) -> Vec<u8> {
    let mut out = Writer::default();
    write_value(&mut out, value, &Value::Nil);
    out.finish()
}

fn run(input: &[u8]) -> bool {
    let Ok(bequest) = read_value(&mut Reader::new(input), &Value::Nil) else { return false };
    assert_eq!(read_value(&mut Reader::new(&coded(&bequest)), &Value::Nil).as_ref(), Ok(&bequest));
    let Ok(mut sim) = Sim::inherit(&VERSIONS[0], &Options::default(), &bequest, Tick(9), [0; 32])
    else {
        return false;
    };
    for _ in 0..4 {
        sim.step(&TickInput::default());
        assert_finite(&sim.state().borrow());
    }
    // The heir has an heir in turn.
    coded(&sim.bequest());
    sim.take_output().is_empty()
}

fn seeds() -> Vec<Vec<u8>> {
    let mut sim = Sim::new(&VERSIONS[0], &Options::default()).expect("the game is sound");
    sim.start([0; 32]);
    sim.step(&TickInput { seated: peers::record().players, ..TickInput::default() });
    let after_three_ticks = |_| {
        (0..3).for_each(|_| sim.step(&TickInput::default()));
        coded(&sim.bequest())
    };
    (0..2).map(after_three_ticks).collect()
}
