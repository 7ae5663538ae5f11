//! What one function holds: self costs, calls and jumps, by position.
//!
//! They are most of a profile, so a [`Body`] is packed until something changes it. Its public methods
//! lend rows, for which they unpack them and keep that copy. The `visit_` methods take no memory.

mod block;
mod cost_bytes;
mod encoding;
mod open;
mod packed;
mod rows;

use std::borrow::Borrow;
use std::convert::Infallible;
use std::hint::black_box;

use super::costs::{Overflow, Sum, checked_sum};
use super::{Call, FileId, FunctionId, Jump, Position};
pub(super) use block::Block;
use open::OpenBody;
use packed::{Head, PackedBody};

/// The records of one function in one part.
///
/// Costs follow the order of the header's events, and trailing zeros are left out.
#[derive(Clone, Debug, Default)]
pub struct Body(Form);

#[derive(Clone, Debug)]
enum Form {
    Open(Box<OpenBody>),
    Packed(PackedBody),
}

impl Default for Form {
    fn default() -> Self {
        Self::Packed(PackedBody::default())
    }
}

impl Body {
    /// The self cost of each position.
    pub fn costs(&self) -> impl ExactSizeIterator<Item = (&Position, &[u64])> + Clone {
        match &self.0 {
            Form::Open(open) => open.costs.iter(),
            Form::Packed(packed) => packed.cost_rows().iter(),
        }
    }

