//! A crowd with Em, and what Em costs those who feel nothing.

use crate::measure::{Run, compile, play, race};
use hap_lang::Program;

const AGENTS: u64 = 1000;
const TICKS: u64 = 500;

pub fn crowd(agents: u64, ticks: u64) -> Program {
    compile(include_str!("../workloads/feel.hap"), &[("AGENTS", agents), ("TICKS", ticks)])
}

pub fn report() {
    let acts = (AGENTS * TICKS).to_string();
    let feeling = crowd(AGENTS, TICKS);
    race("feel: per agent-tick", AGENTS * TICKS, &acts, &[("Hap", &|| play(&feeling))]);

    let placid = |mind: &str| {
        compile(
            &format!("{}\n{mind}", include_str!("../workloads/placid.hap")),
            &[("AGENTS", AGENTS), ("TICKS", 4 * TICKS)],
        )
    };
    let (without, with) = (placid("trait Mind { }"), placid("use em\ntrait Mind is Emotional { }"));
    let contestants: [(&str, &dyn Fn() -> Run); 2] =
        [("Hap without Em", &|| play(&without)), ("Hap with Em", &|| play(&with))];
    race(
        "feel, with nothing to feel: per agent-tick",
        4 * AGENTS * TICKS,
        &(4 * AGENTS * TICKS).to_string(),
        &contestants,
    );
}
