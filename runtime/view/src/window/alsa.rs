//! On a machine with no sound card, ALSA prints eight lines of errors that are no fault of anyone.

use std::ffi::{c_char, c_int};

type Text = *const c_char;

/// Holds for this thread, which is the one that opens the sound card.
pub fn silence() {
    extern "C" fn ignore<Rest>(_: Text, _: c_int, _: Text, _: c_int, _: Text, _: *mut Rest) {}
    // SAFETY: this only stores the handler, and the handler reads none of its arguments.
    unsafe { alsa_sys::snd_lib_error_set_local(Some(ignore)) };
}
