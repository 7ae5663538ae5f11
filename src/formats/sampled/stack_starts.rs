//! Which stacks of native code reach the start of their thread.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::model::{Frame, FunctionId, ObjectId, StackId, Stacks, Symbols};
use crate::names::{base_name, is_kernel, is_nameless};

/// A stack with one of these has all callers that matter.
const STARTS: [&str; 22] = [
    "main",
    "MAIN__",
    "(below main)",
    "_start",
    "_dl_start",
    "_dl_init",
    "_dl_fini",
    "start_thread",
    "clone",
    "clone3",
    "__clone",
    "__clone3",
    "__GI___clone",
    "__GI___clone3",
    "__start_context",
    "__start_thread",
    "__libc_init",
    "__run_exit_handlers",
    "libc_start_main_stage2",
    // The kernel's, where the program is not there yet, or no more.
    "bprm_execve",
    "do_exit",
    "ret_from_fork",
];
/// The same for the start of a name.
const START_PREFIXES: [&str; 14] = [
    "__libc_start_",
    "__pthread_start",
    "execute_native_thread_routine",
    "std::thread::_State_impl",
    "_ZNSt6thread11_State_impl",
    "void* std::__1::__thread_proxy",
    "_ZNSt3__114__thread_proxy",
    "std::rt::lang_start",
    "runtime.goexit",
    "runtime.main",
    "runtime.mstart",
    "runtime.mcall",
    "runtime.morestack",
    "runtime.systemstack",
];

/// Whether all stacks start in one function that calls others and that nothing calls. What lies
/// above it then changes no total.
pub(super) fn has_one_entry(stacks: &Stacks, symbols: &Symbols) -> bool {
    let Some(entry) = stacks.all().next().map(|stack| stacks.function(stack)) else { return false };
    let is_call = |stack| {
        let Frame { function, is_inlined, .. } = stacks.frame(stack);
        function != entry && !is_inlined && !is_kernel(symbols.object_of(function))
    };
    !is_nameless(symbols.name_of(entry))
        && stacks.all().all(|it| stacks.parent(it).is_none() == (stacks.function(it) == entry))
        && stacks.all().any(is_call)
}

/// By stack: whether it reaches a start.
pub(super) fn whole_stacks(stacks: &Stacks, symbols: &Symbols) -> Vec<bool> {
    let functions = FxHashSet::from_iter(stacks.frames().map(|frame| frame.function));
    let those = |has: fn(FunctionId, &Symbols) -> bool| {
        FxHashSet::from_iter(functions.iter().copied().filter(|&it| has(it, symbols)))
    };
    let [starts, in_loader, in_libc] = [is_start, is_in_loader, is_nameless_in_libc].map(those);
    // A chain of frame pointers goes on through whatever code without frames has left there.
    let mut is_all_noise = vec![false; stacks.len()];
    let (mut is_whole, mut is_all_libc) = (vec![false; stacks.len()], vec![false; stacks.len()]);
    for stack in stacks.all() {
        let (function, parent) = (stacks.function(stack), stacks.parent(stack));
        is_all_libc[stack] = in_libc.contains(&function) && parent.is_none_or(|it| is_all_libc[it]);
        // In a stripped C library, the start of a thread has no name.
        let is_thread_entry = |parent: StackId| {
            let object = symbols.object_of(function);
            is_all_libc[parent]
                && object != symbols.object_of(stacks.function(parent))
                && !is_kernel(object)
        };
        let is_outermost = parent.is_none_or(|it| is_all_noise[it]);
        is_all_noise[stack] = is_outermost
            && symbols.function(function).object == ObjectId::UNKNOWN
            && is_nameless(symbols.name_of(function));
        // The loader runs before the program, and the kernel has threads of its own.
        is_whole[stack] = starts.contains(&function)
            || is_outermost && in_loader.contains(&function)
            || match parent {
                Some(parent) => is_whole[parent] || is_thread_entry(parent),
                None => is_kernel(symbols.object_of(function)),
            };
    }
    is_whole
}

pub(super) fn is_start(function: FunctionId, symbols: &Symbols) -> bool {
    let name = symbols.name_of(function);
    STARTS.iter().any(|&start| name == start)
        // The `dhat` crate leaves out what lies above it.
        || name.strip_suffix(b"::main").is_some_and(|its_crate| !its_crate.contains(&b':'))
        || START_PREFIXES.iter().any(|start| name.starts_with_str(start))
}

fn is_in_loader(function: FunctionId, symbols: &Symbols) -> bool {
    base_name(symbols.object_of(function)).starts_with(b"ld-")
}

fn is_nameless_in_libc(function: FunctionId, symbols: &Symbols) -> bool {
    let object = base_name(symbols.object_of(function));
    is_nameless(symbols.name_of(function))
        && ["libc.so", "libc-", "libpthread"].iter().any(|it| object.starts_with_str(it))
}
