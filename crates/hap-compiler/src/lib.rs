//! Checks a Hap story and compiles it to a [`Program`].

mod diagnostic;
mod index;
mod options;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use index::{Index, Reference, Symbol, SymbolId, SymbolKind};
pub use options::{Loader, Options};

use hap_ir::{FileId, Program, SourceFile, Table};

/// All that compiling a story found out.
#[derive(Clone, Debug, Default)]
pub struct Compilation {
    /// Absent if there is any error.
    pub program: Option<Program>,
    /// Errors, then warnings, each in order of place.
    pub diagnostics: Vec<Diagnostic>,
    /// What spans refer to. The main file comes first; there is none if it cannot be read.
    pub files: Table<FileId, SourceFile>,
    /// Empty unless [`Options::index`] is set.
    pub index: Index,
}

/// Compiles the story whose main file is at `main`.
pub fn compile(main: &str, _loader: &dyn Loader, _options: &Options) -> Compilation {
    let message = format!("`{main}` cannot be compiled: the compiler's passes are not written yet");
    let error = Diagnostic { severity: Severity::Error, message, labels: Vec::new(), help: None };
    Compilation { diagnostics: vec![error], ..Compilation::default() }
}
