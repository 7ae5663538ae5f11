//! The order of modules that `docs/architecture.md` states.

use std::fs;
use std::path::Path;

use crate::support::root;

const LAYERS: [&str; 10] = [
    "model",
    "names",
    "graph",
    "formats",
    "transform",
    "analysis",
    "render",
    "terminal",
    "record",
    "cli",
];

/// The code of all files below a folder, without comments.
fn code_in(folder: &Path) -> String {
    let code = |path: &Path| match path.is_dir() {
        true => code_in(path),
        false => {
            let text = fs::read_to_string(path).unwrap();
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
        }
    };
    fs::read_dir(folder).unwrap().map(|entry| code(&entry.unwrap().path())).collect()
}

#[test]
fn a_layer_imports_only_from_those_above_it() {
    for (index, layer) in LAYERS.iter().enumerate() {
        let code = code_in(&root().join("src").join(layer));
        assert!(index == 0 || code.contains("use crate::"), "{layer}");
        for below in &LAYERS[index + 1..] {
            assert!(!code.contains(&format!("crate::{below}")), "{layer} imports {below}");
        }
    }
}
