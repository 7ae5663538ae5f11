//! Values that the options of several commands take.

use clap::ValueEnum;
use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};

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
