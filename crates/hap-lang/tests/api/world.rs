//! Values, names and handles.

use crate::start;
use hap_lang::{NoHost, Progress, Value};

#[test]
fn values_come_back_as_they_went_in() {
    let mut story = start("record Card(name, worth = 1)\nvar held = nil\nagent A { }");
    let card = story.record("Card", &["Ruth".into()]).unwrap();
    assert_eq!(card.get("worth"), Some(&1.into()));

    let agent = story.entity("A").unwrap().into();
    let value = Value::Map(vec![("a".into(), [card, agent, Value::Nil].into()), (2.5.into(), true.into())]);
    story.set_global("held", value.clone()).unwrap();
    assert_eq!(story.global("held").unwrap(), value);
    assert_eq!(story.show(&value).unwrap(), "[a: [Card(Ruth, 1), A, nil], 2.5: true]");
}

#[test]
fn a_bad_request_is_an_error_that_leaves_the_story_running() {
    let mut story = start(
        "record R(a)\nevent E(a)\nconst K = 1\nvar v = |x| x\nvar _own = 1\nfn loud() { print(1) }\n\
         agent A { var hp = 1; goal print(hp) }\nthing B { }",
    );
    let (a, b) = (story.entity("A").unwrap(), story.entity("B").unwrap());
    let function = story.global("v").unwrap();
    let errors = [
        story.set(a, "hp", f64::NAN),
        story.set(a, "mp", 1),
        story.set(b, "hp", 1),
        story.set(a, "hp", function),
        story.set(a, "hp", Value::Record { name: "R".into(), fields: Vec::new() }),
        story.set_global("K", 2),
        story.set_global("_own", 2),
        story.emit("R", &[1.into()]),
        story.emit("E", &[]),
        story.call("loud", &[]).map(drop),
        story.create("A", &[], &mut NoHost).map(drop),
        story.answer("unasked", &mut NoHost),
    ];
    for (number, error) in errors.iter().enumerate() {
        assert!(error.is_err(), "request {number}");
    }
    assert_eq!(story.tick(&mut NoHost), Ok(Progress::Quiet));
    assert_eq!(story.take_lines(), ["1"]);
}

#[test]
fn a_handle_from_another_program_is_refused() {
    let (mut ours, theirs) = (start("agent A { var hp = 1 }"), start("thing T { }\nagent A { var hp = 2 }"));
    let (our_agent, their_agent) = (ours.entity("A").unwrap(), theirs.entity("A").unwrap());
    let their_field = theirs.program().field("hp").unwrap();
    assert!(ours.get(our_agent, their_field).unwrap_err().message().contains("another program"));
    assert!(ours.get(their_agent, "hp").is_err() && !ours.exists(their_agent));
}

#[test]
fn an_entity_that_this_story_never_had_is_refused() {
    let mut before = start("trait Guard { var hp = 1 }\nagent A { }");
    let guard = before.clone().create("Guard", &[], &mut NoHost).unwrap();
    assert!(!before.exists(guard) && before.get(guard, "hp").is_err() && before.set(guard, "hp", 1).is_err());
}

#[test]
fn the_storys_names_hide_a_librarys() {
    let mut story = start("use reflect\nfn goals() = \"mine\"\nrecord Feeling(x)\nagent A { }");
    assert_eq!(story.call("goals", &[]).unwrap(), "mine".into());
    assert_eq!(story.call("reflect.features", &[]).unwrap(), Value::List(Vec::new()));
    let theirs = story.record("reflect.Feeling", &["joy".into(), 1.into()]).unwrap();
    assert_eq!(story.show(&theirs).unwrap(), "Feeling(joy, 1, nil, nil)");
}

#[test]
fn a_write_wakes_its_watchers_and_an_event_finds_its_audience() {
    let mut story = start(
        "event Hit(by)\ntrait Guard { var hp = 9; demon ouch on Hit(by) { print(\"{self} {by}\") }\n\
         demon dying when hp < 5 with once { print(\"{self} falls\") } }\nagent A is Guard { }\nagent B is Guard { }",
    );
    assert_eq!(story.tick(&mut NoHost), Ok(Progress::Quiet));
    let (a, b) = (story.entity("A").unwrap(), story.entity("B").unwrap());
    story.set(a, "hp", 1).unwrap();
    story.emit_for(&[b], story.program().event("Hit").unwrap(), &[a.into()]).unwrap();
    story.tick(&mut NoHost).unwrap();
    assert_eq!(story.take_lines(), ["A falls", "B A"]);
}

#[test]
fn an_error_that_is_unwrapped_can_be_read() {
    let error = hap_lang::Program::compile("agent A { goal prnt(1) }").unwrap_err();
    assert_eq!(format!("{error:?}"), format!("{error}\n  help: did you mean `print`?"));

    let program = hap_lang::Program::compile("fn shout() = print(1); agent A { }").unwrap();
    let mut story = hap_lang::Story::new(&program, hap_lang::Options::new(), &mut hap_lang::NoHost);
    let shown = format!("{:?}", story.call("shout", &[]).unwrap_err());
    assert!(shown.starts_with("story.hap:1:14: ") && shown.contains("a host's call cannot"), "{shown}");
    assert!(shown.contains("\n  help: "), "{shown}");
}
