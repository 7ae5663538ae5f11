//! Names as views show them: without the details that only a compiler needs, and with Python's
//! module.

use bstr::ByteSlice;

use super::java::without_return_type;
use super::{Declaration, Keep, base_name};
use crate::model::{FunctionId, Symbols};

/// The name that a function is shown by, with as much of its signature as `keep` says.
pub(crate) fn shown_name(symbols: &Symbols, function: FunctionId, keep: Keep) -> Vec<u8> {
    let (name, file) = (symbols.name_of(function), symbols.file_of(function));
    // yappi appends the place of each function to its name.
    let place = name.rsplit_once_str(":").and_then(|(rest, _line)| rest.strip_suffix(&**file));
    let name = place.and_then(|rest| rest.strip_suffix(b" ")).unwrap_or(name);
    let short = tidied(Declaration::parse(without_return_type(name)).render(keep));
    match python_module(file) {
        Some(module) if !short.starts_with(&[&module[..], b"."].concat()) => {
            [&module[..], b".", &short].concat()
        }
        _ => short,
    }
}

/// A name without parameters, template arguments, return type and other noise.
pub(crate) fn short_name(name: &[u8]) -> Vec<u8> {
    tidied(Declaration::parse(without_return_type(name)).render(Keep::NAME))
}

fn tidied(mut name: Vec<u8>) -> Vec<u8> {
    while let Some(group) =
        [" [clone .", "[go.shape.", "[...]"].iter().find_map(|opening| name.find(opening))
    {
        let mut depth = 0;
        let length = name[group..].iter().position(|&byte| {
            depth += i32::from(byte == b'[') - i32::from(byte == b']');
            depth == 0 && byte == b']'
        });
        name.drain(group..length.map_or(name.len(), |length| group + length + 1));
    }
    if let Some(start) = name.find("{closure:").map(|at| at + "{closure:".len())
        && let Some(folders) = name[start..].rfind_byteset(b"/\\")
        && !name[start..].starts_with(b"{")
        && name.ends_with(b"}")
    {
        name.drain(start..=start + folders);
    }
    if name.contains(&b'%') {
        name = name.replace("%2e", ".");
    }
    let scopes: Vec<&[u8]> = name.split_str("::").collect();
    let is_inline = |at: usize| {
        (1..scopes.len() - 1).contains(&at) && is_inline_namespace(scopes[at - 1], scopes[at])
    };
    match (0..scopes.len()).any(is_inline) {
        true => {
            bstr::join("::", (0..scopes.len()).filter(|&at| !is_inline(at)).map(|at| scopes[at]))
        }
        false => name,
    }
}

/// Whether a scope is an ABI version: `std::__cxx11`, `std::__1`, `fmt::v10`, `absl::lts_20230125`.
fn is_inline_namespace(outer: &[u8], scope: &[u8]) -> bool {
    let stem = scope.trim_end_with(|it| it.is_ascii_digit() || it == '_');
    scope.last().is_some_and(u8::is_ascii_digit)
        && match stem {
            b"" => scope.starts_with(b"__"),
            b"v" => outer.ends_with(b"fmt"),
            _ => matches!(stem, b"__cxx" | b"__ndk" | b"_V" | b"lts" | b"json_abi_v"),
        }
}

/// `jinja2.nodes` for an installed file or a relative path, and else the name of the file.
fn python_module(file: &[u8]) -> Option<Vec<u8>> {
    let path = file.strip_suffix(b".py")?;
    let mut parts: Vec<&[u8]> = path.split(|byte| b"/\\".contains(byte)).collect();
    parts.pop_if(|last| *last == b"__init__");
    let is_root = |part: &&[u8]| {
        let version = part.strip_prefix(b"python").or_else(|| part.strip_prefix(b"pypy"));
        matches!(*part, b"site-packages" | b"dist-packages" | b"Lib" | b"." | b"..")
            || version.is_some_and(|version| matches!(version, [b'2' | b'3', b'.', ..]))
    };
    let is_relative =
        parts.first().is_some_and(|first| !first.is_empty() && !first.contains(&b':'));
    let start = match parts.iter().rposition(is_root) {
        Some(root) => root + 1,
        None if is_relative => 0,
        None => parts.len().checked_sub(1)?,
    };
    Some(bstr::join(".", &parts[start..])).filter(|it| !it.is_empty())
}

/// The class, or else the namespace, package or module. Empty for a global function.
pub(crate) fn class_of(symbols: &Symbols, function: FunctionId) -> Vec<u8> {
    let shown = shown_name(symbols, function, Keep::NAME);
    let mut name = &shown[..];
    // A closure belongs to the class of its enclosing function.
    if let Some((outer, _)) = name.split_once_str(".<locals>") {
        name = outer;
    } else if name.starts_with(b"block ") || name.starts_with(b"rescue ") {
        name = name.split_once_str(" in ").map_or(name, |(_, outer)| outer);
    } else if base_name(symbols.file_of(function)).ends_with(b".go") {
        let is_closure = |part: &[u8]| {
            let stem = part.trim_end_with(|character| character.is_ascii_digit());
            stem.len() < part.len() && matches!(stem, b"" | b"func" | b"gowrap" | b"deferwrap")
        };
        while let Some((outer, _)) = name
            .rsplit_once_str(".")
            .filter(|&(outer, last)| is_closure(last) && outer.contains(&b'.'))
        {
            name = outer;
        }
    }
    Declaration::parse(name).scope()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Function;

    #[test]
    fn each_language_has_its_short_names_and_classes() {
        for (file, name, short, class) in [
            ("a.cpp", "geo::work(int) [clone .isra.0] [clone .cold]", "geo::work", "geo"),
            ("a.cpp", "std::__cxx11::list<int>::size() const", "std::list::size", "std::list"),
            ("a.cpp", "api::v1::get()", "api::v1::get", "api::v1"),
            (
                "a.go",
                "a.io/y%2ev3.(*T[go.shape.[]int]).F.func1",
                "a.io/y.v3.(*T).F.func1",
                "a.io/y.v3.(*T)",
            ),
            ("a.php", r"App\{closure:/srv/a.php:3-4}", r"App\{closure:a.php:3-4}", "App"),
            ("a.php", r"App\Repo->sku", r"App\Repo->sku", r"App\Repo"),
            ("a.php", "require::/srv/a.php", "require::/srv/a.php", ""),
            ("a.rb", "block in Shop::Feed#load", "block in Shop::Feed#load", "Shop::Feed"),
            ("/v/site-packages/a/b/__init__.py", "f", "a.b.f", "a.b"),
            ("/srv/blog.py", "Post.html.<locals>.g", "blog.Post.html.<locals>.g", "blog.Post"),
            ("orders.py", "Order.total orders.py:8", "orders.Order.total", "orders.Order"),
            ("", "java.lang.String a.App.render(int, a.B)", "a.App.render", "a.App"),
            ("", "com/shop/Cart.lambda$sum$0", "com/shop/Cart.lambda$sum$0", "com/shop/Cart"),
        ] {
            let mut symbols = Symbols::default();
            let (file, name) =
                (symbols.add_file(file.as_bytes()), symbols.add_name(name.as_bytes()));
            let function = symbols.add_function(Function { file, name, ..Function::default() });
            assert_eq!(shown_name(&symbols, function, Keep::NAME).as_bstr(), short);
            assert_eq!(class_of(&symbols, function).as_bstr(), class);
        }
    }
}
