//! Finding, reading and replacing the user's files.

use crate::failure::{Failure, Outcome};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A file's text, without a byte-order mark and with `\n` for each line break.
pub fn read_text(path: &Path) -> Outcome<String> {
    let text = std::fs::read_to_string(path).map_err(|error| Failure::unreadable(path, &error))?;
    Ok(plain_text(&text))
}

pub fn plain_text(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Writes a file so that, whatever happens, it has either all its old contents or all the new.
pub fn replace(path: &Path, contents: &[u8]) -> Outcome {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        file.write_all(contents)?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| Failure::unwritable(path, &error))
}

/// Each of `paths` that is a file, and the files with this extension under each that is a folder, in order of
/// name. Hidden folders and those of build tools are passed over.
pub fn find(paths: &[PathBuf], extension: &str) -> Outcome<Vec<PathBuf>> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let mut found = Vec::new();
    for path in paths {
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
            let entry = entry.map_err(|error| {
                let place = error.path().unwrap_or(path).to_owned();
                Failure::unreadable(&place, &error.into())
            })?;
            let is_wanted = entry.depth() == 0 || entry.path().extension().is_some_and(|it| it == extension);
            if is_wanted && !entry.path().is_dir() {
                found.push(entry.into_path());
            }
        }
    }
    Ok(found)
}
