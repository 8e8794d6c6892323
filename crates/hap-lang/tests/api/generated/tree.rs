//! Random stories as trees, in which the language's features meet as often as possible.
//!
//! Any part can be removed or simplified and leave a valid story, so failures shrink well. For that, a local or a goal
//! is referred to by a number, which [`script`](super::script) resolves among those that are in scope.

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

pub const GOALS: usize = 4;
pub const TICKS: u64 = 16;

/// A fragment of source, from a fixed list.
type Code = &'static str;

#[derive(Clone)]
pub struct Story {
    pub agents: Vec<Agent>,
    pub seed: u64,
    /// Whether a director destroys everybody at the end. Without one a story can fall quiet.
    pub is_directed: bool,
    pub uses_em: bool,
}

#[derive(Clone, Debug)]
pub struct Agent {
    /// The productions of each goal.
    pub goals: Vec<Vec<Production>>,
    pub conflicts: Vec<(usize, usize)>,
    pub roots: Vec<Timed>,
    pub demons: Vec<(Trigger, Vec<Step>)>,
    pub generators: Vec<(Trigger, Change)>,
}

#[derive(Clone, Debug)]
pub struct Production {
    pub kind: Code,
    pub is_labelled: bool,
    pub when: Option<Clauses>,
    pub specificity: u8,
    pub option: Option<Code>,
    pub monitors: Vec<Annotation>,
    pub team: Option<Team>,
    pub on_resume: Option<Vec<Step>>,
    pub body: Vec<Step>,
}

/// The members by number, and what is needed of them.
#[derive(Clone, Debug)]
pub struct Team(pub Vec<usize>, pub Code);

/// An option of a menu: its `when`, its annotations and its block.
#[derive(Clone, Debug)]
pub struct Offer(pub Option<Clauses>, pub Option<Code>, pub Vec<Step>);

#[derive(Clone, Debug)]
pub enum Trigger {
    When(Condition, Code),
    OnPing(Condition),
    OnFirstPong,
}

#[derive(Clone, Debug)]
pub enum Step {
    Print(Number),
    Change(Change),
    Emit(Number, Code),
    Let(Number),
    Atomic(Change, Change),
    Defer(Change),
    /// `fail`, `return`, `break` or `continue`, under a condition.
    Jump(Code, Condition),
    Input,
    /// One of `reflect`'s requests, for a goal.
    Request(Code, usize),
    Spawn(Number),
    /// `let` of a goal's value.
    Receive(usize, Number),
    Super(Number),
    If(Vec<(Clauses, Vec<Step>)>, Option<Vec<Step>>),
    Loop(Code, Vec<Step>),
    Demon(Trigger, Vec<Step>),
    Timed(Timed),
}

/// A step that can take time, and so can have annotations.
#[derive(Clone, Debug)]
pub struct Timed(pub Head, pub Vec<Annotation>);

#[derive(Clone, Debug)]
pub enum Head {
    /// In a scene, the last number of these two picks whose step it is.
    Act(Code, u8, usize),
    Goal(usize, Number, usize),
    Wait(u8),
    WaitUntil(Condition),
    WaitFor(Code, Number),
    Block(Code, Vec<Step>),
    /// With how it waits, and its `else`.
    Menu(Option<Code>, Vec<Offer>, Option<Vec<Step>>),
}

#[derive(Clone, Debug)]
pub enum Annotation {
    Flag(Code),
    Number(Code, Number),
    SuccessTest(Condition),
    Context(Condition),
    Timeout(u8),
}

#[derive(Clone, Debug)]
pub enum Change {
    Assign(Code, Number),
    AssignLocal(usize, Number),
    /// A statement in which `$` stands for the number.
    Other(Code, Number),
}

#[derive(Clone, Debug)]
pub enum Clauses {
    Test(Condition),
    Some(Number),
    Let(Number),
}

/// Comparisons, joined by `and` or by `or`.
#[derive(Clone, Debug)]
pub struct Condition(pub Vec<(Number, Code, u8)>, pub Code);

/// Always 0, 1 or 2, so that it is a valid index and comparisons often change their answers.
#[derive(Clone, Debug)]
pub enum Number {
    Read(Code),
    Local(usize),
}

fn one_of(options: &'static [Code]) -> impl Strategy<Value = Code> + Clone {
    select(options)
}

fn number() -> impl Strategy<Value = Number> + Clone {
    let plain =
        &["0", "1", "2", "mood", "thirst", "_secret", "shared", "Ann.mood", "Board.marks[0]", "total() % 3"];
    let rare = &[
        "now() % 3",
        "len(goals()) % 3",
        "min(2, fear())",
        "purse.coins",
        "len(seen) % 3",
        "tally[1]",
        "shift(mood)",
        "len(every(Moth)) % 3",
        "len(filter(Board.marks, |mark| mark > thirst))",
        "(if mood in seen then 1 else LIMIT)",
        "len(\"{seen}\") % 3",
        "times(nap) % 3",
        "(if since(nap) in [0, 1] then 1 else 0)",
        "count_of(|one| team_of(one) != nil or is_resuming(one))",
    ];
    prop_oneof![
        5 => one_of(plain).prop_map(Number::Read),
        2 => (0..4_usize).prop_map(Number::Local),
        2 => one_of(rare).prop_map(Number::Read),
    ]
}

