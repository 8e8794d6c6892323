//! A Rust caller of release 0.1. It must pass for good.

use hap_lang::{
    ActTicket, ChangeKind, Compiler, Host, Limit, Limits, LoadErrorKind, NoHost, Options, Program, Progress,
    Request, Severity, Story, Value,
};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const TAVERN: &str = include_str!("callers.hap");

#[derive(Default)]
struct Game {
    begun: Vec<ActTicket>,
    aborted: Vec<ActTicket>,
    no_rooms: bool,
}

impl Host for Game {
    fn call(&mut self, request: &Request) -> Option<Result<Value, String>> {
        assert_eq!((request.name, request.arguments[0].as_text()), ("price", Some("attic")));
        Some(if self.no_rooms { Err("no rooms".into()) } else { Ok(4.into()) })
    }

    fn begin_act(&mut self, ticket: ActTicket, request: &Request) -> bool {
        assert!(request.name == "fetch" && request.caller.is_some());
        self.begun.push(ticket);
        true
    }

    fn abort_act(&mut self, ticket: ActTicket) {
        self.aborted.push(ticket);
    }
}

/// The story after Bob has knocked, and the host has gone for his ale.
fn knocked(program: &Program, options: Options, game: &mut Game) -> Result<Story, hap_lang::Error> {
    let mut story = Story::new(program, options, game);
    story.emit("Knock", &["Bob".into()])?;
    story.tick(game)?;
    Ok(story)
}

#[test]
fn plays_an_evening() -> Outcome {
    let game = &mut Game::default();
    let compiled = Compiler::new().set("GREETING", "\"Grüß Gott\"").compile_text(TAVERN)?;
    let mut story = Story::new(&compiled.program, Options::new().seed(7), game);
    let (host, guest) = (story.entity("Host")?, story.create("Guest", &[("purse", 9.into())], game)?);
    assert_eq!((story.agents(), story.name_of(guest)?), (vec![host, guest], "Guest#1".into()));
    story.emit_for(&[host], "Knock", &[guest.into(), 2.into()])?;
    assert_eq!((story.tick(game)?, story.now()), (Progress::Ticked, 1));
    assert_eq!(story.take_lines(), ["Grüß Gott, Guest#1. That is 8."]);

    let joy = &story.feelings(host)?[1];
    assert_eq!((joy.name.as_str(), joy.level, joy.toward_entity), ("joy", 6.0, Some(guest)));
    assert!(story.features(host)?.iter().any(|feature| feature.name == "cheerful"));

    assert!(story.finish_act(game.begun[0], true));
    assert_eq!(story.tick(game)?, Progress::Asking("Name? ".into()));
    let snapshot = story.clone();
    story.answer("Ann", game)?;
    story.tick(game)?;
    assert_eq!(story.get(host, "note")?.get("guest"), Some(&"Ann".into()));
    assert_eq!((snapshot.asking(), story.asking()), (Some("Name? "), None));

    story.destroy(guest, game);
    assert!(!story.exists(guest));
    story.emit("Knock", &["Bob".into()])?;
    story.tick(game)?;
    story.emit("Fire", &[])?;
    story.tick(game)?;
    assert_eq!(game.aborted, [game.begun[1]]);
    assert!(!story.finish_act(game.begun[1], true) && story.finish_act(game.begun[2], true));
    assert_eq!(story.tick(game)?, Progress::Ended("saved".into()));
    Ok(())
}

