//! File names for programs and objects: safe, distinct, and none a prefix of another.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use crate::names::base_name;

/// Most file systems allow 255 bytes, and a prefix and a tag may be added.
const LONGEST_NAME: usize = 160;
const LONGEST_TAG: usize = 60;

/// A name for each path: its base name, with a tag after `@` where that would clash.
///
/// KCachegrind, asked for `oprof.out.sh`, also loads `oprof.out.shred`, so a prefix clashes too.
/// No base name keeps an `@`, so a tagged name can clash only with those of the same base name.
pub(super) fn file_names(paths: &[&[u8]]) -> Vec<String> {
    let mut names: Vec<_> = paths.iter().map(|path| safe(base_name(path), LONGEST_NAME)).collect();
    for group in clashing(&names) {
        let folder = |&index: &usize| {
            let path: &[u8] = paths[index];
            let start = path.rfind(base_name(path)).unwrap_or(0);
            safe(base_name(&path[..start]).trim_with(|it| it == '/'), LONGEST_TAG)
        };
        let mut tags: Vec<_> = group.iter().map(folder).collect();
        if tags.iter().any(|tag| tag == "_") || !clashing(&tags).is_empty() {
            let width = group.len().to_string().len();
            tags = (1..=group.len()).map(|number| format!("{number:0width$}")).collect();
        }
        for (index, tag) in group.into_iter().zip(tags) {
            names[index] = format!("{}@{tag}", names[index]);
        }
    }
    names
}

/// The groups of equal names that are several, or that start a longer name.
/// Some file systems ignore case.
fn clashing(names: &[String]) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, name) in names.iter().enumerate() {
        groups.entry(name.to_lowercase()).or_default().push(index);
    }
    let successors = groups.keys().skip(1).map(Some).chain([None]);
    let clashes = groups.iter().zip(successors).filter(|((name, group), next)| {
        group.len() > 1 || next.is_some_and(|next| next.starts_with(*name))
    });
    clashes.map(|((_, group), _)| group.clone()).collect()
}

fn safe(text: &[u8], longest: usize) -> String {
    let keep = |it: char| if it.is_alphanumeric() || ".-_+".contains(it) { it } else { '_' };
    let mut name: String = text.chars().map(keep).collect();
    name.truncate(name.floor_char_boundary(longest));
    // A name that ends in `.gz` would have its file compressed.
    if name.is_empty() || name.ends_with(".gz") || name == "gz" {
        name.push('_');
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(paths: &[&str]) -> Vec<String> {
        file_names(&paths.iter().map(|path| path.as_bytes()).collect::<Vec<_>>())
    }

    #[test]
    fn names_change_only_where_they_clash() {
        assert_eq!(names(&["/bin/sh", "/bin/shred", "/bin/ls"]), ["sh@bin", "shred", "ls"]);
        assert_eq!(names(&["/a/tool", "/b/tool"]), ["tool@a", "tool@b"]);
        assert_eq!(names(&["/a/tool", "/ab/tool", "Tool"]), ["tool@1", "tool@2", "Tool@3"]);
    }

    #[test]
    fn names_are_safe() {
        assert_eq!(names(&["../../x", "my app;\x1b", "/", "é"]), ["x", "my_app__", "_", "é"]);
        assert_eq!(names(&[&"é".repeat(500)])[0].len(), LONGEST_NAME);
    }
}
