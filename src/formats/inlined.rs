//! Charging inlined library code to the user's line that it was inlined at.
//!
//! Callgrind and OProfile give such code the line of its header. With its address, the debug
//! information of the executable says which line called it.

use std::fs;

use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::input::options::InlinedCode;
use super::symbols::debug_info::DebugInfo;
use super::symbols::elf;
use super::symbols::search::FileSearch;
use crate::model::{
    FileId, Function, FunctionId, IndexMap, ObjectId, Overflow, Part, Position, Profile, Symbols,
};
use crate::names::{Owner, Ownership, base_name, is_system_object};

/// Profilers and debug information differ at a few addresses even in the same build. With one in
/// this many, the function was rebuilt.
const MISFITS_ONE_IN: usize = 20;

/// By function: its positions that have an address.
type Recorded = IndexMap<FunctionId, Vec<Position>>;

/// The files and lines that some code was inlined at, innermost first.
type InlinedAt = Vec<(String, u32)>;

/// What the debug information says about the positions of one object.
#[derive(Default)]
struct Findings {
    callers: Vec<(FunctionId, Position, InlinedAt)>,
    /// Whether the file fits all functions.
    fits: bool,
    /// The profile may spell a path otherwise.
    files: FxHashMap<String, FileId>,
}

/// Only moves costs and calls between the lines of one function, so all its figures stay.
pub(super) fn charge_to_callers(
    profile: &mut Profile,
    code: &InlinedCode,
    search: &FileSearch,
) -> Result<(), Overflow> {
    if !profile.parts.iter().any(has_only_addresses) {
        return Ok(());
    }
    let symbols = &profile.symbols;
    let is_system =
        Vec::from_iter(symbols.objects().map(|object| is_system_object(symbols.object(object))));
    let may_hold_users_code = |function| {
        let Function { object, file, .. } = symbols.function(function);
        file != FileId::UNKNOWN && !is_system[object.index()]
    };
    if !symbols.functions().any(may_hold_users_code) {
        return Ok(());
    }
    let ownership = Ownership::new(&profile.symbols, &profile.parts);
    let is_moved = moved_files(&profile.symbols, &ownership, code);
    let objects =
        Vec::from_iter(with_inlined_code(profile, &ownership, &is_moved, may_hold_users_code));
    let findings: Vec<Findings> = (objects.par_iter())
        .map(|(object, recorded)| {
            look_up(symbols, *object, recorded, &is_moved, search).unwrap_or_default()
        })
        .collect();
    let unfit = objects.iter().zip(&findings).find(|(_, findings)| !findings.fits);
    if let Some(((object, _), _)) = unfit.filter(|((object, _), _)| *object != ObjectId::UNKNOWN) {
        profile.parts.iter_mut().for_each(|part| part.set_unfit_object(symbols.object(*object)));
    }

    // A file that only calls inlined code is not in the profile yet, and its owner is not known.
    let mut all_files = profile.symbols.clone();
    let mut callers = Vec::new();
    for Findings { callers: found, files, .. } in findings {
        for (function, position, lines) in found {
            let line = |(path, line): (String, u32)| {
                let file = files.get(&path).copied();
                (file.unwrap_or_else(|| all_files.add_file(path.as_bytes())), line)
            };
            callers.push((function, position, Vec::from_iter(lines.into_iter().map(line))));
        }
    }
    let is_moved = moved_files(&all_files, &Ownership::new(&all_files, &profile.parts), code);
    let mut moves: FxHashMap<FunctionId, FxHashMap<Position, Position>> = FxHashMap::default();
    for (function, from, lines) in callers {
        if let Some((file, line)) = lines.into_iter().find(|(file, _)| !is_moved[file.index()]) {
            let file = profile.symbols.add_file(all_files.file(file));
            moves.entry(function).or_default().insert(from, Position { file, line, ..from });
        }
    }
    for part in profile.parts.iter_mut().filter(|part| has_only_addresses(part)) {
        for (&function, moves) in &moves {
            part.move_positions(function, |at| moves.get(&at).copied().unwrap_or(at))?;
        }
    }
    Ok(())
}

/// Stacks have frames for inlined code.
fn has_only_addresses(part: &Part) -> bool {
    part.header().positions.address && part.stacks().is_none()
}

/// By file.
fn moved_files(symbols: &Symbols, ownership: &Ownership, code: &InlinedCode) -> Vec<bool> {
    let is_moved = |file| {
        let is_chosen = match ownership.of_file(file) {
            Some(Owner::System(_)) => true,
            Some(Owner::Package(_)) => code.of_packages,
            Some(Owner::User) | None => false,
        };
        is_chosen && !code.except.iter().any(|pattern| pattern.matches_path(symbols.file(file)))
    };
    symbols.files().map(is_moved).collect()
}

/// The functions that have lines to move, and may have lines to move them to.
fn with_inlined_code(
    Profile { symbols, parts }: &Profile,
    ownership: &Ownership,
    is_moved: &[bool],
    may_hold_users_code: impl Fn(FunctionId) -> bool,
) -> IndexMap<ObjectId, Recorded> {
    let mut objects: IndexMap<ObjectId, Recorded> = IndexMap::default();
    for (function, body) in parts.iter().filter(|it| has_only_addresses(it)).flat_map(Part::bodies)
    {
        let stays = |file: FileId| file != FileId::UNKNOWN && !is_moved[file.index()];
        if may_hold_users_code(function)
            && body.files().any(|file| is_moved[file.index()])
            && (ownership.of(function) == Owner::User || body.files().any(stays))
        {
            let recorded = objects.entry(symbols.function(function).object).or_default();
            let positions = recorded.entry(function).or_default();
            body.visit_sites(|at| positions.push(at));
        }
    }
    for positions in objects.values_mut().flat_map(Recorded::values_mut) {
        positions.retain(|at| at.address > 0);
        positions.sort_unstable();
        positions.dedup();
    }
    objects
}

fn look_up(
    symbols: &Symbols,
    object: ObjectId,
    recorded: &Recorded,
    is_moved: &[bool],
    search: &FileSearch,
) -> Option<Findings> {
    let path = symbols.object(object);
    let found =
        search.places(&path.to_path_lossy()).into_iter().find(|place| elf::is_elf(place))?;
    DebugInfo::find(path, fs::read(found).ok()?, search).with_lines(|lines| {
        let mut findings = Findings { fits: true, ..Findings::default() };
        for (&function, positions) in recorded {
            let fits = |at: &Position| {
                let (file, line) = lines.innermost(at.address);
                at.line == 0
                    || line == at.line
                        && base_name(file.as_bytes()) == base_name(symbols.file(at.file))
            };
            // An edit may move the user's lines and leave all code as it was.
            let (moved, staying): (Vec<Position>, Vec<Position>) =
                positions.iter().partition(|at| is_moved[at.file.index()]);
            let is_same_build = [&moved, &staying].iter().all(|positions| {
                positions.iter().filter(|at| !fits(at)).count() <= positions.len() / MISFITS_ONE_IN
            });
            if !is_same_build {
                findings.fits = false;
                continue;
            }
            for at in staying.into_iter().filter(|at| at.line > 0 && fits(at)) {
                findings.files.entry(lines.innermost(at.address).0.into()).or_insert(at.file);
            }
            for at in moved {
                let callers = lines.lines(at.address).filter(|&(_, line)| line > 0);
                let callers = callers.map(|(file, line)| (file.into(), line)).collect();
                findings.callers.push((function, at, callers));
            }
        }
        Some(findings)
    })
}
