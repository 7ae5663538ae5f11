//! The third-party package that a path lies in, by the folders that package managers make.

use bstr::{BString, ByteSlice};

use super::rules::is_among;

/// How the name of a package follows from the rest of the path.
type NameExtractor = fn(&[&[u8]]) -> Option<BString>;

/// The folders above a package, where `*` is any one.
type PackageLocation = (&'static [&'static str], NameExtractor);

const INSTALLED: &[PackageLocation] = &[
    (&["registry", "src", "*"], versioned),
    (&["share", "cargo", "registry"], versioned),
    (&["git", "checkouts"], hashed),
    (&["site-packages"], first),
    (&["dist-packages"], first),
    (&["node_modules"], npm),
    (&["jsr.io"], npm),
    (&["deno.land", "x"], served),
    (&["deno.land"], served),
    (&["esm.sh"], served),
    (&["unpkg.com"], served),
    (&["cdn.jsdelivr.net", "npm"], served),
    (&["cdnjs.cloudflare.com", "ajax", "libs"], first),
    (&["share", "nodejs"], npm),
    (&["usr", "lib", "nodejs"], npm),
    (&["share", "php"], first),
    (&["share", "gocode", "src"], vendored),
    (&["gems"], versioned),
    (&["bundler", "gems"], hashed),
    (&["vendor_ruby"], ruby),
    (&["site_ruby"], ruby),
    (&["site_perl"], perl),
    (&["vendor_perl"], perl),
    (&["share", "perl5"], perl_unless_core),
    (&["lib", "perl5"], perl_unless_core),
    (&["lib64", "perl5"], perl_unless_core),
    (&["lib", "*", "perl5"], perl),
    (&["local", "share", "perl"], perl),
    (&["local", "lib", "*", "perl"], perl),
    (&[".conan", "data"], first),
    (&[".conan2", "p"], conan),
    (&["vcpkg_installed", "*", "*"], first),
    (&["vcpkg", "installed", "*", "*"], first),
    (&["vcpkg", "buildtrees"], first),
    (&["_deps"], fetched),
];

/// Packages and the system have such folders too, so these count only where nothing else does.
const COPIED: &[PackageLocation] = &[
    (&["vendor"], vendored),
    (&["third_party"], first),
    (&["third-party"], first),
    (&["thirdparty"], first),
    (&["3rdparty"], first),
];

pub(super) fn installed(path: &[u8]) -> Option<BString> {
    find(INSTALLED, path).or_else(|| go_module(path))
}

pub(super) fn copied(path: &[u8]) -> Option<BString> {
    find(COPIED, path)
}

/// For a source file below a folder of dependencies: the path of that folder, and the package.
pub(super) fn in_dependencies(path: &[u8]) -> Option<(BString, BString)> {
    const FOLDERS: [&str; 4] = ["external", "extern", "deps", "subprojects"];
    let parts = Vec::from_iter(path.split(|byte| b"/\\".contains(byte)));
    let at = parts[..parts.len() - 1].iter().rposition(|part| is_among(&FOLDERS, part))?;
    // Bazel puts `+` or `~` after the name of a module.
    let folder = first(&parts[at + 1..])?;
    let name = without_version(&folder)
        .or(folder.split(|byte| b"+~".contains(byte)).find(|it| !it.is_empty()))?;
    Some((bstr::join("/", &parts[..=at]).into(), name.into()))
}

/// The innermost wins, as with a package's own `node_modules`.
fn find(places: &[PackageLocation], path: &[u8]) -> Option<BString> {
    let parts: Vec<&[u8]> = path.split_str("/").collect();
    let at = |start: usize| {
        places.iter().find_map(|&(folders, extract_name)| {
            let (above, rest) = parts[start..].split_at_checked(folders.len())?;
            let fits = folders
                .iter()
                .zip(above)
                .all(|(&folder, part)| folder == "*" || folder.as_bytes() == *part);
            (fits && !rest.is_empty()).then(|| extract_name(rest)).flatten()
        })
    };
    (0..parts.len()).rev().find_map(at)
}

/// A folder, or a single file without its extensions.
fn first(rest: &[&[u8]]) -> Option<BString> {
    let name = match *rest {
        [file] => file.split_str(".").next()?,
        _ => rest.first()?.strip_suffix(b".libs").unwrap_or(rest[0]),
    };
    (!name.is_empty()).then(|| name.into())
}

/// `serde_json-1.0.145`.
fn versioned(rest: &[&[u8]]) -> Option<BString> {
    without_version(rest[0]).filter(|_| rest.len() > 1).map(BString::from)
}

pub(crate) fn without_version(folder: &[u8]) -> Option<&[u8]> {
    let starts_version = |&dash: &usize| {
        let version = &folder[dash + 1..];
        let digits = version.iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits > 0 && version.get(digits) == Some(&b'.')
    };
    folder.find_iter("-").find(starts_version).map(|dash| &folder[..dash])
}

/// `regex-0123abcd`.
fn hashed(rest: &[&[u8]]) -> Option<BString> {
    let (name, hash) = rest[0].rsplit_once_str("-")?;
    hash.iter().all(u8::is_ascii_hexdigit).then(|| name.into())
}

fn npm(rest: &[&[u8]]) -> Option<BString> {
    match rest {
        [scope, name, _, ..] if scope.starts_with(b"@") => {
            Some(bstr::join("/", [scope, name]).into())
        }
        _ => first(rest),
    }
}

/// `lodash@4.17.21` or `@std/path@1.0`, in a URL.
fn served(rest: &[&[u8]]) -> Option<BString> {
    let (name, scope) = (npm(rest)?, usize::from(rest[0].starts_with(b"@")));
    Some(name[..name[scope..].find_byte(b'@').map_or(name.len(), |at| scope + at)].into())
}

