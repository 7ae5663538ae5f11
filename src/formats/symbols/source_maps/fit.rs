//! Whether a script and a map are those of the run. A later build may have taken their place.

use super::map::{SourceMap, generated};
use super::script::{Point, Script, is_in_word, narrowed, split_last_word, split_word};

/// How many tokens of each function are checked.
const CHECKED_TOKENS: usize = 16;
/// So many of those may lie within a word, or beyond their line.
const MOST_STRAY_TOKENS: usize = 2;

/// Whether a function can start wherever the profile has one. A single miss counts, since an edit near
/// the end of a bundle moves only the few functions after it.
pub(super) fn has_functions(script: &Script, functions: &[(&[u8], Point)]) -> bool {
    let starts_function = |(name, start): &(&[u8], Point)| {
        let Some((before, after)) = script.split_at(*start) else { return false };
        match split_word(after) {
            (b"", rest) => {
                rest.starts_with(b"(")
                    && declared_name(before).is_none_or(|it| it == narrowed(name))
            }
            _ if before.last().is_some_and(is_in_word) => false,
            (b"async" | b"class", _) => true,
            (_, rest) => rest.trim_ascii_start().starts_with(b"=>"),
        }
    };
    written(functions).all(starts_function)
}

/// The name that a text ends in, if `function` stands before it.
fn declared_name(text: &[u8]) -> Option<&[u8]> {
    let (before, name) = split_last_word(text);
    (!name.is_empty() && split_last_word(before).1 == b"function").then_some(name)
}

pub(super) fn is_map_of(
    map: &SourceMap,
    script: Option<&Script>,
    functions: &[(&[u8], Point)],
) -> bool {
    let is_mapped = |(_, start): &&(&[u8], Point)| !map.tokens_of_line(start.line).is_empty();
    let mapped = || written(functions).filter(is_mapped);
    if mapped().next().is_none() {
        return written(functions).next().is_none();
    }
    let Some(script) = script else {
        // A token lies at the parameters, or at the name or `function` before them.
        let has_token = |&(name, Point { line, column }): &(&[u8], Point)| {
            let length = narrowed(name).iter().rev().take_while(|it| is_in_word(it)).count() as u32;
            let distances = [0, length, length + 1, "function".len() as u32];
            let columns = distances.into_iter().filter_map(|it| column.checked_sub(it));
            columns.chain([column + 1]).any(|column| map.token_at(Point { line, column }).is_some())
        };
        return 10 * mapped().filter(|function| !has_token(function)).count() <= mapped().count();
    };
    let is_between_words = |point| {
        script.split_at(point).is_some_and(|(before, after)| {
            !(before.last().is_some_and(is_in_word) && after.first().is_some_and(is_in_word))
        })
    };
    mapped().all(|&(_, start)| {
        let tokens = map.tokens_from(start).iter().take(CHECKED_TOKENS);
        tokens.map(generated).filter(|&point| !is_between_words(point)).count() <= MOST_STRAY_TOKENS
    })
}

/// Leaves out the script as a whole, and what V8 makes for the fields of a class.
fn written<'a>(functions: &'a [(&'a [u8], Point)]) -> impl Iterator<Item = &'a (&'a [u8], Point)> {
    functions.iter().filter(|(name, start)| *start != Point::default() && !name.starts_with(b"<"))
}
