//! Profiles of made-up runs, for stating laws.

use callgrind_tools::model::{
    Builder, Call, Event, Function, FunctionId, Header, Jump, Marks, OpenPart, Position, Positions,
    Profile,
};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Object, file and name. Some are the system's, and some are awkward to write down.
pub const FUNCTIONS: [[&[u8]; 3]; 10] = [
    [b"/app", b"/src/a.c", b"main"],
    [b"/app", b"/src/a.c", b"helper"],
    [b"/app", b"/src/b c.c", b"helper"],
    [b"/app", b"/src/b c.c", b"(12) caf\xe9 \"x\"\\"],
    [b"/app", b"/usr/include/c++/12/vector", b"void std::sort<int>(int*)"],
    [b"/usr/lib/libc.so.6", b"", b"qsort"],
    [b"/usr/lib/libc.so.6", b"", b"malloc"],
    [b"/usr/lib/libm.so.6", b"", b"sin"],
    [b"/opt/libmine.so", b"/src/mine.c", b"fib'2"],
    [b"", b"", b"0x00001234"],
];

/// Checks a law on the same generated cases in every run.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, strategy: S, law: impl Fn(S::Value)) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let test = |case| {
        law(case);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, test).unwrap_or_else(|failure| panic!("{failure}"));
}

/// One call of a function, with all that it does.
#[derive(Clone, Debug)]
pub struct Activation {
    pub function: usize,
    pub line: u32,
    pub costs: [u64; 2],
    pub callees: Vec<Activation>,
}

pub fn activation() -> impl Strategy<Value = Activation> {
    let with = |callees: BoxedStrategy<Vec<Activation>>| {
        (0..FUNCTIONS.len(), 1..4_u32, (0..1000_u64, 0..3_u64), callees).prop_map(
            |(function, line, costs, callees)| Activation {
                function,
                line,
                costs: costs.into(),
                callees,
            },
        )
    };
    with(Just(Vec::new()).boxed())
        .prop_recursive(6, 40, 3, move |inner| with(prop::collection::vec(inner, 0..4).boxed()))
}

/// The roots of each part.
pub fn runs() -> impl Strategy<Value = Vec<Vec<Activation>>> {
    prop::collection::vec(prop::collection::vec(activation(), 1..3), 1..4)
}

/// The profile that Callgrind would write. Every other part has its events in the other order.
pub fn profile(parts: &[Vec<Activation>]) -> Profile {
    let mut builder = Builder::default();
    for (roots, number) in parts.iter().zip(1..) {
        let mut header =
            Header::new(if number % 2 == 0 { ["Dr", "Ir"] } else { ["Ir", "Dr"] }.map(Event::new));
        header.set_program([&b"/app"[..], b"/my app"][number as usize / 3]);
        (header.dump, header.thread, header.positions) =
            (Some(number), Some(number / 2), Positions::BOTH);
        let part = builder.open_part(header);
        roots.iter().for_each(|root| _ = record(root, &part, &mut builder));
    }
    builder.finish().unwrap()
}

fn function(index: usize, builder: &mut Builder) -> (FunctionId, Function) {
    let ([object, file, name], symbols) = (FUNCTIONS[index], &mut builder.symbols);
    let function = Function {
        object: symbols.add_object(object),
        file: symbols.add_file(file),
        name: symbols.add_name(name),
    };
    (symbols.add_function(function), function)
}

/// Gives the inclusive cost.
fn record(activation: &Activation, part: &OpenPart, builder: &mut Builder) -> [u64; 2] {
    let (id, Function { file, .. }) = function(activation.function, builder);
    let inlined = builder.symbols.add_file(b"/usr/include/ctype.h");
    let at = |line: u32| Position {
        file: if line == 3 { inlined } else { file },
        address: u64::from(line) << 31,
        line,
    };
    let mut inclusive = activation.costs;
    for callee in &activation.callees {
        let costs = record(callee, part, builder);
        let mut call = Call::new(at(callee.line), function(callee.function, builder).0, 1);
        call.marks = if costs[0].is_multiple_of(7) { Marks::THROUGH_REMOVED } else { Marks::NONE };
        builder.enter(part, id).unwrap();
        builder.add_call(call, &costs).unwrap();
        inclusive = [inclusive[0] + costs[0], inclusive[1] + costs[1]];
    }
    builder.enter(part, id).unwrap();
    builder.add_cost(at(activation.line), &activation.costs).unwrap();
    if activation.costs[1] == 1 {
        let executed = (activation.line > 1).then_some(3);
        builder
            .add_jump(Jump { source: at(activation.line), target: at(3), taken: 2, executed })
            .unwrap();
    }
    inclusive
}
