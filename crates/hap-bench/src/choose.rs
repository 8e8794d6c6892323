//! One agent pursues a goal with four productions, beside demons that never fire.

use crate::measure::{compile, play, race};

const GOALS: u64 = 1_000_000;

pub fn report() {
    let [none, few, many] = [0, 8, 200].map(|count| {
        let demon =
            |n| format!("  var alarm_{n} = false\n  demon react_{n} when alarm_{n} {{ print(\"never\") }}\n");
        let demons: String = (0..count).map(demon).collect();
        compile(
            &format!("{}\ntrait Wary {{\n{demons}}}", include_str!("../workloads/choose.hap")),
            &[("GOALS", GOALS)],
        )
    });
    race(
        "choose: per goal",
        GOALS,
        &GOALS.to_string(),
        &[
            ("Hap, no demons", &|| play(&none)),
            ("Hap, 8 idle demons", &|| play(&few)),
            ("Hap, 200 idle demons", &|| play(&many)),
        ],
    );
}
