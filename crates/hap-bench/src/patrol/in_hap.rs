//! The guards in Hap, driven through the public API.

use super::{Counts, Crowd};
use crate::measure::{compile, tick};
use hap_lang::{Entity, Field, NoHost, Options, Story};

pub struct InHap {
    story: Story,
    guards: Vec<Entity>,
    threat: Field,
}

impl Crowd for InHap {
    fn new(guards: usize, act_ticks: u32) -> Self {
        let program = compile(include_str!("../../workloads/patrol.hap"), &[("ACT_TICKS", act_ticks.into())]);
        let mut story = Story::new(&program, Options::new(), &mut NoHost);
        let guards = (0..guards).map(|_| story.create("Guard", &[], &mut NoHost).expect("a guard")).collect();
        Self { story, guards, threat: program.field("threat").expect("the field") }
    }

    fn set_threat(&mut self, guard: usize, level: u8) {
        self.story.set(self.guards[guard], self.threat, f64::from(level)).expect("a live guard");
    }

    fn tick(&mut self, _now: u32) {
        tick(&mut self.story);
    }

    fn counts(&mut self) -> Vec<Counts> {
        let fields =
            ["steps", "flees", "rests"].map(|name| self.story.program().field(name).expect("the field"));
        let mut count = |guard, field| {
            self.story.get(guard, field).ok().and_then(|count| count.as_number()).expect("a count") as u64
        };
        self.guards.iter().map(|guard| fields.map(|field| count(*guard, field))).collect()
    }
}
