//! Checking a script of the size of Façade.

use crate::measure::{Run, best_of, compile, timed};
use std::fmt::Write;

pub const PRODUCTIONS: usize = 15_000;
const PER_GOAL: usize = 5;

pub fn script(productions: usize) -> String {
    let goals = productions / PER_GOAL;
    let mut text =
        String::from("act say(line) { print(line) }\nagent Host {\n  var tension = 0\n  goal beat_0(1)\n");
    for index in 0..productions {
        let (goal, variant) = (index / PER_GOAL, index % PER_GOAL);
        let next = if goal + 1 < goals { format!("beat_{}(topic + 1)", goal + 1) } else { "wait 1".into() };
        let head =
            format!("beat_{goal}(topic) when tension % {PER_GOAL} == {variant} with specificity: {variant}");
        writeln!(text, "  production {head} {{\n    say(\"Line {index} on {{topic}}.\")\n    tension += 1\n    {next}\n  }}").unwrap();
    }
    text + "}\n"
}

pub fn check(script: &str) -> Run {
    timed(|| compile(script, &[]).has_player().to_string())
}

pub fn report() {
    let script = script(PRODUCTIONS);
    let seconds = best_of(&[("Hap", &|| check(&script))])[0].seconds;
    println!(
        "large script: {PRODUCTIONS} productions, {:.1} MB, compile in {seconds:.3} s",
        script.len() as f64 / 1e6
    );
}
