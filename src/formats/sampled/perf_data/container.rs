//! Turns a recorded file or pipe into one stream of whole records, which `linux-perf-data` sorts.
//!
//! That crate allocates what a header claims, gives up on a file whose end is missing, and does not
//! skip the tracing data of a pipe. So headers are read here, and it sees only checked records.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use super::bytes::append;
use super::damaged;
use super::features::{Attribute, Features};
use super::folder::record_files;
use super::records::{ATTRIBUTE, Ending, FEATURE, MAGIC, RECORD_HEADER, Records, joined};
use crate::formats::Cause;
use crate::formats::input::cursor::ByteCursor;
use crate::formats::input::stream::Stream;
use crate::model::{Event, TooManyEvents};

const PIPE_HEADER: u64 = 16;
const FILE_HEADER: u64 = 104;

pub(super) struct Container {
    pub features: Features,
    /// For each attribute in the stream, its index in `features`.
    pub events: Vec<usize>,
}

/// The stream ends early if the recording does, and then says why in `ending`.
pub(super) fn open<'a>(
    input: Stream<'a>,
    path: Option<&Path>,
    ending: &'a RefCell<Ending>,
) -> Result<(impl Read + 'a, Container), Cause> {
    let is_big_endian = input.head().starts_with(MAGIC[1]);
    let mut start = ByteCursor { rest: input.head(), is_big_endian };
    let mut header = start.take(8).unwrap_or_default().to_vec();
    let is_pipe = start.number(8) == Some(PIPE_HEADER);
    let mut features = Features::new(is_big_endian);
    let source: Box<dyn Read> = if is_pipe {
        let mut source = input.into_source();
        source.read_exact(&mut [0; PIPE_HEADER as usize])?;
        source
    } else {
        Box::new(data_of_file(input.into_file()?, &mut features, ending)?)
    };
    let files = if features.has_record_files { record_files(path)? } else { Vec::new() };
    let mut records = Records::new(source, files, is_big_endian, ending);
    while let Some(kind @ (ATTRIBUTE | FEATURE)) = records.advance()? {
        let mut body = records.body();
        if kind == ATTRIBUTE {
            features
                .attributes
                .push(Attribute::parse(body).ok_or_else(|| damaged("an event is cut"))?);
        } else if let Some(feature) = body.number(8) {
            features.add(feature, body.rest)?;
        }
    }
    if features.attributes.len() > Event::MOST {
        return Err(TooManyEvents.into());
    } else if features.attributes.is_empty() {
        return Err(Cause::invalid("the recording is cut short: it ends before it names an event"));
    }

    append(&mut header, PIPE_HEADER, 8, is_big_endian);
    let mut events = Vec::new();
    for (event, attribute) in features.attributes.iter().enumerate() {
        for body in attribute.records(is_big_endian) {
            for (number, width) in
                [(ATTRIBUTE as usize, 4), (0, 2), (RECORD_HEADER + body.len(), 2)]
            {
                append(&mut header, number as u64, width, is_big_endian);
            }
            header.extend(body);
            events.push(event);
        }
    }
    Ok((Cursor::new(header).chain(records), Container { features, events }))
}

/// Reads the sections before and after the records, and returns a reader for the records.
fn data_of_file(
    mut file: File,
    features: &mut Features,
    ending: &RefCell<Ending>,
) -> Result<impl Read + use<>, Cause> {
    let (length, is_big_endian) = (file.metadata()?.len(), features.is_big_endian);
    let farthest = Cell::new(0);
    let mut section = |offset: u64, size: u64| {
        let end = offset.checked_add(size).filter(|&end| end <= length)?;
        farthest.set(farthest.get().max(end));
        let mut bytes = vec![0; size.try_into().ok()?];
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        Some(bytes)
    };
    let numbers = |rest: &[u8]| {
        let mut bytes = ByteCursor { rest, is_big_endian };
        Vec::from_iter(std::iter::from_fn(|| bytes.number(8)))
    };
    let no_header = || Cause::invalid("the recording is cut short or damaged in its header");
    let header = section(0, FILE_HEADER).map(|bytes| numbers(&bytes)).unwrap_or_default();
    let [_, _, entry_size @ 80..=4096, entries, entries_size, start, size, _, _, ref flags @ ..] =
        header[..]
    else {
        return Err(no_header());
    };
    let mut room_for_ids = length;
    for entry in
        section(entries, entries_size).ok_or_else(no_header)?.chunks_exact(entry_size as usize)
    {
        let (attribute, ids) = entry.split_at(entry.len() - 16);
        let ids = numbers(ids);
        room_for_ids = room_for_ids.checked_sub(ids[1]).ok_or_else(no_header)?;
        let mut attribute = Attribute::parse(ByteCursor { rest: attribute, is_big_endian })
            .ok_or_else(no_header)?;
        attribute.ids = numbers(&section(ids[0], ids[1]).ok_or_else(no_header)?);
        features.attributes.push(attribute);
    }

    // perf writes the size of the data, and all that follows it, when it ends.
    let present =
        (0..256).filter(|&bit| size > 0 && flags[bit as usize / 64] >> (bit % 64) & 1 == 1);
    for (feature, place) in present.zip(0..) {
        let entry = section(start.saturating_add(size).saturating_add(16 * place), 16);
        match entry.map(|bytes| numbers(&bytes)).and_then(|bounds| section(bounds[0], bounds[1])) {
            Some(content) => features.add(feature, &content)?,
            None => {
                _ = ending.replace(Ending::Cut("the build ids and names at its end are missing"))
            }
        }
    }
    let end = farthest.get().max(start.saturating_add(size));
    if section(end, 8).is_some_and(|next| MAGIC.contains(&&next[..])) {
        return Err(joined());
    }
    if size == 0 {
        ending.replace(Ending::Cut("perf was stopped before it could finish the file"));
    }
    file.seek(SeekFrom::Start(start.min(length)))?;
    Ok(file.take(if size == 0 { u64::MAX } else { size }))
}
