//! All tests, by command and by promise.

mod support;

mod causes;
mod code;
mod diff;
mod fnccheck_and_pose;
mod folded_dialects;
mod gates;
mod gprof;
mod graphs;
mod html;
mod merge;
mod mine;
mod misread;
mod modern;
mod oprofile;
mod paths;
mod perf;
mod perf_data;
mod perf_recordings;
mod pprof;
mod python;
mod refusals;
mod report;
mod sources;
mod speedscope;
mod split;
mod strip;
mod v8;

mod callgrind_dialects;
mod conventions;
mod damage;
mod files;
mod laws;
mod limits;
mod manual;
mod other_programs;
mod privacy;
mod recursion;
mod release;
mod replacing;
mod runs;
mod simulator;
mod units;
