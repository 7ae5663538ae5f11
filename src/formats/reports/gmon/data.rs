//! The records of a `gmon.out`, in the GNU and the BSD layout.

use std::ops::Range;

use bstr::ByteSlice;

use crate::formats::input::cursor::ByteCursor;

const GNU_MAGIC: &[u8] = b"gmon";
const BSD_VERSION: u32 = 0x51879;

/// How the profiled machine stores numbers. The data does not say, but its executable does.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub pointer_size: usize,
    pub is_little_endian: bool,
}

impl Target {
    fn cursor(self, bytes: &[u8]) -> ByteCursor<'_> {
        ByteCursor { rest: bytes, is_big_endian: !self.is_little_endian }
    }
}

/// Whether a file that starts so is a `gmon.out`.
pub(in crate::formats) fn is_data(start: &[u8]) -> bool {
    let has_version = |offset: usize| {
        let field = start.get(offset..offset + 4).unwrap_or_default();
        field == BSD_VERSION.to_le_bytes() || field == BSD_VERSION.to_be_bytes()
    };
    start.starts_with(GNU_MAGIC) && start.contains(&0) || has_version(12) || has_version(20)
}

pub(super) struct Histogram<'a> {
    pub range: Range<u64>,
    /// Samples per unit, or 0 if that is not recorded.
    pub rate: u32,
    pub unit: &'a [u8],
    bin_count: u64,
    bins: &'a [u8],
    target: Target,
}

impl Histogram<'_> {
    /// The scale from addresses to bins, if glibc wrote the histogram. glibc uses half as many
    /// bytes for its bins as there is code, rounded up. It then rounds their ratio down to a
    /// multiple of 1/65,536, so in a large program the bins cover higher addresses than the header
    /// suggests.
    fn scale_of_glibc(&self) -> Option<u128> {
        let (code, bytes) =
            (self.range.end.checked_sub(self.range.start)?, self.bin_count.checked_mul(2)?);
        let is_glibcs = bytes < code && bytes.checked_sub(code / 2)? < 16;
        is_glibcs
            .then(|| (bytes as f32 / code as f32 * 65_536.0) as u128)
            .filter(|&scale| scale > 0)
    }

    /// The addresses and samples of each bin that has any. As in gprof, bins start at even addresses.
    pub(super) fn bins(&self) -> impl Iterator<Item = (Range<u64>, u64)> {
        let units = u128::from(self.range.end.saturating_sub(self.range.start) / 2);
        let scale = self.scale_of_glibc();
        let start = move |bin: u128| {
            let unit = scale.map_or(units * bin / u128::from(self.bin_count), |scale| {
                (bin << 16).div_ceil(scale)
            });
            self.range.start.saturating_add(2 * unit as u64)
        };
        let mut bins = self.target.cursor(self.bins);
        let counts = std::iter::from_fn(move || bins.number(2));
        (0..)
            .zip(counts)
            .filter(|&(_, count)| count > 0)
            .map(move |(bin, count)| (start(bin)..start(bin + 1), count))
    }
}

pub(super) struct Arc {
    /// The return address in the caller, rounded down.
    pub from: u64,
    /// An address just inside the callee.
    pub to: u64,
    pub count: u64,
}

/// The records of one file. It borrows the bins, so that no count in the file decides how much is
/// allocated.
#[derive(Default)]
pub(super) struct Data<'a> {
    pub histograms: Vec<Histogram<'a>>,
    pub arcs: Vec<Arc>,
    pub is_cut_short: bool,
}

