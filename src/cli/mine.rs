//! `--mine`, which strips a profile before it is shown, and what there is to say about any strip.

use std::collections::BTreeSet;

use bstr::BString;
use clap::Args;

use super::{Console, pattern};
use crate::names::{Ambiguity, Pattern, printable};
use crate::transform::{Remark, StripOptions, Stripped};

#[derive(Args)]
pub struct Mine {
    /// Show only your code, or PATTERN, with the cost of all that it calls
    #[arg(long, value_name = "PATTERN", value_parser = pattern(), num_args = 0..=1, require_equals = true)]
    mine: Option<Vec<Pattern>>,
    /// With --mine, keep these functions, files, objects or packages too
    #[arg(long, value_name = "PATTERN", value_parser = pattern(), requires = "mine")]
    except: Vec<Pattern>,
}

impl Mine {
    pub(super) fn is_on(&self) -> bool {
        self.mine.is_some()
    }

    /// Whether all code of others is to be left out.
    pub(super) fn is_only_users(&self) -> bool {
        self.mine.as_ref().is_some_and(Vec::is_empty) && self.except.is_empty()
    }

    /// Each option with its values as they are typed.
    pub(super) fn as_options(&self) -> impl Iterator<Item = (&'static str, Vec<String>)> {
        let typed = |patterns: &[Pattern]| patterns.iter().map(Pattern::to_string).collect();
        [("mine", typed(self.mine.as_deref().unwrap_or_default())), ("except", typed(&self.except))]
            .into_iter()
    }

    pub(super) fn options(&self) -> StripOptions {
        let (owned, except) = (self.mine.clone().unwrap_or_default(), self.except.clone());
        StripOptions { mine: true, owned, except, ..StripOptions::default() }
    }
}

pub(super) fn tell_about(stripped: &Stripped, console: &mut Console) {
    for (pattern, closest) in &stripped.unmatched {
        console.warn_unmatched(pattern, closest);
    }
    if stripped.has_estimated_callbacks {
        let advice = match stripped.could_separate_callers {
            true => "; record with Callgrind's --separate-callers=N to make them exact",
            false => "",
        };
        console.warn(format!(
            "several callers reach callbacks through the same removed code, so their shares are \
             marked as estimates{advice}"
        ));
    }
    let is_selected = stripped.profile.parts.iter().any(|part| part.header().is_selected());
    for remark in &stripped.remarks {
        console.note(match remark {
            Remark::NothingOfTheUsers if is_selected => {
                "none of the selected cost arose below your code".into()
            }
            _ => text_of(remark),
        });
    }
}

pub(super) fn about_java(projects: &BTreeSet<BString>) -> String {
    let shown = |name: &BString| {
        if name.is_empty() { "the default package".into() } else { printable(name).into_owned() }
    };
    let names = Vec::from_iter(projects.iter().map(shown)).join(" and ");
    format!(
        "{names} is taken for your code, since the main class is there; --mine=PATTERN names other code"
    )
}

fn text_of(remark: &Remark) -> String {
    let text = match remark {
        Remark::GuessedJava(projects) => return about_java(projects),
        Remark::NothingRemoved => "nothing was removed",
        Remark::MostlyPackages => {
            "most of what is left is third-party packages; --mine removes those too"
        }
        Remark::NothingOfTheUsers => "no code was found to be yours; name it with --mine=PATTERN",
        Remark::LittleOfTheUsers => {
            "hardly any cost arose below the code that was found to be yours; name it with --mine=PATTERN"
        }
        Remark::JoinedInstances => {
            "Callgrind has joined the instances of each Rust generic, so some calls may be \
             guesses; record with --demangle=no to keep them apart"
        }
        Remark::PackagesMayStay(Ambiguity::ShortPythonPaths) => {
            "these paths do not tell packages from your code, so both are kept; record with \
             py-spy's --full-filenames, or name yours with --mine=PATTERN"
        }
        Remark::PackagesMayStay(Ambiguity::Java) => {
            "no main class shows which Java packages are yours, so only well-known libraries are \
             removed; name yours with --mine=com.yours"
        }
        Remark::PackagesMayStay(Ambiguity::BareRustPaths) => {
            "files without folders do not tell other crates from yours, so both are kept; record with \
             Valgrind's --fullpath-after=, or name yours with --mine=PATTERN"
        }
        Remark::PackagesMayStay(Ambiguity::NoFiles) => {
            "the profile names none of your source files, so packages that are part of the program \
             are kept; build native code with debug information, and for perf read perf.data itself"
        }
    };
    text.into()
}
