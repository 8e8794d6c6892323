//! Writes a finding down so that it can be played again: as a shell command, or as a story test.

use super::finding::{Case, Finding};
use super::{Explorer, Report};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::story_test::{EXTENSION, StoryTest};
use crate::terminal::printable;
use std::path::Path;

const LONGEST_NAME: usize = 60;

impl Explorer {
    /// As names and values, which are the same for `hap run` and in the head of a story test.
    fn settings(&self, case: &Case) -> Vec<(&'static str, String)> {
        let mut settings = vec![("seed", case.playthrough.seed.to_string())];
        settings.extend(case.ticks.map(|ticks| ("ticks", ticks.to_string())));
        settings.extend(self.source.set.iter().map(|(name, value)| ("set", format!("{name}={value}"))));
        settings.extend(self.source.limit.iter().map(|(name, value)| ("limit", format!("{name}={value}"))));
        settings
    }

    pub(super) fn replay_command(&self, case: &Case) -> String {
        let quoter = shlex::Quoter::new().allow_nul(true);
        let quoted = |word: &str| format!(" {}", quoter.quote(word).unwrap_or_default());
        let flags: String =
            self.settings(case).iter().map(|(name, value)| format!(" --{name}{}", quoted(value))).collect();
        let run = format!("hap run{}{flags}", quoted(&self.file.to_string_lossy()));
        if !self.program.has_player() {
            return run;
        }
        let commands: String = case.playthrough.commands.iter().map(|command| quoted(command)).collect();
        format!("printf '%s\\n'{commands} | {run}")
    }

    /// Gives the number of files written. It never overwrites one, and does not write the same test twice.
    pub fn write_tests(&self, report: &Report, folder: &Path) -> Outcome<usize> {
        std::fs::create_dir_all(folder).map_err(|error| Failure::unwritable(folder, &error))?;
        let whole = |path: &Path| path.canonicalize().map_err(|error| Failure::unreadable(path, &error));
        let script = whole(&self.file)?;
        let script = pathdiff::diff_paths(&script, whole(folder)?).unwrap_or(script);
        let mut written = 0;
        for case in &report.cases {
            let text = self.story_test(case, &script, folder)?;
            for number in 1.. {
                let suffix = if number == 1 { String::new() } else { format!("_{number}") };
                let path = folder.join(format!("{}{suffix}.{EXTENSION}", name(&case.finding)));
                if !path.exists() {
                    files::replace(&path, text.as_bytes())?;
                    written += 1;
                    break;
                } else if files::read_text(&path).is_ok_and(|old| old == text) {
                    break;
                }
            }
        }
        Ok(written)
    }

    /// A run with an error has no transcript, so its test holds only the commands, and fails until it is mended.
    fn story_test(&self, case: &Case, script: &Path, folder: &Path) -> Outcome<String> {
        let about = printable(&case.finding.message()).replace('\n', " ");
        let settings: String =
            self.settings(case).iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let commands: String =
            case.playthrough.commands.iter().map(|command| format!("> {command}\n")).collect();
        let text = format!(
            "hap test 1\n// Found by `hap explore` ({}): {about}\nscript: {}\n{settings}---\n{commands}",
            case.finding.kind(),
            script.to_string_lossy().replace('\\', "/"),
        );
        if let Finding::Fault(_) = case.finding {
            return Ok(text);
        }
        let test = StoryTest::parse(&text, &folder.join("new"))?;
        Ok(test.with_transcript(&test.replay(&[])?))
    }
}

fn name(finding: &Finding) -> String {
    let about = match finding.place() {
        Some(place) => {
            format!("{}_{}", Path::new(place.file()).file_stem().unwrap_or_default().display(), place.line())
        }
        None => finding.message(),
    };
    let plain = about.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    format!("{}_{}", finding.kind(), plain.take(LONGEST_NAME).collect::<String>())
}
