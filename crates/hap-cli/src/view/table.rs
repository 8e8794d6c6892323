//! Each agent's feelings after each tick, as a tidy table.

use super::{Moment, View};
use crate::failure::Outcome;
use crate::terminal::printable;
use hap_lang::Story;
use std::io::{self, Write};

const COLUMNS: [&str; 7] = ["tick", "agent", "mind", "kind", "name", "toward", "level"];

pub struct Table<W> {
    out: W,
}

/// One tick's rows are gathered before they are written.
type Rows = csv::Writer<Vec<u8>>;

impl<W: Write> Table<W> {
    pub fn new(out: W) -> Self {
        Self { out }
    }

    pub fn out(&mut self) -> &mut W {
        &mut self.out
    }
}

impl<W: Write> View for Table<W> {
    fn show(&mut self, moment: Moment, story: &mut Story) -> Outcome {
        let mut rows = Rows::from_writer(Vec::new());
        match moment {
            Moment::Start => rows.write_record(COLUMNS).map_err(io::Error::from)?,
            Moment::TickEnded => add_feelings(&mut rows, story)?,
            _ => return Ok(()),
        }
        rows.flush()?;
        self.out.write_all(rows.get_ref())?;
        Ok(self.out.flush()?)
    }
}

fn add_feelings(rows: &mut Rows, story: &mut Story) -> Outcome {
    let tick = story.now().to_string();
    for agent in story.agents() {
        let who = as_text(&story.name_of(agent)?);
        for (kind, feelings) in [("feeling", story.feelings(agent)?), ("feature", story.features(agent)?)] {
            for feeling in feelings {
                let level = story.show(&feeling.level.into())?;
                let [mind, name, toward] = [feeling.mind, Some(feeling.name), feeling.toward]
                    .map(|cell| as_text(&cell.unwrap_or_default()));
                rows.write_record([&tick, &who, &mind, kind, &name, &toward, &level])
                    .map_err(io::Error::from)?;
            }
        }
    }
    Ok(())
}

/// A cell that no spreadsheet will take for a formula.
fn as_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}
