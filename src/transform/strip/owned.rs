//! What the pattern of `--mine=PATTERN` names.

use bstr::ByteSlice;

use crate::model::{FunctionId, Symbols};
use crate::names::{Owner, Ownership, Pattern, class_path};

pub(super) fn select(
    pattern: &Pattern,
    symbols: &Symbols,
    ownership: &Ownership,
) -> Vec<FunctionId> {
    let text = pattern.text().strip_prefix(b"./").unwrap_or(pattern.text());
    let text = text.strip_suffix(b"/").unwrap_or(text);
    // The dots of a module of Python, or of a package of Java, stand for folders.
    let module = text.replace(".", "/");
    let [file, folder, of_module, script, below] =
        [(text, ""), (text, "/*"), (&module, ""), (&module, ".py"), (&module, "/*")]
            .map(|(start, end)| Pattern::new([start, end.as_bytes()].concat()));
    let is_wanted =
        |path: &[u8]| [&file, &folder, &script, &below].iter().any(|it| it.matches_path(path));
    let files = Vec::from_iter(symbols.files().map(|it| is_wanted(symbols.file(it))));
    let mut found =
        Vec::from_iter(symbols.functions().filter(|&it| files[ownership.verdict(it).home.index()]));
    // Packages have a folder `src` too.
    if found.iter().any(|&it| ownership.of(it) == Owner::User) {
        found.retain(|&it| ownership.of(it) == Owner::User);
    }

    let objects =
        Vec::from_iter(symbols.objects().map(|it| pattern.matches_path(symbols.object(it))));
    found.extend(symbols.functions().filter(|&function| {
        let is_in_class = |class: Vec<u8>| of_module.matches_whole(&class) || below.matches_whole(&class);
        objects[symbols.function(function).object.index()]
            || class_path(symbols.name_of(function)).is_some_and(is_in_class)
            || matches!(ownership.of(function), Owner::Package(it) if pattern.matches_path(ownership.package(it)))
    }));
    found.extend(match found.is_empty() {
        true => pattern.select(symbols, symbols.functions()),
        false => pattern.select_strictly(symbols, symbols.functions()),
    });
    found
}
