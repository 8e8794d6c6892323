//! How errors are drawn, and what bad files get.

use crate::support::Folder;

fn error_of(script: &str) -> String {
    Folder::with_story(script).hap("run main.hap").exits(1).err
}

#[test]
fn a_compile_error_shows_place_cause_and_cure() {
    insta::assert_snapshot!(error_of(
        "agent Zoë {\n  var café = 1; goal print(\"é{cafe}\")\n  var café = 2\n}"
    ));
}

#[test]
fn a_run_time_error_adds_tick_agent_and_goals() {
    insta::assert_snapshot!(error_of(
        "fn each(cakes, guests) = cakes / guests\n\
         agent Baker {\n  goal host()\n  production host() { wait 2; share(0) }\n  \
         production share(guests) { print(each(12, guests)) }\n}"
    ));
}

#[test]
fn an_error_inside_a_library_points_first_at_the_story() {
    let error = error_of("use reflect\nagent A {\n  goal succeed_goal(5)\n}");
    let (own, library) = (error.find("main.hap:3:8").unwrap(), error.find("stdlib/reflect.hap:").unwrap());
    assert!(own < library, "{error}");
}

#[test]
fn an_error_in_a_starting_value_is_reported_even_with_no_ticks() {
    let folder = Folder::with_story("var xs = []\nvar first = xs[0]\nagent A { }");
    folder.hap("run main.hap --ticks 0").exits(1).says("main.hap:2:").says("starting values");
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let folder = Folder::with_story(b"agent A {\n  goal print(\"caf\xe9\")\n}");
    folder.hap("run main.hap").exits(2).says("line 2 is not UTF-8");
    folder.hap("check absent.hap").exits(2).says("no such file");
    folder.hap("run .").exits(2);

    folder.write("user.hap", "use \"main.hap\"");
    folder.hap("run user.hap").exits(1).says("user.hap:1:").says("not UTF-8");
    folder.write("empty.hap", "");
    folder.hap("run empty.hap").exits(1).says("empty.hap:1:1").says("is empty");
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_message() {
    for script in
        ["agent A { goal print(x) }\n", "agent A {\n  goal print(\n", "agent A {\n  goal print([][0])\n}\n"]
    {
        assert_eq!(error_of(&format!("\u{feff}{}", script.replace('\n', "\r\n"))), error_of(script));
    }
}

#[test]
fn a_huge_line_gives_a_short_message_with_its_true_column() {
    let error =
        error_of(&format!("agent A {{ goal print({}nope{}) }}", " ".repeat(50_000), " ".repeat(50_000)));
    assert!(error.contains("main.hap:1:50022") && error.len() < 2000, "{error}");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let story = "agent A { goal do { print(\"\u{1b}[2J\u{9b}\"); end_story(\"\u{1b}[0m\") } }";
    for script in [story, "agent A { goal error(\"\u{1b}[2J\") } // \u{7}", "agent \u{1b}[2J { }"] {
        for flags in ["", "--trace", "--format jsonl"] {
            let run = Folder::with_story(script).hap(&format!("run main.hap {flags}"));
            let shown = run.out + &run.err;
            assert!(
                shown.contains("[2J") && !shown.contains(|c: char| c.is_control() && c != '\n'),
                "{shown:?}"
            );
        }
    }
}
