//! The original name of a function. A profile gives the place of its parameters, and a map has
//! names for the identifiers before them.

use bstr::ByteSlice;

use super::map::SourceMap;
use super::script::{Point, Script, is_in_word, narrowed, split_last_word, split_word};

/// How far before its parameters the name of a function may stand, and that of its class.
const FARTHEST_NAME: usize = 200;
const FARTHEST_CLASS: usize = 1 << 20;

/// For a name as V8 gives it, such as `oi`, `get t`, `#s` or `Wt.parse`.
pub(in crate::formats) fn original_name(
    name: &[u8],
    start: Point,
    map: &SourceMap,
    script: Option<&Script>,
) -> Vec<u8> {
    let has_own_name = script.and_then(|it| it.split_at(start)).is_some_and(|(before, _)| {
        !matches!(split_last_word(before).1, b"" | b"function" | b"async")
    });
    let declared =
        (name.is_empty() || !has_own_name && script.is_some()).then(|| declared_name(start, map));
    if let Some(declared) = declared.flatten().or(name.is_empty().then_some(name)) {
        return declared.into();
    }
    let (kind, path) = name.split_at(name.rfind_byte(b' ').map_or(0, |blank| blank + 1));
    let (mut words, mut end) = (Vec::new(), Some(start));
    for word in path.rsplit_str(".") {
        end = end.and_then(|end| match script {
            Some(script) => identifier(&narrowed(word), end, script),
            None => adjacent_identifier(&narrowed(word), end, map),
        });
        let listed = end.and_then(|point| map.name_at(point)).map(str::as_bytes);
        words.push(
            listed
                .or_else(|| private_name(end.filter(|_| word.starts_with(b"#"))?, map))
                .unwrap_or(word),
        );
    }
    words.reverse();
    [kind, &bstr::join(".", words)].concat()
}

/// Where `word` names the function at `start`.
fn identifier(word: &[u8], start: Point, script: &Script) -> Option<Point> {
    let (before, after) = script.split_at(start).filter(|_| !word.is_empty())?;
    // A class without a constructor starts at its keyword.
    if let (b"class", rest) = split_word(after)
        && split_word(rest.trim_ascii_start()).0 == word
    {
        return Some(script.point(before.len() + after.len() - rest.trim_ascii_start().len()));
    }
    let is_constructor = before.trim_ascii_end().ends_with(b"constructor");
    let near =
        before.len().saturating_sub(if is_constructor { FARTHEST_CLASS } else { FARTHEST_NAME });
    let is_it = |&at: &usize| {
        let (left, right) = (&before[..at], &before[at + word.len()..]);
        let assigned = right.trim_ascii_start().strip_prefix(b"=").unwrap_or_default();
        let names_class = left.trim_ascii_end().ends_with(b"class")
            || assigned.trim_ascii_start().starts_with(b"class");
        !left.last().is_some_and(is_in_word)
            && !right.first().is_some_and(is_in_word)
            && (names_class || !is_constructor)
    };
    before[near..].rfind_iter(word).map(|at| near + at).find(is_it).map(|at| script.point(at))
}

/// The same without the script, for `function oi(` and `oi=(`.
fn adjacent_identifier(
    word: &[u8],
    Point { line, column }: Point,
    map: &SourceMap,
) -> Option<Point> {
    let before = |gap| Some(Point { line, column: column.checked_sub(word.len() as u32 + gap)? });
    [0, 1].into_iter().filter_map(before).find(|&point| map.name_at(point).is_some())
}

/// terser changes the names of private methods without listing them.
fn private_name(point: Point, map: &SourceMap) -> Option<&[u8]> {
    let (name, _) = split_word(map.text_around(map.original(point)?)?.1);
    (name.starts_with(b"#") && name.is_ascii()).then_some(name)
}

/// A minifier drops the name of a function where it can. The source still has it, as `function name(`
/// or `const name = (`.
fn declared_name(start: Point, map: &SourceMap) -> Option<&[u8]> {
    let mut keywords = ["", "function", "async function"].iter().filter_map(|keyword| {
        let point = Point { column: start.column.checked_sub(keyword.len() as u32)?, ..start };
        map.text_around(map.original(point).filter(|_| map.token_at(point).is_some())?)
    });
    let name = keywords.clone().find_map(|(_, after)| name_of_declaration(after));
    name.or_else(|| name_of_variable(keywords.next()?.0))
        .filter(|name| name.is_ascii() && !name.is_empty())
}

fn name_of_declaration(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        let word;
        (word, text) = split_word(text.trim_ascii_start());
        match word {
            b"export" | b"default" | b"async" => {}
            b"function" => {
                return Some(split_word(text.trim_ascii_start()).0).filter(|it| !it.is_empty());
            }
            _ => return None,
        }
    }
}

/// The variable that the text ends by assigning to.
fn name_of_variable(text: &[u8]) -> Option<&[u8]> {
    let text = text.trim_ascii_end();
    let assigned =
        text.strip_suffix(b"async").unwrap_or(text).trim_ascii_end().strip_suffix(b"=")?;
    let (before, name) = split_last_word(assigned);
    matches!(split_last_word(before).1, b"const" | b"let" | b"var").then_some(name)
}
