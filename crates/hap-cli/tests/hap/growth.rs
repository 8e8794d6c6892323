//! Turns with thousands of goals, under a limit on work that they would pass if each goal looked at all the others.

use crate::support::Folder;

fn play(script: &str) -> String {
    Folder::with_story(script).hap("run main.hap --limit work=300000 --ticks 3").exits(0).out
}

#[test]
fn a_goal_that_changes_no_suspension_decides_no_conflicts() {
    let script = r#"
        conflict serve, sweep
        agent Inn {
          goal sweep() with priority: -1
          goal do { wait 1; for guest in 0..2000 { spawn serve(guest) } }
          production serve(guest) { wait 1 }
          production sweep() { wait 1; print("sweeping again at {now()}") }
        }"#;
    assert_eq!(play(script), "sweeping again at 3\n");
}

#[test]
fn an_act_that_displaces_another_wakes_none_that_wait() {
    let script = "
        act bid(amount) { print(amount) }
        agent Auction { goal for amount in 0..2000 { spawn bid(amount) with priority: amount } }";
    assert_eq!(play(script), "1999\n1998\n1997\n");
}
