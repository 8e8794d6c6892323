//! Menus: listing a `choose` step's open options, waiting for an answer, and taking it.

use super::matching::{self, Subject};
use super::memory::{self, Remembered};
use super::outcomes::Signal;
use super::{Forest, NodeKind, Role, ThreadId, ThreadState, Tree};
use crate::error::Outcome;
use crate::limits::WATCH_WORK;
use crate::trace::{ConsideredOption, TraceEvent, TraceId};
use crate::value::{HeapVisitor, Shared, Text, Value};
use crate::watches::WatchId;
use hap_ir::{BlockId, Menu, StepId, StepKind};
use std::collections::BTreeMap;

/// The prompt of a story that stands still at a menu.
const PROMPT: &str = "> ";

/// The menus that threads wait at, by their serial numbers.
#[derive(Clone, Default)]
pub(super) struct Menus(BTreeMap<u64, OpenMenu>);

#[derive(Clone, Default)]
pub(crate) struct OpenMenu {
    pub thread: ThreadId,
    /// The tick in which its patience runs out.
    pub deadline: Option<u64>,
    /// As they were when it was last listed.
    pub offers: Vec<Offer>,
    /// What a live menu has been answered since its agent's last turn.
    pub answer: Option<Offer>,
}

/// One open match of an option.
#[derive(Clone, PartialEq)]
pub(crate) struct Offer {
    pub option: u32,
    pub bindings: Value,
    pub text: Value,
}

/// A menu's open options, and for a trace how each of the written ones stands.
type Listing = (Vec<Offer>, Vec<ConsideredOption>);

impl Menus {
    pub fn visit_heap(&self, visitor: &mut HeapVisitor) {
        let offers = self.0.values().flat_map(|menu| menu.offers.iter().chain(&menu.answer));
        visitor.add_values(offers.flat_map(|offer| [&offer.bindings, &offer.text]));
    }

    fn get_mut(&mut self, serial: u64) -> &mut OpenMenu {
        self.0.get_mut(&serial).expect("an open menu")
    }
}

/// All that threads wait at, oldest first.
pub(crate) fn open(forest: &Forest) -> impl Iterator<Item = (u64, &OpenMenu)> {
    forest.menus.0.iter().map(|(serial, menu)| (*serial, menu))
}

pub(crate) fn get(forest: &Forest, serial: u64) -> &OpenMenu {
    &forest.menus.0[&serial]
}

fn written<'a>(tree: &Tree<'a>, thread: ThreadId) -> (StepId, &'a Menu) {
    let step = tree.forest.threads[thread].step;
    let StepKind::Choose(menu) = &tree.program().steps[step].kind else {
        unreachable!("the step is no menu")
    };
    (step, menu)
}

pub(super) fn start(tree: &mut Tree, thread: ThreadId) -> Signal {
    let (menu, site, span) = (written(tree, thread).1, tree.forest.site_of(thread), tree.step_span(thread));
    // A persistent menu starts again on the node that it had.
    tree.forest.nodes[site.node].kind = NodeKind::Step;
    let patience = |ticks| tree.attempt(site, |tree| tree.vm().evaluate_count(ticks, "`patience`", &span));
    let deadline = match menu.patience.map(patience) {
        Some(None) => return Signal::Step(false),
        ticks => ticks.flatten().map(|ticks| tree.machine.world.tick().saturating_add(ticks)),
    };
    let serial = tree.forest.records.next_serial();
    wait(tree, serial, OpenMenu { thread, deadline, ..OpenMenu::default() });
    test(tree, thread, false).map_or(Signal::Stop, |is_sound| end(tree, thread, is_sound))
}

/// Makes a thread wait at its menu. Returns false if the serial number is taken, or another thread is asking.
pub(crate) fn wait(tree: &mut Tree, serial: u64, menu: OpenMenu) -> bool {
    let (thread, mut watch) = (menu.thread, WatchId::NONE);
    let mut is_sound = tree.forest.menus.0.insert(serial, menu).is_none();
    if written(tree, thread).1.live {
        watch = tree.forest.add_watch(tree.machine, tree.forest.threads[thread].top, Role::Wait(thread));
    } else {
        is_sound &= tree.forest.asking.replace((thread, Shared::new(Text::new(PROMPT.into())))).is_none();
    }
    tree.forest.threads[thread].state = ThreadState::AtMenu { watch, serial };
    is_sound
}

