//! `hap doc` and `hap completions`.

use crate::support::{Folder, root};
use std::collections::BTreeMap;
use std::path::Path;

#[test]
fn the_reference_in_the_manual_is_current() {
    let pages = |folder: &Path| -> BTreeMap<_, _> {
        let page = |entry: std::fs::DirEntry| {
            (entry.file_name(), std::fs::read_to_string(entry.path()).unwrap().replace("\r\n", "\n"))
        };
        folder.read_dir().unwrap().map(Result::unwrap).map(page).collect()
    };
    let folder = Folder::new();
    folder.hap("doc --all .").exits(0);
    let (current, kept) = (pages(folder.path()), pages(&root().join("docs/reference")));
    let stale = current.keys().chain(kept.keys()).find(|name| current.get(*name) != kept.get(*name));
    assert_eq!(stale, None, "run `cargo run -p hap-cli -- doc --all docs/reference`");
}

#[test]
fn a_script_is_gathered_with_its_parts() {
    let folder = Folder::with_story(
        "/// A play.\n\nuse em\nuse \"cast.hap\"\n/// A `mark`.\nconst MARK = \"`\"\nconst _HIDDEN = 1",
    );
    folder.write(
        "cast.hap",
        "/// She waves.\nagent Ann {\n  var _secret = 1\n  /// Says hello.\n  ///\n  /// Twice.\n  \
         production greet(who) when who != nil { }\n  production greet(who) { }\n}",
    );
    let expected = "# `main.hap`\n\nA play.\n\n- `` const MARK = \"`\" ``<br>\n  A `mark`.\n\n## `cast.hap`\n\n\
        ### `agent Ann`\n\nShe waves.\n\n- `production greet(who)`<br>\n  Says hello.\n\n  Twice.\n";
    assert_eq!(folder.hap("doc main.hap").exits(0).out, expected);
}

#[test]
fn a_name_is_looked_up_in_every_library() {
    let page = |name| Folder::new().hap(&format!("doc {name}")).exits(0).out;
    assert!(page("let_fade").starts_with("# `em`\n\n- `fn let_fade(cause)`<br>\n  Lets go of"));
    assert!(page("frustrated").contains("`generator frustrated on "));
    assert_eq!(page("sqrt"), "# Built in\n\n- `sqrt(number)`<br>\n  The square root.\n");
}

#[test]
fn what_has_no_reference_is_refused() {
    let folder = Folder::with_story("agent (");
    folder.hap("doc emm").exits(2).says("built-ins, ").says("em, ");
    folder.hap("doc gone.hap").exits(2).says("no such file");
    folder.hap("doc main.hap").exits(1).says("main.hap:1:");
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_flags() {
    let script = Folder::new().hap("completions bash").exits(0).out;
    let complete = |words: &str, index: usize| {
        let ask = format!(
            "COMP_WORDS=({words}); COMP_CWORD={index}; _hap hap ${{COMP_WORDS[{index}]}} ${{COMP_WORDS[{index}-1]}}; echo $COMPREPLY"
        );
        let output = std::process::Command::new("bash").args(["-c", &format!("{script}\n{ask}")]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_eq!(complete("hap expl", 1), "explore\n");
    assert_eq!(complete("hap fmt --ch", 2), "--check\n");
}
