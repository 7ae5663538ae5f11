//! A sample with the counters that it carries for a group of events.

use linux_perf_data::Endianness;
use linux_perf_data::linux_perf_event_reader::{
    EventRecord, RawData, RawEventRecord, SampleFormat, SampleRecord,
};

use crate::formats::input::cursor::ByteCursor;

/// The value of an event so far, and its id if that is recorded.
pub(super) struct Counter {
    pub value: u64,
    pub id: Option<u64>,
}

/// `linux-perf-data` mistakes the layout of a group of counters for that of one, and keeps no
/// values. So the counters are cut out here, and it parses the rest. A damaged sample gives `None`.
pub(super) fn parse<'a>(
    record: &RawEventRecord<'a>,
    read_format: u64,
    counters: &mut Vec<Counter>,
) -> Option<SampleRecord<'a>> {
    const NUMBERS_BEFORE: SampleFormat = SampleFormat::IDENTIFIER
        .union(SampleFormat::IP)
        .union(SampleFormat::TID)
        .union(SampleFormat::TIME)
        .union(SampleFormat::ADDR)
        .union(SampleFormat::ID)
        .union(SampleFormat::STREAM_ID)
        .union(SampleFormat::CPU)
        .union(SampleFormat::PERIOD);
    let (RawData::Single(rest), mut info) = (record.data, record.parse_info) else { return None };
    let mut bytes = ByteCursor { rest, is_big_endian: info.endian == Endianness::BigEndian };
    let before = bytes.take(8 * (info.sample_format & NUMBERS_BEFORE).bits().count_ones())?;
    counters.clear();
    if info.sample_format.contains(SampleFormat::READ) {
        read_counters(&mut bytes, read_format, counters)?;
        info.sample_format.remove(SampleFormat::READ);
    }
    // The crate multiplies this length without a check.
    if info.sample_format.contains(SampleFormat::CALLCHAIN) {
        bytes.clone().number(8).filter(|&length| length <= rest.len() as u64)?;
    }
    let data = if counters.is_empty() { record.data } else { RawData::Split(before, bytes.rest) };
    match RawEventRecord::new(record.record_type, record.misc, data, info).parse() {
        Ok(EventRecord::Sample(sample)) => Some(sample),
        _ => None,
    }
}

/// See `read_format` in `perf_event_open(2)`.
fn read_counters(bytes: &mut ByteCursor, format: u64, counters: &mut Vec<Counter>) -> Option<()> {
    let [has_time_enabled, has_time_running, has_id, is_group, has_lost] =
        std::array::from_fn(|bit| format >> bit & 1 == 1);
    let first = bytes.number(8)?;
    bytes.take(8 * (u8::from(has_time_enabled) + u8::from(has_time_running)))?;
    for _ in 0..if is_group { first } else { 1 } {
        let value = if is_group { bytes.number(8)? } else { first };
        let id = if has_id { Some(bytes.number(8)?) } else { None };
        bytes.take(8 * u8::from(has_lost))?;
        counters.push(Counter { value, id });
    }
    (!counters.is_empty()).then_some(())
}
