//! Frames that a chain of frame pointers skips.
//!
//! Where `hot` has set up no frame, the frame pointer is still that of its caller, and the chain
//! of `main;mid;hot` reads `main;hot`. The instruction before the return address in `main` often
//! names `mid`, and the code of `mid` shows where it calls `hot`.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::location::Location;
use super::lookup::Binary;
use super::objects::Objects;
use crate::formats::symbols::elf::{Export, Symbol};
use crate::formats::symbols::object_file::{Callee, ObjectFile};
use crate::model::{Frame, Position};
use crate::names::is_variant_of;

/// What is known of the frames between two neighbours in a chain.
#[derive(Clone)]
pub(super) enum Gap {
    /// One frame is missing, and it is at one of these calls.
    Calls(Vec<Location>),
    /// The outermost is the function that starts here. More may follow.
    Function(Location),
    Unknown,
}

impl Gap {
    pub(super) fn locations(&self) -> &[Location] {
        match self {
            Self::Calls(calls) => calls,
            Self::Function(start) => std::slice::from_ref(start),
            Self::Unknown => &[],
        }
    }

    /// Its frames and those of the `callee`, outermost first.
    pub(super) fn fill<'a>(
        &self,
        callee: &[Frame],
        frames_at: impl Fn(&Location) -> &'a [Frame],
    ) -> Vec<Frame> {
        let (mut frames, is_whole) = match self {
            Self::Calls(calls) => {
                let sites = || calls.iter().map(&frames_at);
                let frames = sites().fold(frames_at(&calls[0]).into(), common);
                let has_all_inlined = sites().all(|site| site.len() == frames.len());
                (frames, has_all_inlined)
            }
            Self::Function(start) => (vec![without_line(frames_at(start)[0])], false),
            Self::Unknown => (Vec::new(), false),
        };
        frames.push(Frame { through_removed: !is_whole, ..callee[0] });
        frames.extend(&callee[1..]);
        frames
    }
}

/// What the frames of two calls in one function agree on.
fn common(mut frames: Vec<Frame>, others: &[Frame]) -> Vec<Frame> {
    let line = |frame: &Frame| (frame.position.file, frame.position.line);
    let same = frames.iter().zip(others).take_while(|(one, other)| one.function == other.function);
    frames.truncate(same.count().max(1));
    if let Some(depth) = frames.iter().zip(others).position(|(a, b)| line(a) != line(b)) {
        frames.truncate(depth + 1);
        frames[depth] = without_line(frames[depth]);
    }
    frames.iter_mut().for_each(|frame| frame.position.address = 0);
    frames
}

fn without_line(frame: Frame) -> Frame {
    Frame { position: Position::at_line(frame.position.file, 0), ..frame }
}

/// An address in the file of an object.
#[derive(Clone, Copy)]
struct Place<'a> {
    object: usize,
    binary: &'a Binary,
    file: &'a ObjectFile,
    address: u64,
}

impl<'a> Place<'a> {
    fn function(self) -> Option<&'a Symbol> {
        self.file.symbols.at(self.address)
    }

    /// The same for all places in one function, and for all without a name in one object.
    fn function_key(self) -> FunctionKey {
        (self.object, self.function().map(|symbol| symbol.range.start))
    }

    fn location(self, is_call: bool) -> Option<Location> {
        let offset = self.binary.offset(self.address)?;
        Some(Location { object: self.object, offset, is_call, is_chained: false })
    }

    /// Whether a call in the object `caller` names the function here.
    fn is(self, call: Callee, caller: usize) -> bool {
        let starts_at = |start| self.function_key().1 == Some(start);
        match call {
            Callee::Own(start) | Callee::Stub(start, _)
                if caller == self.object && starts_at(start) =>
            {
                true
            }
            Callee::Stub(_, name) | Callee::Import(name) => match self.file.linkage.export(name) {
                Some(Export::Address(start)) => starts_at(start),
                // In a stripped library the variants have no names.
                Some(Export::Variants) => {
                    self.function().is_none_or(|it| is_variant_of(&it.name, name))
                }
                None => false,
            },
            Callee::Own(_) | Callee::Computed => false,
        }
    }
}

type FunctionKey = (usize, Option<u64>);
type Reached<'a> = SmallVec<[Callee<'a>; 2]>;

/// Jumps are followed through this many functions. What lies beyond counts as computed.
const MOST_JUMPING_FUNCTIONS: usize = 16;

pub(super) struct GapFinder<'a> {
    objects: &'a Objects,
    /// The objects that the stacks lie in.
    used: &'a [usize],
    /// By caller and callee: the calls from the one to the other.
    calls: FxHashMap<(FunctionKey, FunctionKey), Vec<Location>>,
    /// By object and start of a function: see [`GapFinder::reached`].
    reached: FxHashMap<(usize, u64), Reached<'a>>,
}

impl<'a> GapFinder<'a> {
    pub(super) fn new(objects: &'a Objects, used: &'a [usize]) -> Self {
        Self { objects, used, calls: FxHashMap::default(), reached: FxHashMap::default() }
    }

