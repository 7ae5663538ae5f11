//! Reading two profiles alike, and finding the same event in both.

use std::path::Path;

use bstr::BStr;

use super::files::STANDARD_STREAM;
use super::view::{event_list, fitting, metric};
use super::{Failure, Outcome};
use crate::analysis::View;
use crate::model::{Metric, Part, Profile};
use crate::names::printable;

pub(super) fn refuse_two_streams<'a>(files: impl Iterator<Item = &'a Path>) -> Outcome {
    match files.filter(|&file| file == STANDARD_STREAM).nth(1) {
        Some(_) => Err(Failure::new("only one of the two profiles can come from standard input")),
        None => Ok(()),
    }
}

/// The old and the new profile, each with one part, in one event.
pub(super) fn views<'a>(
    event: Option<&[u8]>,
    profiles: [&'a Profile; 2],
    full_names: bool,
) -> Outcome<[View<'a>; 2]> {
    let metrics = metrics(event, &profiles[0].parts[0], &profiles[1].parts[0])?;
    Ok([0, 1].map(|side| {
        let Profile { symbols, parts } = profiles[side];
        View::new(symbols, &parts[0], vec![metrics[side].clone()], full_names)
    }))
}

/// The event in both parts, in the finer of their units. The default is the first that both have.
pub(super) fn metrics(event: Option<&[u8]>, old: &Part, new: &Part) -> Outcome<[Metric; 2]> {
    let counterpart = |name: &[u8], from: &Part, to: &Part| {
        let column = from.header().event_names().position(|it| it == name);
        let column = column.filter(|&it| it < from.header().events.len());
        let converted = column.and_then(|it| to.header().counterpart(from.header(), it));
        converted.map(|it| Metric::of_column(to.header(), it)).or(to.header().metric(name))
    };
    let [in_old, in_new] = match event {
        Some(name) => [
            counterpart(name, new, old).map_or_else(|| metric(old, name), Ok)?,
            counterpart(name, old, new).map_or_else(|| metric(new, name), Ok)?,
        ],
        None => {
            let pair = |name: &BStr| {
                Some([old.header().metric(name)?, counterpart(name, old, new)?])
                    .filter(|[old, new]| old.event().has_unit_like(new.event()))
            };
            old.header().event_names().find_map(pair).ok_or_else(|| {
                let (old, new) = (event_list(old), event_list(new));
                Failure::new(format!(
                    "the profiles have no event in common, in units that convert: the old has {old}, the new {new}"
                ))
            })?
        }
    };
    if !in_old.event().has_unit_like(in_new.event()) {
        let name = printable(in_new.name());
        return Err(Failure::new(format!(
            "the profiles count `{name}` in units that do not convert"
        )));
    }
    Ok([fitting(in_old.in_unit_of(&in_new), old)?, fitting(in_new.in_unit_of(&in_old), new)?])
}
