//! Adding all that another builder holds, so that inputs can be read side by side.

use rustc_hash::FxHashMap;

use super::{Builder, OpenPart};
use crate::model::draft::Draft;
use crate::model::{Call, Frame, Function, FunctionId, Jump, Overflow, Position};

impl Builder {
    /// Has the effect of adding the records of `later` here, in their order. Gives the place of
    /// each of its drafts, for [`OpenPart::moved`].
    pub(crate) fn absorb(&mut self, later: Self) -> Result<Vec<OpenPart>, Overflow> {
        self.absorb_renaming(later, &FxHashMap::default())
    }

    /// The same records, with new names for some functions. Those that become equal are added up.
    pub(crate) fn renamed(self, names: &FxHashMap<FunctionId, Vec<u8>>) -> Result<Self, Overflow> {
        let Self { detail, grouping, sample_detail, ignores_stacks, .. } = self;
        let mut renamed =
            Self { detail, grouping, sample_detail, ignores_stacks, ..Self::default() };
        renamed.absorb_renaming(self, names)?;
        Ok(renamed)
    }

    fn absorb_renaming(
        &mut self,
        mut later: Self,
        names: &FxHashMap<FunctionId, Vec<u8>>,
    ) -> Result<Vec<OpenPart>, Overflow> {
        later.flush()?;
        self.has_mixed_units |= later.has_mixed_units;
        self.homeless_caveats.append(&mut later.homeless_caveats);
        let (from, to) = (&later.symbols, &mut self.symbols);
        let objects: Vec<_> = from.objects().map(|id| to.add_object(from.object(id))).collect();
        let files: Vec<_> = from.files().map(|id| to.add_file(from.file(id))).collect();
        let functions = from.functions().map(|id| {
            let Function { object, file, name } = from.function(id);
            let name = to.add_name(names.get(&id).map_or(from.name(name), Vec::as_slice));
            to.add_function(Function {
                object: objects[object.index()],
                file: files[file.index()],
                name,
            })
        });
        let functions: Vec<_> = functions.collect();
        let moved = |at: Position| Position { file: files[at.file.index()], ..at };

        let add = |Draft { mut part, stacks, contributions, positions, dumps, .. }| {
            part.header.positions = positions.unwrap_or(part.header.positions);
            let open = self.open_part(part.header);
            for (function, mut body) in part.bodies {
                self.enter(&open, functions[function.index()])?;
                body.settle()?;
                body.try_visit_costs(|at, costs| self.add_cost(moved(at), costs))?;
                body.try_visit_calls(|&call, costs| {
                    let (site, callee) = (moved(call.site), functions[call.callee.index()]);
                    self.add_call(Call { site, callee, ..call }, costs)
                })?;
                body.try_visit_jumps(|&jump| {
                    let (source, target) = (moved(jump.source), moved(jump.target));
                    self.add_jump(Jump { source, target, ..jump })
                })?;
            }
            for (function, correction) in &part.corrections {
                self.enter(&open, functions[function.index()])?;
                self.correct_total(correction);
            }
            let frame = |it: Frame| Frame {
                function: functions[it.function.index()],
                position: moved(it.position),
                ..it
            };
            self.attach_stacks(&open, &stacks.with_frames(|stack| frame(stacks.frame(stack)))?)?;
            self.flush()?;
            let draft = &mut self.drafts[open.draft];
            draft.part.is_signed_by_callgrind |= part.is_signed_by_callgrind;
            draft.dumps.extend(dumps);
            draft.contributions.splice(open.contribution.., contributions);
            Ok(open)
        };
        later.drafts.into_iter().map(add).collect()
    }
}
