//! Follows the threads of one run that cannot go on by themselves.

use super::finding::{Cause, Spot, Stalled, spot};
use hap_lang::Story;
use hap_lang::survey::{Stall, locate};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Stalls {
    /// In forest order, each with the tick in which it began.
    current: Vec<(Stall, u64)>,
    /// The waits that have ended, whichever visit it was.
    ended: HashSet<Stall>,
}

fn on_any_visit(stall: Stall) -> Stall {
    Stall { visit: (0, 0), ..stall }
}

impl Stalls {
    /// Looks at the story between two ticks.
    pub fn update(&mut self, story: &Story) {
        let stalls = story.stalls();
        if self.current.iter().map(|(stall, _)| stall).eq(&stalls) {
            return;
        }
        let mut before: HashMap<_, _> = self.current.drain(..).collect();
        self.current.extend(stalls.iter().map(|stall| (*stall, *before.get(stall).unwrap_or(&story.now()))));
        for stall in &stalls {
            before.remove(stall);
        }
        self.ended.extend(before.into_keys().filter(|stall| !stall.outranked).map(on_any_visit));
    }

    pub fn waits_ended(&self, story: &Story) -> Vec<Spot> {
        self.ended.iter().map(|stall| spot(&locate(story.program(), stall).0)).collect()
    }

    /// Those worth telling of, now that the run is over. A wait that has ended before is only listening again.
    pub fn remaining(&self, story: &Story, is_quiet: bool, patience: u64) -> impl Iterator<Item = Stalled> {
        let is_stuck = move |(stall, since): &&(Stall, u64)| {
            (is_quiet || story.now() - since >= patience) && !self.ended.contains(&on_any_visit(*stall))
        };
        self.current.iter().filter(is_stuck).map(move |(stall, since)| {
            let cause = match (stall.outranked, is_quiet) {
                (true, _) => Cause::Starved,
                (false, true) => Cause::Deadlocked,
                (false, false) => Cause::Waiting,
            };
            let (place, goal) = locate(story.program(), stall);
            let (agent, goal) = (story.stalled_agent(stall), goal.map(str::to_owned));
            Stalled { cause, agent, goal, place, since: *since }
        })
    }
}
