//! `callgrind-diff`: reading two profiles alike, and judging the change.

use std::path::PathBuf;

use super::load::STANDARD_STREAM;
use super::siblings::warn_of_unread_dumps;
use super::view::{event_list, metric, with_a_part};
use super::{Console, Failure, Limit, Loader, Naming, Outcome, Output};
use crate::analysis::{Diff, View};
use crate::model::{Detail, Profile};
use crate::render;

pub struct Comparison {
    pub files: [PathBuf; 2],
    pub loader: Loader,
    pub naming: Naming,
    pub event: Option<String>,
    pub compares_inclusive: bool,
    pub limit: Limit,
    pub is_json: bool,
    pub fail_above: Option<f64>,
}

pub fn diff(comparison: &Comparison, output: &Output, console: &mut Console) -> Outcome {
    let Comparison { files, loader, naming, .. } = comparison;
    if files.iter().all(|file| file == STANDARD_STREAM) {
        return Err(Failure::new("only one of the two profiles can come from standard input"));
    }
    warn_of_unread_dumps(files, Some("callgrind-merge"), console);
    let mut options = naming.options(Detail::Function);
    options.fold.clones = true;
    let mut load =
        |side: usize| with_a_part(loader.load(&files[side..=side], options.clone(), console)?);
    let (old, new) = (load(0)?, load(1)?);

    let event = match &comparison.event {
        Some(event) => event.as_bytes(),
        None => common_event(&old, &new)?,
    };
    let [old, new] = [&*old, &*new].map(|Profile { symbols, parts }| {
        Outcome::Ok(View::new(
            symbols,
            &parts[0],
            vec![metric(&parts[0], event)?],
            naming.full_names,
        ))
    });
    let (old, new) = (old?, new?);
    let diff = Diff::new(&old, &new, comparison.compares_inclusive);
    let rows = comparison.limit.rows(comparison.is_json);
    match comparison.is_json {
        true => output.write(console, |out| render::diff_json(&diff, rows, out))?,
        false => output.print(&render::diff(&diff, rows, output.look()), console)?,
    }
    match (diff.growth_in_percent(), comparison.fail_above) {
        (growth, Some(limit)) if growth > limit => {
            Err(Failure::Regression(match growth.is_finite() {
                true => format!("the total grew by {growth:.2}%, which is more than {limit}%"),
                false => "the total grew from nothing".into(),
            }))
        }
        _ => Ok(()),
    }
}

fn common_event<'a>(old: &'a Profile, new: &Profile) -> Outcome<&'a [u8]> {
    let (old, new) = (&old.parts[0], &new.parts[0]);
    let common = old.header().event_names().find(|name| new.header().metric(name).is_some());
    common.map(|name| &**name).ok_or_else(|| {
        let (old, new) = (event_list(old), event_list(new));
        Failure::new(format!(
            "the profiles have no event in common: the old has {old}, the new {new}"
        ))
    })
}
