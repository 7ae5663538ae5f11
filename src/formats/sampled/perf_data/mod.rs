//! `perf.data`, as a file or as the stream of `perf record -o -`.
//!
//! [`container`] yields the records, and [`Recording`] turns samples into stacks of addresses as
//! they are read. At the end, [`completion`] looks up each distinct address once.

mod bytes;
mod completion;
mod container;
mod deferred;
mod features;
mod folder;
mod hidden_callers;
mod identity;
mod inflate;
mod kernel;
mod location;
mod lookup;
mod memory;
mod missing_names;
mod naming;
mod object_names;
mod objects;
mod problems;
mod recording;
mod records;
mod sample;
mod tasks;
mod unusual_frames;
mod unwind;

use std::cell::RefCell;

use linux_perf_data::linux_perf_event_reader::{BranchSampleFormat, SampleFormat};
use linux_perf_data::{PerfFileReader, PerfFileRecord, UserRecordType};

use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::formats::input::stream::Stream;
use container::Container;
use recording::Recording;
use records::Ending;

pub(in crate::formats) fn read(input: Stream, state: &mut ReadState) -> Result<(), Cause> {
    let ending = RefCell::new(Ending::Whole);
    let written = input.modified();
    let (stream, Container { features, events }) =
        container::open(input, state.builder.input.as_deref(), &ending)?;
    let PerfFileReader { mut perf_file, mut record_iter } =
        PerfFileReader::parse_pipe(stream).map_err(damaged)?;
    let attributes = perf_file.event_attributes().to_vec();
    if attributes.iter().any(|event| {
        event.attr.sample_format.contains(SampleFormat::BRANCH_STACK)
            && event.attr.branch_sample_format.contains(BranchSampleFormat::CALL_STACK)
    }) {
        let text = "LBR stacks are not read, so callers are missing; record with --call-graph fp or dwarf, or use: perf script | perf2callgrind";
        state.warnings.warn(None, text);
    }

    let mut recording = Recording::new(features, events, &attributes, written, state);
    while let Some(record) = record_iter.next_record(&mut perf_file).map_err(damaged)? {
        match record {
            PerfFileRecord::EventRecord { attr_index, record } => {
                recording.add(attr_index, record)?
            }
            PerfFileRecord::UserRecord(record)
                if record.record_type == UserRecordType::PERF_HEADER_BUILD_ID =>
            {
                recording.objects.features.add_build_id(record.misc, &record.data.as_slice());
            }
            PerfFileRecord::UserRecord(_) => {}
        }
    }
    match ending.replace(Ending::Whole) {
        Ending::Whole => {}
        Ending::Cut(sign) => state.warnings.cut_short(None, sign),
        Ending::Refused(cause) => return Err(cause),
    }
    recording.add_records(state)?;
    state.symbol_cache.end_input();
    Ok(())
}

fn damaged(error: impl std::fmt::Display) -> Cause {
    Cause::invalid(format!("the recording is damaged: {error}"))
}
