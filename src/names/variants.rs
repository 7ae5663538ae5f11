//! The names under which the C library keeps a function, such as `__strlen_avx2` for `strlen`.

use bstr::ByteSlice;

/// What starts the suffix of a version for one kind of processor. Digits and letters may follow.
const PROCESSORS: [&str; 21] = [
    "sse", "ssse3", "avx", "evex", "erms", "fma", "ia32", "i686", "generic", "asimd", "advsimd",
    "simd", "sve", "mops", "neon", "a64fx", "thunderx", "kunpeng", "power", "ppc", "vx",
];

/// The name by which programs call a function of the C library, if this is another.
pub(super) fn plain_name(name: &[u8]) -> Option<&[u8]> {
    let unversioned = match name.split_once_str("@") {
        Some((stem, version)) if version.contains_str("GLIBC_") => stem,
        _ => name,
    };
    let internal = unversioned.strip_prefix(b"__GI_");
    let stem = internal.unwrap_or(unversioned);
    let prefixed = ["__libc_", "_IO_", "__isoc99_", "__isoc23_"]
        .iter()
        .find_map(|prefix| stem.strip_prefix(prefix.as_bytes()));
    let plain = prefixed
        .or_else(|| without_processor(stem.strip_prefix(b"__")?))
        .or(internal.map(|stem| stem.trim_start_with(|letter| letter == '_')))
        .unwrap_or(stem);
    let plain = plain.strip_prefix(b"ieee754_").unwrap_or(plain);
    // perf shows `free` under this alias.
    Some(if plain == b"cfree" { b"free" } else { plain }).filter(|&plain| plain != name)
}

/// Whether the C library may choose this function for a call of `called`.
pub(crate) fn is_variant_of(function: &[u8], called: &[u8]) -> bool {
    // These pairs share their code.
    plain_name(function).is_some_and(|plain| {
        plain == called
            || matches!(
                (plain, called),
                (b"memmove", b"memcpy") | (b"memcpy", b"memmove") | (b"memcmp", b"bcmp")
            )
    })
}

fn without_processor(name: &[u8]) -> Option<&[u8]> {
    let names_processor = |&underscore: &usize| {
        let word = name[underscore + 1..].split_str("_").next().unwrap_or_default();
        PROCESSORS
            .iter()
            .filter_map(|processor| word.strip_prefix(processor.as_bytes()))
            .any(|rest| rest.first().is_none_or(u8::is_ascii_digit))
    };
    name.find_iter("_").find(names_processor).map(|end| &name[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_have_the_name_that_programs_call() {
        for (variant, plain) in [
            ("__strlen_avx2", "strlen"),
            ("__memcpy_avx512_unaligned_erms", "memcpy"),
            ("__strncasecmp_l_sse42", "strncasecmp_l"),
            ("__memset_power10", "memset"),
            ("__ieee754_exp_fma", "exp"),
            ("__GI___libc_malloc", "malloc"),
            ("__GI__IO_fwrite", "fwrite"),
            ("__GI___strdup", "strdup"),
            ("__isoc99_sscanf", "sscanf"),
            ("pow@@GLIBC_2.29", "pow"),
            ("cfree@GLIBC_2.2.5", "free"),
        ] {
            assert_eq!(plain_name(variant.as_bytes()), Some(plain.as_bytes()), "{variant}");
        }
        for other in ["strlen", "blend_avx2", "_int_malloc", "__init__", "__set_powered", "f@plt"] {
            assert_eq!(plain_name(other.as_bytes()), None, "{other}");
        }
    }
}
