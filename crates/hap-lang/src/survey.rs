//! What `hap explore` asks of a story. It is no part of the public API.

use crate::{Place, Program, Story};
use hap_ir::TriggerBody;
pub use hap_runtime::Stall;

/// A production or a demon.
pub struct Behaviour {
    /// What [`Story::take_reached`] calls it.
    pub number: usize,
    /// `production` or `demon`.
    pub kind: &'static str,
    /// A demon's name, or a production's goal and any label.
    pub name: String,
    /// Its head.
    pub place: Place,
}

/// The productions and demons of the story's own files.
pub fn behaviours(program: &Program) -> Vec<Behaviour> {
    let ir = program.ir();
    let productions = ir.productions.values().map(|production| {
        let label = production.label.map(|label| format!(" as {}", ir.name(label))).unwrap_or_default();
        Some(("production", format!("{}{label}", ir.name(production.goal)), production.span))
    });
    let demons = ir.triggers.values().map(|trigger| {
        let is_demon = matches!(trigger.body, TriggerBody::Demon(_));
        is_demon.then(|| ("demon", ir.name(trigger.name).to_owned(), trigger.span))
    });
    let own = |(number, found): (usize, Option<(_, _, hap_ir::Span)>)| {
        let (kind, name, span) = found.filter(|found| !ir.files[found.2.file].built_in)?;
        Some(Behaviour { number, kind, name, place: program.place(span) })
    };
    productions.chain(demons).enumerate().filter_map(own).collect()
}

/// The step at which a thread has stalled, and the name of the goal that it serves.
pub fn locate<'a>(program: &'a Program, stall: &Stall) -> (Place, Option<&'a str>) {
    (program.place(program.ir().steps[stall.step].span), stall.goal.map(|goal| program.ir().name(goal)))
}

#[doc(hidden)]
impl Story {
    pub fn begin_survey(&mut self) {
        self.inner.begin_survey();
    }

    pub fn take_reached(&mut self) -> Vec<usize> {
        self.inner.take_reached()
    }

    pub fn stalls(&self) -> Vec<Stall> {
        self.inner.stalls()
    }

    pub fn stalled_agent(&self, stall: &Stall) -> String {
        self.inner.name_of(stall.agent)
    }
}
