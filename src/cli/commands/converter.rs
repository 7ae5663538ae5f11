//! What the converters share, and the choice of programs that `op2callgrind` adds.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::Args;

use crate::cli::destination::write_programs;
use crate::cli::{Console, Destination, Extent, Failure, Loader, Outcome, Pipeline};
use crate::formats::{Format, ReadOptions};
use crate::model::{Grouping, Part, Profile};
use crate::names::{Pattern, closest};
use crate::transform::{SelectOptions, sort_by_time};

#[derive(Args)]
pub(super) struct Converter {
    /// Inputs, which are added up [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Args)]
pub(super) struct Demangling {
    /// Leave C++ and Rust symbols mangled
    #[arg(long)]
    no_demangle: bool,
}

impl Demangling {
    /// What a converter reads with: a part for each program, or all the parts that the input has.
    pub(super) fn options(&self, keep_parts: bool) -> ReadOptions {
        let grouping = if keep_parts { Grouping::Parts } else { Grouping::Programs };
        ReadOptions { grouping, keep_mangled: self.no_demangle, ..ReadOptions::default() }
    }
}

impl Converter {
    pub(super) fn convert(
        &self,
        format: Format,
        options: ReadOptions,
        console: &mut Console,
    ) -> Outcome {
        self.convert_any(&Loader::only(format), SelectOptions::default(), options, console)
    }

    pub(super) fn convert_any(
        &self,
        loader: &Loader,
        select: SelectOptions,
        options: ReadOptions,
        console: &mut Console,
    ) -> Outcome {
        let pipeline = Pipeline::selecting(select);
        let extent = pipeline.extent(Extent::NamedFiles);
        let read = |options, console: &mut _| self.load(loader, extent, options, console);
        let mut profile = pipeline.run(options, console, read)?;
        number_if_several(&mut profile);
        self.destination.write(profile, console)
    }

    /// Writes files unless it is told otherwise, and only those of `program` if that is given.
    pub(super) fn convert_oprofile(
        &self,
        program: Option<&OsStr>,
        mut options: ReadOptions,
        console: &mut Console,
    ) -> Outcome {
        options.program = program.map(|name| name.as_encoded_bytes().into());
        let mut profile =
            self.load(&Loader::only(Format::OPROFILE), Extent::NamedFiles, options, console)?;
        number_if_several(&mut profile);
        match self.destination.directory_by_default() {
            Some(directory) => write_programs(&profile, directory, "oprof.out.", console),
            None => self.destination.write(profile, console),
        }
    }

    fn load(
        &self,
        loader: &Loader,
        extent: Extent,
        options: ReadOptions,
        console: &mut Console,
    ) -> Outcome<Profile> {
        let program = options.program.clone();
        let mut profile = loader.load(&self.files, extent, options, console)?;
        if let Some(program) = program.filter(|_| !profile.parts.is_empty()) {
            profile.parts.iter_mut().for_each(|part| part.name_program(&program));
            select_program(&mut profile, &program)?;
        }
        Ok(profile)
    }
}

/// KCachegrind tells the parts of a file apart by their numbers.
pub(super) fn number_if_several(profile: &mut Profile) {
    if profile.parts.iter().all(|part| part.header().dump.is_some()) {
        sort_by_time(&mut profile.parts);
    }
    if profile.parts.len() > 1 {
        profile.parts.iter_mut().zip(1..).for_each(|(part, number)| part.set_dump(number));
    }
}

fn select_program(profile: &mut Profile, wanted: &[u8]) -> Outcome {
    let program = |part: &Part| part.header().program().unwrap_or_default().to_vec();
    let programs: Vec<_> = profile.parts.iter().map(program).collect();
    let (pattern, is_exact) = (Pattern::new(wanted), programs.iter().any(|it| it == wanted));
    profile.parts.retain(|part| match is_exact {
        true => program(part) == wanted,
        false => pattern.matches_path(&program(part)),
    });
    if profile.parts.is_empty() {
        let closest = closest(&pattern, programs.into_iter()).join(", ");
        return Err(Failure::new(format!("no program matches `{pattern}`; closest: {closest}")));
    }
    Ok(())
}