    /// What lies between a return address in a chain and the frame inside it, if anything.
    pub(super) fn between(&mut self, outer: Location, inner: Location) -> Option<Gap> {
        let inner = self.place(inner)?;
        let has_frame = inner.file.frames.has_frame_pointer(inner.address);
        if has_frame == Some(true) {
            return None;
        }
        // Without a layout of the inner frame, only a call to it shows that a frame is missing.
        let if_certain = |gap| has_frame.and(Some(gap));
        let Some(outer) = self.place(outer) else { return if_certain(Gap::Unknown) };
        let call = outer.file.callee_before(outer.address.checked_add(1)?)?;
        let called = self.target(outer, call, inner);
        let reached =
            called.map_or_else(Reached::new, |it| self.reached(it, Callee::Own(it.address)));
        let is_direct = inner.is(call, outer.object)
            || called.is_some_and(|called| reached.iter().any(|&it| inner.is(it, called.object)));
        if is_direct && has_frame.is_none() {
            return None;
        }
        let callers = reached.iter().filter_map(|&it| self.target(called?, it, inner));
        let calls = Vec::from_iter(callers).into_iter().map(|caller| self.calls(caller, inner));
        let calls = Vec::from_iter(calls.filter(|calls| !calls.is_empty()));
        // After a jump through a pointer, any function may have made the call.
        let is_closed = !reached.contains(&Callee::Computed);
        match &calls[..] {
            [calls] if is_closed => Some(Gap::Calls(calls.clone())),
            [] if is_closed && is_direct => None,
            _ => {
                let other = called.filter(|it| it.function_key() != inner.function_key());
                if_certain(
                    other.and_then(|it| it.location(false)).map_or(Gap::Unknown, Gap::Function),
                )
            }
        }
    }

    /// The start of the function that the call at `outer` leads to, if that has a name.
    fn target(&self, outer: Place<'a>, call: Callee, inner: Place<'a>) -> Option<Place<'a>> {
        let found = match call {
            Callee::Own(address) => Some(Place { address, ..outer }),
            Callee::Stub(_, name) | Callee::Import(name) => {
                self.only_one(inner, |file| match file.linkage.export(name)? {
                    Export::Address(address) => Some(address),
                    Export::Variants => None,
                })
            }
            // glibc calls nothing else through a pointer there.
            Callee::Computed if outer.function()?.name == "__libc_start_call_main" => {
                self.only_one(inner, |file| file.main)
            }
            Callee::Computed => None,
        };
        found.filter(|place| place.function_key().1 == Some(place.address))
    }

    /// What `find` gives for the object of `inner`, or else for just one other.
    fn only_one(
        &self,
        inner: Place<'a>,
        find: impl Fn(&ObjectFile) -> Option<u64>,
    ) -> Option<Place<'a>> {
        let in_object = |&object: &usize| {
            let (binary, file) = self.objects.file(object).ok()?;
            Some(Place { object, binary, file, address: find(file)? })
        };
        let mut others = self.used.iter().filter_map(in_object);
        in_object(&inner.object).or_else(|| others.next().filter(|_| others.next().is_none()))
    }

    /// The calls that may have led from one function to the other, if any of them names it.
    fn calls(&mut self, caller: Place<'a>, callee: Place<'a>) -> Vec<Location> {
        let key = (caller.function_key(), callee.function_key());
        if let Some(known) = self.calls.get(&key) {
            return known.clone();
        }
        let (mut calls, mut is_named) = (Vec::new(), false);
        for (end, call) in caller.file.calls(caller.address) {
            let reached = self.reached(caller, call);
            let names_it = reached.iter().any(|&it| callee.is(it, caller.object));
            // A chain cannot have led past a caller that has no frame either.
            if (names_it || reached.contains(&Callee::Computed))
                && caller.file.frames.has_frame_pointer(end - 1) != Some(false)
            {
                is_named |= names_it;
                calls.extend(Place { address: end - 1, ..caller }.location(true));
            }
        }
        calls.retain(|_| is_named);
        self.calls.insert(key, calls.clone());
        calls
    }

    /// What a call in the file of `caller` leads to, and what that may jump to without a frame.
    fn reached(&mut self, caller: Place<'a>, call: Callee<'a>) -> Reached<'a> {
        let Callee::Own(start) = call else { return smallvec![call] };
        let follow = || {
            let (mut reached, mut next): (Reached, _) = (smallvec![call], 0);
            while let Some(&from) = reached.get(next) {
                if next == MOST_JUMPING_FUNCTIONS {
                    reached.push(Callee::Computed);
                    break;
                }
                next += 1;
                let Callee::Own(start) = from else { continue };
                for target in caller.file.tail_calls(start) {
                    reached.extend((!reached.contains(&target)).then_some(target));
                }
            }
            reached
        };
        self.reached.entry((caller.object, start)).or_insert_with(follow).clone()
    }

    fn place(&self, Location { object, offset, .. }: Location) -> Option<Place<'a>> {
        let (binary, file) = self.objects.file(object).ok()?;
        Some(Place { object, binary, file, address: binary.address(offset)? })
    }
}
