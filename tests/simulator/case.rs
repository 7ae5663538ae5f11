//! A random run in one form, put through one filter, and what is then true of it.

use super::forms::{Form, Places};
use super::program::{Name, Program, function};
use super::truth::{Charge, Truth};
use crate::support::Random;

#[derive(Clone, Copy, Debug)]
pub enum Filter {
    None,
    Merge,
    FoldRecursion,
    FoldStacks,
    SumOfOneForm,
    SumOfTwoForms,
    SplitAndMerge,
    Strip(Charge),
    /// With so many functions to focus on, to ignore and to hide.
    Select([usize; 3]),
    /// Both a focus and an ignore, in a file whose levels were folded.
    FoldAndSelect,
}

/// The best that a profile holds, which decides what may be marked as an estimate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Known {
    Stacks,
    Levels,
    /// Nothing is promised beyond pairs, but the product may know more.
    Pairs,
}

/// What holds for one profile.
#[derive(Clone)]
pub struct Facts {
    pub truth: Truth,
    pub known: Known,
    pub is_stripped: bool,
    /// Whether a selection had only pairs to go by.
    pub is_shared_out: bool,
    /// Whether the file says that its total is an estimate, and so every percentage.
    pub has_estimated_whole: bool,
}

impl Facts {
    /// Whether a strip or a selection may have had to guess at self costs, counts and who called whom.
    pub fn may_hold_guesses(&self) -> bool {
        self.is_stripped && self.known != Known::Stacks || self.is_shared_out
    }

    pub fn knows_total_of(&self, name: &str) -> bool {
        match self.known {
            Known::Stacks => true,
            // Levels do not say which part of removed code ran below no kept caller.
            Known::Levels => !name.starts_with('('),
            Known::Pairs => false,
        }
    }
}

pub struct Input {
    pub form: Form,
    pub text: String,
    pub facts: Facts,
}

impl Input {
    fn new(program: &Program, form: Form, places: Places, random: &mut Random) -> Self {
        let mut roots = program.run(random);
        if form == Form::Perf {
            // Its reader gives the other roots one more frame, as `tests/lost_callers.rs` shows.
            roots.truncate(1);
        }
        let truth = Truth::of(&roots);
        let truth = if form.is_sampled() { truth.sampled() } else { truth };
        let known = match form {
            Form::Folded | Form::Perf | Form::Xdebug => Known::Stacks,
            Form::Callgrind | Form::CallgrindWithCallers if truth.recurses() => Known::Levels,
            _ => Known::Pairs,
        };
        let facts = Facts {
            truth,
            known,
            is_stripped: false,
            is_shared_out: false,
            has_estimated_whole: false,
        };
        Self { form, text: form.write(&roots, places), facts }
    }
}

pub struct Case {
    /// The files `in0` and, for a sum, `in1`.
    pub inputs: Vec<Input>,
    /// Makes the file `profile` of them.
    pub script: String,
    /// Those of `profile`.
    pub facts: Facts,
}

