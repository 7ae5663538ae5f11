//! The files of `web/` as one script, one sheet of styles and one body.

use std::fmt::Write;

macro_rules! web_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../web/", $name)))),*] };
}

const BODY: &str = include_str!("../../../web/body.html");
const STYLES: &[(&str, &str)] = &web_files!["theme.css", "layout.css", "views.css"];

/// Each after those that it imports. No two have the same base name.
const MODULES: &[(&str, &str)] = &web_files![
    "data/collections.js",
    "data/blocks.js",
    "data/figures.js",
    "data/format.js",
    "data/catalog.js",
    "data/patterns.js",
    "data/options.js",
    "data/tags.js",
    "data/weighed.js",
    "data/forest.js",
    "data/samples.js",
    "data/stacked.js",
    "data/pairs.js",
    "data/run.js",
    "data/profile.js",
    "data/paths.js",
    "data/stretch.js",
    "data/chronicle.js",
    "data/activity.js",
    "data/listing.js",
    "data/lines.js",
    "data/squarify.js",
    "ui/dom.js",
    "ui/canvas.js",
    "ui/changes.js",
    "ui/address.js",
    "ui/view.js",
    "ui/rows.js",
    "ui/grid.js",
    "ui/columns.js",
    "ui/tooltip.js",
    "ui/splitter.js",
    "ui/sentence.js",
    "ui/boxes.js",
    "ui/viewport.js",
    "views/heading.js",
    "views/heap.js",
    "views/selection.js",
    "views/timeline-chart.js",
    "views/timeline-drag.js",
    "views/timeline.js",
    "views/functions.js",
    "views/subject.js",
    "views/path-bar.js",
    "views/flame.js",
    "views/map.js",
    "views/tree.js",
    "views/calls.js",
    "views/source.js",
    "views/graph-geometry.js",
    "views/graph-scene.js",
    "views/graph.js",
    "views/tabs.js",
    "main.js"
];

pub(super) fn body() -> String {
    with_line_feeds(BODY)
}

pub(super) fn style() -> String {
    STYLES.iter().map(|(_, text)| with_line_feeds(text)).collect()
}

pub(super) fn script() -> String {
    let modules = MODULES.iter().map(|(path, text)| in_own_scope(path, text));
    std::iter::once("const modules = {};\n".into()).chain(modules).collect()
}

/// A checkout may have CRLF. A browser takes the hash of a text only after making those LF.
fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// A module as a function that returns what it exports. It knows only the forms that `web/` uses:
/// `import { a, b } from "./file.js";`, and `export` in front of a declaration.
fn in_own_scope(path: &str, text: &str) -> String {
    let base_name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
    let (mut code, mut exports, mut is_in_import) = (String::new(), Vec::new(), false);
    for mut line in text.lines() {
        if let Some(rest) = line.strip_prefix("import ") {
            (line, is_in_import) = (rest, true);
            code.push_str("const ");
        } else if let Some(declaration) = line.strip_prefix("export ") {
            let words = declaration.split(|it: char| !it.is_alphanumeric() && it != '_');
            exports.extend(words.filter(|&word| word != "async").nth(1));
            line = declaration;
        }
        _ = match line.split_once(" from \"").filter(|_| is_in_import) {
            Some((names, path)) => {
                is_in_import = false;
                writeln!(code, "{names} = modules[{:?}];", base_name(path.trim_end_matches("\";")))
            }
            None => writeln!(code, "{line}"),
        };
    }
    let (name, exports) = (base_name(path), exports.join(", "));
    format!("modules[{name:?}] = (() => {{\n{code}return {{ {exports} }};\n}})();\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_gives_the_same_code_with_any_line_ends() {
        let module = "import {\n  a,\n} from \"../data/x.js\";\nexport async function b() {}\n";
        let code = "modules[\"y.js\"] = (() => {\nconst {\n  a,\n} = modules[\"x.js\"];\n\
            async function b() {}\nreturn { b };\n})();\n";
        assert_eq!(in_own_scope("views/y.js", module), code);
        assert_eq!(in_own_scope("views/y.js", &module.replace('\n', "\r\n")), code);
    }
}
