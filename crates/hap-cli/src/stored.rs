//! Saves and compiled programs as files.

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::terminal::{self, printable};
use hap_lang::{Change, LoadError, LoadErrorKind, NoHost, Options, Program, Stored, Story};
use std::io::Read;
use std::path::Path;

pub const SAVE_EXTENSION: &str = "hapsave";
pub const PROGRAM_EXTENSION: &str = "hapc";

/// The mark and the version.
const CLAIM_BYTES: u64 = 12;

/// What a file claims to be.
pub fn kind_of(path: &Path) -> Option<Stored> {
    Stored::of(&claim_of(path)?)
}

/// A pipe is not looked at, since that would use it up.
fn claim_of(path: &Path) -> Option<Vec<u8>> {
    let (file, mut claim) =
        (std::fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?, Vec::new());
    file.take(CLAIM_BYTES).read_to_end(&mut claim).ok().map(|_| claim)
}

pub fn read_program(path: &Path) -> Outcome<Program> {
    Program::from_bytes(&read(path)?).map_err(|error| refusal(path, &error))
}

/// What the load drops or restarts is told on standard error.
pub fn read_save(path: &Path, program: &Program, options: Options) -> Outcome<Story> {
    let (story, changes) =
        Story::load(program, &read(path)?, options, &mut NoHost).map_err(|error| refusal(path, &error))?;
    tell(&changes);
    Ok(story)
}

pub fn tell(changes: &[Change]) {
    changes.iter().for_each(|change| terminal::tell(&format!("{}\n", printable(&change.to_string()))));
}

fn read(path: &Path) -> Outcome<Vec<u8>> {
    std::fs::read(path).map_err(|error| Failure::unreadable(path, &error))
}

fn refusal(path: &Path, error: &LoadError) -> Failure {
    match error.kind() {
        LoadErrorKind::Script(error) => Failure::Run(error.clone()),
        _ => Failure::Usage(format!("`{}` cannot be loaded: {error}", path.display())),
    }
}

/// Fails unless a file of this kind could be put there without the loss of something else, such as a script.
pub fn check_destination(path: &Path, kind: Stored) -> Outcome {
    let problem = match path.metadata() {
        Ok(_) if claim_of(path).is_some_and(|claim| Stored::is_newer(&claim)) => {
            "it is there already, and is from a newer version of Hap".to_owned()
        }
        Ok(old) if old.is_file() && (old.len() == 0 || kind_of(path) == Some(kind)) => return Ok(()),
        Ok(_) => format!("it is there already, and is not a {kind}"),
        Err(_) if path.parent().is_some_and(|folder| folder.join(".").is_dir()) => return Ok(()),
        Err(_) => "there is no such folder".to_owned(),
    };
    Err(Failure::Usage(format!("`{}` cannot be written: {problem}", path.display())))
}

pub fn write(path: &Path, kind: Stored, bytes: &[u8]) -> Outcome {
    check_destination(path, kind)?;
    files::replace(path, bytes)
}
