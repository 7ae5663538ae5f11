//! `--mine`, which strips a profile before it is shown, and what there is to say about any strip.

use clap::Args;

use super::{Console, pattern};
use crate::names::{Ambiguity, Pattern};
use crate::transform::{Remark, StripOptions, Stripped};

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
    /// Whether all code of others is to be left out.
    pub(super) fn is_only_users(&self) -> bool {
        self.mine && self.except.is_empty()
    }

    pub(super) fn options(&self) -> StripOptions {
        StripOptions { mine: true, except: self.except.clone(), ..StripOptions::default() }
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
    for &remark in &stripped.remarks {
        console.note(match remark {
            Remark::NothingOfTheUsers if is_selected => {
                "none of the selected cost arose below your code"
            }
            _ => text_of(remark),
        });
    }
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
