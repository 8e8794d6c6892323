//! Writes random stories in which the language's features meet as often as possible.

use fastrand::Rng;
use std::fmt::Write;

const AGENTS: [&str; 3] = ["Ann", "Bo", "Cy"];
const GOALS: usize = 5;

/// Each act says when it begins and ends. At the end the director destroys everybody, which ends the rest.
const PROLOGUE: &str = r#"
use em
var shared = 0
var performances = 0
event Ping(n)
event Pong(n)
resource voice, legs
annotation worth with watched, default: 0
thing Board { var marks = [0, 0] }
fn begin(name) { performances += 1; print("begin {performances} {now()} {self} {name}"); return performances }
act speak(ticks) with uses: [voice], duration: ticks {
  let id = begin("speak"); emit Pong(ticks)
  on done { print("end {id} done"); shared = (shared + 1) % 3 }
  on abort { print("end {id} abort") }
}
act walk(ticks) with uses: [legs, body], duration: ticks {
  let id = begin("walk")
  on done { print("end {id} done") }
  on abort { print("end {id} abort"); self.a = 0 }
}
act dance(ticks) with uses: [legs, voice], duration: ticks {
  let id = begin("dance")
  on done { print("end {id} done") }
  on abort { print("end {id} abort") }
  if shared == 2 { print("end {id} failed"); fail }
}
trait Person is Emotional {
  var a = 0; var b = 1; var c = 2
  fn total() = a + b + c
  generator noted on AnnotationChanged(which, name, old, new) { print("{now()} {self} {which} {name} {new}") }
  generator lost on GoalFailed(which) { print("{now()} {self} lost {which}") }
  generator paused on GoalSuspended(which, by) { print("{now()} {self} {which} waits for {by}") }
}
"#;

pub fn story(seed: u64) -> String {
    let mut author =
        Author { rng: Rng::with_seed(seed), names: 0, locals: Vec::new(), in_loop: false, first_goal: 0 };
    let mut text = PROLOGUE.to_string();
    for name in AGENTS {
        writeln!(text, "agent {name} is Person {{\n{}}}", author.members()).unwrap();
    }
    // Without the director a story can fall quiet, which the modes must agree on too.
    if is_directed(seed) {
        text += "agent Director { goal do { wait 14; atomic { for one in every(Person) { destroy(one) } }; end_story(\"cut\") } }\n";
    }
    text
}

/// The story with some of its root goals and demons removed, and some of its steps removed, repeated or made another
/// act. Steps that bind a name are left alone.
pub fn edited(story: &str, rng: &mut Rng) -> String {
    let is_plain =
        |step: &str| !step.contains(['{', '}', '\n']) && !step.contains("let ") && !step.contains("for ");
    let is_root = |line: &str| line.starts_with("  goal ") || line.starts_with("  demon ");
    let lines = story[PROLOGUE.len()..].split_inclusive('\n');
    let kept: String = lines.filter(|line| !is_root(line) || rng.u32(..8) > 0).collect();
    let kept = kept.replace(["speak(", "walk(", "dance("][rng.usize(..3)], "walk(");
    let steps = kept.split_inclusive("; ");
    let steps = steps.map(|step| step.repeat(if is_plain(step) { rng.usize(..3) } else { 1 }));
    PROLOGUE.to_owned() + &steps.collect::<String>()
}

pub fn is_directed(seed: u64) -> bool {
    !seed.is_multiple_of(3)
}

struct Author {
    rng: Rng,
    names: usize,
    locals: Vec<String>,
    in_loop: bool,
    /// A goal calls only later ones, so that none recurses.
    first_goal: usize,
}