#[test]
fn passes_values_both_ways() -> Outcome {
    let files = [("main.hap", "use \"parts/callers.hap\""), ("parts/callers.hap", TAVERN)];
    let program = Compiler::new().compile("main.hap", &files)?.program;
    let mut story = Story::new(&program, Options::new(), &mut NoHost);
    let (host, note) = (story.entity("Host")?, program.field("note")?);
    let bill = story.record("Bill", &[host.into(), 2.5.into()])?;
    let value = Value::List(vec![Value::Nil, true.into(), Value::Map(vec![(1.into(), "one".into())]), bill]);
    story.set(host, note, value.clone())?;
    assert_eq!(story.get(host, note)?, value);
    assert_eq!(story.show(&value)?, "[nil, true, [1: one], Bill(Host, 2.5)]");

    story.set_global("takings", 5)?;
    assert_eq!(story.global("takings")?.as_number(), Some(5.0));
    assert_eq!(story.call("doubled", &[2.into()])?, 4.into());
    assert_eq!(story.call_on(host, "owes", &[2.into()])?, 7.into());
    Ok(())
}

#[test]
fn refuses_bad_input() -> Outcome {
    let error = Program::compile("agent Ann { goal prnt(1) }").unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    assert_eq!((diagnostic.severity, diagnostic.labels[0].place.text()), (Severity::Error, "prnt"));

    let mut story = Story::new(&Program::compile(TAVERN)?, Options::new(), &mut NoHost);
    assert!(story.entity("Nobody").is_err() && story.emit("Knock", &[]).is_err());
    assert!(story.set_global("takings", f64::NAN).is_err() && story.answer("Ann", &mut NoHost).is_err());
    assert_eq!(story.tick(&mut NoHost)?, Progress::Quiet);
    Ok(())
}

#[test]
fn survives_errors_and_traces() -> Outcome {
    let program = Compiler::new().explain(true).compile_text(TAVERN)?.program;
    let game = &mut Game { no_rooms: true, ..Game::default() };
    let mut story = knocked(&program, Options::new().survive_errors(true).trace(true), game)?;
    let error = &story.take_errors()[0];
    assert!(error.message().contains("no rooms") && error.agent() == Some("Host"));
    let records = story.take_records();
    assert!(records.iter().any(|record| matches!(record.what, hap_lang::trace::What::DemonStarted { .. })));
    Ok(())
}

#[test]
fn bounds_work() -> Outcome {
    let program = Program::compile("var n = 0; agent Clerk { goal do { loop { n += 1 } } }")?;
    let options = Options::new().work_per_call(500).limits(Limits::new().with(Limit::Work, 10_000));
    let mut story = Story::new(&program, options, &mut NoHost);
    assert_eq!(story.tick(&mut NoHost)?, Progress::Unfinished);
    let error = (0..100).find_map(|_| story.tick(&mut NoHost).err());
    assert_eq!(error.and_then(|error| error.limit()), Some(Limit::Work));
    Ok(())
}

#[test]
fn changes_every_limit() {
    let names = "file_size nesting work call_depth live_goals events look_back entities value_size value_depth memory";
    for limit in names.split(' ').map(|name| Limit::named(name).unwrap()) {
        assert_eq!(Limits::new().with(limit, 5000).get(limit), 5000);
    }
    assert!(Compiler::new().limits(Limits::new().with(Limit::FileSize, 10)).compile_text(TAVERN).is_err());
}

#[test]
fn saves_loads_and_reloads() -> Outcome {
    let game = &mut Game::default();
    let program = Program::from_bytes(&Program::compile(TAVERN)?.to_bytes())?;
    let save = knocked(&program, Options::new(), game)?.save();
    let refusal = Story::load(&program, &save[..40], Options::new(), game).unwrap_err();
    assert_eq!(refusal.kind(), &LoadErrorKind::CutOff);

    let (mut story, changes) = Story::load(&program, &save, Options::new(), game)?;
    assert_eq!((changes.len(), story.hosted_acts()[0].0), (0, game.begun[0]));

    let changes = story.reload(&Program::compile("agent Host { var candles = 2 }")?, game)?;
    assert_eq!((changes[0].kind, &game.aborted), (ChangeKind::Dropped, &game.begun));
    assert_eq!(story.get(story.entity("Host")?, "candles")?, 2.into());
    Ok(())
}
