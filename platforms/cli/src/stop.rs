//! The ways in which a program is asked to stop.

use std::sync::mpsc::Sender;
use std::{io, process, thread};

use anyhow::Result;

use crate::Options;

/// Sends on each Ctrl-C and SIGTERM, and with `--end-with-stdin` when that closes. Call it before
/// loading the game, so that an early signal waits in the channel.
pub fn catch_stops(options: &Options, stop: Sender<()>) -> Result<()> {
    if options.end_with_stdin {
        let stop = stop.clone();
        thread::spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            stop.send(())
        });
    }
    let mut signals = 0;
    Ok(ctrlc::set_handler(move || {
        signals += 1;
        // A parent and its process group may each pass on the same signal. The third is from
        // somebody who will wait no longer.
        if signals == 3 {
            process::exit(130);
        }
        let _ = stop.send(());
    })?)
}
