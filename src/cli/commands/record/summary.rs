//! The first answer, and the commands to try next.

use std::ffi::OsStr;
use std::path::{self, Path};

use clap::Parser;

use super::results::Written;
use crate::cli::commands::{Report, ToHtml};
use crate::cli::console::{shell_word, shell_word_of};
use crate::cli::{Console, Failure, Outcome, as_invoked};

pub(super) fn show(written: &Written, opens: bool, console: &mut Console) -> Outcome {
    // The views would say again what the reader of the recording has said.
    let mut silent = Console::new(console.command(), true, false);
    if !console.is_quiet() {
        console.summary("\n");
        let report: Report =
            parsed(written.advice.report_options(), &["--top=10".as_ref()], &written.file)?;
        report.on_standard_error().run(&mut silent)?;
        console.summary(&next_steps(written));
    }
    if opens {
        let page =
            path::absolute(written.result.with_added_extension("html")).map_err(Failure::new)?;
        let html: ToHtml =
            parsed(written.advice.page_options(), &["-o".as_ref(), page.as_ref()], &written.file)?;
        html.run(&mut silent)?;
        console.summary(&format!("The page is {}\n", shell_word_of(page.as_ref())));
        if let Err(error) = opener::open_browser(&page) {
            console.note(format_args!(
                "no browser could be started ({error}); open the page yourself"
            ));
        }
    }
    Ok(())
}

fn parsed<C: Parser>(advised: Vec<&str>, more: &[&OsStr], file: &Path) -> Outcome<C> {
    let words = [""].into_iter().chain(advised).map(OsStr::new).chain(more.iter().copied());
    C::try_parse_from(words.chain(["--".as_ref(), file.as_ref()])).map_err(Failure::new)
}

fn next_steps(Written { file, result, advice }: &Written) -> String {
    let is_like_option = file.as_os_str().as_encoded_bytes().starts_with(b"-");
    let file = shell_word_of(Path::new(if is_like_option { "." } else { "" }).join(file).as_ref());
    let [for_report, for_page] = [advice.report_options(), advice.page_options()]
        .map(|options| String::from_iter(options.into_iter().map(|it| shell_word(it) + " ")));
    let [report, html] = ["callgrind-report", "callgrind2html"].map(as_invoked);
    let steps = [
        Some(format!("{report} {for_report}--lines {file}")),
        advice.has_times.then(|| format!("{report} {for_report}--timeline {file}")),
        Some(format!("{html} {for_page}--source {file} -o profile.html")),
    ];
    let steps = String::from_iter(steps.into_iter().flatten().map(|step| format!("  {step}\n")));
    format!("\nWrote {}. Next, try:\n{steps}", shell_word_of(result.as_ref()))
}
