//! The thread that does a server's waiting: for the store, and for the pack to change on disk. So
//! neither can hold up the front or a room.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use kumpu_app::Saved;
use kumpu_pack::{NoScenes, Version};
use kumpu_store::Stamps;
use kumpu_sync::WordFilter;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use crate::front::Letter;
use crate::shared::Shared;
use crate::{Error, ServerEvent};

/// The least and the most time between two visits to the directory.
const VISITS: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
const LOOK_EVERY: Duration = Duration::from_millis(100);
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// What changes when a file is written or replaced.
pub(crate) type Stamp = Option<(u64, Option<SystemTime>, Option<SystemTime>)>;

pub(crate) fn stamp(path: &Path) -> Stamp {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.len(), file.modified().ok(), file.created().ok()))
}

impl Shared {
    /// Deploys the pack file whenever it has changed and then kept still.
    pub async fn watch_file(&self, mut deployed: Stamp) {
        let mut last = deployed;
        loop {
            sleep(LOOK_EVERY).await;
            let before = std::mem::replace(&mut last, stamp(&self.config.pack));
            if last.is_some() && last == before && last != deployed {
                let path = self.config.pack.clone();
                let read = move || Version::load(&path, &mut NoScenes).map(Arc::new);
                match self.deploy(read, true).await {
                    Err(Error::Store(_)) => sleep(RETRY_AFTER).await,
                    _ => deployed = last,
                }
            }
        }
    }

    pub async fn watch_folder(&self, mut saves: UnboundedReceiver<Saved>) {
        while let Some(saved) = saves.recv().await {
            // A refusal has been reported, and the next save is the next try.
            let _ = self.deploy(|| saved, true).await;
        }
    }

    /// Keeps this server listed, and learns of the others and of what their operators have changed.
    /// Returns when the front has ended.
    pub async fn keep_listed(&self, stamps: &tokio::sync::watch::Sender<Option<Stamps>>) {
        let (store, [least, most]) = (&self.config.store, VISITS);
        loop {
            let (reply, entry) = oneshot::channel();
            self.tell_front(Letter::Post(reply));
            let Ok(entry) = entry.await else { return };
            let as_of = self.now();
            let visit = async {
                stamps.send_replace(Some(store.beat(&self.game, &entry).await?));
                store.directory(&self.game).await
            };
            let listing = visit.await;
            self.note_store(listing.as_ref().err());
            let mut others = listing.unwrap_or_default();
            // An earlier run of this server, which was killed, has this address too.
            others.retain(|server| server.address != entry.address && server.id != entry.id);
            self.tell_front(Letter::Listing(others, as_of));
            sleep(least).await;
            let _ = timeout(most - least, self.directory_due.notified()).await;
        }
    }

    /// Apart from the listing, since fetching a large pack must not make this server seem dead.
    pub async fn follow_stamps(&self, mut stamps: tokio::sync::watch::Receiver<Option<Stamps>>) {
        let mut followed = None;
        while stamps.changed().await.is_ok() {
            let newest = *stamps.borrow_and_update();
            if newest != followed && !matches!(self.refresh().await, Err(Error::Store(_))) {
                followed = newest;
            }
        }
    }

    pub async fn refresh(&self) -> Result<(), Error> {
        self.follow_moderation().await?;
        self.follow_deploys().await
    }

    pub async fn follow_moderation(&self) -> Result<(), Error> {
        let (store, _settling) = (&self.config.store, self.settling.lock().await);
        let bans = Arc::new(store.bans().await?.into_iter().map(|ban| ban.key).collect());
        let words = Arc::new(WordFilter::new(store.words().await?));
        self.change_settings(|settings| (settings.bans, settings.words) = (bans, words));
        Ok(())
    }

    fn note_store(&self, error: Option<&kumpu_store::Error>) {
        let trouble = error.map(ToString::to_string);
        let before = std::mem::replace(&mut *self.store_trouble.lock(), trouble.clone());
        match (before, trouble) {
            (None, Some(reason)) => self.report(None, ServerEvent::StoreLost { reason }),
            (Some(_), None) => self.report(None, ServerEvent::StoreBack),
            _ => {}
        }
    }
}
