//! The canonical order of a part's records. It goes by names, so it does not depend on the order
//! in which an input gave them.

use std::ops::Range;

use rayon::slice::ParallelSliceMut;

use super::name_order::sorted_by_name;
use super::{
    Body, Call, ColdSort, FileId, Function, FunctionId, Jump, Part, Position, Stacks, Symbols,
};

pub(crate) struct CanonicalOrder {
    /// The rank of each file, and of each function.
    files: Vec<u32>,
    functions: Vec<u32>,
}

/// The calls and jumps of one function, sorted by file in the order of `files`. One serves for
/// many functions in turn.
#[derive(Default)]
pub(crate) struct SortedBody {
    /// The function's own file comes first, then those of its inlined code.
    pub files: Vec<FileId>,
    calls: Vec<(Call, Range<usize>)>,
    costs: Vec<u64>,
    pub jumps: Vec<Jump>,
}

impl SortedBody {
    pub(crate) fn calls(&self) -> impl Iterator<Item = (&Call, &[u64])> {
        self.calls.iter().map(|(call, range)| (call, &self.costs[range.clone()]))
    }
}

impl CanonicalOrder {
    pub(crate) fn new(symbols: &Symbols) -> Self {
        let objects = ranks(symbols.objects().map(|id| symbols.object(id)));
        let files = ranks(symbols.files().map(|id| symbols.file(id)));
        let place = |index| {
            let Function { object, file, .. } = symbols.function(FunctionId::from_index(index));
            u64::from(objects[object.index()]) << 32 | u64::from(files[file.index()])
        };
        let names = Vec::from_iter(symbols.functions().map(|id| &**symbols.name_of(id)));
        let functions = ranks_in(names.len(), sorted_by_name(&names, place));
        Self { files, functions }
    }

    /// The order in which the names were read, which takes no sorting.
    pub(crate) fn of_ids(symbols: &Symbols) -> Self {
        let ranks = |count: usize| (0..count as u32).collect();
        Self { files: ranks(symbols.files().len()), functions: ranks(symbols.functions().len()) }
    }

    pub(crate) fn rank(&self, function: FunctionId) -> u32 {
        self.functions[function.index()]
    }

    pub(crate) fn bodies<'a>(&self, part: &'a Part) -> Vec<(FunctionId, &'a Body)> {
        let mut bodies: Vec<_> = part.bodies().collect();
        bodies.sort_by_cached_key(|&(function, _)| self.rank(function));
        bodies
    }

    pub(crate) fn sort_body(&self, own_file: FileId, body: &Body, sorted: &mut SortedBody) {
        let file_key = |file: FileId| (file != own_file, self.files[file.index()]);
        let key = |at: Position| (file_key(at.file), at.address, at.line);
        let SortedBody { files, calls, costs, jumps } = sorted;

        files.clear();
        files.extend(body.files());
        files.sort_unstable_by_key(|&file| file_key(file));
        calls.clear();
        costs.clear();
        body.visit_calls(|&call, more| {
            calls.push((call, costs.len()..costs.len() + more.len()));
            costs.extend_from_slice(more);
        });
        calls.sort_by_key(|(call, _)| (key(call.site), self.rank(call.callee)));
        jumps.clear();
        body.visit_jumps(|&jump| jumps.push(jump));
        let jump_key = |jump: &Jump| (key(jump.source), key(jump.target));
        if !jumps.is_sorted_by_key(jump_key) {
            jumps.cold_sort_by_key(jump_key);
        }
    }

    /// The rank of each of the stacks' frames.
    pub(crate) fn frame_ranks(&self, stacks: &Stacks) -> Vec<u32> {
        ranks(stacks.frames().map(|frame| {
            let Position { file, address, line } = frame.position;
            let place = (self.files[file.index()], address, line);
            (self.rank(frame.function), place, frame.is_inlined, frame.through_removed)
        }))
    }
}

/// The index that each key has once they are sorted.
fn ranks<K: Ord + Send>(keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut order: Vec<(K, u32)> = keys.zip(0..).collect();
    // Starting the threads takes longer than sorting a small profile.
    if order.len() > 5000 {
        order.par_sort_unstable()
    } else {
        order.cold_sort()
    }
    ranks_in(order.len(), order.into_iter().map(|(_, index)| index))
}

/// The place of each index in `order`.
fn ranks_in(count: usize, order: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut ranks = vec![0; count];
    order.zip(0..).for_each(|(index, rank)| ranks[index as usize] = rank);
    ranks
}
