use super::*;
use hap_runtime::value::Piece;

/// A text with each line as `<id hole=..>`, and each rewording as `Case(..)`.
fn outline(text: &Text) -> String {
    let piece = |piece| match piece {
        Piece::Plain(words) => words.to_owned(),
        Piece::Line(line, _) => {
            let holes = line.holes().map(|(name, text)| format!(" {name}={}", outline(text)));
            format!("<{}{}>", line.id(), holes.collect::<String>())
        }
        Piece::Reworded(original, case, _) => format!("{case:?}({})", outline(original)),
    };
    text.pieces().map(piece).collect()
}

#[track_caller]
fn check(script: &str, expected: &[&str]) {
    for way in WAYS {
        let printed = play(&mut start(script, way), way, 4, &mut NoHost);
        assert_eq!(printed.iter().map(|text| outline(text)).collect::<Vec<_>>(), expected, "{way:?}");
    }
}

#[test]
fn a_line_is_remembered_through_values_events_and_saves() {
    let script = r#"
        record Offer(words)
        event Said(offer)
        agent Smith {
          var name = "the smith" #smith
          var kept = nil
          goal do {
            let n = 3
            let ware = "nails" #nails
            kept = ["key": [Offer("{n} crowns for {ware}." #price)]]
            wait 1
            emit Said(kept["key"][0])
          }
          demon echo on Said(offer) { wait 1; print("{self}: " + offer.words + "!"); print([offer]) }
        }"#;
    check(script, &["<smith>: <price n=3 ware=<nails>>!", "[Offer(<price n=3 ware=<nails>>)]"]);
}

#[test]
fn equal_keys_of_different_maps_each_keep_their_own_line() {
    let script = r#"
        fn key_of(text) { let map = [:]; map[text] = 1; return keys(map)[0] }
        agent A {
          goal do {
            let first = "Yes." #first
            let second = "Yes." #second
            print(map([first, "Yes" + ".", second, "Yes."], key_of))
          }
        }"#;
    check(script, &["[<first>, Yes., <second>, Yes.]"]);
}

#[test]
fn the_functions_of_texts_keep_the_lines_that_they_leave_whole() {
    let script = r#"
        const YES = "Oui, é." #yes
        const NO = "No." #no
        agent A {
          goal do {
            let both = join([YES, 7, NO], " and " #also)
            let cases = [upper(YES), lower(NO), trim(" " + NO), trim(NO)]
            wait 1
            print(both)
            print(replace(both, "7", NO))
            print(replace(both, "Oui", "Ja"))
            print(split("{YES}|{NO}", "|"))
            print([slice(both, 0, 8), slice(NO, 1)])
            print(cases)
          }
        }"#;
    check(
        script,
        &[
            "<yes><also>7<also><no>",
            "<yes><also><no><also><no>",
            "Ja, é.<also>7<also><no>",
            "[<yes>, <no>]",
            "[<yes> , o.]",
            "[Upper(<yes>), Lower(<no>), Same( <no>), <no>]",
        ],
    );
}

#[test]
fn a_printed_line_has_its_speaker_and_its_tags_untraced() {
    let mut story = start("agent Hilde { goal print(upper(\"Out!\" #out #gruff #loud)) }", Way::Plainly);
    story.tick(&mut NoHost);
    let TraceEvent::Print { text, speaker } = story.take_records().remove(0).event else { panic!() };
    assert_eq!((text.as_str(), speaker), ("OUT!", story.entity_named("Hilde")));
    let lines: Vec<_> = text.lines().map(|line| (line.id(), line.tags().join(" "))).collect();
    assert_eq!(lines, [("out", "gruff loud".into())]);
}

#[test]
fn a_line_in_a_save_outlasts_its_rewording_and_its_removal() {
    let script = |line: &str| {
        format!(
            "agent A {{\n var n = 2\n var kept = nil\n goal do {{ kept = {line}; wait 1; print(kept) }} }}"
        )
    };
    let mut story = start(&script("\"{n} left.\" #left"), Way::Plainly);
    story.tick(&mut NoHost);
    for edit in ["\"Only {n} of {self}.\" #left", "\"{n} left.\""] {
        let printed = play(&mut load(&story, link(&script(edit))), Way::Plainly, 1, &mut NoHost);
        assert_eq!((printed[0].as_str(), outline(&printed[0])), ("2 left.", "<left n=2>".into()));
    }
}

#[test]
fn what_a_text_remembers_is_bounded_and_its_words_are_never_lost() {
    let script = r#"
        agent A {
          goal do {
            let nested = ""
            let doubled = ""
            let journal = ""
            atomic {
              for _ in 0..1000 { nested = "({nested})" #nest }
              for _ in 0..200 { doubled = "{doubled}{doubled}" #twice }
              for _ in 0..2000 { journal += "Rain. " #rain }
            }
            wait 1
            print(nested); print(doubled); print(journal)
          }
        }"#;
    let printed = play(&mut start(script, Way::Plainly), Way::ReloadedEachTick, 2, &mut NoHost);
    assert_eq!(printed[0].as_str(), "(".repeat(1000) + &")".repeat(1000));
    assert!((1..=64).contains(&outline(&printed[0]).matches("<nest").count()));
    assert!((1..1 << 20).contains(&outline(&printed[1]).matches("<twice").count()));
    assert_eq!(outline(&printed[2]), "<rain>".repeat(2000));
}
