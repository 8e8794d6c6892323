//! Plain arithmetic and calls.

use crate::measure::{compile, play, race, timed_lua};

const FIB_CALLS: u64 = 7_049_155;
const ROUNDS: u64 = 10_000_000;

pub fn report() {
    let total = (0..ROUNDS).fold(0, |total, round| (total + round * 3 + 1) % 1_000_003).to_string();
    let tasks = [
        ("fib(32): per call", "fib(32)", FIB_CALLS, "2178309"),
        ("a loop: per round", "mix(10000000)", ROUNDS, &total),
    ];
    for (title, call, units, expected) in tasks {
        let program = compile(
            &format!("{}\nagent Clerk {{ goal print({call}) }}", include_str!("../workloads/compute.hap")),
            &[],
        );
        let in_lua = |interpreter| timed_lua(interpreter, "compute.lua", &[&call[..3]]);
        race(
            &format!("compute, {title}"),
            units,
            expected,
            &[
                ("Hap", &|| play(&program)),
                ("Lua 5.4", &|| in_lua("lua5.4")),
                ("LuaJIT", &|| in_lua("luajit")),
            ],
        );
    }
}
