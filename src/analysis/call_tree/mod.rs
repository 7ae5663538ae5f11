//! Cost by call path: as a tree, as a flame graph, and as stacks.

pub(super) mod flame;
pub(super) mod flows;
pub(super) mod paths;
pub(super) mod rows;
pub(super) mod trace;
pub(super) mod whole_stacks;
