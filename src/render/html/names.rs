//! The functions and paths of a page, which all its sheets share.

use serde::Serialize;

use crate::analysis::{GroupBy, View};
use crate::model::{Function, IndexSet, Symbols};
use crate::names::{Owner, labels, printable};
use crate::render::text::elided;

const LONGEST_LABEL: usize = 200;
const LONGEST_TEXT: usize = 600;

#[derive(Default)]
pub(super) struct Names {
    symbols: Symbols,
    /// In the order of the functions in `symbols`, without their labels.
    rows: Vec<NameRow>,
    texts: IndexSet<String>,
}

/// The label, the full name if that differs, `[package, object, file, class]` as texts, and the owner.
#[derive(Clone, Default, Serialize)]
pub(super) struct NameRow(String, String, [usize; 4], u8);

impl Names {
    /// The number that the page knows a function by.
    pub(super) fn id(&mut self, view: &View, node: usize) -> usize {
        let (from, function) = (view.symbols, view.graph.function(node));
        let function = Function {
            object: self.symbols.add_object(from.object_of(function)),
            file: self.symbols.add_file(from.file_of(function)),
            name: self.symbols.add_name(from.name_of(function)),
        };
        let id = self.symbols.add_function(function).index();
        self.rows.resize(self.rows.len().max(id + 1), NameRow::default());
        if self.rows[id].1.is_empty() {
            let groups = [GroupBy::Package, GroupBy::Object, GroupBy::File, GroupBy::Class];
            let groups = groups.map(|by| self.text(&by.key(view, node)));
            let owner = match view.owner(node) {
                Owner::User => 0,
                Owner::Package(_) => 1,
                Owner::System(_) => 2,
            };
            self.rows[id] = NameRow(
                String::new(),
                elided(&printable(view.name(node)), LONGEST_TEXT).into(),
                groups,
                owner,
            );
        }
        id
    }

    /// The number that the page knows a path or another text by.
    pub(super) fn text(&mut self, text: &[u8]) -> usize {
        self.texts.insert_full(elided(&printable(text), LONGEST_TEXT).into()).0
    }

    /// About how many bytes they will take.
    pub(super) fn size(&self) -> usize {
        self.rows
            .iter()
            .map(|row| 2 * row.1.len() + 30)
            .chain(self.texts.iter().map(String::len))
            .sum()
    }

    pub(super) fn finish(mut self, full_names: bool) -> (Vec<NameRow>, Vec<String>) {
        let labels = labels(&self.symbols, &Vec::from_iter(self.symbols.functions()), full_names);
        for (row, label) in self.rows.iter_mut().zip(labels) {
            row.0 = elided(&label, if full_names { LONGEST_TEXT } else { LONGEST_LABEL }).into();
            if row.1 == row.0 {
                row.1.clear();
            }
        }
        (self.rows, self.texts.into_iter().collect())
    }
}
