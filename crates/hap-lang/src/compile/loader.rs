//! Where source comes from.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind, Read};

/// Each file under `stdlib/`, by its path from there.
static STDLIB: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/stdlib.rs"));

/// The names of the built-in libraries.
pub fn libraries() -> impl Iterator<Item = &'static str> {
    STDLIB.iter().filter_map(|(path, _)| path.strip_suffix(".hap")).filter(|name| !name.contains('/'))
}

/// The source of a built-in library such as `em`, or of a part of one such as `world/acts.hap`.
pub fn library_source(name: &str) -> Option<&'static str> {
    let name = name.strip_suffix(".hap").unwrap_or(name);
    STDLIB.iter().find(|(path, _)| path.strip_suffix(".hap") == Some(name)).map(|(_, source)| *source)
}

/// Supplies a story's files. A script can `use` nothing else but the built-in libraries.
///
/// Arrays, vectors and maps of paths and texts are loaders.
pub trait Loader {
    /// The text of a file. The path is the main file's as given, or one built from it with `/`.
    fn read(&self, path: &str) -> io::Result<String>;

    /// Two paths with one identity are one file. A loader that follows links gives the real path.
    fn identity(&self, path: &str) -> String {
        path.to_owned()
    }
}

fn find<'a>(mut files: impl Iterator<Item = (&'a str, &'a str)>, path: &str) -> io::Result<String> {
    Ok(files.find(|(known, _)| *known == path).ok_or(ErrorKind::NotFound)?.1.to_owned())
}

impl<P: AsRef<str>, T: AsRef<str>, const N: usize> Loader for [(P, T); N] {
    fn read(&self, path: &str) -> io::Result<String> {
        find(self.iter().map(|(path, text)| (path.as_ref(), text.as_ref())), path)
    }
}

impl<P: AsRef<str>, T: AsRef<str>> Loader for Vec<(P, T)> {
    fn read(&self, path: &str) -> io::Result<String> {
        find(self.iter().map(|(path, text)| (path.as_ref(), text.as_ref())), path)
    }
}

impl<S: std::hash::BuildHasher> Loader for HashMap<String, String, S> {
    fn read(&self, path: &str) -> io::Result<String> {
        Ok(self.get(path).ok_or(ErrorKind::NotFound)?.clone())
    }
}

impl Loader for BTreeMap<String, String> {
    fn read(&self, path: &str) -> io::Result<String> {
        Ok(self.get(path).ok_or(ErrorKind::NotFound)?.clone())
    }
}

/// The file system.
pub(super) struct Disk {
    pub(super) max_bytes: u64,
}

impl Loader for Disk {
    fn read(&self, path: &str) -> io::Result<String> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(self.max_bytes + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > self.max_bytes {
            // The compiler refuses it by its length, and shows only how it begins.
            return Ok(String::from_utf8_lossy(&bytes).into_owned());
        }
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            io::Error::new(
                ErrorKind::InvalidData,
                format!("line {line} is not UTF-8 text; save the file as UTF-8"),
            )
        })
    }

    fn identity(&self, path: &str) -> String {
        std::fs::canonicalize(path)
            .map_or_else(|_| path.to_owned(), |real| real.to_string_lossy().into_owned())
    }
}

/// A loader and the built-in libraries, as the compiler sees them.
pub(super) struct Sources<'a> {
    pub(super) loader: &'a dyn Loader,
}

impl hap_compiler::Loader for Sources<'_> {
    fn file(&self, path: &str) -> Result<String, String> {
        self.loader.read(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => "there is no such file".to_owned(),
            ErrorKind::IsADirectory => "it is a folder".to_owned(),
            ErrorKind::PermissionDenied => "you may not read it".to_owned(),
            _ => error.to_string(),
        })
    }

    fn library(&self, name: &str) -> Option<&str> {
        library_source(name)
    }

    fn libraries(&self) -> Vec<&str> {
        libraries().collect()
    }

    fn identity(&self, path: &str) -> String {
        self.loader.identity(path)
    }
}
