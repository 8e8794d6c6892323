//! Guards walk, walk and rest while eight fields are calm. The host raises and clears their threats.

mod by_hand;
mod in_bonsai;
mod in_hap;

pub use by_hand::ByHand;
pub use in_bonsai::InBonsai;
pub use in_hap::InHap;

use crate::measure::{Run, race, timed, timed_lua};

pub const GUARDS: usize = 10_000;
pub const TICKS: u32 = 1200;
const FLEE_TICKS: u32 = 2;
const THREAT_TICKS: usize = 3;

#[derive(Clone, Copy)]
pub struct Setting {
    pub act_ticks: u32,
    /// Each guard is threatened once in this many ticks.
    pub period: usize,
}

pub const BUSY: Setting = Setting { act_ticks: 1, period: 20 };
const CALM: Setting = Setting { act_ticks: 30, period: 600 };

/// Steps, flees and rests.
type Counts = [u64; 3];

pub trait Crowd {
    fn new(guards: usize, act_ticks: u32) -> Self;
    fn set_threat(&mut self, guard: usize, level: u8);
    fn tick(&mut self, now: u32);
    fn counts(&mut self) -> Vec<Counts>;
}

pub fn drive(crowd: &mut impl Crowd, guards: usize, ticks: u32, period: usize) {
    for now in 0..ticks {
        for (phase, level) in [(0, 1), (THREAT_TICKS, 0)] {
            let first = (phase + period - now as usize % period) % period;
            (first..guards).step_by(period).for_each(|guard| crowd.set_threat(guard, level));
        }
        crowd.tick(now);
    }
}

pub fn run<C: Crowd>(guards: usize, ticks: u32, setting: Setting) -> Run {
    let mut crowd = C::new(guards, setting.act_ticks);
    timed(|| {
        drive(&mut crowd, guards, ticks, setting.period);
        let counts = crowd.counts();
        [0, 1, 2].map(|kind| counts.iter().map(|guard| guard[kind]).sum::<u64>().to_string()).join(" ")
    })
}

pub fn report() {
    for (name, setting, expected) in
        [("busy", BUSY, "6598000 599000 2995500"), ("calm", CALM, "262132 19966 116600")]
    {
        let numbers = [GUARDS, TICKS as usize, setting.act_ticks as usize, setting.period]
            .map(|number| number.to_string());
        let [guards, ticks, act_ticks, period] = numbers.each_ref().map(String::as_str);
        let in_lua =
            |interpreter| timed_lua(interpreter, "patrol.lua", &[guards, ticks, act_ticks, period, "time"]);
        race(
            &format!("patrol, {name}: per agent-tick"),
            GUARDS as u64 * u64::from(TICKS),
            expected,
            &[
                ("Hap", &|| run::<InHap>(GUARDS, TICKS, setting)),
                ("bonsai-bt", &|| run::<InBonsai>(GUARDS, TICKS, setting)),
                ("Lua 5.4", &|| in_lua("lua5.4")),
                ("LuaJIT", &|| in_lua("luajit")),
                ("Rust state machine", &|| run::<ByHand>(GUARDS, TICKS, setting)),
            ],
        );
    }
}
