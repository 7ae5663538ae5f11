//! Giving up distinctions: between functions, positions and parts.
//!
//! A reader can do the same while it reads, in less memory. This is for a profile that an earlier
//! step needed whole.

use std::borrow::Borrow;

use bstr::BStr;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{
    Body, Builder, Call, CanonicalOrder, ColdSort, Correction, Detail, FileId, Frame, Function,
    FunctionId, Grouping, Jump, NameId, ObjectId, OpenPart, Overflow, Part, Position, Preorder,
    Profile, SampleDetail, SortedBody, StackId, Stacks, Symbols,
};
use crate::names::{Context, Fold};

/// What to give up. The default is nothing. The fields mean what they do in
/// [`ReadOptions`](crate::formats::ReadOptions).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FoldOptions {
    /// Which functions are joined.
    pub fold: Fold,
    /// How finely costs are kept.
    pub detail: Detail,
    /// Which parts are added up.
    pub grouping: Grouping,
    /// Keep only pairs of caller and callee.
    pub drop_stacks: bool,
    /// By default, that which the grouping keeps.
    pub(crate) samples: Option<SampleDetail>,
}

/// A coarser copy of a profile, with the same totals.
///
/// Its records are in the canonical order, so it is the profile that writing this one and reading
/// it with the same options gives.
///
/// ```
/// use callgrind_tools::formats;
/// use callgrind_tools::transform::{FoldOptions, fold};
///
/// let (profile, _) = formats::read(&b"main;max<int> 3\nmain;max<long> 4\n"[..])?;
/// let mut options = FoldOptions::default();
/// options.fold.templates = true;
/// assert_eq!(fold(&profile, &options)?.parts[0].bodies().len(), 2);
/// # Ok::<(), formats::Error>(())
/// ```
pub fn fold(profile: &Profile, options: &FoldOptions) -> Result<Profile, Overflow> {
    fold_parts(&profile.symbols, &profile.parts, options, CanonicalOrder::new(&profile.symbols))
}

/// Whether folding its names and stacks would change nothing.
pub(crate) fn is_folded(Profile { symbols, parts }: &Profile, options: &FoldOptions) -> bool {
    let keeps_name =
        |name| options.fold.apply(symbols.name(name)).len() == symbols.name(name).len();
    symbols.names().all(keeps_name)
        && !(options.drop_stacks && parts.iter().any(|part| part.stacks().is_some()))
}

/// As [`fold`], for any parts of a profile and in any order, which changes only how ties fall.
pub(crate) fn fold_parts(
    symbols: &Symbols,
    parts: &[impl Borrow<Part>],
    options: &FoldOptions,
    order: CanonicalOrder,
) -> Result<Profile, Overflow> {
    let mut builder = options.builder();
    Folder::new(symbols, order, options.fold, &mut builder).add_parts(parts, options)?;
    let mut folded = builder.finish()?;
    if options.fold.templates {
        folded.recount_sampled_calls()?;
    }
    if options.drop_stacks {
        folded.parts.iter_mut().for_each(Part::drop_stacks);
    }
    Ok(folded)
}

impl FoldOptions {
    pub(super) fn builder(&self) -> Builder {
        let mut builder = Builder::new(self.detail, self.grouping);
        builder.sample_detail = self.samples.unwrap_or(self.grouping.sample_detail());
        builder
    }
}

/// Copies the parts of one profile into a builder.
pub(super) struct Folder<'a> {
    old: &'a Symbols,
    order: CanonicalOrder,
    fold: Fold,
    builder: &'a mut Builder,
    /// Those that get another path.
    pub moved_objects: FxHashMap<ObjectId, ObjectId>,
    /// The new id of each old one, once it is used.
    files: Vec<Option<FileId>>,
    functions: Vec<Option<FunctionId>>,
    /// For a fold that joins different functions: the first that got each name.
    first_joined: FxHashMap<NameId, &'a BStr>,
    /// The names that several functions got.
    joined: FxHashSet<NameId>,
}

impl<'a> Folder<'a> {
    pub(super) fn new(
        old: &'a Symbols,
        order: CanonicalOrder,
        fold: Fold,
        builder: &'a mut Builder,
    ) -> Self {
        Self {
            old,
            order,
            fold,
            builder,
            moved_objects: FxHashMap::default(),
            files: vec![None; old.files().len()],
            functions: vec![None; old.functions().len()],
            first_joined: FxHashMap::default(),
            joined: FxHashSet::default(),
        }
    }

