//! Hap is a language for believable characters. This crate compiles its stories and plays them.
//!
//! ```
//! use hap_lang::{NoHost, Options, Program, Story};
//!
//! let program = Program::compile(r#"
//!     event Knock(who)
//!     agent Porter {
//!       var visitors = 0
//!       demon answer on Knock(who) { visitors += 1; print("Come in, {who}.") }
//!     }
//! "#)?;
//! let mut story = Story::new(&program, Options::new().seed(7), &mut NoHost);
//!
//! story.emit("Knock", &["Ann".into()])?;
//! story.tick(&mut NoHost)?;
//!
//! assert_eq!(story.take_lines(), ["Come in, Ann."]);
//! let porter = story.entity("Porter")?;
//! assert_eq!(story.get(porter, "visitors")?.as_number(), Some(1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | compile from memory, files or your own store | [`Compiler`], [`Loader`], [`Diagnostic`] |
//! | play, and answer the prompt | [`Story::tick`], [`Story::answer`] |
//! | read and change the world | [`Story::get`], [`Story::set`], [`Story::emit`], [`Story::create`], [`Story::feelings`] |
//! | offer menus, and voice or translate lines | [`Story::menus`], [`Story::take_spoken`], [`Story::set_language`] |
//! | supply `extern` functions, acts and senses | [`Host`], [`Program::needs`], [`Story::invalidate`] |
//! | play in a game's frames | [`Options::game`], [`Story::advance`], [`Story::set_many`], [`Story::take_notices`] |
//! | record a game, and play it again | [`Options::record`], [`Replay`] |
//! | keep a script's bug from stopping a game | [`Limits`], [`Options::survive_errors`], [`Options::work_per_call`] |
//! | save, load and reload, or ship without the compiler | [`Story::save`], [`Story::load`], [`Story::reload`], [`Program::from_bytes`] |
//! | see why things happened | [`trace`], and `why` or, in a running game, `Story::debug` for answers in plain words |
//! | see what many runs never reach, and where they get stuck | [`survey`] |
//!
//! A story has no clock and does no I/O. The same program, seed and calls always give the same results.
//!
//! # Features
//!
//! `compiler`, on by default, holds the compiler, the built-in libraries' source and the drawing of errors.
//! A game that ships compiled programs can leave it out.
//!
//! `why`, also on by default, holds the module of that name.
//!
//! `analysis` adds `Compiler::analyse`, for editors. What it returns is `hap-compiler`'s, and may change in any release.

#![warn(missing_docs)]
#![cfg_attr(not(feature = "compiler"), allow(dead_code))]

mod binding;
#[cfg(feature = "compiler")]
mod compile;
mod directory;
mod error;
mod host;
mod language;
mod limits;
mod names;
mod needs;
mod options;
mod place;
mod program;
mod program_file;
mod recording;
mod stored;
mod story;
pub mod survey;
mod text;
pub mod trace;
mod value;
#[cfg(feature = "why")]
pub mod why;

pub use binding::{Binding, ForeignHost};
#[cfg(feature = "compiler")]
pub use compile::{CompileError, Compiled, Compiler, Diagnostic, Label, Loader, Severity, Style};
#[cfg(feature = "compiler")]
pub use compile::{codes, explain, libraries, library_source};
pub use directory::Directory;
pub use error::{Error, PursuedGoal};
pub use host::{ActStart, ActTicket, Host, NoHost, Request};
pub use language::{Language, LanguageError, ScriptLine};
pub use limits::{Limit, Limits, UnknownLimit};
pub use names::{Event, Field, Global, Name, Sense};
pub use needs::{Need, NeedKind, Supplies};
pub use options::Options;
pub use place::Place;
pub use program::Program;
pub use recording::{Recording, Replay};
pub use stored::Stored;
pub use stored::{Change, ChangeKind, LoadError, LoadErrorKind, SaveInfo};
pub use story::{Advanced, Feeling, FeelingLevel, Line, Menu, MenuOption, Notice, OptionId, Progress, Story};
pub use text::printable;
pub use value::{Entity, Value};

const _: () = {
    const fn shared<T: Send + Sync + Clone>() {}
    const fn movable<T: Send + Clone>() {}
    shared::<(Program, Value, Error, Recording, trace::Record)>();
    movable::<Story>();
};

/// Runs the Rust in the manual.
#[cfg(all(doctest, feature = "compiler"))]
#[doc = include_str!("../embedding.md")]
#[doc = include_str!("../games.md")]
struct Manual;
