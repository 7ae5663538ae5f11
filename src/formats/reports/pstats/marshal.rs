//! The part of Python's `marshal` format that profilers write: numbers, strings, tuples and dicts.

use crate::formats::Cause;

/// Profiles nest four deep, and compiled code two more for each scope within a scope.
const DEEPEST: usize = 256;
/// Set in an object's type if later ones may refer to it.
const REFERABLE: u8 = 0x80;
const END_OF_DICT: u8 = b'0';

/// Containers only point into their [`Objects`], so a reference copies nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Object<'a> {
    Integer(i64),
    Float(f64),
    Text(&'a [u8]),
    Tuple(Span),
    /// Keys and values alternate.
    Dict(Span),
    /// Compiled code, which `python -m profile` gives as the name of its root. It is only skipped.
    Code,
    /// A constant of a kind that only such code holds.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Span {
    start: usize,
    end: usize,
}

/// The items of all containers.
pub(super) struct Objects<'a>(Vec<Object<'a>>);

impl<'a> Objects<'a> {
    pub(super) fn items(&self, span: Span) -> &[Object<'a>] {
        &self.0[span.start..span.end]
    }
}

/// The first object of `bytes`, the items of its containers, and the bytes after it.
pub(super) fn decode(bytes: &[u8]) -> Result<(Object<'_>, Objects<'_>, &[u8]), Cause> {
    let mut decoder = Decoder { rest: bytes, ..Decoder::default() };
    let object = decoder.object(0)?;
    Ok((object, Objects(decoder.items), decoder.rest))
}

/// Whether `head` starts a dict whose first key is a tuple of a string, an integer and one more.
pub(super) fn starts_dict_of_triples(head: &[u8]) -> bool {
    let mut decoder = Decoder { rest: head, ..Decoder::default() };
    let mut fits = || {
        let is_dict = decoder.byte().ok()? & !REFERABLE == b'{';
        let length = match decoder.byte().ok()? & !REFERABLE {
            b')' => decoder.byte().ok()?.into(),
            b'(' => decoder.length().ok()?,
            _ => return None,
        };
        (is_dict && length == 3).then_some(())?;
        let items = (decoder.object(DEEPEST).ok()?, decoder.object(DEEPEST).ok()?);
        matches!(items, (Object::Text(_), Object::Integer(_))).then_some(())
    };
    fits().is_some()
}

#[derive(Default)]
struct Decoder<'a> {
    rest: &'a [u8],
    items: Vec<Object<'a>>,
    /// The items so far of the containers that are still open.
    pending: Vec<Object<'a>>,
    /// The objects that references can point to. A container gets its index when it starts, but is
    /// `None` until it ends.
    referable: Vec<Option<Object<'a>>>,
    interned: Vec<Object<'a>>,
    /// The size of the numbers that start compiled code, once there has been some.
    code_header: Option<usize>,
}

