//! Saving and loading a crowd.

use crate::measure::{best_of, compile, tick, timed};
use hap_lang::{NoHost, Options, Story};

const GUARDS: usize = 10_000;
const TICKS: usize = 45;

pub fn report() {
    let program = compile(include_str!("../workloads/patrol.hap"), &[]);
    let mut story = Story::new(&program, Options::new(), &mut NoHost);
    (0..GUARDS).for_each(|_| _ = story.create("Guard", &[], &mut NoHost).expect("a guard"));
    (0..TICKS).for_each(|_| _ = tick(&mut story));

    let save = story.save();
    let load = || Story::load(&program, &save, Options::new(), &mut NoHost).expect("its own save").0;
    assert!(load().save() == save, "the loaded story saves as something else");
    let runs = best_of(&[
        ("save", &|| timed(|| story.save().len().to_string())),
        ("load", &|| timed(|| load().now().to_string())),
    ]);
    println!("save: {GUARDS} guards on patrol, in {} KiB", save.len() / 1024);
    for (name, run) in ["save", "load"].into_iter().zip(runs) {
        println!("  {name:<30} {:>9.1} ms", run.seconds * 1e3);
    }
}