    pub(super) fn add_parts(
        &mut self,
        parts: &[impl Borrow<Part>],
        options: &FoldOptions,
    ) -> Result<(), Overflow> {
        // Calls are counted anew from the stacks once templates are joined.
        let keeps_stacks = !options.drop_stacks || options.fold.templates;
        let (mut opened, mut sorted) = (Vec::new(), SortedBody::default());
        for part in parts.iter().map(Borrow::borrow) {
            let open = self.builder.open_part(part.header().clone());
            self.builder.set_evidence(&open, part.evidence());
            for (function, body) in self.order.bodies(part) {
                self.add_function(&open, function, body, part.correction(function), &mut sorted)?;
            }
            if let Some(stacks) = part.stacks().filter(|_| keeps_stacks) {
                self.add_stacks(&open, stacks)?;
            }
            opened.push(open);
        }
        for (part, open) in parts.iter().zip(&opened) {
            self.doubt_joined_totals(part.borrow(), open)?;
        }
        for &(function, file) in &self.old.former_lines {
            let line = (self.function(function), self.file(file));
            self.builder.symbols.former_lines.push(line);
        }
        Ok(())
    }

    fn add_function(
        &mut self,
        part: &OpenPart,
        function: FunctionId,
        body: &Body,
        correction: Option<&Correction>,
        sorted: &mut SortedBody,
    ) -> Result<(), Overflow> {
        let folded = self.function(function);
        self.builder.enter(part, folded)?;
        if self.fold.recursion && Context::is_inner_level(self.old.name_of(function)) {
            // What `f'2` costs is in the total of `f` already.
            self.builder.state_total(&[]);
            let mut rest = correction.cloned().unwrap_or_default();
            rest.keep_what_pairs_need();
            self.builder.correct_total(&rest);
        } else if let Some(correction) = correction {
            self.builder.correct_total(correction);
        }

        self.order.sort_body(self.old.function(function).file, body, sorted);
        let (mut calls, mut jumps) = (sorted.calls().peekable(), sorted.jumps.iter().peekable());
        for &old_file in &sorted.files {
            let file = self.file(old_file);
            body.try_visit_costs_in(old_file, |at, costs| {
                self.builder.add_cost(Position { file, ..at }, costs)
            })?;
            while let Some((&call, costs)) = calls.next_if(|(call, _)| call.site.file == old_file) {
                let (site, callee) = (Position { file, ..call.site }, self.function(call.callee));
                self.builder.add_call(Call { site, callee, ..call }, costs)?;
            }
            while let Some(&jump) = jumps.next_if(|jump| jump.source.file == old_file) {
                let (source, target) = (self.position(jump.source), self.position(jump.target));
                self.builder.add_jump(Jump { source, target, ..jump })?;
            }
        }
        Ok(())
    }

    fn add_stacks(&mut self, part: &OpenPart, stacks: &Stacks) -> Result<(), Overflow> {
        let ranks = self.order.frame_ranks(stacks);
        let mut frames: Vec<Frame> = stacks.frames().copied().collect();
        let mut by_rank: Vec<usize> = (0..frames.len()).collect();
        by_rank.cold_sort_by_key(|&frame| ranks[frame]);
        for index in by_rank {
            let frame = &mut frames[index];
            (frame.function, frame.position) =
                (self.function(frame.function), self.position(frame.position));
        }
        let mut folded = Stacks::keeping(self.builder.sample_detail);
        let mut copies = vec![StackId::default(); stacks.len()];
        for stack in Preorder::sorted(stacks, |stack| ranks[stacks.frame_id(stack)]).iter() {
            let parent = stacks.parent(stack).map(|parent| copies[parent]);
            copies[stack] = folded.push(parent, frames[stacks.frame_id(stack)]);
            folded.tally_mut(copies[stack]).absorb(stacks.tally(stack))?;
        }
        folded.take_samples(stacks, |stack| Some(copies[stack]))?;
        self.builder.attach_stacks(part, &folded).map(drop)
    }

    /// One of the functions that were joined may run inside another, and no level shows it.
    fn doubt_joined_totals(&mut self, part: &Part, open: &OpenPart) -> Result<(), Overflow> {
        for (function, _) in part.bodies() {
            let folded = self.function(function);
            if self.joined.contains(&self.builder.symbols.function(folded).name) {
                self.builder.enter(open, folded)?;
                self.builder.correct_total(&Correction::doubt());
            }
        }
        Ok(())
    }

    fn function(&mut self, id: FunctionId) -> FunctionId {
        if let Some(known) = self.functions[id.index()] {
            return known;
        }
        let old_name = self.old.name_of(id);
        let moved = self.moved_objects.get(&self.old.function(id).object).copied();
        let function = Function {
            object: moved
                .unwrap_or_else(|| self.builder.symbols.add_object(self.old.object_of(id))),
            file: self.file(self.old.function(id).file),
            name: self.builder.symbols.add_name(&self.fold.apply(old_name)),
        };
        if self.fold.joins_functions() {
            let original = BStr::new(Context::parse(old_name).function);
            if *self.first_joined.entry(function.name).or_insert(original) != original {
                self.joined.insert(function.name);
            }
        }
        *self.functions[id.index()].insert(self.builder.symbols.add_function(function))
    }

    fn file(&mut self, id: FileId) -> FileId {
        *self.files[id.index()]
            .get_or_insert_with(|| self.builder.symbols.add_file(self.old.file(id)))
    }

    fn position(&mut self, at: Position) -> Position {
        Position { file: self.file(at.file), ..at }
    }
}
