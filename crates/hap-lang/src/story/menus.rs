//! Menus: the `choose` steps that wait for an answer.

use crate::recording::Entry;
use crate::{Entity, Host, Line, Place, Story};
use hap_runtime::value::{Shared, Text};
use unicode_normalization::UnicodeNormalization;

pub use hap_runtime::OptionId;

/// A `choose` step that is on offer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Menu {
    /// The same for as long as this showing lasts, and greater for a later one.
    pub id: u64,
    /// Whose step it is.
    pub agent: Entity,
    /// Whether the story goes on while it waits.
    pub live: bool,
    /// The tick in which its `patience` runs out.
    pub deadline: Option<u64>,
    /// Those that are open, in written order.
    pub options: Vec<MenuOption>,
    /// The step.
    pub place: Place,
}

/// An open option of a [`Menu`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MenuOption {
    /// What [`Story::choose`] takes.
    pub id: OptionId,
    /// What the player reads.
    pub text: String,
    /// The same, with its id and its tags. Its speaker is the menu's agent.
    pub line: Line,
    /// Its head.
    pub place: Place,
}

impl Menu {
    /// The option that a player means by its number, counting from 1, or by the start of its text in any letter case.
    pub fn find(&self, typed: &str) -> Option<&MenuOption> {
        let typed = as_typed(typed);
        if let Some(option) = typed.parse::<usize>().ok().and_then(|n| self.options.get(n.checked_sub(1)?)) {
            return Some(option);
        }
        let text = |option: &MenuOption| as_typed(&option.text);
        let only = |fits: &dyn Fn(&str) -> bool| {
            let mut fitting = self.options.iter().filter(|option| !typed.is_empty() && fits(&text(option)));
            fitting.next().filter(|_| fitting.next().is_none())
        };
        // A whole text wins over the longer ones that start with it.
        only(&|text| text == typed).or_else(|| only(&|text| text.starts_with(&typed)))
    }
}

/// A text in small letters, as a plain keyboard gives it. French has a no-break space in `Qui ?`, and curls `l’été`.
fn as_typed(text: &str) -> String {
    let plain = text.trim().nfkc().collect::<String>().to_lowercase();
    plain.replace(['‘', '’', '‚'], "'").replace(['“', '”', '„'], "\"")
}

impl Story {
    /// The menus on offer: the one at which the story is [asking](Self::asking), if any, and then the live ones from
    /// the oldest on.
    pub fn menus(&mut self) -> Vec<Menu> {
        let menus = self.inner.menus();
        let option = |option: hap_runtime::MenuOption, agent| {
            let line = self.program.line(&self.text_of(&option), Some(agent), self.language());
            MenuOption {
                id: option.id,
                text: line.text.clone(),
                line,
                place: self.program.place(option.span),
            }
        };
        let menu = |menu: hap_runtime::Menu| Menu {
            id: menu.serial,
            agent: self.program.export_entity(menu.agent),
            live: menu.is_live,
            deadline: menu.deadline,
            options: menu.options.into_iter().map(|each| option(each, menu.agent)).collect(),
            place: self.program.place(self.program.ir().steps[menu.step].span),
        };
        menus.into_iter().map(menu).collect()
    }

    /// Answers a menu. A live one takes the answer in its agent's next turn, if the option is still open then.
    /// Returns false if the option is not on offer.
    pub fn choose(&mut self, option: OptionId, host: &mut dyn Host) -> bool {
        if self.link.recorder.is_some() {
            let Some((_, text)) = self.options_as_written().find(|(id, _)| *id == option) else {
                return false;
            };
            self.note(|_| Entry::Choose { option: option.0, text });
        }
        let is_taken = self.inner.choose(option, &mut self.link.bridge(&self.program, host));
        self.after_call();
        is_taken
    }

    /// The option that a recording means. An edit may have moved it or reworded it.
    pub(crate) fn find_option(&mut self, id: u64, text: &str) -> Option<MenuOption> {
        let likeness = |(other, written): &(OptionId, String)| (written == text, other.0 == id);
        let (found, _) =
            self.options_as_written().filter(|it| likeness(it) != (false, false)).max_by_key(likeness)?;
        self.menus().into_iter().flat_map(|menu| menu.options).find(|option| option.id == found)
    }

    /// An option's text may be any value.
    fn text_of(&self, option: &hap_runtime::MenuOption) -> Shared<Text> {
        match &option.text {
            hap_runtime::Value::Text(text) => text.clone(),
            other => Shared::new(Text::new(self.inner.show(other))),
        }
    }

    fn options_as_written(&mut self) -> impl Iterator<Item = (OptionId, String)> {
        let options = self.inner.menus().into_iter().flat_map(|menu| menu.options);
        options.map(|option| (option.id, self.text_of(&option).to_string()))
    }
}
