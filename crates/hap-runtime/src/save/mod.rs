//! Saved stories and compiled programs, as bytes.
//!
//! A save has a data model of its own, in [`format`]. Loading never copies the forest back: it finds each thread's
//! statement in the script as it is now, and builds above it whatever nodes that script calls for. So one path
//! serves an unchanged script, an edited one and a forged save, and none can make a forest that does not fit its
//! program. Every watch is then marked dirty, which by the language's own rule changes nothing.

mod catalogue;
mod envelope;
mod format;
mod likeness;
mod outline;
mod read;
mod starting;
mod wakings;
mod write;

pub use envelope::Stored;

use crate::error::RunError;
use crate::host::{ActTicket, Host, NoHost};
use crate::link::Linked;
use crate::story::{Options, Story};
use crate::value::{Entity, Value};
use hap_ir::{NameId, Program, Span};
use std::sync::Arc;

/// Why a save or a compiled program was refused.
#[derive(Clone, Debug, PartialEq)]
pub enum LoadError {
    /// It is something else; perhaps Hap's other kind of file.
    Foreign(Option<Stored>),
    /// It is a save, but hardly any of its cast is in this script.
    OtherStory,
    CutOff,
    Damaged(&'static str),
    /// With its version.
    Newer(u32),
    /// It holds more than this field of [`Limits`](crate::Limits) allows.
    TooLarge(&'static str),
    /// A starting value that the script has gained went wrong.
    Script(Box<RunError>),
}

/// Something in a save that the script, as it is now, could not go on with.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub kind: ChangeKind,
    pub message: String,
    /// The first entity that it befell, and how many times it happened in all.
    pub entity: Option<String>,
    pub count: usize,
    /// What runs again, in the script as it is now.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    Dropped,
    Restarted,
}

/// An `extern act` that the host has begun and not finished.
pub struct HostedAct<'s> {
    pub ticket: ActTicket,
    pub agent: Entity,
    pub name: NameId,
    pub arguments: &'s [Value],
}

impl Story {
    /// All of its state, but for the records and errors that have not been taken.
    pub fn save(&self) -> Vec<u8> {
        Stored::Save.seal(&write::save(&self.linked, &self.state))
    }

    /// Goes on from a save, which also gives the seed.
    pub fn load(
        linked: Arc<Linked>,
        bytes: &[u8],
        options: Options,
        host: &mut dyn Host,
    ) -> Result<(Self, Vec<Change>), LoadError> {
        let save = Stored::Save.open(bytes)?;
        if read::is_of_another_story(&linked.program, &save) {
            return Err(LoadError::OtherStory);
        }
        let (state, changes) = read::load(&linked, &save, options, host)?;
        Ok((Self { linked, state }, changes))
    }

    /// This story in an edited script, however little is left of it.
    pub fn reloaded(
        &self,
        linked: Arc<Linked>,
        host: &mut dyn Host,
    ) -> Result<(Self, Vec<Change>), LoadError> {
        let save = Stored::Save.open(&self.save())?;
        let (state, changes) = read::load(&linked, &save, self.options().clone(), host)?;
        Ok((Self { linked, state }, changes))
    }

    /// Whether it is between ticks, and nothing more will happen unless the host does something.
    pub fn is_quiet(&mut self) -> bool {
        self.now() > 0 && !self.is_mid_tick() && self.ending().is_none() && {
            let mut host = NoHost;
            let mut run = self.run(&mut host);
            run.refuel();
            run.is_quiet()
        }
    }

    pub fn options(&self) -> &Options {
        &self.state.options
    }

    /// In the order in which they began.
    pub fn hosted_acts(&self) -> impl Iterator<Item = HostedAct<'_>> {
        self.state.hosted.iter().map(|(ticket, thread)| {
            let thread = &self.state.threads[*thread];
            let act = &self.linked.program.acts[thread.act];
            HostedAct {
                ticket: *ticket,
                agent: self.state.entities[thread.agent].entity,
                name: act.name,
                arguments: &self.state.locals(thread.act_frame)[..act.parameters.len()],
            }
        })
    }
}

pub fn program_to_bytes(program: &Program) -> Vec<u8> {
    Stored::Program.seal(program)
}

/// The program is validated, and so safe to link.
pub fn program_from_bytes(bytes: &[u8]) -> Result<Program, LoadError> {
    let program: Program = Stored::Program.open(bytes)?;
    program.validate().map_err(|invalid| LoadError::Damaged(invalid.0))?;
    Ok(program)
}
