//! From samples to stacks. A first pass checks them and measures what they expand to.

use super::CREATOR;
use super::budget::ExpansionBudget;
use super::fields::{Field, Fields, damaged, decode_into};
use super::frames::Frames;
use super::kind::Kind;
use super::labels::KnownLabels;
use super::messages::Sample;
use super::tables::Tables;
use crate::formats::Cause;
use crate::formats::input::problem::quoted;
use crate::formats::input::state::ReadState;
use crate::model::{
    self, Caveat, ColdSort, Event, Frame, FunctionId, Header, Metric, Position, Stacks,
};
use crate::names::printable;

/// The limit for distinct stacks and their prefixes, each of which takes over 100 bytes.
const MOST_STACKS: usize = 20_000_000;

/// A sample type, and the kinds of values that it has.
struct Column {
    index: usize,
    event: Event,
    has_positive: bool,
    has_negative: bool,
}

pub(super) fn read(bytes: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let tables = Tables::of(bytes)?;
    let mut budget = ExpansionBudget::for_file(bytes);
    let frames = Frames::new(&tables, &mut budget, state)?;
    let mut columns = columns(&tables, &mut budget)?;
    check_samples(bytes, &frames, &mut columns, &mut budget)?;
    drop_differences(&mut columns, state)?;

    let header = header(&tables, &columns, state)?;
    let stacks = stacks(bytes, &tables, &frames, &columns, &mut budget, state.new_stacks())?;
    let part = state.open_part(header);
    Ok(state.builder.adopt_stacks(&part, stacks)?)
}

fn each_sample(
    bytes: &[u8],
    mut visit: impl FnMut(&mut Sample) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let mut sample = Sample::default();
    for field in Fields::new(bytes) {
        if let Field::Sample(bytes) = field? {
            decode_into(&mut sample, bytes)?;
            visit(&mut sample)?;
        }
    }
    Ok(())
}

/// The sample types. The one that pprof shows comes first: the stated default, or else the last.
fn columns(tables: &Tables, budget: &mut ExpansionBudget) -> Result<Vec<Column>, Cause> {
    let (mut names, mut units) = (Vec::new(), Vec::new());
    for sample_type in &tables.sample_types {
        let (name, unit) = (tables.string(sample_type.name)?, tables.string(sample_type.unit)?);
        budget.spend(name.len() + unit.len())?;
        names.push(if name.is_empty() { b"Samples" } else { name });
        units.push(unit);
    }
    let default = tables.string(tables.default_sample_type)?;
    let shown = names.iter().position(|&name| name == default).unwrap_or(names.len() - 1);
    let column = |(index, event): (usize, Event)| Column {
        index,
        event: Event::with_unit(event.name, units[index]),
        has_positive: false,
        has_negative: false,
    };
    let mut columns: Vec<_> = Event::distinct(names)?.into_iter().enumerate().map(column).collect();
    columns[..=shown].rotate_right(1);
    Ok(columns)
}

fn check_samples(
    bytes: &[u8],
    frames: &Frames,
    columns: &mut [Column],
    budget: &mut ExpansionBudget,
) -> Result<(), Cause> {
    each_sample(bytes, |Sample { location_ids, values, .. }| {
        let (found, expected) = (values.len(), columns.len());
        if found != expected {
            return Err(damaged(format_args!("a sample has {found} values, not {expected}")));
        }
        for column in columns.iter_mut() {
            column.has_positive |= values[column.index] > 0;
            column.has_negative |= values[column.index] < 0;
        }
        location_ids.iter().try_for_each(|&id| budget.spend(frames.at(id)?.len()))
    })
}

/// Drops the events with negative values, since a cost cannot be negative. In a heap profile over
/// an interval, only the memory in use has them.
fn drop_differences(columns: &mut Vec<Column>, state: &mut ReadState) -> Result<(), Cause> {
    let dropped = columns.extract_if(.., |column| column.has_negative);
    let names = dropped.map(|column| quoted(&column.event.name)).collect::<Vec<_>>().join(", ");
    if names.is_empty() {
        return Ok(());
    }
    if !columns.iter().any(|column| column.has_positive) {
        return Err(Cause::invalid(
            "its values are negative in places, as in a difference of two profiles; \
             give those two to callgrind-diff",
        ));
    }
    state.warnings.warn(None, format_args!("left out the events with negative values: {names}"));
    Ok(())
}