/// Undoes [`wait`].
pub(crate) fn leave(tree: &mut Tree, thread: ThreadId) -> OpenMenu {
    let (watch, serial) = waiting_at(tree.forest, thread);
    match watch.to_option() {
        Some(watch) => tree.forest.remove_watch(tree.machine, watch),
        None => tree.forest.asking = None,
    }
    tree.forest.threads[thread].state = ThreadState::Idle;
    tree.forest.menus.0.remove(&serial).unwrap_or_default()
}

fn waiting_at(forest: &Forest, thread: ThreadId) -> (WatchId, u64) {
    let ThreadState::AtMenu { watch, serial } = forest.threads[thread].state else {
        unreachable!("the thread is at no menu")
    };
    (watch, serial)
}

/// Lists a menu, and says whether it is to [`end`]: with false if that went wrong. Done `quietly`, it changes nothing.
pub(super) fn test(tree: &mut Tree, thread: ThreadId, quietly: bool) -> Option<bool> {
    let ((watch, serial), site) = (waiting_at(tree.forest, thread), tree.forest.site_of(thread));
    let (deadline, now) = (get(tree.forest, serial).deadline, tree.machine.world.tick());
    let evaluate = |tree: &mut Tree| {
        deadline
            .filter(|deadline| *deadline > now)
            .into_iter()
            .for_each(|tick| tree.machine.watches.wake_at(tick));
        list(tree, thread)
    };
    let listing = match watch.to_option() {
        Some(watch) => tree.evaluate_watch(watch, site, quietly, evaluate),
        None => tree.attempt(site, |tree| tree.purely(evaluate)),
    };
    let Some((offers, considered)) = listing else { return Some(false) };
    let is_over = offers.is_empty() || deadline.is_some_and(|deadline| deadline <= now);
    let answer = get(tree.forest, serial).answer.as_ref();
    let is_open = |answer: &Offer| {
        offers.iter().any(|offer| (offer.option, &offer.bindings) == (answer.option, &answer.bindings))
    };
    let (is_answered, is_taken) = (answer.is_some(), answer.is_some_and(is_open));
    if quietly {
        return (is_over || is_answered).then_some(true);
    }
    if !is_taken {
        drop_answer(tree, thread, serial);
        show(tree, thread, serial, (offers, considered));
    }
    (is_over || is_taken).then_some(true)
}

/// The thread's frame must be the current one.
fn list(tree: &mut Tree, thread: ThreadId) -> Outcome<Listing> {
    let ((step, menu), (mut offers, mut considered)) = (written(tree, thread), Listing::default());
    for (option, index) in menu.options.iter().zip(0..) {
        tree.machine.meter.spend(WATCH_WORK).map_err(|fault| fault.at(option.span))?;
        let subject = Subject::Option(Remembered::Option(step, index), None);
        let (matched, refusal) =
            matching::run(tree, subject, (option.repeats, option.each_match), Some(option.offer))?;
        tree.vm().spend_allocating(matched.offers.len() as u64).map_err(|fault| fault.at(option.span))?;
        if tree.machine.tracer.is_on() {
            let closed =
                refusal.filter(|_| matched.offers.is_empty()).map(|refusal| matching::verdict(tree, refusal));
            let texts = matched.offers.iter().map(|(_, text)| tree.printer().plain(text)).collect();
            considered.push(ConsideredOption { span: option.span, texts, closed });
        }
        for (bindings, text) in matched.offers {
            // An entity's name can change, and the option must read as it did when it was listed.
            let text = Value::Text(tree.vm().as_shown(&text)?);
            offers.push(Offer { option: index, bindings, text });
        }
    }
    Ok((offers, considered))
}

fn show(tree: &mut Tree, thread: ThreadId, serial: u64, (offers, options): Listing) {
    let (step, menu) = (tree.forest.threads[thread].step, tree.forest.menus.get_mut(serial));
    // With none open it is about to end, and the trace must say why.
    if offers.is_empty() || menu.offers != offers {
        menu.offers = offers;
        tree.trace(thread, tree.step_span(thread), |_| TraceEvent::MenuOffered { step, options });
    }
}

fn drop_answer(tree: &mut Tree, thread: ThreadId, serial: u64) {
    let Some(answer) = tree.forest.menus.get_mut(serial).answer.take() else { return };
    let (step, menu) = written(tree, thread);
    tree.trace(thread, menu.options[answer.option as usize].span, |tree| TraceEvent::AnswerDropped {
        step,
        text: tree.printer().plain(&answer.text),
    });
}

