//! `hap fmt`.

use crate::support::{Folder, hap, root};

const UNTIDY: &str = "agent Ann{goal print( 1 )} // hello\n";
const TIDY: &str = "agent Ann { goal print(1) } // hello\n";

#[test]
fn the_libraries_and_the_examples_are_formatted() {
    hap(root(), &["fmt", "--check", "stdlib", "examples"], "").exits(0);
}

#[test]
fn a_folder_is_checked_and_then_formatted_in_place() {
    let folder = Folder::with_story(TIDY);
    folder.write("cast/ann.hap", UNTIDY);
    folder.write("notes.txt", UNTIDY);
    folder.hap("fmt --check").exits(1).says("ann.hap").says("1 of 2 files would change");
    assert_eq!(folder.read("cast/ann.hap"), UNTIDY);
    folder.hap("fmt").exits(0).says("1 of 2 files changed");
    assert_eq!((folder.read("cast/ann.hap"), folder.read("notes.txt")), (TIDY.into(), UNTIDY.into()));
    folder.hap("fmt --check").exits(0);
}

#[test]
fn a_broken_file_is_left_alone_and_the_rest_are_done() {
    let broken = "use \"gone.hap\"\nagent Bob{ goal greet( }";
    let folder = Folder::with_story(UNTIDY);
    folder.write("broken.hap", broken);
    let run = folder.hap("fmt").exits(1).says("broken.hap:2:").says("never closed");
    assert!(!run.err.contains("cannot read"), "{}", run.err);
    assert_eq!((folder.read("broken.hap"), folder.read("main.hap")), (broken.into(), TIDY.into()));

    folder.write("latin.hap", b"// caf\xe9");
    folder.hap("fmt latin.hap").exits(2).says("UTF-8");
    folder.hap("fmt gone.hap").exits(2).says("no such file");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let tidy = format!("{TIDY}const A = 1\n");
    for line_end in ["\r\n", "\r"] {
        let folder = Folder::with_story(format!("\u{feff}{}", tidy.replace('\n', line_end)));
        folder.hap("fmt --check").exits(0);
        folder.hap("fmt").exits(0);
        assert_eq!(folder.read("main.hap"), tidy);
    }
}

#[test]
fn standard_input_is_formatted_to_standard_output() {
    assert_eq!(Folder::new().hap_with_input("fmt -", UNTIDY).exits(0).out, TIDY);
    assert_eq!(Folder::new().hap_with_input("fmt -", "agent (").exits(1).out, "");
}
