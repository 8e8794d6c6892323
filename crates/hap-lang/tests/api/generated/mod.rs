//! Properties that must hold of every story, tried on generated ones. `HAP_GENERATED=5000` tries more.

mod author;

use hap_lang::{Compiler, Limit, Limits, NoHost, Options, Program, Progress, Story};
use std::collections::BTreeMap;

const TICKS: u64 = 16;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("HAP_GENERATED").map_or(60, |count| count.parse().expect("a count of stories"))
}

/// The lines, and how the story stopped. Nothing for one that hit a limit, as where it does so is left open.
fn play(
    program: &Program,
    options: Options,
    mut between_calls: impl FnMut(&mut Story),
) -> Option<Vec<String>> {
    let mut story =
        Story::new(program, options.limits(Limits::new().with(Limit::Work, 100_000)), &mut NoHost);
    let mut lines = Vec::new();
    loop {
        let progress = story.tick(&mut NoHost);
        lines.extend(story.take_lines());
        match progress {
            Err(error) if error.limit().is_some() => return None,
            Err(error) => panic!("a generated story went wrong: {error}"),
            Ok(Progress::Unfinished) => between_calls(&mut story),
            Ok(Progress::Ticked) if story.now() < TICKS => between_calls(&mut story),
            Ok(end) => {
                lines.push(format!("{end:?} at {}", story.now()));
                return Some(lines);
            }
        }
    }
}

/// Checks each story that plays to its end, which most must.
fn for_each_story(check: impl Fn(u64, &str, &Program, &[String])) {
    let mut played = 0;
    for seed in seeds() {
        let source = author::story(seed);
        let program = Program::compile(&source).unwrap_or_else(|error| panic!("{error}\n{source}"));
        if let Some(lines) = play(&program, Options::new().seed(seed), |_| {}) {
            played += 1;
            check(seed, &source, &program, &lines);
        }
    }
    assert!(played * 10 >= seeds().count() * 8, "only {played} stories played to their end");
}

fn assert_same(seed: u64, source: &str, usual: &[String], other: Option<Vec<String>>) {
    let Some(other) = other else { return };
    let same = usual.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let from_there =
        |lines: &[String]| lines.iter().skip(same.saturating_sub(3)).take(8).cloned().collect::<Vec<_>>();
    assert!(
        usual == other,
        "story {seed}:\n{source}\nusually {:#?}\nbut here {:#?}",
        from_there(usual),
        from_there(&other)
    );
}

#[test]
fn the_incremental_runtime_equals_evaluating_everything() {
    for_each_story(|seed, source, program, lines| {
        assert_same(
            seed,
            source,
            lines,
            play(program, Options::new().seed(seed).evaluate_everything(true), |_| {}),
        );
    });
}

#[test]
fn tracing_and_explaining_change_nothing() {
    for_each_story(|seed, source, _, lines| {
        let program = Compiler::new().explain(true).compile_text(source).unwrap().program;
        assert_same(seed, source, lines, play(&program, Options::new().seed(seed).trace(true), |_| {}));
    });
}

#[test]
fn pausing_and_cloning_change_nothing() {
    for_each_story(|seed, source, program, lines| {
        let options = Options::new().seed(seed).work_per_call(200);
        assert_same(seed, source, lines, play(program, options, |story| *story = story.clone()));
    });
}

#[test]
fn each_performed_act_ends_exactly_once() {
    for_each_story(|seed, source, _, lines| {
        let mut ends = BTreeMap::new();
        for line in lines {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["begin", id, ..] => _ = ends.insert(id, 0),
                ["end", id, _] => *ends.get_mut(id).expect("an act ended before it began") += 1,
                _ => {}
            }
        }
        let allowed = if author::is_directed(seed) { 1..=1 } else { 0..=1 };
        assert!(ends.values().all(|count| allowed.contains(count)), "story {seed}: {ends:?}\n{source}");
    });
}

#[test]
fn saving_and_loading_change_nothing() {
    for_each_story(|seed, source, program, lines| {
        let program = Program::from_bytes(&program.to_bytes()).unwrap();
        let reload = |story: &mut Story| assert_eq!(story.reload(&program, &mut NoHost).unwrap(), []);
        assert_same(
            seed,
            source,
            lines,
            play(&program, Options::new().seed(seed).work_per_call(1500), reload),
        );
    });
}

/// Whatever a load makes of a save, the story can be played on and saved again.
#[test]
fn a_save_loads_into_a_script_that_has_lost_or_repeated_lines() {
    let mut changes = 0;
    for seed in seeds().step_by(4) {
        let (source, mut random) = (author::story(seed), fastrand::Rng::with_seed(seed));
        let options = Options::new().limits(Limits::new().with(Limit::Work, 20_000)).survive_errors(true);
        let program = Program::compile(&source).unwrap();
        let mut story = Story::new(&program, options.trace(true).work_per_call(3000), &mut NoHost);
        for _ in 0..2 {
            (0..3).for_each(|_| _ = story.tick(&mut NoHost));
            let Ok(edited) = Program::compile(&author::edited(&source, &mut random)) else { continue };
            changes += story.reload(&edited, &mut NoHost).unwrap().len();
            assert_eq!(story.reload(&edited, &mut NoHost).unwrap(), [], "story {seed}");
        }
        (0..6).for_each(|_| _ = story.tick(&mut NoHost));
    }
    assert!(changes >= seeds().count() / 4, "the edits changed only {changes} things");
}
