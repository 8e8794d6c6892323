//! Which assignment woke each watch, so that the trace can lead from one agent's reaction to another's deed.

use super::{Change, Tracer, What};
use crate::arena::WatchId;
use crate::state::{Run, State};
use crate::trace::Monitor;
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub(super) struct Changes {
    /// The assignment that is telling its readers just now.
    telling: Option<Change>,
    /// With the watch's epoch, since its id may be used again.
    by_watch: FxHashMap<WatchId, (u32, Change)>,
    /// What woke the watch that was evaluated last.
    last: Option<Change>,
}

impl Changes {
    /// The assignment behind a record that is being made, if a watch brought that about.
    pub fn behind(&self, what: &What) -> Option<Change> {
        self.last.filter(|_| {
            matches!(
                what,
                What::AnnotationChanged { .. }
                    | What::DemonStarted { event: None, .. }
                    | What::MonitorFired {
                        monitor: Monitor::SuccessTest | Monitor::Context | Monitor::Until,
                        ..
                    }
            )
        })
    }
}

impl Tracer {
    #[inline]
    pub fn note_woken(&mut self, watch: WatchId, epoch: u32) {
        if let Some(change) = self.changes.telling {
            self.changes.by_watch.insert(watch, (epoch, change));
        }
    }

    #[inline]
    pub fn note_evaluation(&mut self, watch: WatchId, epoch: u32) {
        if self.on {
            let woken = self.changes.by_watch.remove(&watch).filter(|(then, _)| *then == epoch);
            self.changes.last = woken.map(|(_, change)| change);
        }
    }
}

impl State {
    /// The assignment that made a watch dirty, if one did.
    pub fn waking_of(&self, watch: WatchId) -> Option<Change> {
        let (epoch, change) = self.tracer.changes.by_watch.get(&watch)?;
        (*epoch == self.watches[watch].epoch).then_some(*change)
    }

    pub fn restore_waking(&mut self, watch: WatchId, change: Change) {
        self.tracer.changes.by_watch.insert(watch, (self.watches[watch].epoch, change));
    }
}

impl Run<'_> {
    /// Wakes the readers of something that the running code has assigned to.
    #[inline]
    pub fn tell_of_change(&mut self, notify: impl FnOnce(&mut State)) {
        if self.state.tracer.on {
            self.state.tracer.changes.telling =
                self.place_in_story().map(|span| Change { span, within: self.recorded_context() });
        }
        notify(self.state);
        self.state.tracer.changes.telling = None;
    }
}