fn condition() -> BoxedStrategy<Condition> {
    let comparison = (number(), one_of(&["==", "<", ">", "!="]), 0..3_u8);
    (vec(comparison, 1..3), one_of(&["or", "and"])).prop_map(|(all, joint)| Condition(all, joint)).boxed()
}

fn clauses() -> BoxedStrategy<Clauses> {
    let (some, bound) = (number().prop_map(Clauses::Some), number().prop_map(Clauses::Let));
    prop_oneof![3 => condition().prop_map(Clauses::Test), 1 => some, 1 => bound].boxed()
}

fn change() -> BoxedStrategy<Change> {
    let targets =
        &["mood", "thirst", "_secret", "shared", "Ann.mood", "Board.marks[0]", "purse.coins", "tally[1]"];
    let others = &[
        "seen += [$]",
        "seen -= [$]",
        "tally[$ + 5] = 1",
        "Board.visits += 1",
        "purse = Purse(coins: $)",
        "shift = shifted_by($)",
        "feel(fear, 3)",
        "hatch($)",
        "swat()",
    ];
    prop_oneof![
        4 => (one_of(targets), number()).prop_map(|(target, value)| Change::Assign(target, value)),
        1 => (0..4_usize, number()).prop_map(|(local, value)| Change::AssignLocal(local, value)),
        3 => (one_of(others), number()).prop_map(|(statement, value)| Change::Other(statement, value)),
    ]
    .boxed()
}

fn trigger() -> BoxedStrategy<Trigger> {
    let options = one_of(&["", " with rising", " with once", " with cooldown: 3"]);
    prop_oneof![
        2 => (condition(), options).prop_map(|(test, options)| Trigger::When(test, options)),
        1 => condition().prop_map(Trigger::OnPing),
        1 => Just(Trigger::OnFirstPong),
    ]
    .boxed()
}

fn monitor() -> BoxedStrategy<Annotation> {
    let (success, context) =
        (condition().prop_map(Annotation::SuccessTest), condition().prop_map(Annotation::Context));
    prop_oneof![(0..5_u8).prop_map(Annotation::Timeout), success, context].boxed()
}

fn timed(block: Option<BoxedStrategy<Vec<Step>>>) -> BoxedStrategy<Timed> {
    let flags = &[
        "ignore_failure",
        "persistent",
        "persistent_when_fails",
        "persistent_when_succeeds",
        "effect_only",
        "fails_if_displaced",
        "needed: 1",
        "importance: 6, lof: mood / 4, blame: Ann",
    ];
    let annotation = prop_oneof![
        4 => one_of(flags).prop_map(Annotation::Flag),
        3 => (one_of(&["priority", "priority_modifier", "worth"]), number())
            .prop_map(|(name, value)| Annotation::Number(name, value)),
        2 => monitor(),
    ];
    let leaf = prop_oneof![
        4 => (one_of(&["speak", "walk", "dance"]), 1..4_u8, 0..3_usize)
            .prop_map(|(act, ticks, who)| Head::Act(act, ticks, who)),
        5 => (0..GOALS, number(), 0..3_usize).prop_map(|(goal, argument, who)| Head::Goal(goal, argument, who)),
        1 => (0..3_u8).prop_map(Head::Wait),
        1 => condition().prop_map(Head::WaitUntil),
        1 => (one_of(&["Ping", "Pong"]), number()).prop_map(|(event, value)| Head::WaitFor(event, value)),
    ];
    let head = match block {
        None => leaf.boxed(),
        Some(block) => {
            let menu = menu(block.clone());
            let block = (one_of(&["do", "parallel", "collection"]), block);
            prop_oneof![8 => leaf, 3 => block.prop_map(|(kind, body)| Head::Block(kind, body)), 1 => menu]
                .boxed()
        }
    };
    (head, vec(annotation, 0..3)).prop_map(|(head, annotations)| Timed(head, annotations)).boxed()
}

fn menu(block: BoxedStrategy<Vec<Step>>) -> BoxedStrategy<Head> {
    let offer = (weighted(0.5, clauses()), weighted(0.5, one_of(&["once", "cooldown: 2"])), block.clone());
    let offers = vec(offer.prop_map(|(when, repeats, body)| Offer(when, repeats, body)), 1..3);
    (weighted(0.7, one_of(&["live", "patience: 2"])), offers, weighted(0.5, block))
        .prop_map(|(waits, offers, otherwise)| Head::Menu(waits, offers, otherwise))
        .boxed()
}

