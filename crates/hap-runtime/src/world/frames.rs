//! Frames: the locals of behaviours, which outlive any one step.

use crate::arena::{Arena, arena_id};
use crate::value::{HeapVisitor, Value};
use hap_ir::Slot;

arena_id!(FrameId);

#[derive(Clone, Default)]
pub(crate) struct Frames {
    frames: Arena<FrameId, Frame>,
    /// The lists of large frames that have been released. They hold only `nil`s.
    spare: Vec<Vec<Value>>,
}

/// The locals of a production, a root, a trigger or an act; also a goal's arguments.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Frame {
    locals: Locals,
    /// For a demon in a block, the frame around it.
    parent: FrameId,
    /// How many slots it had before it was lengthened.
    first_len: Slot,
    /// Whether a watch has read any of its locals.
    is_watched: bool,
}

// One line of the processor's cache.
#[cfg(all(target_pointer_width = "64", not(debug_assertions)))]
const _: () = assert!(size_of::<Frame>() == 64);

const FEW: usize = 3;

/// Most frames are small. Their locals lie in the frame itself, which saves a miss of the processor's cache.
#[derive(Clone)]
enum Locals {
    /// So many of these, and then `nil`s.
    Few(u8, [Value; FEW]),
    Many(Vec<Value>),
}

impl Default for Locals {
    fn default() -> Self {
        Self::Few(0, Default::default())
    }
}

impl Frames {
    /// A frame of nils. Most behaviours have no locals, and get `NONE`.
    #[inline(always)]
    pub fn add(&mut self, len: usize, parent: FrameId) -> FrameId {
        if len == 0 && !parent.is_some() {
            return FrameId::NONE;
        }
        self.allocate(len, parent)
    }

    #[inline(always)]
    fn allocate(&mut self, len: usize, parent: FrameId) -> FrameId {
        let id = self.frames.reuse().unwrap_or_else(|| self.frames.push_default());
        let frame = &mut self.frames[id];
        match &mut frame.locals {
            Locals::Few(count, _) if len <= FEW => *count = len as u8,
            locals => make_large(locals, len, &mut self.spare),
        }
        (frame.parent, frame.first_len, frame.is_watched) =
            (parent, len.try_into().unwrap_or(Slot::MAX), false);
        id
    }

    /// A frame that begins with these values, which are moved, and has at least `len` slots.
    #[inline(always)]
    pub fn add_with(&mut self, len: usize, values: &mut [Value]) -> FrameId {
        let id = self.add(len.max(values.len()), FrameId::NONE);
        for (local, value) in self.locals_mut(id).iter_mut().zip(values) {
            local.move_from(value);
        }
        id
    }

    /// A frame that begins with a goal's arguments, and has at least `len` slots.
    #[inline(always)]
    pub fn add_copy(&mut self, from: FrameId, len: usize) -> FrameId {
        let count = self.argument_count(from);
        let id = self.add(len.max(count), FrameId::NONE);
        for slot in 0..count {
            match self.locals(from)[slot] {
                Value::Number(number) => self.locals_mut(id)[slot].set_number(number),
                ref other => {
                    let other = other.copy();
                    self.locals_mut(id)[slot].set(other);
                }
            }
        }
        id
    }

    /// Gives the frame of a goal's arguments at least `len` slots, so that it can serve the goal's production too.
    #[inline(always)]
    pub fn lengthen(&mut self, id: FrameId, len: usize) -> FrameId {
        match &mut self.frames[id].locals {
            Locals::Few(count, _) if len <= FEW => *count = (*count).max(len as u8),
            locals => make_large(locals, len, &mut self.spare),
        }
        id
    }

    /// Undoes [`lengthen`](Self::lengthen).
    pub fn shorten(&mut self, id: FrameId) {
        let len = self.argument_count(id);
        match &mut self.frames[id].locals {
            Locals::Few(count, values) => {
                values.iter_mut().skip(len).for_each(|value| value.set(Value::Nil));
                *count = len.min(usize::from(*count)) as u8;
            }
            Locals::Many(values) => values.truncate(len),
        }
    }

    #[inline(always)]
    pub fn release(&mut self, id: FrameId) {
        if id.is_some() {
            self.free(id);
        }
    }

    #[inline(never)]
    fn free(&mut self, id: FrameId) {
        match &mut self.frames[id].locals {
            Locals::Few(count, values) => {
                *count = 0;
                values.iter_mut().for_each(|value| value.set(Value::Nil));
            }
            locals => make_small(locals, &mut self.spare),
        }
        self.frames.release(id);
    }

    /// The slots that a frame had before it was lengthened.
    pub fn arguments(&self, id: FrameId) -> &[Value] {
        &self.locals(id)[..self.argument_count(id)]
    }

    #[inline(always)]
    pub fn argument_count(&self, id: FrameId) -> usize {
        self.frames.get(id).map_or(0, |frame| frame.first_len.into())
    }

    #[inline(always)]
    pub fn locals(&self, id: FrameId) -> &[Value] {
        self.frames.get(id).map_or(&[], Frame::locals)
    }

    /// The caller must notify the watches of a frame that [`is_watched`](Self::is_watched).
    #[inline(always)]
    pub fn locals_mut(&mut self, id: FrameId) -> &mut [Value] {
        match self.frames.get_mut(id).map(|frame| &mut frame.locals) {
            Some(Locals::Few(count, values)) => &mut values[..usize::from(*count)],
            Some(Locals::Many(values)) => values,
            None => &mut [],
        }
    }

    /// The frame that is `up` demons out from this one.
    #[inline]
    pub fn ancestor(&self, id: FrameId, up: u8) -> FrameId {
        (0..up).fold(id, |frame, _| self.frames[frame].parent)
    }

    #[inline(always)]
    pub fn is_watched(&self, id: FrameId) -> bool {
        self.frames[id].is_watched
    }

    pub fn mark_watched(&mut self, id: FrameId) {
        self.frames[id].is_watched = true;
    }

    pub(super) fn visit_heap(&self, visitor: &mut HeapVisitor) {
        self.frames.slots().iter().for_each(|frame| visitor.add_values(frame.locals()));
    }
}

impl Frame {
    #[inline(always)]
    fn locals(&self) -> &[Value] {
        match &self.locals {
            Locals::Few(count, values) => values.get(..usize::from(*count)).unwrap_or_default(),
            Locals::Many(values) => values,
        }
    }
}

#[inline(never)]
fn make_large(locals: &mut Locals, len: usize, spare: &mut Vec<Vec<Value>>) {
    match locals {
        Locals::Many(values) => values.resize_with(len.max(values.len()), Value::default),
        Locals::Few(count, few) => {
            let mut values = spare.pop().unwrap_or_default();
            if values.len() != len {
                values.reserve_exact(len.saturating_sub(values.len()));
                values.resize_with(len, Value::default);
            }
            values.iter_mut().zip(&mut few[..usize::from(*count)]).for_each(|(to, from)| to.move_from(from));
            // What is left of the few owns nothing.
            std::mem::forget(std::mem::replace(locals, Locals::Many(values)));
        }
    }
}

#[inline(never)]
fn make_small(locals: &mut Locals, spare: &mut Vec<Vec<Value>>) {
    if let Locals::Many(mut values) = std::mem::take(locals) {
        values.iter_mut().for_each(|value| value.set(Value::Nil));
        spare.push(values);
    }
}
