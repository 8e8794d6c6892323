//! Reading a text that holds lines.

use crate::value::{Case, Label, Line, Origin, Shared, Stretch, Stretches, Text, Value};
use hap_save::{LoadError, Loaded, format, get, require};
use std::sync::Arc;

/// `shared` has the values that have been read so far.
pub(super) fn read(text: &str, saved: &[format::Stretch], shared: &[Value]) -> Loaded<Text> {
    let (mut stretches, mut end) = (Stretches::default(), 0);
    for stretch in saved {
        let bytes = stretch.start as usize..stretch.end as usize;
        require(bytes.start >= end && text.get(bytes.clone()).is_some(), "a line is outside its text")?;
        end = bytes.end;
        stretches.push(Stretch { bytes, origin: Shared::new(origin(&stretch.origin, shared)?) });
    }
    Ok(Text::remembering(text.into(), stretches))
}

fn origin(saved: &format::TextOrigin, shared: &[Value]) -> Loaded<Origin> {
    let part = |saved: &format::Value| match saved {
        format::Value::Shared(index) if let Value::Text(text) = get(shared, *index)? => Ok(text.clone()),
        _ => Err(LoadError::Damaged("a part of a line is no text")),
    };
    Ok(match saved {
        format::TextOrigin::Line { id, tags, holes } => {
            let names = holes.iter().map(|(name, _)| name.clone()).collect();
            Origin::Line(Line {
                label: Arc::new(Label { id: id.clone(), tags: tags.clone(), holes: names }),
                holes: holes.iter().map(|(_, text)| part(text)).collect::<Loaded<_>>()?,
            })
        }
        format::TextOrigin::Reworded(text) => Origin::Reworded(part(text)?, Case::Same),
        format::TextOrigin::Lowered(text) => Origin::Reworded(part(text)?, Case::Lower),
        format::TextOrigin::Uppered(text) => Origin::Reworded(part(text)?, Case::Upper),
    })
}
