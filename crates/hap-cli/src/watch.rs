//! Noticing edits to a story's files, for `hap run --watch`.
//!
//! A thread of its own compiles each edit, so that errors show at once even while the prompt waits for a line.

use crate::failure::{Failure, Outcome};
use crate::settings::Settings;
use crate::terminal;
use hap_lang::Program;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, SystemTime};

const POLL: Duration = Duration::from_millis(100);
/// An editor may empty a file before it writes it, so an edit counts once the files have kept still this long.
const SETTLING: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Watcher(Arc<Mutex<Watched>>);

struct Watched {
    main: PathBuf,
    settings: Settings,
    traced: bool,
    /// Each file, as it was when it was last compiled.
    files: Vec<(PathBuf, Stamp)>,
    /// The latest edit that compiled, until it is taken.
    edit: Option<Program>,
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watcher {
    /// The story as it stands is the first edit.
    pub fn start(main: &Path, settings: &Settings, traced: bool) -> Outcome<Self> {
        main.metadata().map_err(|error| Failure::unreadable(main, &error))?;
        let files = vec![(main.to_owned(), stamp(main))];
        let mut watched =
            Watched { main: main.to_owned(), settings: settings.clone(), traced, files, edit: None };
        watched.compile();
        let watcher = Self(Arc::new(Mutex::new(watched)));
        let own = watcher.clone();
        let poll = move || {
            loop {
                sleep(POLL);
                own.lock().look();
            }
        };
        let spawned = std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn(poll);
        spawned.map_err(|error| Failure::Usage(format!("there is not enough memory to watch: {error}")))?;
        Ok(watcher)
    }

    /// An edit that has been noticed already. It never waits for one to compile.
    pub fn take_edit(&self) -> Option<Program> {
        self.0.try_lock().ok()?.edit.take()
    }

    /// An edit that has been made by now.
    pub fn look_now(&self) -> Option<Program> {
        let mut watched = self.lock();
        watched.look();
        watched.edit.take()
    }

    pub fn wait_for_edit(&self) -> Program {
        loop {
            match self.look_now() {
                Some(program) => return program,
                None => sleep(POLL),
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Watched> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watched {
    fn look(&mut self) {
        let mut is_edited = false;
        while self.restamp() {
            is_edited = true;
            sleep(SETTLING);
        }
        if is_edited {
            self.compile();
        }
    }

    /// Says whether any file has changed.
    fn restamp(&mut self) -> bool {
        let changed = self.files.iter_mut().map(|(path, old)| std::mem::replace(old, stamp(path)) != *old);
        changed.fold(false, |any, changed| any | changed)
    }

    fn compile(&mut self) {
        let compiled = self.settings.program(&self.main, self.traced);
        let used: Vec<&str> = match &compiled {
            Ok(program) => program.files().collect(),
            Err(Failure::Compile(error)) => error.files().collect(),
            Err(_) => Vec::new(),
        };
        for path in used.into_iter().map(Path::new) {
            if self.files.iter().all(|(known, _)| known != path) {
                self.files.push((path.to_owned(), stamp(path)));
            }
        }
        match compiled {
            Ok(program) => self.edit = Some(program),
            Err(failure) => terminal::tell(&failure.draw(terminal::error_style())),
        }
    }
}
