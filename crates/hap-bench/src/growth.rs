//! What ten times as much of each thing costs.

use crate::large;
use crate::measure::{Run, apart, best_of, compile, play};
use crate::patrol::{self, BUSY, InHap};

/// Makes this program time one kind at one scale. A small run would be flattered by a heap that an earlier one
/// had warmed, so each has a process of its own.
pub const TIME: &str = "--time";

type Kind = (&'static str, fn(usize) -> Run);

const KINDS: [Kind; 5] = [
    ("agents", |scale| patrol::run::<InHap>(patrol::GUARDS * scale, 60, BUSY)),
    ("ticks", |scale| patrol::run::<InHap>(1000, 600 * scale as u32, BUSY)),
    ("productions", |scale| large::check(&large::script(large::PRODUCTIONS * scale))),
    ("live goals of one agent", |scale| sized(include_str!("../workloads/goals.hap"), scale)),
    ("emotion structures", |scale| sized(include_str!("../workloads/structures.hap"), scale)),
];

fn sized(source: &str, scale: usize) -> Run {
    play(&compile(source, &[("SIZE", 1000 * scale as u64)]))
}

pub fn time(kind: &str, scale: &str) {
    let (_, run) = KINDS.iter().find(|(name, _)| *name == kind).expect("a kind of growth");
    println!("{}", run(scale.parse().expect("a scale")).seconds);
}

pub fn report() {
    println!("growth: the cost of ten times as many");
    for (name, _) in KINDS {
        let mean = |scale, repeats: u32| {
            let seconds = |_| apart(&[TIME, name, scale]).parse::<f64>().expect("a time");
            Run {
                result: String::new(),
                seconds: (0..repeats).map(seconds).sum::<f64>() / f64::from(repeats),
            }
        };
        // Both sides take as long, or only the short one could fit into a quiet moment of a noisy machine.
        let runs = best_of(&[("once", &|| mean("1", 10)), ("ten times", &|| mean("10", 1))]);
        println!("  {name:<30} {:>9.1}×", runs[1].seconds / runs[0].seconds);
    }
}
