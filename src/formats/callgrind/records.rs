//! The body of a part: lines that name the current function, and its costs, calls and jumps.

use super::header::{Columns, Dialect, HeaderLines, Key};
use super::names::{Functions, IdTable, Undefined, without_go_numbering};
use super::numbers::{Coordinates, Malformed, Numbers, starts_numbers};
use crate::formats::{Cause, Reader};
use crate::model::{
    Builder, Call, FileId, Function, FunctionId, Header, Jump, Marks, NameId, ObjectId, OpenPart,
    Overflow, Position,
};

/// The first line of a record, which the next line of numbers completes.
#[derive(Clone, Copy)]
enum Started {
    Call(Call),
    Jump(Jump),
}

impl Started {
    #[inline(never)]
    fn complete(&self, at: Position, costs: &[u64], builder: &mut Builder) -> Result<(), Overflow> {
        match *self {
            Self::Call(call) => builder.add_call(Call { site: at, ..call }, costs),
            Self::Jump(jump) => {
                builder.add_jump(Jump { source: at, ..jump })?;
                if costs.is_empty() { Ok(()) } else { builder.add_cost(at, costs) }
            }
        }
    }
}

/// What the lines so far have made current.
#[derive(Default)]
struct Current {
    object: ObjectId,
    /// The latest `fl=`.
    function_file: Option<FileId>,
    /// The latest `fl=`, `fi=` or `fe=`.
    file: FileId,
    function: Option<FunctionId>,
    /// These hold for one call or jump.
    callee_object: Option<ObjectId>,
    callee_file: Option<FileId>,
    jump_file: Option<FileId>,
    marks: Marks,
    /// This outlives its call, and so does the function that it was bound to.
    callee_name: Option<NameId>,
    callee: Option<FunctionId>,
    position: Coordinates,
    position_before: Coordinates,
    has_php_main: bool,
}

/// Feeds the builder with the records of one input.
#[derive(Default)]
pub(super) struct Records {
    objects: IdTable<ObjectId>,
    files: IdTable<FileId>,
    names: IdTable<NameId>,
    functions: Functions,
    has_assumed_callees: bool,
    part: OpenPart,
    columns: Columns,
    dialect: Dialect,
    totals_before: Vec<u64>,
    /// Room for the costs of one line.
    costs: Vec<u64>,
    current: Current,
    is_entered: bool,
    started: Option<Started>,
}

impl Records {
    pub(super) fn open_part(&mut self, header: Header, lines: &HeaderLines, reader: &mut Reader) {
        let events = header.events.len();
        self.part = reader.builder.open_part(header);
        self.totals_before =
            (0..events).map(|event| reader.builder.total(&self.part, event)).collect();
        self.costs = vec![0; events];
        (self.columns, self.dialect) = (lines.columns, lines.dialect);
        (self.is_entered, self.started) = (false, None);
        if lines.has(Key::Events) {
            self.current = Current { marks: self.current.marks, ..Current::default() };
        }
    }

    /// The sum of the self costs since the part was opened.
    pub(super) fn totals(&self, reader: &Reader) -> impl Iterator<Item = u64> {
        let now = (0..).map(|event| reader.builder.total(&self.part, event));
        self.totals_before.iter().zip(now).map(|(before, now)| now - before)
    }

    pub(super) fn is_within_record(&self) -> bool {
        self.started.is_some()
    }

    pub(super) fn has_php_main(&self) -> bool {
        self.current.has_php_main
    }

    pub(super) fn mark_next_call(&mut self, marks: Marks) {
        self.current.marks |= marks;
    }

