//! Compiled stories.

use crate::options::{self, CompileOptions};
use crate::value::{data, properties, text};
use crate::{Outcome, errors};
use wasm_bindgen::prelude::*;

/// A compiled story, from which any number can be played.
#[wasm_bindgen]
pub struct Program {
    pub(crate) inner: hap_lang::Program,
    pub(crate) warnings: Vec<hap_lang::Diagnostic>,
}

#[wasm_bindgen]
impl Program {
    /// Compiles a story, which can `use` only its own files and the built-in libraries. It throws a `CompileError`.
    pub fn compile(
        #[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue,
        options: Option<CompileOptions>,
    ) -> Outcome<Program> {
        let (compiler, main) = options::for_compiling(options)?;
        let files = match source.as_string() {
            Some(source) => vec![(main.clone(), source)],
            None => {
                let files = properties(source, "a source that is not a string")?.into_iter();
                files.map(|(path, file)| Ok((path, text(&file, "a file's text")?))).collect::<Outcome<_>>()?
            }
        };
        let compiled = compiler.compile(&main, &files)?;
        Ok(Self { inner: compiled.program, warnings: compiled.warnings })
    }

    /// What is allowed, but probably not meant.
    #[wasm_bindgen(getter, unchecked_return_type = "Diagnostic[]")]
    pub fn warnings(&self) -> JsValue {
        data(&errors::diagnostics(&self.warnings))
    }

    /// The paths of the story's own files, the main one first.
    #[wasm_bindgen(getter)]
    pub fn files(&self) -> Vec<String> {
        self.inner.files().map(str::to_owned).collect()
    }

    /// Whether the story can reach an `input` step, and so may ask for a line.
    #[wasm_bindgen(getter, js_name = hasPlayer)]
    pub fn has_player(&self) -> bool {
        self.inner.has_player()
    }

    /// Whether `Story.call` would find a function of this name.
    #[wasm_bindgen(js_name = hasFunction)]
    pub fn has_function(&self, name: &str) -> bool {
        self.inner.has_function(name)
    }
}
