//! cProfile and memray, which run inside the program's interpreter.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, ExitStatus};

use super::error::RecordError;
use super::profiler::{Measure, Profiler, Request, is_built_in};
use super::session::{Session, run_helper};
use super::target::{Language, Target};
use crate::names::printable;

pub(super) static C_PROFILE: Profiler = Profiler {
    name: "cProfile",
    language: Some(Language::Python),
    measures: &[Measure::Time],
    samples: false,
    gives_up_on_short_runs: false,
    events_of: &[],
    check: is_built_in,
    start: start_c_profile,
    attach: None,
};

pub(super) static MEMRAY: Profiler = Profiler {
    name: "memray",
    measures: &[Measure::Memory],
    check: check_memray,
    start: start_memray,
    ..C_PROFILE
};

/// `python -m cProfile` ends with 0 whatever the program does, and sees only its first thread.
const LAUNCHER: &str = include_str!("../../launchers/c_profile.py");

fn start_c_profile(request: &Request, session: &Session) -> Result<ExitStatus, RecordError> {
    let (mut python, program) = split(&request.target)?;
    python.arg(session.write_scratch("c_profile.py", LAUNCHER)?).arg(session.recording("pstats"));
    session.run(python.args(program))
}

fn check_memray(Request { target, .. }: &Request, _: &Session) -> Result<(), RecordError> {
    run_helper(split(target)?.0.args(["-c", "import memray"])).map(drop).map_err(|_| {
        let python = printable(target.program.as_bytes());
        RecordError::new(format!(
            "memray is not installed; install it with: {python} -m pip install memray"
        ))
    })
}

fn start_memray(
    Request { target, .. }: &Request,
    session: &Session,
) -> Result<ExitStatus, RecordError> {
    let ((mut python, mut program), capture) = (split(target)?, session.scratch("memray.bin"));
    // Python would make `__file__` absolute.
    if let Ok(script) = std::path::absolute(&program[0])
        && script.exists()
    {
        program[0] = script.into();
    }
    let status = session
        .run(python.args(["-m", "memray", "run", "-q", "-o"]).arg(&capture).args(program))?;
    if capture.exists() {
        let (mut python, _) = split(target)?;
        python
            .args(["-m", "memray", "transform", "speedscope", "-o"])
            .arg(session.recording("memray.json"));
        run_helper(python.arg(capture)).map_err(|complaint| {
            RecordError::new(format!("memray cannot convert its recording: {complaint}"))
        })?;
    }
    Ok(status)
}

/// The interpreter with its own options, and what it is to run: a script, `-m MODULE` or `-c CODE`,
/// with the arguments.
fn split(target: &Target) -> Result<(Command, Vec<OsString>), RecordError> {
    let (mut python, mut rest) = (Command::new(&target.program), target.arguments.iter());
    let word = |bytes: &[u8]| std::ffi::OsStr::from_bytes(bytes).to_owned();
    let mut program = Vec::new();
    while program.is_empty()
        && let Some(argument) = rest.next().filter(|&it| it != "-")
    {
        // Letters may be joined, as in `-um http.server`, and the first that takes a value ends them.
        let bytes = argument.as_bytes();
        match (bytes, bytes.iter().position(|letter| b"cmWX".contains(letter))) {
            (b"--", _) => program.extend(rest.next().cloned()),
            (b"--check-hash-based-pycs", _) => _ = python.arg(argument).args(rest.next()),
            ([b'-', b'-', ..], _) | ([b'-', ..], None) => _ = python.arg(argument),
            ([b'-', ..], Some(at)) if b"WX".contains(&bytes[at]) => {
                python.arg(argument).args((at + 1 == bytes.len()).then(|| rest.next()).flatten());
            }
            ([b'-', ..], Some(at)) => {
                python.args((at > 1).then(|| word(&bytes[..at])));
                program.push(word(&[b'-', bytes[at]]));
                program.extend((at + 1 < bytes.len()).then(|| word(&bytes[at + 1..])));
            }
            _ => program.push(argument.clone()),
        }
    }
    if program.is_empty() {
        return Err(RecordError::new("give Python a script, -m MODULE or -c CODE"));
    }
    program.extend(rest.cloned());
    Ok((python, program))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_options_of_the_interpreter_end_at_the_program() {
        for (line, options, program) in [
            ("-u app.py -m x", "-u", "app.py -m x"),
            ("-X dev -Wignore -m http.server 80", "-X dev -Wignore", "-m http.server 80"),
            ("-Iumpip list", "-Iu", "-m pip list"),
            ("-c pass -u", "", "-c pass -u"),
        ] {
            let arguments = Vec::from_iter(line.split(' ').map(OsString::from));
            let (python, rest) =
                split(&Target::of_command("sh".as_ref(), &arguments).unwrap()).unwrap();
            assert_eq!(Vec::from_iter(python.get_args()).join(" ".as_ref()), options);
            assert_eq!(rest.join(" ".as_ref()), program);
        }
    }
}
