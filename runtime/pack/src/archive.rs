//! The `.kumpu` pack: a zip of a version's files, after an entry that holds the format's number.

use std::io::{Read, Seek, Write};

use zip::{
    CompressionMethod, DateTime, System, ZipArchive, ZipWriter,
    result::{ZipError, ZipResult},
    write::{PreparedZipFile, SimpleFileOptions},
};

use crate::{File, Files, Problem, listing::Budget, on_all_cores};

const FORMAT_ENTRY: &str = "kumpu-format";
const FORMAT: &str = "1";
/// Deflating these would take most of the time, and save nothing.
const COMPRESSED: [&str; 7] = ["png", "jpg", "jpeg", "gif", "ogg", "flac", "mp3"];
/// Twice as fast as the usual 6, for meshes and fonts that come out about 1% larger.
const LEVEL: i64 = 3;

pub(crate) fn write(files: &Files, to: impl Write + Seek) -> ZipResult<()> {
    // Nothing of the machine or the moment goes in.
    let stored = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(0o644);
    let deflated =
        stored.compression_method(CompressionMethod::Deflated).compression_level(Some(LEVEL));
    let deflate = |(path, file): (&String, &File)| {
        let extension = path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let is_compressed = COMPRESSED.contains(&&*extension);
        (!is_compressed).then(|| PreparedZipFile::from_data(path, deflated, &file.bytes))
    };
    let mut zip = ZipWriter::new(to);
    zip.start_file(FORMAT_ENTRY, stored)?;
    zip.write_all(FORMAT.as_bytes())?;
    on_all_cores(files.iter().collect(), deflate, |entries| {
        for ((path, file), entry) in files.iter().zip(entries) {
            if let Some(entry) = entry {
                zip.add_prepared_file(entry?)?;
            } else {
                zip.start_file(path, stored)?;
                zip.write_all(&file.bytes)?;
            }
        }
        Ok(zip.finish()?.flush()?)
    })
}

/// `name` is what to call the pack in an error.
pub(crate) fn read(name: &str, reader: impl Read + Seek) -> Result<Files, Problem> {
    let damaged = |error: ZipError| {
        let message = format!(
            "this is not a Kumpu pack, or it is damaged ({error}). \
             Give a game's folder, or a file made by `kumpu pack`."
        );
        Problem::new(name, message)
    };
    let mut zip = ZipArchive::new(reader).map_err(damaged)?;
    let format = zip.by_name(FORMAT_ENTRY).and_then(|entry| inflate(entry, 16)).map_err(damaged)?;
    if format != FORMAT.as_bytes() {
        let message = format!(
            "this pack has format {}, and this Kumpu reads format {FORMAT}. \
             Update Kumpu, or pack the game again.",
            format.escape_ascii()
        );
        return Err(Problem::new(name, message));
    }

    let mut budget = Budget::default();
    let mut files = Files::new();
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(damaged)?;
        let path = entry.name().map_err(damaged)?.into_owned();
        if path == FORMAT_ENTRY || entry.is_dir() {
            continue;
        }
        let size = entry.size();
        budget.admit(&path, size)?;
        files.insert(path, File::new(inflate(entry, size).map_err(damaged)?));
    }
    Ok(files)
}

/// Reads to the end, where zip verifies the checksum, but never far past the size declared.
fn inflate(entry: impl Read, limit: u64) -> ZipResult<Vec<u8>> {
    let mut bytes = Vec::with_capacity(limit as usize);
    if entry.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(ZipError::InvalidArchive("an entry is larger than it says".into()));
    }
    Ok(bytes)
}
