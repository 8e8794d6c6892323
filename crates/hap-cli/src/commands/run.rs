//! `hap run`.

use super::playing::Playing;
use crate::failure::{Failure, Outcome};
use crate::play::{END_OF_INPUT, Ending, Keyboard, Player, Session, Typescript};
use crate::view::{Format, JsonLines, Prose, Table, View};
use crate::watch::Watcher;
use crate::{stored, terminal};
use hap_lang::{Program, Stored};
use std::io::{self, BufWriter, IsTerminal};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    playing: Playing,

    /// What to write to standard output
    #[arg(long, default_value = "text")]
    format: Format,

    /// Write the whole state to this file when the run stops
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Run {
    pub fn run(self) -> Outcome {
        if let Some(path) = &self.save {
            stored::check_destination(path, Stored::Save)?;
        }
        self.playing.check_destination()?;
        if self.playing.watch {
            return self.play_each_edit();
        }
        let (mut program, warnings) =
            self.playing.settings.program_and_warnings(&self.playing.file, self.is_traced())?;
        // A player need not read them, but an author who only ever plays must learn that they are there.
        if !warnings.is_empty() {
            let warnings = terminal::count(warnings.len(), "warning");
            terminal::tell(&format!("this story has {warnings}: see `hap check`\n"));
        }
        let player = self.player()?;
        if !self.is_traced() && program.has_player() && player.may_ask_why() {
            program = self.playing.settings.program(&self.playing.file, true)?;
        }
        self.play(&program, player, None).map(drop)
    }

    fn is_traced(&self) -> bool {
        self.playing.is_traced() || self.format == Format::Jsonl
    }

    fn play(&self, program: &Program, player: Box<dyn Player>, watcher: Option<Watcher>) -> Outcome<Ending> {
        let story =
            self.playing.story(program, self.is_traced() || program.has_player() && player.may_ask_why())?;
        let beside = || self.playing.file.with_extension(stored::SAVE_EXTENSION);
        let mut session = Session::new(story, &self.playing.settings, player, self.views())?
            .saving_to(self.save.clone().or_else(|| self.playing.load.clone()).unwrap_or_else(beside))
            .watching(watcher);
        let ending = session.play()?;
        if let Some(path) = &self.save {
            stored::write(path, Stored::Save, &session.story().save())?;
        }
        terminal::tell(&format!("{ending}\n"));
        Ok(ending)
    }

    /// It goes on until the player leaves, or it is interrupted.
    fn play_each_edit(&self) -> Outcome {
        let watcher = Watcher::start(&self.playing.file, &self.playing.settings, true)?;
        loop {
            let program = watcher.look_now().unwrap_or_else(|| {
                terminal::tell("waiting for an edit\n");
                watcher.wait_for_edit()
            });
            match self.play(&program, self.player()?, Some(watcher.clone())) {
                Ok(ending) if ending.label == END_OF_INPUT && self.playing.input.is_none() => return Ok(()),
                Ok(_) => {}
                Err(failure @ Failure::Run(_)) => terminal::tell(&failure.draw(terminal::error_style())),
                Err(failure) => return Err(failure),
            }
        }
    }

    fn player(&self) -> Outcome<Box<dyn Player>> {
        let at_terminal =
            self.format == Format::Text && io::stdin().is_terminal() && io::stdout().is_terminal();
        Ok(match &self.playing.input {
            Some(path) => Box::new(Typescript::from_file(path)?),
            None if at_terminal => Box::new(Keyboard::default()),
            None => Box::new(Typescript::from_standard_input()),
        })
    }

    fn views(&self) -> Vec<Box<dyn View>> {
        let out = BufWriter::new(io::stdout());
        let mut views = self.playing.views();
        // The trace holds the story's lines, in their places. On one screen they need not stand twice.
        let one_screen =
            self.playing.trace.is_some() && io::stdout().is_terminal() && io::stderr().is_terminal();
        views.push(match self.format {
            Format::Text if one_screen => Box::new(Prose::new(out).without_lines()),
            Format::Text => Box::new(Prose::new(out)),
            Format::Jsonl => Box::new(JsonLines::new(out)),
            Format::Csv => Box::new(Table::new(out)),
        });
        views
    }
}