/// Goes on from a menu that [`test`] has found to be over.
pub(super) fn end(tree: &mut Tree, thread: ThreadId, is_sound: bool) -> Signal {
    let ((step, menu), open) = (written(tree, thread), leave(tree, thread));
    if menu.live {
        tree.advance_cursor_to_turn_start(thread);
    }
    match open.answer {
        _ if !is_sound => Signal::Step(false),
        Some(answer) => take(tree, thread, &answer),
        None => {
            let closed =
                |_: &mut Tree| TraceEvent::MenuClosed { step, out_of_patience: !open.offers.is_empty() };
            let record = tree.trace(thread, tree.step_span(thread), closed);
            menu.otherwise.map_or(Signal::Step(false), |block| enter(tree, thread, block, record))
        }
    }
}

fn take(tree: &mut Tree, thread: ThreadId, answer: &Offer) -> Signal {
    let (step, menu) = written(tree, thread);
    let (option, what) = (&menu.options[answer.option as usize], Remembered::Option(step, answer.option));
    let is_open = tree.attempt(tree.forest.site_of(thread), |tree| {
        let (subject, repeats) = (Subject::Option(what, Some(answer.bindings.clone())), option.repeats);
        let (_, refusal) = tree
            .purely(|tree| matching::run(tree, subject, (repeats, option.each_match), Some(option.offer)))?;
        if refusal.is_none() && (repeats.once || repeats.cooldown.is_some()) {
            let key = (what, answer.bindings.clone());
            memory::note(tree, tree.machine.agent(), key, (repeats.once, repeats.cooldown), option.span)?;
        }
        Ok(refusal.is_none())
    });
    if is_open != Some(true) {
        return Signal::Step(false);
    }
    let chosen =
        |tree: &mut Tree| TraceEvent::OptionChosen { step, text: tree.printer().plain(&answer.text) };
    let record = tree.trace(thread, option.span, chosen);
    enter(tree, thread, option.body, record)
}

fn enter(tree: &mut Tree, thread: ThreadId, block: BlockId, cause: TraceId) -> Signal {
    let node = tree.forest.threads[thread].top;
    tree.forest.nodes[node].kind = NodeKind::Answered(cause);
    tree.enter_block(thread, block)
}

/// Gives a menu its answer. One at which the story stands takes it at once, and a live one in its agent's next turn.
/// Returns false if it has been dropped.
pub(crate) fn answer(tree: &mut Tree, serial: u64, offer: Offer) -> bool {
    let menu = tree.forest.menus.get_mut(serial);
    menu.answer = Some(offer);
    let thread = menu.thread;
    if let Some(watch) = waiting_at(tree.forest, thread).0.to_option() {
        tree.machine.watches.mark_dirty(watch);
        return true;
    }
    tree.machine.set_agent(tree.forest.threads[thread].agent);
    tree.machine.meter.refuel();
    let Some(is_sound) = test(tree, thread, false) else { return false };
    let is_taken = get(tree.forest, serial).answer.is_some();
    let signal = end(tree, thread, is_sound);
    tree.carry_up(thread, signal);
    is_taken
}

/// Lists again the live menus that may have changed since their agents' turns, so that a host shows what is open now.
#[inline]
pub(crate) fn refresh_all(tree: &mut Tree) {
    if tree.forest.menus.0.is_empty() {
        return;
    }
    let may_have_changed = |menu: &OpenMenu| {
        let thread = &tree.forest.threads[menu.thread];
        let watch = thread.state.watch().filter(|_| !tree.forest.faults.is_set_aside(thread.agent));
        watch.is_some_and(|watch| !tree.machine.is_optimised() || tree.machine.watches.is_dirty(watch))
    };
    let stale = open(tree.forest).filter(|(_, menu)| may_have_changed(menu)).map(|(serial, _)| serial);
    stale.collect::<Vec<_>>().into_iter().for_each(|serial| refresh(tree, serial));
}

/// Lists a menu outside its agent's turn. An error is left for that turn to meet.
pub(crate) fn refresh(tree: &mut Tree, serial: u64) {
    let thread = get(tree.forest, serial).thread;
    tree.machine.meter.refuel();
    tree.go_to(tree.forest.site_of(thread));
    tree.as_agent(tree.forest.threads[thread].agent, |tree| {
        if let Ok(listing) = tree.purely(|tree| list(tree, thread))
            && listing.0 != get(tree.forest, serial).offers
        {
            show(tree, thread, serial, listing);
        }
    });
}
