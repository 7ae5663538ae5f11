//! gprof's `gmon.out`, read against the executable that wrote it.

mod data;
mod executable;
mod fit;

pub(in crate::formats) use data::is_data;
pub use executable::Executable;
pub(in crate::formats) use fit::could_hide_a_swap;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::CountedProfile;
use super::gprof::{NO_SAMPLES, event_of_unit, sampled_header};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::debug_info::DebugInfo;
use crate::formats::symbols::elf::SourceMap;
use crate::formats::symbols::search::FileSearch;
use crate::graph::apportion;
use crate::model::{Call, Caveat, Event, FunctionId, Namesakes, Overflow, Position, Positions};
use crate::names::printable;
use data::{Data, Histogram};

pub(in crate::formats) fn read(
    executable: &Executable,
    bytes: &[u8],
    state: &mut ReadState,
) -> Result<(), Cause> {
    let data =
        Data::parse(bytes, executable.target).map_err(|problem| mismatch(executable, problem))?;
    if let Some(sign) = fit::find_mismatch(executable, &data) {
        return Err(mismatch(executable, sign));
    }
    if !data
        .histograms
        .windows(2)
        .all(|pair| (pair[0].rate, pair[0].unit) == (pair[1].rate, pair[1].unit))
    {
        return Err(Cause::invalid("its histograms were sampled at different rates"));
    }
    if data.is_cut_short {
        state.warnings.cut_short(None, "it ends within a record");
    }

    let search = FileSearch::new(state.options.symfs.as_deref());
    let debug = DebugInfo::find(&executable.path, executable.bytes.clone(), &search);
    debug.with_lines(|lines| add_records(executable, &data, lines, state))?;
    if let Some(problem) = debug.problem() {
        state.warnings.note(problem.describe(&executable.path));
    }
    Ok(())
}

fn add_records(
    executable: &Executable,
    data: &Data,
    lines: &SourceMap,
    state: &mut ReadState,
) -> Result<(), Cause> {
    let (mut samples, mut has_shared_bins) = (Vec::new(), false);
    for (bin, count) in data.histograms.iter().flat_map(Histogram::bins) {
        let (addresses, bytes): (Vec<_>, Vec<_>) = executable.code_in(bin).into_iter().unzip();
        has_shared_bins |= addresses.len() > 1;
        samples.extend(
            addresses.into_iter().zip(apportion(count, &bytes)).filter(|&(_, share)| share > 0),
        );
    }
    if samples.is_empty() {
        state.warnings.note(NO_SAMPLES);
    }
    let calls: Vec<(u64, u64, u64)> = data
        .arcs
        .iter()
        .map(|arc| (executable.call_site(arc.from, arc.to), arc.to, arc.count))
        .collect();
    let addresses =
        samples.iter().map(|sample| sample.0).chain(calls.iter().flat_map(|call| [call.0, call.1]));

    let places = AddressResolver::new(executable, lines, addresses, state);
    let (event, scale) = scale(data);
    let mut profile = CountedProfile::default();
    // Rounding the running total keeps the sum right where a sample is no whole number of units.
    let (mut samples_so_far, mut cost_so_far) = (0, 0);
    for (address, count) in samples {
        samples_so_far += u128::from(count);
        let total = u64::try_from(samples_so_far * scale.0 / scale.1).map_err(|_| Overflow)?;
        profile.add_cost(
            places.function(address, state),
            places.position(address, state),
            total - cost_so_far,
        );
        cost_so_far = total;
    }
    for (site, to, count) in calls {
        let start = executable.symbols.at(to).map_or(to, |symbol| symbol.range.start);
        let call = Call {
            target_address: start,
            target_line: places.source.outermost(start).1,
            ..Call::new(places.position(site, state), places.function(to, state), count)
        };
        profile.add_call(Some(places.function(site, state)), call);
    }

    let period = if data.histograms.is_empty() { 0 } else { scale.0 / scale.1 };
    let mut header = sampled_header(event, period as u64);
    header.set_program(&executable.path);
    header.positions = Positions::BOTH;
    if has_shared_bins {
        header.add(Caveat::SharedBins);
    }
    Ok(profile.add_records(header, state)?)
}

/// The event, and the cost of one sample as numerator and denominator.
fn scale(data: &Data) -> (Event, (u128, u128)) {
    match data.histograms.first().map(|histogram| (histogram.unit, histogram.rate)) {
        None => (event_of_unit(b"seconds"), (1, 1)),
        Some((b"seconds", rate @ 1..)) => (event_of_unit(b"seconds"), (1_000_000, rate.into())),
        Some((unit @ [_, ..], 1)) => (event_of_unit(unit), (1, 1)),
        Some(_) => (Event::new("Samples"), (1, 1)),
    }
}

fn mismatch(executable: &Executable, sign: &str) -> Cause {
    let path = printable(&executable.path);
    Cause::invalid(format!(
        "the data does not fit {path}: {sign}; run the program again to renew it"
    ))
}

/// The function and source line of an address.
struct AddressResolver<'a, 'f> {
    executable: &'a Executable,
    source: &'a SourceMap<'f>,
    /// By symbol.
    functions: FxHashMap<usize, FunctionId>,
}

impl<'a, 'f> AddressResolver<'a, 'f> {
    fn new(
        executable: &'a Executable,
        source: &'a SourceMap<'f>,
        addresses: impl Iterator<Item = u64>,
        state: &mut ReadState,
    ) -> Self {
        let symbols = executable.symbols.all();
        let used = addresses.filter_map(|address| executable.symbols.index_at(address));
        let names: FxHashSet<_> = used.map(|symbol| symbols[symbol].name.as_bytes()).collect();
        // Unused functions with the same name are numbered too, so that all runs agree on the
        // numbers.
        let mut namesakes = Namesakes::default();
        let mut functions = FxHashMap::default();
        for (index, symbol) in
            symbols.iter().enumerate().filter(|(_, symbol)| names.contains(symbol.name.as_bytes()))
        {
            let file = source.home(symbol.range.start);
            let function = state.unfolded_function(&executable.path, file.as_bytes(), &symbol.name);
            functions.insert(index, state.add_namesake(function, &mut namesakes));
        }
        Self { executable, source, functions }
    }

    fn function(&self, address: u64, state: &mut ReadState) -> FunctionId {
        self.executable
            .symbols
            .index_at(address)
            .map(|symbol| self.functions[&symbol])
            .unwrap_or_else(|| {
                let nameless = state.function(&self.executable.path, b"", b"");
                state.builder.symbols.add_function(nameless)
            })
    }

    fn position(&self, address: u64, state: &mut ReadState) -> Position {
        let (file, line) = self.source.innermost(address);
        Position { file: state.builder.symbols.add_file(file.as_bytes()), address, line }
    }
}
