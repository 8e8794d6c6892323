//! A running story: starting it, its ticks, its acts and menus, and its saves.

use crate::build::HapBuild;
use crate::cast::Cast;
use crate::game::Game;
use crate::reports;
use godot::prelude::*;
use hap_lang::{
    ActStart, ActTicket, Binding, Error, Host, Language, Limit, Limits, LoadError, Menu, Notice, Options,
    Program, Progress,
};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub type Playing = Binding<Game>;

/// Why a call failed, as the game's programmer is told.
pub struct Failure(pub String);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(reports::error(&error))
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self(error.to_string())
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(message)
    }
}

/// The part of `HapStory` that is in Rust.
///
/// Every method takes `&self`, since a sense may call one in the middle of a tick, and gdext would panic at a second
/// `&mut self`.
#[derive(GodotClass)]
#[class(no_init)]
pub struct HapRunner {
    playing: RefCell<Option<Playing>>,
    pub cast: Rc<RefCell<Cast>>,
    /// The menus as GDScript last heard of them.
    menus: RefCell<Vec<Menu>>,
    /// Whether a tick has reported the story's end.
    has_ended: Cell<bool>,
    on_error: Callable,
}

impl HapRunner {
    /// Works on the story. A failure is reported, and gives the default.
    pub fn with<T: Default>(&self, work: impl FnOnce(&mut Playing) -> Result<T, Failure>) -> T {
        self.with_slot(|playing| work(playing.as_mut().ok_or("the story has not started".to_owned())?))
    }

    fn with_slot<T: Default>(&self, work: impl FnOnce(&mut Option<Playing>) -> Result<T, Failure>) -> T {
        let result = match self.playing.try_borrow_mut() {
            Ok(mut playing) => work(&mut playing),
            Err(_) => Err(Failure(
                "a sense or an extern function cannot read the story that is calling it; pass what it needs as an argument"
                    .to_owned(),
            )),
        };
        result.unwrap_or_else(|failure| {
            self.report_error(failure.0);
            T::default()
        })
    }
}

fn program_of(build: &Gd<HapBuild>) -> Result<Program, String> {
    build.bind().program.clone().ok_or_else(|| "the story has errors".to_owned())
}

/// A game's options, with the limits that the node changes.
fn options_with(limits: &AnyDictionary) -> Result<Options, String> {
    let limits = limits.iter_shared().try_fold(Limits::game(), |limits, (name, value)| {
        let limit = name.to_string().parse::<Limit>().map_err(|unknown| unknown.to_string())?;
        let value = value.try_to::<i64>().ok().and_then(|value| u64::try_from(value).ok());
        let value = value.ok_or_else(|| format!("the limit `{name}` must be a count"))?;
        Ok::<_, String>(limits.with(limit, value))
    })?;
    Ok(Options::game().limits(limits))
}

/// An act for which the game no longer has a method fails.
fn begin_again(Binding { story, host, .. }: &mut Playing, is_wanted: impl Fn(ActTicket) -> bool) {
    let mut declined = Vec::new();
    for (ticket, request) in story.hosted_acts() {
        if is_wanted(ticket) && host.start_act(ticket, &request) == ActStart::Declined {
            declined.push(ticket);
        }
    }
    for ticket in declined {
        story.finish_act(ticket, false);
    }
}

#[godot_api]
impl HapRunner {
    #[func]
    fn create(on_error: Callable) -> Gd<Self> {
        Gd::from_object(Self {
            playing: RefCell::default(),
            cast: Rc::default(),
            menus: RefCell::default(),
            has_ended: Cell::default(),
            on_error,
        })
    }

    /// Whether the story is calling the game.
    #[func]
    fn is_busy(&self) -> bool {
        self.playing.try_borrow_mut().is_err()
    }

    #[func]
    fn start(&self, build: Gd<HapBuild>, seed: i64, record: bool, limits: AnyDictionary) -> bool {
        self.with_slot(|playing| {
            let program = program_of(&build)?;
            let options = options_with(&limits)?.seed(seed.cast_unsigned()).record(record);
            *playing = Some(Binding::new(&program, options, Game::new(&program, &self.cast)));
            self.menus.take();
            self.has_ended.take();
            Ok(true)
        })
    }

    #[func]
    fn tick(&self) {
        self.with(|playing| {
            let progress = playing.tick();
            self.has_ended.set(playing.story.is_over());
            self.collect(playing);
            playing.host.events.extend(match progress {
                Ok(Progress::Ended(label)) => Some(varray!["_on_ended", label]),
                Ok(Progress::Asking(_)) => self.prompt(playing),
                Ok(Progress::Unfinished) => None,
                Ok(Progress::Ticked | Progress::Quiet) => Some(varray!["_on_ticked"]),
                Err(error) => Some(varray!["_on_error", reports::error(&error)]),
            });
            Ok(())
        });
    }

    #[func]
    fn is_over(&self) -> bool {
        self.with(|playing| Ok(playing.story.is_over()))
    }

    /// Whether a tick would do nothing: the story waits for an answer, or has told of its end.
    #[func]
    fn stands_still(&self) -> bool {
        self.with(|playing| Ok(playing.story.asking().is_some() || self.has_ended.get()))
    }

    #[func]
    fn report_error(&self, message: String) {
        self.on_error.callv(&varray![message]);
    }

    /// All that has happened since the last call, as calls of `HapStory`'s handlers.
    #[func]
    fn take_events(&self) -> Array<VarArray> {
        self.with(|playing| {
            self.collect(playing);
            Ok(playing.host.events.drain(..).collect())
        })
    }

    #[func]
    fn now(&self) -> i64 {
        self.with(|playing| Ok(playing.story.now() as i64))
    }

