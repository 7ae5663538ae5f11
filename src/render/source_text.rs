//! The text of a source file, and what is said where it is missing or in doubt.

use std::collections::BTreeMap;

use bstr::{BString, ByteSlice};

use super::table::{DIM, Page};
use crate::model::IndexMap;
use crate::names::printable;

/// Some lines of a source file, by their numbers. Those beyond its end are missing.
pub type Excerpt = BTreeMap<u32, BString>;

/// By the path that the profile gives.
pub type SourceTexts = IndexMap<BString, SourceText>;

pub struct SourceText {
    pub lines: Excerpt,
    pub fault: Option<SourceFault>,
}

/// Why a file's text is left out. With the last three it is shown, and marked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceFault {
    Missing,
    Unreadable,
    NotAllowed,
    Ambiguous,
    TooShort,
    TooLarge,
    OnlySameName,
    NewerThanProfile,
    NewerThanProgram,
}

impl SourceFault {
    pub fn remark(self) -> &'static str {
        match self {
            Self::Missing => {
                "the file was not found, so only line numbers are shown; try --source-dir"
            }
            Self::Unreadable => "the file cannot be read",
            Self::NotAllowed => {
                "not shown, since it may be private: it has no suffix of a source language, and is \
                 no visible file below the current folder or --source-dir"
            }
            Self::Ambiguous => {
                "not shown, since the file of that name in --source-dir may be another of the profile's"
            }
            Self::TooShort => {
                "not shown, since the file is shorter than the profile says, and so is not the one that ran"
            }
            Self::TooLarge => "not shown, since the file is too large for the page",
            Self::OnlySameName => {
                "the text is that of its namesake in --source-dir, which differs from the file at this path"
            }
            Self::NewerThanProfile => {
                "the file is newer than the profile, so its lines may have moved"
            }
            Self::NewerThanProgram => {
                "the file is newer than the program, so its lines may have moved"
            }
        }
    }
}

impl From<SourceFault> for SourceText {
    fn from(fault: SourceFault) -> Self {
        Self { lines: Excerpt::new(), fault: Some(fault) }
    }
}

impl SourceText {
    /// A line for a place far from the remark on its file, and so with a mark of its own.
    pub(super) fn quote(&self, line: u32) -> String {
        let Some(text) = self.lines.get(&line) else { return String::new() };
        let mark = match self.fault {
            None => "",
            Some(SourceFault::OnlySameName) => "(namesake) ",
            Some(_) => "(newer) ",
        };
        format!("{mark}{}", code(text.trim_ascii()))
    }
}

pub(super) fn code(text: &[u8]) -> String {
    printable(&text.replace("\t", "    ")).into()
}

/// Names each file that was found, and was passed over or is in doubt.
pub(super) fn add_remarks(page: &mut Page, texts: &SourceTexts) {
    for (path, text) in texts {
        if let Some(fault) = text.fault.filter(|&fault| fault != SourceFault::Missing) {
            page.add_text(&format!("{}: {}", printable(path), fault.remark()), DIM);
        }
    }
}
