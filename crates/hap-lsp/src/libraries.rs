//! Built-in libraries live inside `hap`, but an editor can only open a file. These are read-only copies.

use hap_ir::SourceFile;
use std::cell::OnceCell;
use std::path::PathBuf;
use std::{fs, io};
use tempfile::TempDir;

/// The folder is made when first wanted, and goes when the server stops.
#[derive(Default)]
pub struct Copies(OnceCell<Option<TempDir>>);

impl Copies {
    pub fn path(&self, file: &SourceFile) -> Option<PathBuf> {
        let path = self.0.get_or_init(|| TempDir::with_prefix("hap-").ok()).as_ref()?.path().join(&file.path);
        let write = || -> io::Result<()> {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(&path, file.text.as_str())?;
            let mut permissions = path.metadata()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions)
        };
        (path.exists() || write().is_ok()).then_some(path)
    }
}

/// The name of the library or part, such as `em/features`, of which this file is a copy, whichever server made it.
pub fn copied_in(path: &str, text: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    let name = path.rsplit_once("/stdlib/")?.1.strip_suffix(".hap")?;
    (hap_lang::library_source(name)? == text).then(|| name.to_owned())
}
