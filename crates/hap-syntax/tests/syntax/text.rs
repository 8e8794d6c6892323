use crate::tree::check;

#[test]
fn escapes() {
    check(r#""a\n\t\"\\\{b\} // c""#, "'<a\n\t\"\\{b} // c>'");
    check(r#""""#, "''");
}

#[test]
fn holes_nest() {
    check(r#""a{b}{f("c{m["}"]}")} d""#, "'<a>bf('<c>m['<}>']')< d>'");
}

#[test]
fn a_block_drops_its_common_indentation_and_bare_quote_lines() {
    check("\"\"\"\n    a  \n\n      \"b\"\n  \"\"\"", "'<a\n\n  \"b\">'");
    check("\"\"\"a\n    b\n    c\"\"\"", "'<a\nb\nc>'");
    check("\"\"\"\n\n  a\n\n\"\"\"", "'<\na\n>'");
    check("\"\"\"say \"a\"\"\"\"", "'<say \"a\">'");
    check("\"\"\"\n\"\"\"", "''");
}

#[test]
fn a_hole_counts_as_something_on_its_line() {
    check("\"\"\"\n  {a} {b}\n    c {d +\ne}\n  \"\"\"", "'a< >b<\n  c >(d + e)'");
}

#[test]
fn escapes_are_not_indentation() {
    check("\"\"\"\n  \\ta\\n  b\n  \"\"\"", "'<\ta\n  b>'");
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let parse = |text: &str| hap_syntax::parse(text, hap_syntax::DEFAULT_MAX_NESTING);
    let text = "/// One.\nconst A = 1 // first\nconst B = \"\"\"\n  a\n  b\n  \"\"\"\n";
    assert_eq!(parse(text).file.decls.len(), 2);
    assert_eq!(parse(&text.replace('\n', "\r")).file, parse(text).file);
}
