//! `--mine`, which strips a profile before it is shown, and what there is to say about any strip.

use clap::Args;

use super::{Console, Outcome, pattern};
use crate::formats::ReadOptions;
use crate::model::{Detail, Grouping, Profile};
use crate::names::{Ambiguity, Fold, Pattern};
use crate::transform::{FoldOptions, Remark, StripOptions, Stripped, fold, strip};

#[derive(Args)]
pub struct Mine {
    /// Show only your code, with the cost of the libraries that it calls
    #[arg(long)]
    pub(super) mine: bool,
    /// With --mine, keep these functions, files, objects or packages too
    #[arg(long, value_name = "PATTERN", value_parser = pattern(), requires = "mine")]
    except: Vec<Pattern>,
}

impl Mine {
    /// What `load` reads, as if it had passed through `callgrind-strip --mine` if that is asked for.
    pub(super) fn load(
        &self,
        options: ReadOptions,
        console: &mut Console,
        load: impl FnOnce(ReadOptions, &mut Console) -> Outcome<Profile>,
    ) -> Outcome<Profile> {
        if !self.mine {
            return load(options, console);
        }
        let stripped = self.strip(load(unfolded(&options), console)?)?;
        tell_about(&stripped, console);
        Ok(fold(&stripped.profile, &folding(&options))?)
    }

    /// Whether all code of others is to be left out.
    pub(super) fn is_only_users(&self) -> bool {
        self.mine && self.except.is_empty()
    }

    pub(super) fn strip(&self, profile: Profile) -> Outcome<Stripped> {
        Ok(strip(
            profile,
            &StripOptions { mine: true, except: self.except.clone(), ..StripOptions::default() },
        )?)
    }
}

/// Lines, levels, contexts and stacks all make a strip more exact.
pub(super) fn unfolded(options: &ReadOptions) -> ReadOptions {
    let detail = if options.detail == Detail::Function { Detail::Line } else { options.detail };
    ReadOptions {
        detail,
        grouping: Grouping::Parts,
        fold: Fold::default(),
        drop_stacks: false,
        ..options.clone()
    }
}

/// What a reader with these options would have folded.
pub(super) fn folding(options: &ReadOptions) -> FoldOptions {
    let &ReadOptions { fold, detail, grouping, drop_stacks, .. } = options;
    FoldOptions { fold, detail, grouping, drop_stacks }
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
    stripped.remarks.iter().for_each(|&remark| console.note(text_of(remark)));
}

fn text_of(remark: Remark) -> &'static str {
    match remark {
        Remark::NothingRemoved => "nothing was removed",
        Remark::MostlyPackages => {
            "most of what is left is third-party packages; --mine removes those too"
        }
        Remark::NothingOfTheUsers => "no code was found to be yours; name it with --except PATTERN",
        Remark::JoinedInstances => {
            "Callgrind has joined the instances of each Rust generic, so some calls may be \
             guesses; record with --demangle=no to keep them apart"
        }
        Remark::PackagesMayStay(Ambiguity::ShortPythonPaths) => {
            "these paths do not tell packages from your code, so both are kept; record with \
             py-spy's --full-filenames"
        }
        Remark::PackagesMayStay(Ambiguity::Java) => {
            "Java's names do not tell packages from your code, so both are kept; name yours with \
             callgrind-strip --keep-function 'com/yours/*'"
        }
        Remark::PackagesMayStay(Ambiguity::NoFiles) => {
            "the profile names none of your source files, so packages that are part of the program \
             are kept; build with debug information, and for perf read perf.data itself"
        }
    }
}
