//! A desktop game is a folder: the runtime under the game's name, and the pack where it looks.

use std::fs;
use std::path::{Path, PathBuf};

use editpe::constants::IMAGE_SUBSYSTEM_WINDOWS_GUI;
use kumpu_pack::{Access, Draft, EXPORTED_PACK, MANIFEST};

use crate::icon::Icon;
use crate::names::{file_name, xml};
use crate::{Error, Export};

pub(crate) fn linux(export: &Export, icon: &Icon) -> Result<PathBuf, Error> {
    let runtime = export.runtime("kumpu-player")?;
    let folder = Folder::with_pack(export, export.out, "")?;
    folder.write("icon.png", &icon.png(256))?;
    folder.write_program(&file_name(export.name(), "-").to_lowercase(), &runtime)
}

pub(crate) fn windows(export: &Export, icon: &Icon) -> Result<PathBuf, Error> {
    let file = "kumpu-player.exe";
    let program = with_icon(export.runtime(file)?, icon).map_err(|error| Error::Runtime {
        platform: export.platform,
        path: export.runtime_path(file),
        cause: error.to_string(),
    })?;
    let folder = Folder::with_pack(export, export.out, "")?;
    folder.write("icon.png", &icon.png(256))?;
    folder.write_program(&format!("{}.exe", file_name(export.name(), " ")), &program)
}

fn with_icon(runtime: Vec<u8>, icon: &Icon) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut program = editpe::Image::parse(runtime)?;
    let mut resources = program.resource_directory().cloned().unwrap_or_default();
    resources.set_main_icon(&icon.0)?;
    program.set_resource_directory(resources)?;
    // Or else a console would open beside the game.
    program.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
    Ok(program.data().to_vec())
}

pub(crate) fn macos(export: &Export, icon: &Icon) -> Result<PathBuf, Error> {
    let runtime = export.runtime("kumpu-player")?;
    let program = file_name(export.name(), " ");
    let bundle = match export.out.extension().is_some_and(|extension| extension == "app") {
        true => export.out.to_owned(),
        false => export.out.join(format!("{program}.app")),
    };
    let list = format!(
        include_str!("desktop/Info.plist"),
        id = export.id(),
        name = xml(export.name()),
        program = xml(&program),
        release = export.release,
    );
    let folder = Folder::with_pack(export, &bundle, "Contents/Resources/")?;
    folder.write("Contents/Info.plist", list.as_bytes())?;
    folder.write("Contents/Resources/icon.icns", &icon.icns())?;
    folder.write_program(&format!("Contents/MacOS/{program}"), &runtime)?;
    Ok(bundle)
}

/// A folder that was empty or held an export, so that nothing of the author's is overwritten.
struct Folder<'a>(&'a Path);

impl<'a> Folder<'a> {
    /// The pack marks the folder as an export. It goes first, so that one which was cut short can
    /// be run again.
    fn with_pack(export: &Export, path: &'a Path, within: &str) -> Result<Self, Error> {
        let pack = format!("{within}{EXPORTED_PACK}");

        // A game's own folder may well hold a pack of that name.
        let is_export = path.join(&pack).is_file() && !path.join(MANIFEST).exists();
        if path.exists() && !holds_nothing(path, &pack) && !is_export {
            return Err(Error::Occupied { path: path.into(), wanted: "a new or empty folder" });
        }
        let pack = path.join(pack);
        fs::create_dir_all(pack.parent().unwrap_or(path)).map_err(Error::writing(&pack))?;
        export.version.save(&pack)?;
        Ok(Self(path))
    }

    fn write(&self, file: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
        self.write_for(Access::Shared, file, bytes)
    }

    fn write_program(&self, file: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
        self.write_for(Access::Program, file, bytes)
    }

    fn write_for(&self, access: Access, file: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
        let path = self.0.join(file);
        fs::create_dir_all(path.parent().unwrap_or(self.0))
            .and_then(|()| Draft::new(&path, bytes, access)?.commit())
            .map_err(Error::writing(&path))?;
        Ok(path)
    }
}

/// Nothing but what an export leaves that is killed on its way to writing `first`.
fn holds_nothing(folder: &Path, first: &str) -> bool {
    let is_litter = |path: PathBuf| match first.split_once('/') {
        Some((next, rest)) => path.ends_with(next) && holds_nothing(&path, rest),
        None => Draft::is_draft(&path),
    };
    folder.read_dir().is_ok_and(|mut all| all.all(|it| it.is_ok_and(|it| is_litter(it.path()))))
}
