//! Calls to the activity's Java side.

use android_activity::AndroidApp;
use jni::errors::Result;
use jni::objects::JObject;
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};
use kumpu_view::Insets;

#[derive(Clone)]
pub struct Activity(pub AndroidApp);

impl Activity {
    /// Works on any thread. A Java exception becomes an error.
    pub fn with<T>(&self, call: impl FnOnce(&mut Env, &JObject) -> Result<T>) -> Result<T> {
        // SAFETY: this is the process's one Java VM.
        let vm = unsafe { JavaVM::from_raw(self.0.vm_as_ptr().cast()) };
        let activity = self.0.activity_as_ptr().cast();
        vm.attach_current_thread(|env| {
            // SAFETY: it is a global reference that lives as long as `self.0`, and is only borrowed.
            let activity = unsafe { env.as_cast_raw::<Global<JObject>>(&activity)? };
            call(env, &activity)
        })
    }

    pub fn finish(&self) -> Result<()> {
        self.with(|env, this| env.call_method(this, jni_str!("finish"), jni_sig!("()V"), &[])?.v())
    }

    pub fn is_destroyed(&self) -> Result<bool> {
        let method = jni_str!("isDestroyed");
        self.with(|env, this| env.call_method(this, method, jni_sig!("()Z"), &[])?.z())
    }

    /// For Java's main thread, which owns the views. These methods are deprecated, but they are the
    /// ones that every Android from our oldest has. They count cut-outs and the keyboard too.
    pub fn insets(&self) -> Result<Insets> {
        self.with(|env, this| {
            let mut get =
                |from: &JObject, name, gives| env.call_method(from, name, gives, &[])?.l();
            let window = get(this, jni_str!("getWindow"), jni_sig!("()Landroid/view/Window;"))?;
            let view = get(&window, jni_str!("getDecorView"), jni_sig!("()Landroid/view/View;"))?;
            let gives = jni_sig!("()Landroid/view/WindowInsets;");
            let insets = get(&view, jni_str!("getRootWindowInsets"), gives)?;
            let mut pixels = |name| {
                let pixels = env.call_method(&insets, name, jni_sig!("()I"), &[])?.i();
                pixels.map(|pixels| pixels.max(0).unsigned_abs())
            };
            let covered = pixels(jni_str!("getSystemWindowInsetBottom"))?;
            let by_bars = pixels(jni_str!("getStableInsetBottom"))?;
            Ok(Insets {
                left: pixels(jni_str!("getSystemWindowInsetLeft"))?,
                top: pixels(jni_str!("getSystemWindowInsetTop"))?,
                right: pixels(jni_str!("getSystemWindowInsetRight"))?,
                bottom: covered.min(by_bars),
                keyboard: if covered > by_bars { covered } else { 0 },
            })
        })
    }
}