    /// 0 if the script does not say.
    #[func]
    fn ticks_per_second(&self) -> f64 {
        self.with(|playing| Ok(playing.story.ticks_per_second().unwrap_or_default()))
    }

    #[func]
    fn finish_act(&self, ticket: i64, succeeded: bool, value: Variant) {
        self.with(|Binding { story, host, .. }| {
            let ticket = ActTicket(ticket as u64);
            if !succeeded {
                story.finish_act(ticket, false);
                return Ok(());
            }
            let finished = (|| Ok(story.finish_act_with(ticket, host.import(&value, Some(story))?)?))();
            // A value that the story cannot take must not leave the act running for ever.
            finished.map(drop).inspect_err(|_| _ = story.finish_act(ticket, false))
        });
    }

    /// Takes an option by its place in the menu as GDScript last heard of it.
    #[func]
    fn choose(&self, menu: i64, index: i64) -> bool {
        let option = |it: &Menu| Some(it.options.get(usize::try_from(index).ok()?)?.id);
        let option = self.menus.borrow().iter().find(|it| it.id as i64 == menu).and_then(option);
        self.with(|Binding { story, host, .. }| Ok(option.is_some_and(|option| story.choose(option, host))))
    }

    #[func]
    fn answer(&self, line: String) -> bool {
        self.with(|Binding { story, host, .. }| Ok(story.answer(&line, host).map(|()| true)?))
    }

    /// Takes the translated messages by their lines' ids. With none, it uses the program's own language of that code,
    /// or else lines are as they were written.
    #[func]
    fn set_language(&self, code: String, messages: AnyDictionary) {
        self.with(|playing| {
            playing.story.set_language(playing.story.program().language(&code).ok());
            if !messages.is_empty() {
                let messages =
                    messages.iter_shared().map(|(id, message)| (id.to_string(), message.to_string()));
                let language = Language::from_messages(&code, messages).map_err(|error| error.to_string())?;
                playing.story.set_language(Some(language));
            }
            Ok(())
        });
    }

    #[func]
    fn save(&self) -> PackedByteArray {
        self.with(|playing| Ok(playing.story.save().into()))
    }

    /// After an error the story is as it was.
    #[func]
    fn load(&self, build: Gd<HapBuild>, save: PackedByteArray, limits: AnyDictionary) -> bool {
        self.with_slot(|playing| {
            let program = program_of(&build)?;
            let game = Game::new(&program, &self.cast);
            *playing = Some(Binding::load(&program, save.as_slice(), options_with(&limits)?, game)?);
            self.menus.take();
            self.has_ended.take();
            Ok(true)
        })
    }

    /// Begins again the acts that were running when the story was saved, and repeats its prompt.
    #[func]
    fn resume(&self) {
        self.with(|playing| {
            self.collect(playing);
            let prompt = self.prompt(playing);
            begin_again(playing, |_| true);
            playing.host.events.extend(prompt);
            Ok(())
        });
    }

    /// Begins again those of these acts that are still running.
    #[func]
    fn begin_again(&self, tickets: PackedInt64Array) {
        self.with(|playing| {
            begin_again(playing, |ticket| tickets.contains(ticket.0 as i64));
            Ok(())
        });
    }

    #[func]
    fn reload(&self, build: Gd<HapBuild>) -> bool {
        self.with(|playing| Ok(playing.reload(&program_of(&build)?).map(|()| true)?))
    }

    /// What the last load or reload dropped, restarted, started or changed.
    #[func]
    fn changes(&self) -> PackedStringArray {
        self.with(|playing| Ok(reports::changes(&playing.changes)))
    }
}

impl HapRunner {
    /// The event for an `input` step that waits. A menu that waits has an event of its own.
    fn prompt(&self, playing: &Playing) -> Option<VarArray> {
        let is_menu = self.menus.borrow().iter().any(|menu| !menu.live);
        playing.story.asking().filter(|_| !is_menu).map(|prompt| varray!["_on_asking", prompt])
    }

    /// Turns what the story has to tell into events.
    fn collect(&self, Binding { story, host, .. }: &mut Playing) {
        host.events
            .extend(story.take_errors().iter().map(|error| varray!["_on_error", reports::error(error)]));
        host.events.extend(story.take_spoken().iter().map(|line| varray!["_on_line", &reports::line(line)]));
        for notice in story.take_notices() {
            let event = match notice {
                Notice::Field { entity, field, value, .. } => {
                    varray!["_on_field", host.directory.name(entity), field, &host.export(&value)]
                }
                Notice::Feeling { agent, feeling, .. } => {
                    let toward = host.toward(&feeling);
                    varray!["_on_feeling", host.directory.name(agent), feeling.name, feeling.level, &toward]
                }
                Notice::SetAside { agent, error, .. } => {
                    varray!["_on_set_aside", host.directory.name(agent), reports::error(&error)]
                }
                _ => continue,
            };
            host.events.push(event);
        }

        let menus = story.menus();
        if menus != *self.menus.borrow() {
            let report = |menu: &Menu| {
                let options = menu.options.iter().map(|option| reports::line(&option.line));
                vdict! {
                    "id" => menu.id as i64,
                    "entity" => host.directory.name(menu.agent),
                    "is_live" => menu.live,
                    "deadline" => menu.deadline.map_or(-1, |tick| tick as i64),
                    "options" => &options.collect::<Array<VarDictionary>>(),
                }
            };
            let reports: Array<VarDictionary> = menus.iter().map(report).collect();
            host.events.push(varray!["_on_menus", &reports]);
            self.menus.replace(menus);
        }
    }
}
