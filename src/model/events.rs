//! What is counted: events, and those derived from them.

use bstr::{BString, ByteSlice};

use super::{Header, IndexSet};

/// A column of costs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The name, without blanks. Events of different inputs are matched by it.
    pub name: BString,
    /// A description for viewers.
    pub long_name: Option<BString>,
}

impl Event {
    /// Events are looked up by searching, which is quick only while they are few.
    pub(crate) const MOST: usize = 1024;

    /// An event of this name, with each blank replaced by `_`.
    pub fn new(name: impl AsRef<[u8]>) -> Self {
        let without_blanks = |&byte: &u8| if byte.is_ascii_whitespace() { b'_' } else { byte };
        Self { name: name.as_ref().iter().map(without_blanks).collect(), long_name: None }
    }

    /// Whether its name says that it counts samples, as `Samples_2` and pprof's `sample` do.
    pub(crate) fn is_named_samples(&self) -> bool {
        self.name.to_ascii_lowercase().starts_with(b"sample")
    }

    /// `cpu_clock` for `cpu-clock`: a name as KCachegrind can read it everywhere.
    pub(crate) fn plain_name(name: &[u8]) -> BString {
        name.iter().map(|&byte| if byte.is_ascii_punctuation() { b'_' } else { byte }).collect()
    }

    /// `name` for perf's `name/freq=N/` or `name/period=N/`. Other settings can change what is counted.
    pub(crate) fn without_rate(event: &[u8]) -> Option<&[u8]> {
        let (name, setting) = event.strip_suffix(b"/")?.rsplit_once_str("/")?;
        let rate = setting.strip_prefix(b"freq=").or_else(|| setting.strip_prefix(b"period="))?;
        rate.iter().all(u8::is_ascii_digit).then_some(name)
    }

    /// `cycles` for `cpu_core/cycles/`, which a hybrid processor counts on one kind of core.
    pub(crate) fn without_core(name: &[u8]) -> Option<BString> {
        let (core, rest) = name.split_once_str("/")?;
        let (event, modifiers) = rest.rsplit_once_str("/")?;
        let pieces = [event, modifiers].into_iter().filter(|it| !it.is_empty());
        matches!(core, b"cpu_core" | b"cpu_atom" | b"cpu_lowpower")
            .then(|| bstr::join(":", pieces).into())
    }

    /// One event for each name, with a number after those that came before: `Samples`, `Samples_2`.
    pub(crate) fn distinct(
        names: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Vec<Self>, TooManyEvents> {
        let mut events = IndexSet::<BString>::default();
        for name in names {
            if events.len() == Self::MOST {
                return Err(TooManyEvents);
            }
            let name = Self::new(name).name;
            let numbered =
                (2..).map(|number| [&name, format!("_{number}").as_bytes()].concat().into());
            let free =
                std::iter::once(name.clone()).chain(numbered).find(|name| !events.contains(name));
            events.extend(free);
        }
        Ok(events.iter().map(Self::new).collect())
    }
}

/// An input, or a sum of inputs, names more events than any profiler counts.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("there are more events than the limit of {}", Event::MOST)]
pub(crate) struct TooManyEvents;

impl Header {
    pub(crate) fn check_events(&self) -> Result<(), TooManyEvents> {
        if self.events.len().max(self.derived.len()) > Event::MOST {
            Err(TooManyEvents)
        } else {
            Ok(())
        }
    }
}

/// An event without a column of its own: a weighted sum of others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DerivedEvent {
    /// Its names.
    pub event: Event,
    /// Each factor with the name of the event it applies to.
    pub terms: Vec<(i64, BString)>,
}
