//! The bounds that turn a runaway script into an error.

use std::fmt;
use std::str::FromStr;

/// One of the bounds on a script. Passing one is an error that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// Bytes in one source file.
    FileSize,
    /// Blocks and expressions inside one another.
    Nesting,
    /// Work in one agent's turn. A call or a round of a loop is 1, and a step is 10.
    Work,
    /// Work in all the turns of one tick. Past it, each further turn in that tick fails.
    TickWork,
    /// Function calls inside one another.
    CallDepth,
    /// Live goals, blocks and threads in the whole story.
    LiveGoals,
    /// Events emitted in one turn.
    Events,
    /// Earlier events over which a `wait for` can look back. Older ones are forgotten, with no error.
    LookBack,
    /// Agents and things.
    Entities,
    /// Items in one value, at all depths. Sixteen bytes of text count as one.
    ValueSize,
    /// Lists, maps, records and lambdas inside one another.
    ValueDepth,
    /// Bytes of values, events and records not yet taken, in the whole story. A shared value counts once.
    Memory,
}

impl Limit {
    /// Every limit.
    pub const ALL: &[Limit] = &[
        Self::FileSize,
        Self::Nesting,
        Self::Work,
        Self::TickWork,
        Self::CallDepth,
        Self::LiveGoals,
        Self::Events,
        Self::LookBack,
        Self::Entities,
        Self::ValueSize,
        Self::ValueDepth,
        Self::Memory,
    ];

    /// Its name, such as `call_depth`.
    pub fn name(self) -> &'static str {
        match self {
            Self::FileSize => "file_size",
            Self::Nesting => "nesting",
            Self::Work => "work",
            Self::TickWork => "tick_work",
            Self::CallDepth => "call_depth",
            Self::LiveGoals => "live_goals",
            Self::Events => "events",
            Self::LookBack => "look_back",
            Self::Entities => "entities",
            Self::ValueSize => "value_size",
            Self::ValueDepth => "value_depth",
            Self::Memory => "memory",
        }
    }

    /// The limit with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|limit| limit.name() == name)
    }

    /// The most that it can be raised to.
    ///
    /// [`Nesting`](Self::Nesting) and [`ValueDepth`](Self::ValueDepth) guard the thread's stack, so a host that
    /// raises them must raise that in proportion.
    pub fn ceiling(self) -> u64 {
        match self {
            Self::Nesting | Self::ValueDepth => 10_000,
            Self::Work | Self::TickWork => 1 << 60,
            Self::Memory => (usize::MAX as u64).min(1 << 50),
            _ => 2_000_000_000,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Limit {
    type Err = UnknownLimit;

    fn from_str(name: &str) -> Result<Self, UnknownLimit> {
        Self::named(name).ok_or_else(|| UnknownLimit(name.into()))
    }
}

/// A name that is no [`Limit`]'s. Its message lists those that are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownLimit(String);

impl fmt::Display for UnknownLimit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Limit::ALL.iter().map(|limit| limit.name()).collect();
        write!(out, "there is no limit called `{}`; the limits are {}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownLimit {}

/// A value for each [`Limit`]. The defaults are far above what a story needs.
///
/// ```
/// use hap_lang::{Limit, Limits, NoHost, Options, Program, Story};
///
/// let program = Program::compile("agent Spinner { goal do { loop { let x = 1 } } }")?;
/// let limits = Limits::new().with(Limit::Work, 10_000);
/// let mut story = Story::new(&program, Options::new().limits(limits), &mut NoHost);
/// assert_eq!(story.tick(&mut NoHost).unwrap_err().limit(), Some(Limit::Work));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    file_size: usize,
    nesting: usize,
    pub(crate) running: hap_runtime::Limits,
}

impl Limits {
    /// The defaults.
    pub fn new() -> Self {
        Self { file_size: 64 << 20, nesting: 200, running: hap_runtime::Limits::default() }
    }

    /// The defaults, with so little work allowed that a runaway turn is stopped within a frame.
    pub fn game() -> Self {
        Self::new().with(Limit::Work, 1_000_000).with(Limit::TickWork, 25_000_000)
    }

    pub(crate) fn of_running(running: hap_runtime::Limits) -> Self {
        Self { running, ..Self::new() }
    }

    /// Changes one limit, to no more than its [`ceiling`](Limit::ceiling).
    #[must_use]
    pub fn with(mut self, limit: Limit, value: u64) -> Self {
        let value = value.min(limit.ceiling());
        match self.count(limit) {
            Some(count) => *count = value as usize,
            None => *self.work(limit) = value,
        }
        self
    }

    /// The value of one limit.
    pub fn get(mut self, limit: Limit) -> u64 {
        self.count(limit).map(|count| *count as u64).unwrap_or_else(|| *self.work(limit))
    }

    fn work(&mut self, limit: Limit) -> &mut u64 {
        if limit == Limit::TickWork { &mut self.running.tick_work } else { &mut self.running.work }
    }

    /// All but work are counts of things in memory.
    fn count(&mut self, limit: Limit) -> Option<&mut usize> {
        Some(match limit {
            Limit::Work | Limit::TickWork => return None,
            Limit::FileSize => &mut self.file_size,
            Limit::Nesting => &mut self.nesting,
            Limit::CallDepth => &mut self.running.call_depth,
            Limit::LiveGoals => &mut self.running.live_goals,
            Limit::Events => &mut self.running.events,
            Limit::LookBack => &mut self.running.look_back,
            Limit::Entities => &mut self.running.entities,
            Limit::ValueSize => &mut self.running.value_size,
            Limit::ValueDepth => &mut self.running.value_depth,
            Limit::Memory => &mut self.running.memory,
        })
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}
