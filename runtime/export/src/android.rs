//! An APK: a manifest and an icon that `aapt2` compiles, the pack, and the runtime's libraries.

mod key;
mod sdk;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

pub use key::{Key, Signing};
use kumpu_pack::{EXPORTED_PACK, Scratch, write_atomically};
use sdk::Sdk;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use crate::icon::Icon;
use crate::names::xml;
use crate::{Error, Export, Exported};

const PROCESSORS: [&str; 3] = ["arm64-v8a", "armeabi-v7a", "x86_64"];
const LIBRARIES: [&str; 2] = ["libkumpu_android.so", "libc++_shared.so"];
/// Android maps libraries straight from the APK, and its memory pages may be this large.
const PAGE_BYTES: &str = "16384";

type Entries = Vec<(String, Vec<u8>)>;

pub(crate) fn apk(export: &Export, icon: &Icon) -> Result<Exported, Error> {
    let out = export.out;
    let is_apk = out.extension().is_some_and(|extension| extension == "apk");
    if out.is_dir() || !is_apk && out.metadata().is_ok_and(|facts| facts.len() > 0) {
        return Err(Error::Occupied { path: out.into(), wanted: "a file that ends in .apk" });
    }
    let mut entries = libraries(export)?;
    entries.push((format!("assets/{EXPORTED_PACK}"), export.version.to_archive()));

    let scratch = Scratch::new().map_err(Error::writing(&std::env::temp_dir()))?;
    let (work, unwritable) = (scratch.path(), Error::writing(scratch.path()));
    let sdk = Sdk::find(work)?;
    write_sources(work, export, icon).map_err(unwritable)?;
    sdk.run("aapt2", |it| it.args(["compile", "--dir", "res", "-o", "res.zip"]))?;
    sdk.run("aapt2", |it| {
        it.args(["link", "--manifest", "AndroidManifest.xml", "-o", "linked.apk", "res.zip"]);
        it.arg("-I").arg(&sdk.framework)
    })?;
    add(&work.join("linked.apk"), &entries, &work.join("whole.apk")).map_err(unwritable)?;
    sdk.run("zipalign", |it| it.args([PAGE_BYTES, "whole.apk", "aligned.apk"]))?;
    let new_key = export.signing.sign(&sdk, "aligned.apk", "signed.apk")?;

    fs::create_dir_all(out.parent().unwrap_or(out))
        .and_then(|()| write_atomically(out, &fs::read(work.join("signed.apk"))?))
        .map_err(Error::writing(out))?;
    Ok(Exported { path: out.into(), new_key })
}

/// Those of each processor that has been built for. With none, the first is reported missing.
fn libraries(export: &Export) -> Result<Entries, Error> {
    let is_built = |processor: &&str| export.runtime_path(processor).is_dir();
    let mut processors: Vec<_> = PROCESSORS.into_iter().filter(is_built).collect();
    if processors.is_empty() {
        processors.push(PROCESSORS[0]);
    }
    let files = processors.iter().flat_map(|folder| LIBRARIES.map(|it| format!("{folder}/{it}")));
    files.map(|file| Ok((format!("lib/{file}"), export.runtime(&file)?))).collect()
}

fn write_sources(work: &Path, export: &Export, icon: &Icon) -> io::Result<()> {
    // aapt2 reads `@` and `?` as references, and a backslash as an escape.
    let label = export.name().replace('\\', r"\\").replace('@', r"\@").replace('?', r"\?");
    let manifest = format!(
        include_str!("android/AndroidManifest.xml"),
        id = export.id(),
        label = xml(&label),
        release = export.release,
    );
    fs::write(work.join("AndroidManifest.xml"), manifest)?;
    let pictures = work.join("res/mipmap-xxxhdpi");
    fs::create_dir_all(&pictures)?;
    fs::write(pictures.join("icon.png"), icon.png(192))
}

/// The entries are not compressed: the pack already is, and libraries are used where they lie.
fn add(base: &Path, entries: &Entries, whole: &Path) -> io::Result<()> {
    let mut zip = ZipWriter::new(fs::File::create(whole)?);
    zip.merge_archive(ZipArchive::new(fs::File::open(base)?)?)?;
    let stored = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::DEFAULT);
    for (path, bytes) in entries {
        zip.start_file(path, stored)?;
        zip.write_all(bytes)?;
    }
    zip.finish()?;
    Ok(())
}
