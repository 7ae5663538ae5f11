//! Values that the options of several commands take.

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use crate::analysis::{GroupBy, GroupKey};
use crate::formats::{Format, ReadOptions};
use crate::model::{Detail, Unit};
use crate::names::Pattern;

/// A value of `--fold`.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Folding {
    Recursion,
    Contexts,
    Templates,
    Addresses,
    Stacks,
    Time,
    Labels,
    None,
}

impl Folding {
    pub(super) const HELP: &str =
        "Join recursion and contexts (the default), templates, none; drop stacks";
    pub(super) const HELP_FOR_FILTERS: &str = "Join recursion (f'2 with f), contexts (f'g with f), \
        templates or addresses; or drop stacks, time or labels [default: none]";

    pub fn apply(foldings: &[Self], options: &mut ReadOptions) {
        options.fold.recursion = foldings.contains(&Self::Recursion);
        options.fold.contexts = foldings.contains(&Self::Contexts);
        options.fold.templates = foldings.contains(&Self::Templates);
        options.drop_stacks = foldings.contains(&Self::Stacks);
        let mut samples = options.sample_detail();
        samples.times &= !foldings.contains(&Self::Time);
        samples.labels &= !foldings.contains(&Self::Labels);
        samples.threads &= !foldings.contains(&Self::Labels);
        options.samples = Some(samples);
        if foldings.contains(&Self::Addresses) && options.detail == Detail::Instruction {
            options.detail = Detail::Line;
        }
    }
}

#[derive(Args)]
pub struct FilterFolding {
    #[arg(long, value_name = "LIST", value_delimiter = ',', hide_possible_values = true)]
    #[arg(help = Folding::HELP_FOR_FILTERS)]
    pub(super) fold: Vec<Folding>,
}

/// One of these words, which stands for its value.
pub fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let value =
        |word: String| choices.iter().find(|it| it.0 == word).map(|it| it.1).ok_or("no such value");
    PossibleValuesParser::new(choices.iter().map(|it| it.0)).try_map(value)
}

const CODE_GROUPS: &[(&str, GroupBy)] = &[
    ("package", GroupBy::Package),
    ("object", GroupBy::Object),
    ("file", GroupBy::File),
    ("class", GroupBy::Class),
];

pub fn group() -> impl TypedValueParser<Value = GroupBy> {
    choice(CODE_GROUPS)
}

/// As [`group`], and also `thread` and `label:KEY`.
pub fn group_key(text: &str) -> Result<GroupKey, &'static str> {
    match (text, text.strip_prefix("label:")) {
        ("thread", _) => Ok(GroupKey::Thread),
        (_, Some(key)) if !key.is_empty() => Ok(GroupKey::Label(key.into())),
        _ => (CODE_GROUPS.iter().find(|(word, _)| *word == text))
            .map(|&(_, by)| GroupKey::Code(by))
            .ok_or("expected package, object, file, class, thread or label:KEY"),
    }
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

/// The name of an event that counts in this unit.
pub(super) fn unit(text: &str) -> Result<String, &'static str> {
    let is_word = text.starts_with(char::is_alphabetic)
        && text.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    let name = Unit::parse(text.as_bytes()).and_then(Unit::event_name).or(is_word.then_some(text));
    name.map(String::from).ok_or("expected bytes, kB, ns, us, ms, s, or a word such as allocations")
}

pub(super) fn format() -> impl TypedValueParser<Value = Format> {
    let named = |name: String| Format::ALL.iter().copied().find(|format| format.name() == name);
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name()))
        .try_map(move |name| named(name).ok_or("no such format"))
}
