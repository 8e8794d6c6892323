//! Removing what an edited script cannot go on with. As when anything is removed, its acts abort and its
//! `defer`s run, as far as the script still has them.

use super::Reader;
use super::forest::{Attachment, Forest};
use crate::host::ActTicket;
use crate::link::Reflected;
use crate::tree::{Letter, Origin, Site};
use crate::value::{Entity, List, Record, Shared, Value};
use crate::world::{Found, FrameId};
use hap_ir::{CodeId, StepKind};
use hap_save::catalogue::Declared;
use hap_save::format::{self, Activity, Phase, Stage};
use hap_save::matching::Counterpart;
use hap_save::{Loaded, get};

/// What is to be done once the load can no longer be refused.
#[derive(Default)]
pub(super) struct Cleanup {
    pub hosted: Vec<ActTicket>,
    aborts: Vec<(Entity, FrameId, CodeId)>,
    /// Outermost and earliest first.
    defers: Vec<(Entity, FrameId, CodeId)>,
    frames: Vec<FrameId>,
}

impl Reader<'_> {
    /// Drops what a thread was doing, and its stages from `first` on.
    pub(super) fn drop_stages(
        &mut self,
        forest: &mut Forest,
        number: u32,
        saved: &format::Thread,
        attachment: Option<Attachment>,
        first: usize,
    ) -> Loaded {
        let agent = forest.agent;
        self.abort(agent, &saved.activity)?;
        for (index, stage) in saved.stages.iter().enumerate().skip(first) {
            self.announce_removal(agent, stage)?;
            let Some(body) = self.symbols.declaration(agent.class, stage.body)? else { continue };
            let shared = match saved.origin {
                format::Origin::Branch(thread) | format::Origin::Directed { thread, .. } => {
                    Some((thread, None))
                }
                format::Origin::Resume { thread, stage } => Some((thread, Some(stage))),
                _ => None,
            };
            let frame = match (index, shared, attachment, body.declared) {
                (0, _, Some(Attachment { origin: Origin::Resume, frame, .. }), _) => frame,
                (0, Some(shared), ..) => match forest.dropped_frames.get(&shared) {
                    Some(&(declared, frame)) if declared == body.declared => frame,
                    _ => continue,
                },
                (0, _, Some(Attachment { origin: Origin::Demon(_), frame, .. }), _) => {
                    self.frame_to_drop(&body, stage, frame)?
                }
                // A demon's code may reach into a frame that is gone.
                (_, _, _, Declared::Trigger(_)) => continue,
                _ => self.frame_to_drop(&body, stage, FrameId::NONE)?,
            };
            forest
                .dropped_frames
                .extend([None, Some(index as u32)].map(|stage| ((number, stage), (body.declared, frame))));
            for step in stage.defers.iter().filter_map(|old| body.step(*old)) {
                if let StepKind::Defer(code) = self.program.steps[step].kind {
                    self.cleanup.defers.push((agent, frame, code));
                }
            }
        }
        Ok(())
    }

    fn frame_to_drop(&mut self, body: &Counterpart, stage: &Stage, around: FrameId) -> Loaded<FrameId> {
        self.frame(body, stage, around).inspect(|frame| self.cleanup.frames.push(*frame))
    }

    /// Drops the threads of an entity that is no longer an agent. What it had directed others to do is aborted.
    pub(super) fn drop_forest(&mut self, threads: &[format::Thread]) -> Loaded {
        let mut agents: Vec<Option<Entity>> = Vec::with_capacity(threads.len());
        for thread in threads {
            let agent = self.agent_of(thread.origin, None, |above| get(&agents, above).copied())?;
            agents.push(agent);
            match agent {
                Some(agent) => {
                    self.abort(agent, &thread.activity)?;
                    thread.stages.iter().try_for_each(|stage| self.announce_removal(agent, stage))?;
                }
                None => self.abort_hosted(&thread.activity),
            }
        }
        Ok(())
    }

    pub(super) fn abort_hosted(&mut self, activity: &Activity) {
        if let Activity::Acting(format::Act { phase: Phase::Hosted(ticket), .. }) = activity {
            self.cleanup.hosted.push(ActTicket(*ticket));
        }
    }

    fn abort(&mut self, agent: Entity, activity: &Activity) -> Loaded {
        self.abort_hosted(activity);
        if let Activity::Acting(saved) = activity
            && matches!(
                saved.phase,
                Phase::Performing(_) | Phase::Hosted(_) | Phase::HostSucceeded(_) | Phase::Giving { .. }
            )
            && let names = self.symbols.names.callable(get(&self.save.symbols.acts, saved.kind)?.name)?
            && let Some((_, Found::Act(act))) = self.find_callable(agent, &names)
            && let Some(handler) = self.program.acts[act].on_abort
        {
            let frame = self.act_frame(act, saved)?;
            self.cleanup.frames.push(frame);
            self.cleanup.aborts.push((agent, frame, handler));
        }
        Ok(())
    }

    /// Raises `GoalRemoved` for a stage's goal, if anything has seen that goal.
    pub(super) fn announce_removal(&mut self, agent: Entity, stage: &Stage) -> Loaded {
        let tables = self.tree.tables;
        if let Some(record) = stage.goal.as_ref().and_then(|goal| goal.record)
            && let goal @ Value::Goal(_) = get(&self.goals, record)?
            && let Some(kind) = tables.reflection.events[Reflected::GoalRemoved as usize]
            && tables.classes[agent.class].hearing.contains_key(&kind)
        {
            let mut fields = vec![goal.clone()];
            fields.resize(self.program.records[kind].fields.len(), Value::Nil);
            let event = Shared::new(Record { kind, fields: List::new(fields) });
            self.builder().post(agent.id, Letter { event, cause: 0 });
        }
        Ok(())
    }

    pub(super) fn clean_up(&mut self) {
        let Cleanup { hosted, aborts, defers, frames } = std::mem::take(&mut self.cleanup);
        hosted.into_iter().for_each(|ticket| self.builder().abort_hosted(ticket));
        self.tree.machine.meter.refuel();
        for (agent, frame, code) in aborts.into_iter().chain(defers.into_iter().rev()) {
            self.tree.machine.set_agent(agent.id);
            self.tree.go_to(Site::in_frame(frame));
            if let Err(fault) = self.tree.vm().run(code) {
                self.report.dropped(
                    Some(agent),
                    format!("a `defer` or an `on abort` went wrong: {}", fault.0.message),
                );
            }
        }
        self.tree.machine.set_exit(None);
        frames.into_iter().for_each(|frame| self.tree.machine.world.frames.release(frame));
    }
}
