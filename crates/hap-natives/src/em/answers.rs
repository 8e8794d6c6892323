//! The answers that a store keeps to queries with neither direction nor cause.
//!
//! They lie in the store itself because, among many agents, reaching a node misses the processor's cache.

use crate::em::blend;
use crate::em::store::{Places, Store, bit};
use hap_ir::FunctionId;

#[derive(Clone, Debug, Default)]
pub struct Answers([Option<Answer>; 8]);

#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// What was asked for: the emotion or, if the agent has no pretence, a feature whose rule is only that emotion.
    pub term: FunctionId,
    emotion: FunctionId,
    pub intensity: u8,
    pub will_change: bool,
    /// The nodes that it was worked out from, and whether any has changed since.
    sources: Places,
    is_stale: bool,
}

impl Answers {
    #[inline]
    pub fn get(&self, term: FunctionId) -> Option<&Answer> {
        self.0.iter().map_while(Option::as_ref).find(|answer| answer.term == term)
    }

    pub fn keep(&mut self, answer: Answer) {
        let place = self.0.iter().position(|old| old.is_none_or(|old| old.term == answer.term));
        self.0[place.unwrap_or(answer.term.0 as usize % self.0.len())] = Some(answer);
    }

    pub fn mark_stale(&mut self, changed: Places) {
        for answer in self.0.iter_mut().map_while(Option::as_mut) {
            answer.is_stale |= answer.sources & changed != 0;
        }
    }
}

impl Store {
    /// `None` if the emotion combines in script. The store must be linked.
    #[inline]
    pub fn answer(&mut self, emotion: FunctionId) -> Option<Answer> {
        self.answers
            .get(emotion)
            .filter(|answer| !answer.is_stale)
            .copied()
            .or_else(|| self.work_out(emotion, emotion).inspect(|answer| self.answers.keep(*answer)))
    }

    /// The level of a term that has been asked for before.
    #[inline]
    pub fn peek(&self, term: FunctionId) -> Option<f64> {
        let answer = self.answers.get(term)?;
        Some(
            if answer.is_stale { self.work_out(term, answer.emotion)?.intensity } else { answer.intensity }
                .into(),
        )
    }

    pub fn refresh_answers(&mut self) {
        for place in 0..self.answers.0.len() {
            if let Some(Answer { term, emotion, is_stale: true, .. }) = self.answers.0[place]
                && let Some(fresh) = self.work_out(term, emotion)
            {
                self.answers.0[place] = Some(fresh);
            }
        }
    }

    #[inline(never)]
    fn work_out(&self, term: FunctionId, emotion: FunctionId) -> Option<Answer> {
        let mut answer =
            Answer { term, emotion, intensity: 0, will_change: false, sources: 0, is_stale: false };
        match self.find(emotion) {
            Some(place) if self.nodes[place].combines_in_script || self.unlinked => return None,
            Some(place) => answer.intensity = self.blend_all(place, &mut answer) as u8,
            None => {}
        }
        Some(answer)
    }

    fn blend_all(&self, place: usize, answer: &mut Answer) -> u32 {
        let (node, own) = (&self.nodes[place], self.nodes[place].bucket.whole());
        answer.will_change |= own.changing > 0;
        answer.sources |= bit(place);
        let below: u64 =
            node.children.iter().map(|child| blend::whole_weight(self.blend_all(*child, answer))).sum();
        blend::intensity(own.weight + below)
    }
}
