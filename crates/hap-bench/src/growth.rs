//! What ten times as much of each thing costs.

use crate::large;
use crate::measure::{Run, apart, compile, play, rounds};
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

fn mean_seconds(kind: &str, scale: &str, runs: u32) -> f64 {
    let seconds = |_| apart(&[TIME, kind, scale]).parse::<f64>().expect("a time");
    (0..runs).map(seconds).sum::<f64>() / f64::from(runs)
}

pub fn report() {
    println!("growth: the cost of ten times as many, as the median and the range of the rounds");
    for (name, _) in KINDS {
        // Both sides take as long, or only the short one could fit into a quiet moment of a noisy machine.
        let ratio = |_| mean_seconds(name, "10", 1) / mean_seconds(name, "1", 10);
        let mut ratios: Vec<f64> = (0..rounds()).map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        let [least, median, most] = [0, ratios.len() / 2, ratios.len() - 1].map(|rank| ratios[rank]);
        println!("  {name:<30} {median:>9.1}× {least:>6.1} to {most:.1}");
    }
}
