//! The first answer, and the commands to try next.

use std::ffi::OsString;
use std::path::{self, Path};

use clap::Parser;

use super::results::Written;
use crate::cli::commands::{Report, ToHtml};
use crate::cli::console::{shell_word, shell_word_of};
use crate::cli::{Console, Failure, Outcome, as_invoked};
use crate::names::IDLE;

pub(super) fn show(written: &Written, opens: bool, console: &mut Console) -> Outcome {
    // The views would say again what the reader of the recording has said.
    let mut silent = Console::new(console.command(), true, false);
    if !console.is_quiet() {
        console.summary("\n");
        let options = report_options(written).into_iter().chain(["--top=10"]).map(OsString::from);
        parsed::<Report>(options, &written.file)?.on_standard_error().run(&mut silent)?;
        console.summary(&next_steps(written));
    }
    if opens {
        let page =
            path::absolute(written.result.with_added_extension("html")).map_err(Failure::new)?;
        parsed::<ToHtml>(["-o".into(), page.clone().into()], &written.file)?.run(&mut silent)?;
        console.summary(&format!("The page is {}\n", shell_word_of(page.as_ref())));
        if let Err(error) = opener::open_browser(&page) {
            console.note(format_args!(
                "no browser could be started ({error}); open the page yourself"
            ));
        }
    }
    Ok(())
}

/// What makes a report show that which was asked for.
fn report_options(written: &Written) -> Vec<&str> {
    let event = written.event.as_deref().map(|event| ["--event", event]);
    event.into_iter().chain(written.has_idle.then_some(["--ignore", IDLE])).flatten().collect()
}

/// A view of the user's code.
fn parsed<C: Parser>(options: impl IntoIterator<Item = OsString>, file: &Path) -> Outcome<C> {
    let words = ["".into(), "--mine".into()].into_iter().chain(options);
    C::try_parse_from(words.chain(["--".into(), file.into()])).map_err(Failure::new)
}

fn next_steps(written @ Written { file, result, has_times, .. }: &Written) -> String {
    let is_like_option = file.as_os_str().as_encoded_bytes().starts_with(b"-");
    let file = shell_word_of(Path::new(if is_like_option { "." } else { "" }).join(file).as_ref());
    let options =
        String::from_iter(report_options(written).into_iter().map(|it| shell_word(it) + " "));
    let [report, html] = ["callgrind-report", "callgrind2html"].map(as_invoked);
    let steps = [
        Some(format!("{report} --mine --lines {options}{file}")),
        has_times.then(|| format!("{report} --timeline {options}{file}")),
        Some(format!("{html} --mine --source {file} -o profile.html")),
    ];
    let steps = String::from_iter(steps.into_iter().flatten().map(|step| format!("  {step}\n")));
    format!("\nWrote {}. Next, try:\n{steps}", shell_word_of(result.as_ref()))
}