fn header(tables: &Tables, columns: &[Column], state: &mut ReadState) -> Result<Header, Cause> {
    let mut header = Header::new(columns.iter().map(|column| column.event.clone()));
    if let program @ [_, ..] = tables.string(tables.program.unwrap_or(0))? {
        header.set_program(program);
    }
    for &comment in &tables.comments {
        let comment = tables.string(comment)?.trim_ascii();
        if comment == Caveat::EstimatedStacks.description().as_bytes() {
            state.warnings.note("the stacks in this file are estimated shares, not measured");
        }
        if !comment.is_empty() && comment != CREATOR.as_bytes() {
            header.descriptions.push(printable(comment).as_bytes().into());
        }
    }
    let period = tables.period_type.as_ref().map_or([0, 0], |period| [period.name, period.unit]);
    let period = [tables.string(period[0])?, tables.string(period[1])?];
    let mut in_order = Vec::from_iter(columns);
    in_order.cold_sort_by_key(|column| column.index);
    if period != [b"", b""] || !columns.is_sorted_by_key(|column| column.index) {
        let order = in_order.iter().map(|column| &column.event.name[..]).collect();
        header.descriptions.insert(0, Kind { order, period }.description());
    }
    describe_sampling(&mut header, period, tables.period);
    if !tables.string(tables.drop_frames)?.is_empty() {
        state.warnings.note(
            "the profile asks pprof to hide some frames, which are kept here; \
             callgrind-strip can remove them",
        );
    }
    Ok(header)
}

/// `period_type` is a name and a unit. The comments of our own files may have described it already.
fn describe_sampling(header: &mut Header, period_type: [&[u8]; 2], period: u64) {
    if period_type == [b"space", b"bytes"] && period > 1 {
        header.set_heap_period(period);
    }
    if header.heap_period().is_some() || header.events.iter().any(|event| event.name == "samples") {
        return;
    }
    // Without that column, a record is a sum of any number of samples, or of exact figures.
    for (column, event) in header.events.clone().iter().enumerate() {
        if *event == Event::with_unit(period_type[0], period_type[1]) && period > 1 {
            header.set_period(event, period);
        } else if !event.is_named_samples()
            && header.period(&Metric::of_column(header, column)).is_none()
        {
            header.set_uncounted(event);
        }
    }
}

fn stacks(
    bytes: &[u8],
    tables: &Tables,
    frames: &Frames,
    columns: &[Column],
    budget: &mut ExpansionBudget,
    mut stacks: Stacks,
) -> Result<Stacks, Cause> {
    let counted = columns.iter().find(|column| column.event.name == "samples");
    let (mut known_labels, mut costs) = (KnownLabels::default(), Vec::new());
    // By frame: its id in `stacks`, once it has one.
    let mut places = vec![None; frames.all.len()];
    each_sample(bytes, |Sample { location_ids, values, labels }| {
        let value = |column: &Column| values[column.index].unsigned_abs();
        costs.clear();
        costs.extend(columns.iter().map(value));
        if costs.iter().all(|&cost| cost == 0) {
            return Ok(());
        }
        let mut stack = None;
        for &id in location_ids.iter().rev() {
            for frame in frames.at(id)? {
                let place =
                    places[frame].get_or_insert_with(|| stacks.add_frame(frames.all[frame]));
                stack = Some(stacks.push_known(stack, *place));
            }
            if stacks.len() > MOST_STACKS {
                let text = "the call tree has more nodes than the limit of 20 million";
                return Err(Cause::invalid(text));
            }
        }
        let stack = stack.unwrap_or_else(|| {
            stacks.push(None, Frame::new(FunctionId::UNKNOWN, Position::default()))
        });
        // A call needs a count above 0 in a callgrind file, and gets that of its samples.
        let count = counted.map_or(1, value).max(1);
        let labels = known_labels.id(labels, tables, budget, &mut stacks.samples)?;
        Ok(stacks.add_sample(model::Sample {
            stack,
            labels,
            time: None,
            length: 0,
            count,
            costs: &costs,
        })?)
    })?;
    Ok(stacks)
}
