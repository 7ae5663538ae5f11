//! The formats that list functions with their callers or callees.

pub(super) mod counted;
pub(super) mod fnccheck;
pub(super) mod gmon;
pub(super) mod gprof;
pub(super) mod oprofile;
pub(super) mod pose;
pub(super) mod pstats;
