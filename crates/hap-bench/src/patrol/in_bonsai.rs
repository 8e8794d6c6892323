//! The guards as bonsai-bt trees, with one native node for the eight-field guard.

use super::{Counts, Crowd, FLEE_TICKS};
use bonsai_bt::Behavior::{Action, Select, Sequence, WaitForever, While};
use bonsai_bt::{BT, Event, RUNNING, Status, UpdateArgs};

pub struct InBonsai {
    trees: Vec<BT<Node, Guard>>,
    act_ticks: u32,
}

#[derive(Clone, Copy)]
enum Node {
    StayCalm,
    Walk,
    Flee,
    Rest,
    AwaitCalm,
}

#[derive(Default)]
struct Guard {
    alarms: [f64; 8],
    act_ends: Option<u32>,
    counts: Counts,
}

impl Crowd for InBonsai {
    fn new(guards: usize, act_ticks: u32) -> Self {
        let patrol = While(
            Box::new(Action(Node::StayCalm)),
            vec![Action(Node::Walk), Action(Node::Walk), Action(Node::Rest)],
        );
        let escape = Sequence(vec![Action(Node::Flee), Action(Node::AwaitCalm)]);
        let live = While(Box::new(WaitForever), vec![Select(vec![patrol, escape])]);
        Self { trees: (0..guards).map(|_| BT::new(live.clone(), Guard::default())).collect(), act_ticks }
    }

    fn set_threat(&mut self, guard: usize, level: u8) {
        self.trees[guard].blackboard_mut().alarms[0] = level.into();
    }

    fn tick(&mut self, now: u32) {
        let event: Event = UpdateArgs { dt: 1.0 }.into();
        for tree in &mut self.trees {
            tree.tick(&event, &mut |args, guard| {
                let (ticks, counter) = match args.action {
                    Node::StayCalm if guard.alarms.iter().all(|alarm| *alarm == 0.0) => return RUNNING,
                    Node::StayCalm => {
                        guard.act_ends = None;
                        return (Status::Failure, args.dt);
                    }
                    Node::AwaitCalm if guard.alarms[0] == 0.0 => return (Status::Success, args.dt),
                    Node::AwaitCalm => return RUNNING,
                    Node::Walk => (self.act_ticks, 0),
                    Node::Flee => (FLEE_TICKS, 1),
                    Node::Rest => (self.act_ticks, 2),
                };
                if *guard.act_ends.get_or_insert(now + ticks) > now {
                    return RUNNING;
                }
                guard.act_ends = None;
                guard.counts[counter] += 1;
                (Status::Success, args.dt)
            });
        }
    }

    fn counts(&mut self) -> Vec<Counts> {
        self.trees.iter().map(|tree| tree.blackboard().counts).collect()
    }
}