    /// The calls, each with its inclusive cost.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = (&Call, &[u64])> + Clone {
        match &self.0 {
            Form::Open(open) => open.calls.iter(),
            Form::Packed(packed) => packed.call_rows().iter(),
        }
    }

    /// The jumps.
    pub fn jumps(&self) -> impl ExactSizeIterator<Item = &Jump> + Clone {
        let rows = match &self.0 {
            Form::Open(open) => open.jumps(),
            Form::Packed(packed) => packed.jump_rows(),
        };
        rows.iter().map(|(jump, _)| jump)
    }

    /// The sum of its [`costs`](Self::costs).
    pub(crate) fn self_cost(&self) -> Sum {
        match &self.0 {
            Form::Open(open) => checked_sum(open.costs.iter().map(|(_, costs)| costs))
                .expect("it is a part of the total, which fits"),
            Form::Packed(packed) => packed.sum(),
        }
    }

    pub(crate) fn call_count(&self) -> usize {
        match &self.0 {
            Form::Open(open) => open.calls.len(),
            Form::Packed(packed) => packed.head().calls,
        }
    }

    /// About the number of its records, without a look at them.
    pub(crate) fn rough_len(&self) -> usize {
        const BYTES_PER_ROW: usize = 8;
        match &self.0 {
            Form::Open(open) => open.len(),
            Form::Packed(packed) => packed.size() / BYTES_PER_ROW,
        }
    }

    /// The files that its records lie in, in the order of their ids.
    pub(crate) fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        match &self.0 {
            Form::Open(open) => open.files().into_iter(),
            Form::Packed(packed) => packed.files().into_iter(),
        }
    }

    pub(crate) fn cost_count(&self) -> usize {
        match &self.0 {
            Form::Open(open) => open.costs.len(),
            Form::Packed(packed) => packed.head().costs,
        }
    }

    #[inline]
    pub(crate) fn try_visit_costs<E>(
        &self,
        mut visit: impl FnMut(Position, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.files().try_for_each(|file| self.try_visit_costs_in(file, &mut visit))
    }

    /// Its self costs in one file.
    #[inline]
    pub(crate) fn try_visit_costs_in<E>(
        &self,
        file: FileId,
        mut visit: impl FnMut(Position, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        match &self.0 {
            Form::Open(open) => (open.costs.after(|at| at.file < file))
                .take_while(|(at, _)| at.file == file)
                .try_for_each(|(&at, costs)| visit(at, costs)),
            Form::Packed(packed) => packed.visit_costs(file, visit),
        }
    }

    #[inline]
    pub(crate) fn try_visit_calls<E>(
        &self,
        mut visit: impl FnMut(&Call, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        match &self.0 {
            Form::Open(open) => open.calls.iter().try_for_each(|(call, costs)| visit(call, costs)),
            Form::Packed(packed) => packed.visit_calls(visit),
        }
    }

    #[inline]
    pub(crate) fn try_visit_jumps<E>(
        &self,
        mut visit: impl FnMut(&Jump) -> Result<(), E>,
    ) -> Result<(), E> {
        match &self.0 {
            Form::Open(open) => open.jumps().iter().try_for_each(|(jump, _)| visit(jump)),
            Form::Packed(packed) => packed.visit_jumps(|jump, _| visit(jump)),
        }
    }

    #[inline]
    pub(crate) fn visit_costs(&self, mut visit: impl FnMut(Position, &[u64])) {
        self.files().for_each(|file| self.visit_costs_in(file, &mut visit));
    }

    /// The positions of its self costs and calls.
    pub(crate) fn visit_sites(&self, mut visit: impl FnMut(Position)) {
        self.visit_costs(|at, _| visit(at));
        self.visit_calls(|call, _| visit(call.site));
    }

    #[inline]
    pub(crate) fn visit_costs_in(&self, file: FileId, mut visit: impl FnMut(Position, &[u64])) {
        let Ok(()) = self.try_visit_costs_in::<Infallible>(file, |at, costs| {
            visit(at, costs);
            Ok(())
        });
    }

    #[inline]
    pub(crate) fn visit_calls(&self, mut visit: impl FnMut(&Call, &[u64])) {
        let Ok(()) = self.try_visit_calls::<Infallible>(|call, costs| {
            visit(call, costs);
            Ok(())
        });
    }

    #[inline]
    pub(crate) fn visit_jumps(&self, mut visit: impl FnMut(&Jump)) {
        let Ok(()) = self.try_visit_jumps::<Infallible>(|jump| {
            visit(jump);
            Ok(())
        });
    }

    /// Unpacks it for good.
    #[inline]
    pub(super) fn open(&mut self) -> &mut OpenBody {
        if let Form::Packed(packed) = &self.0 {
            self.0 = Form::Open(Box::new(packed.unpack()));
        }
        let Form::Open(open) = &mut self.0 else { unreachable!("it was just unpacked") };
        open
    }

    /// Moves all records of `block` here, and packs them where that pays. Its self costs add up to `sum`.
    pub(super) fn take_from(&mut self, block: &mut Block, sum: &[u64]) -> Result<(), Overflow> {
        if self.is_new() {
            self.0 = Form::Packed(block.pack(sum)?);
        } else {
            let replaces_calls = block.replaces_calls;
            let more = block.open()?;
            // Strip changes a few rows, once. Merge adds as many again and again, which open rows do faster.
            let is_small_change = |old: &PackedBody| {
                let Head { costs, is_amended, .. } = old.head();
                !is_amended
                    && more.jumps().is_empty()
                    && (replaces_calls || more.costs.len() < costs)
            };
            match &mut self.0 {
                Form::Packed(old) if is_small_change(old) => *old = block.amend(old, sum)?,
                _ => self.open().take_from(more, replaces_calls)?,
            }
        }
        block.replaces_calls = false;
        Ok(())
    }

    fn is_new(&self) -> bool {
        matches!(&self.0, Form::Packed(packed) if packed.size() == 0)
    }

    pub(super) fn absorb(&mut self, mut other: Self) -> Result<(), Overflow> {
        if !self.is_new() {
            return self.open().take_from(other.open(), false);
        }
        *self = other;
        Ok(())
    }

    pub(super) fn settle(&mut self) -> Result<(), Overflow> {
        if let Form::Open(open) = &mut self.0 { open.settle() } else { Ok(()) }
    }
}

/// Gives bodies in their order, and asks the memory for several at once. Each would otherwise be
/// waited for in turn, which takes longer than reading it.
#[inline]
pub(crate) fn prefetched<B: Borrow<Body>>(
    bodies: &[(FunctionId, B)],
) -> impl Iterator<Item = (FunctionId, &Body)> {
    let fetch = |(_, body): &(_, B)| match &body.borrow().0 {
        Form::Open(_) => 0,
        Form::Packed(packed) => packed.some_first_bytes(),
    };
    let groups = bodies.chunks(32);
    let fetched = groups.inspect(move |group| _ = black_box(group.iter().map(fetch).max()));
    fetched.flatten().map(|(function, body)| (*function, body.borrow()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::Marks;
    use crate::model::costs::without_trailing_zeros;

    type Records = (Vec<(Position, Vec<u64>)>, Vec<(Call, Vec<u64>)>, Vec<Jump>, bool);

    fn position() -> impl Strategy<Value = Position> {
        let address = prop_oneof![0..3_u64, any::<u64>(), Just(u64::MAX)];
        let line = prop_oneof![0..3_u32, Just(u32::MAX)];
        (0..4_u32, address, line).prop_map(|(file, address, line)| Position {
            file: FileId::from_index(file),
            address,
            line,
        })
    }

    fn block() -> impl Strategy<Value = Records> {
        use proptest::collection::vec;
        let costs = || vec(prop_oneof![0..200_u64, 0..1_u64 << 56], 0..20);
        let call = (position(), 0..3_u32, position(), 0..999_u64, 0..8_u8, any::<bool>()).prop_map(
            |(site, callee, target, count, marks, reenters)| Call {
                target_address: target.address,
                target_line: target.line,
                marks: Marks::from_bits_retain(marks),
                reenters,
                ..Call::new(site, FunctionId::from_index(callee), count)
            },
        );
        let jump = (position(), position(), 0..999_u64, any::<Option<u32>>()).prop_map(
            |(source, target, taken, executed)| Jump {
                source,
                target,
                taken,
                executed: executed.map(u64::from),
            },
        );
        (
            vec((position(), costs()), 0..9),
            vec((call, costs()), 0..4),
            vec(jump, 0..3),
            any::<bool>(),
        )
    }

    proptest! {
        #[test]
        fn a_packed_body_holds_what_an_open_one_does(blocks in proptest::collection::vec(block(), 1..4)) {
            let (mut packed, mut open, mut block) = (Body::default(), Body::default(), Block::default());
            for (mut costs, calls, jumps, replaces_calls) in blocks {
                let sorted = costs.len() / 2;
                costs[..sorted].sort();
                let rest = &mut block.rest;
                calls.iter().try_for_each(|(call, costs)| rest.calls.add(*call, costs)).unwrap();
                jumps.iter().try_for_each(|&jump| rest.jumps.get_or_insert_default().add(jump, &[])).unwrap();
                open.open().take_from(&mut rest.clone(), replaces_calls).unwrap();
                for (at, costs) in &costs {
                    open.open().costs.add(*at, costs).unwrap();
                    block.add_cost(*at, costs).unwrap();
                }
                block.replaces_calls = replaces_calls;
                let sum = checked_sum(costs.iter().map(|(_, costs)| &costs[..])).unwrap();
                packed.take_from(&mut block, &sum).unwrap();
                prop_assert!(block.is_empty());
            }
            [&mut packed, &mut open].into_iter().try_for_each(Body::settle).unwrap();
            prop_assert!(packed.costs().eq(open.costs()));
            prop_assert!(packed.calls().eq(open.calls()));
            prop_assert!(packed.jumps().eq(open.jumps()));
            prop_assert!(open.files().all(|file| packed.files().any(|it| it == file)));
            prop_assert_eq!(without_trailing_zeros(&packed.self_cost()).to_vec(), open.self_cost().to_vec());
            prop_assert_eq!(packed.cost_count(), open.costs().len());
            prop_assert_eq!(packed.call_count(), open.calls().len());
        }
    }
}
