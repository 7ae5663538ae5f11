//! Where the image, the program and the symbol of a row end. None is quoted, and all may hold spaces.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::layout::{NameColumns, column_starts};

const NAME_WIDTH: usize = 25;

/// A path has fewer spaces than this, so later ones need not be tried.
const MOST_SPLITS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Names<'a> {
    pub image: Option<&'a [u8]>,
    pub program: Option<&'a [u8]>,
    pub symbol: &'a [u8],
}

/// A name, and the text from the next column on.
type NameSplit<'a> = (&'a [u8], &'a [u8]);

/// Splits rows into names. It first learns from all rows which names occur.
pub(super) struct Splitter<'a> {
    columns: NameColumns,
    width: usize,
    /// Names whose end is beyond doubt in some row.
    certain: FxHashSet<&'a [u8]>,
    /// Names after which the rest of some row looks like a symbol.
    likely: FxHashSet<&'a [u8]>,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(
        columns: Option<NameColumns>,
        is_padded: bool,
        rows: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> Self {
        let mut splitter = Self {
            columns: NameColumns::None,
            width: if is_padded { NAME_WIDTH } else { 0 },
            certain: FxHashSet::default(),
            likely: FxHashSet::default(),
        };
        splitter.columns = columns.unwrap_or_else(|| splitter.columns_of(rows.clone()));
        for row in rows {
            splitter.learn(row);
        }
        splitter
    }

    /// The names of a row, unless it has too few.
    pub(super) fn split(&self, row: &'a [u8]) -> Option<Names<'a>> {
        let (image, program, symbol) = match self.columns {
            NameColumns::None => (None, None, row),
            NameColumns::Image => {
                self.last_name(row).map(|(image, rest)| (Some(image), None, rest))?
            }
            NameColumns::Program => {
                self.last_name(row).map(|(both, rest)| (Some(both), Some(both), rest))?
            }
            NameColumns::Both => {
                let (image, rest) = self.image_before_path(row).or_else(|| {
                    self.best_split(row, |(_, rest)| self.splits(rest).any(is_before_symbol))
                })?;
                let (program, symbol) = self.last_name(rest)?;
                (Some(image), Some(program), symbol)
            }
        };
        Some(Names { image, program, symbol })
    }

    /// Without a title, a column exists if every row has it. A lone name counts as an image.
    fn columns_of(&self, rows: impl Iterator<Item = &'a [u8]>) -> NameColumns {
        let after_name = |row: &'a [u8]| {
            let (name, rest) = self.image_before_path(row).or_else(|| self.splits(row).next())?;
            let plain = name.strip_suffix(b" (deleted)").unwrap_or(name);
            let is_name = is_full_name(name) || plain.find_byteset(b"(<,:").is_none();
            is_name.then_some(rest)
        };
        let count =
            |row| std::iter::successors(after_name(row), |rest| after_name(rest)).take(2).count();
        match rows.map(count).min() {
            Some(2) => NameColumns::Both,
            Some(1) => NameColumns::Image,
            _ => NameColumns::None,
        }
    }

    fn learn(&mut self, mut row: &'a [u8]) {
        if self.columns == NameColumns::Both {
            let padded = || self.splits(row).next().filter(|&split| is_padded(row, split));
            let Some((image, rest)) = self.image_before_path(row).or_else(padded) else { return };
            self.certain.insert(image);
            row = rest;
        }
        let mut splits = self.splits(row);
        if let Some(first) = splits.next().filter(|_| self.columns != NameColumns::None) {
            if is_padded(row, first) || splits.next().is_none() {
                self.certain.insert(first.0);
            } else if let Some((name, _)) = self.splits(row).find(|&split| is_before_symbol(split))
            {
                self.likely.insert(name);
            }
        }
    }

    /// With full paths, the program starts at the next slash.
    fn image_before_path(&self, row: &'a [u8]) -> Option<NameSplit<'a>> {
        let is_before_path = |(_, rest): &NameSplit| rest.starts_with(b"/") && rest.contains(&b' ');
        self.splits(row).find(is_before_path).filter(|_| is_full_name(row))
    }

    fn last_name(&self, text: &'a [u8]) -> Option<NameSplit<'a>> {
        self.best_split(text, is_before_symbol)
    }

    /// The longest name that is known from other rows, else the first that fits, else the shortest.
    fn best_split(
        &self,
        text: &'a [u8],
        fits: impl Fn(NameSplit<'a>) -> bool,
    ) -> Option<NameSplit<'a>> {
        let first = self.splits(text).next()?;
        let longest_of = |names: &FxHashSet<&[u8]>| {
            self.splits(text).filter(|(name, _)| names.contains(name)).last()
        };
        let best = (is_padded(text, first).then_some(first))
            .or_else(|| longest_of(&self.certain))
            .or_else(|| longest_of(&self.likely))
            .or_else(|| self.splits(text).find(|&split| fits(split)));
        best.or(Some(first))
    }

    fn splits(&self, text: &'a [u8]) -> impl Iterator<Item = NameSplit<'a>> + use<'a> {
        const CONTINUATIONS: [&str; 3] = ["(tgid:", "range:0x", "(deleted)"];
        column_starts(text, self.width)
            .map(|start| (text[..start].trim_ascii_end(), &text[start..]))
            .filter(|(_, rest)| !CONTINUATIONS.iter().any(|more| rest.starts_with_str(more)))
            .take(MOST_SPLITS)
    }
}

fn is_padded(text: &[u8], (name, rest): NameSplit) -> bool {
    text.len() - name.len() - rest.len() > 1
}

/// Whether `text` starts with a full path, or with a mapping such as `anon (tgid:…`.
fn is_full_name(text: &[u8]) -> bool {
    text.starts_with(b"/") || text.starts_with(b"[") || text.starts_with(b"anon (")
}

/// A symbol has a space before its first bracket only in a few forms; `app work` is none of them.
fn is_before_symbol((name, symbol): NameSplit) -> bool {
    const WITH_SPACES: [&str; 8] = [
        "operator ",
        " thunk to ",
        "anonymous symbol ",
        "vtable for ",
        "typeinfo ",
        "guard variable ",
        " keyed to ",
        " function for ",
    ];
    let start = &symbol[..symbol.find_byteset(b"(<[{").unwrap_or(symbol.len())];
    let has_return_type = symbol[start.len()..].starts_with(b"<") || name.ends_with(b".jo");
    let is_stand_in = is_full_name(symbol);
    is_stand_in
        || !start.contains(&b' ')
        || has_return_type && !start.contains(&b'/')
        || WITH_SPACES.iter().any(|form| symbol.contains_str(form))
}
