//! The messages of `profile.proto`, with the fields that are used here.
//!
//! Every text is an index into the table of strings. Ids start at 1, and 0 stands for none.

use prost::Message;

/// Only written, and in pieces: messages that follow each other decode as one.
#[derive(Message)]
pub(super) struct Profile {
    #[prost(message, repeated, tag = 1)]
    pub sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = 2)]
    pub samples: Vec<Sample>,
    #[prost(message, repeated, tag = 3)]
    pub mappings: Vec<Mapping>,
    #[prost(message, repeated, tag = 4)]
    pub locations: Vec<Location>,
    #[prost(message, repeated, tag = 5)]
    pub functions: Vec<Function>,
    #[prost(string, repeated, tag = 6)]
    pub strings: Vec<String>,
    #[prost(message, optional, tag = 11)]
    pub period_type: Option<ValueType>,
    #[prost(uint64, repeated, tag = 13)]
    pub comments: Vec<u64>,
    #[prost(uint64, tag = 14)]
    pub default_sample_type: u64,
}

#[derive(Message)]
pub(super) struct ValueType {
    #[prost(uint64, tag = 1)]
    pub name: u64,
    #[prost(uint64, tag = 2)]
    pub unit: u64,
}

#[derive(Message)]
pub(super) struct Sample {
    /// The leaf first.
    #[prost(uint64, repeated, tag = 1)]
    pub location_ids: Vec<u64>,
    /// One for each sample type.
    #[prost(int64, repeated, tag = 2)]
    pub values: Vec<i64>,
    #[prost(message, repeated, tag = 3)]
    pub labels: Vec<Label>,
}

/// It has a text, or else a number with a unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Message)]
pub(super) struct Label {
    #[prost(uint64, tag = 1)]
    pub key: u64,
    #[prost(uint64, tag = 2)]
    pub text: u64,
    #[prost(int64, tag = 3)]
    pub number: i64,
    #[prost(uint64, tag = 4)]
    pub unit: u64,
}

#[derive(Message)]
pub(super) struct Mapping {
    #[prost(uint64, tag = 1)]
    pub id: u64,
    #[prost(uint64, tag = 3)]
    pub memory_limit: u64,
    #[prost(uint64, tag = 5)]
    pub file: u64,
    #[prost(bool, tag = 7)]
    pub has_functions: bool,
    #[prost(bool, tag = 8)]
    pub has_files: bool,
    #[prost(bool, tag = 9)]
    pub has_lines: bool,
    #[prost(bool, tag = 10)]
    pub has_inlined_frames: bool,
}

#[derive(Message)]
pub(super) struct Location {
    #[prost(uint64, tag = 1)]
    pub id: u64,
    #[prost(uint64, tag = 2)]
    pub mapping_id: u64,
    #[prost(uint64, tag = 3)]
    pub address: u64,
    /// The innermost first. All but the last are inlined.
    #[prost(message, repeated, tag = 4)]
    pub lines: Vec<Line>,
}

#[derive(Message)]
pub(super) struct Line {
    #[prost(uint64, tag = 1)]
    pub function_id: u64,
    #[prost(int64, tag = 2)]
    pub line: i64,
}

#[derive(Message)]
pub(super) struct Function {
    #[prost(uint64, tag = 1)]
    pub id: u64,
    #[prost(uint64, tag = 2)]
    pub name: u64,
    #[prost(uint64, tag = 3)]
    pub system_name: u64,
    #[prost(uint64, tag = 4)]
    pub file: u64,
    #[prost(int64, tag = 5)]
    pub start_line: i64,
}
