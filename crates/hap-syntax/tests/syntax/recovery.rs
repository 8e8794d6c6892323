use hap_syntax::ast::*;
use hap_syntax::{DEFAULT_MAX_NESTING, Token, lexemes};

use crate::{TOUR, parse, shape};

/// Parses `text`, and checks that each error points at real text.
fn error_count(text: &str) -> usize {
    let errors = parse(text).errors;
    for error in &errors {
        assert!(text.get(error.span.range()).is_some_and(|at| !at.is_empty()), "{error:?} in:\n{text}");
        assert!(error.help.is_some(), "{error:?} in:\n{text}");
    }
    errors.len()
}

#[test]
fn every_prefix_keeps_the_declarations_that_it_completes() {
    let whole = parse(TOUR).file.decls;
    for (end, _) in TOUR.char_indices() {
        error_count(&TOUR[..end]);
        let complete = whole.iter().take_while(|decl| decl.span.end as usize <= end).count();
        assert_eq!(parse(&TOUR[..end]).file.decls[..complete], whole[..complete], "cut at {end}");
    }
}

#[test]
fn one_missing_token_causes_no_cascade() {
    let mut cascades = Vec::new();
    // Without its opening quote, what a text says is read as code, with any number of mistakes in it.
    for lexeme in lexemes(TOUR, DEFAULT_MAX_NESTING).into_iter().filter(|it| it.token != Token::TextHead) {
        let mut text = TOUR.to_owned();
        text.replace_range(lexeme.span.range(), &" ".repeat(lexeme.span.range().len()));
        let most = if matches!(lexeme.token, Token::OpenBrace | Token::CloseBrace) { 1 } else { 2 };
        if error_count(&text) > most {
            let line = text[..lexeme.span.end as usize].lines().count();
            cascades.push(format!(
                "{} on line {line}: {:?}",
                lexeme.text(TOUR),
                parse(&text).errors.iter().map(|e| &e.message).collect::<Vec<_>>()
            ));
        }
    }
    assert!(cascades.is_empty(), "{cascades:#?}");
}

#[test]
fn one_brace_too_many_is_one_error_on_its_own_line_or_among_the_next_closers() {
    let lines: Vec<_> = TOUR.lines().collect();
    let mut misses = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        for indent in [indent, indent.saturating_sub(2)] {
            let before = format!("{}\n{}", lines[..=index].join("\n"), " ".repeat(indent));
            let text = format!("{before}}}\n{}", lines[index + 1..].join("\n"));
            if !lexemes(&text, DEFAULT_MAX_NESTING).iter().any(|it| it.span.start as usize == before.len()) {
                continue; // It fell inside a text of several lines.
            }
            let errors = parse(&text).errors;
            let is_near = |at: usize| {
                text[at.min(before.len())..at.max(before.len())]
                    .chars()
                    .all(|c| c == '}' || c.is_whitespace())
            };
            if !matches!(&errors[..], [error] if is_near(error.span.start as usize)) {
                misses.push(format!("after `{line}`, at indent {indent}: {errors:?}"));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn jumbled_pieces_never_panic() {
    let pieces: Vec<_> =
        "( ) [ ] { } \" \"\"\" \"{ }\" \\ \n \n\t , ; . = | || - a é 1 “ ' // /* \u{a0} \r if else then \
                          with when on fn goal do agent production demon wait for let super as extern"
            .split(' ')
            .collect();
    let mut state = 1u64;
    let mut draw = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for _ in 0..5_000 {
        let text: String =
            (0..draw(16)).flat_map(|_| [pieces[draw(pieces.len())], ["", " "][draw(2)]]).collect();
        error_count(&text);
        hap_syntax::parse(&text, draw(3));
    }
}

#[test]
fn a_half_written_file_keeps_its_outline() {
    let parsed = parse(
        "agent Ann is {\n  var mood =\n  production greet(who) when {\n    say(who.)\n    wave(\n    \
         let x = 1 +\n    wait 1\n  production leave() {",
    );
    assert_eq!(parsed.errors.len(), 9);
    let DeclKind::Entity(ann) = &parsed.file.decls[0].kind else { panic!() };
    let kinds: Vec<_> = ann.members.iter().map(|member| &member.kind).collect();
    let [DeclKind::Var(mood), DeclKind::Production(greet), DeclKind::Production(leave)] = kinds[..] else {
        panic!("{kinds:?}")
    };
    assert_eq!(
        [&mood.name, &greet.params[0].name, &leave.name.name].map(Name::as_str),
        ["mood", "who", "leave"]
    );
    assert_eq!(shape::block(&greet.body), "{say(Error); wave(); let x = Error; Ticks 1}");
}
