//! What pprof requires to be equal in two profiles before it compares them: the type of the
//! period, and the order of the sample types. A description carries both through the filters.

use bstr::{BString, ByteSlice};

use crate::model::{Event, Header};

/// Stored profiles hold this, so it never changes.
const PREFIX: &str = "pprof's types: ";

/// As in `pprof's types: samples cpu, period cpu/nanoseconds`.
const BEFORE_PERIOD: &str = ", period ";

pub(super) struct Kind<'a> {
    /// The names of the events.
    pub order: Vec<&'a [u8]>,
    /// Its name and its unit.
    pub period: [&'a [u8]; 2],
}

impl<'a> Kind<'a> {
    pub(super) fn of(header: &'a Header) -> Option<Self> {
        let text =
            header.descriptions.iter().find_map(|text| text.strip_prefix(PREFIX.as_bytes()))?;
        let (order, period) = text.split_once_str(BEFORE_PERIOD)?;
        Some(Self {
            order: order.split_str(" ").collect(),
            period: period.rsplit_once_str("/")?.into(),
        })
    }

    pub(super) fn is_description(text: &[u8]) -> bool {
        text.starts_with_str(PREFIX)
    }

    pub(super) fn description(&self) -> BString {
        let period = bstr::join("/", self.period.map(|word| Event::new(word).name));
        [PREFIX.as_bytes(), &bstr::join(" ", &self.order), BEFORE_PERIOD.as_bytes(), &period]
            .concat()
            .into()
    }
}
