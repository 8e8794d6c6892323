//! Random code gives the same values and the same errors with formulas and fast ops as in reference mode.

use super::{WAYS, link, play, start, words};
use fastrand::Rng;
use hap_runtime::trace::TraceEvent;
use hap_runtime::value::Line;
use hap_runtime::{Limits, NoHost, Options, Story};

const PRELUDE: &str = "
    record Point(x, y)
    record Other(y, tag, x)
    thing Post { var x = 7; var y = [1, 2] }
    trait Body {
      var name = \"Eve\"; var x = 3; var spot = Point(1, 2); var said = \"\"
      fn is_up() = x > 0
      fn score(by) = x * by + spot.y
      fn doubled(by) = 2 * by
      fn lead_over(other) = other.score(x) - score(1)
      fn hail(other) = \"{self} hails \" + other.name
      fn me() = self
      fn scaler() = |n| n * x
      fn hurt() { x -= 1; return x }
      fn style() = 1
    }
    thing Bo is Body { name = \"Bo\" #bo; x = 5; fn style() = 2 }
    thing Rock { var name = 12; var x = 1; var spot = Point(0, 0); var score = |by| by + 100 }
    agent Nurse { demon fret when Bo.x % 2 == 0 { print(Bo.x) } }
    fn ghost() { let it = create(Body); destroy(it); return it }
    var odd = [nil, true, \"word\", [3, 1], [1: 2, \"word\": 5], Point(1, 2), Other(3, nil, 4), Post, vec(3, 4), 1e308, Rock, |m, n| m]
    var tally = 0
    fn square(n) = n * n
    fn spread(a, b) = a.x * a.x - a.x * b.x + b.y * b.x
    fn second(a, b) = b
    fn plus(a, b) = Point(a.x + b.x, a.y + b.y)
    fn either(test, a, b) = if test then a else b
    fn at_least(a, b) { let gap = a - b; if gap < 0 { return b }; return a }
";

/// The locals of each try.
const STATE: &str = "
    own = 3; tally = 4; let a = 2; let b = 1; let huge = odd[9]; let word = \"é\"; let line = \"Hi {a}\" #hi
    let list = [4, 5, 6]; let table = [0: 1, 1: 3, 2: 4]; let point = Point(1, 3); let rows = [[1, 2], [0: point]]
    let eve = create(Body); let pair = Other(eve, \"tag\", 1); let gone = ghost(); let long = join(0..400)
    let add = |n| n + a; let scale = Bo.scaler(); let both = |n| add(n) + scale(n)
";

const VARIABLES: [&str; 11] =
    ["a", "b", "own", "tally", "list", "table", "point", "word", "rows", "pair", "eve.spot"];

const NUMBERS: &[&str] = &[
    "N + N",
    "N - N",
    "N * N",
    "N / N",
    "N % N",
    "-N",
    "abs(N)",
    "floor(N)",
    "ceil(N)",
    "sqrt(N)",
    "exp(N)",
    "pow(N, N)",
    "min(N, N)",
    "max(N, N)",
    "clamp(N, N, N)",
    "square(N)",
    "second(V, N)",
    "at_least(N, N)",
    "either(T, N, N)",
    "if T then N else N",
    "P.x",
    "P.y",
    "spread(P, P)",
    "spread(V, point)",
    "sum(map([point, V], |item| item.x * item.x + item.x))",
    "point.x * point.y - eve.x * eve.x",
    "list[N % 3]",
    "table[N]",
    "len(V)",
    "V",
    "sum(map(list, |item| item * N))",
    "len(S)",
    "E.x",
    "E.score(N)",
    "E.doubled(N)",
    "E.lead_over(E)",
    "E.hurt()",
    "E.style()",
    "F(N)",
    "F(N)",
    "sum(map(list, F))",
];
const TESTS: &[&str] = &[
    "N < N",
    "N >= N",
    "N == N",
    "V == V",
    "V != nil",
    "N in table",
    "V in list",
    "V is Point",
    "T and T",
    "T or not T",
    "any(list, |item| item > N)",
    "E.is_up()",
    "(|item| item < N)(N)",
];
const TEXTS: &[&str] = &[
    "\"a\"",
    "word",
    "line",
    "long",
    "V",
    "S + S",
    "S + S + \"!\"",
    "\"the \" + S",
    "\"{V}, {E} and {N}\"",
    "\"<{S}{T}>\"",
    "\"{F(N)}\"",
    "\"a\" + F(N)",
    "either(T, S, S)",
    "if T then \"{N}\" else S",
    "E.hail(E)",
];
const ENTITIES: &[&str] = &["eve", "eve", "Bo", "Bo", "pair.y", "gone", "odd[10]", "V", "E.me()"];
const FUNCTIONS: &[&str] =
    &["add", "scale", "both", "square", "abs", "|item| both(item)", "|item| eve.hurt()", "odd[11]", "V"];
const POINTS: &[&str] = &["point", "Point(N, N)", "plus(P, P)", "either(T, P, P)", "V"];
const LISTS: &[&str] = &[
    "remove_at(list, N)",
    "remove_at(rows, N)",
    "insert_at(list, N, V)",
    "slice(list, N)",
    "slice(list, 0, N)",
    "slice(list, N, len(list) - 1)",
    "slice([], N, 0)",
    "slice(V, 1)",
];
const STATEMENTS: &[&str] = &[
    "a = N",
    "own = N",
    "own += N",
    "tally += N",
    "tally = if T then N else N",
    "b = V; if b.x < point.y { a = b.x * b.x }",
    "for key in table { if key < N { break }; a += 1 }",
    "list[N % 3] = N",
    "list[1] += N",
    "list += [N]",
    "table[N] = V",
    "table[V] = N",
    "point = P",
    "point.x = N",
    "b = table; table[0] = N",
    "if T { a = N } else { own = N }",
    "b = S",
    "word = S",
    "word += S",
    "E.said += S",
    "pair.tag += S",
    "pair.x = F(V)",
    "rows[0][N % 2] *= N",
    "rows[1][0].y = N",
    "b = rows; rows[0][1] += N",
    "E.x = 1; E.x += N",
    "Bo.x += N",
    "E.spot.y -= N",
    "pair.y.x = N",
    "b = E; b.x = 1; b.x = V",
    "b = P; b.y = V",
    "b = P; b.x -= N",
    "for key in table { a += N }",
    "list = L",
    "b = list; list = L",
    "own = [4, 5, 6, 7, 8]; own = remove_at(own, N); own = insert_at(own, N, V); own = slice(own, 1)",
];

/// Fills in each capital that stands alone with a random expression of its kind.
fn expand(random: &mut Rng, pattern: &str, depth: u32) -> String {
    let part = |word: &str| {
        let name = word.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        let choices: &[&str] = match name {
            "N" if depth == 0 => &["a", "own", "0", "1", "2", "3", "0.5", "-2", "huge", "now()"],
            "N" => NUMBERS,
            "T" => &TESTS[..if depth == 0 { 8 } else { TESTS.len() }],
            "P" => &POINTS[..if depth == 0 { 1 } else { POINTS.len() }],
            "S" => &TEXTS[..if depth == 0 { 5 } else { TEXTS.len() }],
            "L" => LISTS,
            "E" => ENTITIES,
            "F" => FUNCTIONS,
            "V" if random.u8(..3) == 0 => return format!("odd[{}]{}", random.u8(..12), &word[1..]),
            "V" => &VARIABLES,
            _ => return word.to_owned(),
        };
        let (choice, depth) = (choices[random.usize(..choices.len())], random.u32(..depth.max(1)));
        // A lambda inside another would name its parameter again.
        let item = format!("item{}", random.u32(..));
        format!("({}){}", expand(random, &choice.replace("item", &item), depth), &word[1..])
    };
    pattern.split_inclusive(|letter: char| !letter.is_alphanumeric()).map(part).collect()
}

fn script(random: &mut Rng) -> String {
    let mut members = String::new();
    for number in 0..60 {
        let statements = [(); 2].map(|()| {
            let pattern = STATEMENTS[random.usize(..STATEMENTS.len())];
            expand(random, pattern, 3)
        });
        let body = format!("{STATE}\n{}\nprint([{}])", statements.join("\n"), VARIABLES.join(", "));
        // As a function's code, and as steps.
        members +=
            &format!("fn try{number}() {{ {body} }}\ngoal do {{ try{number}() }}\ngoal do {{ {body} }}\n");
    }
    format!("{PRELUDE}\nagent Ann {{ var own = 3; var x = 11\n{members} }}")
}

#[test]
fn random_code_comes_to_the_same_in_both_modes() {
    let (mut results, mut errors) = (0, 0);
    for seed in 0..24 {
        let linked = link(&script(&mut Rng::with_seed(seed)));
        let [optimised, reference] = [false, true].map(|reference_mode| {
            let mut options = Options::default();
            (options.reference_mode, options.survive_errors) = (reference_mode, true);
            let mut story = Story::new(linked.clone(), options, &mut NoHost);
            story.tick(&mut NoHost);
            let lines = story.take_records().into_iter().filter_map(|record| match record.event {
                TraceEvent::Print { text, .. } => {
                    Some(format!("{text} {:?}", text.lines().map(Line::id).collect::<Vec<_>>()))
                }
                _ => None,
            });
            (lines.collect::<Vec<_>>(), story.take_errors())
        });
        assert_eq!(optimised, reference, "seed {seed}");
        (results, errors) = (results + optimised.0.len(), errors + optimised.1.len());
    }

    assert!(results > 1000 && errors > 1000, "{results} results and {errors} errors");
}

/// The message of the error that stops a script, which is the same in both modes.
fn error_of(script: &str, limits: Limits) -> String {
    let [optimised, reference] = [false, true].map(|reference_mode| {
        let mut options = Options::default();
        (options.reference_mode, options.survive_errors, options.limits) = (reference_mode, true, limits);
        let mut story = Story::new(link(script), options, &mut NoHost);
        story.tick(&mut NoHost);
        format!("{:?} {:?}", story.take_errors(), story.ending())
    });
    assert_eq!(optimised, reference);
    optimised
}

#[test]
fn a_lambda_that_is_given_itself_stops_at_the_limit_on_depth() {
    let script = "fn spin(again) = again(again) + 1\nagent Ann { goal do { print(spin(|it| it(it))) } }";
    assert!(error_of(script, Limits::default()).contains("call_depth"));
}

#[test]
fn a_short_text_keeps_to_a_small_limit_on_size() {
    let script = "fn doubled(it) = \"{it}{it}\"\nagent Ann { goal do { let it = doubled(doubled(\"sixteen letters.\")) } }";
    let mut limits = Limits::default();
    limits.value_size = 3;
    assert!(error_of(script, limits).contains("value_size"));
}

#[test]
fn a_condition_cannot_change_a_number() {
    for change in ["total += 1", "counts[0] += 1", "rows[0][0] += 1", "post.x += 1"] {
        let script = format!(
            "thing Post {{ var x = 0 }}
            var total = 0
            var counts = [0]
            var rows = [[0]]
            var tests = [|post| true]
            fn count(post) {{ {change}; return true }}
            agent Ann {{
              production check() when tests[0](Post) {{ }}
              goal do {{ count(Post); tests = [count]; check() }}
            }}"
        );
        assert!(error_of(&script, Limits::default()).contains("cannot change"), "{change}");
    }
}

#[test]
fn changing_a_number_wakes_whoever_watches_it() {
    let script = "
        record Spot(x, y)
        thing Post { var spot = Spot(0, 0); var x = 0 }
        var posts = [Post]
        var pushes = 0
        agent Ann {
          goal do { wait until Post.spot.x == 3; print(\"at {now()}\") }
          goal do { wait until Post.x == 4; print(\"at {now()}\") }
          goal do { wait until pushes == 2; print(\"at {now()}\") }
          fn push(post) { posts[0].spot.x += 1; post.x += 1; pushes += 1 }
          goal loop { wait 1; push(Post) }
        }";
    for way in WAYS {
        assert_eq!(words(play(&mut start(script, way), way, 6, &mut NoHost)), ["at 3", "at 4", "at 5"]);
    }
}

#[test]
fn a_stack_or_a_queue_changes_for_its_own_variable_alone_and_wakes_whoever_watches_it() {
    let script = "
        var all = []
        fn drain(list) {
          let taken = []
          while len(list) > 0 { taken += [last(list)]; list = slice(list, 0, len(list) - 1) }
          return taken
        }
        agent Ann {
          var queue = []
          goal do { wait until len(queue) == 1; print(\"one left at {now()}\") }
          goal do {
            for n in 0..3 { all = insert_at(all, 0, n) }
            let before = all
            all = remove_at(all, 1)
            print([before, all, drain(before), before])
            queue = [1, 2, 3]
            loop { wait 1; queue = slice(queue, 1) }
          }
        }";
    for way in WAYS {
        assert_eq!(
            words(play(&mut start(script, way), way, 6, &mut NoHost)),
            ["[[2, 1, 0], [2, 0], [0, 1, 2], [2, 1, 0]]", "one left at 3"]
        );
    }
}

#[test]
fn inserting_stops_at_the_limit_on_size() {
    let mut limits = Limits::default();
    limits.value_size = 50;
    let script = "agent Ann { goal do { let xs = []; for n in 0..60 { xs = insert_at(xs, 0, n) } } }";
    assert!(error_of(script, limits).contains("value_size"));
}

#[test]
fn a_list_is_read_before_its_index_is_worked_out() {
    let script = "
        const FIRST = LATER[say(\"index\")]
        const LATER = [say(\"list\")]
        const FIXED = [7, 8]
        var changing = [1, 2]
        fn say(word) { print(word); return 0 }
        fn swap() { changing = [5, 6]; return 1 }
        agent Ann { goal do { changing = [1, 2]; print([changing[swap()], FIXED[swap()]]) } }";
    for way in &WAYS[..2] {
        assert_eq!(words(play(&mut start(script, *way), *way, 1, &mut NoHost)), ["list", "index", "[2, 8]"]);
    }
}
