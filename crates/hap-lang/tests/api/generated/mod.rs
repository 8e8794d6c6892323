//! Properties that must hold of every story, tried on generated ones.
//!
//! The stories are the same in every run, and a failure is shrunk and shown as source. `HAP_GENERATED=5000` tries more.

mod crowd;
mod edits;
mod modes;
mod script;
mod tree;

use hap_lang::{Limit, Limits, NoHost, Options, Program, Progress, Story};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::cell::Cell;

/// Why a case has not passed.
enum Stop {
    /// A run passed a limit. The step at which that happens is left open, so nothing can be compared.
    AtLimit,
    Wrong(String),
}

type Checked<T = ()> = Result<T, Stop>;

/// Checks a property of `cases` generated inputs, of which at most one in ten may be skipped at a limit.
/// Returns how many were checked to their end.
fn for_all<S: Strategy>(cases: u32, inputs: S, check: impl Fn(S::Value) -> Checked) -> u32 {
    let cases =
        std::env::var("HAP_GENERATED").map_or(cases, |count| count.parse().expect("a count of stories"));
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 1500, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let skipped = Cell::new(0);
    let outcome = runner.run(&inputs, |input| match check(input) {
        Ok(()) => Ok(()),
        Err(Stop::AtLimit) => {
            skipped.set(skipped.get() + 1);
            Ok(())
        }
        Err(Stop::Wrong(why)) => Err(TestCaseError::fail(why)),
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    println!("{} of {cases} cases were skipped at a limit", skipped.get());
    assert!(skipped.get() * 10 <= cases, "too many cases were skipped");
    cases - skipped.get()
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(Stop::Wrong(otherwise())) }
}

fn wrong(error: impl ToString) -> Stop {
    Stop::Wrong(error.to_string())
}

/// The lines of a run of at most `ticks`, and then how it stopped. `at_each_pause` is called between any two calls of `tick`.
fn play(
    program: &Program,
    options: Options,
    ticks: u64,
    mut at_each_pause: impl FnMut(&mut Story) -> Checked,
) -> Checked<Vec<String>> {
    let mut story =
        Story::new(program, options.limits(Limits::new().with(Limit::Work, 100_000)), &mut NoHost);
    let mut lines = Vec::new();
    loop {
        let progress = story.tick(&mut NoHost);
        lines.extend(story.take_lines());
        match progress {
            Err(error) if error.limit().is_some() => return Err(Stop::AtLimit),
            Err(error) => return Err(wrong(format!("the story went wrong: {error}"))),
            Ok(Progress::Unfinished) => at_each_pause(&mut story)?,
            Ok(Progress::Ticked) if story.now() < ticks => {
                at_each_pause(&mut story)?;
                answer_a_menu(&mut story, &mut lines);
            }
            Ok(Progress::Asking(_)) => {
                at_each_pause(&mut story)?;
                // An edit may have dropped the thread that was asking.
                if story.menus().first().is_some_and(|menu| !menu.live) {
                    answer_a_menu(&mut story, &mut lines);
                } else if story.asking().is_some() {
                    story.answer(&format!("line {}", lines.len()), &mut NoHost).map_err(wrong)?;
                }
            }
            Ok(end) => {
                lines.push(format!("{end:?} at {}", story.now()));
                return Ok(lines);
            }
        }
    }
}

/// Notes what the first menu offers, and answers it. A live one is sometimes left waiting.
fn answer_a_menu(story: &mut Story, lines: &mut Vec<String>) {
    let Some(menu) = story.menus().into_iter().next() else { return };
    lines.extend(menu.options.iter().map(|option| format!("offered {}", option.text)));
    if !menu.live || !lines.len().is_multiple_of(3) {
        story.choose(menu.options[lines.len() % menu.options.len()].id, &mut NoHost);
    }
}

fn require_same(how: &str, expected: &[String], actual: &[String]) -> Checked {
    let same = expected.iter().zip(actual).take_while(|(a, b)| a == b).count();
    let from_there =
        |lines: &[String]| lines.iter().skip(same.saturating_sub(2)).take(6).cloned().collect::<Vec<_>>();
    require(expected == actual, || {
        format!("expected {:#?}\nbut {how}: {:#?}", from_there(expected), from_there(actual))
    })
}
