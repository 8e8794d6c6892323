//! Random stories of the plain kind that a game's crowd plays, for which the runtime has the most short cuts.
//!
//! The stories of [`tree`](super::tree) print at every step, and so seldom take those. Here the guards are silent. They
//! only change their fields, which a warden reads out in every tick.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use std::fmt;

/// Long enough for the longest waits and acts to end.
pub const TICKS: u64 = 150;

const GOALS: usize = 3;

const PROLOGUE: &str = r#"use em
use reflect
resource legs, voice
event Call(from, n)
record Note(n, by)
trait Guard is Emotional {
  var a = 0; var b = 1; var c = 2; var alarm = 0; var friend = nil; var notes = []; var last_goal = nil
  act step() with uses: [legs] { }
  act rest() with duration: 3 { }
  act sleep() with duration: 70, uses: [legs] { }
  act glance() with uses: [] { }
  act wave(n) with uses: [voice], duration: 2 { b += n }
  act shout(n) with uses: [voice] { emit Call(self, n) for friend }
  act sit() with duration: 2 { on done { c += 1 }; on abort { a += 100 } }
  act mutter(word) { notes += [word] }
  act stumble() { a += 3; if a % 2 == 0 { fail } }
  act muster() with uses: [] { spawn do { b += 5; wait 2; c += 1 } }
  act reckon() with duration: 2 { for n in 0..1500 { c = (c + n % 7) % 101 } }
  act desert() { if a % 5 == 0 { Warden.enlist(); destroy(self) } }
  act tremble() { feel(fear, 1 + c % 8) }
  act brood() { feel(joy, 5, decay: |level| ruminate(level)) }
  fn mood() = [fear(), joy()]
  fn ruminate(level) {
    if level == 4 { spawn do { a += 10 } }
    if level == 2 { alarm = 1 - alarm }
    return level - 1
  }
  production g3(x, y) when x != 1 { rest() }"#;

/// It also raises alarms, and replaces a guard now and then.
const WARDEN: &str = r#"agent Warden {
  fn enlist() { create(Guard, c: now(), friend: first(every(Guard) + [self])) }
  goal do {
    atomic { for _ in 0..3 { enlist() } }
    loop {
      print(map(every(Guard), |it| [now(), it.a, it.b, it.c, it.alarm, it.notes, it.mood()]))
      for one in every(Guard) { one.notes = [] }
      if random() < 0.3 { every(Guard)[now() % 3].alarm = now() % 2 }
      if now() % 47 == 0 { atomic { destroy(every(Guard)[1]); enlist() } }
      wait 1
    }
  }
}"#;

#[derive(Clone)]
pub struct Crowd {
    pub source: String,
    pub seed: u64,
}

impl fmt::Debug for Crowd {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "// seed {}\n{}", self.seed, self.source)
    }
}

fn one_of(options: &'static [&'static str]) -> impl Strategy<Value = String> + Clone {
    select(options).prop_map(String::from)
}

fn test() -> impl Strategy<Value = String> + Clone {
    one_of(&[
        "alarm == 0",
        "alarm < 1",
        "alarm > 0",
        "alarm == 0 and a < 900",
        "a < 40",
        "x < 2",
        "x == 1",
        "a % 3 < 2",
        "(b + x) % 2 == 0",
    ])
}

/// A step in a production of the goal before `next`. It can read the parameters `x` and `y`.
fn step(next: usize, depth: u32) -> BoxedStrategy<String> {
    let timed = one_of(&[
        "step()", "step()", "step()", "rest()", "glance()", "sit()", "wave(x)", "shout(x)", "wait 1",
        "wait 2",
    ]);
    let long = one_of(&["sleep()", "wait 63", "wait 64", "wait 65", "wait until alarm > 0"]);
    let mental = one_of(&[
        "a += 1",
        "a += 1",
        "b -= 2",
        "alarm += 0",
        "c = (c * 3 + x) % 101",
        "x = (x + 1) % 3",
        "y += [a]",
        "notes += [Note(x, y)]",
        "do { let p = a; let q = b; let r = [x]; step(); notes += [p + q, r, y] }",
        "do { defer { c += 1 }; step() }",
        "if a % 4 == 1 { fail }",
    ]);
    let options = one_of(&["", "", "", " with ignore_failure", " with timeout: 4", " with priority: 2"]);
    let call = (next..=GOALS, one_of(&["x, y", "a % 3, [b]", "1, []"]), options)
        .prop_map(|(goal, arguments, options)| format!("g{goal}({arguments}){options}"));
    let flat = prop_oneof![10 => timed, 1 => long, 10 => mental, 4 => call];
    let Some(inner) = depth.checked_sub(1).map(|depth| block(next, depth)) else { return flat.boxed() };
    let nested = (0..6, test(), inner.clone(), inner).prop_map(|(kind, test, first, second)| match kind {
        0 => format!("if {test} {{ {first} }} else {{ {second} }}"),
        1 => format!("while {test} {{ {first}; step() }}"),
        2 => format!("for _ in 0..x + 1 {{ {first} }}"),
        3 => format!("for n in 1..4 {{ {first}; b += n }}"),
        4 => format!("do with context: {test} {{ {first} }}"),
        _ => format!("parallel {{ do {{ {first} }}; do {{ {second} }} }}"),
    });
    prop_oneof![4 => flat, 1 => nested].boxed()
}

