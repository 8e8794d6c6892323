use hap_syntax::{DEFAULT_MAX_NESTING, parse};

use crate::parse_valid;

/// What stands before and after the innermost part, at each level.
const NESTS: [(&str, &str); 13] = [
    ("(", ")"),
    ("[", "]"),
    ("f(", ")"),
    ("do { ", " }"),
    ("\"{", "}\""),
    ("-", ""),
    ("not ", ""),
    ("|a| ", ""),
    ("spawn ", ""),
    ("if a then ", " else b"),
    ("", "()"),
    ("", ".a"),
    ("", "[0]"),
];

fn nest((before, after): (&str, &str), depth: usize) -> String {
    format!("fn f() {{ {}x{} }}", before.repeat(depth), after.repeat(depth))
}

fn messages(text: &str, max_nesting: usize) -> Vec<String> {
    parse(text, max_nesting).errors.into_iter().map(|error| error.message).collect()
}

#[test]
fn the_limit_is_exact() {
    for kind in NESTS {
        // The function's own block is one level.
        assert_eq!(messages(&nest(kind, 9), 10), [""; 0], "{kind:?}");
        assert_eq!(
            messages(&nest(kind, 10), 10),
            ["this is nested too deeply: the limit is 10 levels"],
            "{kind:?}"
        );
    }
}

#[test]
fn a_very_deep_nest_is_one_error() {
    for kind in NESTS {
        assert_eq!(messages(&nest(kind, 100_000), DEFAULT_MAX_NESTING).len(), 1, "{kind:?}");
    }
    for opener in ["(", "[", "{", "\"{"] {
        assert_eq!(
            messages(&format!("const a = {}", opener.repeat(100_000)), 10).last().map(String::len),
            Some(49)
        );
    }
}

#[test]
fn runs_of_operators_and_of_else_if_are_flat() {
    parse_valid(&format!("const a = 1{}", " + 1".repeat(100_000)));
    parse_valid(&format!("const a = {}0", "if a then 1 else ".repeat(2_000)));
    parse_valid(&format!("fn f() {{ {}{{ }} }}", "if a { } else ".repeat(2_000)));
}

#[test]
fn a_file_that_is_no_script_stops_early() {
    for line in ["@ $\n", "fn 1\n", ")\n", "}\n"] {
        let messages = messages(&line.repeat(5_000), DEFAULT_MAX_NESTING);
        assert_eq!((messages.len(), messages[200].as_str()), (201, "stopped after 200 errors"), "{line}");
    }
}