impl Case {
    pub fn new(form: Form, filter: Filter, random: &mut Random) -> Self {
        let program = Program::new(random);
        let (forms, places) = match filter {
            Filter::SumOfOneForm => (vec![form, form], Places::Named),
            Filter::SumOfTwoForms => {
                let others: Vec<_> = Form::ALL.into_iter().filter(|&it| it != form).collect();
                (vec![form, random.pick(&others)], Places::Unknown)
            }
            _ => (vec![form], Places::Named),
        };
        let inputs: Vec<_> =
            forms.into_iter().map(|form| Input::new(&program, form, places, random)).collect();

        let mut facts = inputs[0].facts.clone();
        let command = match filter {
            Filter::None => "cat in0".into(),
            Filter::Merge => "callgrind-merge in0".into(),
            Filter::FoldRecursion => "callgrind-merge --fold recursion in0".into(),
            Filter::FoldStacks => {
                if facts.known == Known::Stacks {
                    facts.known = Known::Pairs;
                }
                "callgrind-merge --fold stacks in0".into()
            }
            Filter::SumOfOneForm | Filter::SumOfTwoForms => {
                facts.truth = facts.truth.plus(&inputs[1].facts.truth);
                if facts.known != inputs[1].facts.known {
                    facts.known = Known::Pairs;
                }
                "callgrind-merge in0 in1".into()
            }
            Filter::SplitAndMerge => {
                "callgrind-split --by object -d pieces in0; callgrind-merge pieces/*".into()
            }
            Filter::Strip(charge) => strip(&mut facts, form, charge, random),
            Filter::Select(counts) => select(&mut facts, counts, random) + " in0",
            Filter::FoldAndSelect => {
                let counts = random.pick(&[[1, 0, 0], [0, 1, 0], [1, 1, 0]]);
                "callgrind-merge --fold recursion in0 | ".to_owned()
                    + &select(&mut facts, counts, random)
            }
        };
        Self { inputs, script: command + " > profile", facts }
    }
}

/// Narrows the facts so that some cost is left, and gives the command that does the same.
fn select(facts: &mut Facts, [focus, ignore, hide]: [usize; 3], random: &mut Random) -> String {
    let mut names = Vec::from_iter(facts.truth.sampled().names());
    for _ in 0..100 {
        random.shuffle(&mut names);
        let mut unused = names.iter().copied();
        let [focus, ignore] =
            [focus, ignore].map(|count| Vec::from_iter(unused.by_ref().take(count)));
        let holds = |stack: &[Name], any: &[Name]| stack.iter().any(|name| any.contains(name));
        let truth = facts
            .truth
            .selected(|stack| (focus.is_empty() || holds(stack, &focus)) && !holds(stack, &ignore));
        // A root would leave a stand-in, which the tests of strip cover.
        let is_never_root =
            |name: &Name| facts.truth.path_calls(&[name]) + facts.truth.path_total(&[name]) == 0;
        let hide = Vec::from_iter(unused.filter(is_never_root).take(hide));
        if truth.whole() == 0 {
            continue;
        }
        facts.truth = truth.stripped(&hide, Charge::Caller, "");
        facts.is_stripped = !hide.is_empty();
        if facts.known != Known::Stacks {
            (facts.known, facts.is_shared_out) = (Known::Pairs, true);
        }
        let options = [("focus", focus), ("ignore", ignore), ("hide", hide)];
        let words = options.iter().flat_map(|(option, names)| {
            names.iter().map(move |name| format!(" --{option} {name}"))
        });
        return format!("callgrind-merge{}", String::from_iter(words));
    }
    "callgrind-merge".into()
}

/// Removes up to three functions from the facts, and gives the command that does the same.
fn strip(facts: &mut Facts, form: Form, charge: Charge, random: &mut Random) -> String {
    let mut removed: Vec<Name> = facts.truth.names().into_iter().collect();
    random.shuffle(&mut removed);
    // They are of one object, so that there is no doubt which stand-in takes their cost.
    let object = function(removed[0]).object;
    removed.retain(|&name| function(name).object == object);
    removed.truncate(1 + random.below(3));
    let stand_in = match object.rsplit('/').next().filter(|_| form.has_objects()) {
        Some("app") => "(app)",
        Some("libx.so") => "(libx.so)",
        Some("liby.so") => "(liby.so)",
        _ => "(removed code)",
    };

    facts.truth = facts.truth.stripped(&removed, charge, stand_in);
    facts.is_stripped = true;
    if charge == Charge::Discard && facts.known == Known::Levels {
        facts.known = Known::Pairs;
    }
    let cost = format!("{charge:?}").to_lowercase();
    format!(
        "callgrind-strip --cost {cost} --drop-function {} in0",
        removed.join(" --drop-function ")
    )
}
