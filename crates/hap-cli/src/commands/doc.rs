//! `hap doc`.

use crate::failure::{Failure, Outcome};
use crate::reference::{self, BUILT_INS};
use crate::{files, terminal};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Doc {
    /// A built-in library, `built-ins`, a name in one of those, or a script; without one, the libraries are listed
    name: Option<String>,

    /// Write the page of every built-in library into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "name")]
    all: Option<PathBuf>,
}

impl Doc {
    pub fn run(self) -> Outcome {
        if let Some(folder) = &self.all {
            std::fs::create_dir_all(folder).map_err(|error| Failure::unwritable(folder, &error))?;
            for name in names() {
                files::replace(&folder.join(format!("{name}.md")), page(name)?.as_bytes())?;
            }
            return files::replace(&folder.join("README.md"), reference::contents().as_bytes());
        }
        let page = self.name.as_deref().map_or_else(|| Ok(reference::contents()), page)?;
        Ok(io::stdout().write_all(terminal::printable(&page).as_bytes())?)
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    [BUILT_INS].into_iter().chain(hap_lang::libraries())
}

fn page(name: &str) -> Outcome<String> {
    if name == BUILT_INS {
        Ok(reference::built_ins())
    } else if hap_lang::libraries().any(|library| library == name) {
        Ok(reference::library(name))
    } else if let Some(entries) = reference::entries(name).filter(|_| !Path::new(name).is_file()) {
        Ok(entries)
    } else if Path::new(name).exists() || name.contains(['.', '/', '\\']) {
        reference::script(name)
    } else {
        let names = names().collect::<Vec<_>>().join(", ");
        Err(Failure::Usage(format!(
            "no library has `{name}` in it or as its name; name a script, or one of {names}"
        )))
    }
}
