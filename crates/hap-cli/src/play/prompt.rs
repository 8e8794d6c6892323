//! The prompt: which lines go to the story, and which are commands to `hap` itself.

use super::{Session, saves};
use crate::failure::Outcome;
use crate::view::Moment;
use hap_lang::NoHost;

/// The story's own function that `help` prints.
const HELP_TEXT: &str = "help_text";

/// What the session does after a line. To `Play` with the story still asking is to ask again.
pub enum Next {
    Play,
    Stop,
}

/// A command that the story never sees, and that costs no turn.
struct Command {
    word: &'static str,
    summary: &'static str,
    run: fn(&mut Session) -> Outcome<Next>,
}

/// What may follow a command's word. Any other line that starts with the word is the story's.
const TAILS: [&str; 4] = ["", "game", "the game", "my game"];

const COMMANDS: &[Command] = &[
    Command { word: "help", summary: "shows this", run: help },
    Command { word: "save", summary: "saves the story", run: saves::save },
    Command { word: "restore", summary: "goes back to the save", run: saves::restore },
    Command { word: "undo", summary: "takes back your last line", run: saves::undo },
    Command {
        word: "why",
        summary: "explains the last turn; or `why NAME`, `why NAME feels FEELING`, `why NAME not GOAL`",
        run: super::why::explain_last_turn,
    },
    Command { word: "quit", summary: "stops playing", run: |_| Ok(Next::Stop) },
];

impl Session<'_> {
    /// Takes one line that is not blank, and acts on it.
    pub(super) fn take_command(&mut self, prompt: &str) -> Outcome<Next> {
        self.show(Moment::Asking(prompt))?;
        let line = loop {
            if let Some(line) = self.held_line.take() {
                break line;
            }
            let Some(line) = self.player.read_line(&spaced(prompt))? else { return Ok(Next::Stop) };
            let line = tidy(&line);
            if !line.is_empty() {
                break line;
            }
        };
        if self.look_for_edit()? && self.story.asking().is_none() {
            self.held_line = Some(line);
            return Ok(Next::Play);
        }
        self.show(Moment::Typed {
            prompt: &spaced(prompt),
            line: &line,
            seen: self.player.is_seen_typing(),
        })?;

        if let Some(command) = command_in(&line) {
            return (command.run)(self);
        }
        if let Some(question) = self.question_in(&line) {
            return self.tell_answers(&[question]);
        }
        self.remember();
        self.story.answer(&line, &mut NoHost)?;
        Ok(Next::Play)
    }
}

fn command_in(line: &str) -> Option<&'static Command> {
    let lowered = line.to_ascii_lowercase();
    let (word, tail) = lowered.split_once(' ').unwrap_or((&lowered, ""));
    COMMANDS.iter().find(|command| command.word == word && TAILS.contains(&tail))
}

fn help(session: &mut Session) -> Outcome<Next> {
    if session.story.program().has_function(HELP_TEXT) {
        let text = session.story.call(HELP_TEXT, &[])?;
        let text = session.story.show(&text)?;
        session.show(Moment::Notice(text.trim_end()))?;
    }
    let commands = COMMANDS.iter().map(|command| format!("\n  {:9}{}", command.word, command.summary));
    session
        .show(Moment::Notice(&format!("These take no time in the story:{}", commands.collect::<String>())))?;
    Ok(Next::Play)
}

/// The prompt, kept apart from what is typed after it.
fn spaced(prompt: &str) -> String {
    let gap = if prompt.is_empty() || prompt.ends_with(char::is_whitespace) { "" } else { " " };
    format!("{prompt}{gap}")
}

/// A line as it would have been typed on a plain keyboard.
pub fn tidy(line: &str) -> String {
    let plain = |c: char| match c {
        '‘' | '’' | '‚' => Some('\''),
        '“' | '”' | '„' => Some('"'),
        '\u{feff}' | '\u{200b}' => None,
        c if c.is_whitespace() => Some(' '),
        c if c.is_control() => None,
        c => Some(c),
    };
    line.chars().filter_map(plain).collect::<String>().trim().to_owned()
}

/// Whether a line would be taken for one of `hap`'s own commands, and so never reach the story.
pub fn is_for_hap(line: &str) -> bool {
    command_in(line).is_some()
}
