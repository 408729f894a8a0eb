//! To save power, a phone's Wi-Fi drops broadcasts unless some app holds this lock.

use jni::errors::Result;
use jni::objects::JObject;
use jni::refs::Global;
use jni::{jni_sig, jni_str};

use crate::Activity;

/// Released when it is dropped.
pub struct MulticastLock {
    activity: Activity,
    lock: Global<JObject<'static>>,
}

impl MulticastLock {
    pub fn acquire(activity: &Activity) -> Result<Self> {
        let lock = activity.with(|env, this| {
            let (service, tag) = (env.new_string("wifi")?, env.new_string("kumpu")?);
            let name = jni_str!("getSystemService");
            let signature = jni_sig!("(Ljava/lang/String;)Ljava/lang/Object;");
            let wifi = env.call_method(this, name, signature, &[(&service).into()])?.l()?;
            let name = jni_str!("createMulticastLock");
            let signature =
                jni_sig!("(Ljava/lang/String;)Landroid/net/wifi/WifiManager$MulticastLock;");
            let lock = env.call_method(&wifi, name, signature, &[(&tag).into()])?.l()?;
            env.call_method(&lock, jni_str!("acquire"), jni_sig!("()V"), &[])?;
            env.new_global_ref(lock)
        })?;
        Ok(Self { activity: activity.clone(), lock })
    }
}

impl Drop for MulticastLock {
    fn drop(&mut self) {
        let released = self.activity.with(|env, _| {
            env.call_method(&self.lock, jni_str!("release"), jni_sig!("()V"), &[])?.v()
        });
        if let Err(error) = released {
            tracing::warn!("The multicast lock is still held: {error}");
        }
    }
}