impl Author {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.rng.usize(..options.len())]
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn members(&mut self) -> String {
        let mut members = Vec::new();
        for goal in 0..GOALS {
            self.first_goal = goal + 1;
            for _ in 0..self.rng.usize(1..3) {
                members.push(self.production(goal));
            }
        }
        self.first_goal = 0;
        for _ in 0..self.rng.usize(0..3) {
            members.push(format!("conflict g{}, g{}", self.rng.usize(..GOALS), self.rng.usize(..GOALS)));
        }
        for _ in 0..self.rng.usize(1..4) {
            members.push(format!("goal {}", self.annotated_step(2, false)));
        }
        for _ in 0..self.rng.usize(0..3) {
            members.push(self.demon(1));
        }
        for _ in 0..self.rng.usize(0..3) {
            let (name, trigger, change) = (self.name(), self.trigger(), self.change());
            members.push(format!("generator {name} {trigger} {{ {change}; print(\"{{now()}} {name}\") }}"));
        }
        members.iter().map(|member| format!("  {member}\n")).collect()
    }

    fn production(&mut self, goal: usize) -> String {
        self.locals = vec!["x".into()];
        let kind = self.pick(&["", "", "", "parallel ", "collection "]);
        let mut annotations = vec![format!("specificity: {}", self.rng.u32(..2))];
        let when = match self.rng.u32(..5) {
            0 => format!(" when {}", self.condition()),
            1 => {
                annotations.push("each_match".into());
                format!(" when some m in [0, 1], m <= {}", self.number())
            }
            _ => String::new(),
        };
        annotations.extend(self.monitors());
        annotations.extend(self.one_in(6).then(|| "tries: 2".into()));
        let body = self.block(2, !kind.is_empty());
        self.locals.clear();
        format!("{kind}production g{goal}(x){when} with {} {body}", annotations.join(", "))
    }

    fn trigger(&mut self) -> String {
        match self.rng.u32(..4) {
            0 => format!("when {}", self.condition()),
            1 => format!("when {} with rising", self.condition()),
            2 => format!("on Ping(_) when {}", self.condition()),
            _ => "on Pong(_) with once".into(),
        }
    }

    fn demon(&mut self, depth: u32) -> String {
        let outer = std::mem::replace(&mut self.in_loop, false);
        let (name, trigger, body) = (self.name(), self.trigger(), self.block(depth, false));
        self.in_loop = outer;
        // A demon that answered a Ping with a Ping at once would never let the turn end.
        let pause = if trigger.starts_with("on Ping") { "wait 1; " } else { "" };
        format!("demon {name} {trigger} {{ print(\"{{now()}} {name}\"); {pause}do {body} }}")
    }

    fn block(&mut self, depth: u32, branches: bool) -> String {
        let outer = self.locals.len();
        let steps: Vec<String> = (0..self.rng.usize(1..5)).map(|_| self.step(depth, branches)).collect();
        self.locals.truncate(outer);
        format!("{{ {} }}", steps.join("; "))
    }

    fn step(&mut self, depth: u32, is_branch: bool) -> String {
        match self.rng.u32(..22) {
            0..=3 => self.change(),
            4 | 5 => format!("print(\"{{now()}} {{self}} {} {{{}}}\")", self.name(), self.number()),
            6 => format!("emit Ping({}){}", self.number(), self.pick(&["", " for Ann", " for [self, Cy]"])),
            7 if !is_branch => {
                let (name, value) = (self.name(), self.number());
                self.locals.push(name.clone());
                format!("let {name} = {value}")
            }
            8 if self.in_loop => self.pick(&["if a == 0 { break }", "if b == 1 { continue }"]).into(),
            8 => self.pick(&["if a == 0 { fail }", "if b == 2 { return }", "if chance(0.3) { fail }"]).into(),
            9 => format!("defer {{ print(\"{{now()}} deferred {}\"); {} }}", self.name(), self.change()),
            10 if depth > 0 => self.demon(depth - 1),
            11 if depth > 0 => format!(
                "if {} {} else {}",
                self.condition(),
                self.block(depth - 1, false),
                self.block(0, false)
            ),
            12 if depth > 0 => {
                let outer = std::mem::replace(&mut self.in_loop, true);
                let (head, body) = (
                    self.pick(&["loop", "while a < 2", "for round_number in 0..2"]),
                    self.block(depth - 1, false),
                );
                self.in_loop = outer;
                format!("{head} {{ wait 1; do {body} }}")
            }
            13 if self.one_in(3) => format!("spawn speak({})", self.rng.u32(1..3)),
            13 => {
                let request =
                    self.pick(&["succeed_goal", "fail_goal", "suspend_goal", "resume_goal", "resume_goal"]);
                format!(
                    "if some other in goals(), other.name == \"g{}\" {{ {request}(other) }}",
                    self.rng.usize(..GOALS)
                )
            }
            _ => self.annotated_step(depth, is_branch),
        }
    }

    fn annotated_step(&mut self, depth: u32, is_branch: bool) -> String {
        let mut annotations = self.monitors();
        if self.one_in(3) {
            annotations.push(format!("{}: {}", self.pick(&["priority", "priority_modifier"]), self.number()));
        }
        let flags = [
            "ignore_failure",
            "ignore_failure",
            "persistent",
            "persistent_when_fails",
            "persistent_when_succeeds",
        ];
        annotations.extend(self.one_in(3).then(|| self.pick(&flags).into()));
        annotations.extend((is_branch && self.one_in(5)).then(|| "effect_only".into()));
        let mut body = String::new();
        let head = match self.rng.u32(..12) {
            0..=3 if self.first_goal < GOALS => {
                annotations.extend(self.one_in(3).then(|| format!("worth: {}", self.number())));
                annotations.extend(self.one_in(3).then(|| "importance: 6, lof: a / 4, blame: Bo".into()));
                format!("g{}({})", self.rng.usize(self.first_goal..GOALS), self.number())
            }
            4 | 5 if depth > 0 => {
                let kind = self.pick(&["do", "parallel", "collection"]);
                annotations.extend((kind != "do" && self.one_in(2)).then(|| "needed: 1".into()));
                body = self.block(depth - 1, kind != "do");
                kind.into()
            }
            6 => format!("wait {}", self.rng.u32(..3)),
            7 => format!("wait until {}", self.condition()),
            8 => {
                let name = self.name();
                format!("wait for {}({name}) when {name} != {}", self.pick(&["Ping", "Pong"]), self.number())
            }
            _ => format!("{}({})", self.pick(&["speak", "walk", "dance"]), self.rng.u32(1..4)),
        };
        let with = if annotations.is_empty() { "" } else { " with " };
        format!("{head}{with}{} {body}", annotations.join(", "))
    }

    fn monitors(&mut self) -> Vec<String> {
        let mut monitors = Vec::new();
        monitors.extend(self.one_in(7).then(|| format!("success_test: {}", self.condition())));
        monitors.extend(self.one_in(7).then(|| format!("context: not ({})", self.condition())));
        monitors.extend(self.one_in(8).then(|| format!("timeout: {}", self.rng.u32(..4))));
        monitors
    }

    fn change(&mut self) -> String {
        let place = match self.locals.len() {
            count if count > 0 && self.one_in(4) => self.locals[self.rng.usize(..count)].clone(),
            _ => self.pick(&["a", "b", "c", "a", "shared", "Ann.a", "Cy.b", "Board.marks[0]"]).into(),
        };
        if self.one_in(8) { "feel(fear, 3)".into() } else { format!("{place} = ({} + 1) % 3", self.number()) }
    }

    fn number(&mut self) -> String {
        let reads =
            ["0", "1", "2", "a", "b", "c", "shared", "Ann.a", "Cy.b", "Board.marks[0]", "total() % 3"];
        match self.locals.len() {
            count if count > 0 && self.one_in(4) => self.locals[self.rng.usize(..count)].clone(),
            _ if self.one_in(8) => self
                .pick(&["now() % 3", "len(goals()) % 3", "min(2, fear())", "min(2, Ann.distress())"])
                .into(),
            _ => self.pick(&reads).into(),
        }
    }

    fn condition(&mut self) -> String {
        let test = format!("{} {} {}", self.number(), self.pick(&["==", "==", "<", ">"]), self.rng.u32(..3));
        if self.one_in(4) {
            format!("{test} {} {}", self.pick(&["and", "or"]), self.condition())
        } else {
            test
        }
    }
}
