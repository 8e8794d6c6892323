//! Writes a run down as a story test holds it.
//!
//! A command always follows `>`, whatever the story's prompt, so that the transcript can be read back as
//! input. A line of the story that could be taken for a command or a rule gets a `\` before it.

use super::head::Show;
use crate::failure::Outcome;
use crate::terminal::printable;
use crate::view::{Detail, Moment, Narration, Table, View};
use hap_lang::Story;
use hap_lang::trace::What;

pub const COMMAND: char = '>';
pub const RULE: &str = "---";
const ESCAPE: char = '\\';

#[derive(Default)]
pub struct Transcript {
    text: String,
    commands_used: usize,
}

struct Writer<'a> {
    transcript: &'a mut Transcript,
    content: Content,
}

/// What stands between the commands.
enum Content {
    Story,
    Trace(Narration<Vec<u8>>),
    Feelings(Table<Vec<u8>>),
}

impl Transcript {
    pub fn view(&mut self, show: Show) -> Box<dyn View + '_> {
        let content = match show {
            Show::Story => Content::Story,
            Show::Trace => Content::Trace(Narration::new(Vec::new(), Detail::Story)),
            Show::Feelings => Content::Feelings(Table::new(Vec::new())),
        };
        Box::new(Writer { transcript: self, content })
    }

    /// Commands that the story never asked for stay, after the ending, so that blessing loses none.
    pub fn finish(mut self, commands: &[&str]) -> String {
        self.text
            .extend(commands.iter().skip(self.commands_used).map(|command| format!("{COMMAND}{command}\n")));
        self.text
    }

    fn add(&mut self, text: &str) {
        for line in printable(text).split('\n') {
            if line.starts_with([COMMAND, ESCAPE]) || line.starts_with(RULE) {
                self.text.push(ESCAPE);
            }
            self.text += line.trim_end();
            self.text.push('\n');
        }
    }
}

impl View for Writer<'_> {
    fn show(&mut self, moment: Moment, story: &mut Story) -> Outcome {
        let transcript = &mut *self.transcript;
        let written = match &mut self.content {
            Content::Story => Vec::new(),
            Content::Trace(view) => view.show(moment, story).map(|()| std::mem::take(view.out()))?,
            Content::Feelings(view) => view.show(moment, story).map(|()| std::mem::take(view.out()))?,
        };
        String::from_utf8_lossy(&written).lines().for_each(|line| transcript.add(line));

        let shows_story = matches!(self.content, Content::Story);
        match moment {
            Moment::Records(records) if shows_story => {
                for record in records {
                    if let What::Print { text, .. } = &record.what {
                        transcript.add(text);
                    }
                }
            }
            Moment::Notice(text) if shows_story => transcript.add(text),
            Moment::Typed { prompt, line, .. } => {
                let question = prompt.trim_end_matches([' ', COMMAND]);
                if shows_story && !question.is_empty() {
                    transcript.add(question.strip_suffix('\n').unwrap_or(question));
                }
                transcript.text += &format!("{COMMAND} {line}\n");
                transcript.commands_used += 1;
            }
            Moment::Ended(ending) => {
                transcript.text += &format!("{}\n", format!("{RULE} {ending}").trim_end())
            }
            _ => {}
        }
        Ok(())
    }
}
