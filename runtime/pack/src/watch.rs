//! Watching a game's folder, and making a version of each finished save.

mod saves;

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use notify::{Config, Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::{
    Bake, FOLDERS, Hash, Problem, Version,
    folder::{self, Sources, unreadable},
};
use saves::Saves;

/// Watches until it is dropped.
pub struct Watcher {
    mail: Sender<Mail>,
    thread: Option<JoinHandle<()>>,
}

enum Mail {
    Changed(notify::Result<Event>),
    Stop,
}

impl Watcher {
    /// Returns the version that is in `folder` now. From then on `on_change` is called, on a thread
    /// of the watcher's own, whenever a save gives another result than the one before. So when a
    /// broken save is undone, it is called with the last good version again.
    pub fn start(
        folder: impl AsRef<Path>,
        bake: Box<dyn Bake>,
        on_change: impl FnMut(Result<Arc<Version>, Problem>) + Send + 'static,
    ) -> Result<(Self, Arc<Version>), Problem> {
        let folder = folder.as_ref();
        let root = folder.canonicalize().map_err(|error| unreadable(folder.display(), error))?;
        let (mail, inbox) = mpsc::channel();
        let changes = mail.clone();
        let forward = move |event| drop(changes.send(Mail::Changed(event)));
        let mut notifier = RecommendedWatcher::new(forward, config())
            .map_err(|error| unwatchable(&root, error))?;
        // The root may hold anything, such as a build folder, so only its own entries are watched.
        notifier
            .watch(&root, RecursiveMode::NonRecursive)
            .map_err(|error| unwatchable(&root, error))?;

        let saves = Saves::new(root.clone());
        let mut worker = Worker { root, notifier, inbox, bake, saves, sources: Sources::default() };
        for folder in FOLDERS {
            worker.watch(folder)?;
        }
        worker.sources = worker.read()?;
        let version = worker.version()?;
        let first = version.hash();
        let thread = thread::Builder::new()
            .name("kumpu watcher".into())
            .spawn(move || worker.run(first, on_change))
            .map_err(|error| unwatchable(folder, error.into()))?;
        Ok((Self { mail, thread: Some(thread) }, version))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // Either fails only if the thread has panicked, and that has been reported.
        let _ = self.mail.send(Mail::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Worker {
    root: PathBuf,
    notifier: RecommendedWatcher,
    inbox: Receiver<Mail>,
    bake: Box<dyn Bake>,
    saves: Saves,
    sources: Sources,
}

impl Worker {
    fn run(mut self, first: Hash, mut on_change: impl FnMut(Result<Arc<Version>, Problem>)) {
        let mut last = Ok(first);
        while let Some(sources) = self.next_save() {
            let result = sources.and_then(|sources| {
                self.sources = sources;
                self.saves.clear();
                self.version()
            });
            let outcome = result.as_ref().map(|version| version.hash()).map_err(Problem::clone);
            if outcome != last {
                last = outcome;
                on_change(result);
            }
        }
    }

    /// Waits for a save to finish, and reads it. `None` when it is time to stop.
    fn next_save(&mut self) -> Option<Result<Sources, Problem>> {
        while !self.take_mail(Duration::MAX)? {}
        loop {
            while let Some(wait) = self.saves.time_to_wait(Instant::now(), &self.sources.files) {
                self.take_mail(wait)?;
            }
            let replaced = self.saves.take_replaced_folders();
            let watched = replaced.into_iter().try_for_each(|folder| self.watch(folder));
            self.catch_up();
            let sources = watched.and_then(|()| self.read());
            self.catch_up();
            // If another save began while we read, we may have read half of it.
            if !self.take_mail(Duration::ZERO)? || self.saves.is_overdue(Instant::now()) {
                return Some(sources);
            }
        }
    }

    /// Waits up to `wait` for mail, and says whether any of it concerned the game.
    fn take_mail(&mut self, wait: Duration) -> Option<bool> {
        let first = self.inbox.recv_timeout(wait).ok();
        let mut concerns_game = false;
        for mail in first.into_iter().chain(self.inbox.try_iter()) {
            let Mail::Changed(event) = mail else { return None };
            concerns_game |= self.saves.note(Instant::now(), event, &self.sources.files);
        }
        Some(concerns_game)
    }

    /// notify reports a new folder before it watches it, and from a thread of its own. This call
    /// changes nothing, but returns only once that thread has finished what it was doing.
    fn catch_up(&mut self) {
        let _ = self.notifier.configure(config());
    }

    fn watch(&mut self, folder: &str) -> Result<(), Problem> {
        let path = self.root.join(folder);
        // This fails if the folder was not watched before, which is as good.
        let _ = self.notifier.unwatch(&path);
        if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            return Ok(());
        }
        let watched = self.notifier.watch(&path, RecursiveMode::Recursive);
        watched.map_err(|error| unwatchable(&path, error))
    }

    fn read(&self) -> Result<Sources, Problem> {
        folder::read(&self.root, |path, stamp| {
            // Two saves can share a stamp, so an event outweighs it.
            let same = self.sources.stamps.get(path) == Some(&stamp) && !self.saves.touched(path);
            self.sources.files.get(path).filter(|_| same).cloned()
        })
    }

    fn version(&mut self) -> Result<Arc<Version>, Problem> {
        Version::bake(self.sources.files.clone(), self.bake.as_mut()).map(Arc::new)
    }
}

fn config() -> Config {
    Config::default().with_follow_symlinks(false)
}

fn unwatchable(path: &Path, error: notify::Error) -> Problem {
    Problem::new(path.display(), format!("cannot be watched for changes: {error}."))
}
