//! Working with names: demangling, folding, shortening, matching and showing them, and whose they are.

mod context;
mod demangle;
mod families;
mod fold;
mod java;
mod labels;
mod nameless;
mod ownership;
mod paths;
mod pattern;
mod printable;
mod short;
mod stand_ins;
mod suffixes;
mod syntax;
mod tokens;
mod variants;

pub(crate) use context::Context;
pub(crate) use demangle::{as_rust_symbol, demangle, demangle_with_context};
pub(crate) use families::FunctionFamilies;
pub use fold::Fold;
pub(crate) use java::{class_path, java_parameters, without_class_address};
pub(crate) use labels::labels;
pub(crate) use nameless::{LEAST_LOST_SHARE, has_lost_its_name, is_nameless, nameless_shares};
pub(crate) use ownership::{
    Ambiguity, Host, Owner, Ownership, crate_of, has_class_for_file, is_foreign_file,
    is_in_rust_library, is_library_file, is_system_object, without_version,
};
pub(crate) use paths::{base_name, is_kernel, is_shared_library, path_tail};
pub use pattern::Pattern;
pub(crate) use pattern::{Spellings, closest};
pub(crate) use printable::printable;
pub(crate) use short::{class_of, short_name, shown_name};
pub(crate) use stand_ins::{
    BELOW_THRESHOLD, CALLERS_LOST, IDLE, NO_STACK, is_stand_in, is_state, process_frame,
    stand_in_name,
};
pub(crate) use suffixes::without_build_suffixes;
pub(crate) use syntax::{Declaration, Keep};
pub(crate) use variants::is_variant_of;
