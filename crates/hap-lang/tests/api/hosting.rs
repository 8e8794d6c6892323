//! Extern functions and acts.

use crate::start;
use hap_lang::{ActTicket, Host, Request, Value};

#[derive(Default)]
struct Game {
    begun: Vec<(ActTicket, Vec<Value>)>,
    aborted: Vec<ActTicket>,
}

impl Host for Game {
    fn call(&mut self, request: &Request) -> Option<Result<Value, String>> {
        match request.name {
            "jammed" => Some(Err("the radar is jammed".into())),
            "endless" => Some(Ok(f64::INFINITY.into())),
            "caller" => Some(Ok(request.caller.into())),
            _ => None,
        }
    }

    fn begin_act(&mut self, ticket: ActTicket, request: &Request) -> bool {
        self.begun.push((ticket, request.arguments.clone()));
        true
    }

    fn abort_act(&mut self, ticket: ActTicket) {
        self.aborted.push(ticket);
    }
}

#[test]
fn the_script_stands_in_for_what_the_host_declines() {
    let mut story =
        start("extern fn caller() = nil\nextern fn other() = 2\nagent A { goal print([caller(), other()]) }");
    story.tick(&mut Game::default()).unwrap();
    assert_eq!(story.take_lines(), ["[A, 2]"]);
}

#[test]
fn a_hosts_fault_is_an_error_in_the_story() {
    for (name, message) in [("jammed", "the radar is jammed"), ("endless", "finite")] {
        let mut story = start(&format!("extern fn {name}() = 0\nagent A {{ goal print({name}()) }}"));
        let error = story.tick(&mut Game::default()).unwrap_err();
        assert!(error.message().contains(message), "{error}");
        assert!(story.is_over());
    }
}

#[test]
fn the_host_is_told_of_each_abort() {
    let mut story = start(
        "extern act walk(to)\nevent Alarm()\nagent A { goal walk(\"inn\"); demon run on Alarm() { walk(\"gate\") } }",
    );
    let mut game = Game::default();
    story.tick(&mut game).unwrap();
    story.emit("Alarm", &[]).unwrap();
    story.tick(&mut game).unwrap();
    let [(stroll, _), (dash, to)] = &game.begun.clone()[..] else { panic!("{:?}", game.begun) };
    assert_eq!((&game.aborted[..], &to[..]), (&[*stroll][..], &["gate".into()][..]));
    assert!(!story.finish_act(*stroll, true));

    story.destroy(story.entity("A").unwrap(), &mut game);
    assert_eq!(game.aborted, [*stroll, *dash]);
}
