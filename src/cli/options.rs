//! Values that the options of several commands take.

use clap::ValueEnum;
use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};

use crate::analysis::GroupBy;
use crate::formats::{Format, ReadOptions};
use crate::model::Detail;
use crate::names::Pattern;

/// A value of `--fold`.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Folding {
    Recursion,
    Contexts,
    Templates,
    Addresses,
    Stacks,
    None,
}

impl Folding {
    /// For the views. Merge has addresses to fold as well.
    pub(super) const HELP: &str = "Join recursion (f'2 with f), contexts (f'g with f), templates \
        (f<T> with f) or none; or drop stacks [default: recursion,contexts]";

    pub fn apply(foldings: &[Self], options: &mut ReadOptions) {
        options.fold.recursion = foldings.contains(&Self::Recursion);
        options.fold.contexts = foldings.contains(&Self::Contexts);
        options.fold.templates = foldings.contains(&Self::Templates);
        options.drop_stacks = foldings.contains(&Self::Stacks);
        if foldings.contains(&Self::Addresses) && options.detail == Detail::Instruction {
            options.detail = Detail::Line;
        }
    }
}

/// One of these words, which stands for its value.
pub fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let value =
        |word: String| choices.iter().find(|it| it.0 == word).map(|it| it.1).ok_or("no such value");
    PossibleValuesParser::new(choices.iter().map(|it| it.0)).try_map(value)
}

pub fn group() -> impl TypedValueParser<Value = GroupBy> {
    use GroupBy::{Class, File, Object, Package};
    choice(&[("package", Package), ("object", Object), ("file", File), ("class", Class)])
}

/// Whose a function is depends on all its lines.
pub(super) fn detail_for(group: Option<GroupBy>) -> Detail {
    if group == Some(GroupBy::Package) { Detail::Line } else { Detail::Function }
}

/// Names are bytes, so a pattern need not be UTF-8.
pub fn pattern() -> impl TypedValueParser<Value = Pattern> {
    OsStringValueParser::new().map(|text| Pattern::new(text.as_encoded_bytes()))
}

/// `2.5` or `2.5%`.
pub fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or("expected a percentage of 0 or more, such as 0.5")
}

pub(super) fn format() -> impl TypedValueParser<Value = Format> {
    let named = |name: String| Format::ALL.iter().copied().find(|format| format.name() == name);
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name()))
        .try_map(move |name| named(name).ok_or("no such format"))
}
