//! The records of a run so far, without those of libraries' routine.

use hap_lang::trace::{Record, What};

#[derive(Default)]
pub struct History {
    /// In order of id, and so of tick.
    records: Vec<Record>,
    /// The id of each line that the player gave.
    inputs: Vec<u64>,
    /// The tick of the save that the story was taken up from, or of the last record that was let go, or 0.
    known_from: u64,
    is_bounded: bool,
}

/// A bounded history lets the older half go when it has more records than this.
const MAX_RECORDS: usize = 300_000;

impl History {
    /// For a story that is now at this tick.
    pub fn starting_at(tick: u64) -> Self {
        Self { known_from: tick, ..Self::default() }
    }

    /// For play, which can go on for ever.
    pub fn bounded(self) -> Self {
        Self { is_bounded: true, ..self }
    }

    /// What went before this tick is not known.
    pub fn known_from(&self) -> Option<u64> {
        (self.known_from > 0).then_some(self.known_from)
    }

    pub fn add(&mut self, records: &[Record]) {
        // Ids start again from an earlier one when a story is taken back. An untraced story has none.
        let Some(first) = records.first().filter(|first| first.id != 0) else { return };
        self.forget_from(first.id);
        self.inputs.extend(records.iter().filter(|record| is_input(record)).map(|record| record.id));
        let is_routine = |record: &&Record| match record.what {
            What::Tested { .. } | What::Waiting { .. } | What::DemonPassed { .. } => !is_own(record),
            _ => false,
        };
        self.records.extend(records.iter().filter(|record| !is_routine(record)).cloned());
        if self.is_bounded && self.records.len() > MAX_RECORDS {
            let last_gone = self.records.drain(..self.records.len() - MAX_RECORDS / 2).next_back();
            self.known_from = last_gone.map_or(0, |record| record.tick);
        }
    }

    /// Forgets the player's last line, and all that came of it.
    pub fn forget_last_line(&mut self) {
        self.forget_from(self.inputs.last().copied().unwrap_or(0));
    }

    fn forget_from(&mut self, id: u64) {
        self.records.truncate(self.position(id));
        self.inputs.truncate(self.inputs.partition_point(|input| *input < id));
    }

    /// The last line that the player gave before a record.
    pub fn input_before(&self, record: &Record) -> Option<&Record> {
        self.get(self.inputs[..self.inputs.partition_point(|input| *input < record.id)].last().copied())
    }

    pub fn all(&self) -> &[Record] {
        &self.records
    }

    pub fn get(&self, id: impl Into<Option<u64>>) -> Option<&Record> {
        let id = id.into()?;
        self.records.get(self.position(id)).filter(|record| record.id == id)
    }

    pub fn cause_of(&self, record: &Record) -> Option<&Record> {
        self.get(record.cause)
    }

    /// The records before this one, latest first.
    pub fn before(&self, record: &Record) -> impl Iterator<Item = &Record> {
        self.records[..self.position(record.id)].iter().rev()
    }

    pub fn after(&self, record: &Record) -> impl Iterator<Item = &Record> {
        self.records[self.position(record.id + 1)..].iter()
    }

    pub fn of<'a>(&'a self, agent: &str) -> impl DoubleEndedIterator<Item = &'a Record> {
        self.records.iter().filter(move |record| record.agent.as_deref() == Some(agent))
    }

    /// The agent of each record, with repeats.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.records.iter().filter_map(|record| record.agent.as_deref())
    }

    /// The record with this id, then what that stands below in the same forest, up to a root.
    pub fn ancestry(&self, id: Option<u64>) -> impl Iterator<Item = &Record> {
        std::iter::successors(self.get(id), |record| match record.what {
            What::DemonStarted { .. } | What::Spawned { .. } | What::GeneratorRan { .. } => None,
            _ => self.cause_of(record),
        })
    }

    /// Whether it is only a built-in library going about its work.
    pub fn is_plumbing(&self, record: &Record) -> bool {
        match &record.what {
            What::Print { .. } | What::Input { .. } | What::Feeling { .. } => false,
            What::ActPerformed { act, .. } => !is_own(record) && act.name.starts_with('_'),
            What::Chose { chosen: Some(chosen), .. } => !is_own(record) && chosen.place.is_built_in(),
            _ => !is_own(record),
        }
    }

    fn position(&self, id: u64) -> usize {
        self.records.partition_point(|record| record.id < id)
    }
}

/// Whether the story's own source did it.
pub fn is_own(record: &Record) -> bool {
    record.place.as_ref().is_some_and(|place| !place.is_built_in())
}

pub fn agent_of(record: &Record) -> &str {
    record.agent.as_deref().unwrap_or("The story")
}

pub fn is_input(record: &Record) -> bool {
    matches!(record.what, What::Input { .. })
}
