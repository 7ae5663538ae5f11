//! Removing a program's arguments, which may hold passwords, from a profile that is to be shared.

use bstr::ByteSlice;

use crate::model::Profile;
use crate::names::process_frame;

/// Leaves only the program of each command line: in the headers, and in the names of functions.
pub(crate) fn hide_arguments(profile: &mut Profile) {
    profile.parts.iter_mut().for_each(|part| part.drop_arguments());
    let symbols = &mut profile.symbols;
    for function in symbols.functions() {
        let Some((start, command)) = process_frame(symbols.name_of(function)) else { continue };
        let program = command.split(|&byte| byte == b'"' || byte.is_ascii_whitespace()).next();
        let name = [start, program.unwrap_or_default(), b"\""].concat();
        if name.as_bstr() != symbols.name_of(function) {
            symbols.rename(function, symbols.function(function).file, &name);
        }
    }
}