impl<'a> Decoder<'a> {
    fn object(&mut self, depth: usize) -> Result<Object<'a>, Cause> {
        if depth > DEEPEST {
            return Err(Cause::invalid(format!("objects nest deeper than the limit of {DEEPEST}")));
        }
        let code = self.byte()?;
        let number = (code & REFERABLE != 0).then(|| {
            self.referable.push(None);
            self.referable.len() - 1
        });
        let object = match code & !REFERABLE {
            b'i' => Object::Integer(i32::from_le_bytes(self.array()?).into()),
            b'I' => Object::Integer(i64::from_le_bytes(self.array()?)),
            b'l' => self.long()?.map_or(Object::Other, Object::Integer),
            b'g' => Object::Float(f64::from_le_bytes(self.array()?)),
            b'z' | b'Z' => {
                let length = self.byte()?;
                Object::Text(self.take(length.into())?)
            }
            b'a' | b'A' | b's' | b't' | b'u' => {
                let length = self.length()?;
                Object::Text(self.take(length)?)
            }
            b')' => {
                let length = self.byte()?;
                self.tuple(length.into(), depth)?
            }
            b'(' | b'>' => {
                let length = self.length()?;
                self.tuple(length, depth)?
            }
            b'{' => self.dict(depth)?,
            b'c' => self.code(depth)?,
            b'N' | b'T' | b'F' | b'.' => Object::Other,
            // A complex number, and a slice.
            b'y' => self.take(16).map(|_| Object::Other)?,
            b':' => self.tuple(3, depth).map(|_| Object::Other)?,
            b'r' => {
                let number = self.length()?;
                let target = self.referable.get(number).copied().flatten();
                target.ok_or_else(|| Cause::invalid("a reference leads to no finished object"))?
            }
            // Python 2 numbers only its interned strings.
            b'R' => {
                let number = self.length()?;
                let target = self.interned.get(number).copied();
                target.ok_or_else(|| Cause::invalid("a reference leads to no string"))?
            }
            other => {
                let text = format!("no profile holds an object of marshal's type {other:#04x}");
                return Err(Cause::invalid(text));
            }
        };
        if code == b't' {
            self.interned.push(object);
        }
        if let Some(number) = number {
            self.referable[number] = Some(object);
        }
        Ok(object)
    }

    fn tuple(&mut self, length: usize, depth: usize) -> Result<Object<'a>, Cause> {
        let first = self.pending.len();
        (0..length).try_for_each(|_| self.item(depth))?;
        Ok(Object::Tuple(self.close(first)))
    }

    fn dict(&mut self, depth: usize) -> Result<Object<'a>, Cause> {
        let first = self.pending.len();
        while self.rest.first() != Some(&END_OF_DICT) {
            self.item(depth)?;
            self.item(depth)?;
        }
        self.byte()?;
        Ok(Object::Dict(self.close(first)))
    }

    /// Skips compiled code. The file does not name the version of Python, so the layout is detected
    /// from the first code object, which is a module's.
    fn code(&mut self, depth: usize) -> Result<Object<'a>, Cause> {
        let starts_bytecode =
            |&at: &usize| self.rest.get(at).is_some_and(|byte| byte & !REFERABLE == b's');
        self.code_header =
            self.code_header.or_else(|| [20, 16, 24].into_iter().find(starts_bytecode));
        let unknown =
            || Cause::invalid("compiled code is cut short, or of an unknown version of Python");
        self.take(self.code_header.ok_or_else(unknown)?)?;
        let first = self.pending.len();
        (0..8).try_for_each(|_| self.item(depth))?;
        // Python 3.11 put bytes in place of the free variables, and added a table of exceptions.
        let tables = if matches!(self.pending[first + 4], Object::Text(_)) { 2 } else { 1 };
        let _first_line = self.length()?;
        (0..tables).try_for_each(|_| self.item(depth))?;
        self.pending.truncate(first);
        Ok(Object::Code)
    }

    fn item(&mut self, depth: usize) -> Result<(), Cause> {
        let item = self.object(depth + 1)?;
        self.pending.push(item);
        Ok(())
    }

    fn close(&mut self, first: usize) -> Span {
        let start = self.items.len();
        self.items.extend(self.pending.drain(first..));
        Span { start, end: self.items.len() }
    }

    /// A signed count of digits, and then the digits, of 15 bits each and the lowest first.
    fn long(&mut self) -> Result<Option<i64>, Cause> {
        let count = i32::from_le_bytes(self.array()?);
        let bytes = self.take((count.unsigned_abs() as usize).saturating_mul(2))?;
        let mut digits = bytes.rchunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]]));
        let size = digits
            .try_fold(0_i64, |sum, digit| sum.checked_mul(1 << 15)?.checked_add(digit.into()));
        Ok(size.map(|size| size * i64::from(count.signum())))
    }

    fn length(&mut self) -> Result<usize, Cause> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    fn byte(&mut self) -> Result<u8, Cause> {
        self.array().map(|[byte]| byte)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Cause> {
        Ok(self.take(N)?.try_into().expect("it has that length"))
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Cause> {
        let taken = self.rest.split_off(..length);
        taken.ok_or_else(|| Cause::invalid("the input is cut short: it ends within an object"))
    }
}
