//! Finds the stories that a file is part of, since a part seldom compiles by itself.

use crate::documents::{Documents, key_of_path};
use hap_lang::Loader;
use hap_syntax::ast::{DeclKind, Use};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

/// A file's own folder is searched for scripts that use it, and this many above it.
const FOLDERS_ABOVE: usize = 2;
/// A workspace may be somebody's whole home folder.
const MOST_ENTRIES: usize = 20_000;

#[derive(Default)]
pub struct Stories {
    roots: Vec<String>,
    /// The scripts under the roots.
    scripts: Option<Vec<String>>,
    /// The files that each one uses.
    uses: HashMap<String, Vec<String>>,
}

impl Stories {
    pub fn new(mut roots: Vec<String>) -> Self {
        roots.dedup();
        Self { roots, ..Self::default() }
    }

    pub fn forget(&mut self, key: &str) {
        self.uses.remove(key);
    }

    pub fn forget_all(&mut self) {
        self.scripts = None;
        self.uses.clear();
    }

    /// The main file of each story that holds this file. The first is the one to check it in: a `main.hap` if there
    /// is one, and else the largest.
    pub fn with(&mut self, key: &str, documents: &Documents) -> Vec<String> {
        let candidates = self.candidates(key, documents).into_iter();
        let reaches = candidates.map(|main| (self.reach(&main, documents), main));
        let mut stories: Vec<_> = reaches.filter(|(files, _)| files.contains(key)).collect();
        stories.sort_by_key(|(files, main)| {
            (!Path::new(main).ends_with("main.hap"), Reverse(files.len()), main != key)
        });

        let mut covered = BTreeSet::new();
        stories.retain(|(files, main)| {
            let is_new = !covered.contains(main);
            covered.extend(files.iter().cloned());
            is_new
        });
        stories.into_iter().map(|(_, main)| main).collect()
    }

    fn candidates(&mut self, key: &str, documents: &Documents) -> BTreeSet<String> {
        let under = |root: &String| scripts(Path::new(root), usize::MAX);
        let in_workspace = self.scripts.get_or_insert_with(|| self.roots.iter().flat_map(under).collect());
        let nearby =
            Path::new(key).ancestors().skip(1).take(1 + FOLDERS_ABOVE).flat_map(|folder| scripts(folder, 1));
        nearby.chain(in_workspace.iter().chain(documents.0.keys()).cloned()).chain([key.to_owned()]).collect()
    }

    /// A file, and all that it uses at any remove.
    fn reach(&mut self, main: &str, documents: &Documents) -> BTreeSet<String> {
        let (mut reached, mut to_visit) = (BTreeSet::new(), vec![main.to_owned()]);
        while let Some(key) = to_visit.pop() {
            if reached.insert(key.clone()) {
                to_visit
                    .extend_from_slice(self.uses.entry(key).or_insert_with_key(|key| uses(key, documents)));
            }
        }
        reached
    }
}

fn uses(key: &str, documents: &Documents) -> Vec<String> {
    let parsed = hap_syntax::parse(&documents.read(key).unwrap_or_default(), hap_syntax::DEFAULT_MAX_NESTING);
    let used = parsed.file.decls.iter().filter_map(|decl| match &decl.kind {
        DeclKind::Use(Use::File { path, .. }) => Some(key_of_path(&hap_compiler::beside(key, path))),
        _ => None,
    });
    used.collect()
}

fn scripts(folder: &Path, depth: usize) -> Vec<String> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let entries = WalkDir::new(folder).max_depth(depth).into_iter().filter_entry(is_searched);
    let paths = entries.take(MOST_ENTRIES).filter_map(Result::ok).map(DirEntry::into_path);
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "hap") && path.is_file());
    paths.map(|path| key_of_path(&path.to_string_lossy())).collect()
}
