//! A place in the source, within a sentence.

use crate::analysis::{Site, View};
use crate::model::Caveat;
use crate::model::FileId;
use crate::names::{base_name, printable};

/// For a site in library code that was inlined into the user's.
pub(super) fn how_to_get_the_line(view: &View) -> String {
    quoted_way_to_the_line(view, str::to_owned)
}

pub(super) fn quoted_way_to_the_line(view: &View, quote: Quote) -> String {
    let advice = match &view.part.header().unfit_object {
        Some(path) => format!(
            "put the {} that was recorded under --symfs DIR: it is missing or was rebuilt",
            quote(&printable(base_name(path)))
        ),
        None if view.part.header().has(Caveat::EveryBlock) => {
            "record with heaptrack, DHAT or Massif, which report inlined calls".into()
        }
        None => {
            "record with Callgrind's --dump-instr=yes or with perf, and keep the executable".into()
        }
    };
    format!("To get your line for inlined library code, {advice}.")
}

/// Sets a name off from the words round it, if the medium can.
pub(super) type Quote = fn(&str) -> String;

/// ` at app.cpp:18`, or as much of that as is known.
pub(super) fn at_site(view: &View, site: Site, quote: Quote) -> String {
    match (site.file, site.first_line) {
        (FileId::UNKNOWN, _) => String::new(),
        (_, 0) => format!(" in {}", quote(&site_name(view, site))),
        _ => format!(" at {}", quote(&site_name(view, site))),
    }
}

/// `app.cpp:18`, `app.cpp:18-24` or `app.cpp`.
pub(super) fn site_name(view: &View, Site { file, first_line, last_line, .. }: Site) -> String {
    let name = printable(base_name(view.symbols.file(file)));
    match first_line {
        0 => name.into(),
        _ if first_line == last_line => format!("{name}:{first_line}"),
        _ => format!("{name}:{first_line}-{last_line}"),
    }
}
