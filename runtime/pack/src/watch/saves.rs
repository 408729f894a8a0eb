//! Telling from file events when a save is over.
//!
//! An editor may rename a temporary file over the old one, move the old one away first, or empty it
//! and then write. So a file that is open, empty or gone is probably half saved. It is waited for,
//! but not for ever, since the author may have meant it.

use std::{
    collections::{BTreeSet, HashMap},
    mem,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use notify::{
    Event, EventKind,
    event::{AccessKind, AccessMode, CreateKind, ModifyKind},
};

use crate::{FOLDERS, Files, is_game_file, kind::is_in_game_folder};

/// Only inotify says when a writer closes a file.
const SEES_CLOSE: bool = cfg!(any(target_os = "linux", target_os = "android"));
/// Files saved this close together make one version.
const QUIET: Duration = Duration::from_millis(if SEES_CLOSE { 10 } else { 30 });
const WAIT_FOR_WRITER: Duration = Duration::from_secs(3);
const WAIT_FOR_NEW_OR_GONE: Duration = Duration::from_millis(400);
/// A file that never stops changing must not hold up the others.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// What has happened since the folder was last read.
pub(super) struct Saves {
    root: PathBuf,
    /// The times of the first event and of the latest.
    span: Option<(Instant, Instant)>,
    touched: HashMap<String, Touch>,
    replaced_folders: BTreeSet<&'static str>,
    missed_events: bool,
}

struct Touch {
    at: Instant,
    is_open: bool,
}

impl Saves {
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            span: None,
            touched: HashMap::new(),
            replaced_folders: BTreeSet::new(),
            missed_events: false,
        }
    }

    pub fn clear(&mut self) {
        self.span = None;
        self.touched.clear();
        self.missed_events = false;
    }

    /// Says whether the event concerns the game, whose files were `known` when last read.
    pub fn note(&mut self, now: Instant, event: notify::Result<Event>, known: &Files) -> bool {
        let concerns_game = match event {
            Ok(event) if !event.need_rescan() => {
                let noted =
                    event.paths.iter().filter(|p| self.note_path(now, event.kind, p, known));
                noted.count() > 0
            }
            _ => {
                self.missed_events = true;
                self.replaced_folders.extend(FOLDERS);
                true
            }
        };
        if concerns_game {
            // A read that failed leaves its span behind, and a later save starts afresh.
            let ongoing = self.span.filter(|&(_, latest)| now - latest <= WAIT_FOR_WRITER);
            self.span = Some((ongoing.map_or(now, |(first, _)| first), now));
        }
        concerns_game
    }

    fn note_path(&mut self, now: Instant, kind: EventKind, place: &Path, known: &Files) -> bool {
        let is_open = match kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => Some(false),
            EventKind::Access(_) => return false,
            EventKind::Create(CreateKind::File) | EventKind::Modify(ModifyKind::Data(_)) => {
                Some(SEES_CLOSE)
            }
            EventKind::Modify(ModifyKind::Metadata(_)) => None,
            _ => Some(false),
        };
        let Some(path) = self.path_in_game(place) else { return false };
        if is_game_file(&path) {
            let was_open = self.touched.get(&path).is_some_and(|touch| touch.is_open);
            self.touched.insert(path, Touch { at: now, is_open: is_open.unwrap_or(was_open) });
            return true;
        }
        let moved = matches!(
            kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        if !moved || !is_in_game_folder(&path) {
            return false;
        }
        // A folder comes or goes with no event for each of its files.
        self.replaced_folders.extend(FOLDERS.into_iter().find(|&folder| folder == path));
        let prefix = format!("{path}/");
        let mut concerns_game = place.is_dir();
        for (file, _) in known.range(prefix.clone()..).take_while(|(f, _)| f.starts_with(&prefix)) {
            self.touched.insert(file.clone(), Touch { at: now, is_open: false });
            concerns_game = true;
        }
        concerns_game
    }

    fn path_in_game(&self, place: &Path) -> Option<String> {
        let parts = place.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        Some(parts.collect::<Vec<_>>().join("/"))
    }

    /// `None` once the folder is fit to be read.
    pub fn time_to_wait(&self, now: Instant, known: &Files) -> Option<Duration> {
        let (first, latest) = self.span?;
        let mut until = latest + QUIET;
        // Look at the disk only once events have paused, or a large checkout would take ages.
        if until <= now {
            let waits = self.touched.iter().map(|(path, t)| t.at + self.patience(path, t, known));
            until = waits.max()?;
        }
        until.min(first + LONGEST_WAIT).checked_duration_since(now).filter(|wait| !wait.is_zero())
    }

    fn patience(&self, path: &str, touch: &Touch, known: &Files) -> Duration {
        let had_contents = known.get(path).map(|file| !file.bytes.is_empty());
        let metadata = self.root.join(path).symlink_metadata().ok();
        let size = metadata.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        match (had_contents, size) {
            (_, Some(_)) if touch.is_open => WAIT_FOR_WRITER,
            (Some(true), Some(0)) => WAIT_FOR_WRITER,
            (None, Some(0)) | (Some(_), None) => WAIT_FOR_NEW_OR_GONE,
            _ => Duration::ZERO,
        }
    }

    pub fn is_overdue(&self, now: Instant) -> bool {
        self.span.is_some_and(|(first, _)| now >= first + LONGEST_WAIT)
    }

    pub fn touched(&self, path: &str) -> bool {
        self.missed_events || self.touched.contains_key(path)
    }

    /// Those of the game's three folders that must be watched anew.
    pub fn take_replaced_folders(&mut self) -> BTreeSet<&'static str> {
        mem::take(&mut self.replaced_folders)
    }
}
