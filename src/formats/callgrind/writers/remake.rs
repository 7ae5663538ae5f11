//! remake, where a function is a target and a call is one of its prerequisites.
//!
//! - A target's own line has its whole wall time, `Wt`. A call has only the callee's own recipe
//!   time, `Rt`. Both are in microseconds.
//! - A target without a place in a makefile has no block, so its times are only on the call.
//! - A call names its file as the makefile does, and a block puts the current folder before that.
//! - With `-j`, a call is repeated each time that make looks at it.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::formats::callgrind::held::HeldPart;
use crate::formats::input::state::ReadState;
use crate::model::{Function, FunctionId, Overflow, Position, Symbols};

pub(super) fn mend(part: &mut HeldPart, state: &mut ReadState) -> Result<(), Overflow> {
    let (Some(wall), Some(recipe)) = (part.column("Wt"), part.column("Rt")) else { return Ok(()) };
    for (column, name) in [(wall, "Wall time"), (recipe, "Recipe time")] {
        part.header.events[column].long_name = Some(format!("{name} (microseconds)").into());
    }
    for call in part.calls.values_mut().filter(|call| call.count > 1) {
        let repeats = std::mem::replace(&mut call.count, 1);
        call.costs.iter_mut().for_each(|cost| *cost /= repeats);
    }
    place_targets(part, &mut state.builder.symbols)?;

    let mut below: FxHashMap<FunctionId, u64> = FxHashMap::default();
    for (call, figures) in &part.calls {
        let sum = below.entry(call.caller).or_default();
        *sum = sum.saturating_add(figures.costs[wall]);
    }
    for ((target, _), costs) in &mut part.selves {
        // With `-j` the prerequisites overlap, and can add up to more than the target.
        let rest = costs[wall].saturating_sub(below.remove(target).unwrap_or(0));
        costs[wall] = rest.max(costs[recipe].min(costs[wall]));
    }
    part.share_out_calls(recipe)
}

/// Gives each target one file and a line of its own. Its name is unique within its folder.
fn place_targets(part: &mut HeldPart, symbols: &mut Symbols) -> Result<(), Overflow> {
    let name = |function| {
        let Function { object, name, .. } = symbols.function(function);
        (object, name)
    };
    let mut targets = FxHashMap::from_iter(part.selves.keys().map(|&(it, _)| (name(it), it)));
    for (call, figures) in &part.calls {
        targets.entry(name(call.callee)).or_insert_with(|| {
            let nowhere = Position::at_line(symbols.function(call.callee).file, 0);
            part.selves.insert((call.callee, nowhere), figures.costs.clone());
            call.callee
        });
    }
    part.change_calls(|call| call.callee = targets[&name(call.callee)])?;

    // The current folder stands before an absolute path too.
    let mut without_folder = |id: FunctionId| {
        let (path, mut function) = (symbols.file_of(id).to_vec(), symbols.function(id));
        function.file = symbols.add_file(&path[path.rfind("//").map_or(0, |at| at + 1)..]);
        (symbols.add_function(function), function.file)
    };
    part.change_selves(|(target, at)| (*target, at.file) = without_folder(*target))?;
    part.change_calls(|call| {
        (call.caller, call.site.file) = without_folder(call.caller);
        (call.callee, _) = without_folder(call.callee);
    })
}
