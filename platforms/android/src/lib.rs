//! The Android app: the same `app` and `view` as on a desktop, in a `NativeActivity`.
//!
//! It owns only what must be asked of Android itself, since none of it can run in a desktop test.
//! It must not know how a match works or is drawn. For any other system this crate is empty.
#![cfg(target_os = "android")]

mod activity;
mod multicast;

use std::ffi::CString;
use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{process, thread};

use activity::Activity;
use android_activity::{AndroidApp, WindowManagerFlags};
use anyhow::{Context, Result};
use fyrox::event_loop::{EventLoop, EventLoopProxy};
use fyrox::platform::android::EventLoopBuilderExtAndroid;
use kumpu_app::{App, Config, Game};
use kumpu_cli::Console;
use kumpu_pack::EXPORTED_PACK;
use kumpu_view::{Signal, WindowOptions};
use multicast::MulticastLock;

const WATCH_EVERY: Duration = Duration::from_millis(200);

/// Here so that either of two threads can end it, and the other waits for that.
static PROGRAM: Mutex<Option<App>> = Mutex::new(None);

/// `android-activity` calls this on a thread of its own, and sends what we print to logcat.
#[unsafe(no_mangle)]
fn android_main(android: AndroidApp) {
    kumpu_cli::log_to_stderr();
    let activity = Activity(android);
    if let Err(error) = run(&activity) {
        tracing::error!("{error:#}");
    }
    let _ = activity.finish();
    end();
}

fn run(activity: &Activity) -> Result<()> {
    let android = &activity.0;
    android.set_window_flags(WindowManagerFlags::KEEP_SCREEN_ON, WindowManagerFlags::empty());
    let event_loop = EventLoop::with_user_event().with_android_app(android.clone()).build()?;
    let for_lock = activity.clone();
    let config = Config {
        game: Game { archive: Some(read_pack(android)?.into()), ..Game::default() },
        data_dir: Some(android.internal_data_path().context("the app has no data folder")?),
        while_discovering: Some(Arc::new(move || {
            // Hosts also answer seekers directly, so some of discovery works without it.
            let warn = |error: &_| tracing::warn!("Broadcasts may not be heard: {error}");
            Box::new(MulticastLock::acquire(&for_lock).inspect_err(warn))
        })),
        ..Config::default()
    };
    let program = App::start(config, |event| drop(Console { json: false }.print(&event)))?;
    let remote = program.remote();
    *PROGRAM.lock().expect("nobody has held it yet") = Some(program);
    let (activity, window) = (activity.clone(), event_loop.create_proxy());
    thread::spawn(move || watch(&activity, &window));
    Ok(kumpu_view::run_in(event_loop, remote, WindowOptions::default())?)
}

fn read_pack(android: &AndroidApp) -> Result<Vec<u8>> {
    let asset = android.asset_manager().open(&CString::new(EXPORTED_PACK)?);
    let mut bytes = Vec::new();
    asset.context("the APK holds no game")?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// winit passes on neither the insets nor the activity's end, and Android's main thread hangs in
/// `onDestroy` for as long as our loop runs.
fn watch(activity: &Activity, window: &EventLoopProxy<Signal>) -> ! {
    while !activity.is_destroyed().unwrap_or(false) {
        let (on_main_thread, window) = (activity.clone(), window.clone());
        activity.0.run_on_java_main_thread(Box::new(move || {
            // There are none until the window is attached.
            if let Ok(insets) = on_main_thread.insets() {
                let _ = window.send_event(Signal::Insets(insets));
            }
        }));
        thread::sleep(WATCH_EVERY);
    }
    end()
}

/// Android would start the next activity in this process, where winit makes no second event loop.
fn end() -> ! {
    let mut program = PROGRAM.lock();
    if let Some(program) = program.as_mut().ok().and_then(|program| program.take()) {
        program.remote().leave();
        if let Err(error) = program.wait().result {
            tracing::error!("{error}");
        }
    }
    process::exit(0)
}
