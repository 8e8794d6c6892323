//! The saves and compiled programs that releases have written, which must still play the same.

use crate::support::{hap, root};

#[test]
fn what_release_0_1_wrote_still_plays() {
    let folder = root().join("tests/releases/0.1");
    let test = std::fs::read_to_string(folder.join("inn.haptest")).unwrap();
    let transcript = &test[test.find("> ale").unwrap()..test.find("--- ended").unwrap()];

    let compiled = hap(&folder, &["run", "inn.hapc", "--seed", "1"], "ale\ncider\n").exits(0);
    assert_eq!(compiled.out, transcript);
    for story in ["inn.hap", "inn.hapc"] {
        let loaded = hap(&folder, &["run", story, "--load", "inn.hapsave"], "cider\n").exits(0);
        assert_eq!(loaded.out, transcript[transcript.find("> cider").unwrap()..]);
        assert_eq!(loaded.err, "ended at tick 12: closed\n");
    }
}
