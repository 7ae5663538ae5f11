//! Profiles in forms that are easy to compare.

use std::collections::BTreeMap;

use callgrind_tools::formats;
use callgrind_tools::model::{FunctionId, Position, Profile};
use serde::Deserialize;

use super::Shell;

#[derive(Debug, Deserialize, PartialEq)]
pub struct Report {
    pub events: Vec<String>,
    pub totals: Vec<u64>,
    pub functions: Vec<Function>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Function {
    pub name: String,
    pub file: String,
    pub object: String,
    pub calls: Option<u64>,
    #[serde(rename = "self")]
    pub own: Vec<u64>,
    #[serde(default)]
    pub self_is_estimate: bool,
    pub inclusive: Vec<u64>,
    pub inclusive_is_estimate: Vec<bool>,
    #[serde(default)]
    pub inclusive_bound: Vec<Option<String>>,
}

impl Report {
    /// The report on the profile that a script prints.
    #[track_caller]
    pub fn of(script: &str) -> Self {
        Shell::new().report(script)
    }

    pub fn from_json(json: &str) -> Self {
        serde_json::from_str(json).unwrap()
    }

    /// The functions of this name, with any parameters or number after it.
    pub fn all(&self, name: &str) -> Vec<&Function> {
        let is_suffix = |rest: &str| {
            rest.is_empty()
                || rest.starts_with(" #")
                || rest.starts_with('(') && !rest.contains(")::")
        };
        self.functions
            .iter()
            .filter(|it| it.name.strip_prefix(name).is_some_and(is_suffix))
            .collect()
    }

    #[track_caller]
    pub fn get(&self, name: &str) -> &Function {
        match self.all(name)[..] {
            [function] => function,
            _ => panic!("not one `{name}` among {:#?}", self.names()),
        }
    }

    pub fn names(&self) -> Vec<&str> {
        self.functions.iter().map(|function| &*function.name).collect()
    }
}

impl Function {
    pub fn bound(&self) -> Option<&str> {
        self.inclusive_bound.first()?.as_deref()
    }

    /// The inclusive cost, after its sign if it is not exact.
    pub fn total(&self) -> String {
        let sign = match self.bound() {
            Some("upper") => "≤",
            Some(_) => "≥",
            None if self.inclusive_is_estimate[0] => "~",
            None => "",
        };
        format!("{sign}{}", self.inclusive[0])
    }

    /// Self cost, inclusive cost and calls.
    pub fn figures(&self) -> (u64, u64, u64) {
        (self.own[0], self.inclusive[0], self.calls.unwrap_or(0))
    }
}

#[track_caller]
pub fn parse(text: impl AsRef<[u8]>) -> Profile {
    let (profile, warnings) = formats::read(text.as_ref()).unwrap();
    assert!(warnings.iter().all(|warning| warning.is_note), "{warnings:?}");
    profile
}

pub fn canonical(profile: &Profile) -> Vec<u8> {
    let mut text = Vec::new();
    formats::write(profile, &mut text).unwrap();
    text
}

/// Each cost, call and jump as a line of text, with its figures by event. Parts are added up.
pub fn records(profile: &Profile) -> BTreeMap<String, BTreeMap<String, u64>> {
    let symbols = &profile.symbols;
    let name = |id: FunctionId| {
        format!("{}|{}|{}", symbols.object_of(id), symbols.file_of(id), symbols.name_of(id))
    };
    let at = |it: Position| format!("{}:{}@{:x}", symbols.file(it.file), it.line, it.address);
    let mut records: BTreeMap<String, BTreeMap<String, u64>> = BTreeMap::new();
    for part in &profile.parts {
        let mut add = |key: String, count: u64, costs: &[u64]| {
            let events =
                part.header().event_names().map(ToString::to_string).zip(costs.iter().copied());
            let figures = records.entry(key).or_default();
            for (event, cost) in
                events.chain([("count".into(), count)]).filter(|&(_, cost)| cost > 0)
            {
                *figures.entry(event).or_default() += cost;
            }
        };
        for (id, body) in part.bodies() {
            body.costs().for_each(|(&it, costs)| add(format!("{} {}", name(id), at(it)), 0, costs));
            for (call, costs) in body.calls() {
                let target =
                    format!("{}:{}@{:x}", name(call.callee), call.target_line, call.target_address);
                add(format!("{} {} calls {target}", name(id), at(call.site)), call.count, costs);
            }
            for jump in body.jumps() {
                let key = format!("{} {} jumps {}", name(id), at(jump.source), at(jump.target));
                add(format!("{key} executed"), jump.executed.unwrap_or(0), &[]);
                add(key, jump.taken, &[]);
            }
        }
    }
    records
}
