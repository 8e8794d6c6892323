//! `work_per_call` pauses inside long code, and the story is the same for it.

use super::{WAYS, Way, link, load, name, start};
use hap_runtime::save::{ChangeKind, SaveFile};
use hap_runtime::trace::TraceEvent;
use hap_runtime::{NoHost, Progress, Story, Value};

const ALLOWANCE: u64 = 2000;

const COUNTING: &str = "
    var rounds = 0
    record Pair(low, high)
    fn add_up(count, step = 1) {
      let pair = Pair(0, [])
      for n in 0..count {
        rounds += 1
        pair = Pair(pair.low + step * twice(n), [n])
        if n % 4000 == 0 { print(\"at {n}\") }
      }
      return pair.low
    }
    fn twice(n) { return sum(map([n, n], |part| part)) }
    act show(total) { print(total) }
    act labour() with duration: 3 { print(add_up(6000)) }
    trait Thinker { fn ponder() = 0 }
";

/// Each place where code can pause.
const BODIES: [&str; 8] = [
    "let total = add_up(6000); print(total)",
    "atomic { let total = 0; for n in 0..6000 { rounds += 1; total += twice(n) }; print(total) }",
    "if add_up(6000) > 0 { print(\"yes\") }",
    "while add_up(3000) > 0 and rounds < 6000 { print(\"round\") }",
    "for n in 0..min(2, add_up(6000)) { print(n) }",
    "show(add_up(6000))",
    "let total = ponder(); print(total)",
    "labour()",
];

fn script(body: &str) -> String {
    let others = "demon peek when rounds > 0 and rounds < 3000 { print(\"seen half way\") }";
    let agent = format!(
        "fn ponder() = add_up(6000)\n{others}\ngoal do {{ {body}; print(now()); end_story(\"done\") }}"
    );
    format!("{COUNTING}\nagent Ann is Thinker {{ {agent} }}")
}

fn printed(story: &mut Story) -> impl Iterator<Item = String> + use<> {
    story.take_records().into_iter().filter_map(|record| match record.event {
        TraceEvent::Print { text, .. } => Some(text.to_string()),
        _ => None,
    })
}

fn rounds(story: &Story) -> f64 {
    let id =
        story.program().globals.iter().find(|(_, global)| global.name == name(story, "rounds")).unwrap().0;
    story.global(id).as_number("").unwrap()
}

/// Gives what was printed, and the most rounds in one call.
fn play_to_the_end(mut story: Story, way: Way, allowance: u64) -> (Vec<String>, f64) {
    let (mut lines, mut most, mut calls) = (Vec::new(), 0.0_f64, 0);
    while story.ending().is_none() {
        let before = rounds(&story);
        story.tick_within(allowance, &mut NoHost);
        assert!(calls < 10_000, "the story does not end: {lines:?}");
        calls += 1;
        most = most.max(rounds(&story) - before);
        lines.extend(printed(&mut story));
        if way == Way::ReloadedEachTick {
            story = load(&story, story.linked().clone());
        }
    }
    lines.push(format!("{:?}", story.ending()));
    (lines, most)
}

#[test]
fn long_code_pauses_wherever_it_stands_and_goes_on_from_a_save() {
    for body in BODIES {
        let (whole, most) = play_to_the_end(start(&script(body), Way::Plainly), Way::Plainly, u64::MAX);
        assert!(most >= 6000.0 && whole.last().unwrap().contains("done"), "{body}: {whole:?}");
        for way in WAYS {
            let (lines, most) = play_to_the_end(start(&script(body), way), way, ALLOWANCE);
            assert_eq!(lines, whole, "{body}, {way:?}");
            assert!(most < 500.0, "{body}, {way:?}: {most} rounds in one call");
        }
    }
}

/// An agent with one thread and nothing else to see to starts its acts without the scheduler.
#[test]
fn an_act_that_follows_another_goes_on_after_a_pause() {
    let agent = "act pace() { }\ngoal do { pace(); labour(); labour(); print(now()); end_story(\"done\") }";
    let source = format!("{COUNTING}\nagent Ann {{ {agent} }}");
    let (whole, _) = play_to_the_end(start(&source, Way::Plainly), Way::Plainly, u64::MAX);
    assert_eq!(whole.iter().filter(|line| *line == "35994000").count(), 2, "{whole:?}");
    for way in WAYS {
        let (lines, most) = play_to_the_end(start(&source, way), way, ALLOWANCE);
        assert_eq!(lines, whole, "{way:?}");
        assert!(most < 500.0, "{way:?}: {most} rounds in one call");
    }
}

fn paused(body: &str) -> Story {
    let mut story = start(&script(body), Way::Plainly);
    while rounds(&story) == 0.0 {
        assert_eq!(story.tick_within(ALLOWANCE, &mut NoHost), Progress::Unfinished);
    }
    story
}

#[test]
fn a_host_can_call_functions_during_a_pause() {
    let mut story = paused(BODIES[0]);
    let twice = story
        .program()
        .functions
        .iter()
        .find(|(_, function)| function.name == name(&story, "twice"))
        .unwrap()
        .0;
    assert_eq!(story.evaluate(&Value::Function(twice), &[Value::Number(4.0)]), Ok(Value::Number(8.0)));
    assert!(play_to_the_end(story, Way::Plainly, ALLOWANCE).0.contains(&"35994000".into()));
}

#[test]
fn paused_code_ends_before_a_host_destroys_its_agent() {
    for body in BODIES {
        let mut story = paused(body);
        story.destroy(story.entity_named("Ann").unwrap(), &mut NoHost);
        assert!(rounds(&story) >= 3000.0, "{body}");
        assert!(matches!(story.tick(&mut NoHost), Progress::Quiet | Progress::Ticked), "{body}");
    }
}

#[test]
fn a_paused_step_starts_again_in_an_edited_script() {
    let story = paused(BODIES[0]);
    let edited = link(&script(BODIES[0]).replace("step * twice(n)", "step * twice(n) + 1"));
    let (story, changes) =
        SaveFile::read(&story.save(&[])).unwrap().load(edited, story.options().clone(), &mut NoHost).unwrap();
    assert!(changes.iter().any(|change| change.kind == ChangeKind::Restarted), "{changes:?}");
    assert!(play_to_the_end(story, Way::Plainly, ALLOWANCE).0.contains(&"36000000".into()));
}
