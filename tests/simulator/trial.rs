//! Putting one case through every view, and saying all that is needed to repeat a failure.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::case::{Case, Filter, Known};
use super::forms::{Form, folded};
use super::judge::Judge;
use super::pictures::{Scope, picture};
use super::program::Name;
use super::{paths, reports};
use crate::support::Random;
use crate::support::Shell;

#[derive(Clone, Copy)]
enum View {
    Json,
    Table,
    Function(Name),
    Why(Name),
    Tree(Option<Name>),
    Diff,
    Dot(Scope),
    Vcg(Scope),
    Folded,
    Map,
}

impl View {
    /// Every view, with functions chosen at random where it takes one.
    fn all(case: &Case, profile: &str, random: &mut Random) -> Vec<Self> {
        let mut names = Vec::from_iter(case.facts.truth.sampled().names());
        names.retain(|name| !name.starts_with('('));
        // A share may come out as nothing.
        names.retain(|name| !case.facts.is_shared_out || profile.contains(&format!(") {name}")));
        if names.is_empty() {
            return vec![Self::Json];
        }
        let mut name = || random.pick(&names);
        let mut views = vec![
            Self::Json,
            Self::Table,
            Self::Function(name()),
            Self::Why(name()),
            Self::Tree(None),
            Self::Tree(Some(name())),
            Self::Diff,
            Self::Dot(Scope::All),
            Self::Dot(Scope::Root(name())),
            Self::Dot(Scope::Leaf(name())),
            Self::Vcg(Scope::All),
            Self::Folded,
            Self::Map,
        ];
        if case.facts.known == Known::Stacks {
            views.extend([Self::Dot(Scope::Pruned), Self::Vcg(Scope::Pruned)]);
        }
        views
    }

    fn script(self) -> String {
        let command = match self {
            Self::Json => "callgrind-report --json".into(),
            Self::Table => "callgrind-report --all".into(),
            Self::Function(name) => format!("callgrind-report --function {name}"),
            Self::Why(name) => format!("callgrind-report --all --why {name}"),
            Self::Tree(None) => "callgrind-report --threshold 0 --tree".into(),
            Self::Tree(Some(root)) => format!("callgrind-report --threshold 0 --root {root}"),
            Self::Diff => "callgrind-diff --json --sort total in0".into(),
            Self::Dot(scope) => format!("callgrind2dot {}", scope.options()),
            Self::Vcg(scope) => format!("callgrind2vcg {}", scope.options()),
            Self::Folded => "callgrind2folded".into(),
            Self::Map => "callgrind2map".into(),
        };
        command + " profile"
    }

    fn faults(self, case: &Case, out: &str, err: &str) -> Vec<String> {
        let mut judge = Judge::new(&case.facts);
        match self {
            Self::Json => reports::json(&mut judge, out),
            Self::Table => reports::table(&mut judge, out),
            Self::Function(name) => reports::function(&mut judge, out, name),
            Self::Why(name) => reports::why(&mut judge, out, name),
            Self::Tree(root) => reports::tree(&mut judge, out, root),
            Self::Diff => reports::diff(&mut judge, out, &case.inputs[0].facts),
            Self::Dot(scope) | Self::Vcg(scope) => picture(&mut judge, out, scope),
            Self::Folded => paths::folded(&mut judge, out, err),
            Self::Map => paths::map(&mut judge, out),
        }
        judge.faults
    }
}

pub struct Failure {
    /// One line, with the seed, the form, the filter and the commands that failed.
    pub summary: String,
    /// The inputs, the true stacks, and each wrong output with its faults.
    pub details: String,
}

pub fn trial(seed: u64, form: Form, filter: Filter) -> Result<(), Failure> {
    let mut random = Random::new(seed, &format!("{form:?} {filter:?}"));
    let mut case = Case::new(form, filter, &mut random);
    let inputs = case.inputs.iter().enumerate();
    let shell =
        inputs.fold(Shell::new(), |shell, (at, it)| shell.and(&format!("in{at}"), &it.text));

    let (mut failed, mut details) = (Vec::new(), String::new());
    let mut run = |script: &str, judge: &dyn Fn(&str, &str) -> Vec<String>| {
        let ran = shell.run(script);
        let faults = match ran.status {
            0 => catch_unwind(AssertUnwindSafe(|| judge(&ran.out, &ran.err)))
                .unwrap_or_else(|_| vec!["the output cannot be read".into()]),
            status => vec![format!("the exit status is {status}")],
        };
        if !faults.is_empty() {
            details += &format!("\n$ {script}\n{}{}", ran.out, ran.err);
            details.extend(faults.iter().map(|fault| format!("FAULT: {fault}\n")));
            failed.push(script.to_owned());
        }
        faults.is_empty()
    };
    if run(&case.script, &|_, _| Vec::new()) {
        let profile = String::from_utf8(shell.read("profile")).unwrap();
        case.facts.has_estimated_whole =
            profile.contains("desc: Total: that of the selection is an");
        for view in View::all(&case, &profile, &mut random) {
            run(&view.script(), &|out, err| view.faults(&case, out, err));
        }
    }

    let Some(first) = failed.first() else { return Ok(()) };
    let (known, count) = (case.facts.known, failed.len());
    Err(Failure {
        summary: format!(
            "seed {seed}, {form:?}, filter {filter:?}, knowing {known:?}: {count} failed, first `{first}`"
        ),
        details: description(&case) + &details,
    })
}

fn description(case: &Case) -> String {
    let inputs = case.inputs.iter().enumerate();
    let inputs: String =
        inputs.map(|(at, it)| format!("--- in{at}, {:?}\n{}", it.form, it.text)).collect();
    let stacks = folded(&case.facts.truth);
    format!("{inputs}--- the true stacks after `{}`\n{stacks}", case.script)
}
