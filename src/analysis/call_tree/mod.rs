//! Cost by call path: as a tree, and as stacks.

pub(super) mod flows;
pub(super) mod paths;
pub(super) mod rows;
pub(super) mod trace;
pub(super) mod whole_stacks;