    /// Takes the well-formed lines of numbers that `text` starts with, raises `line` for each,
    /// and gives the rest with what is wrong with its first line, if that is one of numbers too.
    pub(super) fn add_numbers<'t>(
        &mut self,
        mut text: &'t [u8],
        line: &mut u64,
        reader: &mut Reader,
    ) -> Result<(&'t [u8], Option<Malformed>), Overflow> {
        if !self.is_entered {
            self.enter(reader)?;
        }
        let (columns, file) = (self.columns, self.current.file);
        while text.first().is_some_and(|&first| starts_numbers(first)) {
            let mut numbers = Numbers::new(text);
            let coordinates = match numbers.position(columns, self.current.position) {
                Ok(coordinates) => coordinates,
                Err(problem) => return Ok((text, Some(problem))),
            };
            let costs = match numbers.costs(&mut self.costs) {
                Ok(costs) => costs,
                Err(problem) => return Ok((text, Some(problem))),
            };
            *line += 1;
            if let Some(started) = &self.started {
                started.complete(position(file, coordinates), costs, &mut reader.builder)?;
                self.started = None;
                // Unlike the specification, Callgrind does not count from a record's second line.
                if self.dialect != Dialect::Callgrind {
                    self.current.position = coordinates;
                }
            } else {
                reader.builder.add_cost(position(file, coordinates), costs)?;
                self.current.position_before = self.current.position;
                self.current.position = coordinates;
            }
            if numbers.has_negative_cost {
                reader.warnings.warn(*line, "a negative cost counts as 0");
            }
            if numbers.has_negative_position {
                reader.warnings.warn(*line, "a position below 0 counts as unknown");
            }
            text = numbers.next_lines();
        }
        Ok((text, None))
    }

    /// Takes a `key=value` line, if it knows the key.
    #[inline]
    pub(super) fn add_line(
        &mut self,
        key: &[u8],
        value: &[u8],
        line: u64,
        reader: &mut Reader,
    ) -> Result<bool, Cause> {
        match key {
            b"fn" => {
                self.abandon_record(line, reader);
                let name = self.name(value, line, reader);
                self.start_function(name, reader);
            }
            b"fl" => {
                self.current.file = self.file(value, line, reader);
                self.current.function_file = Some(self.current.file);
            }
            b"fi" | b"fe" => self.current.file = self.file(value, line, reader),
            b"ob" => self.current.object = self.object(value, line, reader),
            b"cob" => self.current.callee_object = Some(self.object(value, line, reader)),
            b"cfi" | b"cfl" => self.current.callee_file = Some(self.file(value, line, reader)),
            b"cfn" => {
                self.current.callee_name = Some(self.name(value, line, reader));
                self.current.callee = None;
            }
            b"jfi" => self.current.jump_file = Some(self.file(value, line, reader)),
            // These matter only for the ids they may define.
            b"jfn" | b"frfn" => _ = self.name(value, line, reader),
            b"rec" => {}
            b"calls" => {
                self.abandon_record(line, reader);
                self.started = Some(Started::Call(self.call(value, reader)?));
            }
            b"jump" | b"jcnd" => {
                self.abandon_record(line, reader);
                let jump = self.jump(value, key == b"jcnd").map_err(Cause::invalid)?;
                self.started = Some(Started::Jump(jump));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Moves callees to where they turned out to be, once the whole input is read.
    pub(super) fn place_callees(&self, reader: &mut Reader) -> Result<(), Overflow> {
        if !self.has_assumed_callees {
            return Ok(());
        }
        let places = self.functions.misplaced_callees(&reader.builder.symbols);
        if places.is_empty() {
            return Ok(());
        }
        reader.builder.redirect_calls(|callee| places.get(&callee).copied().unwrap_or(callee))
    }

    fn start_function(&mut self, name: NameId, reader: &mut Reader) {
        let (current, symbols) = (&mut self.current, &mut reader.builder.symbols);
        // An old Python converter writes `fi=` where it means `fl=`.
        current.file = current.function_file.unwrap_or(current.file);
        let function = Function { object: current.object, file: current.file, name };
        let function = symbols.add_function(function);
        self.functions.mentions(function).is_defined = true;
        current.function = Some(function);
        current.has_php_main |= self.dialect == Dialect::Xdebug && symbols.name(name) == "{main}";
        self.is_entered = false;
    }

    fn enter(&mut self, reader: &mut Reader) -> Result<(), Overflow> {
        let Current { object, file, function, .. } = self.current;
        let nameless = Function { object, file, name: NameId::UNKNOWN };
        let function = function.unwrap_or_else(|| reader.builder.symbols.add_function(nameless));
        self.is_entered = true;
        reader.builder.enter(&self.part, function)
    }

    fn abandon_record(&mut self, line: u64, reader: &mut Reader) {
        if self.started.take().is_some() {
            reader.warnings.warn(line, "skipped a call or jump that lacks its second line");
        }
    }

    fn call(&mut self, text: &[u8], reader: &mut Reader) -> Result<Call, Cause> {
        let mut numbers = Numbers::new(text);
        let (count, _) = numbers.count().map_err(Cause::invalid)?;
        let callee = self.callee(reader)?;
        let current = &mut self.current;
        let base = match self.dialect {
            Dialect::GoPprof => current.position_before,
            _ => current.position,
        };
        let target = position(current.file, numbers.target(self.columns, base));
        Ok(Call {
            target_address: target.address,
            target_line: target.line,
            marks: std::mem::take(&mut current.marks),
            ..Call::new(Position::default(), callee, count)
        })
    }

    /// The callee is bound this late because some writers put `cfi=` after `cfn=`.
    fn callee(&mut self, reader: &mut Reader) -> Result<FunctionId, Cause> {
        let current = &mut self.current;
        let (object, file) = (current.callee_object.take(), current.callee_file.take());
        if let (Some(callee), None, None) = (current.callee, object, file) {
            return Ok(callee);
        }
        let function = Function {
            object: object.unwrap_or(current.object),
            file: file.unwrap_or(current.file),
            name: current
                .callee_name
                .ok_or_else(|| Cause::invalid("`calls=` has no `cfn=` before it"))?,
        };
        let callee = reader.builder.symbols.add_function(function);
        if !self.dialect.is_exact() && (object.is_none() || file.is_none()) {
            let mentions = self.functions.mentions(callee);
            mentions.assumes_object |= object.is_none();
            mentions.assumes_file |= file.is_none();
            self.has_assumed_callees = true;
        }
        current.callee = Some(callee);
        Ok(callee)
    }

    fn jump(&mut self, text: &[u8], is_conditional: bool) -> Result<Jump, Malformed> {
        let mut numbers = Numbers::new(text);
        // Callgrind writes `taken/executed`, and the specification `executed taken`.
        let (taken, executed) = match numbers.count()? {
            (taken, _) if !is_conditional => (taken, None),
            (taken, true) => (taken, Some(numbers.count()?.0)),
            (executed, false) => (numbers.count()?.0, Some(executed)),
        };
        let file = self.current.jump_file.take().unwrap_or(self.current.file);
        let target = position(file, numbers.target(self.columns, self.current.position));
        Ok(Jump { source: Position::default(), target, taken, executed })
    }

    #[inline]
    fn object(&mut self, text: &[u8], line: u64, reader: &mut Reader) -> ObjectId {
        let object = self.objects.resolve(text, |path| reader.builder.symbols.add_object(path));
        object.unwrap_or_else(|id| undefined("object", id, line, reader))
    }

    #[inline]
    fn file(&mut self, text: &[u8], line: u64, reader: &mut Reader) -> FileId {
        let file = self.files.resolve(text, |path| reader.builder.symbols.add_file(path));
        file.unwrap_or_else(|id| undefined("file", id, line, reader))
    }

    #[inline]
    fn name(&mut self, text: &[u8], line: u64, reader: &mut Reader) -> NameId {
        let is_go = self.dialect == Dialect::GoPprof;
        let name = self.names.resolve(text, |name| {
            reader.plain_name(if is_go { without_go_numbering(name) } else { name })
        });
        name.unwrap_or_else(|id| {
            // Under its number it stays apart from other functions that have lost their names.
            let name = reader.plain_name(format!("??? ({})", id.0).as_bytes());
            undefined::<NameId>("function", id, line, reader);
            name
        })
    }
}

#[cold]
fn undefined<T: Default>(
    kind: &str,
    Undefined(id): Undefined,
    line: u64,
    reader: &mut Reader,
) -> T {
    reader.warnings.warn(
        line,
        format_args!("{kind} ({id}) is used before it is named, and counts as unknown"),
    );
    T::default()
}

/// A line number beyond 32 bits is no real one, and counts as unknown.
#[inline]
fn position(file: FileId, Coordinates { address, line }: Coordinates) -> Position {
    Position { file, address, line: line.try_into().unwrap_or(0) }
}
