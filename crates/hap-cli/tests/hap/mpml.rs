//! MPML scripts, from their text to what they print.

use crate::support::{Folder, Run, hap};

const FUNCTIONS: &str = r#"
use scream
var calls = 0
fn echo(value) = value
fn pair(a, b) = "{a}|{b}"
fn count() { calls += 1; return calls }
fn speak() = "the story's own"
fn is_late() = now() >= 6
fn _hidden() = 1
act wave() { print("wave") }
"#;

fn play_bytes(script: &str, input: &str) -> Run {
    let folder = Folder::new();
    folder.write("minds.hap", FUNCTIONS);
    folder.write("play.mpml", script);
    hap(folder.path(), &["run", "play.mpml"], input)
}

/// The tags stand from line 3 on.
fn script(tags: &str) -> String {
    format!("<mpml use=\"minds.hap\">\n<scene id=\"s\" agents=\"Ann, Bob\">\n{tags}\n</scene>\n</mpml>\n")
}

fn play(tags: &str) -> Run {
    play_bytes(&script(tags), "")
}

#[track_caller]
fn assert_prints(run: Run, lines: &[&str]) {
    assert_eq!(run.exits(0).out.lines().skip(1).collect::<Vec<_>>(), lines);
}

#[test]
fn an_emotion_covers_one_utterance_and_a_mood_only_its_contents() {
    let run = play(
        r#"<par>
             <mood assign="Ann:sadness">
               <emotion assign="Ann:gloat"/> <think agent="Ann">a</think>
               <speak agent="Ann">b</speak> <speak agent="Bob">c</speak> <speak agent="Ann">d</speak>
             </mood>
             <speak agent="Ann">e</speak>
           </par>
           <speak agent="Ann">f</speak>"#,
    );
    let lines = ["[Ann: sad]", "Ann: e", "[Ann: gloat]", "Ann thinks: a", "Ann (gloat): b", "Bob: c"];
    assert_prints(run, &[&lines[..], &["Ann (sadness): d", "Ann: f"]].concat());
}

#[test]
fn a_consult_calls_once_and_takes_the_first_match_or_none() {
    let run = play(
        r#"<consult target="[..].applet.count()">
             <test value="2"><act agent="Ann" act="wrong"/></test>
             <test value="1"><act agent="Ann" act="first"/></test>
             <test value="1"><act agent="Ann" act="second"/></test>
           </consult>
           <consult target="count()"><test value="1"><act agent="Ann" act="wrong"/></test></consult>
           <consult target="count()"/> <par/> <seq/>
           <speak agent="Ann"><txt target="count()"/> <txt target="pair('a, (b)', -1.5)"/>
             <txt target="speak()"/></speak>"#,
    );
    assert_prints(run, &["[Ann: first]", "Ann: 4 a, (b)|-1.5 the story's own"]);
}

