//! A place in the source, within a sentence.

use crate::analysis::{Site, View};
use crate::model::FileId;
use crate::names::{base_name, printable};

/// Sets a name off from the words round it, if the medium can.
pub(super) type Quote = fn(&str) -> String;

/// ` at app.cpp:18`, or as much of that as is known.
pub(super) fn at_site(
    view: &View,
    Site { file, first_line, last_line }: Site,
    quote: Quote,
) -> String {
    let name = printable(base_name(view.symbols.file(file)));
    match (file, first_line) {
        (FileId::UNKNOWN, _) => String::new(),
        (_, 0) => format!(" in {}", quote(&name)),
        _ if first_line == last_line => format!(" at {}", quote(&format!("{name}:{first_line}"))),
        _ => format!(" at {}", quote(&format!("{name}:{first_line}-{last_line}"))),
    }
}
