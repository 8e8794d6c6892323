//! The trace as an indented story: each line stands under what it happened for.

use super::wording::{describe, scope_name};
use super::{Moment, View};
use crate::failure::Outcome;
use crate::terminal::printable;
use hap_lang::trace::{Record, What};
use hap_lang::{Place, Story};
use std::io::{self, Write};
use std::rc::Rc;

/// Deeper goals than this are not indented further.
const DEEPEST: usize = 24;

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Detail {
    /// The story's own goals, and all acts and feelings
    Story,
    /// The workings of built-in libraries too, and every test and restart
    All,
}

pub struct Narration<W> {
    out: W,
    detail: Detail,
    /// For each record so far, by its id less `first_id`.
    positions: Vec<Position>,
    first_id: u64,
    /// Whose turn the last line was about.
    turn: Option<(u64, Option<String>)>,
    /// The scopes that the last line stands under or begins, outermost first.
    open: Vec<Scope>,
}

/// A goal, act, demon or the like that lines stand under. It holds the words that name it again.
type Scope = Rc<str>;

#[derive(Clone, Default)]
struct Position {
    /// What the records that this one causes stand under.
    scope: Option<Scope>,
    shown: bool,
}

impl<W: Write> Narration<W> {
    pub fn new(out: W, detail: Detail) -> Self {
        Self { out, detail, positions: Vec::new(), first_id: 0, turn: None, open: Vec::new() }
    }

    pub fn out(&mut self) -> &mut W {
        &mut self.out
    }

    fn narrate(&mut self, record: &Record) -> io::Result<()> {
        // Ids start again from an earlier one when a story is taken back.
        match record.id.checked_sub(self.first_id).filter(|index| *index <= self.positions.len() as u64) {
            Some(index) => self.positions.truncate(index as usize),
            None => (self.first_id, self.positions) = (record.id, Vec::new()),
        }
        let index = record.cause.and_then(|cause| cause.checked_sub(self.first_id));
        let mut cause =
            index.and_then(|index| self.positions.get(index as usize)).cloned().unwrap_or_default();
        if matches!(
            record.what,
            What::DemonStarted { .. } | What::DemonPassed { .. } | What::GeneratorRan { .. }
        ) {
            cause.scope = None;
        }

        let shown = self.detail == Detail::All || concerns_the_author(record, cause.shown);
        let mut scope = cause.scope;
        if shown {
            self.begin_turn(record)?;
            self.return_to(scope.as_ref(), &record.what)?;
            self.write(&describe(record))?;
            // A choice stands in for a goal that a library started.
            let within_its_goal = matches!(record.what, What::Chose { .. }) && cause.shown;
            if let Some(name) = scope_name(&record.what).filter(|_| !within_its_goal) {
                self.open.push(scope.insert(name.into()).clone());
            }
        }
        self.positions.push(Position { scope, shown });
        Ok(())
    }

    fn begin_turn(&mut self, record: &Record) -> io::Result<()> {
        let turn = (record.tick, record.agent.clone());
        if self.turn.as_ref() != Some(&turn) {
            if self.turn.as_ref().is_none_or(|(tick, _)| *tick != record.tick) {
                writeln!(self.out, "tick {}", record.tick)?;
            }
            writeln!(self.out, "  {}", printable(record.agent.as_deref().unwrap_or("(between turns)")))?;
            self.turn = Some(turn);
            self.open.clear();
        }
        Ok(())
    }

    /// Threads take turns, so a line's scope may not be above it. Then it is named again.
    fn return_to(&mut self, scope: Option<&Scope>, what: &What) -> io::Result<()> {
        let depth = scope.and_then(|scope| self.open.iter().rposition(|open| Rc::ptr_eq(open, scope)));
        let stands_beside = follows_its_start(what);
        self.open.truncate(depth.map_or(0, |depth| depth + usize::from(!stands_beside)));

        let stands_alone =
            stands_beside || matches!(what, What::Feeling { .. } | What::AnnotationChanged { .. });
        if let Some(scope) = scope.filter(|_| depth.is_none() && !stands_alone) {
            self.write(&format!("in {scope}:"))?;
            self.open.push(scope.clone());
        }
        Ok(())
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let indent = 4 + 2 * self.open.len().min(DEEPEST);
        printable(text).lines().try_for_each(|line| writeln!(self.out, "{:indent$}{}", "", line.trim_end()))
    }
}

impl<W: Write> View for Narration<W> {
    fn show(&mut self, moment: Moment, _: &mut Story) -> Outcome {
        if let Moment::Records(records) = moment {
            records.iter().try_for_each(|record| self.narrate(record))?;
            self.out.flush()?;
        }
        Ok(())
    }
}

/// Whether it tells what became of the goal or act that is its cause.
fn follows_its_start(what: &What) -> bool {
    matches!(
        what,
        What::GoalEnded { .. }
            | What::GoalSuspended { .. }
            | What::GoalResumed { .. }
            | What::ActEnded { .. }
    )
}

/// Whether it is part of the author's story, and not of a library's plumbing or of routine.
fn concerns_the_author(record: &Record, cause_is_shown: bool) -> bool {
    use hap_lang::trace::End;
    let is_own = |place: &Place| !place.is_built_in();
    let in_own_source = record.place.as_ref().is_some_and(is_own);
    match &record.what {
        What::Print { .. } | What::Input { .. } | What::Feeling { .. } => true,
        What::ActPerformed { act, .. } => in_own_source || !act.name.starts_with('_'),
        What::Tested { .. } | What::Restarted { .. } | What::DemonPassed { .. } => false,
        What::ActEnded { end: End::Succeeded, .. } => false,
        // A goal with one production has nothing to tell, unless a library started it.
        What::Chose { chosen: Some(chosen), considered, .. } => {
            is_own(&chosen.place) && (considered.len() > 1 || !cause_is_shown)
        }
        What::Chose { chosen: None, .. } => cause_is_shown,
        What::ProductionFailed { production, .. } => is_own(&production.place) && cause_is_shown,
        what if follows_its_start(what) => cause_is_shown,
        _ => in_own_source,
    }
}