fn block(next: usize, depth: u32) -> BoxedStrategy<String> {
    vec(step(next, depth), 1..5).prop_map(|steps| steps.join("; ")).boxed()
}

fn productions(goal: usize) -> impl Strategy<Value = String> {
    let head = (0..8, test()).prop_map(|(kind, test)| match kind {
        0 | 1 => format!("when {test} with specificity: 1"),
        2 | 3 => format!("with context: {test}, specificity: 2"),
        4 => "with specificity: b % 3".into(),
        _ => String::new(),
    });
    let production = (head, block(goal + 1, 2))
        .prop_map(move |(head, body)| format!("  production g{goal}(x, y) {head} {{ {body} }}\n"));
    vec(production, 1..4).prop_map(|all| all.concat())
}

/// The productions of a persistent goal with no parameters, whose turns are mostly plain ones.
fn rounds() -> impl Strategy<Value = String> {
    let head = one_of(&[
        "",
        "",
        "when alarm > 0 with specificity: 2",
        "when a % 3 == 0 with specificity: 1",
        "when defensive() > 2 with specificity: 3",
        "when joy() < 3, b % 2 == 0 with specificity: 1",
        "when len(notes + [1]) == 1 with specificity: 1",
        "with specificity: c % 3",
        "with context: alarm == 0, specificity: 1",
        "with timeout: 2",
    ]);
    let step = one_of(&[
        "step()",
        "rest()",
        "sit()",
        "wait 2",
        "a += 1",
        "wave(1)",
        "shout(c % 3)",
        "mutter(\"hm\")",
        "mutter([a])",
        "stumble()",
        "muster()",
        "reckon()",
        "desert()",
        "tremble()",
        "brood()",
        "let kept = b; step(); a += kept % 3",
        "notes += [this_goal() == last_goal]; last_goal = this_goal(); step()",
        "wait for Call(_, n) with timeout: 3, ignore_failure",
        "g2(1, [])",
    ]);
    let body = vec(step, 1..3).prop_map(|mut steps| {
        steps.dedup();
        steps.join("; ")
    });
    let production =
        (head, body).prop_map(|(head, body)| format!("  production live() {head} {{ {body} }}\n"));
    vec(production, 1..5).prop_map(|all| all.concat())
}

pub fn crowd() -> impl Strategy<Value = Crowd> {
    let others = one_of(&[
        "goal g1(c % 3, []) with persistent",
        "goal live() with persistent",
        "goal loop { wait 5; a += 7; glance() }",
        "goal g2(0, [a]) with persistent, priority: 1",
        "demon hear on Call(from, n) when from != self { a += n; notes += [from] }",
        "demon obey on Call(_, n) when n < 2 { sit() }",
        "generator count on Call(from, n) when n + a % 2 == 1 { c += n }",
        "demon flee when alarm > 0 with rising { step(); rest() }",
    ]);
    let goals: Vec<_> = (0..GOALS).map(productions).collect();
    let main = one_of(&["g0(b % 3, [])", "live()", "live()"]);
    (goals, rounds(), main, vec(others, 0..3), 0..1000_u64).prop_map(
        |(goals, rounds, main, mut others, seed)| {
            others.sort();
            others.dedup();
            let (goals, others) = (goals.concat(), others.join("\n  "));
            let source = format!(
                "{PROLOGUE}\n{goals}{rounds}  goal {main} with persistent\n  {others}\n}}\n{WARDEN}\n"
            );
            Crowd { source, seed }
        },
    )
}
