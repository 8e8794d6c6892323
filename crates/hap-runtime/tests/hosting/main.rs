//! What only a host can see of a story: the lines in its texts, its senses, its pauses, its modes and its changes.

mod entities;
mod formulas;
mod lines;
mod observers;
mod pauses;
mod senses;

use hap_ir::NameId;
use hap_runtime::save::SaveFile;
use hap_runtime::trace::TraceEvent;
use hap_runtime::value::{Shared, Text};
use hap_runtime::{Host, Linked, NoHost, Options, Story};
use std::sync::Arc;

struct OneFile<'a>(&'a str);

impl hap_compiler::Loader for OneFile<'_> {
    fn file(&self, _: &str) -> Result<String, String> {
        Ok(self.0.into())
    }

    fn library(&self, _: &str) -> Option<&str> {
        None
    }

    fn libraries(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// Ways to play a story, which must all give the same one.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Plainly,
    InReferenceMode,
    ReloadedEachTick,
}

const WAYS: [Way; 3] = [Way::Plainly, Way::InReferenceMode, Way::ReloadedEachTick];

fn link(script: &str) -> Arc<Linked> {
    let compiled = hap_compiler::compile("main.hap", &OneFile(script), &Default::default());
    let program = compiled.program.unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics));
    assert_eq!(program.validate(), Ok(()));
    Arc::new(Linked::new(program, &[]).unwrap())
}

fn start(script: &str, way: Way) -> Story {
    let mut options = Options::default();
    options.reference_mode = way == Way::InReferenceMode;
    Story::new(link(script), options, &mut NoHost)
}

fn load(story: &Story, linked: Arc<Linked>) -> Story {
    SaveFile::read(&story.save(&[])).unwrap().load(linked, story.options().clone(), &mut NoHost).unwrap().0
}

/// Plays some ticks, and gives what they printed.
fn play(story: &mut Story, way: Way, ticks: u64, host: &mut dyn Host) -> Vec<Shared<Text>> {
    let mut printed = Vec::new();
    for _ in 0..ticks {
        if way == Way::ReloadedEachTick {
            *story = load(story, story.linked().clone());
        }
        story.tick(host);
        assert_eq!(story.ending(), None);
        printed.extend(story.take_records().into_iter().filter_map(|record| match record.event {
            TraceEvent::Print { text, .. } => Some(text),
            _ => None,
        }));
    }
    printed
}

fn words(printed: Vec<Shared<Text>>) -> Vec<String> {
    printed.iter().map(Shared::to_string).collect()
}

fn name(story: &Story, spelling: &str) -> NameId {
    story.program().names.iter().find(|(_, name)| name.text == spelling).unwrap().0
}
