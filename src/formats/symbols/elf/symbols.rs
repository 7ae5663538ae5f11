//! The function that holds an address.

use std::cmp::Reverse;

use object::{Architecture, Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::linkage::Linkage;
use super::plt;
use super::symbol::Symbol;

/// The better name for an address comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::formats) enum Binding {
    Global,
    Local,
    Weak,
}

/// One of the names that an address may have.
pub(in crate::formats) struct SymbolCandidate<'a> {
    pub name: &'a [u8],
    pub start: u64,
    /// Without one, as in assembly code, it lasts until the next symbol or until `limit`.
    pub size: Option<u64>,
    pub limit: u64,
    pub binding: Binding,
}

/// In the order of their addresses.
#[derive(Default)]
pub(in crate::formats) struct SymbolTable(Vec<Symbol>);

impl SymbolTable {
    /// Of several names for one address, the one that perf would show is kept.
    pub(in crate::formats) fn new(mut candidates: Vec<SymbolCandidate>) -> Self {
        candidates.sort_by_key(|symbol| {
            let underscores = symbol.name.iter().take_while(|&&byte| byte == b'_').count();
            (
                symbol.start,
                symbol.size.is_none(),
                symbol.binding,
                underscores,
                Reverse(symbol.name.len()),
            )
        });
        candidates.dedup_by(|later, earlier| {
            let is_label_within = later.size.is_none()
                && earlier.size.is_some_and(|size| later.start - earlier.start < size);
            later.start == earlier.start || is_label_within
        });
        let next_starts =
            candidates.iter().skip(1).map(|candidate| candidate.start).chain([u64::MAX]);
        let symbol = |(candidate, next): (&SymbolCandidate, u64)| {
            let end = candidate
                .size
                .map_or(next.min(candidate.limit), |size| candidate.start.saturating_add(size));
            Symbol { name: candidate.name.into(), range: candidate.start..end }
        };
        Self(candidates.iter().zip(next_starts).map(symbol).collect())
    }

    /// The functions in the full symbol table of a file.
    pub(in crate::formats) fn of(file: &object::File) -> Self {
        Self::new(functions(file, file.symbols()).collect())
    }

    /// Those of the file that has its `full` table, or else those that it exports and those of the
    /// file that is `embedded` in it. Its stubs are added.
    pub(in crate::formats) fn of_all(
        file: &object::File,
        full: Option<&object::File>,
        embedded: Option<&object::File>,
        linkage: &Linkage,
    ) -> Self {
        let tables = full.into_iter().chain(embedded);
        let mut candidates = Vec::from_iter(tables.flat_map(|it| functions(it, it.symbols())));
        if full.is_none() {
            // What follows an exported function may be a nameless one.
            let exported = functions(file, file.dynamic_symbols());
            candidates.extend(exported.filter(|symbol| symbol.size.is_some()));
        }
        let stubs = plt::stubs(file, linkage);
        candidates.extend(stubs.iter().map(|Symbol { name, range }| SymbolCandidate {
            name,
            start: range.start,
            size: Some(range.end - range.start),
            limit: range.end,
            binding: Binding::Local,
        }));
        Self::new(candidates)
    }

    pub(in crate::formats) fn all(&self) -> &[Symbol] {
        &self.0
    }

    pub(in crate::formats) fn index_at(&self, address: u64) -> Option<usize> {
        let index =
            self.0.partition_point(|symbol| symbol.range.start <= address).checked_sub(1)?;
        self.0[index].range.contains(&address).then_some(index)
    }

    pub(in crate::formats) fn at(&self, address: u64) -> Option<&Symbol> {
        self.index_at(address).map(|index| &self.0[index])
    }
}

fn functions<'a>(
    file: &object::File<'a>,
    symbols: impl Iterator<Item = impl ObjectSymbol<'a>>,
) -> impl Iterator<Item = SymbolCandidate<'a>> {
    let is_arm = file.architecture() == Architecture::Arm;
    symbols.filter_map(move |symbol| {
        // Recognise code by the section's flags, since in a debug file a section of code has no
        // content.
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        let is_code = matches!(section.flags(), object::SectionFlags::Elf { sh_flags, .. }
            if sh_flags.contains(object::elf::SHF_EXECINSTR));
        let name = symbol.name_bytes().ok()?;
        // On Arm, `$x` and `$d` only say where code and data start.
        let is_label =
            symbol.kind() == SymbolKind::Unknown && !matches!(name, [] | [b'$' | b'.', ..]);
        // The lowest bit marks Thumb code.
        let start = symbol.address() & !u64::from(is_arm);
        let limit = section.address().checked_add(section.size())?;
        let binding = match (symbol.is_weak(), symbol.is_local()) {
            (true, _) => Binding::Weak,
            (_, true) => Binding::Local,
            _ => Binding::Global,
        };
        let size = Some(symbol.size()).filter(|&size| size > 0);
        (is_code && (symbol.kind() == SymbolKind::Text || is_label) && start < limit)
            .then_some(SymbolCandidate { name, start, size, limit, binding })
    })
}
