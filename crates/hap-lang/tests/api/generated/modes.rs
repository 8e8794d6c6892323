//! However a story is played, it tells what the reference mode tells.

use super::script::Script;
use super::{Checked, crowd, for_all, play, require, require_same, tree, wrong};
use hap_lang::{Compiler, NoHost, Options, Program, Story};
use std::cell::Cell;
use std::collections::BTreeMap;

#[test]
fn every_mode_tells_the_same_story_as_the_reference_mode() {
    for_all(48, tree::story(), |story| check_story(&story).map(drop));
}

#[test]
fn so_does_a_story_whose_scenes_interrupt_each_other() {
    let resumed = Cell::new(0);
    let checked = for_all(32, tree::story_of_scenes(), |story| {
        let lines = check_story(&story)?;
        resumed.set(resumed.get() + u32::from(lines.iter().any(|line| line.ends_with("resumes"))));
        Ok(())
    });
    println!("{} of {checked} stories resumed something", resumed.get());
    assert!(resumed.get() * 8 >= checked);
}

#[test]
fn so_does_a_silent_crowd() {
    for_all(32, crowd::crowd(), |it| check_every_mode(&it.source, it.seed, crowd::TICKS).map(drop));
}

/// Returns what the story tells.
fn check_story(story: &tree::Story) -> Checked<Vec<String>> {
    let lines = check_every_mode(&Script::new(story).text(), story.seed, tree::TICKS)?;
    each_performed_act_ends_once(&lines, story.is_directed).map(|()| lines)
}

fn check_every_mode(source: &str, seed: u64, ticks: u64) -> Checked<Vec<String>> {
    let (program, options) = (Program::compile(source).map_err(wrong)?, Options::new().seed(seed));
    let reference = play(&program, options.clone().reference_mode(true), ticks, |_| Ok(()))?;
    require_same("optimised", &reference, &play(&program, options.clone(), ticks, |_| Ok(()))?)?;

    let explained = Compiler::new().explain(true).compile_text(source).map_err(wrong)?.program;
    require_same("traced", &reference, &play(&explained, options.clone().trace(true), ticks, |_| Ok(()))?)?;

    let clone = |story: &mut Story| {
        *story = story.clone();
        Ok(())
    };
    require_same(
        "paused and cloned",
        &reference,
        &play(&program, options.clone().work_per_call(200), ticks, clone)?,
    )?;

    let stored = Program::from_bytes(&program.to_bytes()).map_err(wrong)?;
    let reload = |story: &mut Story| {
        let changes = story.reload(&stored, &mut NoHost).map_err(wrong)?;
        require(changes.is_empty(), || format!("a load into the same script reported {}", changes[0]))
    };
    require_same(
        "saved and loaded",
        &reference,
        &play(&stored, options.work_per_call(1500), ticks, reload)?,
    )?;
    Ok(reference)
}

/// Without a director, an act may still be going on when the run stops.
fn each_performed_act_ends_once(lines: &[String], is_directed: bool) -> Checked {
    let mut ends = BTreeMap::new();
    for line in lines {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["begin", id, ..] => _ = ends.insert(id, 0),
            ["end", id, _] => *ends.get_mut(id).ok_or_else(|| wrong("an act ended before it began"))? += 1,
            _ => {}
        }
    }
    let allowed = usize::from(is_directed)..=1;
    require(ends.values().all(|count| allowed.contains(count)), || format!("the acts ended {ends:?} times"))
}
