//! The prompt, fed from a pipe or a file.

use crate::support::Folder;

pub const PARROT: &str = r#"
fn help_text() = "Say anything."
agent Parrot {
  goal do {
    loop {
      let line = input("> ")
      if line == "bye" { end_story("left") }
      print("{now()}: {line}!")
      wait 1
    }
  }
}"#;

#[test]
fn commands_are_echoed_so_that_the_output_is_a_transcript() {
    let run = Folder::with_story(PARROT).hap_with_input("run main.hap", "hello\n{1 + 1}\n").exits(0);
    assert_eq!(run.out, "> hello\n1: hello!\n> {1 + 1}\n2: {1 + 1}!\n");
    assert_eq!(run.ending(), "ended at tick 3: end of input");
}

#[test]
fn input_plays_the_same_however_it_was_saved() {
    let folder = Folder::with_story(PARROT);
    let clean = folder.hap_with_input("run main.hap", "it's \"me\"\nbye\n").exits(0);
    assert_eq!(clean.ending(), "ended at tick 2: left");
    for input in ["\u{feff}it’s “me”  \r\n\r\n \t\r\nbye", "\n\nit's\u{a0}\"me\"\rb\u{7}ye\r"] {
        assert_eq!(folder.hap_with_input("run main.hap", input), clean);
        folder.write("input.txt", input);
        assert_eq!(folder.hap("run main.hap --input input.txt"), clean);
    }
}

#[test]
fn help_and_quit_never_reach_the_story() {
    let run =
        Folder::with_story(PARROT).hap_with_input("run main.hap", "HELP\nhelp me\nquit\nmore\n").exits(0);
    assert!(run.out.starts_with("> HELP\nSay anything.\n"), "{}", run.out);
    assert!(run.out.ends_with("> help me\n1: help me!\n> quit\n"), "{}", run.out);
    assert_eq!(run.ending(), "ended at tick 2: end of input");
}

#[test]
fn a_command_may_name_the_game() {
    let input = "Save game\nsave the cat\nrestore my game\nhello\nquit the game\nmore\n";
    let run = Folder::with_story(PARROT).hap_with_input("run main.hap", input).exits(0);
    assert!(run.out.contains("> save the cat\n1: save the cat!\n"), "{}", run.out);
    assert!(run.out.ends_with("> hello\n1: hello!\n> quit the game\n"), "{}", run.out);
}

#[test]
fn a_stored_file_is_not_checked_as_a_script() {
    let folder = Folder::with_story(PARROT);
    folder.hap("run main.hap --save day.hapsave").exits(0);
    folder.hap("check day.hapsave").exits(2).says("is a save, and not a script");
}

#[test]
fn input_that_cannot_be_read_says_why() {
    let folder = Folder::with_story(PARROT);
    folder.hap("run main.hap --input absent.txt").exits(2).says("`absent.txt` cannot be read");
    folder.write("input.txt", b"caf\xe9\n");
    folder.hap("run main.hap --input input.txt").exits(2).says("not UTF-8");
    folder.hap_with_input("run main.hap", b"caf\xe9\n").exits(2).says("not UTF-8");
}