fn ruby(rest: &[&[u8]]) -> Option<BString> {
    first(&rest[usize::from(rest[0].first().is_some_and(u8::is_ascii_digit))..])
}

/// A module starts with a capital, unlike the folders for a version or a platform.
fn perl(rest: &[&[u8]]) -> Option<BString> {
    let is_module = |part: &&[u8]| part.first().is_some_and(u8::is_ascii_uppercase);
    first(&rest[rest.iter().position(is_module).unwrap_or(rest.len() - 1)..])
}

fn perl_unless_core(rest: &[&[u8]]) -> Option<BString> {
    perl(rest).filter(|_| rest[0] != b"core_perl" && !rest[0].starts_with(b"5."))
}

/// CMake's `fmt-src` and `fmt-build`.
fn fetched(rest: &[&[u8]]) -> Option<BString> {
    rest[0].strip_suffix(b"-src").or_else(|| rest[0].strip_suffix(b"-build")).map(BString::from)
}

/// Conan 2 cuts a name to five letters and adds a hash, so a header's own folder says more.
fn conan(rest: &[&[u8]]) -> Option<BString> {
    const HASH: usize = 13;
    let folder = *rest.iter().find(|&&part| part != b"b")?;
    match rest.iter().position(|&part| part == b"include") {
        Some(at) => first(&rest[at + 1..]),
        None => Some(folder[..folder.len().checked_sub(HASH)?].into()),
    }
}

/// Composer has `owner/name`, Go `host/owner/name`, and all others a name.
fn vendored(rest: &[&[u8]]) -> Option<BString> {
    let (file, folders) = rest.split_last()?;
    let depth = match folders {
        [] if file.ends_with(b".php") => return Some("composer".into()),
        [b"composer", ..] => 1,
        _ if file.ends_with(b".php") => 2,
        [host, ..] if host.contains(&b'.') && is_go_file(file) => 3,
        _ => return first(rest),
    };
    Some(bstr::join("/", folders.iter().take(depth)).into())
}

pub(super) fn is_go_file(path: &[u8]) -> bool {
    path.ends_with(b".go") || path.ends_with(b".s")
}

/// `gopkg.in/yaml.v3@v3.0.1/emit.go`, in the module cache or under `-trimpath`.
fn go_module(path: &[u8]) -> Option<BString> {
    let (module, version) = path.split_once_str("@v").filter(|_| is_go_file(path))?;
    version.first().filter(|it| it.is_ascii_digit())?;
    let module = module.rsplit_once_str("/mod/").map_or(module, |(_, module)| module);
    // The cache writes a capital letter as `!` and the small one.
    let mut pieces = module.split_str("!");
    let mut name = BString::from(pieces.next()?);
    for (letter, rest) in pieces.filter_map(<[u8]>::split_first) {
        name.push(letter.to_ascii_uppercase());
        name.extend_from_slice(rest);
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_package_manager_has_its_shape() {
        for (path, name) in [
            ("/h/.cargo/registry/src/index-6f17d22b/sha-1-0.9.8/src/lib.rs", "sha-1"),
            ("/h/.cargo/git/checkouts/my-lib-0123abcd/5e6f/src/lib.rs", "my-lib"),
            ("/v/lib/python3.11/site-packages/pip/vendor/rich/x.py", "pip"),
            ("/usr/lib/python3/dist-packages/six.py", "six"),
            ("/a/node_modules/x/node_modules/@babel/core/lib/x.js", "@babel/core"),
            ("/a/vendor/twig/twig/src/Lexer.php", "twig/twig"),
            ("/a/vendor/autoload.php", "composer"),
            ("/a/vendor/github.com/lib/pq/oid/oid.go", "github.com/lib/pq"),
            (
                "/h/go/pkg/mod/github.com/!burnt!sushi/toml@v1.3.2/lex.go",
                "github.com/BurntSushi/toml",
            ),
            ("gopkg.in/yaml.v3@v3.0.1/emit.go", "gopkg.in/yaml.v3"),
            ("/a/vendor/bundle/ruby/3.1.0/gems/rack-test-2.1.0/lib/x.rb", "rack-test"),
            ("/h/.conan2/p/nlohm0567ffc90cfc1/p/include/nlohmann/json.hpp", "nlohmann"),
            ("/h/.conan2/p/b/zlib41bd3946e7341/b/src/inflate.c", "zlib"),
            ("/a/vcpkg_installed/x64-linux/include/fmt/core.h", "fmt"),
            ("/a/build/_deps/spdlog-src/include/x.h", "spdlog"),
            ("/usr/share/perl5/JSON/PP.pm", "JSON"),
            ("/usr/lib/x86_64-linux-gnu/perl5/5.36/DBI.pm", "DBI"),
            ("/a/local/lib/perl5/x86_64-linux/List/MoreUtils.pm", "List"),
            ("/h/perls/perl-5.38.0/lib/site_perl/5.38.0/Moo.pm", "Moo"),
            ("https://jsr.io/@std/path/1.0.0/join.ts", "@std/path"),
            ("https://deno.land/x/oak@v12.6.1/router.ts", "oak"),
            ("https://unpkg.com/@scope/chart@4.4.0/dist/x.js", "@scope/chart"),
            ("third_party/stb_image.h", "stb_image"),
        ] {
            let found = installed(path.as_bytes()).or_else(|| copied(path.as_bytes()));
            assert_eq!(found, Some(name.into()), "{path}");
        }
        assert_eq!(installed(b"/h/gems/mine/lib/x.rb"), None);
    }
}
