//! Loading a save of a generated story into an edited script.

use super::script::{Members, Script};
use super::{Checked, for_all, play, require, require_same, tree, wrong};
use hap_lang::{Change, ChangeKind, Compiler, NoHost, Options, Program};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::cell::Cell;

/// What a rename adds to a name, and a rewording to a text. Both are removed from the lines before they are compared.
const RENAMED: &str = "_anew";
const REWORDED: &str = "and so it was that ";

const KEYWORDS: [&str; 11] =
    ["const", "var", "record", "event", "trait", "agent", "thing", "act", "production", "demon", "generator"];

/// An edit that leaves the meaning of a story as it was.
#[derive(Clone, Copy, Debug)]
enum Edit {
    Layout,
    ReverseDeclarations,
    ReverseRoots,
    ReverseProductions,
    ReverseRecordFields,
    MoveToTrait,
    MoveToFile,
    RenameLocals,
    /// With `@formerly`.
    RenameAndSaySo(Index),
    Rename(Index),
    RewordTexts,
    RewordConditions,
}

fn any_story() -> impl Strategy<Value = tree::Story> {
    prop_oneof![2 => tree::story(), 1 => tree::story_of_scenes()]
}

fn edit() -> impl Strategy<Value = Edit> {
    use Edit::*;
    let plain = &[
        Layout,
        ReverseDeclarations,
        ReverseRoots,
        ReverseProductions,
        ReverseRecordFields,
        MoveToTrait,
        MoveToFile,
        RenameLocals,
        RewordTexts,
        RewordConditions,
    ];
    prop_oneof![5 => select(plain), 2 => any::<Index>().prop_map(RenameAndSaySo), 1 => any::<Index>().prop_map(Rename)]
}

#[test]
fn an_edit_that_keeps_the_meaning_keeps_the_story_or_is_reported() {
    let differed = Cell::new(0);
    let checked = for_all(96, (any_story(), vec(edit(), 1..4), 1..8_u64), |(story, edits, tick)| {
        let (script, options) = (Script::new(&story), Options::new().seed(story.seed));
        let program = Program::compile(&script.text()).map_err(wrong)?;
        let expected = play(&program, options.clone(), tree::TICKS, |_| Ok(()))?;

        let edited =
            compile(&apply(&edits, script), edits.iter().any(|edit| matches!(edit, Edit::MoveToFile)))?;
        let mut report: Option<Vec<Change>> = None;
        let lines = play(&program, options, tree::TICKS, |story| {
            if story.now() >= tick && report.is_none() {
                report = Some(story.reload(&edited, &mut NoHost).map_err(wrong)?);
            }
            Ok(())
        });
        let report = report.unwrap_or_default();
        let unexpected = report.iter().find(|change| !edits.iter().any(|edit| edit.may_cause(change)));
        require(unexpected.is_none(), || format!("the load reported {}", unexpected.unwrap()))?;

        // A report excuses a different story only if it tells of something lost or started.
        let is_excused = report.iter().any(|change| change.kind != ChangeKind::Changed);
        let same = lines.and_then(|lines| {
            let lines: Vec<String> =
                lines.iter().map(|line| line.replace(RENAMED, "").replace(REWORDED, "")).collect();
            require_same(&format!("after a load that reported {report:#?}"), &expected, &lines)
        });
        differed.set(differed.get() + u32::from(is_excused && same.is_err()));
        if is_excused { Ok(()) } else { same }
    });
    println!("{} of {checked} stories went differently, as reported", differed.get());
    assert!(differed.get() * 4 <= checked);
}

impl Edit {
    fn may_cause(self, change: &Change) -> bool {
        match self {
            // Without `@formerly`, a rename is a removal and an addition. A reworded condition may not hold now.
            Self::Rename(_) | Self::RewordConditions => true,
            Self::RewordTexts | Self::RenameLocals => change.kind == ChangeKind::Changed,
            _ => false,
        }
    }
}

fn compile(text: &str, is_in_other_file: bool) -> Checked<Program> {
    let main = if is_in_other_file { "use \"cast/all.hap\"" } else { text };
    let compiled = Compiler::new().compile("story.hap", &[("story.hap", main), ("cast/all.hap", text)]);
    Ok(compiled.map_err(|error| wrong(format!("{error}\nin the edited script:\n{text}")))?.program)
}

