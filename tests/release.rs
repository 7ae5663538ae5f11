//! Files that earlier releases wrote still mean what they meant.

use std::collections::{BTreeMap, BTreeSet};

use callgrind_tools::model::{FunctionId, Marks, Profile};
use serde_json::Value;

use crate::support::{Report, parse, profile_samples, records, sample, sh};

const MARKS: [(&str, Marks); 3] = [
    ("estimated-cost", Marks::ESTIMATED_COST),
    ("estimated-count", Marks::ESTIMATED_COUNT),
    ("through-removed", Marks::THROUGH_REMOVED),
];

/// The folder of the first release that stored stacks and totals.
const WITH_TOTALS: &str = "/c362610/";

/// The object, the file and the name.
type Function = [String; 3];

/// What a part says, function by function.
#[derive(Debug, Default, PartialEq)]
struct Content {
    notes: BTreeSet<String>,
    /// By function, callee if it is a call, and column. A call's count comes before its costs.
    figures: BTreeMap<(Function, Option<Function>, usize), u64>,
    marks: BTreeSet<(Function, Function, &'static str)>,
}

impl Content {
    fn add(&mut self, function: &Function, callee: Option<&Function>, figures: &[u64]) {
        for (column, &figure) in figures.iter().enumerate().filter(|&(_, &figure)| figure > 0) {
            *self.figures.entry((function.clone(), callee.cloned(), column)).or_default() += figure;
        }
    }

    /// The parts as the library reads them.
    fn of_profile(profile: &Profile) -> Vec<Self> {
        let symbols = &profile.symbols;
        let function = |id: FunctionId| {
            [symbols.object_of(id), symbols.file_of(id), symbols.name_of(id)]
                .map(|it| it.to_string())
        };
        let mut parts = Vec::new();
        for part in &profile.parts {
            let notes = part.header().descriptions.iter().map(ToString::to_string).collect();
            let mut content = Self { notes, ..Self::default() };
            for (id, body) in part.bodies() {
                body.costs().for_each(|(_, costs)| content.add(&function(id), None, costs));
                for (call, costs) in body.calls() {
                    let (caller, callee) = (function(id), function(call.callee));
                    content.add(&caller, Some(&callee), &[&[call.count], costs].concat());
                    for (word, _) in MARKS.into_iter().filter(|it| call.marks.contains(it.1)) {
                        content.marks.insert((caller.clone(), callee.clone(), word));
                    }
                }
            }
            parts.push(content);
        }
        parts
    }

    /// The parts of a file in the canonical form, read without the code under test.
    fn of_text(text: &str) -> Vec<Self> {
        let (mut parts, mut content) = (Vec::new(), Self::default());
        let mut names: [BTreeMap<&str, &str>; 3] = Default::default();
        let (mut function, mut callee) = (Function::default(), Function::default());
        let (mut file, mut callee_file) = (String::new(), None);
        let (mut positions, mut marks, mut count) = (1, "", None);
        for line in text.lines() {
            let mut name = |kind: usize, value| expanded(&mut names[kind], value);
            match line.split_once(['=', ':']) {
                Some(("ob", value)) => function[0] = name(0, value),
                Some(("fl", value)) => {
                    function[1] = name(1, value);
                    file.clone_from(&function[1]);
                }
                Some(("fi" | "fe", value)) => file = name(1, value),
                Some(("fn", value)) => function[2] = name(2, value),
                Some(("cob", value)) => callee[0] = name(0, value),
                Some(("cfi", value)) => callee_file = Some(name(1, value)),
                Some(("cfn", value)) => {
                    callee[1] = callee_file.take().unwrap_or_else(|| file.clone());
                    callee[2] = name(2, value);
                }
                Some(("# ob", value)) => _ = name(0, value),
                Some(("# fl", value)) => _ = name(1, value),
                Some(("# fn", value)) => _ = name(2, value),
                Some(("calls", value)) => count = value.split(' ').next(),
                Some(("# mark", value)) => marks = value,
                Some(("desc", value)) => _ = content.notes.insert(value.trim().into()),
                Some(("positions", value)) => positions = value.split_whitespace().count(),
                Some(("totals", _)) => parts.push(std::mem::take(&mut content)),
                None if line.starts_with(|it: char| it.is_ascii_digit()) => {
                    let (count, marks) = (count.take(), std::mem::take(&mut marks));
                    if function[2] == "(no caller)" {
                        continue;
                    }
                    let figures = count.into_iter().chain(line.split(' ').skip(positions));
                    let figures: Vec<u64> = figures.map(|it| it.parse().unwrap()).collect();
                    content.add(&function, count.map(|_| &callee), &figures);
                    for (word, _) in MARKS.into_iter().filter(|it| marks.contains(it.0)) {
                        content.marks.insert((function.clone(), callee.clone(), word));
                    }
                }
                _ => {}
            }
        }
        parts
    }
}

/// The name that `(1) name` defines, or that `(1)` refers to.
fn expanded<'a>(names: &mut BTreeMap<&'a str, &'a str>, value: &'a str) -> String {
    if let Some((id, name)) = value.split_once(' ') {
        names.insert(id, name);
        return name.into();
    }
    names[value].into()
}

/// The path and the text of each stored profile.
fn stored() -> Vec<(String, String)> {
    let is_stored =
        |path: &String| path.starts_with("samples/release/") && path.ends_with(".callgrind");
    let paths = profile_samples().into_iter().filter(is_stored);
    let files: Vec<_> =
        paths.map(|path| (path.clone(), String::from_utf8(sample(&path)).unwrap())).collect();
    assert!(files.len() > 10);
    files
}