#[test]
fn time_passes_in_pauses_and_waits() {
    assert_eq!(play(r#"<pause ticks="2000"/>"#).exits(0).ending(), "ended at tick 2002: end of script");
    assert_eq!(play(r#"<wait target="is_late()"/>"#).exits(0).ending(), "ended at tick 6: end of script");
    assert_eq!(play(r#"<wait target="echo(0)"/>"#).exits(0).ending(), "ended at tick 2: quiet");
}

#[test]
fn a_listen_takes_a_sentence_as_it_is_really_typed() {
    let tags = r#"<listen agent="Ann">
                    <test value="No"/>
                    <test value="Yes, I'm in."><act agent="Ann" act="nod"/></test>
                  </listen>"#;
    for input in ["yes i’m  in \r\n", "2", "what?\n\nYes, I'm in."] {
        assert!(play_bytes(&script(tags), input).exits(0).out.ends_with("[Ann: nod]\n"), "{input}");
    }
    assert!(play_bytes(&script(tags), "3\n").exits(0).ending().ends_with("end of input"));
}

#[test]
fn text_stays_text() {
    let run = play(
        r#"<speak agent="Ann">{count()} "); end_story("x") \n &lt;b&gt; <!-- c --> <![CDATA[<&>]]></speak>
           <speak agent="Ann"><txt target="echo('{count()}')"/></speak>"#,
    );
    assert_prints(run, &[r#"Ann: {count()} "); end_story("x") \n <b> <&>"#, "Ann: {count()}"]);
}

#[test]
fn a_byte_order_mark_a_doctype_and_crlf_change_nothing() {
    let clean = script("<speak agent=\"Ann\">Zoë,\n  again</speak>");
    let head = "\u{feff}<?xml version=\"1.0\"?>\n<!DOCTYPE mpml SYSTEM \"mpml.dtd\">\n";
    assert_eq!(
        play_bytes(&format!("{head}{clean}").replace('\n', "\r\n"), ""),
        play_bytes(&clean, "").exits(0)
    );
}

#[test]
fn no_entity_can_be_declared() {
    for entity in [r#"<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">"#, r#"<!ENTITY b SYSTEM "minds.hap">"#] {
        let text = format!("<!DOCTYPE mpml [\n{entity}]>{}", script(r#"<speak agent="Ann">&b;</speak>"#));
        play_bytes(&text, "").exits(1).says("play.mpml:2:1").says("cannot declare entities");
    }
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth: usize| {
        let (open, close) = (r#"<consult target="echo(1)"><test value="1">"#, "</test></consult>");
        play(&format!(
            "{}<seq><act agent='Ann' act='deep'/></seq>{}",
            open.repeat(depth),
            close.repeat(depth)
        ))
    };
    assert_prints(nested(98), &["[Ann: deep]"]);
    for depth in [99, 20_000] {
        nested(depth).exits(1).says("nested more than 200 deep");
    }
}

#[test]
fn a_target_can_call_only_a_function_of_the_story() {
    for name in
        ["print", "end_story", "input", "create", "react", "Holds", "wave", "calls", "_hidden", "MPML"]
    {
        let run = play(&format!(r#"<execute target="{name}('x')"/>"#)).exits(1).says("play.mpml:3:18");
        assert_eq!(
            run.says("is not a function of this story").err.matches("play.mpml:").count(),
            1,
            "{name}"
        );
    }
}

#[test]
fn a_mistake_is_shown_where_it_stands() {
    for (tags, column, words) in [
        (r#"<speek agent="Ann">Hi</speek>"#, 1, "did you mean `speak`?"),
        (r#"<speak agnet="Ann">Hi</speak>"#, 8, "did you mean `agent`?"),
        (r#"<speak agent="ann">Hi</speak>"#, 15, "`ann` is not in this scene"),
        (r#"<speak agent=“Ann”>Hi</speak>"#, 14, "curly quote"),
        (r#"<speak agent="Ann">Zoë & I</speak>"#, 24, "`&amp;`"),
        (r#"<speak agent="Ann">Hi</think>"#, 22, "`<speak>` is still open"),
        (r#"<speak agent="Ann"> </speak>"#, 1, "has no words"),
        ("<speak>Hi</speak>", 1, "has no `agent`"),
        ("  Hello", 3, "text cannot stand directly in `<scene>`"),
        (r#"<test value="1"/>"#, 1, "cannot stand here"),
        (r#"<emotion assign="Cy:joy"/>"#, 18, "`Cy` is not in this scene"),
        (r#"<emotion assign="joy"/>"#, 18, "a character and an emotion"),
        (r#"<move agent="Ann" x="inf" y="0"/>"#, 22, "`x` must be a number"),
        (r#"<move agent="Ann" spot="bar"/>"#, 25, "no spot `bar`"),
        (r#"<execute target="ecko(1)"/>"#, 18, "did you mean `echo`?"),
        (r#"<execute target="echo(count())"/>"#, 23, "an argument must be"),
        (r#"<execute target="echo(‘a’)"/>"#, 23, "curly quotes"),
        (r#"<execute target="calls = 1"/>"#, 18, "not a call"),
        (r#"<execute target="pair(1)"/>"#, 18, "`b`"),
        (r#"<wait target="count()"/>"#, 15, "`count`"),
    ] {
        play(tags).exits(1).says(&format!("play.mpml:3:{column}")).says(words);
    }
    play_bytes("", "").exits(1).says("this script is empty");
    play_bytes("<mpml>\n<seq>é\n", "").exits(1).says("play.mpml:2:6").says("still open");
    play_bytes("<mpml use='minds.hap, lost.hap'/>", "").exits(1).says("play.mpml:1:23");
}

#[test]
fn an_error_at_run_time_leads_back_to_the_tag() {
    let folder = Folder::new();
    folder.write("minds.hap", "fn share(people) = 1 / people");
    folder.write("play.mpml", script(r#"<execute target="share(0)"/>"#));
    folder.hap("run play.mpml").exits(1).says("minds.hap:1:").says("play.mpml:3:");
}

#[test]
fn a_story_can_stage_the_tags_in_its_own_way() {
    let folder = Folder::new();
    folder.write("minds.hap", r#"act mpml.speak(who, words, voice) { print("{upper(who)}. {words}") }"#);
    folder.write("play.mpml", script(r#"<speak agent="Ann">Hi</speak>"#));
    assert_prints(folder.hap("run play.mpml"), &["ANN. Hi"]);
}