fn apply(edits: &[Edit], mut script: Script) -> String {
    for edit in edits {
        match edit {
            Edit::ReverseDeclarations => {
                script.top_level.reverse();
                let fields = script.person.iter().take_while(|line| line.starts_with("var ")).count();
                script.person[..fields].reverse();
                script.agents.iter_mut().for_each(|agent| agent.goals.reverse());
            }
            // They have all started by the time of the save, and their order is then the story's own.
            Edit::ReverseRoots => script.agents.iter_mut().for_each(|agent| agent.roots.reverse()),
            Edit::ReverseProductions => {
                // The order of equally specific productions decides a draw.
                let goals = script.agents.iter_mut().flat_map(|agent| &mut agent.goals);
                goals
                    .filter(|goal| goal.first().map(|it| it.0) != goal.last().map(|it| it.0))
                    .for_each(|goal| goal.reverse());
            }
            Edit::MoveToTrait => script.agents.iter_mut().for_each(move_to_trait),
            _ => {}
        }
    }
    let text = edits.iter().fold(script.text(), |text, edit| match edit {
        Edit::ReverseRecordFields => {
            text.replace(r#"(coins, lining = "silk")"#, r#"(lining = "silk", coins = 0)"#)
        }
        Edit::RenameLocals => ["x", "other", "by"].iter().fold(text, |text, name| rename(&text, name)),
        Edit::RenameAndSaySo(which) | Edit::Rename(which) => {
            rename_declaration(&text, *which, matches!(edit, Edit::RenameAndSaySo(_)))
        }
        Edit::RewordTexts => text.replace("print(\"{now()}", &format!("print(\"{REWORDED}{{now()}}")),
        Edit::RewordConditions => text.replace(" < 2", " < 1 + 1").replace(" == 0", " <= 0"),
        _ => text,
    });
    if edits.iter().any(|edit| matches!(edit, Edit::Layout)) {
        text.replace("; ", " // a remark\r\n\t").replace(" == ", "==")
    } else {
        text
    }
}

fn move_to_trait(agent: &mut Members) {
    agent.in_trait.extend(agent.goals.drain(..).flatten().map(|(_, production)| production));
    agent.in_trait.append(&mut agent.roots);
    agent.in_trait.append(&mut agent.triggers);
    agent.in_trait.append(&mut agent.conflicts);
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn rename(text: &str, name: &str) -> String {
    let pieces = text.split_inclusive(|c| !is_in_name(c)).map(|piece| match piece.strip_prefix(name) {
        Some(rest) if !rest.starts_with(is_in_name) => format!("{name}{RENAMED}{rest}"),
        _ => piece.to_owned(),
    });
    pieces.collect()
}

/// The name that a line declares.
fn declared_by(line: &str) -> Option<&str> {
    let line = line.trim_start().trim_start_matches("parallel ").trim_start_matches("collection ");
    let (keyword, rest) = line.split_once(' ')?;
    rest.split(|c| !is_in_name(c)).next().filter(|_| KEYWORDS.contains(&keyword))
}

fn rename_declaration(text: &str, which: Index, says_so: bool) -> String {
    let names: Vec<&str> = text.lines().filter_map(declared_by).collect();
    let name = *which.get(&names);
    let renamed = rename(text, name);
    let with_attribute = renamed.lines().map(|line| match declared_by(line) {
        Some(new) if says_so && new.strip_suffix(RENAMED) == Some(name) => {
            format!("@formerly({name}) {line}\n")
        }
        _ => format!("{line}\n"),
    });
    with_attribute.collect()
}

/// Whatever a load makes of a save, the story can be played on and saved again.
#[test]
fn a_save_loads_into_a_script_that_has_lost_or_repeated_steps() {
    let losses = Cell::new(0);
    let checked = for_all(24, (any_story(), vec(0..3_usize, 1..16), 1..6_u64), |(story, repeats, tick)| {
        let mut script = Script::new(&story);
        let program = Program::compile(&script.text()).map_err(wrong)?;
        let mut repeats = repeats.into_iter().cycle();
        for agent in &mut script.agents {
            agent.roots.retain(|_| repeats.next() != Some(0));
            let productions = agent.goals.iter_mut().flatten().map(|(_, line)| line);
            for line in productions.chain(&mut agent.roots).chain(&mut agent.triggers) {
                *line = repeat_steps(&line.replace("dance(", "walk("), &mut repeats);
            }
        }
        let edited = Program::compile(&script.text()).map_err(wrong)?;
        let mut loads = 0;
        let lines = play(
            &program,
            Options::new().seed(story.seed).trace(true).work_per_call(500),
            tree::TICKS,
            |story| {
                if story.now() >= tick && loads < 2 {
                    let report = story.reload(&edited, &mut NoHost).map_err(wrong)?;
                    losses.set(losses.get() + u32::from(report.iter().any(Change::is_loss)));
                    require(loads == 0 || report.is_empty(), || {
                        format!("a second load reported {}", report[0])
                    })?;
                    loads += 1;
                }
                Ok(())
            },
        );
        lines.map(drop)
    });
    assert!(losses.get() * 4 >= checked, "only {} of the edits cost anything", losses.get());
}

/// Writes each step that stands between two semicolons 0, 1 or 2 times, unless it binds a name.
fn repeat_steps(line: &str, repeats: &mut impl Iterator<Item = usize>) -> String {
    let is_plain =
        |step: &str| !step.contains(['{', '}']) && !step.contains("let ") && !step.contains("for ");
    let steps = line.split_inclusive("; ").enumerate();
    steps
        .map(|(at, step)| step.repeat(if at > 0 && is_plain(step) { repeats.next().unwrap_or(1) } else { 1 }))
        .collect()
}
