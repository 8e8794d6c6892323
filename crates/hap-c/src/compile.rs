//! Compiling from memory.

use crate::boundary::{Failure, Outcome, array, give, text};
use crate::options::HapOptions;
use crate::program::HapProgram;
use hap_lang::{CompileError, Compiler, Style};
use serde_json::json;
use std::ffi::c_char;

/// A source file in memory.
#[repr(C)]
pub struct HapFile {
    /// What `use` and messages call it, with `/` between folders.
    pub path: *const c_char,
    /// Its source.
    pub text: *const c_char,
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Self {
        let drawn: Vec<_> =
            error.diagnostics().iter().map(|diagnostic| diagnostic.draw(Style::Plain)).collect();
        Self { text: drawn.join("\n").trim_end().to_owned(), details: json!(error.diagnostics()) }
    }
}

/// Compiles a story, whose main file is the first. It can `use` only the others and the built-in libraries.
/// A library that was built without its `compiler` feature lacks this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_compile(
    files: *const HapFile,
    count: usize,
    options: *const HapOptions,
) -> *mut HapProgram {
    give(|| {
        let read = |file: &HapFile| Ok((text(file.path, "file's path")?, text(file.text, "file's text")?));
        let files = array(files, count, "array of files")?.iter().map(read).collect::<Outcome<Vec<_>>>()?;
        let (main, _) = files.first().ok_or("a story needs at least one file")?;

        let options = HapOptions::or_default(options);
        let compiler = Compiler::new().explain(options.explain).limits(options.limits);
        let compiler =
            options.constants.iter().fold(compiler, |compiler, (name, value)| compiler.set(name, value));
        let compiled = compiler.compile(main, &files)?;
        Ok(HapProgram { program: compiled.program, warnings: json!(compiled.warnings) })
    })
}
