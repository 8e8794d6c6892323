//! The guards as a hand-written state machine on a timer wheel: the limit.

use super::{Counts, Crowd, FLEE_TICKS};

/// Longer than any act.
const WHEEL: usize = 32;

pub struct ByHand {
    guards: Vec<Guard>,
    wheel: [Vec<u32>; WHEEL],
    /// Those whose threat has changed, or who have not begun.
    stirred: Vec<u32>,
    act_ticks: u32,
}

#[derive(Clone, Default)]
struct Guard {
    alarms: [u8; 8],
    doing: Doing,
    act_ends: u32,
    counts: [u32; 3],
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Doing {
    #[default]
    Starting,
    /// The first walk, the second, or the rest.
    Patrolling(u8),
    Fleeing,
    AwaitingCalm,
}

impl ByHand {
    fn update(&mut self, index: u32, now: u32) {
        let guard = &mut self.guards[index as usize];
        let (is_calm, is_due) = (guard.alarms == [0; 8], guard.act_ends == now);
        guard.doing = match guard.doing {
            Doing::Starting | Doing::Patrolling(_) if !is_calm => Doing::Fleeing,
            Doing::Patrolling(act) if is_due => {
                guard.counts[if act == 2 { 2 } else { 0 }] += 1;
                Doing::Patrolling((act + 1) % 3)
            }
            Doing::Fleeing if is_due => {
                guard.counts[1] += 1;
                if is_calm { Doing::Patrolling(0) } else { Doing::AwaitingCalm }
            }
            Doing::Starting | Doing::AwaitingCalm if is_calm => Doing::Patrolling(0),
            _ => return,
        };
        if guard.doing != Doing::AwaitingCalm {
            guard.act_ends = now + if guard.doing == Doing::Fleeing { FLEE_TICKS } else { self.act_ticks };
            self.wheel[guard.act_ends as usize % WHEEL].push(index);
        }
    }
}

impl Crowd for ByHand {
    fn new(guards: usize, act_ticks: u32) -> Self {
        Self {
            guards: vec![Guard::default(); guards],
            wheel: Default::default(),
            stirred: (0..guards as u32).collect(),
            act_ticks,
        }
    }

    fn set_threat(&mut self, guard: usize, level: u8) {
        self.guards[guard].alarms[0] = level;
        self.stirred.push(guard as u32);
    }

    fn tick(&mut self, now: u32) {
        let mut due = std::mem::take(&mut self.wheel[now as usize % WHEEL]);
        due.append(&mut self.stirred);
        due.drain(..).for_each(|guard| self.update(guard, now));
        self.wheel[now as usize % WHEEL] = due;
    }

    fn counts(&mut self) -> Vec<Counts> {
        self.guards.iter().map(|guard| guard.counts.map(u64::from)).collect()
    }
}