/// The names that reach themselves, once recursion levels are folded.
fn names_in_cycles(parts: &[Content]) -> BTreeSet<&str> {
    fn plain(function: &Function) -> &str {
        function[2].split('\'').next().unwrap()
    }
    let keys = parts.iter().flat_map(|part| part.figures.keys());
    let calls: BTreeSet<_> = keys
        .filter_map(|(caller, callee, _)| Some((plain(caller), plain(callee.as_ref()?))))
        .collect();
    let reaches_itself = |start: &&str| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![*start]);
        while let Some(next) = pending.pop() {
            let callees = calls.iter().filter(|call| call.0 == next).map(|call| call.1);
            pending.extend(callees.filter(|&callee| reached.insert(callee)));
        }
        reached.contains(start)
    };
    calls.iter().map(|call| call.0).filter(reaches_itself).collect()
}

#[test]
fn the_stored_files_hold_every_mark_and_note() {
    let all: String = stored().into_iter().map(|(_, text)| text).collect();
    let notes = [
        "desc: Calls: counts are samples, not calls",
        "desc: Call costs: shared out by call count, not measured",
        "desc: Self costs: include estimated shares of removed code",
        "desc: Stripped: removed code is charged to its caller",
        "desc: Stripped: removed code is charged to its library",
        "desc: Stripped: the cost of removed code is discarded",
        "desc: Program: ",
        "desc: Self costs: samples on the border of two functions are shared out",
        "# mark: re-enters",
        "# totals from: stacks",
        "# totals from: levels",
        "# totals from: stated",
        "# totals from: pairs",
        "# total: 1",
        "# total: doubtful",
        "# total: guessed-pairs",
        "# ob=",
        "# fl=",
        "# fn=",
        "# frame: ",
        " inlined\n",
        "0 through-removed\n",
        "# stack: ",
    ];
    for piece in MARKS.map(|(word, _)| word).into_iter().chain(notes) {
        assert!(all.contains(piece), "{piece}");
    }
}

#[test]
fn the_library_reads_the_same_costs_calls_marks_and_notes() {
    for (path, text) in stored() {
        assert_eq!(Content::of_profile(&parse(&text)), Content::of_text(&text), "{path}");
    }
}

#[test]
fn a_merge_writes_the_same_costs_calls_marks_and_notes() {
    for (path, text) in stored() {
        let merged = sh(&format!("callgrind-merge --strict --keep-parts {path}"));
        assert_eq!(Content::of_text(&merged), Content::of_text(&text), "{path}");
        assert_eq!(records(&parse(&merged)), records(&parse(&text)), "{path}");
    }
}

#[test]
fn json_keeps_every_field_and_value_but_the_totals_in_cycles() {
    for (path, text) in stored() {
        let then: Value =
            serde_json::from_slice(&sample(&path.replace(".callgrind", ".json"))).unwrap();
        let now: Value =
            serde_json::from_str(&sh(&format!("callgrind-report --json {path}"))).unwrap();
        assert_keeps(&then, &now, &["functions"], &path);

        let parts = Content::of_text(&text);
        let in_cycles = names_in_cycles(&parts);
        let [then, now] = [&then, &now].map(|it| it["functions"].as_array().unwrap());
        assert_eq!(now.len(), then.len(), "{path}");
        for old in then {
            let name = old["name"].as_str().unwrap();
            let is_same =
                |new: &&Value| ["name", "file", "object"].iter().all(|it| new[it] == old[it]);
            let new = now.iter().find(is_same).unwrap_or_else(|| panic!("{path}: no {name}"));
            let corrected: &[_] = if in_cycles.contains(name) && !path.contains(WITH_TOTALS) {
                &["inclusive", "inclusive_is_estimate"]
            } else {
                &[]
            };
            assert_keeps(old, new, corrected, &format!("{path}: {name}"));
        }
    }
}

#[test]
fn stacks_and_totals_survive_a_merge() {
    let comments = |text: &str| {
        let is_of_header = |line: &str| line.starts_with("# cmd:") || line.starts_with("# event:");
        let lines = text.lines().filter(|line| line.starts_with('#') && !is_of_header(line));
        Vec::from_iter(lines.map(String::from))
    };
    for (path, text) in stored().into_iter().filter(|(path, _)| path.contains(WITH_TOTALS)) {
        let merged = sh(&format!("callgrind-merge --strict --keep-parts {path}"));
        assert_eq!(comments(&merged), comments(&text), "{path}");
    }
}

#[test]
fn stored_stacks_give_the_same_paths() {
    for (path, _) in stored().into_iter().filter(|(_, text)| text.contains("# stack: ")) {
        let then = sample(&path.replace(".callgrind", ".folded"));
        let now = sh(&format!("callgrind2folded --strict --full-names {path}"));
        assert_eq!(now.as_bytes(), then, "{path}");
    }
}

#[test]
fn a_stored_pprof_file_keeps_its_costs() {
    let costs = |report: Report| {
        let rows = report.functions.into_iter().map(|it| (it.name, it.own, it.inclusive));
        (report.totals, BTreeSet::from_iter(rows))
    };
    let then = String::from_utf8(sample("samples/release/c362610/shares.json")).unwrap();
    let now = Report::of("cat samples/release/c362610/shares.pb.gz");
    assert_eq!(costs(now), costs(Report::from_json(&then)));
}

/// Requires every field of `old` in `new`, and with the same value unless it may differ.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, may_differ: &[&str], place: &str) {
    for (field, value) in old.as_object().unwrap() {
        let kept = new.get(field).unwrap_or_else(|| panic!("{place}: no `{field}`"));
        assert!(
            kept == value || may_differ.contains(&&**field),
            "{place}: `{field}` was {value}, is {kept}"
        );
    }
}