/// A block of steps, with blocks nested in it up to `depth` deep.
fn block(depth: u32) -> BoxedStrategy<Vec<Step>> {
    let inner = depth.checked_sub(1).map(block);
    let jumps = &["fail", "return", "return 1", "break", "continue"];
    let requests = &["resume_goal", "succeed_goal", "fail_goal", "suspend_goal"];
    let rare = prop_oneof![
        Just(Step::Input),
        number().prop_map(Step::Spawn),
        number().prop_map(Step::Super),
        (0..GOALS, number()).prop_map(|(goal, argument)| Step::Receive(goal, argument)),
        (change(), change()).prop_map(|(first, second)| Step::Atomic(first, second)),
        (one_of(requests), 0..GOALS).prop_map(|(request, goal)| Step::Request(request, goal)),
    ];
    let flat = prop_oneof![
        2 => number().prop_map(Step::Print),
        4 => change().prop_map(Step::Change),
        1 => (number(), one_of(&["", " for Ann", " for [self, Ann]"])).prop_map(|(n, to)| Step::Emit(n, to)),
        1 => number().prop_map(Step::Let),
        1 => change().prop_map(Step::Defer),
        1 => (one_of(jumps), condition()).prop_map(|(jump, test)| Step::Jump(jump, test)),
        3 => rare,
        9 => timed(inner.clone()).prop_map(Step::Timed),
    ];
    let Some(inner) = inner else { return vec(flat, 1..4).boxed() };
    let arms = (vec((clauses(), inner.clone()), 1..3), weighted(0.5, inner.clone()));
    let loops =
        (one_of(&["loop", "while mood < 2", "for _ in 0..2", "for _ in [1: 0] + tally"]), inner.clone());
    let step = prop_oneof![
        14 => flat,
        2 => arms.prop_map(|(arms, otherwise)| Step::If(arms, otherwise)),
        1 => loops.prop_map(|(head, body)| Step::Loop(head, body)),
        1 => (trigger(), inner).prop_map(|(trigger, body)| Step::Demon(trigger, body)),
    ];
    vec(step, 1..5).boxed()
}

fn production() -> impl Strategy<Value = Production> {
    let kind = one_of(&["", "", "", "parallel ", "collection "]);
    let option = weighted(0.3, one_of(&["tries: 2", "weight: 3", "once", "cooldown: 3"]));
    let team = (vec(0..3_usize, 1..3), one_of(&["", "", ", uses: [voice]", ", uses: [legs]", ", uses: []"]));
    let scene =
        (weighted(0.4, team.prop_map(|(members, uses)| Team(members, uses))), weighted(0.4, block(0)));
    let head = (kind, prop::bool::weighted(0.2), weighted(0.4, clauses()), 0..3_u8, option);
    (head, vec(monitor(), 0..2), scene, block(2)).prop_map(
        |((kind, is_labelled, when, specificity, option), monitors, (team, on_resume), body)| Production {
            kind,
            is_labelled,
            when,
            specificity,
            option,
            monitors,
            team,
            on_resume,
            body,
        },
    )
}

fn agent() -> impl Strategy<Value = Agent> {
    let (goals, conflicts) = (vec(vec(production(), 0..3), GOALS), vec((0..GOALS, 0..GOALS), 0..3));
    let (demons, generators) = (vec((trigger(), block(1)), 0..3), vec((trigger(), change()), 0..3));
    (goals, conflicts, vec(timed(Some(block(1))), 1..5), demons, generators).prop_map(
        |(goals, conflicts, roots, demons, generators)| Agent { goals, conflicts, roots, demons, generators },
    )
}

pub fn story() -> impl Strategy<Value = Story> {
    (vec(agent(), 1..4), 0..1000_u64, prop::bool::weighted(0.6), prop::bool::weighted(0.25))
        .prop_map(|(agents, seed, is_directed, uses_em)| Story { agents, seed, is_directed, uses_em })
}

/// The same, but most productions are scenes that last, and every agent keeps starting them at changing priorities.
pub fn story_of_scenes() -> impl Strategy<Value = Story> {
    let act = || (one_of(&["speak", "walk"]), 1..4_u8, 0..3_usize);
    let scene = (vec(0..3_usize, 1..3), one_of(&["", ", uses: [voice]"]), vec(act(), 1..3), act());
    let start = (0..5_u8, 0..GOALS, number());
    (story(), vec(scene, 6), vec(start, 6)).prop_map(|(mut story, scenes, starts)| {
        let act = |(act, ticks, who)| Step::Timed(Timed(Head::Act(act, ticks, who), Vec::new()));
        let productions = story.agents.iter_mut().flat_map(|agent| agent.goals.iter_mut().flatten());
        for (production, (members, uses, opening, segue)) in productions.zip(scenes.iter().cycle()) {
            production.team.get_or_insert_with(|| Team(members.clone(), uses));
            production.on_resume.get_or_insert_with(|| vec![act(*segue)]);
            production.body.splice(..0, opening.iter().copied().map(act));
        }
        for (agent, starts) in story.agents.iter_mut().zip(starts.chunks(2)) {
            for (delay, goal, priority) in starts.iter().cloned() {
                let call = Timed(
                    Head::Goal(goal, priority.clone(), 0),
                    vec![Annotation::Number("priority", priority)],
                );
                let steps = vec![Step::Timed(Timed(Head::Wait(delay), Vec::new())), Step::Timed(call)];
                agent.roots.push(Timed(Head::Block("do", steps), vec![Annotation::Flag("persistent")]));
            }
        }
        story
    })
}