enum ParseError {
    CutShort,
    Invalid(&'static str),
}

const WRONG_LAYOUT: ParseError =
    ParseError::Invalid("it is damaged, or has another word size or byte order");

impl<'a> Data<'a> {
    pub(super) fn parse(bytes: &'a [u8], target: Target) -> Result<Self, &'static str> {
        let (mut data, mut fields) =
            (Self::default(), Fields { cursor: target.cursor(bytes), target });
        let result = if bytes.starts_with(GNU_MAGIC) {
            data.read_gnu(&mut fields)
        } else {
            data.read_bsd(&mut fields)
        };
        match result {
            Ok(()) => Ok(data),
            Err(ParseError::CutShort) => Ok(Self { is_cut_short: true, ..data }),
            Err(ParseError::Invalid(problem)) => Err(problem),
        }
    }

    fn read_gnu(&mut self, fields: &mut Fields<'a>) -> Result<(), ParseError> {
        fields.take(GNU_MAGIC.len() as u64)?;
        if fields.number(4)? != 1 {
            return Err(WRONG_LAYOUT);
        }
        fields.take(12)?;
        while !fields.cursor.rest.is_empty() {
            match fields.number(1)? {
                0 => {
                    let range = fields.pointer()?..fields.pointer()?;
                    let (bin_count, rate) = (fields.number(4)?, fields.number(4)? as u32);
                    let unit = fields.take(16)?[..15].split_str("\0").next().unwrap_or_default();
                    self.read_bins(fields, range, bin_count, rate, unit)?;
                }
                1 => self.read_arc(fields, 4)?,
                // Counts of basic blocks, which no current compiler writes.
                2 => {
                    let pairs = fields.number(4)?;
                    fields.take(pairs * 2 * fields.target.pointer_size as u64)?;
                }
                _ => return Err(WRONG_LAYOUT),
            }
        }
        Ok(())
    }

    fn read_bsd(&mut self, fields: &mut Fields<'a>) -> Result<(), ParseError> {
        let length = fields.cursor.rest.len();
        let range = fields.pointer()?..fields.pointer()?;
        let size_with_header = fields.number(4)?;
        let mut rate = 0;
        if fields.clone().number(4)? == u64::from(BSD_VERSION) {
            fields.take(4)?;
            rate = fields.number(4)? as u32;
            fields.take(12)?;
        }
        let header_size = (length - fields.cursor.rest.len()) as u64;
        let bin_count = size_with_header.checked_sub(header_size).ok_or(WRONG_LAYOUT)? / 2;
        self.read_bins(fields, range, bin_count, rate, b"seconds")?;
        while !fields.cursor.rest.is_empty() {
            self.read_arc(fields, fields.target.pointer_size)?;
        }
        Ok(())
    }

    fn read_bins(
        &mut self,
        fields: &mut Fields<'a>,
        range: Range<u64>,
        bin_count: u64,
        rate: u32,
        unit: &'a [u8],
    ) -> Result<(), ParseError> {
        if bin_count > range.end.saturating_sub(range.start) {
            return Err(ParseError::Invalid(
                "its histogram claims more bins than it covers addresses",
            ));
        }
        let available = fields.cursor.rest;
        let bins = fields.take(2 * bin_count);
        let (target, kept) = (fields.target, *bins.as_ref().unwrap_or(&available));
        self.histograms.push(Histogram { range, rate, unit, bin_count, bins: kept, target });
        bins.map(drop)
    }

    fn read_arc(&mut self, fields: &mut Fields, count_size: usize) -> Result<(), ParseError> {
        self.arcs.push(Arc {
            from: fields.pointer()?,
            to: fields.pointer()?,
            count: fields.number(count_size)?,
        });
        Ok(())
    }
}

#[derive(Clone)]
struct Fields<'a> {
    cursor: ByteCursor<'a>,
    target: Target,
}

impl<'a> Fields<'a> {
    fn take(&mut self, size: u64) -> Result<&'a [u8], ParseError> {
        self.cursor.take(size).ok_or(ParseError::CutShort)
    }

    fn number(&mut self, size: usize) -> Result<u64, ParseError> {
        self.cursor.number(size).ok_or(ParseError::CutShort)
    }

    fn pointer(&mut self) -> Result<u64, ParseError> {
        self.number(self.target.pointer_size)
    }
}
