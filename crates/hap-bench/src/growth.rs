//! What ten times as much of each thing costs.

use crate::large;
use crate::measure::{Run, best_of, compile, play};
use crate::patrol::{self, BUSY, InHap};

pub fn report() {
    println!("growth: the cost of ten times as many");
    let scripts = [1, 10].map(|scale| large::script(large::PRODUCTIONS * scale));
    let sized = |source, size, scale: usize| play(&compile(source, &[("SIZE", size * scale as u64)]));
    let kinds: [(&str, &dyn Fn(usize) -> Run); 5] = [
        ("agents", &|scale| patrol::run::<InHap>(patrol::GUARDS * scale, 60, BUSY)),
        ("ticks", &|scale| patrol::run::<InHap>(1000, 600 * scale as u32, BUSY)),
        ("productions", &|scale| large::check(&scripts[scale / 10])),
        ("live goals of one agent", &|scale| sized(include_str!("../workloads/goals.hap"), 1000, scale)),
        ("emotion structures", &|scale| sized(include_str!("../workloads/structures.hap"), 1000, scale)),
    ];
    for (name, run) in kinds {
        let runs = best_of(&[("once", &|| run(1)), ("ten times", &|| run(10))]);
        println!("  {name:<30} {:>9.1}×", runs[1].seconds / runs[0].seconds);
    }
}
