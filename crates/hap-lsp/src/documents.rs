//! The text of each file: the editor's if it is open, and else what is on disk.

use hap_lang::Loader;
use ls_types::Uri;
use std::collections::BTreeMap;
use std::io;

/// Open files, by key. A file's key is its real path, or its URI if it has none.
#[derive(Clone, Default)]
pub struct Documents(pub BTreeMap<String, Document>);

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: String,
}

pub fn key_of(uri: &Uri) -> String {
    match uri.to_file_path().filter(|_| uri.scheme().as_str() == "file") {
        Some(path) => key_of_path(&path.to_string_lossy()),
        None => uri.as_str().to_owned(),
    }
}

pub fn key_of_path(path: &str) -> String {
    dunce::canonicalize(path).map_or_else(|_| path.to_owned(), |real| real.to_string_lossy().into_owned())
}

impl Documents {
    pub fn uri(&self, key: &str) -> Option<Uri> {
        self.0.get(key).map(|document| document.uri.clone()).or_else(|| Uri::from_file_path(key))
    }
}

impl Loader for Documents {
    /// An editor does not count a file's byte-order mark among its columns.
    fn read(&self, path: &str) -> io::Result<String> {
        match self.0.get(&key_of_path(path)) {
            Some(document) => Ok(document.text.clone()),
            None => Ok(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}').to_owned()),
        }
    }

    fn identity(&self, path: &str) -> String {
        key_of_path(path)
    }
}
